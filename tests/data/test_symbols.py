from datetime import date
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ankyra.engine.data.bulk import encode_objects
from ankyra.engine.datalog import symbol_keys
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.values import exact, order_key
from tests.support.data import typed, values


@settings(max_examples=100)
@given(st.lists(values), st.lists(values), st.lists(values))
def test_a_value_has_one_code_however_it_arrives(before, in_bulk, after):
    symbols = Symbols()
    codes = [*map(symbols.encode, before), *encode_objects(in_bulk, symbols).tolist(), *map(symbols.encode, after)]
    everything = before + in_bulk + after
    assert codes == list(map(symbols.encode, everything))
    assert len(set(codes)) == len(set(everything))
    assert typed([symbols.decode_all(codes)]) == typed([everything])


def test_many_names_of_every_length_stay_apart():
    names = [f"{'x' * (number % 40)}{number}{'y' * (number % 11)}" for number in range(60_000)]
    symbols = Symbols()
    codes = encode_objects(names + names[::-1], symbols).tolist()
    assert len(symbols) == len(names)
    assert symbols.decode_all(codes) == names + names[::-1]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(1 - 2**63, 2**63 - 1), st.integers(1, 100) | st.integers(1, 2**63 - 1))))
def test_ratios_in_bulk_are_the_fractions(pairs):
    symbols, fractions = Symbols(), [Fraction(*pair) for pair in pairs]
    others = list(map(symbols.encode, ["", "a", date(2024, 1, 1), 2**64]))
    codes = symbols.table().encode_ratios(*np.array(pairs, np.int64).reshape(-1, 2).T)
    assert codes.tolist() == [symbols.encode(exact(fraction)) for fraction in fractions]
    assert list(zip(*symbols.table().ratios(codes), strict=True)) == [each.as_integer_ratio() for each in fractions]
    assert not symbols.table().ratios(np.array(others))[1].any()


def test_an_interrupted_load_leaves_each_code_to_its_name(monkeypatch):
    intern_all, symbols = symbol_keys.intern_all, Symbols()

    def interrupted(*arguments):
        intern_all(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(symbol_keys, "intern_all", interrupted)
        with pytest.raises(KeyboardInterrupt):
            encode_objects(["a", "b"], symbols)
    codes = encode_objects(["c", "b", "d", "a"], symbols).tolist()
    assert (len(symbols), symbols.decode_all(codes)) == (4, ["c", "b", "d", "a"])


def test_ranks_sort_many_names_with_shared_prefixes():
    stems = ["", "a" * 30, "a" * 30 + "\0", "é", "я" * 9, "z\U0001f600"]
    names = [f"{stem}{number % 7}{'-' * (number % 19)}{number}" for stem in stems for number in range(2000)]
    names += ["b" + "\0" * length for length in range(100, 0, -1)]
    symbols = Symbols()
    encode_objects(names, symbols)
    assert [names[place] for place in symbols.ranks("datalog").argsort()] == sorted(names)


@settings(max_examples=100)
@given(st.lists(values | st.sampled_from(["#inf", "#sup", 10**400, Fraction(2**62 + 1, 2**53 + 1)]), max_size=12))
def test_ranks_never_contradict_the_order_and_integers_are_exact(given_values):
    symbols = Symbols()
    places = {value: code - INTERNED for value in given_values if (code := symbols.encode(value)) >= INTERNED}
    ranks, integers = symbols.ranks("datalog"), symbols.integers()
    assert not np.isnan(ranks).any()
    for low, high in combinations(sorted(places, key=order_key), 2):
        assert ranks[places[low]] <= ranks[places[high]]
        assert ranks[places[low]] < ranks[places[high]] or not isinstance(high, str)
    for value, place in places.items():
        assert integers[place] == (value if type(value) is int and abs(value) < 2**62 else 0)
        assert np.isnan(symbols.ranks("ank")[place]) == isinstance(value, str)
