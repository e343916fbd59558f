"""What a change to a Reasoner did to its facts."""

from collections.abc import Iterable
from dataclasses import dataclass

from ankyra.engine.datalog.clauses import CONTRADICTION
from ankyra.engine.datalog.evaluator import Rows, as_values
from ankyra.logic.conditions import Relation, Row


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
    these, those = dict.fromkeys(as_values(one)), dict.fromkeys(as_values(other))
    return [row for row in these if row not in those], [row for row in those if row not in these]
