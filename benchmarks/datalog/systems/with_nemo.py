import re
from pathlib import Path
from typing import Any

from nmo_python import NemoEngine, NemoOutputManager, load_string

from benchmarks.datalog.job import Job
from benchmarks.datalog.rules import VARIABLE
from benchmarks.datalog.systems import read_export


class System:
    def __init__(self, job: Job, form: str, cores: int) -> None:
        self._job = job
        lines = [
            f'@import {name} :- tsv{{resource="{job.file(name)}", format=({", ".join(kinds)})}} .'
            for name, kinds in job.inputs.items()
        ]
        lines.append(job.written_for.get("nemo") or re.sub(r"\bnot ", "~", VARIABLE.sub(r"?\g<0>", job.rules)))
        self._program = "\n".join(lines + [f"@export {name} :- csv{{}} ." for name in job.derived])

    def run(self) -> None:
        self._engine = NemoEngine(load_string(self._program))
        self._engine.reason()

    def facts(self, relation: str) -> Any:
        self._engine.write_result(relation, NemoOutputManager(self._job.folder, overwrite=True))
        file = Path(self._job.file(relation, "csv"))
        return read_export(file.read_bytes() if file.exists() else b"", len(self._job.derived[relation]))
