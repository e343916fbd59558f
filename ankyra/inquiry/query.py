"""The signs that a query asks something else than its question."""

from collections.abc import Callable, Iterator

from ankyra.inquiry.checks import Firm, assertion, constraints, denial, quantities, relevance
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.question import Asked
from ankyra.inquiry.vocabulary import Vocabulary
from ankyra.logic.printer import show
from ankyra.logic.problem import MeaningCheck
from ankyra.logic.syntax import (
    Choose,
    Compare,
    Formula,
    Given,
    Iff,
    Implies,
    Modal,
    Not,
    Or,
    Question,
    ValueOf,
    Xor,
    conjoin,
)
from ankyra.logic.walk import atoms, free_variables, subtrees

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
    # A model that has been told what to answer will insist on anything, so a plain question is held firmly.
    is_closed = stem.has_cues and not asked.is_open
    is_plain = (
        is_closed and not asked.givens.words and _is_all_that_is_asked(Citation(stem, words, conjoin(*atoms(query))))
    )
    kind: Callable[[str], str] = Firm if is_plain else str
    # Either would turn a question that the text leaves open into a yes or a no.
    if Modal in kinds and is_closed and not stem.matches("modal", words):
        yield kind("the question asks whether it is so, not whether it could or must be; leave out `could` and `must`")
    if Given in kinds and not asked.givens.words:
        yield kind("the query supposes something with `given`, and the question supposes nothing")
    if is_plain and _is_hedged(query):
        yield Firm("the query has an alternative or a condition, and the question has none; ask just what it asks")
    if is_closed and isinstance(query, Formula) and _is_foreign(Citation(stem, words, query)):
        yield Firm(f"the question has no word of `{show(query):.200}`; name what is asked in the question's own words")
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


def _is_all_that_is_asked(citation: Citation) -> bool:
    """Whether the atoms have every word of the question, and nothing in it joins or denies them."""
    return not citation.spare(citation.span) and not citation.find(CONDITIONALS | DENIALS | {"or", "and", "may_deny"})


def _is_hedged(query: Question) -> bool:
    while isinstance(query, Not):
        query = query.body
    return isinstance(query, Or | Xor | Iff | Implies) and not free_variables(query)


def _is_foreign(citation: Citation) -> bool:
    """Whether the query shares nothing with the question, and is no translation of it into another script."""
    names = [name for link in citation.links for name in (*link.name.words, *link.constants)]
    is_translation = bool(names) and not any(map(citation.same_script, names))
    return bool(citation.spare(citation.span)) and not (citation.matched or citation.amounts or is_translation)


def _about_options(query: Choose, asked: Asked, vocabulary: Vocabulary) -> Iterator[str]:
    if [label for label, _ in query.options] != asked.labels:
        yield Firm(f"the options of the question are {', '.join(asked.labels)}; give each of them, under its own label")
        return
    yield from constraints.odd_option(query)
    for (label, option), span in zip(query.options, asked.option_spans, strict=True):
        if asked.whole.passages_at(span) and vocabulary.is_puzzle(option):
            found = constraints.option_objections(Citation(asked.whole, span, option))
            yield from (f"in option {label}, {objection}" for objection in found)
