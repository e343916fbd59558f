"""The contenders. Each module has a class `System`, and is imported only in the process that times it."""

from importlib import import_module
from typing import Any, Protocol

from benchmarks.datalog.job import Job, column_names

TITLES = {"ankyra": "Ankyra", "duckdb": "DuckDB", "clingo": "clingo", "egglog": "egglog", "nemo": "Nemo"}
PEERS = [name for name in TITLES if name != "ankyra"]


class System(Protocol):
    def __init__(self, job: Job, form: str, cores: int) -> None:
        """Does what is not timed. Only Ankyra and DuckDB heed the `form` of the input: the others read files."""

    def run(self) -> None:
        """Reads the rules, loads the input and derives every fact."""

    def facts(self, relation: str) -> Any:
        """An Arrow table. Quotes around its strings are ignored."""


def system(name: str) -> type[System]:
    return import_module(f"{__name__}.with_{name}").System


def read_export(source: Any, width: int, **options: Any) -> Any:
    """A peer's CSV output, as text."""
    import pyarrow as pa
    from pyarrow import csv

    names = column_names(width)
    return csv.read_csv(
        pa.BufferReader(source or b"\n"),
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(**options),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
