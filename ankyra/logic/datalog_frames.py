"""A Datalog statement's *frame* is its text with a mark for each word: `a` for a name, `0` a number, `""` a string.

A frame such as `a(X) :- a(X, 0)` is read once, into a template that says where its words go. Frames hold none of a
theory's names or values, so the templates are kept for later theories.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from ankyra.logic.conditions import Absent, Condition, Lookup, Row, Test, ground_literal, picker
from ankyra.logic.datalog_parser import DatalogReader
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.rules import read_rules
from ankyra.logic.safety import bind_variables, is_plainly_safe
from ankyra.logic.shapes import CONSTANTS, MOST_REMEMBERED, VARIABLES, Shape, take_apart
from ankyra.logic.syntax import Compare, Complete, Statement, Value, Variable
from ankyra.logic.values import INFIMUM, SUPREMUM

# Each word starts with one character of a class, which `re` finds quickly. A minus sign is part of a number only where
# nothing can be subtracted. A few digits after a slash stay in the frame, since in `#show p/2` they are no constant.
WORD = re.compile(
    r"""([a-z0-9"-](?:
        (?<=[a-z]) (?<![\w#].) (?!(?<=n)ot\b) \w*+ (?!')
      | (?: (?<=\d) (?<![\w#].) (?!(?<=/.)\d{0,2}\b) | (?:(?<=[(,=<>]-)|(?<=[(,=<>]\ -)) \d )
        (?!(?<=0)\d) \d{0,40}+ (?:\.\d{1,40}+)?+ (?![\w'])
      | (?<=") [^"\\\r\n]*+"
    ))""",
    re.ASCII | re.VERBOSE,
)
_VARIABLE = re.compile(r"([A-Z](?<!\w.)\w*)")
_TERM = r'(?:[A-Z]\w*+|[a0_]|"")'
# An atom, its absence or a comparison, with what follows it. Anything else matches with no group.
_PLAIN_PART = re.compile(
    rf"\s*(?:(not )?(a)(?:\(({_TERM}(?:, ?{_TERM})*+)\))?|({_TERM}) ?([<>]=?|!?=) ?({_TERM}))\s*(,|:-|\Z)|(?s:.+)"
)
# The stand-ins for numbers start above any that stay in a frame.
_FIRST_STAND_IN = 1000
_LONGEST_REMEMBERED = 500

# Where among a statement's words a predicate is, and its arity.
Predicate: TypeAlias = tuple[int, int]
# A fact has no shape, and its row for constants. The predicates are those of the conditions, then any head's.
PremiseTemplate: TypeAlias = tuple[Shape | None, list[Predicate], Callable[[tuple[Any, ...]], Row], bool]
# How many words a statement has, the constants to put after them, and the premises that it stands for.
Template: TypeAlias = tuple[int, Row, list[PremiseTemplate]]


class NotPlain(Exception):
    """The text needs the parser, whole."""


def templates_of(frames: list[str]) -> Iterable[Template]:
    if max(map(len, frames), default=0) <= _LONGEST_REMEMBERED:
        return map(_remembered, frames)
    return ((_read if len(frame) > _LONGEST_REMEMBERED else _remembered)(frame) for frame in frames)


@lru_cache(MOST_REMEMBERED)
def _remembered(frame: str) -> Template:
    """Frames that differ only in their variables' names share a template."""
    pieces = _VARIABLE.split(frame.strip())
    variables = pieces[1::2]
    if not (known := _alike(*pieces[::2], *map(variables.index, variables))):
        known.append(_read(frame))
    return known[0]


@lru_cache(MOST_REMEMBERED)
def _alike(*_: str | int) -> list[Template]:
    return []


def _read(frame: str) -> Template:
    try:
        return _PlainRule().template(frame) or _parsed(frame)
    except (TheoryError, UnsupportedError):
        raise NotPlain from None


class _PlainRule:
    """A short cut past the parser, for a rule of atoms, absences and comparisons of simple terms."""

    def __init__(self) -> None:
        self._words = 0
        self._constants: list[int] = []
        self._variables: dict[object, Variable] = {}

    def template(self, frame: str) -> Template | None:
        (denial, atom, arguments, _, _, _, after), *parts = _PLAIN_PART.findall(frame) or [[""] * 7]
        if denial or not atom or after != ":-":
            return None
        self._words = 1
        head = self._terms(arguments)
        predicates: list[Predicate] = []
        body: list[Condition] = []
        one_way = False
        for denial, atom, arguments, left, symbol, right, after in parts:
            if after == ":-" or not (atom or symbol) or (denial and "_" in arguments):
                return None
            if symbol:
                one, other = self._terms(f"{left},{right}")
                body.append(Test(Compare(symbol, one, other), _needs((one,)), _needs((other,))))
                continue
            at = self._words
            self._words += 1
            lookup = Lookup(len(predicates), self._terms(arguments))  # type: ignore[arg-type]
            predicates.append((at, len(lookup.terms)))
            if denial:
                one_way = True
            body.append(Absent((lookup,), _needs(lookup.terms)) if denial else lookup)
        given = {CONSTANTS[number].name for number in range(len(self._constants))}
        if after or not is_plainly_safe(conditions := tuple(body), head, given):
            return None
        predicates.append((0, len(head)))
        shape = Shape(head, conditions, len(self._constants))
        return self._words, (), [(shape, predicates, picker(*self._constants), one_way)]

    def _terms(self, written: str) -> tuple[Variable, ...]:
        terms, variables = [], self._variables
        for token in written.replace(" ", "").split(",") if written else ():
            if token in variables:
                terms.append(variables[token])
            elif "A" <= token <= "_":
                terms.append(variable := VARIABLES[len(variables)])
                variables[len(variables) if token == "_" else token] = variable
            else:
                terms.append(CONSTANTS[len(self._constants)])
                self._constants.append(self._words)
                self._words += 1
        return tuple(terms)


def _needs(terms: Iterable[Any]) -> frozenset[str]:
    return frozenset([term.name for term in terms if term.name[0] != "$"])


def _parsed(frame: str) -> Template:
    """The parser reads the frame with a stand-in for each word, of the same kind."""
    pieces = WORD.split(frame)
    if '"' in "".join(pieces[::2]):
        raise NotPlain
    stand_ins = [_stand_in(mark, at) for at, mark in enumerate(pieces[1::2])]
    pieces[1::2] = [written for written, _ in stand_ins]
    premises = DatalogReader().theory([(f"{''.join(pieces)}.", None)]).premises
    places = _Places((value, at) for at, (_, value) in enumerate(stand_ins))
    templates = [_premise_template(premise.statement, places) for premise in premises]
    return len(stand_ins), tuple(places)[len(stand_ins) :], templates


def _stand_in(mark: str, number: int) -> tuple[str, Value]:
    """As written, and as read."""
    if mark == "0":
        return str(_FIRST_STAND_IN + number), _FIRST_STAND_IN + number
    return (f"n{number}" if mark == "a" else f'"n{number}"'), f"n{number}"


class _Places(dict[Value, int]):
    """Where each stand-in's word is. A constant that a frame may hold gets a place after the words."""

    def __missing__(self, value: Value) -> int:
        if not (value in (INFIMUM, SUPREMUM) or (type(value) is int and 0 <= value < _FIRST_STAND_IN)):
            raise NotPlain
        return self.setdefault(value, len(self))


def _premise_template(statement: Statement, places: _Places) -> PremiseTemplate:
    if type(statement) is Complete:
        raise NotPlain
    if fact := ground_literal(statement):
        shape, relations, constants, one_way = None, [fact[0]], fact[1], False
    else:
        (rule,) = read_rules(statement, lambda _: True)  # type: ignore[arg-type]
        bind_variables(rule, "datalog")
        shape, (head, needed, _), constants = take_apart(rule)
        relations, one_way = [*needed, head] if head else needed, rule.one_way
    predicates = [(places[relation.predicate], relation.arity) for relation in relations]
    return shape, predicates, picker(*[places[value] for value in constants]), one_way
