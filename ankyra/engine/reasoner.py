"""The Datalog engine as a library: facts and rules that come and go, and a proof of any fact on demand."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from threading import RLock
from typing import Any, NamedTuple, TypeVar, cast

from ankyra.engine.change import Change, net_change
from ankyra.engine.data import Batch, encode_file, encode_rows
from ankyra.engine.datalog.clauses import Rulebook
from ankyra.engine.datalog.database import Database, Edit
from ankyra.engine.datalog.evaluator import as_batch, as_values
from ankyra.engine.datalog.prover import prove
from ankyra.engine.datalog.slips import close, report_slips
from ankyra.engine.routing import DEFAULT_TIMEOUT, decide, warn, within_limits
from ankyra.engine.statements import Arities, admit, facts_among, named, sole, with_more, without
from ankyra.logic.collector import collector_paused
from ankyra.logic.conditions import Relation, Row, ground_literal
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, UnsupportedError
from ankyra.logic.problem import Premise, Problem, meaning_of
from ankyra.logic.program import Program
from ankyra.logic.reading import Reader
from ankyra.logic.syntax import Question
from ankyra.result import Result

_Method = TypeVar("_Method", bound=Callable[..., Any])


class _State(NamedTuple):
    """What a change alters besides the database. It is replaced whole, so that a change is undone by keeping it."""

    reader: Reader
    arities: Arities
    # Relations that have had facts or rules, so that their absence is no typo.
    supplied: frozenset[Relation] = frozenset()
    # Stated facts that were retracted as rows, and that the program still lists.
    withdrawn: frozenset[tuple[Relation, Row]] = frozenset()
    is_checked: bool = False


def _in_turn(method: _Method) -> _Method:
    """The compiled engine runs without Python's lock, so two threads in it at once would corrupt its memory."""

    @wraps(method)
    def locked(self: "Reasoner", *arguments: Any, **options: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **options)

    return cast(_Method, locked)


