"""Parts a printed page's body from its footnotes, running heads and number, which would land inside sentences."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, takewhile
from statistics import median_low
from typing import NamedTuple

RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
NOTES_HEADING = "# Notes and margins"
_MOST_AT_AN_EDGE = 6
# In sizes of its type, a little more than single spacing.
_APART = 1.6
_MARK = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_NOTE = re.compile(r"\s*(\d{1,3})(?!\d)\s*")
_NUMBER = re.compile(
    r"(?P<named>\b(?:page|seite|página|pagina|страница|стр\.|pg?\.) ?)?"
    r"(?<![\w.,/$])(?<!\w-)(?P<number>\d{1,4})(?: ?(?:of|von|sur|de|из|/) ?\d{1,4})?(?![\w/%]|[.,-]\d)",
    re.IGNORECASE,
)
_TRIMMING = " -–—|•·,()[]"


class Line(NamedTuple):
    text: str
    size: float = 0
    # `top` or `bottom`, if it is near enough to that edge to be in the margin; and its height on the page.
    edge: str | None = None
    height: int = 0


class _Likeness(NamedTuple):
    # None where they change, as a chapter's title does.
    words: str | None
    # How far its number is from the page's position.
    offset: int | None
    edge: str | None
    height: int | None = None


def joined(pages: Sequence[Sequence[Line]]) -> str:
    """A form feed ends each page. What recurs is kept once, and page numbers are not."""
    margins = _margins(pages)
    bodies, notes = [], list[str]()
    for page, margin in zip(pages, margins, strict=True):
        body, own = _without_notes([line for at, line in enumerate(page) if at not in margin])
        bodies.append(body)
        notes += own
    # What opens the first page may be its title, or the head of a table.
    opening = [margins[0][at] for at in takewhile(margins[0].__contains__, range(len(pages[0])))]
    opening = list(filter(None, opening))
    after = [*notes, *sorted({words for margin in margins for words in margin.values()} - {"", *opening})]
    text = "\n\n".join([*opening, "\n\f".join(bodies)])
    return text + ("\n\n" + "\n\n".join([NOTES_HEADING, *after]) if after else "") + "\n\f"


def _margins(pages: Sequence[Sequence[Line]]) -> list[dict[int, str]]:
    """For each page, the positions of the lines that are no part of its body, each with its words."""
    found: dict[_Likeness, dict[int, tuple[int, str]]] = {}
    for number, page in enumerate(pages, 1):
        usual = median_low(line.size for line in page)
        for at in chain(*_ends(page)):
            for key, words in _readings(page[at], number, len(pages), is_large=page[at].size > usual):
                found.setdefault(key, {})[number] = at, words
    every = range(1, len(pages) + 1)
    # The first page is often bare, and facing pages may differ.
    runs = [set(run) for run in (every, every[1:], every[1::2], every[2::2]) if len(run) > 1]
    margins: list[dict[int, str]] = [{} for _ in pages]
    sure: list[set[int]] = [set() for _ in pages]
    for (shared, offset, *_), places in found.items():
        is_number = shared == "" and offset == 0 and len(pages) < 3 and len(pages) in places
        is_counting = offset is not None and len(places) > max(2, len(pages) // 2)
        if is_number or is_counting or any(run <= places.keys() for run in runs):
            is_sure = shared is not None and (
                offset is not None or (len(places) == len(pages) and not _is_prose(shared))
            )
            for number, (at, words) in places.items():
                if offset is not None or at not in margins[number - 1]:
                    margins[number - 1][at] = words
                sure[number - 1].update([at] * is_sure)
    return [
        {at: margin[at] for at in _outermost(page, own, margin)}
        for page, own, margin in zip(pages, sure, margins, strict=True)
    ]


def _is_prose(words: str) -> bool:
    return words[:1].islower() or words.endswith(tuple(".,;:"))


def _outermost(page: Sequence[Line], sure: set[int], recurring: Container[int]) -> Iterator[int]:
    """Two pages may open with the same words by chance, so a line that is not `sure` must stand apart from the body."""
    for end in _ends(page):
        run = list(takewhile(recurring.__contains__, end))
        while run and run[-1] not in sure:
            last = page[run[-1]]
            if all(
                abs(line.height - last.height) > last.size * _APART for at, line in enumerate(page) if at not in run
            ):
                break
            run.pop()
        yield from run


def _ends(page: Sequence[Line]) -> list[list[int]]:
    """The lines near each edge, from the outermost. A program may print them before or after the body."""
    return [
        sorted((at for at, line in enumerate(page) if line.edge == edge), key=lambda at: sign * page[at].height)[
            :_MOST_AT_AN_EDGE
        ]
        for edge, sign in (("top", -1), ("bottom", 1))
    ]


def _readings(line: Line, page: int, pages: int, is_large: bool) -> Iterator[tuple[_Likeness, str]]:
    """What it would have in common with its like on other pages, and its words without any page number."""
    text = " ".join(line.text.split())
    if not text.isdigit():
        yield _Likeness(text, None, line.edge, line.height), text
    for found in _NUMBER.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        words = f"{before.strip(_TRIMMING)} {after.strip(_TRIMMING)}".strip()
        is_at_end = not (before.strip(_TRIMMING) and after.strip(_TRIMMING))
        # Not so in `Section 2`, where each section opens a page.
        is_apart = (
            line.edge == "bottom"
            or before.rstrip().endswith(tuple("-–—|•·"))
            or (len(words.split()) > 2 and not is_large)
        )
        if found["named"] or (not words and pages > 1) or (words and is_at_end and is_apart and pages > 2):
            offset = int(found["number"]) - page
            yield _Likeness(words, offset, line.edge), words
            if pages > 2:
                yield _Likeness(None, offset, line.edge, line.height), words


def _without_notes(lines: list[Line]) -> tuple[str, list[str]]:
    """A footnote is in small print at the end, and opens with a number that is raised in the text above."""
    sizes = Counter(line.size for line in lines for _ in line.text.split())
    usual = max((size for size, count in sizes.items() if count * 4 >= sizes.total()), default=0)
    start = len(lines) - len(list(takewhile(lambda line: line.size < usual, reversed(lines))))
    body = "\n".join(line.text for line in lines[:start])
    marks, notes = Counter(_MARK.findall(body)), list[str]()
    for line in lines[start:]:
        if (found := _NOTE.match(line.text)) and marks.pop(mark := found[1].translate(RAISED), 0) == 1:
            name = f"[footnote {found[1]}]"
            body = re.sub(f"(?<![⁰¹²³⁴-⁹]){mark}(?![⁰¹²³⁴-⁹])", f" {name}", body)
            notes.append(f"{name} {line.text[found.end() :]}")
        elif notes:
            notes[-1] += f"\n{line.text}"
        else:
            body += f"\n{line.text}"
    return body, notes
