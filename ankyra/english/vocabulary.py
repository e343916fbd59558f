"""The symbols that a text uses, and how it uses them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ankyra.logic.syntax import Atom

# "either" is a word that may serve as a noun and as an adjective with one meaning.
Category: TypeAlias = Literal["noun", "adjective", "verb", "either"]
Signature: TypeAlias = tuple[str, int]
# Phrases such as "has a dog", each as its verb and the predicates of its object.
Folded: TypeAlias = frozenset[tuple[str, tuple[str, ...]]]


class Symbol(NamedTuple):
    """A predicate; `stem` is the base form of its main word, and `extras` are its other words."""

    name: str
    category: Category
    stem: str
    extras: frozenset[str] = frozenset()


class Use(NamedTuple):
    symbol: Symbol
    atom: Atom
    sentence: int
    asserted: bool
    negated: bool

    @property
    def signature(self) -> Signature:
        return self.atom.predicate, len(self.atom.arguments)


class Mention(NamedTuple):
    """An individual. A description also says what it is: `nature` ends with its noun."""

    sentence: int
    described: bool
    words: tuple[str, ...]
    nature: tuple[Use, ...]
    proper: bool


class Indefinite(NamedTuple):
    """An object such as "a dog"; `verb` and `properties` make the phrase "has a dog"."""

    verb: str
    properties: tuple[str, ...]
    plain: bool


class Measure(NamedTuple):
    """An adjective such as "small", and the noun that it stands before; none if it stands alone."""

    use: Use
    noun: str
    of_manner: bool


class Equation(NamedTuple):
    """Two individuals that a sentence states to be the same, or else only supposes or asks about."""

    one: str
    other: str
    sentence: int
    is_fact: bool


@dataclass(slots=True)
class Vocabulary:
    """Filled in while the sentences are read; the last sentence is the question."""

    sentence: int = 0
    uses: list[Use] = field(default_factory=list)
    things: dict[str, Mention] = field(default_factory=dict)
    # For each individual, the sentences that mention it.
    mentions: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    indefinites: list[Indefinite] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    # Objects that need not exist, as in "draws a dragon": the verb, the noun and the sentence.
    doubtful_objects: list[tuple[str, str, int]] = field(default_factory=list)
    asks_what_exists: bool = False
    witnesses: Counter[str] = field(default_factory=Counter)
    witness_sentences: dict[str, int] = field(default_factory=dict)
    # Whether the text counts or equates, so that it matters which things are the same.
    tells_apart: bool = False
    equations: list[Equation] = field(default_factory=list)
    # The names in each "exactly one of Ann and Ben", and its sentence.
    counted_among: list[tuple[tuple[str, ...], int]] = field(default_factory=list)
    # Each entry maps a word to a sentence that uses it in the way that the key names.
    notes: defaultdict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))

    def note(self, way: str, word: str) -> None:
        self.notes[way].setdefault(word, self.sentence)

    def witness(self, noun: str) -> str:
        """A name for the thing that a fact such as "Ann has a dog" brings in."""
        self.witnesses[noun] += 1
        name = f"some_{noun}" + (f"_{self.witnesses[noun]}" if self.witnesses[noun] > 1 else "")
        self.witness_sentences[name] = self.sentence
        return name

    def foldable(self) -> Folded:
        """The phrases such as "has a dog" whose parts the text uses in no other way.

        One predicate then says all that the existential says, and a rule engine can conclude it.
        """
        if not self.indefinites:
            return frozenset()
        counts = Counter(use.symbol.name for use in self.uses)
        counts.update(
            use.symbol.name for mention in self.things.values() if mention.described for use in mention.nature
        )
        phrases = Counter((verb, properties) for verb, properties, plain in self.indefinites if plain)
        return frozenset(
            (verb, properties)
            for (verb, properties), times in phrases.items()
            if verb not in self.notes["open object"]
            and properties[-1].rpartition("_")[2] not in self.notes["picked up"]
            and all(counts[name] == times for name in properties)
        )
