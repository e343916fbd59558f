"""The sentences of a text, as exact spans, and the question among them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from sentencex import get_sentence_boundaries

from ankyra.logic.errors import InputError, require_string
from ankyra.logic.problem import Quote, Source

MAX_LENGTH = 1_000_000
_EXCERPT_LENGTH = 200
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LINE = re.compile(r"[^\r\n\u2028\u2029]*(?:\r\n|[\r\n\u2028\u2029]|\Z)")
_BULLET = re.compile(r"[\s\ufeff]*(?:[•◦▪‣·●]\s*|(?:[-*+–—]|\d{1,3}(?:\.\d{1,3})*[.)]|\(\d{1,3}\)|\(?[a-zа-я]\))\s+)")
_FULL_STOP = re.compile(r"[.。](?!\d)")
_WORD = re.compile(r"[^\W_]+")
_CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)
_BLANK = " \t\ufeff\u200b\xa0\u3000"
_QUESTION_END = re.compile(r"[?？؟⁇⁈][\s!?！.]*\Z")
_TASK = re.compile(
    r"(?:\A|, (?:then )?)(?:calculate|compute|determine|find|work out|how (?:many|much|long|old|far)|"
    r"what(?: is|'s| was)|найдите|вычислите|определите|посчитайте)\b",
    re.IGNORECASE,
)
_LABELS = ("ABCDEFGH", "abcdefgh", "АБВГДЕ", "абвгде", "123456789")
_OPTION = re.compile(r"^[ \t]*\(?(?P<line>\w)[.):]\s|(?<=\s)\(?(?P<inline>[^\W\d])\)\s", re.MULTILINE)
_OPTIONS_HEADING = re.compile(r"\b(?:options|(?:answer )?choices|answers|варианты(?: ответа)?):\s*\Z", re.IGNORECASE)
_STOP_AT_END = re.compile(r"[.!?。][\"”»)]*\s*\Z")
_UNFINISHED = re.compile(
    r"(?:[,(—-]|\b(?:a|an|the|and|or|if|then|not|is|are|of|to|than|that|who|и|или|если|то|не))\s*\Z"
)
# Capitalised, these start a sentence and are nobody's surname.
_OPENER = re.compile(
    r"(?:An?|The|All|Every\w*|Each|Any\w*|Some\w*|No|Nobody|Nothing|If|When|Is|Are|Does|Do|It|They|Who|What|Which"
    r"|Если|Все|Каждый|Кто|Что)\b"
)
# Reported speech and brackets stay whole; otherwise, a stop after a Latin word and before a capital.
_STOP_BEFORE_CAPITAL = re.compile(
    r"""(?<!\w)"[^"]{1,500}"|“[^”]{1,500}”|«[^»]{1,500}»|\([^()]{1,500}\)"""
    r"|(?<![\w.])(?P<last>[A-Za-z]+)\.\s+(?=(?P<next>[A-Z]\w*\.?))"
)
_TITLE = re.compile(r"Mrs?|Ms|Mx|Dr|Prof|St|Mt|Rev|Hon|Gen|Col|Capt|Lt|Sgt|Sen|Rep|Gov|Fr|Fig|Sec|No|vs?|cf|viz|incl")
_LONE_LETTER = re.compile(r"(?<![\w.])[B-HJ-Z](?![\w.'’-])|(?<![\w.])A(?= (?:is|has|and|does)\b)")


def require_words(name: str, words: str, limit: int = MAX_LENGTH) -> None:
    """Raises InputError unless the text or question has words, and is short enough."""
    require_string(name, words)
    if len(words) > limit:
        raise InputError(f"the {name} has {len(words):,} characters; the limit for this reader is {limit:,}")
    if not any(map(str.isalnum, words)):
        raise InputError(f"the {name} is empty")
    if stray := _NOT_TEXT.search(words):
        raise InputError(f"the {name} is not UTF-8 text: see character {stray.start() + 1}")


def sentences(text: str) -> list[Quote]:
    """Every sentence in order, trimmed, without bullets and list numbers."""
    language = "ru" if len(_CYRILLIC.findall(text)) * 4 > len(text) else "en"
    letters = frozenset(_LONE_LETTER.findall(text))
    found = []
    for start, end in _blocks(text):
        # One space for each blank keeps the offsets, and hides the line breaks of wrapped text.
        block = re.sub(r"[\s\ufeff\u200b]", " ", text[start:end])
        cuts = {boundary["start_index"] for boundary in get_sentence_boundaries(language, block)}
        cuts.update(_missed_cuts(block, cuts, letters))
        for left, right in pairwise(sorted({0, *cuts, len(block)})):
            piece = block[left:right]
            if _WORD.search(piece):
                first, last = start + right - len(piece.lstrip()), start + left + len(piece.rstrip())
                found.append(Quote(first, last, text[first:last]))
    return found


def untouched(source: Source, quotes: Iterable[Quote]) -> list[Quote]:
    """The sentences that are neither quoted nor set aside, even in part."""
    spans = sorted((quote.start, quote.end) for quote in (*quotes, *(aside.quote for aside in source.set_aside)))
    furthest = [0, *accumulate((end for _, end in spans), max)]
    return [each for each in sentences(source.text) if furthest[bisect_left(spans, (each.end,))] <= each.start]


