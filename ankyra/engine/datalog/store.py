"""Tables and their indexes: making room for them, filling them in bulk, and cutting them back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from math import isqrt, prod

from ankyra.engine.datalog.layout import (
    BITS,
    BOX,
    BUCKETS,
    CAPACITY,
    COVERED,
    FACT_COUNT,
    HEADS,
    INTERNED,
    KEY_INDEX,
    LINKS,
    ROWS,
    SIZE,
    USED_BUCKETS,
    WAITING,
)
from ankyra.engine.datalog.machine import ABSORB, CATCH_UP, FLIP_BITS, MEASURE_BOX, TRUNCATE, UNLINK
from ankyra.engine.datalog.memory import Memory
from ankyra.engine.datalog.symbols import Symbols
from ankyra.engine.datalog.tables import Words
from ankyra.logic.conditions import Relation
from ankyra.logic.errors import LimitError

MAX_FACTS = 50_000_000
UNSEALED = INTERNED - 1

# After its arguments, a fact has two more columns: where it came from, and a stamp that orders derivations.
ORIGIN_COLUMNS = 2

FIRST_CAPACITY = 7
# A table this large keeps a bitmap of its keys, if that takes no more than this many bits for each row of capacity.
BITMAP_CAPACITY = 1024
_BITS_PER_ROW = 128
_STEPS_PER_ROW = 3


@dataclass(slots=True, eq=False)
class Table:
    address: int
    arity: int
    width: int
    relation: Relation | None
    indexes: dict[tuple[int, ...], int] = field(default_factory=dict)
    bitmap_length: int = 0


@cache
def _prime_from(number: int) -> int:
    """With a prime number of buckets, evenly spaced keys spread evenly."""
    return next(odd for odd in count(number | 1, 2) if all(odd % factor for factor in range(3, isqrt(odd) + 1, 2)))


class Store:
    def __init__(self) -> None:
        self.memory = Memory()
        self.symbols = Symbols()
        self.relations: dict[Relation, Table] = {}
        self.by_address: dict[int, Table] = {}

    def table(self, relation: Relation) -> Table:
        if (table := self.relations.get(relation)) is None:
            table = self.relations[relation] = self.new_table(relation.arity, ORIGIN_COLUMNS, relation)
        return table

    def new_table(self, arity: int, payload: int, relation: Relation | None = None) -> Table:
        """With no relation, it is an aggregate's working table."""
        width = arity + payload
        rows = self._allocate((FIRST_CAPACITY + 1) * width)
        descriptor = [arity, width, 0, FIRST_CAPACITY, rows, 0, int(relation is not None), UNSEALED, 0, 0]
        table = Table(self.memory.emit(descriptor + [0, 0] * arity), arity, width, relation)
        self.by_address[table.address] = table
        key_index = self.index(table, tuple(range(arity)))
        self.memory.code[table.address + KEY_INDEX] = key_index
        return table

    def index(self, table: Table, columns: tuple[int, ...]) -> int:
        if (index := table.indexes.get(columns)) is None:
            capacity = self.memory.code[table.address + CAPACITY]
            buckets = _prime_from(capacity)
            heads = self._allocate(buckets + capacity + 1)
            index = self.memory.emit([table.address, heads, buckets, heads + buckets, 0, 0, len(columns), *columns])
            table.indexes[columns] = index
        return index

    def size(self, table: Table) -> int:
        size: int = self.memory.code[table.address + SIZE]
        return size

    def row(self, table: Table, number: int) -> list[int]:
        start = self.memory.code[table.address + ROWS] + number * table.width
        return list(self.memory.cells[start : start + table.width])

    def cells_of(self, table: Table) -> Words:
        """The rows, one after another."""
        start = self.memory.code[table.address + ROWS] + table.width
        return self.memory.read(start, self.size(table) * table.width)

    def rows_per_key(self, table: Table, columns: tuple[int, ...]) -> float:
        """An estimate: measured where an index has seen the rows, and otherwise as if the columns were alike."""
        code, size = self.memory.code, self.size(table)
        if len(columns) == table.arity:
            return min(size, 0.5)
        if (index := table.indexes.get(columns)) and 2 * code[index + COVERED] > size:
            return float(code[index + COVERED] / code[index + USED_BUCKETS])
        return float(size ** (1 - len(columns) / table.arity))

    def append(self, table: Table, cells: Sequence[int] | Words) -> None:
        """Adds whole rows, given one after another as a list or a flat array. Rows already there are skipped."""
        added = len(cells) // table.width
        self.memory.expect(added * _STEPS_PER_ROW)
        if not (self.memory.is_compiled or isinstance(cells, list)):
            cells = cells.tolist()  # type: ignore[union-attr]
        last_row = self.size(table) + added
        grows = last_row > self.memory.code[table.address + CAPACITY]
        if grows:
            self._enlarge(table, last_row)
        self.memory.write(self.memory.code[table.address + ROWS] + (self.size(table) + 1) * table.width, cells)
        if grows:
            self._choose_bitmap(table, last_row)
        self.memory.maintain(ABSORB, table.address, added)

    def grow(self, table: Table) -> None:
        self._enlarge(table, self.memory.code[table.address + CAPACITY] + 1)
        self._choose_bitmap(table, self.size(table))

    def truncate(self, table: Table, size: int) -> None:
        self.memory.code[table.address + WAITING] = 0
        if size < self.size(table):
            for index in table.indexes.values():
                self.memory.maintain(UNLINK, index, size)
            self.memory.maintain(TRUNCATE, table.address, size)

    def _enlarge(self, table: Table, needed: int) -> None:
        """A join may be under way. Its cursors are row numbers, and stay valid once the chains are rebuilt."""
        memory, size = self.memory, self.size(table)
        room = MAX_FACTS - (memory.code[FACT_COUNT] - size if table.relation else 0)
        if needed > room:
            raise LimitError(f"there are {MAX_FACTS:,} facts, and {table.relation or 'an aggregate'} is still growing")
        capacity = min(max(needed, size * (4 if size < 1 << 20 else 2)), room)
        buckets = _prime_from(capacity)
        rows = self._allocate((capacity + 1) * table.width + len(table.indexes) * (buckets + capacity + 1))
        code = memory.code
        memory.write(rows + table.width, self.cells_of(table))
        code[table.address + ROWS], code[table.address + CAPACITY] = rows, capacity
        heads = rows + (capacity + 1) * table.width
        for index in table.indexes.values():
            covered = code[index + COVERED]
            code[index + HEADS], code[index + BUCKETS], code[index + LINKS] = heads, buckets, heads + buckets
            code[index + COVERED] = code[index + USED_BUCKETS] = 0
            memory.maintain(CATCH_UP, index, covered)
            heads += buckets + capacity + 1

    def _choose_bitmap(self, table: Table, last_row: int) -> None:
        code = self.memory.code
        capacity = code[table.address + CAPACITY]
        code[table.address + BITS] = table.bitmap_length = 0
        if capacity < BITMAP_CAPACITY:
            return
        self.memory.maintain(MEASURE_BOX, table.address, last_row)
        volume = prod(code[table.address + BOX + 2 * column + 1] for column in range(table.arity))
        if volume <= capacity * _BITS_PER_ROW:
            code[table.address + BITS] = self._allocate(volume // 32 + 1, table, last_row)
            table.bitmap_length = volume // 32 + 1
            self.memory.maintain(FLIP_BITS, table.address, 0)

    def _allocate(self, length: int, filling: Table | None = None, last_row: int = 0) -> int:
        """`filling` is a table with rows written past its end, up to `last_row`."""
        if not self.memory.has_room(length):
            code, blocks = self.memory.code, []
            for table in self.by_address.values():
                capacity = code[table.address + CAPACITY]
                used = last_row if table is filling else self.size(table)
                blocks.append((table.address + ROWS, (capacity + 1) * table.width, (used + 1) * table.width))
                if table.bitmap_length:
                    blocks.append((table.address + BITS, table.bitmap_length, table.bitmap_length))
                for index in table.indexes.values():
                    buckets, covered = code[index + BUCKETS], code[index + COVERED]
                    blocks += [
                        (index + HEADS, buckets, covered and buckets),
                        (index + LINKS, capacity + 1, covered + 1),
                    ]
            self.memory.repack(blocks, length)
        return self.memory.allocate(length)
