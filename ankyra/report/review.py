"""One result, arranged for the page."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ankyra.explanation import Step
from ankyra.report import phrases
from ankyra.report.sources import DOUBTFUL_CHECKS, Sources
from ankyra.report.tree import Node, Tree
from ankyra.result import Result

# The clauses of a step's `because`, among which stand the absences that it relies on.
_CLAUSES = re.compile(r", since |; |, and \S+ is closed")
_OUTCOME = re.compile(r" (?:has no value|is \S+)\Z")
_NUMBER = re.compile(r"(?<!\S)(\d+)(?![^\s,;])")
_MANY_NUMBERS = re.compile(r"((?:\d+, ){8})(?:\d+, )+")
_MANY_USES = 16


class Notice(NamedTuple):
    words: str
    step: int | None
    label: str | None = None


class Review:
    """`key` starts every id. Past `room` steps, the others are listed as plain lines, which a browser lays out fast."""

    def __init__(self, result: Result, key: str, room: int, shown: Set[str]) -> None:
        self.result, self.key, self.room = result, key, room
        problem = result.proof and result.proof.problem
        self.source = problem and problem.source
        self.question = self.source.question if self.source else result.question or result.asked
        self.is_question_doubtful = bool(self.source and self.source.question_check in DOUBTFUL_CHECKS)
        # In large type, "none" could pass for an answer: a dose of none.
        self.answers = ["no answer"] if result.answer is None else phrases.answers(result)
        self.details = list(phrases.details(result))
        self.checked = problem and phrases.checked(result, problem)
        self.has_data = bool(problem and any(premise.origin == "data" for premise in problem.premises))

        self.sources = sources = Sources(result, room, shown)
        self.tree = Tree(result.steps, sources.rules, room)
        self.turning_points = list(self.tree.turning_points())
        # The table has room first for what a reader may have got wrong.
        by_need = sorted(sources.used.values(), key=lambda each: (not each.is_hypothesis, not each.quotes))
        self.premises = sorted(by_need[:room], key=lambda each: each.number or 0)
        self.doubtful = sorted(number for number, each in sources.used.items() if each.is_doubtful)
        self._anchors = {each.number: f"{key}p{each.number}" for each in self.premises}
        self._anchors |= {number: f"{key}s{number}" for number in self.tree.nodes}
        self.listed = {each.number for each in self.premises}
        self.overflow = [step for step in result.steps if step.number not in self._anchors]

        guessed = {step.formula: step.number for step in result.steps if step.kind == "hypothesis"}
        self.hypotheses = [Notice(each.wording, guessed.get(each.formula), each.label) for each in result.hypotheses]
        self.gaps = [step.number for step in result.steps if step.kind == "missing"]
        self.absences, self.on_absence = _absences(result.absences, (node.step for node in self.tree.nodes.values()))

    def anchor(self, number: int) -> str | None:
        return self._anchors.get(number)

    @staticmethod
    def because(node: Node) -> tuple[list[str | int], list[int]]:
        """Its words, with the numbers of the steps that stand elsewhere set apart; and those that it does not name."""
        words, unnamed = node.step.because, {str(step.number): step.number for step in node.elsewhere}
        if len(node.step.uses) > _MANY_USES:
            words = _MANY_NUMBERS.sub(r"\1…, ", words, count=1)
        # What follows "since" is about values, and its numbers are no steps.
        head, *tail = words.partition(", since ")
        parts = [unnamed.pop(part, part) for part in _NUMBER.split(head)]
        return [*parts, "".join(tail)], list(unnamed.values())


def _absences(absences: Sequence[str], steps: Iterable[Step]) -> tuple[list[Notice], set[int]]:
    """Each absence with a step that relies on it, and all such steps."""
    first: dict[str, int] = {}
    relying: set[int] = set()
    subjects = {words.rpartition("counts towards ")[2]: words for words in absences}
    for step in steps:
        clauses = [step.wording] if step.kind == "absence" else _CLAUSES.split(step.because)
        if step.kind == "aggregate":
            clauses.append(_OUTCOME.sub("", step.wording))
        for words in filter(None, map(subjects.get, clauses)):
            first.setdefault(words, step.number)
            relying.add(step.number)
    return [Notice(words, first.get(words)) for words in absences], relying
