"""Many problems, on every core or on a cluster, into one file that a later run can go on with."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from ankyra.ask import check_counts, model_named, policy_for
from ankyra.batch.tally import Tally
from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.llm.budget import Budget
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError
from ankyra.logic.problem import meaning_of

if TYPE_CHECKING:
    from ankyra.batch.problems import Source
    from ankyra.policy import Policy

__all__ = ["Tally", "batch"]

DEFAULT_CONCURRENCY = 8
_MOST_AT_A_TIME = 1024


def batch(
    problems: Source,
    results: str | os.PathLike[str],
    *,
    theory: Policy | str | os.PathLike[str] | None = None,
    model: str | None = None,
    api_base: str | None = None,
    logic: str | None = None,
    hypotheses: bool | None = None,
    max_waves: int = 8,
    readings: int = 1,
    second_look: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
    store: str | os.PathLike[str] | None = None,
    budget: Budget | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Tally], None] | None = None,
) -> Tally:
    """Answers each problem that the file `results` does not answer yet, and adds a line for it.

    `problems` is a JSON Lines file or an iterable of dicts. Each has an `id`, and either a `text` and perhaps a
    `question`, or a `theory` and a `query`. The work is done by `jobs` processes, one for each core unless given, or
    by the Dask cluster of `scheduler`. This process makes the model calls, `concurrency` at a time, within `budget`.
    `progress` is given the tally a few times a second. The other options are those of `ask`: with a policy as `theory`,
    each text is a case under it.

    A bad problem gets an error line. Raises InputError for bad settings, or if `results` holds anything but results of
    these problems and settings. Raises ProviderError or LimitError if a failure or a cap leaves some to a later run.
    """
    from ankyra.batch.answering import PackedPolicy, Settings
    from ankyra.batch.calls import Access
    from ankyra.batch.setup import run_batch

    model = model_named(model, api_base)
    check_counts(max_waves, readings, budget)
    meaning_of("auto" if logic is None else logic)
    Deadline(timeout)
    for name, count in (("concurrency", concurrency), ("jobs", 1 if jobs is None else jobs)):
        if type(count) is not int or not 1 <= count <= _MOST_AT_A_TIME:
            raise InputError(f"{name} must be a whole number from 1 to {_MOST_AT_A_TIME:,}, not {count!r}")
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
        raise InputError(f"the scheduler must be an address such as tcp://10.0.0.5:8786, not {scheduler!r}")
    if scheduler and jobs:
        raise InputError("give jobs or a scheduler, not both: a cluster has its own workers")
    reading = {
        "model": model,
        "hypotheses": theory is None if hypotheses is None else bool(hypotheses),
        "max_waves": max_waves,
        "readings": readings,
        "second_look": bool(second_look),
    }
    policy = None if theory is None else PackedPolicy.of(policy_for(theory, model, logic or "auto"))
    settings = Settings(logic, timeout, reading, policy)
    access = Access(model, (api_base or "").strip() or None, store, budget or Budget(), concurrency)
    where = scheduler.strip() if scheduler else jobs
    return run_batch(problems, results, settings, access, where, progress or (lambda _: None))
