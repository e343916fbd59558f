"""100,000 tabled cases under a policy, from CSV to decisions, against clingo on the same rules and facts."""

import csv
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

import click

from ankyra import Policy
from ankyra.logic.values import CALENDAR_OPERATIONS
from benchmarks.timing import median_seconds

TARGET_SPEEDUP, MOST_MEGABYTES = 2.0, 1000
# Of the cells of required inputs. About one case in ten then lacks something.
BLANK = 0.018
EXAMPLES = Path(__file__).parent.parent / "examples" / "policies"

# clingo has whole numbers only: cents, grams and days. It is given the calendar as a table, and a case as one wide
# fact, which it grounds faster than a fact for each input. What is missing is 0, and it need give no reasons.
REFUNDS = """
unsound(C) :- case(C, _, _, D, R, _, _, _), R < D.
faulty(C) :- case(C, _, _, D, _, _, _, F), F > 0, later(D, 12, L), F <= L.
barred(C) :- case(C, food, _, _, _, _, _, _).
barred(C) :- case(C, software, _, _, _, 1, _, _).
returnable(C) :- faulty(C).
returnable(C) :- case(C, _, _, D, R, _, 0, _), R <= D + 30, not barred(C).
returnable(C) :- case(C, _, _, D, R, _, 1, _), later(D, 2, L), R <= L, not barred(C).
restocked(C) :- case(C, electronics, _, _, _, 1, _, _), not faulty(C).
refund(C, (P * 85 + 50) / 100) :- case(C, _, P, _, _, _, _, _), returnable(C), restocked(C).
refund(C, P) :- case(C, _, P, _, _, _, _, _), returnable(C), not restocked(C).
"""
DOSING = """
unsound(C) :- case(C, _, _, W), W <= 0.
unsound(C) :- case(C, B, T, _), T < B.
barred(C) :- allergy(C, (examplamycin; penicillin)).
by_weight(C, (W * 15 + 500) / 1000) :- case(C, B, T, W), later(B, 3, I), I <= T, later(B, 144, L), T < L, not barred(C).
dose(C, D) :- by_weight(C, D), D < 500.
dose(C, 500) :- by_weight(C, D), D >= 500.
dose(C, 500) :- case(C, B, T, _), later(B, 144, L), L <= T, not barred(C).
may_give(C) :- dose(C, D), #sum { A, E : chart(C, E, A) } <= 2000 - D.
"""


class Data(NamedTuple):
    tables: dict[str, list[list[Any]]]
    facts: list[str]


def _blanked(random: Random, values: dict[str, Any]) -> dict[str, Any]:
    return {name: None if random.random() < BLANK else value for name, value in values.items()}


def _fact(case: int, values: dict[str, Any]) -> str:
    terms = (
        each.toordinal() if isinstance(each, date) else 1 if each is True else each or 0 for each in values.values()
    )
    return f"case({case},{','.join(map(str, terms))})."


def _calendar(days: Iterable[date | None], spans: tuple[int, ...]) -> Iterator[str]:
    for day in sorted(set(filter(None, days))):
        for months in spans:
            later: Any = CALENDAR_OPERATIONS["months_later"](day, months)
            yield f"later({day.toordinal()},{months},{later.toordinal()})."


def refunds(size: int) -> Data:
    random, facts = Random(0), []
    rows: list[list[Any]] = []
    for case in range(size):
        day = date(2023, 1, 1) + timedelta(random.randrange(730))
        values = {
            "category": random.choice(["clothing", "clothing", "electronics", "food", "software"]),
            "price": int(random.lognormvariate(8.3, 1)) + 99,
            "delivered": day,
            "returned": day + timedelta(int(random.expovariate(1 / 25))),
            "opened": random.random() < 0.5,
            "member": random.random() < 0.3,
        }
        values = _blanked(random, values)
        values["fault_reported"] = day + timedelta(random.randrange(500)) if random.random() < 0.1 else None
        facts.append(_fact(case, values))
        values["price"] = values["price"] and f"{values['price'] / 100:.2f}"
        rows.append([case, *({True: "yes", False: "no"}.get(each, each) for each in values.values())])
    header = ["case", "category", "price (USD)", "delivered", "returned", "opened", "member", "fault reported"]
    return Data({"refunds": [header, *rows]}, [*facts, *_calendar((row[3] for row in rows), (2, 12))])


