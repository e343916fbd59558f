"""However a proof is altered, the kernel refuses it or what it establishes is true."""

import copy
import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ankyra
from tests.support import classical
from tests.support.oracles import clingo_facts
from tests.support.programs import DATALOG_VALUES, PREDICATES, as_datalog, programs

pytestmark = pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")

OUTCOMES = ["yes", "no", "independent", "inconsistent", "bindings", "value", "option"]


def proof_of(theory, query, **options):
    return json.loads(ankyra.solve(theory, query, **options).to_json())["proof"]


def established(proof):
    try:
        verdict = ankyra.check(proof)
    except ankyra.ProofError:
        return None
    return verdict.reason or verdict.answer


def places(tree):
    """Every (container, key) within some JSON data."""
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def mutate(data, argument, formulas):
    container, key = data.draw(st.sampled_from(list(places(argument))))
    value = container[key]
    if key == "outcome":
        container[key] = data.draw(st.sampled_from(OUTCOMES))
    elif key == "inference":
        container[key] = data.draw(st.sampled_from(["apply", "suppose", "conflict", "discharge", "witness"]))
    elif isinstance(value, int):
        container[key] = data.draw(st.integers(-1, 12))
    elif isinstance(value, str):
        container[key] = data.draw(formulas | st.just(f"not {value}"))
    else:
        del container[key]


@given(
    theory=classical.theories(horn=False),
    other=classical.theories(horn=False),
    question=classical.questions,
    data=st.data(),
)
def test_no_altered_classical_proof_establishes_a_falsehood(theory, other, question, data):
    proof = proof_of(classical.write_theory(theory), classical.write(question))
    assume(proof)
    for _ in range(10):
        altered, rules, asked = copy.deepcopy(proof), list(theory), question
        match data.draw(st.integers(0, 3)):
            case 0:
                altered["question"] = classical.write(asked := data.draw(classical.questions))
            case 1:
                at = data.draw(st.integers(0, len(rules)))
                rules[at : at + 1] = [data.draw(st.sampled_from(other))]
                statements = classical.write_theory(rules).replace("\n", " ").split(". ")
                altered["premises"] = [{"statement": statement, "origin": "given"} for statement in statements]
            case _:
                mutate(data, altered["argument"], classical.literals().map(classical.write) | st.just("false"))
        assert established(altered) in (None, classical.outcome(rules, asked))


@given(program=programs(DATALOG_VALUES, ["+", "/"]), asked=st.sampled_from("pqru"), data=st.data())
def test_no_altered_datalog_proof_establishes_other_facts(program, asked, data):
    arity = PREDICATES[asked][0]
    proof = proof_of(as_datalog(program), f"{asked}({', '.join(f'X{n}' for n in range(arity))})", syntax="datalog")
    facts = st.builds("{}({}, {})".format, st.sampled_from("epr"), *[st.sampled_from(DATALOG_VALUES)] * 2)
    for _ in range(5):
        altered = copy.deepcopy(proof)
        if data.draw(st.booleans()):
            altered["premises"].append({"statement": data.draw(facts), "origin": "given"})
        else:
            mutate(data, altered["argument"], facts)
        if (answer := established(altered)) is not None:
            source = "".join(f"{premise['statement']}.\n" for premise in altered["premises"])
            assert {tuple(row.values()) for row in answer} == clingo_facts(source).get((asked, arity), set())


@given(theory=classical.theories(horn=True), question=classical.literals(), data=st.data())
def test_a_proof_with_any_other_outcome_is_refused(theory, question, data):
    proof = proof_of(classical.write_theory(theory), classical.write(question))
    stated = proof["argument"]["outcome"]
    assert established(proof) == stated
    proof["argument"]["outcome"] = data.draw(st.sampled_from([other for other in OUTCOMES if other != stated]))
    assert established(proof) is None


BIRDS = "bird(a). penguin(b). bird(?x) & unless penguin(?x) => flies(?x)."


def add_premise(statement):
    return lambda proof: proof["premises"].append({"statement": statement, "origin": "given"})


def set_argument(**fields):
    return lambda proof: proof["argument"].update(fields)


