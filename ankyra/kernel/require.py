"""How every part of the kernel refuses."""

from ankyra.logic.errors import ProofError


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ProofError(complaint)
