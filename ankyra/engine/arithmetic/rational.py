"""Decides the constraints over the rationals."""

from ankyra.engine.arithmetic.constraints import Clash, Constraints
from ankyra.engine.arithmetic.simplex import Simplex
from ankyra.engine.arithmetic.sums import Number, Sum
from ankyra.engine.arithmetic.tableau import Tableau


class Relaxation:
    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.tableau = Tableau(constraints)
        self.simplex: Simplex = self.tableau

    def check(self, final: bool = True) -> Clash | None:
        return self.simplex.check()

    def minimise(self, objective: Sum) -> tuple[Number, bool] | None:
        self.check()
        return self.simplex.minimise(objective)
