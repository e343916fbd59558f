"""One completion through litellm, with a deadline, retries and a count of what it used."""

import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any, NamedTuple, TypeAlias

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from ankyra.llm import setup
from ankyra.llm.secrets import hide_in_error, hide_in_reply
from ankyra.logic.errors import ProviderError
from ankyra.result import Usage

Message: TypeAlias = dict[str, str]

ATTEMPTS = 3
FIRST_BACKOFF = 2.0
MAX_REPLY_LENGTH = 1_000_000
_OLLAMA_REPLY_TOKENS = 8192
_LITELLM_PREFIX = re.compile(r"\A(?:(?:litellm\.\w+|\w+Error): |\w+Exception - )+")


class _Failure(NamedTuple):
    """What is kept of an exception. The exception itself holds the request, and so the key."""

    status: int | None
    message: str


class _PassingError(ProviderError):
    """A failure that another attempt may not meet."""


class Provider:
    def __init__(self, model: str, api_base: str | None) -> None:
        self._deadline = setup.deadline()
        if api_base is not None:
            setup.check_address(api_base)
        setup.check_model(model, api_base)
        # The plain Ollama route flattens the messages into one prompt.
        self._model = re.sub(r"\Aollama/", "ollama_chat/", model)
        self._api_base = api_base
        self.usage = Usage()

    def complete(self, messages: list[Message], announce: Callable[[int], None]) -> str:
        """The model's reply. `announce` is told the number of each attempt before it is made."""
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(multiplier=FIRST_BACKOFF),
            before=lambda state: announce(state.attempt_number),
            retry_error_callback=lambda state: state.outcome and state.outcome.exception(),
        )
        response = retrying(self._attempt, messages)
        if isinstance(response, _PassingError):
            raise ProviderError(f"{response} (tried {ATTEMPTS} times)")
        self._count(response)
        prompt = "\n".join(message["content"] for message in messages)
        return hide_in_reply(self._content(response), prompt, self._api_base)

    def _attempt(self, messages: list[Message]) -> Any:
        # litellm's timeout is for each read, so a server that keeps sending would never meet it.
        outcome: Future[Any] = Future()
        Thread(target=lambda: outcome.set_result(self._request(messages)), name=setup.CALL_THREAD, daemon=True).start()
        response = outcome.result() if wait([outcome], self._deadline).done else _Failure(408, "")
        if not isinstance(response, _Failure):
            return response
        status, message = response
        if status == 408:
            raise _PassingError(f"{self._model} timed out; ANKYRA_MODEL_TIMEOUT allows {self._deadline:g} s")
        if status == 429 or (status or 0) >= 500:  # litellm reports a connection error as 500.
            raise _PassingError(f"{self._model} failed: {message}")
        cause = {401: "refused the key", 404: "was not found"}.get(status or 0, "failed")
        raise ProviderError(f"{self._model} {cause}: {message}")

    def _request(self, messages: list[Message]) -> Any:
        """No temperature, seed, schema or token limit is sent: each is refused by some provider."""
        options = {}
        if self._model.startswith("ollama_chat/"):
            # Ollama cuts a long prompt silently. Each new size reloads the model, so sizes are powers of two.
            tokens = sum(len(message["content"].encode()) for message in messages) // 2 + _OLLAMA_REPLY_TOKENS
            options["num_ctx"] = 1 << tokens.bit_length()
        try:
            return setup.load_litellm().completion(
                self._model, messages, api_base=self._api_base, timeout=self._deadline, max_retries=0, **options
            )
        except Exception as error:  # Not only openai.APIError: litellm lets ImportError and others through.
            message = hide_in_error(str(error), self._api_base).partition("Traceback (most recent")[0]
            message = "".join(filter(str.isprintable, " ".join(_LITELLM_PREFIX.sub("", message[:1000]).split())))
            return _Failure(getattr(error, "status_code", None), message[:300] or type(error).__name__)

    def _count(self, response: Any) -> None:
        before, tokens = self.usage, getattr(response, "usage", None)
        prompt, completion = (getattr(tokens, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
        # A reply that reports no tokens has an unknown cost, not a cost of nothing.
        cost = response._hidden_params.get("response_cost") if prompt else None
        self.usage = Usage(
            calls=before.calls + 1,
            prompt_tokens=before.prompt_tokens + prompt,
            completion_tokens=before.completion_tokens + completion,
            cost=None if cost is None or before.cost is None else before.cost + cost,
        )

    def _content(self, response: Any) -> str:
        if not response.choices:
            raise ProviderError(f"{self._model} sent no reply")
        choice = response.choices[0]
        content = choice.message.content or ""
        # What was cut off may be the exception to a rule, so even a part that parses is not used.
        if choice.finish_reason == "length" or len(content) > MAX_REPLY_LENGTH:
            raise ProviderError(
                f"the reply of {self._model} was cut off at its length limit; use a shorter text or another model"
            )
        if choice.finish_reason == "content_filter":
            raise ProviderError(f"the reply of {self._model} was stopped by the provider's content filter")
        return content.encode(errors="replace").decode()
