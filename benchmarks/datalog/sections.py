"""The parts of the report. Each prints a Markdown table, a row at a time, and yields its targets' verdicts."""

from collections.abc import Callable, Iterator
from math import inf
from statistics import geometric_mean, median

from benchmarks.datalog.bench import Bench
from benchmarks.datalog.systems import TITLES

# A target with the figure measured, and whether it is met.
Verdicts = Iterator[tuple[str, bool]]
_GROWTH = 10


def _table(title: str, *headings: str) -> Callable[..., None]:
    widths = [17, *(max(len(heading), 7) for heading in headings[1:])]

    def row(first: str, *cells: object) -> None:
        rest = (f"{cell:>{width}}" for cell, width in zip(cells, widths[1:], strict=True))
        print(f"| {first:<{widths[0]}} | {' | '.join(rest)} |", flush=True)

    print(f"\n{title}\n")
    row(*headings)
    row("---", *["---:"] * len(headings[1:]))
    return row


def _seconds(bench: Bench, seconds: float | None) -> str:
    return "" if seconds is None else f">{bench.cap:g}" if seconds == inf else f"{seconds:.3f}"


def speed_ratio(bench: Bench, ours: float, theirs: list[float]) -> float:
    """If every peer passed the cap, this is the least that the ratio can be."""
    return min([*theirs, bench.cap]) / ours


def _race(bench: Bench, title: str, timed: Callable[[str], dict[str, float]]) -> list[float]:
    systems, ratios = ["ankyra", *bench.peers], []
    row = _table(title, "Workload", *map(TITLES.get, systems), "Ratio")
    for workload in bench.workloads:
        seconds = timed(workload)
        if theirs := [seconds[peer] for peer in bench.peers if peer in seconds]:
            ratios.append(speed_ratio(bench, seconds["ankyra"], theirs))
        row(workload, *(_seconds(bench, seconds.get(name)) for name in systems), f"{ratios[-1]:.1f}x" if theirs else "")
    if ratios:
        row("geometric mean", *[""] * len(systems), f"{geometric_mean(ratios):.2f}x")
    return ratios


def one_core(bench: Bench) -> Verdicts:
    def timed(workload: str) -> dict[str, float]:
        return {name: bench.one_core(workload, name)["seconds"] for name in ("ankyra", *bench.peers_on(workload))}

    if ratios := _race(bench, f"One core, from {bench.form}: CPU seconds, and the fastest peer's over ours", timed):
        yield f"2x the fastest peer, as a geometric mean: {geometric_mean(ratios):.2f}x", geometric_mean(ratios) >= 2
        yield f"no workload below 1x: the least is {min(ratios):.2f}x", min(ratios) >= 1


def _against_rivals(bench: Bench, title: str, **how: object) -> Verdicts:
    def timed(workload: str) -> dict[str, float]:
        return {name: bench.work(workload, name, **how)["seconds"] for name in ("ankyra", *bench.rivals(workload))}

    _race(bench, title, timed)
    return iter(())


def two_cores(bench: Bench) -> Verdicts:
    return _against_rivals(bench, "Two cores: wall seconds", cores=2)


def processes(bench: Bench) -> Verdicts:
    title = "Whole processes on two cores, from files, imports included: wall seconds"
    return _against_rivals(bench, title, task="process", form="files", cores=2)


def memory(bench: Bench) -> Verdicts:
    systems, of_pairs = ["ankyra", *bench.peers], []
    title = "Peak memory of each process in MB; and Ankyra's bytes for each fact, beyond its baseline"
    row = _table(title, "Workload", "Facts held", *map(TITLES.get, systems), "Bytes a fact")
    for workload in bench.workloads:
        job, ours = bench.job(workload), bench.one_core(workload, "ankyra")
        facts = job.input_size + ours["derived"]
        peaks = {
            name: bench.one_core(workload, name).get("peak_bytes") for name in ("ankyra", *bench.peers_on(workload))
        }
        cells = (f"{peak / 1e6:.0f}" if (peak := peaks.get(name)) else "" for name in systems)
        row(workload, f"{facts:,}", *cells, f"{ours['added_bytes'] / facts:.0f}")
        if all(kinds in (["int"], ["int", "int"]) for kinds in (job.inputs | job.derived).values()):
            of_pairs.append(ours["added_bytes"] / facts)
    if of_pairs:
        yield f"40 bytes a fact of up to two numbers: the most is {max(of_pairs):.0f}", max(of_pairs) <= 40


