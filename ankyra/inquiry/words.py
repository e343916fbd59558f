"""Words, and when two spellings are one word: across case, typography, inflection and script."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from anyascii import anyascii
from lemminflect import getAllLemmas
from snowballstemmer import stemmer

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0dff\xad\u200c\u200d\u2060"
_LETTERS = rf"(?:[^\W\d_ʼ{_UNSPACED}]|[{_MARKS}])+"
_WORD = re.compile(
    rf"\d{{1,3}}(?:[ \xa0\u2009\u202f'’]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
    rf"|[{_UNSPACED}]|{_LETTERS}(?:['’‘ʼ`´][tT]\b)?"
)
_IGNORED = re.compile("['’‘ʼ`´ \xad\u200c\u200d\u2060\u0301]")
_NEGATIVE_PREFIX = re.compile(r"(un|non|in|im|il|ir|dis|не|без|бес)(\w{3,})")
_SOUNDS = (("dzh", "j"), ("kh", "g"), ("ph", "f"), ("th", "t"), ("x", "ks"))
_CONSONANTS = str.maketrans("cqwhz", "kkvgs", "aeiouy'")


@dataclass(slots=True)
class Word:
    """`text` is folded, and `gap` is what stands between this word and the one before."""

    text: str
    start: int
    end: int
    gap: str
    capital: bool
    # A cue phrase marks its first word with its kinds.
    cues: frozenset[str] = frozenset()
    content: bool = True


def split_words(text: str) -> list[Word]:
    found, previous_end = [], 0
    for match in _WORD.finditer(text):
        if folded := _fold(match[0]):
            gap = text[previous_end : match.start()]
            found.append(Word(folded, match.start(), match.end(), gap, match[0][0].isupper()))
            previous_end = match.end()
    return found


def split_name(name: str) -> list[str]:
    """The folded words of `has_engine`, `HasEngine` or `"Lee, Jo"`."""
    spaced = "".join(
        f" {letter}" if letter.isupper() and (before.islower() or (before.isupper() and after.islower())) else letter
        for before, letter, after in zip(f" {name}", name, f"{name[1:]} ", strict=False)
    )
    return [word.text for word in split_words(spaced)]


@lru_cache(maxsize=65536)
def _fold(word: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", word).casefold()).replace("ё", "е")


@lru_cache(maxsize=65536)
def forms(word: str) -> frozenset[str]:
    """Two words are forms of one word if these sets meet."""
    if is_cyrillic(word):
        return frozenset({word, stemmer("russian").stemWord(word)})
    plain = anyascii(word).lower() if word < "\u0250" else word
    lemmas = [lemma for group in getAllLemmas(plain).values() for lemma in group]
    return frozenset({plain, *stemmer("english").stemWords([plain, *lemmas])})


@lru_cache(maxsize=65536)
def base_form(word: str) -> str:
    """One spelling for "team" and "teams". Unlike a stem, it keeps "employer" and "employee" apart."""
    if is_cyrillic(word):
        return str(stemmer("russian").stemWord(word))
    lemmas = getAllLemmas(word)
    return str(min([*lemmas.get("NOUN", ()), *lemmas.get("VERB", ())], key=len, default=word))


@lru_cache(maxsize=65536)
def opposite(word: str) -> str | None:
    """What a negative prefix denies: "valid" for "invalid", but nothing for "income"."""
    match = _NEGATIVE_PREFIX.fullmatch(word)
    if not match:
        return None
    prefix, rest = match.groups()
    if is_cyrillic(word):
        return rest if len(rest) > 4 else None
    parts_of_speech = getAllLemmas(rest)
    return rest if "ADJ" in parts_of_speech or (parts_of_speech and prefix in ("un", "non")) else None


@lru_cache(maxsize=65536)
def sound(name: str) -> str:
    """The consonants of a name in Latin letters, so that `harry` meets «Гарри» and `anna` meets «Анне»."""
    latin = anyascii(name).lower()
    for spelling, simpler in _SOUNDS:
        latin = latin.replace(spelling, simpler)
    onset = "a" if latin.startswith(tuple("aeiouy")) else ""
    return onset + re.sub(r"(.)\1+", r"\1", latin).translate(_CONSONANTS)


def name_keys(word: str, in_text: bool) -> set[str]:
    """A constant and a word of the text may name one thing if these sets meet."""
    return {word, f"{is_latin(word) == in_text}~{sound(word)}"}


@lru_cache(maxsize=65536)
def is_english(word: str) -> bool:
    return bool(getAllLemmas(word))


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[0] <= "\u04ff"


def is_latin(word: str) -> bool:
    return word[0] < "\u0250"
