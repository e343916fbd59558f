"""Times solvers from the text of a theory to its answer, and checks that they agree."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple

import click

import ankyra
from tests.support.questions import UndecidedError

OURS = "Ankyra"

cases_option = click.option(
    "--cases",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=Path(__file__).parents[2] / "shared" / "cases",
    help="The folder of case files. Default: shared/cases beside the project.",
)
rounds_option = click.option("--rounds", default=3, show_default=True, type=click.IntRange(1), help="Runs of a case.")
seed_option = click.option("--seed", default=1, show_default=True, help="Seeds the generated problems.")
slowest_option = click.option("--slowest", default=0, help="List so many of Ankyra's slowest questions in each file.")

# The peak is read from /proc, because `ru_maxrss` would include the process that started this one.
_ALONE = """
import json, pathlib, sys, time
started = time.perf_counter()
import ankyra
result = ankyra.solve(*json.load(sys.stdin))
status = dict(line.split(":", 1) for line in pathlib.Path("/proc/self/status").read_text().splitlines())
print(json.dumps([str(result.reason or result.answer), time.perf_counter() - started, status["VmHWM"].split()[0]]))
"""


class Case(NamedTuple):
    name: str
    theory: str
    query: str
    expect: str


def read_cases(folder, name):
    """The well-formed cases of one file."""
    rows = map(json.loads, (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
    return [Case(row["id"], row["theory"], row["query"], row["expect"]) for row in rows if row["expect"] != "malformed"]


def ask_ankyra(theory, query):
    """`solve` returns only once the kernel has checked the proof."""
    result = ankyra.solve(theory, query)
    if result.reason in ("limit", "unsupported"):
        raise UndecidedError(result.reason)
    return result.reason or result.answer


def race(cases, solvers, rounds):
    """For each case, each solver's median CPU seconds, or None if it gave up.

    The solvers take turns at the whole list, so that each runs warm and a busy machine slows them alike.
    """
    times = [{name: [] for name in solvers} for _ in cases]
    for _, name in product(range(rounds), solvers):
        for case, row in zip(cases, times, strict=True):
            if None not in row[name]:
                row[name].append(_seconds(name, solvers[name], case))
    return [{name: None if None in taken else median(taken) for name, taken in row.items()} for row in times]


def _seconds(name, solver, case):
    started = process_time()
    try:
        found = solver(case.theory, case.query)
    except UndecidedError:
        return None
    seconds = process_time() - started
    if str(found) not in case.expect.split("|"):
        raise SystemExit(f"{case.name}: {name} gives {found}, not {case.expect}")
    return seconds


def compare(title, cases, solvers, rounds, slowest=0):
    """Prints a table, and returns how many times faster than each peer Ankyra is: the less of its two ratios."""
    solvers = {OURS: ask_ankyra, **solvers}
    race(cases[:1], solvers, 1)
    rows = race(cases, solvers, rounds)
    print(f"{f'{title}: {len(cases):,} questions':<32}{'median':>12}{'ratio':>9}{'total':>12}{'ratio':>9}")
    figures, ratios = {}, {}
    for name in solvers:
        if missed := [case.name for case, row in zip(cases, rows, strict=True) if row[name] is None]:
            print(f"  {name:<30}gave no answer to {len(missed)}, such as {missed[0]}")
            continue
        figures[name] = middle, total = median(row[name] for row in rows), sum(row[name] for row in rows)
        by_median, by_total = (a / b for a, b in zip(figures[name], figures.get(OURS, [float("inf")] * 2), strict=True))
        ratios[name] = min(by_median, by_total)
        print(f"  {name:<30}{1000 * middle:9.2f} ms{by_median:8.2f}x{total:10.2f} s{by_total:8.2f}x")
    for case, row in sorted(zip(cases, rows, strict=True), key=lambda pair: -(pair[1][OURS] or 0))[:slowest]:
        print(f"    {case.name:<28}{_cells(row)}")
    return ratios


def growth(title, cases, solvers, rounds):
    """Prints one line for each size. A solver that gave up is not asked again."""
    solvers = {OURS: ask_ankyra, **solvers}
    names = list(solvers)
    print(f"{title:<32}{''.join(f'{name:>18}' for name in names)}")
    for case in cases:
        (row,) = race([case], solvers, rounds)
        solvers = {name: solver for name, solver in solvers.items() if row[name] is not None}
        print(f"  {case.name:<30}{_cells({name: row.get(name) for name in names})}", flush=True)


def _cells(row):
    return "".join(f"{'no answer' if seconds is None else f'{1000 * seconds:,.1f} ms':>18}" for seconds in row.values())


def within_limits(case):
    """Solves the case in a process of its own: whether it is right, within the default time limit and 500 MB."""
    problem = json.dumps([case.theory, case.query])
    ran = subprocess.run([sys.executable, "-c", _ALONE], input=problem, stdout=subprocess.PIPE, text=True, check=True)
    found, seconds, kilobytes = json.loads(ran.stdout)
    right, megabytes = found == case.expect, int(kilobytes) / 1024
    print(f"  {case.name:<44}{seconds:7.2f} s{megabytes:7.0f} MB  {'right' if right else found[:40]}", flush=True)
    return right and megabytes <= 500
