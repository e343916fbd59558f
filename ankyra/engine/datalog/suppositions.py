"""Classical meaning on top of forward rules: suppose a formula, close again, and find a model or a contradiction.

That settles every literal of a Horn theory with negative conclusions. Beyond those it may find neither.
"""

from collections.abc import Iterator
from itertools import count, islice

from ankyra.engine.datalog.certificate import Certificate, StoredRows
from ankyra.engine.datalog.database import Database
from ankyra.kernel.evaluation import facts_used
from ankyra.kernel.goals import goals_of
from ankyra.kernel.theory import Theory
from ankyra.logic.conditions import THING, Relation, Row, ground_literal
from ankyra.logic.program import named_things
from ankyra.logic.proof import Model, Step
from ankyra.logic.syntax import FALSE, TRUE, And, Atom, Formula, Not, Value, negate
from ankyra.logic.walk import atoms, free_variables, rename_apart, substitute

_MAX_SPLITS = 150

# A model; or the step that concludes a contradiction; or None, if neither was found.
Finding = Model | int | None


class Suppositions:
    def __init__(self, database: Database, theory: Theory, certificate: Certificate) -> None:
        self._database = database
        self._theory = theory
        self._certificate = certificate
        self._rows = StoredRows(database)

    def any_model(self) -> Model | None:
        return self._model(TRUE) if self._database.has_defaults else Model()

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
        if literal := ground_literal(opposite):
            with self._certificate.supposing([(*literal, supposed)]):
                finding = self._explore(opposite, supposed, [])
        else:
            finding = self._explore(opposite, supposed, list(islice(self._atoms_to_split(claim), _MAX_SPLITS)))
        return (
            self._certificate.add(Step("discharge", claim, (supposed, finding)))
            if isinstance(finding, int)
            else finding
        )

    def _explore(self, wanted: Formula, supposed: int, splits: list[tuple[Relation, Row]]) -> Finding:
        """Tries each value of the atoms in `splits`, until the wanted formula holds in a model."""
        certificate = self._certificate
        if (contradiction := self._contradiction()) is not None:
            return contradiction
        refutation = self._theory.view(self._rows).first(goals_of(rename_apart(wanted), False), {})
        if refutation is not None:
            return certificate.add(Step("conflict", FALSE, (supposed, *certificate.derive_all(facts_used(refutation)))))
        if model := self._model(wanted):
            return model
        splits = [(r, row) for r, row in splits if not any(self._rows.matching(s, row) for s in (r, r.complement()))]
        if not splits:
            return None
        (relation, row), *rest = splits
        case = certificate.add(Step("suppose", relation.literal(row)))
        with certificate.supposing([(relation, row, case)]):
            finding = self._explore(wanted, supposed, rest)
        if isinstance(finding, Model):
            return finding
        denial = Not(relation.literal(row))
        otherwise = Step("suppose", denial) if finding is None else Step("discharge", denial, (case, finding))
        with certificate.supposing([(relation.complement(), row, certificate.add(otherwise))]):
            other_finding = self._explore(wanted, supposed, rest)
        return other_finding if finding is not None or isinstance(other_finding, Model) else None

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
            added = ((fact.table.relation, database.row(fact)) for fact in database.supposed_facts())
            return Model(tuple(Atom(r.predicate, row) for r, row in added if r and r.positive and r != THING))

    def _atoms_to_split(self, claim: Formula) -> Iterator[tuple[Relation, Row]]:
        """The claim's open atoms. A quantified variable stands for a new thing, or else for each named one."""
        mentioned = [atom for atom in atoms(rename_apart(claim)) if not self._database.program.is_closed(atom)]
        names = list(dict.fromkeys(variable.name for atom in mentioned for variable in free_variables(atom)))
        things = named_things(self._theory.problem.trees()) if names else []
        choices: list[dict[str, Value]]
        if names and (self._database.program.has_loose_variables or self._database.defaults_need_things):
            choices = [dict.fromkeys(names, thing) for thing in things]
        else:
            strangers = (name for number in count(1) if (name := f"thing{number}") not in things)
            choices = [dict(zip(names, strangers, strict=False))]
        return filter(None, (ground_literal(substitute(atom, choice)) for choice in choices for atom in mentioned))
