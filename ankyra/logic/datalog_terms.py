"""Parses Datalog's terms. An interval or a pool becomes a fresh variable, with a condition hoisted out beside it."""

import re
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any

from ankyra.logic.errors import LimitError, Place
from ankyra.logic.syntax import (
    Arithmetic,
    Between,
    Compare,
    Formula,
    Function,
    Term,
    Unary,
    Value,
    Variable,
    disjoin,
)
from ankyra.logic.tokens import NAME_CHARACTER, NUMBER, OPEN_STRING, STRING, Tokens, is_string, is_word
from ankyra.logic.values import INFIMUM, OPPOSITE, SUPREMUM, UndefinedError, calculate, calculate_unary

_TOKEN = re.compile(
    rf"(?=\S)([(),]|[A-Za-z]{NAME_CHARACTER}*'*|\.(?!\.)|:-|{NUMBER.pattern}(?!{NAME_CHARACTER})|[\ufeff\u200b]"
    rf"|#?{NAME_CHARACTER}+'*|%\*(?s:.*?)\*%|%(?!\*)[^\n]*|{STRING}|{OPEN_STRING}"
    r"|(?<=%)(?<!\*%)\*(?s:.+)|\?-|\.\.|\*\*|<=|>=|!=|==|<>|\\\+|\S)"
)
_SIMPLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_SIMPLE_STRING = re.compile(r'"[^\\\ud800-\udfff]*"')
_SPELLINGS = {"==": "=", "<>": "!=", "\\+": "not"}
_AFTER_TERM = frozenset([",", ")", ".", ":", *OPPOSITE])
_OPERATOR_LEVELS = (("+", "-"), ("*", "/", "\\"))
OUTSIDE_DATALOG = {
    "{": "choice rules and set aggregates are not stratified Datalog; use #count",
    ";": "a rule has one head: disjunctions are not stratified Datalog",
    "|": "a rule has one head: disjunctions are not stratified Datalog",
    ":": "a rule is written `head :- body`; for a conditional literal, use a helper predicate under `not`",
    "=": 'a rule is written `head :- body`; `=>` belongs to .ank files and syntax="ank"',
    "&": "join conditions with commas",
    "*": "a comment that starts with %* must end with *%",
}


@lru_cache(maxsize=1024)
def is_variable(token: str) -> bool:
    return token == "_" or (token.lstrip("_")[:1].isupper() and is_word(token.rstrip("'")))


@lru_cache(maxsize=1024)
def is_symbol(token: str) -> bool:
    word = token.rstrip("'")
    return token != "not" and word.isidentifier() and word.lstrip("_")[:1].isalpha() and not is_variable(token)


@dataclass
class Names:
    """What the files of one program share."""

    # For each #const, where its definition stands; and its value, which is None while it is being worked out.
    definitions: dict[str, tuple["TermParser", int]] = field(default_factory=dict)
    values: dict[str, Value | None] = field(default_factory=dict)
    symbols: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    # To clingo `a` and `"a"` differ. Where a program has both, the string keeps its quotes.
    spelled_both_ways: set[str] = field(default_factory=set)
    # For each predicate, with its arity, the statement in which it first stands.
    mentions: dict[tuple[str, int], Place | None] = field(default_factory=dict)

    def text(self, text: str) -> str:
        """The value of a string."""
        self.strings.add(text)
        return f'"{text}"' if text in self.spelled_both_ways else text

    def __deepcopy__(self, _: object) -> "Names":
        """The parsers have done their work, and can be shared."""
        return Names(*map(copy, vars(self).values()))


def _simple_term(token: str, names: Names) -> Value | Variable | None:
    """The variable, name, string or whole number that the token is, if it is spelled plainly and is no `#const`."""
    if token.isidentifier() and token.isascii():
        if token < "_":  # Of an identifier's first characters, just the capitals sort before it.
            return Variable(token)
        if token < "a" or token == "not":
            return None
        names.symbols.add(token)
        return token
    if _SIMPLE_NUMBER.fullmatch(token):
        return int(token)
    return names.text(token[1:-1]) if _SIMPLE_STRING.fullmatch(token) else None


def _computed(term: Term) -> Value:
    if isinstance(term, Unary):
        return calculate_unary(term.operator, _computed(term.operand))
    if isinstance(term, Arithmetic):
        total, *operands = map(_computed, term.operands)
        for symbol, operand in zip(term.operators, operands, strict=True):
            total = calculate(symbol, total, operand, "datalog")
        return total
    if not isinstance(term, Value):
        raise UndefinedError
    return term


