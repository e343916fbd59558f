"""What every question returns. An answer gets here only through the kernel."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ankyra.explanation import Explanation, Step, explain
from ankyra.explanation.wording import wording_for
from ankyra.kernel.verdict import Answer, Prepared, Verdict, check_proof
from ankyra.logic.collector import collector_paused
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import NotABooleanError
from ankyra.logic.printer import show_value
from ankyra.logic.problem import Quote
from ankyra.logic.proof import Logic, Proof
from ankyra.logic.proof_writer import FORMAT, show_in, show_premise, write_proof

if TYPE_CHECKING:
    from ankyra.whynot import WhyNot

Status: TypeAlias = Literal["proven", "proven_under", "not_proven"]
Reason: TypeAlias = Literal[
    "independent", "inconsistent", "ambiguous", "incomplete", "unreadable", "unsupported", "limit"
]

# JSON readers commonly hold numbers as doubles.
_LARGEST_JSON_INTEGER = 2**53


@dataclass(frozen=True)
class Usage:
    """What the model calls took. The cost is in US dollars, and None if the model's price is unknown."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = 0.0
    # Of the calls, those answered from the reply store, at no cost.
    stored: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            self.stored + other.stored,
        )


@dataclass(frozen=True)
class Hypothesis:
    label: str
    formula: str
    wording: str


@dataclass(frozen=True)
class Unread:
    """A text, and the places in it that stopped its reading."""

    text: str
    quotes: tuple[Quote, ...]


@dataclass(frozen=True)
class Result:
    status: Status
    answer: Answer = None
    reason: Reason | None = None
    logic: Logic | None = None
    hypotheses: tuple[Hypothesis, ...] = ()
    # Why there is no answer, under a policy or when no certificate says so.
    detail: str | None = None
    # For `proven_under`, why the theory alone gives no answer, if that was shown.
    without_hypotheses: Reason | None = None
    proof: Proof | None = field(default=None, repr=False)
    usage: Usage = field(default=Usage(), repr=False, compare=False)
    # A model's retelling of the steps. Nothing checks it.
    narration: str | None = field(default=None, compare=False)
    # Under a policy: the unit of the answer, and the required inputs for want of which there is none.
    unit: str | None = None
    missing: tuple[str, ...] = ()
    # For a page to show where there is no proof to hold them: the text, and the question as it was asked.
    unread: Unread | None = field(default=None, repr=False, compare=False)
    asked: str | None = field(default=None, repr=False, compare=False)
    # Whether it was decided over data, of which the proof holds only the rows that it needs.
    omits_rows: bool = field(default=False, repr=False, compare=False)
    # What `ankyra.why_not` found, if it is to be shown with the result. The proof says nothing of it.
    why_not: WhyNot | None = field(default=None, repr=False, compare=False)
    _verdict: Verdict | None = field(default=None, repr=False, compare=False)

    @classmethod
    def from_proof(cls, proof: Proof, deadline: Deadline, prepared: Prepared = None) -> Result:
        """Raises ProofError unless the kernel accepts the proof."""
        verdict, words = check_proof(proof, deadline, prepared), wording_for(proof.problem)
        hypotheses = tuple(
            Hypothesis(str(each.label), show_premise(each, proof.problem.syntax), words.statement(each.statement))
            for each in verdict.hypotheses
        )
        status: Status = "not_proven" if verdict.reason else "proven_under" if hypotheses else "proven"
        alone = verdict.baseline.reason if verdict.baseline and status == "proven_under" else None
        return cls(
            status,
            verdict.answer,
            verdict.reason,
            verdict.logic,
            hypotheses,
            without_hypotheses=alone,
            proof=proof,
            _verdict=verdict,
            **words.findings(verdict),
        )

    @classmethod
    def unanswered(cls, reason: Reason, detail: str) -> Result:
        """For the reasons that claim nothing about the theory, and so need no certificate."""
        return cls("not_proven", reason=reason, detail=detail)

    @classmethod
    def unreadable(cls, detail: str, text: str, quotes: Iterable[Quote]) -> Result:
        """The quotes are the places in the text that could not be read."""
        return cls("not_proven", reason="unreadable", detail=detail, unread=Unread(text, tuple(quotes)))

    @cached_property
    def _explanation(self) -> Explanation:
        return explain(self.proof, self._verdict) if self.proof and self._verdict else Explanation()

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._explanation.steps

    @property
    def absences(self) -> tuple[str, ...]:
        """What the outcome takes to be false because nothing says otherwise."""
        return self._explanation.absences

    @property
    def question(self) -> str | None:
        """The question that was decided, in English."""
        return wording_for(self.proof.problem).question(self.proof.problem.question) if self.proof else None

    def __bool__(self) -> bool:
        raise NotABooleanError('a Result is neither true nor false; test `result.answer == "yes"` and `result.status`')

    def claims(self) -> dict[str, Any]:
        """What `to_json` states, apart from the steps and the proof."""
        question = None
        if self.proof:
            problem = self.proof.problem
            question = {
                "formula": show_in(problem.syntax, problem.question),
                "wording": self.question,
                "check": problem.source and problem.source.question_check,
            }
        return {
            "format": FORMAT,
            "status": self.status,
            "answer": _answer_data(self.answer),
            "reason": self.reason,
            "detail": self.detail,
            "logic": self.logic,
            "meaning": self.proof and self.proof.problem.meaning,
            "question": question,
            "hypotheses": [asdict(hypothesis) for hypothesis in self.hypotheses],
            "without_hypotheses": self.without_hypotheses,
            **({"unit": self.unit, "missing": self.missing} if self.proof and self.proof.problem.policy else {}),
        }

    @collector_paused()
    def to_json(self) -> str:
        import orjson

        proof = self.proof and write_proof(self.proof)
        extras = {name: value for name in ("absences", "narration", "omits_rows") if (value := getattr(self, name))}
        extras |= {"why_not": self.why_not.to_dict()} if self.why_not else {}
        return orjson.dumps({**self.claims(), "steps": self.steps, **extras, "proof": proof}).decode()

    def to_html(self) -> str:
        """One self-contained page for a reviewer. Save it as UTF-8."""
        from ankyra.report.page import page

        return page([self])

    def _repr_html_(self) -> str:
        from ankyra.report.page import frame

        return frame(self)


def _answer_data(answer: Answer) -> Any:
    """Fractions, dates and large integers become text, which keeps them exact."""
    if isinstance(answer, list):
        return [{name: _answer_data(value) for name, value in row.items()} for row in answer]
    if answer is None or isinstance(answer, str) or (isinstance(answer, int) and abs(answer) <= _LARGEST_JSON_INTEGER):
        return answer
    return str(answer) if isinstance(answer, Fraction) else show_value(answer)
