"""Reads a proof from JSON. Whatever is not a well-formed proof is a ProofError."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, StrictInt, ValidationError

from ankyra.logic.conditions import Relation
from ankyra.logic.datalog_parser import DatalogReader
from ankyra.logic.errors import ProofError, TheoryError
from ankyra.logic.parser import parse_question, parse_statement, parse_term
from ankyra.logic.policy.parser import parse_policy_question, parse_policy_statement
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Written
from ankyra.logic.problem import Meaning, MeaningCheck, Origin, Premise, Problem, Quote, SetAside, Source
from ankyra.logic.proof import Argument, Inference, Method, Model, Outcome, Pattern, Proof, Step
from ankyra.logic.proof_writer import ANY
from ankyra.logic.questions import as_meant
from ankyra.logic.syntax import Atom, Formula, Function, Not, Syntax, Value


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Quote(_Strict):
    start: StrictInt
    end: StrictInt
    text: str

    def build(self) -> Quote:
        return Quote(self.start, self.end, self.text)


class _SetAside(_Strict):
    quote: _Quote
    reason: str


class _Source(_Strict):
    text: str
    question: str
    question_check: MeaningCheck
    set_aside: list[_SetAside] = []

    def build(self) -> Source:
        set_aside = tuple(SetAside(aside.quote.build(), aside.reason) for aside in self.set_aside)
        return Source(self.text, self.question, self.question_check, set_aside)


class _Premise(_Strict):
    statement: str
    origin: Origin
    quote: _Quote | None = None
    check: MeaningCheck | None = None
    label: str | None = None

    def build(self, syntax: Syntax, parse: Callable[[str], Any] = parse_statement) -> Premise:
        in_datalog = syntax == "datalog" and self.origin != "data"
        statement = DatalogReader().statement(f"{self.statement}.") if in_datalog else parse(self.statement)
        return Premise(statement, self.origin, None, self.quote.build() if self.quote else None, self.check, self.label)


class _Policy(_Strict):
    statements: tuple[str, ...] = ()
    document: str | None = None


@lru_cache(maxsize=4)
def _program(statements: tuple[str, ...], document: str | None) -> PolicyProgram:
    """The results of a table's cases all hold the same policy."""
    return PolicyProgram([Written(parse_policy_statement(text)) for text in statements], document)


class _Step(_Strict):
    inference: Inference
    formula: str = "true"
    uses: tuple[StrictInt, ...] = ()
    premise: StrictInt | None = None
    terms: tuple[str, ...] = ()

    def build(self) -> Step:
        return Step(self.inference, _formula(self.formula), self.uses, self.premise, tuple(map(parse_term, self.terms)))


class _Model(_Strict):
    atoms: tuple[str, ...] = ()
    values: tuple[tuple[str, str], ...] = ()
    things: tuple[str, ...] = ()

    def build(self) -> Model:
        values = tuple((parse_term(term), _value(value)) for term, value in self.values)
        if not all(isinstance(term, str | Function) for term, _ in values):
            raise ProofError("a model gives a value to something other than an unknown or a function")
        return Model(
            tuple(_atom(parse_statement(atom)) for atom in self.atoms), values, tuple(map(_value, self.things))
        )


class _Argument(_Strict):
    outcome: Outcome
    rows: tuple[tuple[str, ...], ...] = ()
    steps: tuple[_Step, ...] = ()
    grounds: tuple[StrictInt, ...] = ()
    complete: tuple[str, ...] = ()
    models: tuple[_Model, ...] = ()
    method: Method = "rules"
    closed: _Argument | None = None
    remarks: tuple[str, ...] = ()

    def build(self) -> Argument:
        return Argument(
            self.outcome,
            tuple(step.build() for step in self.steps),
            self.grounds,
            tuple(tuple(map(_value, row)) for row in self.rows),
            tuple(map(_pattern, self.complete)),
            tuple(model.build() for model in self.models),
            self.method,
            self.closed.build() if self.closed else None,
            tuple(map(_formula, self.remarks)),
        )


class _Proof(_Strict):
    format: Literal[1]
    syntax: Syntax
    meaning: Meaning
    source: _Source | None = None
    policy: _Policy | None = None
    premises: tuple[_Premise, ...] = ()
    question: str
    argument: _Argument
    baseline: _Argument | None = None

    def build(self) -> Proof:
        return Proof(self._problem(), self.argument.build(), self.baseline.build() if self.baseline else None)

    def _problem(self) -> Problem:
        source = self.source.build() if self.source else None
        if self.policy:
            program = _program(self.policy.statements, self.policy.document)
            facts = tuple(premise.build("ank", parse_policy_statement) for premise in self.premises)
            return Problem(facts, parse_policy_question(self.question), self.syntax, self.meaning, source, program)
        question = (DatalogReader().question if self.syntax == "datalog" else parse_question)(self.question)
        premises = tuple(premise.build(self.syntax) for premise in self.premises)
        problem = Problem(premises, question, self.syntax, self.meaning, source)
        # Rules may have been asked about the atom `round(2)`, and then that is what is checked.
        is_atom = self.argument.method == "rules" and self.argument.outcome not in ("value", "inconsistent")
        return problem if is_atom else as_meant(problem)


def _formula(text: str) -> Formula:
    if not isinstance(formula := parse_statement(text), Formula):
        raise ProofError(f"{text} is no formula")
    return formula


def _value(text: str) -> Value:
    if not isinstance(value := parse_term(text), Value):
        raise ProofError(f"{text} is no value")
    return value


def _atom(statement: object) -> Atom:
    if not isinstance(statement, Atom):
        raise ProofError("a model or a pattern holds something other than an atom")
    return statement


def _pattern(text: str) -> tuple[Relation, Pattern]:
    literal = parse_statement(text)
    atom = _atom(literal.body if isinstance(literal, Not) else literal)
    if not all(term == ANY or isinstance(term, Value) for term in atom.arguments):
        raise ProofError(f"{text} is no pattern")
    pattern = tuple(term if isinstance(term, Value) else None for term in atom.arguments)
    return Relation(atom.predicate, len(pattern), atom is literal), pattern


def read_proof(data: Mapping[str, Any] | str | bytes) -> Proof:
    try:
        return (
            _Proof.model_validate_json(data) if isinstance(data, str | bytes) else _Proof.model_validate(data)
        ).build()
    except ValidationError as error:
        first = error.errors()[0]
        raise ProofError(f"this is not a proof: {'.'.join(map(str, first['loc'])) or 'it'}: {first['msg']}") from None
    except TheoryError as error:
        raise ProofError(f"the proof holds a formula that cannot be read: {error}") from None
