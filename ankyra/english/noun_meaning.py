"""What noun phrases mean. Each takes the rest of its clause as a function, so that a quantifier can enclose it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from ankyra.english import words
from ankyra.english.anaphora import Referent, Referents
from ankyra.english.errors import Refusal
from ankyra.english.formulas import both, denied, rule, some
from ankyra.english.lexicon import may_be_person
from ankyra.english.phrases import (
    AT_LEAST_ONE,
    GAP,
    UNSPOKEN_NOUNS,
    Joined,
    Nominal,
    NounPhrase,
    Owned,
    Predicate,
    Pronoun,
    Quantified,
    Thing,
)
from ankyra.english.survey import Survey, joined
from ankyra.english.symbols import nominal_symbols
from ankyra.english.vocabulary import Mention, Symbol, Use, Vocabulary
from ankyra.logic.syntax import TRUE, Atom, Binder, Counted, Exists, Formula, Term, Variable, Xor, disjoin

_MAX_ATOMS = 500


class Context(NamedTuple):
    """Where a phrase stands.

    `lifted` collects the variables of a rule's condition, which hold for the whole rule; `ground` marks a plain fact.
    """

    asserted: bool = False
    negated: bool = False
    lifted: list[Variable] | None = None
    ground: bool = False
    asked: bool = False

    def enclosed(self, negated: bool = False) -> "Context":
        if negated and self.negated:
            raise Refusal("one denial stands inside another")
        return Context(self.asserted, self.negated or negated, None, False, self.asked)


Rest: TypeAlias = Callable[[Term, Context], Formula]


class NounMeaning(ABC):
    def __init__(self, survey: Survey, vocabulary: Vocabulary, earlier: list[Referent]) -> None:
        self.survey, self.vocabulary = survey, vocabulary
        self.referents = Referents(earlier)
        self.letters: dict[str, Variable] = {}
        self.gaps: list[Term] = []
        # Subjects that are general only if a pronoun picks them up.
        self.generics: list[Referent] = []
        self.is_claim = False
        self._variables = 0
        self._first_use = len(vocabulary.uses)

    @abstractmethod
    def predicate(self, phrase: Predicate, subject: Term, context: Context) -> Formula: ...

    def variable(self) -> Variable:
        self._variables += 1
        return Variable(f"?{'xyz'[self._variables - 1]}" if self._variables <= 3 else f"?x{self._variables}")

    def atom(self, symbol: Symbol, arguments: tuple[Term, ...], context: Context) -> Atom:
        uses = self.vocabulary.uses
        if len(uses) - self._first_use > _MAX_ATOMS:
            raise Refusal("it says too many things at once")
        atom = Atom(symbol.name, arguments)
        uses.append(Use(symbol, atom, self.vocabulary.sentence, context.asserted, context.negated))
        return atom

    def connected(self, phrase: Joined, context: Context, meaning: Callable[[Any, Context], Formula]) -> Formula:
        if phrase.conjunction == "and":
            return both(*[meaning(item, context) for item in phrase.items])
        if phrase.exclusive and context.negated:
            raise Refusal('a denial may or may not cover the "not both"')
        if phrase.exclusive:
            return Xor(*[self.both_ways(context, partial(meaning, item)) for item in phrase.items])
        found = []
        for item in phrase.items:
            mark = len(self.referents.mentioned)
            found.append(meaning(item, context.enclosed(negated=phrase.conjunction == "nor")))
            self.referents.close(mark)
        return disjoin(*found) if phrase.conjunction == "or" else denied(disjoin(*found))

    def both_ways(self, context: Context, meaning: Callable[[Context], Formula]) -> Formula:
        """What is counted is both stated and tested, so it must read the same as a condition."""
        mark, variables = len(self.referents.mentioned), self._variables
        tested = meaning(Context())
        del self.referents.mentioned[mark:]
        self._variables = variables
        if meaning(context.enclosed()) != tested:
            raise Refusal("a phrase in it says more when stated than when tested; give that a sentence of its own")
        self.referents.close(mark)
        return tested

    def _so_many(self, phrase: Quantified, count: words.Count, context: Context, rest: Rest) -> Formula:
        nominal = phrase.nominal
        noun = self.survey.noun(nominal.noun, nominal.plural)
        if noun in words.UNITS:
            raise Refusal(f'"{nominal.noun.text}" may measure an amount, and the grammar only counts things')
        if context.negated and not count.comparative:
            raise Refusal("a denial may or may not cover the number")
        variable, names = self.variable(), tuple([str(self.thing(name, False)) for name in phrase.among])

        def counted(inner: Context) -> Formula:
            _, restriction = self.introduce(nominal, variable, inner._replace(negated=False), counted=True)
            return both(restriction, rest(variable, inner))

        if (body := self.both_ways(context, counted)) is TRUE:
            raise Refusal(f'"{noun}" ranges over everything here, so it cannot be counted')
        if names:
            self.vocabulary.counted_among.append((names, self.vocabulary.sentence))
        elif count[:2] != (">=", 1):
            self.vocabulary.tells_apart = True
        binders = (Binder(variable, names or None),)
        return Exists(binders, body) if count[:2] == (">=", 1) else Counted(*count[:2], binders, body)

    def noun_phrase(self, phrase: NounPhrase, context: Context, subject: Term | None, rest: Rest) -> Formula:
        """`subject` is that of the clause, if this phrase is an object in it."""
        match phrase:
            case Thing():
                return rest(self.thing(phrase, subject is None), context)
            case Quantified(count=words.Count() as count):
                return self._so_many(phrase, count, context, rest)
            case Quantified():
                return self.quantified(phrase, context, subject is None, rest)
            case Joined(conjunction, _, marked):
                if conjunction == "and" and context.negated and not marked:
                    raise Refusal('"and" under a denial may deny both or only one')
                return self.connected(phrase, context, lambda item, inner: self.noun_phrase(item, inner, subject, rest))
            case Owned():
                raise Refusal("a possessive pronoun can only stand in the object of its owner's verb; name the owner")
            case Pronoun(text):
                if phrase is GAP:
                    return rest(self.gaps[-1], context)
                if text in words.REFLEXIVES and subject is not None:
                    return rest(subject, context)
                return rest(self.referents.pronoun(text, subject).term, context)

    def thing(self, phrase: Thing, is_subject: bool) -> Term:
        *modifiers, last = phrase.words
        name = joined(phrase.words)
        if name in self.letters and not phrase.article:
            return self.letters[name]
        plural = bool(last.forms.plural_of) and not last.forms.singular and not last.capital
        noun = self.survey.noun(last, plural) if phrase.article or plural else ""
        if phrase.article and not phrase.owner:
            if known := self.referents.described(noun, frozenset([word.text for word in modifiers])):
                return known.term
            if self._names_a_variable(noun) and name not in self.survey.named_outside_rules:
                raise Refusal(f'"the {last.text}" may mean whoever meets the condition; use a pronoun')
            if phrase.article == "that":
                raise Refusal(f'"that {last.text}" stands for nothing in its own sentence')
            if holder := self.survey.holder(name):
                return self.thing(holder, is_subject)
        opening = phrase.words[0].text
        is_place_in_text = last.text in words.PARTS_OF_A_TEXT and opening in words.ORDINALS
        if is_place_in_text or last.text in words.ABOUT_THE_TEXT or opening in words.ABOUT_THE_TEXT:
            raise Refusal("it may speak of the text itself")
        owner = self.thing(phrase.owner, False) if phrase.owner else None
        if isinstance(owner, Variable):
            raise Refusal(f'there may be no "{last.text}" of it, or several; say "has a" or "is a ... of"')
        name = f"{name}_of_{owner}" if owner else name
        self._mention(name, phrase, plural, owner, is_subject)
        self.referents.add(Referent(name, noun, plural=plural, stuff=not (phrase.article or last.capital)))
        return name

    def _names_a_variable(self, noun: str) -> bool:
        """As "the owner" may after "if someone owns", or after "if someone is an owner"."""
        for symbol, atom, *_ in self.vocabulary.uses[self._first_use :]:
            if atom.arguments and isinstance(atom.arguments[0], Variable):
                is_doer = symbol.category == "verb" and noun.startswith(symbol.stem[:-1]) and may_be_person(noun)
                if is_doer or (symbol.stem == noun and symbol.category in ("noun", "either")):
                    return True
        return False

    def _mention(self, name: str, phrase: Thing, plural: bool, owner: Term | None, is_subject: bool) -> None:
        vocabulary = self.vocabulary
        vocabulary.note("with the" if phrase.article else "bare", name)
        vocabulary.mentions[name].add(vocabulary.sentence)
        if name in vocabulary.things:
            return
        last = phrase.words[-1]
        nature: list[Use] = []
        # A bare singular subject may be generic too: "Man is mortal".
        if phrase.article or (is_subject and last.forms.known and not last.capital):
            symbols = nominal_symbols(Nominal(phrase.words[:-1], last, plural), self.survey)
            said: list[tuple[Symbol, tuple[Term, ...]]] = [(symbol, (name,)) for symbol in symbols]
            if owner:
                said.append((symbols[-1]._replace(name=f"{symbols[-1].name}_of"), (name, owner)))
            nature = [Use(symbol, Atom(symbol.name, terms), vocabulary.sentence, True, False) for symbol, terms in said]
        spelled = () if owner else tuple([word.text for word in phrase.words])
        proper = not phrase.article and (last.capital or not last.forms.known)
        vocabulary.things[name] = Mention(vocabulary.sentence, bool(phrase.article), spelled, tuple(nature), proper)

    def introduce(
        self, nominal: Nominal, term: Term, context: Context, counted: bool = False
    ) -> tuple[Referent, Formula]:
        """A quantifier's variable, and what its noun says of it."""
        noun = self.survey.noun(nominal.noun, nominal.plural)
        modifiers = frozenset([word.text for word in nominal.modifiers])
        unspoken = nominal.noun is UNSPOKEN_NOUNS.get(noun)
        referent = Referent(term, noun, modifiers, nominal.plural, quantified=True, noun_unspoken=unspoken)
        self.referents.add(referent)
        if counted and noun == "person":
            # To count people is not to state that anything is a person.
            self.vocabulary.note("ranges over everything", noun)
            nominal = replace(nominal, noun=UNSPOKEN_NOUNS["thing"], plural=False)
        return referent, self.nominal(nominal, term, context, quantified=True)

    @abstractmethod
    def nominal(self, phrase: Nominal, subject: Term, context: Context, quantified: bool = False) -> Formula: ...

    def any_means_every(self, context: Context) -> bool:
        return not context.negated and (context.asserted or (context.asked and self.is_claim))

    def quantified(self, phrase: Quantified, context: Context, is_subject: bool, rest: Rest) -> Formula:
        determiner, nominal = phrase.determiner, phrase.nominal
        in_condition = not (context.asserted or context.asked)
        if determiner in ("all", "every", "no", "some") and context.negated:
            raise Refusal(f'"{determiner}" under a denial can be read in two ways')
        if not determiner and (not is_subject or (in_condition and context.lifted is None)):
            raise Refusal(f'"{nominal.noun.text}" may mean all of them or some; say "every" or "a"')
        is_bare = not (nominal.modifiers or nominal.link or nominal.restriction)
        if determiner == "some" and context.ground and (is_bare or not is_subject):
            return self._so_many(phrase, AT_LEAST_ONE, context, rest)
        if determiner == "some" and context.asserted:
            raise Refusal('it does not say who or what; for a rule, say "everyone" or "everything"')
        if determiner == "a" and is_subject and not in_condition:
            raise Refusal(f'"a {nominal.noun.text}" as a subject may mean one or all; say "every" or "the"')
        mark = len(self.referents.mentioned)
        free_choice = determiner == "any" and self.any_means_every(context)
        if determiner == "any" and context.asked and is_subject and nominal.restriction and not free_choice:
            raise Refusal('"any" may mean "every" or "at least one"')
        if determiner in ("all", "every", "no") or free_choice or not (determiner or in_condition):
            variables = [self.variable()]
            _, restriction = self.introduce(nominal, variables[0], Context(lifted=variables))
            body = rest(variables[0], context.enclosed(negated=determiner == "no"))
            self.referents.close(mark)
            if determiner == "no":
                return denied(some(variables, both(restriction, body)))
            return rule(variables, restriction, body)
        term: Term
        if context.ground:
            term = self.vocabulary.witness(self.survey.noun(nominal.noun, nominal.plural))
        else:
            term = self.variable()
        if context.lifted is not None and isinstance(term, Variable):
            context.lifted.append(term)
        # Under a denial the noun is a condition: "has no dog" says that whatever is a dog is not had.
        referent, restriction = self.introduce(nominal, term, Context() if context.negated else context)
        if not determiner:
            self.generics.append(referent)
        formula = both(restriction, rest(term, context))
        if context.lifted is not None or not isinstance(term, Variable):
            return formula
        self.referents.close(mark)
        return some([term], formula)
