import pytest
from hypothesis import given
from hypothesis import strategies as st

import ankyra
from ankyra.exchange import reader_for
from ankyra.logic.parser import parse_statement
from ankyra.logic.printer import show
from tests.support.outcomes import solved
from tests.support.z3_peer import ask_z3


def read(text, file=None):
    """The theory and its question, in the notation."""
    theory = reader_for("tptp").theory([(text, file and str(file))])
    (question,) = theory.questions
    return " ".join(f"{show(premise.statement)}." for premise in theory.premises), show(question)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("p => q", "p => q"),
        ("p <= q", "q => p"),
        ("p <=> ~ q", "p <=> not q"),
        ("p <~> q", "p xor q"),
        ("p ~| q", "not (p | q)"),
        ("p ~& q", "not (p & q)"),
        ("(p & q & $true) | $false | ~~r", "p & q & true | false | not not r"),
        ("! [X, Y] : ? [Z] : r(X, f(Y, Z))", "forall X, Y exists Z r(X, f(Y, Z))"),
        ("! [X] : p(X) => q", "forall X p(X) => q"),
        ("! [X] : ~ f(X) = X", "forall X not f(X) = X"),
        ("! [X, X] : f(X) != X", "forall X (f(X) != X)"),
        ("'New York'(\"Jo \\\"J\\\" Lee\") & 'it\\'s' & 'p'", '"New York"("Jo \\"J\\" Lee") & "it\'s" & p'),
        ("p(1, -2, 1/3, 2.50, 1E2)", "p(1, -2, 1/3, 2.5, 100)"),
        ('$distinct("a", "b") & distinct("a", "b")', 'distinct(a, b) & "distinct"(a, b)'),
        ('in(if("a"), abs("b"))', '"in"("if"(a), abs_(b))'),
    ],
)
def test_a_formula_is_read(formula, expected):
    assert read(f"fof(one, axiom, {formula}).") == (f"{expected}.", "true")


def test_comments_and_annotations_are_passed_over():
    text = """% A header, with an unclosed ' and /*
        /* Several lines,
           % and signs */ fof(1, axiom-stated, p /* within */ | '/* % */',
            inference(resolution, [status(thm)], ['c 1', $fof(~ (a & b))]), [description("a ) b")]).
        cnf('two words', plain, (q(X, Y) | ~ r(Y)))."""
    assert read(text) == ('p | "/* % */". forall X, Y (q(X, Y) | not r(Y)).', "true")


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("fof(c, conjecture, a != b).", "independent"),
        ('fof(c, conjecture, "a" != "b").', "yes"),
        ('fof(c, conjecture, a = "a").', "independent"),
        ("fof(c, conjecture, a = 'a').", "yes"),
        ("fof(a, axiom, ! [X] : X = a). fof(b, hypothesis, p(a)). fof(c, conjecture, p(b)).", "yes"),
        ("fof(a, axiom, p(p) & p = p(p_0)). fof(c, conjecture, p(p(p_0))).", "yes"),
        ("fof(a, axiom, p). fof(c, conjecture, p). fof(d, conjecture, q).", "independent"),
        ("cnf(a, axiom, ~ p(X) | q(X)). cnf(b, negated_conjecture, p(k)). cnf(c, negated_conjecture, ~ q(Y)).", "yes"),
        ("cnf(a, axiom, p(a)). cnf(b, negated_conjecture, ~ p(b)).", "independent"),
        ("cnf(a, negated_conjecture, p). fof(b, conjecture, p).", "yes"),
        ("cnf(a, axiom, p(X)). cnf(b, axiom, ~ p(f(Y))).", "inconsistent"),
        ("cnf(a, axiom, p(X) | q(X)).", "yes"),
        ("fof(a, axiom, solution_(a)). fof(c, conjecture, solution(a)).", "independent"),
        ("fof(c, conjecture, max(1, 2) = 2 | abs(1) | least(a)).", "independent"),
    ],
)
def test_a_problem_keeps_its_meaning(text, outcome):
    assert solved(text, None, syntax="tptp") == ask_z3(*read(text)) == outcome


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("fof(a, axiom, p & q | r).", 21, "how `&` and `|` group"),
        ("fof(a, axiom, p => q => r).", 22, "how `=>` and `=>` group"),
        ("fof(a, axiom, ! [X] : p(X) => q(X)).", 33, "no quantifier binds X"),
        ("fof(a, axiom, ! [x] : p(x)).", 18, "expected a variable"),
        ("fof(a, axiom, ! [X: $i] : p(X)).", 19, "only untyped"),
        ("fof(a, axiom, Cat(tom)).", 15, "Cat is a variable"),
        ("fof(a, axiom, ! [X] : X).", 23, "expected a formula"),
        ("cnf(a, axiom, ? [X] : p(X)).", 15, "a clause has no quantifiers"),
        ("fof(a, axiom, $less(1, 2)).", 15, "outside untyped logic"),
        ("fof(a, unknown, p).", 8, "expected a role"),
        ("tff(a, axiom, p).", 1, "typed language"),
        ("fof(a, axiom, p)", 16, "does not end"),
        ("fof(a, axiom, p, file(x).", 25, "expected `)`"),
        ("fof(a, axiom, 'p).", 15, "quote is not closed"),
        ("fof(a, axiom, p). /* the end", 19, "never closed"),
        ("p(a).", 1, "expected fof, cnf or include"),
        (f"fof(a, axiom, {'(' * 200}p{')' * 200}).", 115, "nested more than 100 deep"),
        (f"fof(a, axiom, {'(p <=> ' * 60}p{')' * 60}).", 1, "nested more than 100 deep"),
    ],
)
def test_a_fault_is_located(text, column, message):
    with pytest.raises(ankyra.TheoryError) as caught:
        read(f"% a comment\r\n{text}", "bad.p")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("bad.p", 2, column)
    assert message in str(caught.value)


