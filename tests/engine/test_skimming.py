"""A Reasoner skims its first text. That must give just what parsing gives."""

import subprocess
import sys
from random import Random

import pytest

import ankyra
from ankyra.logic.datalog_skimmer import skim
from ankyra.logic.program import Program
from ankyra.logic.reading import Reader
from ankyra.logic.rules import Rule
from ankyra.logic.shapes import take_apart
from tests.support.outcomes import outcome

TERMS = ["X", "Y", "X", "Y", "Z", "a", "b_c", "7", "-3", "0", "2.50", "1234", '"s t"', '"p(1). % x"', "_"]
ODD_TERMS = """
    "a" "1,2" "x,_" "" "\\"a" "not" "7" 007 -0 -2.5 - 3 1..2 1..X (a;b) |X| X/2 X/20.5 X/2000 2**X X\\3 1e5 X' a' _X _a
    _T1 V0 not nota f(X) é #inf #sup -X -a "é" "e\u0301" "§°¤" "\ud800" “a%” § ٣
    100000000000000000000000000000000000000000000
""".split()  # noqa: SIM905
ODD_TERMS += ["", '"x, _"']
ODD_PIECES = [
    *(
        "% note. \n",
        "%* a. *%",
        "%*",
        "% § 3(a) \u2028 p. \n",
        *"\ufeff\u200b\xa0\u0338°",
        "\r",
        "\t",
        " ",
        "\x1a",
        ";",
        ".",
        "..",
        ",",
        ":",
        ":-",
        '"',
        "-",
        "not ",
        "}",
        "1",
    ),
    *("#const a = 1.", "#show p/1.", "#show p/20000.", "#show p/ 2.5.", "#show.", "#defined p/1.", "#false."),
    *("?- p(X).", "?- -p(1).", '?- p(_a). q("_a").', "p(1; 2, 3).", "p().", "-q(1)."),
]


def text_of(random):
    def term():
        return random.choice(ODD_TERMS if random.random() < 0.03 else TERMS)

    def atom(terms=term):
        arguments = random.choice([",", ", ", " ,\n"]).join(terms() for _ in range(random.choice([0, 1, 1, 2, 2])))
        return random.choice(["p", "q", "note", "r_1"]) + (f"({arguments})" if arguments else "")

    def side():
        return term() + random.choice(["", "", f" {random.choice('+-*/')} {term()}", f"-{term()}", " + 1 * X"])

    def condition(nested=False):
        kind, symbol = random.randrange(7 - nested), random.choice(["=", "!=", "<", "<=", ">", ">=", "==", "<>"])
        if kind == 6:
            inside = ", ".join(condition(True) for _ in range(random.randint(0, 2)))
            function = random.choice(["count", "sum ", "min", "max"])
            total = f"#{function}{{ {term()}, W : e(W, {term()}){', ' * bool(inside)}{inside} }}"
            return random.choice([f"{side()} {symbol} {total}", f"{total} {random.choice([symbol, ''])} {side()}"])
        return [atom(), atom(), atom(), f"not {atom()}", f"{side()} {symbol} {side()}", f"{term()}{symbol}{term()}"][
            kind
        ]

    def statement():
        if random.random() < 0.3:
            return atom(lambda: random.choice(TERMS[4:-1] if random.random() < 0.1 else TERMS[5:-1])) + "."
        body = ", ".join([*(condition() for _ in range(random.randint(0, 2))), "e(X, Y), e(Y, Z)"])
        return f"{random.choice(['', 'h', 'h', 'h', 'h'])}{atom() * (random.random() < 0.9)} :- {body}."

    text = random.choice([" ", "\n", ""]).join(statement() for _ in range(random.randint(1, 3)))
    at = random.choice([0, random.randrange(len(text) + 1)])
    return text[:at] + random.choice(ODD_PIECES) + text[at:] if random.random() < 0.3 else text


def parsed(text):
    return Program(Reader("datalog").theory([(text, None)]).premises, "datalog", "classical")


def contents(read, text):
    try:
        program = read(text)
    except ankyra.TheoryError as error:
        return str(error)
    facts = [(relation, list(rows.items())) for relation, rows in program.facts.items()]
    rules = [[(rule.premise, rule.one_way, *in_any_spelling(rule)) for rule in group] for group in program.strata]
    return facts, rules, program.unsupported, program.check_definitions(), list(program.premises)


def in_any_spelling(rule):
    """As it is run, and as it is written out."""
    taken_apart = map(take_apart, (rule, Rule(rule.body, rule.head)))
    return [(shape.head, shape.body, shape.constants, links, repr(values)) for shape, links, values in taken_apart]


