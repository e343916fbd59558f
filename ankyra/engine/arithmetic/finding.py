"""Looks for a whole solution before the caller starts to split: by a short search, and then with HiGHS."""

from ankyra.engine.arithmetic import rational
from ankyra.engine.arithmetic.points import Point
from ankyra.engine.arithmetic.rational import Relaxation
from ankyra.engine.arithmetic.splitting import Splitter
from ankyra.engine.arithmetic.sums import Sum, evaluate

FEWEST_TO_LOOK = 8  # Whole unknowns. For fewer, the caller's own splits are as quick.


class Finder:
    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._constraints = relaxation, relaxation.constraints
        self._splitter = Splitter(relaxation)
        self._root: int | None = None  # The number of bounds when the present run of splits began.
        self._forms: dict[frozenset[tuple[int, int]], int] = {}
        self._runs = 0  # Since looking last paid.

    def split(self, point: Point, objective: Sum) -> Sum | None:
        constraints = self._constraints
        if all(point[v].denominator == 1 for v in constraints.whole):
            self._root = None
            return None
        if self._root is None or len(constraints.trail) <= self._root:
            self._root, self._runs = len(constraints.trail), self._runs + 1
            if (
                len(constraints.whole) >= FEWEST_TO_LOOK
                and self._runs.bit_count() == 1
                and self._look(point, objective)
            ):
                self._runs = 0
        terms = self._splitter.split(point)
        if terms is None:
            self._root = None
        return terms

    def _look(self, point: Point, objective: Sum) -> bool:
        with self._constraints.supposing():
            found = self._search(point)
        if found is not None:
            return found
        from ankyra.engine.arithmetic.whole_guide import suggest

        suggestion = suggest(self._constraints, objective)
        return suggestion is not None and self._relaxation.adopt(suggestion, point)

    def _search(self, point: Point) -> bool | None:
        """Whether there is a solution, to which the point is then moved. None if finding out takes too long."""
        constraints, tableau = self._constraints, self._relaxation.tableau
        limit = tableau.work + rational.BUDGET // 2
        cases: list[tuple[int, int, bool, int]] = []
        self._relaxation.check()
        while tableau.work < limit:
            tableau.work += 20 * len(point)
            here = self._relaxation.point()
            if (terms := self._splitter.split(here)) is None:
                point.update(here)
                return True
            variable, value, mark = self._variable_for(terms), evaluate(terms, here), len(constraints.trail)
            both = [(mark, variable, False, value // 1 + 1), (mark, variable, True, value // 1)]
            cases += both if round(value) < value else reversed(both)
            while True:
                if not cases:
                    return False
                mark, variable, upper, value = cases.pop()
                constraints.undo(mark)
                if constraints.tighten(variable, upper, (value, 0)) and not self._relaxation.check():
                    break
        return None

    def _variable_for(self, terms: Sum) -> int:
        """New forms are numbered below zero, out of the caller's sight."""
        if list(terms.values()) == [1]:
            return min(terms)
        variable = self._forms.setdefault(frozenset(terms.items()), -1 - len(self._forms))
        self._constraints.forms[variable] = terms
        return variable
