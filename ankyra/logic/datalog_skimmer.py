"""Reads the plain statements of a Datalog text straight into rows and rules, with no tokens, trees or places.

Other statements go to the parser. It reports nothing: a text with a fault, or in which one statement bears on how
another is read, is left to the parser whole.
"""

import re
from typing import Any

from ankyra.logic.conditions import Condition, Fold, Lookup, Relation, Test, absence_of, mentioned, names, relation_of
from ankyra.logic.datalog_parser import parse_statements
from ankyra.logic.datalog_terms import Names, blank, simple_term
from ankyra.logic.errors import TheoryError
from ankyra.logic.program import Reading
from ankyra.logic.rules import TEMPORARY, Rule
from ankyra.logic.syntax import Arithmetic, Compare, Term, Value, Variable

# A plain string has no comma, so that a list of terms can be split at its commas.
_STRING = r'"[^"\\,\r\n]*+"'
_NAME = r"(?!not\b)[a-z]\w*+"
_ATOM = rf"({_NAME})(?:\(((?:[\w\s,-]++|{_STRING})++)\))?"
_SIDE = rf"(-?\w++(?:\s*+[-+*/]\s*+\w++)?|{_STRING})"
_AGGREGATE = r'#(?:count|sum|min|max)\s*+\{[\w\s,]++:[^{}"]++\}'
_COMMENT = r"%(?!\*)[^\r\n]*+"
_TO_FULL_STOP = rf'(?:[^."%]++|"(?:[^"\\\r\n]|\\.)*+"|{_COMMENT}|\.\.|\.\d)++\.'
# A statement, with any plain head and the body after it. Or else the rest of the text, which is no statement.
_STATEMENT = re.compile(
    rf"(?:\s++|{_COMMENT})*+(?:({_ATOM}\s*+(?:\.(?![.\d])|:-({_TO_FULL_STOP}))|{_TO_FULL_STOP})|\Z|((?s:.++)))",
    re.ASCII,
)
# A condition with the comma or full stop after it. Anything else matches with no group.
_CONDITION = re.compile(
    rf"\s*+(?:(not\s++)?{_ATOM}|{_SIDE}\s*+([<>]=?|!?=)\s*+(?:{_SIDE}|({_AGGREGATE})))\s*+(?:,|\.\Z)|(?s:.++)", re.ASCII
)
_SYMBOLS = re.compile(rf"{_NAME}(?:, {_NAME})*+")
_OPERATION = re.compile(r"(-?\w++)\s*+(.)\s*+(\w++)")
_BLANK = re.compile(r"\b_\b")
_TOTAL = Variable(f"{TEMPORARY}1")


class _NotPlain(Exception):
    pass


def skim(text: str) -> list[Reading] | None:
    """One reading for each premise that the parser would give."""
    # The parser's own variables avoid the names that are written anywhere in the text.
    if not text.isascii() or "#const" in text or "_T" in text:
        return None
    skimmer = _Skimmer()
    try:
        readings = skimmer.read(text)
    except (TheoryError, _NotPlain):
        return None
    used = skimmer.used
    has_strong_negation = any(predicate[0] == "-" for predicate, _ in used.mentions)
    return None if has_strong_negation or used.strings & used.symbols else readings


class _Relations(dict[tuple[str, int], Relation]):
    """One object for each relation of a text, since a dictionary finds that faster than an equal one."""

    def __missing__(self, signature: tuple[str, int]) -> Relation:
        self[signature] = relation = relation_of(signature[0], signature[1], True)
        return relation


