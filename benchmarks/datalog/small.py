"""Small theories in a warm process: parsing and closure, against clingo."""

import re

import clingo

import ankyra
from benchmarks.timing import median_seconds

_ROUNDS = 300
_NAME = re.compile(r"(?<![#\w])(?!not\b)[a-z]\w*")

_FAMILY = """
parent(ann, bob). parent(ann, cat). parent(bob, dan). parent(bob, eve). parent(cat, fay). parent(dan, gus).
parent(eve, hal). parent(fay, ivy). male(bob). male(dan). male(gus). male(hal). female(ann). female(cat).
female(eve). female(fay). female(ivy). married(bob, joy). married(cat, kim). married(dan, lee).
father(X, Y) :- parent(X, Y), male(X).
mother(X, Y) :- parent(X, Y), female(X).
grandparent(X, Z) :- parent(X, Y), parent(Y, Z).
sibling(X, Y) :- parent(P, X), parent(P, Y), X != Y.
cousin(X, Y) :- parent(A, X), parent(B, Y), sibling(A, B).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).
spouse(X, Y) :- married(X, Y).
spouse(X, Y) :- married(Y, X).
in_law(X, Z) :- spouse(X, Y), sibling(Y, Z).
kin(X, Y) :- ancestor(A, X), ancestor(A, Y), X != Y.
kin(X, Y) :- in_law(X, Y).
kin(X, Y) :- cousin(X, Y).
kin(X, Z) :- father(X, Y), grandparent(Y, Z).
kin(X, Y) :- mother(X, Y).
"""
_BENEFITS = """
age(p1, 70). age(p2, 34). age(p3, 16). age(p4, 45). age(p5, 67). income(p1, 900). income(p2, 2400).
income(p3, 0). income(p4, 700). income(p5, 3100). resident(p1). resident(p2). resident(p3). resident(p4).
cares_for(p2, p3). cares_for(p4, p1). disabled(p1). student(p3). barred(p5). savings(p4, 20000).
adult(P) :- age(P, A), A >= 18.
senior(P) :- age(P, A), A >= 66.
child(P) :- age(P, _), not adult(P).
poor(P) :- income(P, I), I * 12 < 12000.
wealthy(P) :- savings(P, S), S > 16000.
eligible(P) :- resident(P), not barred(P).
dependant(P) :- child(P).
dependant(P) :- disabled(P).
dependant(P) :- student(P), poor(P).
carer(P) :- cares_for(P, Q), dependant(Q).
gets(P, pension) :- senior(P), eligible(P).
gets(P, support) :- adult(P), poor(P), eligible(P), not wealthy(P).
gets(P, allowance) :- carer(P), eligible(P).
gets(P, heating) :- gets(P, pension), poor(P).
awards(P, N) :- resident(P), N = #count{ B : gets(P, B) }.
"""
_QUALITIES = " ".join(f"q{at % 4}(t{at // 2 % 7})." for at in range(20)) + "".join(
    f"\nq{at + 4}(X) :- q{at + 3}(X){f', q{at // 2}(X)' * (at % 5 == 4)}." for at in range(15)
)
# Each has 20 facts and 15 rules. The relation named depends on every rule.
THEORIES = {"family": (_FAMILY, "kin", 2), "benefits": (_BENEFITS, "awards", 2), "qualities": (_QUALITIES, "q18", 1)}


def _with_ankyra(source: str, relation: str) -> ankyra.Reasoner:
    reasoner = ankyra.Reasoner(source)
    reasoner.count(relation)
    return reasoner


def _with_clingo(source: str) -> clingo.Control:
    control = clingo.Control()
    control.add(source)
    control.ground()
    return control


def time_theory(name: str) -> dict[str, float]:
    source, relation, arity = THEORIES[name]
    ours = {tuple(map(str, row)) for row in _with_ankyra(source, relation).rows(relation)}
    control = _with_clingo(source)
    if ours != {tuple(map(str, a.symbol.arguments)) for a in control.symbolic_atoms.by_signature(relation, arity)}:
        raise SystemExit(f"Ankyra and clingo disagree on {name}")
    # No name has been seen before, so that nothing remembered from an earlier round can help either system.
    fresh = [[_NAME.sub(rf"\g<0>_{name[0]}{turn}", text) for text in (source, relation)] for turn in range(_ROUNDS + 1)]
    for_us, for_clingo = iter(fresh), iter(fresh)
    contenders = {"ankyra": lambda: _with_ankyra(*next(for_us)), "clingo": lambda: _with_clingo(next(for_clingo)[0])}
    return median_seconds(contenders, _ROUNDS)
