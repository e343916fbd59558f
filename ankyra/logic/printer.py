"""Prints the notation, so that parsing the text gives the same tree."""

import json
import unicodedata
from datetime import date
from fractions import Fraction

from ankyra.logic.conditions import ground_literal
from ankyra.logic.operators import (
    AND,
    COMPARISON,
    COUNTS,
    IFF,
    IMPLIES,
    OPERATIONS,
    OR,
    POWER,
    PRECEDENCE,
    PRODUCT,
    SCOPE,
    SUM,
    UNARY,
    is_name,
    is_unit_word,
)
from ankyra.logic.syntax import (
    TRUE,
    Aggregate,
    And,
    Arithmetic,
    Atom,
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
from ankyra.logic.values import decimal_places
from ankyra.logic.walk import BINDING, subtrees

_TIGHTEST = POWER + 1
_BUILT_IN = OPERATIONS | {"distinct"}
COUNT_WORDS = {operator: words for words, operator in COUNTS.items()}


def show(tree: Statement | Question | Term) -> str:
    """The tree in the notation, without a final full stop."""
    if type(tree) is Atom and tree.predicate not in ("distinct", "abs") and (fact := ground_literal(tree)) and fact[1]:
        return f"{show_value(tree.predicate)}({', '.join(map(show_value, fact[1]))})"
    match tree:
        case Closed(predicate, arity) | Complete(predicate, arity):
            return f"{'closed' if isinstance(tree, Closed) else 'complete'} {show_value(predicate)}/{arity}"
        case Sort(name, members, parent):
            within = "" if parent is None else f" in {show_value(parent)}"
            return f"sort {show_value(name)}{within} = {show_domain(members)}"
        case Unknown(name, sorts, sort):
            arguments = f"({', '.join(map(show_value, sorts))})" if sorts else ""
            return f"var {show_value(name)}{arguments} in {show_value(sort)}"
    binding = (part for part in subtrees(tree) if isinstance(part, BINDING))
    return _Printer({binder.variable.name for part in binding for binder in part.binders}).text(tree, SCOPE)


def show_domain(domain: Domain) -> str:
    if isinstance(domain, range):
        return f"{domain.start}..{domain.stop - 1}"
    return show_value(domain) if isinstance(domain, str) else f"{{{', '.join(map(show_value, domain))}}}"


def show_value(value: Value) -> str:
    if isinstance(value, str):
        return value if is_name(value) and unicodedata.is_normalized("NFC", value) else quoted(value)
    if type(value) is Fraction and (places := decimal_places(value)) is not None:
        whole, rest = divmod(int(abs(value) * 10**places), 10**places)
        return f"{'-' if value < 0 else ''}{whole}.{rest:0{places}d}"
    return value.isoformat() if isinstance(value, date) else str(value)


def show_unit(unit: str) -> str:
    words = [part.partition("^")[0] for part in unit.split("/")]
    return unit if all(word.isidentifier() and is_unit_word(word) for word in words) else quoted(unit)


def quoted(text: str) -> str:
    # The parser normalises its input, so any other form has to travel as escapes.
    return json.dumps(text, ensure_ascii=not (text.isprintable() and unicodedata.is_normalized("NFC", text)))


class _Printer:
    def __init__(self, bound_names: set[str]) -> None:
        self._bound_names = bound_names

    def text(self, tree: object, loosest: int) -> str:
        level, text = self._spell(tree)
        return text if level >= loosest else f"({text})"

    def _name(self, name: str) -> str:
        return quoted(name) if name in self._bound_names else show_value(name)

    def _list(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(self.text(term, SUM) for term in terms)

    def _spell(self, tree: object) -> tuple[int, str]:
        """The text, and how tightly it holds together."""
        match tree:
            case str():
                return _TIGHTEST, self._name(tree)
            case int() | Fraction() | date():
                text = show_value(tree)
                return PRODUCT if "/" in text else UNARY if text[0] == "-" else _TIGHTEST, text
            case Variable(name):
                return _TIGHTEST, name
            case Quantity(amount, unit):
                return UNARY if amount < 0 else _TIGHTEST, f"{show_value(amount)} {show_unit(unit)}"
            case Atom(name, ()):
                return _TIGHTEST, self._name(name)
            case Atom(name, terms) | Function(name, terms):
                built_in = name in (_BUILT_IN if isinstance(tree, Function) else ("distinct", "abs"))
                return _TIGHTEST, f"{quoted(name) if built_in else show_value(name)}({self._list(terms)})"
            case Unary(name, operand) if name != "-":
                return _TIGHTEST, f"{name}({self.text(operand, SUM)})"
            case Arithmetic((name, *_), operands) if name in OPERATIONS:
                return _TIGHTEST, f"{name}({self._list(operands)})"
            case Arithmetic(("^",), (base, exponent)):
                return POWER, f"{self.text(base, _TIGHTEST)} ^ {self.text(exponent, UNARY)}"
            case Conditional(condition, then, otherwise):
                branches = f"then {self.text(then, SUM)} else {self.text(otherwise, SUM)}"
                return _TIGHTEST, f"(if {self.text(condition, IFF)} {branches})"
            case Tuple(items):
                return _TIGHTEST, f"({self._list(items)})"
            case SetOf(items):
                return _TIGHTEST, f"{{{self._list(items)}}}"
            case Selection(binders, condition):
                return _TIGHTEST, f"{{{self._binders(binders)} if {self.text(condition, IFF)}}}"
            case Determined(terms) | Solutions(terms) | Solution(terms):
                return _TIGHTEST, f"{type(tree).__name__.lower()}({self._list(terms)})"
            case Within(term, sort):
                return COMPARISON, f"{self.text(term, SUM)} in {show_domain(sort)}"
            case Member(term, collection):
                return COMPARISON, f"{self.text(term, SUM)} in {self.text(collection, SUM)}"
            case Given(body, condition):
                return SCOPE, f"{self.text(body, SCOPE)} given {self.text(condition, IFF)}"
            case Without(body, rules):
                return SCOPE, f"{self.text(body, SCOPE)} without {', '.join(map(show_value, rules))}"
            case Define(name, binders, body):
                parameters = f"({self._binders(binders)})" if binders else ""
                return SCOPE, f"define {show_value(name)}{parameters} := {self.text(body, IFF)}"
            case Named(name, body):
                return SCOPE, f"rule {show_value(name)}: {self.text(body, IFF)}"
            case Unary(_, operand):
                # `-3` is a constant, so a negated 3 keeps its brackets.
                return UNARY, "-" + self.text(operand, _TIGHTEST + isinstance(operand, int | Fraction | date))
            case Arithmetic(symbols, (first, *rest)):
                level = PRECEDENCE[symbols[0]]
                tail = (f" {symbol} {self.text(term, level + 1)}" for symbol, term in zip(symbols, rest, strict=True))
                return level, self.text(first, level + 1) + "".join(tail)
            case Aggregate(name, (part,)):
                return _TIGHTEST, f"{name}({self._comprehension(part)})"
            case Distinct(members):
                inside = self._list(members) if isinstance(members, tuple) else self._comprehension(members)
                return _TIGHTEST, f"distinct({inside})"
            case Truth(value):
                return _TIGHTEST, "true" if value else "false"
            case Compare(symbol, left, right):
                return COMPARISON, f"{self.text(left, SUM)} {symbol} {self.text(right, SUM)}"
            case Not(body) | Unless(body) | Modal(_, body):
                word = tree.mode if isinstance(tree, Modal) else "not" if isinstance(tree, Not) else "unless"
                return COMPARISON, f"{word} {self.text(body, COMPARISON)}"
            case Forall(binders, body) | Exists(binders, body) | Counted(_, _, binders, body):
                quantifier = "forall" if isinstance(tree, Forall) else "exists"
                if isinstance(tree, Counted):
                    quantifier += f" {COUNT_WORDS[tree.operator]} {tree.number}"
                bare = isinstance(body, Atom | Not | Forall | Exists)
                return (
                    COMPARISON,
                    f"{quantifier} {self._binders(binders)} {self.text(body, COMPARISON if bare else _TIGHTEST + 1)}",
                )
            case And(parts):
                return AND, " & ".join(self.text(part, COMPARISON) for part in parts)
            case Or(parts):
                return OR, " | ".join(self.text(part, AND) for part in parts)
            case Xor(left, right):
                return OR, f"{self.text(left, AND)} xor {self.text(right, AND)}"
            case Implies(condition, conclusion):
                return IMPLIES, f"{self.text(condition, OR)} => {self.text(conclusion, IMPLIES)}"
            case Iff(left, right):
                return IFF, f"{self.text(left, IMPLIES)} <=> {self.text(right, IMPLIES)}"
            case ValueOf(term):
                return self._spell(term)
            case Choose(options):
                listed = ", ".join(f"{label}: {self.text(option, SCOPE)}" for label, option in options)
                return _TIGHTEST, f"choose {{{listed}}}"
        raise TypeError(f"the notation cannot write {tree!r}")

    def _comprehension(self, part: Comprehension) -> str:
        condition = "" if part.condition == TRUE else f" if {self.text(part.condition, IFF)}"
        return f"{self.text(part.terms[0], SUM)} for {self._binders(part.binders)}{condition}"

    def _binders(self, binders: tuple[Binder, ...]) -> str:
        def domain(sort: Domain) -> str:
            return f"{{{self._list(sort)}}}" if isinstance(sort, tuple) else show_domain(sort)

        return ", ".join(b.variable.name + ("" if b.sort is None else f" in {domain(b.sort)}") for b in binders)
