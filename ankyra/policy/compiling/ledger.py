"""Marks of the sentences as they stood when a policy was compiled, so that a change in what one means is noticed.

A mark covers the sentence's words, its headings and lead-ins, and the provisions that it refers to. It leaves out
labels and pages, which change whenever something is put in above.
"""

import re
from collections.abc import Iterable, Iterator

from ankyra.logic.policy.citations import Document
from ankyra.policy.compiling.outline import Outline, Sentence, without_label

HEADING = "#: What was read, and where. `ankyra compile` tells by these marks what has changed."
LINES = re.compile(rf"(?m)^(?:{re.escape(HEADING)}|#:((?: [0-9a-f]{{12}})+))[ \t]*(?:\r?\n|\Z)")
_WORDS_PART = 4
_MOST_IN_A_LINE = 8


def marks_in(policy: str) -> set[str]:
    return {mark for line in LINES.findall(policy) for mark in line.split()}


def marks_of(outline: Outline) -> dict[Sentence, str]:
    words = {each: Document(without_label(each.text)).digest for each in outline.sentences}
    found = {}
    for each in outline.sentences:
        setting = " ".join(words[other] for other in (each, *each.headings, *each.leads, *outline.referred_to(each)))
        setting += " struck" * (each in outline.struck)
        found[each] = words[each][:_WORDS_PART] + Document(setting).digest[:8]
    return found


def mark_of(written: str) -> str:
    """Tells a place or a digest that was worked out from one that a person wrote."""
    return Document(written).digest[:12]


def twins_of_lost(marks: dict[Sentence, str], earlier: set[str]) -> set[Sentence]:
    """The sentences whose words also stood somewhere that they no longer do."""
    lost = {mark[:_WORDS_PART] for mark in earlier.difference(marks.values())}
    return {each for each, mark in marks.items() if mark[:_WORDS_PART] in lost}


def lines(marks: Iterable[str]) -> Iterator[str]:
    """The marks themselves say where a line ends, so that one change disturbs few lines."""
    yield HEADING
    line: list[str] = []
    for mark in dict.fromkeys(marks):
        line.append(mark)
        if mark[-1] in "01" or len(line) == _MOST_IN_A_LINE:
            yield f"#: {' '.join(line)}"
            line = []
    if line:
        yield f"#: {' '.join(line)}"
