"""From a text and a question in words to a checked Result."""

import os
from collections.abc import Callable

from ankyra.engine import decide
from ankyra.inquiry.source import split_question
from ankyra.logic.errors import InputError
from ankyra.logic.problem import Meaning, meaning_of
from ankyra.result import Result

BUILTIN = "builtin"
MAX_TEXT_LENGTH = 1_000_000


def ask(
    text: str,
    question: str | None = None,
    *,
    model: str | None = None,
    api_base: str | None = None,
    logic: str = "auto",
    hypotheses: bool = True,
    max_waves: int = 8,
    timeout: float = 30,
    progress: Callable[[str], None] | None = None,
) -> Result:
    """Answer a question from a text, with a checked proof, or say why there is no answer."""
    model = model or os.environ.get("ANKYRA_MODEL") or BUILTIN
    meaning = meaning_of(logic)
    if not text.strip():
        raise InputError("the text is empty")
    if question is None:
        text, question = split_question(text)
    if model != BUILTIN:
        raise InputError(f"unknown model {model!r}")
    return _ask_builtin(text, question, meaning, timeout)


def _ask_builtin(text: str, question: str, meaning: Meaning, timeout: float) -> Result:
    from ankyra.english import Unreadable, read

    try:
        problem = read(text, question, meaning)
    except Unreadable as error:
        return Result.unanswered("unreadable", str(error))
    return decide(problem, timeout)
