"""Putting a task to the model, and having a reply that cannot be used sent again."""

import json
import re
from collections.abc import Callable, Mapping
from importlib.resources import files

from ankyra.llm.provider import Message, Provider
from ankyra.llm.replies import Reply, ReplyError, parse_reply

RESENDS = 2
_MARKER = re.compile(r"<(?=[|｜/]|\w+>)")


class ModelReader:
    def __init__(self, provider: Provider, text: str, question: str, progress: Callable[[str], None]) -> None:
        self._provider, self._progress = provider, progress
        self.text, self.question = text, question

    def request(
        self,
        task: str,
        state: Mapping[str, object],
        shape: type[Reply],
        activity: str,
        check: Callable[[Reply], None] = lambda _: None,
    ) -> Reply:
        """`task` names a prompt. Raises ReplyError if no reply has the shape and passes `check`."""
        opening = [
            {"role": "system", "content": _instructions(task)},
            {"role": "user", "content": as_data({"text": self.text, "question": self.question, **state})},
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
                {"role": "user", "content": _prompt("resend") + as_data({"error": fault})},
            ]
        raise ReplyError(fault)

    def _complete(self, messages: list[Message], activity: str) -> str:
        return self._provider.complete(
            messages, lambda attempt: self._progress(activity if attempt == 1 else f"{activity} (attempt {attempt})")
        )


def _instructions(task: str) -> str:
    """The tasks that handle formulas open alike, so that a provider can cache what they share."""
    return _prompt(task) if task == "narrate" else f"{_prompt('notation')}\n{_prompt(task)}"


def _prompt(name: str) -> str:
    return (files("ankyra.llm") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")


def as_data(fields: Mapping[str, object]) -> str:
    """JSON, in which no text can close its own string. A chat template's markers, like `<|im_end|>`, are escaped."""
    return _MARKER.sub(r"\\u003c", json.dumps(fields, ensure_ascii=False, indent=1))
