"""The hypotheses that an argument by cases relies on."""

from collections.abc import Set

from ankyra.kernel.cases import Cases
from ankyra.logic.core import Core, read_core
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.problem import Premise
from ankyra.logic.syntax import Formula, Function, Variable
from ankyra.logic.walk import constants


def shaping_hypotheses(core: Core, cases: Cases, labels: Set[str | None]) -> tuple[Premise, ...]:
    """The hypotheses that a refutation rests on, that give a name its meaning, or that say which things there are."""
    hypotheses = {index: p for index, p in enumerate(core.problem.premises) if p.origin == "hypothesis"}
    if not hypotheses:
        return ()
    try:
        alone = read_core(core.problem.without_hypotheses()).usage
    except (TheoryError, UnsupportedError):
        return tuple(hypotheses.values())
    new_things = cases.named - alone.constants.keys()
    has_new_numbers = not alone.computes and any(
        not isinstance(thing, str | Variable | Function) for thing in new_things
    )
    if alone.numeric_functions != core.usage.numeric_functions or (has_new_numbers and core.usage.computes):
        return tuple(hypotheses.values())
    return tuple(
        p
        for index, p in hypotheses.items()
        if cases.premises >> index & 1
        or p.label in labels
        or not isinstance(p.statement, Formula)
        or not new_things.isdisjoint(constants(p.statement))
    )
