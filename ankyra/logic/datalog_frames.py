"""A Datalog statement's *frame* is its text with a mark in place of each word: each name, number and string.

A frame such as `§(X) :- §(X, °)` is read once, into a template that says where its words go. Templates are kept for
later theories, since few frames make up most of what people write.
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

# The rest of a frame is ASCII.
NAME, NUMBER, STRING = "§°¤"
_MARK = re.compile("([§°¤])")
_VARIABLE = re.compile(r"([A-Z](?<!\w.)\w*)")
_PLAIN_FACT = re.compile(r"\s*§(?:\([§°¤](?:, ?[§°¤])*+\))?")
_TERM = r"(?:[A-Z]\w*+|[§°¤_])"
# An atom, its absence or a comparison, with what follows it. Anything else matches with no group.
_PLAIN_PART = re.compile(
    rf"\s*(?:(not )?(§)(?:\(({_TERM}(?:, ?{_TERM})*+)\))?|({_TERM}) ?([<>]=?|!?=) ?({_TERM}))\s*(,|:-|\Z)|(?s:.+)"
)
# Stand-ins would hide a strong negation, a string or a name that was not taken as a word, and a shown arity's size.
_NEEDS_ITS_WORDS = re.compile(r"""(?<![:?])-\s*§|"|\b[a-z]\w*+'|\b_++[a-z]|#show[^°]*+°""")
# The stand-ins for numbers start above any that stay in a frame.
_FIRST_STAND_IN = 1000
_LONGEST_REMEMBERED, _MOST_PREMISES = 500, 200

# Where among a statement's words a predicate is, and its arity.
Predicate: TypeAlias = tuple[int, int]
# A fact has no shape, and its row for constants. The predicates are those of the conditions, then any head's.
PremiseTemplate: TypeAlias = tuple[Shape | None, list[Predicate], Callable[[tuple[Any, ...]], Row], bool]
# How many words a statement has, the constants to put after them, and the premises that it stands for. None is the
# commonest case: one fact, whose predicate and row are just those words.
Template: TypeAlias = tuple[int, Row, list[PremiseTemplate] | None]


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
    if _PLAIN_FACT.fullmatch(frame):
        return 1 + frame.count("(") + frame.count(","), (), None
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
    if _NEEDS_ITS_WORDS.search(frame):
        raise NotPlain
    pieces = _MARK.split(frame)
    stand_ins = [_stand_in(mark, at) for at, mark in enumerate(pieces[1::2])]
    pieces[1::2] = [written for written, _ in stand_ins]
    premises = DatalogReader().theory([(f"{''.join(pieces)}.", None)]).premises
    if len(premises) > _MOST_PREMISES:
        raise NotPlain
    places = _Places((value, at) for at, (_, value) in enumerate(stand_ins))
    templates = [_premise_template(premise.statement, places) for premise in premises]
    return len(stand_ins), tuple(places)[len(stand_ins) :], templates


def _stand_in(mark: str, number: int) -> tuple[str, Value]:
    """As written, and as read."""
    if mark == NUMBER:
        return str(_FIRST_STAND_IN + number), _FIRST_STAND_IN + number
    return (f"n{number}" if mark == NAME else f'"n{number}"'), f"n{number}"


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
