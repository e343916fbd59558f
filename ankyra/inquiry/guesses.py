"""Telling knowledge of the world from a guess about the case at hand, by form alone."""

from collections.abc import Iterator, Set

from ankyra.inquiry.citation import read_name
from ankyra.inquiry.claims import claims_of, unrestricted_variables
from ankyra.inquiry.document import Document
from ankyra.inquiry.words import name_keys, split_name
from ankyra.logic.printer import show
from ankyra.logic.syntax import Atom, Compare, Formula, Question, Variable
from ankyra.logic.walk import atoms, constants, free_variables

_GENERAL = "a hypothesis is general knowledge of the world"


class Individuals:
    """The people and things of this case: what its premises and its goal speak about, and what its text names."""

    def __init__(self, document: Document, numbers: Set[str]) -> None:
        self._document, self._numbers = document, numbers
        self._subjects: set[str] = set()
        # The words by which a text may name a subject.
        self.keys: set[str] = set()

    def learn(self, tree: object) -> None:
        for name in {first for atom in atoms(tree) for first in atom.arguments[:1] if isinstance(first, str)}:
            self._subjects.add(name.casefold())
            for word in split_name(name):
                self.keys |= name_keys(word, in_text=False)

    def own_in(self, formula: Formula) -> Iterator[str]:
        for claim in claims_of(formula):
            if isinstance(claim.atom, Compare) and all(
                name in self._numbers for name in constants(claim.atom) if isinstance(name, str)
            ):
                continue  # `legs_of_a_dog = 4` names a number, not an individual.
            for name in (value for value in constants(claim.atom) if isinstance(value, str)):
                own = name.casefold() in self._subjects or (_describes(claim.atom, name) and self._is_named(name))
                if own and not self._is_place(name):
                    yield name

    def _is_named(self, name: str) -> bool:
        words = self._document.words
        return any(words[place].capital or (place and "the" in words[place - 1].cues) for place in self._places(name))

    def _is_place(self, name: str) -> bool:
        """The name in "in Paris" is of a part of the world, which any case may share."""
        words = self._document.words
        return any(place and words[place].capital and "place" in words[place - 1].cues for place in self._places(name))

    def _places(self, name: str) -> list[int]:
        return [place for word in read_name(name).words[:1] for place in self._document.find_name(word)]


def guesses(formula: Formula, individuals: Individuals, goal: Question | None) -> Iterator[str]:
    """The reasons why the formula is a guess about this case."""
    claims = claims_of(formula)
    for claim in claims:
        if claim.role != "condition" and isinstance(claim.atom, Atom) and not free_variables(claim.atom):
            if any(_fits(claim.atom, asked) for asked in atoms(goal)):
                yield f"it concludes `{show(claim.atom)}`, which is what the question asks; {_GENERAL}"
            if claim.role == "fact" and not any(isinstance(value, str) for value in claim.atom.arguments):
                yield f"`{show(claim.atom)}` is a guess about this case, and needs a quote; {_GENERAL}"
    for name in individuals.own_in(formula):
        yield f"it is a guess about {name}, who or which belongs to this case; {_GENERAL}, so use variables or a quote"
    if unrestricted_variables(formula, claims):
        yield f"it claims something of everything, this case included; {_GENERAL}, so give it a condition"


def _describes(atom: Formula, name: str) -> bool:
    """`doctor(bob)` and `works_at(bob, acme)` describe Bob, while `part_of(paris, france)` only locates Paris."""
    if not isinstance(atom, Atom):
        return True
    predicate = read_name(atom.predicate)
    locates = "locating" in predicate.cues or ("place" in predicate.cues and not predicate.words)
    return atom.arguments[0] == name and not locates


def _fits(fact: Atom, asked: Atom) -> bool:
    return (fact.predicate, len(fact.arguments)) == (asked.predicate, len(asked.arguments)) and all(
        isinstance(wanted, Variable) or wanted == given
        for given, wanted in zip(fact.arguments, asked.arguments, strict=True)
    )
