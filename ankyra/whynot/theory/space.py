"""The facts that may be added to a theory or taken from it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from ankyra.engine import decide
from ankyra.kernel.rules.evaluation import match
from ankyra.kernel.rules.goals import goals_of
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Relation, Row, ground_literal
from ankyra.logic.errors import LimitError, TheoryError
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof import Argument, Model
from ankyra.logic.rules import closed_over, is_about_solutions
from ankyra.logic.strata import reachable
from ankyra.logic.walk import atoms, constants, free_variables, rename_apart, subtrees
from ankyra.logic.wording import in_english
from ankyra.result import Result
from ankyra.whynot.findings import Aim, Fact, Obstacle
from ankyra.whynot.search import MAX_CHARGE, Edit, Edits, Meter, Space, Standing, standing_of
from ankyra.whynot.theory.blame import Blame, Known, has_unknowns
from ankyra.whynot.theory.obstacles import Obstacles, shown
from ankyra.whynot.theory.routes import Routes

# What deciding a problem costs besides reading it, in the steps of a `Meter`.
_BY_RULES, _BY_CASES = 60, 300


class TheorySpace(Space[Result]):
    """With `any_fact`, it also adds facts that rules could conclude."""

    def __init__(self, problem: Problem, was: Standing, meter: Meter, any_fact: bool = False) -> None:
        super().__init__(meter)
        self._written, self._was, self.any_fact = problem, was, any_fact
        question = problem.question
        premises = (p if p.origin in ("hypothesis", "data") else Premise(p.statement) for p in problem.premises)
        # Whoever solved it has been warned already of what nothing defines.
        used = (atom for tree in problem.trees() if problem.syntax == "datalog" for atom in atoms(tree))
        declared = (Premise(s.Complete(*signature)) for signature in dict.fromkeys(map(_signature, used)))
        self._problem = replace(problem, premises=(*premises, *declared), source=None)
        self._routes = Routes(problem)
        self._claim = rename_apart(question) if isinstance(question, s.Formula) else None
        aims: tuple[Aim, ...] = (
            ("value",) if self._claim is None else ("yes",) if free_variables(question) else ("yes", "no")
        )
        self.aims = [aim for aim in aims if aim != was]
        sizes = (1 if ground_literal(p.statement) else len(list(subtrees(p.statement))) for p in problem.premises)
        self._size = min(sum(sizes), MAX_CHARGE)
        self._is_classical = problem.syntax == "ank" and problem.meaning == "classical"
        self._has_unknowns = has_unknowns(problem)
        self._latest: tuple[Edits, Known] | None = None

    def _edited(self, edits: Edits) -> Problem:
        taken = {edit.takes: ground_literal(edit.takes) for edit in edits if edit.takes}
        premises = self._problem.premises
        kept = [premise for premise in premises if premise.statement not in taken] if taken else premises
        # A predicate whose last fact is gone is no typo.
        declared = (s.Complete(*fact[0][:2]) for fact in taken.values() if fact and fact[0][:2] in self._absent)
        added = (*(edit.gives for edit in edits if edit.gives), *declared)
        return replace(self._problem, premises=(*kept, *map(Premise, added)))

    def _try(self, edits: Edits) -> tuple[Standing, Result]:
        result = self._decide(self._edited(edits))
        return standing_of(result), result

    def _decide(self, problem: Problem) -> Result:
        self.meter.spend(self._size + _BY_RULES)
        try:
            result = decide(problem, self.meter.timeout)
        except TheoryError as error:
            return Result.unanswered("unsupported", str(error))
        if result.reason == "limit":
            raise LimitError(str(result.detail))
        if result.proof:
            argument = result.proof.argument
            self.meter.spent += len(argument.steps) * 3 + (_BY_CASES + self._size * 3) * (argument.method == "cases")
        return result

    def decide(self, edits: Edits) -> Result:
        return self.trial(edits)[1]

    @cached_property
    def _absent(self) -> set[tuple[str, int]]:
        """The predicates on which an absence or a total depends."""
        trees = [tree for tree in self._problem.trees() if type(tree) is not s.Atom]
        if self._problem.syntax == "datalog" and any(type(t) is s.Implies and t.conclusion == s.FALSE for t in trees):
            return {_signature(atom) for tree in self._problem.trees() for atom in atoms(tree)}
        uses: dict[tuple[str, int], dict[tuple[str, int], None]] = {}
        for relation, routes in self._routes.to.items():
            goals = (goal for route in routes if route.direction != "back" for goal in route.goals.goals)
            used = {_signature(atom): None for goal in goals for atom in atoms(goal.formula)}
            if relation:
                uses.setdefault(relation[:2], {}).update(used)
        return set(reachable(uses, [*self._routes.closed, *(each for tree in trees for each in closed_over(tree))]))

    def only_informs(self, edit: Edit, edits: Edits) -> bool:
        """What follows stays so. What is false for want of a fact does not."""
        if edit.gives is None or not all(each.gives for each in edits) or self._asks_about_solutions:
            return False
        return all(_signature(atom) not in self._absent for atom in atoms(edit.gives))

    @cached_property
    def _asks_about_solutions(self) -> bool:
        return isinstance(question := self._problem.question, s.Choose) or any(
            map(is_about_solutions, subtrees(question))
        )

    def _known(self, edits: Edits) -> Known:
        if self._latest is None or self._latest[0] != edits:
            self.meter.spend(self._size + _BY_RULES // 2)
            self._latest = edits, Known(self._edited(edits), self._routes, self.meter)
        return self._latest[1]

    def moves(self, edits: Edits, aim: Aim, widely: bool) -> Iterator[Edit]:
        standing, result = self.trial(edits)
        if result.proof is None or (standing == "broken" and self._was != "no" and not self._absent):
            return
        argument = result.proof.argument
        if self._has_unknowns or self._claim is None:
            yield from self._from_models(argument) if standing == "open" else ()
        if self._claim is None or self._asks_about_solutions:
            return
        # Rules alone reach the goal by mending one condition at a time. Reasoning by cases may not need that one.
        is_definite = not self._is_classical or (result.logic == "L0" and aim == "yes")
        blame = Blame(self._known(edits), widely and not is_definite)
        if standing != "broken":
            blame.need(goals_of(self._claim, aim == "yes"), {})
        for route in self._routes.to.get(None, ()) if standing == "broken" else ():
            blame.undo(route.goals, {}, just_one=True)
        if standing != "open" and self._problem.syntax == "ank":
            for fact in _facts_in(argument, result.proof.problem):
                blame.drop(*fact)
        self.cut_short |= not blame.run()
        for relation, row, is_added in blame.found:
            literal = relation.literal(row)
            if not is_added and (self._was == "no" or relation[:2] in self._absent):
                yield Edit((relation, row), None, literal)
            elif is_added and (self.any_fact or self._routes.is_basic(relation)) and not self._is_goal(literal):
                yield Edit((relation, row), literal)

    def _from_models(self, argument: Argument) -> Iterator[Edit]:
        """What the examples of an open question disagree on."""
        asked = self._problem.question
        sides = [asked.term] if isinstance(asked, s.ValueOf) else []
        if type(asked) is s.Compare and not (constants(asked.right) and type(asked.right) is s.Function):
            sides = [asked.left] * isinstance(asked.right, s.Value)
        anonymous = {thing for model in argument.models for thing in model.things}
        for one, other in combinations(argument.models, 2):
            values, facts = dict(other.values), list[tuple[object, s.Formula]]()
            for term, value in one.values:
                if values.get(term, value) != value and term not in sides and _bare(term) not in sides:
                    facts += [(term, s.Compare("=", _bare(term), each)) for each in (value, values[term])]
            for atom in (*one.atoms, *other.atoms):
                if (atom in one.atoms) != (atom in other.atoms) and not self._is_goal(atom):
                    facts += [(atom, atom), (atom, s.Not(atom))]
            for slot, fact in (each for each in facts if anonymous.isdisjoint(constants(each[1]))):
                yield Edit(ground_literal(fact) or slot, fact, family=slot if type(fact) is s.Compare else None)

    def _is_goal(self, literal: s.Statement) -> bool:
        """Whether the question asks just this, or its opposite."""
        asked = self._claim
        while isinstance(asked, s.Not | s.Unless | s.Exists | s.Forall):
            asked = asked.body
        if type(asked) is not s.Atom or not (fact := ground_literal(literal)):
            return False
        return fact[0][:2] == _signature(asked) and match(asked.arguments, fact[1], {}) is not None

    def begs_the_question(self, edits: Edits) -> bool:
        if self._claim is None:
            return False
        given = {edit.gives for edit in edits}
        for holds in (True, False):
            goals = goals_of(self._claim, holds).goals
            if given == {goal.formula if goal.positive else s.Not(goal.formula) for goal in goals}:
                return True
        return all(edit.takes and self._is_goal(edit.takes) for edit in edits)

    def fact(self, edit: Edit) -> Fact:
        statement = edit.gives or edit.takes
        assert statement
        return Fact("add" if edit.gives else "remove", shown(statement, self._problem.syntax), in_english(statement))

    def obstacles(self) -> Iterator[Obstacle]:
        if self._claim is None or self._asks_about_solutions or self._has_unknowns:
            return
        obstacles = Obstacles(self._known(()), self._problem.syntax, self._may_follow)
        for aim in self.aims:
            found = obstacles.to_question(goals_of(self._claim, aim == "yes"))
            # That nothing denies the goal is plain enough.
            yield from (each for each in found if aim == "yes" or each.rule)

    @cached_property
    def _has_least_model(self) -> bool:
        """Whether every premise holds when nothing is true but what is derived. No other fact can then follow."""
        result = self.decide(())
        argument = result.proof.argument if result.proof else None
        return result.logic == "L0" or bool(argument and argument.method == "rules" and Model() in argument.models)

    def _may_follow(self, condition: s.Formula) -> bool:
        if not self._is_classical or (type(condition) is s.Atom and self._has_least_model):
            return False
        result = self._decide(replace(self._problem, question=condition))
        return standing_of(result) in ("yes", "broken")


def _signature(atom: s.Atom) -> tuple[str, int]:
    return atom.predicate, len(atom.arguments)


def _bare(term: s.Term) -> s.Term:
    return term.name if type(term) is s.Function and not term.arguments else term


def _facts_in(argument: Argument, problem: Problem) -> Iterable[tuple[Relation, Row]]:
    for step in argument.steps:
        premise = () if step.premise is None else (problem.premises[step.premise].statement,)
        yield from filter(None, map(ground_literal, (*premise, step.formula)))
