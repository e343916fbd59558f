"""Policies: compiled once from a document, and then applied to many cases."""

from ankyra.policy.policy import Policy

__all__ = ["Policy"]
