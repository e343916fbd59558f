"""What predicates mean: verbs and adjectives with their objects, "is a ...", and their denials."""

from dataclasses import replace
from typing import NamedTuple

from ankyra.english import words
from ankyra.english.anaphora import Referent
from ankyra.english.errors import Refusal
from ankyra.english.formulas import both, denied
from ankyra.english.lexicon import may_be_person
from ankyra.english.lists import spelled_out
from ankyra.english.noun_meaning import Context, NounMeaning
from ankyra.english.phrases import (
    GAP,
    HAVING,
    WHERE,
    Always,
    Clause,
    Joined,
    Link,
    Negated,
    Nominal,
    NounPhrase,
    Owned,
    Predicate,
    Pronoun,
    Quantified,
    Relation,
    Same,
    Thing,
    parts,
)
from ankyra.english.survey import Survey, joined
from ankyra.english.symbols import check_relation, is_of_manner, nominal_symbols, relation_symbol
from ankyra.english.tokens import Word
from ankyra.english.vocabulary import Equation, Folded, Indefinite, Measure, Symbol, Vocabulary
from ankyra.logic.syntax import TRUE, Compare, Formula, Term, Variable, disjoin


class _Progress(NamedTuple):
    """How far a relation has been read: its arguments so far, and the words folded in for each link so far."""

    phrase: Relation
    verb: Symbol
    terms: tuple[Term, ...]
    folded: tuple[str, ...]

    @property
    def link(self) -> Link:
        return self.phrase.links[len(self.folded)]


