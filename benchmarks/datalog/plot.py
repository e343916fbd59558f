"""Draws each peer's time on one core as a multiple of Ankyra's."""

from math import inf

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from benchmarks.datalog.bench import Bench
from benchmarks.datalog.systems import TITLES


def draw(bench: Bench, path: str) -> None:
    figure = Figure(figsize=(8, 1.6 + 0.3 * len(bench.workloads)), layout="constrained")
    axes = figure.subplots()
    for number, (peer, marker) in enumerate(zip(bench.peers, "osD^", strict=False)):
        axes.scatter([], [], marker=marker, color=f"C{number}", label=TITLES[peer])
        for place, workload in enumerate(bench.workloads):
            if peer in bench.peers_on(workload):
                theirs, ours = (bench.one_core(workload, name)["seconds"] for name in (peer, "ankyra"))
                fill = "none" if theirs == inf else f"C{number}"
                axes.scatter(min(theirs, bench.cap) / ours, place, marker=marker, color=f"C{number}", facecolors=fill)
    axes.axvline(1, color="black", label="Ankyra")
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel(f"Time on one core, as a multiple of Ankyra's (hollow: stopped at {bench.cap:g} s)")
    axes.set_yticks(range(len(bench.workloads)), bench.workloads)
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path, dpi=110)
