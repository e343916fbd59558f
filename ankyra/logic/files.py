"""Reads a user's text file, and writes a file whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ankyra.logic.errors import InputError

_draft_folders: set[str] = set()


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write, which replaces the file if the block ends well. Raises InputError if it cannot be written."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            yield Path(path)  # A device or a pipe cannot be replaced.
            return
        target = Path(path).resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".ankyra-") as folder:
            _draft_folders.add(folder)
            yield (draft := Path(folder, Path(path).name))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        _draft_folders.discard(folder)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def discard_drafts() -> None:
    """For a process that is about to end without leaving its `with` blocks."""
    for folder in list(_draft_folders):
        shutil.rmtree(folder, ignore_errors=True)


def read_text(file: str | os.PathLike[str]) -> str:
    try:
        return decode(Path(file).read_bytes(), file)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None


def decode(data: bytes, file: object) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"cannot read {file}: line {line} is not UTF-8 text; save the file as UTF-8") from None
