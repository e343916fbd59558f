"""The wave loop: a model proposes, the gate sorts, the solver decides, until there is an answer or nothing new."""

import textwrap
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count

from ankyra.engine import decide
from ankyra.inquiry import Inquiry
from ankyra.llm.provider import Provider
from ankyra.llm.reader import ModelReader
from ankyra.llm.replies import Claim, Extraction, Proposals, ReplyError
from ankyra.logic.errors import InputError, TheoryError
from ankyra.logic.parser import parse_question
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem
from ankyra.result import Result

# The gate runs the solver for each one.
MAX_UNQUOTED_PER_WAVE = 20
# No further statement can change these.
_FINAL_REASONS = ("unsupported", "limit")
_OPEN_REASONS = ("independent", "unreadable", "incomplete")


@dataclass(frozen=True, slots=True)
class _Rejection:
    formula: str
    quote: str
    reason: str


class Waves:
    """One question put to one model."""

    def __init__(
        self,
        provider: Provider,
        text: str,
        question: str,
        *,
        logic: str,
        hypotheses: bool,
        timeout: float,
        progress: Callable[[str], None] | None,
    ) -> None:
        self._provider, self._hypotheses, self._timeout = provider, hypotheses, timeout
        self._reader = ModelReader(provider, text, question, progress or (lambda _: None))
        self._inquiry = Inquiry(text, question, logic=logic, hypotheses=hypotheses, timeout=timeout)
        # A rejected statement of the text may be the exception, so each bars an answer until repaired or withdrawn.
        self._rejected: dict[int, _Rejection] = {}
        self._rejection_ids = count(1)
        self._refused: list[dict[str, str | None]] = []

    def run(self, max_waves: int) -> Result:
        try:
            result = self._run(max_waves)
        except ReplyError as error:
            result = Result.unanswered("unreadable", f"the model's reply could not be used: {error}")
        return replace(result, usage=self._provider.usage)

    def _run(self, max_waves: int) -> Result:
        reading = self._reader.extract(self._check_query)
        self._solve(reading)  # The gate has to know the goal, to reject a hypothesis that assumes it.
        self._admit(reading)
        result = self._solve(reading)
        for wave in range(1, max_waves + 1):
            if result.reason not in _OPEN_REASONS:
                break
            before = self._extent()
            proposals = self._reader.augment(self._state(reading, result), f"Wave {wave}: asking for what is missing")
            for withdrawn in proposals.withdrawn:
                self._rejected.pop(withdrawn, None)
            self._admit(proposals)
            result = self._solve(reading)
            if self._extent() == before:
                break
        return result

    def _check_query(self, reading: Extraction) -> None:
        """A query such as `true` or `p | not p` would be the model's own answer, with a proof attached."""
        try:
            query = parse_question(reading.query)
        except TheoryError as error:
            raise ReplyError(f"the query is not in the notation: {error}") from None
        if show(query).lower() in ("yes", "no"):
            raise ReplyError("the query is an answer; translate the question itself")
        try:
            answered_by_nothing = decide(Problem((), query), self._timeout).status == "proven"
        except TheoryError:
            return  # It needs predicates that only the theory defines.
        if answered_by_nothing:
            raise ReplyError("the query has the same answer whatever the text says; translate the question itself")

    def _admit(self, proposals: Proposals) -> None:
        """The text goes first, so that a hypothesis is judged against all of it."""
        self._refused, shown = [], set(self._rejected)
        for claim in proposals.statements:
            if claim.quote:
                self._cite(claim, shown)
        for aside in proposals.set_aside:
            try:
                self._inquiry.set_aside(aside.sentence, aside.reason)
            except InputError as error:
                self._refused.append({"set_aside": aside.sentence, "reason": str(error)})
        unquoted = [claim.formula for claim in proposals.statements if not claim.quote]
        for formula in unquoted[:MAX_UNQUOTED_PER_WAVE]:
            proposal = self._inquiry.propose(formula)
            if proposal.kind == "rejected":
                self._refused.append({"formula": formula, "reason": proposal.reason})
        for formula in unquoted[MAX_UNQUOTED_PER_WAVE:]:
            self._refused.append({"formula": formula, "reason": "too many statements without a quote"})

    def _cite(self, claim: Claim, shown: set[int]) -> None:
        """Only a rejection that the model was `shown` can have been repaired."""
        proposal = self._inquiry.propose(claim.formula, claim.quote)
        if proposal.kind == "rejected":
            self._rejected[next(self._rejection_ids)] = _Rejection(claim.formula, claim.quote, str(proposal.reason))
        if claim.repairs is not None and claim.repairs in shown:
            self._rejected.pop(claim.repairs, None)

    def _solve(self, reading: Extraction) -> Result:
        """What may be reported now. Neither an answer nor `independent` stands on a text that was read in part."""
        try:
            result = self._inquiry.solve(reading.query, reading.presupposed)
        except TheoryError as error:
            return Result.unanswered("unreadable", f"the model's theory is malformed: {error}")
        if result.reason in _FINAL_REASONS:
            return result
        gap = self._gap()
        return Result.unanswered("unreadable", gap) if gap else result

    def _gap(self) -> str | None:
        if rejection := next(iter(self._rejected.values()), None):
            return f'the model\'s reading of "{_excerpt(rejection.quote)}" was rejected: {rejection.reason}'
        if unread := self._inquiry.unread():
            others = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
            return f'the model neither read in full nor set aside "{_excerpt(unread[0].text)}"{others}'
        if not any(premise.origin == "cited" for premise in self._inquiry.premises):
            return "the model read no statement from the text"
        return None

    def _extent(self) -> tuple[object, ...]:
        """It changes when a wave adds something."""
        return self._inquiry.premises, self._inquiry.unread()

    def _state(self, reading: Extraction, result: Result) -> dict[str, object]:
        return {
            "query": reading.query,
            "presupposed": reading.presupposed,
            "theory": [
                {"formula": show(premise.statement)}
                | ({"quote": premise.quote.text} if premise.quote else {"hypothesis": premise.label})
                for premise in self._inquiry.premises
            ],
            "missing": result.detail or "the theory does not settle the query",
            "unread": [sentence.text for sentence in self._inquiry.unread()],
            "rejected": [{"id": number, **asdict(rejection)} for number, rejection in self._rejected.items()],
            "refused": self._refused,
            "hypotheses_allowed": self._hypotheses,
        }


def _excerpt(words: str) -> str:
    return textwrap.shorten(words, 200, placeholder="...")
