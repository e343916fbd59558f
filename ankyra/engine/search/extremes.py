"""The least or greatest value of a term, over all solutions."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ankyra.kernel.cases.nodes import WHOLE, Ground, Node, Number, Truth, is_numeric
from ankyra.kernel.cases.world import World
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.values import exact

if TYPE_CHECKING:
    from ankyra.engine.search.prover import _Prover

_LONGEST_STRIDE = 2**4096
_MAX_APPROACHES = 100


def extreme(prover: _Prover, term: Ground, least: bool) -> tuple[Any, bool] | None:
    """The bound, and whether some solution reaches it. None if there is no end in sight."""
    ground, sign = prover.ground, 1 if least else -1

    def finds(claim: Truth) -> bool:
        return claim is not False and isinstance(prover.find(prover.in_scope([claim])), World)

    def reaches(value: Number) -> bool:
        return finds(ground.negation(prover.better(value, term, least)))

    stride, beyond, approaches, improvements = 2, None, 0, 0
    while finds(prover.better(term, prover.best(term, least), least)):
        improvements += 1
        is_listed = prover.search.encoder.arithmetic is None
        if (
            not isinstance(term, Node)
            or not is_numeric(term)
            or (is_listed and (term.kind is not WHOLE or improvements < 4))
        ):
            continue
        if term.kind is not WHOLE:
            approaches += 1
            if approaches > _MAX_APPROACHES:
                raise UnsupportedError(f"the values of {show(ground.written(term))} come to no end that was found")
            if (local := _best_in_this_case(prover, term, sign)) is None:
                return None
            if not reaches(local):
                return local, False
        # Whole numbers can improve one by one for ever, so this strides ahead, and then halves the gap.
        best = prover.best(term, least)
        guess = best - sign * stride if beyond is None else exact(Fraction(best + beyond, 2))
        if not reaches(guess // 1 if term.kind is WHOLE else guess):
            beyond = guess
        elif beyond is None and (stride := stride * stride) > _LONGEST_STRIDE:
            return None
    return prover.best(term, least), True


def _best_in_this_case(prover: _Prover, term: Node, sign: int) -> Number | None:
    """The bound by linear arithmetic, with every case and every whole number left as the last model has it."""
    encoder = prover.search.encoder
    linear, form = encoder.linear, encoder.known.linear((term, sign))
    system, mark = linear.system, linear.system.mark()
    if encoder.products or not all(part in linear.variables for part in form.parts):
        return prover.worlds[-1].value(term)  # type: ignore[no-any-return]
    values = system.values()
    for variable in (variable for part, variable in linear.variables.items() if part.kind is WHOLE):
        for upper in (False, True):
            system.bound(variable, upper, values[variable], False, None)
    system.check(True)
    found = system.minimise({linear.variables[part]: factor for part, factor in form.parts.items()})
    system.undo(mark)
    return found and exact(sign * (found[0] + form.constant))
