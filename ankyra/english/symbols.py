"""Which predicates the open-class words of a phrase stand for."""

from ankyra.english import words
from ankyra.english.errors import Refusal
from ankyra.english.lexicon import forms_of, is_doer, third_person
from ankyra.english.noun_grammar import is_adverb
from ankyra.english.phrases import Link, Nominal, Relation, Thing
from ankyra.english.survey import Survey, joined
from ankyra.english.tokens import Word
from ankyra.english.vocabulary import Category, Symbol


def nominal_symbols(nominal: Nominal, survey: Survey) -> list[Symbol]:
    """One for each adjective that means "and", then one for the noun with the modifiers that bind to it."""
    noun = survey.noun(nominal.noun, nominal.plural)
    found = []
    rest = nominal.modifiers
    while rest:
        width = 2 if len(rest) > 1 and is_adverb(rest[0]) and rest[0].forms.known else 1
        if not _stands_alone(rest[width - 1], rest[width:], noun, survey):
            break
        found.append(relation_symbol(Relation("state", rest[width - 1], rest[: width - 1]), survey))
        rest = rest[width:]
    if not rest:
        return [*found, Symbol(noun.replace("-", "_"), _category(nominal.noun, noun, "noun"), noun)]
    name = f"{joined(rest)}_{noun}".replace("-", "_")
    # A former student is plainly no student, so the two are not a near miss.
    stem = name if any(word.text in words.BINDING_MODIFIERS for word in rest) else noun
    return [*found, Symbol(name, "either", stem, frozenset([word.text for word in rest]))]


def _stands_alone(modifier: Word, following: tuple[Word, ...], noun: str, survey: Survey) -> bool:
    if modifier.text in words.BINDING_MODIFIERS:
        if modifier.text in survey.states and noun not in words.EMPTY_NOUNS:
            raise Refusal(f'"{modifier.text}" may describe "{noun}" or cancel it; say "{noun} that is {modifier.text}"')
        return modifier.text in survey.states
    if modifier.forms.comparative or _may_cancel(modifier, noun, survey):
        return False
    if (
        noun in words.STUDIES
        and modifier.text.endswith(words.LANGUAGE)
        and (modifier.capital or not modifier.forms.known)
    ):
        return False
    if not _is_adjective(modifier, noun, survey):
        return False
    # In "small business owner", the adjective may belong to the next noun.
    if following and not (_is_adjective(following[0], noun, survey) or following[0].text in words.BINDING_MODIFIERS):
        if is_adverb(following[0]):
            return True
        if modifier.text in survey.states:
            raise Refusal(f'"{modifier.text}" may describe "{following[0].text}" or "{noun}"')
        return False
    return True


def _may_cancel(modifier: Word, noun: str, survey: Survey) -> bool:
    text, forms = modifier.text, modifier.forms
    is_alive = noun in words.CREATURES or noun in words.PERSON_NOUNS
    if noun in words.EMPTY_NOUNS or not forms_of(noun).known:
        return False
    if (text, noun) in words.IDIOMS or (text in words.MATERIALS and is_alive):
        return True
    is_participle = bool(forms.participle_of) and not forms.base_verb and not text.startswith("un")
    return is_participle and text not in words.LASTING_PARTICIPLES and text not in survey.states


def is_of_manner(adjective: str, noun: str) -> bool:
    """Whether it may describe the doing or the field, as in "heavy smoker" and "nuclear physicist"."""
    if adjective in words.OF_MANNER:
        return is_doer(noun)
    return adjective.endswith(("ical", "uclear")) and (noun in words.STUDIES or noun.endswith("ist"))


def _is_adjective(word: Word, noun: str, survey: Survey) -> bool:
    """A word that the tables do not list as one is an adjective if the text also has it alone after "is"."""
    forms = word.forms
    if forms.known and (forms.adjective or (forms.participle_of and not forms.singular)):
        return True
    if not forms.known and not word.capital and noun in words.EMPTY_NOUNS:
        return True
    may_be_one = not forms.known or word.capital or noun in words.EMPTY_NOUNS or not (forms.singular or forms.gerund_of)
    return may_be_one and word.text in survey.states


