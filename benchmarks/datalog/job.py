"""One workload at one size, as a folder that any system's process can read."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.datalog.rules import Types


@dataclass(frozen=True)
class Job:
    """`written_for` has the program for each peer for which the rules cannot be translated one by one."""

    folder: str
    rules: str
    written_for: dict[str, str]
    inputs: Types
    derived: Types
    input_size: int

    @classmethod
    def open(cls, folder: str) -> "Job":
        return cls(**json.loads(Path(folder, "job.json").read_text()))

    def save(self) -> None:
        Path(self.folder, "job.json").write_text(json.dumps(asdict(self)))

    def file(self, name: str, suffix: str = "facts") -> str:
        return f"{self.folder}/{name}.{suffix}"

    def table(self, relation: str) -> Any:
        """An input relation as an Arrow table."""
        from pyarrow import feather

        return feather.read_table(self.file(relation, "arrow"), memory_map=False).combine_chunks()

    def given(self, form: str) -> dict[str, Any]:
        """Each input relation as the name of a file, a table or tuples."""
        make = {"files": self.file, "tables": self.table, "tuples": lambda relation: as_tuples(self.table(relation))}
        return {relation: make[form](relation) for relation in self.inputs}


def as_tuples(table: Any) -> list[tuple[Any, ...]]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def as_table(rows: list[tuple[Any, ...]]) -> Any:
    """DuckDB's quickest way to take tuples."""
    import pyarrow as pa

    return pa.table([[row[at] for row in rows] for at in range(len(rows[0]))], column_names(len(rows[0])))


def column_names(arity: int) -> list[str]:
    return [f"c{at}" for at in range(arity)]