def test_an_empty_file_proves_nothing():
    with pytest.raises(ankyra.TheoryError, match=r"empty\.p holds no formula"):
        read("% only a header", "empty.p")


@pytest.fixture
def library(tmp_path, monkeypatch):
    (tmp_path / "library" / "Axioms").mkdir(parents=True)
    (tmp_path / "library" / "Axioms" / "pets.ax").write_text("fof(cat, axiom, cat(tom)). fof(dog, axiom, dog(rex)).")
    monkeypatch.setenv("TPTP", str(tmp_path / "library"))
    return tmp_path


def test_an_include_is_found_beside_the_file_and_then_in_the_library(library):
    text = "include('Axioms/pets.ax'). include('Axioms/pets.ax')."
    assert read(text, library / "one.p")[0] == "var tom in thing. var rex in thing. cat(tom). dog(rex)."
    (library / "Axioms").mkdir()
    (library / "Axioms" / "pets.ax").write_text("include('birds.ax').")
    (library / "Axioms" / "birds.ax").write_text("fof(bird, axiom, birds).")
    assert read(text, library / "one.p")[0] == "birds."


def test_an_include_may_select_formulas(library):
    assert read("include('Axioms/pets.ax', [dog]).")[0] == "var rex in thing. dog(rex)."
    with pytest.raises(ankyra.TheoryError, match="has no formula named cow"):
        read("include('Axioms/pets.ax', [dog, cow]).")


def test_a_text_that_is_no_file_reads_nothing_outside_the_library(library, monkeypatch):
    (library / "private.ax").write_text("fof(a, axiom, p).")
    monkeypatch.chdir(library)
    for path in ("private.ax", "../private.ax", library / "private.ax"):
        with pytest.raises(ankyra.TheoryError, match="cannot find"):
            read(f"include('{path}').")


def test_a_fault_in_an_include_names_that_file(tmp_path):
    (tmp_path / "loop.ax").write_text("\ninclude('loop.ax').")
    with pytest.raises(ankyra.TheoryError, match=r"loop\.ax:2:1: loop\.ax includes itself"):
        read("include('loop.ax').", tmp_path / "one.p")


def test_a_question_is_a_formula_about_the_theory():
    reader = reader_for("tptp")
    reader.theory([("fof(a, axiom, p(p, tom)).", None)])
    assert show(reader.question("? [X] : p(p, X).")) == "exists X p(p_0, X)"
    with pytest.raises(ankyra.TheoryError, match="in the question: the theory has no constant tim"):
        reader.question("p(tom, tim)")
    with pytest.raises(ankyra.TheoryError, match="tom is a constant"):
        reader.question('p(tom, "tom")')


_PIECES = ["p", "f(", "X", "'a b'", '"a"', "1", "(", ")", ",", "~", "&", "|", "=>", "=", "! [X] :", "$true", "'", "."]


@given(st.sampled_from(["fof", "cnf"]), st.lists(st.sampled_from(_PIECES), max_size=6))
def test_any_text_is_read_into_the_notation_or_refused_at_a_place(language, pieces):
    try:
        premises = reader_for("tptp").theory([(f"{language}(a, axiom, {' '.join(pieces)}).", None)]).premises
    except ankyra.TheoryError as error:
        place = error.place
    else:
        place = premises[-1].place
        assert [parse_statement(show(each.statement)) for each in premises] == [each.statement for each in premises]
    assert place.line == 1
