"""Arithmetic on many numbers at once gives what Python's fractions give."""

from datetime import date
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ankyra
from ankyra.engine.datalog.compiled import ratios
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.values import calculate, calculate_unary, exact
from tests.support.data import numbers, typed

_values = st.one_of(
    st.builds(Fraction, st.integers(-300, 300), st.sampled_from([1, 1, 2, 3, 100])).map(exact),
    st.builds(Fraction, st.integers(-(2**62), 2**62), st.sampled_from([1, 7, 2**31 - 1, 2**60])).map(exact),
    numbers,
    st.sampled_from(["a", date(2024, 1, 1), 0, 1, 2, 18, -(2**63), 2**61 - 1]),
)


def _as_ratios(values, symbols):
    return ratios.from_words(np.array(list(map(symbols.encode, values)), np.int64), symbols)


def _answers(found):
    return [(lane, tuple(pair)) for lane, pair in enumerate(np.column_stack(found).tolist()) if pair[1]]


@settings(max_examples=100)
@given(st.lists(st.tuples(_values, _values), min_size=1, max_size=12), st.sampled_from(["ank", "datalog"]))
def test_each_answer_is_the_exact_one(pairs, syntax):
    symbols = Symbols()
    left, right = (_as_ratios(side, symbols) for side in zip(*pairs, strict=True))
    for symbol in ("+", "-", "*", "/", "mod", "\\", "min", "max", "round", "^", "**"):
        for lane, answer in _answers(ratios.calculate(symbol, left, right, syntax)):
            assert answer == calculate(symbol, *pairs[lane], syntax).as_integer_ratio()
    for symbol in ("-", "abs", "floor", "ceil", "round"):
        for lane, answer in _answers(ratios.calculate_unary(symbol, left)):
            assert answer == calculate_unary(symbol, pairs[lane][0]).as_integer_ratio()


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "mod", "\\", "min", "max", "round"])
def test_sums_of_money_need_no_python(symbol):
    left, right = (_as_ratios(side, Symbols()) for side in ([Fraction("-1999999.99"), 2**40], [2, 3]))
    assert ratios.calculate(symbol, left, right, "ank").known.all()


@settings(max_examples=100)
@given(st.lists(_values, min_size=3, max_size=3), st.lists(st.tuples(st.integers(0, 2), _values), min_size=1))
def test_totals_hold_just_the_values_said_to_be_added(totals, lanes):
    symbols, (owners, values) = Symbols(), zip(*lanes, strict=True)
    sums, added = ratios.add_up(_as_ratios(totals, symbols), np.array(owners), _as_ratios(values, symbols))
    assert sums.known[np.array(owners)[added]].all()
    for owner, answer in _answers(sums):
        mine = [value for (each, value), counts in zip(lanes, added, strict=True) if counts and each == owner]
        assert answer == (totals[owner] + sum(mine)).as_integer_ratio()


def test_a_ledger_through_changes(each_path):
    random = Random(0)
    amounts = [Fraction(random.randint(-9999, 99999), 100) for _ in range(900)] + [
        2**40,
        2**70,
        Fraction(1, 3**45),
    ] * 30
    paid = {(number % 3 if number % 2 else number % 50, number, exact(a)) for number, a in enumerate(amounts)}
    db = ankyra.Reasoner(
        """paid(?p, ?i, ?a) & ?a / 7 > 10.5 & ?v = round(?a * 1.175, 2) => gross(?i, ?v).
        paid(?p, ?i, ?a) & ?t = ?i * 1103515245 => stamp(?t).
        person(?p) & ?t = sum(?a for ?i, ?a if paid(?p, ?i, ?a)) => total(?p, ?t).""",
        "ank",
    )
    db.add("person", [(person,) for person in range(50)])
    held, some = set(), random.sample(sorted(paid), 120)
    for change, rows in [(db.add, paid), (db.retract, some), (db.add, some[:70])]:
        change("paid", rows)
        held = held - set(rows) if change == db.retract else held | set(rows)
        large = [(i, a * Fraction("1.175")) for _, i, a in held if a > Fraction(147, 2)]
        assert typed(db.rows("gross")) == typed((i, exact(Fraction((v * 200 + 1) // 2, 100))) for i, v in large)
        assert set(db.rows("stamp")) == {(i * 1103515245,) for _, i, _ in held}
        assert typed(db.rows("total")) == typed((p, exact(sum(a for q, _, a in held if q == p))) for p in range(50))


def test_the_totals_of_large_groups_follow_small_changes():
    random = Random(0)
    paid = [(number % 2, number, exact(Fraction(random.randint(-9999, 99999), 100))) for number in range(60_000)]
    db = ankyra.Reasoner("person(?p) & ?t = sum(?a for ?i, ?a if paid(?p, ?i, ?a)) => total(?p, ?t).", "ank")
    db.add("person", [(0,), (1,)])
    totals = [0, 0]
    for sign, rows in [(1, paid), *[(-1, paid[:80]), (1, paid[:80])] * 6, (-1, paid[500:600])]:
        (db.add if sign > 0 else db.retract)("paid", rows)
        for person, _, amount in rows:
            totals[person] += sign * amount
        assert set(db.rows("total")) == set(enumerate(totals))
