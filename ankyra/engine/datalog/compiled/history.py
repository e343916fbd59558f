"""Earlier states of the tables: going back to one, and saying how the present differs from it.

A table only grows, and lists its removed rows in another, so its size and that list's say what it held. A table that
is derived again is first set aside whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.compiled.runner import Runner
from ankyra.engine.datalog.compiled.store import Contents, Table
from ankyra.logic.conditions import Relation

# A table is compacted when this many of its rows are removed, and they are half of it or have cost as much.
LEAST_TO_COMPACT = 256
_WASTE_PER_ROW = 16


class Moment(NamedTuple):
    sizes: Array
    set_aside: int


def living(rows: Array) -> Array:
    return rows.take(np.flatnonzero(rows[:, -1] > 0), axis=0)


def given(rows: Array) -> Array:
    return rows.take(np.flatnonzero(rows[:, -1] == 1), axis=0)


class History:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._store, self._memory = runner, runner.store, runner.memory
        self._set_aside: list[tuple[Table, Contents]] = []

    def now(self) -> Moment:
        return Moment(self._memory.words[self._runner.tables() + L.SIZE], len(self._set_aside))

    def keep_only_given(self, table: Table) -> None:
        """The table expects to grow back to about its size."""
        store = self._store
        count, bounds, rows = store.count(table), store.bounds(table), store.rows(table)
        rows = given(rows if table.was_given_rows else rows[:0])
        for each, kept in ((table, rows), (store.gone(table), None)):
            self._set_aside.append((each, store.contents(each)))
            store.replace_rows(each, kept, count if each is table else 0)
        store.expect(table, count, bounds)

    def _sizes_at(self, moment: Moment) -> Array:
        sizes = np.zeros(len(self._runner.tables()), np.int64)
        sizes[: len(moment.sizes)] = moment.sizes
        return sizes

    def _grown(self, moment: Moment) -> dict[Table, int]:
        """The tables that have more rows than they had, with how many they had."""
        tables, sizes = self._runner.tables(), self._sizes_at(moment)
        grown = np.flatnonzero(self._memory.words[tables + L.SIZE] > sizes).tolist()
        return {self._store.by_address[int(tables[position])]: int(sizes[position]) for position in grown}

    def go_back(self, moment: Moment) -> None:
        while len(self._set_aside) > moment.set_aside:
            self._store.restore(*self._set_aside.pop())
        grown = self._grown(moment)
        for table in self._store.relations.values() if grown else ():
            if table in grown:
                self._runner.truncate(table, grown[table])
            if table.gone in grown:
                self._runner.perform(L.REVIVE, table, grown[table.gone])
                self._runner.truncate(table.gone, grown[table.gone])

    def since(self, moment: Moment) -> Iterator[tuple[Relation, Array, Array]]:
        """The rows that were added, and those that were removed."""
        store, grown = self._store, self._grown(moment)
        earlier = {table: contents.rows for table, contents in reversed(self._set_aside[moment.set_aside :])}
        sizes = dict(zip(store.by_address.values(), self._sizes_at(moment).tolist(), strict=True))
        for relation, table in store.relations.items():
            if table in grown or table.gone in grown or table in earlier:
                rows, size, listing = store.rows(table), sizes[table], store.gone(table)
                gone = (earlier[listing] if listing in earlier else store.rows(listing))[sizes.get(listing, 0) :]
                gone = gone[gone[:, -1] <= size, : table.width]
                if table in earlier:
                    yield relation, living(rows), np.concatenate([living(earlier[table][:size]), gone])
                else:
                    yield relation, living(rows[size:]), gone

    def forget(self) -> None:
        self._set_aside.clear()
        code, tables = self._memory.code, self._runner.tables()
        for address in tables[self._memory.words[tables + L.DEAD] >= LEAST_TO_COMPACT].tolist():
            table, size = self._store.by_address[address], code[address + L.SIZE]
            if table.gone and (2 * code[address + L.DEAD] > size or code[address + L.WASTE] > _WASTE_PER_ROW * size):
                self._store.replace_rows(table, living(self._store.rows(table)))
                self._store.replace_rows(table.gone, None)
