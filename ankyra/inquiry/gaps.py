"""What would settle an open goal, for a model to mend its reading by. The solver tries each candidate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ankyra.engine import Decider
from ankyra.inquiry.claims import claims_of
from ankyra.inquiry.lint import bare_unknowns, notions
from ankyra.logic.errors import LimitError, TheoryError
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.syntax import Atom, Formula, Implies, Not, Question, Unknown, ValueOf, Variable
from ankyra.logic.walk import atoms, free_variables
from ankyra.result import Result
from ankyra.whynot import settling_facts

# Counts, not the clock, bound the work, so that the same theory always gives the same request.
_MAX_TRIED = 16
_MAX_LINKS = 8


@dataclass(frozen=True)
class Gaps:
    """Each of `facts` and `links` would settle the goal on its own. Nothing says that any of them is true."""

    facts: list[str]
    links: list[str]
    numbers_without_a_value: list[str]
    unused_sentences: list[str]


def find_gaps(problem: Problem, timeout: float | None) -> Gaps:
    reached = _reached(problem)
    numbers = bare_unknowns(problem)
    used = {p.quote for p in problem.premises if not reached.keys().isdisjoint(notions(p.statement, numbers))}
    apart = (p.quote for p in problem.premises if p.quote not in used and notions(p.statement, numbers))
    unused = list(dict.fromkeys(quote.text for quote in apart if quote))
    trial = _Trial(problem, timeout)
    try:
        facts = list(settling_facts(trial.problem, _MAX_TRIED, timeout))
        # Assuming the goal itself is no help, but a rule may lead to it.
        asked = (atom for atom in dict.fromkeys(atoms(problem.question)) if not free_variables(atom))
        goals = [literal for atom in islice(asked, _MAX_TRIED) for literal in trial.settling(atom)]
        links = list(islice(trial.links(list(dict.fromkeys(goals + facts))), _MAX_LINKS))
        open_numbers = trial.open_numbers([name for name in reached if name in numbers][:_MAX_TRIED])
    except (LimitError, TheoryError):
        return Gaps([], [], [], unused)
    facts = [literal for literal in facts if literal not in goals]
    return Gaps(list(map(show, facts)), list(map(show, links)), open_numbers, unused)


def _reached(problem: Problem) -> dict[str, None]:
    """The notions that a chain of premises ties to the goal, nearest first."""
    numbers = bare_unknowns(problem)
    groups: dict[str, list[list[str]]] = {}
    for premise in problem.premises:
        group = notions(premise.statement, numbers)
        for name in group:
            groups.setdefault(name, []).append(group)
    pending = notions(problem.question, numbers)
    reached = dict.fromkeys(pending)
    for name in pending:
        for other in (other for group in groups.get(name, ()) for other in group):
            if other not in reached:
                reached[other] = None
                pending.append(other)
    return reached


class _Trial:
    def __init__(self, problem: Problem, timeout: float | None) -> None:
        self._premises = tuple(Premise(premise.statement) for premise in problem.premises)
        self.problem, self._timeout = replace(problem, premises=self._premises, source=None), timeout
        self._decider = Decider()

    def settling(self, atom: Atom) -> Iterator[Formula]:
        if atom.predicate not in bare_unknowns(self.problem):
            for literal in (atom, Not(atom)):
                if self._decide(self.problem.question, literal).answer is not None:
                    yield literal

    def links(self, facts: list[Formula]) -> Iterator[Formula]:
        """Rules that lead to one of the facts, from something that is known and that no rule yet builds on."""
        statements = [premise.statement for premise in self._premises if isinstance(premise.statement, Formula)]
        claims = [claim for statement in statements for claim in claims_of(statement) if isinstance(claim.atom, Atom)]
        built_on = {atom.predicate for claim in claims if not claim.asserted for atom in atoms(claim.atom)}
        ends = dict.fromkeys(atom for claim in claims for atom in atoms(claim.atom) if atom.predicate not in built_on)
        anyone = Variable("?x")
        for fact in facts[:_MAX_LINKS]:
            (wanted,) = atoms(fact)
            subject, general = wanted.arguments[:1], Atom(wanted.predicate, (anyone, *wanted.arguments[1:]))
            known = dict.fromkeys(Atom(end.predicate, (*subject, *end.arguments[1:])) for end in ends if end.arguments)
            for atom in islice(known if subject else (), _MAX_LINKS):
                if not free_variables(atom) and self._decide(atom).answer == "yes":
                    condition = Atom(atom.predicate, (anyone, *atom.arguments[1:]))
                    yield Implies(condition, general if fact == wanted else Not(general))

    def open_numbers(self, names: list[str]) -> list[str]:
        statements = (premise.statement for premise in self._premises)
        numbers = {s.name for s in statements if isinstance(s, Unknown) and not s.argument_sorts and s.sort != "thing"}
        return [name for name in names if name in numbers and self._decide(ValueOf(name)).reason == "independent"]

    def _decide(self, question: Question, *added: Formula) -> Result:
        problem = replace(self.problem, premises=(*self._premises, *map(Premise, added)), question=question)
        result = self._decider.decide(problem, self._timeout)
        if result.reason == "limit":
            raise LimitError(str(result.detail))
        return result
