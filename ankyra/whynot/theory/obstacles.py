"""The rules that could have concluded a goal, and the condition at which each stops."""

from collections.abc import Callable, Iterator
from itertools import islice

from ankyra.kernel.evaluation import Bindings
from ankyra.kernel.goals import Goal, Goals
from ankyra.logic import syntax as s
from ankyra.logic.proof_writer import show_in
from ankyra.logic.walk import free_variables, substitute
from ankyra.logic.wording import clause, in_english, listed, term_in_english
from ankyra.whynot.findings import Obstacle
from ankyra.whynot.theory.blame import Known, is_ready, plain

_MAX_DEPTH = 6


class Obstacles:
    """`may_follow` says whether a formula could follow in a way that rules run forwards do not show."""

    def __init__(self, known: Known, syntax: s.Syntax, may_follow: Callable[[s.Formula], bool]) -> None:
        self._known, self._syntax, self._may_follow = known, syntax, may_follow
        self._seen: set[s.Formula] = set()

    def to_question(self, goals: Goals) -> Iterator[Obstacle]:
        if stop := self._stop(goals, {}):
            is_whole = len(goals.goals) == 1 and self._known.is_lookup(stop[0])
            if not is_whole:
                yield Obstacle(f"the question {self._needs(*stop)}", self._shown(_condition(*stop[:2])))
            if below := list(self._behind(*stop[:2], int(not is_whole))):
                yield from below
            elif is_whole and not any(self._known.routes_to(stop[0].relation, stop[0].pattern(stop[1]))):
                condition = _condition(*stop[:2])
                yield Obstacle(f"no fact or rule says that {clause(condition)}", self._shown(condition))

    def _behind(self, goal: Goal, bindings: Bindings, depth: int) -> Iterator[Obstacle]:
        if depth > _MAX_DEPTH or (wanted := _condition(goal, bindings)) in self._seen:
            return
        self._seen.add(wanted)
        for alternative in goal.alternatives:
            if stop := self._stop(alternative, bindings):
                yield from self._behind(*stop[:2], depth)
        routes = self._known.routes_to(goal.relation, goal.pattern(bindings)) if self._known.is_lookup(goal) else ()
        for route, given in routes:
            if route.direction != "back" and route.head and (stop := self._stop(route.goals, given)):
                statement, quote = route.premise.statement, route.premise.quote
                wording = f"to show that {clause(_condition(route.head, given))}, a rule {self._needs(*stop)}"
                condition = self._shown(_condition(*stop[:2]))
                yield Obstacle(
                    wording, condition, show_in(self._syntax, statement), quote.text if quote else None, depth
                )
                yield from self._behind(*stop[:2], depth + 1)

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
    return formula if goal.positive else s.Not(formula)
