"""The numbers and dates that a stretch of text states, by value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from number_parser import parse_number, parse_ordinal

from ankyra.inquiry.cues import TABLES
from ankyra.inquiry.document import Document
from ankyra.inquiry.words import Word, is_cyrillic

_PATTERNS = TABLES["numbers"]
_LONGEST = 12  # words in one number or date
_MAX_DIGITS = 100
_COMMA_GROUPS = re.compile(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?")
_POINT_GROUPS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_DECIMAL = re.compile(r"\d+([.,]\d+)?")
_VULGAR = re.compile(r"\d+⁄[1-9]\d*")  # "¾", once it is folded
_DOTTED_DATE = re.compile(r"(\d+)\.(\d+)\.(\d+)")
_SIGN = re.compile(r"(?:^|[\s(:=$€£])[-−–][$€£]?\Z")
_DATE_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "го", "年", "月"})


class Amount(NamedTuple):
    """One reading of some words. "15%" has two: 15 and 0.15."""

    value: Fraction | date
    span: range
    per_cent: bool = False


def amounts(document: Document, span: range) -> list[Amount]:
    """Those that the span touches. Each is read whole, so that "five" in "twenty five" is 25."""
    found = []
    for sentence in document.sentences_at(span):
        around = range(max(sentence.start, span.start - _LONGEST), min(sentence.stop, span.stop + _LONGEST))
        found += [*_numbers(document, around), *_dates(document.words, around)]
    return [amount for amount in found if amount.span.start < span.stop and span.start < amount.span.stop]


def factors(document: Document, amount: Amount) -> tuple[Fraction, ...]:
    """The 2 and the 12 of "2 dozen"."""
    scale = len(amount.span) > 1 and _scale(document.words[amount.span[-1]].text)
    return (amount.value / scale, Fraction(scale)) if scale and isinstance(amount.value, Fraction) else ()


def is_ordinal(document: Document, amount: Amount) -> bool:
    """Whether it is a place in an order, as in "the third day" or "2nd", and no part, as in "a third"."""
    start = amount.span.start
    is_part = getattr(amount.value, "denominator", 1) > 1 and start > 0 and "a" in document.words[start - 1].cues
    return not is_part and re.match(_PATTERNS["place"], " ".join(document.wording(range(start, start + 2)))) is not None


def is_about_per_cent(document: Document, span: range) -> bool:
    return "%" in document.quote(span).text or any(_says_per_cent(document.words, place) for place in span)


def tells_the_time(document: Document, span: range) -> bool:
    """Whether it holds a time on a twelve-hour clock."""
    return any(
        re.fullmatch(_PATTERNS["clock"], text) and (len(text) > 2 or before.isdigit())
        for before, text in pairwise(document.wording(span))
    )


def _numbers(document: Document, span: range) -> Iterator[Amount]:
    words, place = document.words, span.start
    while place < span.stop:
        values, stop = _read(document, place, span.stop)
        if values:
            values += _other_readings(words, range(place, stop), values[0])
            signed = _SIGN.search(words[place].gap) and (not place or words[place].gap[0] not in "-−–")
            if signed or (place and re.fullmatch(_PATTERNS["minus"], words[place - 1].text)):
                values = [-value for value in values] + ([] if signed else values)
            after = document.text[words[stop - 1].end : words[stop - 1].end + 2]
            per_cent = "%" in after or (stop < span.stop and _says_per_cent(words, stop))
            for value in values:
                yield Amount(value, range(place, stop), per_cent)
                if per_cent:
                    yield Amount(value / 100, range(place, stop), per_cent)
                if stop < span.stop and words[stop].gap == "/" and (divisors := _in_digits(words[stop].text, False)):
                    yield from (Amount(value / divisor, range(place, stop + 1)) for divisor in divisors if divisor)
        place = stop


def _other_readings(words: list[Word], span: range, value: Fraction) -> list[Fraction]:
    """The value of "$.50" is a half, "a third" may be 1/3, and "two thirds" is 2/3."""
    first, last = words[span.start], words[span.stop - 1]
    if first.text.isdecimal() and re.search(r"(?:\A|[\s$€£(])\.\Z", first.gap):
        return [value / 10 ** len(first.text)]
    if first.text.isdecimal() and span.stop < len(words) and _is(_VULGAR, words[span.stop].text):
        return [value + part for part in _in_digits(words[span.stop].text, english=True)]
    if not last.text.isalpha():
        return []
    is_part = re.search(_PATTERNS["ordinal"], last.text) is not None
    if len(span) > 1 and (is_part or re.fullmatch(_PATTERNS["parts"], last.text)):
        top, bottom = _in_words(first.text), _in_words(last.text)
        if top and bottom:
            return [top, bottom, top / bottom if is_part else top * bottom]
    return [1 / value] if is_part and value > 2 else []


def _says_per_cent(words: list[Word], place: int) -> bool:
    text = words[place].text
    if text == "per":
        return place + 1 < len(words) and words[place + 1].text == "cent"
    return re.fullmatch(_PATTERNS["per_cent"], text) is not None


def _read(document: Document, start: int, limit: int) -> tuple[list[Fraction], int]:
    """The values of the longest number that starts here, and where it stops."""
    words, stop = document.words, start + 1
    if words[start].text[0].isdecimal():
        english = document.has_cues and not is_cyrillic(words[max(start - 1, 0)].text + "a")
        english = english and not (stop < limit and is_cyrillic(words[stop].text))
        values = _in_digits(words[start].text, english) if document.has_cues else _in_any_style(words[start].text)
    elif (value := _in_words(words[start].text)) is not None:
        values = [value]
        for end in range(start + 2, min(limit, start + _LONGEST) + 1):
            last = words[end - 1]
            if last.gap.strip() not in ("", "-") or (last.text != "and" and _in_words(last.text) is None):
                break
            if last.text != "and" and (value := _in_words(" ".join(document.wording(range(start, end))))) is not None:
                values, stop = [value], end
    else:
        return [], stop
    if document.wording(range(stop, min(stop + 3, limit))) == ("and", "a", "half"):
        values, stop = [value + Fraction(1, 2) for value in values], stop + 3
    if stop < limit and not words[stop].gap.strip() and (scale := _scale(words[stop].text)):
        return [value * scale for value in values], stop + 1
    return values, stop


def _in_any_style(text: str) -> list[Fraction]:
    grouped = [Fraction(text.replace(".", "").replace(",", "."))] if _is(_POINT_GROUPS, text) else []
    return [*_in_digits(text, True), *_in_digits(text, False), *grouped]


def _in_digits(text: str, english: bool) -> list[Fraction]:
    """The comma of "1,500" parts thousands in English, and is a decimal comma in Russian."""
    if _is(_VULGAR, text):
        return [Fraction(text.replace("⁄", "/"))]
    if _is(_COMMA_GROUPS, text) and (english or not _is(_DECIMAL, text)):
        return [Fraction(text.replace(",", ""))]
    if _is(_DECIMAL, text):
        return [Fraction(text.replace(",", "."))]
    if _is(_POINT_GROUPS, text):
        return [Fraction(text.replace(".", "").replace(",", "."))]
    return [Fraction(part) for part in re.split("[.,]", text) if _is(_DECIMAL, part)]


def _is(pattern: re.Pattern[str], text: str) -> bool:
    return len(text) <= _MAX_DIGITS and pattern.fullmatch(text) is not None


@lru_cache(maxsize=65536)
def _in_words(text: str) -> Fraction | None:
    if not text[0].isalpha() or text[0].isnumeric():
        return None
    value = parse_number(text, "ru") if is_cyrillic(text) else parse_ordinal(re.sub(r"(?<=th|rd)s\Z", "", text), "en")
    if value is None:
        value = next((listed for listed, pattern in _PATTERNS["words"].items() if re.fullmatch(pattern, text)), None)
    if value is None and len(text) > 3:
        value = _listed_scale(text)
    return None if value is None else Fraction(value)


def _listed_scale(text: str) -> int | None:
    return next((int(scale) for pattern, scale in _PATTERNS["scales"].items() if re.fullmatch(pattern, text)), None)


def _scale(text: str) -> Fraction | int | None:
    value = _in_words(text)
    return value if value and value >= 100 and str(value).rstrip("0") == "1" else _listed_scale(text)


@lru_cache(maxsize=65536)
def month_named(text: str) -> int | None:
    return next((month for month, pattern in enumerate(_PATTERNS["months"], 1) if re.fullmatch(pattern, text)), None)


def _dates(words: list[Word], span: range) -> Iterator[Amount]:
    places = [place for place in span if words[place].text not in _DATE_FILLERS]
    for index, place in enumerate(places):
        window = places[index : index + 3]
        if dotted := _DOTTED_DATE.fullmatch(words[place].text):
            window, texts = [place], list(dotted.groups())
        else:
            texts = [words[other].text for other in window]
        parts = [int(text) if text.isdecimal() and len(text) < 5 else month_named(text) or _day(text) for text in texts]
        if len(parts) < 3:
            continue
        first, second, third = parts
        orders = [(first, second, third)] if len(texts[0]) == 4 and texts[0].isdecimal() else []
        if len(texts[2]) == 4:
            if not month_named(texts[0]):
                orders.append((third, second, first))
            if month_named(texts[0]) or words[window[-1]].gap == "/":
                orders.append((third, first, second))
        for year, month, day in orders:
            if year and month and day:
                with suppress(ValueError):
                    yield Amount(date(year, month, day), range(place, window[-1] + 1))


def _day(text: str) -> int | None:
    value = _in_words(text)
    return int(value) if value and value <= 31 else None
