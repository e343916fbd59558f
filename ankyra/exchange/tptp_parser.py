"""Parses TPTP's untyped first-order languages, FOF and CNF, into the notation's trees."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

from ankyra.logic.errors import Place, TheoryError
from ankyra.logic.operators import OPERATIONS
from ankyra.logic.parser import parse_statement
from ankyra.logic.printer import show
from ankyra.logic.syntax import (
    FALSE,
    TRUE,
    And,
    Atom,
    Binder,
    Compare,
    Distinct,
    Exists,
    Forall,
    Formula,
    Function,
    Iff,
    Implies,
    Not,
    Or,
    Term,
    Variable,
    Xor,
)
from ankyra.logic.tokens import END, MAX_NESTING, Tokens
from ankyra.logic.values import MAX_DIGITS, exact
from ankyra.logic.walk import free_variables

_NUMBER = re.compile(r"[+-]?[0-9]+(?:/[1-9][0-9]*|(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,3})?)")
_TOKEN = re.compile(
    rf"""(%[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|'(?:[^'\\\n]|\\.)+'|"(?:[^"\\\n]|\\.)*"|{_NUMBER.pattern}(?!\w)|\$*\w+"""
    r"|<=>|<~>|=>|<=|~\||~&|!=|\S)"
)
_ESCAPE = re.compile(r"\\(.)")
_BINARY: dict[str, Callable[[Formula, Formula], Formula]] = {
    "=>": Implies,
    "<=": lambda left, right: Implies(right, left),
    "<=>": Iff,
    "<~>": Xor,
    "~|": lambda left, right: Not(Or((left, right))),
    "~&": lambda left, right: Not(And((left, right))),
}
_CONNECTIVES = (*_BINARY, "&", "|")
# In a question, the notation gives these a meaning that they do not have in TPTP.
_BUILT_IN = OPERATIONS | {"determined", "solution", "solutions"}
_ASSUMED = ("axiom", "hypothesis", "definition", "assumption", "lemma", "theorem", "corollary", "plain")
ROLES = (*_ASSUMED, "conjecture", "negated_conjecture")


class Annotated(NamedTuple):
    name: str
    role: str
    formula: Formula
    place: Place


class Include(NamedTuple):
    """`names` selects among the file's formulas; None takes them all."""

    path: str
    names: tuple[str, ...] | None
    place: Place


@dataclass
class Symbols:
    """The names that the formulas use. In TPTP, one spelling may be several symbols."""

    constants: dict[str, Place] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)


