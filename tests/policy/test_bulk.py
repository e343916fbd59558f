from datetime import date, timedelta
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ankyra
from ankyra.policy.bulk import running
from ankyra.policy.deciding import Decider
from tests.support import random_policies


def assert_agree(policy, *tables, query=None):
    checked, fast = (list(policy.decide(*tables, query=query, check=check)) for check in (True, False))
    assert {each.status for each in fast} == {"not_checked"}
    assert [each._replace(status=None) for each in fast] == [each._replace(status=None) for each in checked]
    return checked


@pytest.fixture(params=["interpreted", "compiled"])
def engine(request, monkeypatch):
    monkeypatch.setattr(running, "is_bulk", lambda _: request.param == "compiled")


def random_table(random, size):
    """Few values, so that many cases go one way and differ in little."""
    blank = random.choice([0, 0.05, 0.3])

    def record():
        case = random_policies.completed({}, random)
        found = {name: bool(case[name][()]) for name in "ab"} | {name: case[name][()] for name in "no"}
        found |= {name: [key for key, value in case[name].items() if value] for name in "lem"}
        found["mass"] = f"{int(case['mass'][()] * 1000)} g"
        found["w"] = [[*key, None if random.random() < blank else value] for key, value in case["w"].items()]
        return {name: None if random.random() < blank else value for name, value in found.items()}

    rows = [record() for _ in range(3)]
    while len(rows) < size:
        name = random.choice(list(rows[0]))
        rows.append({**random.choice(rows), name: record()[name]})
    return rows


