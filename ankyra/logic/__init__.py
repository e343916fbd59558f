"""Terms, formulas and proofs, and how they are read and written."""
