"""Answers a question with another solver, in the words of `tests.support.outcomes`."""

from itertools import product

from ankyra.logic import syntax as s
from ankyra.logic.parser import parse_question, parse_theory
from ankyra.logic.walk import constants, free_variables, rebuild, subtrees
from tests.support.translation import NUMBER, Open, Tally, Translation

_ON_WHOLE_SOLUTIONS = {"determined": s.Determined, "solutions": s.Solutions, "solution": s.Solution}


class UndecidedError(Exception):
    """The other solver gave up."""


def ask_peer(theory, query, make_backend):
    """From the text to the outcome, on one solver. `make_backend` is given the statements and the question."""
    statements, question = [premise.statement for premise in parse_theory(theory).premises], parse_question(query)
    question = as_asked(question, statements)
    backend = make_backend([*statements, question])
    translation = Translation(statements, backend)
    if not backend.possible(True):
        return "inconsistent"
    match question:
        case s.Choose(options):
            holding = [label for label, option in options if _follows(translation, option, {})]
            return holding[0] if len(holding) == 1 else "ambiguous"
        case s.ValueOf(s.Unary("least" | "greatest" as which, term)):
            return _extreme(translation, which, term)
        case s.ValueOf(term):
            return _value(translation, term)
    if asked := [variable.name for variable in free_variables(question)]:
        named = dict.fromkeys(value for tree in (*statements, question) for value in constants(tree))
        named = [value for value in named if value not in translation.unknowns and value not in translation.definitions]
        scopes = [dict(zip(asked, row, strict=True)) for row in product(named, repeat=len(asked))]
        return [scope for scope in scopes if _follows(translation, question, scope)]
    built = translation.formula(question, {})
    if not translation.possible(translation.negation(built)):
        return "yes"
    return "independent" if translation.possible(built) else "no"


def comparable(outcome):
    """Bindings have no order, and it is only a closed world that makes their list empty rather than open.

    A solution's table becomes its values.
    """
    if not isinstance(outcome, list):
        return outcome
    if outcome and outcome[0].keys() == {"unknown", "value"}:
        return tuple(row["value"] for row in outcome)
    return {frozenset((name.lstrip("?"), value) for name, value in row.items()) for row in outcome} or "independent"


def as_asked(question, statements):
    """The parser reads any name with arguments as an atom or a function term. Some of them mean more."""
    unknowns = {statement.name for statement in statements if type(statement) is s.Unknown}

    def meant(tree):
        match rebuild(tree, meant):
            case s.Atom("least" | "greatest" as which, (term,)):
                return s.Unary(which, term)
            case s.Atom(name, terms) | s.Function(name, terms) if name in _ON_WHOLE_SOLUTIONS:
                return _ON_WHOLE_SOLUTIONS[name](terms)
            case s.Atom(name, terms) if name in unknowns:
                return s.Function(name, terms)
            case other:
                return other

    found = body = meant(question)
    while isinstance(body, s.Given | s.Without):
        body = body.body
    return found if isinstance(body, s.Question) else s.ValueOf(found)


def is_first_order(trees):
    """Whether anything ranges over things at large, or may be any of them."""
    declared = {tree.name for tree in trees if type(tree) in (s.Unknown, s.Define)}
    for tree in trees:
        if type(tree) is s.Unknown and tree.sort == "thing":
            return True
        for part in subtrees(tree):
            kind = type(part)
            if (
                (kind is s.Variable and part.name[0] == "?")
                or (kind is s.Function and part.name not in declared)
                or (kind in (s.Forall, s.Exists, s.Counted) and any(b.sort in (None, "thing") for b in part.binders))
            ):
                return True
    return False


def _follows(translation, formula, scope):
    return not translation.possible(translation.negation(translation.formula(formula, scope)))


def _value(translation, term):
    needs = []
    value = translation.term(term, {}, needs)
    if translation.possible(translation.negation(translation.all(needs))):
        return "independent"
    if type(value) not in (Open, Tally):
        return value
    named = type(value) is Open and value.kind != NUMBER
    found = translation.backend.value(value.expression if named else translation.number(value))
    found = value.kind[found] if named else found
    return "independent" if translation.possible(translation.compare("!=", value, found)) else found


def _extreme(translation, which, term):
    """None where the term has no bound, or never reaches it."""
    number = translation.number(translation.term(term, {}, []))
    return number if isinstance(number, s.Value) else translation.backend.extreme(which, number)
