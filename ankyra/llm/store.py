"""Replies kept on disk, one file each, so that a run repeats with no network and no cost."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson

from ankyra.llm.errors import SetupError

FORMAT = 1


class StoredReply(NamedTuple):
    text: str
    prompt_tokens: int
    completion_tokens: int


def request_key(model: str, api_base: str | None, reading: int, messages: Sequence[Mapping[str, str]]) -> str:
    """Two servers may give one name to different models, so the address counts. Its login and query do not."""
    address = urlsplit(api_base or "")
    server = address.netloc.rpartition("@")[2].lower() + address.path.rstrip("/")
    return hashlib.sha256(orjson.dumps([model, server, reading, messages], option=orjson.OPT_SORT_KEYS)).hexdigest()


class ReplyStore:
    """Replies quote the user's text, so each file, and the folder if it is new, is readable by its owner only."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder) or "\0" in os.fspath(folder):
            raise SetupError(f"the reply store must be the path of a folder, not {folder!r}")
        self.folder = Path(folder).expanduser()

    def find(self, key: str) -> StoredReply | None:
        file = self.folder / f"{key}.json"
        with self._reporting("read"):
            try:
                data = file.read_bytes()
            except FileNotFoundError:
                return None
        try:
            fields = orjson.loads(data)
            if fields["format"] != FORMAT:
                raise SetupError(f"{file} is in format {fields['format']!r:.20}; this Ankyra reads format {FORMAT}")
            reply = StoredReply(*(fields[name] for name in StoredReply._fields))
            if tuple(map(type, reply)) == (str, int, int):
                return reply
        except (orjson.JSONDecodeError, KeyError, TypeError):
            pass
        raise SetupError(f"{file} is damaged; delete it, and the model will be asked again")

    def prepare(self) -> None:
        """Fails before a reply is paid for, if it could not be kept."""
        with self._reporting("write to"):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()

    def keep(self, key: str, reply: StoredReply) -> None:
        """The file appears whole or not at all."""
        with self._reporting("write to"):
            descriptor, draft = tempfile.mkstemp(dir=self.folder, suffix=".part")
            try:
                with open(descriptor, "wb") as file:
                    file.write(orjson.dumps({"format": FORMAT, **reply._asdict()}, option=orjson.OPT_APPEND_NEWLINE))
                os.replace(draft, self.folder / f"{key}.json")
            finally:
                Path(draft).unlink(missing_ok=True)

    @contextmanager
    def _reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SetupError(f"cannot {action} the reply store {self.folder}: {error.strerror}") from None
