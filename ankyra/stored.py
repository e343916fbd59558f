"""Checks a stored result: its proof, and that all it states is what the proof establishes."""

from dataclasses import replace
from typing import Any, Literal

import orjson
from pydantic import BaseModel, ValidationError

from ankyra.inquiry.source import untouched
from ankyra.inquiry.units import is_conversion
from ankyra.logic.collector import collector_paused
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, ProofError, exhaustion_as_limit
from ankyra.logic.printer import show
from ankyra.logic.proof_reader import read_proof
from ankyra.result import Reason, Result, Status

_CERTIFIED_REASONS = ("independent", "inconsistent")


class _Line(BaseModel):
    formula: str | None
    quote: str | None = None
    label: str | None = None
    check: str | None = None


class _Claims(BaseModel):
    """What a result states. Its English is left out: a check words the proof afresh."""

    format: Literal[1]
    status: Status
    answer: Any
    reason: Reason | None
    logic: str | None
    meaning: str | None
    question: _Line | None
    hypotheses: list[_Line]
    without_hypotheses: Reason | None
    unit: str | None = None
    missing: list[str] = []


class _Stored(_Claims):
    detail: str | None
    steps: list[_Line]
    proof: dict[str, Any] | None
    absences: list[str] = []
    narration: str | None = None
    omits_rows: bool = False


@collector_paused()
@exhaustion_as_limit()
def check_stored(text: str, timeout: float | None = None) -> Result:
    """The Result that the proof gives. Raises ProofError if the proof fails or the text claims anything else."""
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if error.msg.startswith("Not enough memory"):
            raise MemoryError from None
        raise InputError(f"this is not JSON: {error}") from None
    if not isinstance(data, dict) or "format" not in data:
        raise InputError("this is not a result; `ask` and `solve` write one with --json")
    try:
        stated = _Stored.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise ProofError(f"the result is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if stated.proof is not None:
        result = Result.from_proof(read_proof(stated.proof), Deadline(timeout))
    elif stated.reason is None or stated.reason in _CERTIFIED_REASONS:
        raise ProofError("the result has no proof")
    else:
        result = Result.unanswered(stated.reason, stated.detail or "")
    shown = _Claims.model_validate(result.claims())
    for name in _Claims.model_fields:
        # As JSON, so that true does not pass for 1.
        claimed, proved = (orjson.dumps(each.model_dump(include={name})[name]).decode() for each in (stated, shown))
        if claimed != proved:
            raise ProofError(f"the result states the {name} {claimed:.200}, and its proof gives {proved:.200}")
    _check_all_read(result)
    _check_units(result)
    if bool(stated.steps) != bool(result.steps) or (stated.detail and result.detail is None):
        raise ProofError("the result's steps or detail are not those of its proof")
    if "absences" in stated.model_fields_set and len(stated.absences) != len(result.absences):
        raise ProofError("the result's absences are not those of its proof")
    lines = {(step.formula, step.quote, step.check) for step in result.steps}
    for number, step in enumerate(stated.steps, 1):
        if (step.formula, step.quote, step.check) not in lines:
            raise ProofError(f"step {number} of the result has a formula or a quote that its proof does not")
    return replace(result, narration=stated.narration, omits_rows=stated.omits_rows)


def _check_all_read(result: Result) -> None:
    """A sentence that is neither quoted nor set aside may hold an exception."""
    if result.answer is None or result.proof is None or (source := result.proof.problem.source) is None:
        return
    quotes = [premise.quote for premise in result.proof.problem.premises if premise.quote]
    for sentence in untouched(source, quotes):
        raise ProofError(f"“{sentence.text:.200}” is in the text, and is neither quoted nor set aside")


def _check_units(result: Result) -> None:
    for premise in result.proof.problem.premises if result.proof else ():
        if premise.origin == "units" and not is_conversion(premise.statement):
            raise ProofError(f"{show(premise.statement):.200} is given as a standard conversion, and is not one")
