"""The text of a document."""

from pathlib import Path

from ankyra.logic.files import read_text


def read_document(path: Path) -> str:
    return read_text(path)
