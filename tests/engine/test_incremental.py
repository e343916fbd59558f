"""Changes at sizes that fill many batches, changes that fail, and questions that need only part of a theory."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from random import Random

import numpy as np
import pytest

import ankyra
from ankyra.engine.datalog.compiled import layout
from ankyra.logic.collector import collector_paused
from tests.support.oracles import clingo_facts
from tests.support.outcomes import outcome, solved

PATHS = "path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z)."
NETWORK = """
    path(X, Y) :- edge(X, Y), not down(Y).    path(X, Z) :- path(X, Y), path(Y, Z).
    node(X) :- edge(X, _).                    cut(X, Y) :- node(X), edge(_, Y), not path(X, Y), X < Y.
    reach(X, N) :- node(X), N = #count { Y : path(X, Y) }.
    load(X, S) :- node(X), S = #sum { N, Y : edge(X, Y), reach(Y, N) }.
    top(M) :- M = #max { N : reach(_, N) }.   total(S) :- S = #sum { N, X : reach(X, N) }.
"""
DERIVED = [("path", 2), ("cut", 2), ("reach", 2), ("load", 2), ("top", 1), ("total", 1)]


@pytest.mark.parametrize(("spacing", "allowance"), [(1, 10**9), (1_000_003, 10**9), (2, 0)])
def test_changes_to_a_large_theory_agree_with_clingo(compiled, monkeypatch, spacing, allowance):
    monkeypatch.setattr("ankyra.engine.datalog.compiled.evaluator.REPAIR_ALLOWANCE", allowance)
    random, db = Random(spacing), ankyra.Reasoner(NETWORK)
    facts = {"edge": set(), "down": set()}
    for name in facts:
        db.add(name, [])
    for step, size in enumerate([110, 3, 1, 20, 1, 1, 30, 2]):
        name = "down" if step % 4 == 1 else "edge"
        going = random.sample(sorted(facts[name]), min(size, len(facts[name])))
        coming = [tuple(spacing * random.randrange(70) for _ in range(1 + (name == "edge"))) for _ in range(size)]
        with db.assuming("edge", [(0, spacing)]):
            db.retract(name, going[::2])
        before = set(db.rows("path"))
        change = db.retract(name, going, report=True)
        after = set(db.rows("path"))
        assert [set(side.get("path", ())) for side in (change.appeared, change.vanished)] == [
            after - before,
            before - after,
        ]
        db.add(name, coming)
        facts[name] = facts[name] - set(going) | set(coming)
        stated = "".join(f"{each}({', '.join(map(str, row))})." for each, rows in facts.items() for row in rows)
        expected = clingo_facts(NETWORK + stated)
        for each, arity in DERIVED:
            assert sorted(db.rows(each)) == sorted(expected[each, arity])
    for x, y in db.rows("path")[::200]:
        assert outcome(db.solve(f"path({x}, {y})")) == "yes"


NESTED = """
    closed e/2. closed n/1. closed q/1.
    n(?x) & forall y (e(?x, y) => n(y)) => q(?x).
    n(?x) & unless exists y, z (e(?x, y) & (e(y, z) | e(z, y)) & unless q(z)) => r(?x).
    (q(?x) | e(?x, ?y) & s(?y) & unless n(?y)) => s(?x).
    n(?x) & ?k = count(?y for ?y if e(?x, ?y) & count(?z for ?z if e(?y, ?z)) > 1) => t(?x, ?k).
    n(?x) & unless exists y (n(y) & y = ?x + 1) => u(?x).
    t(?x, ?k) & sum(?y for ?y, ?z if e(?y, ?z) & unless r(?z)) > 3 * ?k => v(?x).
