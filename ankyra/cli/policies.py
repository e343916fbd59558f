"""`ankyra solve` on a policy."""

import os
from collections.abc import Sequence
from contextlib import nullcontext

import click

from ankyra.cli.common import Output, colour, show_progress
from ankyra.cli.progress import progress_bar
from ankyra.engine.policies import decide_case
from ankyra.logic.errors import InputError
from ankyra.policy import Policy
from ankyra.policy.deciding import Decider, Dossier, Outcome
from ankyra.policy.decisions import Decisions, decide_all
from ankyra.policy.tables.cases import Cases
from ankyra.policy.tables.reading import read_cases
from ankyra.policy.tables.writing import require_target
from ankyra.report.decisions import case_line, page_name, render_case, render_table, tally
from ankyra.result import Result, Usage

# Fewer are done before anyone waits.
_PROGRESS_FROM = 2000


def solve_policy(
    sources: list[tuple[str, str]],
    query: str | None,
    facts: Sequence[str],
    save: Sequence[str],
    timeout: float,
    output: Output,
    case: str | None,
    check: bool,
) -> None:
    policy = Policy.of_texts(sources)
    questions = policy.asking(query)
    if not facts:
        if save:
            raise InputError("--save writes the decisions on tabled cases; give those with --facts")
        output.show([decide_case(policy.program, (), question, timeout=timeout) for question in questions])
        return
    for target in save:
        require_target(target, [*facts, *(name for _, name in sources)])
    if not check and case is None and (output.as_json or output.html or output.why_not):
        raise InputError("--json, --html and --why-not show checked results; with --no-check, use --save or --case")
    if case is not None and save:
        raise InputError("--save writes every case, and --case shows one; give one of them")
    cases, decider = read_cases(policy.program, facts), Decider(policy.program, questions, timeout)
    for note in cases.notes:
        show_progress(f"Note: {note}.")
    chosen = range(len(cases.ids)) if case is None else [cases.position(case)]
    _require_page_each(len(chosen), output)
    is_full = len(chosen) == 1 and (check or case is not None)
    decisions = _decide(decider, cases, chosen, output, check, is_full)
    for target in save:
        decisions.save(target)
    if not (is_full or output.as_json):
        click.echo(tally(decisions) if save else render_table(decisions), color=colour())
    for target in save:
        show_progress(f"Saved the decisions on {len(cases.ids):,} case{'s' * (len(cases.ids) != 1)} in {target}.")


def _decide(
    decider: Decider, cases: Cases, chosen: Sequence[int], output: Output, check: bool, is_full: bool
) -> Decisions:
    """Prints each case's results as they come, where they are wanted."""
    with progress_bar() if len(chosen) >= _PROGRESS_FROM else nullcontext(lambda *_: None) as show:

        def progress(done: int, total: int) -> None:
            show(done, total, Usage())

        if not (is_full or output.as_json or output.html):
            return decide_all(decider, cases, check, progress)
        outcomes: list[list[Outcome]] = []
        for at in chosen:
            results = decider.results(Dossier.of(cases, at))
            _show(cases.ids[at], results, output, is_full)
            outcomes.append(decider.outcomes(results))
            progress(len(outcomes), len(chosen))
    return Decisions(decider, cases, outcomes)


def show_stored(cases: list[str], results: list[Result], output: Output) -> None:
    by_case: dict[str, list[Result]] = {}
    for case, result in zip(cases, results, strict=True):
        by_case.setdefault(case, []).append(result)
    _require_page_each(len(by_case), output)
    for case, found in by_case.items():
        _show(case, found, output, is_full=len(by_case) == 1)
    if len(by_case) > 1 and not output.as_json:
        click.echo(f"{len(results):,} results, on {len(by_case):,} cases.")


def _require_page_each(cases: int, output: Output) -> None:
    if cases != 1 and output.why_not and not (output.as_json or output.html):
        raise InputError("--why-not shows one case: choose it with `solve --case`, or add --json for them all")
    if cases != 1 and output.html and not os.path.isdir(output.html):
        raise InputError("a page shows one case: choose it with `solve --case`, or give --html a folder that exists")


def _show(case: str, results: list[Result], output: Output, is_full: bool) -> None:
    results = output.explained(results)
    if output.as_json:
        click.echo(b"\n".join(case_line(case, result) for result in results))
    elif is_full:
        click.echo(render_case(case, results), color=colour())
    if output.html:
        from ankyra.report.page import write_page

        file = os.path.join(output.html, page_name(case)) if os.path.isdir(output.html) else output.html
        write_page(file, results, case)