def dosing(size: int, seed: float = 0) -> Data:
    random, facts = Random(seed), []
    rows: list[list[Any]] = []
    chart: list[list[Any]] = [["case", "entry", "amount (mg)"]]
    for case in range(size):
        today, age = date(2024, 1, 1) + timedelta(random.randrange(366)), random.randrange(18 * 365)
        values = {
            "born": today - timedelta(age),
            "today": today,
            "weight": 100 * int((35 + age / 11) * random.uniform(0.8, 1.25)),
            "allergy": random.sample(["penicillin", "aspirin", "latex", "other"], random.choice([0, 0, 0, 1, 1, 2])),
            "chart": [(f"e{at}", 10 * random.randint(10, 60)) for at in range(random.randrange(6))],
        }
        values = _blanked(random, values)
        allergies, entries, weight = values.pop("allergy"), values.pop("chart"), values["weight"]
        facts.append(_fact(case, values))
        facts += [f"allergy({case},{drug})." for drug in allergies or ()]
        facts += [f"chart({case},{entry},{amount})." for entry, amount in entries or ()]
        listed = None if allergies is None else "; ".join(allergies) or "none"
        rows.append([case, values["born"], values["today"], weight and f"{weight / 1000} kg", listed])
        chart += [] if entries is None else [[case, *each] for each in entries or [("none", None)]]
    tables = {"dosing": [["case", "born", "today", "weight", "allergy"], *rows], "chart": chart}
    return Data(tables, [*facts, *_calendar((row[1] for row in rows), (3, 144))])


# By policy: its cases, clingo's rules, and how many of clingo's units make one of the policy's.
WORKLOADS: dict[str, tuple[Callable[[int], Data], str, int]] = {
    "refunds": (refunds, REFUNDS, 100),
    "dosing": (dosing, DOSING, 1),
}


def _decide(name: str, files: list[Path], check: bool) -> Any:
    return Policy.load(EXAMPLES / f"{name}.ank").decide(*files, check=check)


def _ground(program: Path) -> Any:
    import clingo

    control = clingo.Control()
    control.load(str(program))
    control.ground([("base", [])])
    return control


def _compare(decisions: Any, control: Any, scale: int) -> None:
    """Every answer is clingo's. Where there is none, clingo has read a missing input as 0."""
    found: dict[tuple[str, str], Any] = {}
    for atom in (a for name in decisions.outputs for n in (1, 2) for a in control.symbolic_atoms.by_signature(name, n)):
        if not atom.is_fact:
            raise click.ClickException(f"grounding did not settle {atom.symbol}")
        case, *value = atom.symbol.arguments
        found[str(case), atom.symbol.name] = value[0].number if value else "yes"
    for each in decisions:
        answer = each.answer if isinstance(each.answer, str | None) else each.answer * scale
        if each.reason != "incomplete" and answer != found.get((each.case, each.output), "no"):
            raise click.ClickException(f"clingo has {found.get((each.case, each.output), 'no')} for {each}")


def _first_run(name: str, files: list[Path]) -> tuple[float, float]:
    """Seconds and peak megabytes, in a process that has yet to load numba and pint."""
    started = process_time()
    _decide(name, files, check=False)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return process_time() - started, int(peak.split()[1]) / 1000


def _measure(name: str, size: int, rounds: int, with_checked: bool, folder: Path) -> bool:
    make, rules, scale = WORKLOADS[name]
    data, program = make(size), folder / f"{name}.lp"
    program.write_text(rules + "\n".join(data.facts))
    files = [folder / f"{table}.csv" for table in data.tables]
    for file in files:
        with file.open("w", newline="") as stream:
            csv.writer(stream).writerows(data.tables[file.stem])
    del data
    fast = _decide(name, files, check=False)
    _compare(fast, _ground(program), scale)
    incomplete = len({each.case for each in fast if each.reason}) / size
    contenders = {"ours": lambda: _decide(name, files, False), "clingo": lambda: _ground(program)}
    seconds = median_seconds(contenders, rounds, process_time)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        first, megabytes = pool.submit(_first_run, name, files).result()
    speedup = seconds["clingo"] / seconds["ours"]
    print(f"{name:9}{incomplete:10.1%}{seconds['ours']:9.2f}{seconds['clingo']:9.2f}{speedup:7.1f}", end="")
    print(f"{first:11.2f}{megabytes:9.0f}", end="", flush=True)
    if with_checked:
        started = process_time()
        checked = _decide(name, files, check=True)
        print(f"{process_time() - started:13.1f}", end="")
        if any(one._replace(status=other.status) != other for one, other in zip(fast, checked, strict=True)):
            raise click.ClickException("the checked decisions differ")
    print()
    return speedup >= TARGET_SPEEDUP and megabytes <= MOST_MEGABYTES


@click.command()
@click.option("--size", default=100_000, show_default=True, type=click.IntRange(100), help="Cases in each table.")
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--checked/--no-checked", default=True, help="Whether to time the run that checks every case too.")
def main(size: int, rounds: int, checked: bool) -> None:
    """Exits 1 if --no-check is under twice as fast as clingo, takes over 1 GB, or disagrees. Times are CPU seconds."""
    print("Policy   Incomplete  Seconds   clingo  Ratio  First run  Peak MB" + "  All checked" * checked)
    with TemporaryDirectory() as folder:
        met = [_measure(name, size, rounds, checked, Path(folder)) for name in WORKLOADS]
    print(
        f"The target is a ratio of {TARGET_SPEEDUP}, within {MOST_MEGABYTES:,} MB: {'met' if all(met) else 'MISSED'}."
    )
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
