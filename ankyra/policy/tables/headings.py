"""Matches the names of files, sheets and columns with a policy's inputs."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.logic.policy.program import PolicyProgram
from ankyra.policy.tables.numbers import fits, unit_for

_BRACKETS = re.compile(r"(.*?)[(\[]\s*(?:in\s)?([^()\[\]]*)[)\]][\s:?*]*", re.DOTALL)
_BREAKS = re.compile(r"[\s_,]+(?:in[\s_]+)?|(?<=[a-z])(?=[A-Z])|(?=[%$€£])")
_IDS = ("case", "caseid", "caseno", "casenumber", "id")
_LONGEST = 200


class Heading(NamedTuple):
    name: str
    # What it says beside the name: a unit, or the order of a date's parts.
    note: str | None = None


def folded(name: str) -> str:
    """Without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def closest(word: str, names: Iterable[str], cutoff: float = 0.75) -> str | None:
    by_fold = {folded(name): name for name in names}
    found = get_close_matches(folded(word[:_LONGEST]), by_fold, 1, cutoff)
    return by_fold[found[0]] if found else None


class Names:
    """What a table's columns may stand for, each with the kind of its values."""

    def __init__(self, kinds: Mapping[str, Kind | None]) -> None:
        self.kinds = kinds
        self._by_fold = {folded(name): name for name in kinds}

    def named(self, text: str) -> str | None:
        return text if text in self.kinds else self._by_fold.get(folded(text))

    def heading(self, text: str) -> Heading | None:
        if len(text := text.replace("（", "(").replace("）", ")").strip()) > _LONGEST:
            return None
        if name := self.named(text):
            sign = re.search("[%‰$€£¥₹₽]", text)
            return Heading(name, sign and sign[0])
        if (parts := _BRACKETS.fullmatch(text)) and (name := self.named(parts[1])):
            return Heading(name, parts[2].strip() or None)
        for gap in _BREAKS.finditer(text):
            if (name := self.named(text[: gap.start()])) and (kind := self.kinds[name]) and kind.unit:
                note = text[gap.end() :].replace("_", " ")
                if fits(unit_for(note, kind), kind):
                    return Heading(name, note)
        return None

    def id_position(self, header: list[str]) -> int | None:
        found = [None if self.named(text) else folded(text) for text in header]
        return next((found.index(name) for name in _IDS if name in found), None)


class Inputs(Names):
    def __init__(self, program: PolicyProgram) -> None:
        self.signatures = {name: each for name, each in program.signatures.items() if each.role == "input"}
        super().__init__({name: kinds_of(each)[-1] for name, each in self.signatures.items()})
        self._slots = [slots_of(each) for each in self.signatures.values() if each.columns]

    def listed(self, name: str) -> Signature | None:
        """The input with arguments that a file or a sheet is named after."""
        found = self.named(name)
        return self.signatures[found] if found and self.signatures[found].columns else None

    def known(self, cells: Iterable[str]) -> int:
        """How many of a row's cells could be headings."""
        return sum(
            folded(cell) in _IDS or any(names.heading(cell) for names in (self, *self._slots))
            for cell in dict.fromkeys(cells)
            if cell
        )


def kinds_of(signature: Signature) -> list[Kind | None]:
    """Those of what one row gives: its arguments, and then any value. None is for true or false."""
    return [*signature.columns, *([signature.value] if signature.value or not signature.columns else [])]


def slots_of(signature: Signature) -> Names:
    """The columns of an input's own table. The last may also have the input's name, or be called `value`."""
    kinds = kinds_of(signature)
    return Names(
        {signature.name: kinds[-1], "value": kinds[-1], **dict(zip(signature.parameters, kinds, strict=False))}
    )