class Reasoner:
    """Rules run when an answer is first wanted. Once they have run in full, each change is carried through at once.

    A change that fails leaves everything as it was. With `report=True`, it returns what appeared and vanished.
    `timeout` is the seconds that each call has; None is no limit.
    """

    @collector_paused()
    def __init__(
        self, source: str, syntax: str = "datalog", logic: str = "auto", timeout: float | None = DEFAULT_TIMEOUT
    ) -> None:
        reader = Reader(syntax)
        self._open(reader.program(source, logic), reader, timeout)

    @classmethod
    def of_theory(cls, premises: tuple[Premise, ...], reader: Reader, logic: str, timeout: float | None) -> "Reasoner":
        reasoner = cls.__new__(cls)
        reasoner._open(Program(premises, reader.syntax, meaning_of(logic)), reader, timeout)
        return reasoner

    def _open(self, program: Program, reader: Reader, timeout: float | None) -> None:
        Deadline(timeout)
        self._timeout, self._lock = timeout, RLock()
        self._state = _State(reader, admit(program, {}))
        self._database = Database(Rulebook(program), program.facts, Deadline())

    @_in_turn
    def add(self, relation: str, rows: Any, *, report: bool = False) -> Change | None:
        """Adds tuples, a 2-D array or a table as facts. If any row is refused, none is added."""
        symbols = self._database.symbols
        return self._give(*self._encoded("add to", relation, lambda each: encode_rows(rows, each, symbols)), report)

    @_in_turn
    def load(
        self, relation: str, path: str | os.PathLike[str], columns: Sequence[str] | None = None, *, report: bool = False
    ) -> Change | None:
        """As `add`, from a .csv, .tsv, .facts or .parquet file. `columns` picks some of its columns by name."""
        symbols, syntax = self._database.symbols, self._state.reader.syntax
        return self._give(
            *self._encoded("load", relation, lambda each: encode_file(path, each, symbols, syntax, columns)), report
        )

    @_in_turn
    def retract(self, relation: str, rows: Any, *, report: bool = False) -> Change | None:
        """Takes away facts that were added or stated. One that the rules still derive stays, as a conclusion."""
        symbols, state = self._database.symbols, self._state
        found, batch = self._encoded("retract from", relation, lambda each: encode_rows(rows, each, symbols))
        if stated := self._database.program.facts.get(found):
            withdrawn = state.withdrawn.union((found, row) for row in batch.rows() if row in stated)
            state = state._replace(withdrawn=withdrawn, supplied=state.supplied | {found})
        return self._change(Edit(takes=[(found, batch)]), state, report)

    @_in_turn
    def add_rules(self, source: str, *, report: bool = False) -> Change | None:
        """Adds statements of any kind, facts too."""
        reader = self._state.reader.copy()
        added = reader.theory([(source, None)]).premises
        rulebook, state = self._revised(with_more(self._premises(), added))
        return self._change(Edit((), list(facts_among(added).items()), rulebook), state._replace(reader=reader), report)

    @_in_turn
    def retract_rules(self, source: str, *, report: bool = False) -> Change | None:
        reader = self._state.reader.copy()
        written = reader.theory([(source, None)]).premises
        # Reading nothing gives just the statements that the syntax itself implies.
        implied = [premise.statement for premise in reader.theory([("", None)]).premises]
        unwanted = [premise for premise in written if premise.statement not in implied]
        rulebook, state = self._revised(without(self._premises(), unwanted))
        earlier = self._database.program
        state = state._replace(supplied=state.supplied.union(earlier.facts, earlier.dependencies))
        return self._change(Edit(list(facts_among(unwanted).items()), (), rulebook), state, report)

    @contextmanager
    def assuming(self, what: str = "", rows: Any = None, *, report: bool = False) -> Iterator[Change | None]:
        """Adds statements, or rows of a relation, for the length of a `with` block. All changes inside are undone."""
        with self._lock:
            self._close(Deadline(self._timeout))
            state = self._state
            try:
                with self._database.transaction(keep=False):
                    if rows is not None:
                        yield self.add(what, rows, report=report)
                    else:
                        yield self.add_rules(what, report=report) if what or report else None
            finally:
                self._state = state

    def _encoded(self, verb: str, name: str, encode: Callable[[list[int]], Batch]) -> tuple[Relation, Batch]:
        try:
            relations = named(name, self._state.arities)
            batch = encode([relation.arity for relation in relations])
            return sole([relation for relation in relations if batch.arity in (None, relation.arity)]), batch
        except InputError as error:
            raise InputError(f"cannot {verb} {name}: {error}") from None

    def _give(self, relation: Relation, batch: Batch, report: bool) -> Change | None:
        state = self._state
        if relation not in state.supplied:
            state = state._replace(supplied=state.supplied | {relation})
        return self._change(Edit(gives=[(relation, batch)], is_data=batch.size > 0), state, report)

    def _premises(self) -> Sequence[Premise]:
        premises, withdrawn = self._database.program.premises, self._state.withdrawn
        return [each for each in premises if ground_literal(each.statement) not in withdrawn] if withdrawn else premises

    def _revised(self, premises: Sequence[Premise]) -> tuple[Rulebook, _State]:
        earlier = self._database.program
        program = Program(tuple(premises), earlier.syntax, earlier.meaning)
        arities = admit(program, self._state.arities)
        return Rulebook(program, self._database.rulebook), self._state._replace(
            arities=arities, withdrawn=frozenset(), is_checked=False
        )

    @collector_paused()
    def _change(self, edit: Edit, state: _State, report: bool) -> Change | None:
        database, deadline = self._database, Deadline(self._timeout)
        if report and not database.is_closed:
            warn((edit.rulebook or database.rulebook).program.check_definitions(state.supplied))
            close(database, deadline)
            state = state._replace(is_checked=True)
        with database.transaction() as before:
            if database.is_closed and edit.rulebook and not state.is_checked:
                warn(edit.rulebook.program.check_definitions(state.supplied))
                state = state._replace(is_checked=True)
            database.change(edit, deadline)
            report_slips(database)
            change = net_change(database.since(before), state.arities) if report else None
        self._state = state
        return change

    @_in_turn
    def count(self, relation: str) -> int:
        """How many facts of the relation are stated, added or derived."""
        return self._database.count(self._closed(relation))

    @_in_turn
    @collector_paused()
    def rows(self, relation: str) -> list[Row]:
        """Those facts, in the order in which they were found."""
        return list(as_values(self._database.rows(self._closed(relation))))

    @_in_turn
    def to_numpy(self, relation: str) -> Any:
        return self._batch(relation).to_numpy()

    @_in_turn
    def to_arrow(self, relation: str, columns: Sequence[str] | None = None) -> Any:
        return self._batch(relation).to_arrow(columns)

    @_in_turn
    def to_pandas(self, relation: str, columns: Sequence[str] | None = None) -> Any:
        return self._batch(relation).to_pandas(columns)

    @_in_turn
    def to_polars(self, relation: str, columns: Sequence[str] | None = None) -> Any:
        return self._batch(relation).to_polars(columns)

    @_in_turn
    def save(self, relation: str, path: str | os.PathLike[str], columns: Sequence[str] | None = None) -> None:
        """Writes a .csv, .tsv, .facts or .parquet file that `load` reads back."""
        self._batch(relation).save(path, self._state.reader.syntax, columns)

    def _batch(self, name: str) -> Batch:
        relation = self._closed(name)
        return as_batch(self._database.rows(relation), relation.arity, self._database.symbols)

    @_in_turn
    def solve(self, query: str) -> Result:
        """Answers with a checked proof, which holds only the added rows that it needs."""
        return self.decide(self._state.reader.question(query))

    @_in_turn
    def decide(self, question: Question) -> Result:
        if self._state.withdrawn:
            rulebook, state = self._revised(self._premises())
            self._change(Edit(rulebook=rulebook), state._replace(is_checked=self._state.is_checked), False)
        program = self._database.program
        problem = Problem(tuple(program.premises), question, program.syntax, program.meaning)
        self._check_definitions()
        warn(program.check_question(question, self._state.supplied))

        def attempt() -> Result:
            deadline = Deadline(self._timeout)
            try:
                program.require_support(question)
                result = Result.from_proof(prove(problem, self._database, deadline), deadline)
                return replace(result, omits_rows=self._database.has_data)
            except UnsupportedError:
                # Reasoning by cases reads the premises alone.
                if self._database.has_data or program.syntax != "ank":
                    raise
                return decide(problem, self._timeout)

        return within_limits(attempt)

    def _check_definitions(self) -> None:
        if not self._state.is_checked:
            warn(self._database.program.check_definitions(self._state.supplied))
            self._state = self._state._replace(is_checked=True)

    def _close(self, deadline: Deadline) -> None:
        self._check_definitions()
        close(self._database, deadline)

    def _closed(self, name: str) -> Relation:
        relation = sole(named(name, self._state.arities))
        self._close(Deadline(self._timeout))
        if self._database.contradiction():
            raise InputError("the facts and rules contradict each other; `solve` shows how")
        return relation
