"""`ankyra check`."""

import click

from ankyra.cli.common import colour, json_option, print_results, read_text
from ankyra.logic.errors import AnkyraError


@click.command()
@click.argument("file", metavar="RESULT.json")
@click.option("--timeout", type=float, metavar="S", help="Give up after this many seconds.")
@json_option
def check(file: str, timeout: float | None, as_json: bool) -> None:
    """Checks a stored result, from that file alone."""
    from ankyra.stored import check_stored

    text = read_text(file)
    lines = text.strip().split("\n")
    # `solve` writes one line for each question.
    stored = lines if all(line.startswith('{"format"') for line in lines) else [text]
    try:
        results = [check_stored(each, timeout) for each in stored]
    except AnkyraError as error:
        raise type(error)(f"{file}: {error}") from None
    print_results(results, as_json)
    if not as_json:
        proved = any(result.proof for result in results)
        verdict = "The proof holds, and the result states what it proves." if proved else "It claims no answer."
        click.secho(verdict, bold=True, color=colour())
