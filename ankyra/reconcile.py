"""One Result from several readings of one problem.

A faulty reading often loses a proof and seldom invents one, so the readings do not vote.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from ankyra.kernel.verdict import Answer
from ankyra.logic.errors import InputError
from ankyra.logic.printer import show_value
from ankyra.logic.syntax import Variable
from ankyra.logic.walk import atoms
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
    answered = [reading for reading in readings if reading.status != "not_proven"]
    for reading, columns in zip(answered, _lined_up(answered), strict=True):
        camps.setdefault(_meaning(reading.answer, columns), []).append(reading)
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


def _lined_up(readings: list[Result]) -> list[list[str]]:
    """Each reading's variables, in an order that they share.

    A variable is known by its places in the query's atoms. If the queries' predicates differ, it is known by its name;
    and if the names differ too, by the order in which the query brings them in.
    """
    columns = [list(each.answer[0]) if isinstance(each.answer, list) and each.answer else [] for each in readings]
    places = [{_places(each, name): name for name in names} for each, names in zip(readings, columns, strict=True)]
    if list(map(len, places)) == list(map(len, columns)) and len({frozenset(each) for each in places if each}) == 1:
        return [[each[place] for place in sorted(each)] for each in places]
    return list(map(sorted, columns)) if len({frozenset(names) for names in columns if names}) == 1 else columns


def _places(reading: Result, variable: str) -> tuple[tuple[str, int], ...]:
    found = (
        (_spelling(atom.predicate), position)
        for atom in (atoms(reading.proof.problem.question) if reading.proof else ())
        for position, argument in enumerate(atom.arguments)
        if isinstance(argument, Variable) and argument.name.removeprefix("?") == variable
    )
    return tuple(sorted(found))


def _meaning(answer: Answer, columns: Sequence[str] = ()) -> Hashable:
    if isinstance(answer, list):
        return frozenset(tuple(_meaning(row[name]) for name in columns) for row in answer)
    return _spelling(answer) if isinstance(answer, str) else answer


def _spelling(name: str) -> str:
    """Each reading spells names in its own way."""
    return name.casefold().replace("_", "").replace(" ", "")


def _shown(answer: Answer) -> str:
    if isinstance(answer, list):
        return f"{'; '.join(', '.join(map(_shown, row.values())) for row in answer) or 'nothing':.100}"
    return str(answer) if answer is None or isinstance(answer, str) else show_value(answer)
