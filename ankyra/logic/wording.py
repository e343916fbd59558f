"""Words any statement or question in English, so that a reader can hold it against its quote."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ankyra.logic.printer import COUNT_WORDS, show, show_domain, show_value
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
    Conditional,
    Counted,
    Define,
    Determined,
    Distinct,
    Domain,
    Exists,
    Forall,
    Formula,
    Function,
    Given,
    Iff,
    Implies,
    Member,
    Modal,
    Named,
    Not,
    Or,
    Quantity,
    Question,
    Selection,
    SetOf,
    Solution,
    Solutions,
    Sort,
    Statement,
    Term,
    Truth,
    Tuple,
    Unary,
    Unknown,
    Unless,
    Value,
    ValueOf,
    Variable,
    Within,
    Without,
    Xor,
)
from ankyra.logic.values import OPPOSITE
from ankyra.logic.walk import free_variables

_AUXILIARIES = frozenset(("is", "are", "was", "were", "can", "may", "must", "shall", "should", "will"))
_PREPOSITIONS = frozenset(("of", "than", "to", "in", "on", "at", "by", "for", "from", "with", "over", "under"))
_THIRD_PERSON = re.compile(r"[a-z]*[^\Wsui]s|has|had")
_VOWEL_SOUND = re.compile(r"[aei]|o(?!ne)|u(?![nst][aeiou])|hour", re.IGNORECASE)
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
    "^": "to the power",
}
_UNARY = {
    "-": "minus {}",
    "abs": "the absolute value of {}",
    "floor": "{} rounded down",
    "ceil": "{} rounded up",
    "round": "{} rounded to the nearest whole number",
    "least": "the least that {} can be",
    "greatest": "the greatest that {} can be",
}
HAS_A_VALUE = " has a value"
_KINDS = {"int": "whole number", "real": "number"}
_AGGREGATES = {"sum": "the sum of", "min": "the least", "max": "the greatest"}


class Phrase(str):
    """Words that stand in a tree for the name of an atom or a term, and say it whole."""


def in_english(tree: Statement | Question) -> str:
    """A clause with no full stop. Its free variables are read as those of a statement: they range over everything."""
    match tree:
        case Closed(predicate, arity):
            return f"whatever is not derived of {predicate}/{arity} is false"
        case Complete(predicate, arity):
            return f"nothing is missing from {predicate}/{arity}"
        case Sort(name, members, parent):
            return f"{_a(name)} is {'' if parent is None else f'{_a(parent)}, and '}{_one_of(members)}"
        case Define(name, binders, body):
            short = show(Function(name, tuple(binder.variable for binder in binders)) if binders else name)
            return f"{short} stands for: {_either(body)}"
        case Named(name, body):
            return f"rule {name}: {in_english(body)}"
        case Unknown(name, sorts, sort):
            kind = _KINDS.get(sort, sort)
            return f"{name} is an unknown {kind}" + (f" for each {listed(sorts)}" if sorts else "")
        case ValueOf() | Choose():
            return question_in_english(tree)
    variables = free_variables(tree)
    return (f"for every {listed(map(term_in_english, variables))}, " if variables else "") + clause(tree)


def question_in_english(question: Question) -> str:
    match question:
        case ValueOf(term):
            return f"what is {term_in_english(term)}?"
        case Choose(options):
            return "which one holds? " + "; ".join(f"{label}: {clause(option)}" for label, option in options)
    variables = free_variables(question)
    opening = f"for which {listed(map(term_in_english, variables))} " if variables else ""
    return f"{opening}is it true that {clause(question)}?"


def clause(formula: Formula) -> str:
    """The formula as it stands, with nothing said of its free variables."""
    match formula:
        case Atom(Phrase() as words):
            return words
        case Not(Atom(Phrase() as words)) if words.endswith(HAS_A_VALUE):
            return f"{words.removesuffix(HAS_A_VALUE)} has no value"
        case Not(Atom(Phrase() as words)):
            return f"it is not true that {words}"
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
        case Within(term, sort):
            return f"{term_in_english(term)} is {_one_of(sort)}"
        case Member(term, SetOf((only,))):
            return f"{term_in_english(term)} is {term_in_english(only)}"
        case Member(term, collection):
            return f"{term_in_english(term)} is in {term_in_english(collection)}"
        case Determined(terms):
            return f"all solutions agree on {listed(map(term_in_english, terms))}"
        case Given() | Without():
            return _scope(formula)
        case Counted(operator, number, binders, body):
            return f"for {COUNT_WORDS[operator]} {number} {_binders(binders)}, {_part(body, And)}"
        case Distinct(members):
            things = (
                listed(map(term_in_english, members))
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


def _either(tree: Formula | Term) -> str:
    return clause(tree) if isinstance(tree, Formula) else term_in_english(tree)


def _scope(tree: Given | Without) -> str:
    if isinstance(tree, Given):
        return f"given that {_part(tree.condition)}, ({_either(tree.body)})"
    return f"without the rule {listed(tree.rules)}, ({_either(tree.body)})"


def _a(noun: str) -> str:
    return f"an {noun}" if _VOWEL_SOUND.match(noun) else f"a {noun}"


def _one_of(domain: Domain) -> str:
    if isinstance(domain, range):
        return f"a whole number from {domain.start} to {domain.stop - 1}"
    if isinstance(domain, str):
        return _a(_KINDS.get(domain, domain))
    return f"one of {listed(map(show_value, domain))}"


def _part(formula: Formula, *unbracketed: type) -> str:
    """A clause inside another, bracketed wherever English would leave its reach in doubt."""
    simple = isinstance(formula, (Atom, Truth, Compare, Between, Within, Member, *unbracketed))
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
        case Function(Phrase() as words):
            return words
        case Quantity(amount, unit):
            return f"{show_value(amount)} {unit}"
        case Variable(name):
            return name.rstrip("'")
        case Function(name, arguments):
            return f"the {name} of " + (_inner(arguments[0]) if len(arguments) == 1 else _tuple(arguments))
        case Unary(symbol, operand):
            return _UNARY[symbol].format(_inner(operand))
        case Arithmetic(("round",), (number, places)):
            return f"{_inner(number)} rounded to {_inner(places)} places"
        case Arithmetic(("min" | "max" as name, *_), operands):
            return f"{_AGGREGATES[name]} of {listed(map(_inner, operands))}"
        case Conditional(condition, then, otherwise):
            return f"{_inner(then)} if {_part(condition)}, else {_inner(otherwise)}"
        case Tuple(items):
            return _tuple(items)
        case SetOf(items):
            return f"{{{', '.join(map(term_in_english, items))}}}"
        case Selection(binders, condition):
            return f"the set of each {_binders(binders)} such that ({clause(condition)})"
        case Solution(terms):
            return f"the one solution for {listed(map(_inner, terms))}"
        case Solutions(terms):
            return f"the number of solutions for {listed(map(_inner, terms))}"
        case Given() | Without():
            return _scope(term)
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
    is_simple = (
        isinstance(term, Value | Variable | Quantity | Tuple | SetOf) or type(getattr(term, "name", 0)) is Phrase
    )
    return term_in_english(term) if is_simple else f"({term_in_english(term)})"


def _tuple(terms: Iterable[Term]) -> str:
    words = list(map(_inner, terms))
    return words[0] if len(words) == 1 else f"({', '.join(words)})"


def _over(part: Comprehension, counted: bool = False) -> str:
    keys = _tuple(dict.fromkeys(part.terms))
    if any(binder.sort is not None for binder in part.binders):
        keys = _binders(part.binders)
    condition = "" if part.condition == TRUE else f" such that ({clause(part.condition)})"
    return (
        f"distinct {keys}{condition}" if counted else f"{_inner(part.terms[0])}, over each distinct {keys}{condition}"
    )


def _binders(binders: tuple[Binder, ...]) -> str:
    return listed(
        term_in_english(b.variable) + ("" if b.sort is None else f" in {show_domain(b.sort)}") for b in binders
    )


def listed(words: Iterable[str], joint: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last
