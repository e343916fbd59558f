"""Policies: rules over declared inputs, with units, defaults and citations. docs/policies.md has their meaning."""

import re

from ankyra.logic.expressions import ExpressionParser
from ankyra.logic.operators import is_name
from ankyra.logic.tokens import END, is_string

ROLES = ("input", "output", "derived")
OPENINGS = (*ROLES, "optional", "default", "source", "skip", "unread")
_MAY_BE_POLICY = re.compile("|".join((*OPENINGS, "overrides", "cites")))


def is_policy(text: str) -> bool:
    """Whether the text has a statement that only a policy can have."""
    if not _MAY_BE_POLICY.search(text):
        return False
    tokens = [".", *ExpressionParser(text, None).tokens, END]
    return any(
        (first in OPENINGS and is_label(second)) or (first == "rule" and third in ("overrides", "cites"))
        for stop, first, second, third in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)
        if stop == "."
    )


def is_label(token: str) -> bool:
    return (is_name(token) and token != "mod") or is_string(token)
