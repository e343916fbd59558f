"""The proof checker. It searches for no proof, and trusts nothing of the engines."""

from collections.abc import Mapping
from typing import Any

from ankyra.kernel.verdict import Verdict, check_proof
from ankyra.logic.collector import collector_paused
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import exhaustion_as_limit
from ankyra.logic.proof import Proof


@collector_paused()
@exhaustion_as_limit()
def check(proof: Proof | Mapping[str, Any] | str | bytes, timeout: float | None = None) -> Verdict:
    """What the proof, or its JSON form, establishes. Raises ProofError if it fails."""
    deadline = Deadline(timeout)
    if not isinstance(proof, Proof):
        from ankyra.logic.proof_reader import read_proof

        proof = read_proof(proof)
    return check_proof(proof, deadline)
