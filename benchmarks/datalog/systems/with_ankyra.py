from typing import Any

import ankyra
from benchmarks.datalog.job import Job


class System:
    def __init__(self, job: Job, form: str, cores: int) -> None:
        self._job, self._form = job, form
        self._inputs = job.given(form)

    def run(self) -> None:
        self.reasoner = reasoner = ankyra.Reasoner(self._job.rules, timeout=None)
        for relation, given in self._inputs.items():
            (reasoner.load if self._form == "files" else reasoner.add)(relation, given)
        for relation in self._job.derived:
            reasoner.count(relation)

    def facts(self, relation: str) -> Any:
        return self.reasoner.to_arrow(relation)
