import pytest

from ankyra.logic.core import read_core
from ankyra.logic.parser import parse_question, parse_statement
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.syntax import Atom, Binder, Exists, Forall, Variable


@pytest.mark.parametrize("name", ["x'", "?x''", "two words", "in"])
def test_a_variable_that_cannot_be_written_gets_a_name_that_captures_nothing(name):
    outer, inner = Variable("x"), Variable(name)
    formula = Forall((Binder(outer),), Exists((Binder(inner),), Atom("p", (outer, inner))))
    (read,) = read_core(Problem((Premise(formula),), parse_question("q"))).formulas
    assert read == parse_statement("forall x exists {0} p(x, {0})".format("in_1" if name == "in" else "x_1"))
