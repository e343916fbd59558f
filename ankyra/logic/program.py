"""A whole theory as facts and stratified rules. Reading it finds every error that needs no solving."""

from collections.abc import Collection, Iterable, Sequence, Set
from difflib import get_close_matches
from functools import cached_property
from typing import Any, TypeAlias

from ankyra.logic.conditions import THING, Relation, Row, ground_literal, lookups
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.problem import Meaning, Premise, describe, located
from ankyra.logic.rules import Rule, beyond_rules, closed_over, read_rules
from ankyra.logic.safety import bind_variables
from ankyra.logic.strata import components, reachable, shortest_path
from ankyra.logic.syntax import (
    Aggregate,
    Atom,
    Choose,
    Closed,
    Compare,
    Complete,
    Define,
    Exists,
    Forall,
    Formula,
    Implies,
    Named,
    Not,
    Question,
    Sort,
    Statement,
    Syntax,
    Unknown,
    ValueOf,
    Variable,
)
from ankyra.logic.universals import is_order, require_no_new_values, tells_things_apart, universal_columns
from ankyra.logic.walk import atoms, free_variables, subtrees

# For each relation, its stated rows, each with the first premise that states it; and the rules.
Contents: TypeAlias = tuple[dict[Relation, dict[Row, int]], list[Rule]]


