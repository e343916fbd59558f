"""Dates as people write them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property

from ankyra.policy.tables.sheets import Bad, Number

_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:length]: at for at, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_TIME = re.compile(r"(?:t|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?[ap]m)? ?(z|utc|[-+]\d\d(?::?\d\d)?)?$", re.ASCII)
_GAP = r"(?:st|nd|rd|th)?(?: of |[-/.,] ?| )"
_PARTS = re.compile(rf"(\d{{1,4}}|[a-z]+){_GAP}(\d\d?|[a-z]+){_GAP}(\d{{1,4}})\.?|(\d{{4}})(\d\d)(\d\d)", re.ASCII)
# From 1927 to 2173. A smaller number is more likely a year or an age.
_SERIAL = re.compile(r"([1-9]\d{4})(?:[.,]\d+)?", re.ASCII)
_LONGEST = 60


class Dates:
    """Reads one column. Its heading, as in `born (dd/mm/yyyy)`, or else its cells say whether the day comes first."""

    def __init__(self, texts: Callable[[], Iterable[str]], note: str | None, epoch: date | None) -> None:
        self._texts, self._note, self._epoch = texts, (note or "").lower(), epoch

    def read(self, cell: str | Number) -> date | Bad:
        written = cell if isinstance(cell, str) else f"{int(cell.amount)}{cell.unit or ''}"
        if len(written) == 10 and written[4] + written[7] == "--":
            with suppress(ValueError):
                return date.fromisoformat(written)
        if self._epoch and (serial := _SERIAL.fullmatch(written)):
            return self._epoch + timedelta(int(serial[1]))
        if isinstance(parts := _parts(written), Bad):
            return parts
        first, second, last = parts
        if len(first) == 4 and first.isdigit():
            orders = [(first, second, last)]
        elif len(last) != 4:
            return Bad(f"{written!r} does not say its century; write it as 2024-01-31")
        else:
            orders = [(last, second, first), (last, first, second)]
        days = [_day(*order) for order in orders]
        if len(days) == 2 and (first + second).isdigit() and self._stated is not None:
            days = [days[0 if self._stated else 1]]
        if not (found := list(dict.fromkeys(filter(None, days)))):
            return Bad(f"{written!r} is no day of the calendar")
        if not found[1:]:
            return found[0]
        shown = self._shown.get(_separator(written), set())
        if not shown or len(set().union(*self._shown.values())) > 1:
            return Bad(
                f"{written!r} could be {found[0]} or {found[1]}; write one of those, "
                "or end the heading with (dd/mm/yyyy) or (mm/dd/yyyy)"
            )
        return found[0 if True in shown else 1]

    @cached_property
    def _stated(self) -> bool | None:
        order = re.match(r"(d)d?\W*m|mm?\W*d", self._note)
        return order and bool(order[1])

    @cached_property
    def _shown(self) -> dict[str, set[bool]]:
        """Whether the day comes first, by each cell that has just one reading. 31.01.2024 says nothing of 1/2/2024."""
        shown: dict[str, set[bool]] = {}
        for text in self._texts():
            if not isinstance(parts := _parts(text), Bad):
                a, b, year = parts
                if len(year) == 4 and (a + b).isdigit() and bool(_day(year, b, a)) != bool(_day(year, a, b)):
                    shown.setdefault(_separator(text), set()).add(bool(_day(year, b, a)))
        return shown


def _separator(written: str) -> str:
    found = re.search(r"\d(\D)", written)
    return found[1] if found else ""


def _parts(written: str) -> tuple[str, ...] | Bad:
    text = _WEEKDAY.sub("", " ".join(written[:_LONGEST].lower().split()))
    if time := _TIME.search(text):
        if time[2] and time[1].strip("0:."):
            return Bad(f"{written!r:.60} is on different days in different time zones; write just the day")
        text = text[: time.start()]
    if not (found := _PARTS.fullmatch(text)):
        return Bad(f"{written!r:.60} is not a date; write it as 2024-01-31")
    return tuple(filter(None, found.groups()))


def _day(year: str, month: str, day: str) -> date | None:
    try:
        return date(int(year), _MONTH.get(month) or int(month), int(day))
    except ValueError:
        return None
