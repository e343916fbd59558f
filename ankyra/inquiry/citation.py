"""A formula laid beside one occurrence of its quote: which of the sentence's words each atom stands for."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from ankyra.inquiry.claims import Claim, claims_of
from ankyra.inquiry.cues import CONTENT_KINDS, DENIALS, find_cues
from ankyra.inquiry.document import Document
from ankyra.inquiry.numbers import Amount, amounts
from ankyra.inquiry.passages import Passage, overlap
from ankyra.inquiry.words import base_form, is_cyrillic, is_english, is_latin, name_keys, opposite, split_name
from ankyra.logic.printer import show
from ankyra.logic.syntax import Atom, Compare, Formula, Function
from ankyra.logic.walk import constants, subtrees

_LONGEST_COMPOUND = 4
_SHORTEST_MISSPELT = 7
_SHORTEST_STEM = 5


class Name(NamedTuple):
    """The words of a predicate or a constant that carry content, and the kinds of its other words."""

    words: tuple[str, ...]
    cues: frozenset[str]


@lru_cache(maxsize=65536)
def read_name(name: str) -> Name:
    words = split_name(name)
    content, cues = dict(enumerate(words)), set[str]()
    for places, kinds in find_cues(words):
        # In `visit_without_fee`, what is denied is only a part of the notion.
        is_inner = kinds & DENIALS and any(place < places.start for place in content) and places.stop < len(words)
        cues |= {"inner_denial"} if is_inner and "relative" in kinds else kinds
        if not kinds <= CONTENT_KINDS | {"opening_if"}:
            content = {place: word for place, word in content.items() if place not in places}
    return Name(tuple(word for word in content.values() if not word[0].isdigit()), frozenset(cues))


@dataclass(slots=True, eq=False)
class Link:
    """A claim, with the places of the words that it is named after."""

    claim: Claim
    name: Name
    constants: dict[str, list[int]]
    matches: list[int] = field(default_factory=list)
    # The matches in the clause that fits the claim best.
    anchors: list[int] = field(default_factory=list)
    # Whether the name and its word differ by a negative prefix, as `valid` and "invalid" do.
    flipped: bool = False
    # Whether every word of the name was found.
    complete: bool = True

    def __str__(self) -> str:
        return f"`{show(self.claim.atom)}`"

    @property
    def negative(self) -> bool:
        """Whether the claim denies the word that it is named after."""
        atom = self.claim.atom
        in_name = bool(self.name.cues & DENIALS) or (isinstance(atom, Compare) and atom.operator == "!=")
        return self.claim.negated ^ in_name ^ self.flipped

    @property
    def adrift(self) -> bool:
        """Whether the claim has words of its own, and the sentence has none of them."""
        return bool(self.name.words) and not self.anchors

    def stands_in(self, span: range) -> bool:
        return any(anchor in span for anchor in self.anchors)


class Citation:
    def __init__(self, document: Document, span: range, formula: Formula, individuals: Set[str] = frozenset()) -> None:
        self.document, self.words, self.span, self.formula = document, document.words, span, formula
        self.individuals = individuals
        self.passages = document.passages_at(span)
        self.scope = range(self.passages[0].span.start, self.passages[-1].span.stop)
        self.matched: set[int] = set()
        self.claims = claims_of(formula)
        self._sharing = Counter(word for name in {_name_of(claim)[0] for claim in self.claims} for word in name.words)
        self.links = [self._link(claim) for claim in self.claims]
        self.anchors = {anchor for link in self.links for anchor in link.anchors}
        # Aligned: every predicate was found among the words, so what the formula leaves out can be seen.
        self.aligned = bool(self.anchors) and not any(link.adrift for link in self.links)
        if self.aligned:
            self.passages = list(dict.fromkeys(self.passage(anchor) for anchor in sorted(self.anchors)))

    @cached_property
    def amounts(self) -> list[Amount]:
        return amounts(self.document, self.span)

    @cached_property
    def is_rule(self) -> bool:
        return any(claim.role != "fact" for claim in self.claims)

    def passage(self, place: int) -> Passage:
        return self.document.passages_at(range(place, place + 1))[0]

    def clause(self, place: int) -> range:
        return self.passage(place).clause(place)

    def find(self, kinds: Iterable[str], within: range | None = None) -> list[int]:
        return [place for passage in self.passages for place in passage.find(kinds, within)]

    def with_role(self, *roles: str) -> list[Link]:
        return [link for link in self.links if link.claim.role in roles]

    def names_cue(self, *kinds: str) -> bool:
        """Whether a name such as `red_or_blue` carries the cue itself."""
        return any(link.name.cues.intersection(kinds) for link in self.links)

    def is_individual(self, place: int) -> bool:
        """Whether the theory or the goal already treats this word as the name of one thing."""
        return not self.individuals.isdisjoint(name_keys(self.words[place].text, in_text=True))

    def spare(self, span: range) -> list[int]:
        """The places of the content words that no name in the formula stands for."""
        return [place for place in span if self.words[place].content and place not in self.matched]

    def show(self, where: int | range) -> str:
        return self.document.excerpt(range(where, where + 1) if isinstance(where, int) else where)

    def same_script(self, word: str) -> bool:
        letters = (self.words[place].text for place in self.scope if self.words[place].text[0].isalpha())
        return is_latin(word) == is_latin(next(letters, word))

    def _link(self, claim: Claim) -> Link:
        name, names = _name_of(claim)
        telling: list[int] = []
        link = Link(claim, name, {constant: self._find_constant(constant) for constant in names})
        for word in name.words:
            places = self.document.find(word, self.scope)
            if not places and (places := self._find_opposite(word)):
                link.flipped = True
            places = (
                places
                or self._find_compound(word)
                or self._find_whole(name, word)
                or self._find_misspelt(word)
                or self._find_aspect(word)
            )
            link.matches += places
            # Of `makes_tea` beside `makes_soup`, only "tea" tells where it stands.
            telling += places if self._sharing[word] == 1 else []
            link.complete &= bool(places)
        self.matched.update(link.matches, *link.constants.values())
        link.anchors = self._best_places(link, telling or link.matches)
        return link

    def _find_opposite(self, word: str) -> list[int]:
        if denied := opposite(word):
            return self.document.find(denied, self.scope)
        return self.document.find(word, self.scope, denied=True)

    def _find_constant(self, constant: str) -> list[int]:
        words = {*(read_name(constant).words or split_name(constant)), "".join(split_name(constant))} - {""}
        return [
            place for word in words for place in self.document.find_name(word, self.scope) or self._find_compound(word)
        ]

    def _find_compound(self, name: str) -> list[int]:
        """The words that a name such as `newyork` runs together."""
        for start in range(max(self.scope.start, self.span.start - 50), min(self.scope.stop, self.span.stop + 50)):
            if name.startswith(self.words[start].text):
                for stop in range(start + 2, min(start + _LONGEST_COMPOUND, self.scope.stop) + 1):
                    if "".join(self.document.wording(range(start, stop))) in (name, f"{name}s"):
                        return list(range(start, stop))
        return []

    def _find_whole(self, name: Name, word: str) -> list[int]:
        """The word "PhD", which a name such as `PhDStudent` splits in two."""
        joined = (first + second for first, second in pairwise(name.words) if word in (first, second))
        return [place for whole in joined for place in self.document.find(whole, self.scope)]

    def _find_misspelt(self, word: str) -> list[int]:
        """A word of the quote that is in no dictionary, and is a slip away from the name's."""
        if len(word) < _SHORTEST_MISSPELT:
            return []
        strange = {self.words[place].text: place for place in self.span[:100] if not is_english(self.words[place].text)}
        return [
            strange[text]
            for text in get_close_matches(word, strange, 1, 0.88)
            if text[:2] == word[:2] and text.isascii()
        ]

    def _find_aspect(self, word: str) -> list[int]:
        """The Russian verb whose stem differs from the name's by a last vowel: «включился» for `включается`."""
        if not is_cyrillic(word) or len(stem := base_form(word).rstrip("ая")) < _SHORTEST_STEM:
            return []
        return [place for place in self.span[:100] if base_form(self.words[place].text).rstrip("ая") == stem]

    def _best_places(self, link: Link, matches: list[int]) -> list[int]:
        quoted = [place for place in matches if place in self.span] or matches
        by_clause: dict[range, list[int]] = {}
        for place in sorted(quoted):
            if self.document.passages_at(range(place, place + 1)):
                by_clause.setdefault(self.clause(place), []).append(place)

        def fit(clause: range) -> tuple[int, bool, bool]:
            passage = self.passage(clause.start)
            side = passage.condition if link.claim.role == "condition" else passage.conclusion
            named = sum(any(place in clause for place in places) for places in link.constants.values())
            found = len({self.words[place].text for place in by_clause[clause]})
            denies = bool(passage.find(DENIALS, clause))
            return found + named, side is not None and bool(overlap(side, clause)), denies == link.negative

        fits = {clause: fit(clause) for clause in by_clause}
        best = max(fits.values(), default=None)
        return [place for clause, places in by_clause.items() if fits[clause] == best for place in places]


def _name_of(claim: Claim) -> tuple[Name, list[str]]:
    """What the claim says, and the constants of which it says it."""
    atom = claim.atom
    own = [part.name for part in subtrees(atom) if isinstance(part, Function)]
    names = [value for value in constants(atom) if isinstance(value, str)]
    name = read_name("_".join([atom.predicate, *own] if isinstance(atom, Atom) else own))
    if isinstance(atom, Atom) and not name.words and atom.arguments[1:] and isinstance(atom.arguments[-1], str):
        # In `is_a(tom, cat)` and `has(?x, engine)`, the last argument says what is claimed.
        last = read_name(names.pop())
        name = Name(last.words, name.cues | last.cues)
    return name, names
