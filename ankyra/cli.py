"""The command line. Exit status: 0 a result was printed; 1 a proof or the provider failed; 2 bad input."""

import json
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

import click

from ankyra.ask import ask as ask_text
from ankyra.engine import decide
from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.logic.errors import AnkyraError, InputError, TheoryWarning
from ankyra.logic.problem import Problem, meaning_of
from ankyra.logic.reading import Reader
from ankyra.report.terminal import harmless, render
from ankyra.result import Result

_DATALOG_SUFFIXES = (".dl", ".lp")
_LOOKS_LIKE_A_PATH = re.compile(r"\S+\.[A-Za-z]\w{0,4}|\S*[/\\]\S*")

_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
_logic = click.option(
    "--logic",
    type=click.Choice(["auto", "L1"]),
    default="auto",
    help="auto is classical; L1 reads rules one way only.",
)
_timeout = click.option(
    "--timeout", type=float, default=DEFAULT_TIMEOUT, show_default=True, metavar="S", help="Seconds for the solver."
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", TheoryWarning)
                warnings.showwarning = lambda message, *_, **__: _tell("warning", str(message), "yellow")
                return super().invoke(ctx)
        except AnkyraError as error:
            _tell("error", str(error), "red")
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ankyra")
def main() -> None:
    """Answers with a checked proof, or says why it cannot."""


@main.command()
@click.argument("text", metavar="TEXT|FILE|-")
@click.option("--question", metavar="Q", help="A question or a claim to test, if the text holds none.")
@click.option("--model", metavar="M", help='A litellm model name, or "builtin". Default: $ANKYRA_MODEL, else builtin.')
@click.option("--api-base", metavar="URL", help="The address of the model's server.")
@click.option("--no-hypotheses", is_flag=True, help="Use only what the text says.")
@click.option(
    "--max-waves", type=int, default=8, show_default=True, metavar="N", help="Times to ask the model for more."
)
@_logic
@_timeout
@_json
def ask(text: str, no_hypotheses: bool, as_json: bool, **options: Any) -> None:
    """Answers the question in a text."""
    if text == "-" or os.path.exists(text) or _LOOKS_LIKE_A_PATH.fullmatch(text):
        text = _read(text)
    result = ask_text(text, hypotheses=not no_hypotheses, progress=_progress, **options)
    _print([result], as_json)


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--query", metavar="Q", help="The question. Default: each that the files ask or #show.")
@click.option("--syntax", type=click.Choice(["ank", "datalog"]), help="Default: datalog for .dl and .lp, else ank.")
@_logic
@_timeout
@_json
def solve(
    files: tuple[str, ...], query: str | None, syntax: str | None, logic: str, timeout: float, as_json: bool
) -> None:
    """Answers questions about a theory, with no model. - is standard input."""
    syntaxes = {syntax or ("datalog" if file.lower().endswith(_DATALOG_SUFFIXES) else "ank") for file in files}
    if len(syntaxes) > 1:
        raise InputError("Datalog files and files in the notation cannot be solved together")
    reader = Reader(syntaxes.pop())
    theory = reader.theory((_read(file), "<stdin>" if file == "-" else file) for file in files)
    questions = theory.questions if query is None else [reader.question(query)]
    if not questions:
        raise InputError(f"there is no question: give one with --query, or write `?- question.` in {files[-1]}")
    results = [decide(Problem(theory.premises, each, reader.syntax, meaning_of(logic)), timeout) for each in questions]
    _print(results, as_json)


@main.command()
@click.argument("file", metavar="RESULT.json")
@click.option("--timeout", type=float, metavar="S", help="Give up after this many seconds.")
@_json
def check(file: str, timeout: float | None, as_json: bool) -> None:
    """Checks a stored result, from that file alone."""
    from ankyra.stored import check_stored

    text = _read(file)
    lines = text.strip().split("\n")
    # `solve` writes one line for each question.
    stored = lines if all(line.startswith('{"format"') for line in lines) else [text]
    try:
        results = [check_stored(each, timeout) for each in stored]
    except AnkyraError as error:
        raise type(error)(f"{file}: {error}") from None
    _print(results, as_json)
    if not as_json:
        proved = any(result.proof for result in results)
        verdict = "The proof holds, and the result states what it proves." if proved else "It claims no answer."
        click.secho(verdict, bold=True, color=_colour())


def _read(file: str) -> str:
    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"cannot read {file}: line {line} is not UTF-8 text; save the file as UTF-8") from None


def _colour() -> bool | None:
    return False if os.environ.get("NO_COLOR") else None


def _print(results: list[Result], as_json: bool) -> None:
    if as_json:
        click.echo("\n".join(result.to_json() for result in results).encode())
    else:
        click.echo("\n\n".join(map(render, results)), color=_colour())


def _progress(line: str) -> None:
    click.secho(harmless(line), dim=True, err=True, color=_colour())


def _tell(kind: str, message: str, colour: str) -> None:
    click.echo(f"{click.style(f'{kind}:', fg=colour, bold=True)} {harmless(message)}", err=True, color=_colour())
