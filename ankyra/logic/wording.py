"""Words any statement or question in English, so that a reader can hold it against its quote."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ankyra.logic.printer import show_value
from ankyra.logic.syntax import (
    FALSE,
    TRUE,
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Between,
    Binder,
    Choose,
    Closed,
    Compare,
    Complete,
    Comprehension,
    Distinct,
    Exists,
    Forall,
    Formula,
    Function,
    Iff,
    Implies,
    Modal,
    Not,
    Or,
    Question,
    Sort,
    Statement,
    Term,
    Truth,
    Unary,
    Unknown,
    Unless,
    ValueOf,
    Variable,
    Xor,
)
from ankyra.logic.values import OPPOSITE
from ankyra.logic.walk import free_variables

_AUXILIARIES = frozenset(("is", "are", "was", "were", "can", "may", "must", "shall", "should", "will"))
_PREPOSITIONS = frozenset(("of", "than", "to", "in", "on", "at", "by", "for", "from", "with", "over", "under"))
_THIRD_PERSON = re.compile(r"[a-z]*[^\Wsui]s|has|had")
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")
_COMPARISONS = {
    "=": "equals",
    "!=": "differs from",
    "<": "is less than",
    "<=": "is at most",
    ">": "is greater than",
    ">=": "is at least",
}
_OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "mod": "modulo",
    "\\": "remainder",
    "**": "to the power",
}
_AGGREGATES = {"sum": "the sum of", "min": "the least", "max": "the greatest"}


def in_english(tree: Statement | Question) -> str:
    """A clause with no full stop. Its free variables are read as those of a statement: they range over everything."""
    match tree:
        case Closed(predicate, arity):
            return f"whatever is not derived of {predicate}/{arity} is false"
        case Complete(predicate, arity):
            return f"nothing is missing from {predicate}/{arity}"
        case Sort(name, range() as members):
            return f"a {name} is a whole number from {members.start} to {members.stop - 1}"
        case Sort(name, members):
            return f"a {name} is one of {_listed(map(show_value, members))}"
        case Unknown(name, sorts, sort):
            kind = {"int": "whole number", "real": "number"}.get(sort, sort)
            return f"{name} is an unknown {kind}" + (f" for each {_listed(sorts)}" if sorts else "")
        case ValueOf() | Choose():
            return question_in_english(tree)
    variables = free_variables(tree)
    return (f"for every {_listed(map(term_in_english, variables))}, " if variables else "") + clause(tree)


def question_in_english(question: Question) -> str:
    match question:
        case ValueOf(term):
            return f"what is {term_in_english(term)}?"
        case Choose(options):
            return "which one holds? " + "; ".join(f"{label}: {clause(option)}" for label, option in options)
    variables = free_variables(question)
    opening = f"for which {_listed(map(term_in_english, variables))} " if variables else ""
    return f"{opening}is it true that {clause(question)}?"


def clause(formula: Formula) -> str:
    """The formula as it stands, with nothing said of its free variables."""
    match formula:
        case Atom():
            return _atom(formula, denied=False)
        case Not(Atom() as atom):
            return _atom(atom, denied=True)
        case Not(Compare("=" | "!=" as symbol, left, right)):
            return clause(Compare(OPPOSITE[symbol], left, right))
        case Truth(value):
            return "truth holds" if value else "there is a contradiction"
        case Compare(symbol, left, right):
            return f"{term_in_english(left)} {_COMPARISONS[symbol]} {term_in_english(right)}"
        case Between(term, low, high):
            return f"{term_in_english(term)} is a whole number from {term_in_english(low)} to {term_in_english(high)}"
        case Distinct(members):
            things = (
                _listed(map(term_in_english, members))
                if isinstance(members, tuple)
                else f"the values of {_over(members)}"
            )
            return f"{things} are all different"
        case Not(body):
            return f"it is not true that {_part(body)}"
        case Unless(body):
            return f"nothing shows that {_part(body)}"
        case Modal(mode, body):
            return f"it {mode} be that {_part(body)}"
        case And(parts):
            return " and ".join(map(_part, parts))
        case Or(parts):
            return " or ".join(map(_part, parts))
        case Xor(left, right):
            return f"either {_part(left)} or {_part(right)}, but not both"
        case Iff(left, right):
            return f"{_part(left)} if and only if {_part(right)}"
        case Implies(condition, conclusion):
            if conclusion == FALSE:
                return f"it is never so that {_part(condition)}"
            return f"if {_part(condition, And, Or)}, then {_part(conclusion, And, Or)}"
        case Forall(binders, body):
            return f"for every {_binders(binders)}, {_part(body, Implies, Forall, Exists)}"
        case Exists(binders, body):
            return f"for some {_binders(binders)}, {_part(body, And, Forall, Exists)}"


def _part(formula: Formula, *unbracketed: type) -> str:
    """A clause inside another, bracketed wherever English would leave its reach in doubt."""
    simple = isinstance(formula, (Atom, Truth, Compare, Between, *unbracketed))
    if isinstance(formula, Not | Unless) and isinstance(formula.body, Atom):
        simple = isinstance(formula, Not) and not clause(formula).startswith("it is not true")
    return clause(formula) if simple else f"({clause(formula)})"


@lru_cache(maxsize=1024)
def _words(predicate: str) -> tuple[str, ...]:
    return tuple(word if word.isupper() else word.lower() for word in _WORD_BREAK.split(predicate) if word)


def _atom(atom: Atom, denied: bool) -> str:
    words = _words(atom.predicate)
    terms = [term_in_english(argument) for argument in atom.arguments]
    english = bool(words) and atom.predicate.isascii() and atom.predicate.isidentifier()
    if english and not terms and len(words) == 1 and words[0].endswith("ing"):
        terms = ["it"]
    if english and len(terms) in (1, 2):
        is_verb = words[0] in _AUXILIARIES or _THIRD_PERSON.fullmatch(words[0])
        if not is_verb and (len(terms) == 1 or words[-1] in _PREPOSITIONS):
            words, is_verb = ("is", *words), True
        if is_verb and denied and words[0] in _AUXILIARIES:
            return " ".join([terms[0], words[0], "not", *words[1:], *terms[1:]])
        if is_verb:
            return ("it is not true that " if denied else "") + " ".join([terms[0], *words, *terms[1:]])
    holds = "does not hold" if denied else "holds"
    subjects = f" of ({', '.join(terms)})" if len(terms) > 1 else f" of {terms[0]}" if terms else ""
    return f"{show_value(atom.predicate)} {holds}{subjects}"


def term_in_english(term: Term) -> str:
    match term:
        case Variable(name):
            return name.rstrip("'")
        case Function(name, arguments):
            return f"the {name} of " + (_inner(arguments[0]) if len(arguments) == 1 else _tuple(arguments))
        case Unary(symbol, operand):
            return f"{'minus' if symbol == '-' else 'the absolute value of'} {_inner(operand)}"
        case Arithmetic(symbols, (first, *rest)):
            tail = (f" {_OPERATORS[symbol]} {_inner(operand)}" for symbol, operand in zip(symbols, rest, strict=True))
            return _inner(first) + "".join(tail)
        case Aggregate("count", parts):
            return "the number of " + " or of ".join(_over(part, counted=True) for part in parts)
        case Aggregate(function, parts):
            return f"{_AGGREGATES[function]} " + " and ".join(map(_over, parts))
        case Arithmetic():
            raise TypeError("arithmetic needs operands")
    return show_value(term)


def _inner(term: Term) -> str:
    return (
        f"({term_in_english(term)})"
        if isinstance(term, Function | Unary | Arithmetic | Aggregate)
        else term_in_english(term)
    )


def _tuple(terms: Iterable[Term]) -> str:
    words = list(map(_inner, terms))
    return words[0] if len(words) == 1 else f"({', '.join(words)})"


def _over(part: Comprehension, counted: bool = False) -> str:
    sorts = {binder.variable: f" in {binder.sort}" for binder in part.binders if binder.sort}
    keys = _tuple(dict.fromkeys(part.terms))
    if sorts:
        keys = _binders(part.binders)
    condition = "" if part.condition == TRUE else f" such that ({clause(part.condition)})"
    return (
        f"distinct {keys}{condition}" if counted else f"{_inner(part.terms[0])}, over each distinct {keys}{condition}"
    )


def _binders(binders: tuple[Binder, ...]) -> str:
    return _listed(
        term_in_english(binder.variable) + (f" in {binder.sort}" if binder.sort else "") for binder in binders
    )


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
