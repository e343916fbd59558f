"""Ankyra answers with a checked proof, or says why it cannot."""

from importlib import import_module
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
    # Not in `__all__`, where it would hide the built-in.
    from ankyra.compilation import compile as compile
    from ankyra.inquiry import Inquiry
    from ankyra.policy import Policy
    from ankyra.whynot import why_not

__all__ = [
    "AnkyraError",
    "Budget",
    "Change",
    "InputError",
    "Inquiry",
    "LimitError",
    "Policy",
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
    "why_not",
]


# These load what solving does not need.
_LAZY = {
    "Inquiry": "ankyra.inquiry",
    "Policy": "ankyra.policy",
    "compile": "ankyra.compilation",
    "why_not": "ankyra.whynot",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
