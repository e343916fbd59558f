"""Times changes to a closed Reasoner, and what computing afresh costs Ankyra and DuckDB."""

from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median
from time import process_time
from typing import Any

from benchmarks.datalog.job import Job
from benchmarks.datalog.systems import with_ankyra, with_duckdb

_SINGLE_CHANGES = 25
_SHARES = (0.01, 0.3)


def _timed(action: Callable[[], object]) -> float:
    started = process_time()
    action()
    return process_time() - started


def time_changes(job: Job, form: str, seed: int) -> dict[str, Any]:
    """Each change retracts input facts and adds them back. The first counts too, with any index that it builds."""
    peer = with_duckdb.System(job, form, 1)
    peer.run()
    # The rows are already in DuckDB's tables, so it is spared the loading.
    duckdb_seconds = min(_timed(peer.derive) for _ in range(2))
    ours = with_ankyra.System(job, form, 1)
    afresh = median(_timed(ours.run) for _ in range(3))
    reasoner, last, random = ours.reasoner, list(job.derived)[-1], Random(seed)
    counts = list(map(reasoner.count, job.derived))
    tables = {relation: job.table(relation) for relation in job.inputs}

    def change(action: Callable[[str, Any], object], relation: str, rows: Any) -> None:
        action(relation, rows)
        reasoner.count(last)

    def out_and_in(relation: str, rows: Any) -> list[float]:
        return [_timed(partial(change, action, relation, rows)) for action in (reasoner.retract, reasoner.add)]

    singles = []
    for relation in random.choices(list(tables), list(map(len, tables.values())), k=_SINGLE_CHANGES):
        (row,) = tables[relation].slice(random.randrange(len(tables[relation])), 1).to_pylist()
        singles.append(out_and_in(relation, [tuple(row.values())]))
    largest = max(tables, key=lambda relation: len(tables[relation]))
    bulk = [out_and_in(largest, tables[largest].slice(0, int(len(tables[largest]) * share))) for share in _SHARES]
    retract, add = map(median, zip(*singles, strict=True))
    return {
        "add": add,
        "retract": retract,
        "worst_single": max(map(max, singles)),
        "worst_bulk": max(map(max, bulk)),
        "afresh": afresh,
        "duckdb": duckdb_seconds,
        "restored": counts == list(map(reasoner.count, job.derived)),
    }
