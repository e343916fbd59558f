"""From a text and proposals to a theory: sentences, the gate and the ledger of hypotheses."""
