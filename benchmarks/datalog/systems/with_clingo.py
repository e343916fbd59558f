"""Grounding a stratified program derives all its facts, so no solving is timed."""

from typing import Any

import clingo

from benchmarks.datalog.job import Job
from benchmarks.datalog.systems import read_export


class System:
    def __init__(self, job: Job, form: str, cores: int) -> None:
        self._job = job
        self._shown: dict[str, list[str]] = {}

    def run(self) -> None:
        self._control = control = clingo.Control(["--warn=none"])
        control.add(self._job.rules)
        control.load(self._job.file("input", "lp"))
        control.ground()

    def facts(self, relation: str) -> Any:
        if not self._shown:
            self._shown = {name: [] for name in self._job.derived}
            for atom in self._model().split(" "):
                name, _, arguments = atom.partition("(")
                self._shown[name].append(arguments[:-1])
        return read_export("\n".join(self._shown[relation]).encode(), len(self._job.derived[relation]))

    def _model(self) -> str:
        shows = "".join(f"#show {name}/{len(kinds)}." for name, kinds in self._job.derived.items())
        self._control.add("shows", [], shows)
        self._control.ground([("shows", [])])
        with self._control.solve(yield_=True) as models:
            return str(next(iter(models)))