"""


def test_changes_under_nested_absences_and_aggregates_give_what_a_fresh_start_gives(each_path, monkeypatch):
    random, db = Random(0), ankyra.Reasoner(NESTED, "ank")
    facts = {"e": set(), "n": set()}
    history = []
    for _ in range(120):
        name = random.choice("een")
        row = tuple(random.randrange(5) for _ in range(1 + (name == "e")))
        (db.retract if row in facts[name] else db.add)(name, [row])
        facts[name] ^= {row}
        stated = "".join(f"{each}({', '.join(map(str, row))})." for each, rows in facts.items() for row in rows)
        history.append((stated, [set(db.rows(each)) for each in "qrstuv"]))
        if len(history) % 10 == 0:
            assert outcome(db.solve("s(?x)")) == ([{"x": x} for (x,) in sorted(db.rows("s"))] or "independent")
    monkeypatch.undo()
    for stated, found in history:
        fresh = ankyra.Reasoner(NESTED + stated, "ank")
        assert found == [set(fresh.rows(each)) for each in "qrstuv"]


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr("ankyra.engine.datalog.database.STEPS_BEFORE_LOADING", -1)


def work_of(db):
    code = db._database._evaluator._memory.code
    return code[layout.WORK] + code[layout.REPAIR_WORK]


@pytest.mark.parametrize("undone_first", [False, True])
def test_ids_that_named_rows_are_not_trusted_once_they_repeat(compiled, undone_first):
    db = ankyra.Reasoner(
        """line(O, K) :- sale(O, P, _), kind(P, K), not void(O).
        orders(P, N) :- kind(P, _), N = #count { O : sale(O, P, _), not void(O) }."""
    )
    ids = np.arange(6000)
    db.add("sale", np.column_stack([ids, ids % 3, ids]))
    db.add("kind", [(0, "a"), (1, "a"), (2, "b")])
    db.add("void", [(-1,)])
    assert db.count("line") == 6000
    if undone_first:
        with db.assuming():
            db.retract("sale", np.column_stack([ids, ids % 3, ids])[:4000])
            assert db.count("line") == 2000
    # Changes this large derive everything again.
    db.retract("sale", np.column_stack([ids, ids % 3, ids])[2000:])
    db.add("sale", np.column_stack([ids % 2000, ids % 2000 % 3, -ids - 1])[:4000])
    db.add("void", np.arange(1000, 3000))
    assert sorted(db.rows("line")) == [(order, "aab"[order % 3]) for order in range(1000)]
    assert sorted(db.rows("orders")) == [(0, 334), (1, 333), (2, 333)]


def test_a_change_costs_what_it_changes(compiled):
    rules = "leaf(Y) :- edge(_, Y), not edge(Y, _).  below(X, N) :- edge(X, _), N = #count { Y : path(X, Y) }."
    db, nodes = ankyra.Reasoner(PATHS + rules), np.arange(60_000)
    db.add("edge", np.column_stack([nodes, nodes + 1])[nodes % 6 != 5])
    assert db.count("leaf") == 10_000
    closing = work_of(db)
    change = db.retract("edge", [(604, 605)], report=True)
    assert sorted(change.vanished["path"]) == [(x, 605) for x in range(600, 605)]
    assert change.appeared["leaf"] == [(604,)]
    assert sorted(change.appeared["below"]) == [(600, 4), (601, 3), (602, 2), (603, 1)]
    with db.assuming("edge(604, 0)."):
        assert db.count("path") == 150_000 - 5 + 30
    assert 0 < work_of(db) - closing < closing / 100


@pytest.mark.parametrize("scale", [1, 2**40, Fraction(1, 3)])
def test_a_change_to_a_large_group_does_not_read_it_again(compiled, scale):
    db = ankyra.Reasoner(
        """?s = sum(?a for ?i, ?a if paid(?i, ?a)) & ?top = max(?a for ?a if exists i paid(i, ?a)) => total(?s, ?top).
        ?n = count(?a for ?a if exists i paid(i, ?a)) => amounts(?n).""",
        "ank",
    )
    random, paid = Random(0), {(number, scale * (number % 5000)) for number in range(8000)}
    db.add("paid", sorted(paid))
    db.count("total")
    closing = work_of(db)
    for _ in range(40):
        before, rows = work_of(db), [(random.randrange(8000),) * 2 for _ in range(2)]
        rows = [(number, scale * (amount % 5000)) for number, amount in rows]
        db.retract("paid", rows)
        db.add("paid", coming := [(random.randrange(9000), scale * random.randrange(5100))])
        paid = paid - set(rows) | set(coming)
        amounts = [amount for _, amount in paid]
        assert db.rows("total") + db.rows("amounts") == [(sum(amounts), max(amounts)), (len(set(amounts)),)]
        assert work_of(db) - before < closing / 10


