"""Works out one case under a policy. Stratified rules leave it just one model, so there is nothing to search for."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ankyra.kernel.policy.judging import SURE, Bindings, Cause, Doubt, Judge, State, Table, as_pattern, fits
from ankyra.kernel.rules.evaluation import match
from ankyra.kernel.rules.tables import Facts
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, TheoryError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.names import likeness, too_alike
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.rules import Rule
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, located
from ankyra.logic.proof import Pattern
from ankyra.logic.walk import atoms, free_names

MAX_FACTS = 1_000_000


class Claim(NamedTuple):
    """What a rule says of a row, if its conditions hold or may hold."""

    rule: Rule
    bindings: Bindings
    doubt: Doubt
    pattern: Pattern
    gives: State


class Case(Judge):
    """Raises TheoryError for a premise that is no fact in the policy's vocabulary."""

    tables: dict[str, Table]

    def __init__(self, program: PolicyProgram, premises: Sequence[Premise], deadline: Deadline) -> None:
        super().__init__({name: Table(each) for name, each in program.signatures.items()}, Facts(), deadline)
        self.program, self.premises = program, premises
        # By name and row, the premise that states it; with no row, the one that says that there is no more.
        self.stated: dict[tuple[str, Row | None], Premise] = {}
        # By name and pattern, in the order in which they were worked out.
        self.claims: dict[tuple[str, Pattern], list[Claim]] = {}
        self.clash: tuple[Premise, Premise] | None = None
        self._done: set[str] = set()
        # By likeness, the names in free text that the policy does not mention.
        self._names: dict[str, str] = {}
        # By the identity of an aggregate, its free variables and what it comes to for their values.
        self._totals: dict[int, tuple[s.Aggregate, list[str], dict[tuple[State, ...], State]]] = {}
        for premise in program.facts:
            self._admit(premise)
        fixed = {name for name, row in self.stated if row is None}
        for premise in premises:
            self._admit(premise, fixed)

    def _admit(self, premise: Premise, fixed: Container[str] = ()) -> None:
        try:
            signature, row, value = read_fact(self.program.signatures, premise.statement)
            if signature.role != "input" and premise.origin != "hypothesis":
                raise TheoryError(f"{signature.name} is for the policy's rules to conclude, and no case may give it")
            if signature.name in fixed and value is not None and (signature.name, row) not in self.stated:
                raise TheoryError(f"the policy itself gives all of {signature.name}, and no case may add to it")
            for at in signature.free_text if row is not None else ():
                if type(name := (*row, value)[at]) is str and name not in self.program.names:  # type: ignore[misc]
                    self.tell_apart(name)
                    self._names[likeness(name)] = name
        except TheoryError as error:
            raise located(premise, error.message, error.hint) from None
        table, earlier = self.tables[signature.name], self.stated.setdefault((signature.name, row), premise)
        if row is None:
            table.is_open = False
        elif earlier is premise:
            self._settle(table, row, value)
        elif table.settled[row] != value:
            self.clash = self.clash or (earlier, premise)

    def tell_apart(self, name: str) -> None:
        """Raises TheoryError if the case spells the name in another way."""
        if (other := self._names.get(likeness(name), name)) != name:
            raise too_alike(other, name)

    def total(self, term: s.Aggregate, bindings: Bindings) -> State:
        """What an aggregate reads is complete by then, so it is worked out once, however many rows ask for it."""
        if id(term) not in self._totals:
            self._totals[id(term)] = term, list(free_names(term)), {}
        _, names, known = self._totals[id(term)]
        if (key := tuple([bindings[name] for name in names])) not in known:
            known[key] = super().total(term, bindings)
        return known[key]

    def _settle(self, table: Table, row: Row, state: State) -> None:
        table.settled[row] = state
        if row and state is not None:
            self.rows.add(table.signature.relation, row)

    def _doubt(self, table: Table, pattern: Pattern, doubt: Doubt) -> bool:
        """Whether it is news."""
        doubts = table.vague if None in pattern else table.doubts
        if pattern in table.settled or doubt <= doubts.get(pattern, SURE):
            return False
        doubts[pattern] = doubt | doubts.get(pattern, SURE)
        if pattern and None not in pattern:
            self.rows.add(table.signature.relation, pattern)  # type: ignore[arg-type]
        return True

    def work_out(self, groups: Iterable[tuple[str, ...]]) -> None:
        for group in groups:
            if group[0] not in self._done:
                self._close(group) if group[0] in self.program.recursive else self._weigh(group[0])
                self._done.add(group[0])

    @cached_property
    def violation(self) -> tuple[Rule, Bindings] | None:
        """A check on the case that it fails. The names in the checks must have been worked out."""
        found = (
            (rule, b) for rule in self.program.rules[None] for b, doubt in self.solutions(rule.body, {}) if not doubt
        )
        return next(found, None)

    def claims_of(self, rule: Rule, given: Bindings) -> Iterator[Claim]:
        signature = self.tables[str(rule.head)].signature
        for bindings, doubt in self.solutions(rule.body, given):
            values = [self.value(term, bindings) for term in rule.arguments]
            gives = self.value(rule.gives, bindings) if rule.gives is not None else None
            if None in values or (gives is None and rule.gives is not None):
                continue
            pattern, unknown = as_pattern(values)
            if (
                signature.value
                and gives is not None
                and type(gives) is not frozenset
                and not signature.value.holds(gives)
            ):
                gives = frozenset(
                    [Cause("fault", f"{signature.name} must be {signature.value}, and comes to {show(gives)}")]
                )
            elif type(gives) is frozenset:
                # It may yet turn out to have no value, and then the rule would not apply.
                unknown |= gives
            yield Claim(rule, bindings, doubt | unknown, pattern, gives)

    def _record(self, name: str, claim: Claim) -> None:
        self.claims.setdefault((name, claim.pattern), []).append(claim)
        if len(self.claims) > MAX_FACTS:
            raise LimitError(f"one case gave more than {MAX_FACTS:,} facts")

    def _weigh(self, name: str) -> None:
        """What the rules that apply say of each row, once those that are overridden are left out."""
        table = self.tables[name]
        patterns: dict[Pattern, None] = {}
        for rule in self.program.rules[name]:
            for claim in self.claims_of(rule, {}):
                self._record(name, claim)
                patterns[claim.pattern] = None
        vague = [claim for pattern in patterns if None in pattern for claim in self.claims[name, pattern]]
        for claim in vague:
            if claim.gives is not None or (table.signature.value and not table.signature.optional):
                self._doubt(table, claim.pattern, claim.doubt)
        for row in (pattern for pattern in patterns if None not in pattern and pattern not in table.settled):
            self.claims[name, row] += [claim for claim in vague if fits(claim.pattern, row)]
            live = standing(self.claims[name, row])
            sure = {claim.gives for claim in live if not claim.doubt}
            outcomes = {claim.gives for claim in live}
            if not sure:
                # If none applies it is false, or else it has a gap where a value should be.
                outcomes.add(None if table.signature.optional or not table.signature.value else SURE)
            if len(outcomes) == 1 and type(only := next(iter(outcomes))) is not frozenset:
                self._settle(table, row, only)  # type: ignore[arg-type]
            else:
                doubt = SURE.union(*(c.doubt for c in live), *(each for each in outcomes if type(each) is frozenset))
                self._doubt(table, row, doubt | {Cause("tie", name, row)} if len(sure) > 1 else doubt)

    def _close(self, group: tuple[str, ...]) -> None:
        """No rule denies these facts. Each new one is tried in every condition that it fits."""
        rules = [rule for name in group for rule in self.program.rules[name]]
        uses: dict[str, list[tuple[Rule, s.Atom]]] = {name: [] for name in group}
        for rule in rules:
            for atom in (each for each in atoms(rule.body) if each.predicate in uses):
                uses[atom.predicate].append((rule, atom))
        pending: list[tuple[Rule, Bindings]] = [(rule, {}) for rule in reversed(rules)]
        while pending:
            self.deadline.check()
            for claim in list(self.claims_of(*pending.pop())):
                name, pattern = str(claim.rule.head), claim.pattern
                table = self.tables[name]
                if pattern in table.settled or (claim.doubt and not self._doubt(table, pattern, claim.doubt)):
                    continue
                if not claim.doubt:
                    self._settle(table, pattern, True)  # type: ignore[arg-type]
                    self.claims.pop((name, pattern), None)
                self._record(name, claim)
                fitting = ((rule, match(atom.arguments, pattern, {})) for rule, atom in uses[name])
                pending += [(rule, given) for rule, given in fitting if given is not None]


def standing(claims: Sequence[Claim]) -> list[Claim]:
    """Those that no rule which surely applies overrides."""
    applying = {claim.rule.index for claim in claims if not claim.doubt}
    return [claim for claim in claims if applying.isdisjoint(claim.rule.beaten_by)]
