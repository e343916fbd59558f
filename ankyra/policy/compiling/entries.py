"""One statement of the policy being compiled, with what is known of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ankyra.logic import syntax as s
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.rules import subject_of
from ankyra.logic.policy.syntax import Declared, PolicyStatement, Provision, Skip
from ankyra.policy.compiling.outline import Sentence


@dataclass(eq=False)
class Entry:
    """It has no statement if its text does not parse, and several only as in `input a, b.`"""

    id: str
    statements: tuple[PolicyStatement, ...]
    text: str
    cited: tuple[Sentence, ...] = ()
    questions: tuple[s.Question, ...] = ()
    # If it stands in the existing file: the comments and space before it, and the rest of its last line.
    before: str | None = None
    after: str = ""
    # What is wrong with it by itself. Its faults as a part of the whole are worked out afresh each time.
    fault: str | None = None
    # Why it is no longer live.
    dropped: str | None = None
    # The statement of the existing file whose place it takes.
    replaces: "Entry | None" = None
    # Made from an existing statement without the model, so there is nothing to check.
    is_carried: bool = False

    @property
    def is_new(self) -> bool:
        return self.before is None and not self.is_carried

    @property
    def statement(self) -> PolicyStatement | None:
        return self.statements[0] if self.statements else None

    @property
    def label(self) -> str:
        match self.statement:
            case Provision(name):
                return f"rule {name}"
            case Declared(role, name):
                return f"{role} {name}"
            case s.Sort(name):
                return f"sort {name}"
            case Skip(quotes):
                return f"the skip of “{quotes[0]:.60}”"
        return f"`{' '.join(self.text.split()):.60}`"

    @cached_property
    def bare(self) -> str:
        """Without its citation. The model is shown it again with each later section."""
        statements = (replace(e, citation=None) if isinstance(e, Provision | Declared) else e for e in self.statements)
        return " ".join(f"{show_statement(each)}." for each in statements) or self.text

    @property
    def names(self) -> set[tuple[type, str]]:
        return {(type(each), each.name) for each in self.statements if isinstance(each, Provision | Declared | s.Sort)}

    @property
    def place(self) -> str | None:
        citation = getattr(self.statement, "citation", None)
        return citation.place if citation else None

    @property
    def quotes(self) -> tuple[str, ...]:
        statement = self.statement
        found = statement if type(statement) is Skip else getattr(statement, "citation", None)
        return found.quotes if found else ()


def concluded(statement: object) -> Iterator[str]:
    """The names that a rule concludes."""
    match statement:
        case Provision(formula=inner) | s.Implies(conclusion=inner) | s.Forall(body=inner):
            yield from concluded(inner)
        case s.And(parts):
            yield from (name for part in parts for name in concluded(part))
        case _ if subject := subject_of(statement):
            yield subject[0].predicate