BANDS = {
    "?x < ?y & ?y <= ?x + 3": lambda x, y: x < y and difference(y, x) <= 3,
    "abs(?y - ?x) < 2": lambda x, y: abs(difference(y, x)) < 2,
    "?x - ?y >= 1 & ?y + 4 > ?x": lambda x, y: 1 <= difference(x, y) < 4,
}


def difference(one, other):
    return (one - other).days if isinstance(one, date) else one - other


@pytest.mark.parametrize("condition", BANDS)
@pytest.mark.parametrize(
    "value", [int, lambda n: 2**40 + n, lambda n: Fraction(n, 3), lambda n: date.fromordinal(n + 9)]
)
def test_a_join_between_bounds_reads_only_rows_near_them(compiled, condition, value):
    random, db = Random(0), ankyra.Reasoner(f"at(?a, ?x) & at(?b, ?y) & {condition} => near(?a, ?b).", "ank")
    rows = [(number, value(random.randrange(3000))) for number in range(330)]
    db.add("at", rows[:300])
    db.count("near")
    assert work_of(db) < 300 * 300
    with db.assuming("at", rows[320:]):
        db.retract("at", rows[:200])
    db.retract("at", rows[:20])
    for row in rows[10:20] + rows[300:320]:
        db.add("at", [row])
    kept = rows[10:320]
    assert sorted(db.rows("near")) == [(a, b) for a, x in kept for b, y in kept if BANDS[condition](x, y)]


def test_a_join_between_bounds_orders_names_as_clingo_does(compiled):
    source = """v(1..250; a; b). end(5; 248; a). span(S, E) :- end(S), end(E).
        in(S, E, X) :- span(S, E), v(X), S < X, X <= E.
        n(S, N) :- end(S), N = #count { X : v(X), X - 3 < S, X > S }."""
    db, expected = ankyra.Reasoner(source), clingo_facts(source)
    with pytest.warns(ankyra.TheoryWarning):
        assert (set(db.rows("in")), set(db.rows("n"))) == (expected["in", 3], expected["n", 2])


BOUNDED = """
    overlap(A, B) :- span(A, _, S, E), span(B, _, T, F), S < F, T < E, A != B.
    inside(A, B) :- span(A, K, S, E), span(B, K, T, F), S <= T, F <= E.
    between(A, B) :- span(A, K, S, E), span(B, K, T, _), S < T, T <= E.
    later(A, B) :- span(A, 1, _, E), span(B, _, T, _), T > E, T > 20.
    last(A) :- span(A, K, S, _), 0 = #count { B : span(B, K, T, _), T > S }.
    chain(A, K, E) :- span(A, K, _, E), A < 3.    chain(A, K, F) :- chain(A, K, E), span(_, K, T, F), T <= E, E < F.
"""


@pytest.mark.parametrize("value", [lambda n: n - 30, lambda n: f"day{n:03}", lambda n: n if n % 9 else f"day{n}"])
def test_joins_by_keys_and_bounds_on_several_columns_agree_with_clingo(compiled, monkeypatch, value):
    for setting, least in {"LEAST_ROWS": 0, "LEAST_ROWS_PER_KEY": 0, "SORTING": 1}.items():
        monkeypatch.setattr(f"ankyra.engine.datalog.compiled.bands.{setting}", least)
    random, db, spans = Random(0), ankyra.Reasoner(BOUNDED), set()

    def fresh(count):
        starts = [random.randrange(120) for _ in range(count)]
        ends = [start + random.choice([0, 1, 4, 9, 80]) for start in starts]
        return [(random.randrange(99), s % 3, value(s), value(e)) for s, e in zip(starts, ends, strict=True)]

    for size in [60, 1, 8, 2, 30, 1]:
        going, coming = random.sample(sorted(spans, key=str), min(size, len(spans))), fresh(size)
        db.retract("span", going)
        db.add("span", coming)
        with db.assuming("span", fresh(20)):
            db.add("span", fresh(10))
        spans = spans - set(going) | set(coming)
        expected = clingo_facts(BOUNDED + "".join(f"span({', '.join(map(str, row))})." for row in spans))
        for name, arity in [("overlap", 2), ("inside", 2), ("between", 2), ("later", 2), ("last", 1), ("chain", 3)]:
            assert set(db.rows(name)) == set(expected[name, arity])


