"""Parses Datalog files, the stratified part of what clingo reads, into the common syntax tree.

Intervals, pools and arithmetic under `not` become conditions on fresh variables, which is how clingo defines them.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, product
from typing import Literal, cast

from ankyra.logic.errors import LimitError
from ankyra.logic.problem import Premise, Theory
from ankyra.logic.syntax import (
    FALSE,
    TRUE,
    Aggregate,
    Arithmetic,
    Atom,
    Between,
    Binder,
    Compare,
    Complete,
    Comprehension,
    Exists,
    Formula,
    Function,
    Implies,
    Question,
    Statement,
    Term,
    Unary,
    Unless,
    Value,
    Variable,
    conjoin,
    disjoin,
)
from ankyra.logic.tokens import END, NAME_CHARACTER, NUMBER, STRING, Tokens, is_string, is_word
from ankyra.logic.values import INFIMUM, OPPOSITE, SUPREMUM, UndefinedError, calculate, calculate_unary
from ankyra.logic.walk import children, free_variables, rebuild, substitute

_TOKEN = re.compile(
    rf"([(),]|{NUMBER.pattern}(?!{NAME_CHARACTER})|[\ufeff\u200b]|#?{NAME_CHARACTER}+'*"
    rf"|%\*(?s:.*?)\*%|%(?!\*)[^\n]*|{STRING}|:-|\?-|\.\.|\*\*|<=|>=|!=|==|<>|\\\+|\S)"
)
_SPELLINGS = {"==": "=", "<>": "!=", "\\+": "not"}
_AGGREGATES = ("#count", "#sum", "#min", "#max")
OPERATOR_LEVELS = (("+", "-"), ("*", "/", "\\"))
_OUTSIDE_DATALOG = {
    "{": "choice rules and set aggregates are not stratified Datalog; use #count",
    ";": "a rule has one head: disjunctions are not stratified Datalog",
    "|": "a rule has one head: disjunctions are not stratified Datalog",
    ":": "a rule is written `head :- body`; for a conditional literal, use a helper predicate under `not`",
    "=": 'a rule is written `head :- body`; `=>` belongs to .ank files and syntax="ank"',
    "&": "join conditions with commas",
    "*": "a comment that starts with %* must end with *%",
}
_Conditions = tuple[Formula, ...]
_MAX_POOLED_RULES = 100_000
_MAX_SHOWN_ARITY = 10_000


def is_variable(token: str) -> bool:
    return token == "_" or (token.lstrip("_")[:1].isupper() and is_word(token.rstrip("'")))


def is_symbol(token: str) -> bool:
    word = token.rstrip("'")
    return token != "not" and word.isidentifier() and word.lstrip("_")[:1].isalpha() and not is_variable(token)


@dataclass
class _Names:
    """What the files of one program share."""

    # For each #const, where its definition stands; and its value, which is None while it is being worked out.
    definitions: dict[str, tuple["_Parser", int]] = field(default_factory=dict)
    values: dict[str, Value | None] = field(default_factory=dict)
    symbols: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    # To clingo `a` and `"a"` differ. Where a program has both, the string keeps its quotes.
    spelled_both_ways: set[str] = field(default_factory=set)


class DatalogReader:
    """Reads files that share their `#const` definitions, and questions about them."""

    def __init__(self) -> None:
        self._names = _Names()

    def theory(self, sources: Iterable[tuple[str, str | None]]) -> Theory:
        """Takes (text, file name) pairs. The questions are the `?-` lines, or else what `#show` shows."""
        parsers = [_Parser(text, file, self._names) for text, file in sources]
        for parser in parsers:
            parser.find_constants()
        premises = [premise for parser in parsers for premise in parser.premises()]
        self._names.spelled_both_ways = self._names.strings & self._names.symbols
        if self._names.spelled_both_ways:
            premises = [premise for parser in parsers for premise in parser.premises()]
        asked = [question for parser in parsers for question in parser.questions]
        shown = dict.fromkeys(atom for parser in parsers for atom in parser.shown)
        return Theory((*premises, *_strong_negation_constraints(parsers)), tuple(asked or shown))

    def statement(self, text: str) -> Statement:
        parser = _Parser(text, None, self._names)
        premises = parser.premises()
        if len(premises) != 1:
            raise parser.error("expected a single statement")
        return premises[0].statement

    def question(self, text: str) -> Question:
        parser = _Parser(text, None, self._names)
        parser.take("?-")
        question = parser.question()
        if not parser.take("?"):
            parser.end_statement(optional=True)
        if parser.tokens[parser.at] != END:
            raise parser.error("expected a single question", "ask one question at a time")
        return question


def _every(predicate: str, arity: int) -> Atom:
    return Atom(predicate, tuple(Variable(f"X{column + 1}") for column in range(arity)))


def _strong_negation_constraints(parsers: list["_Parser"]) -> list[Premise]:
    """To clingo, `-p` is another predicate, which never holds together with `p`."""
    places = {signature: parser.place(at) for parser in parsers for signature, at in parser.first_mentions.items()}
    return [
        Premise(Implies(conjoin(_every(name, arity), _every(f"-{name}", arity)), FALSE), place=place)
        for (name, arity), place in places.items()
        if (f"-{name}", arity) in places
    ]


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


def _bind_locals(tree: Formula) -> Formula:
    """In an aggregate, a variable that the rest of the rule does not mention is local to its element."""
    outer: set[Variable] = set()
    pending = [tree]
    while pending:
        current = pending.pop()
        if isinstance(current, Variable):
            outer.add(current)
        elif not isinstance(current, Aggregate):
            pending += children(current)

    def visit(current: object) -> object:
        if isinstance(current, Comprehension):
            binders = tuple(Binder(variable) for variable in free_variables(current) if variable not in outer)
            return Comprehension(current.terms, binders, current.condition)
        return rebuild(current, visit)

    return cast(Formula, visit(tree))


class _Parser(Tokens):
    def __init__(self, text: str, file: str | None, names: _Names) -> None:
        super().__init__(text, file, _TOKEN, "%")
        self.tokens = [_SPELLINGS.get(token, token) for token in self.tokens]
        self.questions: list[Question] = []
        self.shown: list[Atom] = []
        self.first_mentions: dict[tuple[str, int], int] = {}
        self._names = names
        self._written = set(self.tokens)
        self._begin()

    def hint_after_statement(self, token: str) -> str | None:
        return _OUTSIDE_DATALOG.get(token) or super().hint_after_statement(token)

    def _begin(self) -> None:
        self._numbers = count(1)
        self._blanks: list[Variable] = []
        self._hoisted: list[Formula] = []
        self._has_aggregate = False

    def find_constants(self) -> None:
        """A `#const` holds throughout, even before it."""
        for at in (at + 1 for at, token in enumerate(self.tokens) if token == "#const"):
            name = self.tokens[at]
            if not is_symbol(name) or self.tokens[at + 1] != "=" or name in self._names.definitions:
                raise self.error("expected a new name and its value", "write `#const n = 5.`", at)
            self._names.definitions[name] = self, at + 2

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

    def premises(self) -> list[Premise]:
        premises: list[Premise] = []
        self.at, self.questions, self.shown = 0, [], []
        while (token := self.tokens[self.at]) != END:
            place = self.place(self.at)
            self._begin()
            if self.take("?-"):
                self.questions.append(self.question())
            else:
                statements = self._directive(token) if token[0] == "#" and token != "#false" else self._rules()
                premises += [Premise(statement, place=place) for statement in statements]
            self.end_statement()
        return premises

    def question(self) -> Question:
        start = self.at
        first, *others = self._bodies()
        if others:
            raise self.error("a question cannot hold a pool", "ask for each alternative in turn", start)
        formula = conjoin(*first)
        formula = _bind_locals(formula) if self._has_aggregate else formula
        unasked = tuple(Binder(variable) for variable in free_variables(formula) if variable.name[0] == "_")
        return Exists(unasked, formula) if unasked else formula

    def _directive(self, directive: str) -> list[Statement]:
        if self.tokens[self.at : self.at + 2] == ["#program", "base"]:
            self.at += 2
            return []
        if directive not in ("#const", "#show", "#defined"):
            raise self.error(f"{directive} is not read", "the directives are #const, #show and #defined")
        self.at += 1
        if directive == "#const":
            self._constant(self.tokens[self.at])
            self.at += 2
            self._sum()
        elif directive == "#defined" or self.tokens[self.at] != ".":
            if is_variable(self.tokens[self.at]):
                raise self.unexpected("a predicate", f"name a predicate, as in `{directive} path/2.`")
            predicate = self._predicate()
            self.expect("/", f"name a predicate, as in `{directive} path/2.`")
            arity = self.whole_number("the number of arguments")
            if not 0 <= arity <= _MAX_SHOWN_ARITY:
                raise self.error(f"the number of arguments must be 0 to {_MAX_SHOWN_ARITY:,}", at=self.at - 1)
            if directive == "#defined":
                return [Complete(predicate, arity)]
            self.shown.append(_every(predicate, arity))
        return []

    def _rules(self) -> list[Statement]:
        start = self.at
        forbids = self.take("#false") or self.tokens[start] == ":-"
        heads: Sequence[tuple[Formula, _Conditions]] = [(FALSE, ())] if forbids else self._atoms()
        bodies = self._bodies() if self.take(":-") else [()]
        self._within_pool_limit(len(heads) * len(bodies), start)
        rules: list[Statement] = []
        for (head, hoisted), body in product(heads, bodies):
            rule = Implies(conjoin(*body, *hoisted), head) if body or hoisted else head
            rules.append(_bind_locals(rule) if self._has_aggregate else rule)
        return rules

    def _within_pool_limit(self, alternatives: int, start: int) -> None:
        if alternatives > _MAX_POOLED_RULES:
            raise self.error(f"the pools here stand for more than {_MAX_POOLED_RULES:,} rules", at=start)

    def _bodies(self, separators: tuple[str, ...] = (",", ";")) -> list[tuple[Formula, ...]]:
        """A list of conditions, once for each choice from its pools."""
        start, literals = self.at, [self._literal()]
        alternatives = len(literals[0])
        while self.tokens[self.at] in separators:
            self.at += 1
            literals.append(self._literal())
            self._within_pool_limit(alternatives := alternatives * len(literals[-1]), start)
        return [tuple(part for literal in choice for part in literal) for choice in product(*literals)]

    def _literal(self) -> list[tuple[Formula, ...]]:
        """The conditions that one literal stands for, once for each choice from its pool."""
        denials = 0
        while denials < 2 and self.take("not"):
            denials += 1
        token = self.tokens[self.at]
        if token in ("#true", "#false"):
            self.at += 1
            return [(TRUE if (token == "#true") == (denials != 1) else FALSE,)]
        if not self._at_atom():
            return [(*self._comparisons(denied=denials == 1), *self._take_hoisted())]
        first_blank = len(self._blanks)
        atoms = self._atoms()
        if not denials:
            return [(atom, *hoisted) for atom, hoisted in atoms]
        blanks = set(self._blanks[first_blank:])
        absences = [(self._absence(atom, blanks), *hoisted, *self._take_hoisted()) for atom, hoisted in atoms]
        return [(absence if denials == 1 else Unless(absence), *rest) for absence, *rest in absences]

    def _absence(self, atom: Atom, blanks: set[Variable]) -> Formula:
        plain = Atom(atom.predicate, tuple(map(self._named, atom.arguments)))
        binders = tuple(Binder(term) for term in plain.arguments if isinstance(term, Variable) and term in blanks)
        return Unless(Exists(binders, plain) if binders else plain)

    def _named(self, term: Term) -> Term:
        """Computes a term outside its `not`, so that an undefined operation drops the whole instance."""
        if not isinstance(term, Unary | Arithmetic):
            return term
        variable = self._fresh()
        self._hoisted.append(Compare("=", variable, term))
        return variable

    def _take_hoisted(self) -> _Conditions:
        hoisted, self._hoisted = self._hoisted, []
        return tuple(hoisted)

    def _at_atom(self) -> bool:
        """A symbol starts an atom, unless an operator follows it and its arguments."""
        at = self.at + (self.tokens[self.at] == "-")
        if not is_symbol(self.tokens[at]):
            return False
        at, depth = at + 1, 0
        while self.tokens[at] != END and (depth or self.tokens[at] == "("):
            depth += (self.tokens[at] == "(") - (self.tokens[at] == ")")
            at += 1
        return self.tokens[at] not in (*OPPOSITE, *_AGGREGATES, "+", "-", "*", "/", "\\", "**", "..")

    def _predicate(self) -> str:
        sign = "-" if self.take("-") else ""
        name = self.tokens[self.at]
        if not is_symbol(name):
            hint = f"a predicate starts with a small letter: write {name[:1].lower()}{name[1:]}"
            raise self.unexpected("a predicate", hint if is_variable(name) else _OUTSIDE_DATALOG.get(name))
        self.at += 1
        return sign + name

    def _atoms(self) -> list[tuple[Atom, _Conditions]]:
        """An atom, or one for each alternative of `p(1, 2; 3, 4)`, with the conditions on its fresh variables."""
        start, predicate = self.at, self._predicate()
        atoms: list[tuple[Atom, _Conditions]] = []
        if self.take("(") and not self.take(")"):
            while not atoms or self.take(";"):
                atoms.append((Atom(predicate, self._terms()), self._take_hoisted()))
            self.expect(")")
        atoms = atoms or [(Atom(predicate), ())]
        for atom, _ in atoms:
            self.first_mentions.setdefault((predicate, len(atom.arguments)), start)
        return atoms

    def _comparisons(self, denied: bool) -> tuple[Formula, ...]:
        """A chain such as `1 < X < 5`. A bound beside an aggregate needs no operator."""
        left = self._side()
        chain: list[Compare] = []
        while (token := self.tokens[self.at]) in OPPOSITE or token in _AGGREGATES or self._at_bound(left):
            self.at += token in OPPOSITE
            right = self._side()
            chain.append(Compare(token if token in OPPOSITE else "<=", left, right))
            left = right
        if not chain:
            called = isinstance(left, Variable) and token == "("
            raise self.unexpected("a comparison", "a predicate starts with a small letter" if called else None)
        only = chain[0]
        if len(chain) == 1 and denied:
            return (Compare(OPPOSITE[only.operator], only.left, only.right),)
        if denied:
            sides = [self._named(side) for side in (only.left, *(link.right for link in chain))]
            chain = [Compare(link.operator, *sides[at : at + 2]) for at, link in enumerate(chain)]
        elif (
            len(chain) == 1 and only.operator == "=" and isinstance(only.left, Variable) and self._is_fresh(only.right)
        ):
            # `X = 1..3` and `X = (a; b)` need no variable between.
            return (substitute(self._hoisted.pop(), {cast(Variable, only.right).name: only.left}),)
        return (Unless(conjoin(*chain)),) if denied else tuple(chain)

    def _at_bound(self, left: Term) -> bool:
        token = self.tokens[self.at]
        return isinstance(left, Aggregate) and (is_word(token) or token in ("-", "("))

    def _side(self) -> Term:
        function = self.tokens[self.at]
        if function not in _AGGREGATES:
            return self._term()
        self.deeper()
        self.at += 1
        self.expect("{")
        outer_hoisted, self._has_aggregate = self._hoisted, True
        parts: list[Comprehension] = []
        while not parts or self.take(";"):
            self._hoisted = []
            terms, hoisted = self._terms(), self._take_hoisted()
            bodies = self._bodies(separators=(",",)) if self.take(":") else [()]
            parts += [Comprehension(terms, (), conjoin(*body, *hoisted)) for body in bodies]
        self.expect("}", "write `#count { X : p(X) }`")
        self._hoisted = outer_hoisted
        self.depth -= 1
        return Aggregate(cast(Literal["count", "sum", "min", "max"], function[1:]), tuple(parts))

    # Terms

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
        low = self._sum()
        if not self.take(".."):
            return low
        high, variable = self._sum(), self._fresh()
        self._hoisted.append(Between(variable, low, high))
        return variable

    def _sum(self, level: int = 0) -> Term:
        if level == len(OPERATOR_LEVELS):
            return self._power()
        symbols, operands = [], [self._sum(level + 1)]
        while self.tokens[self.at] in OPERATOR_LEVELS[level]:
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
            self._names.strings.add(text := self.string())
            return f'"{text}"' if text in self._names.spelled_both_ways else text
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
            raise self.unexpected("a term", _OUTSIDE_DATALOG.get(token) if token == "{" else None)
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
