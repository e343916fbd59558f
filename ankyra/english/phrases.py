"""The parse trees of English sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from ankyra.english.lexicon import Forms
from ankyra.english.tokens import Word
from ankyra.english.words import EMPTY_NOUNS, Count
from ankyra.logic.syntax import node


@node
class Thing:
    """One individual, stuff or kind: "Ann", "red wine", "the grey heron", "Ann's dog"."""

    words: tuple[Word, ...]
    article: str = ""
    owner: Thing | None = None

    @property
    def is_stuff(self) -> bool:
        """Whether it is stuff or a kind, as "wine" and "apples" are, as far as its spelling shows."""
        return not (self.article or self.words[-1].capital) and self.words[-1].forms.known


@node
class Nominal:
    """What follows a determiner: "tall student of Ben who smokes". It is `definite` in "is the manager"."""

    modifiers: tuple[Word, ...]
    noun: Word
    plural: bool
    link: Link | None = None
    restriction: Predicate | None = None
    definite: bool = False


@node
class Quantified:
    """The determiner is "all", "every", "any", "no", "only", "a", "some" (in "someone"), or empty for a bare plural.

    A `partitive`, such as "none of the guests", takes a verb of either number. With a `count`, the determiner is
    "count", and `among` has any names that it counts within.
    """

    determiner: str
    nominal: Nominal
    partitive: bool = False
    count: Count | None = None
    among: tuple[Thing, ...] = ()


@node
class Owned:
    """An object such as "her rent"; `owner` is the pronoun "she"."""

    owner: str
    words: tuple[Word, ...]


@node
class Pronoun:
    text: str


@node
class Link:
    """An object, after its prepositions if it has any."""

    prepositions: tuple[str, ...]
    target: NounPhrase


@node
class Relation:
    """A verb or an adjective with its adverbs and objects. A "state" is whatever single word follows "is"."""

    kind: Literal["base", "third_person", "perfect", "passive", "state", "existence"]
    head: Word
    before: tuple[Word, ...] = ()
    after: tuple[Word, ...] = ()
    links: tuple[Link, ...] = ()


@node
class Same:
    """ "Is the same person as"."""

    target: NounPhrase


@node
class Negated:
    body: Predicate


@node
class Always:
    """ "Never" is "always not"."""

    body: Predicate


@node
class Joined:
    """The conjunction is "and", "or" or "nor"; `marked` says that "both", "either" or "neither" came first.

    The items are phrases of the kind that the list stands for.
    """

    conjunction: str
    items: tuple[Any, ...]
    marked: bool = False
    # Whether "but not both" follows.
    exclusive: bool = False


@node
class Clause:
    subject: NounPhrase
    predicate: Predicate


@node
class Conditional:
    condition: Phrase
    conclusion: Phrase
    condition_first: bool
    # In "A only if B" and "A if and only if B", B stands as the condition.
    direction: Literal["if", "only", "both"] = "if"


@node
class Only:
    """ "Only Ann and Ben vote"."""

    names: tuple[Thing, ...]
    predicate: Predicate


@node
class YesNo:
    clause: Clause


@node
class Asking:
    """A who/what/which question; the GAP in the clause is what it asks for."""

    nominal: Nominal
    clause: Clause


GAP = Pronoun("gap")
THERE = Pronoun("there")
# The nouns within "someone" and "something".
UNSPOKEN_NOUNS = {noun: Word(noun, "", Forms(singular=True)) for noun in EMPTY_NOUNS}
AT_LEAST_ONE = Count(">=", 1, plural=False)
HAVING = Word("have")
# Stands for the preposition that a "where" question leaves out.
WHERE = Word("where", "where")

NounPhrase: TypeAlias = Thing | Quantified | Pronoun | Owned | Joined
# A Nominal is "is a ...", and a Clause is a relative clause with a GAP for its object.
Predicate: TypeAlias = Relation | Nominal | Same | Negated | Always | Joined | Clause
Phrase: TypeAlias = NounPhrase | Predicate | Conditional | Only | YesNo | Asking


def parts(phrase: object) -> Iterator[object]:
    """The phrase and every phrase within it."""
    yield phrase
    for field in getattr(phrase, "__dataclass_fields__", ()):
        value = getattr(phrase, field)
        for child in value if type(value) is tuple else (value,):
            if hasattr(child, "__dataclass_fields__"):
                yield from parts(child)
