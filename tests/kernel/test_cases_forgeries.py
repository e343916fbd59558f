"""Hand-made arguments by cases. Each breaks one rule of the kernel, which must refuse it for that reason."""

from dataclasses import replace

import pytest

import ankyra
from ankyra.logic.proof import Model
from ankyra.logic.syntax import Atom, Function

DISJUNCTION = "p | q. not q"
EVERYTHING = "forall x p(x)"
PUZZLE = "sort s = 1..3. var x in s"
NAMES = "sort s = {a, b}. var who in s"
REALS = "var x in real. var y in real"
DATED = "born(a, 2020-01-01)"
# The last of a model's things stands for every number that it does not list.
SPARE = ("t", "u")


def step(inference, formula="true", *terms, **fields):
    return {"inference": inference, "formula": formula, "terms": terms, **fields}


def premise(index, *terms):
    return step("instance", "true", *terms, premise=index)


def follows(formula, *uses):
    return step("follows", formula, uses=uses)


def model(*atoms, things=("thing1",), **values):
    return {"atoms": atoms, "things": things, "values": [(name, str(value)) for name, value in values.items()]}


def proof(theory, question, outcome, *steps, **fields):
    """The last step is the ground, unless others are named."""
    argument = {"method": "cases", "outcome": outcome, "steps": steps, "grounds": [len(steps) - 1][: len(steps)]}
    return {
        "format": 1,
        "syntax": "ank",
        "meaning": "classical",
        "premises": [{"statement": statement, "origin": "given"} for statement in theory.split(". ")],
        "question": question,
        "argument": argument | fields,
    }


def established(claimed):
    verdict = ankyra.check(claimed)
    return verdict.reason or verdict.answer


def refuse(claimed, complaint):
    with pytest.raises(ankyra.ProofError, match=complaint):
        ankyra.check(claimed)


def refuse_last_step(theory, steps, complaint):
    refuse(proof(theory, "true", "inconsistent", *steps), f"step {len(steps) - 1} fails: .*{complaint}")


# From DISJUNCTION, a refutation of `not p`.
P_FOLLOWS = (
    premise(0),
    premise(1),
    follows("not q", 1),
    follows("p", 2, 0),
    step("suppose", "not p"),
    follows("false", 3, 4),
)
# From `p. not p`.
CLASH = (premise(0), premise(1), follows("p", 0), follows("false", 2, 1))


def refuting(supposed, *theory):
    """Steps to `false`, where the supposition about x cannot be had with the premises at these positions."""
    return (*map(premise, theory), step("suppose", supposed), follows("false", *range(len(theory) + 1)))


@pytest.mark.parametrize(
    ("claimed", "answer"),
    [
        (proof(DISJUNCTION, "p", "yes", *P_FOLLOWS, models=[model("p")]), "yes"),
        (proof("p | q", "p", "independent", models=[model("p"), model("q")]), "independent"),
        (proof("p. not p", "q", "inconsistent", *CLASH, models=[model("p"), model()]), "inconsistent"),
        (proof(f"{PUZZLE}. x > 2", "x", "value", *refuting("x != 3", 2), rows=[["3"]], models=[model(x=3)]), 3),
        (proof(PUZZLE, "least x", "value", *refuting("x < 1"), rows=[["1"]], models=[model(x=1)]), 1),
    ],
)
def test_the_honest_proofs_that_the_forgeries_are_made_from_are_accepted(claimed, answer):
    assert established(claimed) == answer


@pytest.mark.parametrize(
    ("theory", "steps", "complaint"),
    [
        ("p", [step("suppose", "p", premise=0)], "only an instance names a premise"),
        ("p", [premise(1)], "names no premise"),
        ("p", [premise(-1)], "names no premise"),
        ("p", [follows("false", 0)], "uses a later step"),
        ("p", [premise(0), follows("p", -1)], "uses a later step"),
        ("p", [premise(0), step("suppose", "q", uses=[0])], "uses no step"),
        ("p", [step("apply", "false")], "no inference of an argument by cases"),
    ],
)
def test_a_step_of_the_wrong_shape_is_refused(theory, steps, complaint):
    refuse_last_step(theory, steps, complaint)


