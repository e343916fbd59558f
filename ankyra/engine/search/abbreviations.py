"""Premises of the form `atom <=> F` say nothing until the atom is used, so they wait until then."""

from typing import Any

from ankyra.engine.search.clauses import Source
from ankyra.kernel.cases.nodes import Node
from ankyra.kernel.cases.world import World
from ankyra.logic.proof import Model
from ankyra.logic.syntax import Atom


class Abbreviations:
    def __init__(self) -> None:
        self.waiting: dict[Node, Source] = {}
        self.due: list[Source] = []
        self._mentioned: set[Node] = set()

    def defer(self, source: Source) -> bool:
        """Before anything is encoded. No earlier right side may mention the atom, so that none is circular."""
        claim = source.claim
        if type(claim) is not Node or claim.op != "iff":
            return False
        atom, body = claim.args
        if atom.op != "atom" or Node in map(type, atom.args) or atom in self.waiting:
            return False
        fresh: dict[Node, None] = {}
        pending = [body]
        while pending:
            if type(node := pending.pop()) is Node and node not in self._mentioned and node not in fresh:
                if node.op == "atom" and Node in map(type, node.args):
                    return False
                fresh[node] = None
                pending += node.args
        if atom in self._mentioned or atom in fresh:
            return False
        self._mentioned.update(fresh)
        self.waiting[atom] = source
        return True

    def use(self, atom: Node) -> None:
        """An atom with an unknown argument may be any of its predicate's."""
        if self.waiting:
            is_open = Node in map(type, atom.args)
            meant = [each for each in self.waiting if each.name == atom.name] if is_open else [atom]
            self.due += (self.waiting.pop(each) for each in meant if each in self.waiting)

    def completed(self, world: World) -> Model:
        """The world's model, with the atoms that still wait, if their right sides are true."""
        added = []
        for atom, source in self.waiting.items():
            claim: Any = source.claim
            world.known[atom] = is_true = world.value(claim.args[1])
            added += [Atom(atom.name, atom.args)] if is_true else []
        return Model((*world.model.atoms, *added), world.model.values, world.model.things)