def excerpt(words: str) -> str:
    shown = " ".join(words.split())
    return f'"{shown}"' if len(shown) <= _EXCERPT_LENGTH else f'"{shown[:_EXCERPT_LENGTH]}..."'


def is_question(sentence: str) -> bool:
    return _QUESTION_END.search(sentence[-20:]) is not None


def asks_for_something(sentence: str) -> bool:
    return is_question(sentence) or _TASK.search(sentence) is not None


def find_options(text: str) -> list[tuple[str, int]]:
    """The label and the start of each option in the last list of the text that runs A, B, ..."""
    options: list[tuple[str, int]] = []
    last: list[tuple[str, int]] = []
    for mark in _OPTION.finditer(text):
        label = mark["line"] or mark["inline"]
        if any(label == labels[0] for labels in _LABELS):
            options = [(label, mark.start())]
        elif options and any(options[-1][0] + label in labels for labels in _LABELS):
            options.append((label, mark.start()))
            last = options
    return last


def split_question(text: str) -> tuple[str, str]:
    """The text without its one question, and that question with any options that follow it."""
    if (start := _start_of_choice(text)) is not None:
        return text[:start].strip(), text[start:].strip()
    found = sentences(text)
    if not found:
        raise InputError("the text is empty")
    questions = [sentence for sentence in found if is_question(sentence.text)]
    questions = questions or [sentence for sentence in found if asks_for_something(sentence.text)][-1:]
    if not questions:
        raise InputError('the text has no question: add one that ends with "?"')
    if len(questions) > 1:
        first, second = (" ".join(question.text.split())[:80] for question in questions[:2])
        raise InputError(f'the text has {len(questions)} questions ("{first}", "{second}"): ask one at a time')
    question = questions[0]
    before, after = text[: question.start], text[question.end :]
    line_start = max(before.rfind("\n"), before.rfind("\r")) + 1
    if _BULLET.fullmatch(before, line_start):
        before = before[:line_start]
    return (before + after.lstrip(_BLANK)).strip(), question.text


def _start_of_choice(text: str) -> int | None:
    """Where the question starts, if it has options. They must not be left in the text, to be read as facts."""
    if not (options := find_options(text)):
        return None
    label, start = options[0]
    before = sentences(_OPTIONS_HEADING.sub("", text[:start]))
    if not before:
        return None
    if is_question(before[-1].text):
        # A question that opens the text may be followed by a numbered list of its facts.
        return before[-1].start if label.isupper() or before[1:] else None
    return before[-1].start if label.isupper() and "?" not in text else None


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """The spans that no sentence crosses: paragraphs, list items, and lines that stand for sentences."""
    for paragraph in _paragraphs(text):
        punctuated = any(_FULL_STOP.search(line[0], _bullet_width(line[0])) for line in paragraph)
        # Where most lines end with a stop, the text is not wrapped, and the others have only lost theirs.
        by_line = 2 * sum(bool(_STOP_AT_END.search(line[0][-20:])) for line in paragraph[:-1]) >= max(
            len(paragraph) - 1, 4
        )
        start, in_item = paragraph[0].start() + _bullet_width(paragraph[0][0]), bool(_bullet_width(paragraph[0][0]))
        for previous, line in pairwise(paragraph):
            width = _bullet_width(line[0])
            # "Bob is\n40. Ann is 30." is a wrapped sentence and not a list.
            wrapped = not in_item and line[0][0].isdigit() and _UNFINISHED.search(previous[0][-20:])
            if (width and not wrapped) or _starts_afresh(previous[0], line[0], punctuated, in_item, by_line):
                yield start, previous.end()
                start, in_item = line.start() + width, bool(width)
        yield start, paragraph[-1].end()


def _paragraphs(text: str) -> Iterator[list[re.Match[str]]]:
    lines: list[re.Match[str]] = []
    for line in _LINE.finditer(text):  # The last match is always empty, and ends the last paragraph.
        if line[0].strip():
            lines.append(line)
        elif lines:
            yield lines
            lines = []


def _bullet_width(line: str) -> int:
    bullet = _BULLET.match(line)
    return bullet.end() if bullet else 0


def _starts_afresh(previous: str, line: str, punctuated: bool, in_item: bool, by_line: bool) -> bool:
    """Whether a line break ends a sentence, rather than wrapping one."""
    if _UNFINISHED.search(previous.rstrip()[-20:]):
        return False
    if _OPENER.match(line.lstrip()) or ((in_item or by_line) and line[0].isupper()):
        return True
    return not punctuated and not (in_item and line[0].isspace()) and len(line.split(maxsplit=1)) > 1


def _missed_cuts(block: str, cuts: set[int], letters: frozenset[str]) -> Iterator[int]:
    """The library takes "ill.", "no.", "Jan." and "B." for abbreviations even where they end a sentence."""
    first_words = {word[0] for cut in cuts if (word := _WORD.match(block, cut))}
    for stop in _STOP_BEFORE_CAPITAL.finditer(block):
        last, following = stop["last"], stop["next"]
        if last is None or _TITLE.fullmatch(last):
            continue
        before_initial = len(following) == 2 and following.endswith(".")
        starts_sentence = len(following) == 1 or following in first_words or _OPENER.match(following)
        if len(last) > 1 or (not before_initial and (last in letters or starts_sentence)):
            yield stop.end()
