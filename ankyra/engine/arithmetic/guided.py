"""The exact simplex on a factored basis, started where floating point suggests."""

from collections.abc import Callable

from ankyra.engine.arithmetic.constraints import ZERO, Clash, Constraints, Level
from ankyra.engine.arithmetic.factored import Factored
from ankyra.engine.arithmetic.guide import EQUATION, UNMOVED, Advice, Guide
from ankyra.engine.arithmetic.sums import Number, Sum, ratio

FEW = 2  # So many broken bounds or new equations are left to exact pivots at first.
ROUNDS = 6


class Guided(Factored):
    def __init__(self, constraints: Constraints) -> None:
        super().__init__(constraints)
        self._equations: set[int] = set()

    def check(self) -> Clash | None:
        constraints = self.constraints
        self.clamp()
        equations = {v for v in constraints.bounded() if constraints.is_fixed(v)}
        is_new, self._equations = len(equations - self._equations - self.resting.keys()) > FEW, equations
        if is_new:
            wishes = {v: (UNMOVED, level) for v, level in self.resting.items() if v in constraints.forms}
            self.rebase(wishes | {v: (EQUATION, constraints.sides[0][v]) for v in sorted(equations)})
        # Equations alone are not likely to land within the inequalities, unless they leave no choice.
        hopeless = is_new and not self.resting.keys() <= equations and self._has_inequalities()
        for turn in range(ROUNDS):
            for pivots in range(FEW + 1 if turn or not hopeless else 0):
                if not (broken := self.broken()):
                    return None
                may_pivot = max(len(broken), pivots + 1) <= FEW
                if clash := self.repair(broken, may_pivot):
                    return clash
                if not may_pivot:
                    break
            if advice := Guide(constraints, self.scaled if turn else lambda _: (0, 1)).feasible():
                self._follow(advice, from_zero=not turn)
            elif turn:
                break
        return self.descend()

    def minimise(self, objective: Sum) -> tuple[Number, bool] | None:
        if not self._has_inequalities() or not self.movable(self.express(objective)[0], True):
            return super().minimise(objective)
        if any(level[1] for side in self.constraints.sides for level in side.values()):
            return self._minimise_closure(objective)
        for turn in range(ROUNDS):
            if advice := Guide(self.constraints, self.scaled).least(objective):
                self._follow(advice, from_zero=False)
            elif not turn and self._falls_for_ever(objective):
                return None
            if not advice or not self.broken():
                break
        self.check()
        return super().minimise(objective)

    def _minimise_closure(self, objective: Sum) -> tuple[Number, bool] | None:
        """Floating point cannot see δ, so the strict bounds are first taken as weak, then tried on the best face."""
        closure = self._variant(lambda level: (level[0], 0))
        closure.resting = {v: (level[0], 0) for v, level in self.resting.items()}
        if (least := closure.minimise(objective)) is None:
            return None
        with self.constraints.supposing():
            face = closure.express(objective)[0]
            is_attained = all(self.constraints.fix(v, closure.resting[v][0]) for v in face) and not self.check()
        self.check()
        return least[0], is_attained

    def _variant(self, change: Callable[[Level], Level]) -> "Guided":
        """The same variables, with each bound changed."""
        original, copy = self.constraints, Constraints(self.constraints.deadline)
        copy.size, copy.unknowns, copy.forms = original.size, original.unknowns, original.forms.copy()
        for side, changed in zip(original.sides, copy.sides, strict=True):
            changed.update((v, change(level)) for v, level in side.items())
        return Guided(copy)

    def _has_inequalities(self) -> bool:
        return not all(map(self.constraints.is_fixed, self.constraints.bounded()))

    def _follow(self, advice: Advice, from_zero: bool) -> None:
        def origin(unknown: int) -> Level:
            return ZERO if from_zero else (ratio(*self.scaled(unknown)), 0)

        # Unknowns that were resting come first, since their values are short.
        unmoved = {v: (UNMOVED + (not from_zero and v not in self.resting), origin(v)) for v in advice.unmoved}
        self.suspect = advice.suspect
        self.rebase(unmoved | advice.wishes)

    def _falls_for_ever(self, objective: Sum) -> bool:
        """Whether some direction lowers the objective and nears no bound."""
        cone, form = self._variant(lambda _: ZERO), self.constraints.size
        cone.constraints.forms[form] = objective
        cone.constraints.tighten(form, True, (-1, 0))
        return not cone.check()