def _category(word: Word, base: str, used_as: Category) -> Category:
    alike = base in words.NOUN_AND_ADJECTIVE or not word.forms.known or word.capital or base.endswith(("ian", "can"))
    return "either" if alike else used_as


def relation_symbol(relation: Relation, survey: Survey, objects: tuple[str, ...] = ()) -> Symbol:
    """`objects` has, for each link, the words that are folded into the predicate's name, if any."""
    head, kind = relation.head, relation.kind
    stem = survey.stem(relation)
    category: Category = "verb"
    if kind == "state":
        name = f"is_{head.text}" if head.role else head.text
        is_noun = head.forms.singular and not (head.forms.adjective or head.forms.participle_of or head.forms.gerund_of)
        category = _category(head, head.text, "noun" if is_noun else "adjective")
    elif kind == "perfect":
        name = f"has_{head.text}"
    else:
        name = "there_is" if kind == "existence" else third_person(stem)
    extras = [word.text for word in relation.after]
    for at, link in enumerate(relation.links):
        extras += link.prepositions
        if objects and objects[at]:
            extras.append(objects[at])
    if not (extras or relation.before):
        return Symbol(name.replace("-", "_"), category, stem)
    before = [word.text for word in relation.before]
    spelled = "_".join([*before, name, *extras]).replace("-", "_")
    if stem in words.LINKING_VERBS and relation.after and relation.after[0].forms.adjective:
        # "Gets wet" bears on "is wet", and not on "gets".
        return Symbol(spelled, category, extras[0], frozenset([stem, *extras[1:]]))
    return Symbol(spelled, category, stem, frozenset(before + extras))


def check_relation(relation: Relation, stem: str) -> None:
    """Refuses the verbs and adjectives that do not simply relate their subject to their objects."""
    head = relation.head
    has_object = bool(relation.links) and not relation.links[0].prepositions
    may_be_past = head.text in ("found", "saw", "fell", "wound", "bore") or (head.text == "lay" and not has_object)
    if relation.kind == "base" and may_be_past:
        raise Refusal(f'"{head.text}" may be in the past tense')
    if stem in words.SEEMING_VERBS and not (
        relation.links and relation.links[0].prepositions[:1] in (("in",), ("on",))
    ):
        raise Refusal(f'"{head.text}" does not say what is so')
    if not relation.links:
        return
    first = relation.links[0]
    if stem in ("become", "remain", "equal") and not first.prepositions and not relation.after:
        raise Refusal(f'"{head.text}" may mean "is", and does not relate two things')
    named = first.target.words if isinstance(first.target, Thing) else ()
    if first.prepositions == ("to",) and stem in words.MODAL_BEFORE_TO and named and named[0].forms.base_verb:
        bare_verb = isinstance(first.target, Thing) and not first.target.article and not named[0].capital
        if bare_verb and (stem != "go" or relation.kind == "state"):
            raise Refusal(f'"{head.text} to" is a modal, and the grammar reads only what is so')
    if stem in words.REPORTING_VERBS and not first.prepositions and _may_be_clause(first):
        raise Refusal("it may report what someone says or thinks")
    if relation.kind == "passive" and named and named[-1].text in words.TIMES | {"deadline", "date"}:
        raise Refusal(f'"by {named[-1].text}" may give a time and not a doer')
    for link in relation.links:
        if link.prepositions == ("between",):
            raise Refusal('"between" relates more than two things at once')
        if link.prepositions[-1:] in (("before",), ("after",), ("until",), ("as",)) and _may_be_clause(link):
            raise Refusal(f'"{link.prepositions[-1]}" may start a clause')


def _may_be_clause(link: Link) -> bool:
    """Whether the object could also be a subject and its verb, as "the dog barks" could."""
    if not isinstance(link.target, Thing) or len(link.target.words) < 2:
        return False
    *_, subject, verb = link.target.words
    return not verb.capital and bool(
        verb.forms.third_person_of or (verb.forms.base_verb and not subject.forms.singular)
    )
