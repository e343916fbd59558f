"""The Datalog engine as a library: rules once, rows in bulk, and a proof of any fact on demand."""

from typing import Any

from ankyra.engine.datalog.database import Database
from ankyra.engine.datalog.prover import close, prove
from ankyra.engine.datalog.rows import as_rows, decode_rows, encode_rows
from ankyra.engine.datalog.store import Table
from ankyra.engine.routing import DEFAULT_TIMEOUT, warn, within_limits
from ankyra.logic.collector import collector_paused
from ankyra.logic.conditions import THING, Relation, Row, lookups
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, UnsupportedError
from ankyra.logic.problem import Problem, meaning_of
from ankyra.logic.program import Program, describe
from ankyra.logic.reading import Reader
from ankyra.logic.syntax import TRUE, Closed, Complete
from ankyra.result import Result


class Reasoner:
    """Rules run when an answer is first wanted. `timeout` is the seconds that each call has; None is no limit."""

    @collector_paused()
    def __init__(
        self, source: str, syntax: str = "datalog", logic: str = "auto", timeout: float | None = DEFAULT_TIMEOUT
    ) -> None:
        Deadline(timeout)
        self._timeout = timeout
        self._reader = Reader(syntax)
        self._premises = self._reader.theory([(source, None)]).premises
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
        try:
            rows, arity = as_rows(rows)
            found = self._relation(relation, arity)
            if arity is not None:
                self._database.load(found, encode_rows(self._database.store.symbols, rows, arity))
        except InputError as error:
            raise InputError(f"cannot add to {relation}: {error}") from None
        self._supplied.add(found)

    def count(self, relation: str) -> int:
        """How many facts of the relation are stated, added or derived."""
        return self._database.store.size(self._closed_table(relation))

    @collector_paused()
    def rows(self, relation: str) -> list[Row]:
        """Those facts, in the order in which they were found."""
        return decode_rows(self._database.store, self._closed_table(relation))

    def solve(self, query: str) -> Result:
        """Answers with a checked proof, which holds only the added rows that it needs."""
        program = self._program
        problem = Problem(self._premises, self._reader.question(query), program.syntax, program.meaning)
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

    def _relation(self, name: str, arity: int | None) -> Relation:
        """`name` is `path`, or `path/2` where there are several."""
        named = [relation for relation in self._relations if name in (relation.predicate, str(relation))]
        fitting = [relation for relation in named if arity in (None, relation.arity)]
        if len(fitting) == 1:
            return fitting[0]
        if not named:
            raise InputError(f"the theory does not mention {name}")
        listed = " and ".join(map(str, named))
        raise InputError(
            f"say which is meant, of {listed}" if fitting else f"the rows have {arity} values; the theory has {listed}"
        )