@pytest.mark.parametrize(
    ("theory", "steps", "complaint"),
    [
        (DISJUNCTION, [premise(0), follows("p", 0)], "contradicts nothing"),
        (DISJUNCTION, [premise(0), follows("p | q", 0), follows("p", 1)], "contradicts nothing"),
        ("p => q. q", [premise(0), premise(1), follows("q", 1), follows("p", 2, 0)], "contradicts nothing"),
        (f"{PUZZLE}. x > 1", [premise(2), follows("x in {3}", 0)], "contradicts nothing"),
        (PUZZLE, [follows("x in {1, 2}")], "contradicts nothing"),
        (f"{REALS}. x > 1 & x < 3", [premise(2), follows("x in {2}", 0)], "contradicts nothing"),
        (f"{REALS}. 2 * x = 1", [premise(2), follows("false", 0)], "contradicts nothing"),
        (PUZZLE, [follows("x in {x}")], "its term cannot be"),
        (PUZZLE, [follows("x in {1, 2, 3, a}")], "its term cannot be"),
    ],
)
def test_a_clause_that_does_not_follow_is_refused(theory, steps, complaint):
    refuse_last_step(theory, steps, complaint)


@pytest.mark.parametrize(
    ("clause", "multipliers", "complaint"),
    [
        ("x > y | y > x", ["1", "1"], "contradicts nothing"),
        ("x <= 0 | x >= 1", ["1", "1"], "contradicts nothing"),
        ("x > y | x < y + 1", ["1", "2"], "contradicts nothing"),
        ("x > y | x < y + 1", ["0", "0"], "contradicts nothing"),
        ("x > y | x < y + 1", ["1"], "one multiplier for each"),
        ("x > y | x < y + 1", ["1", "y"], "is not a number"),
        ("x > y | x > y + 1", ["-1", "1"], "does not fit"),
        ("x = y | x = y + 1", ["1", "-1"], "does not fit"),
        ("p | x > y", ["1", "1"], "does not fit"),
    ],
)
def test_a_sum_that_shows_nothing_is_refused(clause, multipliers, complaint):
    refuse_last_step(REALS, [step("combine", clause, *multipliers)], complaint)


@pytest.mark.parametrize(
    ("theory", "last", "complaint"),
    [
        (EVERYTHING, premise(0, "f(a)", "f(b)"), "more terms than"),
        ("exists x p(x). q(a)", premise(0, "a"), "more terms than"),
        ("forall x, y r(x, y). q(a)", premise(0, "a"), "one term for each variable"),
        ("forall x (x = a)", premise(0, "b"), "not among the things"),
        ("forall x (x = a)", premise(0, "7"), "not among the things"),
        ("forall x (x = a)", premise(0, "?number1"), "not among the things"),
        ("forall x (x = a)", premise(0, "if p then b else a"), "not among the things"),
        ("forall i in 1..3 p(i)", premise(0, "4"), "not among the things"),
        ("forall i in int p(i)", premise(0, "0.5"), "not among the things"),
        ("forall i in real p(i). q(a)", premise(0, "a"), "not among the things"),
        ("forall x (x = a)", step("instance", "exists x (x != a)", "b"), "not among the things"),
        ("forall x (x = a)", step("instance", "exists x in thing (x = 5)", "5"), "not among the things"),
        ("p", step("instance", 'exists x in "number or date" (x not in real)', "2020-01-01"), "not among the things"),
        ("q(a)", step("instance", "q(a)"), "not a quantifier over an endless sort"),
        ("q(a)", step("witness", "exists i in 1..3 p(i)", "?whole1"), "not a quantifier over an endless sort"),
    ],
)
def test_an_instance_at_what_need_not_exist_is_refused(theory, last, complaint):
    refuse_last_step(theory, [last], complaint)


