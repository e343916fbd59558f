"""Small theories in a warm process: parsing and closure, against clingo."""

import re
from random import Random

import clingo

import ankyra
from ankyra.logic import datalog_frames, shapes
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
_INVOICES = """
line(i1, pen, 10). line(i1, ink, 2). line(i2, desk, 1). line(i2, pen, 3). line(i3, lamp, 4). line(i4, ink, 30).
price(pen, 120). price(ink, 450). price(desk, 21000). price(lamp, 3900). rate(pen, 20). rate(ink, 20). rate(desk, 5).
rate(lamp, 20). buyer(i1, ann). buyer(i2, bob). buyer(i3, ann). buyer(i4, cat). paid(i1, 2520). paid(i3, 9000).
net(I, G, N * P) :- line(I, G, N), price(G, P).
bulk(I, G) :- line(I, G, N), N >= 10.
due(I, G, A * 9 / 10) :- net(I, G, A), bulk(I, G).
due(I, G, A) :- net(I, G, A), not bulk(I, G).
tax(I, G, A * R / 100) :- due(I, G, A), rate(G, R).
gross(I, G, A + T) :- due(I, G, A), tax(I, G, T).
total(I, S) :- buyer(I, _), S = #sum{ A, G : gross(I, G, A) }.
open(I, S - P) :- total(I, S), paid(I, P), P < S.
open(I, S) :- total(I, S), not paid(I, _).
credit(I, P - S) :- total(I, S), paid(I, P), P > S.
owes(B, S) :- buyer(_, B), S = #sum{ A, I : open(I, A), buyer(I, B) }.
most(M) :- M = #max{ S : owes(_, S) }.
notice(B, final) :- owes(B, S), most(S).
notice(B, first) :- owes(B, S), most(M), S > 0, S < M.
notice(B, refund) :- credit(I, _), buyer(I, B).
"""
_ACCESS = """
% Who may do what
member("ann", "eng"). member("bob", "eng"). member("cat", "ops"). member("dan", "sales"). member("eve", "audit").
within("eng", "staff"). within("ops", "staff"). within("sales", "staff"). within("staff", "any").
within("audit", "any"). grant("eng", "repo", write). grant("staff", "wiki", write). grant("any", "site", read).
grant("ops", "prod", admin). implies(admin, write). implies(write, read). denied("bob", "repo"). owner("dan", "deck").
away("cat"). secret("prod").
belongs(User, Group) :- member(User, Group).
belongs(User, Parent) :- belongs(User, Group), within(Group, Parent).
has(User, Thing, Right) :- belongs(User, Group), grant(Group, Thing, Right).
has(User, Thing, admin) :- owner(User, Thing).
has(User, Thing, read) :- member(User, "audit"), grant(_, Thing, _), not secret(Thing).
has(User, Thing, Lesser) :- has(User, Thing, Right), implies(Right, Lesser).
blocked(User, Thing) :- denied(User, Thing).
blocked(User, Thing) :- away(User), secret(Thing).
may(User, Thing, Right) :- has(User, Thing, Right), not blocked(User, Thing).
kept(Thing) :- may(_, Thing, admin).
peer(User, Other) :- member(User, Group), member(Other, Group), User != Other.
outside(User) :- member(User, _), not belongs(User, "staff").
review(Thing, unkept) :- grant(_, Thing, _), not kept(Thing).
review(User, asks) :- peer(User, Other), may(Other, Thing, write), blocked(User, Thing).
review(User, guest) :- outside(User), may(User, _, read).
"""
# Each has 20 facts and 15 rules. The relation named is the last to be derived.
THEORIES = {
    "family": (_FAMILY, "kin", 2),
    "benefits": (_BENEFITS, "awards", 2),
    "qualities": (_QUALITIES, "q18", 1),
    "invoices": (_INVOICES, "notice", 2),
    "access": (_ACCESS, "review", 2),
}


def _random_theory(random: Random) -> tuple[str, str, int]:
    """Its rules have up to three atoms with any pattern of variables, and so have far more shapes than people's."""
    arities = [random.choice([1, 2, 2]) for _ in range(12)]

    def atom(number: int, terms: str) -> str:
        return f"p{number}({', '.join(random.choices(terms, k=arities[number]))})"

    statements = [f"{atom(at % 5, 'abcdef')}." for at in range(20)]
    for head in (5 + at % 7 for at in range(15)):
        body = [atom(random.randrange(head + 1), "XYZW" * 7 + "abc") for _ in range(random.randint(1, 3))]
        bound = "".join(filter(str.isupper, "".join(body))) or "a"
        body += [f"not {atom(random.randrange(5), bound)}"] * (random.random() < 0.2)
        statements.append(f"{atom(head, bound)} :- {', '.join(body)}.")
    return "\n".join(statements), "p11", arities[11]


def _with_ankyra(source: str, relation: str) -> ankyra.Reasoner:
    reasoner = ankyra.Reasoner(source)
    reasoner.count(relation)
    return reasoner


def _with_clingo(source: str) -> clingo.Control:
    control = clingo.Control(message_limit=0)
    control.add(source)
    control.ground()
    return control


def _forget_shapes() -> None:
    for remembered in (datalog_frames._remembered, datalog_frames._alike, shapes._remembered):
        remembered.cache_clear()


def time_theory(name: str, knows_shapes: bool) -> dict[str, float]:
    """No name has been seen before. The rules' shapes have, unless they are forgotten or the name is `random`."""
    random = Random(0)
    theories = [THEORIES.get(name) or _random_theory(random) for _ in range(_ROUNDS + 1)]
    for source, relation, arity in set(theories):
        ours = {tuple(map(str, row)) for row in _with_ankyra(source, relation).rows(relation)}
        control = _with_clingo(source)
        atoms = control.symbolic_atoms.by_signature(relation, arity)
        if ours != {tuple(str(each).strip('"') for each in atom.symbol.arguments) for atom in atoms}:
            raise SystemExit(f"Ankyra and clingo disagree on {name}")
    _forget_shapes()
    fresh = [
        [_NAME.sub(rf"\g<0>_{name[0]}{turn}", text) for text in theory[:2]] for turn, theory in enumerate(theories)
    ]
    for_us, for_clingo = iter(fresh), iter(fresh)
    contenders = {
        "ankyra": lambda: _with_ankyra(*next(for_us)),
        "between": (lambda: None) if knows_shapes else _forget_shapes,
        "clingo": lambda: _with_clingo(next(for_clingo)[0]),
    }
    return median_seconds(contenders, _ROUNDS)
