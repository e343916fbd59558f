"""Splits a sentence into words, undoes contractions, and refuses words and signs that are outside the grammar."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ankyra.english import words
from ankyra.english.errors import Refusal
from ankyra.english.lexicon import NO_FORMS, Forms, forms_of

MAX_WORDS = 120
_MAX_CHARACTERS = 40 * MAX_WORDS

_TYPOGRAPHY = str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200b\ufeff")
_TITLE = re.compile(r"\b(Mrs?|Ms|Mx|Dr|Prof|St|[A-Z](?=\. [A-Z]))\.")
_INITIALISM = re.compile(r"\b(?:[A-Z]\.){2,}|\b(?:[A-Z]\.)+[A-Z]$")
_TOKEN = re.compile(r"[^\W_]\w*(?:[-']\w+)*(?:(?<=s)')?|\S")
_IRREGULAR_NEGATIVES = {"can't": "can", "won't": "will", "shan't": "shall"}
_CONTRACTED = {"re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am"}
_NEVER_OWNERS = words.SUBJECT_PRONOUNS | words.RELATIVES | {"what", "there"}
_PHRASE_STARTS = frozenset(phrase.split()[0] for phrase in (*words.SYNONYMS, *words.HEDGES, *words.FIXED_PHRASES))
_AFTER_EVEN = frozenset({"", ",", "then", "and", "or", "nor", "is", "are", "number", "numbers", "integer", "integers"})
_SINGULAR_VERBS = ("is", "does", "has")
_QUANTIFIERS = frozenset({"all", "every", "each", "any", "no", "not", "some", "count", *words.QUANTIFIER_PRONOUNS})
_ACRONYMS = frozenset({"US", "IT", "WHO"})


class Word(NamedTuple):
    """`role` is the text of a function word, and empty for any other. A capital that starts a sentence is no sign."""

    text: str
    role: str = ""
    forms: Forms = NO_FORMS
    capital: bool = False


END = Word("", "end")


def tokenize(sentence: str) -> list[Word]:
    if len(sentence) > _MAX_CHARACTERS:
        raise Refusal(f"it is longer than {MAX_WORDS} words")
    text = unicodedata.normalize("NFC", sentence).translate(_TYPOGRAPHY).strip().rstrip(".!? \t\r\n")
    if "." in text:
        text = _TITLE.sub(r"\1", _INITIALISM.sub(lambda letters: letters[0].replace(".", ""), text))
    pieces = _TOKEN.findall(text.lower() if text.isupper() else text)
    if len(pieces) > MAX_WORDS:
        raise Refusal(f"it is longer than {MAX_WORDS} words")
    if "'" in text:
        pieces = [part for piece in pieces for part in _uncontracted(piece)]
    pieces = _reworded(pieces)
    found: list[Word] = []
    for at, piece in enumerate(pieces):
        word = _word(piece, at == 0)
        if word.text in words.REFUSED or word.text == "a" or word.text[0].isdigit():
            word = _in_context(word, piece, found, "".join(pieces[at + 1 : at + 2]).lower())
        found.append(word)
    return found


def _reworded(pieces: list[str]) -> list[str]:
    """Puts one spelling for each set of synonyms."""
    found: list[str] = []
    at = 0
    while at < len(pieces):
        replacement, width = [pieces[at]], 1
        if pieces[at].lower() in _PHRASE_STARTS:
            for length in range(min(4, len(pieces) - at), 0, -1):
                phrase = " ".join(pieces[at : at + length]).lower()
                if phrase in words.HEDGES:
                    raise Refusal(f'"{phrase}" hedges what is said')
                if phrase in words.SYNONYMS or phrase in words.FIXED_PHRASES:
                    replacement, width = words.SYNONYMS.get(phrase, "").split() or [phrase], length
                    break
        found += replacement
        at += width
    return found


@lru_cache(maxsize=50_000)
def _word(piece: str, first: bool) -> Word:
    text = piece.lower()
    if text in words.FUNCTION_WORDS and piece not in _ACRONYMS:
        return Word(text, text)
    if text in words.FIXED_PHRASES:
        return Word(text, words.FIXED_PHRASES[text])
    if not piece[0].isalnum() or piece.endswith("'"):
        raise Refusal(f"the grammar has no use for the sign {piece[-1]!r}")
    if piece[0].isalpha() and not piece[0].isupper() and not unicodedata.name(piece[0], "").startswith("LATIN"):
        raise Refusal("it does not look like English")
    return Word(text, "", forms_of(text), piece in _ACRONYMS or (piece[0].isupper() and not first))


def _in_context(word: Word, piece: str, before: list[Word], following: str) -> Word:
    """A few words are names or nouns only by their neighbours: "Will is", "the can", "plan A", "room 101"."""
    previous = before[-1] if before else END
    name = Word(word.text, "", Forms(known=False, singular=True), word.capital)
    if word.text == "a":
        is_letter = piece == "A" and (previous is not END or following in words.AUXILIARIES)
        return name._replace(capital=True) if is_letter or following in _SINGULAR_VERBS else word
    if word.text[0].isdigit():
        if previous.text in words.LABELS or (previous.capital and not previous.forms.plural_of):
            return name._replace(capital=previous.capital)
        opens_clause = previous.role in ("end", "if", "then", "and") and following in _SINGULAR_VERBS
        if piece.isdigit() and (opens_clause or (len(before) == 1 and previous.role in _SINGULAR_VERBS)):
            return name._replace(capital=True)
        raise Refusal(f'"{piece}" is a number, and the grammar counts only as in "at least 2", up to 12')
    if word.text == "but":
        roles = {earlier.role for earlier in before}
        # After a quantifier it may mean "except".
        if "is" in roles and roles.isdisjoint(_QUANTIFIERS):
            return Word("and", "and")
    if word.text == "even" and following in _AFTER_EVEN:
        return word
    if word.text in ("will", "may") and piece != piece.upper():
        before_verb = following in _SINGULAR_VERBS or (previous is END and forms_of(following).third_person_of)
        if word.capital or before_verb or previous.role in ("is", "does"):
            return name
    if piece in _ACRONYMS or (word.text in ("will", "can") and previous.role in ("a", "the", "every", "no")):
        return name
    raise Refusal(f'"{word.text}" {words.REFUSED[word.text]}')


def _uncontracted(piece: str) -> tuple[str, ...]:
    stem, _, ending = piece.rpartition("'")
    ending = ending.lower()
    if not stem:
        return (piece,)
    if ending == "t" and stem[-1] in "nN":
        return _IRREGULAR_NEGATIVES.get(piece.lower(), stem[:-1]), "not"
    if ending in ("s", ""):
        return stem, "is" if stem.lower() in _NEVER_OWNERS else "'s"
    return (stem, _CONTRACTED[ending]) if ending in _CONTRACTED else (piece,)
