"""One completion through litellm, or from the reply store, with a deadline, retries and a count of what it used."""

import math
import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any, NamedTuple, TypeAlias

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from ankyra.llm import setup
from ankyra.llm.budget import Budget
from ankyra.llm.errors import ProviderDownError, RefusedError, UnfitError
from ankyra.llm.relay import Relay, Request
from ankyra.llm.secrets import hide_in_error, hide_in_reply
from ankyra.llm.store import ReplyStore, StoredReply, request_key
from ankyra.logic.errors import ProviderError
from ankyra.result import Usage

Message: TypeAlias = dict[str, str]

ATTEMPTS = 3
FIRST_BACKOFF = 2.0
LONGEST_BACKOFF = 60
MAX_REPLY_LENGTH = 1_000_000
_OLLAMA_REPLY_TOKENS = 8192
_LITELLM_PREFIX = re.compile(r"\A(?:(?:litellm\.\w+|\w+Error): |\w+Exception - )+")


class _Failure(NamedTuple):
    """What is kept of an exception. The exception itself holds the request, and so the key."""

    status: int | None
    message: str
    retry_after: int = 0
    is_unfit: bool = False


class _PassingError(ProviderError):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def _backoff(state: RetryCallState) -> float:
    """Doubles each time, or is as long as the server asks."""
    asked: int = getattr(state.outcome and state.outcome.exception(), "retry_after", 0)
    return max(FIRST_BACKOFF * 2.0 ** (state.attempt_number - 1), min(asked, LONGEST_BACKOFF))


def _retry_after(error: Exception) -> int:
    seconds = str((getattr(error, "litellm_response_headers", None) or {}).get("retry-after", ""))
    return int(seconds) if re.fullmatch("[0-9]{1,9}", seconds) else 0


