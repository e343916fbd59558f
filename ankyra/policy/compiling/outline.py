"""A document as sentences, each with its place and with the headings and lead-ins that govern it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ankyra.inquiry.source import sentences
from ankyra.logic.policy.citations import LIST_LABEL, Document
from ankyra.logic.problem import Quote

SECTION_LENGTH = 12_000
_LONGEST_TITLE = 12  # words
_PLACES_SHOWN = 4
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_BLANK = " \t\r\n\f\ufeff\xa0"
_HEADING = re.compile(r"(#{1,6})\s+")
_UNDERLINE = re.compile(r"(=+|-{3,})\Z")
_BRACKETED = r"\((?:\d{1,3}[A-Za-z]?|[^\W\d_]|[ivx]{2,5}|[IVX]{2,5})\)"
_MARK = re.compile(
    r"[*_]{0,2}(?:(?P<section>§\s*\d[\w.-]*?|(?i:section|sec\.|article|art\.|chapter|part|rule|статья|глава) "
    r"(?:\d[\w.-]*?|[IVX]+))(?:[.:]?[*_]{0,2}(?=\s*\Z|\s+[^\sa-zа-я(]))"
    rf"|(?P<label>{_BRACKETED}(?=[\s(*_]|\Z)|\d{{1,3}}(?:\.\d{{1,3}})+(?=\.?\s+[A-ZА-Я(\"“*])\.?"
    r"|(?:\d{1,3}(?:\.\d{1,3})*|[^\W\d_]|[ivx]{2,4}|[IVX]{2,4})[.)](?=[\s*_]|\Z))"
    r"|(?P<bullet>[-*+–—](?=\s)|[•◦▪‣·●\uf0b7]))[*_]{0,2}\s*"
)
_CITING_WORD = r"(?i:§|\b(?:sub)?(?:sections?|paragraphs?|clauses?|articles?|rules?|items?))"
_ENDS_CITING = re.compile(rf"{_CITING_WORD}\Z")
_REFERENCE = re.compile(rf"{_CITING_WORD}\s*(\d+(?:\.\d+)*)?((?:{_BRACKETED})*)")
_STOP = re.compile(r"[.!?。][\"”’»)*_]*\Z")
_STRUCK = re.compile(r"<!--(?:(?!<!--).)*?-->|(?<!~)~~(?!~)(?:(?!~~|\n\s*\n).)+~~", re.DOTALL)
_OPEN_END = re.compile(r"(?:[:,;—–-]|\b(?:a|an|the|and|or|if|of|to|in|by|for|than|is|are|и|или))[*_]*\Z")


@dataclass(frozen=True, slots=True)
class Step:
    """One level of a place. A label that continues the one before, as (a) does § 63, is `joined` to it."""

    name: str
    joined: bool = False
    label: str = ""


@dataclass(eq=False, slots=True)
class Sentence:
    number: int
    start: int
    end: int
    text: str
    path: tuple[Step, ...]
    page: int | None
    headings: tuple["Sentence", ...]
    leads: tuple["Sentence", ...]


@dataclass
class _Level:
    """An open heading or list item. Only a heading has a `rank`."""

    style: str
    indent: int
    step: Step | None
    rank: int | None = None
    title: list[Sentence] = field(default_factory=list)
    leads: list[Sentence] = field(default_factory=list)


class Outline:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.sentences: list[Sentence] = []
        self._text = text
        self._page_ends = [found.start() for found in re.finditer("\f", text)]
        self._open = [_Level("root", -1, None, rank=0)]
        for block in _blocks(text):
            self._read(*block)
        # Inside a comment or a struck passage, with no sign of that in their own words.
        self.struck = {
            each
            for found in _STRUCK.finditer(text)
            for each in self._between(*found.span())
            if not any(sign in each.text for sign in ("<!--", "-->", "~~"))
        }
        self._by_labels: dict[tuple[str, ...], list[Sentence]] = {}
        for before, each in pairwise([None, *self.sentences]):
            if each and each.path and (before is None or before.path != each.path):
                for first in range(len(each.path)):
                    self._by_labels.setdefault(tuple(step.label for step in each.path[first:]), []).append(each)

    def at(self, quote: Quote) -> list[Sentence]:
        return self._between(quote.start, quote.end)

    def _between(self, start: int, end: int) -> list[Sentence]:
        first = bisect_right(self.sentences, start, key=lambda each: each.end)
        return self.sentences[first : bisect_left(self.sentences, end, key=lambda each: each.start)]

    def uncovered(self, quotes: Iterable[str]) -> set[Sentence]:
        """Those with a word that is in none of the quotes."""
        found = set()
        for stretch in self.document.uncovered(quotes):
            for each in self.at(stretch):
                if any(map(str.isalnum, self._text[max(stretch.start, each.start) : min(stretch.end, each.end)])):
                    found.add(each)
        return found

    def referred_to(self, sentence: Sentence) -> list[Sentence]:
        """The opening of each provision that it names, as in "paragraph (2)": the nearest with those labels."""
        found = []
        for number, rest in _REFERENCE.findall(without_label(sentence.text)):
            if fitting := self._by_labels.get((*filter(None, [number]), *re.findall(r"\((\w+)\)", rest))):
                at = bisect_left(fitting, sentence.number, key=lambda each: each.number)
                found.append(max(fitting[max(at - 1, 0) : at + 1], key=lambda each: _shared(each.path, sentence.path)))
        return found

    def sections(self) -> list[Sequence[Sentence]]:
        """Runs that are short enough for one request, cut at the highest heading that will do."""
        found, first, every = [], 0, self.sentences
        while first < len(every):
            stop = max(first + 1, bisect_right(every, every[first].start + SECTION_LENGTH, key=lambda each: each.end))
            if stop < len(every):
                cuts = range(stop, first + (stop - first) // 3, -1)
                stop = min(cuts, key=lambda at: (bool(every[at].leads), _shared(every[at - 1].path, every[at].path)))
            found.append(every[first:stop])
            first = stop
        return list(found)

    def _read(self, start: int, end: int, indent: int, rank: int | None) -> None:
        text = self._text
        first = start = heading.end() if (heading := _HEADING.match(text, start, end)) else start
        marks: list[re.Match[str]] = []
        while (mark := _MARK.match(text, start, end)) and (not marks or (mark["label"] or "").startswith("(")):
            marks.append(mark)
            start = mark.end()
        body = " ".join(text[start:end].split())
        is_row = body.startswith("|")
        is_title = _is_title(body) and not is_row and not (marks and (marks[0]["bullet"] or self._is_led(marks[0])))
        if rank or (marks and marks[0]["section"]) or (is_title and not marks and not self._is_led(None)):
            self._open_heading(rank, marks[0] if marks else None, body, indent)
            is_title = is_title or bool(rank)
            marks = marks[1:]
        elif is_row and self._open[-1].style != "table":
            self._open.append(_Level("table", indent, None))
        elif not marks and not is_row:
            is_title = False
            while (top := self._open[-1]).rank is None and top.indent + (not top.title) > indent:
                self._open.pop()
            # A new sentence is governed only by a lead-in just before it. The end of the old one still is.
            if body[:1].isupper() and not self._is_led(None):
                top.leads = []
        for mark in marks:
            self._open_item(mark, indent)
        self._add(first, start, end, is_title, is_row)

    def _is_led(self, mark: re.Match[str] | None) -> bool:
        """Whether a lead-in awaits its items, so that short words are one of them and no title."""
        if mark is None:
            return bool(self.sentences) and self.sentences[-1].text.rstrip("*_").endswith((":", "-", "–", "—"))
        return any(level.leads for level in self._open) and not self._text[mark.end() : mark.end() + 1].isupper()

    def _open_heading(self, rank: int | None, mark: re.Match[str] | None, body: str, indent: int) -> None:
        section = mark and mark["section"]
        kind = section[:3].lower() if section else ""
        rank = rank or {"par": 7, "cha": 8, "гла": 8, "": 10}.get(kind, 9)
        while self._open[-1].rank is None or self._open[-1].rank >= rank:
            self._open.pop()
        label = (section or (mark and mark["label"]) or "").rstrip(".")
        name = re.sub(r"§\s*", "§ ", section) if section else f"{label} {body.strip('#*_ ')}".strip()[:60]
        step = Step(name, label=re.split(r"[§\s]+", label)[-1].strip("()"))
        self._open.append(_Level("section" if section else "heading", indent, step, rank))

    def _open_item(self, mark: re.Match[str], indent: int) -> None:
        label = (mark["label"] or "").rstrip(".")
        bare = label.strip("()")
        style = re.sub(r"\d+[A-Za-z]?", "1", label) if bare[:1].isdigit() else f"bullet {indent}"
        if bare.isalpha():
            earlier = chr(ord(bare[0]) - 1)
            follows = any(each.step and each.step.label == earlier and each.indent == indent for each in self._open)
            is_roman = set(bare.lower()) <= set("ivx") and (len(bare) > 1 or not follows)
            style = label.replace(bare, ("iI" if is_roman else "aA")[bare.isupper()])
        while (top := self._open[-1]).rank is None and (top.indent > indent or top.style == "table"):
            self._open.pop()
        for at in range(len(self._open) - 1, 0, -1):
            if self._open[at].rank is not None:
                break
            if self._open[at].style == style and indent - self._open[at].indent < 2:
                del self._open[at:]
                break
        parent = self._open[-1]
        joined = label.startswith("(") and parent.style != "heading" and parent.step is not None
        self._open.append(_Level(style, indent, Step(label, joined, bare) if label else None))

    def _add(self, first: int, body: int, end: int, is_title: bool, is_row: bool) -> None:
        """Whatever label a policy must cite stays in the first sentence."""
        text, level = self._text, self._open[-1]
        line = max(text.rfind("\n", max(first - 200, 0), first) + 1, 0)
        free = LIST_LABEL.match(text, line, end)
        if not any(map(str.isalnum, text[max(first, free.end() if free else 0) : body])):
            first = body
        flat = re.sub(r"\s", " ", text[body:end])
        cuts = [] if is_title or is_row else [body + each.start for each in sentences(flat)[1:]]
        cuts = [cut for cut in cuts if not (text[cut - 1].isalnum() and text[cut].isalnum())]
        for left, right in pairwise([first, *cuts, end]):
            words = text[left:right].strip(_BLANK)
            if not any(map(str.isalnum, words)):
                continue
            left = text.index(words, left)
            sentence = Sentence(
                len(self.sentences) + 1,
                left,
                left + len(words),
                " ".join(words.split()),
                tuple(each.step for each in self._open if each.step),
                bisect_left(self._page_ends, left) + 1 if self._page_ends else None,
                tuple(title for each in self._open for title in each.title),
                tuple(lead for each in self._open for lead in each.leads),
            )
            self.sentences.append(sentence)
            if is_title:
                level.title.append(sentence)
            elif is_row:
                level.leads = level.leads or [sentence]
            elif _STOP.search(sentence.text):
                level.leads = []
            else:
                level.leads = [*level.leads[-2:], sentence]


def place_of(cited: Iterable[Sentence]) -> str | None:
    """The smallest provisions that hold them. Several items of one list go by the list's place."""
    cited = list(cited)
    paths = list(dict.fromkeys(each.path for each in cited))
    leaves = [path for path in paths if not any(path == other[: len(path)] != other for other in paths)]
    parents = [path[:-1] for path in leaves]
    leaves = [path[:-1] if path[1:] and path[-1].joined and parents.count(path[:-1]) > 1 else path for path in leaves]
    names = list(dict.fromkeys(filter(None, map(_named, leaves))))
    pages = list(dict.fromkeys(str(each.page) for each in cited if each.page))
    parts = ["; ".join(names[:_PLACES_SHOWN]), pages and f"page{'s' * (len(pages) > 1)} {', '.join(pages)}"]
    return ", ".join(part for part in parts if isinstance(part, str) and part) or None


