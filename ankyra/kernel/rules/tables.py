"""Sets of facts, and the claim that a set is complete for some patterns."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ankyra.logic.conditions import Relation, Row
from ankyra.logic.errors import ProofError
from ankyra.logic.proof import Pattern
from ankyra.logic.values import row_key


class Rows(Protocol):
    def matching(self, relation: Relation, pattern: Pattern) -> Sequence[Row]: ...


def _given_columns(pattern: Pattern) -> tuple[int, ...]:
    return tuple([column for column, value in enumerate(pattern) if value is not None])


def _blanked(row: Pattern, kept: tuple[int, ...]) -> Pattern:
    return tuple([value if column in kept else None for column, value in enumerate(row)])


class Facts:
    def __init__(self, facts: Iterable[tuple[Relation, Row]] = ()) -> None:
        self.rows: dict[Relation, dict[Row, None]] = {}
        self._indexes: dict[Relation, dict[tuple[int, ...], dict[Pattern, list[Row]]]] = {}
        for relation, row in facts:
            self.add(relation, row)

    def add(self, relation: Relation, row: Row) -> None:
        rows = self.rows.setdefault(relation, {})
        if row not in rows:
            rows[row] = None
            for columns, index in self._indexes.get(relation, {}).items():
                index.setdefault(_blanked(row, columns), []).append(row)

    def matching(self, relation: Relation, pattern: Pattern) -> Sequence[Row]:
        rows = self.rows.get(relation, {})
        if None not in pattern:
            return [pattern] if pattern in rows else []  # type: ignore[list-item]
        columns, indexes = _given_columns(pattern), self._indexes.setdefault(relation, {})
        if columns not in indexes:
            indexes[columns] = {}
            for row in rows:
                indexes[columns].setdefault(_blanked(row, columns), []).append(row)
        return indexes[columns].get(pattern, [])


class Tables:
    """The derived facts. They answer only for patterns on which they are claimed to be complete."""

    def __init__(self) -> None:
        self.facts = Facts()
        self.patterns: list[tuple[Relation, Pattern]] = []
        self._claimed: dict[Relation, dict[tuple[int, ...], set[Pattern]]] = {}
        self._answers: dict[tuple[Relation, Pattern], Sequence[Row]] = {}

    def claim(self, relation: Relation, pattern: Pattern) -> None:
        self.patterns.append((relation, pattern))
        self._claimed.setdefault(relation, {}).setdefault(_given_columns(pattern), set()).add(pattern)

    def unclaimed(self, relation: Relation, pattern: Pattern) -> None:
        raise ProofError(f"the proof relies on all the facts of {relation} that fit {pattern}, and does not list them")

    def matching(self, relation: Relation, pattern: Pattern) -> Sequence[Row]:
        if (rows := self._answers.get((relation, pattern))) is None:
            claims = self._claimed.get(relation, {}).items()
            if not any(_blanked(pattern, columns) in claimed for columns, claimed in claims):
                self.unclaimed(relation, pattern)
            # Sorted, so that which patterns a check reaches does not depend on the order of the steps.
            rows = self.facts.matching(relation, pattern)
            rows = sorted(rows, key=row_key) if len(rows) > 1 else rows
            self._answers[relation, pattern] = rows
        return rows


class Union:
    def __init__(self, *sources: Rows) -> None:
        self._sources = sources

    def matching(self, relation: Relation, pattern: Pattern) -> Sequence[Row]:
        return [row for source in self._sources for row in source.matching(relation, pattern)]
