"""Random Horn-like theories over two names, and their classical meaning by trying every interpretation.

A literal is (positive, predicate, terms), and a rule is (conditions, conclusion).
"""

from itertools import product

from hypothesis import strategies as st

NAMES = ("a", "b")
ARITIES = {"f": 0, "p": 1, "q": 1, "r": 1, "k": 2}
ATOMS = [(predicate, terms) for predicate, arity in ARITIES.items() for terms in product(NAMES, repeat=arity)]
_WORLDS = 2 ** len(ATOMS)
EVERY_WORLD = 2**_WORLDS - 1
# A set of interpretations is an integer with one bit for each.
_WHERE_TRUE = {atom: sum(1 << w for w in range(_WORLDS) if w >> at & 1) for at, atom in enumerate(ATOMS)}


@st.composite
def literals(draw, terms=NAMES, signs=(True, True, False)):
    predicate = draw(st.sampled_from(list(ARITIES)))
    return (
        draw(st.sampled_from(signs)),
        predicate,
        tuple(draw(st.sampled_from(terms)) for _ in range(ARITIES[predicate])),
    )


def theories(horn):
    terms = ("?x", "?x", "?y", *NAMES)
    conditions = st.lists(literals(terms, (True,) if horn else (True, True, False)), min_size=1, max_size=2)
    facts = st.lists(st.tuples(st.just([]), literals()), max_size=3)
    rules = st.lists(st.tuples(conditions, literals(terms)), min_size=1, max_size=6)
    return st.builds(list.__add__, facts, rules)


questions = st.recursive(
    literals(), lambda inner: st.tuples(st.sampled_from(["&", "|", "=>", "xor", "<=>"]), inner, inner), max_leaves=4
)


def write(formula):
    first, second, third = formula
    if isinstance(first, str):
        return f"({write(second)} {first} {write(third)})"
    return f"{'' if first else 'not '}{second}({', '.join(third)})"


def write_theory(theory):
    rules = (
        f"{' & '.join(map(write, body))} => {write(head)}." if body else f"{write(head)}." for body, head in theory
    )
    return "\n".join(["named(a). named(b).", *rules])


def worlds(formula, binding=None):
    first, second, third = formula
    if not isinstance(first, str):
        where = _WHERE_TRUE[second, tuple((binding or {}).get(term, term) for term in third)]
        return where if first else EVERY_WORLD ^ where
    left, right = worlds(second, binding), worlds(third, binding)
    return {
        "&": left & right,
        "|": left | right,
        "=>": (EVERY_WORLD ^ left) | right,
        "xor": left ^ right,
        "<=>": EVERY_WORLD ^ left ^ right,
    }[first]


def models(theory):
    found = EVERY_WORLD
    for (body, head), x, y in product(theory, NAMES, NAMES):
        applies = EVERY_WORLD
        for literal in body:
            applies &= worlds(literal, {"?x": x, "?y": y})
        found &= (EVERY_WORLD ^ applies) | worlds(head, {"?x": x, "?y": y})
    return found


def outcome(theory, question):
    possible, true = models(theory), worlds(question)
    if not possible:
        return "inconsistent"
    return "no" if not possible & true else "yes" if not possible & ~true else "independent"
