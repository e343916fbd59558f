"""Turns an argument by cases into numbered steps: a refutation or an example for each thing that was asked."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from ankyra.explanation.lines import Lines, Step, numbered
from ankyra.explanation.refutations import Narrator, Support
from ankyra.explanation.substitution import chain
from ankyra.explanation.tables import table_of
from ankyra.kernel.cases import Cases
from ankyra.kernel.cases.evidence import Finding, Refutation
from ankyra.kernel.cases.world import World
from ankyra.logic import syntax as s
from ankyra.logic.conditions import ground_literal
from ankyra.logic.core import Wanted
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof import Proof
from ankyra.logic.rules import is_about_solutions
from ankyra.logic.walk import constants, subtrees
from ankyra.logic.wording import clause, listed

# A longer refutation is summed up. The proof still holds all of it.
_MAX_USES_TOLD = 2500
_MAX_EXAMPLES = 12
_MAX_FACTS_LISTED = 100


class CasesExplainer(Lines):
    def __init__(self, proof: Proof, cases: Cases, hypotheses: Sequence[Premise], strata: Problem | None) -> None:
        super().__init__(proof.problem)
        self._argument, self._cases, self._hypotheses, self._strata = proof.argument, cases, hypotheses, strata
        self._evidence, self._narrator = cases.evidence, Narrator(self, proof.argument.steps, cases)
        self._is_modal = any(map(is_about_solutions, subtrees(proof.problem.question)))
        self._examples: dict[World, int] = {}

    def explain(self) -> tuple[Step, ...]:
        for index in self._premises():
            statement, origin = self.problem.premises[index].statement, self.problem.premises[index].origin
            is_obvious = type(statement) is s.Unknown and statement.sort == "real" and not statement.argument_sorts
            if not is_obvious or origin == "hypothesis":
                self.premise(index)
        first, *findings = self._evidence.findings
        if self._argument.outcome == "inconsistent":
            self._conflict(first)
            return tuple(self.lines)
        uses: list[int] = []
        distinct = {
            (f.claims, f.dropped, f.option): f for f in findings[: len(findings) - self._remarked()] if f.claims
        }
        by_option = {label: list(group) for label, group in groupby(distinct.values(), key=lambda f: f.option)}
        for label in self._evidence.options or [None]:
            told = tuple(filter(None, map(self._finding, by_option.get(label, ()))))
            if label is None:
                uses += told
            else:
                verdict = "holds" if self._evidence.options[label] else "does not hold"
                uses.append(self.add("inference", f"option {label} {verdict}", self._from(told), uses=told))
        self._conclude(tuple(uses), first)
        return tuple(self.lines)

    def _remarked(self) -> int:
        return len(self._evidence.findings) - self._cases.answered

    def _from(self, uses: Sequence[int]) -> str:
        if uses:
            return f"from {numbered(uses)}"
        asked = self._evidence.core.question
        outside = [
            show(part.term) for part in subtrees(asked) if type(part) is s.Within and isinstance(part.term, s.Value)
        ]
        notes = [f"since {term} is outside the sort in which it stands" for term in outside]
        return ", ".join(["by the theory as it stands", *notes, *self._narrator.read_from_rules(asked)])

    def _premises(self) -> list[int]:
        """Those that a refutation uses, and the declarations behind them. What could be depends on every premise."""
        premises = self.problem.premises
        if self._is_modal and self._argument.outcome != "inconsistent":
            return list(range(len(premises)))
        relied_on = set(map(id, self._hypotheses))
        used = {step.premise for step in self._argument.steps if step.premise is not None}
        used |= {index for index, premise in enumerate(premises) if id(premise) in relied_on}
        strata = self._strata.premises[: len(premises)] if self._strata else ()
        facts = {i: fact[1] for i, p in enumerate(strata) if (fact := ground_literal(p.statement))}
        spoken_of = self._cases.named.union(constants(self.problem.question))
        unrelated = {i for i, row in facts.items() if len(facts) > _MAX_FACTS_LISTED and spoken_of.isdisjoint(row)}
        used |= {i for i, premise in enumerate(strata) if premise.statement != s.TRUE and i not in unrelated}
        declaring = {
            i: p.statement for i, p in enumerate(premises) if not isinstance(p.statement, s.Formula) and i not in used
        }
        pending: list[Any] = [self.problem.question, *(premises[index].statement for index in used)]
        while pending and declaring:
            names = _names(pending.pop())
            for index in [index for index, each in declaring.items() if getattr(each, "name", None) in names]:
                used.add(index)
                pending.append(declaring.pop(index))
        return sorted(used)

    def _refuted(self, refutation: Refutation, briefly: bool = False) -> Support:
        steps = [self._argument.steps[index] for index in self._narrator.needed(refutation.step)]
        is_chain = all(type(step.formula) is not s.Or for step in steps)
        if not briefly and (is_chain or sum(len(step.uses) for step in steps) <= _MAX_USES_TOLD):
            return self._narrator.refutation(refutation.step)
        lines = frozenset(self.premise(step.premise) for step in steps if step.premise is not None)
        return Support(
            lines, (f"by cases: the proof has {len(steps):,} steps, and every case ends in a contradiction",)
        )

    def _conflict(self, finding: Finding) -> None:
        assert isinstance(finding.witness, Refutation)
        support = self._refuted(finding.witness)
        clashing = [self.premise(i) for i in range(len(self.problem.premises)) if finding.witness.premises >> i & 1]
        numbers = listed(map(str, sorted(clashing))) if clashing else ""
        wording = f"lines {numbers} cannot hold together" if clashing[1:] else f"line {numbers} cannot hold"
        spare = "; without any one of them, the rest can" if self._cases.minimal and clashing[1:] else ""
        self._narrator.say("conclusion", wording + spare, support)

    def _finding(self, finding: Finding) -> int | None:
        narrator, ground = self._narrator, self._evidence.ground
        *given, claim = finding.claims
        is_many = finding.ends_a_count
        rules = [name for name, index in ground.vocabulary.rules.items() if finding.dropped >> index & 1]
        scope = f"without {listed(rules)}, " if rules else ""
        if isinstance(finding.witness, Refutation):
            scope += f"if {listed(map(narrator.statement, given))}, then " if given and not is_many else ""
            support = self._refuted(finding.witness, briefly=is_many)
            denial = "there is no other solution" if is_many else self._worked(ground.negation(claim))
            return narrator.say("inference", scope + denial, support)
        if not self._is_modal and self._argument.outcome not in ("independent", "option", "ambiguous"):
            return None
        wording = f"{scope}it could be that {listed(map(narrator.statement, finding.claims))}"
        if isinstance(question := self._evidence.core.question, Wanted) and not self._is_modal:
            wording = self._valued(question, finding.witness)
        return self._example(wording, finding.witness, "the other premises" if rules else "the premises")

    def _valued(self, question: Wanted, world: World) -> str:
        if not world.formula(question.defined, {}):
            return f"it could be that {show(question.term)} has no value"
        return f"it could be that {show(question.term)} = {show(world.term(question.term, {}))}"  # type: ignore[arg-type]

    def _worked(self, claim: Any) -> str:
        """The value that was asked for, with the known values put in."""
        question, rows = self._evidence.core.question, self._argument.rows
        if not isinstance(question, Wanted) or self._is_modal or self._argument.outcome != "value":
            return self._narrator.statement(claim)
        return chain(question.term, self._narrator.with_values(question.term), rows[0][0])

    def _example(self, wording: str, world: World, premises: str = "the premises") -> int:
        if (shown := self._examples.get(world)) is not None:
            if self.lines[shown - 1].wording == wording:
                return shown
            return self.add("example", wording, f"as in {shown}", uses=(shown,))
        if len(self._examples) >= _MAX_EXAMPLES:
            return self.add("example", wording, "the proof has a model of this")
        table = table_of(world)
        besides = "; whatever is not listed is false" if world.core.usage.predicates else ""
        because = (
            f"{premises} all hold like this{besides}" if table else f"{premises} all hold when every atom is false"
        )
        self._examples[world] = self.add("example", wording, because, table=table or None)
        return self._examples[world]

    def _conclude(self, uses: tuple[int, ...], consistency: Finding) -> None:
        argument, question = self._argument, self.problem.question
        labels = [str(label) for label, *_ in argument.rows]
        if argument.outcome == "option":
            wording = f"only option {labels[0]} holds"
        elif argument.outcome == "ambiguous":
            wording = f"options {listed(labels)} hold" if labels else "no option holds"
        elif argument.outcome == "independent":
            uses = tuple(dict.fromkeys(uses + self._leave_open(consistency)))
            wording = "the premises leave it open"
        elif argument.outcome == "value":
            wording = f"the value is {show(argument.rows[0][0])}"
        elif argument.outcome == "table":
            wording = "this is the only solution"
        elif argument.outcome == "bindings":
            wording = "these are all the answers that follow" if argument.rows else "nothing fits"
        else:
            assert isinstance(question, s.Formula)
            wording = clause(question if argument.outcome == "yes" else s.negate(question))
        table = (
            table_of(consistency.witness)
            if argument.outcome == "table" and type(consistency.witness) is World
            else None
        )
        if uses == (len(self.lines),) and not self._is_modal and argument.outcome in ("yes", "no", "value"):
            self.lines[-1] = replace(self.lines[-1], kind="conclusion")
        else:
            self.add("conclusion", wording, self._from(uses), uses=uses, table=table)

    def _leave_open(self, consistency: Finding) -> tuple[int, ...]:
        lines = []
        if isinstance(question := self._evidence.core.question, Wanted) and isinstance(consistency.witness, World):
            wording = "here is another solution" if self._is_modal else self._valued(question, consistency.witness)
            lines.append(self._example(wording, consistency.witness))
        for remark, finding in zip(
            self._argument.remarks, self._evidence.findings[self._cases.answered :], strict=False
        ):
            wording = f"in every solution, {show(remark)}"
            if type(remark) is s.Or:
                known, settled = (self._evidence.ground.formula(part, {}) for part in remark.parts)
                given = self._narrator.statement(self._evidence.ground.negation(known))
                wording = f"one more value would settle it: if {given}, then {self._narrator.statement(settled)}"
            bits = finding.witness.premises if isinstance(finding.witness, Refutation) else 0
            used = frozenset(self.premise(index) for index in range(bits.bit_length()) if bits >> index & 1)
            lines.append(self._narrator.say("inference", wording, Support(used)))
        return tuple(filter(None, lines))


def _names(tree: Any) -> set[object]:
    """The names in a statement or a question that a declaration may give a meaning to."""
    found: set[object] = set()
    for part in subtrees(tree):
        found |= (
            {part}
            if type(part) is str
            else {getattr(part, key, None) for key in ("name", "predicate", "sort", "parent")}
        )
        found.update(getattr(part, "argument_sorts", ()), (binder.sort for binder in getattr(part, "binders", ())))
    return found - {None}
