"""Prints what the Datalog parser read, so that parsing the text gives the same tree."""

import unicodedata
from fractions import Fraction

from ankyra.logic.datalog_terms import is_symbol
from ankyra.logic.printer import quoted, show_value
from ankyra.logic.syntax import (
    FALSE,
    TRUE,
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Between,
    Compare,
    Complete,
    Comprehension,
    Exists,
    Function,
    Implies,
    Or,
    Question,
    Statement,
    Term,
    Truth,
    Unary,
    Unless,
    Variable,
)
from ankyra.logic.values import INFIMUM, SUPREMUM


def show_datalog(tree: Statement | Question) -> str:
    """The tree as Datalog, without a final full stop."""
    match tree:
        case Complete(predicate, arity):
            return f"#defined {predicate}/{arity}"
        case Implies(body, head):
            return f"{'' if head == FALSE else show_datalog(head) + ' '}:- {show_datalog(body)}"
        case Atom(predicate, terms):
            return f"{predicate}({_terms(terms)})" if terms else predicate
        case And(parts):
            return ", ".join(map(show_datalog, parts))
        case Exists(_, body):
            return show_datalog(body)
        case Unless(And((Compare() as first, *rest))):
            links = (f" {link.operator} {_term(link.right)}" for link in rest if isinstance(link, Compare))
            return f"not {show_datalog(first)}{''.join(links)}"
        case Unless(body):
            return f"not {show_datalog(body)}"
        case Truth(value):
            return "#true" if value else "#false"
        case Compare(symbol, left, right):
            return f"{_term(left)} {symbol} {_term(right)}"
        case Between(term, low, high):
            return f"{_term(term)} = {_term(low)}..{_term(high)}"
        case Or((Compare(_, variable, _), *_) as choices):
            pool = "; ".join(_term(choice.right) for choice in choices if isinstance(choice, Compare))
            return f"{_term(variable)} = ({pool})"
    raise TypeError(f"Datalog cannot write {tree!r}")


def _terms(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(_term, terms))


def _term(term: Term) -> str:
    match term:
        case str():
            bare = term in (INFIMUM, SUPREMUM) or (is_symbol(term) and unicodedata.is_normalized("NFC", term))
            return term if bare else quoted(term)
        case Variable(name):
            return "_" if name[1:].isdigit() and name[0] == "_" else name
        case Function(name, arguments):
            return f"{name}({_terms(arguments)})"
        case Unary("abs", operand):
            return f"|{_term(operand)}|"
        case Unary(_, operand):
            return f"-({_term(operand)})"
        case Arithmetic(symbols, operands):
            first, *rest = (f"({_term(part)})" if isinstance(part, Arithmetic) else _term(part) for part in operands)
            return first + "".join(f" {symbol} {part}" for symbol, part in zip(symbols, rest, strict=True))
        case Aggregate(function, parts):
            return f"#{function} {{ {'; '.join(map(_element, parts))} }}"
        case int() | Fraction():
            return show_value(term)
    raise TypeError(f"Datalog cannot write {term!r}")


def _element(part: Comprehension) -> str:
    return _terms(part.terms) + ("" if part.condition == TRUE else f" : {show_datalog(part.condition)}")
