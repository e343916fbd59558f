import pytest
from scipy.stats import binomtest

from ankyra.evaluate.answering import Outcome
from ankyra.evaluate.examples import Example
from ankyra.evaluate.summary import Share, Summary
from ankyra.result import Usage

FAILURES = ["inconsistent", "ambiguous", "incomplete", "unreadable", "unsupported", "limit", "provider_failed"]


@pytest.mark.parametrize("reason", FAILURES)
def test_a_failure_never_scores(reason):
    assert {Outcome(Example("1", key), reason=reason).score() for key in ("unknown", "no", reason)} == {"unanswered"}


@pytest.mark.parametrize(("part", "whole"), [(0, 1), (0, 60), (1, 60), (57, 60), (60, 60), (144, 182)])
def test_intervals_are_wilsons(part, whole):
    assert Share(part, whole).interval == pytest.approx(binomtest(part, whole).proportion_ci(method="wilson"))


def test_answers_that_rest_on_hypotheses_are_counted_apart():
    def assisted(key):
        return Outcome(Example("h", key), "proven_under", "yes", logic="L2", without_hypotheses="independent")

    outcomes = [
        Outcome(Example("a", "yes"), "proven", "yes", logic="L0", usage=Usage(2)),
        Outcome(Example("b", "unknown"), "proven", "no", logic="L0", usage=Usage(3)),
        Outcome(Example("c", "unknown"), reason="independent", logic="L2", usage=Usage(9)),
        Outcome(Example("d", "yes"), reason="independent", logic="L2"),
        *map(assisted, ("yes", "yes", "unknown")),
    ]
    data = Summary("", "", outcomes, Usage()).as_data()

    def counts(logic, view):
        return [share["count"] for share in data["slices"][logic][view].values()]

    assert (counts("all", "text_alone"), counts("all", "with_hypotheses")) == ([3, 1, 3], [4, 2, 1])
    assert (counts("L0", "text_alone"), counts("L2", "with_hypotheses")) == ([1, 1, 0], [3, 1, 1])
    assert data["slices"]["all"]["by_status"]["proven_under"] == {"right": 2, "wrong": 1, "unanswered": 0}
    assert data["usage"]["median_calls"] == 3
