"""What the commands share: options, reading a file, and printing."""

import os
import sys

import click

from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.logic import files
from ankyra.report.terminal import harmless, render
from ankyra.result import Result

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
logic_option = click.option(
    "--logic",
    type=click.Choice(["auto", "L1"]),
    default="auto",
    help="auto is classical; L1 reads rules one way only.",
)
timeout_option = click.option(
    "--timeout", type=float, default=DEFAULT_TIMEOUT, show_default=True, metavar="S", help="Seconds for the solver."
)


def read_text(file: str) -> str:
    return files.decode(sys.stdin.buffer.read(), file) if file == "-" else files.read_text(file)


def colour() -> bool | None:
    return False if os.environ.get("NO_COLOR") else None


def print_results(results: list[Result], as_json: bool) -> None:
    if as_json:
        click.echo("\n".join(result.to_json() for result in results).encode())
    else:
        click.echo("\n\n".join(map(render, results)), color=colour())


def show_progress(line: str) -> None:
    click.secho(harmless(line), dim=True, err=True, color=colour())


def tell(kind: str, message: str, tint: str) -> None:
    click.echo(f"{click.style(f'{kind}:', fg=tint, bold=True)} {harmless(message)}", err=True, color=colour())
