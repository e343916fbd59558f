"""`ankyra check`."""

import click

from ankyra.batch.tally import ERROR_LINE
from ankyra.cli.common import Output, colour, output_options, read_text
from ankyra.engine.data.fact_files import FactFiles
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import AnkyraError
from ankyra.result import Result


@click.command()
@click.argument("file", metavar="RESULT.json")
@click.option("--facts", multiple=True, metavar="FILE", help="Compare the proof with this file, as given to solve.")
@click.option("--timeout", type=float, metavar="S", help="Give up after this many seconds.")
@output_options
def check(file: str, facts: tuple[str, ...], timeout: float | None, output: Output) -> None:
    """Checks a stored result: from that file alone, or against the data too."""
    import orjson

    from ankyra.stored import check_stored

    text = read_text(file)
    lines = text.strip().split("\n")
    # `solve` writes one line for each question, and `batch` one for each problem.
    is_lines = all(line.startswith(('{"format"', '{"id"')) for line in lines)
    stored = [line for line in lines if is_lines and not ERROR_LINE.match(line)] or [text]
    try:
        results = [check_stored(each, timeout) for each in stored]
        cases = [orjson.loads(each).get("case") for each in stored]
        if facts:
            _compare(results, cases, facts, timeout)
    except AnkyraError as error:
        raise type(error)(f"{file}: {error}") from None
    if None in cases:
        output.show(results)
    else:
        from ankyra.cli.policies import show_stored

        show_stored(list(map(str, cases)), results, output)
    if not output.as_json:
        click.secho(_verdict(results, bool(facts)), bold=True, color=colour())


def _compare(results: list[Result], cases: list[object], facts: tuple[str, ...], timeout: float | None) -> None:
    """Results of one theory share one reading of the files."""
    from ankyra.policy.tables.comparing import CaseFiles

    read: dict[object, FactFiles] = {}
    tables = CaseFiles(facts)
    for result, case in zip(results, cases, strict=True):
        if (proof := result.proof) and proof.problem.policy:
            tables.compare(proof.problem, case)
        elif proof:
            premises, syntax = [each for each in proof.problem.premises if each.origin != "data"], proof.problem.syntax
            if (theory := (syntax, *(premise.statement for premise in premises))) not in read:
                read[theory] = FactFiles(facts, premises, syntax)
            read[theory].compare(proof, result.logic, Deadline(timeout))


def _verdict(results: list[Result], compared: bool) -> str:
    proofs = [result.proof for result in results if result.proof]
    if not proofs:
        return "It claims no answer."
    verdict = "The proof holds, and the result states what it proves."
    if compared and all(proof.problem.policy for proof in proofs):
        return f"{verdict} Each case has just the facts that the files give it."
    if compared:
        return f"{verdict} The files have every row that it cites, and none whose absence it relies on."
    if any(premise.origin == "data" for proof in proofs for premise in proof.problem.premises):
        return f"{verdict} Its rows of data are taken on trust; --facts compares them with the files."
    return verdict
