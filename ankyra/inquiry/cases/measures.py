"""A quantity carries the unit that its text gives it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ankyra.inquiry.checks import Firm
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.cues import TABLES
from ankyra.inquiry.document import Document
from ankyra.inquiry.numbers import Amount, amounts
from ankyra.inquiry.words import is_english
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.units import PERCENT, YEARS, Unit, convert, dimension, factor, parse_unit
from ankyra.logic.printer import show
from ankyra.logic.syntax import Quantity

_SPELLINGS: dict[str, str] = TABLES["units"]
_REACH = 60
_BEFORE = re.compile(r"(?:(?P<sign>[A-Z]{0,2}\$|[€£¥₹₽])|\b(?P<code>[A-Z]{3}))\s?[-−]?\.?\Z")
_FACTOR = re.compile(
    r"[\s-]*(?P<power>(?:square|sq\.?|cubic) )?"
    r"(?P<word>(?:(?:degrees?|deg|[°º]) ?)?(?:U\.?S\.? |fl(?:uid|\.)? )?[^\W\d_²³]+|[$€£¥₹₽])"
    r"(?P<raised>[²³]|\^?[23]\b)?",
    re.IGNORECASE,
)
_PER = re.compile(r"\s*/\s*|\s+(?:per|an?|each|every)\s+", re.IGNORECASE)
_POWERS = {"s": "^2", "²": "^2", "2": "^2", "c": "^3", "³": "^3", "3": "^3"}


class _Measure(NamedTuple):
    """One reading of what stands beside a number, and the character at which it ends."""

    unit: Unit
    end: int


def unit_objections(citation: Citation, amount: Amount, quantity: Quantity) -> Iterator[str]:
    """`amount` is a place at which the quote has the quantity's number."""
    document, written = citation.document, parse_unit(quantity.unit)
    given = _measures(document, amount)
    if same := [each for each in given if factor(each.unit, written) == 1]:
        yield from _remainder(document, amount, max(same, key=lambda each: each.end), given)
        return
    after = range(amount.span.stop, min(amount.span.stop + 1, citation.scope.stop))
    shown = citation.show(range(amount.span.start, max(after.stop, amount.span.stop)))
    if any(convert(1, each.unit, written) is not None for each in given) or has_currency(document, amount):
        yield Firm(f"the quote gives {shown}, not {show(quantity)}; keep its unit, and the solver will convert it")
    elif not (written == YEARS and document.matches("age", range(max(amount.span.start - 3, 0), amount.span.start))):
        objection = f"the quote gives no unit {quantity.unit} to {shown}; a number with no unit cannot be used"
        # "Bob is 7", "Weight in kg: 22", and a word for the unit that we do not know.
        is_strange = any(
            citation.words[place].content and not is_english(citation.words[place].text) for place in after
        )
        is_counted = dimension(written) == written and any(citation.words[place].content for place in after)
        is_possible = written == YEARS or is_strange or is_counted or _is_named_apart(citation, written)
        yield objection if is_possible else Firm(objection)


def has_currency(document: Document, amount: Amount) -> bool:
    found = _before(document, amount)
    return bool(found and found["sign"])


def _before(document: Document, amount: Amount) -> re.Match[str] | None:
    start = document.words[amount.span.start].start
    return _BEFORE.search(document.text, max(start - 6, 0), start)


def _measures(document: Document, amount: Amount) -> list[_Measure]:
    """Of "15 mg per kg" they are mg and mg/kg."""
    end = document.words[amount.span[-1]].end
    if amount.per_cent and isinstance(amount.value, Fraction):
        # "15%" is also read as 0.15, which is no number of per cent.
        share = amount._replace(value=amount.value / 100)
        return [_Measure(PERCENT, end)] if share in amounts(document, amount.span) else []
    text, heads = document.text[: end + _REACH], list[tuple[str, int]]()
    following = _FACTOR.match(text, end)
    # In "$5 CAD", the code says which dollar it is.
    is_coded = following is not None and re.fullmatch("[A-Z]{3}", following["word"]) is not None
    before = _before(document, amount)
    if before and not (before["sign"] and is_coded):
        heads += [(name, end) for name in _names(before["sign"] or before["code"])]
    if following and (is_coded or not has_currency(document, amount)):
        heads += [(name, following.end()) for name in _factor_names(following)]
    found = []
    while heads:
        written, stop = heads.pop()
        with suppress(TheoryError):
            found.append(_Measure(parse_unit(written), stop))
            if (per := _PER.match(text, stop)) and (divisor := _FACTOR.match(text, per.end())):
                heads += [(f"{written}/{name}", divisor.end()) for name in _factor_names(divisor)]
    return found


def _factor_names(found: re.Match[str]) -> list[str]:
    power = (found["power"] or "")[:1].lower() or (found["raised"] or "")[-1:]
    return [name + _POWERS.get(power, "") for name in _names(found["word"])]


def _names(word: str) -> list[str]:
    """The units that a word or a sign may stand for. To the library, "a" is a year."""
    listed = [unit for unit, pattern in _SPELLINGS.items() if re.fullmatch(pattern, word, re.IGNORECASE)]
    return listed or list(dict.fromkeys(each for each in (word, word.lower()) if each != "a"))


def _remainder(document: Document, amount: Amount, taken: _Measure, given: list[_Measure]) -> Iterator[str]:
    """What the quantity leaves off: the "per kg" of "15 mg per kg", or the ounces of "7 lb 3 oz"."""
    start = document.words[amount.span.start].start
    if (end := max(each.end for each in given)) > taken.end:
        yield f'"{document.text[start:end]}" is a rate; keep its whole unit, unless the input means just that rate'
    for other in amounts(document, document.words_within(taken.end, taken.end + 8)):
        if document.text[taken.end : document.words[other.span.start].start].strip() in ("", "and"):
            for part in _measures(document, other):
                if (factor(part.unit, taken.unit) or 1) < 1:
                    yield f'the fact has only a part of "{document.text[start : part.end]}"'


def _is_named_apart(citation: Citation, unit: Unit) -> bool:
    for word in (citation.words[place] for place in citation.span if citation.words[place].content):
        for name in _names(citation.document.text[word.start : word.end]):
            with suppress(TheoryError):
                if parse_unit(name) == unit:
                    return True
    return False
