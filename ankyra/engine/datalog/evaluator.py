"""What a database asks of an evaluator, which holds the facts and closes them under clauses."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from ankyra.engine.data.batch import Batch
from ankyra.engine.datalog.clauses import Clause, Kind, Strata
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.proof import Pattern
from ankyra.logic.values import UndefinedError

# Rows as values, or as columns of codes. An evaluator takes either, and gives whichever it holds.
Rows: TypeAlias = Collection[Row] | Batch


class Fact(NamedTuple):
    relation: Relation
    row: Row


class Support(NamedTuple):
    """A clause, and the facts from which it gives another. Following supports never leads in a circle."""

    clause: Clause
    uses: list[Fact]


class StartAfresh(Exception):
    """The change would cost more in place than closing the given facts again."""


class Outgrown(Exception):
    """The work is too large for plain Python."""


def as_values(rows: Rows) -> Collection[Row]:
    return rows.rows() if isinstance(rows, Batch) else rows


def as_batch(rows: Rows, arity: int, symbols: Symbols) -> Batch:
    if isinstance(rows, Batch):
        return rows
    return Batch(symbols, arity, len(rows), [[symbols.encode(row[at]) for row in rows] for at in range(arity)])


def size_of(rows: Rows) -> int:
    return rows.size if isinstance(rows, Batch) else len(rows)


class Evaluator(Protocol):
    """After any exception, it must be undone to a mark before it is used again."""

    deadline: Deadline
    # For each clause, the first undefined operation that running it met.
    faults: dict[Clause, UndefinedError]

    def take(self, relation: Relation, rows: Rows) -> None:
        """Takes given facts away. Between two closings, all taking comes before any giving."""

    def give(self, relation: Relation, rows: Rows) -> None: ...

    def close(self, strata: Strata) -> None:
        """Makes the derived facts those that these clauses give from the given ones."""

    def extend(self, facts: Sequence[Fact], kinds: tuple[Kind, ...]) -> None:
        """Adds the facts and what clauses of these kinds give from them. Nothing is taken back."""

    def seal(self) -> None:
        """Whatever is added from now on counts as supposed: absences and aggregates do not see it."""

    def mark(self) -> Any: ...

    def undo(self, mark: Any) -> None: ...

    def tidy(self) -> None:
        """Frees what only an undo could need. No earlier mark may be used afterwards."""

    def relations(self) -> Iterable[Relation]: ...

    def count(self, relation: Relation) -> int: ...

    def rows(self, relation: Relation, only_given: bool = False) -> Rows: ...

    def since(self, mark: Any) -> Iterable[tuple[Relation, Rows, Rows]]:
        """The rows added and the rows removed. A row may be in both."""

    def find(self, relation: Relation, pattern: Pattern, supposed: bool) -> Sequence[Row]:
        """The rows that fit the pattern: with those that rest on suppositions, or without."""

    def support(self, fact: Fact) -> Support | None:
        """None for a fact that was given or supposed."""