class TermParser(Tokens):
    def __init__(self, text: str, file: str | None, names: Names) -> None:
        super().__init__(text, file, _TOKEN, "%")
        # The pattern gives all that follows the % of a comment that is never closed as one token.
        if (last := self.tokens[len(self.tokens) - 3]).startswith("*") and last not in ("*", "**"):
            raise self.error("this comment is never closed", OUTSIDE_DATALOG["*"], len(self.tokens) - 3)
        self._names = names
        self._written = set(self.tokens)
        if not self._written.isdisjoint(_SPELLINGS):
            self.tokens = [_SPELLINGS.get(token, token) for token in self.tokens]
        # The term that each token stands for, if it is one by itself and means the same wherever it stands.
        self._simple_terms: dict[str, Value | Variable] = {}
        self._begin()

    def hint_after_statement(self, token: str) -> str | None:
        return OUTSIDE_DATALOG.get(token) or super().hint_after_statement(token)

    def _begin(self) -> None:
        """Starts a statement."""
        self._numbers = count(1)
        self._blanks: list[Variable] = []
        self._hoisted: list[Formula] = []

    def find_constants(self) -> None:
        """A `#const` holds throughout, even before it."""
        if "#const" not in self._written:
            return
        for at in (at + 1 for at, token in enumerate(self.tokens) if token == "#const"):
            name = self.tokens[at]
            if name in self._names.values and self._repeats_definition(at):
                continue
            if not is_symbol(name) or self.tokens[at + 1] != "=" or name in self._names.definitions:
                raise self.error("expected a new name and its value", "write `#const n = 5.`", at)
            self._names.definitions[name] = self, at + 2

    def _repeats_definition(self, at: int) -> bool:
        """A source that is read later may define a constant again, in the same words."""
        parser, start = self._names.definitions[self.tokens[at]]
        definition = parser.tokens[start - 1 : parser.tokens.index(".", start) + 1]
        return self.tokens[at + 1 : at + 1 + len(definition)] == definition

    def _constant(self, name: str) -> Value:
        names = self._names
        if name not in names.definitions:
            names.symbols.add(name)
            return name
        parser, start = names.definitions[name]
        if name not in names.values:
            resume, parser.at, names.values[name] = parser.at, start, None
            with suppress(UndefinedError, LimitError):
                names.values[name] = _computed(parser._sum())
            parser.at = resume
        if (value := names.values[name]) is None:
            raise parser.error(f"{name} has no value", "define it by numbers, names and other constants", start)
        return value

    def _simple(self, written: list[str]) -> tuple[Any, ...] | None:
        """The terms, if each token is a variable, a name or a whole number."""
        known, terms = self._simple_terms, []
        for token in written:
            if token not in known:
                term = self._constant(token) if token in self._names.definitions else _simple_term(token, self._names)
                if term is None:
                    return None
                known[token] = term
            terms.append(known[token])
        return tuple(terms)

    def _take_hoisted(self) -> tuple[Formula, ...]:
        hoisted, self._hoisted = self._hoisted, []
        return tuple(hoisted)

    def _fresh(self) -> Variable:
        return Variable(next(name for number in self._numbers if (name := f"_T{number}") not in self._written))

    def _is_fresh(self, term: Term) -> bool:
        return isinstance(term, Variable) and term.name.startswith("_T") and term.name not in self._written

    def _terms(self) -> tuple[Term, ...]:
        terms = [self._term()]
        while self.take(","):
            terms.append(self._term())
        return tuple(terms)

    def _term(self) -> Term:
        if self.tokens[self.at + 1] in _AFTER_TERM and (simple := self._simple([self.tokens[self.at]])):
            self.at += 1
            term: Term = simple[0]
            return term
        low = self._sum()
        if not self.take(".."):
            return low
        high, variable = self._sum(), self._fresh()
        self._hoisted.append(Between(variable, low, high))
        return variable

    def _sum(self, level: int = 0) -> Term:
        if level == len(_OPERATOR_LEVELS):
            return self._power()
        symbols, operands = [], [self._sum(level + 1)]
        while self.tokens[self.at] in _OPERATOR_LEVELS[level]:
            symbols.append(self.tokens[self.at])
            self.at += 1
            operands.append(self._sum(level + 1))
        return Arithmetic(tuple(symbols), tuple(operands)) if symbols else operands[0]

    def _power(self) -> Term:
        self.deeper()
        term = self._operand()
        if self.take("**"):
            term = Arithmetic(("**",), (term, self._power()))
        self.depth -= 1
        return term

    def _operand(self) -> Term:
        token = self.tokens[self.at]
        if NUMBER.fullmatch(token):
            if token[0] == "0" and token[1:2].isdigit():
                raise self.error("a number cannot start with 0", "Datalog has no dates; put a date or a code in quotes")
            return self.number()
        if is_string(token):
            return self._names.text(self.string())
        if is_symbol(token):
            self.at += 1
            if not self.take("("):
                return self._constant(token)
            arguments = self._terms()
            self.expect(")")
            return Function(token, arguments)
        if self.take("_"):
            self._blanks.append(Variable(f"_{len(self._blanks) + 1}"))
            return self._blanks[-1]
        if is_variable(token) or token in (INFIMUM, SUPREMUM):
            self.at += 1
            return token if token[0] == "#" else Variable(token)
        return self._compound_operand(token)

    def _compound_operand(self, token: str) -> Term:
        if self.take("-"):
            if NUMBER.fullmatch(self.tokens[self.at]):
                return -self.number()
            self.deeper()
            start, operand = self.at, self._operand()
            self.depth -= 1
            if isinstance(operand, str):
                raise self.error("a name has no negative", "put the whole name in double quotes", start)
            return Unary("-", operand)
        if self.take("|"):
            operand = self._term()
            self.expect("|")
            return Unary("abs", operand)
        if not self.take("("):
            raise self.unexpected("a term", OUTSIDE_DATALOG.get(token) if token == "{" else None)
        hoisted, choices = len(self._hoisted), [self._term()]
        while self.take(";"):
            choices.append(self._term())
        self.expect(")", "tuples are not read; give each value its own argument")
        if len(choices) == 1:
            return choices[0]
        if len(self._hoisted) > hoisted:
            raise self.error(
                "a pool inside a term cannot hold an interval or a pool", "write `p(1..3; 5)`", self.at - 1
            )
        variable = self._fresh()
        self._hoisted.append(disjoin(*(Compare("=", variable, choice) for choice in choices)))
        return variable
