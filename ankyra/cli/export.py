"""`ankyra export`."""

import os

import click

from ankyra.cli.solve import read_sources, syntax_of, syntax_option
from ankyra.exchange import reader_for
from ankyra.export import export_problem
from ankyra.logic.errors import InputError, LimitError, UnsupportedError
from ankyra.logic.files import whole_file
from ankyra.logic.problem import Problem


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--query", metavar="Q", help="The question. Default: the one that the files ask.")
@click.option("-o", "--output", default="-", metavar="OUT", help="The file to write. Default: standard output.")
@syntax_option
def export(files: tuple[str, ...], query: str | None, output: str, syntax: str | None) -> None:
    """Writes a theory and its question in SMT-LIB, for z3 or cvc5. - is standard input."""
    reader = reader_for(syntax_of(files, syntax))
    theory = reader.theory(read_sources(files))
    if query is None and len(theory.questions) != 1:
        raise InputError(f"the theory asks {len(theory.questions) or 'no'} questions; give one with --query")
    if os.path.isfile(output) and any(file != "-" and os.path.samefile(file, output) for file in files):
        raise InputError(f"{output} is the theory itself; write to another file")
    question = theory.questions[0] if query is None else reader.question(query)
    try:
        script = export_problem(Problem(theory.premises, question, reader.syntax))
    except (UnsupportedError, LimitError) as error:
        raise InputError(f"cannot export this: {error}") from None
    if output == "-":
        click.echo(script.encode(), nl=False)
    else:
        with whole_file(output) as draft:
            draft.write_bytes(script.encode())
