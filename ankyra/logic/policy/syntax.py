"""The statements that only a policy has."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ankyra.logic.errors import Place
from ankyra.logic.syntax import Complete, Formula, Sort, Value, node

Role: TypeAlias = Literal["input", "output", "derived"]


@node
class Citation:
    """Words of the policy's document, and a name for where they stand, such as a section's number."""

    quotes: tuple[str, ...]
    place: str | None = None


@node
class Type:
    """What follows `in`. The domain is `name`, `date`, `int`, `number`, a sort, or the members themselves.

    A lone word is held as the domain; if it names none, it is a unit.
    """

    domain: str | tuple[Value, ...] | range = "name"
    unit: str | None = None


@node
class Parameter:
    name: str
    type: Type = Type()


@node
class Declared:
    """With a type it has one value for each choice of arguments. Without, it is true or false of them."""

    role: Role
    name: str
    parameters: tuple[Parameter, ...] = ()
    type: Type | None = None
    optional: bool = False
    means: str | None = None
    citation: Citation | None = None


@node
class Provision:
    """`[default] rule name [overrides ...] [cites ...]: formula`."""

    name: str
    formula: Formula
    default: bool = False
    overrides: tuple[str, ...] = ()
    citation: Citation | None = None


@node
class Skip:
    """Words of the document that no rule formalises, and why. If `is_unread`, they stay unread whatever cites them."""

    quotes: tuple[str, ...]
    reason: str
    is_unread: bool = False


@node
class SourceFile:
    """Where the document is, from the policy's folder, and a digest of its words when the policy was written."""

    path: str
    digest: str | None = None


PolicyStatement: TypeAlias = Formula | Complete | Sort | Declared | Provision | Skip | SourceFile


@dataclass(frozen=True, slots=True)
class Written:
    statement: PolicyStatement
    place: Place | None = None