@pytest.mark.parametrize(
    ("theory", "witnesses", "complaint"),
    [
        ("q(a)", [("exists x p(x)", "a")], "a witness for each variable"),
        ("q(a)", [("exists x, y r(x, y)", "?some1")], "a witness for each variable"),
        ("q(a)", [("exists x, y r(x, y)", "?some1", "?some1")], "is not new"),
        ("q(a)", [("exists x p(x)", "?some1"), ("exists x not p(x)", "?some1")], "is not new"),
        ("q(a)", [("exists x (x != ?some1)", "?some1")], "is not new"),
        ("q(a)", [("exists x (x = ?some1)", "?some2"), ("exists x (x != ?some2)", "?some1")], "is not new"),
        ("q(a)", [("exists x (x != ?some01)", "?some1")], "is not new"),
        ("q(a)", [("exists x p(x)", "?whole1")], "of the wrong kind"),
        (REALS, [("exists z in real (2 * z = 1)", "?whole1")], "of the wrong kind"),
        (DATED, [('exists z in "number or date" born(a, z)', "?number1")], "might be a date"),
    ],
)
def test_a_witness_that_says_more_than_that_something_exists_is_refused(theory, witnesses, complaint):
    refuse_last_step(theory, [step("witness", *each) for each in witnesses], complaint)


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        ("f(a) = f(b)", "equals for equals"),
        ("f(a) = b => g(f(a)) = g(a)", "equals for equals"),
        ("f(a) = f(b) => a = b", "equals for equals"),
        ("f(a) = b => (p(f(a)) <=> q(b))", "equals for equals"),
        ("f(a) = b => (r(f(a), a) <=> r(a, b))", "equals for equals"),
        ("f(a) != b => g(f(a)) = g(b)", "other than equations"),
        ("f(a) = b => f(a) != b", "other than equations"),
        ("(p <=> q) => (p <=> q)", "conditions are not equations"),
    ],
)
def test_an_equality_that_does_more_than_replace_equals_is_refused(formula, complaint):
    refuse_last_step("q(a). q(b)", [step("equality", formula)], complaint)


@pytest.mark.parametrize("term", ["who mod 2", "round(who)", "day mod 2", "round(day)", "1 / day"])
def test_arithmetic_on_what_is_no_number_has_no_definition(term):
    theory = f"{NAMES}. sort days = {{2020-01-01, 2020-01-02}}. var day in days"
    refuse(proof(theory, "true", "inconsistent", step("definition", "true", term), follows("false", 0)), "no meaning")


@pytest.mark.parametrize(
    ("theory", "forged", "complaint"),
    [
        ("p | q", model("p", things=()), "at least one thing"),
        (PUZZLE, model(x=4), "outside its sort"),
        (PUZZLE, model(x=1.5), "outside its sort"),
        (NAMES, model(who="c"), "outside its sort"),
        ("var n in int. 2 * n = 1", model(n=0.5), "outside its sort"),
        (REALS, model(x="a"), "outside its sort"),
        ("f(a) > 0", model(**{"f(a)": "a"}), "outside its sort"),
        ("p | q", model(), "neither a model nor a refutation"),
        (f"{PUZZLE}. x > 1", model(), "neither a model nor a refutation"),
        (f"{EVERYTHING}. q(a)", model("q(a)", "p(thing1)"), "neither a model nor a refutation"),
        (EVERYTHING, model("p(thing1)", "q(thing2)"), "neither a model nor a refutation"),
        (EVERYTHING, model("p(thing1)", **{"f(thing1)": "thing2"}), "neither a model nor a refutation"),
        (f"{REALS}. x / y = 0", model(x=0, y=0), "neither a model nor a refutation"),
        ("forall i in int (i <= 5)", model(things=["1"]), "ranges over everything"),
        ("forall i in int p(i)", model("p(0)", "p(thing1)", "p(thing2)"), "ranges over everything"),
        ("forall x (x = a | x = 1). p(1 * 1)", model("p(1)", things=()), "ranges over everything"),
        ("forall i in 1..3 p(i). forall x (p(x) => x not in 1..3)", model("p(u)", things=SPARE), "neither a model"),
        ("p(500 + 1). forall x (p(x) => x not in 1..999)", model("p(u)", things=SPARE), "ranges over everything"),
        (
            "r(2 + 2, 3). not exists i, j in int (r(i, j) & i = j + 1)",
            model("r(u, 3)", things=SPARE),
            "ranges over everything",
        ),
        ("exists x p(x). forall x (p(x) => x > 3 & x < 2)", model("p(t)", things=SPARE), "need not be a number"),
        ("p(a). forall x (p(x) => x > 0)", model("p(a)"), "cannot be checked"),
    ],
)
def test_what_is_no_model_shows_no_possibility(theory, forged, complaint):
    refuse(proof(theory, "could true", "yes", models=[forged]), complaint)


