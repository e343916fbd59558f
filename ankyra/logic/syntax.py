"""The syntax tree that every logic, engine and the kernel share.

A constant is its own value, so a ground atom such as `Atom("age", ("ann", 40))` is also the fact it states.
Nodes are never changed once built; they are not frozen only because frozen dataclasses are slow to build.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Literal, TypeAlias, TypeVar, dataclass_transform

_Node = TypeVar("_Node")


@dataclass_transform(frozen_default=True)
def node(cls: type[_Node]) -> type[_Node]:
    return dataclass(slots=True, unsafe_hash=True)(cls)


Syntax: TypeAlias = Literal["ank", "datalog"]

# Terms. A whole number is always an int, never a Fraction; a name is a str, without quotes.

Value: TypeAlias = str | int | Fraction | date


@node
class Variable:
    """The name is as written: `?x`, a quantifier's `x`, or Datalog's `X`."""

    name: str


@node
class Quantity:
    """In a policy: a number with its unit, such as `15 mg/kg`."""

    amount: int | Fraction
    unit: str


@node
class Function:
    """A function term or an applied `var`. A `var` with no arguments is a plain name."""

    name: str
    arguments: tuple[Term, ...]


@node
class Unary:
    """The operator is `-`, `abs`, `floor`, `ceil` or `round`; in a question also `least` or `greatest`."""

    operator: str
    operand: Term


@node
class Arithmetic:
    """Operators of one precedence, applied left to right.

    They are `+ -`, or `* / mod`, or one of `^`, `min`, `max` and `round` (to so many places).
    Datalog adds `\\` and `**`.
    """

    operators: tuple[str, ...]
    operands: tuple[Term, ...]


@node
class Conditional:
    condition: Formula
    then: Term
    otherwise: Term


# A sort's name, or its members written in place.
Domain: TypeAlias = str | tuple[Value, ...] | range


@node
class Binder:
    variable: Variable
    sort: Domain | None = None


@node
class Comprehension:
    """The distinct tuples of `terms` over the bindings that meet the condition.

    In the notation, the terms are the aggregated term and then the `for` variables.
    """

    terms: tuple[Term, ...]
    binders: tuple[Binder, ...]
    condition: Formula


@node
class Aggregate:
    """Folds the first term of each tuple in the union of the parts. Only Datalog writes several parts."""

    function: Literal["count", "sum", "min", "max"]
    parts: tuple[Comprehension, ...]


@node
class Tuple:
    items: tuple[Term, ...]


@node
class SetOf:
    items: tuple[Term, ...]


@node
class Selection:
    """`{x in s if F}`. It has one binder."""

    binders: tuple[Binder, ...]
    condition: Formula


@node
class Solutions:
    """In a question: how many different ways the terms can be. A bare name stands for all its values."""

    terms: tuple[Term, ...]


@node
class Solution:
    """Asks for the one solution as a table. The terms are read as in `Solutions`."""

    terms: tuple[Term, ...]


@node
class Given:
    """In a question: the body, a formula or a term, with the condition as one more premise."""

    body: Formula | Term
    condition: Formula


@node
class Without:
    """In a question: the body, a formula or a term, with these named rules left out."""

    body: Formula | Term
    rules: tuple[str, ...]


Term: TypeAlias = (
    Value
    | Variable
    | Quantity
    | Function
    | Unary
    | Arithmetic
    | Aggregate
    | Conditional
    | Tuple
    | SetOf
    | Selection
    | Solutions
    | Solution
    | Given
    | Without
)

# Formulas. A variable that nothing binds ranges over everything in a statement, and is asked for in a question.


@node
class Truth:
    value: bool


@node
class Atom:
    predicate: str
    arguments: tuple[Term, ...] = ()


@node
class Compare:
    """The operator is one of `= != < <= > >=`."""

    operator: str
    left: Term
    right: Term


@node
class Between:
    """Datalog's `X = low..high`."""

    term: Term
    low: Term
    high: Term


@node
class Within:
    """`t in s` or `t in 1..5`."""

    term: Term
    sort: str | range


@node
class Member:
    term: Term
    collection: SetOf | Selection


@node
class Distinct:
    """`distinct(a, b, c)`, or `distinct(t for x in s)` as a single comprehension."""

    members: tuple[Term, ...] | Comprehension


@node
class Not:
    body: Formula


@node
class Unless:
    body: Formula


@node
class And:
    parts: tuple[Formula, ...]


@node
class Or:
    parts: tuple[Formula, ...]


@node
class Xor:
    left: Formula
    right: Formula


@node
class Implies:
    condition: Formula
    conclusion: Formula


@node
class Iff:
    left: Formula
    right: Formula


@node
class Forall:
    binders: tuple[Binder, ...]
    body: Formula


@node
class Exists:
    binders: tuple[Binder, ...]
    body: Formula


@node
class Counted:
    """`exists at least 2 x F`. The operator is one of `>= <= =`."""

    operator: str
    number: int
    binders: tuple[Binder, ...]
    body: Formula


@node
class Determined:
    """In a question: all solutions agree on the terms, which are read as in `Solutions`."""

    terms: tuple[Term, ...]


@node
class Modal:
    """`could F` or `must F`, in a question only."""

    mode: Literal["could", "must"]
    body: Formula


Formula: TypeAlias = (
    Truth
    | Atom
    | Compare
    | Between
    | Distinct
    | Not
    | Unless
    | And
    | Or
    | Xor
    | Implies
    | Iff
    | Forall
    | Exists
    | Modal
    | Within
    | Member
    | Counted
    | Determined
    | Given
    | Without
)

TRUE = Truth(True)
FALSE = Truth(False)

# Declarations.


@node
class Closed:
    """`closed p/1`: what is not derived of the predicate is false."""

    predicate: str
    arity: int


@node
class Complete:
    """`complete p/1`: nothing is missing from the predicate, so `unless` and aggregates may rely on it."""

    predicate: str
    arity: int


@node
class Sort:
    name: str
    members: tuple[Value, ...] | range
    parent: str | None = None


@node
class Unknown:
    """`var name(argument sorts) in sort`, where the sort may be `int`, `real` or `thing`."""

    name: str
    argument_sorts: tuple[str, ...]
    sort: str


@node
class Define:
    """An abbreviation. A body that is a name or a function term is an atom wherever a formula is wanted."""

    name: str
    binders: tuple[Binder, ...]
    body: Formula | Term


@node
class Named:
    """`rule r: F`. It states the formula, and its name stands for it."""

    name: str
    body: Formula


Declaration: TypeAlias = Closed | Complete | Sort | Unknown | Define
Statement: TypeAlias = Formula | Declaration | Named

# Questions.


@node
class ValueOf:
    term: Term


@node
class Choose:
    options: tuple[tuple[str, Formula], ...]


Question: TypeAlias = Formula | ValueOf | Choose


def conjoin(*parts: Formula) -> Formula:
    return TRUE if not parts else parts[0] if len(parts) == 1 else And(parts)


def disjoin(*parts: Formula) -> Formula:
    return FALSE if not parts else parts[0] if len(parts) == 1 else Or(parts)


def negate(formula: Formula) -> Formula:
    return formula.body if isinstance(formula, Not) else Not(formula)


def unscoped(tree: object) -> object:
    """What stands under any `given` and `without`."""
    while isinstance(tree, Given | Without):
        tree = tree.body
    return tree
