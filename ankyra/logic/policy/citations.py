"""Finds a policy's quotes in its document. Spacing and the shape of quotation marks and dashes mean nothing."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256
from itertools import accumulate, groupby

from ankyra.logic.problem import Quote

_TOKEN = re.compile(r"[\w\u0300-\u036f]+|[^\s\ufeff\u200b\x1a]")
_TYPOGRAPHY = str.maketrans("“”„«»‘’–—−", '"""""\'\'---')
# Marks that change what the words beside them say: `< 5`, `.5`, `-5`, `5%`, and words that are struck out.
_SIGN = re.compile(r"[≤≥≠±%‰$£€¥₹₽]|~~|<=? ?\d|(?<=[\w)] )>=? ?\d|(?<![\w.,)\-–−])[.\-−]\d")
# Numbers and letters that only label an item of a list.
LIST_LABEL = re.compile(
    r"(?m)^[^\w\n(]*(?:\((?:\d{1,3}|[^\W\d]|[ivxIVX]{1,5})\)|(?:\d{1,3}(?:\.\d{1,3})*|[^\W\d])[.)](?=\s))"
)


def _spelled(token: str) -> str:
    return unicodedata.normalize("NFC", token).translate(_TYPOGRAPHY)


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self._tokens = list(_TOKEN.finditer(text))
        words = [_spelled(token[0]) for token in self._tokens]
        self._joined = f" {' '.join(words)} "
        self._token_at = {offset: at for at, offset in enumerate(accumulate((len(w) + 1 for w in words), initial=0))}
        self._found: dict[str, list[range]] = {}

    @property
    def digest(self) -> str:
        return sha256(self._joined.encode(errors="replace")).hexdigest()[:16]

    def find(self, words: str) -> list[Quote]:
        """Every place where the words stand, whole."""
        return [self._quote(run[0], run[-1]) for run in self._runs(words)]

    def uncovered(self, quotes: Iterable[str]) -> list[Quote]:
        """The stretches that have words and are in none of the quotes."""
        covered = bytearray(len(self._tokens))
        for run in (run for words in set(quotes) for run in self._runs(words)):
            covered[run.start : run.stop] = b"\1" * len(run)
        labels = {offset for label in LIST_LABEL.finditer(self.text) for offset in range(*label.span())}
        stretches = []
        for is_covered, group in groupby(range(len(covered)), key=covered.__getitem__):
            left = [] if is_covered else list(group)
            if any(self._tokens[at].start() not in labels and self._has_meaning(self._tokens[at]) for at in left):
                stretches.append(self._quote(left[0], left[-1]))
        return stretches

    def _has_meaning(self, token: re.Match[str]) -> bool:
        return any(map(str.isalnum, token[0])) or _SIGN.match(self.text, token.start()) is not None

    def _runs(self, words: str) -> list[range]:
        if words not in self._found:
            tokens = list(map(_spelled, _TOKEN.findall(words)))
            wanted, runs, offset = f" {' '.join(tokens)} ", [], 0
            while tokens and (offset := self._joined.find(wanted, offset)) >= 0:
                runs.append(range(self._token_at[offset], self._token_at[offset] + len(tokens)))
                offset += len(wanted) - 1
            self._found[words] = runs
        return self._found[words]

    def _quote(self, first: int, last: int) -> Quote:
        start, end = self._tokens[first].start(), self._tokens[last].end()
        return Quote(start, end, self.text[start:end])
