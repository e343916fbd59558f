"""How far a long run has got: a bar on a terminal, and in a log a line for each tenth."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from ankyra.cli.common import show_progress
from ankyra.report.terminal import usage_line
from ankyra.result import Usage


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, Usage], None]]:
    """Yields a function of the problems done, their total and the usage. Any thread may call it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TextColumn

    console, tenths, lock = Console(stderr=True), 0, Lock()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[spent]}"))
    # Results may be streaming to standard output, which the bar would otherwise take over.
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)
    with bar:
        task = bar.add_task("Answering", total=None, spent="")

        def show(done: int, total: int, usage: Usage) -> None:
            nonlocal tenths
            spent = usage_line(usage) if usage.calls else ""
            with lock:
                bar.update(task, completed=done, total=total, spent=spent)
                if not console.is_terminal and total and done * 10 // total > tenths:
                    tenths = done * 10 // total
                    show_progress(f"{done:,} of {total:,} done" + (spent and f"; {spent}"))

        yield show