@settings(max_examples=max(settings().max_examples // 10, 1), deadline=None)
@given(random_policies.policies(), st.sampled_from([None, None, *random_policies.QUESTIONS]), st.integers(0, 2**32))
def test_both_ways_agree_on_random_policies_and_tables(policy, query, seed):
    assert_agree(ankyra.Policy(policy.text), random_table(Random(seed), 30), query=query)


FAULTY = """
    input a, b.  input n, d in int.  input start in date.  input w(item) in int.  input l(item).
    derived share in number.  output small in 0..3.  output fee in number.  output due in date.  output big.
    rule sound: n = 3 => d < 2.
    rule by_share: share = n / d.
    rule low: n <= 1 => fee = share.
    rule high: n >= 1 & a => fee = 1.
    rule free overrides low: b & not a => not fee.
    rule doubled: small = 2 * n.
    rule late: due = if a then date(year(start), month(start) + d, 30) else start + n * 5000 years.
    rule heavy: sum(6 / w(?i) for ?i if l(?i)) > fee | (d != 0 & 1 / d > 0) => big.
"""


@pytest.mark.parametrize("query", [None, "big"])
def test_ties_gaps_faults_and_broken_checks_come_out_as_the_kernel_has_them(engine, query):
    random = Random(1)
    choices = {
        **{name: [True, False] for name in "ab"},
        "n": [0, 1, 2, 3, "three"],
        "d": [0, 1, 2],
        "start": ["2024-01-31", "2023-12-01"],
        "w": [{"x": 0, "y": 2}, {"x": 3}],
        "l": [[], ["x"], ["x", "y"]],
    }
    rows = [{name: random.choice([*values, *values, None]) for name, values in choices.items()} for _ in range(250)]
    reasons = {each.reason for each in assert_agree(ankyra.Policy(FAULTY), rows, query=query)}
    assert reasons >= {None, "incomplete", "inconsistent", "unsupported", "unreadable"}
    assert query or reasons >= {"independent", "ambiguous"}


SHAPES = """
    input a, b.  input n, k in int.  input l(item), m(item).  input w(item) in int.  optional input o(item) in int.
    derived v in int.  derived z(item) in int.  output y in int.  output p.  output r(item).
    n = 0 => not v.  n = 1 => v = k.  w(?i) > 1 => z(?i) = w(?i).
"""


@pytest.mark.parametrize(
    "rules",
    [
        "default rule one: y = n.  rule other: a => y = k.",
        "a => y = v + 1.",
        "l(?i) => y = w(?i).",
        "?x = n + k & ?x > 1 & a => y = ?x * 2.",
        "(l(?i) | a) & m(?i) => r(?i).",
        "(?i = x | l(?i)) & not m(?i) & b => r(?i).",
        "?j in 0..2 & ?j * n > k => p.",
        "n in 1..2 & exists at least 2 ?i l(?i) => p.",
        "y = max(z(?i) for ?i if l(?i) & (a | o(?i) > k)).",
        "y = sum((if m(?i) then count(?j for ?j if l(?j) & ?j != ?i) else n) for ?i if l(?i)).",
        "forall ?i (l(?i) => z(?i) > n) => p.  l(?i) & not m(?i) & b => false.",
        "y = (if a then k mod n else floor(k / 2) ^ (n - 1)).",
        "a => p.  p & b => q.  q | n > 1 => p.  p & l(?i) => r(?i).",
    ],
)
def test_rules_of_each_shape(rules):
    random = Random(3)
    lists, values = [[], ["x"], ["x", "y"]], [{"x": 1, "y": 2}, {"x": 2, "y": 2}, {"y": 3}]
    choices = {"a": [True, False], "b": [True, False], "n": [0, 1, 2], "k": [0, 1, 2]}
    choices |= {"l": lists, "m": lists, "w": values, "o": values}
    rows = [{name: random.choice([*each, None]) for name, each in choices.items()} for _ in range(120)]
    policy = ankyra.Policy(SHAPES + "false => y = 0 & p & r(x)." + rules)
    assert len({each.because for each in assert_agree(policy, rows)}) > 2


def test_the_calendar_is_the_same_in_compiled_code(engine):
    policy = ankyra.Policy("""
        input a, b in date.  input n in int.
        output later, built in date.  output between, parts in int.
        later = a + n * 1 month.  built = date(year(a), month(b), day(a)).
        between = months_between(a, b).  parts = year(a) * 10000 + month(a) * 100 + day(a).
    """)
    random = Random(2)
    ends = [date(year, 3, 1) for year in (1, 1900, 2000, 2023, 2024, 9999)] + [date(1, 2, 1), date(9999, 11, 30)]

    def day():
        anywhere = date.fromordinal(random.randint(1, date.max.toordinal()))
        return random.choice([anywhere, random.choice(ends) + timedelta(random.randint(-31, 31))])

    assert_agree(policy, [{"a": day(), "b": day(), "n": random.randint(-14, 14)} for _ in range(300)])


def test_the_kernel_sees_few_cases_though_every_row_has_a_blank(engine, monkeypatch):
    policy = ankyra.Policy("""
        input price in USD.  input opened, sealed.  output refund in USD.
        default rule full: refund = price.
        rule less: sealed & opened => refund = price / 2.
    """)
    seen, results = [], Decider.results
    monkeypatch.setattr(Decider, "results", lambda self, case: seen.append(case) or results(self, case))
    decisions = policy.decide([{"price": f"${n}.25", "sealed": False} for n in range(200)], check=False)
    assert [each.answer for each in decisions] == [n + Fraction(1, 4) for n in range(200)]
    assert len(seen) == 1
    result = decisions.result(8)
    assert (result.status, ankyra.check(result.proof).answer) == ("proven", Fraction(29, 4))


def test_a_case_that_is_too_large_spoils_no_other():
    policy = ankyra.Policy("input n in int. output big in number. big = 10 ^ n.")
    assert [each.reason for each in assert_agree(policy, [{"n": 2}, {"n": 10**6}])] == [None, "limit"]


def test_what_the_policy_states_of_an_input_holds_for_every_case():
    policy = ankyra.Policy("""
        input rate, n in number.  input banned(item).  input item in name.  output fee in number.
        rate = 2.  banned(x).  complete banned/1.
        not banned(item) => fee = rate * n.
    """)
    rows = [{"n": 1, "item": "y", "rate": rate} for rate in (None, 2, 3, 4)] + [{"n": 1, "item": "x"}]
    assert [each.answer or each.reason for each in assert_agree(policy, rows)] == [
        *(2, 2, "inconsistent", "inconsistent", "independent")
    ]
