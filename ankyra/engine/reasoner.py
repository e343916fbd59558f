"""The Datalog engine as a library: rules once, rows in bulk, and a proof of any fact on demand."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from ankyra.engine.data import Batch, encode_file, encode_rows
from ankyra.engine.datalog.database import LOADED, Database
from ankyra.engine.datalog.prover import close, prove
from ankyra.engine.datalog.store import Table
from ankyra.engine.routing import DEFAULT_TIMEOUT, warn, within_limits
from ankyra.logic.collector import collector_paused
from ankyra.logic.conditions import THING, Relation, Row, lookups
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, UnsupportedError
from ankyra.logic.problem import Premise, Problem, meaning_of
from ankyra.logic.program import Program, describe
from ankyra.logic.reading import Reader
from ankyra.logic.syntax import TRUE, Closed, Complete, Question
from ankyra.result import Result


class Reasoner:
    """Rules run when an answer is first wanted. `timeout` is the seconds that each call has; None is no limit."""

    @collector_paused()
    def __init__(
        self, source: str, syntax: str = "datalog", logic: str = "auto", timeout: float | None = DEFAULT_TIMEOUT
    ) -> None:
        reader = Reader(syntax)
        self._open(reader.theory([(source, None)]).premises, reader, logic, timeout)

    @classmethod
    def of_theory(cls, premises: tuple[Premise, ...], reader: Reader, logic: str, timeout: float | None) -> "Reasoner":
        reasoner = cls.__new__(cls)
        reasoner._open(premises, reader, logic, timeout)
        return reasoner

    def _open(self, premises: tuple[Premise, ...], reader: Reader, logic: str, timeout: float | None) -> None:
        Deadline(timeout)
        self._timeout, self._reader, self._premises = timeout, reader, premises
        self._program = program = Program(self._premises, self._reader.syntax, meaning_of(logic))
        program.require_support(TRUE)
        mentioned = [*program.facts, *program.dependencies]
        for rule in program.rules:
            conditions = [lookup.relation for lookup, _ in lookups(rule.body)]
            mentioned += conditions
            if THING in conditions:
                raise UnsupportedError(
                    f"in a Reasoner, a condition must bind each variable of {describe(self._premises[rule.premise])}"
                )
        mentioned += [
            Relation(s.predicate, s.arity) for p in self._premises if isinstance(s := p.statement, Closed | Complete)
        ]
        self._relations = dict.fromkeys(Relation(*relation[:2]) for relation in mentioned)
        self._supplied: set[Relation] = set()
        self._definitions_checked = False
        self._database = Database(program)

    def add(self, relation: str, rows: Any) -> None:
        """Adds tuples, or a 2-D array, as facts. If any row is refused, none is added."""
        symbols = self._database.store.symbols
        self._insert("add to", relation, lambda arities: encode_rows(rows, arities, symbols))

    def load(self, relation: str, path: str | os.PathLike[str]) -> None:
        """As `add`, from a .csv, .tsv, .facts or .parquet file."""
        symbols = self._database.store.symbols
        self._insert("load", relation, lambda arities: encode_file(path, arities, symbols, self._reader.syntax))

    def _insert(self, verb: str, name: str, encode: Callable[[list[int]], Batch]) -> None:
        try:
            batch = encode([relation.arity for relation in self._named(name)])
            found = self._relation(name, batch.arity)
        except InputError as error:
            raise InputError(f"cannot {verb} {name}: {error}") from None
        width = found.arity + 2
        cells: Any = [0] * (width * batch.size) if not batch.columns or isinstance(batch.columns[0], list) else None
        if cells is None:
            import numpy as np

            cells = np.zeros(width * batch.size, np.int32)
        for position, column in enumerate(batch.columns):
            cells[position::width] = column
        cells[width - 1 :: width] = [LOADED] * batch.size if isinstance(cells, list) else LOADED
        if batch.size:
            self._database.load(found, cells)
        self._supplied.add(found)

    def count(self, relation: str) -> int:
        """How many facts of the relation are stated, added or derived."""
        return self._database.store.size(self._closed_table(relation))

    @collector_paused()
    def rows(self, relation: str) -> list[Row]:
        """Those facts, in the order in which they were found."""
        return self._batch(relation).rows()

    def to_numpy(self, relation: str) -> Any:
        return self._batch(relation).to_numpy()

    def to_arrow(self, relation: str, columns: Sequence[str] | None = None) -> Any:
        return self._batch(relation).to_arrow(columns)

    def to_pandas(self, relation: str, columns: Sequence[str] | None = None) -> Any:
        return self._batch(relation).to_pandas(columns)

    def to_polars(self, relation: str, columns: Sequence[str] | None = None) -> Any:
        return self._batch(relation).to_polars(columns)

    def save(self, relation: str, path: str | os.PathLike[str], columns: Sequence[str] | None = None) -> None:
        """Writes a .csv, .tsv, .facts or .parquet file that `load` reads back."""
        self._batch(relation).save(path, self._reader.syntax, columns)

    def _batch(self, relation: str) -> Batch:
        store, table = self._database.store, self._closed_table(relation)
        cells = store.cells_of(table)
        return Batch(
            store.symbols, table.arity, store.size(table), [cells[at :: table.width] for at in range(table.arity)]
        )

    def solve(self, query: str) -> Result:
        """Answers with a checked proof, which holds only the added rows that it needs."""
        return self.decide(self._reader.question(query))

    def decide(self, question: Question) -> Result:
        program = self._program
        problem = Problem(self._premises, question, program.syntax, program.meaning)
        self._check_definitions()
        warn(program.check_question(problem.question, self._supplied))

        def attempt() -> Result:
            deadline = Deadline(self._timeout)
            program.require_support(problem.question)
            return Result.from_proof(prove(problem, self._database, deadline), deadline)

        return within_limits(attempt)

    def _check_definitions(self) -> None:
        if not self._definitions_checked:
            warn(self._program.check_definitions(self._supplied))
            self._definitions_checked = True

    def _closed_table(self, name: str) -> Table:
        relation = self._relation(name, None)
        self._check_definitions()
        close(self._database, Deadline(self._timeout))
        if self._database.contradiction():
            raise InputError("the facts and rules contradict each other; `solve` shows how")
        return self._database.store.table(relation)

    def _named(self, name: str) -> list[Relation]:
        """`name` is `path`, or `path/2` where there are several."""
        if named := [relation for relation in self._relations if name in (relation.predicate, str(relation))]:
            return named
        raise InputError(f"the theory does not mention {name}")

    def _relation(self, name: str, arity: int | None) -> Relation:
        fitting = [relation for relation in self._named(name) if arity in (None, relation.arity)]
        if len(fitting) > 1:
            raise InputError(f"say which is meant, of {' and '.join(map(str, fitting))}")
        return fitting[0]
