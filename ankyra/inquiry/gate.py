"""The gate: whether a quote supports a statement, and which sentences the accepted quotes leave unread."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ankyra.inquiry.checks import assertion, denial, generality, quantities, relevance
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.document import Document
from ankyra.inquiry.guesses import Individuals
from ankyra.inquiry.passages import overlap
from ankyra.logic.errors import InputError
from ankyra.logic.problem import MeaningCheck, Quote, SetAside
from ankyra.logic.syntax import Atom, Closed, Complete, Formula, Question, Sort, Statement, Unknown, conjoin

# The first objection is the one reported, so the more telling rules come first.
_RULES = (
    assertion.questions,
    relevance.unrelated_quote,
    assertion.conditionals,
    denial.dropped_denials,
    assertion.alternatives,
    assertion.hedges,
    denial.added_denials,
    quantities.changed_numbers,
    quantities.misplaced_numbers,
    generality.individual_made_everyone,
    generality.some_made_all,
    assertion.direction,
    quantities.changed_bounds,
    generality.dropped_conditions,
    relevance.borrowed_words,
    relevance.wrong_individual,
    relevance.extra_claims,
)
_MAX_OCCURRENCES = 200
# What follows one of these may overturn the rest of its sentence.
_WEIGHTY = DENIALS | CONDITIONALS | {"but"}


class Refusal(InputError):
    """Why a proposal is rejected, worded so that its proposer can mend it."""


class Support(NamedTuple):
    """An accepted quote, with the sentences and the weighty words that the statement accounts for."""

    quote: Quote
    check: MeaningCheck
    sentences: list[range]
    cues: list[int]


class Gate:
    def __init__(self, text: str, question: str) -> None:
        self.document = Document(text, question)
        self._question = Document(question)
        self.individuals = Individuals(self.document)
        self._cited: set[range] = set()
        self._accounted: set[int] = set()
        self._set_aside = {
            sentence: SetAside(quote, "a question states nothing")
            for sentence, quote in self.document.sentences.items()
            if self.document.asks(sentence)
        }

    def examine(self, statement: Statement, quote: str) -> Support:
        """The first occurrence of the quote that passes every rule. Raises Refusal if none does."""
        objection = None
        for span in islice(self.document.occurrences(quote), _MAX_OCCURRENCES):
            if self.document.passages_at(span):
                citation = Citation(self.document, span, _as_formula(statement), self.individuals.keys)
                if (found := next(_objections(statement, citation), None)) is None:
                    return _support(citation)
                objection = objection or found
        if objection is None and next(self._question.occurrences(quote), None):
            objection = "the quote is from the question, and a question is no evidence; quote the text"
        raise Refusal(objection or "the quote is not in the text; copy whole words exactly, with nothing left out")

    def record(self, statement: Statement, support: Support) -> None:
        self._cited.update(support.sentences)
        self._accounted.update(support.cues)
        self.individuals.learn(statement)

    def check_of(self, query: Question) -> MeaningCheck:
        """Whether the query is written in the question's own words."""
        if not self._question.passages or not isinstance(query, Formula):
            return "unchecked"
        citation = Citation(self._question, range(len(self._question.words)), query)
        faithful = not any(denial.dropped_denials(citation)) and not any(denial.added_denials(citation))
        return _check(citation) if faithful and not any(relevance.wrong_individual(citation)) else "unchecked"

    def set_aside(self, sentence: str, reason: str) -> None:
        document = self.document
        found = [
            touched for span in islice(document.occurrences(sentence), 1) if (touched := document.sentences_at(span))
        ]
        if not found:
            raise InputError(f"the sentence to set aside is not in the text: {sentence[:200]!r}")
        if not reason.strip():
            raise InputError("a sentence that is set aside needs a reason")
        for span in found[0]:
            self._set_aside[span] = SetAside(document.sentences[span], reason.strip())

    def sentences_set_aside(self) -> tuple[SetAside, ...]:
        repeats = {span: SetAside(quote, "it repeats another sentence") for span, quote in self._others(repeated=True)}
        listed = sorted((repeats | self._set_aside).items(), key=lambda entry: entry[0].start)
        return tuple(aside for sentence, aside in listed if not self._is_read(sentence))

    def unread(self) -> list[Quote]:
        return [quote for _, quote in self._others(repeated=False)]

    def _others(self, repeated: bool) -> list[tuple[range, Quote]]:
        """Of the sentences not set aside, those worded like one that is dealt with, or the rest."""
        document = self.document
        done = {document.wording(span) for span in self._cited if self._is_read(span)}
        done.update(document.wording(span) for span in self._set_aside if not document.asks(span))
        return [
            (span, quote)
            for span, quote in document.sentences.items()
            if span not in self._set_aside and (document.wording(span) in done) == repeated
        ]

    def _is_read(self, sentence: range) -> bool:
        weighty = (
            place for passage in self.document.passages_at(sentence) for place in passage.find(_WEIGHTY, sentence)
        )
        return sentence in self._cited and self._accounted.issuperset(weighty)


def _as_formula(statement: Statement) -> Formula:
    """A declaration is compared with its quote by the names that it declares."""
    match statement:
        case Closed(name) | Complete(name) | Unknown(name):
            return Atom(name)
        case Sort(name, members):
            listed = (members.start, members.stop - 1) if isinstance(members, range) else members
            return conjoin(*(Atom(name, (member,)) for member in listed))
    return statement


def _objections(statement: Statement, citation: Citation) -> Iterator[str]:
    if isinstance(statement, Closed | Complete):
        yield from assertion.questions(citation)
        yield from _unsaid_completeness(citation)
        yield from relevance.unrelated_quote(citation)
        yield from assertion.conditionals(citation)
        yield from assertion.hedges(citation)
    elif not citation.links:
        yield "the formula says nothing that a quote could support"
    else:
        for rule in _RULES:
            yield from rule(citation)


def _unsaid_completeness(citation: Citation) -> Iterator[str]:
    for place in citation.find({"complete", "rest"}, citation.span):
        # "Nothing is missing" needs its denial, and "not exhaustive" is undone by its own.
        denied = citation.find(DENIALS, citation.clause(place)) or citation.find({"untrue"})
        if bool(denied) == ("rest" in citation.words[place].cues):
            return
    yield "the quote does not say that the list is complete; propose the declaration without a quote, as a hypothesis"


def _check(citation: Citation) -> MeaningCheck:
    """The check is by words only if every word of every name, and every number, was found."""
    found = all(all(link.constants.values()) and link.complete for link in citation.links)
    stated = not quantities.unstated_quantities(citation)
    return "words" if citation.aligned and found and stated and citation.document.has_cues else "unchecked"


def _support(citation: Citation) -> Support:
    touched = citation.document.sentences_at(citation.span)
    sentences = [span for span in touched if any(overlap(span, passage.span) for passage in citation.passages)]
    return Support(citation.document.quote(citation.span), _check(citation), sentences, list(_accounted_cues(citation)))


def _accounted_cues(citation: Citation) -> Iterable[int]:
    yield from citation.find(CONDITIONALS)
    yield from denial.governing_denials(citation)
    for place in citation.find({"but"}):
        clause = citation.clause(place)
        if not any(citation.words[other].content for other in clause):
            clause = range(clause.start, citation.passage(place).span.stop)
        named = any(other in clause for other in citation.matched)
        if overlap(clause, citation.span) and (named or not citation.aligned):
            yield place
