"""`ankyra compile`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from ankyra.cli.common import show_progress
from ankyra.llm.budget import Budget
from ankyra.report.terminal import harmless, usage_line

if TYPE_CHECKING:
    from ankyra.policy.compiling import Compilation


@click.command("compile")
@click.argument("document")
@click.option(
    "-o", "--output", required=True, metavar="POLICY.ank", help="The policy to write, or to bring up to date."
)
@click.option("--model", metavar="M", help="A litellm model name. Default: $ANKYRA_MODEL.")
@click.option("--api-base", metavar="URL", help="The address of the model's server.")
@click.option(
    "--max-waves", type=int, default=4, show_default=True, metavar="N", help="Repairs to ask for in each section."
)
@click.option("--no-second-look", is_flag=True, help="Do not have the model check the rules against their quotes.")
@click.option("--store", metavar="DIR", help="Keep the model's replies here, and reuse them.")
@click.option("--max-calls", type=int, metavar="N", help="Stop after this many calls to the model.")
@click.option("--max-cost", type=float, metavar="USD", help="Stop when the calls have cost this much.")
def compile_document(
    document: str, output: str, no_second_look: bool, max_calls: int | None, max_cost: float | None, **options: Any
) -> None:
    """Writes a policy from a text, Markdown, PDF or Word file.

    The exit status is 1 if sentences are left unread, since the policy then decides nothing.
    """
    from ankyra.compilation import compile

    budget = Budget(max_calls, max_cost)
    done = compile(document, output, second_look=not no_second_look, budget=budget, progress=show_progress, **options)
    click.echo("\n".join(map(harmless, _lines(done, output))))
    if done.unread:
        raise click.exceptions.Exit(1)


def _lines(done: "Compilation", output: str) -> Iterator[str]:
    yield f"{output}: {len(done.written):,} rule{'s' * (len(done.written) != 1)} written, {len(done.kept):,} kept."
    lists = {
        "Moved in the document": done.moved,
        "Stale, and now comments": [f"{note.what}: {note.reason}" for note in done.stale],
        "Skipped": [f"“{note.what:.100}”: {note.reason}" for note in done.skipped],
        "Rejected, and written as comments": [f"{note.what}: {note.reason}" for note in done.rejected],
        "Unread": [f"{f'{note.place}: ' if note.place else ''}“{note.what}”: {note.reason}" for note in done.unread],
    }
    for title, items in lists.items():
        if items:
            yield from ("", f"{title}:", *(f"  {' '.join(item.split())}" for item in items))
    yield ""
    if done.stopped:
        yield f"Compiling stopped early: {done.stopped}."
    if done.unread:
        yield "The policy answers `unreadable` until each unread sentence has its rules or a skip."
    yield usage_line(done.usage)
