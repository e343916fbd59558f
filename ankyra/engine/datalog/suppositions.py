"""Classical meaning on top of forward rules: suppose a formula, close again, and find a model or a contradiction.

That settles every literal of a Horn theory with negative conclusions. Beyond those it may find neither, and the search
engine takes over. That one needs every row in its proof, and is slower on many facts, so there a few atoms are tried
each way first.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count
from typing import cast

from ankyra.engine.datalog.certificate import Certificate, StoredRows
from ankyra.engine.datalog.database import Database
from ankyra.kernel.rules.evaluation import facts_used, side_conditions
from ankyra.kernel.rules.goals import goals_of
from ankyra.kernel.rules.theory import Theory
from ankyra.logic.conditions import THING, Relation, Row, ground_literal
from ankyra.logic.proof import Model, Step
from ankyra.logic.syntax import FALSE, TRUE, And, Atom, Formula, Not, Value, negate
from ankyra.logic.universals import named_things
from ankyra.logic.values import UndefinedError
from ankyra.logic.walk import atoms, constants, free_variables, rename_apart

MAX_SPLITS = 150
_MANY_PREMISES = 1000

# A model; or the step that concludes a contradiction; or None, if neither was found.
Finding = Model | int | None
_Split = tuple[Relation, Row]


class Suppositions:
    def __init__(self, database: Database, theory: Theory, certificate: Certificate) -> None:
        self._database = database
        self._theory = theory
        self._certificate = certificate
        self._rows = StoredRows(database)
        program = database.program
        closes = program.closed or any(rule.one_way for rule in program.rules)
        is_worth_trying = database.has_data or closes or len(program.premises) > _MANY_PREMISES
        self._splits = self._splits_left = MAX_SPLITS if is_worth_trying else 0

    def test_theory(self) -> Finding:
        return self._explore(TRUE, None, []) if self._database.has_defaults else Model()

    def model_against(self, claims: list[Formula]) -> Model | None:
        """One model in which all these literals fail, if supposing so finds one."""
        opposites = [(*literal, 0) for claim in claims if (literal := ground_literal(negate(claim)))]
        if len(opposites) < len(claims):
            return None
        with self._database.supposing(opposites):
            return self._model(And(tuple(map(negate, claims))))

    def test(self, claim: Formula) -> Finding:
        """A model in which the claim fails, or the step that proves it."""
        opposite = negate(claim)
        supposed = self._certificate.add(Step("suppose", opposite))
        literal, self._splits_left = ground_literal(opposite), self._splits
        with self._certificate.supposing([(*literal, supposed)] if literal else []):
            finding = self._explore(opposite, supposed, self._atoms_of(claim, {}))
            for witnesses in self._witnesses(claim) if finding is None and self._splits else ():
                # A contradiction here would say nothing of other things, so only a model counts.
                self._splits_left = MAX_SPLITS
                with suppress(UndefinedError):
                    if isinstance(found := self._explore(opposite, supposed, self._atoms_of(claim, witnesses)), Model):
                        return found
        if isinstance(finding, int):
            return self._certificate.add(Step("discharge", claim, (supposed, finding)))
        return finding

    def _explore(self, wanted: Formula, supposed: int | None, splits: list[_Split]) -> Finding:
        """Tries each value of the atoms in `splits`, until the wanted formula holds in a model."""
        certificate = self._certificate
        if (contradiction := self._contradiction()) is not None:
            return contradiction
        refutation = self._theory.view(self._rows).first(goals_of(rename_apart(wanted), False), {})
        if refutation is not None and supposed is not None:
            return certificate.add(Step("conflict", FALSE, (supposed, *certificate.derive_all(facts_used(refutation)))))
        if model := self._model(wanted):
            return model
        if not self._splits_left:
            return None
        split = next(filter(self._is_open, splits), None) or next(
            filter(self._is_open, self._asked_to_be_false()), None
        )
        if split is None:
            return None
        self._splits_left -= 1
        relation, row = split
        case = certificate.add(Step("suppose", relation.literal(row)))
        with certificate.supposing([(relation, row, case)]):
            finding = self._explore(wanted, supposed, splits)
        if isinstance(finding, Model):
            return finding
        denial = Not(relation.literal(row))
        otherwise = Step("suppose", denial) if finding is None else Step("discharge", denial, (case, finding))
        with certificate.supposing([(relation.complement(), row, certificate.add(otherwise))]):
            other_finding = self._explore(wanted, supposed, splits)
        return other_finding if finding is not None or isinstance(other_finding, Model) else None

    def _is_open(self, split: _Split) -> bool:
        relation, row = split
        return not (self._rows.matching(relation, row) or self._rows.matching(relation.complement(), row))

    def _asked_to_be_false(self) -> Iterator[_Split]:
        """The atoms whose being missing leaves a rule with a negative condition unmet."""
        world = self._theory.view(self._rows, total=True)
        for clause in self._theory.asking_for_falsehood:
            for solution in world.solutions(clause.violation, {}):
                for goal in side_conditions(solution):
                    if isinstance(goal.formula, Atom) and not self._database.program.is_closed(goal.formula):
                        yield goal.relation.complement(), tuple(world.value(term, solution) for term in goal.terms)  # type: ignore[misc]

    def _contradiction(self) -> int | None:
        if fact := self._database.contradiction():
            return self._certificate.derive(fact)
        if fact := self._database.supposed_of_closed():
            return self._certificate.add(Step("conflict", FALSE, (self._certificate.derive(fact),)))
        return None

    def _model(self, wanted: Formula) -> Model | None:
        database = self._database
        if database.defaults_need_things:
            self._theory.things()  # Refuses, if the named things cannot stand for all.
        with database.supposing(defaults=True):
            if database.contradiction() or database.supposed_of_closed():
                return None
            if not self._theory.view(self._rows, total=True).holds(goals_of(rename_apart(wanted), True), {}):
                return None
            added = database.supposed_facts()
            model = Model(tuple(Atom(r.predicate, row) for r, row in added if r.positive and r != THING))
        if database.faults:
            self._theory.check_model(model)  # Raises UndefinedError, unless a guard covers the operation.
        return model

    def _atoms_of(self, claim: Formula, witnesses: dict[str, Value]) -> list[_Split]:
        """The claim's open atoms, as far as the witnesses give their variables a value."""
        splits = []
        for atom in atoms(rename_apart(claim)):
            if not self._database.program.is_closed(atom) and all(v.name in witnesses for v in free_variables(atom)):
                row = tuple(self._theory.derived.value(term, witnesses) for term in atom.arguments)
                if None not in row:
                    splits.append((Relation(atom.predicate, len(row)), cast(Row, row)))
        return splits

    def _witnesses(self, claim: Formula) -> Iterator[dict[str, Value]]:
        """Values to try for the quantified variables: new things, then numbers near the claim's; or named things."""
        names = list(dict.fromkeys(v.name for atom in atoms(rename_apart(claim)) for v in free_variables(atom)))
        if not names:
            return
        things = named_things(self._theory.problem.trees())
        if self._database.program.has_loose_variables or self._database.defaults_need_things:
            yield from (dict.fromkeys(names, thing) for thing in things[:MAX_SPLITS])
            return
        strangers = (name for number in count(1) if (name := f"thing{number}") not in things)
        yield dict(zip(names, strangers, strict=False))
        numbers = [value for value in constants(claim) if isinstance(value, int | Fraction)] or [1]
        nearby: list[Value] = [number + shift for number in numbers for shift in (0, 1, -1)]
        yield from (dict.fromkeys(names, number) for number in nearby)
