"""One Result from several readings of one problem.

A faulty reading often loses a proof and seldom invents one, so the readings do not vote.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

from ankyra.kernel.verdict import Answer
from ankyra.logic.errors import InputError
from ankyra.logic.printer import show_value
from ankyra.parting import where_readings_part
from ankyra.result import Result, Usage

_CONFIRMING_CHECKS = ("second_look", "grammar")


def reconcile(results: Iterable[Result]) -> Result:
    """An answer stands if no reading proves another, and two prove it or a second look confirmed the one that does.

    It comes with one reading's proof, unchanged. Other proofs give `ambiguous`. The usage is that of all the readings.
    """
    readings = _of_one_problem(results)
    chosen = readings[0] if len(readings) == 1 else _choose(readings)
    return replace(chosen, usage=sum((reading.usage for reading in readings), Usage()))


def _of_one_problem(results: Iterable[Result]) -> list[Result]:
    readings = list(results) if isinstance(results, Iterable) else []
    if not readings or not all(isinstance(reading, Result) for reading in readings):
        raise InputError("reconcile takes a list of one or more Results")
    sources = (reading.proof.problem.source for reading in readings if reading.proof)
    if len({source.question for source in sources if source}) > 1:
        raise InputError("these results answer different questions; reconcile takes the readings of one problem")
    return readings


def _choose(readings: list[Result]) -> Result:
    camps: dict[Hashable, list[Result]] = {}
    for reading in readings:
        if reading.status != "not_proven":
            camps.setdefault(_meaning(reading.answer), []).append(reading)
    if not camps:
        return _best_unanswered(readings)
    provers, *opponents = sorted(camps.values(), key=len, reverse=True)
    if opponents:
        counts = ", ".join(f"{len(camp)} for {_shown(camp[0].answer)}" for camp in (provers, *opponents))
        return _ambiguous(f"the readings prove different answers ({counts})", provers[0], opponents[0][0])
    # A proof that uses hypotheses cannot vouch for one that claims to need none.
    plain = [reading for reading in provers if reading.status == "proven"]
    if len(plain) > 1 or any(map(_is_confirmed, plain)):
        return max(plain, key=_is_confirmed)
    assisted = [reading for reading in provers if reading.status == "proven_under"]
    if len(provers) > 1 or any(map(_is_confirmed, assisted)):
        return min(assisted, key=lambda reading: (not _is_confirmed(reading), len(reading.hypotheses)))
    (lone,) = provers
    finding = f"only 1 of {len(readings)} readings proves {_shown(lone.answer)}, and no second look confirmed it"
    return _ambiguous(finding, lone, _best_unanswered([reading for reading in readings if reading is not lone]))


def _best_unanswered(readings: list[Result]) -> Result:
    """What was shown comes before a failure to read or to finish; then the commonest reason, and `independent`."""
    counts = Counter(reading.reason for reading in readings)
    return max(readings, key=lambda each: (each.proof is not None, counts[each.reason], each.reason == "independent"))


def _is_confirmed(reading: Result) -> bool:
    source = reading.proof and reading.proof.problem.source
    if not source or source.question_check not in _CONFIRMING_CHECKS:
        return False
    return all(step.check in _CONFIRMING_CHECKS for step in reading.steps if step.kind == "premise" and step.quote)


def _ambiguous(finding: str, one: Result, other: Result) -> Result:
    if not (one.proof and other.proof):
        return Result.unanswered("ambiguous", f"{finding}; another is {other.reason}: {other.detail}")
    used = {step.formula for reading in (one, other) for step in reading.steps if step.kind == "premise"}
    parting = where_readings_part(one.proof.problem, other.proof.problem, used)
    return Result.unanswered("ambiguous", f"{finding}; {parting}" if parting else finding)


def _meaning(answer: Answer) -> Hashable:
    """Each reading names its own variables, and spells names in its own way."""
    if isinstance(answer, list):
        return frozenset(tuple(_meaning(row[name]) for name in sorted(row)) for row in answer)
    return answer.casefold().replace("_", "").replace(" ", "") if isinstance(answer, str) else answer


def _shown(answer: Answer) -> str:
    if isinstance(answer, list):
        return f"{'; '.join(', '.join(map(_shown, row.values())) for row in answer) or 'nothing':.100}"
    return str(answer) if answer is None or isinstance(answer, str) else show_value(answer)