class Program:
    """Raises TheoryError for a malformed theory. For one that is not rules, `unsupported` says why.

    Given a Datalog theory's `contents`, it looks at the premises only to word an error.
    """

    def __init__(
        self, premises: Sequence[Premise], syntax: Syntax, meaning: Meaning, contents: Contents | None = None
    ) -> None:
        self.premises = premises
        self.syntax = syntax
        self.meaning = meaning
        self.facts, self.rules = contents or ({}, [])
        # What `closed` and `complete` name.
        self.declared: list[Relation] = []
        self.has_loose_variables = False
        self.unsupported: str | None = None
        self.closed: dict[tuple[str, int], None] = {}
        self._otherwise_defined: set[tuple[str, int]] = set()
        if contents is None:
            self.closed = {(s.predicate, s.arity): None for p in premises if type(s := p.statement) is Closed}
            for index, premise in enumerate(premises):
                if fact := ground_literal(premise.statement):
                    self.facts.setdefault(fact[0], {}).setdefault(fact[1], index)
                else:
                    self._read(index, premise.statement)
        # Under None, for now, are the rules that forbid something.
        needs: dict[Any, dict[Relation, None]] = {None: {}}
        concluding: dict[Relation | None, list[Rule]] = {None: []}
        absences: list[tuple[Relation, Relation, int]] = []
        for rule in self.rules:
            head, relations, sealed = rule.links
            if (needed := needs.get(head)) is None:
                concluding[head] = [rule]
                needs[head] = needed = {}
            else:
                concluding[head].append(rule)
            for relation in relations:
                needed[relation] = None
            if sealed and head:
                for number in sealed:
                    absences.append((head, relations[number], rule.premise))
        # The relations that any rule's conditions mention.
        self.needed = needs.pop(None)
        for needed in needs.values():
            self.needed |= needed
        self.dependencies: dict[Relation, dict[Relation, None]] = needs
        groups = components(self.dependencies)
        if absences:
            self._require_stratified(groups, absences)
        # The rules in groups to be run in turn. Those that forbid something come last.
        self.strata: list[list[Rule]] = []
        # The numbers of the groups whose rules use what they conclude.
        self.recursive: set[int] = set()
        for group in groups:
            if len(group) > 1 or group[0] in self.dependencies[group[0]]:
                self.recursive.add(len(self.strata))
                self.strata.append([rule for relation in group for rule in concluding[relation]])
            else:
                self.strata.append(concluding[group[0]])
        self.strata.append(concluding[None])

    def is_closed(self, atom: Atom) -> bool:
        return self.syntax == "datalog" or (atom.predicate, len(atom.arguments)) in self.closed

    def _read(self, index: int, statement: Statement) -> None:
        if isinstance(statement, (Closed, Complete)):
            self.declared.append(Relation(statement.predicate, statement.arity))
            return
        try:
            if isinstance(statement, (Sort, Unknown, Define, Named)):
                raise UnsupportedError("sorts and unknowns need a constraint solver")
            for rule in read_rules(statement, self.is_closed):
                self.has_loose_variables |= bind_variables(rule, self.syntax)
                rule.premise = index
                self.rules.append(rule)
        except TheoryError as error:
            raise self.error(index, error.message, error.hint) from None
        except UnsupportedError as error:
            premise = self.premises[index]
            self.unsupported = self.unsupported or f"{describe(premise)} is more than a rule: {error}"
            self._otherwise_defined.update((atom.predicate, len(atom.arguments)) for atom in atoms(premise.statement))

    @cached_property
    def _defined(self) -> set[tuple[str, int]]:
        return self._otherwise_defined | {each[:2] for each in (*self.facts, *self.dependencies, *self.declared)}

    def error(self, index: int, message: str, hint: str | None) -> TheoryError:
        return located(self.premises[index], message, hint)

    def _require_stratified(self, groups: list[list[Relation]], absences: list[tuple[Relation, Relation, int]]) -> None:
        """Takes each head with a relation that it needs to be complete, and the premise that says so."""
        stratum_of = {relation: number for number, group in enumerate(groups) for relation in group}
        for head, absent, premise in absences:
            if stratum_of.get(absent) == stratum_of[head]:
                cycle = " → ".join(map(str, [head, *shortest_path(self.dependencies, absent, head)]))
                message = f"the theory is not stratified: {head} depends on its own absence or total: {cycle}"
                hint = "each needs the next, and the first needs it to be complete; break the cycle"
                raise self.error(premise, message, hint)

    def check_definitions(self, supplied: Collection[Relation] = ()) -> list[str]:
        """Refuses an absence of what nothing defines. Datalog only warns, as clingo does: returns the warnings."""
        if not (needed := set(self.needed).difference(self.facts, self.dependencies, supplied)):
            return []
        defined = self._defined | {relation[:2] for relation in (THING, *supplied)}
        warnings: dict[str, None] = {}
        for rule in self.rules if any(relation[:2] not in defined for relation in needed) else ():
            for lookup, sealed in lookups(rule.body) if rule.one_way or self.syntax == "datalog" else ():
                if lookup.relation[:2] not in defined and (sealed or self.syntax == "datalog"):
                    error = self.error(rule.premise, *self._undefined(*lookup.relation[:2], defined))
                    if self.syntax != "datalog":
                        raise error
                    warnings[f"{error.place}: {error.message}"] = None
        return list(warnings)

    def _undefined(self, predicate: str, arity: int, defined: set[tuple[str, int]]) -> tuple[str, str]:
        spelling = f"{predicate}/{arity}"
        similar = get_close_matches(spelling, sorted(f"{name}/{size}" for name, size in defined), n=1)
        hint = f"did you mean {similar[0]}? If not, " if similar else ""
        hint += f"declare `complete {spelling}.` to say that it has no facts"
        return f"no fact, rule or declaration defines {spelling}", hint

    def check_question(self, question: Question, supplied: Iterable[Relation] = ()) -> list[str]:
        """A question can make the same slips as a rule's conditions. Returns Datalog's warnings."""
        defined = self._defined | {relation[:2] for relation in supplied}
        if self.syntax == "datalog":
            asked = [(atom.predicate, len(atom.arguments)) for atom in atoms(question)]
        else:
            asked = closed_over(question)
        problems = [self._undefined(*signature, defined) for signature in asked if signature not in defined]
        if problems and self.syntax != "datalog":
            raise TheoryError(f"in the question: {problems[0][0]}", hint=problems[0][1])
        if asked and not isinstance(question, Choose) and not beyond_rules(question):
            formula = Compare("=", Variable("?"), question.term) if isinstance(question, ValueOf) else question
            self._check_variables(formula)
        return list(dict.fromkeys(f"in the question: {message}" for message, _ in problems))

    def _check_variables(self, question: Formula) -> None:
        try:
            answer = Atom("answer", tuple(free_variables(question)))
            for rule in read_rules(Implies(question, answer), self.is_closed):
                bind_variables(rule, self.syntax)
        except TheoryError as error:
            raise TheoryError(f"in the question: {error.message}", hint=error.hint) from None
        except UnsupportedError:
            pass  # A question need not have the form of a rule's conditions.

    def require_support(self, question: Question) -> None:
        """Raises UnsupportedError unless rules can decide the question, with one meaning for every absence."""
        if self.unsupported:
            raise UnsupportedError(self.unsupported)
        if found := "`choose`" if isinstance(question, Choose) else beyond_rules(question):
            raise UnsupportedError(f"the question holds {found}, which rules cannot decide")
        if self.syntax == "datalog":
            return
        settled = reachable(self.dependencies, self._read_as_derived(question)).keys()
        for rule in self.rules if settled and self.meaning == "classical" else ():
            for lookup, sealed in lookups(rule.body):
                if not (sealed or rule.one_way) and (relation := lookup.relation.complement()) in settled:
                    way = f"which {describe(self.premises[rule.premise])} may establish by being read backwards"
                    raise UnsupportedError(f"`unless`, `closed` or an aggregate depends on {relation}, {way}")
        if self.has_loose_variables:
            self._require_named_things_suffice(question, settled)

    def _read_as_derived(self, question: Question) -> list[Relation]:
        """What is judged by the derived facts alone. It must follow from rules run forwards, and in no other way."""
        found = [each.relation for rule in self.rules for each, sealed in lookups(rule.body) if sealed or rule.one_way]
        found += [Relation(*signature) for signature in self.closed]
        for signature in closed_over(question):
            denied = any(isinstance(part, Not | Implies) for part in subtrees(question))
            found += [Relation(*signature), Relation(*signature, not denied)]
        return found

    def _require_named_things_suffice(self, question: Question, settled: Set[Relation]) -> None:
        require_no_new_values([*(premise.statement for premise in self.premises), question])
        columns = universal_columns(self.rules)
        for rule in self.rules:
            if tells_things_apart(rule, columns, settled):
                where = describe(self.premises[rule.premise])
                raise UnsupportedError(f"in {where}, a variable ranges over everything; bind it with a condition")
        universal = {relation[:2] for relation, _ in columns}
        asked = {(atom.predicate, len(atom.arguments)) for atom in atoms(question) if free_variables(atom)} & universal
        closing = asked & {*self.closed, *closed_over(question)} and any(
            isinstance(p, Exists | Forall | Aggregate) for p in subtrees(question)
        )
        if closing or (asked and any(map(is_order, subtrees(question)))):
            raise UnsupportedError("the question is about every thing, named or not, which rules cannot decide")
