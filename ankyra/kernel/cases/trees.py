"""A node as a syntax tree, which reads back as that node."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ankyra.kernel.cases.nodes import Ground, Node
from ankyra.logic import syntax as s
from ankyra.logic.core.terms import WITNESS
from ankyra.logic.errors import ProofError
from ankyra.logic.walk import substitute, subtrees

_Writer = Callable[[Any], Any]


def substituted(tree: Any, bindings: Mapping[str, Ground], written: _Writer) -> Any:
    if Node in map(type, bindings.values()):
        bound = (binder.variable.name for part in subtrees(tree) for binder in getattr(part, "binders", ()))
        if any(map(WITNESS.fullmatch, bound)):
            raise ProofError("a quantifier binds the name of a witness")
    return substitute(tree, {name: written(value) for name, value in bindings.items()})


def tree_of(node: Node, written: _Writer) -> Any:
    """`written` gives the trees of its parts."""
    if node.origin:
        return substituted(*node.origin, written)
    if node.op == "not" and node.args[0].op in ("=", "<="):
        left, right = map(written, node.args[0].args)
        return s.Compare("!=", left, right) if node.args[0].op == "=" else s.Compare("<", right, left)
    args = tuple(map(written, node.args))
    match node.op:
        case "atom":
            return s.Atom(node.name, args)
        case "call":
            return s.Function(node.name, args) if args else node.name
        case "witness":
            return s.Variable(node.name)
        case "=" | "<=":
            return s.Compare(node.op, *args)
        case "and" | "or" | "distinct":
            return {"and": s.And, "or": s.Or, "distinct": s.Distinct}[node.op](args)
        case "not" | "iff" | "if":
            return {"not": s.Not, "iff": s.Iff, "if": s.Conditional}[node.op](*args)
        case "sum":
            return _written_sum(args, *node.name)
    return s.Arithmetic((node.op,) * (len(args) - 1), args) if args[1:] else s.Unary(node.op, args[0])


def _written_sum(parts: Sequence[Any], constant: Any, factors: Sequence[Any]) -> s.Term:
    signed = [
        (k > 0, part if abs(k) == 1 else s.Arithmetic(("*",), (abs(k), part)))
        for part, k in zip(parts, factors, strict=True)
    ]
    signed += [(constant > 0, abs(constant))] if constant else []
    (positive, first), *rest = sorted(signed, key=lambda each: not each[0])
    first = first if positive else s.Unary("-", first)
    return (
        s.Arithmetic(tuple("+" if sign else "-" for sign, _ in rest), (first, *(t for _, t in rest))) if rest else first
    )
