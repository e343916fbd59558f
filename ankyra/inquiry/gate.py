"""The gate: whether a quote supports a statement."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ankyra.inquiry.checks import Firm, assertion, constraints, denial, generality, quantities, relevance
from ankyra.inquiry.citation import Citation, read_name
from ankyra.inquiry.coverage import Coverage, Support
from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.document import Document
from ankyra.inquiry.guesses import Individuals
from ankyra.inquiry.passages import overlap
from ankyra.inquiry.question import Asked
from ankyra.inquiry.vocabulary import Vocabulary
from ankyra.logic.errors import InputError
from ankyra.logic.syntax import (
    TRUE,
    Atom,
    Closed,
    Compare,
    Complete,
    Declaration,
    Define,
    Formula,
    Named,
    Sort,
    Statement,
    Unknown,
)
from ankyra.logic.walk import atoms

# The first objection is the one reported, so the more telling rules come first.
_RULES = (
    relevance.unrelated_quote,
    assertion.conditionals,
    assertion.foreign_conditionals,
    denial.dropped_denials,
    denial.half_denied,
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


class Refusal(InputError):
    """Why a proposal is rejected, worded so that its proposer can mend it."""

    def __init__(self, reason: str, *, disputable: bool = False) -> None:
        super().__init__(reason)
        self.disputable = disputable


class Gate:
    def __init__(self, text: str, question: str) -> None:
        self.document = Document(text, question)
        self.asked = Asked(question)
        self.coverage = Coverage(self.document, question)
        self.vocabulary = Vocabulary()
        self.individuals = Individuals(self.document, self.vocabulary.numbers)

    def examine(self, statement: Statement, quote: str, *, overrule: bool = False) -> Support:
        """The first occurrence of the quote that passes every rule, or with `overrule` every firm one.

        Raises Refusal if none does.
        """
        refusal, is_constraint = None, self._is_constraint(statement)
        for document, span in islice(self._occurrences(statement, quote), _MAX_OCCURRENCES):
            if not document.passages_at(span):
                continue
            citation = Citation(document, span, self._compared(statement), self.individuals.keys)
            found = list(self._objections(statement, citation, is_constraint))
            firm = [objection for objection in found if isinstance(objection, Firm)]
            if not found or (overrule and not firm):
                return self._support(statement, citation, by_shape=is_constraint or overrule)
            refusal = refusal or Refusal((firm if overrule else found)[0], disputable=not firm)
        if refusal is None and next(self.asked.whole.occurrences(quote), None):
            refusal = Refusal(
                "the quote is from the question, and a question is no evidence; quote the text, or what the question "
                "tells us to suppose. Any other supposition goes in the query, after `given`"
            )
        raise refusal or Refusal("the quote is not in the text; copy whole words exactly, with nothing left out")

    def record(self, statement: Statement, support: Support) -> None:
        self.coverage.record(support)
        self.individuals.learn(statement)
        self.vocabulary.learn(statement)

    def _occurrences(self, statement: Statement, quote: str) -> Iterator[tuple[Document, range]]:
        """In the text; then in the question, cut down to the part that this kind of statement may quote."""
        asked = self.asked
        yield from ((self.document, span) for span in self.document.occurrences(quote))
        parts = [asked.givens]
        if asked.is_open and isinstance(statement, Sort | Unknown | Define):
            parts = [asked.whole]
        elif asked.is_open and not atoms(statement) and not self.vocabulary.is_puzzle(statement):
            # "How much do they pay in all?" says what the total is the sum of.
            parts = [asked.stem] if isinstance(statement, Compare) else parts
        for span in asked.whole.occurrences(quote):
            found = asked.whole.quote(span)
            yield from ((part, kept) for part in parts if (kept := part.words_within(found.start, found.end)))

    def _compared(self, statement: Statement) -> Formula:
        return _as_formula(statement)

    def _is_constraint(self, statement: Statement) -> bool:
        return isinstance(statement, Sort | Unknown | Define) or (
            not isinstance(statement, Declaration) and self.vocabulary.is_constraint(statement)
        )

    def _objections(self, statement: Statement, citation: Citation, is_constraint: bool) -> Iterator[str]:
        document = citation.document
        if document is self.document:
            yield from assertion.questions(citation)
        yield from assertion.orders(citation)
        if isinstance(statement, Closed | Complete):
            yield from map(Firm, unsaid_completeness(citation))
            yield from relevance.unrelated_quote(citation)
            yield from assertion.conditionals(citation)
            yield from assertion.hedges(citation)
        elif isinstance(statement, Sort):
            yield from constraints.sort_objections(citation, statement)
        elif isinstance(statement, Define):
            yield from self._definition_objections(statement, citation)
        elif isinstance(statement, Unknown):
            return
        elif not citation.links:
            yield Firm("the formula says nothing that a quote could support")
        elif is_constraint:
            # In the question, an "if" is what makes a number given.
            is_asking = document is self.asked.stem
            yield from (
                constraints.equation_numbers(citation)
                if is_asking
                else constraints.objections(citation, self.vocabulary)
            )
        else:
            for rule in _RULES:
                yield from rule(citation)

    def _definition_objections(self, definition: Define, citation: Citation) -> Iterator[str]:
        """In a puzzle it only abbreviates. Elsewhere it may give a word of the text or the question a meaning."""
        if not self.vocabulary.sorts:
            yield from constraints.equation_numbers(citation)
            words = read_name(definition.name).words
            is_quoted = any(citation.document.find_name(word, citation.scope) for word in words)
            if words and all(map(self.document.mentions, words)) and not is_quoted:
                yield Firm(f"the quote does not speak of {definition.name}, so it does not define it")

    def _support(self, statement: Statement, citation: Citation, by_shape: bool) -> Support:
        """`by_shape` is whether the statement was not matched word by word, so that it answers for its whole quote."""
        document, quote = citation.document, citation.document.quote(citation.span)
        check = "unchecked" if by_shape else relevance.meaning_check(citation)
        if document is not self.document:
            return Support(self.coverage.in_question(quote), check, [], [])
        touched = document.sentences_at(citation.span)
        if by_shape:
            is_idle = isinstance(statement, Unknown) and not statement.argument_sorts and statement.sort == "real"
            return Support(quote, check, [] if is_idle else touched, list(citation.span))
        read = [span for span in touched if any(overlap(span, passage.span) for passage in citation.passages)]
        return Support(quote, check, read, list(accounted_cues(citation)))


def _as_formula(statement: Statement) -> Formula:
    """What is compared with the quote."""
    match statement:
        case Closed(name) | Complete(name):
            return Atom(name)
        case Sort() | Unknown():
            return TRUE
        case Define(name, _, body):
            return body if isinstance(body, Formula) else Compare("=", name, body)
        case Named(_, body):
            return body
    return statement


def unsaid_completeness(citation: Citation) -> Iterator[str]:
    for place in citation.find({"complete", "rest"}, citation.span):
        # "Nothing is missing" needs its denial, and "not exhaustive" is undone by its own.
        denied = citation.find(DENIALS, citation.clause(place)) or citation.find({"untrue"})
        if bool(denied) == ("rest" in citation.words[place].cues):
            return
    yield "the quote does not say that the list is complete; propose the declaration without a quote, as a hypothesis"


def accounted_cues(citation: Citation) -> Iterable[int]:
    yield from citation.find(CONDITIONALS)
    yield from denial.kept_denials(citation)
    for place in citation.find({"but"}):
        clause = citation.clause(place)
        if not any(citation.words[other].content for other in clause):
            clause = range(clause.start, citation.passage(place).span.stop)
        named = any(other in clause for other in citation.matched)
        if overlap(clause, citation.span) and (named or not citation.aligned):
            yield place
