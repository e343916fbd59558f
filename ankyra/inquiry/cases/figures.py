"""A fact's numbers and dates are those of its quote. A year may also be in force from the words around it."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

from ankyra.inquiry.cases.measures import has_currency, unit_objections
from ankyra.inquiry.checks import Firm
from ankyra.inquiry.checks.quantities import bound_before
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.cues import DENIALS, TABLES
from ankyra.inquiry.document import Document
from ankyra.inquiry.numbers import Amount, amounts, month_named
from ankyra.logic.policy.units import PERCENT, parse_unit
from ankyra.logic.printer import show
from ankyra.logic.syntax import Quantity

Figure: TypeAlias = int | Fraction | date | Quantity
_YEARS = range(1800, 2200)
_UP_TO = re.compile(TABLES["cases"]["up_to"], re.IGNORECASE)


def is_year(figure: object) -> bool:
    return type(figure) is int and figure in _YEARS


def number_of(figure: Figure) -> int | Fraction | date:
    return figure.amount if isinstance(figure, Quantity) else figure


def years_in(document: Document, span: range) -> dict[range, int]:
    """By place, in order. A year that is part of a date has the whole date's place."""
    found = amounts(document, span)
    dated = {each.span: each.value.year for each in found if isinstance(each.value, date)}
    bare = {
        each.span: int(text)
        for each in found
        if (text := document.words[each.span.start].text).isdecimal()
        and len(text) == 4
        and int(text) in _YEARS
        and not has_currency(document, each)
        and not any(each.span.start in other for other in dated)
    }
    return dict(sorted((dated | bare).items(), key=lambda pair: pair[0].start))


class Setting:
    """The years that a case and its question speak of."""

    def __init__(self, text: Document, question: Document) -> None:
        self._text = text
        self._in_text = years_in(text, range(len(text.words)))
        self.asked = set(years_in(question, range(len(question.words))).values())
        self.years = self.asked.union(self._in_text.values())

    def in_force(self, citation: Citation) -> set[int]:
        """For a sentence with no year of its own: the year asked about, and the last that the text has named."""
        stop = citation.span.start if citation.document is self._text else len(self._text.words)
        return self.asked.union([year for span, year in self._in_text.items() if span.start < stop][-1:])


