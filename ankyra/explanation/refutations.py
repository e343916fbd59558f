"""Tells the steps of an argument by cases as a person would.

Clauses that only restate a premise get no line; the premise is cited in their place. What is learnt of one unknown is
gathered into one line, when it is next needed. A learnt clause is told as the case that it rules out.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any

from ankyra.explanation.lines import Lines, numbered
from ankyra.explanation.substitution import chain, with_values
from ankyra.kernel.cases import Cases
from ankyra.kernel.cases.knowledge import TRUTHS, Values
from ankyra.kernel.cases.nodes import FORMULA, Node, is_numeric
from ankyra.logic import syntax as s
from ankyra.logic.core.closed import is_closer
from ankyra.logic.printer import show, show_value
from ankyra.logic.proof import Step
from ankyra.logic.values import order_key
from ankyra.logic.vocabulary import size
from ankyra.logic.walk import children, free_names, substitute, subtrees
from ankyra.logic.wording import clause, listed, term_in_english

_MAX_ROWS_NAMED = 6


@dataclass(frozen=True, slots=True)
class Support:
    """The lines that something rests on, and what else."""

    lines: frozenset[int] = frozenset()
    notes: tuple[str, ...] = ()

    def __or__(self, other: Support) -> Support:
        return Support(self.lines | other.lines, tuple(dict.fromkeys(self.notes + other.notes)))


@dataclass(eq=False, slots=True)
class _Fact:
    """A subject has one of these values."""

    subject: Node
    values: Values
    support: Support
    line: int | None = None


@dataclass(slots=True)
class _Case:
    """What is known while one step is told."""

    facts: dict[Node, list[_Fact]] = field(default_factory=dict)

    def add(self, fact: _Fact) -> None:
        self.facts.setdefault(fact.subject, []).append(fact)


def _line(number: int) -> Support:
    return Support(frozenset((number,)))


class Narrator:
    def __init__(self, lines: Lines, steps: Sequence[Step], cases: Cases) -> None:
        self._out, self._steps, self._claims = lines, steps, [line.claim for line in cases.lines]
        self._ground = cases.evidence.ground
        self._told: dict[int, Support | _Fact] = {}
        self._said: dict[tuple[str, Support], int] = {}
        self._domains: dict[Node, Values] = {}
        self._known: dict[Any, s.Value] = {}
        self._unspoken: set[int] = set()

    def needed(self, ground: int) -> list[int]:
        found, pending = set(), [ground]
        while pending:
            if (index := pending.pop()) not in found:
                found.add(index)
                pending += self._steps[index].uses
        return sorted(found)

    def refutation(self, ground: int) -> Support:
        """What shows that the suppositions cannot hold. Where nothing is drawn from them, they are not even stated."""
        needed = self.needed(ground)
        if elimination := self._elimination(needed):
            return elimination
        supposing = {index for index in needed if self._steps[index].inference == "suppose"}
        if supposing and ground not in self._told:
            for index in needed[:-1]:
                step = self._steps[index]
                if step.uses and supposing.issuperset(step.uses):
                    supposing.add(index)
            if not any(supposing.intersection(self._steps[i].uses) for i in needed[:-1] if i not in supposing):
                self._unspoken = supposing
        for index in needed:
            if index not in self._told and index not in self._unspoken:
                self._told[index] = self._tell(index, self._steps[index])
        self._unspoken = set()
        return self._support(self._told[ground])

    def _elimination(self, needed: list[int]) -> Support | None:
        """A value that a sum of equations gives is shown to be no less and no more. It is told as that one sum."""
        steps = [self._steps[index] for index in needed]
        sums = [self._rows(step) for step in steps if step.inference == "combine"]
        supposed = [self._claims[index] for index in needed if self._steps[index].inference == "suppose"]
        if len(sums) != 2 or [getattr(claim, "op", None) for claim in supposed] != ["not"]:
            return None
        equations = [(k, row) for k, row in sums[0] if row.op == "="]
        bounds = [(k, row.args[0] if row.op == "not" else row) for k, row in sums[0] if row.op != "="]
        if len(bounds) != 1 or {*bounds[0][1].args} != {*supposed[0].args[0].args} or not equations:  # type: ignore[union-attr]
            return None
        support = Support()
        for index, step in zip(needed, steps, strict=True):
            is_fixed = step.inference == "follows" and self._is_value(index)
            if step.premise is not None or (is_fixed and all(used in self._told for used in step.uses)):
                told = self._told[index] = self._told.get(index) or self._tell(index, step)
                support |= self._support(told)
        sign = 1 if equations[0][0] > 0 else -1
        return support | Support(notes=(self._added([(sign * k, row) for k, row in equations]) + " leaves just that",))

    def _is_value(self, index: int) -> bool:
        claim = self._claims[index]
        return type(claim) is dict and len(claim) == 1 and all(n.op == "call" and len(v) == 1 for n, v in claim.items())

    def read_from_rules(self, formula: Any) -> list[str]:
        """What an instance takes from the closed strata."""
        if type(formula) is s.Not and type(formula.body) is s.Unless:
            formula = formula.body
        if not is_closer(formula):
            return (
                [note for child in children(formula) for note in self.read_from_rules(child)]
                if self._ground.derived
                else []
            )
        if free_names(formula):
            return []
        if type(formula) is s.Aggregate:
            return [f"since {term_in_english(formula)} is {show(self._ground.written(self._ground.term(formula, {})))}"]
        is_absent = self._ground.formula(formula, {})
        return [f"since the facts and rules {'do not give' if is_absent else 'give'} that {clause(formula.body)}"]

    def because(self, support: Support) -> str:
        kinds = {
            number: self._out.lines[number - 1].kind in ("premise", "hypothesis") for number in sorted(support.lines)
        }
        by, known = ([number for number, given in kinds.items() if given is wanted] for wanted in (True, False))
        parts = [f"by {numbered(by)}"] * bool(by) + [f"from {numbered(known)}"] * bool(known) + list(support.notes)
        return ", ".join(parts) or "by what the words and sorts mean"

    def say(self, kind: str, wording: str, support: Support, formula: str | None = None, **named: Any) -> int:
        if (wording, support) not in self._said:
            uses = tuple(sorted(support.lines))
            self._said[wording, support] = self._out.add(kind, wording, self.because(support), formula, uses, **named)
        return self._said[wording, support]

    def statement(self, node: Any) -> str:
        """Numbers read better as they are written."""
        tree = self._ground.written(node)
        inner = node.args[0] if type(node) is Node and node.op == "not" else node
        return (
            show(tree)
            if type(inner) is Node and inner.op in ("=", "<=") and inner.args[0:1] and is_numeric(inner.args[0])
            else clause(tree)
        )

    def with_values(self, tree: Any) -> Any:
        """The tree, with the numbers that are known by now in place of their unknowns."""
        return with_values(tree, self._known)

    # Steps.

    def _ground_sort(self, node: Node) -> Values | None:
        return (
            TRUTHS
            if node.kind is FORMULA
            else frozenset(node.members)
            if node.members and size(node.members) <= 2048
            else None
        )

    def _tell(self, index: int, step: Step) -> Support | _Fact:
        if step.premise is not None:
            formula = self._instance(step)
            notes = *self._differing_names(formula), *self.read_from_rules(formula)
            return Support(frozenset((self._out.premise(step.premise),)), notes)
        if step.inference == "suppose":
            wording = f"suppose that {self.statement(self._claims[index])}"
            return _line(self._out.add("supposition", wording, "supposed", show(step.formula)))
        if step.inference == "witness":
            tree: Any = step.formula
            body = substitute(tree.body, {b.variable.name: t for b, t in zip(tree.binders, step.terms, strict=True)})
            such = clause(body if type(tree) is s.Exists else s.negate(body))
            wording = f"if there is such a thing, let {listed(map(show, step.terms))} be so that {such}"
            return _line(self._out.add("inference", wording, "what exists can be given a name"))
        if step.inference == "equality":
            return Support(notes=("putting equals for equals", *self._differing_names(step.formula)))
        if step.inference == "definition" and step.terms:
            return Support(notes=(f"by the meaning of {show(step.terms[0])}",))
        claim = self._claims[index]
        return self._clause(step, claim) if type(claim) is dict else Support()

    def _instance(self, step: Step) -> Any:
        formula, terms = self._ground.core.formulas[step.premise or 0], list(step.terms)
        while terms and type(formula) is s.Forall:
            formula = substitute(formula.body, {binder.variable.name: terms.pop(0) for binder in formula.binders})
        return formula

    def _clause(self, step: Step, claim: dict[Node, Values]) -> Support | _Fact:
        case, support, branching = _Case(), Support(), []
        for used in (used for used in step.uses if used not in self._unspoken):
            told = self._told[used]
            if isinstance(told, _Fact):
                case.add(told)
            elif type(self._claims[used]) is dict:
                branching.append(used)
            else:
                support |= told
        if branching[1:] and claim:
            return self._case(step, claim, case, branching, support)
        for used in branching:
            support |= self._support(self._told[used])
        if step.inference == "combine":
            support |= Support(notes=(self._added(self._rows(step)),))
        gathered = list(case.facts.values())
        if self._unspoken and not claim and len(gathered) == 1 and not any(fact.line for fact in gathered[0]):
            # The one thing that is known is what was to be shown, so it needs no line before that.
            return reduce(or_, (fact.support for fact in gathered[0]), support)
        for facts in gathered:
            support |= self._gather(facts)
        if not claim:
            return support if self._unspoken else _line(self.say("inference", "there is a contradiction", support))
        if len(claim) > 1:
            return support
        ((subject, values),) = claim.items()
        fact = _Fact(subject, values, support)
        if self._ground_sort(subject) is None and subject not in self._domains:
            self._domains[subject] = values
            self._work_out(step, fact)
        return fact

    def _case(
        self, step: Step, claim: dict[Node, Values], case: _Case, hints: list[int], source: Support
    ) -> Support | _Fact:
        """Supposes that the clause fails, and follows its hints to a contradiction."""
        denied = [_Fact(subject, self._domain(subject) - values, Support()) for subject, values in claim.items()]
        cases = [self._wording(fact.subject, fact.values) for fact in denied]
        supposed = self._out.add("supposition", f"suppose that {listed(cases)}", "one case")
        for fact in denied:
            fact.line = supposed
            case.add(fact)
        support = source
        for used in hints:
            hint: Any = self._claims[used]
            ways = [subject for subject, values in hint.items() if not values.isdisjoint(self._left(subject, case))]
            support = self._support(self._told[used])
            for subject in (subject for subject in hint if subject not in ways and subject in case.facts):
                support |= self._gather([f for f in case.facts[subject] if not hint[subject] <= f.values])
            if len(ways) != 1:
                break
            case.add(_Fact(ways[0], hint[ways[0]], support))
        else:
            support = source
            latest = [fact for facts in case.facts.values() for fact in facts if fact.line in (None, supposed)]
            for subject in dict.fromkeys(fact.subject for fact in latest):
                support |= self._gather(case.facts[subject])
        absurd = self.say("inference", "there is a contradiction", support)
        *others, (subject, values) = claim.items()
        wording = (f"if {listed(cases[:-1])}, then " if others else "") + self._wording(subject, values)
        because = f"supposing {supposed} led to the contradiction at {absurd}"
        line = self._out.add("inference", wording, because, None, (supposed, absurd))
        return _line(line) if others else _Fact(subject, values, _line(line), line)

    def _rows(self, step: Step) -> list[tuple[Any, Any]]:
        parts = step.formula.parts if type(step.formula) is s.Or else (step.formula,)
        ground = self._ground
        return [(k, ground.negation(ground.formula(part, {}))) for k, part in zip(step.terms, parts, strict=True) if k]

    def _added(self, rows: list[tuple[Any, Any]]) -> str:
        if not rows or rows[_MAX_ROWS_NAMED:]:
            return f"adding up multiples of {len(rows):,} comparisons" if rows else "by their ranges"
        shown = (show(self.with_values(self._ground.written(row))) for _, row in rows)
        return "adding " + listed(
            f"{'' if k == 1 else f'{show(k)} × '}[{row}]" for (k, _), row in zip(rows, shown, strict=True)
        )

    def _work_out(self, step: Step, fact: _Fact) -> None:
        """An equation with its known values put in, and the value that it then gives."""
        stated = [self._steps[used] for used in step.uses if self._steps[used].premise is not None]
        if len(fact.values) != 1 or fact.subject.op != "call":
            return
        (value,), unknown = fact.values, self._ground.written(fact.subject)
        equation = self._instance(stated[0]) if len(stated) == 1 else None
        equation = equation.parts[-1] if type(equation) is s.And else equation
        if type(equation) is s.Compare and equation.operator == "=" and unknown in subtrees(equation):
            left, right = self.with_values(equation.left), self.with_values(equation.right)
            premise = self._out.problem.premises[stated[0].premise or 0]
            if (equation.left, equation.right) in ((unknown, value), (value, unknown)):
                fact.line = self._out.premise(stated[0].premise or 0)
            else:
                result = f"{show(unknown)} = {show(value)}"
                wording = f"{show(left)} = {show(right)}, so {result}"
                if unknown in (left, right):
                    wording = chain(unknown, right if left == unknown else left, value)
                fact.line = self.say(
                    "inference", wording, fact.support, result, quote=premise.quote and premise.quote.text
                )
        self._known[unknown] = value

    def _differing_names(self, formula: Any) -> tuple[str, ...]:
        """That different names are different things is a premise of the notation. A sort says so of its members."""
        declared = self._ground.vocabulary.members, self._ground.vocabulary.arities
        equations = (each for each in subtrees(formula) if type(each) is s.Compare and each.operator in ("=", "!="))
        return tuple(
            f"since {show(one)} and {show(other)} are different names, taken to be different things"
            for one, other in ((each.left, each.right) for each in equations)
            if type(one) is type(other) is str and one != other and not any(one in d or other in d for d in declared)
        )

    # Facts.

    def _support(self, told: Support | _Fact) -> Support:
        return self._gather([told]) if isinstance(told, _Fact) else told

    def _domain(self, subject: Node) -> Values:
        return self._ground_sort(subject) or self._domains.get(subject) or frozenset()

    def _left(self, subject: Node, case: _Case) -> Values:
        return self._domain(subject).intersection(*(fact.values for fact in case.facts.get(subject, ())))

    def _gather(self, facts: Sequence[_Fact]) -> Support:
        """The line that states these facts about one subject."""
        support = Support()
        for fact in facts:
            support |= fact.support if fact.line is None else _line(fact.line)
        if all(fact.line for fact in facts):
            return support
        subject, values = facts[0].subject, frozenset.intersection(*(fact.values for fact in facts))
        if stated := [fact.line for fact in facts if fact.line and fact.values == values]:
            return _line(stated[0])
        if not support.lines or (not facts[1:] and self._restates(support, subject, values)):
            return support
        return _line(self.say("inference", self._wording(subject, values), support))

    def _restates(self, support: Support, subject: Node, values: Values) -> bool:
        """Whether the fact is just what its one line says, or a part of it that is long to state."""
        if len(support.lines) != 1 or support.notes:
            return False
        line = self._out.lines[min(support.lines) - 1]
        if subject.kind is not FORMULA:
            symbol, (value, *others) = (
                ("=", values) if len(values) == 1 else ("!=", self._domain(subject) - values or [0, 0])
            )
            return not others and line.formula == f"{show(self._ground.written(subject))} {symbol} {show(value)}"
        formula = self._ground.written(subject if True in values else self._ground.negation(subject))
        return (
            subject.op not in ("atom", "=")
            or line.formula == show(formula)
            or is_numeric(subject.args[0] if subject.op == "=" else "")
        )

    def _wording(self, subject: Node, values: Values) -> str:
        if subject.kind is FORMULA:
            return self.statement(subject if True in values else self._ground.negation(subject))
        name, rest = show(self._ground.written(subject)), self._domain(subject) - values
        if not values:
            return f"{name} has no value left"
        return (
            f"{name} is not {_either(rest)}" if 0 < len(rest) < min(len(values), 4) else f"{name} is {_either(values)}"
        )


def _either(values: Iterable[Any]) -> str:
    ordered = sorted(values, key=order_key)
    if ordered[3:] and all(type(value) is int for value in ordered) and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"from {ordered[0]} to {ordered[-1]}"
    return listed(map(show_value, ordered), "or")