def test_a_model_with_a_term_for_an_argument_is_refused():
    honest = ankyra.solve("p(a) | q(a).", "could p(a)").proof
    forged = Model((Atom("p", ("a",)), Atom("p", (Function("f", ("a",)),))))
    refuse(replace(honest, argument=replace(honest.argument, models=(forged,))), "a value for each argument")


NEITHER = "neither a model nor a refutation"
EVERY_X = [model(x=1), model(x=2), model(x=3)]


@pytest.mark.parametrize(
    ("claimed", "complaint"),
    [
        pytest.param(proof(DISJUNCTION, "p", "yes", *P_FOLLOWS), NEITHER, id="consistency is not shown"),
        pytest.param(proof("p | q", "p", "yes", models=[model("p")]), NEITHER, id="an example for a proof"),
        pytest.param(proof("p | q", "p", "independent", models=[model("q")]), NEITHER, id="a model one way"),
        pytest.param(proof(DISJUNCTION, "p", "inconsistent", *P_FOLLOWS), NEITHER, id="a supposition is left"),
        pytest.param(
            proof(DISJUNCTION, "r", "yes", *P_FOLLOWS, models=[model("p", "r")]), NEITHER, id="another supposition"
        ),
        pytest.param(
            proof("rule r: p | q. not q", "p without r", "yes", *P_FOLLOWS, models=[model("p")]),
            NEITHER,
            id="a rule that is set aside is used",
        ),
        pytest.param(
            proof(f"{PUZZLE}. rule r: x > 1", "(could x = 1 without r) & could x = 1", "yes", models=EVERY_X),
            NEITHER,
            id="a rule stays set aside",
        ),
        pytest.param(
            proof(PUZZLE, "could x = 1 given x > 1", "yes", models=EVERY_X), NEITHER, id="a condition is ignored"
        ),
        pytest.param(
            proof(PUZZLE, "x", "value", rows=[["1"]], models=EVERY_X[:1]), NEITHER, id="one value among several"
        ),
        pytest.param(
            proof(PUZZLE, "least x", "value", rows=[["2"]], models=EVERY_X[1:]), NEITHER, id="a lesser one is left out"
        ),
        pytest.param(
            proof(PUZZLE, "solutions(x)", "value", rows=[["2"]], models=EVERY_X[1:]), NEITHER, id="too few solutions"
        ),
        pytest.param(proof(PUZZLE, "determined(x)", "yes", models=EVERY_X[:1]), NEITHER, id="not determined"),
        pytest.param(
            proof(PUZZLE, "choose {A: could x = 1, B: could x = 2}", "option", rows=[["A"]], models=EVERY_X[:1]),
            NEITHER,
            id="an option is not judged",
        ),
        pytest.param(
            proof("p(a). p(b)", "p(?x)", "independent", models=[model("p(a)", "p(b)")]), NEITHER, id="bindings hidden"
        ),
        pytest.param(
            proof("p(1 + 1)", "p(?x)", "independent", models=[model("p(u)", things=SPARE)]),
            "may hold of any number",
            id="a binding hidden behind the spare thing",
        ),
        pytest.param(
            proof(DISJUNCTION, "p", "no", *P_FOLLOWS, models=[model("p")]), "give yes, not no", id="another outcome"
        ),
        pytest.param(
            proof(PUZZLE, "choose {A: could x = 1, B: could x = 2}", "option", rows=[["A"]], models=EVERY_X),
            "give ambiguous, not option",
            id="two options hold",
        ),
        pytest.param(
            proof(f"{PUZZLE}. x > 2", "x", "value", *refuting("x != 3", 2), rows=[["2"]], models=EVERY_X),
            "another answer",
            id="another value",
        ),
        pytest.param(
            proof(PUZZLE, "could x = ?v", "bindings", rows=[["1"], ["2"]], models=EVERY_X),
            "another answer",
            id="a binding is left out",
        ),
        pytest.param(
            proof(DISJUNCTION, "p", "yes", *P_FOLLOWS, rows=[["no"]], models=[model("p")]),
            "another answer",
            id="a row that would stand for the answer",
        ),
        pytest.param(
            proof(f"{PUZZLE}. x > 2", "x / 0", "value", rows=[["0"]], models=EVERY_X), "cannot be checked", id="x / 0"
        ),
        pytest.param(
            proof(PUZZLE, "(x given x > 1) = 2", "yes", models=EVERY_X), "more than one value", id="no one value"
        ),
        pytest.param(
            proof("var m in thing", "solutions(m)", "value", rows=[["1"]], models=[model(m="thing1")]),
            "things that have no name",
            id="solutions without names",
        ),
        pytest.param(
            proof(
                "not p(a)",
                "could forall x p(x)",
                "yes",
                step("suppose", 'forall x (p(x) | exists y in "number or date" (y = 2020-01-01))'),
                grounds=[],
                models=[model()],
            ),
            NEITHER,
            id="a step lends its own reading to a quantifier",
        ),
    ],
)
def test_an_answer_that_its_models_and_refutations_do_not_give_is_refused(claimed, complaint):
    refuse(claimed, complaint)


