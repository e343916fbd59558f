"""Times one system on one job, in a process of its own, and prints the figures as JSON."""

import ctypes
import gc
import json
import os
import re
import signal
import sys
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

from benchmarks.datalog.job import Job, column_names
from benchmarks.datalog.systems import System, system

# These take longer to give their facts than to derive them, so after a long run those of the warm-up are compared.
_SLOW_TO_EXPORT = ("clingo", "egglog")


def warm_up(name: str, job: Job, form: str, cores: int) -> System:
    """Loads the libraries and the compiled code that a real run will use."""
    if name == "ankyra":
        import_module("ankyra.engine.datalog.compiled.evaluator")
    contender = system(name)(job, form, cores)
    contender.run()
    return contender


def digest(contender: System, job: Job) -> dict[str, list[int]]:
    """For each derived relation, how many facts it has and the sum of their hashes."""
    import duckdb

    digests = {}
    with duckdb.connect(config={"threads": 1}) as connection:
        for relation, kinds in job.derived.items():
            names = column_names(len(kinds))
            connection.register("facts", contender.facts(relation).rename_columns(names))
            row = f"""replace(concat_ws(' ', {", ".join(names)}), '"', '')"""
            digests[relation] = list(connection.sql(f"SELECT count(*), sum(hash({row})) FROM facts").fetchall()[0])
    return digests


def _memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _memory_baseline() -> int:
    """Gives back freed memory, whose reuse would go uncounted, and resets the record of the peak."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")
    return _memory("VmRSS")


def measure(
    name: str, job: Job, small: Job, form: str, cores: int, rounds: int, cap: float, verify: bool, short_run: float
) -> Any:
    """A run that takes longer than `short_run` is not repeated."""
    # The timer's signal ends the process, even inside a peer's native code.
    signal.setitimer(signal.ITIMER_PROF, cap)
    warmed = warm_up(name, small, form, cores)
    clock = process_time if cores == 1 else perf_counter
    times: list[float] = []
    while len(times) < rounds and (not times or times[0] < short_run):
        contender = system(name)(job, form, cores)
        baseline = _memory_baseline()
        signal.setitimer(signal.ITIMER_PROF, cap)
        started = clock()
        contender.run()
        times.append(clock() - started)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if len(times) == 1:
            peak = _memory("VmHWM")
            memory = {"peak_bytes": peak, "added_bytes": peak - baseline}
    figures = {"seconds": median(times), "first_seconds": times[0], **memory, "digests": {}}
    in_full = name not in _SLOW_TO_EXPORT or times[0] < short_run
    if verify and in_full:
        figures["digests"]["full"] = digest(contender, job)
    if verify and (name == "ankyra" or not in_full):
        figures["digests"]["warm-up"] = digest(warmed, small)
    if name == "ankyra":
        figures["derived"] = sum(map(contender.reasoner.count, job.derived))
    return figures


def main(task: str, name: str, folder: str, small: str, form: str, cores: int, seed: int, **options: Any) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])
    job, figures = Job.open(folder), {}
    if task == "process":
        signal.setitimer(signal.ITIMER_PROF, options["cap"])
        system(name)(job, form, cores).run()
    elif task == "changes":
        from benchmarks.datalog.changes import time_changes

        warm_up(name, Job.open(small), form, cores)
        figures = time_changes(job, form, seed, options["rounds"])
    else:
        figures = measure(name, job, Job.open(small), form, cores, **options)
    print(json.dumps(figures), flush=True)
    # Some peers take seconds to free their memory, which is no part of the work.
    os._exit(0)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
