"""Cutting a sentence into passages, each of which asserts something on its own, and those into clauses."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from ankyra.inquiry.cues import CONDITIONALS, CONTENT_KINDS, find_cues
from ankyra.inquiry.words import Word

_CLAUSE_OPENERS = CONDITIONALS | {"then", "and", "but", "relative", "that", "except"}


@dataclass(slots=True, eq=False)
class Passage:
    """Every range and place counts the words of the whole text."""

    span: range
    clause_starts: list[int]
    places: dict[str, list[int]] = field(default_factory=dict)
    # The two sides of a conditional, where the wording shows them.
    condition: range | None = None
    conclusion: range | None = None

    def find(self, kinds: Iterable[str], within: range | None = None) -> list[int]:
        """The places of the cues of these kinds, in order."""
        within = self.span if within is None else within
        found: set[int] = set()
        for kind in kinds:
            places = self.places.get(kind, [])
            found.update(places[bisect_left(places, within.start) : bisect_left(places, within.stop)])
        return sorted(found)

    def clause(self, place: int) -> range:
        after = bisect_left(self.clause_starts, place + 1)
        stop = self.clause_starts[after] if after < len(self.clause_starts) else self.span.stop
        return range(self.clause_starts[after - 1], stop)

    def clauses(self, within: range) -> list[range]:
        starts = self.clause_starts
        inner = starts[bisect_left(starts, within.start + 1) : bisect_left(starts, within.stop)]
        return [range(start, stop) for start, stop in pairwise([within.start, *inner, within.stop])]


def overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def mark_cues(words: Sequence[Word], sentence: range) -> None:
    own = words[sentence.start : sentence.stop]
    if len(own) > 1 and "[" in own[0].gap and "]" in own[1].gap:
        own[0].content = False  # A label, as in "[Draft] Members pay".
    for places, kinds in find_cues([word.text for word in own]):
        first = own[places.start]
        following = own[places.stop] if places.stop < len(own) else None
        if following and following.text.isdigit() and first.text == "no" and first.capital and "." in following.gap:
            continue
        if following and places.start and len(first.text) == 1 and first.capital and first.text not in "iя":
            continue  # The A of "Plan A is good" is a name.
        if "opening_if" in kinds:
            if places.start and "," not in first.gap:
                continue
            kinds |= {"if"}
        first.cues = kinds
        for place in places:
            own[place].content = len(places) == 1 and kinds <= CONTENT_KINDS


def cut_passages(words: Sequence[Word], unit: range, item_starts: Sequence[int]) -> list[Passage]:
    """`unit` is a sentence, or a list with the words that lead into it; `item_starts` are then those of its items."""
    starts = [unit.start] if item_starts else list(_passage_starts(words, unit))
    return [_passage(words, range(start, stop), item_starts) for start, stop in pairwise([*starts, unit.stop])]


def _passage_starts(words: Sequence[Word], sentence: range) -> Iterator[int]:
    yield sentence.start
    governed = concluded = listing = False
    for place in sentence[1:]:
        word, before = words[place], words[place - 1]
        governed = governed or bool(before.cues & (CONDITIONALS | {"untrue", "that", "hedge"}))
        listing = listing or (governed and ":" in word.gap)
        leans_back = word.cues & {"or", "except", "then", "untrue"}
        own_condition = word.cues & {"and", "but"} and place + 1 < sentence.stop and "if" in words[place + 1].cues
        # In "If A, then B, and if C, then D", the first conditional is whole before the second starts.
        finished = concluded and "," in word.gap
        concluded = concluded or (
            governed and ("," in word.gap or "then" in word.cues) and not word.cues & {"and", "or"}
        )
        if (";" in word.gap and not listing and not leans_back) or (own_condition and (finished or not governed)):
            governed = concluded = False
            yield place


def _passage(words: Sequence[Word], span: range, item_starts: Sequence[int]) -> Passage:
    places = defaultdict(list)
    starts = {span.start, *item_starts}
    for place in span:
        word = words[place]
        for kind in word.cues:
            places[kind].append(place)
        opens = word.cues & _CLAUSE_OPENERS or any(mark in word.gap for mark in ",;:()")
        if opens and not _interrupts_denial(words, span, place):
            starts.add(place)
    passage = Passage(span, sorted(starts), dict(places))
    _find_sides(words, passage)
    return passage


def _interrupts_denial(words: Sequence[Word], span: range, place: int) -> bool:
    """Whether a denial still waits for its word, as at each comma of "Bob is not, however, insured"."""
    before = words[max(span.start, place - 3) : place]
    waiting = any("not" in word.cues for word in takewhile(lambda word: not word.content, reversed(before)))
    complete = any("absent" in word.cues for word in before)
    turns = words[place].cues & _CLAUSE_OPENERS and "aside" not in words[place].cues
    return waiting and not complete and not turns


def _find_sides(words: Sequence[Word], passage: Passage) -> None:
    cues, span = passage.find(CONDITIONALS), passage.span
    if len(cues) != 1 or not words[cues[0]].cues & {"if", "only_if"}:
        return
    cue = cues[0]
    commas = [
        place
        for place in range(cue + 1, span.stop)
        if "," in words[place].gap
        and (not words[place].cues & {"relative", "that", "if", "and", "or"} or "none" in words[place].cues)
    ]
    # In "The rules are these: If ...", what comes before the colon is no conclusion.
    starts_afresh = ":" in words[cue].gap and words[cue].capital
    if not starts_afresh and any(words[place].content for place in range(span.start, cue)):
        # A condition between two commas may stand in the middle of its conclusion.
        if not (commas and "," in words[cue].gap and ":" not in words[cue + 1].gap):
            passage.condition, passage.conclusion = range(cue, span.stop), range(span.start, cue)
    elif len(turns := passage.find({"then"}, range(cue, span.stop)) or commas) == 1:
        passage.condition, passage.conclusion = range(cue, turns[0]), range(turns[0], span.stop)
