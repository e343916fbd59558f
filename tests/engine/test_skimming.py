"""A Reasoner skims its first text. That must give just what parsing gives."""

from random import Random

import pytest

import ankyra
from ankyra.logic.datalog_skimmer import skim
from ankyra.logic.program import Program
from ankyra.logic.reading import Reader
from ankyra.logic.rules import Rule
from tests.support.outcomes import outcome

TERMS = ["X", "Y", "X", "Y", "Z", "a", "b_c", "7", "-3", "0", '"s t"', '"p(1). % x"', "_"]
ODD_TERMS = [
    '"a"',
    '"1,2"',
    '"x, _"',
    "007",
    "-0",
    "1.5",
    "1..2",
    "X'",
    "_X",
    "_T1",
    "not",
    "f(X)",
    "é",
    "#inf",
    "",
    "-X",
]
ODD_PIECES = [
    "% note. \n",
    "%* a. *%",
    "%*",
    "\r",
    ";",
    ".",
    ",",
    ":",
    '"',
    "-",
    "not ",
    "#const a = 1.",
    "?- p(X).",
    "}",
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
            return f"{side()} {symbol} #{function}{{ {term()}, W : e(W, {term()}){', ' * bool(inside)}{inside} }}"
        return [atom(), atom(), atom(), f"not {atom()}", f"{side()} {symbol} {side()}", f"{term()}{symbol}{term()}"][
            kind
        ]

    def statement():
        if random.random() < 0.3:
            return atom(lambda: random.choice(TERMS[4:-1] if random.random() < 0.1 else TERMS[5:-1])) + "."
        body = ", ".join([*(condition() for _ in range(random.randint(0, 2))), "e(X, Y), e(Y, Z)"])
        return f"{random.choice(['', 'h', 'h', 'h', 'h'])}{atom() * (random.random() < 0.9)} :- {body}."

    text = random.choice([" ", "\n", ""]).join(statement() for _ in range(random.randint(1, 3)))
    at = random.randrange(len(text) + 1)
    return text[:at] + random.choice(ODD_PIECES) + text[at:] if random.random() < 0.3 else text


def parsed(text):
    return Program(Reader("datalog").theory([(text, None)]).premises, "datalog", "classical")


def contents(read, text):
    try:
        program = read(text)
    except ankyra.TheoryError as error:
        return str(error)
    facts = [(relation, list(rows.items())) for relation, rows in program.facts.items()]
    return facts, program.strata, program.unsupported, program.check_definitions(), list(program.premises)


def test_skimming_gives_the_program_or_the_error_that_parsing_gives():
    random, skimmed_rules = Random(0), 0
    for _ in range(1500):
        text = text_of(random)
        assert contents(lambda each: Reader("datalog").program(each, "auto"), text) == contents(parsed, text), text
        skimmed_rules += sum(type(reading) is Rule for reading in skim(text) or ())
    assert skimmed_rules > 300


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
