"""`ankyra batch`."""

import sys
from typing import Any

import click

from ankyra.batch import DEFAULT_CONCURRENCY, Tally
from ankyra.batch import batch as run_batch
from ankyra.batch.tally import ERROR
from ankyra.cli.common import show_progress, tell, timeout_option
from ankyra.cli.progress import progress_bar
from ankyra.llm.budget import Budget
from ankyra.report.terminal import usage_line


@click.command()
@click.argument("problems", metavar="PROBLEMS.jsonl|-")
@click.option("-o", "--output", required=True, metavar="RESULTS.jsonl", help="The file to write, or to go on with.")
@click.option("--jobs", type=int, metavar="N", help="Worker processes. Default: one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
@click.option("--logic", type=click.Choice(["auto", "L1"]), help="For every line. Default: its own, else auto.")
@timeout_option
@click.option("--theory", metavar="POLICY.ank", help="Read each text as one case under this policy.")
@click.option("--model", metavar="M", help="As for ask.")
@click.option("--api-base", metavar="URL", help="As for ask.")
@click.option("--hypotheses/--no-hypotheses", default=None, help="As for ask.")
@click.option("--max-waves", type=int, default=8, metavar="N", help="As for ask.")
@click.option("--readings", type=int, default=1, metavar="K", help="As for ask.")
@click.option("--no-second-look", is_flag=True, help="As for ask.")
@click.option("--store", metavar="DIR", help="As for ask.")
@click.option(
    "--concurrency", default=DEFAULT_CONCURRENCY, show_default=True, metavar="N", help="Model calls at a time."
)
@click.option("--rate", type=float, metavar="N", help="At most this many requests to the model a minute.")
@click.option("--max-calls", type=int, metavar="N", help="Stop this run after this many model calls.")
@click.option("--max-cost", type=float, metavar="USD", help="Stop this run when they have cost this much.")
def batch(problems: str, output: str, no_second_look: bool, **options: Any) -> None:
    """Answers a file of problems, one a line. Run it again to go on after any stop.

    A line has "id", and either "text" and perhaps "question", or "theory" and "query".
    """
    if options["scheduler"]:
        import logging

        logging.getLogger("distributed.client").disabled = True  # It logs tracebacks of what it then raises or mends.
    budget = Budget(*map(options.pop, ("max_calls", "max_cost", "rate")))
    options |= {"second_look": not no_second_look, "budget": budget}
    source: Any = sys.stdin.buffer if problems == "-" else problems
    try:
        with progress_bar() as show:
            tally = run_batch(source, output, progress=lambda now: show(now.done, now.total, now.usage), **options)
    finally:
        if budget.used.calls:
            show_progress(usage_line(budget.used))
    show_progress(_summary(tally, output))
    if errors := tally.statuses[ERROR]:
        tell("warning", f'{output} has an "error" in place of a result on {errors:,} of its lines', "yellow")


def _summary(tally: Tally, output: str) -> str:
    earlier = f", {tally.earlier:,} of them from earlier runs" * bool(tally.earlier)
    statuses = ", ".join(f"{count:,} {status}" for status, count in tally.statuses.most_common())
    return f"{output} has {tally.total:,} line{'s' * (tally.total != 1)}{earlier}" + (statuses and f": {statuses}")
