"""The sentence at which two readings of one text part, whatever names each of them chose."""

import textwrap
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass
from functools import partial
from typing import NamedTuple

from ankyra.inquiry.source import sentences
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem, Source
from ankyra.logic.proof_writer import show_premise
from ankyra.logic.syntax import And, Forall, Or, Question, Statement, Unknown, Variable
from ankyra.logic.walk import rename_apart

# These fields hold words of the notation. Any other string in a tree is a name that the reading chose.
_KEYWORD_FIELDS = ("operator", "operators", "function", "mode")


class _Part(NamedTuple):
    """A sentence or the question, and what each of the two readings makes of it."""

    label: str
    trees: tuple[list[Statement | Question], list[Statement | Question]]
    is_used: bool


def where_readings_part(one: Problem, other: Problem, used: Collection[str | None]) -> str | None:
    """In words, the first difference among the premises whose formulas are in `used`, the question, then the rest."""
    parts = _aligned(one, other, used)
    names = [_first_uses([part.trees[side] for part in parts]) for side in (0, 1)]

    def shapes(part: _Part, side: int) -> Counter[str]:
        # A name that only one reading has is known by the sentence that brings it in.
        own, others = names[side], names[1 - side]
        conjuncts = (each for tree in part.trees[side] for each in (tree.parts if isinstance(tree, And) else [tree]))
        return Counter(_shape(tree, lambda name: name if name in others else f"#{own[name]}") for tree in conjuncts)

    for part in sorted(parts, key=lambda part: not part.is_used):
        if shapes(part, 0) != shapes(part, 1):
            first, second = (_short(". ".join(map(show, trees))) or "nothing" for trees in part.trees)
            return f"they part at {part.label}, read as `{first}` and as `{second}`"
    return None


def _aligned(one: Problem, other: Problem, used: Collection[str | None]) -> list[_Part]:
    """Theories that quote no text are compared statement by statement."""
    source = _common_source(one, other)
    spans = sentences(source.text) if source else []
    starts = [span.start for span in spans]
    grouped: dict[int, tuple[list[Premise], list[Premise]]] = {}
    for side, problem in enumerate((one, other)):
        for position, premise in enumerate(problem.premises):
            if source:
                position = max(bisect_right(starts, premise.quote.start) - 1, 0) if premise.quote else len(spans)
            if premise.origin != "units" and not _declares_a_number(premise):
                grouped.setdefault(position, ([], []))[side].append(premise)
    labels = [*(f"“{_short(span.text)}”" for span in spans), "their hypotheses"]
    parts = [
        _Part(
            labels[position] if source else f"statement {position + 1}",
            ([premise.statement for premise in first], [premise.statement for premise in second]),
            any(show_premise(premise, one.syntax) in used for premise in (*first, *second)),
        )
        for position, (first, second) in sorted(grouped.items())
    ]
    question = f"“{_short(source.question)}”" if source else "the question"
    return [*parts, _Part(question, ([one.question], [other.question]), True)]


def _declares_a_number(premise: Premise) -> bool:
    return (
        isinstance(declared := premise.statement, Unknown) and not declared.argument_sorts and declared.sort == "real"
    )


def _common_source(one: Problem, other: Problem) -> Source | None:
    """Each reading's text goes on into the question as far as it quotes it."""
    if not (one.source and other.source):
        return None
    shorter, longer = sorted((one.source, other.source), key=lambda source: len(source.text))
    return longer if longer.text.startswith(shorter.text) else None


def _first_uses(groups: list[list[Statement | Question]]) -> dict[str, int]:
    first: dict[str, int] = {}

    def note(position: int, name: str) -> str:
        first.setdefault(name, position)
        return name

    for position, trees in enumerate(groups):
        for tree in trees:
            _shape(tree, partial(note, position))
    return first


def _shape(tree: Statement | Question, rename: Callable[[str], str]) -> str:
    """The same for trees that differ only in their variables, outer `forall`s, or the order of `&` and `|`."""
    tree = rename_apart(tree)
    while isinstance(tree, Forall) and not any(binder.sort for binder in tree.binders):
        tree = tree.body
    variables: dict[str, int] = {}

    def write(current: object) -> str:
        if isinstance(current, Variable):
            return f"?{variables.setdefault(current.name, len(variables))}"
        if isinstance(current, And | Or):
            return f"{type(current).__name__}({','.join(sorted(map(write, current.parts)))})"
        if isinstance(current, tuple):
            return f"({','.join(map(write, current))})"
        if is_dataclass(current):
            values = ((field.name, getattr(current, field.name)) for field in fields(current))
            written = (str(value) if name in _KEYWORD_FIELDS else write(value) for name, value in values)
            return f"{type(current).__name__}({','.join(written)})"
        return rename(current) if isinstance(current, str) else str(current)

    return write(tree)


def _short(words: str) -> str:
    return textwrap.shorten(words, 300, placeholder="...")
