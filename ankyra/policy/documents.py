"""The text of a document: plain, Markdown, PDF or Word. What cannot be read in full is refused."""

import stat
from pathlib import Path

from ankyra.logic.errors import InputError
from ankyra.logic.files import decode

MAX_BYTES = 50_000_000
# How Word saves both its old format and a file with a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_document(path: Path) -> str:
    data, suffix = _read_bytes(path), path.suffix.lower()
    if data.startswith(_COMPOUND_FILE):
        raise InputError(f"cannot read {path}: it is encrypted, or in Word's old format; save it as a plain .docx")
    if data.startswith(b"{\\rtf"):
        raise InputError(f"cannot read {path}: it is in rich text format; save it as .docx, PDF or text")
    is_pdf = data.startswith(b"%PDF-") or suffix == ".pdf"
    if not (is_pdf or data.startswith(b"PK\3\4") or suffix == ".docx"):
        if "\0" in (text := decode(data, path)):
            raise InputError(f"cannot read {path}: it is not text, Markdown, PDF or Word")
        return text
    if is_pdf:
        from ankyra.policy.pdf import pdf_text as read
    else:
        from ankyra.policy.word import word_text as read
    try:
        return read(data)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except Exception as error:  # On a damaged file the libraries raise errors of every kind.
        kind = "a PDF" if is_pdf else "a Word (.docx) file"
        raise InputError(f"cannot read {path}: it is damaged, or is not {kind} ({error!s:.200})") from None


def _read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"cannot read {path}: it is not a regular file")
        if status.st_size > MAX_BYTES:
            raise InputError(f"cannot read {path}: it has {status.st_size:,} bytes, and the limit is {MAX_BYTES:,}")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
