"""Why a result is `no` or has no answer, and the smallest sets of facts that would decide it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import inf
from typing import Any

from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.kernel.policy import rule_on
from ankyra.kernel.policy.case import Case
from ankyra.logic.errors import InputError, LimitError
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import Atom, Formula, Not
from ankyra.result import Result
from ankyra.whynot.findings import MAX_OBSTACLES, Fact, Obstacle, Way, WhyNot
from ankyra.whynot.policy import reasons
from ankyra.whynot.policy.space import CaseSpace
from ankyra.whynot.search import Meter, OutOfSteps, Search, Space, standing_of
from ankyra.whynot.theory.space import TheorySpace
from ankyra.whynot.ways import confirmed_ways

__all__ = ["Fact", "Obstacle", "Way", "WhyNot", "settling_facts", "why_not"]

DEFAULT_STEPS = 60_000
MAX_ROWS = 100_000


def why_not(
    result: Result,
    *,
    facts: Sequence[str | os.PathLike[str]] = (),
    most: int = 5,
    steps: int = DEFAULT_STEPS,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> WhyNot:
    """Lists up to `most` ways to each outcome, and searches for each for so many `steps`.

    A proof holds only the rows of data that it needs, so the files of `facts` must be given again.
    """
    if not isinstance(result, Result):
        raise InputError(f"why_not takes a Result, not {type(result).__name__}")
    if isinstance(facts, str | os.PathLike):
        raise InputError("facts must be a list of files, not one")
    if not all(type(count) is int and count > 0 for count in (most, steps)):
        raise InputError("`most` and `steps` must be positive whole numbers")
    meter = Meter(timeout)
    if result.proof is None:
        obstacles = (Obstacle(result.detail),) if result.detail else ()
        return WhyNot(obstacles, note="There is no proof to work from, so no facts were tried.")
    problem, was = result.proof.problem, standing_of(result)
    if was == "broken":
        return WhyNot(note="No further fact can mend a contradiction. The steps show which statements clash.")
    if was in ("yes", "value"):
        return WhyNot(note="The question has an answer, and it is not `no`.")
    try:
        if problem.policy:
            ruling = rule_on(Case(problem.policy, problem.premises, meter), problem.policy.asked(problem.question))
            space = CaseSpace(problem, was, result.reason == "incomplete", meter)
            return _search(space, reasons.Obstacles(ruling), most, steps)
        if facts:
            problem = _with_rows(problem, facts)
        elif result.omits_rows or any(premise.origin == "data" for premise in problem.premises):
            return WhyNot(note="The proof may hold only some rows of the data. Give the files of facts again.")
        if len(problem.premises) > MAX_ROWS:
            return WhyNot(cut_short=True, note=f"No facts were tried, since there are more than {MAX_ROWS:,} already.")
        theory = TheorySpace(problem, was, meter)
        if facts and theory.trial(())[0] != was:
            raise InputError("these files of facts do not give that result")
        found = _search(theory, theory.obstacles(), most, steps)
        if not (found.ways or found.cut_short or problem.syntax == "datalog"):
            # Where every predicate is some rule's conclusion, none is basic.
            theory.any_fact = True
            return _search(theory, found.obstacles, most, steps)
    except LimitError as error:
        return WhyNot(cut_short=True, note=f"No facts were tried, since {error}.")
    return found


def settling_facts(problem: Problem, most_tried: int, timeout: float | None) -> Iterator[Formula]:
    """Literals, basic or not, each of which would settle an open question by itself. Raises LimitError."""
    space = TheorySpace(problem, "open", Meter(timeout), any_fact=True)
    for aim in space.aims:
        space.meter.limit = space.meter.spent + DEFAULT_STEPS
        with suppress(OutOfSteps):
            additions = (edit for edit in space.moves((), aim, widely=True) if isinstance(edit.gives, Atom | Not))
            for edit in islice(additions, most_tried):
                if isinstance(edit.gives, Formula) and space.decide((edit,)).answer is not None:
                    yield edit.gives


def _with_rows(problem: Problem, files: Sequence[str | os.PathLike[str]]) -> Problem:
    from ankyra.engine.data.fact_files import FactFiles

    own = [premise for premise in problem.premises if premise.origin != "data"]
    rows = FactFiles([os.fspath(file) for file in files], own, problem.syntax).premises(problem.syntax)
    return replace(problem, premises=(*own, *islice(rows, MAX_ROWS + 1)))


def _search(space: Space[Any], obstacles: Iterable[Obstacle], most: int, steps: int) -> WhyNot:
    """Confirming what was found is not counted, but it is timed."""
    stops, ways, meter = dict[Obstacle, None](), list[Way](), space.meter
    try:
        meter.limit = meter.spent + steps
        with suppress(OutOfSteps):
            stops.update((each, None) for each in islice(obstacles, MAX_OBSTACLES))
        meter.limit = inf
        for aim in space.aims:
            search = Search(space, aim, most)
            search.run(steps)
            confirmed: Iterator[Way] = confirmed_ways(space, aim, search.found)
            ways += islice(confirmed, most)
            space.cut_short |= next(confirmed, None) is not None
    except LimitError:
        space.cut_short = True
    return WhyNot(tuple(stops), tuple(ways), space.cut_short)
