"""lemminflect's tables of English words, read a word at a time.

The library itself loads numpy, and spaCy if that is there, and parses every row before it gives one. That would be most
of a small `ask`. A test holds these answers against the library's.
"""

import gzip
from bisect import bisect_left, bisect_right
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

# Spellings, by part of speech or by Penn Treebank tag.
Entry: TypeAlias = dict[str, tuple[str, ...]]

_TAGS = {"noun": ("NNS",), "verb": ("VBD", "VBN", "VBG", "VBZ")}
# The library sets these in its code, over its table.
_AUXILIARIES: dict[str, Entry] = {
    "can": {"VBD": ("could",)},
    "may": {"VBD": ("might",)},
    "will": {"VBD": ("would",)},
    "shall": {"VBD": ("should",)},
    "must": {"VBD": ("must",)},
    "ought": {"VBD": ("ought",)},
    "dare": {},
    "be": {"VBD": ("was", "were"), "VBN": ("been",), "VBG": ("being",), "VBZ": ("is",)},
}


def lemmas_of(word: str) -> Entry:
    """By part of speech, in lower case."""
    rows = (*_rows("lemma_lu.csv.gz", word), *_rows("lemma_overrides.csv", word))
    return {part.upper().replace("MODAL", "AUX"): tuple(lemmas.split("/")) for part, lemmas in rows}


def inflections_of(lemma: str) -> Entry:
    """Its plurals, and its forms as a verb but for the base form, in lower case."""
    listed = {
        tag: tuple(spellings.split("/"))
        for part, *columns in _rows("infl_lu.csv.gz", lemma)
        for tag, spellings in zip(_TAGS.get(part, ()), columns, strict=False)
        if spellings
    }
    mended = {tag.upper(): (spelling,) for tag, spelling in _rows("infl_overrides.csv", lemma)}
    return _AUXILIARIES.get(lemma.lower(), listed) | mended


def _rows(table: str, word: str) -> list[list[str]]:
    lines, word = _lines(table), word.lower()
    found = lines[bisect_left(lines, word, key=_headword) : bisect_right(lines, word, key=_headword)]
    return [line.strip().lower().split(",")[1:] for line in found]


def _headword(line: str) -> str:
    return line.partition(",")[0]


@cache
def _lines(table: str) -> list[str]:
    """In the order of their words, as the packed tables already are."""
    package = find_spec("lemminflect")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'lemminflect'")
    content = (Path(package.origin).with_name("resources") / table).read_bytes()
    if table.endswith(".gz"):
        return gzip.decompress(content).decode().splitlines()
    return sorted((line for line in content.decode().splitlines() if line.strip() and line[0] != "#"), key=_headword)
