"""A text, cut wherever one of its marks begins or ends."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias, get_args

from ankyra.logic.problem import Quote

# Where marks overlap, the first of these shows. "read" is cited by a premise that the proof does not use; "open",
# "lost", "failed" and "idle" are the words of a policy's rules that gave nothing.
Mark: TypeAlias = Literal["unread", "open", "used", "lost", "failed", "idle", "read", "aside"]
MARKS: tuple[Mark, ...] = get_args(Mark)
_CONTEXT = 200
# A browser is slow to lay out one huge block, so a long text is cut: at the end of a line, or failing that of a word.
_BLOCK = re.compile(r".{3000}(?:[^\n]{0,6000}\n|[^ ]{0,200} )?", re.DOTALL)


class Piece(NamedTuple):
    words: str
    mark: Mark | None
    # The id of a span that starts here; and of the spans that end here, the steps and the reasons to set them aside.
    anchor: str | None
    steps: list[int]
    reasons: list[str]
    starts_block: bool


class _Span(NamedTuple):
    quote: Quote
    mark: Mark
    step: int | None
    reason: str | None


@dataclass
class Text:
    key: str
    title: str
    words: str
    # A long text that the page has shown before comes again only around the spans that matter to this result.
    is_abridged: bool = False
    _spans: list[_Span] = field(default_factory=list)

    def mark(self, quote: Quote, mark: Mark, step: int | None = None, reason: str | None = None) -> str | None:
        """The id of the place, unless it is left out."""
        if self.is_abridged and mark in ("read", "aside"):
            return None
        self._spans.append(_Span(quote, mark, step, reason))
        return f"{self.key}{quote.start}"

    def pieces(self, fates: Mapping[int, Mark]) -> Iterator[Piece]:
        """`fates` are the marks of those steps that have one of their own."""
        starting, ending = defaultdict[int, list[_Span]](list), defaultdict[int, list[_Span]](list)
        for span in (each._replace(mark=fates.get(each.step or 0, each.mark)) for each in self._spans):
            starting[span.quote.start].append(span)
            ending[span.quote.end].append(span)
        depth = Counter[Mark]()
        cuts = set() if self.is_abridged else {block.end() for block in _BLOCK.finditer(self.words)}
        for start, end in pairwise(sorted({0, len(self.words), *starting, *ending, *cuts})):
            for span in starting[start]:
                depth[span.mark] += 1
            for span in ending[start]:
                depth[span.mark] -= 1
            mark, words = next((each for each in MARKS if depth[each]), None), self.words[start:end]
            if self.is_abridged and not mark and len(words) > 3 * _CONTEXT:
                words = f"{words[:_CONTEXT]}\n[…]\n{words[-_CONTEXT:]}"
            steps = sorted({span.step for span in ending[end] if span.step})
            reasons = dict.fromkeys(span.reason for span in ending[end] if span.reason and mark == "aside")
            anchor = f"{self.key}{start}" if starting[start] else None
            yield Piece(words, mark, anchor, steps, list(reasons), start in cuts)
