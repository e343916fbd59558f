"""The two hypotheses that a case allows: that a list lacks nothing, and the case's word for what rules conclude."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from ankyra.kernel.policy import rule_on
from ankyra.kernel.policy.case import Case
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.policy.program import Asked, PolicyProgram
from ankyra.logic.problem import Premise
from ankyra.logic.syntax import Complete
from ankyra.result import Result


def closing(
    program: PolicyProgram, premises: Sequence[Premise], asked: Asked, spoken_of: Set[str], deadline: Deadline
) -> list[Premise]:
    """That nothing is missing from each input for want of whose rows there is no answer. No value is ever assumed.

    The inputs `spoken_of` stay open: the case says something of them that no fact could hold.
    """
    closed: dict[str, Premise] = {}
    sound: list[Premise] = []
    while True:
        try:
            ruling = rule_on(Case(program, (*premises, *closed.values()), deadline), asked)
        except UnsupportedError:
            return list(closed.values())
        if ruling.argument.outcome == "inconsistent":
            return sound  # The policy's own checks say that something is missing.
        sound = list(closed.values())
        for kind, name, pattern in ruling.causes:
            if (
                kind == "missing"
                and name not in spoken_of
                and (program.signatures[name].value is None or None in pattern)
            ):
                closed.setdefault(name, Premise(Complete(name, len(program.signatures[name].columns)), "hypothesis"))
        if len(closed) == len(sound):
            return sound


def with_fewest(decide: Callable[[Sequence[Premise]], Result], hypotheses: Sequence[Premise]) -> Result:
    """Decides again with those that `decide` keeps, so that their labels have no gaps."""
    while True:
        labelled = [replace(each, label=f"H{number}") for number, each in enumerate(hypotheses, 1)]
        result = decide(labelled)
        kept = {hypothesis.label for hypothesis in result.hypotheses}
        if result.proof is None or len(kept) == len(labelled):
            return result
        hypotheses = [each for each in labelled if each.label in kept]
