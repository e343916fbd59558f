"""Whether a quote supports a fact in a policy's vocabulary.

The names are the policy's and the words are the case's, so that a "son" may be `parent`. Hence the two are not matched
word for word: what is held firmly is each number, date and unit, and that the text asserts or denies the fact.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ankyra.inquiry.cases.figures import Figure, Figures, Setting, is_year, number_of
from ankyra.inquiry.checks import Firm, assertion, denial, quantities, relevance
from ankyra.inquiry.citation import Citation, read_name
from ankyra.inquiry.coverage import Support
from ankyra.inquiry.cues import CONDITIONALS, DENIALS, TABLES
from ankyra.inquiry.document import Document
from ankyra.inquiry.gate import Gate, accounted_cues, unsaid_completeness
from ankyra.inquiry.passages import overlap
from ankyra.inquiry.source import is_question
from ankyra.inquiry.words import split_name
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.rules import subject_of
from ankyra.logic.syntax import Atom, Formula, Not, Quantity, Statement

_SHARED_OPENING = 5  # letters, as in "allergy" and "allergic"


@dataclass(frozen=True)
class _Written:
    """A fact as it is written: its terms are not yet in the declared units."""

    signature: Signature
    terms: list[tuple[Kind, object]]
    is_denial: bool
    is_complete: bool

    @cached_property
    def figures(self) -> list[Figure]:
        return [term for kind, term in self.terms if kind.base != "name"]  # type: ignore[misc]

    @cached_property
    def names(self) -> list[tuple[Kind, str]]:
        return [(kind, str(term)) for kind, term in self.terms if kind.base == "name"]

    @cached_property
    def words(self) -> list[str]:
        """Those in which the policy speaks of it."""
        means = self.signature.declared and self.signature.declared.means
        parts = (self.signature.name, *self.signature.parameters, means or "")
        return [word for part in parts for word in read_name(part).words]

    @property
    def formula(self) -> Formula:
        """What the gate's rules compare with the quote. A year is left out: it may be in force from elsewhere."""
        numbers = (number_of(figure) for figure in self.figures if not is_year(figure))
        atom = Atom(self.signature.name, (*(name for _, name in self.names), *numbers))
        return Not(atom) if self.is_denial else atom


