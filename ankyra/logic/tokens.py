"""The token stream under both parsers: it knows where each token stands, and words the errors."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate, compress

from ankyra.logic.errors import Place, TheoryError
from ankyra.logic.syntax import Question
from ankyra.logic.values import MAX_DIGITS, exact

MAX_NESTING = 100
END = ""

# Any character outside ASCII, so that the combining marks of Indic scripts stay inside a name.
NAME_CHARACTER = r"[^\s\x00-/:-@\[-^`{-\x7f¬∧∨⊕⇒→⇔↔⟷∀∃≠≤≥“”−×÷]"
STRING = r'"(?:[^"\\\n]|\\.)*"|“[^”\n]*”'
# A string that is never closed takes the rest of the text, or each later quote would be followed to its line's end.
OPEN_STRING = '["“](?s:.*)'
NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")

_NAME = re.compile(f"{NAME_CHARACTER}+")
_STRING = re.compile(STRING)
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


def normalized(text: str) -> str:
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))


def is_word(token: str) -> bool:
    """Whether the token is made of letters, digits and `_`."""
    return token.isidentifier() or (token != END and f"_{token}".isidentifier())


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in '"“'


class Tokens:
    """Splits a text by a pattern with one group. The last token is END."""

    def __init__(self, text: str, file: str | None, pattern: re.Pattern[str], comment: str) -> None:
        text = normalized(text).replace("\r\n", "\n").replace("\r", "\n")
        pieces = pattern.split(text)
        tokens, starts = pieces[1::2], list(accumulate(map(len, pieces)))[0::2]
        if tokens and is_string(tokens[-1]) and not _STRING.fullmatch(tokens[-1]):
            tokens[-1] = tokens[-1][0]
        if comment in text or _INVISIBLE.search(text):
            kept = [token[0] != comment and not _INVISIBLE.fullmatch(token) for token in tokens]
            tokens, starts = list(compress(tokens, kept)), list(compress(starts, kept))
        end = starts[len(tokens) - 1] + len(tokens[-1]) if tokens else 0
        # Two ENDs, so that looking one token ahead needs no bounds check.
        self.tokens: list[str] = [*tokens, END, END]
        self._starts = [*starts[: len(tokens)], end, end]
        self._lines = text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.file = file
        self.at = 0
        self.depth = 0

    def take(self, token: str) -> bool:
        if self.tokens[self.at] != token:
            return False
        self.at += 1
        return True

    def expect(self, token: str, hint: str | None = None) -> None:
        if not self.take(token):
            raise self.unexpected(f"`{token}`", hint)

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"this is nested more than {MAX_NESTING} deep", "split it into several statements")

    def number(self) -> int | Fraction:
        token = self.tokens[self.at]
        if len(token) > MAX_DIGITS:
            raise self.error(f"this number has more than {MAX_DIGITS:,} digits")
        self.at += 1
        return exact(Fraction(token)) if "." in token else int(token)

    def string(self) -> str:
        token = self.tokens[self.at]
        try:
            text: str = json.loads(token, strict=False) if token[0] == '"' and "\\" in token else token[1:-1]
            text.encode()
        except ValueError:
            raise self.error("this string has an escape that is not valid", "write a backslash as \\\\") from None
        self.at += 1
        return text

    def whole_number(self, what: str) -> int:
        negative = self.take("-")
        if not (self.tokens[self.at].isascii() and self.tokens[self.at].isdigit()):
            raise self.unexpected(what)
        number = int(self.number())
        return -number if negative else number

    def place(self, index: int) -> Place:
        offset = self._starts[index]
        line = bisect_right(self._line_starts, offset)
        return Place(self.file, line, offset - self._line_starts[line - 1] + 1, self._lines[line - 1])

    def error(self, message: str, hint: str | None = None, at: int | None = None) -> TheoryError:
        return TheoryError(message, self.place(self.at if at is None else at), hint)

    def unexpected(self, wanted: str, hint: str | None = None) -> TheoryError:
        token = self.tokens[self.at]
        if token in ('"', "“"):
            return self.error("this string is never closed", "end it with a double quote on the same line")
        if token == "'":
            hint = 'strings take double quotes, as in "Lee, Jo"'
        elif not token.isprintable() or (_NAME.fullmatch(token) and not is_word(token)):
            stray = next(character for character in token if not is_word(character))
            message = f"U+{ord(stray):04X} {unicodedata.name(stray, 'control character')} cannot stand here"
            return self.error(message, "a name is letters, digits and _; put anything else in double quotes")
        return self.error(f"expected {wanted}, found {f'`{token[:40]}`' if token else 'the end of the text'}", hint)

    def end_statement(self, optional: bool = False) -> None:
        token = self.tokens[self.at]
        if self.take(".") or (optional and token == END):
            return
        if token == ")":
            raise self.error("this `)` closes nothing", "remove it, or add the `(` that it should close")
        if token == END or self.place(self.at).line > self.place(self.at - 1).line:
            raise self.error("this statement does not end", "end each statement with a full stop", self.at - 1)
        raise self.unexpected("a full stop", self.hint_after_statement(token))

    def sole_question(self, read: Callable[[], Question]) -> Question:
        """The whole text as one question, whose `?-` and full stop may be left out."""
        self.take("?-")
        question = read()
        if not self.take("?"):
            self.end_statement(optional=True)
        if self.tokens[self.at] != END:
            raise self.error("expected a single question", "ask one question at a time")
        return question

    def hint_after_statement(self, token: str) -> str | None:
        return "end each statement with a full stop"