class Provider:
    """The model, for one reading of one problem. Readings count from 0, and may share a store and a budget."""

    def __init__(
        self,
        model: str,
        api_base: str | None,
        *,
        reading: int = 0,
        store: ReplyStore | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._deadline = setup.deadline()
        if api_base is not None:
            setup.check_address(api_base)
        # The plain Ollama route flattens the messages into one prompt.
        self._model = re.sub(r"\Aollama/", "ollama_chat/", model)
        self._api_base, self._reading, self._store, self._budget = api_base, reading, store, budget or Budget()
        self.usage = Usage()
        self._ready = False
        # A run that the store or a relay answers in full needs no key, and does not wait for litellm.
        if store is None and not isinstance(budget, Relay):
            self._get_ready()

    def complete(self, messages: list[Message], announce: Callable[[int], None]) -> str:
        """The model's reply. `announce` is told the number of each attempt before it is made.

        Raises LimitError if the budget is spent, and ProviderError if the call fails.
        """
        if isinstance(self._budget, Relay):
            return self._budget.reply(Request(self._reading, messages))
        if self._store is None:
            return self._call(messages, announce).text
        key = request_key(self._model, self._api_base, self._reading, messages)
        if reply := self._store.find(key):
            self._count(Usage(1, reply.prompt_tokens, reply.completion_tokens, stored=1))
        else:
            reply = self._call(messages, announce)
            self._store.keep(key, reply)
        return reply.text

    def _count(self, used: Usage) -> None:
        self.usage += used
        self._budget.charge(used)

    def _get_ready(self) -> None:
        if not self._ready:
            setup.check_model(self._model, self._api_base)
            if self._budget.cost is not None:
                setup.check_price(self._model)
            if self._store is not None:
                self._store.prepare()
            self._ready = True

    def _call(self, messages: list[Message], announce: Callable[[int], None]) -> StoredReply:
        def before(state: RetryCallState) -> None:
            self._budget.wait_turn()
            announce(state.attempt_number)

        self._budget.check()
        self._get_ready()
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(ATTEMPTS),
            wait=_backoff,
            before=before,
            retry_error_callback=lambda state: state.outcome and state.outcome.exception(),
        )
        with self._budget.call(0 if self._budget.cost is None else _dearest(self._model, messages)):
            response = retrying(self._attempt, messages)
            if isinstance(response, _PassingError):
                raise ProviderDownError(f"{response} (tried {ATTEMPTS} times)")
            self._count(used := _usage_of(response))
        prompt = "\n".join(message["content"] for message in messages)
        text = hide_in_reply(self._content(response), prompt, self._api_base)
        return StoredReply(text, used.prompt_tokens, used.completion_tokens)

    def _attempt(self, messages: list[Message]) -> Any:
        # litellm's timeout is for each read, so a server that keeps sending would never meet it.
        outcome: Future[Any] = Future()
        Thread(target=lambda: outcome.set_result(self._request(messages)), name=setup.CALL_THREAD, daemon=True).start()
        response = outcome.result() if wait([outcome], self._deadline).done else _Failure(408, "")
        if not isinstance(response, _Failure):
            return response
        status, message, retry_after, is_unfit = response
        if status == 408:
            raise _PassingError(f"{self._model} timed out; ANKYRA_MODEL_TIMEOUT allows {self._deadline:g} s")
        if status == 429 or (status or 0) >= 500:  # litellm reports a connection error as 500.
            raise _PassingError(f"{self._model} failed: {message}", retry_after)
        cause = {401: "refused the key", 404: "was not found"}.get(status or 0, "failed")
        kind = UnfitError if is_unfit else RefusedError if status in (401, 402, 404) else ProviderError
        raise kind(f"{self._model} {cause}: {message}")

    def _request(self, messages: list[Message]) -> Any:
        """No temperature, schema or token limit is sent: each is refused by some provider."""
        # A cache on the way would give every reading one reply. litellm drops the seed for providers that take none.
        options: dict[str, Any] = {"seed": self._reading, "drop_params": True} if self._reading else {}
        if self._model.startswith("ollama_chat/"):
            # Ollama cuts a long prompt silently. Each new size reloads the model, so sizes are powers of two.
            tokens = sum(len(message["content"].encode()) for message in messages) // 2 + _OLLAMA_REPLY_TOKENS
            options["num_ctx"] = 1 << tokens.bit_length()
        litellm = setup.load_litellm()
        try:
            return litellm.completion(
                self._model, messages, api_base=self._api_base, timeout=self._deadline, max_retries=0, **options
            )
        except Exception as error:  # Not only openai.APIError: litellm lets ImportError and others through.
            message = hide_in_error(str(error), self._api_base).partition("Traceback (most recent")[0]
            message = "".join(filter(str.isprintable, " ".join(_LITELLM_PREFIX.sub("", message[:1000]).split())))
            status = getattr(error, "status_code", None)
            is_unfit = isinstance(error, litellm.ContextWindowExceededError | litellm.ContentPolicyViolationError)
            return _Failure(status, message[:300] or type(error).__name__, _retry_after(error), is_unfit)

    def _content(self, response: Any) -> str:
        if not response.choices:
            raise ProviderError(f"{self._model} sent no reply")
        choice = response.choices[0]
        content = choice.message.content or ""
        # What was cut off may be the exception to a rule, so even a part that parses is not used.
        if choice.finish_reason == "length" or len(content) > MAX_REPLY_LENGTH:
            raise UnfitError(
                f"the reply of {self._model} was cut off at its length limit; use a shorter text or another model"
            )
        if choice.finish_reason == "content_filter":
            raise UnfitError(f"the reply of {self._model} was stopped by the provider's content filter")
        return content.encode(errors="replace").decode()


def _dearest(model: str, messages: list[Message]) -> float:
    """The most that a call can cost: a token for each byte sent, and the longest reply that the model can give."""
    litellm = setup.load_litellm()
    sent = sum(len(message["content"].encode()) for message in messages)
    try:
        longest = litellm.get_model_info(model)["max_output_tokens"]
        return sum(litellm.cost_per_token(model, sent, longest)) if longest else math.inf
    except Exception:  # litellm raises nothing narrower for a model that it cannot price.
        return math.inf


def _usage_of(response: Any) -> Usage:
    tokens = getattr(response, "usage", None)
    prompt, completion = (getattr(tokens, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
    # A reply that reports no tokens has an unknown cost, not a cost of nothing.
    return Usage(1, prompt, completion, response._hidden_params.get("response_cost") if prompt else None)
