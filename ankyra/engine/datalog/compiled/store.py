"""Tables and their indexes: making room for them, and choosing how each index is laid out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from math import prod
from typing import NamedTuple

import numpy as np

from ankyra.engine.datalog.blocks import zeroed
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.memory import PAGE_CELLS, Array, Memory
from ankyra.logic.conditions import Relation
from ankyra.logic.errors import LimitError

MAX_FACTS = 50_000_000

# An index is a bitmap, or addresses its slots directly, while that takes at most this many bits or slots for each row.
BITS_PER_ROW, SLOTS_PER_ROW = 128, 4
SMALL_BOX = 4096
# Room for rows costs nothing until it is used, so it grows in large steps, and a large table is copied only once.
GROWTH, _LAST_COPY = 8, 1 << 20
# A hash table of such a length that fills up is likely to do so again, and is cheap to make too large.
_HURRIED_LENGTHS = range(1 << 15, 1 << 19)
_SAMPLE = np.random.default_rng(0).random(1024)
_EMPTY_BOUNDS = [L.WIDE, -L.WIDE]
_NOTHING = np.zeros(2, np.int32)

Columns = tuple[int, ...]
Box = list[tuple[int, int]]


@dataclass(slots=True, eq=False)
class Table:
    """With no relation, it is a working table. `guard` is the bitmap that stands in for the key's index, if dense."""

    address: int
    width: int
    relation: Relation | None
    key: Columns | None
    indexes: dict[Columns, int] = field(default_factory=dict)
    bitmap: int = 0
    expected: int = 0
    was_given_rows: bool = False
    # A column, and how many of the first rows are known to differ in it.
    distinct: tuple[int, int] = (0, 0)
    gone: "Table | None" = None
    # Words that hold plans, each with the size at which that plan is out of date.
    plans: list[tuple[int, int]] = field(default_factory=list)
    bands: list[int] = field(default_factory=list)
    estimates: dict[Columns, tuple[int, float]] = field(default_factory=dict)


class Contents(NamedTuple):
    """What a table holds: its descriptor, its block and the rows in it. Indexes are let go, and their memory reused."""

    words: Array
    block: Array
    rows: Array


