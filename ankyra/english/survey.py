"""What the whole text shows about its words, and the choice among parses that this allows."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

from ankyra.english.errors import Refusal
from ankyra.english.lexicon import base_form, third_person
from ankyra.english.phrases import (
    GAP,
    WHERE,
    Clause,
    Conditional,
    Joined,
    Link,
    Nominal,
    Phrase,
    Relation,
    Thing,
    parts,
)
from ankyra.english.tokens import Word
from ankyra.english.words import CREATURES, MONTHS, PLACE_PREPOSITIONS, PLURALS_WITH_OWN_SENSE, TIMES


def joined(named: tuple[Word, ...]) -> str:
    return "_".join([word.text for word in named]).replace("-", "_")


def _compound(nominal: Nominal) -> str:
    return joined(tuple(word for word in nominal.modifiers if not word.forms.adjective))


class Survey:
    """Holds each sentence's words and parses. Most texts need little of it, so each view is built on first use."""

    def __init__(self, sentences: list[list[Word]], parses: list[list[Phrase]]) -> None:
        self._parses = parses
        self.written = Counter([word.text for sentence in sentences for word in sentence])

    def noun(self, word: Word, plural: bool) -> str:
        if not (plural and word.forms.plural_of):
            return word.text
        singular = base_form(word.text, word.forms.plural_of, self.written)
        if word.text not in PLURALS_WITH_OWN_SENSE:
            return singular
        if singular != word.text and singular in self.written:
            raise Refusal(f'"{word.text}" may or may not be the plural of "{singular}"')
        return word.text

    def stem(self, relation: Relation) -> str:
        """The base form of the verb, or the word itself if it is no form of one."""
        head = relation.head
        if relation.kind in ("base", "existence"):
            return head.text
        forms = head.forms
        bases = forms.third_person_of if relation.kind == "third_person" else forms.participle_of or forms.gerund_of
        if len(bases) > 1 and relation.kind == "state":
            return bases[0]
        return base_form(head.text, bases, self.written) if bases else head.text

    def recurs(self, verb: Word) -> bool:
        spellings = {verb.text, third_person(verb.text), *verb.forms.third_person_of}
        return sum(self.written[spelling] for spelling in spellings) > 1

    @cached_property
    def _parts(self) -> list[object]:
        return [part for parses in self._parses for parse in parses for part in parts(parse)]

    @cached_property
    def states(self) -> frozenset[str]:
        """The words that stand alone after "is"."""
        return frozenset(part.head.text for part in self._parts if isinstance(part, Relation) and part.kind == "state")

    @cached_property
    def bare_objects(self) -> frozenset[str]:
        targets = (part.target for part in self._parts if isinstance(part, Link))
        return frozenset(joined(target.words) for target in targets if isinstance(target, Thing) and not target.article)

    @cached_property
    def named_outside_rules(self) -> frozenset[str]:
        facts = (parse for parses in self._parses for parse in parses if not isinstance(parse, Conditional))
        return frozenset(joined(part.words) for fact in facts for part in parts(fact) if isinstance(part, Thing))

    @cached_property
    def _holders(self) -> dict[str, dict[str, Thing]]:
        holders: defaultdict[str, dict[str, Thing]] = defaultdict(dict)
        for parses in self._parses[:-1]:
            match parses:
                case [Clause(Thing(named, "", None) as holder, Nominal(modifiers, noun, definite=True))]:
                    holders[joined((*modifiers, noun))][joined(named)] = holder
        return holders

    def holder(self, description: str) -> Thing | None:
        """Who "the manager" is, if a fact says so."""
        holders = list(self._holders.get(description, {}).values())
        if len(holders) > 1:
            raise Refusal(f'it is not clear which one "the {description.replace("_", " ")}" is')
        return holders[0] if holders else None

    def located(self, asked: Relation) -> Relation:
        """The relation of a "where" question, with the preposition of place that the text puts there."""
        found = set()
        for part in self._parts:
            if isinstance(part, Relation) and part.links and (link := part.links[0]).target is not GAP:
                if asked.head is WHERE:
                    preposition = "" if link.prepositions else part.head.role
                else:
                    preposition = " ".join(link.prepositions) if self.stem(part) == self.stem(asked) else ""
                if preposition in PLACE_PREPOSITIONS - {"from"}:
                    found.add(preposition)
                    for place in link.target.items if isinstance(link.target, Joined) else (link.target,):
                        if isinstance(place, Thing) and (place.is_stuff or place.words[-1].text in TIMES | MONTHS):
                            raise Refusal(f'"{preposition} {place.words[-1].text}" may not give a place')
        if len(found) != 1:
            raise Refusal('"where" needs the text to give places with one preposition; ask "what ... in?"')
        preposition = found.pop()
        if asked.head is WHERE:
            return replace(asked, head=Word(preposition, preposition))
        return replace(asked, links=(Link((preposition,), GAP),))

    def likeliest(self, parses: list[Phrase]) -> list[Phrase]:
        """Drops the parses that cut the words into phrases otherwise than the rest of the text does."""
        if len(parses) == 1:
            return parses
        plain = [parse for parse in parses if self._odd_names(parse) <= self._attested] or parses
        support = [self._terms(parse) & self._attested for parse in plain]
        widest = frozenset[tuple[str, str]]().union(*support)
        return [parse for parse, terms in zip(plain, support, strict=True) if terms == widest] or plain

    @cached_property
    def _attested(self) -> frozenset[tuple[str, str]]:
        """The terms on which all the parses of some sentence agree."""
        agreed = (frozenset.intersection(*map(self._terms, parses)) for parses in self._parses)
        return frozenset[tuple[str, str]]().union(*agreed)

    def _terms(self, parse: Phrase) -> frozenset[tuple[str, str]]:
        found = set()
        for part in parts(parse):
            try:
                if isinstance(part, Thing):
                    last = part.words[-1]
                    is_kind = len(part.words) == 1 and not (last.forms.singular or last.capital or part.article)
                    found.add(("noun", f" {self.noun(last, True)}") if is_kind else ("thing", joined(part.words)))
                elif isinstance(part, Relation):
                    is_verb = part.kind in ("base", "third_person", "passive")
                    found.add(("verb" if is_verb else part.kind, self.stem(part)))
                elif isinstance(part, Nominal):
                    found.add(("noun", f"{_compound(part)} {self.noun(part.noun, part.plural)}"))
            except Refusal:  # It is raised again, with its sentence, if this parse is the one to be read.
                continue
        return frozenset(found)

    @staticmethod
    def _odd_names(parse: Phrase) -> frozenset[tuple[str, str]]:
        """The uses that need the text's support: "hard" as a name, "white" as a verb, "Spain" as an adjective."""
        odd = set()
        for part in parts(parse):
            if isinstance(part, Thing) and not part.article and not (last := part.words[-1]).capital:
                if last.forms.known and (last.forms.adverb or last.forms.adjective):
                    odd.add(("thing", joined(part.words)))
            elif isinstance(part, Relation) and part.kind == "state" and not part.head.role:
                forms = part.head.forms
                if not (forms.adjective or forms.participle_of or forms.gerund_of or forms.comparative):
                    odd.add(("state", part.head.text))
            elif isinstance(part, Relation) and part.kind == "base" and part.head.forms.adjective and not part.links:
                odd.add(("verb", part.head.text))
            elif (
                isinstance(part, Relation)
                and not part.links
                and CREATURES.intersection(part.head.forms.third_person_of)
            ):
                odd.add(("verb", part.head.forms.third_person_of[0]))
            elif isinstance(part, Nominal) and part.plural and part.noun.forms.base_verb:
                compound = _compound(part)
                if compound and part.noun.forms.plural_of[0] == part.noun.text:
                    odd.add(("noun", f"{compound} {part.noun.text}"))
        return frozenset(odd)
