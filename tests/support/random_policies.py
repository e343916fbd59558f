"""Random policies and cases, with a plain evaluator of their own that knows only complete cases."""

import operator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

THINGS = ("x", "y", "z")
DECLARATIONS = """
sort thing = {x, y, z}.
input a, b.   input n in 0..3.   input mass in kg.   optional input o in 0..2.
input l(item in thing).   input e(start in thing, end in thing).   input w(item in thing) in 0..2.
optional input m(item in thing).
"""
# In order: each may use those before it. With its number of arguments, and its type if it is a value.
DERIVED = {"p": (0, None), "q": (1, None), "v": (0, "number"), "r": (1, None), "u": (1, "number"), "t": (0, None)}
QUESTIONS = ["p", "q(x)", "q(?k)", "v", "r(y)", "r(?k)", "u(x)", "u(?k) = ?value", "t", "v > 1 | t", "not r(z)"]
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">": operator.gt}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


@dataclass
class Rule:
    head: str
    condition: tuple
    # The text and the function of its value; True or None for a fact or a denial.
    gives: object
    default: bool
    overrides: list


@dataclass(repr=False)
class RandomPolicy:
    rules: list
    optional: set
    # Whether r also spreads along e.
    spreads: bool

    @property
    def text(self):
        lines = [DECLARATIONS]
        for name, (arity, kind) in DERIVED.items():
            head = name + "(item in thing)" * arity + (f" in {kind}" if kind else "")
            lines.append(f"{'optional ' * (name in self.optional)}output {head}.")
        for at, rule in enumerate(self.rules):
            atom = rule.head + "(?k)" * DERIVED[rule.head][0]
            says = atom if rule.gives is True else f"{atom} = {rule.gives[0]}" if rule.gives else f"not {atom}"
            overrides = " overrides " + ", ".join(f"r{each}" for each in rule.overrides) if rule.overrides else ""
            lines.append(f"{'default ' * rule.default}rule r{at}{overrides}: {rule.condition[0]} => {says}.")
        return "\n".join(lines + ["r(?i) & e(?i, ?j) => r(?j)."] * self.spreads)

    def __repr__(self):
        return self.text

    def world(self, case, settle):
        """Every name's table. `settle` picks among the values where rules tie or leave a gap."""
        world = {**case, "gaps": set()}
        for name, (arity, kind) in DERIVED.items():
            world[name] = {}
            for key in product(THINGS, repeat=arity):
                scope = {"k": key[0]} if key else {}
                claims = {}
                for at, rule in enumerate(self.rules):
                    if rule.head == name and rule.condition[1](world, scope):
                        value = rule.gives[1](world, scope) if isinstance(rule.gives, tuple) else rule.gives
                        if value is not None or rule.gives is None:
                            claims[at] = value
                left = {value for at, value in claims.items() if not any(self._beats(by, at) for by in claims)}
                if len(left) > 1 or (kind and not left and name not in self.optional):
                    world["gaps"].update(() if left else [(name, key)])
                    left = {settle(sorted(left, key=repr) or [0, 1, 7])}
                world[name][key] = left.pop() if left else None
            for _, start, end in product(THINGS, THINGS, THINGS) if name == "r" and self.spreads else ():
                if world["r"][start,] and world["e"][start, end]:
                    world["r"][end,] = True
        return world

    def _beats(self, winner, loser):
        if self.rules[loser].default and not self.rules[winner].default:
            return True
        return any(each == loser or self._beats(each, loser) for each in self.rules[winner].overrides)


def answer(world, question):
    v, rows = world["v"][()], [(key, value) for key, value in world[question[0]].items()] if "?" in question else []
    if "?value" in question:
        return [
            {"k": key[0], "value": value}
            for key, value in rows
            if value is not None and ("u", key) not in world["gaps"]
        ]
    if "?" in question:
        return [{"k": key[0]} for key, value in rows if value]
    if question in ("v", "u(x)"):
        value = v if question == "v" else world["u"]["x",]
        return "no" if value is None else value
    holds = {"v > 1 | t": (v is not None and v > 1) or world["t"][()], "not r(z)": not world["r"]["z",]}
    return "yes" if (holds[question] if question in holds else world[question[0]][tuple(question[2:3])]) else "no"


