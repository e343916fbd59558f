"""egglog's own language, through its bindings and not its slower Python layer. It has no negation or aggregates."""

from pathlib import Path
from typing import Any

from egglog.bindings import EGraph

from benchmarks.datalog.job import Job
from benchmarks.datalog.rules import Atom, Rule, parse
from benchmarks.datalog.systems import read_export

_SORTS = {"int": "i64", "string": "String"}


class System:
    def __init__(self, job: Job, form: str, cores: int) -> None:
        self._job = job
        relations = job.inputs | job.derived
        lines = [f"(relation r_{name} ({' '.join(map(_SORTS.get, kinds))}))" for name, kinds in relations.items()]
        lines += [f'(input r_{name} "{job.file(name)}")' for name in job.inputs]
        self._program = "\n".join([*lines, *map(_rule, parse(job.rules)), "(run-schedule (saturate (run)))"])

    def run(self) -> None:
        self._graph = EGraph()
        self._execute(self._program)

    def facts(self, relation: str) -> Any:
        file, arity = self._job.file("egglog", "csv"), len(self._job.derived[relation])
        self._execute(f'(print-function r_{relation} :file "{file}" :mode csv)')
        return read_export(Path(file).read_bytes(), arity + 2).select(range(1, arity + 1))

    def _execute(self, program: str) -> None:
        self._graph.run_program(*self._graph.parse_program(program))


def _rule(rule: Rule) -> str:
    tests = [f"({comparison} {_term(left)} {_term(right)})" for left, comparison, right in rule.tests]
    return f"(rule ({' '.join([*map(_atom, rule.present), *tests])}) ({_atom(rule.head)}))"


def _atom(atom: Atom) -> str:
    return f"(r_{atom.relation} {' '.join(map(_term, atom.terms))})"


def _term(term: str) -> str:
    if " " not in term:
        return term
    left, operator, right = term.rsplit(" ", 2)
    return f"({operator} {_term(left)} {right})"
