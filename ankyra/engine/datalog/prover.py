"""Answers a question from a program's rules, with a proof."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ankyra.engine.datalog.certificate import Certificate, FetchingTables, StoredRows
from ankyra.engine.datalog.clauses import Rulebook
from ankyra.engine.datalog.database import Database
from ankyra.engine.datalog.evaluator import Outgrown
from ankyra.engine.datalog.slips import ReportingSlips, report_slips
from ankyra.engine.datalog.suppositions import Finding, Suppositions
from ankyra.kernel.rules.argument import bindings_of, no_binding
from ankyra.kernel.rules.evaluation import Bindings, facts_used
from ankyra.kernel.rules.goals import goals_of
from ankyra.kernel.rules.theory import Theory
from ankyra.logic.conditions import THING, Relation, Row, lookups
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.problem import Problem, describe
from ankyra.logic.program import Program
from ankyra.logic.proof import Argument, Model, Outcome, Proof
from ankyra.logic.syntax import TRUE, Choose, Forall, Formula, Question, ValueOf, negate
from ankyra.logic.universals import named_things
from ankyra.logic.values import UndefinedError, row_key
from ankyra.logic.walk import constants, free_variables, rename_apart, substitute, subtrees

_MAX_PREMISES_TO_MINIMISE = 200


def given_facts(rulebook: Rulebook, question: Question) -> dict[Relation, dict[Row, int]]:
    """The stated facts, and the named things if a rule ranges over them."""
    program = rulebook.program
    if not (program.has_loose_variables or rulebook.defaults_need_things):
        return program.facts
    things = named_things([*(premise.statement for premise in program.premises), question])
    return {**program.facts, THING: {(thing,): -1 for thing in things}}


def open_database(program: Program, question: Question, deadline: Deadline | None = None) -> Database:
    rulebook = Rulebook(program)
    return Database(rulebook, given_facts(rulebook, question), deadline or Deadline())


def prove(problem: Problem, database: Database, deadline: Deadline) -> Proof:
    try:
        proof = _prove(problem, database, deadline)
    except Outgrown:
        database.compile()
        proof = _prove(problem, database, deadline)
    return _minimal_conflict(proof, deadline) if proof.argument.outcome == "inconsistent" else proof


def _prove(problem: Problem, database: Database, deadline: Deadline) -> Proof:
    with ReportingSlips(database):
        database.prepare(deadline)
        report_slips(database)
        try:
            return _Prover(problem, database, deadline).prove()
        except UndefinedError as fault:
            report_slips(database)
            raise UnsupportedError(f"in a case that the question raises, {fault}") from None
        finally:
            database.faults.clear()


def _minimal_conflict(proof: Proof, deadline: Deadline) -> Proof:
    """Drops each premise without which the rest still clash. With absences, fewer premises could derive more."""
    problem, argument = proof.problem, proof.argument
    kept = sorted({step.premise for step in argument.steps if step.premise is not None})
    plain = not argument.complete and all(step.inference != "suppose" for step in argument.steps)
    for candidate in kept[:] if plain and len(kept) <= _MAX_PREMISES_TO_MINIMISE else ():
        others = [index for index in kept if index != candidate]
        smaller = replace(problem, premises=tuple(problem.premises[index] for index in others), question=TRUE)
        database = open_database(Program(smaller.premises, problem.syntax, problem.meaning), TRUE)
        database.close(deadline)
        if database.contradiction() and not (found := _Prover(smaller, database, deadline).prove().argument).complete:
            steps = (replace(s, premise=None if s.premise is None else others[s.premise]) for s in found.steps)
            kept, argument = others, replace(found, steps=tuple(steps))
    return Proof(problem, argument)


@contextmanager
def _slips_in_question() -> Iterator[None]:
    try:
        yield
    except UndefinedError as fault:
        raise TheoryError(f"in the question: {fault}") from None


class _Prover:
    def __init__(self, problem: Problem, database: Database, deadline: Deadline) -> None:
        self._problem = problem
        self._database = database
        self._theory = Theory(problem, database.program, FetchingTables(database), deadline)
        self._theory.has_strangers |= database.has_data
        self._known = self._theory.view(StoredRows(database))
        self._certificate = Certificate(problem, database)
        self._suppositions = Suppositions(database, self._theory, self._certificate)
        self._classical = problem.meaning == "classical"
        self._consistent: Finding = None

    def prove(self) -> Proof:
        question = self._problem.question
        if contradiction := self._database.contradiction():
            self._consistent = self._certificate.derive(contradiction)
        elif self._classical:
            self._consistent = self._suppositions.test_theory()
        if isinstance(self._consistent, int):
            draft = Argument("inconsistent", grounds=(self._consistent,))
        elif isinstance(question, ValueOf | Choose):
            draft = self._value(question)
        else:
            draft = self._bindings(question) if free_variables(question) else self._yes_or_no(question)
        return self._certificate.finish(self._theory, draft)

    def _shown(self, formula: Formula) -> tuple[int, ...] | None:
        """The steps by which the formula is true of what is derived, if it is."""
        with _slips_in_question():
            solution = self._known.first(goals_of(rename_apart(formula), True), {})
        return None if solution is None else tuple(self._grounds(solution))

    def _grounds(self, solution: Bindings) -> list[int]:
        return self._certificate.derive_all(facts_used(solution))

    def _consistency(self) -> tuple[Model, ...]:
        if not self._classical:
            return ()
        if not isinstance(self._consistent, Model):
            raise self._needs_cases()
        return (self._consistent,)

    def _needs_cases(self) -> UnsupportedError:
        program = self._database.program
        denying = (r for r in program.rules if any(not lookup.relation.positive for lookup, _ in lookups(r.body)))
        if rule := next((rule for rule in denying if not rule.one_way), None):
            where = describe(program.premises[rule.premise])
            return UnsupportedError(f"{where} has a negative condition, and the question needs reasoning by cases")
        return UnsupportedError("the question is about things that have no name, which rules cannot decide")

    def _value(self, question: ValueOf | Choose) -> Argument:
        if isinstance(question, Choose) or free_variables(question):
            raise UnsupportedError("a question about a value cannot have variables")
        with _slips_in_question():
            value = self._known.value(rename_apart(question.term), {})
        if value is None:
            raise UnsupportedError("the question asks for the least or greatest of nothing")
        return Argument("value", rows=((value,),), models=self._consistency())

    def _yes_or_no(self, question: Formula) -> Argument:
        claims: dict[Outcome, Formula] = {"yes": question, "no": negate(question)}
        for outcome, claim in claims.items():
            if (grounds := self._shown(claim)) is not None:
                return Argument(outcome, grounds=grounds, models=self._consistency())
        if not self._classical:
            if any(isinstance(part, Forall) for part in subtrees(question)):
                raise UnsupportedError("`forall` in a question has no meaning when rules run one way")
            return Argument("independent")
        against, in_favour = (self._suppositions.test(claim) for claim in claims.values())
        if isinstance(against, Model) and isinstance(in_favour, Model):
            return Argument("independent", models=(in_favour, against))
        for outcome, finding in zip(claims, (against, in_favour), strict=True):
            if isinstance(finding, int):
                return Argument(outcome, grounds=(finding,), models=self._consistency())
        raise self._needs_cases()

    def _bindings(self, question: Formula) -> Argument:
        names = [variable.name for variable in free_variables(question)]
        goals = goals_of(rename_apart(question), True)
        with _slips_in_question():
            proved = {row: self._grounds(solution) for row, solution in bindings_of(self._known, goals, names).items()}
        models = list(self._consistency())
        # Whatever else follows holds in every model, so one model gives the candidates.
        open_world = self._classical and self._problem.syntax != "datalog"
        candidates = bindings_of(self._theory.model(models[0]), goals, names) if open_world else {}
        groups = [[row for row in candidates if row not in proved]]
        while groups:
            group = groups.pop()
            claims = [substitute(question, dict(zip(names, row, strict=True))) for row in group]
            if not claims:
                continue
            finding = self._suppositions.model_against(claims) if claims[1:] else self._suppositions.test(claims[0])
            if isinstance(finding, Model):
                models.append(finding)
            elif finding is not None:
                proved[group[0]] = [finding]
            elif claims[1:]:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
            else:
                raise self._needs_cases()
        if proved and self._theory.ranges_over_things and not any(map(constants, self._problem.trees())):
            raise UnsupportedError("the question holds of everything, and nothing has a name")
        rows = tuple(sorted(proved, key=row_key))
        grounds = tuple(step for row in rows for step in proved[row]) if rows else self._shown(no_binding(question))
        return Argument("independent" if grounds is None else "bindings", (), grounds or (), rows, (), tuple(models))
