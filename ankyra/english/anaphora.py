"""What a pronoun, or "the tenant" after "a tenant", stands for. Only its own sentence can say."""

from dataclasses import dataclass

from ankyra.english import words
from ankyra.english.errors import Refusal
from ankyra.english.lexicon import may_be_person
from ankyra.logic.syntax import Term


@dataclass(slots=True, eq=False)
class Referent:
    """Something that a sentence has mentioned. A name has no noun."""

    term: Term
    noun: str = ""
    modifiers: frozenset[str] = frozenset()
    plural: bool = False
    quantified: bool = False
    stuff: bool = False
    noun_unspoken: bool = False
    owned: bool = False
    in_reach: bool = True
    picked_up: bool = False

    @property
    def may_be_person(self) -> bool:
        return may_be_person(self.noun) if self.noun else not (self.stuff and self.owned)

    def fits(self, pronoun: str) -> bool:
        if pronoun in ("they", "them"):
            return self.plural or self.may_be_person
        if self.plural:
            return False
        return self.noun not in words.PERSON_NOUNS if pronoun == "it" else self.noun != "thing"


class Referents:
    def __init__(self, earlier: list[Referent]) -> None:
        self.mentioned: list[Referent] = []
        self.earlier = earlier

    def add(self, referent: Referent) -> Referent:
        if referent.quantified or all(known.term != referent.term for known in self.mentioned):
            self.mentioned.append(referent)
        return referent

    def close(self, since: int) -> None:
        """What "no", "every", "not" or "or" introduced cannot be spoken of outside it."""
        for referent in self.mentioned[since:]:
            referent.in_reach = not referent.quantified

    def candidates(self, pronoun: str, subject: Term | None = None) -> list[Referent]:
        """An object pronoun is not its own clause's subject: that would be "itself"."""
        others = [referent for referent in self.mentioned if referent.term != subject]
        fitting = [referent for referent in others if referent.fits(pronoun)]
        if pronoun in ("they", "them") and not any(referent.quantified for referent in fitting):
            # "If a dog sees Ben then they bark" is at least as likely to mean the dog.
            return [referent for referent in others if referent.quantified or referent in fitting]
        return fitting

    def pronoun(self, pronoun: str, subject: Term | None = None) -> Referent:
        found = self.candidates(pronoun, subject)
        if not found:
            raise Refusal(f'"{pronoun}" stands for nothing in its own sentence; repeat the name')
        first = found[0]
        rivals = found[1:]
        if first is self.mentioned[0] and subject is None:
            rivals = [rival for rival in rivals if not _yields_to_topic(rival, first, pronoun)]
        if not first.quantified:
            here = {referent.term for referent in self.mentioned}
            others = (other for other in self.earlier if other.term not in here and other.fits(pronoun))
            others = (other for other in others if other.in_reach or other.plural)
            rivals += (other for other in others if pronoun == "it" or other.plural or other.may_be_person)
        if rivals:
            raise Refusal(f'"{pronoun}" can stand for more than one thing; repeat the name or the noun')
        return self._picked(first, pronoun)

    def described(self, noun: str, modifiers: frozenset[str]) -> Referent | None:
        found = [known for known in self.mentioned if known.quantified and known.noun == noun]
        # "The person" is "a person" before it is "someone".
        found = [known for known in found if not known.noun_unspoken] or found
        fitting = [known for known in found if modifiers <= known.modifiers]
        if found and len(fitting) != 1:
            raise Refusal(f'it is not clear which one "the {noun}" is')
        return self._picked(fitting[0], f"the {noun}") if found else None

    @staticmethod
    def _picked(referent: Referent, phrase: str) -> Referent:
        if not referent.in_reach:
            raise Refusal(f'"{phrase}" points back to something that need not exist')
        referent.picked_up = True
        return referent


def _yields_to_topic(rival: Referent, topic: Referent, pronoun: str) -> bool:
    """In "if something hits the cat then it ..." and "if someone has a child then they ...", the opening one wins."""
    if pronoun != "it" and topic.may_be_person and not (rival.may_be_person or rival.plural):
        return True
    if not topic.quantified:
        return False
    if pronoun == "they":
        return rival.owned or not (rival.quantified or rival.plural)
    return pronoun == "it" and (rival.owned or rival.stuff or (topic.noun == "thing" and not rival.quantified))
