"""Variables that range over everything. Rules let them range over the named things; this says when that is the same.

An unnamed thing behaves like a named one until something tells them apart: arithmetic, an order, `!=` or an absence.
"""

from collections.abc import Iterable, Sequence, Set

from ankyra.logic.conditions import THING, Absent, Body, Fold, Lookup, Relation, Test, mentioned, names, nested
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.rules import Rule
from ankyra.logic.syntax import Aggregate, Arithmetic, Between, Compare, Question, Statement, Unary, Value, Variable
from ankyra.logic.values import order_key
from ankyra.logic.walk import children, constants

RANGES_OVER_NUMBERS = "a variable ranges over everything, numbers included; bind it with a condition"

Columns = set[tuple[Relation, int]]


def named_things(trees: Iterable[Statement | Question]) -> list[Value]:
    """At least one thing exists."""
    return sorted({value for tree in trees for value in constants(tree)}, key=order_key) or ["something"]


def is_order(tree: object) -> bool:
    return isinstance(tree, Compare) and tree.operator not in ("=", "!=")


def require_no_new_values(trees: Iterable[Statement | Question]) -> None:
    """A value that is computed is no named thing. One that is only compared does no harm."""
    pending: list[object] = list(trees)
    while pending:
        tree = pending.pop()
        if isinstance(tree, Arithmetic | Unary | Between | Aggregate):
            raise UnsupportedError(RANGES_OVER_NUMBERS)
        pending += () if is_order(tree) else children(tree)


def universal_columns(rules: Sequence[Rule]) -> Columns:
    """The columns that can hold any thing at all."""
    columns: Columns = {(THING, 0)}
    while True:
        found = {
            (rule.head.relation, column)
            for rule in rules
            if rule.head and (universal := _universal_variables(rule.body, columns))
            for column, term in enumerate(rule.head.terms)
            if isinstance(term, Variable) and term.name in universal
        }
        if found <= columns:
            return columns
        columns |= found


def _universal_variables(body: Body, columns: Columns) -> set[str]:
    def held(conditions: Iterable[object], universally: bool) -> set[str]:
        lookups = (each for each in conditions if isinstance(each, Lookup))
        return names(
            t for it in lookups for c, t in enumerate(it.terms) if ((it.relation, c) in columns) == universally
        )

    limited, everywhere = held(body, False), [condition for condition, _ in nested(body)]
    universal = held(everywhere, True) - limited
    equations = [mentioned(each) for each in everywhere if _compares_by(each, "=")]
    for _ in equations:
        universal |= {name for equated in equations if equated & universal for name in equated - limited}
    return universal


def _compares_by(condition: object, operator: str) -> bool:
    return isinstance(condition, Test) and getattr(condition.formula, "operator", None) == operator


def tells_things_apart(rule: Rule, columns: Columns, settled: Set[Relation]) -> bool:
    """Whether an unnamed thing could matter to the rule. A model need have none, but an absence speaks of all."""
    universal = _universal_variables(rule.body, columns)
    for condition, sealed in nested(rule.body):
        if isinstance(condition, Fold):
            inside = {name for _, body in condition.parts for each in body for name in mentioned(each)}
            if inside & universal:
                return True
        elif isinstance(condition, Test | Absent) and mentioned(condition) & universal:
            if isinstance(condition, Test) and is_order(condition.formula):
                return True
            if not _compares_by(condition, "=") and (sealed or (rule.head and rule.head.relation in settled)):
                return True
    return False
