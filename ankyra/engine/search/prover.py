"""Answers a question by cases, with a proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from math import inf
from typing import Any

from ankyra.engine.search.certificate import Certificate
from ankyra.engine.search.clauses import Clause
from ankyra.engine.search.extremes import extreme
from ankyra.engine.search.race import race
from ankyra.engine.search.search import Search
from ankyra.kernel.cases.evidence import Evidence, Refutation
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.nodes import Ground, Node, Truth, is_numeric
from ankyra.kernel.cases.world import World
from ankyra.kernel.verdict import check_rules, derived_for
from ankyra.logic import syntax as s
from ankyra.logic.core import Core, Wanted
from ankyra.logic.core.closed import split_closed
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, TheoryError, UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem
from ankyra.logic.proof import Argument, Model, Proof
from ankyra.logic.values import UndefinedError

_MAX_SOLUTIONS = 10_000
# Making a conflict minimal takes a search for each of its premises, and remarks take one for each unknown.
_MAX_TO_MINIMISE = 60
_EFFORT_TO_MINIMISE = 5000
_EFFORT_IF_NOT_LINEAR = 400
_EFFORT_TO_REMARK = 10_000
_MAX_TO_REMARK_ON = 30


def prove_by_cases(
    core: Core, by_rules: Callable[[Problem], Proof], deadline: Deadline
) -> tuple[Proof, Grounder | None]:
    """`by_rules` proves the problem of the closed strata. The kernel may go on with the grounder: it is its own."""
    closed = derived = None
    if core.usage.closes:
        core, strata = split_closed(core)
        closed = by_rules(strata).argument
        if closed.outcome == "inconsistent":
            return Proof(core.problem, Argument("inconsistent", method="cases", closed=closed)), None
        derived = derived_for(core, check_rules(strata, closed, deadline))
    try:
        ground = Grounder(core, derived, deadline)
        return Proof(core.problem, _Prover(ground).argument(closed)), None if closed else ground
    except UndefinedError as fault:
        raise TheoryError(f"in a case that the question raises, {fault}") from None
    except RecursionError:
        raise LimitError("the search needs formulas that are nested too deeply") from None


class _NotWorthIt(Exception):
    """A remark must not cost the answer."""


class _Prover(Evidence):
    def __init__(self, ground: Grounder) -> None:
        super().__init__(ground)
        self._searches: dict[int, Search] = {}
        self._witnesses = count(1)
        self._effort = inf

    @property
    def search(self) -> Search:
        """One for each set of premises, so that all the options of a question share its set-up and what it learns."""
        if self.dropped not in self._searches:
            self._searches[self.dropped] = Search(self.ground, self.dropped, self._witnesses)
        return self._searches[self.dropped]

    def find(self, claims: tuple[Truth, ...]) -> World | Refutation:
        self.search.suppose(claims)
        return self._run(claims)

    def _run(self, claims: Sequence[Truth]) -> World | Refutation:
        work = self.search.work
        found = race(self.search, self.dropped, claims, self._effort)
        self._effort -= self.search.work - work + 50
        if found is None:
            raise _NotWorthIt
        if isinstance(found, Model):
            self.worlds.append(world := World(self.ground, found, self.plans))
            self.satisfying[world, self.dropped] = True
            return world
        self.add_refutation(
            refutation := Refutation((self.search, found), ~self.dropped, frozenset(claims if found.temporary else ()))
        )
        return refutation

    def find_extreme(self, term: Ground, least: bool) -> None:
        if type(term) is Node and (bound := extreme(self, term, least)) != (self.best(term, least), True):
            reach = f"it comes as near as you like to {show(bound[0])}" if bound else "no bound on it was found"
            raise UnsupportedError(
                f"{show(self.ground.written(term))} has no {'least' if least else 'greatest'} value: {reach}"
            )

    def find_all(self, terms: Sequence[Any]) -> None:
        ground = self.ground
        ways = dict.fromkeys(self.agreement(terms, world) for world in self.worlds if self.fits(world))
        claims = list(self.in_scope(list(map(ground.negation, ways))))
        self.search.suppose(claims)
        while False not in claims[-1:] and isinstance(world := self._run(claims), World):
            if len(claims) >= _MAX_SOLUTIONS:
                raise LimitError(f"there are more than {_MAX_SOLUTIONS:,} solutions to count")
            claims.append(ground.negation(self.agreement(terms, world)))
            self.search.suppose_too(claims[-1:])

    def argument(self, closed: Argument | None) -> Argument:
        outcome, rows = self.answer()
        certificate = Certificate(self.ground)
        remarks: tuple[s.Formula, ...] = ()
        if outcome == "inconsistent":
            certificate, grounds, worlds = self._minimal_conflict()
        else:
            if outcome == "independent" and isinstance(self.core.question, Wanted):
                remarks = self._remarks(self.core.question)
            used = dict.fromkeys(finding.witness for finding in self.findings)
            grounds = [certificate.derive(*each.step) for each in used if isinstance(each, Refutation)]
            worlds = [world for world in self.worlds if world in used]
        models = tuple(world.model for world in worlds)
        return Argument(outcome, tuple(certificate.steps), tuple(grounds), rows, (), models, "cases", closed, remarks)

    def _minimal_conflict(self) -> tuple[Certificate, list[int], list[World]]:
        """Drops each premise without which the rest still clash. For each of the others, a model shows the need."""

        def written(refutation: Any) -> tuple[Certificate, list[int], set[int]]:
            certificate = Certificate(self.ground)
            ground = certificate.derive(*refutation.step)
            return certificate, [ground], {step.premise for step in certificate.steps if step.premise is not None}

        certificate, grounds, kept = written(self.findings[0].witness)
        worlds: list[World] = []
        effort = _EFFORT_TO_MINIMISE + 10 * self.search.work
        if len(kept) > _MAX_TO_MINIMISE:
            return certificate, grounds, worlds
        for candidate in sorted(kept, reverse=True):
            if candidate in kept:
                self.dropped, self._searches = ~sum(1 << index for index in kept - {candidate}), {}
                try:
                    self.search.suppose(())
                    found = race(
                        self.search, self.dropped, (), _EFFORT_IF_NOT_LINEAR if self.search.encoder.products else effort
                    )
                except UnsupportedError:
                    found = None
                if found is None:
                    return certificate, grounds, []
                if isinstance(found, Clause):
                    certificate, grounds, kept = written(Refutation((self.search, found), 0, frozenset()))
                else:
                    worlds.append(World(self.ground, found, self.plans))
        return certificate, grounds, worlds

    def _remarks(self, question: Wanted) -> tuple[s.Formula, ...]:
        """The range of an open number, and the unknowns that would settle it."""
        ground, encoder = self.ground, self.search.encoder
        is_plain = question.defined == s.TRUE and not isinstance(question.term, s.Solution | s.Given | s.Without)
        if (
            not is_plain
            or not is_numeric(term := ground.term(question.term, {}))
            or len(encoder.calls) > _MAX_TO_REMARK_ON
        ):
            return ()
        claims: list[Truth] = []
        self._effort = _EFFORT_TO_REMARK
        with suppress(UnsupportedError, _NotWorthIt):
            for least in (True, False):
                if bound := extreme(self, term, least):
                    beyond = (
                        self.better(term, bound[0], least)
                        if bound[1]
                        else ground.negation(self.better(bound[0], term, least))
                    )
                    claims.append(ground.negation(beyond))
            world = self.worlds[0]
            for unknown in [each for each in encoder.calls if each is not term and Node not in map(type, each.args)]:
                known, settled = (ground.equal(each, world.value(each)) for each in (unknown, term))
                if not world.is_anonymous(world.value(unknown)):
                    is_enough = self.find((known, ground.negation(settled)))
                    claims += [ground.implication(known, settled)] if isinstance(is_enough, Refutation) else []
        proved = []
        with suppress(UnsupportedError, _NotWorthIt):
            self._effort = _EFFORT_TO_REMARK
            for claim in claims:
                proved += [ground.written(claim)] if type(claim) is Node and self.must(claim) else []
        return tuple(proved)