class CaseGate(Gate):
    """Each statement that it is given must be one that `read_fact` accepts."""

    def __init__(self, program: PolicyProgram, text: str, question: str) -> None:
        super().__init__(text, question)
        self._program = program
        self.setting = Setting(self.document, self.asked.stem)

    def record(self, statement: Statement, support: Support) -> None:
        self.coverage.record(support)

    def is_asked(self, start: int, end: int) -> bool:
        """Whether these characters of the source are words of the question that it does not take as given."""
        offset = self.coverage.question_start
        span = range(start - offset, end - offset)
        given, whole = (part.words_within(span.start, span.stop) for part in (self.asked.givens, self.asked.whole))
        return len(given) < len(whole)

    def _occurrences(self, statement: Statement, quote: str) -> Iterator[tuple[Document, range]]:
        yield from ((self.document, span) for span in self.document.occurrences(quote))
        for found in map(self.asked.whole.quote, self.asked.whole.occurrences(quote)):
            parts = (self.asked.givens, self.asked.stem)
            yield from ((part, kept) for part in parts if (kept := part.words_within(found.start, found.end)))

    def _is_constraint(self, statement: Statement) -> bool:
        return False

    def _compared(self, statement: Statement) -> Formula:
        return self._written(statement).formula

    def _written(self, statement: Statement) -> _Written:
        signature = read_fact(self._program.signatures, statement).signature
        if not (subject := subject_of(statement)):
            return _Written(signature, [], is_denial=False, is_complete=True)
        atom, stated = subject
        terms: list[tuple[Kind, object]] = list(zip(signature.columns, atom.arguments, strict=True))
        if signature.value and stated is not None and stated is not True:
            terms.append((signature.value, stated))
        return _Written(signature, terms, is_denial=stated is None, is_complete=False)

    def _objections(self, statement: Statement, citation: Citation, is_constraint: bool) -> Iterator[str]:
        fact = self._written(statement)
        if citation.document is self.document:
            yield from assertion.questions(citation)
        elif citation.document is self.asked.stem:
            yield from self._begged_question(fact)
        yield from assertion.orders(citation)
        figures, own = Figures(citation, fact.figures, self.setting), self._own_clauses(fact, citation)
        yield from figures.objections()
        # In "Ann got $5 and Bob got $6", the clause of the $6 is about something else than Ann.
        if own is not citation and figures.have_rivals() and not _names_someone(own):
            yield from quantities.misplaced_numbers(citation)
            if _names_someone(citation) and (others := _other_people(own)):
                yield f"the quote gives this to {own.show(others[0])}, of whom the fact does not speak"
        # In a case, "when" and "once" tell the time.
        if set(own.find(CONDITIONALS)) - set(own.find({"when"})):
            yield from map(_as_advice, assertion.conditionals(own))
        if fact.is_denial or fact.is_complete:
            yield from _ignorance(fact, own)
        if fact.is_complete:
            yield from _unsaid_completeness(fact, own)
        elif _says_the_opposite(fact, own):
            yield from () if fact.is_denial else [f"{own.show(own.span)} seems to say the opposite"]
        else:
            yield from denial.dropped_denials(own)
            yield from denial.added_denials(own)
            yield from map(_as_advice, assertion.alternatives(own))
        yield from map(_as_advice, assertion.hedges(own))
        yield from _other_things(fact, citation, self.document)
        yield from _other_topic(fact, citation)

    def _begged_question(self, fact: _Written) -> Iterator[str]:
        """A question sets the year, the day or the person that it asks about, and an open one takes the rest as so."""
        objection = "the quote is from what is asked, and that is no evidence; it may set only whom or when it is about"
        kinds = [kind for kind, _ in fact.terms]
        is_time = bool(kinds) and all(is_year(term) or isinstance(term, date) for _, term in fact.terms)
        is_someone = len(kinds) == 1 and kinds[0].base == "name"
        is_setting = not fact.is_denial and (is_time or (is_someone and fact.signature.value and not kinds[0].members))
        if fact.signature.role != "input":
            yield Firm(objection)
        elif not (self.asked.is_open or is_setting):
            # "Can the opened box be returned?" does not ask whether it was opened.
            yield objection if is_someone or is_question(self.asked.stem.text) else Firm(objection)

    def _own_clauses(self, fact: _Written, citation: Citation) -> Citation:
        """The quote cut down to the clauses with the fact's quantity or date, which other clauses' denials spare."""
        figures = Figures(citation, fact.figures, self.setting)
        telling: list[Figure] = [each for each in fact.figures if isinstance(each, Quantity)]
        telling = telling or [term for _, term in fact.terms[-1:] if fact.signature.value and isinstance(term, date)]
        spans = [amount.span for figure in telling for amount in figures.places(figure)]
        places = [place for span in spans for place in span if citation.document.passages_at(range(place, place + 1))]
        if not places:
            return citation
        clauses = range(citation.clause(min(places)).start, citation.clause(max(places)).stop)
        if not citation.spare(range(clauses.start, min(places))) and citation.anchors.isdisjoint(clauses):
            return citation  # "On 3 May 2024, it was not delivered."
        return Citation(citation.document, overlap(clauses, citation.span), citation.formula)

    def _support(self, statement: Statement, citation: Citation, by_shape: bool) -> Support:
        document, fact = citation.document, self._written(statement)
        figures = Figures(citation, fact.figures, self.setting)
        is_literal = not by_shape and all(map(figures.places, fact.figures))
        check = relevance.meaning_check(citation) if is_literal else "unchecked"
        if document is not self.document:
            return Support(self.coverage.in_question(document.quote(citation.span)), check, [], [])
        cues = [*accounted_cues(self._own_clauses(fact, citation)), *citation.find({"when"})]
        cues += citation.span if by_shape or fact.is_complete else ()
        return Support(document.quote(citation.span), check, document.sentences_at(citation.span), cues)


def _as_advice(objection: str) -> str:
    """A case has no rules or alternatives, so the advice for a theory does not hold."""
    return type(objection)(f"{objection.rpartition('; ')[0] or objection}; set aside what the case does not assert")


def _ignorance(fact: _Written, citation: Citation) -> Iterator[str]:
    """That allergies "were never recorded" does not say that there are none."""
    place = citation.document.last_word_of("ignorance", citation.span)
    if place is not None and place not in _places_of(fact, citation):
        yield Firm(f"{citation.show(citation.span)} says only that it is not known; leave the fact out")


