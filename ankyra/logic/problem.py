"""A problem: the premises, where each came from, and the question."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

from ankyra.logic.errors import InputError, Place, TheoryError
from ankyra.logic.syntax import Complete, Question, Statement, Syntax, node

if TYPE_CHECKING:
    from ankyra.logic.policy.program import PolicyProgram

# "given" is a statement of the user's own theory, and "data" a row of the user's own table. "units" is a standard
# conversion, such as the minutes in an hour.
Origin: TypeAlias = Literal["given", "data", "cited", "hypothesis", "units"]

# How a formula was found to say what its words say: read by the built-in grammar, its names and numbers found in
# the quote, compared by a model's second look, or not at all.
MeaningCheck: TypeAlias = Literal["grammar", "words", "second_look", "unchecked"]

# "one_way" reads rules forwards only, with `not p` a fact like any other.
Meaning: TypeAlias = Literal["classical", "one_way"]


@node
class Quote:
    """The characters `start` to `end` of the source text, exactly as they stand there."""

    start: int
    end: int
    text: str


@node
class SetAside:
    """A sentence that no premise formalises, and why."""

    quote: Quote
    reason: str


@node
class Source:
    """The words that a problem was read from. Quotes point into `text`, never into `question`."""

    text: str
    question: str
    question_check: MeaningCheck
    set_aside: tuple[SetAside, ...] = ()


@dataclass(slots=True)
class Premise:
    """A cited premise has a quote and a check; a hypothesis has a label such as H1."""

    statement: Statement
    origin: Origin = "given"
    place: Place | None = None
    quote: Quote | None = None
    check: MeaningCheck | None = None
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    premises: tuple[Premise, ...]
    question: Question
    syntax: Syntax = "ank"
    meaning: Meaning = "classical"
    source: Source | None = None
    # Under a policy, the premises are the facts of one case.
    policy: "PolicyProgram | None" = None

    def trees(self) -> list[Statement | Question]:
        return [*(premise.statement for premise in self.premises), self.question]

    def without_hypotheses(self) -> "Problem":
        """Outside a policy, `complete` stays: it derives nothing, and an absence means nothing without it."""
        if all(premise.origin != "hypothesis" for premise in self.premises):
            return self
        idle = () if self.policy else Complete
        kept = (p for p in self.premises if p.origin != "hypothesis" or isinstance(p.statement, idle))
        return replace(self, premises=tuple(kept))


@dataclass(frozen=True, slots=True)
class Theory:
    """What a file holds: its statements, and the questions that it asks."""

    premises: tuple[Premise, ...]
    questions: tuple[Question, ...]


def describe(premise: Premise) -> str:
    """Names a premise in a message."""
    if premise.quote:
        return f"“{' '.join(premise.quote.text.split())}”"
    return premise.label or (f"the statement at {premise.place}" if premise.place else "a statement")


def located(premise: Premise, message: str, hint: str | None = None) -> TheoryError:
    return TheoryError(message if premise.place else f"in {describe(premise)}: {message}", premise.place, hint)


def meaning_of(logic: str) -> Meaning:
    if logic not in ("auto", "L1"):
        raise InputError(f'logic must be "auto" or "L1", not {logic!r}')
    return "classical" if logic == "auto" else "one_way"
