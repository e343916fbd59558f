"""The premises as the kernel reads them, and its three checks against them: a step, a complete table, a model.

This reading of statements as rules is the kernel's own. It takes from `logic.program` only the assurance that the
theory is stratified and that its absences have one meaning.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ankyra.kernel.rules.evaluation import Bindings, View, World, match
from ankyra.kernel.rules.goals import Goal, Goals, goals_of, name_arguments, needing
from ankyra.kernel.rules.tables import Facts, Rows, Tables, Union
from ankyra.logic.conditions import Relation, ground_literal
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import ProofError, UnsupportedError
from ankyra.logic.plain import as_plain
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem, describe
from ankyra.logic.program import Program
from ankyra.logic.proof import Model, Pattern, Step
from ankyra.logic.syntax import (
    FALSE,
    Aggregate,
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Unless,
    Value,
    Xor,
)
from ankyra.logic.universals import named_things, require_no_new_values
from ankyra.logic.walk import atoms, constants, free_names, rename_apart, subtrees


class Clause:
    """If the conditions hold, so does the atom, or its negation. With no atom, the conditions never hold."""

    def __init__(self, premise: int, conditions: tuple[Formula, ...], atom: Atom | None, positive: bool) -> None:
        self.premise = premise
        self.written = And(conditions if atom is None else (*conditions, atom))
        self.conditions = And(conditions)
        self.atom = atom
        self.relation = None if atom is None else Relation(atom.predicate, len(atom.arguments), positive)

    @cached_property
    def one_way(self) -> bool:
        return any(isinstance(part, Unless | Aggregate) for part in subtrees(self.written))

    @cached_property
    def head(self) -> Atom:
        return name_arguments(self.atom or Atom(""))[0]

    @cached_property
    def goals(self) -> Goals:
        return goals_of(self.conditions, True) + name_arguments(self.atom or Atom(""))[1]

    @cached_property
    def goals_binding_head(self) -> Goals:
        return self.goals + needing(free_names(self.head))

    @cached_property
    def denial(self) -> Goals:
        """That the conclusion fails."""
        return Goals([Goal(self.head, not self.relation.positive)] if self.relation else [])

    @cached_property
    def violation(self) -> Goals:
        return self.goals + self.denial


def _clauses(premise: int, formula: Formula, positive: bool, conditions: tuple[Formula, ...]) -> Iterator[Clause]:
    parts: list[tuple[Formula, bool, tuple[Formula, ...]]] = []
    match formula, positive:
        case Atom() as atom, _:
            yield Clause(premise, conditions, atom, positive)
        case Not(body), _:
            parts = [(body, not positive, ())]
        case (And(members), True) | (Or(members), False):
            parts = [(member, positive, ()) for member in members]
        case (Forall(_, body), True) | (Exists(_, body), False):
            parts = [(body, positive, ())]
        case Implies(left, right), _:
            parts = [(right, True, (left,))] if positive else [(left, True, ()), (right, False, ())]
        case Iff(left, right), True:
            parts = [(right, True, (left,)), (left, True, (right,))]
        case _:
            yield Clause(premise, (*conditions, Not(formula) if positive else formula), None, False)
    for part, sign, assumed in parts:
        yield from _clauses(premise, part, sign, (*conditions, *assumed))


class Theory:
    def __init__(self, problem: Problem, program: Program, tables: Tables, deadline: Deadline) -> None:
        self.problem = problem
        self.world = World(problem.syntax, program.is_closed, tables, deadline)
        self.read_from(tables)
        self.stated = Facts()
        self.clauses: dict[int, list[Clause]] = {}
        self._concluding: dict[Relation | None, list[Clause]] = {}
        for index, premise in enumerate(problem.premises):
            if fact := ground_literal(premise.statement):
                self.stated.add(*fact)
            elif isinstance(premise.statement, Formula):
                statement = as_plain(premise.statement) if problem.syntax == "ank" else premise.statement
                self.clauses[index] = list(_clauses(index, rename_apart(statement), True, ()))
                for clause in self.clauses[index]:
                    self._concluding.setdefault(clause.relation, []).append(clause)
        self.ranges_over_things = self._is_universal = program.has_loose_variables
        # Whether there are things that the problem does not name, so that the named ones cannot stand for all.
        self.has_strangers = any(premise.origin == "data" for premise in problem.premises)

    def read_from(self, tables: Tables) -> None:
        self.tables = self.world.derived = tables
        self.world.totals.clear()
        self.derived = self.view(tables)

    @cached_property
    def _things(self) -> list[Value]:
        require_no_new_values(self.problem.trees())
        return named_things(self.problem.trees())

    def things(self) -> Sequence[Value]:
        if self.has_strangers:
            raise UnsupportedError(
                "a variable ranges over everything, and not only over what is named; bind it with a condition"
            )
        self.ranges_over_things = True
        return self._things

    def admit(self, models: Iterable[Model]) -> None:
        mentioned = {value for model in models for atom in model.atoms for value in constants(atom)}
        self.has_strangers |= bool(mentioned and mentioned - set(named_things(self.problem.trees())))

    def check_names(self, steps: Sequence[Step]) -> None:
        """A new name would be one more thing, different from the rest, and nothing says that there is one."""
        free = [step.formula for step in steps if self._is_universal or step.inference == "suppose"]
        named = set(named_things(self.problem.trees())) if free else set()
        computable = not self._is_universal and any(not isinstance(thing, str) for thing in named)
        for value in (value for formula in free for value in constants(formula)):
            if value not in named and (isinstance(value, str) or not computable):
                raise ProofError(f"the proof speaks of {show(value)}, which the problem does not name")

    def view(self, facts: Rows, total: bool = False) -> View:
        return View(self.world, facts, self.things, total)

    def apply(self, premise: int, conclusion: Formula, facts: Rows, derived: bool) -> Bindings:
        """How the premise, run forwards on the facts, gives the conclusion. A one-way rule needs `derived` facts."""
        relation, row = ground_literal(conclusion) or (None, ())
        for clause in self.clauses.get(premise, ()) if relation or conclusion == FALSE else ():
            if clause.relation == relation and (derived or not clause.one_way):
                bindings = match(clause.head.arguments, row, {})
                if bindings is not None and (solution := self.view(facts).first(clause.goals, bindings)) is not None:
                    return solution
        raise ProofError(f"{show(conclusion)} does not follow from its premise and the steps that it uses")

    def check_complete(self, relation: Relation, pattern: Pattern) -> None:
        """No premise gives a fact that fits the pattern and is missing from the tables."""
        rows = list(self.stated.matching(relation, pattern))
        for clause in self._concluding.get(relation, ()):
            if (bindings := match(clause.head.arguments, pattern, {})) is not None:
                for solution in self.derived.solutions(clause.goals_binding_head, bindings):
                    rows.append(tuple(self.derived.value(term, solution) for term in clause.head.arguments))  # type: ignore[misc]
        for row in rows:
            if row not in self.tables.facts.rows.get(relation, ()):
                raise ProofError(f"{show(relation.literal(row))} can be derived, and the proof relies on its absence")

    def model(self, model: Model) -> View:
        return self.view(Union(self.tables, Facts(filter(None, map(ground_literal, model.atoms)))), total=True)

    def check_consistent(self) -> None:
        """What is derived breaks no premise that denies something. With no such premise, there is nothing to check."""
        world = self.model(Model())
        for relation, rows in self.stated.rows.items():
            for row in rows if not relation.positive else ():
                if self.tables.matching(relation.complement(), row):
                    raise ProofError(f"{show(relation.literal(row))} is stated, and its opposite is derived")
        for concluded, clauses in self._concluding.items():
            for clause in clauses if concluded is None or not concluded.positive else ():
                for solution in self.derived.solutions(clause.goals, {}):
                    self._refuse(clause, world.holds(clause.denial, solution))

    def check_model(self, model: Model) -> None:
        """Every premise holds in the model, given `check_consistent`.

        What is derived is closed under the rules, so a rule can fail only where one of the model's own atoms takes
        part, or where the rule asks for something to be false.
        """
        world = self.model(model)
        for clause in self.asking_for_falsehood:
            self._refuse(clause, world.holds(clause.violation, {}))
        for atom in model.atoms:
            relation, row = ground_literal(atom) or (None, ())
            if relation is None or self.world.is_closed(atom) or self.stated.matching(relation.complement(), row):
                raise ProofError(f"no model can add {show(atom)}")
            for clause, mention in self._mentions.get(relation, ()):
                if (bindings := match(mention.arguments, row, {})) is None:
                    continue
                if not clause.one_way:
                    self._refuse(clause, world.holds(clause.violation, bindings))
                elif mention is clause.head:
                    self._refuse(clause, self.derived.holds(clause.goals, bindings))

    def _refuse(self, clause: Clause, violated: bool) -> None:
        if violated:
            raise ProofError(f"{describe(self.problem.premises[clause.premise])} fails in a model that the proof gives")

    @cached_property
    def asking_for_falsehood(self) -> list[Clause]:
        def asks(clause: Clause) -> bool:
            negating = (p for p in subtrees(clause.conditions) if isinstance(p, Not | Implies | Iff | Xor | Forall))
            return any(not self.world.is_closed(atom) for part in negating for atom in atoms(part))

        return [c for clauses in self.clauses.values() for c in clauses if asks(c) and not c.one_way]

    @cached_property
    def _mentions(self) -> dict[Relation, list[tuple[Clause, Atom]]]:
        """For each relation, the places where one more fact of it could make a clause fail."""
        mentions: dict[Relation, list[tuple[Clause, Atom]]] = {}
        for clause in (clause for clauses in self.clauses.values() for clause in clauses):
            denied = [clause.head] if clause.relation and not clause.relation.positive else []
            for atom in (*atoms(clause.conditions), *denied):
                mentions.setdefault(Relation(atom.predicate, len(atom.arguments)), []).append((clause, atom))
        return mentions
