"""Slow, obvious evaluators that share no code with the product."""

import clingo

from tests.support.programs import PREDICATES, is_variable
from tests.support.translation import COMPARISONS, ON_CONSTANTS

_OPERATORS = {**ON_CONSTANTS, **COMPARISONS}
_FOLDS = {"count": len, "sum": sum, "min": min, "max": max}


def clingo_facts(source):
    """Each predicate's rows in the program's one answer set; None if it has none."""
    control = clingo.Control(logger=lambda *_: None)
    control.add("base", [], source)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        for model in models:
            facts = {}
            for atom in model.symbols(atoms=True):
                name = atom.name if atom.positive else f"-{atom.name}"
                facts.setdefault((name, len(atom.arguments)), set()).add(tuple(map(_value, atom.arguments)))
            return facts
    return None


def _value(symbol):
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    return symbol.string if symbol.type == clingo.SymbolType.String else str(symbol)


def naive_facts(program):
    """Each predicate's rows, with exact arithmetic. A division by zero raises ZeroDivisionError."""
    facts = {name: set() for name in PREDICATES}
    for stratum in range(4):
        while True:
            new = [
                (predicate, tuple(_evaluate(term, binding) for term in terms))
                for (predicate, terms), conditions in program
                if PREDICATES[predicate][1] == stratum
                for binding in _bindings(conditions, facts)
            ]
            if all(row in facts[predicate] for predicate, row in new):
                break
            for predicate, row in new:
                facts[predicate].add(row)
    return facts


def _evaluate(expression, binding):
    if isinstance(expression, tuple):
        symbol, left, right = expression
        return _OPERATORS[symbol](_evaluate(left, binding), _evaluate(right, binding))
    return binding[expression] if is_variable(expression) else expression


def _matches(atom, binding, facts):
    for row in facts[atom[0]]:
        extended = dict(binding)
        pairs = zip(atom[1], row, strict=True)
        if all(t == "_" or (extended.setdefault(t, v) if is_variable(t) else t) == v for t, v in pairs):
            yield extended


def _turn(condition):
    """Atoms first, then the conditions that bind V0, V1 and V2, then tests."""
    if condition[0] in ("define", "aggregate"):
        return condition[1]
    if condition[0] == "either":
        return max([term for atom in condition[1:] for term in atom[1] if str(term)[0] == "V"], default="V0") + "+"
    return "A" if condition[0] == "atom" else "Z"


def _bindings(conditions, facts):
    bindings = [{}]
    for condition in sorted(conditions, key=_turn):
        bindings = [extended for binding in bindings for extended in _meet(condition, binding, facts)]
    return bindings


def _meet(condition, binding, facts):
    match condition:
        case "atom" | "either", *atoms:
            return [extended for atom in atoms for extended in _matches(atom, binding, facts)]
        case "absent", atom:
            return [] if list(_matches(atom, binding, facts)) else [binding]
        case "compare", *expression:
            return [binding] if _evaluate(tuple(expression), binding) else []
        case "define", variable, expression:
            return [{**binding, variable: _evaluate(expression, binding)}]
        case "aggregate", variable, function, terms, atom:
            values = [row[0] for row in {tuple(each[t] for t in terms) for each in _matches(atom, binding, facts)}]
            return [{**binding, variable: _FOLDS[function](values)}] if values or function in ("count", "sum") else []
