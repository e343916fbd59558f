from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st

from ankyra.logic import syntax as s
from ankyra.logic.datalog_parser import DatalogReader
from ankyra.logic.datalog_printer import show_datalog
from ankyra.logic.parser import parse_question, parse_statement
from ankyra.logic.printer import show
from ankyra.logic.values import exact
from ankyra.logic.wording import in_english
from tests.support.programs import DATALOG_VALUES, as_datalog, programs

AWKWARD = [
    "x",
    "y",
    "in",
    "not",
    "mod",
    "abs",
    "count",
    "distinct",
    "sort",
    "closed",
    "choose",
    "007",
    "2x",
    "дождь",
    "हिन्दी",
]
FREE = (s.Variable("?v"),)
names = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["Cs"]), max_size=5)
values = names | st.integers() | st.fractions().map(exact) | st.dates()


def several(strategy, fewest=2):
    return st.lists(strategy, min_size=fewest, max_size=3).map(tuple)


@st.composite
def binders(draw):
    sort = draw(st.none() | names)
    return tuple(
        s.Binder(s.Variable(name), sort)
        for name in draw(st.sets(st.sampled_from(["x", "y", "?z"]), min_size=1).map(sorted))
    )


@st.composite
def comprehensions(draw, scope, depth):
    bound = draw(binders())
    scope = (*scope, *(binder.variable for binder in bound))
    listed = (draw(terms(scope, depth)), *(binder.variable for binder in bound))
    return s.Comprehension(listed, bound, draw(formulas(scope, depth)))


@st.composite
def terms(draw, scope, depth):
    kind = draw(st.integers(0, 6 if depth else 1))
    inner = terms(scope, depth - 1)
    if kind < 2:
        return draw(values if kind else st.sampled_from(scope))
    if kind == 2:
        return s.Function(draw(names), draw(several(inner, 1)))
    if kind == 3:
        return s.Unary(draw(st.sampled_from(["-", "abs"])), draw(inner))
    if kind == 4:
        return s.Aggregate(
            draw(st.sampled_from(["count", "sum", "min", "max"])), (draw(comprehensions(scope, depth - 1)),)
        )
    operands = draw(several(inner))
    symbols = tuple(draw(st.sampled_from(["+", "-"] if kind == 5 else ["*", "/", "mod"])) for _ in operands[1:])
    # `1/3` is a constant, so it is no division.
    return Fraction(1, 3) if symbols == ("/",) and {*map(type, operands)} == {int} else s.Arithmetic(symbols, operands)


@st.composite
def formulas(draw, scope=FREE, depth=3, modal=False):
    kind = draw(st.integers(0, 8 if depth else 2))
    inner, term = formulas(scope, depth - 1, modal), terms(scope, max(depth - 1, 0))
    if kind == 0:
        return s.Atom(draw(names), draw(several(term, 0)))
    if kind == 1:
        return s.Compare(draw(st.sampled_from(["=", "!=", "<", "<=", ">", ">="])), draw(term), draw(term))
    if kind == 2:
        return s.Truth(draw(st.booleans()))
    if kind == 3:
        return s.Distinct(draw(several(term) | comprehensions(scope, depth - 1)))
    if kind == 4:
        return draw(st.sampled_from([s.Not, s.Unless]))(draw(inner))
    if kind == 5:
        return draw(st.sampled_from([s.And, s.Or]))(draw(several(inner)))
    if kind == 6:
        return draw(st.sampled_from([s.Xor, s.Implies, s.Iff]))(draw(inner), draw(inner))
    if kind == 7 and modal:
        return s.Modal(draw(st.sampled_from(["could", "must"])), draw(inner))
    bound = draw(binders())
    body = draw(formulas((*scope, *(binder.variable for binder in bound)), depth - 1, modal))
    return draw(st.sampled_from([s.Forall, s.Exists]))(bound, body)


declarations = st.one_of(
    st.builds(s.Closed, names, st.integers(0, 9)),
    st.builds(s.Complete, names, st.integers(0, 9)),
    st.builds(s.Sort, names, st.builds(range, st.integers(-5, 0), st.integers(1, 5))),
    st.builds(s.Sort, names, st.lists(values, min_size=1, unique=True).map(tuple)),
    st.builds(s.Unknown, names, several(names, 0), names),
)
choices = st.builds(lambda one, other: s.Choose((("A", one), ("2", other))), formulas(modal=True), formulas(modal=True))
sums = st.builds(lambda term: s.ValueOf(s.Arithmetic(("+",), (term, 1))), terms(FREE, 2))


@given(formulas() | declarations)
def test_a_statement_parses_back_to_itself(statement):
    assert parse_statement(show(statement)) == statement


@given(formulas(modal=True) | choices | sums)
@example(s.Atom("abs", (1,)))
def test_a_question_parses_back_to_itself(question):
    assert parse_question(show(question)) == question


@given(formulas(modal=True) | declarations | choices | sums)
def test_every_tree_has_one_wording_that_survives_printing(tree):
    parse = parse_statement if isinstance(tree, s.Declaration) else parse_question
    assert in_english(tree) == in_english(parse(show(tree))) != ""


@given(programs(DATALOG_VALUES, ["+", "-", "*", "/", "\\", "**"]))
def test_datalog_parses_back_to_itself(program):
    reader = DatalogReader()
    for premise in reader.theory([(as_datalog(program), None)]).premises:
        assert reader.statement(f"{show_datalog(premise.statement)}.") == premise.statement
