"""`ankyra ask`."""

import os
import re
from typing import Any

import click

from ankyra.ask import ask as ask_text
from ankyra.cli.common import json_option, logic_option, print_results, read_text, show_progress, timeout_option

_LOOKS_LIKE_A_PATH = re.compile(r"\S+\.[A-Za-z]\w{0,4}|\S*[/\\]\S*")


@click.command()
@click.argument("text", metavar="TEXT|FILE|-")
@click.option("--question", metavar="Q", help="A question or a claim to test, if the text holds none.")
@click.option("--model", metavar="M", help='A litellm model name, or "builtin". Default: $ANKYRA_MODEL, else builtin.')
@click.option("--api-base", metavar="URL", help="The address of the model's server.")
@click.option("--no-hypotheses", is_flag=True, help="Use only what the text says.")
@click.option(
    "--max-waves", type=int, default=8, show_default=True, metavar="N", help="Times to ask the model for more."
)
@logic_option
@timeout_option
@json_option
def ask(text: str, no_hypotheses: bool, as_json: bool, **options: Any) -> None:
    """Answers the question in a text."""
    if text == "-" or os.path.exists(text) or _LOOKS_LIKE_A_PATH.fullmatch(text):
        text = read_text(text)
    result = ask_text(text, hypotheses=not no_hypotheses, progress=show_progress, **options)
    print_results([result], as_json)