def _unsaid_completeness(fact: _Written, citation: Citation) -> Iterator[str]:
    document, span = citation.document, citation.span
    if not any(unsaid_completeness(citation)):
        return
    objection = f"the quote does not say that the case gives all of {fact.signature.name}; leave `complete` out"
    if not document.has_cues:
        yield objection
    elif citation.find({"complete"}, span):
        yield Firm(objection)  # It is denied.
    elif not document.matches("no_more", span):
        yield objection if citation.find(DENIALS | {"all"}, span) else Firm(objection)
    elif citation.find(DENIALS, span) and any(_members_in(kind, citation) for kind in fact.signature.columns):
        yield objection  # "No allergy to latex."


def _says_the_opposite(fact: _Written, citation: Citation) -> bool:
    """As "separately" denies what is `joint`."""
    quoted = citation.document.wording(citation.span)
    own = [*fact.words, *(word for kind, name in fact.names if kind.members for word in read_name(name).words)]

    def has(words: Iterable[str], pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words)

    return not citation.find(DENIALS, citation.span) and any(
        has(fact.words, one) and has(quoted, other) and not (has(own, other) or has(quoted, one))
        for pair in TABLES["cases"]["opposites"]
        for one, other in (pair, reversed(pair))
    )


def _other_things(fact: _Written, citation: Citation, text: Document) -> Iterator[str]:
    """The sentence speaks of one listed value or one person, and the fact of another."""
    (link,) = citation.links
    others = _other_people(citation)
    for kind, name in fact.names:
        if link.constants.get(name, True):
            continue
        if kind.members and (rivals := _members_in(kind, citation)):
            yield f"the quote speaks of {rivals[0]}, and not of {name}"
        elif others and _is_named(name, text) and not citation.find({"pronoun", "the"}):
            yield f"the quote says this of {citation.show(others[0])}, and does not speak of {name}"


def _names_someone(citation: Citation) -> bool:
    (link,) = citation.links
    places = (place for found in link.constants.values() for place in found)
    return any(place in citation.span and citation.words[place].capital for place in places)


def _is_named(name: str, text: Document) -> bool:
    words = read_name(name).words
    return bool(words) and all(any(text.words[place].capital for place in text.find_name(word)) for word in words)


def _other_people(citation: Citation) -> list[int]:
    """The places of the names in the quote that the fact lacks. One beside a number is a month's or a section's."""
    words = citation.words
    return [
        place
        for place in citation.spare(citation.span)
        if words[place].capital and not any(word.text[0].isdigit() for word in words[max(place - 1, 0) : place + 2])
    ]


def _members_in(kind: Kind, citation: Citation) -> list[str]:
    members = (each for each in kind.members or () if isinstance(each, str)) if kind.base == "name" else ()
    return [
        member
        for member in members
        if (words := read_name(member).words) and all(citation.document.find(word, citation.span) for word in words)
    ]


def _other_topic(fact: _Written, citation: Citation) -> Iterator[str]:
    """A fact needs something of its own in the quote. That there is none of something needs a word for that thing."""
    (link,) = citation.links
    if _places_of(fact, citation) or (fact.is_denial and _says_the_opposite(fact, citation)):
        return
    named = [name for name, places in link.constants.items() if places]
    if fact.is_denial or fact.is_complete:
        is_tied = len(named) > 1 or any(kind.members and name in named for kind, name in fact.names)
    else:
        # What a thing is called may tell its kind, as "a laptop" does.
        is_tied = bool(fact.figures or named or (fact.names and (fact.signature.value or citation.find({"pronoun"}))))
    if not is_tied:
        yield f"the quote has no word for {fact.signature.name}; leave out what the case does not give"


def _places_of(fact: _Written, citation: Citation) -> set[int]:
    """Where the quote has a word in which the policy speaks of the fact."""
    openings = {word[:_SHARED_OPENING] for word in fact.words if len(word) >= _SHARED_OPENING}
    found = {place for place in citation.span if citation.words[place].text[:_SHARED_OPENING] in openings}
    found.update(place for word in fact.words for place in citation.document.find(word, citation.span))
    # A name such as `clause_4_b` is known by its number.
    numbers = [word for word in split_name(fact.signature.name) if word.isdecimal()]
    found.update(place for number in numbers[:1] for place in citation.document.find(number, citation.span))
    return found.union(citation.anchors)
