"""From a text and proposals to a theory: sentences, the gate and the ledger of hypotheses."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ankyra.inquiry.inquiry import Inquiry, Proposal

__all__ = ["Inquiry", "Proposal"]


def __getattr__(name: str) -> Any:
    # The built-in reader needs only `source`, and should not wait for the gate's dictionaries.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ankyra.inquiry import inquiry

    return getattr(inquiry, name)
