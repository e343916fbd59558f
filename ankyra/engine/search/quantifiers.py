"""Opens quantifiers on demand: an instance for a candidate's counterexample, a witness for an example it lacks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ankyra.engine.search.candidate import Candidate
from ankyra.engine.search.clauses import IS_TRUE, Source
from ankyra.engine.search.encoder import Encoder
from ankyra.engine.search.triggers import Triggers
from ankyra.kernel.cases.ground import WITNESS_KINDS, Bindings, kind_in
from ankyra.kernel.cases.nodes import THING, WHOLE, Ground, Node, is_numeric, kind_of
from ankyra.kernel.cases.world import NEED_NOT_BE_A_NUMBER, World
from ankyra.logic import syntax as s
from ankyra.logic.core import Core
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.problem import describe, located
from ankyra.logic.proof import Model
from ankyra.logic.values import UndefinedError
from ankyra.logic.vocabulary import QUANTITY

_FIRST_BATCH = 64
_MAX_DEPTH = 40
_ROUNDS_UNAIDED = 6
_PREFIXES = {kind: prefix for prefix, kind in WITNESS_KINDS.items()}


@dataclass(slots=True, eq=False)
class _Universal:
    """A premise about everything, with values for the variables over finite sorts that stand before."""

    tree: s.Forall
    bindings: Bindings
    premise: int
    terms: tuple[Ground, ...]


def in_premise(core: Core, error: Exception, index: int) -> Exception:
    premise = core.problem.premises[index]
    if isinstance(error, UnsupportedError):
        return UnsupportedError(f"in {describe(premise)}, {error}")
    return located(
        premise, f"in this statement, {error}", "correct the fact, or add a condition that rules this case out"
    )


class Quantifiers:
    def __init__(self, encoder: Encoder, witnesses: Iterator[int]) -> None:
        """`witnesses` numbers them, through a whole proof."""
        self.encoder, self.ground, self._numbers = encoder, encoder.ground, witnesses
        self._universals: list[_Universal] = []
        self._opened: set[Any] = set()
        self._plans: dict[int, Any] = {}
        self._depths: dict[Node, int] = {}
        self._matches: Iterator[tuple[_Universal, Bindings] | None] | None = None
        self._budget = len(self.ground.core.formulas) + 200
        self._rounds = self.work = 0
        # Why a quantifier could not be judged in the last candidate.
        self._stuck: Exception | None = None
        if self.ground.core.usage.computes and not encoder.universe:
            encoder.enter(self.new_witness())  # The spare thing, which stands for every number that is not named.

    def add_premise(self, tree: s.Forall, bindings: Bindings, premise: int, terms: tuple[Ground, ...]) -> None:
        self._universals.append(_Universal(tree, bindings, premise, terms))

    def name_witnesses(self) -> None:
        """For what is stated to exist. The rest wait until a candidate lacks them."""
        encoder = self.encoder
        for node, quantifier in list(encoder.quantifiers.items()):
            sign = node.op == "exists"
            is_stated = sign in quantifier.signs and encoder.solver.domains[quantifier.cell] == 1 + sign
            if is_stated and node not in self._opened:
                encoder.state(self._witness(node))

    def _witness(self, node: Node) -> Source:
        tree, bindings = node.origin  # type: ignore[misc]
        ground = self.ground
        self._opened.add(node)
        if any(binder.sort == QUANTITY for binder in tree.binders) and ground.core.usage.has_dates:
            raise UnsupportedError(f"in {show(tree)}, what exists may be a number or a date")
        terms = tuple(ground.witness(f"?{_PREFIXES[kind_in(b.sort)]}{next(self._numbers)}") for b in tree.binders)
        body = ground.formula(
            tree.body, bindings | {b.variable.name: t for b, t in zip(tree.binders, terms, strict=True)}
        )
        claim = ground.implication(node, body) if node.op == "exists" else ground.implication(body, node)
        return Source("witness", claim, node, terms)

    def missing(self, candidate: Candidate, model: Model) -> list[Source]:
        """The instances and witnesses that the model lacks. None, if it is a model of every quantifier."""
        ground, encoder = self.ground, self.encoder
        world, missing = World(ground, model, self._plans), []
        terms = _Terms(self, candidate, world)
        self._stuck = None
        for universal in self._universals:
            try:
                for bindings, row in self._counterexamples(universal, universal.tree, universal.bindings, terms):
                    claim = ground.formula(universal.tree.body, bindings)
                    missing.append(Source("instance", claim, None, universal.terms + row, universal.premise))
            except UndefinedError as error:
                if encoder.universe or encoder.things[1:]:
                    # The name may be just this candidate's guess at something that has none.
                    self._stuck = in_premise(ground.core, UnsupportedError(NEED_NOT_BE_A_NUMBER), universal.premise)
                else:
                    raise in_premise(ground.core, error, universal.premise) from None
            except UnsupportedError as error:
                self._stuck = in_premise(ground.core, error, universal.premise)
        for node, quantifier in encoder.quantifiers.items():
            tree, outer = node.origin  # type: ignore[misc]
            if (holds := encoder.solver.domains[quantifier.cell] == IS_TRUE) not in quantifier.signs:
                continue
            try:
                if holds == (node.op == "forall"):
                    for bindings, row in self._counterexamples(node, tree, outer, terms):
                        body = ground.formula(tree.body, bindings)
                        claim = ground.implication(node, body) if holds else ground.implication(body, node)
                        missing.append(Source("instance", claim, node, row))
                elif node not in self._opened:
                    # An example may be a mere gap in a candidate that never closes, so it is trusted only at first.
                    is_trusted = not missing or self._rounds < _ROUNDS_UNAIDED
                    missing += [] if is_trusted and terms.has_example(tree, outer) else [self._witness(node)]
            except UnsupportedError as error:
                self._stuck = UnsupportedError(f"in {show(tree):.200}, {error}")
        if self._stuck and not missing:
            raise self._stuck
        self._rounds += 1
        return missing

    def look_ahead(self) -> None:
        """Once the rounds add up, states instances for atoms that have merely come up, so many at a time."""
        if self._rounds <= _ROUNDS_UNAIDED or self.encoder.universe:
            return
        self._matches = self._matches or self._triggered()
        for match in islice(self._matches, self._budget):
            if match is None:
                return
            universal, bindings = match
            row = tuple([bindings[binder.variable.name] for binder in universal.tree.binders])
            is_thing = all(type(t) is not Node or (t.kind is THING and t.op != "if") for t in row)
            if is_thing and (universal, row) not in self._opened and max(map(self._depth, row)) <= _MAX_DEPTH:
                self.ground.deadline.check()
                self._opened.add((universal, row))
                self.work += 4
                claim = self.ground.formula(universal.tree.body, bindings)
                self.encoder.state(Source("instance", claim, None, universal.terms + row, universal.premise))

    def _triggered(self) -> Iterator[tuple[_Universal, Bindings] | None]:
        """None says that there are no more for now."""
        triggers, atoms, seen = (
            Triggers([(each.tree, each.bindings) for each in self._universals]),
            self.encoder.atoms,
            0,
        )
        while True:
            if seen == len(atoms):
                yield None
                continue
            (atom, cell), seen = atoms[seen], seen + 1
            if self.encoder.solver.lasting[cell] & IS_TRUE:
                yield from ((self._universals[number], bindings) for number, bindings in triggers.matches(atom))

    def _counterexamples(
        self, key: Any, tree: Any, outer: Bindings, terms: _Terms
    ) -> Iterator[tuple[Bindings, tuple[Ground, ...]]]:
        """Those that have no instance yet, in batches that grow with the search."""
        names, left = [binder.variable.name for binder in tree.binders], _FIRST_BATCH + len(self._opened) // 2
        for found in terms.deciding(tree, outer):
            self.work += 1
            row = tuple([terms.term_for(found[b.variable.name], b.sort) for b in tree.binders])
            if (key, row) in self._opened and terms.has_numbers:
                row = tuple(
                    [found[name] if is_numeric(found[name]) else term for name, term in zip(names, row, strict=True)]
                )
            if (key, row) in self._opened:
                continue
            if max(map(self._depth, row)) > _MAX_DEPTH:
                self._stuck = LimitError(f"the search needs terms that are nested more than {_MAX_DEPTH} deep")
                continue
            self._opened.add((key, row))
            yield outer | dict(zip(names, row, strict=True)), row
            if not (left := left - 1):
                return

    def _depth(self, term: Any) -> int:
        if type(term) is not Node:
            return 0
        if term not in self._depths:
            self._depths[term] = 1 + max(map(self._depth, term.args), default=0)
        return self._depths[term]

    def new_witness(self) -> Node:
        return self.ground.witness(f"?some{next(self._numbers)}")


class _Terms:
    """Goes between a candidate's things and the terms that stand for them."""

    def __init__(self, quantifiers: Quantifiers, candidate: Candidate, world: World) -> None:
        self._quantifiers, self._candidate, self._world = quantifiers, candidate, world
        self._terms = dict(candidate.terms)
        encoder = quantifiers.encoder
        self.has_numbers = encoder.arithmetic is not None
        if self.has_numbers:
            # An instance at an unknown number covers all its values, and one at its present value does not.
            arguments = (arg for node in encoder.applications for arg in node.args)
            for term in (*encoder.witnesses, *arguments):
                if type(term) is Node and is_numeric(term) and not encoder.known_table(term):
                    self._terms.setdefault(candidate.value(term), term)

    def term_for(self, thing: Any, sort: s.Domain | None) -> Ground:
        if sort == "int" and kind_of(self._terms.get(thing, thing)) is not WHOLE:
            return self._quantifiers.ground.operation("floor", (self._terms[thing],))
        if thing not in self._terms:
            if not self._world.is_anonymous(thing) or self._quantifiers.encoder.universe:
                return thing  # type: ignore[no-any-return]
            self._terms[thing] = self._quantifiers.new_witness()
        return self._terms[thing]

    def deciding(self, tree: Any, outer: Bindings) -> Iterator[Bindings]:
        return self._world.deciding(tree, {name: self._candidate.value(term) for name, term in outer.items()})

    def has_example(self, tree: Any, outer: Bindings) -> bool:
        try:
            return next(self.deciding(tree, outer), None) is not None
        except UnsupportedError:
            return False