class PredicateMeaning(NounMeaning):
    def __init__(self, survey: Survey, vocabulary: Vocabulary, earlier: list[Referent], folded: Folded) -> None:
        super().__init__(survey, vocabulary, earlier)
        self._folded = folded

    def predicate(self, phrase: Predicate, subject: Term, context: Context) -> Formula:
        match phrase:
            case Relation():
                return self._relation(phrase, subject, context)
            case Nominal():
                return self.nominal(phrase, subject, context)
            case Same(target):
                return self._same(target, subject, context)
            case Negated(body):
                if isinstance(body, Joined) and body.conjunction != "or" and not body.marked:
                    raise Refusal('"not ... and ..." may deny both or only one')
                mark = len(self.referents.mentioned)
                formula = denied(self.predicate(body, subject, context.enclosed(negated=True)))
                self.referents.close(mark)
                return formula
            case Always(body):
                if not context.asserted or context.negated:
                    raise Refusal('"always" and "never" say more than "is" and "not", so they can only be stated')
                return self.predicate(body, subject, context)
            case Joined():
                return self.connected(phrase, context, lambda item, inner: self.predicate(item, subject, inner))
            case Clause(agent, gapped):
                self.gaps.append(subject)
                formula = self.noun_phrase(
                    agent, context, None, lambda term, inner: self.predicate(gapped, term, inner)
                )
                self.gaps.pop()
                return formula

    def _same(self, target: NounPhrase, subject: Term, context: Context) -> Formula:
        if any(isinstance(part, Quantified) for part in parts(target)):
            raise Refusal('"the same as" needs a name, a pronoun or "the ..." after it')
        self.vocabulary.tells_apart = True

        def equated(other: Term, inner: Context) -> Formula:
            is_denial = inner.asserted and inner.negated
            if isinstance(subject, str) and isinstance(other, str) and not is_denial:
                self.vocabulary.equations.append(Equation(subject, other, self.vocabulary.sentence, inner.ground))
            return Compare("=", subject, other)

        return self.noun_phrase(target, context, subject, equated)

    def nominal(self, phrase: Nominal, subject: Term, context: Context, quantified: bool = False) -> Formula:
        if phrase.definite:
            return self._sole(phrase, subject, context)
        *adjectives, noun = nominal_symbols(phrase, self.survey)
        link = phrase.link
        measured = noun.name if phrase.noun.forms.known and noun.name not in words.EMPTY_NOUNS else ""
        found: list[Formula] = [self._property(adjective, subject, measured, context) for adjective in adjectives]
        has_link = link is not None and link.prepositions[0] in ("with", "without")
        is_empty = noun.name in words.EMPTY_NOUNS and (quantified or bool(adjectives or link or phrase.restriction))
        if is_empty:
            self.vocabulary.note("ranges over everything", noun.name)
            if context.asserted and not context.negated and noun.name == "person":
                found.append(self.atom(noun, (subject,), context))
        elif link is None or has_link:
            if noun.name in words.EMPTY_NOUNS and context.negated:
                self.vocabulary.note("denied", noun.name)
            found.append(self.atom(noun, (subject,), context))
        if link and has_link:
            found.append(self.predicate(_having(link), subject, context))
        elif link and is_empty:
            found.append(self.predicate(_placed(link), subject, context))
        elif link:
            found.append(self._linked_noun(noun, link, subject, context))
        if phrase.restriction:
            found.append(self.predicate(phrase.restriction, subject, context))
        return both(*found)

    def _property(self, symbol: Symbol, subject: Term, noun: str, context: Context) -> Formula:
        atom = self.atom(symbol, (subject,), context)
        self.vocabulary.measures.append(Measure(self.vocabulary.uses[-1], noun, is_of_manner(symbol.name, noun)))
        return atom

    def _sole(self, phrase: Nominal, subject: Term, context: Context) -> Formula:
        """The manager is a manager, but a manager need not be the manager."""
        name = joined((*phrase.modifiers, phrase.noun))
        self.vocabulary.note("role", name)
        self.vocabulary.note("role asked" if context.asked else "role given", name)
        formula = self.atom(Symbol(f"the_{name}", "noun", f"the {name}"), (subject,), context)
        if context.asserted and not context.negated:
            return both(formula, self.nominal(replace(phrase, definite=False), subject, context))
        return formula

    def _linked_noun(self, noun: Symbol, link: Link, subject: Term, context: Context) -> Formula:
        """A doctor in Ohio is a doctor. To ask for one, a doctor who is in Ohio will also do."""
        preposition = link.prepositions[0]
        symbol = Symbol(f"{noun.name}_{preposition}", noun.category, noun.stem, noun.extras | {preposition})
        is_fiction = any(not words.FICTIONS.isdisjoint((word.text, *word.forms.plural_of)) for word in _nouns_in(link))
        is_place = preposition in words.PLACE_PREPOSITIONS and not (context.negated or is_fiction)

        def related(target: Term, inner: Context) -> Formula:
            formula: Formula = self.atom(symbol, (subject, target), inner)
            if is_place and inner.asserted:
                return both(self.atom(noun, (subject,), inner), formula)
            if is_place and preposition in self.survey.states:
                place = self.atom(relation_symbol(_placed(link), self.survey), (subject, target), inner)
                return disjoin(formula, both(self.atom(noun, (subject,), inner), place))
            return formula

        target = spelled_out(link.target, is_subject=False) if isinstance(link.target, Joined) else link.target
        return self.noun_phrase(target, context, subject, related)

    def _relation(self, phrase: Relation, subject: Term, context: Context) -> Formula:
        if phrase.head is WHERE or (phrase.links and phrase.links[0].prepositions == ("where",)):
            phrase = self.survey.located(phrase)
        symbol = relation_symbol(phrase, self.survey)
        check_relation(phrase, symbol.stem)
        head = phrase.head
        if head.role == "without":
            return self.predicate(_having(Link(("without",), phrase.links[0].target)), subject, context)
        if phrase.kind == "passive":
            self.vocabulary.note("open object", symbol.name)
        if not phrase.links:
            may_be_name = (head.capital or not head.forms.adjective) and not head.text.endswith(words.LANGUAGE)
            if phrase.kind == "state" and may_be_name:
                self.vocabulary.note("identity", head.text)
            return self._property(symbol, subject, "", context)
        return self._objects(phrase, symbol, (subject,), (), context)

    def _objects(
        self, phrase: Relation, verb: Symbol, terms: tuple[Term, ...], folded: tuple[str, ...], context: Context
    ) -> Formula:
        """Reads the next object. It becomes an argument, or else words in the predicate's name."""
        if len(folded) == len(phrase.links):
            symbol = relation_symbol(phrase, self.survey, folded) if any(folded) else verb
            if phrase.kind == "existence":
                return self.atom(symbol, terms[1:], context) if any(folded) or self._is_named(terms[1]) else TRUE
            if phrase.kind == "passive":
                terms = terms[::-1]
            return self.atom(symbol, terms, context)
        return self._object(phrase.links[len(folded)].target, _Progress(phrase, verb, terms, folded), context)

    def _object(self, target: NounPhrase, progress: _Progress, context: Context) -> Formula:
        phrase, verb, terms, folded = progress
        if isinstance(target, Joined):
            self._check_listed(target, progress, context)
            target = spelled_out(target, is_subject=False)
            return self.connected(target, context, lambda item, inner: self._object(item, progress, inner))
        if isinstance(target, Owned) and phrase.kind != "passive":
            return self._objects(phrase, verb, terms, (*folded, self._own(target, terms[0])), context)
        target = self._counted(target, phrase)
        mark = len(self.referents.mentioned)

        def as_argument(term: Term, inner: Context) -> Formula:
            if isinstance(target, Pronoun) and target is not GAP and term in terms[1:]:
                raise Refusal(f'"{target.text}" stands for nothing in its own sentence; repeat the name')
            if phrase.head is HAVING and len(self.referents.mentioned) > mark:
                self.referents.mentioned[mark].owned = True
            return self._objects(phrase, verb, (*terms, term), (*folded, ""), inner)

        note = self.vocabulary.note
        if isinstance(target, Quantified):
            if target.count or (target.determiner == "some" and context.ground):
                self._check_countable(target, progress)
            if formula := self._without_variable(target, progress, context):
                return formula
            noun = self.survey.noun(target.nominal.noun, target.nominal.plural)
            note("members as object", f"{verb.name} {noun}")
            if (
                context.ground
                and target.determiner in ("a", "count")
                and not (phrase.head.role or verb.stem in words.HOLDING_VERBS)
            ):
                self.vocabulary.doubtful_objects.append((verb.name, noun, self.vocabulary.sentence))
        elif not isinstance(target, Thing) or joined(target.words) in self.letters:
            note("open object", verb.name)
        elif not (target.article or target.owner):
            last = target.words[-1]
            is_plural = not last.capital and not (last.forms.singular and last.forms.known)
            note("kind as object", f"{verb.name} {self.survey.noun(last, is_plural)}")
        return self.noun_phrase(target, context, terms[0], as_argument)

    def _check_countable(self, target: Quantified, progress: _Progress) -> None:
        stem, verb = progress.verb.stem, progress.phrase.head.text
        if stem in words.OPAQUE or stem in words.MEASURING_VERBS or progress.link.prepositions == ("without",):
            raise Refusal(f'the object of "{verb}" may be an amount, or need not exist')
        noun = self.survey.noun(target.nominal.noun, target.nominal.plural)
        is_doer = bool(target.among) or may_be_person(noun) or noun in words.CREATURES
        is_held = stem in words.HOLDING_VERBS or progress.link.prepositions
        if target.count and target.count.comparative and is_doer and not is_held:
            raise Refusal(f'"{verb} ... than" may count or compare; say "at least" or "at most"')

    def _own(self, target: Owned, subject: Term) -> str:
        """The words that make "pays her rent" one predicate of the payer."""
        # Names show no gender, so "her" may be anyone whom the text has named.
        is_bound = isinstance(subject, Variable) and target.owner in ("they", "it")
        others = (mention for name, mention in self.vocabulary.things.items() if name != subject)
        has_rival = not is_bound and any(mention.proper or mention.described for mention in others)
        if has_rival or self.referents.pronoun(target.owner).term != subject:
            raise Refusal("its possessive pronoun may stand for another than the subject; name the owner")
        last = target.words[-1]
        noun = self.survey.noun(last, not last.forms.singular)
        self.referents.add(Referent(f"own {noun}", noun, plural=noun != last.text, quantified=True, in_reach=False))
        return f"own_{joined(target.words)}"

    @staticmethod
    def _check_listed(target: Joined, progress: _Progress, context: Context) -> None:
        stem = progress.verb.stem
        if progress.link.prepositions == ("without",):
            raise Refusal('"without" may deny the whole list or each item')
        if target.conjunction == "and" and not target.marked and (context.negated or stem in words.COLLECTIVE):
            raise Refusal('"and" here may mean each of them or the two together')
        if (
            target.conjunction == "or"
            and stem in words.OPAQUE
            and not context.negated
            and (context.asserted or context.asked)
        ):
            raise Refusal(f'"or" after "{progress.phrase.head.text}" may leave the choice free')

    def _without_variable(self, target: Quantified, progress: _Progress, context: Context) -> Formula | None:
        """The meaning of "has a dog" or "has no insurance", if the object needs no variable of its own."""
        phrase, verb, terms, folded = progress
        determiner, nominal = target.determiner, target.nominal
        is_narrow_any = determiner == "any" and not self.any_means_every(context)
        if is_narrow_any and progress.link.prepositions == ("than",):
            raise Refusal('"than any" may mean "than every" or "than at least one"')
        if not (is_narrow_any or determiner == "a" or (determiner == "no" and not context.negated)):
            if determiner != "some" and progress.link is not phrase.links[-1]:
                raise Refusal("the phrase after the object may belong to the verb or to the noun")
            self.vocabulary.note("open object", verb.name)
            return None
        inner = context.enclosed(negated=True) if determiner == "no" else context
        stuff = Thing((*nominal.modifiers, nominal.noun))
        if determiner != "a" and self._is_stuff(nominal, stuff, phrase):
            formula = self._object(stuff, progress, inner)
        elif name := self._fold(verb, phrase, progress.link, nominal):
            formula = self._objects(phrase, verb, terms, (*folded, name), inner)
        else:
            return None
        return denied(formula) if determiner == "no" else formula

    def _is_named(self, term: Term) -> bool:
        return not isinstance(term, Variable) and term in self.vocabulary.things

    def _counted(self, target: NounPhrase, phrase: Relation) -> NounPhrase:
        """To have children is to have a child."""
        if phrase.head is HAVING and isinstance(target, Thing) and not (target.article or target.owner):
            last = target.words[-1]
            if last.forms.plural_of and not last.capital:
                singular = self.survey.noun(last, True)
                if singular != last.text and (not last.forms.singular or singular in self.survey.written):
                    return Quantified("a", Nominal(target.words[:-1], last, True))
        return target

    def _is_stuff(self, nominal: Nominal, stuff: Thing, phrase: Relation) -> bool:
        """Whether "has no insurance" denies the "has insurance" that the text says elsewhere."""
        is_plain = not (nominal.link or nominal.restriction) and self._counted(stuff, phrase) is stuff
        return is_plain and joined(stuff.words) in self.survey.bare_objects

    def _fold(self, verb: Symbol, phrase: Relation, link: Link, nominal: Nominal) -> str:
        """The words that make "has a dog" one predicate; none if the dog has to be a thing of its own."""
        properties = tuple([symbol.name for symbol in nominal_symbols(nominal, self.survey)])
        is_plain = not (nominal.link or nominal.restriction) and properties[-1] not in words.EMPTY_NOUNS
        if (verb.stem in words.OPAQUE and phrase.kind != "passive") or link.prepositions == ("without",):
            if is_plain:
                return "_".join(properties)
            if properties[-1] not in words.EMPTY_NOUNS:
                raise Refusal(f'the object of "{phrase.head.text}" need not exist, so it has to be a plain noun')
        if (verb.name, properties) in self._folded:
            return "_".join(properties)
        if properties[-1] in words.EMPTY_NOUNS:
            self.vocabulary.note("open object", verb.name)
        self.vocabulary.indefinites.append(Indefinite(verb.name, properties, is_plain and phrase.kind != "passive"))
        return ""


def _nouns_in(link: Link) -> list[Word]:
    found = (part for part in parts(link) if isinstance(part, Thing | Nominal))
    return [part.words[-1] if isinstance(part, Thing) else part.noun for part in found]


def _having(link: Link) -> Predicate:
    """A patient with a fever has a fever."""
    target = link.target
    if target is GAP or (isinstance(target, Thing) and (target.article or target.words[-1].capital)):
        raise Refusal(f'"{link.prepositions[0]}" may mean having or being together')
    having = Relation("base", HAVING, links=(replace(link, prepositions=()),))
    return having if link.prepositions == ("with",) else Negated(having)


def _placed(link: Link) -> Relation:
    preposition = link.prepositions[0]
    return Relation("state", Word(preposition, preposition), links=(replace(link, prepositions=()),))
