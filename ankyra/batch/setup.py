"""Getting a run ready: all that can be refused is refused before anything is written or paid for."""

import io
import os
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ankyra.ask import BUILTIN
from ankyra.batch.answering import Settings, Workers
from ankyra.batch.backlog import open_backlog
from ankyra.batch.calls import Access, Calls
from ankyra.batch.problems import Source, read_problems
from ankyra.batch.processes import Processes
from ankyra.batch.results import Results
from ankyra.batch.run import Run
from ankyra.batch.tally import ERROR, Tally
from ankyra.logic.errors import InputError


def run_batch(
    problems: Source,
    output: str | os.PathLike[str],
    settings: Settings,
    access: Access,
    where: str | int | None,
    progress: Callable[[Tally], None],
) -> Tally:
    """`where` is a scheduler's address, or a number of processes."""
    with ExitStack() as stack:
        results = stack.enter_context(closing(Results(_destination(problems, output))))
        calls = stack.enter_context(closing(Calls(access, results.replies)))
        backlog = stack.enter_context(open_backlog())
        tally = Tally(backlog.fill(read_problems(problems)))
        tally.statuses = results.resume(backlog, {**settings.as_recorded(), "server": access.server})
        tally.earlier = tally.done
        bad, texts = backlog.counts()
        tally.statuses.update({ERROR: bad} if bad else {})
        if texts and access.model != BUILTIN:
            calls.check()
        workers = stack.enter_context(closing(_workers(where if tally.done < tally.total else None)))
        progress(tally)
        Run(settings, backlog, results, workers, calls, tally).finish(progress)
        results.drop_replies()
        return tally


def _destination(problems: Source, output: str | os.PathLike[str]) -> Path:
    if not isinstance(output, str | os.PathLike) or "\0" in os.fspath(output):
        raise InputError(f"the results must be the path of a file, not {output!r}")
    if os.fspath(output) == "-" or (os.path.exists(output) and not os.path.isfile(output)):
        raise InputError(f"the results go in a file, which a later run can go on with, and {output} is not one")
    with suppress(OSError):
        source = problems.fileno() if isinstance(problems, io.BufferedIOBase) else problems
        if isinstance(source, int | str | os.PathLike) and os.path.samefile(source, output):
            raise InputError(f"{output} is the file of problems; write to another file")
    return Path(output)


def _workers(where: str | int | None) -> Workers:
    if isinstance(where, str):
        from ankyra.batch.cluster import Cluster

        return Cluster(where)
    return Processes(where)
