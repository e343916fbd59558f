import json
from fractions import Fraction

import pytest

import ankyra
from ankyra.evaluate.datasets import read_examples
from ankyra.evaluate.examples import Example, agrees, sample
from ankyra.evaluate.gold import from_formulas, from_worked_steps

TEXT = "Pip is a wren. Every wren is small."
TRUTH = {"id": "t", "context": TEXT, "question": "Is the following statement true or false? Pip is small."}
SEATS = {"question": "Who sits first?", "options": ["A. Lee", "Kim"], "answer": "B"}
FOLIO = {
    "premises": ["Pip is a wren. ", "Every wren is small."],
    "premises-FOL": ["Wren(pip)", "∀x (Wren(x) → Small(x))"],
    "conclusion": "Pip is small.",
    "conclusion-FOL": "Small(pip)",
    "label": "True",
}
GOAL = {"question": TEXT, "query": "Prove: Pip is small.", "chain_of_thought": []}
PROOFWRITER = {
    "id": "RelNeg-OWA-D1-1",
    "theory": "The grey owl sees the vole. If something sees the vole then it is not sleepy.",
    "triples": {"triple1": {"representation": '("grey owl" "sees" "vole" "+")'}},
    "rules": {"rule1": {"representation": '((("something" "sees" "vole" "+")) -> ("something" "is" "sleepy" "-"))'}},
    "questions": {
        "Q1": {
            "question": "The grey owl is sleepy.",
            "answer": False,
            "representation": '("grey owl" "is" "sleepy" "+")',
        },
        "Q2": {"question": "The vole is sleepy.", "answer": "Unknown", "representation": '("vole" "is" "sleepy" "+")'},
    },
}


def read(value):
    return read_examples(value if isinstance(value, str) else json.dumps(value), "set.json")


def solved(formalisation, **options):
    result = ankyra.solve(*formalisation, **options)
    return result.reason or result.answer


@pytest.mark.parametrize(
    ("content", "question", "key"),
    [
        ([{**TRUTH, "options": ["A) True", "B) False"], "answer": "A"}], "Pip is small.", "yes"),
        ([{**TRUTH, "options": ["A) Unknown", "B) True", "C) False"], "answer": "a"}], "Pip is small.", "unknown"),
        ([{"text": TEXT, **SEATS, "options": ["(a) Lee", "(b) Kim"]}], "Who sits first?\nA) Lee\nB) Kim", "B"),
        ([{"passage": TEXT, "questions": [SEATS]}], "Who sits first?\nA) A. Lee\nB) Kim", "B"),
        (
            {"name": "x", "examples": [{"input": TEXT, "target_scores": {"Lee wins.": 0, "Kim wins.": 1}}]},
            "Which of the following is true?\nA) Lee wins.\nB) Kim wins.",
            "B",
        ),
        (FOLIO, "Pip is small.", "yes"),
        ({**FOLIO, "premises": "\n".join(FOLIO["premises"]), "label": "Uncertain"}, "Pip is small.", "unknown"),
        ({"example1": {"in_context_example0": {}, "test_example": GOAL}}, "Pip is small.", "yes"),
        (
            {"example1": {"test_example": {**GOAL, "query": "True or false: Pip is big.", "answer": "False"}}},
            "Pip is big.",
            "no",
        ),
        ({"question": TEXT, "answer": "So it is.\n#### 1,200"}, None, "1,200"),
        (f'{{"text": "{TEXT}", "question": "How small?", "answer": 2.50}}', "How small?", "2.50"),
    ],
)
def test_each_published_format(content, question, key):
    (example,) = read(content)
    assert (" ".join(example.text.split()), example.question, example.key) == (TEXT, question, key)


def test_records_may_be_laid_out_in_any_way():
    line, spread = json.dumps(FOLIO), json.dumps(FOLIO, indent=2)
    layouts = (f"{line}\n{line}", f"\r\n{line}\r\n\r\n{line}\r\n", f"{spread}\n{spread}", f"[{line},\n{line}]")
    assert all(read(layout) == read([FOLIO, FOLIO]) for layout in layouts)
    assert [example.id for example in read(layouts[1])] == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no problems"),
        ("id,text\n1,hello", "set.json:1:1: this is not JSON"),
        (json.dumps(FOLIO) + '\n\n{"premises": ["a"', "set.json:3:18: this is not JSON"),
        ("[" * 100_000, "nesting too deep"),
        ([FOLIO, {"prompt": "x"}], "record 2: this is in no format that eval reads. It has prompt"),
        (json.dumps(FOLIO) + "\n\n" + json.dumps({**FOLIO, "label": "Maybe"}), "line 3: the label 'Maybe' is not"),
        ([{"context": TEXT, **SEATS, "answer": "C"}], "the answer 'C' is not the letter of an option"),
        ([{"context": TEXT, "question": "Who?", "options": ["a", "b"]}], "answer: Field required"),
        ({"question": TEXT, "answer": "many"}, "does not end with `####` and a number"),
        ({"text": None, "answer": "yes"}, "no text, theory or readings"),
        ({"text": TEXT, "answer": " "}, "answer: String should have at least 1 character"),
        ({**PROOFWRITER, "id": "RelNeg-CWA-D1-1"}, "use the files in the OWA folder"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(content, message):
    with pytest.raises(ankyra.InputError, match=message):
        read(content)


def test_published_formulas_are_solved():
    assert solved(read(FOLIO)[0].gold[0]) == "yes"
    assert [(each.key, solved(each.gold[0], logic="L1")) for each in read(PROOFWRITER)] == [
        ("no", "no"),
        ("unknown", "independent"),
    ]
    assert (
        solved(from_formulas(["Owner’sShare(fund, y4.5k).", "", "Rate(2.5)"], "Owner’sShare(fund, y4.5k) ∧ Rate(2.50)"))
        == "yes"
    )


def test_worked_steps_become_linked_equations():
    steps = "Ann has <<+9-3=6>>6, worth <<6*.50=3.00>>3, in <<7//3=2>>2 bags."
    assert from_worked_steps(steps, Fraction(3)) == (
        "var step1 in real. step1 = 9-3.\nvar step2 in real. step2 = step1*0.5.\n"
        "var step3 in real. step3 = floor(7/step2).",
        "step2",
        "ank",
    )
    assert from_worked_steps(steps, Fraction(5)) is None


@pytest.mark.parametrize(
    ("answer", "key", "expected"),
    [
        ("1200", "1,200", True),
        ("5/2", "2.50", True),
        ("1/3", "0.33", True),
        ("1/3", "0", False),
        ("54/100", "0.5", False),
        ("-3", "3", False),
        ("yes", "True", True),
        ("no", "unknown", False),
        ("b", "A|B", True),
        ("ann;bob", "Bob; Ann", True),
        ("ann", "ann;bob", False),
    ],
)
def test_what_agrees_with_a_key(answer, key, expected):
    assert agrees(answer, key) is expected


def test_samples_are_fixed_by_the_seed_and_nested():
    examples = [Example(str(number), "yes") for number in range(100)]
    ids = [[example.id for example in sample(examples, size, seed)] for size, seed in ((4, 0), (20, 0), (4, 1))]
    assert ids[0] == ["15", "44", "46", "87"]
    assert set(ids[0]) < set(ids[1])
    assert ids[2] != ids[0]
