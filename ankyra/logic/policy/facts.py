"""Reads what a case says."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ankyra.logic.conditions import Row
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import Signature, suggestion
from ankyra.logic.policy.rules import subject_of
from ankyra.logic.syntax import Compare, Complete, Value


class Fact(NamedTuple):
    """With no row, it says that the case has given all that there is. The value None is false, or no value."""

    signature: Signature
    row: Row | None
    value: Value | Literal[True] | None = None


def read_fact(signatures: Mapping[str, Signature], statement: object) -> Fact:
    """Raises TheoryError for a name that the policy lacks, or a value of the wrong kind or unit."""
    if type(statement) is Complete:
        signature = _signature(signatures, statement.predicate, statement.arity)
        if signature.role != "input":
            raise TheoryError(f"{signature.name} is no input, so it is complete already")
        return Fact(signature, None)
    if not (subject := subject_of(statement)):
        raise TheoryError(
            "a case states only facts", hint="write `opened`, `not opened`, `weight = 22 lb` or `complete allergy/1`"
        )
    atom, stated = subject
    signature = _signature(signatures, atom.predicate, len(atom.arguments))
    name, kind = signature.name, signature.value
    row = tuple(
        [
            column.admit(term, f"argument {at} of {name}")
            for at, (term, column) in enumerate(zip(atom.arguments, signature.columns, strict=True), 1)
        ]
    )
    if type(statement) is Compare and stated is not None:
        if kind is None:
            raise TheoryError(f"{name} is true or false, and has no value", hint=f"write `{name}` or `not {name}`")
        return Fact(signature, row, kind.admit(stated, name))
    if kind and (stated or not (signature.optional or signature.role != "input")):
        raise TheoryError(f"{name} needs a value: it is {kind}", hint=f"write `{name} = ...`")
    return Fact(signature, row, True if stated else None)


def _signature(signatures: Mapping[str, Signature], name: str, arity: int) -> Signature:
    if (signature := signatures.get(name)) is None:
        raise TheoryError(f"the policy has no input {name}", hint=suggestion(name, signatures))
    if len(signature.columns) != arity:
        raise TheoryError(f"{name} takes {len(signature.columns)} arguments, not {arity}")
    return signature
