"""The transitive closure of a random graph, against DuckDB. Loading and evaluation are timed; imports are not."""

import duckdb
import numpy as np
from numpy.typing import NDArray

import ankyra
from benchmarks.timing import median_seconds

RULES = "path(X, Y) :- edge(X, Y).  path(X, Z) :- path(X, Y), edge(Y, Z)."
QUERY = """
    WITH RECURSIVE path(x, y) AS (
        SELECT x, y FROM edge UNION SELECT path.x, edge.y FROM path JOIN edge ON path.y = edge.x
    ) SELECT {} FROM path
"""
Edges = NDArray[np.int32]


def with_ankyra(edges: Edges) -> ankyra.Reasoner:
    reasoner = ankyra.Reasoner(RULES, timeout=None)
    reasoner.add("edge", edges)
    reasoner.count("path")
    return reasoner


def with_duckdb(edges: Edges, threads: int, columns: str = "count(*)") -> list[tuple[int, ...]]:
    with duckdb.connect(config={"threads": threads}) as connection:
        connection.register("loaded", {"x": edges[:, 0].copy(), "y": edges[:, 1].copy()})
        connection.execute("CREATE TABLE edge AS SELECT * FROM loaded")
        return connection.execute(QUERY.format(columns)).fetchall()


def compare(title: str, edges: Edges, rounds: int) -> float:
    """Prints the figures, and returns how many times faster than DuckDB on one thread Ankyra is."""
    reasoner = with_ankyra(edges)
    facts = reasoner.rows("path")
    if set(facts) != set(with_duckdb(edges, 1, "x, y")):
        raise SystemExit("Ankyra and DuckDB disagree")
    # The last fact found has one of the longest derivations.
    question = "path({}, {})".format(*facts[-1])
    if (result := reasoner.solve(question)).answer != "yes":
        raise SystemExit(f"{question} was not proven")
    seconds = median_seconds(
        {
            "Ankyra": lambda: with_ankyra(edges),
            "Ankyra, then a checked proof": lambda: with_ankyra(edges).solve(question),
            "DuckDB, 1 thread": lambda: with_duckdb(edges, 1),
            "DuckDB, 2 threads": lambda: with_duckdb(edges, 2),
        },
        rounds,
    )
    print(f"{title}: {len(facts):,} facts, the same in both; the proof has {len(result.steps)} steps")
    for name, taken in seconds.items():
        print(f"  {name:<30}{taken:7.3f} s  {seconds['DuckDB, 1 thread'] / taken:5.2f}x")
    return seconds["DuckDB, 1 thread"] / seconds["Ankyra"]


def run(seed: int, rounds: int) -> bool:
    random = np.random.default_rng(seed)
    edges = random.integers(0, 1000, (5000, 2), dtype=np.int32)
    ratio = compare("Closure of 1,000 nodes and 5,000 edges", edges, rounds)
    scattered = random.choice(10**9, 1000, replace=False).astype(np.int32)[edges]
    compare("The same, with node numbers scattered up to a billion", scattered, rounds)
    return ratio >= 1
