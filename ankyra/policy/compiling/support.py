"""Holds a statement against its quotes, as far as that needs no model."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction

from ankyra.inquiry.cues import TABLES, has_cues_for
from ankyra.inquiry.document import Document
from ankyra.inquiry.numbers import Amount, amounts
from ankyra.inquiry.words import is_cyrillic
from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.syntax import Declared, Provision
from ankyra.logic.policy.units import DAYS, PERCENT, Unit, dimension, parse_unit
from ankyra.logic.printer import show
from ankyra.logic.walk import children
from ankyra.policy.compiling.outline import Sentence

_PRESUMES = re.compile(
    r"presum|deem|assum|by default|absen[ct]|(treated|taken|regarded|counts?|counted) (as|to)|if any|unknown"
    r"|(if|where|when) (there is )?(no|none|nothing)\b|по умолчанию|счита|отсутств|не указан"
    r"|(not|unless|until)\b[^.;]{0,60}\b(stat|show|known|give|record|prov|report|specif|declar|tell|say)",
    re.IGNORECASE,
)
_WORD = re.compile(r"° ?[CF]|[^\W\d_]+|[%$£€¥₹₽¢]")
# Words that the library of units would take for one.
_NO_UNITS = frozenset(("a", "am", "are", "as", "at", "in", "us", "per"))
_UNITS_IMPLIED = {
    word: units.split()
    for words, units in {
        "$ dollar dollars": "USD CAD AUD NZD SGD HKD MXN",
        "£ pound pounds sterling": "GBP",
        "€ euro euros": "EUR",
        "¥ yen yuan": "JPY CNY",
        "₹ rupee rupees": "INR",
        "₽ rouble roubles ruble rubles": "RUB",
        "franc francs": "CHF",
        "¢": "cent",
        "age aged old older younger birthday annual annually annum yearly": "year",
        "monthly": "month",
        "weekly": "week",
        "daily": "day",
        "hourly": "hour",
    }.items()
    for word in words.split()
}


class Support:
    def __init__(self, text: str) -> None:
        self._document = Document(text)

    def is_order(self, sentence: Sentence) -> bool:
        """Whether it tells its reader what to answer, or what to ignore."""
        return self._document.matches("order", self._span(sentence))

    def fault(self, statement: object, cited: Sequence[Sentence]) -> str | None:
        if type(statement) is Provision:
            if not cited:
                return "it cites no sentence, and a rule must rest on the document's words"
            return "; ".join(dict.fromkeys(self._unstated(statement.formula, cited))) or None
        if type(statement) is Declared and statement.optional and statement.role == "input":
            words = " ".join(each.text for each in cited)
            if not cited or (self._document.has_cues and not _PRESUMES.search(words)):
                return (
                    "it is optional, but cites no sentence that says what to presume when it is not given; "
                    "make it required, as a list if there may be none"
                )
        return None

    def _span(self, sentence: Sentence) -> range:
        return self._document.words_within(sentence.start, sentence.end)

    def _unstated(self, formula: s.Formula, cited: Sequence[Sentence]) -> Iterator[str]:
        found = [amount for each in cited for amount in amounts(self._document, self._span(each))]
        words = [word for each in cited for word in _words(each.text)]
        stated: set[object] = {0, 1, *(amount.value for amount in found)}
        days = [value for value in stated if isinstance(value, date)]
        stated |= {day.year for day in days}
        stated |= {value.denominator for value in stated if isinstance(value, Fraction) and value.denominator <= 12}
        stated |= {100 for amount in found if amount.per_cent}
        months = enumerate(TABLES["numbers"]["months"], 1)
        named = {at for at, month in months if any(re.fullmatch(month, word.lower()) for word in words)}
        calendar = {12, 31, *named, *(part for day in days for part in (day.month, day.day))}
        own = [word for each in cited for word in map(self._document.words.__getitem__, self._span(each))]
        # In another language a number or a unit may be a word that we cannot read.
        is_readable = self._document.has_cues or has_cues_for(own)
        is_english = is_readable and not any(map(is_cyrillic, words))
        for value, is_on_calendar in _figures(formula):
            amount = value.amount if type(value) is s.Quantity else value
            if amount not in stated and not (is_on_calendar and amount in calendar) and (found or is_readable):
                yield f"its quotes do not state {show(amount)}; write each number and date as they give it"
            elif type(value) is s.Quantity and is_english and not self._has_unit(value, found, words):
                yield f"its quotes do not state {show(value)}; write each number in the unit that they give it"

    def _has_unit(self, quantity: s.Quantity, found: list[Amount], words: list[str]) -> bool:
        unit = parse_unit(quantity.unit)
        if quantity.amount == 0 or (quantity.amount == 1 and unit == DAYS):
            return True
        fitting = [amount for amount in found if amount.value == quantity.amount]
        if unit == PERCENT and fitting:
            # "15%" is also read as 0.15, which is not how many per cent it is.
            hundredfold = {(each.span, each.value / 100) for each in found if isinstance(each.value, Fraction)}
            fitting = [each for each in fitting if (each.span, each.value) not in hundredfold]
            return bool(fitting) and any(each.per_cent for each in found)
        mentioned = {name for word in words for each in _units(word) for name, _ in each}
        if not all(name in mentioned for name, _ in unit):
            return False
        first = parse_unit(quantity.unit.partition("/")[0].partition("^")[0])
        return not fitting or any(self._may_be_in(amount, first) for amount in fitting)

    def _may_be_in(self, amount: Amount, unit: Unit) -> bool:
        """In "22 lb (10 kg)", 22 is not in kg; and in "30 days or 2 months", 30 is not in months."""
        words, text = self._document.words, self._document.text
        start, end = words[amount.span.start].start, words[amount.span[-1]].end
        following = re.match(r"[\s-]*(?:(?:calendar|whole|full|consecutive) )?(°?[^\W\d_]+)", text[end : end + 40])
        beside = [*_words(text[max(start - 1, 0) : start]), *(_words(following[1]) if following else ())]
        units = [each for word in beside if word.lower() not in ("old", "older", "younger") for each in _units(word)]
        return unit in units or not any(_measure(each) == _measure(unit) for each in units)


def _measure(unit: Unit) -> object:
    """What it measures, whether or not it converts to others that do."""
    base = dimension(unit)
    name = base[0][0] if len(base) == 1 else ""
    if name in ("month", "[time]"):
        return "time"
    return "temperature" if name.startswith("°") else "money" if len(name) == 3 and name.isupper() else base


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def _units(word: str) -> Iterator[Unit]:
    for spelling in {word.replace(" ", ""), word.lower(), *_UNITS_IMPLIED.get(word.lower(), ())} - _NO_UNITS:
        try:
            yield parse_unit(spelling)
        except TheoryError:
            continue


def _figures(tree: object, is_on_calendar: bool = False) -> Iterator[tuple[s.Term, bool]]:
    """The numbers, quantities and dates in a formula, each with whether it is a month or a day of one."""
    match tree:
        case s.Quantity() | int() | Fraction() | date():
            yield tree, is_on_calendar
        case s.Function("date", (year, *others)):
            yield from _figures(year)
            yield from (figure for each in others for figure in _figures(each, True))
        case s.Compare(_, s.Function("month" | "day") as part, int(number)):
            yield from (*_figures(part), (number, True))
        case s.Arithmetic(("round",), (rounded, int())):
            yield from _figures(rounded)  # "To the cent" states no 2.
        case s.Within(term, range() as members):
            yield from (*_figures(term), (members.start, False), (members.stop - 1, False))
        case _:
            if type(tree) is s.Counted:
                yield tree.number, False
            yield from (figure for child in children(tree) for figure in _figures(child))