def test_skimming_gives_the_program_or_the_error_that_parsing_gives():
    random, skimmed_rules = Random(0), 0
    for _ in range(2000):
        text = text_of(random)
        assert contents(lambda each: Reader("datalog").program(each, "auto"), text) == contents(parsed, text), text
        skimmed_rules += len(found[1]) if (found := skim(text)) else 0
    assert skimmed_rules > 300


@pytest.mark.parametrize(
    "statement",
    [
        'p(-3, 2.5, "a, b. % c", x).',
        "p(1..3; 7). % a note",
        "h(X + 1) :- p(X), not q(X, _), X / 2 > -1.",
        "h(N) :- N = #sum{ A, I : p(I, A), A > 0 }.",
        ":- p(X), q(X).",
        '\ufeff% § 12 “Owners”\nowner("José").',
        "#show p/1. ?- p(X).",
    ],
)
def test_ordinary_statements_need_no_parser(statement):
    assert skim(statement) is not None


def test_rules_of_one_shape_keep_their_own_names_and_numbers():
    text = 'age(ann, 17). age(bob, 30). {0}(P, "{0}") :- age(P, A), A * {1} >= 36, P != {2}.'
    assert ankyra.Reasoner(text.format("adult", 2, "cat")).rows("adult") == [("bob", "adult")]
    assert ankyra.Reasoner(text.format("teen", 3, "bob")).rows("teen") == [("ann", "teen")]


def test_a_bound_with_no_operator_may_be_a_decimal():
    db = ankyra.Reasoner("p(1). p(2). few :- #count{ X : p(X) } 2.5. fewer :- #count{ X : p(X) } 1.5.")
    assert (db.count("few"), db.count("fewer"), db.solve("few").answer) == (1, 0, "yes")


def test_a_rule_is_no_safer_for_looking_like_a_safe_one():
    assert ankyra.Reasoner("e(1, 2). h(X) :- e(X, Y), not e(Y, X).").rows("h") == [(1,)]
    with pytest.raises(ankyra.TheoryError, match="nothing gives Z a value"):
        ankyra.Reasoner("e(1, 2). h(X) :- e(X, Y), not e(Z, X).")


def test_a_proof_does_not_depend_on_the_theories_before_it():
    text = "e(1, 2). e(1, 3). e(2, 4). e(3, 4). p(X, Y) :- e(X, Y). p(A, C) :- e(B, C), p(A, B), A < C."
    code = f"import ankyra; print(ankyra.Reasoner({text!r}).solve('p(1, 4)').to_json())"
    ankyra.Reasoner("f(5, 6). f(6, 7). q(U, V) :- f(U, V). q(U, W) :- f(V, W), q(U, V), U < W.").count("q")
    alone = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert ankyra.Reasoner(text).solve("p(1, 4)").to_json().strip() == alone.strip()


def test_a_skimmed_rule_keeps_its_conclusions_when_another_is_added():
    db = ankyra.Reasoner("e(1, 2). e(2, 3). p(From, To) :- e(From, To), not e(To, _), To > 0.")
    assert db.count("p") == 1
    evaluator = db._database._evaluator
    assert db.add_rules("q(X) :- p(X, _).", report=True).appeared == {"q": [(2,)]}
    assert db._database._evaluator is evaluator


@pytest.mark.parametrize("ask_first", [False, True])
def test_a_skimmed_text_bears_on_how_later_ones_are_read(ask_first):
    db = ankyra.Reasoner("p(a). q(1).")
    if ask_first:
        assert db.solve("p(a)").answer == "yes"
    db.add_rules('p("a").')
    assert db.count("p") == 2
    db.add_rules("-q(1).")
    assert outcome(db.solve("q(1)")) == "inconsistent"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("p(X), Y = X + 1, N = Y * 2", [(4,), (6,)]),
        ("N = Y * 2, Y = X + 1, p(X)", [(4,), (6,)]),
        ("p(X), N = Y + X, Y = N - X", "nothing gives [NY] a value"),
        ("N = #sum{ Y : p(X), Y = X * X }", [(5,)]),
        ("N = #sum{ Y : p(X), Y > X }", "nothing in the aggregate gives Y a value"),
        ("N = #count{ X : p(X), not p(Y) }", "nothing in the aggregate gives Y a value"),
        ("N = #count{ X : p(X), X < N }", "nothing gives N a value"),
    ],
)
def test_computed_variables_are_bound_in_any_order_but_never_in_a_circle(body, expected):
    text = f"p(1). p(2). h(N) :- {body}."
    if isinstance(expected, str):
        with pytest.raises(ankyra.TheoryError, match=expected):
            ankyra.Reasoner(text)
    else:
        assert ankyra.Reasoner(text).rows("h") == expected
