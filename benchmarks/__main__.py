import click

from benchmarks import closure, startup


@click.command()
@click.option("--seed", default=1, show_default=True, help="Seeds the random graph.")
@click.option("--rounds", default=7, show_default=True, type=click.IntRange(1), help="Timed runs of each contender.")
def main(seed: int, rounds: int) -> None:
    """Exits 1 if the closure is slower than DuckDB's, or `solve` takes over 3 times as long as importing numpy."""
    met = [closure.run(seed, rounds), startup.run(3 * rounds)]
    raise SystemExit(0 if all(met) else 1)


main()