def without_label(text: str) -> str:
    return text[mark.end() :] if (mark := _MARK.match(text)) else text


def _named(path: tuple[Step, ...]) -> str:
    names: list[str] = []
    for step in path:
        if names and step.joined:
            names[-1] += step.name
        elif names and step.name.startswith(f"{names[-1]}."):
            names[-1] = step.name
        else:
            names = [step.name] if step.name.startswith("§") else [*names, step.name]
    return " > ".join(names)


def _shared(one: tuple[Step, ...], other: tuple[Step, ...]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _is_title(words: str) -> bool:
    is_ended = _STOP.search(words[-20:]) or _OPEN_END.search(words[-20:])
    return len(words.split()) <= _LONGEST_TITLE and words.lstrip("*_")[:1].isupper() and not is_ended


def _blocks(text: str) -> Iterator[tuple[int, int, int, int | None]]:
    """The start, end and indent of each paragraph, item, row or heading, and the rank of a Markdown heading."""
    block: tuple[int, int, int, int | None] | None = None
    previous, is_first = "", False
    for line in _LINE.finditer(text):
        words = line[0].strip(_BLANK)
        start = line.start() + line[0].index(words)
        if block and is_first and _UNDERLINE.match(words):
            yield (*block[:3], 1 if words[0] == "=" else 2)
            block = None
            continue
        heading, is_row = _HEADING.match(words), words.startswith("|")
        is_item = _MARK.match(words) and not _ENDS_CITING.search(previous[-20:])
        # A PDF has no blank lines, so a title shows only by its shape.
        after_title = is_first and words[:1].isupper() and _is_title(without_label(previous))
        after_stop = _STOP.search(previous[-20:]) and _is_title(words) and len(words) * 2 < len(previous) + 20
        is_alone = block and (block[3] or previous.startswith("|"))
        if block and (not words or heading or is_row or is_item or is_alone or after_title or after_stop):
            yield block
            block = None
        if words and block:
            block, is_first = (block[0], start + len(words), *block[2:]), False
        elif words:
            indent = len(text[line.start() : start].strip("\f\ufeff").expandtabs(4))
            block, is_first = (start, start + len(words), indent, len(heading[1]) if heading else None), True
        previous = words
