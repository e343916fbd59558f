from datetime import date
from fractions import Fraction

import pytest

import ankyra
from ankyra.logic.parser import parse_question, parse_statement, parse_theory
from ankyra.logic.syntax import Atom, Compare, Function, Sort, Unknown, ValueOf, Variable
from ankyra.logic.wording import in_english, question_in_english


@pytest.mark.parametrize(
    ("written", "bracketed"),
    [
        ("a | b & c", "a | (b & c)"),
        ("a => b => c", "a => (b => c)"),
        ("a xor b | c", "(a xor b) | c"),
        ("a | b xor c", "(a | b) xor c"),
        ("a => b <=> c", "(a => b) <=> c"),
        ("not a & b", "(not a) & b"),
        ("not a = b", "not (a = b)"),
        ("forall x p(x) & q", "(forall x p(x)) & q"),
        ("a = -b * c + d mod e", "a = ((-b) * c) + (d mod e)"),
        ("¬a ∧ b ∨ c ⊕ d → e ⟷ f", "(((((not a) & b) | c) xor d) => e) <=> f"),
        ("~a and b or c -> d <-> e", "not a & b | c => d <=> e"),
        ("∀x ∃y (x ≠ y ⇒ x ≤ y ⇔ y ≥ x)", "forall x exists y (x != y => x <= y <=> y >= x)"),
        ("raining()", "raining"),
        ('p("ann", 2.50)', "p(ann, 2.5)"),
        ("p(“Lee, Jo”)  # a comment", 'p("Lee, Jo")'),
        ("\ufeffp(\u00a0e\u0301,\r\n b)", "p(é, b)"),
    ],
)
def test_spellings_of_one_statement(written, bracketed):
    assert parse_statement(written) == parse_statement(bracketed)


def test_values():
    parsed = parse_statement('p(1990-05-17, 1990 - 5, 0.1, -3, "007", 3rd, हिन्दी, "# kept", ?x)').arguments
    assert parsed[0] == date(1990, 5, 17)
    assert not isinstance(parsed[1], date)
    assert parsed[2:] == (Fraction(1, 10), -3, "007", "3rd", "हिन्दी", "# kept", Variable("?x"))


def test_a_point_belongs_to_a_number_only_between_digits():
    statements = [premise.statement for premise in parse_theory("a = 3.b = 4.5.sort s = 1..5.").premises]
    assert statements == [Compare("=", "a", 3), Compare("=", "b", Fraction(9, 2)), Sort("s", range(1, 6))]


@pytest.mark.parametrize(
    "word", ["round", "count", "sum", "min", "max", "abs", "distinct", "sort", "var", "closed", "mod"]
)
def test_unreserved_words_are_ordinary_names(word):
    assert parse_statement(f"{word}({word})") == Atom(word, (word,))


def test_declarations_and_questions():
    theory = parse_theory("var at(child), n in int. ?- n / 2. ?- older(father(ann), ann).")
    assert [premise.statement for premise in theory.premises] == [
        Unknown("at", ("child",), "int"),
        Unknown("n", (), "int"),
    ]
    assert isinstance(theory.questions[0], ValueOf)
    assert theory.questions[1] == Atom("older", (Function("father", ("ann",)), "ann"))