@pytest.mark.parametrize(
    "body",
    [
        "span(A, _, S, E), span(B, _, T, F), S < F, T < E",
        "span(A, K, S, _), span(B, K, T, _), S < T, T < S + 20",
        "span(A, _, S, _), span(B, _, T, _), T + 19900 < S",
        "named(A, S, E), named(B, T, _), S <= T, T < E",
    ],
)
def test_a_join_by_bounds_costs_about_what_it_finds(compiled, body):
    db = ankyra.Reasoner(f"pair(A, B) :- {body}.  #defined span/4. #defined named/3.")
    starts = Random(0).sample(range(20_000), 2000)
    # One span covers all the others.
    db.add("span", [(0, 0, 0, 20_000), *((start, start % 2, start, start + 15) for start in starts)])
    db.add("named", [(start, f"t{start:05}", f"t{start + 15:05}") for start in starts])
    assert db.count("pair") > 0
    assert (closing := work_of(db)) < 2000 * 2000 / 10
    db.retract("span", [(start, start % 2, start, start + 15) for start in starts[:1]])
    db.retract("named", [(start, f"t{start:05}", f"t{start + 15:05}") for start in starts[:1]])
    assert work_of(db) - closing < 2000


def test_names_are_ordered_by_their_characters(compiled):
    names = [
        "",
        "#a",
        "a",
        "ab",
        "é",
        "z",
        "\U0001f600",
        "\uffee",
        *(f"{'long' * 4}{end}" for end in ("", "a", "b", "ba")),
    ]
    db = ankyra.Reasoner("lt(X, Y) :- n(X), n(Y), X < Y.  ge(X, Y) :- n(X), n(Y), X >= Y.  n(#inf; #sup; 7).")
    for more in (names[::2], names[1::2]):
        db.add("n", [(name,) for name in more])
        db.count("lt")
    ordered = ["#inf", 7, *sorted(names), "#sup"]
    assert set(db.rows("lt")) == set(combinations(ordered, 2))
    assert set(db.rows("ge")) == set(combinations_with_replacement(ordered[::-1], 2))


def test_a_report_is_the_same_when_all_is_derived_again(compiled):
    db, nodes = ankyra.Reasoner(PATHS), np.arange(3000)
    db.add("edge", edges := np.column_stack([nodes, nodes + 1])[nodes % 3 != 2])
    change = db.retract("edge", edges[::2], report=True)
    assert not change.appeared
    assert set(change.vanished["path"]) == {(x, x + step) for x in range(0, 3000, 3) for step in (1, 2)}


def test_a_change_that_times_out_leaves_the_state_as_it_was(each_path):
    db = ankyra.Reasoner("n(X) :- start(X). n(X + 1) :- n(X), X > 0, not stop(X). start(0; 5). stop(7).", timeout=0.1)
    assert db.count("n") == 4
    for change, *arguments in [
        (db.add, "start", [(9,)]),
        (db.retract, "stop", [(7,)]),
        (db.add_rules, "n(X + 2) :- n(X)."),
    ]:
        with pytest.raises(ankyra.LimitError):
            change(*arguments)
        assert [sorted(db.rows(name)) for name in ("n", "start", "stop")] == [
            [(0,), (5,), (6,), (7,)],
            [(0,), (5,)],
            [(7,)],
        ]
    assert db.add("stop", [(6,)], report=True).vanished == {"n": [(7,)]}
    assert outcome(db.solve("n(7)")) == "no"


def test_a_change_that_meets_a_slip_is_refused(each_path):
    db = ankyra.Reasoner("share(?n) => part(6 / ?n). share(2).", "ank")
    assert db.rows("part") == [(3,)]
    with pytest.raises(ankyra.TheoryError, match="divided by zero"):
        db.add("share", [(1,), (0,)])
    with pytest.raises(ankyra.TheoryError, match="defines shares/1"):
        db.add_rules("part(?n) & unless shares(?n) => odd(?n).")
    assert (db.rows("share"), db.rows("part")) == ([(2,)], [(3,)])


def test_a_slip_is_reported_until_every_cause_is_gone(each_path):
    db = ankyra.Reasoner("share(?k, ?n) => part(6 / ?n).", "ank")
    db.add("share", [("a", 0), ("b", 0), ("c", 3)])
    for row in [("a", 0), ("b", 0)]:
        for ask in (lambda: db.count("part"), lambda: db.solve("part(?x)")):
            with pytest.raises(ankyra.TheoryError, match="divided by zero"):
                ask()
        db.retract("share", [row])
    assert db.rows("part") == [(2,)]


