"""The large workloads. At `scale`, a workload has about that many times the facts, and the same work for each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator
from pyarrow import csv, feather

from benchmarks.datalog import ontology
from benchmarks.datalog.job import Job, column_names
from benchmarks.datalog.rules import derived_types, parse

# For each input relation, its columns: numpy arrays of integers, or Arrow arrays of strings.
Data = dict[str, list[Any]]
Maker = Callable[[Generator, float], Data]


@dataclass(frozen=True)
class Workload:
    rules: str
    make: Maker
    written_for: dict[str, str] = field(default_factory=dict)

    def suits(self, system: str) -> bool:
        """An empty program says that the system has none."""
        lacks_feature = system == "egglog" and ("not " in self.rules or "#" in self.rules)
        return not lacks_feature and self.written_for.get(system) != ""

    def write(self, folder: Path, seed: int, scale: float, for_clingo: bool) -> Job:
        folder.mkdir(parents=True)
        random = np.random.default_rng(seed)
        tables = {name: _as_set(columns, random) for name, columns in self.make(random, scale).items()}
        inputs = {
            name: ["int" if pa.types.is_integer(kind) else "string" for kind in table.schema.types]
            for name, table in tables.items()
        }
        derived = derived_types(parse(self.rules), inputs)
        job = Job(str(folder), self.rules, self.written_for, inputs, derived, sum(map(len, tables.values())))
        job.save()
        for name, table in tables.items():
            feather.write_feather(table, job.file(name, "arrow"), compression="uncompressed")
            csv.write_csv(
                table, job.file(name), csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
            )
        if for_clingo:
            Path(job.file("input", "lp")).write_text("".join(map(_as_atoms, tables, tables.values())))
        return job


def _as_set(columns: list[Any], random: Generator) -> Any:
    """No row twice, and in no helpful order."""
    arrays = [pa.array(column, pa.int32()) if isinstance(column, np.ndarray) else column for column in columns]
    names = column_names(len(arrays))
    table = pa.table(arrays, names).group_by(names, use_threads=False).aggregate([])
    return table.take(random.permutation(len(table)))


def _as_atoms(name: str, table: Any) -> str:
    text = pa.BufferOutputStream()
    csv.write_csv(table, text, csv.WriteOptions(include_header=False))
    return "".join(f"{name}({line}).\n" for line in text.getvalue().to_pybytes().decode().splitlines())


WORKLOADS: dict[str, Workload] = {}


def _workload(name: str, rules: str, **written_for: str) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        WORKLOADS[name] = Workload(rules, make, written_for)
        return make

    return register


def _within_blocks(random: Generator, nodes: int, block: int, count: int) -> list[Any]:
    """Random pairs, each within one block of consecutive numbers."""
    first = random.integers(0, max(nodes // block, 1) * block, count)
    return [first, first // block * block + random.integers(0, block, count)]


def _skewed(random: Generator, values: int, count: int, exponent: float) -> Any:
    """Draws in which the k-th commonest value has the weight k ** -exponent."""
    weights = np.arange(1, values + 1) ** -exponent
    return random.permutation(values)[random.choice(values, count, p=weights / weights.sum())]


def _forest(random: Generator, nodes: int, tree: int) -> list[Any]:
    """Children and their parents. A parent is any earlier node of the same tree."""
    children = np.flatnonzero(np.arange(nodes) % tree)
    return [children, children // tree * tree + random.integers(0, children % tree)]


_CLOSURE = "path(X, Y) :- edge(X, Y).  path(X, Z) :- path(X, Y), edge(Y, Z)."


@_workload("closure-1m", _CLOSURE)
def _closure(random: Generator, scale: float) -> Data:
    nodes = int(1000 * scale**0.5)
    return {"edge": list(random.integers(0, nodes, (2, 5 * nodes)))}


_workload("closure-4m", _CLOSURE)(lambda random, scale: _closure(random, 4 * scale))


@_workload("long-path", "reach(X) :- start(X).  reach(Y) :- reach(X), edge(X, Y).")
def _long_path(random: Generator, scale: float) -> Data:
    nodes = np.arange(int(100_000 * scale))
    return {"start": [nodes[:1]], "edge": [nodes[:-1], nodes[1:]]}


@_workload(
    "same-generation",
    """peer(X, Y) :- parent(X, P), parent(Y, P), X != Y.
    peer(X, Y) :- parent(X, A), peer(A, B), parent(Y, B).""",
)
def _same_generation(random: Generator, scale: float) -> Data:
    width = int(250 * scale**0.5)
    children = np.repeat(np.arange(width, 30 * width), 2)
    return {"parent": [children, (children // width - 1) * width + random.integers(0, width, len(children))]}


@_workload(
    "points-to",
    """points(P, O) :- address(P, O).
    points(P, O) :- copy(P, Q), points(Q, O).
    points(P, O) :- fetch(P, Q), points(Q, R), points(R, O).
    points(R, O) :- store(P, Q), points(P, R), points(Q, O).""",
)
def _points_to(random: Generator, scale: float) -> Data:
    counts = {"address": 54_000, "copy": 72_000, "fetch": 18_000, "store": 18_000}
    return {name: _within_blocks(random, int(90_000 * scale), 50, int(n * scale)) for name, n in counts.items()}


_workload("ontology", ontology.RULES)(ontology.universities)


@_workload(
    "negation",
    """adult(P) :- age(P, A), A >= 18.
    large(P, O) :- bought(P, O), amount(O, M), M > 500.
    cleared(P, O) :- large(P, O), adult(P), not barred(P).
    spends(P) :- large(P, O).
    idle(P) :- adult(P), not spends(P).""",
)
def _negation(random: Generator, scale: float) -> Data:
    people, orders = int(180_000 * scale), int(400_000 * scale)
    return {
        "age": [np.arange(people), random.integers(0, 90, people)],
        "barred": [random.choice(people, people // 9, replace=False)],
        "bought": [random.integers(0, people, orders), np.arange(orders)],
        "amount": [np.arange(orders), random.integers(0, 1000, orders)],
    }


@_workload(
    "wide-rows",
    """trip(C, A, B, D, R) :- flight(C, A, B, D, R).
    trip(C, A, Z, D, S) :- trip(C, A, B, D, R), flight(C, B, Z, E, S), R < E, E < R + 300, A != Z.""",
)
def _wide_rows(random: Generator, scale: float) -> Data:
    count = int(200_000 * scale)
    carriers = random.integers(0, max(count // 500, 1), count)
    leaves = random.integers(0, 1440, count)
    airports = random.integers(0, 80, (2, count))
    return {"flight": [carriers, *airports, leaves, leaves + random.integers(40, 200, count)]}


@_workload(
    "skewed-keys",
    """sees(U, T) :- follows(U, V), posts(V, T).
    mutual(U, V) :- follows(U, V), follows(V, U).
    echo(U, T) :- sees(U, T), posts(U, T).""",
)
def _skewed_keys(random: Generator, scale: float) -> Data:
    users, follows, posts = int(100_000 * scale), int(500_000 * scale), int(300_000 * scale)
    return {
        "follows": [_skewed(random, users, follows, 0.7), _skewed(random, users, follows, 1.1)],
        "posts": [np.arange(posts) % users, _skewed(random, users // 5, posts, 1.1)],
    }


@_workload("triangles", "triangle(X, Y, Z) :- edge(X, Y), edge(Y, Z), edge(X, Z).")
def _triangles(random: Generator, scale: float) -> Data:
    nodes = int(50_000 * scale)
    ends = np.sort(_within_blocks(random, nodes, 100, 12 * nodes), axis=0)
    return {"edge": list(random.permutation(nodes)[ends[:, ends[0] < ends[1]]])}


@_workload("non-linear", "path(X, Y) :- edge(X, Y).  path(X, Z) :- path(X, Y), path(Y, Z).")
def _non_linear(random: Generator, scale: float) -> Data:
    nodes = int(15_000 * scale)
    return {"edge": _within_blocks(random, nodes, 60, 2 * nodes)}


@_workload("sparse-closure", _CLOSURE)
def _sparse_closure(random: Generator, scale: float) -> Data:
    nodes = int(200_000 * scale)
    scattered = random.choice(10**9, nodes, replace=False)
    return {"edge": [scattered[column] for column in _forest(random, nodes, 1000)]}


@_workload(
    "long-strings",
    """inside(X, Y) :- parent(X, Y).
    inside(X, Z) :- inside(X, Y), parent(Y, Z).
    exposed(X) :- inside(X, Y), shared(Y).""",
)
def _long_strings(random: Generator, scale: float) -> Data:
    nodes = int(200_000 * scale)
    prefix = "https://archive.example/collections/correspondence/nineteenth-century/boxes/folders/items/"
    names = pc.binary_join_element_wise(ontology.named(prefix, random.permutation(nodes)), "transcription/full", "/")
    return {
        "parent": [names.take(column) for column in _forest(random, nodes, 100)],
        "shared": [names.take(random.integers(0, nodes, nodes // 20))],
    }


def _many_rules() -> str:
    """Ten layers of fifty relations, each with two rules that read the layer below."""
    random, rules = np.random.default_rng(0), []
    for layer in range(1, 11):
        for place in range(50):
            head = f"r{layer}_{place}"
            first, second, third, fourth = (f"r{layer - 1}_{other}" for other in (place, *random.integers(0, 50, 3)))
            rules.append(f"{head}(X, Z) :- {first}(X, Y), link{place % 5}(Y, Z), X < Z.")
            if place % 4:
                rules.append(f"{head}(X, Y) :- {second}(Y, X), kept{place % 5}(X).")
            else:
                rules.append(f"{head}(X, Y) :- {third}(X, Y), {fourth}(Y, Z).")
    return "\n".join(rules)


@_workload("1000-rules", _many_rules())
def _thousand_rules(random: Generator, scale: float) -> Data:
    nodes = int(4000 * scale)
    data = {f"r0_{place}": list(random.integers(0, nodes, (2, nodes // 2))) for place in range(50)}
    for place in range(5):
        data[f"link{place}"] = [np.arange(nodes), random.permutation(nodes)]
        data[f"kept{place}"] = [random.choice(nodes, nodes * 3 // 5, replace=False)]
    return data


@_workload(
    "aggregates",
    """spent(P, S) :- person(P), S = #sum{ M, O : sale(O, P, M) }.
    visits(P, N) :- person(P), N = #count{ O : sale(O, P, M) }.
    valued(P) :- spent(P, S), visits(P, N), S > N * 600.""",
    duckdb="""CREATE OR REPLACE TABLE totals AS SELECT p.c0, coalesce(s, 0) AS s, coalesce(n, 0) AS n FROM person p
        LEFT JOIN (SELECT c1, sum(c2)::BIGINT AS s, count(*) AS n FROM sale GROUP BY c1) ON c1 = p.c0;
    CREATE OR REPLACE VIEW spent AS SELECT c0, s FROM totals;
    CREATE OR REPLACE VIEW visits AS SELECT c0, n FROM totals;
    CREATE OR REPLACE TABLE valued AS SELECT c0 FROM totals WHERE s > n * 600""",
    nemo="""spent(?P, #sum(?M, ?O)) :- person(?P), sale(?O, ?P, ?M).
    visits(?P, #count(?O)) :- person(?P), sale(?O, ?P, ?M).
    buyer(?P) :- sale(?O, ?P, ?M).
    spent(?P, 0), visits(?P, 0) :- person(?P), ~buyer(?P).
    valued(?P) :- spent(?P, ?S), visits(?P, ?N), ?S > ?N * 600.""",
)
def _aggregates(random: Generator, scale: float) -> Data:
    people, sales = int(150_000 * scale), int(850_000 * scale)
    return {
        "person": [np.arange(people)],
        "sale": [np.arange(sales), random.integers(0, people, sales), random.integers(1, 1000, sales)],
    }


# Those below run only when they are named.
USUAL = list(WORKLOADS)


@_workload("band", "near(A, B) :- at(A, X), at(B, Y), X < Y, Y < X + 20.")
def _band(random: Generator, scale: float) -> Data:
    events = int(200_000 * scale)
    return {"at": [np.arange(events), random.integers(0, 5 * events, events)]}


@_workload("overlaps", "clash(A, B) :- span(A, S, E), span(B, T, F), S < F, T < E, A != B.")
def _overlaps(random: Generator, scale: float) -> Data:
    spans = int(150_000 * scale)
    starts = random.integers(0, 50 * spans, spans)
    return {"span": [np.arange(spans), starts, starts + random.integers(1, 300, spans)]}


@_workload("name-order", "pair(A, B) :- member(A, G), member(B, G), A < B.", egglog="", nemo="")
def _name_order(random: Generator, scale: float) -> Data:
    people = int(300_000 * scale)
    return {"member": [ontology.named("person", random.permutation(people)), random.integers(0, people // 4, people)]}


@_workload("star", "line(O, A, B, C) :- sale(O, P, Q, R), buyer(P, A), goods(Q, B), shop(R, C).")
def _star(random: Generator, scale: float) -> Data:
    sales = int(1_000_000 * scale)
    sizes = {"buyer": sales // 10, "goods": sales // 100, "shop": sales // 1000}
    data = {name: [np.arange(size), random.integers(0, 50, size)] for name, size in sizes.items()}
    return data | {"sale": [np.arange(sales), *(random.integers(0, size, sales) for size in sizes.values())]}