class _Skimmer(dict[str, tuple[Any, ...]]):
    """Maps each list of terms that its text has, as written, to those terms."""

    def __init__(self) -> None:
        self[""] = ()
        self.used = Names()
        self._terms: dict[str, Value | Variable] = {}
        self._relations = _Relations()
        # Of the rule that is being read.
        self._blanks, self._one_way, self._fold_at = 0, False, -1

    def __missing__(self, written: str) -> tuple[Any, ...]:
        terms: list[Any] = []
        if _SYMBOLS.fullmatch(written):
            self.used.symbols.update(terms := written.split(", "))
        else:
            for token in written.split(","):
                if (term := self._terms.get(token)) is None:
                    if (term := simple_term(token.strip(), self.used)) is None:
                        raise _NotPlain
                    self._terms[token] = term
                terms.append(term)
        self[written] = found = tuple(terms)
        return found

    def read(self, text: str) -> list[Reading]:
        readings: list[Reading] = []
        others: list[str] = []
        for statement, predicate, arguments, body, unread in _STATEMENT.findall(text):
            if unread:
                raise _NotPlain
            reading: Reading | None = None
            try:
                if predicate:
                    relation = self._relations[predicate, len(terms := self[arguments])]
                    if body:
                        reading = self._rule(Lookup(relation, terms), body)
                    elif Variable not in map(type, terms):
                        reading = relation, terms
            except _NotPlain:
                pass
            if reading:
                if others:
                    readings += parse_statements(" ".join(others), self.used)
                    others.clear()
                readings.append(reading)
            elif statement:
                others.append(statement)
        return [*readings, *parse_statements(" ".join(others), self.used)] if others else readings

    def _rule(self, head: Lookup, text: str) -> Rule:
        self._blanks, self._one_way, self._fold_at = 0, False, -1
        body = self._conditions(text)
        if self._fold_at >= 0:
            body[self._fold_at] = _with_needs(body[self._fold_at], names(head.terms).union(*map(mentioned, body)))
        return Rule(tuple(body), head, self._one_way)

    def _conditions(self, text: str) -> list[Condition]:
        body: list[Condition] = []
        for denial, predicate, arguments, left, symbol, right, aggregate in _CONDITION.findall(text):
            if predicate:
                has_blank = "_" in arguments and not denial and _BLANK.search(arguments)
                terms = self._with_blanks(arguments) if has_blank else self[arguments]
                lookup = Lookup(self._relations[predicate, len(terms)], terms)
                if denial:
                    self._one_way = True
                body.append(absence_of(lookup) if denial else lookup)
            elif right or (aggregate and self._fold_at < 0):
                one, one_needs = self._side(left)
                other, other_needs = self._side(right) if right else (_TOTAL, frozenset([_TOTAL.name]))
                if aggregate:
                    self._one_way, self._fold_at = True, len(body)
                    body.append(self._fold(aggregate))
                body.append(Test(Compare(symbol, one, other), one_needs, other_needs))
            else:
                raise _NotPlain
        return body

    def _with_blanks(self, arguments: str) -> tuple[Any, ...]:
        terms = []
        for written in arguments.split(","):
            self._blanks += (is_blank := written.strip() == "_")
            terms.append(blank(self._blanks) if is_blank else self[f" {written}"][0])
        return tuple(terms)

    def _side(self, written: str) -> tuple[Term, frozenset[str]]:
        """A term, or two with an operator between them; and its variables."""
        if found := not written.isidentifier() and _OPERATION.fullmatch(written):
            operands = self[found[1]] + self[found[3]]
            return Arithmetic((found[2],), operands), frozenset(names(operands))
        (term,) = self[written]
        return term, frozenset((written,) if type(term) is Variable else ())

    def _fold(self, written: str) -> Fold:
        function, _, inside = written[1:-1].partition("{")
        terms, _, conditions = inside.partition(":")
        return Fold(_TOTAL, function.strip(), ((self[terms], tuple(self._conditions(f"{conditions}."))),), frozenset())


def _with_needs(fold: Any, outside: set[str]) -> Fold:
    ((terms, body),) = fold.parts
    return Fold(fold.target, fold.function, fold.parts, frozenset(names(terms).union(*map(mentioned, body)) & outside))
