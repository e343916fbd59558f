"""Putting a task to the model, and having a reply that cannot be used sent again."""

import json
import re
from collections.abc import Callable, Mapping
from importlib.resources import files

from ankyra.llm.provider import Message, Provider
from ankyra.llm.replies import Reply, ReplyError, parse_reply

RESENDS = 2
_MARKER = re.compile(r"<(?=[|｜/]|\w+>)")


def prompt(*names: str) -> str:
    """These files of the folder `prompts`, one after another."""
    return "\n".join((files("ankyra.llm") / "prompts" / f"{name}.txt").read_text(encoding="utf-8") for name in names)


def for_translating(task: str) -> str:
    """The tasks that handle formulas open alike, so that a provider can cache what they share."""
    return prompt(task) if task == "narrate" else prompt("notation", task)


class ModelReader:
    """`given` opens the JSON of every request. `instructions` gives a task's system prompt."""

    def __init__(
        self,
        provider: Provider,
        given: Mapping[str, str],
        progress: Callable[[str], None],
        instructions: Callable[[str], str] = for_translating,
    ) -> None:
        self._provider, self._progress, self._instructions = provider, progress, instructions
        self.given = given

    def request(
        self,
        task: str,
        state: Mapping[str, object],
        shape: type[Reply],
        activity: str,
        check: Callable[[Reply], None] = lambda _: None,
    ) -> Reply:
        """Raises ReplyError if no reply has the shape and passes `check`."""
        opening = [
            {"role": "system", "content": self._instructions(task)},
            {"role": "user", "content": as_data({**self.given, **state})},
        ]
        messages = opening
        for _ in range(1 + RESENDS):
            text = self._complete(messages, activity)
            try:
                reply = parse_reply(text, shape)
                check(reply)
            except ReplyError as error:
                fault = str(error)
            else:
                return reply
            activity = "Asking again for a usable reply"
            messages = [
                *opening,
                {"role": "assistant", "content": text.strip() or "(empty)"},  # Some providers refuse an empty message.
                {"role": "user", "content": prompt("resend") + as_data({"error": fault})},
            ]
        raise ReplyError(fault)

    def _complete(self, messages: list[Message], activity: str) -> str:
        return self._provider.complete(
            messages, lambda attempt: self._progress(activity if attempt == 1 else f"{activity} (attempt {attempt})")
        )


def as_data(fields: Mapping[str, object]) -> str:
    """JSON, in which no text can close its own string. A chat template's markers, like `<|im_end|>`, are escaped."""
    return _MARKER.sub(r"\\u003c", json.dumps(fields, ensure_ascii=False, indent=1))
