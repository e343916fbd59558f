"""A batch of small problems as a whole command: one core against two, and peak memory at two sizes."""

import filecmp
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import click

TARGET_SPEEDUP = 1.7
# Of the peak memory, when the batch is ten times as long.
ALLOWED_GROWTH = 1.1
TRAITS = ["big", "blue", "cold", "green", "kind", "nice", "quiet", "red", "rough", "round", "smart", "young"]


def names(random: Random, count: int) -> list[str]:
    """Hardly any comes twice, so a cache gains nothing, and one that grows shows."""
    found: dict[str, None] = {}
    while len(found) < count:
        found["".join(random.choice("bdfgklmnprtvz") + random.choice("aio") for _ in range(4))] = None
    return list(found)


def _rules(random: Random) -> dict[str, Any]:
    thing, *kinds = names(random, random.randint(4, 9))
    rules = [f"{each}(?x) => {following}(?x)." for each, following in pairwise(kinds)]
    random.shuffle(rules)
    theory = f"{kinds[0]}({thing}). {' '.join(rules)} {kinds[-1]}(?x) => not rare(?x)."
    query, answer = random.choice([(kinds[-1], "yes"), ("rare", "no")])
    return {"theory": theory, "query": f"{query}({thing})", "answer": answer}


def _paths(random: Random) -> dict[str, Any]:
    places = names(random, random.randint(3, 8))
    edges = " ".join(f"edge({start}, {end})." for start, end in pairwise(places))
    start, end = random.sample(range(len(places)), 2)
    theory = f"{edges} path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z)."
    query = f"path({places[start]}, {places[end]})"
    return {"theory": theory, "query": query, "syntax": "datalog", "answer": "yes" if start < end else "no"}


def _cases(random: Random) -> dict[str, Any]:
    kind, goal, *cases = names(random, random.randint(4, 6))
    either = " | ".join(f"{case}(x)" for case in cases)
    rules = " ".join(f"forall x ({case}(x) => {goal}(x))." for case in cases)
    theory = f"exists x {kind}(x). forall x ({kind}(x) => {either}). {rules}"
    return {"theory": theory, "query": f"exists x {goal}(x)", "answer": "yes"}


def _order(random: Random) -> dict[str, Any]:
    runners = names(random, random.randint(3, 5))
    clues = " ".join(f"{ahead} < {behind}." for ahead, behind in pairwise(runners))
    place = random.randrange(len(runners))
    theory = f"sort place = 1..{len(runners)}. var {', '.join(sorted(runners))} in place. {clues}"
    return {"theory": theory, "query": runners[place], "answer": place + 1}


def _equations(random: Random) -> dict[str, Any]:
    (x, y), (many, more), price = names(random, 2), random.sample(range(1, 500), 2), random.randint(3, 40)
    theory = f"var {x}, {y} in real. {x} + {y} = {many + more}. {price} * {x} + 2 * {y} = {price * many + 2 * more}."
    return {"theory": theory, "query": x, "answer": many}


def _english(random: Random) -> dict[str, Any]:
    name, traits = names(random, 1)[0].title(), random.sample(TRAITS, random.randint(2, 5))
    rules = " ".join(f"All {each} people are {following}." for each, following in pairwise(traits))
    return {"text": f"{name} is {traits[0]}. {rules}", "question": f"Is {name} {traits[-1]}?", "answer": "yes"}


def problems(count: int, seed: float = 0) -> Iterator[dict[str, Any]]:
    """Six kinds, each with its right answer."""
    random = Random(seed)
    for number in range(count):
        yield {"id": number, **random.choice([_rules, _paths, _cases, _order, _equations, _english])(random)}


class Measures(NamedTuple):
    seconds: float
    # The peak resident memory of each process, summed, and that of the first alone.
    megabytes: float
    parent_megabytes: float


def _measure(source: Path, output: Path, cores: list[int]) -> Measures:
    """The whole command is held to the cores, and starts a worker for each."""
    import psutil

    command = [sys.executable, "-m", "ankyra", "batch", source, "-o", output, "--model", "builtin"]
    peaks: dict[int, int] = {}
    started = perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    parent = psutil.Process(process.pid)
    while process.returncode is None:
        with suppress(psutil.NoSuchProcess):
            for each in (parent, *parent.children()):
                peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
    if process.returncode:
        raise click.ClickException(f"the batch ended with status {process.returncode}")
    return Measures(perf_counter() - started, sum(peaks.values()) / 1e6, peaks[process.pid] / 1e6)


def _check(output: Path, count: int) -> None:
    with output.open("rb") as lines:
        for problem, result in zip(problems(count), map(json.loads, lines), strict=True):
            if (result["id"], result.get("answer")) != (problem["id"], problem["answer"]):
                raise click.ClickException(f"{problem} gave {result!s:.300}")


@click.command()
@click.option("--size", default=100_000, show_default=True, type=click.IntRange(10), help="Problems in the batch.")
def main(size: int) -> None:
    """Exits 1 if two cores are under 1.7 times as fast as one, or ten times the problems take a tenth more memory."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise click.ClickException("this needs two cores")
    runs = []
    print("Problems  Cores  Seconds  A second  Peak MB  Of it, the parent")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for count, used in ((size // 10, 2), (size, 2), (size, 1)):
            source, output = folder / "problems.jsonl", folder / f"{count}-{used}.jsonl"
            source.write_text("".join(f"{json.dumps(problem)}\n" for problem in problems(count)))
            runs.append(run := _measure(source, output, cores[:used]))
            _check(output, count)
            print(
                f"{count:8,}{used:7}{run.seconds:9.1f}{count / run.seconds:10,.0f}{run.megabytes:9.0f}"
                f"{run.parent_megabytes:19.0f}",
                flush=True,
            )
        if not filecmp.cmp(folder / f"{size}-1.jsonl", folder / f"{size}-2.jsonl", shallow=False):
            raise click.ClickException("one core and two wrote different bytes")
    short, two, one = runs
    speedup, growth = one.seconds / two.seconds, two.megabytes / short.megabytes
    print(f"Two cores are {speedup:.2f} times as fast as one; the target is {TARGET_SPEEDUP}.")
    print(f"Ten times the problems take {growth:.2f} times the memory; the limit is {ALLOWED_GROWTH}.")
    raise SystemExit(0 if speedup >= TARGET_SPEEDUP and growth <= ALLOWED_GROWTH else 1)


if __name__ == "__main__":
    main()
