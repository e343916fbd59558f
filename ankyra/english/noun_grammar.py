"""The grammar of noun phrases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ankyra.english import words
from ankyra.english.chart import Chart, Parses, rule
from ankyra.english.phrases import (
    AT_LEAST_ONE,
    UNSPOKEN_NOUNS,
    Joined,
    Link,
    Nominal,
    NounPhrase,
    Owned,
    Predicate,
    Pronoun,
    Quantified,
    Thing,
)
from ankyra.english.tokens import Word

_MAX_COMPOUND = 6
# Each determiner, as the trees name it, and whether it takes a singular noun, a plural or either.
_DETERMINERS = {
    "a": ("a", (False,)),
    "an": ("a", (False,)),
    "every": ("every", (False,)),
    "each": ("every", (False,)),
    "all": ("all", (True,)),
    "any": ("any", (False, True)),
    "no": ("no", (False, True)),
    "only": ("only", (True,)),
}
_NOUN_PREPOSITIONS = words.PLACE_PREPOSITIONS | {"of", "with", "without", "for", "to"}


def can_modify(word: Word) -> bool:
    forms = word.forms
    is_plural = forms.known and bool(forms.plural_of) and word.text not in forms.plural_of
    return (
        word.capital
        or word.text in words.PLURAL_MODIFIERS
        or not (is_plural or (forms.known and forms.third_person_of))
    )


def is_adverb(word: Word) -> bool:
    forms = word.forms
    only_adverb = forms.adverb and not (forms.adjective or forms.comparative or (forms.known and forms.singular))
    return not word.capital and (only_adverb or word.text == "very")


def _is_name(word: Word) -> bool:
    """ "Greeks" and "French" may be kinds, whatever their capitals."""
    may_be_plural = word.text.endswith(("s", *words.LANGUAGE)) or (word.forms.plural_of and not word.forms.singular)
    return (word.capital or not word.forms.known) and not may_be_plural


def agrees(phrase: NounPhrase, plural: bool) -> bool:
    """Whether the phrase can be the subject of a verb of that number."""
    match phrase:
        case Thing(named, article):
            last = named[-1]
            if plural:
                return bool(article and last.forms.plural_of)
            return last.forms.singular or not last.forms.plural_of or last.capital or (not article and len(named) == 1)
        case Quantified(_, nominal, partitive):
            return partitive or nominal.plural == plural
        case Owned():
            return False
        case Pronoun(text):
            return (text == "they") == plural
        case Joined(conjunction, items):
            # "Every cat and every dog is" and "Ann or Ben is" are singular; "Ann and Ben is" is not English.
            return plural or conjunction != "and" or isinstance(items[0], Quantified)


def _is_list_of_subjects(items: tuple[NounPhrase, ...]) -> bool:
    if isinstance(items[0], Quantified) and items[0].determiner == "only":
        return False
    # In "everyone who has a cat or a dog", the list is inside the relative clause.
    if any(isinstance(item, Quantified) and (item.nominal.link or item.nominal.restriction) for item in items[:-1]):
        return False
    # "Cats and dogs" are two kinds, and "James and Ann" two names.
    kinds = [item.nominal.noun for item in items if isinstance(item, Quantified) and item.nominal.plural]
    names = [item.words[-1] for item in items if isinstance(item, Thing) and not item.article]
    if any(name.forms.plural_of and not name.capital and (kinds or not name.forms.singular) for name in names):
        return False
    return not (names and any(not kind.forms.known or kind.forms.singular for kind in kinds))


class NounGrammar(Chart, ABC):
    @abstractmethod
    def restrictions(self, at: int, plural: bool) -> list[tuple[Predicate, int]]:
        """The relative clauses that start here."""

    @rule
    def subject(self, at: int) -> Parses[NounPhrase]:
        if self.roles[at] in words.SUBJECT_PRONOUNS:
            yield Pronoun(self.roles[at]), at + 1
        else:
            for phrase, end in self.listed(self.noun_phrase, at, True):
                if not isinstance(phrase, Joined) or _is_list_of_subjects(phrase.items):
                    yield phrase, end

    @rule
    def target(self, at: int) -> Parses[NounPhrase]:
        if self.roles[at] in words.OBJECT_PRONOUNS:
            yield Pronoun(self.roles[at]), at + 1
        yield from self.listed(self.noun_phrase, at, False)

    @rule
    def noun_phrase(self, at: int, is_subject: bool) -> Parses[NounPhrase]:
        """Only a subject's noun takes a phrase such as "in Paris": after a verb, that belongs to the verb."""
        role = self.roles[at]
        if role in _DETERMINERS:
            determiner, numbers = _DETERMINERS[role]
            start = self.after(at + 1, "of")
            if self.roles[start] == "the" and (role == "all" or (start > at + 1 and role in ("each", "any", "no"))):
                for nominal, end in self.nominal(start + 1, True, is_subject):
                    yield Quantified(determiner, nominal, partitive=role != "all"), end
            for plural in numbers if role != "only" or at == 0 else ():
                for nominal, end in self.nominal(at + 1, plural, is_subject):
                    yield Quantified(determiner, nominal), end
        elif role == "count":
            yield from self._counted(words.COUNTS[self.words[at].text], at + 1, is_subject)
        elif role == "some" and is_subject:
            yield from self._counted(AT_LEAST_ONE._replace(plural=True), at + 1, is_subject)
        elif role in words.POSSESSIVES and not is_subject:
            yield from ((Owned(words.POSSESSIVES[role], owned), end) for owned, end in self._compounds(at + 1, False))
        elif role in words.QUANTIFIER_PRONOUNS:
            determiner, noun = words.QUANTIFIER_PRONOUNS[role]
            for nominal, end in self.extended(Nominal((), UNSPOKEN_NOUNS[noun], False), at + 1, is_subject):
                yield Quantified(determiner, nominal), end
            following = self.words[at + 1]
            if following.forms.adjective and not following.capital:
                for nominal, end in self.extended(Nominal((following,), UNSPOKEN_NOUNS[noun], False), at + 2, False):
                    yield Quantified(determiner, nominal), end
        elif role in ("", "the", "that"):
            if not (is_subject and self._is_listed_plural(at)):
                yield from self.thing(at)
            if not role:
                for nominal, end in self.nominal(at, True, is_subject):
                    # As an object, a plain plural is the name of a kind, which `thing` has found.
                    if is_subject or nominal.restriction:
                        yield Quantified("", nominal), end

    def _counted(self, count: words.Count, at: int, is_subject: bool) -> Parses[Quantified]:
        if self.roles[at] != "of":
            for nominal, end in self.nominal(at, count.plural, is_subject):
                yield Quantified("count", nominal, count=count), end
            return
        if self.roles[at + 1] == "the":
            for nominal, end in self.nominal(at + 2, True, is_subject):
                yield Quantified("count", nominal, True, count), end
        for names, end in self.names(at + 1):
            if names[1:]:
                yield Quantified("count", Nominal((), UNSPOKEN_NOUNS["person"], count.plural), True, count, names), end

    def names(self, at: int) -> Parses[tuple[Thing, ...]]:
        """One name, or several with "and"."""
        for found, end in self.listed(self.thing, at):
            names = found.items if isinstance(found, Joined) else (found,)
            is_list = not isinstance(found, Joined) or (found.conjunction == "and" and not found.marked)
            if is_list and all(not name.article and _is_name(name.words[-1]) for name in names):
                yield names, end

    def _is_listed_plural(self, at: int) -> bool:
        """Keeps a long list of kinds from being tried as names too, in every combination."""
        word = self.words[at]
        return bool(word.forms.plural_of) and not word.forms.singular and self.roles[at + 1] == ","

    @rule
    def thing(self, at: int) -> Parses[Thing]:
        article = self.roles[at]
        if article not in ("", "the", "that"):
            return
        for named, end in self._compounds(at + bool(article), proper=not article):
            thing = Thing(named, article)
            yield thing, end
            if self.roles[end] == "of":
                yield from ((Thing(named, article, owner), stop) for owner, stop in self.thing(end + 1))
            elif self.roles[end] == "'s":
                yield from ((Thing(owned, "the", thing), stop) for owned, stop in self._compounds(end + 1, False))

    def _compounds(self, at: int, proper: bool) -> Parses[tuple[Word, ...]]:
        for end in range(at + 1, at + _MAX_COMPOUND + 1):
            last = self.words[end - 1]
            if last.role:
                return
            named = tuple(self.words[at:end])
            forms = last.forms
            if len(named) > 1 and not self._hold_together(named, proper):
                return
            if last.capital or forms.singular or forms.plural_of or forms.gerund_of or (proper and len(named) == 1):
                yield named, end

    def _hold_together(self, named: tuple[Word, ...], proper: bool) -> bool:
        if proper and all(word.capital for word in named[1:]) and named[0] is self.words[0]:
            return not is_adverb(named[0]) or not named[0].forms.known
        # "The doctor said Ben" is no name.
        for previous, word in pairwise(named[:-1]):
            is_verb = word.text in words.REPORTING_VERBS or (word.forms.past and not word.forms.base_verb)
            if is_verb and not word.capital and not previous.forms.adjective:
                return False
        for word, following in pairwise(named):
            # In "likes Ben and Carl smokes", a name ends before its verb.
            verb = following.forms.third_person_of or (following.forms.base_verb and following.forms.known)
            if not can_modify(word) or (proper and word.capital and verb and not following.capital):
                return False
        return not (proper and is_adverb(named[0]) and named[0].forms.known)

    @rule
    def nominal(self, at: int, plural: bool, with_links: bool) -> Parses[Nominal]:
        for modifiers, noun, end in self.modified_nouns(at):
            forms = noun.forms
            if forms.plural_of if plural else forms.singular or noun.capital:
                yield from self.extended(Nominal(modifiers, noun, plural), end, with_links)

    def modified_nouns(self, at: int) -> Iterator[tuple[tuple[Word, ...], Word, int]]:
        modifiers: tuple[Word, ...] = ()
        after_comma = False
        while not (word := self.words[at]).role and len(modifiers) <= _MAX_COMPOUND:
            at += 1
            if not after_comma and not (modifiers and is_adverb(modifiers[-1]) and modifiers[-1].forms.known):
                yield modifiers, word, at
            if not can_modify(word):
                return
            modifiers += (word,)
            after_comma = self.roles[at] == "," and bool(
                word.forms.adjective or word.forms.participle_of or not (word.forms.known and word.forms.singular)
            )
            at += after_comma

    def extended(self, nominal: Nominal, at: int, with_links: bool) -> Parses[Nominal]:
        """The nominal alone, and with whatever follows its noun."""
        found = [(nominal, at)]
        role = self.roles[at]
        if role == "of" or (with_links and role in _NOUN_PREPOSITIONS):
            found += ((replace(nominal, link=Link((role,), target)), end) for target, end in self.target(at + 1))
        for shorter, end in found:
            yield shorter, end
            if self.roles[end] in words.RELATIVES or self.roles[end + 1] == "by":
                for restriction, stop in self.restrictions(end, nominal.plural):
                    yield replace(shorter, restriction=restriction), stop