@pytest.mark.parametrize(
    ("claimed", "complaint"),
    [
        (proof("p", "p", "inconsistent", premise(0)), "a ground is not `false`"),
        (proof("p", "p", "inconsistent", premise(0), follows("p", 0)), "a ground is not `false`"),
        (proof("p", "p", "inconsistent", follows("true")), "a ground is not `false`"),
        (proof("p. not p", "p", "inconsistent", *CLASH, grounds=[4]), "a ground is not `false`"),
        (proof("p. not p", "p", "inconsistent", *CLASH, grounds=[-1]), "a ground is not `false`"),
        (proof("p. not p", "p", "inconsistent", *CLASH, complete=["p"]), "no tables of its own"),
        (proof("p. not p", "p", "inconsistent", *CLASH, models=[model("p")]), "needs each of its premises"),
        (proof("p. not p", "p", "inconsistent", *CLASH, remarks=["q"]), "a remark does not follow"),
        (proof(PUZZLE, "x", "independent", models=EVERY_X, remarks=["x < 3"]), "a remark does not follow"),
        (proof("p. not p", "p", "inconsistent", *CLASH) | {"meaning": "one_way"}, "only classical meaning"),
        (proof("closed p/0", "could p", "yes", models=[model("p")]), "closed strata, if any, need an argument"),
        (proof("p | q", "p", "inconsistent", closed={"outcome": "inconsistent"}), "closed strata, if any"),
        (
            proof("closed p/0", "p", "inconsistent", closed={"outcome": "inconsistent", "method": "cases"}),
            "need an argument by rules",
        ),
    ],
)
def test_an_argument_with_a_part_out_of_place_is_refused(claimed, complaint):
    refuse(claimed, complaint)


DOUBLED = f"{REALS}. x = 2. y = x * 2"
X_IS_2, Y_IS_4 = step("substitute", "x = 2", premise=2), step("substitute", "y = 4", premise=3)


def substituting(theory=DOUBLED, steps=(X_IS_2, Y_IS_4), answer="4", outcome="value", **values):
    models = [model(things=(), **{"x": 2, "y": 4} | values)]
    return proof(theory, "y", outcome, *steps, method="substitution", grounds=[], rows=[[answer]], models=models)


def test_an_honest_substitution_is_accepted():
    assert established(substituting()) == 4


@pytest.mark.parametrize(
    ("claimed", "complaint"),
    [
        (substituting(outcome="yes"), "no such outcome"),
        (substituting(f"{DOUBLED}. p & not p"), "no such outcome"),
        (substituting(f"{DOUBLED}. var n in int. 2 * n = 1", n=0.5), "outside its sort"),
        (substituting(f"{REALS}. x <= 2. y = x * 2"), "not an equation from an equation"),
        (substituting(steps=[X_IS_2, X_IS_2, Y_IS_4]), "worked out twice"),
        (substituting(f"{REALS}. x * x = 4. y = x * 2"), "no side of its premise"),
        (substituting(f"{REALS}. x = 3. y = x * 2"), "not what its premise gives"),
        (substituting(f"{DOUBLED}. x > 2", x=3), "not what its premise gives"),
        (substituting(f"{REALS}. x = y / 2. y = x * 2"), "not made of numbers and known values"),
        (substituting(f"{REALS}. x = 2. y > x", steps=[X_IS_2]), "not made of numbers and known values"),
        (substituting(f"{DOUBLED}. y < x"), "a premise fails in the model"),
        (substituting(f"{DOUBLED}. 1 / (x - 2) = 0"), "divided by zero"),
        (substituting(answer="5"), "another value"),
    ],
)
def test_a_forged_substitution_is_refused(claimed, complaint):
    refuse(claimed, complaint)
