"""What whole sentences and questions mean."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ankyra.english import words
from ankyra.english.anaphora import Referent, Referents
from ankyra.english.errors import Refusal
from ankyra.english.formulas import both, denied, rule
from ankyra.english.lists import spelled_out
from ankyra.english.noun_meaning import Context
from ankyra.english.phrases import (
    GAP,
    THERE,
    Always,
    Asking,
    Clause,
    Conditional,
    Joined,
    Negated,
    Nominal,
    Only,
    Owned,
    Phrase,
    Predicate,
    Pronoun,
    Quantified,
    Relation,
    Thing,
    YesNo,
    parts,
)
from ankyra.english.predicate_meaning import PredicateMeaning
from ankyra.english.subjects import check_subject, has_denial, is_collective, leaves
from ankyra.english.survey import joined
from ankyra.english.vocabulary import Symbol
from ankyra.logic.syntax import TRUE, Compare, Formula, Variable, disjoin
from ankyra.logic.walk import substitute

_LETTERS = frozenset("xyz")


class SentenceMeaning(PredicateMeaning):
    """Reads one parse of one sentence."""

    def sentence(self, phrase: Phrase, asked: bool) -> Formula:
        context = Context(asserted=not asked, ground=not asked, asked=asked)
        self.is_claim = asked and not isinstance(phrase, Asking | YesNo)
        if isinstance(phrase, Asking):
            formula = self._asking(phrase, context)
        elif isinstance(phrase, YesNo):
            formula = self._clause(phrase.clause, context)
        elif isinstance(phrase, Only):
            formula = self._only_named(phrase, context)
        elif isinstance(phrase, Conditional):
            formula = both(
                self._conditional(phrase, context.enclosed()) if phrase.direction != "only" else TRUE,
                self._only_if(phrase, context.enclosed()) if phrase.direction != "if" else TRUE,
            )
        elif (
            isinstance(phrase, Clause)
            and isinstance(phrase.subject, Quantified)
            and phrase.subject.determiner == "only"
        ):
            formula = self._only(phrase.subject.nominal, phrase.predicate, context)
        else:
            formula = self._clauses(phrase, context)
        for referent in self.generics:
            if not referent.picked_up:
                raise Refusal('its subject may mean all or only some; say "every", or pick it up with a pronoun')
        for referent in self.referents.mentioned:
            if referent.picked_up and referent.quantified:
                self.vocabulary.note("picked up", referent.noun)
        return formula

    def _asking(self, phrase: Asking, context: Context) -> Formula:
        variable = self.variable()
        _, restriction = self.introduce(phrase.nominal, variable, context)
        clause = phrase.clause
        return both(
            restriction, self.predicate(clause.predicate if clause.subject is GAP else clause, variable, context)
        )

    def _conditional(self, phrase: Conditional, context: Context) -> Formula:
        variables = self._letter_variables(phrase)
        in_condition = Context(lifted=variables)
        clause = phrase.conclusion
        if phrase.condition_first:
            condition = self._clauses(phrase.condition, in_condition)
            return rule(variables, condition, self._clauses(clause, context))
        if not isinstance(clause, Clause) or _joins_verbs(clause.predicate):
            raise Refusal('the "if" may cover all that comes before it or only the last part; put it first')
        self._check_is_condition(clause.predicate)
        subject = clause.subject
        if isinstance(subject, Quantified) and subject.count:
            raise Refusal('the "if" may hold of each one counted or of the whole; put it first')
        if not isinstance(subject, Quantified) or subject.determiner == "a":
            conclusion = self._clause(clause, context)
            return rule(variables, self._clauses(phrase.condition, in_condition), conclusion)
        # In "everyone passes if they study", the subject reaches over the condition.
        check_subject(subject, clause.predicate, context, self.survey)
        variables.append(self.variable())
        variable, is_denial = variables[-1], subject.determiner == "no"
        referent, restriction = self.introduce(subject.nominal, variable, in_condition)
        if subject.determiner == "some":
            self.generics.append(referent)
        conclusion = self.predicate(clause.predicate, variable, context.enclosed(negated=is_denial))
        condition = both(restriction, self._clauses(phrase.condition, in_condition))
        return rule(variables, condition, denied(conclusion) if is_denial else conclusion)

    def _only_if(self, phrase: Conditional, context: Context) -> Formula:
        """ "A only if B" is "if A then B"."""
        clause = phrase.conclusion
        if not isinstance(clause, Clause) or _joins_verbs(clause.predicate) or isinstance(clause.subject, Joined):
            raise Refusal('the "only if" may cover all that comes before it or only the last part')
        if (
            isinstance(clause.subject, Quantified)
            and phrase.direction == "both"
            and clause.subject.determiner == "every"
        ):
            clause = replace(clause, subject=replace(clause.subject, determiner="any"))
        if isinstance(clause.subject, Quantified) and clause.subject.determiner not in ("", "some", "any"):
            raise Refusal('before "only if", say "someone", a plural or a name')
        if has_denial(clause.predicate):
            raise Refusal('"not" may or may not cover the "only if"')
        self._check_is_condition(clause.predicate)
        self.referents = Referents(self.referents.earlier)
        return self._conditional(Conditional(clause, phrase.condition, True), context)

    def _only(self, nominal: Nominal, predicate: Predicate, context: Context) -> Formula:
        """ "Only members vote" is "whoever votes is a member"."""
        noun = self.survey.noun(nominal.noun, plural=True)
        narrowings = len(nominal.modifiers) + bool(nominal.link) + bool(nominal.restriction)
        # "Only adult members vote" may be silent on those who are not members; and there are only children.
        if narrowings > (noun in words.EMPTY_NOUNS) or noun == "child" or isinstance(predicate, Joined):
            raise Refusal('it is not clear which words "only" covers; say "everyone who ... is ..."')
        variables = [self.variable()]
        self.referents.add(Referent(variables[0], noun, plural=True, quantified=True))
        condition = self.predicate(predicate, variables[0], Context(lifted=variables))
        return rule(variables, condition, self.nominal(nominal, variables[0], context.enclosed()))

    def _only_named(self, phrase: Only, context: Context) -> Formula:
        """ "Only Ann votes" is "Ann votes, and whoever votes is Ann"."""
        if isinstance(phrase.predicate, Joined) and phrase.predicate.conjunction == "and":
            raise Refusal('"only" may cover the whole sentence or its first part; use a sentence of its own')
        if phrase.names[1:]:
            check_subject(Joined("and", phrase.names), phrase.predicate, context, self.survey)
        if any(isinstance(part, Pronoun | Owned) for part in parts(phrase)):
            raise Refusal('after "only", a pronoun may stand for the one named or for anyone')
        self.vocabulary.tells_apart = True
        names, variable = [self.thing(name, True) for name in phrase.names], self.variable()
        said = self.both_ways(context, partial(self.predicate, phrase.predicate, variable))
        others = rule([variable], said, disjoin(*(Compare("=", variable, name) for name in names)))
        return both(*(substitute(said, {variable.name: name}) for name in names), others)

    def _check_is_condition(self, predicate: Predicate) -> None:
        *_, last = leaves(predicate)
        if isinstance(last, Relation):
            stem = self.survey.stem(last)
            if stem in words.INQUIRING or (stem in words.REPORTING_VERBS and not last.links):
                raise Refusal(f'after "{last.head.text}", "if" may mean "whether"; put the condition first')

    def _letter_variables(self, phrase: Conditional) -> list[Variable]:
        """X, Y and Z are variables where a rule repeats one, unless a fact or the question uses it as a name."""
        if _LETTERS.isdisjoint(self.survey.written):
            return []
        in_condition, in_conclusion = list(self._letters(phrase.condition)), list(self._letters(phrase.conclusion))
        if in_condition and len({*in_condition, *in_conclusion}) < len(in_condition + in_conclusion):
            if not set(in_conclusion) <= set(in_condition):
                raise Refusal("a letter in its conclusion is not in its condition")
            self.letters = {letter: self.variable() for letter in sorted(set(in_condition))}
        return list(self.letters.values())

    def _letters(self, phrase: Phrase) -> Iterator[str]:
        names = (joined(part.words) for part in parts(phrase) if isinstance(part, Thing) and not part.article)
        return (name for name in names if name in _LETTERS and name not in self.survey.named_outside_rules)

    def _clauses(self, phrase: Phrase, context: Context) -> Formula:
        if isinstance(phrase, Joined):
            return self.connected(phrase, context, self._clause)
        assert isinstance(phrase, Clause)
        return self._clause(phrase, context)

    def _clause(self, clause: Clause, context: Context) -> Formula:
        subject, predicate = clause.subject, clause.predicate
        if isinstance(subject, Joined):
            subject = spelled_out(subject, is_subject=True)
        if subject is THERE:
            if not context.asserted:
                self.vocabulary.asks_what_exists = True
            return self.predicate(predicate, "", context)
        if isinstance(subject, Pronoun):
            if subject.text == "it" and self._is_weather(predicate, context):
                return self._weather(predicate, context)
            referent = self.referents.pronoun(subject.text)
            if subject.text == "they" and not referent.plural:
                self._check_singular_they(predicate)
            return self.predicate(predicate, referent.term, context)
        check_subject(subject, predicate, context, self.survey)
        if isinstance(subject, Thing) and subject.article and context.ground:
            _check_is_no_retraction(predicate)
        return self.noun_phrase(subject, context, None, lambda term, inner: self.predicate(predicate, term, inner))

    def _check_singular_they(self, predicate: Predicate) -> None:
        if len(self.referents.mentioned) == 1:
            return
        for leaf in leaves(predicate):
            is_plural = isinstance(leaf, Nominal) and leaf.plural
            if is_plural or is_collective(leaf, self.survey):
                raise Refusal('"they" may mean one of them or both together')

    def _is_weather(self, predicate: Predicate, context: Context) -> bool:
        said = [self._weather_word(leaf) for leaf in leaves(predicate)]
        if not all(said):
            return False
        if words.WEATHER_VERBS.intersection(said):
            return True
        note = self.vocabulary.note
        candidates = self.referents.candidates("it")
        is_bound = any(candidate.quantified and candidate.in_reach for candidate in candidates)
        if candidates and not is_bound and words.WEATHER_OR_THING.issuperset(said):
            raise Refusal(f'"it is {said[0]}" may speak of the weather or of a thing; repeat the name')
        if is_bound and words.TIMES.isdisjoint(said):
            for word in said:
                note("said of a pronoun", word)
            return False
        for word in said:
            note("said of the weather", word)
            if not (context.asserted or context.asked):
                note("weather in a condition", word)
            elif word in words.WEATHER_OR_THING and any(other.fits("it") for other in self.referents.earlier):
                note("weather after a thing", word)
        return True

    def _weather_word(self, leaf: Predicate) -> str:
        if not isinstance(leaf, Relation) or leaf.links or leaf.before or leaf.after or leaf.kind == "perfect":
            return ""
        text = leaf.head.text
        if leaf.kind == "state" and (text in words.WEATHER or text in words.WEATHER_OR_THING):
            return text
        stem = self.survey.stem(leaf)
        return stem if stem in words.WEATHER_VERBS and (leaf.kind != "state" or leaf.head.forms.gerund_of) else ""

    def _weather(self, predicate: Predicate, context: Context) -> Formula:
        if isinstance(predicate, Joined):
            return self.connected(predicate, context, self._weather)
        if isinstance(predicate, Always):
            raise Refusal('the weather is read as it is now, so not with "always" or "never"')
        if isinstance(predicate, Negated):
            return denied(self._weather(predicate.body, context.enclosed(negated=True)))
        word = self._weather_word(predicate)
        name = f"{word.removesuffix('e')}ing" if word in words.WEATHER_VERBS else word
        return self.atom(Symbol(name, "either", f"it {word}"), (), context)


def _check_is_no_retraction(predicate: Predicate) -> None:
    """ "The story is untrue" may take back the sentences before it."""
    for leaf in leaves(predicate):
        word = leaf.noun if isinstance(leaf, Nominal) else leaf.head if isinstance(leaf, Relation) else None
        is_state = isinstance(leaf, Nominal) or (isinstance(leaf, Relation) and leaf.kind == "state")
        if word and is_state and word.text in words.UNTRUTHS:
            raise Refusal("it may speak of the text itself")


def _joins_verbs(predicate: Predicate) -> bool:
    """Whether it has several verbs, as "pays and leaves" has and "is red and big" has not."""
    is_verb = (isinstance(leaf, Relation) and leaf.kind != "state" for leaf in leaves(predicate))
    return isinstance(predicate, Joined) and any(is_verb)
