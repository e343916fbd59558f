import pytest

import ankyra
from tests.support.oracles import clingo_facts
from tests.support.outcomes import solved

NUMBERS = "n(-7;-1;0;2;7). "


def unquoted(value):
    return "a" if value == '"a"' else value


@pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")
@pytest.mark.parametrize(
    "source",
    [
        "p(1..3, a). q(X, Y) :- X = 1..3, Y = X..3. r(X) :- p(X, _), X = 2..9. s :- p(3..4, a). t(3..1).",
        "p(1..size). #const size = 4. q(X) :- p(X), X < size - 1.",
        "e(1,2; 2,3). c(red; green). p((1;2), (a;b)). q :- c(blue; red). r(X) :- X = (1; 5), not e(X, _).",
        NUMBERS + "d(X, Y, X / Y, X \\ Y) :- n(X), n(Y). a(|X|, -X) :- n(X).",
        NUMBERS + "w(X, Y, X ** Y) :- n(X), n(Y). v(-2 ** 2, 2 ** 3 ** 2, 1 - 2 - 3, 2 + 3 * 4).",
        NUMBERS + "p(X) :- n(X), not n(7 / X). q(X) :- n(X), not 7 / X > 1. r(X) :- n(X), -2 < X <= 2.",
        NUMBERS + "p(X) :- n(X), not not n(-X). q(X) :- n(X), not 0 <= X < 7. t :- #true. f :- #false.",
        "v(1; a; b; zed). less(X, Y) :- v(X), v(Y), X < Y. next(X + 1) :- v(X).",
        'v("Ann Lee"; "Bo \\"B\\""; "é"). less(X, Y) :- v(X), v(Y), X < Y. % a comment\n%* and\nanother *% done.',
        "w(a, 5). w(b, 5). w(c, x). one(S) :- S = #sum { W : w(_, W) }. two(S) :- #sum { W, K : w(K, W) } = S.",
        "p(1;2). q(2;3). c(N) :- N = #count { X : p(X); X : q(X); X, t : q(X) }. s(N) :- N = #sum { 1; 1; 2 : p(1) }.",
        "p(1..3). in :- 2 <= #count { X : p(X) } <= 3. out :- 4 #count { X : p(X) }. up :- #count { X : p(X) } 3.",
        "p(1..3). few :- not #count { X : p(X) } > 5. top(X) :- p(X), X = #max { Y : p(Y) }.",
        "low(M) :- M = #min { X : none(X) }. high(M) :- M = #max { X : none(X) }. ok :- low(M), M > 99.",
        "q(1..4). p(1). p(N) :- p(X), N = #count { Y : q(Y), Y > X }.",
        "#program base. #const n = m + 1. #const m = 2. #const k = m. r(n, k). #false :- r(0, 0).",
        "n(0; 2). r(X; 1..X) :- n(X). s(X) :- n(X), not n(1 / 0; X + 1). t(X) :- n(X), not 0 < 1 / X < 5.",
        'p(a). q("a"). q("q"). n(N) :- N = #count { X : p(X); X : q(X) }. both :- p(X), q(X).',
        "b(tux; tweety). -f(tux). f(X) :- b(X), not -f(X).",
        "e(1,2). e(2,1). :- e(X, X). if(true). in(for, or). p'(X) :- if(X).",
    ],
)
def test_the_facts_are_those_of_clingo(each_path, source):
    expected = clingo_facts(source)
    heads = {(rule.head.relation[:2]) for rule in ankyra.Reasoner(source)._database.program.rules if rule.head}
    for predicate, arity in sorted(heads | set(expected)):
        answer = solved(source, f"{predicate}({', '.join(f'X{n}' for n in range(arity))})", syntax="datalog")
        rows = {tuple(map(unquoted, row.values())) for row in answer} if arity else {()} if answer == "yes" else set()
        assert rows == expected.get((predicate, arity), set())


@pytest.mark.parametrize("source", ["p(1). :- p(X), X > 0.", "p(1). -p(1)."])
def test_no_answer_set_is_inconsistent(source):
    assert clingo_facts(source) is None
    assert solved(source, "p(1)", syntax="datalog") == "inconsistent"


def test_integers_never_wrap():
    assert solved("p(2147483647 + 1, 2 ** 70).", "p(X, Y)", syntax="datalog") == [{"X": 2**31, "Y": 2**70}]


def test_a_blank_in_a_question_is_not_asked_for():
    assert solved("e(1,2). e(1,3).", "e(X, _)", syntax="datalog") == [{"X": 1}]
    assert solved("e(1,2). e(1,3).", "e(2, _)", syntax="datalog") == "no"


@pytest.mark.parametrize(
    ("source", "words"), [("p :- not q.", "defines q/0"), ("n(0). p :- n(X), 1 / X = 1. p.", "divided by zero")]
)
def test_slips_draw_a_warning(source, words):
    with pytest.warns(ankyra.TheoryWarning, match=words):
        assert solved(source, "p", syntax="datalog") == "yes"
