"""A text, indexed once so that each quote is found and judged without reading the rest."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ankyra.inquiry.cues import CONDITIONALS, DENIALS, TABLES, has_cues_for
from ankyra.inquiry.passages import Passage, cut_passages, mark_cues, overlap
from ankyra.inquiry.source import is_question, sentences
from ankyra.inquiry.words import Word, forms, is_cyrillic, name_keys, opposite, split_words
from ankyra.logic.problem import Quote

_HYPHENS = ("-", "‐", "‑")
_LONGEST_KEY = 3
_FEW_WORDS = 5
_PATTERNS = {kind: re.compile(pattern.replace("\n", "")) for kind, pattern in TABLES["sentences"].items()}
_SEPARATOR = re.compile(r",(?=\d{3}\b)")


def _wording(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple(_SEPARATOR.sub("", word.text) if "," in word.text else word.text for word in words)


class Document:
    def __init__(self, text: str, question: str = "") -> None:
        self.text = text
        self.words = split_words(text)
        self._starts = [word.start for word in self.words]
        self._texts = _wording(self.words)
        asked = split_words(question)
        self._question = tuple(word.text for word in asked)
        self._asked_forms = {form for word in self._question for form in forms(word)}
        self._names = {word.text for word in asked[1:] if word.capital}
        # The question may be in another language, so it has a say only if the text is too short to tell.
        self.has_cues = has_cues_for(self.words) or (len(self.words) < _FEW_WORDS and has_cues_for(self.words + asked))
        self.sentences = {
            span: quote for quote in sentences(text) if (span := self.words_within(quote.start, quote.end))
        }
        self._spans = list(self.sentences)
        for span in self._spans:
            own = self.words[span.start : span.stop]
            # Portuguese "no" denies nothing and French "or" is gold, while related languages share Russian's cues.
            if self.has_cues or has_cues_for(own) or is_cyrillic(own[0].text):
                mark_cues(self.words, span)
        self.passages = [passage for unit in self._units() for passage in cut_passages(self.words, *unit)]
        self._twins: dict[tuple[str, ...], list[range]] = defaultdict(list)
        for span in self._spans:
            self._twins[self._texts[span.start : span.stop]].append(span)
        self._runs: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._places: dict[str, list[int]] = defaultdict(list)
        self._index()
        # The nouns of which the text says "The ... is", with no condition: each stands for one thing.
        self.described = {
            self._texts[passage.span.start + 1]
            for passage in self.passages
            if passage.find({"the"}, passage.span[:1])
            and passage.find({"copula"}, passage.span[2:3])
            and not passage.find(CONDITIONALS)
        }

    def occurrences(self, quote: str) -> Iterator[range]:
        """Where the quote's words stand, whole and in a row. Whole sentences come first."""
        wanted = _wording(split_words(quote))
        if not wanted:
            return
        yield from self._twins.get(wanted, ())
        size = min(_LONGEST_KEY, len(wanted))
        offsets = range(len(wanted) - size + 1)
        rarest = min(offsets, key=lambda offset: len(self._runs.get(wanted[offset : offset + size], ())))
        for place in self._runs.get(wanted[rarest : rarest + size], ()):
            span = range(place - rarest, place - rarest + len(wanted))
            whole = not (self._is_joined(span.start) or self._is_joined(span.stop))
            if whole and self._texts[span.start : span.stop] == wanted and span not in self.sentences:
                yield span

    def quote(self, span: range) -> Quote:
        """The exact characters, with the signs that belong to a number at either end."""
        start, end = self.words[span.start].start, self.words[span.stop - 1].end
        if span in self.sentences:
            return self.sentences[span]
        if start and self.text[start - 1] in "$€£-−" and self.text[start].isdigit():
            start -= 1
        end += self.text[end : end + 1] == "%"
        return Quote(start, end, self.text[start:end])

    def excerpt(self, span: range) -> str:
        shown = " ".join(self.quote(span[:40]).text.split())
        return f'"{shown}"' if len(span) <= 40 else f'"{shown} ..."'

    def sentences_at(self, span: range) -> list[range]:
        first = bisect_right(self._spans, span.start, key=lambda sentence: sentence.stop)
        return self._spans[first : bisect_left(self._spans, span.stop, key=lambda sentence: sentence.start)]

    def passages_at(self, span: range) -> list[Passage]:
        first = bisect_right(self.passages, span.start, key=lambda passage: passage.span.stop)
        return self.passages[first : bisect_left(self.passages, span.stop, key=lambda passage: passage.span.start)]

    def wording(self, span: range) -> tuple[str, ...]:
        return self._texts[span.start : span.stop]

    def asks(self, sentence: range) -> bool:
        first = self.words[sentence.start]
        return is_question(self.sentences[sentence].text) or ("asking" in first.cues and first.capital)

    def matches(self, kind: str, span: range) -> bool:
        """Whether the words hold one of the patterns for sentences in cues.toml."""
        return _PATTERNS[kind].search(" ".join(self.wording(span))) is not None

    def last_word_of(self, kind: str, span: range) -> int | None:
        """The place at which the first match of such a pattern ends."""
        found = _PATTERNS[kind].search(" ".join(self.wording(span)))
        return found and span.start + found.string.count(" ", 0, found.end())

    def orders(self) -> list[Quote]:
        """The sentences that tell their reader what to answer, or what to ignore."""
        return [quote for span, quote in self.sentences.items() if self.matches("order", span)]

    def words_within(self, start: int, end: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def find(self, word: str, within: range | None = None, *, denied: bool = False) -> list[int]:
        """The places of any form of the word; if `denied`, of those that carry a negative prefix."""
        return self._look_up([f"¬{form}" if denied else form for form in forms(word)], within)

    def find_name(self, word: str, within: range | None = None) -> list[int]:
        """The places of the word, or of a name that sounds like it in another script."""
        return self._look_up([*forms(word), *name_keys(word, in_text=False)], within)

    def has_name(self, word: str) -> bool:
        return self.mentions(word) or any(key in self._places for key in name_keys(word, in_text=False))

    def mentions(self, word: str) -> bool:
        """Whether the text or the question has a form of the word."""
        return any(form in self._places or form in self._asked_forms for form in forms(word))

    def is_name(self, place: int) -> bool:
        """Whether the word has a capital that the start of a sentence does not explain, here or elsewhere."""
        word = self.words[place]
        return word.capital and word.content and word.text in self._names

    def _look_up(self, keys: Sequence[str], within: range | None) -> list[int]:
        within = range(len(self.words)) if within is None else within
        found: set[int] = set()
        for key in keys:
            places = self._places.get(key, [])
            found.update(places[bisect_left(places, within.start) : bisect_left(places, within.stop)])
        return sorted(found)

    def _index(self) -> None:
        for place, word in enumerate(self.words):
            for size in range(1, min(_LONGEST_KEY, len(self.words) - place) + 1):
                self._runs[self._texts[place : place + size]].append(place)
            keys = set(forms(word.text))
            if denied := opposite(word.text):
                keys.update(f"¬{form}" for form in forms(denied))
            if word.capital and word.content:
                # The instrumental case adds a consonant: Иваном.
                bare = word.text.removesuffix("ом").removesuffix("ем") or word.text
                keys |= name_keys(word.text, in_text=True) | name_keys(bare, in_text=True)
            for key in keys:
                self._places[key].append(place)
        for span in self._spans:
            self._names.update(self.words[place].text for place in span[1:] if self.words[place].capital)

    def _is_joined(self, place: int) -> bool:
        return (
            0 < place < len(self.words) and self.words[place].gap in _HYPHENS and not self._texts[place - 1].isdigit()
        )

    def _units(self) -> Iterator[tuple[range, list[int]]]:
        """Each sentence, except that words such as "A claim is paid if:" keep the list that they govern."""
        if not self._spans:
            return
        unit, items = self._spans[0], list[int]()
        for previous, span in pairwise(self._spans):
            before = self.sentences[previous]
            bulleted = bool(self.text[before.end : self.sentences[span].start].strip())
            leads_in = before.text.endswith(":") and any(
                self.words[place].cues & (CONDITIONALS | DENIALS | {"or", "hedge"}) for place in overlap(unit, previous)
            )
            if leads_in or (items and bulleted):
                unit = range(unit.start, span.stop)
                items.append(span.start)
            else:
                yield unit, items
                unit, items = span, []
        yield unit, items
