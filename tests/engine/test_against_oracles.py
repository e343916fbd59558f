import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ankyra
from tests.support import classical
from tests.support.oracles import clingo_facts, naive_facts
from tests.support.outcomes import outcome, solved
from tests.support.programs import DATALOG_VALUES, EXACT_VALUES, PREDICATES, SMALL, as_datalog, as_notation, programs

pytestmark = pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")

datalog_programs = programs(DATALOG_VALUES, ["+", "-", "*", "/", "\\"])
exact_programs = programs(EXACT_VALUES, ["+", "-", "*", "/", "mod"])


def every_fact(reasoner):
    return {name: set(reasoner.rows(name)) for name in PREDICATES}


def proved_rows(reasoner, name, mark):
    """The predicate's rows, as the kernel accepts them."""
    variables = [f"{mark}X{column}" for column in range(PREDICATES[name][0])]
    answer = outcome(reasoner.solve(f"{name}({', '.join(variables)})"))
    if isinstance(answer, list):
        return {tuple(binding.values()) for binding in answer}
    assert answer in ("yes", "no", "independent")
    return {()} if answer == "yes" else set()


@given(program=datalog_programs, asked=st.sampled_from("pqrsu"))
def test_datalog_gives_the_facts_that_clingo_gives(each_path, program, asked):
    source = as_datalog(program)
    expected = clingo_facts(source)
    reasoner = ankyra.Reasoner(source)
    assert every_fact(reasoner) == {name: expected.get((name, arity), set()) for name, (arity, _) in PREDICATES.items()}
    assert proved_rows(reasoner, asked, "") == set(reasoner.rows(asked))


@given(program=exact_programs, asked=st.sampled_from("pqrsu"))
def test_the_notation_gives_the_facts_that_a_naive_evaluator_gives(each_path, program, asked):
    try:
        expected = naive_facts(program)
    except ZeroDivisionError:
        assume(False)
    reasoner = ankyra.Reasoner(as_notation(program), syntax="ank")
    assert every_fact(reasoner) == expected
    assert proved_rows(reasoner, asked, "?") == expected[asked]


@given(program=programs(SMALL, ["+", "-"]), data=st.data())
def test_rows_added_between_questions_give_what_stating_them_gives(each_path, program, data):
    reasoner = ankyra.Reasoner(as_datalog(program))
    for name in data.draw(st.lists(st.sampled_from("entpq"), min_size=1, max_size=3)):
        reasoner.count("u")
        rows = data.draw(st.lists(st.tuples(*[st.sampled_from(SMALL)] * PREDICATES[name][0]), max_size=6))
        reasoner.add(name, rows)
        program = [*program, *(((name, row), []) for row in rows)]
    assert every_fact(reasoner) == every_fact(ankyra.Reasoner(as_datalog(program)))
    assert proved_rows(reasoner, "r", "") == set(reasoner.rows("r"))


@given(theory=classical.theories(horn=True), question=classical.questions)
def test_horn_theories_are_decided_classically(each_path, theory, question):
    assert solved(classical.write_theory(theory), classical.write(question)) == classical.outcome(theory, question)


@given(theory=classical.theories(horn=False), question=classical.questions)
def test_negative_conditions_are_decided_classically_or_refused(theory, question):
    found = solved(classical.write_theory(theory), classical.write(question))
    assert found in (classical.outcome(theory, question), "unsupported")


@given(theory=classical.theories(horn=True), literal=classical.literals(terms=("?x",)))
def test_an_open_question_lists_every_binding_that_follows(theory, literal):
    positive, predicate, terms = literal
    assume(terms and classical.models(theory))
    instances = {name: (positive, predicate, (name,) * len(terms)) for name in classical.NAMES}
    expected = [{"x": name} for name, instance in instances.items() if classical.outcome(theory, instance) == "yes"]
    assert solved(classical.write_theory(theory), classical.write(literal)) == (expected or "independent")


@given(theory=classical.theories(horn=True))
def test_a_conflict_is_minimal(theory):
    assume(not classical.models(theory))
    proof = ankyra.solve(classical.write_theory(theory), "f").proof
    conflict = [theory[step - 2] for step in {step.premise for step in proof.argument.steps} - {None}]
    assert not classical.models(conflict)
    # Fewer premises may name fewer things, so the check keeps to conflicts that are ground.
    if "?" not in classical.write_theory(conflict):
        assert all(classical.models([rule for rule in conflict if rule is not dropped]) for dropped in conflict)
