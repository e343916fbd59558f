from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.datalog.bench import Bench
from benchmarks.datalog.sections import SECTIONS
from benchmarks.datalog.systems import PEERS
from benchmarks.datalog.workloads import USUAL, WORKLOADS


def _some_of(*flags: str, names: Collection[str], usual: Collection[str] = ()) -> Callable[[Any], Any]:
    def split(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str]:
        chosen = list(usual or names) if text is None else [] if text == "none" else text.split(",")
        return [click.Choice(list(names)).convert(name, parameter, context) for name in chosen]

    default = f"those up to {list(usual)[-1]}" if usual else "all"
    return click.option(
        *flags, callback=split, metavar="A,B", help=f"Of {', '.join(names)}; or none. Default: {default}."
    )


@click.command(context_settings={"show_default": True})
@_some_of("--sections", "-s", names=SECTIONS)
@_some_of("--workloads", "-w", names=WORKLOADS, usual=USUAL)
@_some_of("--peers", "-p", names=PEERS)
@click.option(
    "--input",
    "form",
    type=click.Choice(["files", "tables", "tuples"]),
    default="files",
    help="What Ankyra and DuckDB start from: tab-separated files, Arrow tables or lists. The others read files.",
)
@click.option("--seed", default=1, help="Seeds the data.")
@click.option("--scale", default=1.0, type=click.FloatRange(0.03), help="Multiplies each workload's size.")
@click.option("--rounds", default=3, type=click.IntRange(1), help="Runs whose median is taken, if they are short.")
@click.option("--cap", default=5.0, type=click.FloatRange(0.01), help="CPU seconds after which a peer is stopped.")
@click.option("--plot", type=click.Path(dir_okay=False), default="datalog.png", help="Drawn with the one-core section.")
def main(sections: list[str], plot: str, **settings: Any) -> None:
    """Times Ankyra beside its peers, on Linux. Exits 1 if their facts differ or a target is missed."""
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), **settings)
        runnable = [name for name in sections if bench.workloads or name in ("small", "loading")]
        verdicts = [verdict for name in runnable for verdict in SECTIONS[name](bench)]
        if "one-core" in runnable and bench.peers:
            from benchmarks.datalog.plot import draw

            draw(bench, plot)
            print(f"\nEvery peer that finished gave Ankyra's facts. The plot is {plot}.")
    print("", *(f"{'met' if met else 'MISSED':<7}{target}" for target, met in verdicts), sep="\n")
    raise SystemExit(0 if all(met for _, met in verdicts) else 1)


main()
