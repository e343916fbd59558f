"""Gathers cases from tables. What is wrong with one case is its own fault; what could touch any stops them all."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from operator import not_
from typing import Any

from ankyra.logic.collector import collector_paused
from ankyra.logic.errors import InputError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.logic.policy.names import likeness
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.strata import reachable
from ankyra.logic.walk import atoms, constants
from ankyra.policy.tables.cases import Cases, Part
from ankyra.policy.tables.cells import NOTHING, Datum, Entry, as_ids, loosely, read_column
from ankyra.policy.tables.headings import Heading, Inputs, closest, kinds_of, slots_of
from ankyra.policy.tables.nesting import spread
from ankyra.policy.tables.repeats import find_repeats
from ankyra.policy.tables.sheets import Bad, Cell, Sheet, as_text, by_row, different
from ankyra.policy.tables.sources import sheets_of
from ankyra.policy.tables.strays import Strays


@collector_paused()
def read_cases(program: PolicyProgram, sources: Iterable[object]) -> Cases:
    """Raises InputError if the tables do not fit the policy."""
    inputs = Inputs(program)
    return _Reader(program, inputs).read([sheet for source in sources for sheet in sheets_of(source, inputs)])


class _Reader:
    def __init__(self, program: PolicyProgram, inputs: Inputs) -> None:
        self._program, self._inputs, self._cases = program, inputs, Cases()
        self._positions: dict[str, int] = {}
        self._parts: dict[str, list[Part]] = {name: [] for name in inputs.signatures}
        self._strays = Strays(program, inputs)
        self._words = _words_of(program)

    def read(self, sheets: list[Sheet]) -> Cases:
        lists = [(sheet, found) for sheet in sheets if (found := self._inputs.listed(sheet.name))]
        tables = [sheet for sheet in sheets if not self._inputs.listed(sheet.name) and self._has_cases(sheet)]
        if not tables and not lists:
            raise InputError(f"no table has a column for any of the policy's inputs: {self._wanted()}")
        main = [sheet for sheet in tables if not self._is_all_optional(sheet)] or tables
        for sheet in main:
            self._read_table(sheet, self._identify(sheet, is_alone=len(tables) + len(lists) == 1))
        for sheet in (sheet for sheet in tables if sheet not in main):
            self._read_table(sheet, self._refer(sheet))
        for sheet, signature in lists:
            if not any(sheet.header) and sheet.counts != "record":
                raise InputError(f"{sheet.source} is empty; a table with no rows still has its header")
            self._strays.note_list(signature.name)
            cases = self._refer(sheet) if tables else self._identify(sheet, is_alone=False)
            self._read_list(sheet, signature, cases, sheet, range(len(cases)), None)
        self._cases.notes += self._strays.notes()
        self._cases.ids = list(self._positions)
        self._cases.parts = {name: parts for name, parts in self._parts.items() if parts}
        counted = reachable(self._program.dependencies, _totalled(self._program))
        for name, parts in self._cases.parts.items():
            find_repeats(self._cases, parts, name in counted)
        self._keep_to_policy()
        self._cases.files = [sheet.file for sheet in sheets if sheet.file]
        for sheet in sheets:
            sheet.columns = []  # Only its places are wanted from now on.
        return self._cases

    def _wanted(self) -> str:
        return f"{', '.join(self._inputs.signatures):.300}"

    def _has_cases(self, sheet: Sheet) -> bool:
        if any(map(self._inputs.heading, sheet.header)) or not (any(sheet.header) or sheet.is_spare or sheet.name):
            return True
        meant = closest(sheet.name, (name for name, each in self._inputs.signatures.items() if each.columns), 0.6)
        if sheet.is_spare and not meant:
            if sheet.lines:
                self._strays.note_sheet(sheet)
            return False
        found = f"its columns are {', '.join(sheet.header):.200}" if any(sheet.header) else "it is empty"
        hint = f"; if it lists {meant}, name it so" if meant else ""
        raise InputError(
            f"{sheet.source} has no column for any input{hint}: {found}, and the inputs are {self._wanted()}"
        )

    def _is_all_optional(self, sheet: Sheet) -> bool:
        """Then a case would not miss a row that has the wrong id."""
        return all(
            self._inputs.signatures[each.name].optional for each in map(self._inputs.heading, sheet.header) if each
        )

    def _id_column(self, sheet: Sheet) -> Sequence[Cell] | None:
        signature = self._inputs.listed(sheet.name)
        position = (slots_of(signature) if signature else self._inputs).id_position(sheet.header)
        return None if position is None else sheet.columns[position]

    def _identify(self, sheet: Sheet, is_alone: bool) -> list[int]:
        """The case of each row. A lone table may do without ids, and then its rows are numbered."""
        if (column := self._id_column(sheet)) is None:
            if not is_alone and sheet.lines:
                raise InputError(f"{sheet.source} needs a `case` column, to match its rows with the other tables'")
            column = list(map(str, range(1, len(sheet.lines) + 1)))
        ids, positions = by_row(column, as_ids(different(column))), self._positions
        is_list = bool(self._inputs.listed(sheet.name))
        self._require_one_spelling(sheet, ids, is_list)
        above = None
        for row, name in enumerate(ids) if "" in ids else ():
            if name:
                above = row
                continue
            if is_list:
                raise InputError(f"{sheet.place(row)}: {sheet.faults.get(row, 'the row has no case id')}")
            ids[row] = sheet.place(row)
            sheet.faults.setdefault(row, "it has no case id")
            if above is not None and above not in sheet.faults and self._is_sequel(sheet, row):
                sheet.faults.setdefault(above, "a row below it has no case id, and may be more of this case")
        return [positions.setdefault(name, len(positions)) for name in ids]

    def _is_sequel(self, sheet: Sheet, row: int) -> bool:
        """Whether it gives only what a case could seem whole without: items of a list, or optional inputs."""
        cells = zip(map(self._inputs.heading, sheet.header), (column[row] for column in sheet.columns), strict=True)
        given = [self._inputs.signatures[heading.name] for heading, cell in cells if heading and as_text(cell)]
        return bool(given) and all(each.columns or each.optional for each in given)

    def _require_one_spelling(self, sheet: Sheet, ids: list[str], is_list: bool) -> None:
        """As 7 in one table and 007 in another, a case would be two, and each would lack the other's rows."""
        if not (self._positions or is_list):
            return
        own = dict.fromkeys(ids)
        others = {_bare_id(name): name for name in self._positions if name not in own}
        for name in (name for name in own if name and name not in self._positions):
            if (other := others.get(bare := _bare_id(name))) is not None:
                raise InputError(
                    f"{sheet.place(ids.index(name))}: the case {name:.60} could be {other:.60}; "
                    "spell them alike if they are one, and more differently if they are two"
                )
            if is_list:
                others[bare] = name

    def _refer(self, sheet: Sheet) -> list[int]:
        """A stray row may belong to any case, whose list would then pass for complete without it."""
        if (column := self._id_column(sheet)) is None:
            if sheet.lines:
                raise InputError(f"{sheet.source} needs a `case` column, to say whose each row is")
            return []
        ids = as_ids(different(column))
        try:
            return by_row(column, list(map(self._positions.__getitem__, ids)))
        except KeyError as error:
            (name,) = error.args
        row = by_row(column, ids).index(name)
        like = [each for each in self._positions if _bare_id(each) == _bare_id(name)]
        hint = f"did you mean {like[0]:.60}?" if like else "correct it, or add that case"
        cause = f"there is no case {name:.60}; {hint}" if name else "the row has no case id"
        raise InputError(f"{sheet.place(row)}: {sheet.faults.get(row, cause)}")

    def _fault(self, case: int, place: str, cause: str) -> None:
        self._cases.faults.setdefault(case, f"{place}: {cause}")

    def _read_table(self, sheet: Sheet, cases: list[int]) -> None:
        for row, cause in sheet.faults.items():
            self._fault(cases[row], sheet.place(row), cause)
        rows = list(range(len(cases)))
        for row, position, cause in self._strays.note_table(sheet, cases):
            self._fault(cases[row], sheet.place(row, position), cause)
        for position, heading in enumerate(map(self._inputs.heading, sheet.header)):
            if heading is None:
                continue
            if (signature := self._inputs.signatures[heading.name]).columns:
                items, origins = spread(sheet, position, heading, signature)
                self._read_list(items, signature, [cases[row] for row in origins], sheet, origins, position)
            else:
                entries = read_column(sheet, position, heading, signature.value, self._words, signature)
                self._report(entries, cases, sheet, rows, position)
                given = [type(entry) is Datum and entry is not NOTHING for entry in entries]
                self._keep(Part(signature, sheet, position, cases, rows, [entries]), given)  # type: ignore[list-item]

    def _report(
        self, entries: list[Entry], cases: list[int], sheet: Sheet, rows: Sequence[int], position: int | None
    ) -> None:
        if Bad in set(map(type, entries)):
            for entry, case, row in zip(entries, cases, rows, strict=True):
                if isinstance(entry, Bad):
                    self._fault(case, sheet.place(row, position), entry.cause)

    def _keep(self, part: Part, given: list[bool]) -> None:
        lists: list[list[Any]] = [part.cases, part.rows, *part.columns]
        lists = [list(compress(each, given)) for each in lists]
        if lists[0] != sorted(lists[0]):
            order = sorted(range(len(lists[0])), key=lists[0].__getitem__)
            lists = [list(map(each.__getitem__, order)) for each in lists]
        part.cases, part.rows, *part.columns = lists
        self._parts[part.signature.name].append(part)

    def _read_list(
        self,
        items: Sheet,
        signature: Signature,
        cases: list[int],
        sheet: Sheet,
        rows: Sequence[int],
        position: int | None,
    ) -> None:
        """`items` is the sheet itself, or else its column at `position`, spread out."""
        for row, cause in items.faults.items():
            self._fault(cases[row], sheet.place(row), cause)
        columns: list[list[Entry]] = []
        for name, kind, found in self._slots(items, signature):
            merged: list[Entry] = [None] * len(cases)
            for count, (at, heading) in enumerate(found):
                entries = read_column(items, at, heading._replace(name=name), kind, self._words, signature)
                merged = list(map(_either, merged, entries)) if count else entries
                self._report(merged, cases, sheet, rows, at if position is None else position)
            columns.append(merged)
        given = [True] * len(cases)
        for column in columns:
            given = [
                was and type(each) is Datum and each is not NOTHING for was, each in zip(given, column, strict=True)
            ]
        part, filled = Part(signature, sheet, position, cases, list(rows), columns), set(compress(cases, given))  # type: ignore[arg-type]
        part.complete = set(cases)
        part.has_one_list_each = position is None or len(part.complete) == len(set(rows))
        for at in compress(range(len(given)), map(not_, given)):
            case, cells = cases[at], [column[at] for column in columns]
            if NOTHING in cells and set(cells) <= {None, NOTHING}:
                if case in filled:
                    self._fault(
                        case, part.place(at), f"it says that there is no {signature.name}, and the case has some"
                    )
                continue
            part.complete.discard(case)
            if signature.optional and set(cells[-1:] if signature.value else cells) - {None, NOTHING}:
                self._fault(case, part.place(at), f"a row of {signature.name} lacks a value, so it would be left out")
        self._keep(part, given)

    def _slots(
        self, items: Sheet, signature: Signature
    ) -> Iterator[tuple[str, Kind | None, list[tuple[int, Heading]]]]:
        """Each argument and any value, with the columns that give it."""
        kinds, slots = kinds_of(signature), slots_of(signature)
        names = [*signature.parameters, signature.name][: len(kinds)]
        found: dict[str, list[tuple[int, Heading]]] = {name: [] for name in names}
        for at, text in enumerate(items.header):
            if heading := slots.heading(text):
                found[heading.name if heading.name in found else names[-1]].append((at, heading))
            elif text and at != slots.id_position(items.header):
                self._cases.notes.append(f"{items.source}: the column {text:.60} is not part of {signature.name}")
        for name, kind in zip(names, kinds, strict=True):
            if not found[name] and items.lines:
                there = f"{', '.join(items.header):.200}"
                raise InputError(f"{items.source} needs a column {name} for {signature.name}; it has {there}")
            yield name, kind, found[name]

    def _keep_to_policy(self) -> None:
        """What the policy itself says of an input holds for every case."""
        for premise in self._program.facts:
            signature, row, _ = read_fact(self._program.signatures, premise.statement)
            if row is None and (parts := self._parts[signature.name]):
                raise InputError(f"{parts[0].sheet.source}: the policy itself gives all of {signature.name}")


