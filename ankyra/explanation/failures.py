"""Finds where a policy's rule fails, and with what values."""

from collections.abc import Mapping, Sequence
from typing import Any

from ankyra.kernel.policy.judging import Bindings, Judge
from ankyra.logic import syntax as s
from ankyra.logic.policy.conditions import Condition
from ankyra.logic.policy.kinds import Kind
from ankyra.logic.printer import show
from ankyra.logic.walk import free_names, substitute


def stumbling_block(
    judge: Judge, conditions: Sequence[Condition], given: Bindings
) -> tuple[Condition | None, Bindings, bool]:
    """The first condition that nothing meets, or else the first that is in doubt; the values by then; and which."""
    reached, doubted = [(given, frozenset[Any]())], None
    for condition in conditions:
        agreed = {name: value for name, value in reached[0][0].items() if all(b.get(name) == value for b, _ in reached)}
        reached = [
            found for bindings, doubt in reached for found in judge.solutions(condition.formula, bindings, doubt)
        ]
        if not reached:
            return condition, agreed, True
        if not doubted and all(doubt for _, doubt in reached):
            doubted = condition, agreed, False
    return doubted or (None, given, False)


def compared(judge: Judge, condition: Condition, bindings: Bindings) -> str:
    formula, kind = condition.formula, condition.kind
    if (
        type(formula) is not s.Compare
        or kind is None
        or kind.base == "name"
        or not free_names(formula) <= bindings.keys()
    ):
        return ""
    values = [judge.value(side, bindings) for side in (formula.left, formula.right)]
    if not all(isinstance(value, s.Value) for value in values):
        return ""
    return f" (it compares {show(kind.written(values[0]))} with {show(kind.written(values[1]))})"


def filled(tree: Any, bindings: Bindings, kinds: Mapping[str, Kind]) -> Any:
    return substitute(
        tree, {n: kinds[n].written(v) for n, v in bindings.items() if isinstance(v, s.Value) and n in kinds}
    )
