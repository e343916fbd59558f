"""A program's facts: changing them, closing them under its rules, supposing more, and saying where each came from."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

from ankyra.engine.datalog.clauses import CONTRADICTION, Kind, Rulebook
from ankyra.engine.datalog.evaluator import Evaluator, Fact, Outgrown, Rows, StartAfresh, as_values
from ankyra.engine.datalog.focus import Focus
from ankyra.engine.datalog.interpreter import Interpreter
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import THING, Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.program import Program
from ankyra.logic.proof import Pattern
from ankyra.logic.rules import Rule
from ankyra.logic.values import UndefinedError

# Steps to take in plain Python: about the time that loading numba takes, and that compiled work takes to set up.
STEPS_BEFORE_LOADING, STEPS_BEFORE_SWITCHING, STEPS_PER_RULE = 1_000_000, 5_000, 200
# A theory that takes no more steps than these is closed in full for any question.
STEPS_BEFORE_FOCUSING = 30_000


class Edit(NamedTuple):
    """Facts to take away, then facts to give, and the rules that hold afterwards if they differ."""

    takes: Sequence[tuple[Relation, Rows]] = ()
    gives: Sequence[tuple[Relation, Rows]] = ()
    rulebook: Rulebook | None = None
    # Whether the facts come from no premise.
    is_data: bool = False


class Origin(NamedTuple):
    """A derived fact has a rule and the facts that it used, a supposed one its step, and a given one neither."""

    rule: Rule | None
    uses: list[Fact]
    step: int | None = None


class Savepoint(NamedTuple):
    evaluator: Evaluator
    mark: Any
    rulebook: Rulebook
    is_closed: bool
    has_data: bool


class Database:
    """Until it is first closed, changes only touch the given facts. From then on, each keeps it closed."""

    def __init__(self, rulebook: Rulebook, facts: Mapping[Relation, Rows], deadline: Deadline) -> None:
        self.symbols = Symbols()
        self.rulebook = rulebook
        self.deadline = deadline
        # `has_data` says that some facts come from no premise.
        self.is_closed = self.has_data = False
        # By premise, the first undefined operation that running it met, with nothing supposed.
        self.slips: dict[int, UndefinedError] = {}
        self._evaluator: Evaluator = Interpreter(self.program.syntax)
        self._focus: Focus | None = None
        self._supposed: dict[Fact, int] = {}
        self._before_supposing: Any = None
        self._open_savepoints = self._steps_repeated = 0
        self._apply(Edit(gives=list(facts.items())), None)

    @property
    def program(self) -> Program:
        return self.rulebook.program

    @property
    def has_defaults(self) -> bool:
        return self.rulebook.has_defaults

    @property
    def defaults_need_things(self) -> bool:
        return self.rulebook.defaults_need_things

    @property
    def faults(self) -> dict[Any, UndefinedError]:
        """The undefined operations that were met while something was supposed."""
        return self._evaluator.faults

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[Savepoint]:
        """Undoes whatever is done inside, if that fails or is not to be kept."""
        self._leave_focus()
        saved = Savepoint(self._evaluator, self._evaluator.mark(), self.rulebook, self.is_closed, self.has_data)
        self._open_savepoints += 1
        undo = True
        try:
            yield saved
            undo = not keep
        finally:
            self._open_savepoints -= 1
            if undo:
                self._evaluator, mark, self.rulebook, self.is_closed, self.has_data = saved
                self._focus = None
                self.slips.clear()
                self._evaluator.undo(mark)
            if not self._open_savepoints:
                self._evaluator.tidy()

    def change(self, edit: Edit, deadline: Deadline) -> None:
        """Must be called in a transaction."""
        self.deadline = deadline
        self._leave_focus()
        rulebook = edit.rulebook or self.rulebook
        self.has_data |= edit.is_data
        self._apply(edit, rulebook if self.is_closed else None)
        self.rulebook = rulebook
        self._note_slips()

    def reopen(self) -> None:
        """Drops all that was derived."""
        self._leave_focus()
        self.deadline, self.is_closed = Deadline(), False
        self._start_afresh(Edit(), None, not isinstance(self._evaluator, Interpreter))
        self.slips.clear()

    def close(self, deadline: Deadline) -> None:
        self.deadline = deadline
        if not self.is_closed:
            self._leave_focus()
            self._apply(Edit(), self.rulebook)
            self.is_closed = True
            self._note_slips()

    def prepare(self, deadline: Deadline) -> None:
        """Gets ready for a question. Unless everything is soon derived, facts are derived as they are asked for."""
        self.deadline, evaluator = deadline, self._evaluator
        if self.has_defaults:
            self.close(deadline)
        elif not (self.is_closed or self._focus):
            if isinstance(evaluator, Interpreter):
                evaluator.deadline, evaluator.step_limit = deadline, evaluator.steps + STEPS_BEFORE_FOCUSING
                self.is_closed = self._try(evaluator, Edit(), self.rulebook) is None
            self._note_slips()
            self._focus = None if self.is_closed else Focus(evaluator, self.rulebook)
        self._allow(self._evaluator)

    def compile(self) -> None:
        """To be called when a question has outgrown plain Python."""
        self._leave_focus()
        self._start_afresh(Edit(), self.rulebook if self.is_closed else None, compiled=True)
        self.faults.clear()

    def _allow(self, evaluator: Evaluator) -> None:
        evaluator.deadline = self.deadline
        if isinstance(evaluator, Interpreter):
            # Which proof is found depends on the evaluator, so a theory alone never looks at what is loaded.
            steps = STEPS_BEFORE_LOADING - self._steps_repeated
            if self.has_data and f"{__package__}.compiled.machine" in sys.modules:
                steps = self._steps_to_switch()
            elif self.has_data and "numba" in sys.modules:
                steps //= 10
            evaluator.step_limit = evaluator.steps - evaluator.steps_loading + steps

    def _steps_to_switch(self) -> int:
        return STEPS_BEFORE_SWITCHING + STEPS_PER_RULE * len(self.rulebook.rules)

    def _apply(self, edit: Edit, closing: Rulebook | None) -> None:
        self._allow(self._evaluator)
        if signal := self._try(self._evaluator, edit, closing):
            self._start_afresh(edit, closing, signal is Outgrown or not isinstance(self._evaluator, Interpreter))

    def _try(self, evaluator: Evaluator, edit: Edit, closing: Rulebook | None) -> type[Exception] | None:
        """Makes the edit in place, or else leaves the evaluator as it was and says why."""
        mark = evaluator.mark()
        try:
            _edit(evaluator, edit, closing)
        except BaseException as error:
            evaluator.undo(mark)
            evaluator.faults.clear()
            if isinstance(error, StartAfresh | Outgrown):
                return type(error)
            raise
        return None

    def _start_afresh(self, edit: Edit, closing: Rulebook | None, compiled: bool) -> None:
        """The old evaluator stays as it is, for a savepoint to go back to."""
        old, fresh = self._evaluator, self._new_compiled() if compiled else Interpreter(self.program.syntax)
        self._allow(fresh)
        try:
            for relation in old.relations():
                if old.count(relation):
                    fresh.give(relation, old.rows(relation, only_given=True))
            _edit(fresh, edit, closing)
        except Outgrown:
            self._start_afresh(edit, closing, compiled=True)
            return
        if isinstance(fresh, Interpreter) and self.has_data:
            self._steps_repeated += max(fresh.steps - self._steps_to_switch(), 0)
        self._evaluator = fresh

    def _new_compiled(self) -> Evaluator:
        started = monotonic()
        from ankyra.engine.datalog.compiled.evaluator import Compiled

        # Compiling happens once per installation, and says nothing about how hard the problem is.
        self.deadline.extend(monotonic() - started)
        return Compiled(self.symbols, self.program.syntax)

    def _note_slips(self) -> None:
        for clause, fault in self.faults.items():
            if source := self._focus.demand.sources.get(clause) if self._focus else clause:
                self.slips.setdefault(self.rulebook.rules[source].premise, fault)
        self.faults.clear()

    def _leave_focus(self) -> None:
        if self._focus:
            self._focus.leave()
            self._focus = None
            self.faults.clear()

    def count(self, relation: Relation) -> int:
        return self._evaluator.count(relation)

    def rows(self, relation: Relation) -> Rows:
        return self._evaluator.rows(relation)

    def since(self, saved: Savepoint) -> Iterable[tuple[Relation, Rows, Rows]]:
        """The rows added and those removed by one change. A row may be in both."""
        before, now = saved.evaluator, self._evaluator
        if before is now:
            return now.since(saved.mark)
        # A question or a what-if leaves empty tables behind, of relations that the theory does not have.
        held = dict.fromkeys(each for side in (before, now) for each in side.relations() if side.count(each))
        return ((each, now.rows(each), before.rows(each)) for each in held)

    @contextmanager
    def supposing(self, facts: Sequence[tuple[Relation, Row, int]] = (), defaults: bool = False) -> Iterator[None]:
        """Closes the facts again with these added, and undoes it afterwards. Each comes with its step.

        One-way rules rest meanwhile, and absences keep to what was there before anything was supposed. With
        `defaults`, `not p` in a condition also holds wherever p is missing, which turns the facts into a model.
        """
        self.close(self.deadline)
        evaluator, outer = self._evaluator, (self._supposed, self._before_supposing)
        mark = evaluator.mark()
        new = {Fact(relation, row): step for relation, row, step in facts if not evaluator.find(relation, row, True)}
        self._supposed, self._before_supposing = self._supposed | new, self._before_supposing or mark
        try:
            evaluator.seal()
            evaluator.extend(list(new), (Kind.PLAIN, Kind.DEFAULT) if defaults else (Kind.PLAIN,))
            yield
        finally:
            evaluator.undo(mark)
            self._supposed, self._before_supposing = outer

    def supposed_facts(self) -> Iterator[Fact]:
        """All that is there only because something is supposed."""
        for relation, rows, _ in self._evaluator.since(self._before_supposing) if self._before_supposing else ():
            yield from (Fact(relation, row) for row in as_values(rows))

    def supposed_of_closed(self) -> Fact | None:
        """A fact of a closed predicate that is not derived, and so is false, yet follows from a supposition."""
        closed = {Relation(*signature) for signature in self.program.closed}
        return next((fact for fact in self.supposed_facts() if fact.relation in closed), None) if closed else None

    def contradiction(self) -> Fact | None:
        found = self.find(CONTRADICTION, (), supposed=True) if self._focus else self._evaluator.count(CONTRADICTION)
        return Fact(CONTRADICTION, ()) if found else None

    def find(self, relation: Relation, pattern: Pattern, supposed: bool) -> Sequence[Row]:
        """The rows that fit the pattern: with those that rest on suppositions, or without."""
        if self._focus:
            try:
                rows = self._focus.find(relation, pattern)
            except BaseException:
                self._leave_focus()
                raise
            self._note_slips()
            if rows is not None:
                return rows
            self.close(self.deadline)
        return self._evaluator.find(relation, pattern, supposed)

    def origin(self, fact: Fact) -> Origin:
        if fact in self._supposed:
            return Origin(None, [], self._supposed[fact])
        if (support := (self._focus or self._evaluator).support(fact)) is None:
            return Origin(None, [])
        return Origin(self.rulebook.rules[support.clause], [used for used in support.uses if used.relation != THING])


def _edit(evaluator: Evaluator, edit: Edit, closing: Rulebook | None) -> None:
    for relation, rows in edit.takes:
        evaluator.take(relation, rows)
    for relation, rows in edit.gives:
        evaluator.give(relation, rows)
    if closing:
        evaluator.close(closing.strata)
