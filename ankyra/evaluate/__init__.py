"""Measures Ankyra, or a model alone, on problems whose answers are known."""