class Store:
    def __init__(self) -> None:
        self.memory = Memory()
        self.relations: dict[Relation, Table] = {}
        self.by_address: dict[int, Table] = {}
        self.is_sealed = False
        self._columns: dict[int, Columns] = {}

    def table(self, relation: Relation) -> Table:
        if (table := self.relations.get(relation)) is None:
            table = self.relations[relation] = self.new_table(relation.arity + 1, relation.arity, relation)
        return table

    def gone(self, table: Table) -> Table:
        """The table's removed rows, each with its stamp and its number."""
        if table.gone is None:
            table.gone = self.new_table(table.width + 1, None)
            self.memory.code[table.address + L.GONE] = table.gone.address
        return table.gone

    def new_table(self, width: int, key_length: int | None, relation: Relation | None = None) -> Table:
        sealed = 0 if self.is_sealed else L.MAX_ROWS
        address = self.memory.emit([width, 0, 0, sealed, 0, 0, 0, 0, 0, 0, 0, *_EMPTY_BOUNDS * width])
        table = Table(address, width, relation, None if key_length is None else tuple(range(key_length)))
        self.by_address[address] = table
        self.memory.attach(address + L.ROWS, np.zeros(width, np.int32))
        if table.key is not None:
            guard = self.index(table, table.key)
            self.memory.code[address + L.GUARD] = guard
        return table

    def index(self, table: Table, columns: Columns) -> int:
        if (index := table.indexes.get(columns)) is None:
            index = table.indexes[columns] = self._new_index(table, columns, L.HASHED)
            self.memory.attach(
                index + L.LINKS, zeroed(self.memory.code[table.address + L.CAPACITY] + 1, self.size(table))
            )
        return index

    def _new_index(self, table: Table, columns: Columns, kind: int) -> int:
        """It has no slots, so the machine asks for them when it first needs the index."""
        is_key, earlier = columns == table.key and kind != L.BITMAP, self.memory.code[table.address + L.FIRST_INDEX]
        keys = [word for column in columns for word in (column, 0, 0)]
        index = self.memory.emit([table.address, kind, 0, 0, 0, 0, 0, 0, is_key, earlier, len(columns), *keys])
        self.memory.code[table.address + L.FIRST_INDEX] = index
        self._columns[index] = columns
        return index

    def seal(self, is_sealed: bool) -> None:
        """While the tables are sealed, their new rows count as supposed."""
        if is_sealed != self.is_sealed:
            self.is_sealed, code = is_sealed, self.memory.code
            for table in self.relations.values():
                code[table.address + L.SEALED] = code[table.address + L.SIZE] if is_sealed else L.MAX_ROWS

    def size(self, table: Table) -> int:
        """With the removed rows."""
        size: int = self.memory.code[table.address + L.SIZE]
        return size

    def count(self, table: Table) -> int:
        return self.size(table) - int(self.memory.code[table.address + L.DEAD])

    def rows(self, table: Table) -> Array:
        """A view, with the removed rows."""
        cells = self.memory.blocks[table.address + L.ROWS]
        return cells[table.width : (self.size(table) + 1) * table.width].reshape(-1, table.width)

    def rows_per_key(self, table: Table, columns: Columns) -> float:
        """How many rows share a row's key, on average, going by a sample. Common keys weigh more, as in a join."""
        size = self.size(table)
        if columns == table.key or size <= 1:
            return min(size, 0.5)
        if not columns:
            return size
        measured_at, estimate = table.estimates.get(columns, (0, 0.0))
        if not measured_at // 2 < size < 2 * measured_at:
            # One row from each of as many equal stretches, so that none is taken twice.
            taken = min(size, len(_SAMPLE))
            sample = self.rows(table)[((np.arange(taken) + _SAMPLE[:taken]) * (size / taken)).astype(int) % size]
            keys = np.zeros(taken, np.int64)
            for column in columns:
                keys = keys * 0x1_0000_0001B3 + sample[:, column]
            counts = np.unique(keys, return_counts=True)[1]
            estimate = 1 + float(counts @ (counts - 1)) / taken * (size - 1) / (taken - 1)
            table.estimates[columns] = size, estimate
        return estimate

    def numbers_rows(self, table: Table, column: int) -> bool:
        """Whether no two rows agree in the column, as far as that is known or quick to see."""
        if (size := self.size(table)) <= len(_SAMPLE):
            return len(np.unique(self.rows(table)[:, column])) == size
        return table.distinct[0] == column and size <= table.distinct[1]

    def unindexed(self, table: Table, columns: Columns) -> int:
        """How many rows an index on the columns would have to take in before it could be used."""
        if columns == table.key or not columns:
            return 0
        return self.size(table) - (self.memory.code[index + L.COVERED] if (index := table.indexes.get(columns)) else 0)

    def make_room(self, table: Table, more: int) -> None:
        """A join may be under way. Its cursors are row numbers, and the links that they follow are kept."""
        memory, size = self.memory, self.size(table)
        if size + more <= memory.code[table.address + L.CAPACITY]:
            return
        if size + more > L.MAX_ROWS:
            raise LimitError(f"{table.relation or 'a working table'} has more than {L.MAX_ROWS:,} rows")
        capacity = min(max(GROWTH * size, 2 * max(size + more, table.expected)), L.MAX_ROWS)
        capacity = L.MAX_ROWS if size > _LAST_COPY else capacity
        coming = max(more, table.expected - size)
        for index in table.indexes.values():
            has_links = not memory.code[index + L.IS_KEY] or memory.code[table.address + L.DEAD]
            self._move(index + L.LINKS, capacity + 1, size + 1 if has_links else 0, 0)
        self._move(table.address + L.ROWS, (capacity + 1) * table.width, (size + 1) * table.width, coming * table.width)
        memory.code[table.address + L.CAPACITY] = capacity

    def _move(self, word: int, length: int, used: int, coming: int) -> None:
        self.memory.move(word, zeroed(length, used + coming), used)

    def review_plans(self, table: Table) -> None:
        """Drops the plans that were made when the table was much smaller."""
        size = self.size(table)
        for threshold, word in table.plans:
            if size >= threshold:
                self.memory.code[word] = 0
        table.plans = [watch for watch in table.plans if size < watch[0]]

    def bounds(self, table: Table) -> list[tuple[int, int]]:
        code, box = self.memory.code, table.address + L.BOX
        return [(code[word], code[word + 1]) for word in range(box, box + 2 * (table.width - 1), 2)]

    def expect(self, table: Table, size: int, bounds: list[tuple[int, int]]) -> None:
        """Says how large the table is about to grow, and each column's least and greatest value, to spare it steps."""
        code, table.expected = self.memory.code, size
        for word, (least, greatest) in zip(count(table.address + L.BOX, 2), bounds):
            code[word], code[word + 1] = min(code[word], least), max(code[word + 1], greatest)

    def refit(self, index: int, more: int) -> None:
        """Gives an index empty slots that suit its table, with `more` rows to come. The machine fills them."""
        code, columns = self.memory.code, self._columns[index]
        table = self.by_address[code[index + L.TABLE]]
        rows, used, covered = (
            max(self.size(table) + more, table.expected),
            code[index + L.USED],
            code[index + L.COVERED],
        )
        box = self._box(table, index) if table.relation else None
        volume = prod(span for _, span in box) if box is not None else L.UNKNOWN
        is_guard = index == code[table.address + L.GUARD]
        if is_guard and table.key is not None:
            # The key's index is built again if something wants a row's number.
            index = table.indexes[table.key]
            self._release(index)
            if volume <= BITS_PER_ROW * max(rows, SMALL_BOX // 8):
                table.bitmap = table.bitmap or self._new_index(table, columns, L.BITMAP)
                self._lay_out(table.bitmap, L.BITMAP, volume, box)
                self.memory.code[table.address + L.GUARD] = table.bitmap
                return
            if table.bitmap:
                self._release(table.bitmap)
            code[table.address + L.GUARD] = index
        elif volume <= max(SLOTS_PER_ROW * rows, SMALL_BOX):
            self._lay_out(index, L.DIRECT, volume, box)
            return
        if columns == table.key:
            keys = rows
        elif covered:
            keys = min(rows, max(rows * used // covered, 2 * used))
        else:
            keys = int(rows / max(self.rows_per_key(table, columns), 1))
        length = 1 << int((keys + min(rows, L.BATCH) + 1) / L.MOST_LOAD).bit_length()
        self._lay_out(index, L.HASHED, 2 * length if covered and length in _HURRIED_LENGTHS else length, None)

    def _box(self, table: Table, index: int) -> Box:
        """Each key column's least value and span, with room to spare: much on a side where it has just run out."""
        code, box = self.memory.code, []
        for position, column in enumerate(self._columns[index]):
            least, greatest = code[table.address + L.BOX + 2 * column], code[table.address + L.BOX + 2 * column + 1]
            key, span = index + L.KEYS + position * L.KEY_WIDTH, max(greatest - least + 1, 1)
            start, length = code[key + L.LEAST], code[key + L.SPAN]
            below = span if length and least < start else span // 32
            above = span if length and greatest >= start + length else span // 32
            box.append((least - below, below + span + above))
        return box

    def _release(self, index: int) -> None:
        code = self.memory.code
        code[index + L.KIND] = L.HASHED
        code[index + L.LENGTH] = code[index + L.COVERED] = code[index + L.USED] = 0
        for position in range(len(self._columns[index])):
            code[index + L.KEYS + position * L.KEY_WIDTH + L.SPAN] = 0
        self.memory.attach(index + L.SLOTS, _NOTHING)

    def _lay_out(self, index: int, kind: int, length: int, box: Box | None) -> None:
        self._release(index)
        cells = length if kind == L.HASHED else length + 1 if kind == L.DIRECT else length // 32 + 1
        self.memory.attach(index + L.SLOTS, slots := zeroed(cells, cells))
        if kind == L.HASHED:
            # A page that is read before it is written faults twice.
            slots[::PAGE_CELLS] = 0
        code = self.memory.code
        code[index + L.SHIFT] = 64 - length.bit_length() if kind == L.HASHED else 0 if kind == L.DIRECT else 5
        for position, (least, span) in enumerate(box or ()):
            key = index + L.KEYS + position * L.KEY_WIDTH
            code[key + L.LEAST], code[key + L.SPAN] = least, span
        code[index + L.KIND], code[index + L.LENGTH] = kind, length

    def _all_indexes(self, table: Table) -> Iterator[int]:
        yield from table.indexes.values()
        if table.bitmap:
            yield table.bitmap

    def contents(self, table: Table) -> Contents:
        words = self.memory.words[table.address :][: L.BOX + 2 * table.width].copy()
        return Contents(words, self.memory.blocks[table.address + L.ROWS], self.rows(table))

    def restore(self, table: Table, contents: Contents) -> None:
        memory, first_index = self.memory, self.memory.code[table.address + L.FIRST_INDEX]
        memory.words[table.address :][: len(contents.words)] = contents.words
        memory.attach(table.address + L.ROWS, contents.block)
        memory.code[table.address + L.FIRST_INDEX], table.expected = first_index, 0
        self._start_indexes_again(table)
        for index in table.indexes.values():
            memory.attach(index + L.LINKS, zeroed(memory.code[table.address + L.CAPACITY] + 1, 0))

    def _start_indexes_again(self, table: Table) -> None:
        for index in self._all_indexes(table):
            self._release(index)
        if table.key is not None:
            self.memory.code[table.address + L.GUARD] = table.indexes[table.key]
        self.forget_past(table, 0)

    def forget_past(self, table: Table, size: int) -> None:
        """Drops what is known of the rows past this size: that they differ, and the bands that hold them."""
        table.distinct = table.distinct[0], min(table.distinct[1], size)
        for band in table.bands:
            if self.memory.code[band + L.SORTED] > size:
                self.memory.code[band + L.SORTED] = 0

    def replace_rows(self, table: Table, rows: Array | None, expected: int = 0) -> None:
        """Leaves the table with just these living rows, or with none, in new blocks. Its indexes start again."""
        code = self.memory.code
        self._start_indexes_again(table)
        for word in (L.SIZE, L.SETTLED, L.CAPACITY, L.DEAD, L.WASTE):
            code[table.address + word] = 0
        table.expected = expected
        self.make_room(table, 1 if rows is None else len(rows) + 1)
        if rows is None:
            self.memory.words[table.address + L.BOX :][: 2 * table.width] = _EMPTY_BOUNDS * table.width
        else:
            code[table.address + L.SIZE] = code[table.address + L.SETTLED] = len(rows)
            self.rows(table)[:] = rows
