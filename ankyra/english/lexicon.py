"""What an open-class word can be. Known words come from lemminflect; invented ones follow the regular rules."""

from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache

from ankyra.english.errors import Refusal
from ankyra.english.words import IRREGULAR_PLURALS, PERSON_NOUNS

_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("zzes", "z"), ("men", "man"))
_LATIN_ENDINGS = (("i", "us"), ("ae", "a"), ("a", "um"), ("a", "on"), ("es", "is"))
_HISSING = ("ses", "xes", "zes", "ches", "shes")


@dataclass(frozen=True, slots=True)
class Forms:
    """Each tuple holds the base forms of which the word can be that form, the likeliest first."""

    known: bool = True
    singular: bool = False
    plural_of: tuple[str, ...] = ()
    adjective: bool = False
    comparative: bool = False
    adverb: bool = False
    base_verb: bool = False
    third_person_of: tuple[str, ...] = ()
    participle_of: tuple[str, ...] = ()
    gerund_of: tuple[str, ...] = ()
    past: bool = False


NO_FORMS = Forms()


@lru_cache(maxsize=50_000)
def forms_of(word: str) -> Forms:
    """The word is in lower case."""
    import lemminflect

    if word in IRREGULAR_PLURALS:
        return Forms(plural_of=(IRREGULAR_PLURALS[word],))
    lemmas: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    if not lemmas:
        return _invented(word)

    def inflecting(part: str, *tags: str) -> tuple[str, ...]:
        tables = ((lemma, lemminflect.getAllInflections(lemma)) for lemma in lemmas.get(part, ()))
        # The tables leave out a participle that equals the past tense, hence several tags.
        return tuple(lemma for lemma, table in tables if word in next((table[t] for t in tags if t in table), ()))

    nouns, adjectives = lemmas.get("NOUN", ()), lemmas.get("ADJ", ())
    # The tables give "real" as a plural of "rial".
    plural_of = () if word in adjectives and word in nouns else tuple(noun for noun in nouns if noun != word)
    if not plural_of and not adjectives:
        plural_of = inflecting("NOUN", "NNS")
    return Forms(
        singular=word in nouns and not (word.endswith("s") and len(nouns) > 1),
        plural_of=plural_of,
        adjective=word in adjectives,
        comparative=bool(adjectives) and word not in adjectives,
        adverb="ADV" in lemmas,
        base_verb=word in lemmas.get("VERB", ()),
        third_person_of=inflecting("VERB", "VBZ"),
        participle_of=inflecting("VERB", "VBN", "VBD"),
        gerund_of=inflecting("VERB", "VBG"),
        past=bool(inflecting("VERB", "VBD")),
    )


def _invented(word: str) -> Forms:
    prefix, hyphen, last = word.rpartition("-")
    inner = forms_of(last) if hyphen else None
    if inner and inner.known and set(inner.plural_of) - {last}:
        plural_of = tuple(prefix + hyphen + noun for noun in inner.plural_of)
        return Forms(False, plural_of=plural_of, third_person_of=plural_of if inner.third_person_of else ())
    stems = () if word.endswith(("ss", "ous")) else _stems(word, _ENDINGS)
    if word.endswith((*_HISSING, "ies")):
        stems = stems[::-1]
    # An ending like that of "cactus" is more likely singular, so the word comes before its stems.
    plural_of = (word, *stems) if word.endswith(("us", "is")) else stems
    past = word.endswith("ed")
    return Forms(
        known=False,
        singular=True,
        plural_of=plural_of + ((word, *latin) if (latin := _stems(word, _LATIN_ENDINGS)) else ()),
        adverb=word.endswith("ly"),
        base_verb=not stems and not past,
        third_person_of=stems if word.endswith("s") else (),
        participle_of=(word[:-2], word[:-1], word[:-3]) if past else (),
        past=past,
    )


def _stems(word: str, endings: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    fitting = ((old, new) for old, new in endings if word.endswith(old) and len(word) > len(old) + 1)
    return tuple(
        word[: -len(old)] + new for old, new in fitting if old != "es" or new or word.endswith((*_HISSING, "oes"))
    )


def base_form(word: str, candidates: tuple[str, ...], written: Container[str]) -> str:
    """The one candidate that the text also uses, else the likeliest."""
    if len(candidates) == 1:
        return candidates[0]
    used = [base for base in dict.fromkeys(candidates) if base != word and base in written]
    if len(used) > 1:
        raise Refusal(f'"{word}" can be a form of "{used[0]}" or of "{used[1]}"')
    return used[0] if used else candidates[0]


@lru_cache(maxsize=50_000)
def third_person(verb: str) -> str:
    import lemminflect

    listed: tuple[str, ...] = lemminflect.getAllInflections(verb).get("VBZ", ())
    if listed:
        return listed[0]
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if f"{verb}es".endswith(_HISSING) else "s")


def may_be_person(noun: str) -> bool:
    if noun in PERSON_NOUNS or noun.endswith(("ist", "ian", "ee", "man", "ant", "or")) or not forms_of(noun).known:
        return True
    return is_doer(noun)


def is_doer(noun: str) -> bool:
    verbs = (forms_of(stem) for stem in (noun[:-1], noun[:-2], noun[:-3]))
    return noun.endswith("er") and any(forms.known and forms.base_verb for forms in verbs)
