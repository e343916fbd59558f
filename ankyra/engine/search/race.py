"""Runs the search for a refutation beside searches for small models, in turns that are counted in steps."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from math import inf

from ankyra.engine.search.candidate import strangers
from ankyra.engine.search.clauses import Clause
from ankyra.engine.search.search import Search
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.nodes import Truth
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.proof import Model

# Most problems end before the search for small models would pay for its set-up.
_HEAD_START = 120
# After this much work on one size, the next is tried beside it.
_PATIENCE = 3000
_LAST_EFFORT = 10_000


@dataclass
class _Runner:
    search: Search
    rounds: Generator[None, None, Model | Clause]
    # The turn at which it started, and how much each step of its work counts for.
    start: int
    weight: int

    def turn(self) -> int:
        return self.start + self.weight * self.search.work


def race(main: Search, dropped: int, claims: Sequence[Truth], effort: float = inf) -> Model | Clause | None:
    """`main` must have the claims supposed. Left alone it may go on making new things, where a few would do.

    None if it takes more than that effort.
    """
    if not main.ground.core.usage.quantifies and effort == inf:
        return _alone(main)
    runners = [first := _Runner(main, main.run(), -main.work, 1)]
    sizes = count(0 if main.ground.core.usage.constants else 1)
    newest: _Runner | None = None
    failure: Exception | None = None
    turn, has_room, things_at_first = 0, True, len(main.encoder.things)
    while turn <= effort:
        main.ground.deadline.check()
        if newest is None:
            is_due = turn > _HEAD_START and len(main.encoder.things) > things_at_first
        else:
            is_due = newest not in runners or newest.search.work > _PATIENCE + 4 * len(main.ground.core.formulas)
        if has_room and main.encoder.things and (is_due or not runners):
            newest = _small_models(main.ground, dropped, claims, next(sizes), turn, len(runners) + 1)
            runners.append(newest)
        runner = min(runners, key=_Runner.turn)
        turn = runner.turn()
        try:
            next(runner.rounds)
        except StopIteration as end:
            if runner is first or isinstance(end.value, Model):
                return end.value  # type: ignore[no-any-return]
            runners.remove(runner)
        except (LimitError, UnsupportedError) as error:
            runners.remove(runner)
            if runner is not first:
                has_room &= isinstance(error, UnsupportedError)
            elif main.encoder.things:
                # A small model may yet avoid what the main search could not go on from.
                failure, effort = error, min(effort, turn + _LAST_EFFORT)
            else:
                raise
            if failure and not (runners or has_room):
                break
    if failure:
        raise failure
    return None


def _alone(search: Search) -> Model | Clause:
    rounds = search.run()
    try:
        while True:
            next(rounds)
            search.ground.deadline.check()
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]


def _small_models(
    ground: Grounder, dropped: int, claims: Sequence[Truth], extra: int, start: int, weight: int
) -> _Runner:
    """A search in which there are only the named things and so many more."""
    core = ground.core
    # Strangers are tried first: a name may be a slip where a number is wanted, and a stranger never is.
    own = Grounder(core, ground.derived, ground.deadline)
    search = Search(own, dropped, count(1), (*islice(strangers(core), extra), *core.usage.constants))
    search.suppose([own.formula(ground.written(claim), {}) for claim in claims])
    search.work += len(own.table) + 20 * extra * extra
    return _Runner(search, search.run(), start, weight)
