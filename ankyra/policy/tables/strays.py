"""Makes sure that no column which stands for nothing is an input under another name."""

import re
from collections.abc import Iterator

from ankyra.logic.errors import InputError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.wording import listed
from ankyra.policy.tables.headings import Inputs, closest, folded
from ankyra.policy.tables.sheets import Cell, Sheet, as_text

_NUMBERED = re.compile(r"(.{1,200}?)[\s._#-]{0,3}\d")


class Strays:
    def __init__(self, program: PolicyProgram, inputs: Inputs) -> None:
        self._inputs, self._names = inputs, set(map(folded, program.signatures))
        # By input, the cases of each table that has a column for it. None stands for all.
        self._given: dict[str, list[list[int] | None]] = {name: [] for name in inputs.signatures}
        # Where there are strays, the cases that they could speak of, and their names.
        self._found: list[tuple[str, list[int], list[str]]] = []
        for premise in program.facts:
            self.note_list(read_fact(program.signatures, premise.statement).signature.name)

    def note_list(self, name: str) -> None:
        self._given.setdefault(name, []).append(None)

    def note_sheet(self, sheet: Sheet) -> None:
        """One that has no input at all."""
        self._found.append((sheet.source, [], [sheet.name]))

    def note_table(self, sheet: Sheet, cases: list[int]) -> Iterator[tuple[int, int, str]]:
        """Yields the row, the position and the cause wherever just some rows seem to have misspelt an input."""
        own: dict[str, list[int]] = {}
        strays, id_position = [], self._inputs.id_position(sheet.header)
        for at, text in enumerate(sheet.header):
            if heading := self._inputs.heading(text):
                own.setdefault(heading.name, []).append(at)
            elif (
                at != id_position and folded(text) not in self._names and (text or any(map(as_text, sheet.columns[at])))
            ):
                strays.append(at)
        for name in own:
            self._given[name].append(cases)
        if strays:
            self._found.append((sheet.source, cases, [sheet.header[at] or f"column {at + 1}" for at in strays]))
        for at in strays:
            if begun := self._continued(sheet, at):
                for row, cell in enumerate(sheet.columns[at]):
                    if _says_something(cell) and all(sheet.columns[each][row] != cell for each in own[begun]):
                        yield row, at, f"this may be more of {begun}; put all of that in one column, or rename this"
            for name in self._rivals(sheet, at, own):
                for row, cell in enumerate(sheet.columns[at]):
                    if cell != "" and all(sheet.columns[each][row] == "" for each in own[name]):
                        yield row, at, f"there is no such input, and the case gives no {name}; did you mean that?"

    def _continued(self, sheet: Sheet, at: int) -> str | None:
        """The input that a column may go on with: as `allergy 2` does, or one with no heading after a list."""
        if numbered := _NUMBERED.fullmatch(sheet.header[at]):
            found = self._inputs.heading(numbered[1])
            headings = filter(None, map(self._inputs.heading, sheet.header))
            return found.name if found and any(each.name == found.name for each in headings) else None
        found = self._inputs.heading(next(filter(None, sheet.header[at::-1]), ""))
        return found.name if found and self._inputs.signatures[found.name].columns else None

    def _rivals(self, sheet: Sheet, at: int, own: dict[str, list[int]]) -> Iterator[str]:
        """The input with nearly its name, and each optional one that no record has beside it."""
        yield from filter(None, [closest(sheet.header[at], own, 0.85)])
        beside = {key for keys in sheet.key_sets if sheet.header[at] in keys for key in keys}
        for name, positions in own.items() if sheet.key_sets else ():
            if self._inputs.signatures[name].optional and beside.isdisjoint(sheet.header[each] for each in positions):
                yield name

    def notes(self) -> Iterator[str]:
        """Raises InputError where a stray may be an input that nothing else gives."""
        for source, cases, texts in self._found:
            absent, names = [name for name in self._inputs.signatures if self._lacks(name, cases)], ", ".join(texts)
            for text in texts:
                if meant := closest(text, absent):
                    hint = f"did you mean {meant}? If not, add an empty column {meant}"
                    raise InputError(f"{source}: {text:.60} is no input; {hint}")
            if optional := [name for name in absent if self._inputs.signatures[name].optional]:
                raise InputError(
                    f"{source}: nothing gives the optional {listed(optional)}, and these are no inputs: {names:.300}. "
                    f"Rename the one that is meant, or add an empty column for {listed(optional)}"
                )
            yield f"{source}: these are no inputs, and are not used: {names:.300}"
        if absent := [name for name in self._inputs.signatures if not self._given[name]]:
            yield f"no table gives {listed(absent):.300}"

    def _lacks(self, name: str, cases: list[int]) -> bool:
        given = self._given[name]
        if any(each is None or each is cases for each in given):
            return False
        return not given or bool(set(cases).difference(*filter(None, given)))


def _says_something(cell: Cell) -> bool:
    return not isinstance(cell, str) or cell.strip().casefold() not in ("", "-", "none", "n/a", "na", "null")