def growth(bench: Bench) -> Verdicts:
    title = f"At {_GROWTH} times the size: Ankyra's cost for each derived fact, over that at the usual size"
    row, factors = _table(title, "Workload", "Derived facts", "Seconds", "Time", "Memory", "Time, first run"), []
    for workload in bench.workloads:
        usual, large = (bench.work(workload, "ankyra", times, short_run=inf) for times in (1, _GROWTH))
        more = large["derived"] / usual["derived"]
        grown = [large[cost] / max(usual[cost], 1e-9) / more for cost in ("seconds", "added_bytes", "first_seconds")]
        row(workload, f"{large['derived']:,}", f"{large['seconds']:.2f}", *(f"{factor:.2f}x" for factor in grown))
        factors += grown[:2]
    yield f"cost a fact grows at most 2x: the most is {max(factors):.2f}x", max(factors) <= 2


def changes(bench: Bench) -> Verdicts:
    title = (
        "Changes: median ms for one fact; DuckDB's recomputing over that; the dearest change over our own recomputing"
    )
    row = _table(title, "Workload", "Add", "Retract", "DuckDB", "Ratio", "Dearest single", "Dearest bulk", "In any run")
    ratios, dearest = [], []
    for workload in bench.workloads:
        taken = bench.work(workload, "ankyra", task="changes")
        ratios.append(taken["duckdb"] / max(taken["add"], taken["retract"]))
        worst = [taken[kind] / taken["afresh"] for kind in ("worst_single", "worst_bulk", "worst_of_any_run")]
        dearest += worst[:2]
        times = (f"{taken[kind] * 1000:.3f}" for kind in ("add", "retract"))
        row(workload, *times, f"{taken['duckdb'] * 1000:.0f}", f"{ratios[-1]:,.0f}x", *(f"{w:.2f}x" for w in worst))
    yield f"one change 500x faster than DuckDB recomputing, as a median: {median(ratios):,.0f}x", median(ratios) >= 500
    yield f"no change over 1.5x our own recomputing: the most is {max(dearest):.2f}x", max(dearest) <= 1.5


def small(bench: Bench) -> Verdicts:
    from benchmarks.datalog.small import THEORIES, time_theory

    title = "Theories of 20 facts and 15 rules, parsed and closed in a warm process: wall µs"
    row, ratios = _table(title, "Theory", "Ankyra", "clingo", "Ratio", "With no shape known"), []
    for name in (*THEORIES, "random"):
        usual, first = time_theory(name, knows_shapes=True), time_theory(name, knows_shapes=False)
        times = (f"{usual[system] * 1e6:.0f}" for system in ("ankyra", "clingo"))
        row(name, *times, *(f"{each['clingo'] / each['ankyra']:.2f}x" for each in (usual, first)))
        ratios += [usual["clingo"] / usual["ankyra"]] * (name in THEORIES)
    yield f"2x clingo on small theories: {geometric_mean(ratios):.2f}x", geometric_mean(ratios) >= 2


def loading(bench: Bench) -> Verdicts:
    from benchmarks.datalog.loading import time_loading

    row = _table("Loading a million rows of two columns: CPU seconds", "Rows", "Ankyra", "DuckDB", "Ratio")
    for name, seconds in time_loading(bench.folder, bench.seed, bench.scale, bench.rounds):
        row(name, *(f"{taken:.3f}" for taken in seconds.values()), f"{seconds['duckdb'] / seconds['ankyra']:.1f}x")
    return iter(())


SECTIONS: dict[str, Callable[[Bench], Verdicts]] = {
    "one-core": one_core,
    "memory": memory,
    "two-cores": two_cores,
    "processes": processes,
    "small": small,
    "loading": loading,
    "changes": changes,
    "growth": growth,
}
