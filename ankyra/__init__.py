"""Ankyra answers with a checked proof, or says why it cannot."""