def test_a_what_if_is_undone_even_if_it_raises(each_path):
    db = ankyra.Reasoner(PATHS + "edge(1, 2). edge(2, 3).")

    def explore():
        with db.assuming("#const far = 9. edge(3, far). loop(X) :- path(X, X).", report=True) as change:
            assert sorted(change.appeared["path"]) == [(1, 9), (2, 9), (3, 9)]
            db.retract("edge", [(1, 2)])
            assert outcome(db.solve("path(1, far)")) == "no"
            raise KeyError

    with pytest.raises(KeyError):
        explore()
    assert outcome(db.solve("path(1, Y)")) == [{"Y": 2}, {"Y": 3}]
    assert "data" not in {premise.origin for premise in db.solve("path(1, 3)").proof.problem.premises}
    with pytest.raises(ankyra.InputError, match="does not mention loop"):
        db.count("loop")
    with db.assuming("#const far = 4. edge(3, far)."):
        assert (1, 4) in db.rows("path")


def test_retracting_rules():
    db = ankyra.Reasoner(PATHS + "edge(1, 2). edge(2, 3).")
    assert db.retract_rules("path(A,C):-path(A,B),edge(B,C).", report=True).vanished == {"path": [(1, 3)]}
    with pytest.raises(ankyra.TheoryError, match="line 2, column 1: the theory has no such statement"):
        db.retract_rules("path(X, Y) :- edge(X, Y).\npath(X, Y) :- edge(Y, X).")
    assert db.count("path") == 2


def test_a_conclusion_cannot_be_retracted_and_an_added_one_outlives_its_rule(each_path):
    db = ankyra.Reasoner(PATHS + "edge(1, 2).")
    assert db.retract("path", [(1, 2)], report=True) == db.add("path", [(1, 2)], report=True) == ankyra.Change({}, {})
    assert db.retract("edge", [(1, 2)], report=True).vanished == {"edge": [(1, 2)]}


def test_strong_negation_holds_across_changes():
    db = ankyra.Reasoner("p(1).")
    db.add_rules("-p(1).")
    assert outcome(db.solve("p(1)")) == "inconsistent"
    db.retract_rules("-p(1).")
    assert outcome(db.solve("p(1)")) == "yes"


RING = "edge(X, (X + 1) \\ 2000 + 10) :- X = 10..2009. edge(1, 2). edge(2, 3). edge(4, 2). "


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("path(1, Y)", [{"Y": 2}, {"Y": 3}]),
        ("path(X, 3)", [{"X": 1}, {"X": 2}, {"X": 4}]),
        ("path(3, 1)", "no"),
        ("edge(1, Y), path(Y, Z)", [{"Y": 2, "Z": 3}]),
        ("stranded(4)", "yes"),
        ("fan(1, N)", [{"N": 2}]),
    ],
)
def test_a_question_derives_only_what_it_needs(monkeypatch, query, expected):
    monkeypatch.setattr("ankyra.engine.datalog.compiled.store.MAX_FACTS", 500_000)
    rules = PATHS + "stranded(X) :- edge(X, _), not path(1, X). fan(X, N) :- edge(X, _), N = #count { Y : path(X, Y) }."
    assert solved(RING + rules, query, syntax="datalog") == expected
    db, ring = ankyra.Reasoner(rules), np.arange(10, 2010)
    db.add("edge", [(1, 2), (2, 3), (4, 2)])
    db.add("edge", np.column_stack([ring, np.roll(ring, 1)]))
    assert outcome(db.solve(query)) == expected


def test_a_question_in_the_notation_derives_only_what_it_needs():
    db = ankyra.Reasoner("e(?x, ?y) => path(?x, ?y). path(?x, ?y) & e(?y, ?z) => path(?x, ?z).", "ank", timeout=5)
    db.add("e", [(1, 2), (2, 3), *((node, node + 1) for node in range(10, 50_000))])
    assert outcome(db.solve("path(1, ?y)")) == [{"y": 2}, {"y": 3}]


