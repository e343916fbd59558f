"""Ankyra answers with a checked proof, or says why it cannot."""

from typing import TYPE_CHECKING, Any

from ankyra.ask import ask
from ankyra.batch import batch
from ankyra.engine import Change, Reasoner, solve
from ankyra.export import export
from ankyra.kernel import check
from ankyra.llm.budget import Budget
from ankyra.logic.errors import (
    AnkyraError,
    InputError,
    LimitError,
    ProofError,
    ProviderError,
    TheoryError,
    TheoryWarning,
    UnsupportedError,
)
from ankyra.reconcile import reconcile
from ankyra.result import Result

if TYPE_CHECKING:
    from ankyra.inquiry import Inquiry

__all__ = [
    "AnkyraError",
    "Budget",
    "Change",
    "InputError",
    "Inquiry",
    "LimitError",
    "ProofError",
    "ProviderError",
    "Reasoner",
    "Result",
    "TheoryError",
    "TheoryWarning",
    "UnsupportedError",
    "ask",
    "batch",
    "check",
    "export",
    "reconcile",
    "solve",
]


def __getattr__(name: str) -> Any:
    # The gate loads dictionaries that solving does not need.
    if name != "Inquiry":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ankyra.inquiry import Inquiry

    return Inquiry
