"""Builds an argument from a database: the steps behind its facts, and the tables behind its absences."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ankyra.engine.datalog.clauses import CONTRADICTION
from ankyra.engine.datalog.database import Database, Origin
from ankyra.engine.datalog.evaluator import Fact
from ankyra.kernel.rules.argument import check_outcome, check_step
from ankyra.kernel.rules.tables import Tables
from ankyra.kernel.rules.theory import Theory
from ankyra.logic.conditions import Relation, Row, lookups
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof import Argument, Pattern, Proof, Step
from ankyra.logic.syntax import FALSE


class StoredRows:
    """The database as it stands, suppositions included, for the kernel's join to read."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def matching(self, relation: Relation, pattern: Pattern) -> Sequence[Row]:
        return self._database.find(relation, pattern, supposed=True)


class FetchingTables(Tables):
    """Tables that fill themselves from the database, and so record the patterns which the kernel's join reaches."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self.fetched: list[Fact] = []

    def unclaimed(self, relation: Relation, pattern: Pattern) -> None:
        self.claim(relation, pattern)
        for row in self._database.find(relation, pattern, supposed=False):
            self.facts.add(relation, row)
            self.fetched.append(Fact(relation, row))


class Certificate:
    def __init__(self, problem: Problem, database: Database) -> None:
        self._problem = problem
        self._database = database
        self.steps: list[Step] = []
        self._step_of: dict[Fact, int] = {}
        self._data: list[Premise] = []

    def add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def derive(self, goal: Fact) -> int:
        """The step that gives the fact. It loops rather than recurses, since chains can be very long."""
        pending: list[tuple[Fact, Origin | None]] = [(goal, None)]
        while pending:
            self._database.deadline.check()
            fact, origin = pending.pop()
            if fact in self._step_of:
                continue
            if origin is None:
                origin = self._database.origin(fact)
                if origin.uses:
                    pending += [(fact, origin), *((used, None) for used in reversed(origin.uses))]
                    continue
            self._step_of[fact] = self.add(self._step(fact, origin)) if origin.step is None else origin.step
        return self._step_of[goal]

    def _step(self, fact: Fact, origin: Origin) -> Step:
        relation, row = fact
        formula = FALSE if relation == CONTRADICTION else relation.literal(row)
        if origin.rule is None:
            if (premise := self._database.program.facts.get(relation, {}).get(row)) is None:
                premise = len(self._problem.premises) + len(self._data)
                self._data.append(Premise(formula, "data"))
            return Step("apply", formula, (), premise)
        # A conflict refutes its first step. Refuting a denial takes only the fact, closed or not.
        ordered = sorted(origin.uses, key=lambda used: used.relation.positive)
        uses = tuple(dict.fromkeys(self._step_of[used] for used in ordered))
        return (
            Step("conflict", FALSE, uses)
            if origin.rule.premise < 0
            else Step("apply", formula, uses, origin.rule.premise)
        )

    def derive_all(self, facts: Iterable[tuple[Relation, Pattern]]) -> list[int]:
        found = (
            Fact(relation, row) for relation, pattern in facts for row in self._database.find(relation, pattern, True)
        )
        return list(dict.fromkeys(map(self.derive, found)))

    @contextmanager
    def supposing(self, facts: Sequence[tuple[Relation, Row, int]]) -> Iterator[None]:
        known_before = len(self._step_of)
        with self._database.supposing(facts):
            yield
        recent = [self._step_of.popitem() for _ in range(len(self._step_of) - known_before)]
        self._step_of.update((fact, step) for fact, step in recent if self._database.find(*fact, supposed=True))

    def finish(self, theory: Theory, draft: Argument) -> Proof:
        """Adds the complete tables that checking the draft will ask for, and drops the steps that nothing needs."""
        tables = FetchingTables(self._database)
        theory.read_from(tables)
        theory.admit(draft.models)
        check_outcome(theory, replace(draft, steps=tuple(self.steps)))
        program = self._database.program
        with_absences = {rule.premise for rule in program.rules if any(sealed for _, sealed in lookups(rule.body))}
        needed: set[int] = set()
        pending, closed = list(draft.grounds), 0
        while pending or tables.fetched or closed < len(tables.patterns):
            if tables.fetched:
                pending.append(self.derive(tables.fetched.pop()))
            elif not pending:
                theory.check_complete(*tables.patterns[closed])
                closed += 1
            elif (index := pending.pop()) not in needed:
                needed.add(index)
                pending += (step := self.steps[index]).uses
                if step.inference == "conflict" or step.premise in with_absences:
                    check_step(theory, self.steps, step, derived=True)
        return self._keeping(sorted(needed), replace(draft, complete=tuple(tables.patterns)))

    def _keeping(self, kept: list[int], draft: Argument) -> Proof:
        premises, given = list(self._problem.premises), len(self._problem.premises)
        position = {index: place for place, index in enumerate(kept)}
        steps = []
        for index in kept:
            step, premise = self.steps[index], self.steps[index].premise
            if premise is not None and premise >= given:
                premises.append(self._data[premise - given])
                premise = len(premises) - 1
            steps.append(Step(step.inference, step.formula, tuple([position[used] for used in step.uses]), premise))
        grounds = tuple(dict.fromkeys(position[index] for index in draft.grounds))
        return Proof(
            replace(self._problem, premises=tuple(premises)), replace(draft, steps=tuple(steps), grounds=grounds)
        )
