"""Walking and rewriting syntax trees."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from ankyra.logic.syntax import (
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Between,
    Binder,
    Choose,
    Compare,
    Comprehension,
    Conditional,
    Counted,
    Define,
    Determined,
    Distinct,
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
    Selection,
    SetOf,
    Solution,
    Solutions,
    Term,
    Tuple,
    Unary,
    Unless,
    Value,
    ValueOf,
    Variable,
    Within,
    Without,
    Xor,
)

Tree = TypeVar("Tree")

# The fields that hold subtrees, each a single tree or a tuple of them.
_BRANCHES: dict[type, tuple[str, ...]] = {
    Atom: ("arguments",),
    Function: ("arguments",),
    Unary: ("operand",),
    Arithmetic: ("operands",),
    Comprehension: ("terms", "condition"),
    Aggregate: ("parts",),
    Compare: ("left", "right"),
    Between: ("term", "low", "high"),
    Distinct: ("members",),
    And: ("parts",),
    Or: ("parts",),
    Xor: ("left", "right"),
    Iff: ("left", "right"),
    Implies: ("condition", "conclusion"),
    ValueOf: ("term",),
    Choose: ("options",),
    Conditional: ("condition", "then", "otherwise"),
    Selection: ("condition",),
    Within: ("term",),
    Member: ("term", "collection"),
    Given: ("body", "condition"),
    **dict.fromkeys((Tuple, SetOf), ("items",)),
    **dict.fromkeys((Determined, Solutions, Solution), ("terms",)),
    **dict.fromkeys((Not, Unless, Modal, Forall, Exists, Counted, Define, Named, Without), ("body",)),
}
_FIELDS = {kind: [(field, field in branches) for field in kind.__match_args__] for kind, branches in _BRANCHES.items()}  # type: ignore[attr-defined]
BINDING = (Forall, Exists, Comprehension, Counted, Selection, Define)


def children(tree: object) -> list[Any]:
    if type(tree) is Choose:
        return [option for _, option in tree.options]
    found: list[Any] = []
    for field in _BRANCHES.get(type(tree), ()):
        branch = getattr(tree, field)
        if type(branch) is tuple:
            found += branch
        else:
            found.append(branch)
    return found


def subtrees(tree: object) -> Iterator[Any]:
    """The tree and every formula and term within it, in the order written."""
    pending: list[Any] = [tree]
    while pending:
        current = pending.pop()
        yield current
        kind = type(current)
        if kind is Atom or kind is Function:
            pending += current.arguments[::-1]
        elif kind is Compare:
            pending += (current.right, current.left)
        elif kind in _BRANCHES:
            pending += children(current)[::-1]


def atoms(tree: object) -> list[Atom]:
    return [part for part in subtrees(tree) if type(part) is Atom]


def constants(tree: object) -> list[Value]:
    return [part for part in subtrees(tree) if isinstance(part, Value)]


def free_variables(tree: object) -> list[Variable]:
    """The variables that nothing in the tree binds, once each, in the order written."""
    found: dict[str, Variable] = {}
    _find_free((tree,), frozenset(), found)
    return list(found.values())


def _find_free(trees: Iterable[Any], bound: frozenset[str], found: dict[str, Variable]) -> None:
    for tree in trees:
        kind = type(tree)
        if kind is Variable:
            if tree.name not in bound:
                found[tree.name] = tree
        elif kind is Atom:
            _find_free(tree.arguments, bound, found)
        elif kind in BINDING:
            _find_free(children(tree), bound.union([binder.variable.name for binder in tree.binders]), found)
        elif kind in _BRANCHES:
            _find_free(children(tree), bound, found)


def free_names(tree: object) -> frozenset[str]:
    return frozenset(variable.name for variable in free_variables(tree))


def rebuild(tree: Tree, change: Callable[[Any], Any]) -> Tree:
    """A copy of the node, with `change` applied to each of its children."""
    if isinstance(tree, Choose):
        return cast(Tree, Choose(tuple((label, change(option)) for label, option in tree.options)))
    parts = []
    for field, is_branch in _FIELDS.get(type(tree), ()):
        part = getattr(tree, field)
        parts.append(part if not is_branch else tuple(map(change, part)) if type(part) is tuple else change(part))
    return type(tree)(*parts) if parts else tree


def substitute(tree: Tree, terms: Mapping[str, Term]) -> Tree:
    """Replaces free variables, by name. The terms must not mention a name that the tree binds."""

    def visit(current: Any) -> Any:
        if type(current) is Variable:
            return terms.get(current.name, current)
        if type(current) not in _BRANCHES:
            return current
        if type(current) in BINDING:
            hidden = {binder.variable.name for binder in current.binders}
            visible = {name: term for name, term in terms.items() if name not in hidden}
            return rebuild(current, lambda child: substitute(child, visible))
        return rebuild(current, visit)

    return cast(Tree, visit(tree)) if terms else tree


def rename_apart(tree: Tree) -> Tree:
    """Gives every binder a name of its own, by adding primes, so that quantifiers can be dropped safely."""
    if not any(isinstance(part, BINDING) for part in subtrees(tree)):
        return tree
    taken = {variable.name for variable in free_variables(tree)}

    def visit(current: Any, renamed: dict[str, Variable]) -> Any:
        if isinstance(current, Variable):
            return renamed.get(current.name, current)
        if isinstance(current, BINDING):
            renamed, binders = dict(renamed), []
            for binder in current.binders:
                name = binder.variable.name
                while name in taken:
                    name += "'"
                taken.add(name)
                renamed[binder.variable.name] = Variable(name)
                binders.append(Binder(Variable(name), binder.sort))
            current = replace(current, binders=tuple(binders))
        return rebuild(current, lambda child: visit(child, renamed))

    return cast(Tree, visit(tree, {}))