def test_large_integers_dates_and_other_operators_are_exact(each_path):
    numbers = [sign * (2**power + step) for sign in (1, -1) for power in (0, 30, 31, 32, 61, 62) for step in (-1, 0)]
    db = ankyra.Reasoner(
        """n(?a) & n(?b) & ?b != 0 => v(?a, ?b, ?a * ?b - ?a, ?a mod ?b, floor(?a / ?b), max(abs(?a), ?b ^ 2)).
        n(?a) & n(?b) & ?a + 1 > ?b - 1 => near(?a, ?b).    ?s = sum(abs(?a) for ?a if n(?a)) => all(?s).
        day(?d) & day(?e) & ?d < ?e => gap(?e - ?d, ?d + 30, ?e - 1).""",
        "ank",
    )
    db.add("n", [(number,) for number in numbers])
    db.add("day", [(date(2024, 2, 1),), (date(2024, 3, 1),)])
    pairs = {(a, b) for a in numbers for b in numbers}
    assert set(db.rows("v")) == {(a, b, a * b - a, a % b, a // b, max(abs(a), b * b)) for a, b in pairs if b}
    assert set(db.rows("near")) == {(a, b) for a, b in pairs if a + 1 > b - 1}
    assert db.rows("all") == [(sum(map(abs, set(numbers))),)]
    assert db.rows("gap") == [(29, date(2024, 3, 2), date(2024, 2, 29))]


def test_threads_that_share_a_reasoner_take_turns(compiled):
    db = ankyra.Reasoner(PATHS + "edge(X, X + 1) :- X = 1..99.")

    def reach(node):
        with db.assuming("edge", [(100, node)]):
            return db.count("path")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reach, range(1, 60))) == [4950 + (101 - n) * (102 - n) // 2 for n in range(1, 60)]


def test_many_new_rows_in_a_self_join_are_reported_and_undone(compiled):
    db = ankyra.Reasoner("hop(X, Z) :- edge(X, Y), edge(Y, Z).")
    db.add("edge", [(node, node + 1) for node in range(1000)])
    with db.assuming("edge", [(node, node + 1) for node in range(1000, 2000)], report=True) as change:
        assert sorted(change.appeared["hop"]) == [(node, node + 2) for node in range(999, 1999)]
        assert not change.vanished
        assert db.solve("hop(999, 1001)").answer == "yes"
    assert sorted(db.rows("hop")) == [(node, node + 2) for node in range(999)]


@pytest.mark.parametrize("earlier", ["question", "what-if", "refusal"])
def test_a_report_knows_nothing_of_relations_that_were_undone(each_path, earlier):
    db = ankyra.Reasoner("e(1, 2). e(2, 3). e(?x, ?y) => p(?x, ?y). closed p/2.", "ank")
    if earlier == "question":
        assert db.solve("p(1, 2)").answer == "yes"
    elif earlier == "what-if":
        with db.assuming("p(?x, ?y) => q(?x)."):
            assert db.count("q") == 2
    else:
        with pytest.raises(ankyra.TheoryError, match="zero"):
            db.add_rules("p(?x, ?y) => q(?y / (?x - 1)).", report=True)
    assert db.retract("e", [(1, 2)], report=True) == ankyra.Change({}, {"e": [(1, 2)], "p": [(1, 2)]})


def test_a_table_that_is_moved_in_pieces_keeps_its_rows_and_links(compiled):
    db, nodes = ankyra.Reasoner("hop(X, Z) :- edge(X, Y), edge(Y, Z).  end(Y) :- start(X), hop(X, Y)."), np.arange(2100)
    db.add("start", [(7,)])
    db.add("edge", np.column_stack([nodes, nodes * 0 - 1]))
    for ends in (nodes[:260], nodes[260:]):
        db.add("edge", np.column_stack([ends * 0 - 1, ends]))
        assert sorted(db.rows("end")) == [(end,) for end in range(ends[-1] + 1)]
    assert db.to_numpy("hop").sum(axis=0).tolist() == [2100 * nodes.sum() - 1] * 2


def test_a_dropped_reasoner_frees_its_tables_at_once(compiled):
    with collector_paused():
        db = ankyra.Reasoner(PATHS + "edge(X, X + 1) :- X = 1..99.")
        db.retract_rules("edge(0, 1).", report=True)
        blocks = [weakref.ref(block) for block in db._database._evaluator._memory.blocks.values() if len(block) > 100]
        del db
        assert blocks
        assert not any(block() is not None for block in blocks)
