"""What the cells of one column mean, given the kind of value that the policy wants there."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from ankyra.logic.errors import LimitError, TheoryError
from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.logic.printer import show_value
from ankyra.logic.syntax import Quantity
from ankyra.policy.tables.dates import Dates
from ankyra.policy.tables.headings import Heading
from ankyra.policy.tables.numbers import Numbers, unit_for, unit_in_name
from ankyra.policy.tables.sheets import Bad, Cell, Nested, Number, Sheet, as_texts, by_row, different


@dataclass(eq=False, slots=True)
class Datum:
    """A value as it is written, and in the declared unit. As in the kernel, None is false."""

    term: Any
    value: Any


YES, NO = Datum(True, True), Datum(None, None)
# The word `none`, where it is no value of the column's kind.
NOTHING = Datum(None, None)
# None is an empty cell.
Entry: TypeAlias = Datum | Bad | None

_TRUTHS = {
    **dict.fromkeys(
        ("yes", "y", "true", "t", "1", "1.0", "on", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí", "si"), YES
    ),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "off", "✗", "✘", "nein", "falsch", "non", "faux"), NO),
}
_EMPTY = {"null", "\\n", "nan", "nat", "<na>", "na", "n/a", "n.a.", "-", "--", "–", "—", "."}
_UNKNOWN = {"?", "??", "unknown", "not known", "not recorded", "missing", "tbd", "tbc", "#n/a"}
_FAILED = re.compile(r"#(?:[A-Z/0]+[!?]|#+)")
_WRAPPED = re.compile(r"""'(.+)|="(.*)\"""", re.DOTALL)
# In a heading, these say nothing of the unit.
_REMARK = re.compile(
    r"optional|required|if any|number|count|integer|whole|n|#|\d+ ?(?:-|–|to|\.\.) ?\d+", re.IGNORECASE
)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def loosely(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold().removesuffix("."))


def as_ids(cells: Sequence[Cell]) -> list[str]:
    ids = as_texts(cells)
    if not re.search("['=]", "".join(ids)):
        return ids
    return [(found[1] or found[2]) if (found := _WRAPPED.fullmatch(each)) else each for each in ids]


def read_column(
    sheet: Sheet, position: int, heading: Heading, kind: Kind | None, words: Mapping[str, str], signature: Signature
) -> list[Entry]:
    """`words` are the names that the policy mentions, by their loose spelling."""
    column, cells = _Column(sheet, position, heading, kind, words, signature), sheet.columns[position]
    return by_row(cells, list(map(column.read, different(cells))))


class _Column:
    def __init__(
        self,
        sheet: Sheet,
        position: int,
        heading: Heading,
        kind: Kind | None,
        words: Mapping[str, str],
        signature: Signature,
    ) -> None:
        self._name, self._kind, self._signature = heading.name, kind, signature
        cells = sheet.columns[position]
        self._numbers, self._dates = Numbers(cells, kind, sheet.has_points), Dates(cells, heading.note, sheet.epoch)
        self._words = words if kind and kind.base == "name" else {}
        self._members = {each for each in (kind and kind.members) or () if isinstance(each, str)} if self._words else ()
        self._note = heading.note
        self._is_listed_name = bool(signature.columns and not signature.value and kind and kind.base == "name")

    @cached_property
    def _unit(self) -> str | None:
        """That of a bare number."""
        assert self._kind
        if self._note and not _REMARK.fullmatch(self._note):
            return unit_for(self._note, self._kind)
        return unit_in_name(self._name, self._kind)

    def read(self, cell: Cell) -> Entry:
        if type(cell) is str and cell.isascii() and cell[:1].isdigit():
            return self._value(cell.rstrip())
        if isinstance(cell, Bad):
            return cell
        if isinstance(cell, Nested):
            return Bad(f"{self._name} takes one value here, and not a list or an object")
        if isinstance(cell, Number):
            return self._value(cell)
        text = unicodedata.normalize("NFC", cell.strip().replace("\xa0", " ")).strip("\ufeff\u200b")
        if wrapped := _WRAPPED.fullmatch(text):
            return self._value(wrapped[1] or wrapped[2]) if wrapped[1] or wrapped[2] else None
        word = text.casefold()
        if self._words.get(loosely(text)) in self._members:
            return self._value(text)
        if word in ("yes", "no", "true", "false") and self._is_listed_name and word not in self._words:
            return Bad(f"{text!r} is no {self._name}; give the names themselves, or write none")
        if _FAILED.fullmatch(text) or text.startswith("="):
            return Bad(f"{text!r:.60} is a spreadsheet's formula or error, and not a value")
        if word in _UNKNOWN and self._signature.optional:
            return Bad(f"{text!r} would be read as none, since the input is optional; give it, or write none")
        if not text or word in _EMPTY or word in _UNKNOWN:
            return None
        return NOTHING if word in ("none", "nil") else self._value(text)

    def _value(self, cell: str | Number) -> Entry:
        kind = self._kind
        if kind and kind.base == "number":
            number = cell if isinstance(cell, Number) else self._numbers.read(cell)
            if not isinstance(number, Number):
                return number or Bad(f"{self._name} must be {kind}, not {cell!r:.60}")
            return self._quantity(number, kind)
        if kind and kind.base == "date":
            day = self._dates.read(cell)
            return day if isinstance(day, Bad) else self._admitted(day, kind)
        text = cell if isinstance(cell, str) else show_value(cell.amount)
        if kind is None:
            return _TRUTHS.get(loosely(text)) or Bad(f"{self._name} must be yes or no, not {text!r:.60}")
        if _NOT_TEXT.search(text):
            return Bad(f"{text!r:.60} is not valid text")
        return self._admitted(self._words.get(text) or self._words.get(loosely(text), text), kind)

    def _quantity(self, number: Number, kind: Kind) -> Entry:
        amount, unit = number.amount, unit_for(number.unit, kind) if number.unit else self._unit
        if unit == kind.spelling and kind.holds(amount):
            return Datum(Quantity(amount, unit) if unit else amount, amount)
        if unit is None and kind.unit:
            shown = f"{show_value(amount):.60}"
            return Bad(
                f"{shown} needs its unit; if it is in {kind.spelling}, write {shown} {kind.spelling}, "
                f"or head the column {self._name} ({kind.spelling})"
            )
        return self._admitted(Quantity(amount, unit) if unit else amount, kind)

    def _admitted(self, term: Any, kind: Kind) -> Entry:
        try:
            return Datum(term, kind.admit(term, self._name))
        except TheoryError as error:
            return Bad(error.message + (f"; {error.hint}" if error.hint else ""))
        except LimitError as error:
            return Bad(str(error))
