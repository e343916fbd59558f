"""One question about one text, and the theory that proposals build up for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ankyra.engine import decide
from ankyra.inquiry.cited import CitedTheory
from ankyra.inquiry.gate import Gate, Refusal
from ankyra.inquiry.ledger import Ledger, malformed
from ankyra.inquiry.query import query_check
from ankyra.inquiry.source import excerpt, require_words
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.parser import parse_question, parse_statement
from ankyra.logic.problem import Premise, Problem, Quote, Source, meaning_of
from ankyra.logic.syntax import Atom, Compare, Formula, Question, Statement, Value, conjoin
from ankyra.logic.walk import free_variables
from ankyra.result import Result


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
        self, text: str, question: str, *, logic: str = "auto", hypotheses: bool = True, timeout: float | None = 30
    ) -> None:
        require_words("question", question)
        if text != "":  # A question may bring its own facts.
            require_words("text", text)
        Deadline(timeout)
        self._question = question
        self._meaning, self._hypotheses, self._timeout = meaning_of(logic), hypotheses, timeout
        self.gate = self._new_gate(text, question)
        if not text and not (self.gate.asked.givens.words or any(map(str.isdecimal, question))):
            raise InputError("the text holds only a question: add the facts and rules to answer it from")
        self._cited = CitedTheory(self.gate.vocabulary)
        self._ledger = Ledger(self._cited, self.gate.individuals, self._meaning, timeout)
        self._confirmed: set[Quote | Question] = set()

    @property
    def premises(self) -> tuple[Premise, ...]:
        """The cited premises and the conversions in the order proposed, then the hypotheses that stand."""
        cited = (
            replace(premise, check="second_look") if premise.quote in self._confirmed else premise
            for premise in self._cited.premises
        )
        return (*cited, *self._ledger.premises())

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
            if quote is None:
                return self.suppose(statement)
            self.cite(statement, quote)
        except Refusal as refusal:
            return Proposal("rejected", str(refusal))
        return Proposal("cited")

    def set_aside(self, sentence: str, reason: str) -> None:
        """Records that a sentence is left out on purpose. The result shows it, with the reason."""
        require_string("sentence", sentence)
        require_string("reason", reason)
        self.gate.coverage.set_aside(sentence, reason)

    def unread(self) -> list[Quote]:
        """The sentences that are neither cited nor set aside."""
        return self.gate.coverage.unread()

    def solve(self, query: str, presupposed: Sequence[str] = ()) -> Result:
        """States the goal, and reports on the theory so far. No `presupposed` value counts as an answer."""
        require_string("query", query)
        result = decide(self.problem(parse_question(query), presupposed), self._timeout)
        if result.answer is None:
            return result
        if gap := self.reading_gap():
            return Result.unreadable(gap, self.gate.coverage.text(), self.unread())
        if result.hypotheses and not self._hypotheses:
            needed = "; ".join(f"{hypothesis.wording} ({hypothesis.formula})" for hypothesis in result.hypotheses)
            return Result.unanswered("incomplete", f"hypotheses are off, and the answer needs to assume: {needed}")
        return result

    # The rest serves the wave loop, which works on parsed statements and has a second look to appeal to.

    def cite(self, statement: Statement, quote: str, *, overrule: bool = False) -> Quote:
        """Raises Refusal. Whoever overrules the gate's doubts must have the statement confirmed."""
        support = self.gate.examine(statement, quote, overrule=overrule)
        try:
            self._cited.add(Premise(statement, "cited", quote=support.quote, check=support.check))
        except TheoryError as error:
            raise Refusal(malformed(error)) from None
        self.gate.record(statement, support)
        return support.quote

    def suppose(self, statement: Statement) -> Proposal:
        """Raises Refusal."""
        self._cited.supply_conversions(statement)
        if not (self._hypotheses and self._ledger.holds(statement)):
            if strangers := self.gate.vocabulary.undeclared_numbers(statement):
                raise Refusal(f"no quoted statement uses the number {strangers[0]}, so its value could settle nothing")
            if self._ledger.follows(statement):
                return Proposal("derivable")
            if not self._hypotheses:
                raise Refusal("it has no quote and does not follow, and hypotheses are off; quote the text")
            if objection := self._ledger.enter(statement):
                raise Refusal(objection)
        return Proposal("hypothesis", label=self._ledger.label(statement))

    def problem(self, asked: Question, presupposed: Sequence[str] = ()) -> Problem:
        """States the goal, and returns the problem as it stands."""
        goal, gate = _without(asked, presupposed), self.gate
        gate.individuals.learn(goal)
        self._cited.supply_conversions(goal)
        self._ledger.aim_at(goal)
        check = "second_look" if asked in self._confirmed else query_check(asked, gate.asked, gate.vocabulary)
        source = Source(gate.coverage.text(), self._question, check, gate.coverage.sentences_set_aside())
        return Problem(self.premises, goal, meaning=self._meaning, source=source)

    def confirm(self, quotes: Iterable[Quote], asked: Question) -> None:
        """Records that a second look agreed with the query, and with every statement that has one of these quotes."""
        self._confirmed.update(quotes, [asked])

    def reading_gap(self) -> str | None:
        """Why the text is not yet read well enough to answer from."""
        if not (unread := self.unread()):
            return None
        others = f" (and {len(unread) - 1} more)" if unread[1:] else ""
        return f"{excerpt(unread[0].text)}{others} is neither cited in full nor set aside, and may hold an exception"

    def _new_gate(self, text: str, question: str) -> Gate:
        return Gate(text, question)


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
