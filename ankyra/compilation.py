"""From a document to a policy."""

import os
from collections.abc import Callable

from ankyra.ask import BUILTIN, check_counts, model_named
from ankyra.llm.budget import Budget
from ankyra.llm.provider import Provider
from ankyra.llm.store import ReplyStore
from ankyra.logic.errors import InputError
from ankyra.policy.compiling import Compilation, Settings, compile_file


def compile(
    document: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    model: str | None = None,
    api_base: str | None = None,
    max_waves: int = 4,
    second_look: bool = True,
    store: str | os.PathLike[str] | None = None,
    budget: Budget | None = None,
    progress: Callable[[str], None] | None = None,
) -> Compilation:
    """Writes the policy of a text, Markdown, PDF or Word file to `output`, keeping what still stands of one there.

    The model's settings are those of `ask`; `max_waves` is the repairs for each section. Raises InputError for bad
    input, before any call; ProviderError if the provider fails; and LimitError if the budget allows no call. In each
    case `output` is left as it was.
    """
    model = model_named(model, api_base)
    check_counts(max_waves, 1, budget)

    def connect() -> Provider:
        if model == BUILTIN:
            raise InputError("compiling needs a model: give one, such as deepseek/deepseek-chat, or set ANKYRA_MODEL")
        replies = None if store is None else ReplyStore(store)
        return Provider(model, (api_base or "").strip() or None, store=replies, budget=budget)

    return compile_file(document, output, connect, Settings(max_waves, second_look, progress or (lambda _: None)))
