"""The ways of answering a problem, and a run of one of them over many problems."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ankyra.ask import ask
from ankyra.engine import solve
from ankyra.evaluate.examples import UNKNOWN, Example, agrees, written
from ankyra.llm.errors import PATIENCE, ProviderDownError, SetupError
from ankyra.logic.errors import InputError, ProviderError
from ankyra.reconcile import reconcile
from ankyra.result import Result, Usage

Score: TypeAlias = Literal["right", "wrong", "unanswered"]

PROVIDER_FAILED = "provider_failed"
_NOT_KNOWN = "not known"


@dataclass(frozen=True)
class Outcome:
    """What became of one problem. A model alone has the status `unchecked`."""

    example: Example
    status: str = "not_proven"
    answer: str | None = None
    reason: str | None = None
    detail: str | None = None
    usage: Usage = field(default_factory=Usage)
    logic: str = _NOT_KNOWN
    # For `proven_under`, why the text alone gives no answer.
    without_hypotheses: str | None = None
    result: Result | None = None

    @classmethod
    def of(cls, example: Example, result: Result, logic: str | None) -> "Outcome":
        answer = None if result.status == "not_proven" else written(result.answer)
        logic = logic or result.logic or _NOT_KNOWN
        stated = (result.status, answer, result.reason, result.detail, result.usage)
        return cls(example, *stated, logic, result.without_hypotheses, result)

    def score(self, hypotheses: bool = True) -> Score:
        """Only a question shown to be open earns the label Unknown. A failure never scores."""
        answer, reason = self.answer, self.reason
        if self.status == "proven_under" and not hypotheses:
            answer, reason = None, self.without_hypotheses
        if answer is not None:
            return "right" if agrees(answer, self.example.key) else "wrong"
        return "right" if reason == "independent" and agrees(UNKNOWN, self.example.key) else "unanswered"


Method: TypeAlias = Callable[[Example], Outcome]


def gold_fed(logic: str | None, timeout: float) -> Method:
    def answer(example: Example) -> Outcome:
        return Outcome.of(example, _solve_gold(example, logic, timeout), example.needs)

    return answer


def from_text(logic: str | None, timeout: float, **settings: Any) -> Method:
    """`ask`, which is shown the text and the question and nothing else."""

    def answer(example: Example) -> Outcome:
        setting = logic or example.setting or "auto"
        result = ask(example.text or "", example.question, logic=setting, timeout=timeout, **settings)
        return Outcome.of(example, result, logic_needed(example, logic, timeout))

    return answer


def logic_needed(example: Example, logic: str | None, timeout: float) -> str | None:
    """The set's own formulas tell it, so that a problem is in the same slice whoever reads it."""
    return example.needs or (_solve_gold(example, logic, timeout).logic if example.gold else None)


def _solve_gold(example: Example, logic: str | None, timeout: float) -> Result:
    results = []
    for theory, query, syntax in example.gold:
        try:
            results.append(solve(theory, query, syntax, logic or example.setting or "auto", timeout))
        except InputError as error:
            results.append(Result.unanswered("unreadable", f"the set's formulas are malformed: {error}"))
    return reconcile(results)


def run(examples: Sequence[Example], method: Method, jobs: int, advance: Callable[[], None]) -> Iterator[Outcome]:
    """The outcomes in order. A problem that fails does not stop the rest; a SetupError, which all would meet, does."""
    outages = 0

    def attempt(example: Example) -> Outcome:
        nonlocal outages
        reason, detail = PROVIDER_FAILED, f"not asked, since the provider failed {PATIENCE} times in a row"
        try:
            if outages < PATIENCE:
                outcome, outages = method(example), 0
                return outcome
        except SetupError:
            raise
        except InputError as error:
            reason, detail = "unreadable", str(error)
        except ProviderError as error:
            detail, outages = str(error), outages + isinstance(error, ProviderDownError)
        finally:
            advance()
        return Outcome(example, reason=reason, detail=detail, logic=example.needs or _NOT_KNOWN)

    if jobs == 1:
        yield from map(attempt, examples)
        return
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(attempt, examples)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
