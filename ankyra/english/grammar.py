"""The grammar of predicates and sentences. It finds every parse and prefers none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from ankyra.english import words
from ankyra.english.chart import Parses, rule
from ankyra.english.errors import Refusal
from ankyra.english.noun_grammar import NounGrammar, agrees, is_adverb
from ankyra.english.phrases import (
    AT_LEAST_ONE,
    GAP,
    HAVING,
    THERE,
    Always,
    Clause,
    Conditional,
    Joined,
    Link,
    Negated,
    Nominal,
    Only,
    Phrase,
    Predicate,
    Quantified,
    Relation,
    Same,
)

BE, DO, HAVE = ("is", "are"), ("does", "do"), ("has", "have")


class Grammar(NounGrammar):
    def sentence(self) -> Parses[Phrase]:
        if self.roles[0] == "if":
            for condition, end in self.clauses(1):
                for conclusion, stop in self._closing_clauses(self.after(self.after(end, ","), "then")):
                    yield Conditional(condition, conclusion, True), stop
        if self.roles[0] == "only":
            for names, start in self.names(1):
                yield from ((Only(names, predicate), end) for predicate, end in self.predicates(start, len(names) > 1))
        for conclusion, end in self.clauses(0):
            yield conclusion, end
            if self.roles[start := self.after(end, ",")] == "if":
                for condition, stop in self._closing_clauses(start + 1):
                    yield Conditional(condition, conclusion, False), stop
            for link in (["only", "if"], ["if", "and", "only", "if"]):
                if self.roles[start : start + len(link)] == link:
                    for needed, stop in self._closing_clauses(start + len(link)):
                        yield Conditional(needed, conclusion, False, "both" if link[0] == "if" else "only"), stop

    def _closing_clauses(self, at: int) -> Parses[Phrase]:
        for phrase, end in self.clauses(at):
            if end == self.length and isinstance(phrase, Joined) and len(phrase.items) == 2:
                commas = (stop for first, stop in self.clause(at) if first is phrase.items[0])
                if any(self.roles[stop] == "," for stop in commas):
                    raise Refusal('the "if" may or may not cover what follows the comma')
            yield phrase, end

    @rule
    def clauses(self, at: int) -> Parses[Phrase]:
        yield from self.listed(self.clause, at)
        if self.roles[at] in ("both", "either", "neither"):
            yield from self.clause(at)

    @rule
    def clause(self, at: int) -> Parses[Clause]:
        if self.roles[at] == "there" and self.roles[at + 1] in BE:
            yield from self._existence(at + 2)
        if self.roles[at] == "not":
            yield from self._not_every(at + 1)
        for subject, start in self.subject(at):
            for plural in (False, True):
                if agrees(subject, plural):
                    for predicate, end in self.predicates(start, plural):
                        yield Clause(subject, predicate), end

    def _not_every(self, at: int) -> Parses[Clause]:
        """ "Not every bird flies" is "at least one bird does not fly"."""
        for clause, end in self.clause(at):
            if isinstance(subject := clause.subject, Quantified) and subject.determiner in ("all", "every"):
                yield Clause(replace(subject, determiner="count", count=AT_LEAST_ONE), Negated(clause.predicate)), end

    def _existence(self, at: int) -> Parses[Clause]:
        for target, end in self.target(at):
            yield Clause(THERE, Relation("existence", HAVING, links=(Link((), target),))), end

    def restrictions(self, at: int, plural: bool) -> list[tuple[Predicate, int]]:
        if self.roles[at] not in words.RELATIVES:
            return list(self._passives(at))
        return self.listed(self.relative, at, plural)

    @rule
    def relative(self, at: int, plural: bool) -> Parses[Predicate]:
        if self.roles[at] not in words.RELATIVES:
            return
        yield from self.predicates(at + 1, plural)
        first = self.words[at + 1]
        # "Who needs help" has a verb after "who", and not a subject called "needs".
        if not first.capital and (first.forms.base_verb if plural else first.forms.third_person_of):
            return
        for subject, start in self.subject(at + 1):
            for several in (False, True):
                if agrees(subject, several):
                    verbs = self._verbs(start, "base" if several else "third_person")
                    yield from ((Clause(subject, gapped), end) for gapped, end in self._gap(verbs))

    def _gap(self, heads: Parses[Relation]) -> Parses[Relation]:
        for relation, start in heads:
            prepositions, end = self._prepositions(start)
            if prepositions or relation.kind != "state":
                yield replace(relation, links=(Link(prepositions, GAP),)), end

    @rule
    def predicates(self, at: int, plural: bool) -> Parses[Predicate]:
        yield from self.listed(self.predicate, at, plural)

    @rule
    def predicate(self, at: int, plural: bool) -> Parses[Predicate]:
        at = self.after(at, "also")
        role = self.roles[at]
        if role in ("always", "never"):
            yield from _lasting(role, self.listed(self.verb_phrase, at + 1, "base" if plural else "third_person"))
        elif role in (BE[plural], HAVE[plural]) or (role == DO[plural] and self.roles[at + 1] == "not"):
            yield from self._after_auxiliary(role, at + 1)
        elif role == "'s" and not plural:
            yield from self._after_auxiliary("is", at + 1)
        if not role or role == HAVE[plural]:
            yield from self.verb_phrase(at, "base" if plural else "third_person")

    def _after_auxiliary(self, auxiliary: str, at: int) -> Parses[Predicate]:
        at = self.after(at, "also")
        if auxiliary in BE:
            yield from self.listed(self.complement, at, auxiliary == "are")
            return
        negated = self.roles[at] == "not"
        for body, end in self.listed(self.verb_phrase, at + negated, "base" if auxiliary in DO else "perfect"):
            yield Negated(body) if negated else body, end

    @rule
    def verb_phrase(self, at: int, kind: Literal["base", "third_person", "perfect"]) -> Parses[Relation]:
        for verb, start in self._verbs(at, kind):
            for relation, end in self._completed(verb, start, direct=True):
                if relation.links or relation.head is not HAVING:
                    yield relation, end

    def _verbs(self, at: int, kind: Literal["base", "third_person", "perfect"]) -> Parses[Relation]:
        word = self.words[at]
        forms = word.forms
        if word.role == {"base": "have", "third_person": "has"}.get(kind):
            yield Relation("base", HAVING), at + 1
        elif not word.capital and (
            forms.base_verb if kind == "base" else forms.participle_of if kind == "perfect" else forms.third_person_of
        ):
            yield Relation(kind, word), at + 1

    def _completed(self, relation: Relation, at: int, direct: bool) -> Parses[Relation]:
        """The head alone, and with a direct object, an adverb or a particle, and then prepositional objects."""
        found = [(relation, at)]
        if self.roles[at] == "end":
            yield relation, at
            return
        kind, head, before = relation.kind, relation.head, relation.before
        word = self.words[at]
        describes = (word.forms.adverb or word.forms.adjective) and not word.capital and head is not HAVING
        if word.role in words.PARTICLES and self.roles[at + 1] not in words.PREPOSITIONS:
            yield Relation(kind, head, before, (word,)), at + 1
        elif describes and (direct or (word.forms.known and word.forms.adverb)):
            found.append((Relation(kind, head, before, (word,)), at + 1))
        if direct:
            for target, end in self.target(at):
                links = (Link((), target),)
                found.append((Relation(kind, head, before, (), links), end))
                if head.text.removesuffix("s") in words.GIVING_VERBS and (
                    self.roles[end] or self.words[end - 1].capital
                ):
                    for gift, stop in self.target(end):
                        yield Relation(kind, head, before, (), (Link((), gift), Link(("to",), target))), stop
                if self.words[end].forms.adverb and self.words[end].forms.known and not self.words[end].capital:
                    found.append((Relation(kind, head, before, (self.words[end],), links), end + 1))
        for shorter, end in found:
            yield shorter, end
            prepositions, start = self._prepositions(end)
            if prepositions and len(shorter.links) < 3 and not (shorter.links and prepositions == ("of",)):
                for target, stop in self.target(start):
                    found.append((replace(shorter, links=(*shorter.links, Link(prepositions, target))), stop))

    def _prepositions(self, at: int) -> tuple[tuple[str, ...], int]:
        end = at
        while end < at + 2 and (self.roles[end] in words.PREPOSITIONS or self.roles[end] == "than"):
            end += 1
        return tuple(self.roles[at:end]), end

    @rule
    def complement(self, at: int, plural: bool) -> Parses[Predicate]:
        """What follows "is" or "are"."""
        role = self.roles[at]
        if role == "not" and self.roles[at + 1] != "not":
            for body, end in self.listed(self.complement, at + 1, plural):
                if not (isinstance(body, Joined) and any(isinstance(item, Negated) for item in body.items)):
                    yield Negated(body), end
        elif role in ("always", "never"):
            yield from _lasting(role, self.listed(self.complement, at + 1, plural))
        elif role in ("same as", "other than"):
            for target, end in self.target(at + 1):
                yield Same(target) if role == "same as" else Negated(Same(target)), end
        elif role in ("a", "an"):
            yield from self.nominal(at + 1, False, True)
        elif role in words.PREPOSITIONS:
            place = Relation("state", self.words[at])
            if role in words.PARTICLES:
                yield place, at + 1
            prepositions, start = self._prepositions(at + 1)
            yield from (
                (replace(place, links=(Link(prepositions, target),)), end) for target, end in self.target(start)
            )
        else:
            yield from self._roles(at, plural)
            yield from self._passives(at)
            nominals = self.nominal(at, True, True) if plural and not role else []
            yield from nominals
            for state, start in self._states(at):
                is_plural = bool(state.head.forms.plural_of) and state.head.forms.plural_of != (state.head.text,)
                if not nominals or state.head.forms.adjective or not is_plural or state.before:
                    found = self._completed(state, start, direct=bool(state.head.forms.gerund_of))
                    yield from (parse for parse in found if _is_complete(parse[0]))

    def _states(self, at: int) -> Parses[Relation]:
        first, second = self.words[at : at + 2]
        forms = first.forms
        # Any base form will do, since the tables list "complete" and its like only as verbs.
        is_base = forms.adjective or forms.singular or forms.base_verb
        if is_base or forms.comparative or forms.participle_of or forms.gerund_of:
            yield Relation("state", first), at + 1
        qualifies = is_adverb(first) or first.role in ("more", "less") or first.text == "well"
        if qualifies and (second.forms.adjective or second.forms.participle_of or not second.forms.known):
            yield Relation("state", second, (first,)), at + 2

    def _passives(self, at: int) -> Parses[Predicate]:
        if self.words[at].forms.participle_of and self.roles[at + 1] == "by":
            for agent, end in self.target(at + 2):
                yield Relation("passive", self.words[at], links=(Link((), agent),)), end

    def _roles(self, at: int, plural: bool) -> Iterator[tuple[Nominal, int]]:
        """Both "the parent of Ben" and "Ben's parent" are "a parent of Ben"."""
        if self.roles[at] == "the":
            for nominal, end in self.nominal(at + 1, plural, True):
                if nominal.link and nominal.link.prepositions == ("of",):
                    yield nominal, end
                elif not (plural or nominal.link or nominal.restriction or nominal.noun.capital):
                    yield replace(nominal, definite=True), end
        if "'s" in self.roles:
            for owner, start in self.thing(at):
                if self.roles[start] == "'s":
                    for nominal, end in self.nominal(start + 1, plural, False):
                        if not nominal.link:
                            yield replace(nominal, link=Link(("of",), owner)), end


def _lasting(adverb: str, found: Iterable[tuple[Predicate, int]]) -> Parses[Predicate]:
    return ((Always(Negated(body) if adverb == "never" else body), end) for body, end in found)


def _is_complete(state: Relation) -> bool:
    """A comparative needs its "than", and a participle with "by" is a passive."""
    first = state.links[0].prepositions if state.links else ()
    forms = state.head.forms
    if forms.participle_of and first == ("by",) and not state.before:
        return False
    compares = bool(state.before and state.before[0].role) or (forms.comparative and not forms.singular)
    if compares:
        return any(link.prepositions == ("than",) for link in state.links)
    return first != ("than",) or forms.comparative or state.head.text.endswith("er")
