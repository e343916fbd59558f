"""Cases, held by input and not by case, so that a hundred thousand take little room."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ankyra.logic import syntax as s
from ankyra.logic.errors import InputError
from ankyra.logic.policy.kinds import Signature
from ankyra.logic.problem import Premise
from ankyra.policy.tables.cells import Datum
from ankyra.policy.tables.sheets import Sheet


@dataclass(eq=False)
class Part:
    """What one column or one table gives of an input. Its rows are in the order of their cases."""

    signature: Signature
    sheet: Sheet
    position: int | None
    # For each row: its case, its row in the sheet, and by column its arguments and then any value.
    cases: list[int]
    rows: list[int]
    columns: list[list[Datum]]
    # The cases for which it gives all that there is.
    complete: set[int] = field(default_factory=set)
    # Not so where a repeated case has a list in each of its cells.
    has_one_list_each: bool = True

    def of(self, case: int) -> range:
        start = bisect_left(self.cases, case)
        return range(start, bisect_right(self.cases, case, start))

    def values(self, at: int) -> tuple[object, ...]:
        return tuple([column[at].value for column in self.columns])

    def place(self, at: int) -> str:
        return self.sheet.place(self.rows[at], self.position)

    def statement(self, at: int) -> s.Formula:
        name, terms = self.signature.name, tuple([column[at].term for column in self.columns])
        if self.signature.value:
            return s.Compare("=", s.Function(name, terms[:-1]) if terms[1:] else name, terms[-1])
        if self.signature.columns:
            return s.Atom(name, terms)
        return s.Atom(name) if terms[0] else s.Not(s.Atom(name))


@dataclass
class Cases:
    """A case is known by its position among the ids."""

    ids: list[str] = field(default_factory=list)
    parts: dict[str, list[Part]] = field(default_factory=dict)
    # By case, what cannot be read; and where it gives two values for one thing.
    faults: dict[int, str] = field(default_factory=dict)
    clashes: dict[int, str] = field(default_factory=dict)
    # For whoever runs them: the columns that were not used, and the inputs that no table has.
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.ids)}

    def position(self, case: object) -> int:
        if (found := self._positions.get(str(case))) is None:
            raise InputError(f"there is no case {case!s:.100}")
        return found

    def statements(self, case: int) -> Iterator[s.Formula | s.Complete]:
        for name, parts in self.parts.items():
            for part in parts:
                yield from map(part.statement, part.of(case))
            if parts[0].signature.columns and any(case in part.complete for part in parts):
                yield s.Complete(name, len(parts[0].signature.columns))

    def premises(self, case: int) -> tuple[Premise, ...]:
        return tuple([Premise(statement, "data") for statement in self.statements(case)])
