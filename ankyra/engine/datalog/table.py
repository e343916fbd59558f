"""A relation's rows in plain Python, with the indexes that joins have asked for."""

from operator import itemgetter
from typing import Any

from ankyra.logic.conditions import Row


class Table:
    """The rows, oldest first, each with how it was derived. Rows up to `settled` have met every clause."""

    __slots__ = ("_indexes", "origins", "rows", "settled")

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.origins: dict[Row, Any] = {}
        self.settled = 0
        self._indexes: dict[tuple[int, ...], list[Any]] = {}

    def after(self, size: int) -> "Table":
        """The later rows, without their origins."""
        later = Table()
        later.rows = self.rows[size:]
        return later

    def index(self, columns: tuple[int, ...]) -> dict[Any, list[Row]]:
        """The key is a column's value, or a tuple if there are several columns."""
        if (entry := self._indexes.get(columns)) is None:
            entry = self._indexes[columns] = [{}, itemgetter(*columns), 0]
        index: dict[Any, list[Row]] = entry[0]
        _, key, covered = entry
        if covered < len(self.rows):
            for row in self.rows[covered:]:
                if (found := key(row)) in index:
                    index[found].append(row)
                else:
                    index[found] = [row]
            entry[2] = len(self.rows)
        return index

    def truncate(self, size: int) -> None:
        for entry in self._indexes.values():
            index, key, covered = entry
            for row in self.rows[size:covered]:
                index[key(row)].pop()
            entry[2] = min(size, covered)
        for row in self.rows[size:]:
            del self.origins[row]
        del self.rows[size:]
