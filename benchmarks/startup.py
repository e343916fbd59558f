"""Small commands as whole processes, against starting Python and importing numpy."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import click

from benchmarks.timing import median_seconds

BASELINE = 'python -c "import numpy"'
_EXAMPLES = Path(__file__).parent.parent / "examples"
_ANKYRA = Path(sys.executable).with_name("ankyra")
_COMMANDS: dict[str, list[str | Path]] = {
    BASELINE: [sys.executable, "-c", "import numpy"],
    "ankyra solve refunds.ank": [_ANKYRA, "solve", _EXAMPLES / "refunds.ank"],
    "ankyra ask rain.txt": [_ANKYRA, "ask", _EXAMPLES / "rain.txt", "--model", "builtin"],
}


@click.command()
@click.option("--rounds", default=21, show_default=True, type=click.IntRange(1), help="Timed runs of each command.")
def main(rounds: int) -> None:
    """Exits 1 if `solve` takes over 3 times as long as importing numpy."""
    process = partial(subprocess.run, check=True, capture_output=True)
    seconds = median_seconds({name: partial(process, command) for name, command in _COMMANDS.items()}, rounds)
    print("Whole processes")
    for name, taken in seconds.items():
        print(f"  {name:<30}{taken:7.3f} s  {taken / seconds[BASELINE]:5.2f} times as long")
    raise SystemExit(0 if seconds["ankyra solve refunds.ank"] <= 3 * seconds[BASELINE] else 1)


if __name__ == "__main__":
    main()
