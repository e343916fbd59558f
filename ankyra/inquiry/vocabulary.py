"""What a theory has declared, which tells a constraint or an equation from a statement in plain predicates."""

from collections.abc import Iterator

from ankyra.logic.syntax import (
    Aggregate,
    Arithmetic,
    Atom,
    Compare,
    Conditional,
    Define,
    Function,
    Named,
    Sort,
    Unary,
    Unknown,
    Value,
    Variable,
    Within,
)
from ankyra.logic.walk import atoms, children, subtrees

_NUMBERS = ("int", "real")


class Vocabulary:
    def __init__(self) -> None:
        self.sorts: list[Sort] = []
        # Each name that a sort lists, and the first sort to list it.
        self.members: dict[str, Sort] = {}
        # Unknowns, definitions and named rules.
        self.declared: set[str] = set()
        self.numbers: set[str] = set()
        self._of_puzzle: set[str] = set()

    def learn(self, statement: object) -> None:
        match statement:
            case Sort(members=members):
                self.sorts.append(statement)
                for member in members if isinstance(members, tuple) else ():
                    if isinstance(member, str):
                        self.members.setdefault(member, statement)
            case Unknown(name, (), sort) if sort in _NUMBERS:
                self.declared.add(name)
                self.numbers.add(name)
            case Unknown(name) | Define(name) | Named(name):
                self.declared.add(name)
                if self.sorts:
                    self._of_puzzle.add(name)

    def is_constraint(self, tree: object) -> bool:
        """Whether it speaks only of numbers and of what is declared, so that its names need not be the text's words."""
        ranging = {
            binder.variable
            for part in subtrees(tree)
            for binder in getattr(part, "binders", ())
            if binder.sort is not None or (isinstance(part, Define) and self.sorts)
        }

        def is_known(term: object) -> bool:
            if isinstance(term, str | Function):
                name = term if isinstance(term, str) else term.name
                return name in self.members or name in self.declared
            if isinstance(term, Value):
                return self.is_member(term)
            return term in ranging if isinstance(term, Variable) else any(map(is_known, children(term)))

        return all(
            atom.predicate in self.declared or (atom.arguments and all(map(is_known, atom.arguments)))
            for atom in atoms(tree)
        )

    def is_puzzle(self, tree: object) -> bool:
        """Whether it speaks of the members of a sort."""
        return any(
            _name(part) in self.members
            or _name(part) in self._of_puzzle
            or any(binder.sort is not None for binder in getattr(part, "binders", ()))
            or (isinstance(part, Atom) and any(map(self.is_member, part.arguments)))
            for part in subtrees(tree)
        )

    def is_member(self, value: object) -> bool:
        return isinstance(value, Value) and any(
            value in sort.members for sort in self.sorts if isinstance(sort.members, tuple) or type(value) is int
        )

    def undeclared_numbers(self, tree: object) -> list[str]:
        """The bare names that the tree computes with or compares with a number: they can only be unknowns."""
        found = (name for part in subtrees(tree) for name in self._used_as_numbers(part))
        return [name for name in dict.fromkeys(found) if name not in self.declared and name not in self.members]

    def _used_as_numbers(self, tree: object) -> Iterator[str]:
        operands = children(tree)
        if isinstance(tree, Compare):
            is_order = tree.operator not in ("=", "!=") and any(isinstance(side, str | Variable) for side in operands)
            numeric = any(map(self._is_number, operands)) or (is_order and not self.sorts)
        else:
            numeric = isinstance(tree, Arithmetic | Unary) or (isinstance(tree, Within) and type(tree.sort) is range)
            if isinstance(tree, Conditional):
                numeric = not self.sorts
        if numeric:
            yield from (operand for operand in operands if isinstance(operand, str))

    def _is_number(self, term: object) -> bool:
        if isinstance(term, str):
            return term in self.numbers
        if isinstance(term, Conditional):
            return not self.sorts or self._is_number(term.then)
        return isinstance(term, Arithmetic | Unary | Aggregate) or hasattr(term, "denominator")


def _name(tree: object) -> object:
    match tree:
        case Atom(name) | Function(name) | str(name):
            return name
    return None
