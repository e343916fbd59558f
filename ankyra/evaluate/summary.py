"""The figures of a run."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist, median
from typing import Any, NamedTuple, get_args

from ankyra.evaluate.answering import Outcome, Score
from ankyra.logic.proof import Logic
from ankyra.result import Usage

FORMAT = 1
SCORES: tuple[Score, ...] = get_args(Score)
_Z = NormalDist().inv_cdf(0.975)


class Share(NamedTuple):
    """`part` problems of `whole`, with the 95% Wilson interval."""

    part: int
    whole: int

    @property
    def rate(self) -> float:
        return self.part / self.whole

    @property
    def interval(self) -> tuple[float, float]:
        centre = self.part + _Z**2 / 2
        spread = _Z * math.sqrt(self.part * (1 - self.rate) + _Z**2 / 4)
        low, high = ((centre + side * spread) / (self.whole + _Z**2) for side in (-1, 1))
        return low if self.part else 0.0, high if self.part < self.whole else 1.0


@dataclass(frozen=True)
class Summary:
    """`title` names the file and the method, and `selection` says which of its problems were run."""

    title: str
    selection: str
    outcomes: Sequence[Outcome]
    # It includes what was spent on problems that then failed.
    usage: Usage

    def slices(self) -> dict[str, Sequence[Outcome]]:
        """All the problems, then those of each logic."""
        logics = dict.fromkeys([*get_args(Logic), *(outcome.logic for outcome in self.outcomes)])
        groups = {logic: [outcome for outcome in self.outcomes if outcome.logic == logic] for logic in logics}
        return {"all": self.outcomes, **{logic: group for logic, group in groups.items() if group}}

    def views(self) -> dict[str, bool]:
        """Whether hypotheses count, under each heading. There is one view if no answer rests on any."""
        if any(outcome.status == "proven_under" for outcome in self.outcomes):
            return {"From the text alone (proven)": False, "With hypotheses (proven and proven_under)": True}
        return {"": True}

    @property
    def median_calls(self) -> float:
        """Over the problems that made any."""
        return median([outcome.usage.calls for outcome in self.outcomes if outcome.usage.calls] or [0])

    def having(self, score: Score) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.score() == score]

    def reasons(self) -> dict[str, int]:
        return dict(Counter(str(outcome.reason) for outcome in self.having("unanswered")).most_common())

    def as_data(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "title": self.title,
            "selection": self.selection,
            "slices": {name: _slice_data(outcomes) for name, outcomes in self.slices().items()},
            "unanswered": self.reasons(),
            "usage": {**asdict(self.usage), "median_calls": self.median_calls},
            "problems": list(map(outcome_data, self.outcomes)),
        }


def shares(outcomes: Sequence[Outcome], hypotheses: bool) -> dict[Score, Share]:
    counts = Counter(outcome.score(hypotheses) for outcome in outcomes)
    return {score: Share(counts[score], len(outcomes)) for score in SCORES}


def by_status(outcomes: Sequence[Outcome]) -> dict[str, dict[Score, int]]:
    """The right and the wrong answers of each status. A right `not_proven` is a question shown to be open."""
    counts = Counter((outcome.status, outcome.score()) for outcome in outcomes)
    statuses = [
        status for status in ("proven", "proven_under", "unchecked", "not_proven") if status in dict(counts.keys())
    ]
    return {status: {score: counts[status, score] for score in SCORES} for status in statuses}


def outcome_data(outcome: Outcome) -> dict[str, Any]:
    stated = ("status", "answer", "reason", "detail", "logic")
    return {
        "id": outcome.example.id,
        "key": outcome.example.key,
        "score": outcome.score(),
        **{name: getattr(outcome, name) for name in stated},
        "usage": asdict(outcome.usage),
    }


def _slice_data(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    def view(hypotheses: bool) -> dict[str, Any]:
        found = shares(outcomes, hypotheses).items()
        return {score: {"count": share.part, "rate": share.rate, "interval": share.interval} for score, share in found}

    return {
        "problems": len(outcomes),
        "text_alone": view(False),
        "with_hypotheses": view(True),
        "by_status": by_status(outcomes),
    }
