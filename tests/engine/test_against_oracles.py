import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ankyra
from ankyra.engine import Decider
from ankyra.logic.problem import Problem
from ankyra.logic.reading import Reader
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


@settings(max_examples=settings().max_examples // 2)
@given(program=programs(SMALL, ["+", "-"]), data=st.data())
def test_changed_rows_give_what_a_naive_evaluator_gives(each_path, program, data):
    reasoner = ankyra.Reasoner(as_notation(program), syntax="ank")
    for name in data.draw(st.lists(st.sampled_from("entpq"), min_size=1, max_size=4)):
        reasoner.count("u")
        stated = [head[1] for head, conditions in program if head[0] == name and not conditions]
        going = [row for row in stated if data.draw(st.booleans())]
        coming = data.draw(st.lists(st.tuples(*[st.sampled_from(SMALL)] * PREDICATES[name][0]), max_size=4))
        reasoner.retract(name, going)
        reasoner.add(name, coming)
        kept = [(head, body) for head, body in program if body or head[0] != name or head[1] not in going]
        program = [*kept, *(((name, row), []) for row in coming)]
    assert every_fact(reasoner) == naive_facts(program)
    assert proved_rows(reasoner, "r", "?") == set(reasoner.rows("r"))


@settings(max_examples=settings().max_examples // 4)
@given(theory=classical.theories(horn=True), data=st.data())
def test_a_decider_agrees_with_truth_tables_as_premises_come_and_go(each_path, theory, data):
    decider, reader = Decider(), Reader("ank")
    for _ in range(4):
        part = [rule for rule in theory if data.draw(st.integers(0, 3))]
        question = data.draw(classical.questions)
        premises = reader.theory([(classical.write_theory(part), None)]).premises
        result = decider.decide(Problem(premises, reader.question(classical.write(question))))
        assert outcome(result) == classical.outcome(part, question)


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
