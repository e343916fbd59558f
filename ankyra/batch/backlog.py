"""The lines that are not written yet, in order. They are kept in a temporary database, so memory stays flat."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from typing import NamedTuple

from ankyra.batch.problems import NO_ID, Problem
from ankyra.logic.errors import InputError

# The most bytes that are read back at a time, unless one line is longer.
_PORTION = 2**19
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE lines (
        number INTEGER PRIMARY KEY, id BLOB UNIQUE, digest TEXT, has_text INTEGER, output BLOB, fields BLOB
    );
    CREATE TABLE recorded (output TEXT PRIMARY KEY, problem TEXT) WITHOUT ROWID;
    BEGIN;
"""


class Finished(NamedTuple):
    problem_digest: str
    output: bytes


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


@contextmanager
def open_backlog() -> Iterator["Backlog"]:
    try:
        # With no name, SQLite makes a private file that is gone however the process ends.
        with closing(sqlite3.connect("", isolation_level=None)) as database:
            yield Backlog(database)
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
            raise
        raise InputError(f"cannot write a temporary file: {error}; set TMPDIR to a folder with more room") from None


class Backlog:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._database.executescript(_TABLES)
        self._run = self._database.execute
        self._last_taken = 0

    def fill(self, problems: Iterable[Problem]) -> int:
        """Returns their number. A bad line is finished at once, and a repeated id stays with its first line."""
        total, first, has_ids = 0, None, False
        for problem in problems:
            total, first, has_ids = total + 1, first or problem, has_ids or problem.id != NO_ID
            try:
                self._add(problem)
            except sqlite3.IntegrityError:
                (earlier,) = self._run("SELECT number FROM lines WHERE id = ?", [problem.id]).fetchone()
                self._add(Problem(problem.number, fault=f"line {earlier} has the id {problem.id.decode()} already"))
        if first and not has_ids:
            raise InputError(f"no line of the problems can be used. Line {first.number}: {first.fault}")
        return total

    def _add(self, problem: Problem) -> None:
        identity, output = None if problem.id == NO_ID else problem.id, problem.fault
        content = problem.fields or str(problem.fault).encode(errors="replace")
        row = (problem.has_text, output and problem.error_line(output), problem.fields)
        self._run("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?)", (problem.number, identity, digest(content), *row))

    def recall(self, record: Iterable[list[str]]) -> None:
        """Takes the digests of the lines that earlier runs wrote, each with that of its problem."""
        self._database.executemany("REPLACE INTO recorded VALUES (?, ?)", record)

    def problem_behind(self, output_digest: str) -> str | None:
        row = self._run("SELECT problem FROM recorded WHERE output = ?", [output_digest]).fetchone()
        return row and str(row[0])

    def strike(self, identity: bytes | int, problem_digest: str) -> bool:
        """Removes the line with this id, or with this number and no id, if it is there unchanged."""
        which = "id = ?" if isinstance(identity, bytes) else "number = ? AND id IS NULL"
        return self._run(f"DELETE FROM lines WHERE {which} AND digest = ?", (identity, problem_digest)).rowcount == 1

    def counts(self) -> tuple[int, int]:
        """The bad lines, and the problems that have a text."""
        bad, texts = self._run("SELECT count(output), sum(has_text) FROM lines").fetchone()
        return bad, texts or 0

    def take(self, most: int) -> list[Problem]:
        """The next problems that have not been handed out."""
        query = "SELECT number, id, fields FROM lines WHERE number > ? AND output IS NULL ORDER BY number LIMIT ?"
        taken, size = [], 0
        with closing(self._run(query, (self._last_taken, most))) as rows:
            for row in rows:
                taken.append(problem := Problem(*row))
                self._last_taken = problem.number
                if (size := size + len(problem.fields)) > _PORTION:
                    break
        return taken

    def finish(self, number: int, output: bytes) -> None:
        self._run("UPDATE lines SET output = ?, fields = NULL WHERE number = ?", (output, number))

    def leave(self, number: int) -> None:
        """To a later run."""
        self._run("DELETE FROM lines WHERE number = ?", [number])

    def leave_unfinished(self) -> None:
        self._run("DELETE FROM lines WHERE output IS NULL")

    def pop_finished(self) -> list[Finished]:
        """Some of the lines before the first that is unfinished."""
        finished, last, size = [], 0, 0
        with closing(self._run("SELECT number, digest, output FROM lines ORDER BY number")) as rows:
            for number, problem_digest, output in rows:
                if output is None or size > _PORTION:
                    break
                finished.append(Finished(problem_digest, output))
                last, size = number, size + len(output)
        self._run("DELETE FROM lines WHERE number <= ?", [last])
        return finished