def _key(draw, scope):
    word = draw(st.sampled_from([*scope, *scope, "x", "y"]))
    return (f"?{word}", lambda values: values[word]) if word in scope else (word, lambda _: word)


def _lookup(draw, name, arity, scope):
    keys = [_key(draw, scope) for _ in range(arity)]
    text = f"{name}({', '.join(key[0] for key in keys)})" if keys else name
    return text, lambda world, values: world[name][tuple(key[1](values) for key in keys)]


def _lists(known):
    return ["l", "m", *(name for name in known if DERIVED[name] == (1, None))]


def _term(draw, known, scope, depth):
    choice = draw(st.integers(0, 6 if depth else 2))
    if choice == 0:
        number = draw(st.integers(0, 3))
        return str(number), lambda *_: number
    if choice <= 2:
        values = [("n", 0), ("o", 0), ("w", 1), *((name, DERIVED[name][0]) for name in known if DERIVED[name][1])]
        return _lookup(draw, *draw(st.sampled_from(values)), scope)
    if choice == 3:
        return "(mass / 500 g)", lambda world, _: world["mass"][()] * 2
    if choice == 4:
        symbol, left, right = draw(st.sampled_from("+-*")), *(_term(draw, known, scope, depth - 1) for _ in "12")
        return f"({left[0]} {symbol} {right[0]})", lambda *at: _both(_ARITHMETIC[symbol], left[1](*at), right[1](*at))
    if choice == 5:
        test, left, right = _formula(draw, known, scope, 0), *(_term(draw, known, scope, depth - 1) for _ in "12")
        return f"(if {test[0]} then {left[0]} else {right[0]})", lambda *at: (left if test[1](*at) else right)[1](*at)
    name, over = f"s{len(scope)}", draw(st.sampled_from(_lists(known)))
    function = draw(st.sampled_from(["sum", "count", "max"]))
    each, test = _term(draw, known, [*scope, name], 0), _formula(draw, known, [*scope, name], depth - 1)

    def total(world, values):
        inner = [{**values, name: thing} for thing in THINGS if world[over][thing,]]
        found = [value for at in inner if test[1](world, at) and (value := each[1](world, at)) is not None]
        return {"sum": sum(found), "count": len(found), "max": max(found, default=None)}[function]

    return f"{function}({each[0]} for ?{name} if {over}(?{name}) & {test[0]})", total


def _both(operation, left, right):
    return None if left is None or right is None else operation(left, right)


def _formula(draw, known, scope, depth):
    choice = draw(st.integers(0, 7 if depth else 2))
    if choice <= 1:
        facts = [("a", 0), ("b", 0), ("o", 0), ("l", 1), ("m", 1), ("e", 2)]
        facts += 2 * [(name, DERIVED[name][0]) for name in known if not DERIVED[name][1]]
        text, value = _lookup(draw, *draw(st.sampled_from(facts)), scope)
        return text, lambda *at: value(*at) is not None
    if choice <= 3:
        symbol = draw(st.sampled_from(list(_COMPARISONS)))
        left, right = (_term(draw, known, scope, depth) for _ in "12")
        return f"{left[0]} {symbol} {right[0]}", lambda *at: _both(_COMPARISONS[symbol], left[1](*at), right[1](*at))
    if choice == 4:
        inner = _formula(draw, known, scope, depth - 1)
        return f"{draw(st.sampled_from(['not', 'unless']))} ({inner[0]})", lambda *at: not inner[1](*at)
    if choice <= 6:
        symbol, left, right = (
            draw(st.sampled_from(["&", "|", "=>", "xor"])),
            *(_formula(draw, known, scope, depth - 1) for _ in "12"),
        )
        join = {"&": operator.and_, "|": operator.or_, "=>": operator.le, "xor": operator.ne}[symbol]
        return f"({left[0]} {symbol} {right[0]})", lambda *at: join(bool(left[1](*at)), bool(right[1](*at)))
    name, over, is_all = f"s{len(scope)}", draw(st.sampled_from(_lists(known))), draw(st.booleans())
    inner = _formula(draw, known, [*scope, name], depth - 1)

    def holds(world, values):
        return (all if is_all else any)(inner[1](world, {**values, name: t}) for t in THINGS if world[over][t,])

    return f"{'forall' if is_all else 'exists'} ?{name} ({over}(?{name}) {'=>' if is_all else '&'} {inner[0]})", holds


