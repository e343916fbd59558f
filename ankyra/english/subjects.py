"""Refuses the pairs of subject and predicate that English reads in more than one way."""

from collections.abc import Iterator

from ankyra.english import words
from ankyra.english.errors import Refusal
from ankyra.english.noun_meaning import Context
from ankyra.english.phrases import (
    HAVING,
    Always,
    Joined,
    Negated,
    Nominal,
    NounPhrase,
    Predicate,
    Quantified,
    Relation,
    Thing,
    parts,
)
from ankyra.english.survey import Survey


def leaves(predicate: Predicate) -> Iterator[Predicate]:
    if isinstance(predicate, Joined):
        for item in predicate.items:
            yield from leaves(item)
    elif isinstance(predicate, Negated | Always):
        yield from leaves(predicate.body)
    else:
        yield predicate


def is_collective(leaf: Predicate, survey: Survey) -> bool:
    if isinstance(leaf, Nominal):
        return not leaf.link and survey.noun(leaf.noun, leaf.plural) in words.COLLECTIVE
    if not isinstance(leaf, Relation) or any(link.prepositions in ((), ("to",), ("with",)) for link in leaf.links):
        return False
    return (leaf.head.text if leaf.kind == "state" else survey.stem(leaf)) in words.COLLECTIVE


def check_subject(subject: NounPhrase, predicate: Predicate, context: Context, survey: Survey) -> None:
    if isinstance(subject, Joined) or (isinstance(subject, Quantified) and subject.nominal.plural):
        for leaf in leaves(predicate):
            if isinstance(leaf, Relation) and survey.stem(leaf) in words.OF_GROUPS:
                raise Refusal(f'"{leaf.head.text}" may be said of a group and not of each member; say "every"')
    _check_counts(subject, predicate, context, survey)
    if isinstance(subject, Quantified):
        _check_quantified(subject, predicate, context, survey)
    elif isinstance(subject, Joined):
        _check_joined(subject, predicate, survey)
        for item in subject.items:
            check_subject(item, predicate, context, survey)


def _check_counts(subject: NounPhrase, predicate: Predicate, context: Context, survey: Survey) -> None:
    objects = [part for part in parts(predicate) if isinstance(part, Quantified)]
    is_group = (isinstance(subject, Joined) and subject.conjunction == "and" and not subject.marked) or (
        isinstance(subject, Quantified) and subject.nominal.plural and subject.determiner in ("", "all", "count")
    )
    if is_group and any(each.count for each in objects):
        raise Refusal('the number may hold of each of them or of all together; say "every"')
    if not isinstance(subject, Quantified) or not (subject.count or (subject.determiner == "some" and context.ground)):
        return
    if any(each.count or each.determiner in ("all", "every") for each in objects):
        raise Refusal("its subject and its object may each reach over the other")
    if subject.count and subject.count.plural and any(_may_be_joint(leaf, survey) for leaf in leaves(predicate)):
        raise Refusal("it may hold of each of them or of all together")


def _may_be_joint(leaf: Predicate, survey: Survey) -> bool:
    """Two who eat apples each eat apples; two who lift the piano need not each lift it."""
    if isinstance(leaf, Relation) and leaf.links and not leaf.links[0].prepositions and not leaf.head.role:
        stem, target = survey.stem(leaf), leaf.links[0].target
        is_habit = isinstance(target, Thing) and target.is_stuff and stem not in words.COLLECTIVE
        return not (is_habit or leaf.kind == "passive" or leaf.head is HAVING or stem in words.DISTRIBUTIVE_VERBS)
    return is_collective(leaf, survey)


def has_denial(predicate: Predicate) -> bool:
    return isinstance(predicate, Negated) or (isinstance(predicate, Joined) and any(map(has_denial, predicate.items)))


def _check_quantified(subject: Quantified, predicate: Predicate, context: Context, survey: Survey) -> None:
    determiner, nominal = subject.determiner, subject.nominal
    if determiner == "only":
        raise Refusal('"only" may cover the whole sentence or its first part; use a sentence of its own')
    if determiner in ("all", "every") and has_denial(predicate):
        is_empty = survey.noun(nominal.noun, nominal.plural) in words.EMPTY_NOUNS
        narrowed = bool(nominal.modifiers or nominal.link or nominal.restriction)
        # "All wet things are not safe" and "every cat is not a dog" are how rules are put; the rest may mean "not all".
        states_a_rule = narrowed if is_empty else determiner == "every"
        if not states_a_rule or not (context.asserted or context.asked):
            raise Refusal(f'"{determiner} ... not" may mean "none" or "not all"; say "no ..."')
    if determiner or not (context.asserted or context.asked):
        return
    classes = [leaf for leaf in leaves(predicate) if isinstance(leaf, Nominal)]
    if any(not leaf.plural for leaf in classes):
        raise Refusal('it may speak of the kind and not of each member; say "every"')
    # "Pets are cats and dogs" does not make each pet a cat. Invented nouns suggest no such varieties.
    items = (
        predicate.items
        if isinstance(predicate, Joined) and predicate.conjunction == "and" and not predicate.marked
        else ()
    )
    if sum(isinstance(item, Nominal) and item.noun.forms.known for item in items) > 1:
        raise Refusal('"and" may list what each one is, or the varieties; say "all" or "both"')
    for leaf in leaves(predicate):
        if isinstance(leaf, Relation) and leaf.kind == "state":
            head = leaf.head
            if head.text in words.OF_KINDS:
                raise Refusal(f'"{head.text}" is said of a kind and not of each member')
            passing = (
                head.role or head.text in words.OF_OCCASIONS or (head.forms.gerund_of and not head.forms.adjective)
            )
            if passing and not (nominal.restriction or nominal.link or isinstance(predicate, Negated)):
                raise Refusal(f'"{nominal.noun.text}" may mean all of them or some; say "all"')
        elif isinstance(leaf, Relation) and leaf.kind == "perfect" and not (nominal.restriction or nominal.link):
            raise Refusal(f'"{nominal.noun.text}" may mean all of them or some; say "all"')


def _check_joined(subject: Joined, predicate: Predicate, survey: Survey) -> None:
    last = subject.items[-1]
    if subject.conjunction != "and" and isinstance(last, Quantified) and last.determiner in ("", "all", "every"):
        raise Refusal('"or" between kinds may mean both kinds; use two sentences')
    if subject.conjunction != "and":
        return
    if has_denial(predicate) and subject.marked:
        raise Refusal('"both ... not" may mean "neither" or "not both"')
    for leaf in leaves(predicate):
        together = is_collective(leaf, survey) or (
            isinstance(leaf, Nominal) and not leaf.plural and not isinstance(last, Quantified)
        )
        if isinstance(leaf, Relation) and leaf.links and not leaf.links[0].prepositions and not leaf.head.role:
            together = _may_be_joint(leaf, survey) and not isinstance(last, Quantified)
        if together and not subject.marked:
            raise Refusal('"and" may mean each of them or all together; say "both", or use two sentences')
