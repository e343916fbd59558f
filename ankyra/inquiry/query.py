"""The signs that a query asks something else than its question."""

from collections.abc import Iterator

from ankyra.inquiry.checks import Firm, assertion, constraints, denial, quantities, relevance
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.question import Asked
from ankyra.inquiry.vocabulary import Vocabulary
from ankyra.logic.problem import MeaningCheck
from ankyra.logic.syntax import Choose, Compare, Formula, Given, Modal, Question, ValueOf
from ankyra.logic.walk import subtrees

_RULES = (
    denial.dropped_denials,
    denial.half_denied,
    denial.added_denials,
    quantities.changed_numbers,
    assertion.direction,
    relevance.wrong_individual,
    relevance.other_question,
)


def query_objections(query: Question, asked: Asked, vocabulary: Vocabulary) -> Iterator[str]:
    if isinstance(query, Choose):
        yield from _about_options(query, asked, vocabulary) if asked.labels else ()
        return
    stem = asked.stem
    if not stem.passages:
        return
    words, kinds = range(len(stem.words)), set(map(type, subtrees(query)))
    # Either would turn a question that the text leaves open into a yes or a no.
    if Modal in kinds and stem.has_cues and not asked.is_open and not stem.matches("modal", words):
        yield "the question asks whether it is so, not whether it could or must be; leave out `could` and `must`"
    if Given in kinds and not asked.givens.words:
        yield "the query supposes something with `given`, and the question supposes nothing"
    if vocabulary.is_puzzle(query):
        return
    if isinstance(query, ValueOf):
        yield from constraints.equation_numbers(Citation(stem, words, Compare("=", query.term, query.term)))
    elif isinstance(query, Formula):
        citation = Citation(stem, words, query)
        for rule in (constraints.equation_numbers,) if vocabulary.is_constraint(query) else _RULES:
            yield from map(str, rule(citation))  # None is firm: the question may word things its own way.


def query_check(query: Question, asked: Asked, vocabulary: Vocabulary) -> MeaningCheck:
    """Whether the query is written in the question's own words."""
    stem = asked.stem
    if not stem.passages or not isinstance(query, Formula) or vocabulary.is_constraint(query):
        return "unchecked"
    is_faithful = not any(query_objections(query, asked, vocabulary))
    return relevance.meaning_check(Citation(stem, range(len(stem.words)), query)) if is_faithful else "unchecked"


def _about_options(query: Choose, asked: Asked, vocabulary: Vocabulary) -> Iterator[str]:
    if [label for label, _ in query.options] != asked.labels:
        yield Firm(f"the options of the question are {', '.join(asked.labels)}; give each of them, under its own label")
        return
    yield from constraints.odd_option(query)
    for (label, option), span in zip(query.options, asked.option_spans, strict=True):
        if asked.whole.passages_at(span) and vocabulary.is_puzzle(option):
            found = constraints.option_objections(Citation(asked.whole, span, option))
            yield from (f"in option {label}, {objection}" for objection in found)
