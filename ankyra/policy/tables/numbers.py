"""Numbers and their units as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache

from ankyra.engine.data.values import NoValueError, to_value
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import Kind
from ankyra.logic.policy.units import convert, parse_unit
from ankyra.policy.tables.sheets import Bad, Number

# A sign stands for the declared currency if that is one of its own, and otherwise for the first.
CURRENCIES = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"),
    "US$": ("USD",),
    "€": ("EUR",),
    "£": ("GBP",),
    "¥": ("JPY", "CNY"),
    "₹": ("INR",),
    "₽": ("RUB",),
}
_CODES = {code for codes in CURRENCIES.values() for code in codes}
_SPELLINGS = {"%": "percent", "pct": "percent", "euro": "EUR", "euros": "EUR", "yrs": "years"}
_SPELLINGS |= {"kg": "kg", "kgs": "kg", "lb": "lb", "lbs": "lb"}
_WRITTEN = re.compile(
    r"([-+]?) ?(US\$|[$€£¥₹₽]|[A-Z]{3})? ?(-?)([.,]?\d(?:[\d.,' ]*\d)?\.?)([eE][-+]?\d{1,3})?(-?) ?([^-+\d\s].*)?",
    re.ASCII,
)
_PLAIN = re.compile(r"(\d{1,15})(?:\.(\d\d?|\d{4,15}))?", re.ASCII)
_GROUPED = r"(?:\d*|[1-9]\d{{0,2}}(?:[{0}' ]\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}})(?:{1}\d*)?"
# By its decimal mark, the digits of a number.
_DIGITS = {".": re.compile(_GROUPED.format(",", r"\.")), ",": re.compile(_GROUPED.format(r"\.", ","))}
_MARKS = str.maketrans({"−": "-", "–": "-", "’": "'", "\xa0": " ", "\u202f": " ", "\u2009": " "})
# Full-width forms.
_MARKS |= {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}
_LONGEST = 200


@lru_cache(maxsize=1024)
def _spelled(text: str, declared: str | None) -> str:
    word = unicodedata.normalize("NFKC", text.replace("²", "^2").replace("³", "^3")).strip().rstrip(".")
    word = re.sub(r"\s*/\s*|\s+per\s+", "/", word)
    if word in CURRENCIES:
        return declared if declared in CURRENCIES[word] else CURRENCIES[word][0]
    if word.upper() in (declared, *_CODES):
        return word.upper()
    if declared and word == declared.upper():
        return declared
    return _SPELLINGS.get(word.lower(), word)


def unit_for(text: str, kind: Kind) -> str:
    """The unit as the notation spells it."""
    return _spelled(text, kind.spelling)


def unit_under(text: str, heading: str | None, kind: Kind) -> str | None:
    """A cell's own unit. Under `price (CAD)`, $ is that dollar, and another currency gives None."""
    if heading not in _CODES:
        return unit_for(text, kind)
    unit = _spelled(text, heading)
    return None if unit in _CODES and unit != heading else unit


def fits(unit: str, kind: Kind) -> bool:
    """Whether it converts to the kind's unit, or is a currency, and so is surely meant as a unit."""
    with suppress(TheoryError):
        return unit in _CODES or convert(1, parse_unit(unit), kind.unit) is not None
    return False


def unit_in_name(name: str, kind: Kind) -> str | None:
    """`weight_kg` and `days_late` say what their bare numbers are in."""
    first, last = name.partition("_")[0], name.rpartition("_")[2]
    # Not so `min_wait` or `second_delay`.
    for word in (last, first) if first.endswith("s") else (last,):
        with suppress(TheoryError):
            if kind.unit and len(word) > 1 and parse_unit(unit_for(word, kind)) == kind.unit:
                return kind.spelling
    return None


class Numbers:
    """Reads one column. Where a cell such as 1,234 has two meanings, the other cells may settle which."""

    def __init__(
        self, texts: Callable[[], Iterable[str]], is_fit: Callable[[Number], bool], kind: Kind | None, has_points: bool
    ) -> None:
        self._texts, self._is_fit, self._has_points = texts, is_fit, has_points
        self._is_money = bool(kind and re.fullmatch("[A-Z]{3}|dollars?", kind.spelling or ""))

    def read(self, text: str) -> Number | Bad | None:
        """None if it is no number at all."""
        if plain := _PLAIN.fullmatch(text):
            whole, part = plain.groups()
            return Number(Fraction(int(whole + part), 10 ** len(part)) if part and int(part) else int(whole))
        if not (parts := _parts(text)) or not (marks := _marks(parts[1])):
            return None
        sign, digits, exponent, unit, is_loss = parts
        if is_loss and not self._is_money:
            return None
        if len(marks) > 1 and ("." in digits or "," in digits):
            marks = list(self._shown or ("." if self._has_points and "." in digits else ""))
            # Where points are the rule, one 12,50 may be a slip for 12,500.
            if len(marks) != 1 or (self._has_points and self._shown[","] == 1):
                whole, small = re.sub("[.,]", "", digits), digits + "0"
                return Bad(f"{text!r} could be {whole} or {digits.replace(',', '.')}; write {whole} or {small}")
        try:
            amount = to_value(Decimal(sign + re.sub(rf"[^\d{marks[0]}]", "", digits).replace(",", ".") + exponent))
        except NoValueError as error:
            return Bad(str(error))
        return Number(amount, unit)  # type: ignore[arg-type]

    @cached_property
    def _shown(self) -> Counter[str]:
        """The decimal mark of each cell that can be read in just one way, and is not refused."""
        shown = Counter[str]()
        for text in self._texts():
            if (parts := _parts(text)) and len(marks := _marks(parts[1])) == 1:
                number = self.read(text)
                shown.update(marks if isinstance(number, Number) and self._is_fit(number) else ())
        return shown


def _parts(text: str) -> tuple[str, str, str, str | None, bool] | None:
    """The sign, the digits, any exponent, any unit, and whether it is a loss as accounts write one: (12) or 12-."""
    text = text.strip().translate(_MARKS)
    is_loss = text[:1] + text[-1:] == "()"
    if len(text) > _LONGEST or not (found := _WRITTEN.fullmatch(text[1:-1].strip() if is_loss else text)):
        return None
    first, before, second, digits, exponent, last, after = found.groups()
    sign = first + second + last + "-" * is_loss
    if sign[1:] or (before and after) or (last and after and after.isalpha()):
        return None
    return sign, digits, exponent or "", before or after, is_loss or bool(last)


def _marks(digits: str) -> list[str]:
    return [mark for mark, form in _DIGITS.items() if form.fullmatch(digits)]
