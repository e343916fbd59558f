"""`ankyra solve`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import click

from ankyra.cli.common import Output, logic_option, output_options, read_text, show_progress, timeout_option
from ankyra.engine import Reasoner, decide
from ankyra.engine.data.fact_files import FactFiles, relation_name
from ankyra.engine.data.formats import format_of
from ankyra.exchange import SYNTAXES, reader_for
from ankyra.logic.errors import InputError, UnsupportedError
from ankyra.logic.policy import is_policy
from ankyra.logic.problem import Premise, Problem, meaning_of
from ankyra.logic.reading import Reader
from ankyra.logic.syntax import Question
from ankyra.result import Result

_SUFFIXES = {".dl": "datalog", ".lp": "datalog", ".p": "tptp", ".ax": "tptp", ".tptp": "tptp"}

syntax_option = click.option(
    "--syntax",
    type=click.Choice(SYNTAXES),
    help="Default: datalog for .dl and .lp; tptp for .p, .ax and .tptp; else ank.",
)


def read_sources(files: Sequence[str]) -> list[tuple[str, str]]:
    return [(read_text(file), "<stdin>" if file == "-" else file) for file in files]


def syntax_of(files: Sequence[str], syntax: str | None) -> str:
    syntaxes = {syntax or _SUFFIXES.get(Path(file).suffix.lower(), "ank") for file in files}
    if len(syntaxes) > 1:
        raise InputError(f"files of different syntaxes cannot be solved together: {' and '.join(sorted(syntaxes))}")
    return syntaxes.pop()


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--query", metavar="Q", help="The question. Default: each that the files ask or #show.")
@click.option(
    "--facts",
    multiple=True,
    metavar="FILE",
    help="A policy's cases, or the rows of the relation that it is named after.",
)
@click.option(
    "--save", multiple=True, metavar="FILE", help="Write a policy's decisions, or the relation that it is named after."
)
@click.option("--case", metavar="ID", help="Show the full result for this one of a policy's cases.")
@click.option("--no-check", is_flag=True, help="Decide a policy's cases all at once, with no proofs.")
@syntax_option
@logic_option
@timeout_option
@output_options
def solve(
    files: tuple[str, ...],
    query: str | None,
    facts: tuple[str, ...],
    save: tuple[str, ...],
    case: str | None,
    no_check: bool,
    syntax: str | None,
    logic: str,
    timeout: float,
    output: Output,
) -> None:
    """Answers questions about a theory, with no model. - is standard input.

    Files of facts are .csv, .tsv, .facts or .parquet. A policy's cases are .csv, .tsv, .xlsx, .json or .jsonl.
    """
    syntax, sources = syntax_of(files, syntax), read_sources(files)
    has_policy = syntax == "ank" and any(is_policy(text) for text, _ in sources)
    if (case is not None or no_check) and not (has_policy and facts):
        raise InputError("--case and --no-check are for a policy, with its cases in --facts")
    if has_policy:
        from ankyra.cli.policies import solve_policy

        solve_policy(sources, query, facts, save, timeout, output, case, not no_check)
        return
    if output.html and Path(output.html).is_dir():
        raise InputError(f"cannot write {output.html}: --html takes a folder only for a policy's cases")
    reader = reader_for(syntax)
    theory = reader.theory(sources)
    # A relation is saved because it is too large to list, so `#show` does not list it as well.
    questions = [reader.question(query)] if query is not None else () if save else theory.questions
    if not questions and not save:
        raise InputError(f"there is no question: give one with --query, or write `?- question.` in {files[-1]}")
    _require_new_targets(save, facts)
    solver = _Solver(theory.premises, reader, facts, logic, timeout)
    results = list(map(solver.decide, questions))
    for file in save:
        solver.save(file)
    if results:
        output.show(results)


def _require_new_targets(targets: Sequence[str], sources: Sequence[str]) -> None:
    for target in targets:
        format_of(target)
        if any(Path(target).resolve() == Path(source).resolve() for source in sources):
            raise InputError(f"{target} is read with --facts; save to another folder")


class _Solver:
    """Rules take the files' rows in bulk. For any other theory or question, each row becomes a premise."""

    def __init__(
        self, premises: tuple[Premise, ...], reader: Reader, facts: Sequence[str], logic: str, timeout: float
    ) -> None:
        self._premises, self._reader, self._facts, self._logic, self._timeout = premises, reader, facts, logic, timeout

    @cached_property
    def _reasoner(self) -> Reasoner:
        reasoner = Reasoner.of_theory(self._premises, self._reader, self._logic, self._timeout)
        for file in self._facts:
            reasoner.load(relation_name(file), file)
        return reasoner

    @cached_property
    def _with_rows(self) -> tuple[Premise, ...]:
        syntax = self._reader.syntax
        rows = FactFiles(self._facts, self._premises, syntax).premises(syntax) if self._facts else ()
        return (*self._premises, *rows)

    def decide(self, question: Question) -> Result:
        with suppress(UnsupportedError):
            if self._facts and (result := self._reasoner.decide(question)).reason != "unsupported":
                return result
        return decide(Problem(self._with_rows, question, self._reader.syntax, meaning_of(self._logic)), self._timeout)

    def save(self, file: str) -> None:
        try:
            self._reasoner.save(relation_name(file), file)
        except (InputError, UnsupportedError) as error:
            raise InputError(f"cannot save {file}: {error}") from None
        show_progress(f"Saved {self._reasoner.count(relation_name(file)):,} facts in {file}.")
