"""The wave loop: a model proposes, the gate sorts, the solver decides, until an answer stands or nothing is new."""

from dataclasses import asdict, dataclass
from itertools import count

from ankyra.inquiry import Inquiry
from ankyra.inquiry.gaps import find_gaps
from ankyra.inquiry.lint import lint
from ankyra.llm.attempt import Attempt
from ankyra.llm.draft import QUERY, Draft, Finding, UnusedNumbers
from ankyra.llm.look import SecondLook
from ankyra.llm.reader import ModelReader, for_translating
from ankyra.llm.replies import Extraction, ReplyError, Revision
from ankyra.logic.errors import LimitError
from ankyra.logic.problem import Quote
from ankyra.result import Result

# Given enough looks, one would pass anything.
MAX_LOOKS = 3


@dataclass(frozen=True)
class Settings:
    logic: str
    hypotheses: bool
    second_look: bool
    max_waves: int
    timeout: float | None

    def begin(self, text: str, question: str) -> Inquiry:
        return Inquiry(text, question, logic=self.logic, hypotheses=self.hypotheses, timeout=self.timeout)

    def instructions(self, task: str) -> str:
        return for_translating(task)

    def read(self, reader: ModelReader) -> Result:
        return Waves(reader, self).run()


class Waves:
    """One reading of one question."""

    def __init__(self, reader: ModelReader, settings: Settings) -> None:
        self._reader, self._settings = reader, settings
        self._look = SecondLook(reader) if settings.second_look else None
        self._waves = iter(range(1, settings.max_waves + 1))
        self._looks = count(1)
        self._linted: set[str] = set()
        self._tried: set[tuple[object, ...]] = set()
        self._kept: set[Quote] = set()

    def run(self) -> Result:
        try:
            return self._run(Draft(self._reader.request("extract", {}, Extraction, "Reading the text")))
        except ReplyError as error:
            return Result.unanswered("unreadable", f"the model's reply could not be used: {error}")
        except LimitError as error:
            return Result.unanswered("limit", str(error))

    def _run(self, draft: Draft) -> Result:
        attempt = self._attempt(draft)
        while True:
            self._tried.add(attempt.extent)
            result, findings = attempt.solve()
            slips = self._new_slips(attempt)
            if result.answer is not None and slips and (revised := self._revise(draft, attempt, result, slips)):
                attempt = revised
                continue
            if result.answer is not None:
                if not (findings := self._doubts(draft, attempt, result)):
                    return attempt.solve()[0] if self._look else result
                result, slips = attempt.unreadable(findings[0].finding, findings), []
                if next(self._looks) == MAX_LOOKS:
                    return result
            if result.reason == "limit" or not (revised := self._revise(draft, attempt, result, [*findings, *slips])):
                return result
            attempt = revised

    def _attempt(self, draft: Draft) -> Attempt:
        return Attempt(self._settings.begin(**self._reader.given), draft, self._kept)

    def _new_slips(self, attempt: Attempt) -> list[Finding]:
        """Each is reported once: two names may be meant to differ."""
        slips = [slip for slip in lint(attempt.problem) if slip not in self._linted] if attempt.problem else []
        self._linted.update(slips)
        return [Finding(None, slip) for slip in slips]

    def _doubts(self, draft: Draft, attempt: Attempt, result: Result) -> list[Finding]:
        if self._look is None or attempt.problem is None:
            return []
        return self._look.examine(attempt, attempt.problem, result, everything=draft.is_rewritten)

    def _revise(self, draft: Draft, attempt: Attempt, result: Result, findings: list[Finding]) -> Attempt | None:
        """The next attempt, unless the waves have run out or this one changed nothing."""
        if (wave := next(self._waves, None)) is None:
            return None
        faulted = [quote for finding in findings for quote in attempt.quotes.get(finding.about or QUERY, ())]
        self._kept |= attempt.read
        self._kept -= {
            read for read in self._kept for quote in faulted if quote.start < read.end and read.start < quote.end
        }
        draft.drop(attempt.idle_entries, attempt.idle_asides)
        activity = f"Wave {wave}: asking for {'a repair' if findings else 'what is missing'}"
        revision = self._reader.request("revise", self._state(draft, attempt, result, findings), Revision, activity)
        # Only a second look can stand in for the gate, or vouch for a query that changed after its outcome was seen.
        if self._look is None and not attempt.faults and result.reason != "unreadable":
            findings = []
        draft.revise(revision, findings, may_overrule=self._look is not None)
        revised = self._attempt(draft)
        return None if revised.extent in self._tried else revised

    def _state(self, draft: Draft, attempt: Attempt, result: Result, findings: list[Finding]) -> dict[str, object]:
        query = {"id": QUERY, "formula": draft.query.formula, "presupposed": draft.presupposed}
        return {
            "query": query | {"wording": attempt.query_wording},
            "statements": [
                {
                    "id": number,
                    "quote": entry.quote or None,
                    "formula": entry.formula,
                    "wording": "; ".join(map(attempt.wording, attempt.statements.get(number, ()))),
                }
                for number, entry in draft.entries.items()
            ],
            "set_aside": [aside.model_dump() for aside in draft.set_aside],
            "unread": [sentence.text for sentence in attempt.inquiry.unread()],
            "findings": [
                asdict(finding) | ({} if self._look or isinstance(finding, UnusedNumbers) else {"may_insist": False})
                for finding in (*findings, *attempt.remarks)
            ],
            **self._leeway(attempt, result),
        }

    def _leeway(self, attempt: Attempt, result: Result) -> dict[str, object]:
        """Whether the model may add what the text does not say, and what would help."""
        state: dict[str, object] = {"hypotheses_allowed": self._settings.hypotheses}
        if result.reason == "independent" and attempt.problem:
            state["missing"] = asdict(find_gaps(attempt.problem, self._settings.timeout))
        return state
