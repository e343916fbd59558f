"""One search: solve what is ground so far, hold the candidate model against the rest, add what it breaks, and again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from itertools import filterfalse
from typing import Any

from ankyra.engine.search.candidate import Candidate
from ankyra.engine.search.clauses import IS_FALSE, IS_TRUE, Clause, Source
from ankyra.engine.search.encoder import Encoder
from ankyra.engine.search.presolve import Presolve, Rough
from ankyra.engine.search.quantifiers import Quantifiers, in_premise
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.nodes import MAX_VALUES, Node, Truth
from ankyra.kernel.cases.world import World
from ankyra.logic import syntax as s
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.proof import Model
from ankyra.logic.values import UndefinedError
from ankyra.logic.vocabulary import NUMBER_SORTS, size

_FIRST_CONFLICTS = 300
_MAX_RELAXED = 3000
# How many values are tried for the factors of one product, if they have no end.
_MAX_TRIALS = 60
_MAX_DENOMINATOR = 10**6


class Search:
    def __init__(
        self, ground: Grounder, dropped: int, witnesses: Iterator[int], universe: tuple[s.Value, ...] | None = None
    ) -> None:
        """`dropped` has a bit for each premise that is left out."""
        self.ground, self.encoder = ground, Encoder(ground, universe)
        self._quantifiers = quantifiers = Quantifiers(self.encoder, witnesses) if ground.core.usage.quantifies else None
        self._trials: Counter[Node] = Counter()
        # The unknowns within each node.
        self.inside: dict[Node, tuple[Node, ...]] = {}
        # A measure of effort that is the same on every run.
        self.work = 0
        sources: list[Source] = []
        for index, formula in enumerate(ground.core.formulas):
            if formula is not s.TRUE and not dropped >> index & 1:
                try:
                    for row, claim in ground.instances(index).items():
                        if not isinstance(claim, tuple):
                            sources.append(Source("instance", claim, None, row, index))
                        elif quantifiers:
                            quantifiers.add_premise(*claim, index, row)
                except (UndefinedError, UnsupportedError) as error:
                    raise in_premise(ground.core, error, index) from None
        sorts = {unknown.sort for unknown in ground.vocabulary.unknowns.values()}
        if any(sort in NUMBER_SORTS or size(ground.vocabulary.sorts.get(sort, ())) > MAX_VALUES for sort in sorts):
            presolve = Presolve(known := Rough(ground), sources, self.inside)
            self.encoder.known.domains.update(known.domains)
            self.encoder.listings.update(presolve.steps)
            sources = list(filterfalse(presolve.spent.__contains__, sources))
        self.presolved = dict(self.encoder.listings)
        if quantifiers is None:
            sources = list(filterfalse(self.encoder.abbreviations.defer, sources))
        # Plain facts go first, since they spare the clauses that they satisfy.
        for source in sorted(sources, key=lambda source: getattr(source.claim, "op", "") in ("or", "iff", "and")):
            ground.deadline.check()
            self.encoder.state(source)
        for unknown in self.presolved:
            self.encoder.table(unknown)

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
        encoder, solver, quantifiers = self.encoder, self.encoder.solver, self._quantifiers
        if quantifiers:
            quantifiers.name_witnesses()
        while True:
            encoder.state_due()
            conflicts = solver.conflicts
            solved = solver.solve(_FIRST_CONFLICTS + conflicts)
            if solver.refutation:
                return solver.refutation
            self.work += 8 * (solver.conflicts - conflicts) + len(solver.domains) // 4 + 10
            self.work += 5 * len(encoder.arithmetic.variables) if encoder.arithmetic else 0
            if solved is None:
                self._relax()
            elif not self._split() and (model := self._refine(Candidate(encoder))):
                return model
            yield

    def _refine(self, candidate: Candidate) -> Model | None:
        """The candidate's model, if it is one. Otherwise this states what the candidate breaks."""
        encoder, quantifiers = self.encoder, self._quantifiers
        trials: list[Truth] = []
        missing = candidate.broken or self._linearised(candidate, trials)
        if not missing:
            model = candidate.model()
            if quantifiers is None or not (missing := quantifiers.missing(candidate, model)):
                waiting = encoder.abbreviations.waiting
                return encoder.abbreviations.completed(World(self.ground, model, {})) if waiting else model
        encoder.solver.restart()
        for source in missing:
            self.ground.deadline.check()
            encoder.state(source)
        for trial in trials:
            encoder.prefer(trial, True)
        self.work += 4 * len(missing)
        if quantifiers:
            quantifiers.look_ahead()
            self.work, quantifiers.work = self.work + quantifiers.work, 0
        return None

    # Arithmetic.

    def _relax(self) -> None:
        """Cases are poor at counting. This asks whether the sums that must hold can do so even in fractions."""
        from ankyra.engine.search.linear import Linear

        encoder, solver = self.encoder, self.encoder.solver
        stated = [(node, cell) for node, cell in encoder.sums if solver.domains[cell] != IS_TRUE | IS_FALSE]
        parts = dict.fromkeys(part for node, _ in stated for part in encoder.difference(*node.args).parts)
        if len(stated) < 2 or len(parts) > _MAX_RELAXED:
            return
        linear = Linear(solver.deadline)
        for part in parts:
            table: Any = encoder.single(part)
            linear.add_variable(part)
            linear.add_table(part, table.cells[0], table.values)
        for node, cell in stated:
            if (if_true := encoder.inequalities(node, True))[0][0].parts:
                linear.add_comparison(cell, if_true, encoder.inequalities(node, False))
        if conflict := linear.propagate(solver, None) or linear.conclude():
            solver.add(conflict)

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
                is_unwieldy = any(candidate.value(arg).denominator > _MAX_DENOMINATOR for arg in unknown)
                if self._trials[node] > _MAX_TRIALS or (is_unwieldy and self._trials[node] > 3):
                    raise UnsupportedError(
                        f"{show(ground.written(node))} is not linear, and its unknowns have no narrow bounds"
                    )
            for choice in choices:
                values = {arg: candidate.value(arg) for arg in choice}
                known = ground.rebuilt(node, tuple(values.get(arg, arg) for arg in node.args))
                missing.append(encoder.equality(list(values.items()), node, known))
            trials += (ground.equal(arg, candidate.value(arg)) for arg in choices[self._trials[node] % len(choices)])
        return missing
