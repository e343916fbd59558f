"""The words of a PDF. A form feed ends each page."""

import logging
import re
import zlib
from io import BytesIO
from threading import get_ident

from pypdf import PageObject, PdfReader
from pypdf.generic import StreamObject

from ankyra.logic.errors import InputError

MAX_PAGES = 2000
# A scan may carry a stamp or a page number as text.
_FEWEST_LETTERS_BESIDE_A_PICTURE = 40
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\f": "\n"})
_NO_LETTER = re.compile("[\0-\x08\ufffd\ud800-\udfff]")
_HARMLESS = re.compile("startxref|xref table|wrong pointing object|Multiple definitions|fontTools", re.IGNORECASE)


class _Complaints(logging.Handler):
    """pypdf only logs it when it passes over what it cannot read."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.thread = get_ident()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if get_ident() == self.thread and not _HARMLESS.search(record.getMessage()):
            self.messages.append(record.getMessage())


def pdf_text(data: bytes) -> str:
    complaints, logger = _Complaints(), logging.getLogger("pypdf")
    logger.addHandler(complaints)
    try:
        reader = PdfReader(BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError("it is encrypted; save a copy without its password")
        if len(reader.pages) > MAX_PAGES:
            raise InputError(f"it has {len(reader.pages):,} pages, and the limit is {MAX_PAGES:,}")
        pages = [_page_text(page) for page in reader.pages]
    finally:
        logger.removeHandler(complaints)
    if complaints.messages:
        raise InputError(f"it is damaged, and words may be lost ({complaints.messages[0]:.200}); export it again")
    if not any(pages):
        raise InputError("it has no text, as in a scan; run text recognition (OCR) on it first")
    if blank := [str(number) for number, words in enumerate(pages, 1) if not words]:
        which = f"page{'s' * (len(blank) > 1)} {', '.join(blank[:20])}"
        raise InputError(f"there is no text on {which}; run text recognition (OCR) on a scan, or remove a blank page")
    for number, words in enumerate(pages, 1):
        if _NO_LETTER.search(words):
            raise InputError(f"a font on page {number} does not say what its letters are; export it again, or use OCR")
    return "".join(f"{words}\n\f" for words in pages)


def _page_text(page: PageObject) -> str:
    words = page.extract_text()
    _check_sums(page)
    letters = sum(map(str.isalnum, words))
    if not letters or (letters < _FEWEST_LETTERS_BESIDE_A_PICTURE and len(page.images)):
        return ""
    # Text boxes and filled fields are printed with the page, but are stored beside it.
    for note in (each.get_object() for each in page.annotations or ()):
        key = {"/FreeText": "/Contents", "/Widget": "/V"}.get(note.get("/Subtype"))
        if key in note and isinstance(note[key], str):
            words += f"\n\n{note[key]}"
    return words.translate(_LIGATURES).strip("\n")


def _check_sums(page: PageObject) -> None:
    """Raises zlib.error for a spoilt page, of which pypdf would give what it can without a word."""
    contents = page.get("/Contents")
    contents = contents and contents.get_object()
    for stream in (each.get_object() for each in contents) if isinstance(contents, list) else [contents]:
        if isinstance(stream, StreamObject) and stream.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]):
            zlib.decompress(StreamObject.get_data(stream))
