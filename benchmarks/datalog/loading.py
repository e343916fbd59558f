"""Loading alone: a million rows of two columns, from each form, against DuckDB making a table of them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

import ankyra
from benchmarks.datalog.job import as_table, as_tuples
from benchmarks.datalog.ontology import named
from benchmarks.timing import median_seconds


def _with_ankyra(given: Any) -> int:
    reasoner = ankyra.Reasoner("#defined p/2.")
    (reasoner.load if isinstance(given, str) else reasoner.add)("p", given)
    return reasoner.count("p")


def _with_duckdb(connection: Any, given: Any) -> None:
    if not isinstance(given, str):
        connection.register("given", as_table(given) if isinstance(given, list) else given)
    connection.execute(f"CREATE OR REPLACE TABLE p AS FROM '{given if isinstance(given, str) else 'given'}'").fetchall()


def time_loading(folder: Path, seed: int, scale: float, rounds: int) -> Iterator[tuple[str, dict[str, float]]]:
    size = int(1_000_000 * scale)
    columns = np.random.default_rng(seed).integers(0, size // 3, (2, size))
    connection, text_file, parquet_file = (
        duckdb.connect(config={"threads": 1}),
        f"{folder}/p.csv",
        f"{folder}/p.parquet",
    )
    for kind, convert in {"integers": pa.array, "names": partial(named, "customer_")}.items():
        table = pa.table(list(map(convert, columns)), ["x", "y"])
        csv.write_csv(table, text_file, csv.WriteOptions(quoting_style="none"))
        parquet.write_table(table, parquet_file)
        forms = {"tuples": as_tuples(table), "Arrow": table, "CSV": text_file, "Parquet": parquet_file}
        for form, given in forms.items():
            contenders = {"ankyra": partial(_with_ankyra, given), "duckdb": partial(_with_duckdb, connection, given)}
            seconds = median_seconds(contenders, rounds, process_time)
            if connection.execute("SELECT count(DISTINCT p) FROM p").fetchall() != [(_with_ankyra(given),)]:
                raise SystemExit(f"Ankyra and DuckDB loaded different numbers of {kind} from {form}")
            yield f"{kind}, {form}", seconds
