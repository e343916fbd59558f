"""What a question takes as given, which may be quoted, apart from what it asks, which may not."""

import re
from collections.abc import Iterator

from ankyra.inquiry.cues import TABLES
from ankyra.inquiry.document import Document
from ankyra.inquiry.source import asks_for_something, find_options, sentences
from ankyra.logic.problem import Quote

_WORDS = {kind: pattern.replace("\n", "") for kind, pattern in TABLES["questions"].items()}
_SUPPOSING = re.compile(rf"\W*(?:{_WORDS['supposing']})\b", re.IGNORECASE)
_LATE_SUPPOSING = re.compile(rf"\b(?:{_WORDS['supposing']})\b", re.IGNORECASE)
_OPEN = re.compile(rf"\b(?:{_WORDS['open']})\b", re.IGNORECASE)
_CLOSED = re.compile(rf"\W*(?:{_WORDS['closed']})\b", re.IGNORECASE)
_TURN = re.compile(rf"(?:[,;:—]|\b(?:{_WORDS['then']})\b)(?:\s*\b(?:{_WORDS['then']})\b)?\s*", re.IGNORECASE)


class Asked:
    """`givens` and `stem` are the question with the rest blanked out, so that all three share their offsets."""

    def __init__(self, question: str) -> None:
        options = find_options(question)
        self.labels = [label for label, _ in options]
        stem = question[: options[0][1]] if options else question
        self.whole, self.stem = Document(question), Document(stem)
        found = sentences(stem)
        asking = [sentence for sentence in found if asks_for_something(sentence.text)] or found[-1:] * bool(options)
        # A claim to test has no asking sentence, and takes nothing as given.
        given = [range(other.start, other.end) for other in found if asking and other.end <= asking[0].start]
        self.is_open = bool(options)
        for sentence in asking:
            start = _main_clause(sentence.text, bool(options))
            is_open = bool(_OPEN.search(sentence.text, start)) and not _CLOSED.match(sentence.text, start)
            given += _suppositions(sentence, start, is_open)
            self.is_open |= is_open
        kept = [" "] * len(question)
        for span in given:
            opening = _SUPPOSING.match(question, span.start, span.stop)
            start = opening.end() if opening and _is_only_supposed(question, span, found) else span.start
            kept[start : span.stop] = question[start : span.stop]
        self.givens = Document("".join(kept))


def _is_only_supposed(question: str, span: range, found: list[Quote]) -> bool:
    """A whole sentence that opens with "If" is a rule, and keeps the word."""
    is_sentence = any((sentence.start, sentence.end) == (span.start, span.stop) for sentence in found)
    return not (is_sentence and re.match(_WORDS["if"], question[span.start : span.stop], re.IGNORECASE))


def _main_clause(sentence: str, has_options: bool) -> int:
    """Where the asking starts, in a sentence that may open with a supposition."""
    if not _SUPPOSING.match(sentence):
        return 0
    turns = [turn.end() for turn in _TURN.finditer(sentence.rstrip(" :?"))]
    asking = [turn for turn in turns if _OPEN.match(sentence, turn) or _CLOSED.match(sentence, turn)]
    if asking:
        # "If the tool, which is red, is in, which ...?" But "how many are left, and how many ...?" asks at once.
        relatives = [turn for turn in asking[:-1] if re.match(_WORDS["relative"], sentence[turn:], re.IGNORECASE)]
        return next(turn for turn in asking if turn not in relatives)
    if wanted := _OPEN.search(sentence):
        return max([turn for turn in turns if turn < wanted.start()], default=wanted.start())
    return turns[-1] if turns and (has_options or len(turns) == 1) and _may_ask_unmarked(sentence, has_options) else 0


def _may_ask_unmarked(sentence: str, has_options: bool) -> bool:
    """Russian asks by intonation alone, while "If A, then B?" in English asks about the whole conditional."""
    return has_options or not sentence.isascii()


def _suppositions(sentence: Quote, main: int, is_open: bool) -> Iterator[range]:
    if main:
        yield range(sentence.start, sentence.start + len(re.sub(rf"(?:{_TURN.pattern})\Z", "", sentence.text[:main])))
    # In "Can you tell if Tom is black?", the "if" supposes nothing.
    if is_open and (late := _LATE_SUPPOSING.search(sentence.text, main)):
        yield range(sentence.start + late.start(), sentence.start + len(sentence.text.rstrip(" ?:.")))
