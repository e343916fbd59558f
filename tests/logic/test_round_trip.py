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
    "floor",
    "round",
    "min",
    "least",
    "given",
    "without",
    "then",
    "else",
    "at",
    "exactly",
    "define",
    "rule",
    "determined",
    "solutions",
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


ranges = st.builds(range, st.integers(-5, 0), st.integers(1, 5))
members = st.lists(values, min_size=1, max_size=3, unique=True).map(tuple)
domains = st.none() | names | ranges | members


@st.composite
def binders(draw, sorts=domains, most=3):
    sort = draw(sorts)
    chosen = draw(st.sets(st.sampled_from(["x", "y", "?z"]), min_size=1, max_size=most).map(sorted))
    return tuple(s.Binder(s.Variable(name), sort) for name in chosen)


def within(scope, bound):
    return (*scope, *(binder.variable for binder in bound))


@st.composite
def comprehensions(draw, scope, depth, asking):
    bound = draw(binders())
    listed = (draw(terms(within(scope, bound), depth, asking)), *within((), bound))
    return s.Comprehension(listed, bound, draw(formulas(within(scope, bound), depth, asking)))


@st.composite
def sets(draw, scope, depth, asking):
    if draw(st.booleans()):
        return s.SetOf(draw(several(terms(scope, depth, asking), 0)))
    bound = draw(binders(names | ranges | members, most=1))
    return s.Selection(bound, draw(formulas(within(scope, bound), depth, asking)))


def scoped(body, condition):
    return st.builds(s.Given, body, condition) | st.builds(s.Without, body, several(names, 1))


@st.composite
def terms(draw, scope, depth, asking=False):
    kind = draw(st.integers(0, 1 if not depth else 12 if asking else 10))
    inner, condition = terms(scope, depth - 1, asking), formulas(scope, depth - 1, asking)
    if kind < 2:
        return draw(values if kind else st.sampled_from(scope))
    if kind == 2:
        return s.Function(draw(names), draw(several(inner, 1)))
    if kind == 3:
        return s.Unary(draw(st.sampled_from(["-", "abs", "floor", "ceil", "round"])), draw(inner))
    if kind == 4:
        function = draw(st.sampled_from(["count", "sum", "min", "max"]))
        return s.Aggregate(function, (draw(comprehensions(scope, depth - 1, asking)),))
    if kind == 7:
        symbol = draw(st.sampled_from(["^", "round", "min", "max"]))
        operands = draw(several(inner))[: None if symbol in ("min", "max") else 2]
        return s.Arithmetic((symbol,) * (len(operands) - 1), operands)
    if kind == 8:
        return s.Conditional(draw(condition), draw(inner), draw(inner))
    if kind in (9, 10):
        return s.Tuple(draw(several(inner))) if kind == 9 else draw(sets(scope, depth - 1, asking))
    if kind == 11:
        return s.Unary(draw(st.sampled_from(["least", "greatest"])), draw(inner))
    if kind == 12:
        return draw(scoped(inner, condition))
    operands = draw(several(inner))
    symbols = tuple(draw(st.sampled_from(["+", "-"] if kind == 5 else ["*", "/", "mod"])) for _ in operands[1:])
    # `1/3` is a constant, so it is no division.
    return Fraction(1, 3) if symbols == ("/",) and {*map(type, operands)} == {int} else s.Arithmetic(symbols, operands)


@st.composite
def formulas(draw, scope=FREE, depth=3, asking=False):
    kind = draw(st.integers(0, 2 if not depth else 12 if asking else 10))
    inner, term = formulas(scope, depth - 1, asking), terms(scope, max(depth - 1, 0), asking)
    if kind == 0:
        return s.Atom(draw(names), draw(several(term, 0)))
    if kind == 1:
        return s.Compare(draw(st.sampled_from(["=", "!=", "<", "<=", ">", ">="])), draw(term), draw(term))
    if kind == 2:
        return s.Truth(draw(st.booleans()))
    if kind == 3:
        return s.Distinct(draw(several(term) | comprehensions(scope, depth - 1, asking)))
    if kind == 4:
        return draw(st.sampled_from([s.Not, s.Unless]))(draw(inner))
    if kind == 5:
        return draw(st.sampled_from([s.And, s.Or]))(draw(several(inner)))
    if kind == 6:
        return draw(st.sampled_from([s.Xor, s.Implies, s.Iff]))(draw(inner), draw(inner))
    if kind == 7:
        return s.Within(draw(term), draw(names | ranges))
    if kind == 8:
        return s.Member(draw(term), draw(sets(scope, depth - 1, asking)))
    if kind == 11:
        return s.Modal(draw(st.sampled_from(["could", "must"])), draw(inner))
    if kind == 12:
        return draw(scoped(inner, inner))
    bound = draw(binders())
    body = draw(formulas(within(scope, bound), depth - 1, asking))
    if kind == 9:
        return s.Counted(draw(st.sampled_from([">=", "<=", "="])), draw(st.integers(0, 9)), bound, body)
    return draw(st.sampled_from([s.Forall, s.Exists]))(bound, body)


def plus_one(term):
    """A bare name could be read as an atom or as a value; a sum cannot."""
    return s.Arithmetic(("+",), (term, 1))


@st.composite
def definitions(draw):
    bound = draw(st.just(()) | binders(st.none()))
    scope = within(FREE, bound)
    body = terms(scope, 2).map(plus_one) | formulas(scope, 2).map(s.Not) | values
    return s.Define(draw(names), bound, draw(body))


declarations = st.one_of(
    st.builds(s.Closed, names, st.integers(0, 9)),
    st.builds(s.Complete, names, st.integers(0, 9)),
    st.builds(s.Sort, names, ranges | members, st.none() | names),
    st.builds(s.Unknown, names, several(names, 0), names),
    st.builds(s.Named, names, formulas(depth=2)),
    definitions(),
)
asked = formulas(asking=True)
choices = st.builds(lambda one, other: s.Choose((("A", one), ("2", other))), asked, asked)
sums = terms(FREE, 2, asking=True).map(plus_one).map(s.ValueOf)


@given(formulas() | declarations)
def test_a_statement_parses_back_to_itself(statement):
    assert parse_statement(show(statement)) == statement


@given(asked | choices | sums)
@example(s.Atom("abs", (1,)))
def test_a_question_parses_back_to_itself(question):
    assert parse_question(show(question)) == question


@given(asked | declarations | choices | sums)
def test_every_tree_has_one_wording_that_survives_printing(tree):
    parse = parse_statement if isinstance(tree, s.Declaration | s.Named) else parse_question
    assert in_english(tree) == in_english(parse(show(tree))) != ""


@given(programs(DATALOG_VALUES, ["+", "-", "*", "/", "\\", "**"]))
def test_datalog_parses_back_to_itself(program):
    reader = DatalogReader()
    for premise in reader.theory([(as_datalog(program), None)]).premises:
        assert reader.statement(f"{show_datalog(premise.statement)}.") == premise.statement