def _bare_id(name: str) -> str:
    """Without what a spreadsheet or a typist adds and drops: capitals, spacing, leading zeros and `.0`."""
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0+$", "", likeness(name))


def _either(one: Entry, other: Entry) -> Entry:
    if isinstance(one, Datum) and isinstance(other, Datum) and one.value != other.value:
        return Bad("two columns give it, with different values")
    return other if one is None or isinstance(other, Bad) else one


def _totalled(program: PolicyProgram) -> list[str]:
    return [atom.predicate for total in program.totals if total.function in ("sum", "count") for atom in atoms(total)]


def _words_of(program: PolicyProgram) -> dict[str, str]:
    """The names that the policy mentions, as they are, and by their loose spelling where just one has it."""
    trees = [
        tree for rules in program.rules.values() for rule in rules for tree in (rule.body, rule.gives, *rule.arguments)
    ]
    kinds = [kind for each in program.signatures.values() for kind in kinds_of(each) if kind and kind.base == "name"]
    found = chain(
        *map(constants, [*trees, *(each.statement for each in program.facts)]), *(kind.members or () for kind in kinds)
    )
    names = dict.fromkeys(each for each in found if isinstance(each, str))
    counts = Counter(map(loosely, names))
    return {loosely(name): name for name in names if counts[loosely(name)] == 1} | {name: name for name in names}
