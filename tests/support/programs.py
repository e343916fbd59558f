"""Random stratified programs, as plain data that can be written in either syntax or evaluated naively.

A rule is (head, conditions). An atom is (predicate, terms), a variable is a capital letter, and an expression is a
term or (operator, left, right). A condition is one of:
    ("atom", atom)  ("absent", atom)  ("either", atom, atom)  ("compare", operator, expression, expression)
    ("define", variable, expression)  ("aggregate", variable, function, terms, atom)
"""

from datetime import date
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

# Each predicate's arity and stratum.
PREDICATES = {"e": (2, 0), "n": (1, 0), "t": (3, 0), "p": (2, 1), "q": (1, 1), "r": (2, 2), "s": (0, 2), "u": (3, 3)}
SMALL = [-2, 0, 1, 2, 3]
DATALOG_VALUES = [*SMALL, "a", "b"]
EXACT_VALUES = [
    *SMALL,
    Fraction(1, 3),
    Fraction(5, 2),
    2**30 - 1,
    2**30,
    -(2**31),
    2**31 + 1,
    2**62 - 1,
    2**63,
    2**63 + 1,
]
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]


def is_variable(term):
    return isinstance(term, str) and (term[0].isupper() or term == "_")


def variables_of(atom):
    return [term for term in atom[1] if is_variable(term) and term != "_"]


def _pick(draw, options):
    return draw(st.sampled_from(list(options)))


def _random_atom(draw, values, highest, variables):
    predicate = _pick(draw, (name for name, (_, stratum) in PREDICATES.items() if stratum <= highest))
    return predicate, tuple(_pick(draw, [*variables * 4, _pick(draw, values)]) for _ in range(PREDICATES[predicate][0]))


@st.composite
def rules(draw, values, operators):
    pick, atom = partial(_pick, draw), partial(_random_atom, draw, values)

    def expression(bound):
        left, right = (pick([*bound * 2, pick(values)]) for _ in range(2))
        return pick([left, (pick(operators), left, right)])

    predicate = pick("pqrsu")
    arity, stratum = PREDICATES[predicate]
    kinds = draw(st.lists(st.sampled_from(["absent", "compare", "define", "aggregate", "either"]), max_size=3))
    # A rule that computes values does not recurse, so every program ends.
    highest = stratum - ("define" in kinds or "aggregate" in kinds)
    conditions = [("atom", atom(highest, ["X", "Y", "Z"])) for _ in range(draw(st.integers(0, 3)))]
    bound = sorted({variable for _, each in conditions for variable in variables_of(each)})
    for number, kind in enumerate(kinds):
        fresh = f"V{number}"
        if kind == "absent":
            conditions.append(("absent", atom(stratum - 1, [*bound, "_"])))
        elif kind == "compare":
            conditions.append(("compare", pick(COMPARISONS), expression(bound), expression(bound)))
        elif kind == "either":
            one, other = atom(highest, [*bound, fresh]), atom(highest, [*bound, fresh])
            conditions.append(("either", one, other))
            bound += [fresh] * (fresh in one[1] and fresh in other[1])
        elif kind == "define":
            conditions.append(("define", fresh, expression(bound)))
            bound.append(fresh)
        else:
            inner = atom(stratum - 1, [*bound, "K", "L", "_"])
            if locals_ := [variable for variable in ("K", "L") if variable in inner[1]]:
                terms = tuple(draw(st.permutations(locals_)))[: draw(st.integers(1, 2))]
                conditions.append(("aggregate", fresh, pick(["count", "sum", "min", "max"]), terms, inner))
                bound.append(fresh)
    head = predicate, tuple(pick([*bound * 4, pick(values)]) for _ in range(arity))
    return head, draw(st.permutations(conditions))


@st.composite
def programs(draw, values, operators):
    facts = [(_random_atom(draw, values, _pick(draw, [0, 0, 0, 2]), []), []) for _ in range(draw(st.integers(3, 25)))]
    return draw(st.permutations(facts + draw(st.lists(rules(values, operators), min_size=1, max_size=7))))


