"""Writes the steps behind a refutation, and no others."""

from __future__ import annotations

from typing import Any

from ankyra.engine.search.clauses import IS_TRUE, Clause, Literal, Source
from ankyra.engine.search.presolve import unknowns_in
from ankyra.engine.search.search import Search
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.nodes import FORMULA, Node
from ankyra.logic import syntax as s
from ankyra.logic.proof import Step


class Certificate:
    def __init__(self, ground: Grounder) -> None:
        self._ground = ground
        self.steps: list[Step] = []
        self._position: dict[Any, int] = {}
        self._within: dict[tuple[Search, Any], list[Source]] = {}
        self._literals: dict[tuple[Search, Literal], s.Formula] = {}

    def derive(self, search: Search, goal: Clause) -> int:
        """It loops rather than recurses, since chains can be very long."""
        position = self._position
        pending: list[tuple[Clause | Source, list[Any] | None]] = [(goal, None)]
        while pending:
            subject, uses = pending.pop()
            if subject in position:
                continue
            if uses is None:
                uses = self._uses(search, subject)
                if missing := [(used, None) for used in uses if used not in position]:
                    pending.append((subject, uses))
                    pending += missing[::-1]
                    continue
            numbers = tuple(map(position.__getitem__, uses))
            position[subject] = len(self.steps)
            if isinstance(subject, Clause):
                self.steps.append(self._clause(search, subject, numbers))
            else:
                self.steps.append(self._source(subject, numbers))
            if not len(self.steps) & 63:
                self._ground.deadline.check()
        return position[goal]

    def _uses(self, search: Search, subject: Clause | Source) -> list[Any]:
        if isinstance(subject, Source):
            is_listing = subject.inference == "follows" and not subject.uses
            return self._known_within(search, [subject.subject], subject.subject) if is_listing else list(subject.uses)
        *hints, last = subject.hints or [subject]
        # The last hint needs no step of its own, where its source can be held against what is known by then.
        is_inlined = last.hints is None and (
            last is subject or (last.multipliers is None and last not in self._position)
        )
        uses: list[Any] = [*hints, *([last] if not is_inlined else [last.source] if last.source else [])]
        encoder = search.encoder
        if not encoder.listings:
            return uses
        subjects, listings = encoder.subjects, encoder.listings
        nodes = (subjects[cell] for clause in (subject, *hints, last) for cell, _ in clause.literals)
        listed = [listings[node] for node in nodes if node in listings]
        judged = [*(encoder.subjects[cell] for cell, _ in last.literals), last.source and last.source.claim]
        return [*dict.fromkeys((*self._known_within(search, judged if is_inlined else []), *listed)), *uses]

    def _known_within(self, search: Search, nodes: list[Any], besides: Node | None = None) -> list[Source]:
        found: list[Source] = []
        for node in nodes if search.presolved else ():
            if (search, node) not in self._within:
                unknowns = unknowns_in(node, search.inside)
                self._within[search, node] = [search.presolved[each] for each in unknowns if each in search.presolved]
            found += self._within[search, node]
        return found if besides is None else [each for each in found if each.subject is not besides]

    def _clause(self, search: Search, clause: Clause, uses: tuple[int, ...]) -> Step:
        literals = clause.literals
        if len(literals) == 1:
            formula = self._literal(search, literals[0])
            # One alternative that is itself an `or` must not be taken for several.
            formula = s.Or((formula, s.FALSE)) if type(formula) is s.Or else formula
        else:
            literals = sorted(literals)
            formula = s.disjoin(*[self._literal(search, literal) for literal in literals])
        if clause.multipliers is None:
            return Step("follows", formula, uses)
        return Step("combine", formula, uses, None, tuple(clause.multipliers[cell] for cell, _ in literals))

    def _literal(self, search: Search, literal: Literal) -> s.Formula:
        if (formula := self._literals.get((search, literal))) is None:
            (cell, mask), ground = literal, self._ground
            node = search.encoder.subjects[cell]
            if node.kind is FORMULA:
                formula = ground.written(node if mask == IS_TRUE else ground.negation(node))
            else:
                values = tuple([value for bit, value in enumerate(search.encoder.values[cell]) if mask >> bit & 1])
                formula = s.Member(ground.written(node), s.SetOf(values))
            self._literals[search, literal] = formula
        return formula

    def _source(self, source: Source, uses: tuple[int, ...]) -> Step:
        written, inference, subject = self._ground.written, source.inference, source.subject
        if inference == "follows":
            return Step(inference, s.Member(written(subject), s.SetOf(source.terms)), uses)  # type: ignore[arg-type]
        if inference == "suppose":
            return Step(inference, written(source.claim))
        if inference == "definition":
            return (
                Step(inference, written(subject))
                if subject.kind is FORMULA
                else Step(inference, terms=(written(subject),))
            )
        if inference == "equality":
            pairs, one, other = subject
            is_atom = type(one) is Node and one.kind is FORMULA
            conclusion = (
                s.Iff(written(one), written(other)) if is_atom else s.Compare("=", written(one), written(other))
            )
            return Step(
                inference, s.Implies(s.conjoin(*(s.Compare("=", *map(written, pair)) for pair in pairs)), conclusion)
            )
        return Step(
            inference, written(subject) if subject else s.TRUE, (), source.premise, tuple(map(written, source.terms))
        )