def _keyed(draw, known, test):
    """The condition, with something that gives ?k its values."""
    ways = [
        ("?k in thing", lambda *_: True),
        ("e(?k, ?k)", lambda world, k: world["e"][k, k]),
        ("l(?i) & e(?i, ?k)", lambda world, k: any(world["l"][i,] and world["e"][i, k] for i in THINGS)),
        ("(m(?k) | l(?k))", lambda world, k: world["m"][k,] or world["l"][k,]),
        *((f"{name}(?k)", lambda world, k, name=name: world[name][k,]) for name in _lists(known)),
    ]
    text, holds = draw(st.sampled_from(ways))
    parts = draw(st.permutations([text, test[0]]))
    return " & ".join(parts), lambda world, values: holds(world, values["k"]) and test[1](world, values)


@st.composite
def policies(draw):
    rules, known, spreads = [], [], draw(st.booleans())
    for name, (arity, kind) in DERIVED.items():
        scope, first = ["k"] * arity, len(rules)
        for _ in range(draw(st.integers(1, 3))):
            test = _formula(draw, known, scope, 2)
            denies = not (name == "r" and spreads) and draw(st.integers(0, 3)) == 3
            gives = None if denies else _term(draw, known, scope, 1) if kind else True
            default = draw(st.integers(0, 3)) == 3
            below = [at for at in range(first, len(rules)) if rules[at].default or not default]
            overrides = [at for at in below if draw(st.booleans())]
            rules.append(Rule(name, _keyed(draw, known, test) if arity else test, gives, default, overrides))
        known.append(name)
    return RandomPolicy(rules, draw(st.sets(st.sampled_from(["v", "u"]))), spreads)


_VALUES = {
    **dict.fromkeys("ab", (0, (True, None))),
    **dict.fromkeys("lm", (1, (True, None))),
    "e": (2, (True, None, None)),
    "n": (0, (0, 1, 2, 3)),
    "mass": (0, (Fraction(1, 2), 1, Fraction(5, 4))),
    "o": (0, (None, 0, 2)),
    "w": (1, (0, 1, 2)),
}


def completed(case, random):
    """Each input's table, with a random value wherever the case has none."""
    return {
        name: {key: case.get(name, {}).get(key, random.choice(values)) for key in product(THINGS, repeat=arity)}
        for name, (arity, values) in _VALUES.items()
    }


@st.composite
def cases(draw):
    """Tables of the inputs, from which some entries of the required ones may be missing."""
    random, share = draw(st.randoms(use_true_random=True)), draw(st.sampled_from([0, 0.3, 0.3, 0.8]))
    case = completed({}, random)
    for name in ("a", "b", "l", "e", "n", "mass", "w"):
        if random.random() < share:
            case[name] = {key: value for key, value in case[name].items() if key and random.random() < 0.5}
    return case


def is_whole(case, name):
    return len(case[name]) == len(THINGS) ** _VALUES[name][0]


def as_facts(case):
    facts = []
    for name, table in case.items():
        is_list = name in "le" and is_whole(case, name)
        facts += [f"complete {name}/{_VALUES[name][0]}"] * is_list
        for key, value in table.items():
            atom = f"{name}({', '.join(key)})" if key else name
            if value is not None:
                facts.append(
                    atom if value is True else f"{atom} = {f'{int(value * 1000)} g' if name == 'mass' else value}"
                )
            elif not (is_list or name in "om"):
                facts.append(f"not {atom}")
    return "".join(f"{fact}. " for fact in facts)
