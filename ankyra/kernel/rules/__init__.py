"""Checks an argument by rules."""
