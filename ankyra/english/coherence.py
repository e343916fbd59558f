"""Checks on the whole text: each thing has one symbol, and each symbol one meaning."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from ankyra.english.vocabulary import Measure, Signature, Use, Vocabulary
from ankyra.english.words import RELATIVE
from ankyra.logic.syntax import Atom, Variable

# A sentence's number, and what is wrong with it.
Doubts: TypeAlias = Iterator[tuple[int, str]]

# Two ways to use a word that one text may not mix.
_CLASHES = (
    ("bare", "with the", 'it is not clear whether "{0}" and "the {0}" are the same thing'),
    ("role", "with the", 'say in a sentence of its own who is "the {0}"'),
    ("identity", "bare", '"{0}" is a name; for two names of one thing, say "is the same thing as"'),
    ("said of the weather", "said of a pronoun", '"it is {0}" may speak of the weather or of a thing'),
    ("kind as object", "members as object", 'the text says "{0}" both of a whole kind and of its members'),
    ("denied", "ranges over everything", '"{0}" ranges over everything here, so it cannot be denied of anything'),
)


def doubts(vocabulary: Vocabulary) -> Doubts:
    notes = vocabulary.notes
    for first, second, why in _CLASHES:
        for word, sentence in notes[first].items():
            if word in notes[second]:
                yield max(sentence, notes[second][word]), why.format(_spaced(word))
    for word, sentence in notes["weather after a thing"].items():
        if word not in notes["weather in a condition"]:
            yield sentence, '"it" may stand for something in the sentence before; repeat the name'
    for role, sentence in notes["role asked"].items():
        if role not in notes["role given"]:
            yield sentence, f'the text does not say which one "the {_spaced(role)}" is'
    yield from _two_meanings(vocabulary)
    yield from _short_names(vocabulary)
    yield from _descriptions(vocabulary)
    yield from _measures(vocabulary)
    needed = _needed(vocabulary)
    yield from _near_misses(vocabulary, needed)
    yield from _doubtful_objects(vocabulary, needed)


def presupposed(vocabulary: Vocabulary) -> Iterator[tuple[int, Atom]]:
    """That the cat is a cat, with the first sentence to call it so; only where the text says something of cats."""
    used = {(use.signature, use.symbol.category) for use in vocabulary.uses}
    signatures = {signature for signature, _ in used}
    for mention in vocabulary.things.values():
        for use in mention.nature if mention.described else ():
            # The patient need not be patient.
            category = use.symbol.category
            is_same_word = category == "either" or not used.isdisjoint(
                {(use.signature, category), (use.signature, "either")}
            )
            if use.signature in signatures and is_same_word:
                yield mention.sentence, use.atom


def _spaced(symbol: str) -> str:
    return symbol.replace("_", " ")


def _two_meanings(vocabulary: Vocabulary) -> Doubts:
    categories: dict[Signature, str] = {}
    for use in vocabulary.uses:
        category = use.symbol.category
        if category != "either" and (earlier := categories.setdefault(use.signature, category)) != category:
            yield (
                use.sentence,
                f'"{_spaced(use.symbol.name)}" may differ in sense as {earlier} and as {category}',
            )


def _short_names(vocabulary: Vocabulary) -> Doubts:
    """ "Lee" may be "Dr Lee", and "the heron" may be "the grey heron", unless one sentence tells them apart."""
    things, mentions = vocabulary.things, vocabulary.mentions
    for name, mention in things.items():
        for cut in range(1, len(mention.words)):
            for part in (mention.words[cut:], *([mention.words[:cut]] if mention.proper else [])):
                short = "_".join(part)
                if short in things and mentions[short].isdisjoint(mentions[name]):
                    why = f'it is not clear whether "{_spaced(short)}" and "{_spaced(name)}" are the same thing'
                    yield max(mention.sentence, things[short].sentence), why


def _said_of(vocabulary: Vocabulary) -> defaultdict[str, set[object]]:
    """For each noun or verb, the subjects of which the text states it. None stands for any variable."""
    said_of: defaultdict[str, set[object]] = defaultdict(set)
    for use in vocabulary.uses:
        if use.asserted and not use.negated and use.symbol.category != "adjective" and use.atom.arguments:
            said_of[use.symbol.name].add(_subject(use))
    return said_of


def _subject(use: Use) -> object:
    subject = use.atom.arguments[0]
    return None if isinstance(subject, Variable) else subject


def _measures(vocabulary: Vocabulary) -> Doubts:
    """A small elephant is no small animal, and a heavy smoker need not be heavy."""
    said_of = _said_of(vocabulary)
    stated: defaultdict[str, dict[str, list[Measure]]] = defaultdict(lambda: defaultdict(list))
    wanted: dict[tuple[str, str], int] = {}
    for measure in vocabulary.measures:
        use, noun, of_manner = measure
        if not use.asserted or use.negated:
            wanted.setdefault((use.symbol.name, noun), use.sentence)
        elif of_manner or (noun and use.symbol.name in RELATIVE):
            stated[use.symbol.name][noun].append(measure)
    for (adjective, noun), sentence in wanted.items():
        subjects = said_of[noun]
        for other, measures in stated[adjective].items():
            may_be_both = None in subjects or any(
                _subject(use) in subjects or (subjects and _subject(use) is None) for use, *_ in measures
            )
            if other != noun and (may_be_both if noun else measures[0].of_manner):
                yield sentence, f'"{adjective} {_spaced(other)}" may mean {adjective} only as such'


def _descriptions(vocabulary: Vocabulary) -> Doubts:
    """Once something else is said to be a tenant, "the tenant" may mean that one, or any tenant."""
    said_of = _said_of(vocabulary)
    for name, mention in vocabulary.things.items():
        if mention.nature and any(other != name for other in said_of[mention.nature[-1].symbol.name]):
            phrase, noun = "the " * mention.described + _spaced(name), _spaced(mention.nature[-1].symbol.name)
            yield mention.sentence, f'"{phrase}" may mean one individual or any {noun}; use a name, or "every"'
    for sentence, atom in presupposed(vocabulary):
        if sentence == vocabulary.sentence:
            yield sentence, f'the text does not say which one "the {_spaced(str(atom.arguments[0]))}" is'


def _needed(vocabulary: Vocabulary) -> list[Use]:
    """One use of each predicate that the question may rest on."""
    needs: defaultdict[int, list[Use]] = defaultdict(list)
    given: defaultdict[Signature, list[int]] = defaultdict(list)
    for use in vocabulary.uses:
        if use.asserted:
            given[use.signature].append(use.sentence)
        else:
            needs[use.sentence].append(use)
    pending = needs.pop(vocabulary.sentence, [])
    found: dict[Signature, Use] = {}
    while pending:
        needed = pending.pop()
        if found.setdefault(needed.signature, needed) is needed:
            pending += (use for sentence in given[needed.signature] for use in needs.pop(sentence, ()))
    return list(found.values())


def _near_misses(vocabulary: Vocabulary, needs: list[Use]) -> Doubts:
    """The answer needs "is a parent", and the text gives only "is a parent of": calling that open would be a guess."""
    given = {use.signature for use in vocabulary.uses if use.asserted}
    by_stem: defaultdict[str, dict[object, Use]] = defaultdict(dict)
    for use in vocabulary.uses:
        if use.asserted:
            by_stem[use.symbol.stem][use.signature, use.negated] = use
    for needed in needs:
        for other in () if needed.signature in given else by_stem[needed.symbol.stem].values():
            narrow, wide = (needed, other) if other.negated else (other, needed)
            as_many_arguments = len(narrow.atom.arguments) >= len(wide.atom.arguments)
            if narrow.symbol.extras > wide.symbol.extras or (
                narrow.symbol.extras == wide.symbol.extras and as_many_arguments
            ):
                yield needed.sentence, f"the grammar cannot tell how {_shown(other)} bears on {_shown(needed)}"


def _doubtful_objects(vocabulary: Vocabulary, needs: list[Use]) -> Doubts:
    """Whoever draws a dragon draws a reptile, but that does not show that there is one."""
    asked = (use for use in vocabulary.uses if use.sentence == vocabulary.sentence and use.atom.arguments)
    if vocabulary.asks_what_exists or any(_subject(use) is None for use in asked):
        # A count is read as a condition too, which is not the text asking about its verb.
        own = {(verb, sentence) for verb, _, sentence in vocabulary.doubtful_objects}
        tested = {
            use.symbol.name for use in vocabulary.uses if not (use.asserted or (use.symbol.name, use.sentence) in own)
        }
        names, stems = tested & {use.symbol.name for use in needs}, {use.symbol.stem for use in needs}
        for verb, noun, sentence in vocabulary.doubtful_objects:
            if noun in stems and verb not in names:
                yield sentence, f'"{_spaced(verb)} a {noun}" may not mean that there is one'


def _shown(use: Use) -> str:
    return f'"{_spaced(use.symbol.name)}{" ..." * (len(use.atom.arguments) > 1)}"'
