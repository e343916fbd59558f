"""The rules that could have concluded a goal, and the condition at which each stops."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice
from typing import Any

from ankyra.kernel.rules.evaluation import Bindings
from ankyra.kernel.rules.goals import Goal, Goals
from ankyra.logic import syntax as s
from ankyra.logic.proof_writer import show_in
from ankyra.logic.walk import BINDING, free_variables, rebuild, substitute, subtrees
from ankyra.logic.wording import clause, in_english, listed, term_in_english
from ankyra.whynot.findings import Obstacle
from ankyra.whynot.theory.blame import Known, is_ready, plain
from ankyra.whynot.theory.routes import Route

_MAX_DEPTH = 6


class Obstacles:
    """`may_follow` says whether a formula could follow in a way that rules run forwards do not show."""

    def __init__(self, known: Known, syntax: s.Syntax, may_follow: Callable[[s.Formula], bool]) -> None:
        self._known, self._syntax, self._may_follow = known, syntax, may_follow
        self._seen: set[s.Formula] = set()

    def to_question(self, goals: Goals) -> Iterator[Obstacle]:
        if not (stop := self._stop(goals, {})):
            return
        goal, bindings, _ = stop
        condition, is_whole = _condition(goal, bindings), len(goals.goals) == 1 and self._known.is_lookup(goal)
        if not is_whole:
            yield Obstacle(f"the question {self._needs(*stop)}", self._shown(condition))
        elif not goal.needs and self._known.stated.matching(goal.relation.complement(), goal.pattern({})):
            yield Obstacle(f"a fact says that {clause(s.negate(condition))}", self._shown(condition))
        elif not any(self._rules_for(goal, bindings)):
            yield Obstacle(f"no fact or rule says directly that {clause(condition)}", self._shown(condition))
        yield from self._behind(goal, bindings, int(not is_whole))

    def _behind(self, goal: Goal, bindings: Bindings, depth: int) -> Iterator[Obstacle]:
        if depth > _MAX_DEPTH or (wanted := _condition(goal, bindings)) in self._seen:
            return
        self._seen.add(wanted)
        for alternative in goal.alternatives:
            if stop := self._stop(alternative, bindings):
                yield from self._behind(*stop[:2], depth)
        for route, given in self._rules_for(goal, bindings):
            if route.head and (stop := self._stop(route.goals, given)):
                statement, quote = route.premise.statement, route.premise.quote
                wording = f"to show that {clause(_condition(route.head, given))}, a rule {self._needs(*stop)}"
                condition = self._shown(_condition(*stop[:2]))
                yield Obstacle(
                    wording, condition, show_in(self._syntax, statement), quote.text if quote else None, depth
                )
                yield from self._behind(*stop[:2], depth + 1)

    def _rules_for(self, goal: Goal, bindings: Bindings) -> Iterator[tuple[Route, Bindings]]:
        routes = self._known.routes_to(goal.relation, goal.pattern(bindings)) if self._known.is_lookup(goal) else ()
        return ((route, given) for route, given in routes if route.direction != "back")

    def _stop(self, goals: Goals, given: Bindings) -> tuple[Goal, Bindings, list[str]] | None:
        """The first condition that nothing meets, the values by then, and the variables that had several."""
        known, waiting, reached = self._known, list(goals.goals), [given]
        while waiting:
            usable = (g for g in waiting if is_ready(g, reached[0]) or known.is_lookup(g) or g.alternatives)
            if (goal := next(usable, None)) is None:
                return None
            waiting.remove(goal)
            agreed = {name: value for name, value in reached[0].items() if all(b.get(name) == value for b in reached)}
            further = [plain(found) for bindings in reached for found in known.solutions([goal], bindings)]
            if not further:
                conditions = dict.fromkeys(_condition(goal, bindings) for bindings in reached)
                if not all(_is_writable(each.name) for c in conditions for each in _variables(c)):
                    return None
                if not any(map(self._may_follow, conditions)):
                    return goal, agreed, sorted(goal.needs & reached[0].keys() - agreed.keys())
                if not goal.needs <= agreed.keys():
                    return None
            reached = further or reached
        return None

    def _needs(self, goal: Goal, bindings: Bindings, varying: list[str]) -> str:
        condition = _condition(goal, bindings)
        names = list(map(term_in_english, free_variables(condition)))
        some = f", for some {listed(names)}{' that its other conditions allow' * bool(varying)}" if names else ""
        if type(condition) is s.Unless:
            blocking = [] if names else list(islice(self._known.solutions(goal.inner.goals, bindings), 1))
            if blocking:
                return f"is blocked, since {in_english(substitute(condition.body, plain(blocking[0])))}"
        return f"needs that {clause(condition)}{some}"

    def _shown(self, condition: s.Formula) -> str:
        return shown(condition, self._syntax)


def shown(tree: s.Statement, syntax: s.Syntax) -> str:
    """Datalog cannot write a date, nor all that a condition can come to."""
    try:
        return show_in(syntax, tree)
    except TypeError:
        return show_in("ank", tree)


def _condition(goal: Goal, bindings: Bindings) -> s.Formula:
    formula = substitute(goal.formula, plain(bindings))
    names = {each.name for each in _variables(formula)}
    spelt: dict[str, str] = {}
    # Renaming apart left primes, which the notation lacks.
    for name in sorted(name for name in names if name.endswith("'")):
        spellings = (name.rstrip("'") + "_" * more for more in count())
        names.add(spelt.setdefault(name, next(each for each in spellings if each not in names)))
    formula = _renamed(formula, spelt)
    return formula if goal.positive else s.Not(formula)


def _variables(tree: object) -> list[s.Variable]:
    parts = list(subtrees(tree))
    bound = [binder.variable for part in parts if isinstance(part, BINDING) for binder in part.binders]
    return [*bound, *(part for part in parts if type(part) is s.Variable)]


def _renamed(tree: Any, names: dict[str, str]) -> Any:
    if type(tree) is s.Variable:
        return s.Variable(names.get(tree.name, tree.name))
    if isinstance(tree, BINDING):
        binders = tuple(replace(each, variable=_renamed(each.variable, names)) for each in tree.binders)
        tree = replace(tree, binders=binders)
    return rebuild(tree, lambda child: _renamed(child, names))


def _is_writable(name: str) -> bool:
    """Not so a variable that stands for a computed argument."""
    return name.removeprefix("?").isidentifier()
