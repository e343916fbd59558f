"""Times changes to a closed Reasoner, and what computing afresh costs Ankyra and DuckDB."""

from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median
from time import process_time
from typing import Any

from ankyra import Reasoner
from benchmarks.datalog.job import Job
from benchmarks.datalog.systems import with_ankyra, with_duckdb

_SINGLE_CHANGES = 25
_SHARES = (0.01, 0.3)


def _timed(action: Callable[[], object]) -> float:
    started = process_time()
    action()
    return process_time() - started


def _out_and_in(reasoner: Reasoner, job: Job, changes: list[tuple[str, Any]]) -> list[float]:
    """The time to retract the first rows, to add them back, and so on."""
    counts, last = list(map(reasoner.count, job.derived)), list(job.derived)[-1]

    def change(action: Callable[[str, Any], object], relation: str, rows: Any) -> None:
        action(relation, rows)
        reasoner.count(last)

    times = [_timed(partial(change, action, *each)) for each in changes for action in (reasoner.retract, reasoner.add)]
    if counts != list(map(reasoner.count, job.derived)):
        raise SystemExit("retracting facts and adding them back changed what follows")
    return times


def _changes(job: Job, random: Random) -> list[tuple[str, Any]]:
    tables, changes = {relation: job.table(relation) for relation in job.inputs}, []
    for relation in random.choices(list(tables), list(map(len, tables.values())), k=_SINGLE_CHANGES):
        (row,) = tables[relation].slice(random.randrange(len(tables[relation])), 1).to_pylist()
        changes.append((relation, [tuple(row.values())]))
    largest = max(tables, key=lambda relation: len(tables[relation]))
    return changes + [(largest, tables[largest].slice(0, int(len(tables[largest]) * share))) for share in _SHARES]


def time_changes(job: Job, form: str, seed: int, rounds: int) -> dict[str, float]:
    """Each round has a new Reasoner, so its first change always counts, with any index that it builds."""
    peer = with_duckdb.System(job, form, 1)
    peer.run()
    # The rows are already in DuckDB's tables, so it is spared the loading.
    duckdb_seconds = min(_timed(peer.derive) for _ in range(2))
    ours, changes = with_ankyra.System(job, form, 1), _changes(job, Random(seed))
    runs = [[_timed(ours.run), *_out_and_in(ours.reasoner, job, changes)] for _ in range(rounds)]
    afresh, *times = map(median, zip(*runs, strict=True))
    singles, bulk = times[: 2 * _SINGLE_CHANGES], times[2 * _SINGLE_CHANGES :]
    return {
        "retract": median(singles[::2]),
        "add": median(singles[1::2]),
        "worst_single": max(singles),
        "worst_bulk": max(bulk),
        "worst_of_any_run": max(max(run[1:]) for run in runs),
        "afresh": afresh,
        "duckdb": duckdb_seconds,
    }
