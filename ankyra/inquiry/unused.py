"""The numbers that a quoted sentence states and no formula uses. A calculation that skips one still has an answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ankyra.inquiry.checks.quantities import Quantity, quantities
from ankyra.inquiry.document import Document
from ankyra.inquiry.numbers import Amount, amounts, factors, is_ordinal
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem, Quote
from ankyra.logic.syntax import Sort, Unknown

_DIGITS_IN_A_NAME = re.compile(r"(?<=[^\W\d])\d{1,18}|\d{1,18}(?=[^\W\d])")


class Unused(NamedTuple):
    """`quote` is the one in the number's sentence that stands nearest to it."""

    quote: Quote
    words: str


def unused_numbers(problem: Problem) -> Iterator[Unused]:
    """A statement with no number, in a theory that calculates nothing, only says less than its sentence."""
    cited = [(premise.quote, premise.statement) for premise in problem.premises if premise.quote]
    kinds = {type(statement) for _, statement in cited}
    if problem.source is None or Sort in kinds:
        return  # A puzzle's numbers go into the sizes of its sorts, and the gate has rules of its own for them.
    trees = [*(statement for _, statement in cited), problem.question]
    used = {value for tree in trees for value in quantities(tree)}
    used.update(int(digits) for tree in trees for digits in _DIGITS_IN_A_NAME.findall(show(tree)))
    converted = {value for each in problem.premises if each.origin == "units" for value in quantities(each.statement)}

    document = Document(problem.source.text, problem.source.question)
    quoting: dict[range, dict[Quote, range]] = {}
    for quote, statement in cited:
        if Unknown in kinds or quantities(statement):
            span = document.words_within(quote.start, quote.end)
            for sentence in document.sentences_at(span):
                quoting.setdefault(sentence, {})[quote] = span
    for sentence, quotes in quoting.items():
        found = [amount for amount in amounts(document, sentence) if _may_count(document, amount)]
        settled = {place for amount in found if _is_used(document, amount, used, converted) for place in amount.span}
        for span in sorted((amount.span for amount in found), key=lambda span: (span.start, -len(span))):
            if settled.isdisjoint(span):
                settled.update(span)
                nearest = min(quotes, key=lambda q: max(quotes[q].start - span.start, span.stop - quotes[q].stop, 0))
                yield Unused(nearest, document.excerpt(span))


def _may_count(document: Document, amount: Amount) -> bool:
    """Not the number of a list item, a factor of 1, "both", "the third day", or the 3 of "Z3"."""
    first = document.words[amount.span.start]
    is_in_a_name = amount.span.start > 0 and not first.gap
    return bool(document.passages_at(amount.span[:1])) and not (
        amount.value == 1
        or is_in_a_name
        or document.matches("idle_number", amount.span)
        or is_ordinal(document, amount)
    )


def _is_used(document: Document, amount: Amount, used: set[Quantity], converted: set[Quantity]) -> bool:
    """A formula may have "half" as a division by 2, "2 dozen" as a 2, and "a dozen" as a conversion."""
    values: set[Quantity] = {amount.value, *factors(document, amount)[:1]}
    if document.words[amount.span.start].text.isalpha():
        values |= {getattr(amount.value, "denominator", 1)} - {1}
        return not (values.isdisjoint(used) and values.isdisjoint(converted))
    return not values.isdisjoint(used)
