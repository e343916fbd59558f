"""The words of a PDF. A form feed ends each page."""

import logging
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from math import hypot
from threading import get_ident
from typing import Any, NamedTuple

from pypdf import PageObject, PdfReader
from pypdf.generic import StreamObject

from ankyra.logic.errors import InputError
from ankyra.policy.pages import RAISED, Line, joined

MAX_PAGES = 2000
# A scan may carry a stamp or a page number as text.
_FEWEST_LETTERS_BESIDE_A_PICTURE = 40
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\f": "\n"})
_NO_LETTER = re.compile("[\0-\x08\ufffd\ud800-\udfff]")
_LABEL = re.compile(r"\s*(?:\(?\w{1,4}[.)]|\d+(?:\.\d+)+\.?)")
# In points, how far from its edge a running head or a page number may be.
_MARGIN = 90
_HARMLESS = re.compile("startxref|xref table|wrong pointing object|Multiple definitions|fontTools", re.IGNORECASE)


class _Piece(NamedTuple):
    """Words in one font, with their size and their height on the page."""

    text: str
    size: float
    height: float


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
        pages = [_page_lines(page) for page in reader.pages]
    finally:
        logger.removeHandler(complaints)
    if complaints.messages:
        raise InputError(f"it is damaged, and words may be lost ({complaints.messages[0]:.200}); export it again")
    if not any(pages):
        raise InputError("it has no text, as in a scan; run text recognition (OCR) on it first")
    if blank := [str(number) for number, words in enumerate(pages, 1) if not words]:
        which = f"page{'s' * (len(blank) > 1)} {', '.join(blank[:20])}"
        raise InputError(f"there is no text on {which}; run text recognition (OCR) on a scan, or remove a blank page")
    for number, lines in enumerate(pages, 1):
        if any(_NO_LETTER.search(line.text) for line in lines):
            raise InputError(f"a font on page {number} does not say what its letters are; export it again, or use OCR")
    return joined(pages)


def _page_lines(page: PageObject) -> list[Line]:
    pieces: list[_Piece] = []

    def visit(text: str, outer: Any, inner: Any, _: object, size: float) -> None:
        scale = hypot(inner[2], inner[3]) * hypot(outer[2], outer[3])
        if text.strip():
            pieces.append(_Piece(text.strip(), size * scale, inner[4] * outer[1] + inner[5] * outer[3] + outer[5]))

    words = page.extract_text(visitor_text=visit)
    _check_sums(page)
    letters = sum(map(str.isalnum, words))
    if not letters or (letters < _FEWEST_LETTERS_BESIDE_A_PICTURE and len(page.images)):
        return []
    lines = [_line(text, own, page) for text, own in _by_line(words.strip("\n"), pieces)]
    # Text boxes and filled fields are printed with the page, but are stored beside it.
    for note in (each.get_object() for each in page.annotations or ()):
        key = {"/FreeText": "/Contents", "/Widget": "/V"}.get(note.get("/Subtype"))
        if key in note and isinstance(note[key], str):
            lines.append(Line(f"\n{note[key]}", max(line.size for line in lines)))
    return [line._replace(text=line.text.translate(_LIGATURES)) for line in lines]


def _by_line(words: str, pieces: list[_Piece]) -> Iterator[tuple[str, list[_Piece]]]:
    """The words are all that counts. pypdf tells of some pieces twice, and those are passed over."""
    parts = [each._replace(text=part.strip()) for each in pieces for part in each.text.split("\n") if part.strip()]
    at = 0
    for text in words.split("\n"):
        own, rest = list[_Piece](), text.lstrip()
        while rest:
            fitting = (each for each in range(at, len(parts)) if rest.startswith(parts[each].text))
            if (found := next(fitting, None)) is None:
                own, at = [], len(parts)
                break
            own.append(parts[found])
            rest, at = rest[len(parts[found].text) :].lstrip(), found + 1
        yield text, own


def _line(text: str, pieces: list[_Piece], page: PageObject) -> Line:
    """pypdf joins a raised digit to the number before it, and a list's label to its first word."""
    if not pieces:
        return Line(text)
    main, words, start = max(pieces, key=lambda each: (any(map(str.isalpha, each.text)), each.size)), "", 0
    for before, piece in zip([None, *pieces], pieces, strict=False):
        end = text.index(piece.text, start) + len(piece.text)
        part, start = text[start:end], end
        if before and piece.size < before.size * 0.9 and piece.height > before.height + before.size / 8:
            part = part.translate(RAISED)
        elif before is pieces[0] and _LABEL.fullmatch(words) and part[0].isalnum():
            part = " " * (words.endswith(")") or part[0].isalpha()) + part
        words += part
    above, below = page.mediabox.top - main.height, main.height - page.mediabox.bottom
    edge = None if min(above, below) > _MARGIN else "top" if above < below else "bottom"
    return Line(words, round(main.size, 1), edge, round(main.height))


def _check_sums(page: PageObject) -> None:
    """Raises zlib.error for a spoilt page, of which pypdf would give what it can without a word."""
    contents = page.get("/Contents")
    contents = contents and contents.get_object()
    for stream in (each.get_object() for each in contents) if isinstance(contents, list) else [contents]:
        if isinstance(stream, StreamObject) and stream.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]):
            zlib.decompress(StreamObject.get_data(stream))