class Figures:
    """Those of one fact or query, laid beside its quote."""

    def __init__(self, citation: Citation, figures: Sequence[Figure], setting: Setting) -> None:
        self._citation, self._document, self._figures, self._setting = citation, citation.document, figures, setting

    def places(self, figure: Figure) -> list[Amount]:
        return [each for each in self._citation.amounts if each.value == number_of(figure)]

    def objections(self, *, may_bound: bool = False) -> Iterator[str]:
        for figure in self._figures:
            if places := self.places(figure):
                found = [list(self._as_stated(figure, amount, may_bound)) for amount in places]
                yield from min(found, key=lambda each: (any(isinstance(one, Firm) for one in each), len(each)))
            elif isinstance(figure, date):
                yield from self._implied_date(figure)
            elif isinstance(figure, int) and is_year(figure):
                yield from self._implied_year(figure)
            else:
                yield from self._implied_number(figure)

    def have_rivals(self) -> bool:
        """Whether the quote has another quantity or date that could have been meant."""
        return any(
            isinstance(other.value, date)
            if isinstance(figure, date)
            else isinstance(figure, Quantity) and not any(unit_objections(self._citation, other, figure))
            for figure in self._figures
            for other in self._citation.amounts
            if other.value != number_of(figure)
        )

    def _as_stated(self, figure: Figure, amount: Amount, may_bound: bool) -> Iterator[str]:
        citation = self._citation
        if isinstance(figure, Quantity):
            yield from unit_objections(citation, amount, figure)
        elif isinstance(figure, date) and any(a.span == amount.span and a.value != figure for a in citation.amounts):
            yield f"{citation.show(amount.span)} is one date if the day comes first, and another if the month does"
        if not may_bound and (cue := bound_before(citation, amount)) is not None:
            yield f"{citation.show(range(cue, amount.span.stop))} is a bound, and gives no exact value"

    @cached_property
    def _years(self) -> dict[range, int]:
        return years_in(self._document, self._citation.scope)

    @cached_property
    def _periods(self) -> list[range]:
        """The runs of years that the sentence gives by their ends."""
        words, found = self._document.words, []
        for (first, start), (last, end) in pairwise(self._years.items()):
            joint = _UP_TO.match(self._document.text, words[first[-1]].end, words[last.start].start)
            if joint and (not joint["and"] or self._document.find("between", self._citation.scope)):
                found.append(range(start, end + 1))
        return found

    def _implied_year(self, year: int) -> Iterator[str]:
        own = set(self._years.values())
        goes_on = own and year > min(own) and self._document.matches("since", self._citation.scope)
        if year in own or any(year in period for period in self._periods) or (goes_on and year in self._setting.asked):
            return
        if own or year not in self._setting.in_force(self._citation):
            objection = f"the quote does not speak of the year {year}"
            yield objection if year in self._setting.years else self._unstated(year)

    def _implied_date(self, day: date) -> Iterator[str]:
        words, span = self._document.words, self._citation.span
        months = [place for place in span if month_named(words[place].text) == day.month]
        numbered = [each.span for each in self._citation.amounts if each.value == day.day]
        undated = [place for place in months if not any(place in dated for dated in self._years)]
        bare = {year for place, year in self._years.items() if len(place) == 1 and words[place[0]].text == str(year)}
        first, last = date(day.year, 1, 1), date(day.year, 12, 31)
        if any(abs(place - other.start) <= 3 for place in undated for other in numbered):
            # "From March 3 to June 5, 2017" gives its year once.
            if day.year not in self._years.values():
                objection = f"the quote gives no year for {show(day)}"
                yield objection if day.year in self._setting.years else self._unstated(day)
        elif (undated and day.year in bare and day.day in (1, monthrange(day.year, day.month)[1])) or (
            day in (first, last) and (day.year in bare or any(day.year in each[1:-1] for each in self._periods))
        ):
            ends = {end for each in self._periods if each for end in (date(each[0], 1, 1), date(each[-1], 12, 31))}
            if day not in ends and not any(isinstance(other, date) and other != day for other in self._figures):
                yield f"the quote gives no day; {show(day)} may stand for an end of a period, but not for an event"
        else:
            yield self._unstated(day)

    def _implied_number(self, figure: Figure) -> Iterator[str]:
        """As "no income" is 0, "a son" is 1, "half" is 50 percent, and "all" is 100."""
        citation, number = self._citation, number_of(figure)
        if isinstance(figure, Quantity) and parse_unit(figure.unit) == PERCENT:
            number = Fraction(figure.amount, 100)
            if any(
                each.value == number and citation.words[each.span.start].text.isalpha() for each in citation.amounts
            ):
                return
        kinds = DENIALS | {"may_deny"} if number == 0 else {"a", "only", "all"} if number == 1 else set()
        is_measured = isinstance(figure, Quantity) and figure.amount == 1
        if is_measured:
            yield f"the quote has no number for {show(figure)}" if citation.find({"a"}) else self._unstated(figure)
        elif not citation.find(kinds, citation.span):
            # Whoever "paid the costs" may have paid the whole of them.
            yield str(self._unstated(figure)) if number == 1 else self._unstated(figure)

    def _unstated(self, figure: Figure) -> str:
        objection = (
            f"the quote does not state {show(figure)}; quote the words that give it, write it as they do, and do no "
            "arithmetic. Leave out what the case does not give"
        )
        # In a language without cues, a number may be a word that we cannot read.
        return Firm(objection) if self._document.has_cues else objection
