"""Small problems that between them need every proof method, inference and outcome."""

import ankyra

SEATS = """sort child = {ann, bob, cy}. sort seat = 1..3. var seat_of(child) in seat.
distinct(seat_of(c) for c in child). rule order: seat_of(ann) < seat_of(bob). abs(seat_of(cy) - seat_of(ann)) != 2."""
FAMILY = """parent(ann, bob). parent(bob, cy). parent(bob, "Дина"). parent(eve, bob).
parent(?x, ?y) => elder(?x, ?y). elder(?x, ?y) & parent(?y, ?z) => elder(?x, ?z)."""
PAID = """paid(ann, i1, 2.5). paid(ann, i2, 2.5). paid(bob, i3, 7). person(ann). person(bob). late(bob).
person(?p) & unless late(?p) & ?t = sum(?a for ?i, ?a if paid(?p, ?i, ?a)) => total(?p, ?t)."""
ROUTES = """edge(a, b). edge(b, c). edge(c, a). edge(c, d). shut(d).
path(X, Y) :- edge(X, Y), not shut(Y). path(X, Z) :- path(X, Y), edge(Y, Z), not shut(Z).
reach(X, N) :- edge(X, _), N = #count { Y : path(X, Y) }."""
SOCRATES = """fof(men, axiom, ![X]: (man(X) => (mortal(X) | god(X)))). fof(gods, axiom, ~?[X]: god(X)).
cnf(socrates, axiom, man(socrates)). fof(goal, conjecture, ?[X]: mortal(X))."""
DOSES = """input weight in kg. input born in date. input allergic. optional input taken(drug, amount in mg).
output dose in mg. derived so_far in mg. so_far = sum(?a for ?d, ?a if taken(?d, ?a)).
default rule by_weight: dose = round(weight * 15 mg/kg) - so_far. rule adult: age(born, 2025-01-31) >= 18 => dose = 1 g.
rule allergy overrides adult: allergic => not dose. weight = 22 lb. born = 2020-02-29."""

# Each is the arguments of `solve`.
PROBLEMS = {
    "rules: bindings": (FAMILY, "elder(?x, ?y)"),
    "rules: open": (FAMILY, "elder(cy, ann)"),
    "rules: contrapositive": ("red(?x) => big(?x). not big(bob).", "red(bob)"),
    "rules: one way": ("red(?x) => big(?x). not big(bob).", "red(bob)", "ank", "L1"),
    "rules: conflict": ("p(a). p(?x) => q(?x). not q(a). r(b).", "r(b)"),
    "rules: absence and sum": (PAID, "total(?p, ?t)"),
    "rules: dates": ("born(ann, 1990-05-17). born(?p, ?d) & ?n = 2024-02-29 - ?d => days(?p, ?n).", "days(ann, ?n)"),
    "rules: datalog": (ROUTES, "reach(X, N)", "datalog"),
    "substitution": ("var a, b, c in real. a = 16 - 3. b = a / 4. c = 2 * b + a.", "c"),
    "cases: witness": ("forall x (p(x) | q(x)). exists x (not p(x) & x != a).", "exists x (q(x) & x != a)"),
    "cases: open": ("forall x exists y (likes(x, y) & x != y). likes(a, b) xor likes(b, a).", "likes(a, b)"),
    "cases: equality": ("f(a) = b | f(a) = c. p(f(a)) & q(a). not p(b).", "p(c)"),
    "cases: bindings": ("p(a) | q(a). q(?x) => p(?x). p(b). r(c).", "p(?x)"),
    "cases: closed strata": (
        "bird(a). penguin(b). bird(?x) & unless penguin(?x) => flies(?x) | swims(?x).",
        "flies(a)",
    ),
    "cases: tptp": (SOCRATES, None, "tptp"),
    "puzzle: option": (SEATS, "choose {A: could seat_of(ann) = 3, B: must seat_of(bob) = 3, C: could seat_of(cy) = 3}"),
    "puzzle: ambiguous": (SEATS, "choose {A: could seat_of(ann) = 1, B: could seat_of(ann) = 2}"),
    "puzzle: table": (f"{SEATS} seat_of(cy) = 1.", "solution(seat_of)"),
    "puzzle: count": (SEATS, "solutions(seat_of) without order"),
    "puzzle: conflict": (f"{SEATS} seat_of(bob) = 1.", "could seat_of(cy) = 1"),
    "arithmetic: system": ("var m, n in real. m + n = 30. 12.5 * m + 4 * n = 200.", "m"),
    "arithmetic: range": ("var m, n in real. m + n = 3. 2 * m - n >= 1. m <= 2.", "m"),
    "arithmetic: whole": ("var m, n in int. 3 * m + 2 * n = 17. m >= 0 & n >= 0.", "greatest m + n"),
    "arithmetic: rounding": ("var m in real. var n in int. n = floor(m / 2). m > 4. m < 5.5.", "n"),
    "policy: value": (f"{DOSES} not allergic. taken(syrup, 0.05 g).", "dose"),
    "policy: overridden": (f"{DOSES} allergic.", "dose"),
    "policy: incomplete": (DOSES, "dose"),
}
TEXTS = {
    "text: rules": "Anne is nice. All nice people are cold. If someone is cold then they are not red. Is Anne red?",
    "text: cases": "Every dog is big or loud. Rex is a dog. Rex is not big. Something is quiet. Is Rex loud?",
    "text: unreadable": "Most dogs might bark. Rex is a dog. Does Rex bark?",
}
NAMES = [*PROBLEMS, *TEXTS, "proposals"]


def result_of(name):
    if name in PROBLEMS:
        return ankyra.solve(*PROBLEMS[name])
    if name in TEXTS:
        return ankyra.ask(TEXTS[name], model="builtin")
    inquiry = ankyra.Inquiry("Hello. A spider spins for 2 hours.", "How many minutes do its legs work in all?")
    inquiry.set_aside("Hello.", "a greeting")
    inquiry.propose("spinning = 2 * minutes_in_one_hour", "A spider spins for 2 hours.")
    inquiry.propose("total = legs_of_a_spider * spinning", "How many minutes do its legs work in all?")
    inquiry.propose("legs_of_a_spider = 8")
    return inquiry.solve("total")
