"""Checks the steps of an argument by cases. docs/proofs.md says what each inference must satisfy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Any

from ankyra.kernel.cases.ground import Bindings, Grounder, kind_in
from ankyra.kernel.cases.knowledge import Contradiction, Form, Knowledge, Values
from ankyra.kernel.cases.nodes import DATE, NAME, REAL, THING, WHOLE, Ground, Node, Truth, is_numeric, kind_of
from ankyra.kernel.require import require
from ankyra.logic import syntax as s
from ankyra.logic.errors import ProofError
from ankyra.logic.proof import Step
from ankyra.logic.vocabulary import NUMBER_SORTS, QUANTITY, holds
from ankyra.logic.walk import free_names

_ONLY = {value: frozenset((value,)) for value in (False, True)}
_TYPES: dict[str, set[type]] = {WHOLE: {int, Fraction}, REAL: {int, Fraction}, NAME: {str}, DATE: {date}}
_NONE: frozenset[Any] = frozenset()


@dataclass(slots=True)
class Line:
    """What a step establishes: a formula, or a clause that gives some subject one of its values."""

    claim: Truth | dict[Node, Values]
    # One bit for each premise that it rests on.
    premises: int = 0
    suppositions: frozenset[Truth] = _NONE


class Steps:
    def __init__(self, ground: Grounder, steps: Sequence[Step]) -> None:
        self._ground = ground
        self._literals: dict[int, tuple[Ground | bool, Values]] = {}
        self._witnesses: set[str] = set()
        self.lines: list[Line] = []
        for index, step in enumerate(steps):
            if index & 7 == 7:
                ground.deadline.check()
            try:
                self.lines.append(self._line(step, index))
            except ProofError as error:
                raise ProofError(f"step {index} fails: {error}") from None

    def _line(self, step: Step, index: int) -> Line:
        inference, ground = step.inference, self._ground
        if step.premise is not None and inference != "instance":
            raise ProofError("only an instance names a premise")
        if inference in ("follows", "combine"):
            if step.uses and not 0 <= min(step.uses) <= max(step.uses) < index:
                raise ProofError("it uses a later step, or none")
            return self._clause(step, list(map(self.lines.__getitem__, step.uses)))
        require(not step.uses, f"`{inference}` uses no step")
        if step.premise is not None:
            require(0 <= step.premise < len(ground.core.formulas), "it names no premise")
            return Line(self._instance(step.premise, step.terms), 1 << step.premise)
        if inference in ("instance", "witness"):
            return Line(self._opened(step))
        if inference == "definition":
            defined = ground.term(step.terms[0], {}) if step.terms else ground.formula(step.formula, {})
            return Line(type(defined) is not Node or ground.definition(defined))
        if inference == "equality":
            require(self._replaces_equals(step.formula), "its conclusion does not just put equals for equals")
            return Line(ground.formula(step.formula, {}))
        require(inference == "suppose", f"`{inference}` is no inference of an argument by cases")
        supposed = self._formula(step.formula)
        return Line(supposed, 0, frozenset((supposed,)))

    def _formula(self, tree: s.Formula) -> Truth:
        return self._ground.behind.get(id(tree)) or self._ground.formula(tree, {})

    # Clauses.

    def _literal(self, formula: s.Formula) -> tuple[Ground | bool, Values]:
        if (found := self._literals.get(id(formula))) is None:
            ground = self._ground
            if type(formula) is s.Member and type(formula.collection) is s.SetOf:
                values = frozenset(formula.collection.items)
                subject = ground.behind.get(id(formula.term)) or ground.term(formula.term, {})
                fitting = _TYPES.get(kind_of(subject), {int, Fraction, str, date})
                require(fitting.issuperset(map(type, values)), "a clause lists something that its term cannot be")
                found = subject, values
            elif type(node := self._formula(formula)) is Node and node.op == "not":
                found = node.args[0], _ONLY[False]
            else:
                found = node, _ONLY[True]
            self._literals[id(formula)] = found
        return found

    def _clause(self, step: Step, used: list[Line]) -> Line:
        parts = step.formula.parts if type(step.formula) is s.Or else (step.formula,)
        literals = list(map(self._literal, parts))
        clause: dict[Node, Values] = {}
        for subject, values in literals:
            if type(subject) is Node:
                clause[subject] = clause[subject] | values if subject in clause else values
            elif subject in values:
                return Line(True)
        line, known = Line(clause), Knowledge(self._ground)
        for each in used:
            line.premises |= each.premises
            if each.suppositions and not each.suppositions <= line.suppositions:
                line.suppositions |= each.suppositions
        try:
            for subject, values in clause.items():
                known.exclude(subject, values)
            for each in used:
                _apply(known, each.claim)
            if step.inference == "combine":
                _combine(known, literals, step.terms, list(map(self._direction, parts)))
            known.check_subjects()
        except Contradiction:
            return line
        raise ProofError("denying it contradicts nothing in the steps that it uses")

    def _direction(self, literal: s.Formula) -> int:
        """`a = b` and `b = a` are one node, and a multiplier is for the one that is written."""
        node: Any = self._literal(literal)[0]
        is_equation = type(literal) is s.Compare and type(node) is Node and node.op == "="
        return -1 if is_equation and self._ground.term(literal.left, {}) != node.args[0] else 1  # type: ignore[union-attr]

    # Quantifiers.

    def _instance(self, premise: int, terms: tuple[Any, ...]) -> Truth:
        """The premise, with the terms for its first universal variables."""
        if type(listed := self._ground.instances(premise).get(terms)) is Node:
            return listed
        formula = self._ground.core.formulas[premise]
        bindings: Bindings = {}
        while terms:
            if type(formula) is not s.Forall:
                raise ProofError("it has more terms than its premise has variables")
            count = len(formula.binders)
            bindings |= self._bindings(formula.binders, terms[:count])
            formula, terms = formula.body, terms[count:]
        return self._ground.formula(formula, bindings)

    def _bindings(self, binders: Sequence[s.Binder], terms: Sequence[s.Term]) -> Bindings:
        require(len(binders) == len(terms), "it needs one term for each variable")
        bindings = {b.variable.name: self._ground.term(term, {}) for b, term in zip(binders, terms, strict=True)}
        for binder in binders:
            require(self._is_in(bindings[binder.variable.name], binder.sort), "a term is not among the things meant")
        return bindings

    def _is_in(self, term: Ground, sort: s.Domain | None) -> bool:
        """A new name would be one more thing, and nothing says that there is one."""
        usage = self._ground.core.usage
        if (members := self._ground.vocabulary.finite(sort)) is not None:
            return holds(members, term)
        kind = kind_of(term)
        is_quantity = kind in (WHOLE, REAL) or (kind is DATE and usage.has_dates)
        if sort in NUMBER_SORTS:
            return kind in (WHOLE, kind_in(sort)) or (sort == QUANTITY and is_quantity)
        if is_quantity and usage.computes:
            return True
        if type(term) is not Node:
            return term in usage.constants
        return term.op in ("call", "witness") and kind is THING

    def _opened(self, step: Step) -> Truth:
        """What holds of all holds of each, and what exists can be given a name."""
        ground, tree = self._ground, step.formula
        if not isinstance(tree, s.Forall | s.Exists) or any(
            ground.vocabulary.finite(b.sort) is not None for b in tree.binders
        ):
            raise ProofError("its formula is not a quantifier over an endless sort")
        if step.inference == "witness":
            self._admit_witnesses(tree, step.terms)
            bindings = {
                b.variable.name: ground.term(term, {}) for b, term in zip(tree.binders, step.terms, strict=True)
            }
        else:
            bindings = self._bindings(tree.binders, step.terms)
        whole, part = ground.formula(tree, {}), ground.formula(tree.body, bindings)
        from_whole = (type(tree) is s.Forall) == (step.inference == "instance")
        return ground.implication(whole, part) if from_whole else ground.implication(part, whole)

    def _admit_witnesses(self, tree: s.Forall | s.Exists, terms: Sequence[Any]) -> None:
        """Each names one thing once, and is numbered after those that its formula mentions, so none is circular."""
        ground = self._ground
        require(
            len(terms) == len(tree.binders) and all(type(t) is s.Variable for t in terms),
            "it needs a witness for each variable",
        )
        latest = max((_number(ground.witness(name)) for name in free_names(tree)), default=-1)
        for binder, term in zip(tree.binders, terms, strict=True):
            witness = ground.witness(term.name)
            require(term.name not in self._witnesses and _number(witness) > latest, f"{term.name} is not new")
            require(witness.kind is kind_in(binder.sort), f"{term.name} is of the wrong kind")
            require(binder.sort != QUANTITY or not ground.core.usage.has_dates, f"{term.name} might be a date")
            self._witnesses.add(term.name)

    # Equality.

    def _replaces_equals(self, formula: s.Formula) -> bool:
        """`a = b & b = c => f(a) = f(c)`, or the same with `<=>` between atoms."""
        ground = self._ground
        if type(formula) is not s.Implies:
            return False
        leaders: dict[Any, Any] = {}

        def leader(term: Any) -> Any:
            while term in leaders:
                term = leaders[term]
            return term

        def sides(tree: Any) -> list[Any]:
            if type(tree) is s.Iff:
                return [ground.formula(side, {}) for side in (tree.left, tree.right)]
            require(type(tree) is s.Compare and tree.operator == "=", "it holds something other than equations")
            return [ground.term(side, {}) for side in (tree.left, tree.right)]

        def forms(term: Any) -> set[Any]:
            replaced = ground.rebuilt(term, tuple(map(leader, term.args))) if type(term) is Node else term
            return {leader(term), leader(replaced)}

        for equation in formula.condition.parts if type(formula.condition) is s.And else (formula.condition,):
            require(type(equation) is s.Compare, "its conditions are not equations")
            one, other = map(leader, sides(equation))
            if one != other:
                leaders.update({one: other} if type(one) is Node else {other: one})
        one, other = map(forms, sides(formula.conclusion))
        return not one.isdisjoint(other)


def _number(witness: Node) -> int:
    return int(witness.name.lstrip("?abcdefghijklmnopqrstuvwxyz"))


def _apply(known: Knowledge, claim: Truth | dict[Node, Values]) -> None:
    """Raises Contradiction if the claim fails. A clause with one way left to hold is taken to hold in that way."""
    if type(claim) is dict:
        excluded = known.excluded
        way = None
        for subject, values in claim.items():
            if subject not in excluded or not values <= excluded[subject]:
                if way:
                    return
                way = subject
        if way is None:
            raise Contradiction
        known.restrict(way, claim[way])
    elif type(claim) is Node:
        known.assume(claim)
    elif claim is False:
        raise Contradiction


def _combine(
    known: Knowledge, literals: Sequence[tuple[Any, Values]], multipliers: Sequence[Any], signs: list[int]
) -> None:
    """Raises Contradiction if a sum of the denied comparisons says that something positive is not."""
    require(len(multipliers) == len(literals), "it needs one multiplier for each alternative")
    total, strict = Form({}, 0), False
    for (node, values), multiplier, sign in zip(literals, multipliers, signs, strict=True):
        require(type(multiplier) in (int, Fraction), "a multiplier is not a number")
        if multiplier:
            holds = False in values
            is_comparison = type(node) is Node and node.op in ("=", "<=") and all(map(is_numeric, node.args))
            require(is_comparison and (holds if node.op == "=" else multiplier > 0), "a multiplier does not fit")
            form, is_strict = known.inequality(node, holds)
            strict |= is_strict
            total.constant += sign * multiplier * form.constant
            for part, factor in form.parts.items():
                total.parts[part] = total.parts.get(part, 0) + sign * multiplier * factor
    least = known.least(Form({part: factor for part, factor in total.parts.items() if factor}, total.constant))
    if least is not None and (least > 0 or (least == 0 and strict)):
        raise Contradiction
