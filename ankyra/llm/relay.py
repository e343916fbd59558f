"""Reading with a model in a process that makes no calls, and holds no key. Another process makes them."""

from collections.abc import Mapping
from typing import NamedTuple

from ankyra.llm.budget import Budget
from ankyra.llm.store import request_key


class Request(NamedTuple):
    reading: int
    messages: list[dict[str, str]]

    @property
    def key(self) -> str:
        return request_key("", None, self.reading, self.messages)


class ReplyWanted(Exception):
    """Ends a reading that needs a reply which has not been fetched yet."""


class Relay(Budget):
    """A budget of no calls, with the replies fetched so far. `wanted` collects the requests that they do not answer.

    A reading depends only on its replies, so when it is run again with one more, it gets one step further.
    """

    def __init__(self, replies: Mapping[str, str]) -> None:
        super().__init__(calls=0)
        self._replies = replies
        self.wanted: list[Request] = []
        self.unused = set(replies)

    def reply(self, request: Request) -> str:
        if (text := self._replies.get(key := request.key)) is None:
            self.wanted.append(request)
            raise ReplyWanted
        self.unused.discard(key)
        return text
