"""The calls to the model. One process makes them all, so the key, the caps and the rate limit are in one place."""

import os
from concurrent.futures import CancelledError
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ankyra.llm.budget import Budget
from ankyra.llm.provider import Provider
from ankyra.llm.relay import Request
from ankyra.llm.setup import check_address
from ankyra.llm.store import ReplyStore, request_key
from ankyra.result import Usage


class Access(NamedTuple):
    """How the model is reached. It stays in this process."""

    model: str
    api_base: str | None
    store: str | os.PathLike[str] | None
    budget: Budget
    at_once: int

    @property
    def server(self) -> str | None:
        """A digest, since an address may hold a token."""
        return self.api_base and request_key("", self.api_base, 0, [])[:12]


class Calls:
    def __init__(self, access: Access, own_store: Path) -> None:
        """Without a store of the user's, replies go to `own_store`, so that a stopped run loses none."""
        if access.api_base:
            check_address(access.api_base)
        self._access, self.at_once = access, access.at_once
        self._store = ReplyStore(own_store if access.store is None else access.store)
        self.usage = Usage()
        self._is_closed = False
        self._lock = Lock()

    def check(self) -> None:
        """Refuses an unknown model or a missing key, unless the user's store may hold every reply."""
        if self._access.store is None:
            Provider(self._access.model, self._access.api_base, budget=self._access.budget)

    def make(self, request: Request) -> str:
        model, api_base, _, budget, _ = self._access
        provider = Provider(model, api_base, reading=request.reading, store=self._store, budget=budget)
        try:
            return provider.complete(request.messages, self._before_attempt)
        finally:
            with self._lock:
                self.usage += provider.usage

    def close(self) -> None:
        """Calls that wait for their turn, or to try again, give up."""
        self._is_closed = True

    def _before_attempt(self, _: int) -> None:
        if self._is_closed:
            raise CancelledError
