"""Why a case under a policy came out as it did, and which of its inputs could change that."""
