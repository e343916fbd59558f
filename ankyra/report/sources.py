"""What a result stands on: its texts, its premises, and the places in the one that the other cite."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ankyra.explanation import Step
from ankyra.explanation.lines import origin_of
from ankyra.explanation.wording import wording_for
from ankyra.inquiry.source import untouched
from ankyra.logic.policy.printer import show_rule
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Provision, Skip
from ankyra.logic.problem import MeaningCheck, Problem, Quote
from ankyra.logic.proof_writer import show_premise
from ankyra.logic.syntax import Formula
from ankyra.report.phrases import CHECKS
from ankyra.report.texts import Mark, Text
from ankyra.report.tree import STATED
from ankyra.result import Result

DOUBTFUL_CHECKS = ("words", "unchecked")
_LONG_TEXT = 10_000


class Passage(NamedTuple):
    words: str
    anchor: str | None
    reason: str | None = None


@dataclass
class Statement:
    """A premise or a policy's rule. It has a number if the proof uses it."""

    number: int | None
    wording: str
    formula: str | None
    origin: str
    quotes: list[Passage]
    check: str | None
    is_doubtful: bool
    is_hypothesis: bool = False


class Sources:
    """At most `room` unused statements are put into English. `shown` are the texts that stand earlier on the page."""

    def __init__(self, result: Result, room: int, shown: Set[str]) -> None:
        self._result, self._room, self._shown = result, room, shown
        self.texts: list[Text] = []
        self.used: dict[int, Statement] = {}
        self.unused: list[Statement] = []
        self.unused_count = 0
        self.unread: list[Passage] = []
        self.set_aside: list[Passage] = []
        # The steps that state a policy's rules.
        self.rules: set[int] = set()
        if result.proof:
            self._words = wording_for(problem := result.proof.problem)
            self._read_premises(problem)
            if problem.policy:
                self._read_policy(problem.policy)
            for step in (step for steps in self._steps.values() for step in steps if step.number not in self.used):
                self._use(step, [])
        elif result.unread and result.unread.text:
            text = self._text("t", "The text", result.unread.text)
            self._leave_unread(text, sorted(set(result.unread.quotes), key=lambda quote: (quote.start, quote.end)))

    @cached_property
    def _steps(self) -> dict[str | None, list[Step]]:
        by_formula: dict[str | None, list[Step]] = {}
        for step in (step for step in self._result.steps if step.kind in STATED):
            by_formula.setdefault(step.formula, []).append(step)
        return by_formula

    def _text(self, key: str, title: str, words: str) -> Text:
        self.texts.append(Text(key, title, words, len(words) > _LONG_TEXT and words in self._shown))
        return self.texts[-1]

    def _leave_unread(self, text: Text, quotes: list[Quote]) -> None:
        self.unread += [Passage(quote.text, text.mark(quote, "unread")) for quote in quotes]

    def _use(self, step: Step, quotes: list[Passage], check: str | None = None, is_doubtful: bool = False) -> None:
        self.used[step.number] = Statement(
            step.number, step.wording, step.formula, step.because, quotes, check, is_doubtful, step.kind == "hypothesis"
        )

    def _leave_unused(self, statement: Any, *fields: Any) -> None:
        self.unused_count += 1
        if len(self.unused) < self._room:
            self.unused.append(Statement(None, self._words.statement(statement), *fields))

    def _read_premises(self, problem: Problem) -> None:
        text = None
        if (source := problem.source) and source.text:
            text = self._text("t", "The case" if problem.policy else "The text", source.text)
            for aside in source.set_aside:
                anchor = text.mark(aside.quote, "aside", reason=aside.reason)
                self.set_aside.append(Passage(aside.quote.text, anchor, aside.reason))
            self._leave_unread(text, untouched(source, (each.quote for each in problem.premises if each.quote)))
        steps = {(step.formula, step.quote): step for steps in self._steps.values() for step in steps}
        for premise in (each for each in problem.premises if each.origin != "data"):
            formula, quote = show_premise(premise, problem.syntax), premise.quote
            step = steps.get((formula, quote.text if quote else None))
            quotes = [Passage(quote.text, text.mark(quote, *_mark(step)) if text else None)] if quote else []
            if step is None:
                self._leave_unused(premise.statement, formula, origin_of(premise), quotes, *_check(premise.check))
            elif step.number not in self.used:
                self._use(step, quotes, *_check(step.check))

    def _read_policy(self, policy: PolicyProgram) -> None:
        document = policy.document
        text = document and self._text("d", "The policy's document", document.text)

        def cited(index: int, mark: Mark, step: int | None = None, reason: str | None = None) -> Iterator[Passage]:
            for words in policy.quotes(index):
                places = [text.mark(at, mark, step, reason) for at in document.find(words)] if document and text else []
                yield Passage(words, places[0] if places else None)

        for index, statement in enumerate(policy.statements):
            if not isinstance(statement, Provision | Formula):
                list(
                    cited(index, "aside", reason=statement.reason) if type(statement) is Skip else cited(index, "read")
                )
                continue
            formula = show_rule(statement)
            step = next(iter(self._steps.get(formula, ())), None)
            quotes, is_fact = list(cited(index, *_mark(step))), policy.is_fact(statement)
            check = _check("unchecked" if quotes else None)
            if quotes and document:
                check = "quote found in the document; its meaning is for you to confirm", False
            if step is None:
                origin = "given" if is_fact else f"{policy.name_of(index)} of the policy"
                self._leave_unused(statement, formula, origin, quotes, *check)
            elif not is_fact:
                self.rules.add(step.number)
                self._use(step, quotes, *check)


def _mark(step: Step | None) -> tuple[Mark, int | None]:
    return ("used", step.number) if step else ("read", None)


def _check(check: MeaningCheck | None) -> tuple[str | None, bool]:
    return check and CHECKS[check], check in DOUBTFUL_CHECKS
