"""What `why_not` returns."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from ankyra.logic.wording import listed

MAX_OBSTACLES = 20

# A list of bindings counts as "yes" if it has a row, and otherwise as "no".
Aim: TypeAlias = Literal["yes", "no", "value"]


@dataclass(frozen=True)
class Obstacle:
    """Where a rule stops. One of greater `depth` explains the last one of lesser depth."""

    wording: str
    # In the notation.
    condition: str | None = None
    rule: str | None = None
    quote: str | None = None
    depth: int = 0


@dataclass(frozen=True)
class Fact:
    """A fact to add, to take away, or to state in place of another."""

    action: Literal["add", "remove", "change"]
    formula: str
    wording: str
    replaces: str | None = None
    # Other values that give the same answer in its place.
    alternatives: tuple[str, ...] = ()
    # For a number or a date: the next value past it, which does not give that answer.
    threshold: str | None = None
    # A value that was chosen freely. Others may do as well.
    is_example: bool = False

    def __str__(self) -> str:
        remarks = [f"or {listed(self.alternatives, 'or')}"] if self.alternatives else []
        remarks += [f"but not {self.threshold}"] if self.threshold else ["for example"] * self.is_example
        return ", ".join([f"{'take away that ' * (self.action == 'remove')}{self.wording}", *remarks])

    @property
    def notation(self) -> str:
        if self.action == "change":
            return f"{self.formula} in place of {self.replaces}"
        return f"{self.action} {self.formula}"


@dataclass(frozen=True)
class Way:
    """With these facts the kernel accepts the answer, and no smaller part of them gives that outcome."""

    outcome: Aim
    # As it is printed: `yes`, `150 mg`, `x = ann; x = bob`.
    answer: str
    facts: tuple[Fact, ...]
    # Those of the problem's hypotheses that the answer would rest on, in English.
    hypotheses: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        under = f", assuming that {listed(self.hypotheses)}," if self.hypotheses else ""
        return f"The answer would be {self.answer}{under} with"


@dataclass(frozen=True)
class WhyNot:
    """Nothing says that the facts of a way are true, or that there is no other way."""

    obstacles: tuple[Obstacle, ...] = ()
    ways: tuple[Way, ...] = ()
    # Whether the search stopped at a limit, or found more than it lists. Then even a smaller way may be missing.
    cut_short: bool = False
    # Why there was no search.
    note: str | None = None

    @property
    def caveat(self) -> str:
        if self.note:
            return self.note
        if not self.ways:
            stopped = " before the search was cut short" * self.cut_short
            return f"No facts that would change this were found{stopped}. There may be some."
        stopped = "The search was cut short, so there may be other ways, and smaller ones."
        others = stopped if self.cut_short else "There may be other ways."
        return f"The kernel confirmed each way. Nothing says that its facts are true. {others}"

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "caveat": self.caveat}

    def lines(self) -> Iterator[tuple[Literal["heading", "words", "aside"], int, str]]:
        """Each line of the text, with its role and its indent."""
        if self.obstacles:
            yield "heading", 0, "Why not:"
        for obstacle in self.obstacles:
            yield "words", 1 + obstacle.depth, f"- {obstacle.wording}"
            if source := f"“{obstacle.quote}”" if obstacle.quote else obstacle.rule:
                yield "aside", 3 + obstacle.depth, source
        for way in self.ways:
            yield "heading", 0, f"{way.heading}:"
            for fact in way.facts:
                yield "words", 1, f"- {fact}"
                yield "aside", 3, fact.notation
        yield "words", 0, self.caveat

    def __str__(self) -> str:
        return "\n".join("  " * indent + " ".join(text.split()) for _, indent, text in self.lines())
