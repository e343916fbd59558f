"""A table for each relation. Linear recursion is a recursive CTE, and any other a semi-naive loop of statements."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb

from benchmarks.datalog.job import Job, as_table, column_names
from benchmarks.datalog.rules import VARIABLE, Atom, Rule, parse, strata

_SQL_TYPES = {"int": "INTEGER", "string": "VARCHAR"}


class Loop(NamedTuple):
    """Runs `body` until its last statement, a count of new facts, gives 0."""

    body: str


class System:
    def __init__(self, job: Job, form: str, cores: int) -> None:
        self._job, self._form = job, form
        self._connection = duckdb.connect(config={"threads": cores, "preserve_insertion_order": False})
        self._script = [job.written_for["duckdb"]] if "duckdb" in job.written_for else list(_script(job))
        self._inputs = job.given(form)

    def run(self) -> None:
        for relation, given in self._inputs.items():
            self._load(relation, given)
        self.derive()

    def _load(self, relation: str, given: Any) -> None:
        kinds = self._job.inputs[relation]
        names, source = column_names(len(kinds)), "given"
        if self._form == "files":
            columns = {name: _SQL_TYPES[kind] for name, kind in zip(names, kinds, strict=True)}
            source = f"read_csv('{given}', delim='\t', header=false, auto_detect=false, columns={columns})"
        else:
            self._connection.register(source, as_table(given) if self._form == "tuples" else given)
        self._connection.execute(f'CREATE TABLE "{relation}" AS FROM {source}').fetchall()

    def derive(self) -> None:
        for statement in self._script:
            if isinstance(statement, Loop):
                while self._connection.execute(statement.body).fetchall() != [(0,)]:
                    pass
            else:
                self._connection.execute(statement).fetchall()

    def facts(self, relation: str) -> Any:
        return self._connection.table(f'"{relation}"').to_arrow_table()


def _script(job: Job) -> Iterator[str | Loop]:
    for group in strata(parse(job.rules)):
        inner = {
            head: [[at for at, atom in enumerate(rule.present) if atom.relation in group] for rule in rules]
            for head, rules in group.items()
        }
        (head, rules), *others = group.items()
        if others or any(len(places) > 1 for places in inner[head]):
            yield from _semi_naive(job, group, inner)
            continue
        base = [_select(rule) for rule, places in zip(rules, inner[head], strict=True) if not places]
        steps = [_select(rule) for rule, places in zip(rules, inner[head], strict=True) if places]
        if steps:
            query = f'WITH RECURSIVE "{head}" AS (({_all(base)}) UNION ({_all(steps)})) FROM "{head}"'
        elif len(rules) == 1 and _keeps_every_variable(rules[0]):
            query = base[0]
        else:
            query = f"SELECT DISTINCT * FROM ({_all(base)})"
        yield f'CREATE OR REPLACE TABLE "{head}" AS {query}'


def _semi_naive(job: Job, group: dict[str, list[Rule]], inner: dict[str, list[list[int]]]) -> Iterator[str | Loop]:
    finding, keeping = [], []
    for head, rules in group.items():
        kinds = job.derived[head]
        names = column_names(len(kinds))
        columns = ", ".join(f"{name} {_SQL_TYPES[kind]}" for name, kind in zip(names, kinds, strict=True))
        yield f'CREATE OR REPLACE TABLE "{head}" ({columns})'
        paired = list(zip(rules, inner[head], strict=True))
        if base := [_select(rule) for rule, places in paired if not places]:
            yield f'INSERT INTO "{head}" SELECT DISTINCT * FROM ({_all(base)})'
        yield f'CREATE OR REPLACE TABLE new_{head} AS FROM "{head}"'
        steps = _all([_select(rule, at) for rule, places in paired for at in places])
        finding.append(
            f"CREATE OR REPLACE TABLE next_{head} AS FROM (SELECT DISTINCT * FROM ({steps})) "
            f'ANTI JOIN "{head}" USING ({", ".join(names)})'
        )
        keeping += [f'INSERT INTO "{head}" FROM next_{head}', f"DROP TABLE new_{head}"]
        keeping.append(f"ALTER TABLE next_{head} RENAME TO new_{head}")
    count = " + ".join(f"(SELECT count(*) FROM new_{head})" for head in group)
    yield Loop("; ".join([*finding, *keeping, f"SELECT {count}"]))


def _all(selects: list[str]) -> str:
    return " UNION ALL ".join(selects)


def _keeps_every_variable(rule: Rule) -> bool:
    """If so, it gives no row twice, and needs no DISTINCT."""
    terms = {term for atom in rule.present for term in atom.terms}
    return "_" not in terms and set(filter(VARIABLE.fullmatch, terms)) <= set(rule.head.terms)


def _select(rule: Rule, new_at: int | None = None) -> str:
    """The condition at `new_at` reads only the last round's facts."""
    bound: dict[str, str] = {}

    def value(term: str) -> str:
        return VARIABLE.sub(lambda match: bound[match[0]], term).replace('"', "'")

    def matches(atom: Atom, alias: str) -> Iterator[str]:
        for name, term in zip(column_names(len(atom.terms)), atom.terms, strict=True):
            if VARIABLE.fullmatch(term) and term not in bound:
                bound[term] = f"{alias}.{name}"
            elif term != "_":
                yield f"{alias}.{name} = {value(term)}"

    tables = [f'"{"new_" * (at == new_at)}{atom.relation}" t{at}' for at, atom in enumerate(rule.present)]
    where = [match for at, atom in enumerate(rule.present) for match in matches(atom, f"t{at}")]
    where += [f"{value(left)} {comparison} {value(right)}" for left, comparison, right in rule.tests]
    where += [f'NOT EXISTS (FROM "{a.relation}" n WHERE {" AND ".join(matches(a, "n"))})' for a in rule.absent]
    names = column_names(len(rule.head.terms))
    columns = ", ".join(f"{value(term)} AS {name}" for term, name in zip(rule.head.terms, names, strict=True))
    return f"SELECT {columns} FROM {', '.join(tables)} WHERE {' AND '.join(where) or 'true'}"
