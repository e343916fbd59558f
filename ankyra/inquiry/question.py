"""What a question takes as given, which may be quoted, apart from what it asks, which may not."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ankyra.inquiry.cues import TABLES
from ankyra.inquiry.document import Document
from ankyra.inquiry.source import asks_for_something, find_options, sentences
from ankyra.logic.problem import Quote

_SUPPOSING, _IMPERATIVE, _OPEN, _CLOSED, _RELATIVE, _CHOICE, _THEN = (
    re.compile(r"\b(?:{})\b".format(TABLES["questions"][kind].replace("\n", "")), re.IGNORECASE)
    for kind in ("supposing", "imperative", "open", "closed", "relative", "choice", "then")
)
_TURN = re.compile(rf"[,;:—]\s*(?P<then>{_THEN.pattern},?\s*)?|{_THEN.pattern}\s*(?={_OPEN.pattern})", re.IGNORECASE)
_FURTHER = re.compile(rf"\b(?:and|but|и|а) (?P<cue>{_SUPPOSING.pattern})", re.IGNORECASE)


class Asked:
    """`stem` is the question without its options, and `givens` has all else blanked out: all three share offsets."""

    def __init__(self, question: str) -> None:
        options = find_options(question)
        self.labels = [label for label, _ in options]
        stem = question[: options[0][1]] if options else question
        self.whole, self.stem = Document(question), Document(stem)
        bounds = pairwise([*(start for _, start in options), len(question)])
        self.option_spans = [self.whole.words_within(start, end)[1:] for start, end in bounds]
        found = sentences(stem)
        # A claim to test has no asking sentence, and takes nothing as given.
        asking = [sentence for sentence in found if asks_for_something(sentence.text)] or found[-1:] * bool(options)
        # Whether it asks who, what, which or how many, and not just whether.
        self.is_open = bool(options) or any(_is_open(sentence.text) for sentence in asking)
        given = [_statement(sentence) for sentence in found if asking and sentence.end <= asking[0].start]
        given += [span for sentence in asking for span in _suppositions(sentence, bool(options))]
        kept = [" "] * len(question)
        for span in given:
            kept[span.start : span.stop] = question[span.start : span.stop]
        self.givens = Document("".join(kept))


def _statement(sentence: Quote) -> range:
    opening = _IMPERATIVE.match(sentence.text)
    return range(sentence.start + (opening.end() if opening else 0), sentence.end)


def _is_open(sentence: str) -> bool:
    turn = _SUPPOSING.match(sentence) and _turn_to_asking(sentence, 0, has_options=False)
    start = turn.end() if turn else 0
    return _OPEN.search(sentence, start) is not None and not _CLOSED.match(sentence, start)


def _suppositions(sentence: Quote, has_options: bool) -> Iterator[range]:
    words, position = sentence.text.rstrip(" ?:."), 0
    while cue := _SUPPOSING.search(words, position):
        turn = _turn_to_asking(words, cue.end(), has_options)
        position = turn.start() if turn else len(words)
        # In "Can you tell if Tom is black?", the "if" supposes nothing.
        ends_question = cue.start() and (has_options or _is_open(words))
        if (ends_question or (turn and not cue.start())) and not _CHOICE.search(words, cue.end(), position):
            start = cue.end()
            for further in _FURTHER.finditer(words, start, position):
                yield range(sentence.start + start, sentence.start + further.start("cue"))
                start = further.end()
            yield range(sentence.start + start, sentence.start + position)


def _turn_to_asking(sentence: str, start: int, has_options: bool) -> re.Match[str] | None:
    """The comma or "then" that ends the supposition which begins at `start`."""
    turns = list(_TURN.finditer(sentence, start))
    asking = [turn for turn in turns if _OPEN.match(sentence, turn.end())]
    if asking:
        # "If the tool, which is red, is in, which ...?"
        return next((turn for turn in asking if not _RELATIVE.match(sentence, turn.end())), asking[-1])
    marked = [turn for turn in turns if _CLOSED.match(sentence, turn.end())]
    # Russian asks by intonation alone, while "If A, then B?" in English asks about the whole conditional.
    unmarked = turns if has_options or (len(turns) == 1 and not sentence.isascii()) else []
    wanted = _OPEN.search(sentence, start)
    before_wanted = [turn for turn in turns if wanted and turn.start() < wanted.start()]
    likeliest = [turn for turn in unmarked if turn["then"]][:1] or marked[-1:] or before_wanted[-1:] or unmarked[-1:]
    return next(iter(likeliest), None)
