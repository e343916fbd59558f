"""However an argument by cases or its problem is altered, the kernel refuses it or what it establishes is right."""

import copy
import json
import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ankyra
from tests.support.brute_force import by_brute_force
from tests.support.questions import comparable
from tests.support.z3_peer import ask_z3

SEATS = """sort child = {a, b, c}. sort slot = 1..3. var pos(child) in slot.
    distinct(pos(k) for k in child). rule r: pos(a) < pos(b). abs(pos(c) - pos(a)) != 2."""
KNIGHTS = """sort child = {a, b, c}. count(k for k in child if p(k)) >= 1.
    p(a) <=> not p(b). p(b) <=> (p(a) <=> p(c)). p(c) => p(a) & not p(b)."""
THINGS = "forall x (p(x) | q(x)). exists x (not p(x) & x != a). forall x (q(x) => not p(b) | x = b)."
EQUALS = "f(a) = b | f(a) = c. p(f(a)) & q(a). not p(b). q(c) => p(a)."
SUMS = "var m, n in real. m + n = 3. 2 * m - n >= 1. m <= 2."
WHOLES = "var m, n in int. 3 * m + 2 * n = 7. m >= 0 & n >= 0. m < 3 | abs(n - m) > 1."

PROBLEMS = [
    (by_brute_force, SEATS, "pos(b) > 1"),
    (by_brute_force, SEATS, "greatest pos(a)"),
    (by_brute_force, SEATS, "solutions(pos)"),
    (by_brute_force, SEATS, "could pos(?who) = 1"),
    (by_brute_force, SEATS, "choose {A: could pos(a) = 3, B: must pos(b) = 3, C: could pos(c) = 3}"),
    (by_brute_force, SEATS, "(could pos(b) = 1 without r) & (determined(pos) given pos(c) = 1)"),
    (ask_z3, KNIGHTS, "p(c)"),
    (ask_z3, THINGS, "exists x (q(x) & x != a)"),
    (ask_z3, THINGS, "p(a)"),
    (ask_z3, EQUALS, "f(a) = c"),
    (ask_z3, SUMS, "n < 2"),
    (ask_z3, SUMS, "m"),
    (ask_z3, "var m, n in real. m + n < 2. m - n < 0.", "m < 1"),
    (ask_z3, f"{SUMS} n > 2.", "m"),
    (ask_z3, WHOLES, "n"),
]

# A word is replaced by another of its group, which mostly leaves a formula that parses.
GROUPS = [
    ["a", "b", "c"],
    ["0", "1", "2", "3"],
    ["p", "q"],
    ["m", "n"],
    ["=", "!=", "<", "<=", ">", ">="],
    ["&", "|", "=>", "<=>"],
    ["+", "-"],
    ["forall", "exists"],
    ["could", "must"],
    ["least", "greatest"],
    ["?some1", "?some2", "thing1", "thing2"],
    ["not", ""],
    ["A", "B", "C"],
    ["yes", "no", "independent", "inconsistent", "value", "bindings", "option", "ambiguous"],
    ["instance", "witness", "suppose", "follows", "combine", "equality", "definition"],
]
OTHERS = {word: [other for other in group if other != word] for group in GROUPS for word in group}
# These stay as they are, so that the oracles can still read the theory.
DECLARATIONS = ("sort", "var")
WORD = re.compile(r"(\??\w+|[<=>!]+|[&|+-])")


@cache
def honest_proof(theory, query):
    return json.loads(ankyra.solve(theory, query).to_json())["proof"]


def places(tree):
    """Every (container, key) within some JSON data."""
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def reworded(text, random):
    words = WORD.split(text)
    if known := [at for at, word in enumerate(words) if word and word in OTHERS]:
        at = random.choice(known)
        words[at] = random.choice(OTHERS[words[at]])
    return "".join(words)


def alter_argument(proof, random):
    container, key = random.choice(list(places(proof["argument"])))
    value = container[key]
    if isinstance(value, int):
        container[key] = random.randint(-1, value + 2)
    elif isinstance(value, str):
        container[key] = reworded(value, random)
    elif isinstance(container, list) and random.random() < 0.5:
        container.append(copy.deepcopy(value))
    else:
        del container[key]


def alter_problem(proof, random):
    premise = random.choice([each for each in proof["premises"] if not each["statement"].startswith(DECLARATIONS)])
    container, key = random.choice([(premise, "statement"), (premise, "statement"), (proof, "question")])
    container[key] = reworded(container[key], random)


def alter_throughout(proof, random):
    """One word changes in the premises and the argument alike, so that the steps still match their premises."""
    word = random.choice([word for word in WORD.findall(" ".join(problem_of(proof))) if word in OTHERS])
    changes = {word: random.choice(OTHERS[word])}
    for container, key in places(proof):
        if key != "outcome" and isinstance(text := container[key], str) and not text.startswith(DECLARATIONS):
            container[key] = WORD.sub(lambda found: changes.get(found[0], found[0]), text)


def borrow(proof, random):
    """Takes parts from the honest proof of a slightly different problem, which are the likeliest to pass."""
    other = copy.deepcopy(proof)
    alter_problem(other, random)
    try:
        theirs = honest_proof(*problem_of(other)) or proof
    except ankyra.TheoryError:
        return
    parts = random.choice([("steps", "grounds"), ("models",), ("steps", "grounds", "models")])
    for part in (*parts, "outcome", "rows"):
        proof["argument"][part] = copy.deepcopy(theirs["argument"].get(part, []))


def problem_of(proof):
    return " ".join(f"{premise['statement']}." for premise in proof["premises"]), proof["question"]


def established(proof):
    try:
        verdict = ankyra.check(proof)
    except ankyra.ProofError:
        return None
    return comparable(verdict.reason or verdict.answer)


@cache
def right_answer(oracle, theory, query):
    return comparable(oracle(theory, query))


@pytest.mark.parametrize(("oracle", "theory", "query"), PROBLEMS, ids=[query for *_, query in PROBLEMS])
@settings(max_examples=settings().max_examples // 12)
@given(random=st.randoms(use_true_random=True))
def test_no_altered_argument_by_cases_establishes_a_wrong_answer(oracle, theory, query, random):
    honest = honest_proof(theory, query)
    assert honest["argument"]["method"] == "cases"
    assert established(honest) == right_answer(oracle, theory, query)
    for _ in range(8):
        altered = copy.deepcopy(honest)
        for alter in random.choices(
            [alter_problem, alter_argument, alter_throughout, borrow], k=random.choice([1, 1, 2])
        ):
            alter(altered, random)
        if (answer := established(altered)) is not None:
            assert answer == right_answer(oracle, *problem_of(altered)), json.dumps(altered)
