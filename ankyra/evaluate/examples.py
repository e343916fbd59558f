"""A problem with its key, what counts as a right answer to it, and seeded samples."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from ankyra.kernel.verdict import Answer
from ankyra.logic.proof import Logic

UNKNOWN = "unknown"
_SYNONYMS = {"true": "yes", "false": "no", "uncertain": UNKNOWN, "independent": UNKNOWN}
_NUMBER = re.compile(r"-?(?:(?:\d{1,3}(?:,\d{3}){1,30}|\d{1,100})(?:\.\d{1,100})?|\.\d{1,100})(?:/[1-9]\d{0,100})?")


class Formalisation(NamedTuple):
    theory: str
    query: str | None
    syntax: str = "ank"


@dataclass(frozen=True)
class Example:
    id: str
    key: str
    # With no question, the text holds it.
    text: str | None = None
    question: str | None = None
    # The set's own formal version. Several are readings, to be reconciled.
    gold: tuple[Formalisation, ...] = ()
    # The `logic` setting that the key assumes, if the file says.
    setting: str | None = None
    # The logic needed, where the kind of problem tells it.
    needs: Logic | None = None


def as_number(written: str) -> Fraction | None:
    if not _NUMBER.fullmatch(written := written.strip()):
        return None
    numerator, _, denominator = written.replace(",", "").partition("/")
    return Fraction(numerator) / int(denominator or 1)


def as_label(written: str) -> str:
    """Each set has its own words for yes, no and unknown."""
    word = written.strip().casefold()
    return _SYNONYMS.get(word, word)


def written(answer: Answer) -> str:
    """Bindings are written as rows between `;`, with their values between `,`."""
    if isinstance(answer, list):
        return ";".join(sorted(",".join(str(row[name]) for name in sorted(row)) for row in answer))
    return str(answer)


def agrees(answer: str, key: str) -> bool:
    """A key may allow several answers, between `|`."""
    return any(_agrees(answer, allowed.strip()) for allowed in key.split("|"))


def _agrees(answer: str, key: str) -> bool:
    found, wanted = as_number(answer), as_number(key)
    if found is None or wanted is None:
        return _rows(answer) == _rows(key)
    # No decimal key could equal 1/3, so such a key is taken to be rounded.
    places = len(key.partition(".")[2])
    recurs = 10 ** found.denominator.bit_length() % found.denominator != 0
    return found == wanted or (recurs and places > 0 and round(found, places) == wanted)


def _rows(answer: str) -> set[tuple[str, ...]]:
    return {tuple(map(as_label, row.split(","))) for row in answer.split(";")}


def sample(examples: Sequence[Example], size: int, seed: int) -> list[Example]:
    """The same on every machine, in the file's order. A larger sample holds every smaller one with its seed."""
    ranked = sorted(range(len(examples)), key=lambda position: hashlib.sha256(f"{seed}:{position}".encode()).digest())
    return [examples[position] for position in sorted(ranked[:size])]
