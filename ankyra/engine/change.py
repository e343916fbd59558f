"""What a change to a Reasoner did to its facts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ankyra.engine.data import Batch
from ankyra.engine.datalog.clauses import CONTRADICTION
from ankyra.engine.datalog.evaluator import Rows, as_values
from ankyra.logic.conditions import Relation, Row

_FEW_ROWS = 500


@dataclass(frozen=True)
class Change:
    """The facts that now hold and did not, and the reverse, by relation. Added and retracted ones are among them."""

    appeared: dict[str, list[Row]]
    vanished: dict[str, list[Row]]


def net_change(differences: Iterable[tuple[Relation, Rows, Rows]], arities: dict[str, tuple[int, ...]]) -> Change:
    """Takes the rows that were added and removed, of which some may be both."""
    change = Change({}, {})
    for relation, added, removed in differences:
        if relation != CONTRADICTION:
            name = str(relation) if arities[relation.predicate][1:] else str(relation).rpartition("/")[0]
            for side, rows in zip((change.appeared, change.vanished), _apart(added, removed), strict=True):
                if rows:
                    side[name] = rows
    return change


def _apart(one: Rows, other: Rows) -> tuple[list[Row], list[Row]]:
    if isinstance(one, Batch) and isinstance(other, Batch) and min(one.size, other.size) > _FEW_ROWS:
        return _apart_by_codes(one, other)
    these, those = dict.fromkeys(as_values(one)), dict.fromkeys(as_values(other))
    return [row for row in these if row not in those], [row for row in those if row not in these]


def _apart_by_codes(one: Batch, other: Batch) -> tuple[list[Row], list[Row]]:
    """Rows that stay are never turned into values."""
    import numpy as np

    keys = np.zeros(one.size + other.size, np.int64)
    for position, parts in enumerate(zip(one.columns, other.columns, strict=True)):
        # Two codes fill a word, so with more the rows so far are numbered first.
        keys = np.unique(keys, return_inverse=True)[1] if position > 1 else keys
        keys = keys << 32 | np.concatenate(parts).view(np.uint32)
    these, those = keys[: one.size], keys[one.size :]

    def among(values: Any, ordered: Any) -> Any:
        if not len(ordered):
            return np.zeros(len(values), bool)
        return ordered.take(ordered.searchsorted(values), mode="clip") == values

    def only(batch: Batch, own: Any, others: Any) -> list[Row]:
        # Searching is quick when the values are in order, or those searched are few.
        ordered = np.sort(own)
        kept = np.flatnonzero(among(own, ordered[~among(ordered, np.sort(others))]))
        return replace(batch, size=len(kept), columns=[column[kept] for column in batch.columns]).rows()

    return only(one, these, those), only(other, those, these)
