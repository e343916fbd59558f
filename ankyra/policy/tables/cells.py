"""What the cells of one column mean, given the kind of value that the policy wants there."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

from ankyra.logic.errors import LimitError, TheoryError
from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.logic.printer import show_value
from ankyra.logic.syntax import Quantity
from ankyra.policy.tables.dates import Dates
from ankyra.policy.tables.headings import Heading
from ankyra.policy.tables.numbers import Numbers, unit_for, unit_in_name, unit_under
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
# And these say that an amount is not what it seems, even with a unit of its own.
_SCALE = re.compile(r"000|thousand|million|billion|lakh|crore|[$€£] ?[km]\b|\b(?:k|mn|bn|tsd|mio)\b", re.IGNORECASE)
# As in `smoker (1 = no, 2 = yes)`.
_CODE = re.compile(r"(\w+) ?[=:] ?(\w+)")
_SEVERAL = re.compile(r"[,;/&+|()?\n]|\s(?:and|or|-)\s", re.IGNORECASE)
_WHOLE = re.compile(r"(0|[1-9]\d{0,17})(\.0+)?", re.ASCII)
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
        texts = partial(sheet.sound_texts, position)
        self._numbers = Numbers(texts, self._is_fit, kind, sheet.has_points)
        self._dates = Dates(texts, heading.note, sheet.epoch)
        self._words = words if kind and kind.base == "name" else {}
        self._members = {each for each in (kind and kind.members) or () if isinstance(each, str)} if self._words else ()
        self._note = heading.note
        self._is_scaled = bool(_SCALE.search(self._note or ""))
        self._is_listed_name = bool(signature.columns and not signature.value and kind and kind.base == "name")

    @cached_property
    def _unit(self) -> str | None:
        """That of a bare number."""
        assert self._kind
        if self._note and not _REMARK.fullmatch(self._note):
            return unit_for(self._note, self._kind)
        return unit_in_name(self._name, self._kind)

    def _is_fit(self, number: Number) -> bool:
        assert self._kind
        return isinstance(self._quantity(number, self._kind), Datum)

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
            return self._value(wrapped[1] or wrapped[2], is_literal=True) if wrapped[1] or wrapped[2] else None
        word = text.casefold()
        if self._words.get(loosely(text)) in self._members:
            return self._value(text)
        if word in ("yes", "no", "true", "false") and self._is_listed_name and word not in self._words:
            return Bad(f"{text!r} is no {self._name}; give the names themselves, or write none")
        if _FAILED.fullmatch(text) or text.startswith("="):
            return Bad(f"{text!r:.60} is a spreadsheet's formula or error, and not a value")
        if word in _EMPTY and text in self._words and self._signature.optional:
            return Bad(f"{text!r} could be the policy's name or an empty cell; write '{text}, or leave it empty")
        if word in _UNKNOWN and self._signature.optional:
            return Bad(f"{text!r} would be read as none, since the input is optional; give it, or write none")
        if not text or word in _EMPTY or word in _UNKNOWN:
            return None
        return NOTHING if word in ("none", "nil") else self._value(text)

    def _value(self, cell: str | Number, is_literal: bool = False) -> Entry:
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
            return self._truth(text)
        if _NOT_TEXT.search(text):
            return Bad(f"{text!r:.60} is not valid text")
        name = self._words.get(text) or self._words.get(loosely(text))
        return (None if name or is_literal else self._doubt(text, kind)) or self._admitted(name or text, kind)

    def _truth(self, text: str) -> Entry:
        if not (truth := _TRUTHS.get(word := loosely(text))):
            return Bad(f"{self._name} must be yes or no, not {text!r:.60}")
        for code in map(set, _CODE.findall((self._note or "").casefold())):
            if word[0].isdigit() and word[0] in code and (NO if truth is YES else YES) in map(_TRUTHS.get, code):
                return Bad(f"the heading gives {text} a meaning of its own; write yes or no")
        return truth

    def _doubt(self, text: str, kind: Kind) -> Bad | None:
        """Free text that is none of the policy's names would pass for something else altogether."""
        if kind.members or not kind.names or text in kind.names:
            return None
        hint = "write that, or if it is another name, put an apostrophe before it"
        if whole := _WHOLE.fullmatch(text):
            try:
                meant = kind.names.of_number(int(whole[1]))
            except TheoryError as error:
                return Bad(f"{error.message}; {hint}")
            return Bad(f"{text} could be the policy's {meant}; {hint}") if meant in kind.names else None
        for part in map(str.strip, _SEVERAL.split(text)) if self._is_listed_name else ():
            if part and part in kind.names:
                return Bad(f"{text!r:.60} could be or include the policy's {part:.60}; {hint}")
        return None

    def _quantity(self, number: Number, kind: Kind) -> Entry:
        amount, unit = number.amount, unit_under(number.unit, self._unit, kind) if number.unit else self._unit
        if number.unit and (unit is None or self._is_scaled):
            return Bad(f"it is in {number.unit:.60}, and its heading says {self._note or self._unit:.60}")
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
