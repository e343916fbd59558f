"""One question about one text, and the theory that proposals build up for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ankyra.engine import decide
from ankyra.inquiry.cited import CitedTheory
from ankyra.inquiry.gate import Gate, Refusal
from ankyra.inquiry.ledger import Ledger, malformed
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.parser import parse_question, parse_statement
from ankyra.logic.problem import Premise, Problem, Quote, Source, meaning_of
from ankyra.logic.syntax import Atom, Compare, Formula, Question, Statement, Value, conjoin
from ankyra.logic.walk import free_variables
from ankyra.result import Result

MAX_LENGTH = 1_000_000


@dataclass(frozen=True)
class Proposal:
    """What became of a proposal. A rejected one has a `reason`, and a hypothesis has a `label`."""

    kind: Literal["cited", "derivable", "hypothesis", "rejected"]
    reason: str | None = None
    label: str | None = None


class Inquiry:
    """Sorts proposed statements about a text, and answers from those that it accepts.

    `timeout` is the seconds that the solver has each time it is needed.
    """

    def __init__(
        self, text: str, question: str, *, logic: str = "auto", hypotheses: bool = True, timeout: float = 30
    ) -> None:
        for name, words in (("text", text), ("question", question)):
            require_string(name, words)
            if len(words) > MAX_LENGTH:
                raise InputError(f"the {name} has {len(words):,} characters; the limit is {MAX_LENGTH:,}")
            if not any(map(str.isalnum, words)):
                raise InputError(f"the {name} is empty")
        Deadline(timeout)
        self._text, self._question = text, question
        self._meaning, self._hypotheses, self._timeout = meaning_of(logic), hypotheses, timeout
        self._gate = Gate(text, question)
        self._cited = CitedTheory()
        self._ledger = Ledger(self._cited, self._gate.individuals, self._meaning, timeout)

    @property
    def premises(self) -> tuple[Premise, ...]:
        """The cited premises in the order proposed, then the hypotheses that stand."""
        return (*self._cited.premises, *self._ledger.premises())

    def propose(self, formula: str, quote: str | None = None) -> Proposal:
        """Sorts one statement. A quote that fails its checks is rejected, and never becomes a hypothesis."""
        require_string("formula", formula)
        if quote is not None:
            require_string("quote", quote)
        try:
            statement = parse_statement(formula)
        except TheoryError as error:
            return Proposal("rejected", f"it is not one statement in the notation: {error}")
        try:
            return self._suppose(statement) if quote is None else self._cite(statement, quote)
        except Refusal as refusal:
            return Proposal("rejected", str(refusal))

    def set_aside(self, sentence: str, reason: str) -> None:
        """Records that a sentence is left out on purpose. The result shows it, with the reason."""
        require_string("sentence", sentence)
        require_string("reason", reason)
        self._gate.set_aside(sentence, reason)

    def unread(self) -> list[Quote]:
        """The sentences that are neither cited nor set aside."""
        return self._gate.unread()

    def solve(self, query: str, presupposed: Sequence[str] = ()) -> Result:
        """States the goal, and reports on the theory so far. No `presupposed` value counts as an answer."""
        require_string("query", query)
        asked = parse_question(query)
        goal = _without(asked, presupposed)
        self._gate.individuals.learn(goal)
        self._ledger.aim_at(goal)
        source = Source(self._text, self._question, self._gate.check_of(asked), self._gate.sentences_set_aside())
        result = decide(Problem(self.premises, goal, meaning=self._meaning, source=source), self._timeout)
        if result.answer is None:
            return result
        if unread := self.unread():
            sentence = " ".join(unread[0].text.split())
            others = f" (and {len(unread) - 1} more)" if unread[1:] else ""
            detail = f'"{sentence}"{others} is neither cited in full nor set aside, and may hold an exception'
            return Result.unanswered("unreadable", detail)
        if result.hypotheses and not self._hypotheses:
            needed = "; ".join(f"{hypothesis.wording} ({hypothesis.formula})" for hypothesis in result.hypotheses)
            return Result.unanswered("incomplete", f"hypotheses are off, and the answer needs to assume: {needed}")
        return result

    def _cite(self, statement: Statement, quote: str) -> Proposal:
        support = self._gate.examine(statement, quote)
        try:
            self._cited.add(Premise(statement, "cited", quote=support.quote, check=support.check))
        except TheoryError as error:
            raise Refusal(malformed(error)) from None
        self._gate.record(statement, support)
        return Proposal("cited")

    def _suppose(self, statement: Statement) -> Proposal:
        if not (self._hypotheses and self._ledger.holds(statement)):
            if self._ledger.follows(statement):
                return Proposal("derivable")
            if not self._hypotheses:
                raise Refusal("it has no quote and does not follow, and hypotheses are off; quote the text")
            if objection := self._ledger.enter(statement):
                raise Refusal(objection)
        return Proposal("hypothesis", label=self._ledger.label(statement))


def _without(question: Question, presupposed: Sequence[str]) -> Question:
    if isinstance(presupposed, str):
        raise InputError("presupposed must be a list of values, not one string")
    if not isinstance(question, Formula):
        return question
    values = dict.fromkeys(value for written in presupposed for value in _readings(written))
    return conjoin(question, *(Compare("!=", asked, value) for asked in free_variables(question) for value in values))


def _readings(written: str) -> list[Value]:
    """The value as the notation reads it; plain words, such as "motor vehicle", also as one name."""
    require_string("presupposed value", written)
    try:
        match parse_statement(f"value({written})"):
            case Atom(arguments=(value,)) if isinstance(value, Value):
                return [value]
    except TheoryError:
        pass
    return [written, "_".join(written.split())]
