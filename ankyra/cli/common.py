"""What the commands share: options, reading a file, and printing."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.logic import files
from ankyra.logic.errors import InputError
from ankyra.report.terminal import harmless, render
from ankyra.result import Result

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


@dataclass(frozen=True)
class Output:
    """How the user asked to see results."""

    as_json: bool = False
    html: str | None = None
    # With --why-not, what gives that for a result.
    why_not: Callable[[Result], Result] | None = None

    def explained(self, results: Sequence[Result]) -> list[Result]:
        return list(map(self.why_not, results) if self.why_not else results)

    def show(self, results: Sequence[Result]) -> None:
        """Prints first, so that a page that cannot be written loses no answer."""
        results = self.explained(results)
        if self.as_json:
            click.echo("\n".join(result.to_json() for result in results).encode())
        else:
            click.echo("\n\n".join(map(render, results)), color=colour())
        if self.html is not None:
            from ankyra.report.page import write_page

            write_page(self.html, results)


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `--json`, `--html` and `--why-not` as its one argument `output`."""

    @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
    @click.option("--html", metavar="FILE", help="Also write the result as a page for a reviewer.")
    @click.option("--why-not", is_flag=True, help="Say which condition failed, and which facts would decide it.")
    @wraps(command)
    def with_output(as_json: bool, html: str | None, why_not: bool, **arguments: Any) -> None:
        # Tabled cases may have a folder, with a page for each.
        if html is not None and not (arguments.get("facts") and os.path.isdir(html)):
            _require_room_for_page(html, arguments.values())
        explain = partial(_with_why_not, arguments.get("facts", ()), arguments.get("timeout")) if why_not else None
        command(output=Output(as_json, html, explain), **arguments)

    return with_output


def _with_why_not(facts: Sequence[str], timeout: float | None, result: Result) -> Result:
    from ankyra.whynot import why_not

    return replace(result, why_not=why_not(result, facts=facts, timeout=timeout or DEFAULT_TIMEOUT))


def _require_room_for_page(html: str, arguments: Iterable[object]) -> None:
    from ankyra.report.page import require_replaceable

    target = Path(html)
    if html == "-" or os.path.isdir(target) or not os.path.isdir(target.parent):
        raise InputError(f"cannot write {html}: --html takes the name of a file, in a folder that exists")
    for argument in arguments:
        for name in argument if isinstance(argument, tuple) else (argument,):
            if isinstance(name, str) and _is_same_file(name, html):
                raise InputError(f"this command reads or saves {html}; give --html another name")
    require_replaceable(html)


def _is_same_file(name: str, other: str) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samestat(os.fstat(sys.stdin.fileno()) if name == "-" else os.stat(name), os.stat(other))
    return os.path.abspath(name) == os.path.abspath(other)


def show_progress(line: str) -> None:
    click.secho(harmless(line), dim=True, err=True, color=colour())


def tell(kind: str, message: str, tint: str) -> None:
    click.echo(f"{click.style(f'{kind}:', fg=tint, bold=True)} {harmless(message)}", err=True, color=colour())
