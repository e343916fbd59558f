"""The cue words of cues.toml, and finding them among a sentence's words."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.resources import files

from ankyra.inquiry.words import Word, is_cyrillic, is_english

TABLES = tomllib.loads(files("ankyra.inquiry").joinpath("cues.toml").read_text(encoding="utf-8"))

DENIALS = frozenset({"not", "none", "untrue", "except"})
CONDITIONALS = frozenset({"if", "only_if", "iff", "otherwise"})
# Words of these kinds may also be what a predicate is named after.
CONTENT_KINDS = frozenset({"may_deny", "hedge", "complete", "rest", "only", "locating"})

_ENTRIES = [
    (language, kind, phrase.split())
    for language in ("english", "russian")
    for kind, phrases in TABLES[language].items()
    for phrase in phrases.split(",")
]
_STEMS = frozenset(word for _, _, phrase in _ENTRIES for word in phrase if word.endswith("*"))


@lru_cache(maxsize=65536)
def _listed_form(word: str) -> str:
    return next((stem for end in range(3, min(len(word), 15) + 1) if (stem := word[:end] + "*") in _STEMS), word)


def _kinds_by_phrase() -> dict[tuple[str, ...], frozenset[str]]:
    table: dict[tuple[str, ...], frozenset[str]] = {}
    for _, kind, phrase in _ENTRIES:
        key = tuple(_listed_form(word.rstrip("*")) for word in phrase)
        table[key] = table.get(key, frozenset()) | {kind}
    return table


_KINDS = _kinds_by_phrase()
_LONGEST = max(map(len, _KINDS))
_ENGLISH = {word for language, _, phrase in _ENTRIES if language == "english" for word in phrase}
# Shorter cues, such as "a", "is" and "no", are words of other languages too.
_ONLY_ENGLISH = {"if", "it"} | {
    phrase[0] for language, _, phrase in _ENTRIES if language == "english" and len(phrase[0]) > 2
} - {"non", "was", "will", "plus", "over", "also"}


def find_cues(words: Sequence[str]) -> Iterator[tuple[range, frozenset[str]]]:
    """The places and kinds of the cue phrases, from left to right, taking the longest at each place."""
    listed = tuple(map(_listed_form, words))
    start = 0
    while start < len(listed):
        ends = range(min(start + _LONGEST, len(listed)), start, -1)
        end = next((end for end in ends if listed[start:end] in _KINDS), None)
        if end:
            yield range(start, end), _KINDS[listed[start:end]]
        start = end or start + 1


def has_cues_for(words: Sequence[Word]) -> bool:
    """Whether the words are English or Russian, so that a cue, or the lack of one, means something."""
    cyrillic = [word.text for word in words if is_cyrillic(word.text)]
    if len(cyrillic) * 2 > len(words):
        return not any(letter in word for word in cyrillic for letter in "іїєґўјљњћђәңқ")
    if sum(word.text in _ONLY_ENGLISH for word in words) * 12 >= len(words):
        return True
    # Names and numbers belong to no language.
    common = [word.text for word in words if not word.capital and not word.text[0].isdigit()]
    common = common or [word.text for word in words]
    return sum(word in _ENGLISH or is_english(word) for word in common) * 2 > len(common)