@pytest.mark.parametrize(
    ("theory", "query", "alter", "complaint"),
    [
        ("p. p => q.", "q", add_premise("not q"), "opposite is derived|does not list"),
        ("p. p => q.", "q", add_premise("r | s"), "cannot be checked"),
        ("p. p => q.", "q", set_argument(models=[]), "has a model"),
        ("p. p => q.", "q", lambda proof: proof["argument"]["steps"][1].update(uses=[1]), "come before"),
        ("p. p => q.", "q", lambda proof: proof["argument"]["steps"][1].update(uses=[]), "does not follow"),
        ("p. p => q.", "q", set_argument(steps=[{"inference": "suppose", "formula": "q"}], grounds=[0]), "supposition"),
        ("p => q. not q.", "p", lambda proof: proof.update(meaning="one_way"), "one way"),
        ("p => q.", "p", set_argument(models=[{"atoms": ["p"]}, {}]), "fails in a model"),
        ("p => q.", "p", set_argument(models=[{}, {}]), "one each way"),
        ("p => q.", "p", add_premise("closed p/0"), "no model can add"),
        (BIRDS, "flies(a)", add_premise("penguin(a)"), "can be derived"),
        (BIRDS, "flies(a)", add_premise("flies(?x) => penguin(?x)"), "not stratified"),
        (BIRDS, "flies(a)", set_argument(complete=[]), "does not list"),
        ("p(a). p(b).", "p(?x)", set_argument(rows=[["a"]]), "not listed"),
        ("p(a). p(b).", "p(?x)", set_argument(rows=[["a"], ["b"], ["c"]]), "does not follow"),
        ("v(1). v(2).", "sum(?n for ?n if v(?n))", set_argument(rows=[["4"]]), "does not follow"),
        ("v(1). v(2).", "sum(?n for ?n if v(?n))", add_premise("v(3)"), "can be derived"),
        ("p.", "p", lambda proof: proof["premises"][0].update(origin="cited"), "quote"),
        ("p.", "p", lambda proof: proof["premises"][0].update(origin="hypothesis"), "label"),
        ("closed p/1.", "p(?x)", set_argument(outcome="independent"), "nothing fits"),
        ("p.", "p", lambda proof: proof.update(format=2), "not a proof"),
        ("p.", "p", lambda proof: proof.update(question="p("), "cannot be read"),
    ],
)
def test_each_kind_of_forgery_is_named(theory, query, alter, complaint):
    proof = proof_of(theory, query)
    ankyra.check(proof)
    alter(proof)
    with pytest.raises(ankyra.ProofError, match=complaint):
        ankyra.check(proof)


@pytest.mark.parametrize("stranger", ["zed", "5"])
def test_a_proof_cannot_bring_in_a_thing(stranger):
    proof = proof_of("p(?x). p(?x) & ?x != a => q.", "q")
    steps = [
        {"inference": "apply", "formula": f"p({stranger})", "premise": 0},
        {"inference": "apply", "formula": "q", "premise": 1, "uses": [0]},
    ]
    proof["argument"] = {"outcome": "yes", "steps": steps, "grounds": [1], "models": [{}]}
    with pytest.raises(ankyra.ProofError, match="does not name"):
        ankyra.check(proof)


def test_a_rule_with_unless_has_no_contrapositive():
    proof = proof_of("not flies(c). bird(?x) => flies(?x).", "bird(c)")
    proof["premises"][1]["statement"] = "bird(?x) & unless penguin(?x) => flies(?x)"
    proof["argument"]["complete"] += ["penguin(?_)", "bird(?_)"]
    with pytest.raises(ankyra.ProofError, match="does not follow"):
        ankyra.check(proof)


def test_the_kernel_refuses_what_a_faulty_engine_derives(monkeypatch):
    monkeypatch.setattr("ankyra.engine.datalog.exact.calculate", lambda _, left, right, __: left * right)
    with pytest.raises(ankyra.ProofError):
        ankyra.solve("v(3). v(?n) => w(?n + 3).", "w(9)")


@pytest.mark.parametrize("proof", [None, 3, "yes", b"\xff", [], {}])
def test_what_is_no_proof(proof):
    with pytest.raises(ankyra.ProofError):
        ankyra.check(proof)
