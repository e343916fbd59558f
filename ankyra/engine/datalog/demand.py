"""Rewrites a program so that it derives only what some patterns need (magic sets).

Each derived relation has a *copy*, which holds the facts that were wanted, and for each set of columns a relation of
*wishes*, which holds the wanted values of those columns. A clause runs only for heads that are wished for, and wishes
in turn for its inputs. Values pass through lookups alone, never through arithmetic, so wishes cannot run away.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ankyra.engine.datalog.clauses import Clause, Rulebook, Stratum, by_head, dependencies_of
from ankyra.logic.conditions import Absent, Body, Condition, Either, Fold, Lookup, Relation, inner_bodies, names
from ankyra.logic.deadline import Deadline
from ankyra.logic.rules import Rule
from ankyra.logic.strata import components, reachable
from ankyra.logic.syntax import Variable

Columns = tuple[int, ...]
Need = tuple[Relation, Columns]

_COPY, _WISH = "\ud800copy ", "\ud800wish "


def copy_of(relation: Relation) -> Relation:
    return relation._replace(predicate=_COPY + relation.predicate)


def wishes_for(relation: Relation, columns: Columns) -> Relation:
    return Relation(f"{_WISH}{relation} {columns}", len(columns))


def original(relation: Relation) -> Relation | None:
    """None for wishes, which are no part of a proof."""
    if relation.predicate.startswith(_WISH):
        return None
    return relation._replace(predicate=relation.predicate.removeprefix(_COPY))


class Demand:
    """`whole` are the relations that are derived in full, and `patterns` the sets of columns of the others."""

    def __init__(self, rulebook: Rulebook, needs: Iterable[Need], deadline: Deadline) -> None:
        self._concluding, self._deadline = rulebook.concluding, deadline
        self._needs = list(needs)
        self.whole: set[Relation] = set()
        while True:
            known = len(self.whole)
            self._rewrite()
            if len(self.whole) == known and not (tangled := self._stratify()):
                break
            if len(self.whole) == known:
                # Its wishes depend on its own absence. Deriving it in full needs no wish.
                self.whole |= reachable(rulebook.program.dependencies, tangled).keys() & self._concluding.keys()

    def _rewrite(self) -> None:
        # For each clause, the program's own that it stands for, if any.
        self.sources: dict[Clause, Clause | None] = {}
        self.patterns: dict[Relation, dict[Columns, None]] = {}
        self._waiting: list[Need] = []
        for need in self._needs:
            self._need(*need)
        for relation, columns in self._waiting:
            terms = tuple(Variable(f"x{column}") for column in range(relation.arity))
            given = Lookup(relation, terms)
            self.sources[Clause(Rule((*self._guard(given, columns), given), Lookup(copy_of(relation), terms)))] = None
            for clause in self._concluding[relation]:
                guard = self._guard(clause.head, columns)
                self._pass_on(clause.body, guard, {name for wish in guard for name in names(wish.terms)})
                body = (*guard, *map(self._copied, clause.body))
                self.sources[Clause(Rule(body, self._copied_lookup(clause.head)), clause.kind)] = clause

    def _need(self, relation: Relation, columns: Columns) -> Columns:
        if not columns or relation in self.whole:
            self.whole.add(relation)
            columns = ()
        if columns not in self.patterns.setdefault(relation, {}):
            self.patterns[relation][columns] = None
            self._waiting.append((relation, columns))
        return columns

    def _guard(self, lookup: Lookup, columns: Columns) -> tuple[Lookup, ...]:
        terms = tuple(lookup.terms[column] for column in columns)
        return (Lookup(wishes_for(lookup.relation, columns), terms),) if columns else ()

    def _pass_on(self, body: Body, before: tuple[Lookup, ...], bound: set[str]) -> None:
        """Takes the lookups in the order that the kernel's join does, so that a proof asks for little more."""

        def known(lookup: Lookup) -> Columns:
            return tuple(c for c, term in enumerate(lookup.terms) if type(term) is not Variable or term.name in bound)

        waiting = [part for part in body if type(part) is Lookup]
        while waiting:
            self._deadline.check()
            waiting.remove(lookup := min(waiting, key=lambda each: (not known(each), len(names(each.terms) - bound))))
            columns = known(lookup)
            if lookup.relation in self._concluding:
                for wish in self._guard(lookup, self._need(lookup.relation, columns)):
                    if before != (wish,):
                        self.sources[Clause(Rule(tuple(replace(each) for each in before), wish))] = None
            if columns:
                before, bound = (*before, self._copied_lookup(lookup)), bound | names(lookup.terms)
        for condition in body:
            for inner in inner_bodies(condition):
                self._pass_on(inner, before, bound)

    def _copied_lookup(self, lookup: Lookup) -> Lookup:
        return Lookup(
            copy_of(lookup.relation) if lookup.relation in self._concluding else lookup.relation, lookup.terms
        )

    def _copied(self, condition: Condition) -> Condition:
        bodies = [tuple(map(self._copied, body)) for body in inner_bodies(condition)]
        match condition:
            case Lookup():
                return self._copied_lookup(condition)
            case Absent():
                return replace(condition, body=bodies[0])
            case Either():
                return replace(condition, branches=tuple(bodies))
            case Fold():
                return replace(
                    condition, parts=tuple(zip((terms for terms, _ in condition.parts), bodies, strict=True))
                )
        return condition

    def _stratify(self) -> list[Relation]:
        """Returns the relations that stand in the way."""
        concluding = by_head(self.sources)
        needed = dependencies_of(self.sources)
        self.strata = [Stratum([c for head in group for c in concluding[head]]) for group in components(needed)]
        return [source for stratum in self.strata for source in _absent_from_itself(stratum)]


def _absent_from_itself(stratum: Stratum) -> Iterator[Relation]:
    heads = stratum.heads
    for clause in stratum.clauses:
        for lookup in clause.sealed:
            if lookup.relation in heads and (source := original(lookup.relation)):
                yield source
