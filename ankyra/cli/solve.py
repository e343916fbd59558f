"""`ankyra solve`."""

import click

from ankyra.cli.common import json_option, logic_option, print_results, read_text, timeout_option
from ankyra.engine import decide
from ankyra.logic.errors import InputError
from ankyra.logic.problem import Problem, meaning_of
from ankyra.logic.reading import Reader

_DATALOG_SUFFIXES = (".dl", ".lp")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--query", metavar="Q", help="The question. Default: each that the files ask or #show.")
@click.option("--syntax", type=click.Choice(["ank", "datalog"]), help="Default: datalog for .dl and .lp, else ank.")
@logic_option
@timeout_option
@json_option
def solve(
    files: tuple[str, ...], query: str | None, syntax: str | None, logic: str, timeout: float, as_json: bool
) -> None:
    """Answers questions about a theory, with no model. - is standard input."""
    syntaxes = {syntax or ("datalog" if file.lower().endswith(_DATALOG_SUFFIXES) else "ank") for file in files}
    if len(syntaxes) > 1:
        raise InputError("Datalog files and files in the notation cannot be solved together")
    reader = Reader(syntaxes.pop())
    theory = reader.theory((read_text(file), "<stdin>" if file == "-" else file) for file in files)
    questions = theory.questions if query is None else [reader.question(query)]
    if not questions:
        raise InputError(f"there is no question: give one with --query, or write `?- question.` in {files[-1]}")
    results = [decide(Problem(theory.premises, each, reader.syntax, meaning_of(logic)), timeout) for each in questions]
    print_results(results, as_json)