@pytest.mark.parametrize(
    ("syntax", "theory", "line", "column", "words"),
    [
        ("ank", "p.\nq(a)).", 2, 5, "closes nothing"),
        ("ank", "p(a)\nq(b).", 1, 4, "full stop"),
        ("ank", "p.\r\n\r\np(New York).", 3, 7, '"New York"'),
        ("ank", 'p("open).', 1, 3, "never closed"),
        ("datalog", 'p(a).\nq("open).\nr("b").', 2, 3, "never closed"),
        ("datalog", "p(X) :- X = 2 %* 3.", 1, 16, "never closed"),
        ("ank", "p(2023-02-29).", 1, 3, "not a date"),
        ("ank", "∀x P(x) → Q(x).", 1, 13, "outside its quantifier"),
        ("ank", "p(X) :- q(X).", 1, 6, "datalog"),
        ("ank", "p, q => r.", 1, 2, "with &"),
        ("ank", "p(in).", 1, 3, 'write "in"'),
        ("ank", "1 < ?x < 5 => p.", 1, 1, "join comparisons"),
        ("ank", "o(a, b). unless o(a, _) => p.", 1, 10, "no wildcard"),
        ("datalog", "#const a = b. #const b = a.", 1, 12, "a has no value"),
        ("ank", "could p.", 1, 1, "in a question"),
        ("ank", "p(€5).", 1, 3, "EURO SIGN"),
        ("ank", "(" * 5000 + "p", 1, 101, "nested"),
        ("ank", "p(" + "9" * 5000 + ").", 1, 3, "digits"),
        ("ank", "p.\nunless p.", 2, 1, "before the =>"),
        ("ank", "a. b.\nb => c. c => d.\na & unless d => b.", 3, 1, "b/0 → d/0 → c/0 → b/0"),
        ("ank", "v(1). ?n = count(?x for ?x if v(?x)) => v(?n).", 1, 7, "v/1 → v/1"),
        ("ank", "sick(a). p(a).\np(?x) & unless sik(?x) => q(?x).", 2, 1, "did you mean sick/1"),
        ("ank", "v(a, 1). ?t = sum(?n for ?n if v(?k, ?n)) => s(?t).", 1, 10, "list ?k after `for`"),
        ("ank", "p(a). o(a, b). p(?x) & unless o(?x, ?y) => q(?x).", 1, 16, "unless exists ?y"),
        ("ank", "v(0).\nv(?n) & 1 / ?n > 2 => p.", 2, 1, "divided by zero"),
        ("ank", "v(tall).\nv(?n) & ?n > 2 => p.", 2, 1, "no order between the name tall and the number 2"),
        ("datalog", "city(Paris).", 1, 1, 'Paris is a variable; write "Paris"'),
        ("datalog", "q(a).\np(X) :- not q(X).", 2, 1, "nothing gives X a value"),
        ("datalog", "p :- not q.\nq :- not p.", 1, 1, "p/0 → q/0 → p/0"),
        ("datalog", "born(2024-01-15).", 1, 11, "no dates"),
        ("datalog", "p((1; 2..3)).", 1, 11, "cannot hold an interval"),
        ("datalog", "{ p }.", 1, 1, "choice rules"),
        ("datalog", "p ; q.", 1, 3, "one head"),
        ("datalog", "p('a').", 1, 3, "double quotes"),
        ("datalog", "City(paris).", 1, 1, "write city"),
        ("datalog", "p. %* open", 1, 5, "*%"),
    ],
)
def test_an_error_gives_its_place_and_a_hint(syntax, theory, line, column, words):
    with pytest.raises(ankyra.TheoryError) as caught:
        ankyra.solve(theory, "p", syntax=syntax)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert words in str(caught.value)
    assert theory.splitlines()[line - 1][:60] in str(caught.value)


@pytest.mark.parametrize(
    ("statement", "english"),
    [
        ("raining => is_wet(ground)", "if it is raining, then ground is wet"),
        ("cat(?x) => not barks(?x)", "for every ?x, if ?x is cat, then (it is not true that ?x barks)"),
        ("not may_vote(jo)", "jo may not vote"),
        ("tallerThan(ann, bo) xor likes(bo, ann)", "either ann is taller than bo or bo likes ann, but not both"),
        ("(a | b) & c", "(a holds or b holds) and c holds"),
        ("a | (b & c)", "a holds or (b holds and c holds)"),
        ("forall x exists y loves(x, y)", "for every x, for some y, x loves y"),
        ("(1 + 2) * 3 >= 0.5", "(1 plus 2) times 3 is at least 0.5"),
        ("closed staff/1", "whatever is not derived of staff/1 is false"),
        ("мокрая(земля)", "мокрая holds of земля"),
    ],
)
def test_wording(statement, english):
    assert in_english(parse_statement(statement)) == english


def test_the_variables_of_a_question_are_asked_for():
    assert question_in_english(parse_question("is_a(x, ?c)")) == "for which ?c is it true that x is a ?c?"