def _plain(head, *conditions):
    """Atoms are written `pXY`, and absent ones `-pXY`."""
    body = [("absent", (c[1], tuple(c[2:]))) if c[0] == "-" else ("atom", (c[0], tuple(c[1:]))) for c in conditions]
    return (head[0], tuple(head[1:])), body


# Random rules seldom form long or circular derivations, which are what a retraction can get wrong.
recursive_rules = st.sampled_from(
    [
        _plain("pXY", "eXY"),
        _plain("pXZ", "pXY", "eYZ"),
        _plain("pXZ", "eXY", "pYZ", "-nY"),
        _plain("pXZ", "pXY", "pYZ"),
        _plain("pYX", "pXY"),
        _plain("qX", "nX"),
        _plain("qY", "qX", "pXY"),
        _plain("pXY", "qX", "eXY"),
        _plain("rXY", "eXY", "-qY"),
        _plain("rXY", "eX_", "e_Y", "-pXY"),
        _plain("rXZ", "rXY", "rYZ", "-pZX"),
        (("r", ("X", "V0")), [("atom", ("r", ("X", "_"))), ("aggregate", "V0", "count", ("K",), ("p", ("X", "K")))]),
        (("u", ("X", "X", "V0")), [("atom", ("e", ("X", "_"))), ("aggregate", "V0", "max", ("K",), ("r", ("X", "K")))]),
    ]
)


def _expression(expression, term):
    if isinstance(expression, tuple):
        operator, left, right = expression
        return f"({term(left)}) {operator} ({term(right)})"
    return term(expression)


def _atom(atom, term):
    return f"{atom[0]}({', '.join(map(term, atom[1]))})" if atom[1] else atom[0]


def as_datalog(program, declare=True):
    def condition(part):
        """Each way to write it: Datalog has no disjunction, so a rule is written once for each."""
        match part:
            case "atom" | "either", *atoms:
                return [_atom(atom, str) for atom in atoms]
            case "absent", atom:
                return [f"not {_atom(atom, str)}"]
            case "compare", operator, left, right:
                return [f"{_expression(left, str)} {operator} {_expression(right, str)}"]
            case "define", variable, expression:
                return [f"{variable} = {_expression(expression, str)}"]
            case "aggregate", variable, function, terms, atom:
                return [f"{variable} = #{function} {{ {', '.join(terms)} : {_atom(atom, str)} }}"]

    lines = [f"#defined {name}/{arity}." for name, (arity, _) in PREDICATES.items() if declare]
    for head, conditions in program:
        bodies = [[]]
        for part in conditions:
            bodies = [[*body, way] for body in bodies for way in condition(part)]
        lines += [_atom(head, str) + (f" :- {', '.join(body)}." if body else ".") for body in bodies]
    return "\n".join(lines)


def as_notation(program):
    def term(value):
        return f"?{value}" if is_variable(value) else value.isoformat() if isinstance(value, date) else str(value)

    def hiding(atom, listed=()):
        """The atom, with its blanks and its unlisted local variables under `exists`."""
        terms = [f"B{at}" if each == "_" else each for at, each in enumerate(atom[1])]
        hidden = sorted({each for each in terms if is_variable(each) and each[0] in "BKL" and each not in listed})
        return (f"exists {', '.join(map(term, hidden))} " if hidden else "") + _atom((atom[0], terms), term)

    def condition(part):
        match part:
            case "atom", atom:
                return _atom(atom, term)
            case "either", one, other:
                return f"({_atom(one, term)} | {_atom(other, term)})"
            case "absent", atom:
                return f"unless {hiding(atom)}"
            case "compare", operator, left, right:
                return f"{_expression(left, term)} {operator} {_expression(right, term)}"
            case "define", variable, expression:
                return f"?{variable} = {_expression(expression, term)}"
            case "aggregate", variable, function, terms, atom:
                listed = ", ".join(map(term, terms))
                return f"?{variable} = {function}(?{terms[0]} for {listed} if {hiding(atom, terms)})"

    lines = [f"complete {name}/{arity}." for name, (arity, _) in PREDICATES.items()]
    for head, conditions in program:
        lines.append((f"{' & '.join(map(condition, conditions))} => " if conditions else "") + f"{_atom(head, term)}.")
    return "\n".join(lines)