class TptpParser(Tokens):
    def __init__(self, text: str, file: str | None, symbols: Symbols) -> None:
        super().__init__(text, file, _TOKEN, "%")
        for at, token in enumerate(self.tokens):
            if token.startswith("/*") and not token[2:].endswith("*/"):
                raise self.error("this comment is never closed", "end it with */", at)
        kept = [not token.startswith("/*") for token in self.tokens]
        self.tokens, self._starts = list(compress(self.tokens, kept)), list(compress(self._starts, kept))
        self._symbols = symbols
        # None in a clause, whose variables need no quantifier.
        self._scope: list[str] | None = []

    def inputs(self) -> Iterator[Annotated | Include]:
        while (language := self.tokens[self.at]) != END:
            if language in ("tff", "thf", "tcf"):
                raise self.error(f"{language} is a typed language", "only fof and cnf are read")
            if language not in ("fof", "cnf", "include"):
                raise self.unexpected("fof, cnf or include")
            place = self.place(self.at)
            self.at += 1
            self.expect("(")
            yield self._include(place) if language == "include" else self._annotated(language, place)
            self.expect(")")
            self.end_statement()

    def _include(self, place: Place) -> Include:
        if not self._is_quoted("'"):
            raise self.unexpected("a file name in single quotes")
        path, names = self._unquoted(), None
        if self.take(",") and not self.take("*"):
            self.expect("[")
            names = [self._label()]
            while self.take(","):
                names.append(self._label())
            self.expect("]")
        return Include(path, None if names is None else tuple(names), place)

    def _annotated(self, language: str, place: Place) -> Annotated:
        name = self._label()
        self.expect(",")
        role = self.tokens[self.at]
        if role not in ROLES:
            raise self.unexpected("a role", f"the roles that are read: {', '.join(ROLES)}")
        self.at += 1
        if self.take("-"):
            self._skip_to(",")
        self.expect(",")
        self._scope = [] if language == "fof" else None
        start, formula = self.at, self.formula()
        if self.at - start > MAX_NESTING // 3:
            _check_depth(formula, place)
        if self.take(","):
            self._skip_to(")")
        free = tuple(map(Binder, free_variables(formula))) if language == "cnf" else ()
        return Annotated(name, role, Forall(free, formula) if free else formula, place)

    def _skip_to(self, end: str) -> None:
        """Passes over annotations, which say where a formula came from."""
        depth = 0
        while (token := self.tokens[self.at]) not in (END, ".") and (depth or token != end):
            depth += (token in ("(", "[")) - (token in (")", "]"))
            self.at += 1

    def _label(self) -> str:
        token = self.tokens[self.at]
        if self._is_quoted("'"):
            return self._unquoted()
        if not token[:1].isalnum():
            raise self.unexpected("the formula's name")
        self.at += 1
        return token

    def _is_quoted(self, mark: str) -> bool:
        return self.tokens[self.at][:1] == mark != self.tokens[self.at]

    def _unquoted(self) -> str:
        self.at += 1
        return _ESCAPE.sub(r"\1", self.tokens[self.at - 1][1:-1])

    def unexpected(self, wanted: str, hint: str | None = None) -> TheoryError:
        if self.tokens[self.at] in ("'", "‘", "’", "“", "”"):
            return self.error("this quote is not closed, or not straight", "write a name as 'New York', on one line")
        return super().unexpected(wanted, hint)

    def formula(self) -> Formula:
        found, symbol = self._unit(), self.tokens[self.at]
        if symbol in ("&", "|"):
            parts = [found]
            while self.take(symbol):
                parts.append(self._unit())
            found = And(tuple(parts)) if symbol == "&" else Or(tuple(parts))
        elif symbol in _BINARY:
            self.at += 1
            found = _BINARY[symbol](found, self._unit())
        if self.tokens[self.at] in _CONNECTIVES:
            raise self.error(f"TPTP does not say how `{symbol}` and `{self.tokens[self.at]}` group", "add brackets")
        return found

    def _unit(self) -> Formula:
        self.deeper()
        token = self.tokens[self.at]
        if self.take("("):
            found = self.formula()
            self.expect(")")
        elif self.take("~"):
            found = Not(self._unit())
        else:
            found = self._quantified() if token in ("!", "?") else self._atomic()
        self.depth -= 1
        return found

    def _quantified(self) -> Formula:
        if self._scope is None:
            raise self.error("a clause has no quantifiers", "write fof in place of cnf")
        quantifier = Forall if self.tokens[self.at] == "!" else Exists
        self.at += 1
        self.expect("[")
        names: dict[str, None] = {}
        while not names or self.take(","):
            if not self.tokens[self.at][:1].isupper():
                raise self.unexpected("a variable", "a variable starts with a capital")
            names[self.tokens[self.at]] = None
            self.at += 1
        self.expect("]", "only untyped variables are read" if self.tokens[self.at] == ":" else None)
        self.expect(":")
        self._scope += names
        body = self._unit()
        del self._scope[-len(names) :]
        return quantifier(tuple(Binder(Variable(name)) for name in names), body)

    def _atomic(self) -> Formula:
        start = self.at
        if self.take("$true") or self.take("$false"):
            return TRUE if self.tokens[start] == "$true" else FALSE
        if self.take("$distinct"):
            return Distinct(members) if len(members := self._arguments()) > 1 else TRUE
        if self._starts_a_name():
            name, arguments = self._applied()
            if self.tokens[self.at] not in ("=", "!="):
                self._symbols.others.add(name)
                return Atom(name, arguments)
            # It was the left side of an equation.
            self.at = start
        left, symbol = self._term(), self.tokens[self.at]
        if not (self.take("=") or self.take("!=")):
            raise self.error("expected a formula, found a value", "a predicate starts with a small letter", start)
        return Compare(symbol, left, self._term())

    def _starts_a_name(self) -> bool:
        return self._is_quoted("'") or (self.tokens[self.at][:1].isalpha() and not self.tokens[self.at][0].isupper())

    def _applied(self) -> tuple[str, tuple[Term, ...]]:
        name, arguments = self._label(), self._arguments()
        return f"{name}_" if arguments and name.rstrip("_") in _BUILT_IN else name, arguments

    def _arguments(self) -> tuple[Term, ...]:
        if not self.take("("):
            return ()
        self.deeper()
        arguments = [self._term()]
        while self.take(","):
            arguments.append(self._term())
        self.expect(")")
        self.depth -= 1
        return tuple(arguments)

    def _term(self) -> Term:
        start, token, symbols = self.at, self.tokens[self.at], self._symbols
        if self._starts_a_name():
            name, arguments = self._applied()
            if arguments:
                symbols.others.add(name)
                return Function(name, arguments)
            name = symbols.renamed.get(name, name)
            if name not in symbols.constants:
                symbols.constants[name] = self.place(start)
            return name
        if self._is_quoted('"'):
            symbols.others.add(name := self._unquoted())
            return name
        if _NUMBER.fullmatch(token) and len(token) < MAX_DIGITS - 1000:
            self.at += 1
            return exact(Fraction(token))
        if token[:1] == "$":
            raise self.error(
                f"{token} has a meaning outside untyped logic", "only $true, $false and $distinct are read"
            )
        if not token[:1].isupper():
            raise self.unexpected("a formula or a term")
        if self.tokens[self.at + 1] == "(":
            raise self.error(f"{token} is a variable, and takes no arguments", f"write '{token}', or a small letter")
        if self._scope is not None and token not in self._scope:
            hint = f"a quantifier takes only what follows it directly; bracket it, as in ! [{token}] : (...)"
            raise self.error(f"no quantifier binds {token}", hint)
        self.at += 1
        return Variable(token)


def _check_depth(formula: Formula, place: Place) -> None:
    """A proof holds the formula in the notation, under more connectives, where it must still be read."""
    try:
        parse_statement(f"not (true & forall ?x ({show(formula)}))")
    except TheoryError as error:
        raise TheoryError(error.message, place, error.hint) from None
