"""Names that differ only by capitals, spacing, hyphens or underscores must never pass for different things."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from ankyra.logic.errors import TheoryError
from ankyra.logic.printer import show_value

# A mark counts at either end, as in the grade A-, and between digits, as in 1-23 and 12-3.
_JOINT = r"[\s_\-\u2010-\u2015]+"
_BETWEEN_DIGITS = re.compile(rf"(?<=\d){_JOINT}(?=\d)")
_BETWEEN_WORDS = re.compile(rf"(?<=[^\W_]){_JOINT}(?=[^\W_])|[\s\u00ad\u200b\ufeff]+")


@lru_cache(maxsize=1 << 16)
def likeness(name: str) -> str:
    """The same for names that look alike."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return _BETWEEN_WORDS.sub("", _BETWEEN_DIGITS.sub("\0", folded))


def too_alike(one: str, other: str) -> TheoryError:
    return TheoryError(
        f"{show_value(one):.100} and {show_value(other):.100} differ only by capitals, spacing or hyphens",
        hint="spell them alike if they are one thing, and more differently if they are two",
    )


class Names:
    """Those that a policy mentions. It has none until all of its rules are read."""

    def __init__(self) -> None:
        self._spellings: dict[str, dict[str, None]] = {}
        self._listed: set[str] = set()
        self._padded: dict[str, str] = {}

    def learn(self, listed: Iterable[object], others: Iterable[object]) -> None:
        """`listed` are the members of its types, which may be alike on purpose."""
        members = [each for each in listed if isinstance(each, str)]
        self._listed.update(members)
        for name in (*members, *(each for each in others if isinstance(each, str))):
            self._spellings.setdefault(likeness(name), {})[name] = None
            if name.isdecimal() and name.startswith("0") and name != "0":
                self._padded[name.lstrip("0") or "0"] = name

    def __contains__(self, name: str) -> bool:
        return likeness(name) in self._spellings

    def spelled(self, name: str, members: Iterable[object] | None = None) -> str:
        """As the policy spells it. Raises TheoryError if it does so in several ways."""
        found = [each for each in self._spellings.get(likeness(name), ()) if members is None or each in members]
        if not found or (name in found and self._listed.issuperset(found)):
            return name
        if found[1:]:
            spellings = " and ".join(f"{show_value(each):.100}" for each in found[:2])
            hint = "spell them alike in the policy, or list the names in a type"
            raise TheoryError(f"{show_value(name):.100} could be either of the policy's {spellings}", hint=hint)
        return found[0]

    def of_number(self, number: int) -> str:
        """A number has lost any zeros that it began with."""
        if padded := self._padded.get(str(number)):
            raise TheoryError(f'{number} could be the policy\'s "{padded}"', hint="put it in double quotes")
        return str(number)
