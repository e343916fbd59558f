"""The files that the server was started with, and what it remembers. Every file is read once, at the start."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from ankyra.logic.errors import InputError
from ankyra.logic.files import read_text
from ankyra.logic.policy import is_policy
from ankyra.policy import Policy
from ankyra.policy.documents import read_document

_Item = TypeVar("_Item")
_THEORIES = (".ank", ".dl", ".lp", ".p", ".ax", ".tptp")


class Library:
    """The assistant sees only each file's name, and not its folder."""

    def __init__(self, files: Iterable[str]) -> None:
        self.documents: dict[str, str] = {}
        self.policies: dict[str, Policy] = {}
        paths: dict[str, Path] = {}
        for path in map(Path, files):
            if (earlier := paths.setdefault(path.name, path)).resolve() != path.resolve():
                raise InputError(f"{earlier} and {path} have one name; rename one of them")
            if path.suffix.lower() not in _THEORIES:
                self.documents[path.name] = read_document(path)
            elif path.suffix.lower() == ".ank" and is_policy(text := read_text(path)):
                self.policies[path.name] = Policy.of_texts([(text, str(path))])
            else:
                raise InputError(f"{path} is a theory that declares no input; give documents and policies")

    def document(self, name: str) -> str:
        return _named("document", self.documents, name)

    def policy(self, name: str | None) -> Policy:
        if name is None and len(self.policies) == 1:
            return next(iter(self.policies.values()))
        return _named("policy", self.policies, name)


def _named(kind: str, items: Mapping[str, _Item], name: str | None) -> _Item:
    if name is None or name not in items:
        known = f"give one of: {', '.join(items)}" if items else "the server was started with none"
        raise InputError(f"there is no {kind} {name!r:.100}; {known}" if name else f"no {kind} is named; {known}")
    return items[name]


class Shelf(Generic[_Item]):
    """Keeps the items that were used last. No id is ever given twice."""

    def __init__(self, kind: str, room: int) -> None:
        self._kind, self._room, self._numbers, self._lock = kind, room, count(1), Lock()
        self._items: OrderedDict[str, _Item] = OrderedDict()

    def put(self, item: _Item) -> str:
        with self._lock:
            self._items[name := f"{self._kind}-{next(self._numbers)}"] = item
            if len(self._items) > self._room:
                self._items.popitem(last=False)
        return name

    def get(self, name: str) -> _Item:
        with self._lock:
            if name not in self._items:
                kept = f"only the {self._room} that were used last are kept"
                raise InputError(f"there is no {self._kind} {name!r:.100}; an id is like {self._kind}-1, and {kept}")
            self._items.move_to_end(name)
            return self._items[name]
