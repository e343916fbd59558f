"""The three things a model is asked for: extraction, augmentation, and repair of a reply that does not parse."""

import json
import re
from collections.abc import Callable, Mapping
from importlib.resources import files

from ankyra.llm.provider import Message, Provider
from ankyra.llm.replies import Augmentation, Extraction, Reply, ReplyError, parse_reply

REPAIRS = 2
_MARKER = re.compile(r"<(?=[|｜/]|\w+>)")


class ModelReader:
    """Each method raises ReplyError if the reply is still unusable after its repairs."""

    def __init__(self, provider: Provider, text: str, question: str, progress: Callable[[str], None]) -> None:
        self._provider, self._progress = provider, progress
        self._problem = {"text": text, "question": question}

    def extract(self, check: Callable[[Extraction], None]) -> Extraction:
        """`check` may raise ReplyError, to have the reply repaired."""
        return self._request("extract", {}, Extraction, "Reading the text", check)

    def augment(self, state: Mapping[str, object], activity: str) -> Augmentation:
        return self._request("augment", state, Augmentation, activity, lambda _: None)

    def _request(
        self, task: str, state: Mapping[str, object], shape: type[Reply], activity: str, check: Callable[[Reply], None]
    ) -> Reply:
        opening = [
            {"role": "system", "content": f"{_prompt('notation')}\n{_prompt(task)}"},
            {"role": "user", "content": _as_data({**self._problem, **state})},
        ]
        messages = opening
        for _ in range(1 + REPAIRS):
            text = self._complete(messages, activity)
            try:
                reply = parse_reply(text, shape)
                check(reply)
            except ReplyError as error:
                fault = str(error)
            else:
                return reply
            activity = "Repairing the model's reply"
            messages = [
                *opening,
                {"role": "assistant", "content": text.strip() or "(empty)"},  # Some providers refuse an empty message.
                {"role": "user", "content": _prompt("repair") + _as_data({"error": fault})},
            ]
        raise ReplyError(fault)

    def _complete(self, messages: list[Message], activity: str) -> str:
        return self._provider.complete(
            messages, lambda attempt: self._progress(activity if attempt == 1 else f"{activity} (attempt {attempt})")
        )


def _prompt(name: str) -> str:
    return (files("ankyra.llm") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")


def _as_data(fields: Mapping[str, object]) -> str:
    """JSON, in which no text can close its own string. A chat template's markers, like `<|im_end|>`, are escaped."""
    return _MARKER.sub(r"\\u003c", json.dumps(fields, ensure_ascii=False, indent=1))
