"""The file of results, which only grows, and the record beside it of what each line came from."""

import os
import shutil
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any

import orjson
import portalocker

from ankyra.batch.backlog import Backlog, Finished, digest
from ankyra.batch.tally import ERROR
from ankyra.logic.errors import InputError

FORMAT = 1
_OPENING = b'{"id":'
_ELSEWHERE = "write to another file, or delete this one to start again"


class Results:
    """A line is recorded before it is written, so that whenever a run ends, each whole line is in the record."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._folder = Path(f"{os.path.realpath(path)}.batch")
        self.replies = self._folder / "replies"
        self._files = ExitStack()

    def close(self) -> None:
        self._files.close()

    def resume(self, backlog: Backlog, settings: Mapping[str, object]) -> Counter[str]:
        """Strikes what is written already from the backlog, and counts it. Changes nothing unless all of it fits."""
        with self._writing():
            self._file = self._files.enter_context(FileIO(self._path, "a+"))
            try:
                portalocker.lock(self._file, portalocker.LOCK_EX | portalocker.LOCK_NB)
            except portalocker.AlreadyLocked:
                raise InputError(f"another batch is writing {self._path}; let it end, or stop it") from None
            except portalocker.LockException:
                raise InputError(f"cannot lock {self._path}; write to another file system") from None
            record, heading = self._folder / "record", {"format": FORMAT, **settings}
            is_new = self._file.seek(0, os.SEEK_END) == 0
            if not is_new:
                self._recall(record, heading, backlog)
            statuses = self._strike_written(backlog)
            self._folder.mkdir(exist_ok=True)
            self._record = self._files.enter_context(FileIO(record, "w" if is_new else "a"))
            if is_new:
                _append(self._record, orjson.dumps(heading))
            return statuses

    def _recall(self, record: Path, heading: dict[str, object], backlog: Backlog) -> None:
        try:
            with record.open(encoding="utf-8", errors="replace") as lines:
                earlier: dict[str, Any] = dict(orjson.loads(lines.readline()))
                backlog.recall(pair for pair in map(str.split, lines) if len(pair) == 2)
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            raise InputError(
                f"{self._path} is not empty, and no batch has a record of it in {self._folder.name}; {_ELSEWHERE}"
            ) from None
        for name in heading:
            if earlier.get(name) != heading[name]:
                raise InputError(
                    f"{self._path} holds results of other settings: its {name} is {earlier.get(name)!r:.100}, and this "
                    f"run's is {heading[name]!r}; {_ELSEWHERE}"
                )

    def _strike_written(self, backlog: Backlog) -> Counter[str]:
        statuses, whole, line = Counter[str](), 0, b"\n"
        self._file.seek(0)
        with open(self._file.fileno(), "rb", closefd=False) as lines:
            for number, line in enumerate(lines, 1):
                if _is_cut_short(line):
                    self._file.truncate(whole)
                    return statuses
                if content := line.removeprefix(BOM_UTF8).strip():
                    statuses[self._strike(backlog, number, content)] += 1
                whole += len(line)
        if not line.endswith(b"\n"):
            _append(self._file, b"\n")
        return statuses

    def _strike(self, backlog: Backlog, number: int, line: bytes) -> str:
        if (problem_digest := backlog.problem_behind(digest(line))) is None:
            raise InputError(
                f"line {number} of {self._path} is not one that this batch wrote; remove it, or {_ELSEWHERE}"
            )
        written = orjson.loads(line)
        identity = written["line"] if written["id"] is None else orjson.dumps(written["id"])
        if not backlog.strike(identity, problem_digest):
            problem = (
                f"the id {identity.decode()}" if isinstance(identity, bytes) else f"line {identity} of the problems"
            )
            raise InputError(
                f"{self._path} holds results of other input: its line {number} is for {problem}, which has changed, "
                f"is gone, or has a result already; remove that line, or {_ELSEWHERE}"
            )
        return str(written.get("status", ERROR))

    def write(self, lines: list[Finished]) -> None:
        # Each entry starts its own line, so one that was cut off does not spoil the next.
        entries = "".join(f"\n{digest(line.output.strip())} {line.problem_digest}" for line in lines)
        with self._writing():
            _append(self._record, entries.encode())
            _append(self._file, b"".join(line.output for line in lines))

    def drop_replies(self) -> None:
        shutil.rmtree(self.replies, ignore_errors=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {error.filename or self._path}: {error.strerror}") from None


def _is_cut_short(line: bytes) -> bool:
    """By a kill. After a power cut, zeros may stand for what was not stored."""
    if line.endswith(b"\n") or not _OPENING.startswith(line[: len(_OPENING)].rstrip(b"\0")):
        return False
    with suppress(orjson.JSONDecodeError):
        orjson.loads(line)
        return False
    return True


def _append(file: FileIO, data: bytes) -> None:
    """All or nothing, on a full disk and on Ctrl-C too."""
    start, rest = file.seek(0, os.SEEK_END), memoryview(data)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except BaseException:
        with suppress(OSError):
            file.truncate(start)
        raise
    os.fsync(file.fileno())
