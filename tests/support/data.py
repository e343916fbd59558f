from datetime import date
from fractions import Fraction
from unicodedata import normalize

from hypothesis import strategies as st

import ankyra

_TRICKY = ["", "5", "007", "-3", "1e5", "2024-02-29", "NULL", "NA", "=1/3", "=A1", "@x", " a", "a ", "1,5", "#N/A"]
names = st.one_of(
    st.builds(str.__add__, st.sampled_from(["", "'", "''"]), st.sampled_from(_TRICKY)),
    st.text("ab1'\",;.- \t\n\r=éя\ufeff", max_size=20),
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=5),
).map(lambda text: normalize("NFC", text))
integers = st.one_of(
    st.integers(-5, 5),
    st.builds(
        lambda sign, bits, step: sign * 2**bits + step, *map(st.sampled_from, ([1, -1], [30, 62, 63, 64], [-1, 0, 1]))
    ),
    st.integers(-(10**40), 10**40),
)
numbers = st.builds(Fraction, integers, st.sampled_from([1, 3, 8, 100, 10**18, 10**19])).map(
    lambda number: number.numerator if number.denominator == 1 else number
)
values = st.one_of(names, integers, numbers, st.dates(date(1, 1, 1)))


def holding(arity, syntax="ank"):
    """A Reasoner in which `p` has that many columns and no facts."""
    return ankyra.Reasoner(f"closed p/{arity}." if syntax == "ank" else f"#defined p/{arity}.", syntax)


def typed(rows):
    """A set of rows in which 1 and 1.0 differ."""
    return {tuple((type(value), value) for value in row) for row in rows}
