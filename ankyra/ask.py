"""From a text and a question in words to a checked Result."""

import os
import re
from collections.abc import Callable

from ankyra.engine import decide
from ankyra.inquiry.source import split_question
from ankyra.logic.errors import InputError, require_string
from ankyra.logic.problem import Meaning, meaning_of
from ankyra.result import Result

BUILTIN = "builtin"
MAX_LENGTH = 1_000_000
# A model's reply repeats the text as quotes, and has to fit in one completion.
MAX_LENGTH_FOR_MODEL = 50_000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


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
    """Answers a question from a text, with a checked proof, or says why there is no answer.

    `question` is a question or a claim to test; left out, it is the one question in the text. `model` is a litellm
    name or "builtin"; left out, it is `ANKYRA_MODEL`, else "builtin". After its first reading, a model is asked for
    more at most `max_waves` times. `timeout` is the seconds that the solver has each time it runs. `progress` is given
    a short line before each call to the model.

    Raises InputError for bad input, before any call, and ProviderError if the model's provider fails.
    """
    for name, setting in (("model", model), ("api_base", api_base)):
        if not isinstance(setting, str | None):
            raise InputError(f"{name} must be a string, not {type(setting).__name__}")
    model = (model or "").strip() or os.environ.get("ANKYRA_MODEL", "").strip() or BUILTIN
    meaning = meaning_of(logic)
    if type(max_waves) is not int or max_waves < 0:
        raise InputError(f"max_waves must be a whole number, 0 or more, not {max_waves!r}")
    if not isinstance(timeout, int | float) or not timeout > 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    _check_words("text", text, model)
    if question is None:
        text, question = split_question(text)
    else:
        _check_words("question", question, model)

    if model == BUILTIN:
        return _ask_builtin(text, question, meaning, timeout)
    if not text:
        raise InputError("the text holds only a question: add the facts and rules to answer it from")

    from ankyra.llm.provider import Provider
    from ankyra.llm.waves import Waves

    provider = Provider(model, (api_base or "").strip() or None)
    waves = Waves(provider, text, question, logic=logic, hypotheses=hypotheses, timeout=timeout, progress=progress)
    return waves.run(max_waves)


def _check_words(name: str, words: str, model: str) -> None:
    require_string(name, words)
    limit, reader = (MAX_LENGTH, "the built-in reader") if model == BUILTIN else (MAX_LENGTH_FOR_MODEL, "a model")
    if len(words) > limit:
        raise InputError(f"the {name} has {len(words):,} characters; the limit for {reader} is {limit:,}")
    if not any(map(str.isalnum, words)):
        raise InputError(f"the {name} is empty")
    if stray := _NOT_TEXT.search(words):
        raise InputError(f"the {name} is not UTF-8 text: see character {stray.start() + 1}")


def _ask_builtin(text: str, question: str, meaning: Meaning, timeout: float) -> Result:
    from ankyra.english import Unreadable, read

    try:
        problem = read(text, question, meaning)
    except Unreadable as error:
        return Result.unanswered("unreadable", str(error))
    return decide(problem, timeout)
