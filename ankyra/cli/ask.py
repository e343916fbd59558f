"""`ankyra ask`."""

import os
import re
from typing import Any

import click

from ankyra.ask import ask as ask_text
from ankyra.cli.common import Output, logic_option, output_options, read_text, show_progress, timeout_option
from ankyra.llm.budget import Budget

_LOOKS_LIKE_A_PATH = re.compile(r"\S+\.[A-Za-z]\w{0,4}|\S*[/\\]\S*")


@click.command()
@click.argument("text", metavar="TEXT|FILE|-")
@click.option("--question", metavar="Q", help="A question or a claim to test, if the text holds none.")
@click.option("--theory", metavar="POLICY.ank", help="Read the text as one case under this policy.")
@click.option("--model", metavar="M", help='A litellm model name, or "builtin". Default: $ANKYRA_MODEL, else builtin.')
@click.option("--api-base", metavar="URL", help="The address of the model's server.")
@click.option(
    "--hypotheses/--no-hypotheses",
    default=None,
    help="Allow labelled assumptions, or use only what the text says. Default: allow them, except with --theory.",
)
@click.option(
    "--max-waves", type=int, default=8, show_default=True, metavar="N", help="Times to ask the model for more."
)
@click.option("--readings", type=int, default=1, metavar="K", help="Have the model read the text K times, and compare.")
@click.option("--no-second-look", is_flag=True, help="Do not have the model check the translation behind an answer.")
@click.option("--narrate", is_flag=True, help="Have the model retell the proof in the language of the question.")
@click.option("--store", metavar="DIR", help="Keep the model's replies here, and reuse them.")
@click.option("--max-calls", type=int, metavar="N", help="Stop after this many calls to the model.")
@click.option("--max-cost", type=float, metavar="USD", help="Stop when the calls have cost this much.")
@logic_option
@timeout_option
@output_options
def ask(
    text: str,
    no_second_look: bool,
    max_calls: int | None,
    max_cost: float | None,
    output: Output,
    **options: Any,
) -> None:
    """Answers the question in a text."""
    if text == "-" or os.path.exists(text) or _LOOKS_LIKE_A_PATH.fullmatch(text):
        text = read_text(text)
    options["second_look"] = not no_second_look
    result = ask_text(text, budget=Budget(max_calls, max_cost), progress=show_progress, **options)
    output.show([result])
