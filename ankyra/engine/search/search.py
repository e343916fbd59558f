"""One search: solve what is ground so far, hold the candidate model against the rest, add what it breaks, and again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any

from ankyra.engine.search.candidate import Candidate
from ankyra.engine.search.clauses import IS_TRUE, Clause, Source
from ankyra.engine.search.encoder import Encoder
from ankyra.engine.search.presolve import Presolve
from ankyra.kernel.cases.ground import WITNESS_KINDS, Bindings, Grounder, kind_in
from ankyra.kernel.cases.knowledge import MAX_VALUES
from ankyra.kernel.cases.nodes import Ground, Node, Truth, is_numeric
from ankyra.kernel.cases.world import World
from ankyra.logic import syntax as s
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.problem import describe, located
from ankyra.logic.proof import Model
from ankyra.logic.values import UndefinedError
from ankyra.logic.vocabulary import NUMBER_SORTS, QUANTITY, size

_CONFLICTS_A_ROUND = 2000
_FIRST_BATCH = 64
_MAX_DEPTH = 40
# How many values are tried for the factors of one product, if they have no end.
_MAX_TRIALS = 60
_PREFIXES = {kind: prefix for prefix, kind in WITNESS_KINDS.items()}


@dataclass(slots=True, eq=False)
class _Universal:
    """A premise about everything, with values for the variables over finite sorts that stand before."""

    tree: s.Forall
    bindings: Bindings
    premise: int
    terms: tuple[Ground, ...]


class Search:
    def __init__(
        self, ground: Grounder, dropped: int, witnesses: Iterator[int], universe: tuple[s.Value, ...] | None = None
    ) -> None:
        """`dropped` has a bit for each premise that is left out. `witnesses` numbers them, through a whole proof."""
        self.ground, self.encoder = ground, Encoder(ground, universe)
        self._numbers = witnesses
        self._universals: list[_Universal] = []
        self._opened: set[Any] = set()
        self._trials: Counter[Node] = Counter()
        self._plans: dict[int, Any] = {}
        self._depths: dict[Node, int] = {}
        # The unknowns within each node.
        self.inside: dict[Node, tuple[Node, ...]] = {}
        # A measure of effort that is the same on every run.
        self.work = 0
        # Why a quantifier could not be judged in the last candidate.
        self._stuck: Exception | None = None
        if ground.core.usage.computes and ground.core.usage.quantifies and not universe:
            self.encoder.enter(self.new_witness())  # The spare thing, which stands for every number that is not named.
        sources: list[Source] = []
        for index, formula in enumerate(ground.core.formulas):
            if formula is not s.TRUE and not dropped >> index & 1:
                try:
                    for row, claim in ground.instances(index).items():
                        if isinstance(claim, tuple):
                            self._universals.append(_Universal(*claim, index, row))
                        else:
                            sources.append(Source("instance", claim, None, row, index))
                except (UndefinedError, UnsupportedError) as error:
                    raise self._in_premise(error, index) from None
        sorts = {unknown.sort for unknown in ground.vocabulary.unknowns.values()}
        if any(sort in NUMBER_SORTS or size(ground.vocabulary.sorts.get(sort, ())) > MAX_VALUES for sort in sorts):
            presolve = Presolve(self.encoder.known, sources, self.inside)
            self.encoder.listings.update(presolve.steps)
            sources = list(filterfalse(presolve.spent.__contains__, sources))
        self.presolved = dict(self.encoder.listings)
        if not ground.core.usage.quantifies:
            sources = list(filterfalse(self.encoder.abbreviations.defer, sources))
        # Plain facts go first, since they spare the clauses that they satisfy.
        for source in sorted(sources, key=lambda source: getattr(source.claim, "op", "") in ("or", "iff", "and")):
            ground.deadline.check()
            self.encoder.state(source)
        for unknown in self.presolved:
            self.encoder.table(unknown)

    def _in_premise(self, error: Exception, index: int) -> Exception:
        premise = self.ground.core.problem.premises[index]
        if isinstance(error, UnsupportedError):
            return UnsupportedError(f"in {describe(premise)}, {error}")
        return located(
            premise, f"in this statement, {error}", "correct the fact, or add a condition that rules this case out"
        )

    def suppose(self, claims: Sequence[Truth]) -> None:
        """In place of whatever was supposed before."""
        self.encoder.solver.withdraw()
        self.encoder.solver.suppose()
        self.suppose_too(claims)

    def suppose_too(self, claims: Sequence[Truth]) -> None:
        self.encoder.solver.restart()
        for claim in claims:
            self.encoder.state(Source("suppose", claim))

    def run(self) -> Generator[None, None, Model | Clause]:
        """Pauses after each round. Ends with a model, or with the empty clause."""
        encoder, solver = self.encoder, self.encoder.solver
        self._name_witnesses()
        while True:
            encoder.state_due()
            conflicts = solver.conflicts
            solved = solver.solve(_CONFLICTS_A_ROUND + conflicts // 4)
            if solver.refutation:
                return solver.refutation
            self.work += 8 * (solver.conflicts - conflicts) + len(solver.domains) // 4 + 10
            if solved and not self._split():
                candidate = Candidate(encoder)
                trials: list[Truth] = []
                missing = candidate.broken or self._linearised(candidate, trials)
                if not missing:
                    model = candidate.model()
                    missing = self._instances(candidate, model) if self._universals or encoder.quantifiers else []
                    if not missing:
                        waiting = encoder.abbreviations.waiting
                        return encoder.abbreviations.completed(World(self.ground, model, {})) if waiting else model
                solver.restart()
                self.work += 4 * len(missing)
                for source in missing:
                    self.ground.deadline.check()
                    encoder.state(source)
                for trial in trials:
                    encoder.prefer(trial, True)
            yield

    # Arithmetic.

    def _split(self) -> bool:
        """If a whole number has a fraction for its value, gives the solver the cases on either side."""
        linear = self.encoder.arithmetic
        if linear is None or (split := linear.system.split()) is None:
            return False
        parts = {variable: part for part, variable in linear.variables.items()}
        total = self.ground.total((parts[variable], factor) for variable, factor in split[0].items())
        self.encoder.solver.restart()
        self.encoder.prefer(self.ground.at_most(total, split[1]), split[1] >= 0)
        return True

    def _linearised(self, candidate: Candidate, trials: list[Truth]) -> list[Source]:
        """`x = 3 => x * y = 3 * y`, for each product that the candidate gets wrong."""
        ground, encoder, missing = self.ground, self.encoder, []
        for node in candidate.wrong_products() if encoder.products else ():
            unknown = list(dict.fromkeys(arg for arg in node.args if type(arg) is Node))
            listed = [arg for arg in unknown if encoder.known_table(arg)]
            if node.op == "*":
                choices = [listed[:1]] if listed else [[arg] for arg in unknown]
            else:
                is_linear_then = node.op != "^" and type(node.args[1]) is Node
                choices = [[node.args[1]] if is_linear_then else unknown]
            if not all(arg in listed for choice in choices for arg in choice):
                self._trials[node] += 1
                if self._trials[node] > _MAX_TRIALS:
                    raise UnsupportedError(
                        f"{show(ground.written(node))} is not linear, and its unknowns have no narrow bounds"
                    )
            for choice in choices:
                values = {arg: candidate.value(arg) for arg in choice}
                known = ground.rebuilt(node, tuple(values.get(arg, arg) for arg in node.args))
                missing.append(encoder.equality(list(values.items()), node, known))
            trials += (ground.equal(arg, candidate.value(arg)) for arg in choices[self._trials[node] % len(choices)])
        return missing

    # Quantifiers.

    def _name_witnesses(self) -> None:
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
            raise UnsupportedError(f"in {show(tree)}, what exists may be a number or a date; give it a sort")
        terms = tuple(ground.witness(f"?{_PREFIXES[kind_in(b.sort)]}{next(self._numbers)}") for b in tree.binders)
        body = ground.formula(
            tree.body, bindings | {b.variable.name: t for b, t in zip(tree.binders, terms, strict=True)}
        )
        claim = ground.implication(node, body) if node.op == "exists" else ground.implication(body, node)
        return Source("witness", claim, node, terms)

    def _instances(self, candidate: Candidate, model: Model) -> list[Source]:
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
                raise self._in_premise(error, universal.premise) from None
            except UnsupportedError as error:
                self._stuck = self._in_premise(error, universal.premise)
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
                elif node not in self._opened and not terms.has_example(tree, outer):
                    missing.append(self._witness(node))
            except UnsupportedError as error:
                self._stuck = UnsupportedError(f"in {show(tree):.200}, {error}")
        if self._stuck and not missing:
            raise self._stuck
        return missing

    def _counterexamples(
        self, key: Any, tree: Any, outer: Bindings, terms: _Terms
    ) -> Iterator[tuple[Bindings, tuple[Ground, ...]]]:
        """Those that have no instance yet, in batches that grow with the search."""
        names, left = [binder.variable.name for binder in tree.binders], _FIRST_BATCH + len(self._opened) // 2
        for found in terms.deciding(tree, outer):
            self.work += 1
            row = tuple([terms.term_for(found[name]) for name in names])
            if (key, row) in self._opened and terms.has_numbers:
                row = tuple(
                    [found[name] if is_numeric(found[name]) else term for name, term in zip(names, row, strict=True)]
                )
            if (key, row) in self._opened:
                continue
            if max(map(self.depth, row)) > _MAX_DEPTH:
                self._stuck = LimitError(f"the search needs terms that are nested more than {_MAX_DEPTH} deep")
                continue
            self._opened.add((key, row))
            yield outer | dict(zip(names, row, strict=True)), row
            if not (left := left - 1):
                return

    def depth(self, term: Any) -> int:
        if type(term) is not Node:
            return 0
        if term not in self._depths:
            self._depths[term] = 1 + max(map(self.depth, term.args), default=0)
        return self._depths[term]

    def new_witness(self) -> Node:
        return self.ground.witness(f"?some{next(self._numbers)}")


class _Terms:
    """Goes between a candidate's things and the terms that stand for them."""

    def __init__(self, search: Search, candidate: Candidate, world: World) -> None:
        self._search, self._candidate, self._world = search, candidate, world
        self._terms = dict(candidate.terms)
        encoder = search.encoder
        self.has_numbers = encoder.arithmetic is not None
        if self.has_numbers:
            # An instance at an unknown number covers all its values, and one at its present value does not.
            arguments = (arg for node in encoder.applications for arg in node.args)
            for term in (*encoder.witnesses, *arguments):
                if type(term) is Node and is_numeric(term) and not encoder.known_table(term):
                    self._terms.setdefault(candidate.value(term), term)

    def term_for(self, thing: Any) -> Ground:
        if thing not in self._terms:
            if not self._world.is_anonymous(thing) or self._search.encoder.universe:
                return thing  # type: ignore[no-any-return]
            self._terms[thing] = self._search.new_witness()
        return self._terms[thing]

    def deciding(self, tree: Any, outer: Bindings) -> Iterator[Bindings]:
        return self._world.deciding(tree, {name: self._candidate.value(term) for name, term in outer.items()})

    def has_example(self, tree: Any, outer: Bindings) -> bool:
        try:
            return next(self.deciding(tree, outer), None) is not None
        except UnsupportedError:
            return False
