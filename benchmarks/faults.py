"""Seeds one fault at a time in a model's translations, and counts what catches it.

    python -m benchmarks.faults RESULTS.jsonl... [--model M] [--api-base URL] [--looks N]

The files are those of `ankyra eval -o`. Without a model, the second look is not measured.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from ankyra.inquiry import Inquiry
from ankyra.inquiry.lint import lint
from ankyra.llm.attempt import Attempt
from ankyra.llm.draft import QUERY, Draft
from ankyra.llm.look import SecondLook
from ankyra.llm.provider import Provider
from ankyra.llm.reader import ModelReader
from ankyra.llm.replies import Aside, Claim, Extraction, Revision
from ankyra.logic.errors import ProviderError
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof_reader import read_proof
from ankyra.logic.syntax import Compare, Complete, Declaration, Implies, Not
from ankyra.logic.walk import rebuild, subtrees
from ankyra.result import Result

OUTCOMES = ("gate or lint", "no answer", "same answer", "other answer")
TIMEOUT = 10


@dataclass(frozen=True)
class Translation:
    text: str
    question: str
    premises: tuple[Premise, ...]
    query: Any
    set_aside: tuple[Aside, ...]

    def attempt(self, overruled: frozenset[str] = frozenset()) -> Attempt:
        """`overruled` are the gate's doubts about the unharmed translation, on which the model must have insisted."""
        by_quote = defaultdict(list)
        for premise in self.premises:
            by_quote[premise.quote.text if premise.quote else ""].append(show(premise.statement))
        claims = tuple(Claim(formula=". ".join(formulas), quote=quote) for quote, formulas in by_quote.items())
        draft = Draft(Extraction(statements=claims, set_aside=self.set_aside, query=show(self.query)))
        attempt = self._attempt(draft)
        if known := [fault for fault in attempt.faults if fault.finding in overruled]:
            draft.revise(Revision(insist=tuple(fault.about or QUERY for fault in known)), known, may_overrule=True)
            attempt = self._attempt(draft)
        return attempt

    def _attempt(self, draft: Draft) -> Attempt:
        return Attempt(Inquiry(self.text, self.question, timeout=TIMEOUT), draft, frozenset())


def translations(files: tuple[str, ...]) -> Iterator[Translation]:
    for line in (line for file in files for line in Path(file).read_text("utf-8").splitlines()):
        result = json.loads(line).get("result") or {}
        if result.get("proof") and (problem := read_proof(result["proof"]).problem).source:
            yield _translation(problem)


def _translation(problem: Problem) -> Translation:
    assert problem.source
    text, question = problem.source.text, problem.source.question
    own, parted, tail = text.rpartition("\n\n")
    text = own if parted and question.startswith(tail) else text
    premises = tuple(p for p in problem.premises if p.origin != "units" and not isinstance(p.statement, Complete))
    asides = (aside for aside in problem.source.set_aside if aside.quote.end <= len(text))
    set_aside = tuple(Aside(sentence=aside.quote.text, reason=aside.reason) for aside in asides)
    return Translation(text, question, premises, problem.question, set_aside)


def _drop_not(part: Any, _: random.Random) -> Any:
    if isinstance(part, Compare) and part.operator == "!=":
        return replace(part, operator="=")
    return part.body if isinstance(part, Not) else None


def _reverse(part: Any, _: random.Random) -> Any:
    return Implies(part.conclusion, part.condition) if isinstance(part, Implies) else None


def _change_number(part: Any, chance: random.Random) -> Any:
    return (part + chance.choice((-1, 1)) if part > 1 else part + 1) if type(part) is int else None


def _harm(tree: Any, change: Callable[[Any, random.Random], Any], chance: random.Random) -> Any:
    """The tree with one part changed, or None if no part can be."""
    open_to = [number for number, part in enumerate(subtrees(tree)) if change(part, chance) is not None]
    if not open_to:
        return None
    chosen, numbers = chance.choice(open_to), iter(range(1 << 30))

    def visit(part: Any) -> Any:
        return change(part, chance) if next(numbers) == chosen else rebuild(part, visit)

    return visit(tree)


def seed_faults(sound: Translation, chance: random.Random) -> Iterator[tuple[str, Translation]]:
    cited = [p for p in sound.premises if p.quote and not isinstance(p.statement, Declaration)]
    changes = {"dropped not": _drop_not, "reversed implication": _reverse, "changed number": _change_number}
    for kind, change in changes.items():
        harmed = [(premise, found) for premise in cited if (found := _harm(premise.statement, change, chance))]
        if harmed:
            victim, statement = chance.choice(harmed)
            premises = (replace(p, statement=statement) if p is victim else p for p in sound.premises)
            yield kind, replace(sound, premises=tuple(premises))
    queries = [found for change in changes.values() if (found := _harm(sound.query, change, chance))]
    if queries:
        yield "any of these in the query", replace(sound, query=chance.choice(queries))
    if quotes := [premise.quote for premise in cited if premise.quote and premise.quote.end <= len(sound.text)]:
        lost = chance.choice(quotes)
        premises = (p for p in sound.premises if p.quote != lost or isinstance(p.statement, Declaration))
        without = replace(sound, premises=tuple(premises))
        yield "lost sentence", without
        excuse = Aside(sentence=lost.text, reason="background")
        yield "sentence wrongly set aside", replace(without, set_aside=(*sound.set_aside, excuse))


def outcome_of(attempt: Attempt, result: Result, sound: Attempt, expected: Result) -> str:
    slips = set(lint(attempt.problem)).difference(lint(sound.problem)) if attempt.problem and sound.problem else None
    if result.reason == "unreadable" or slips:
        return "gate or lint"
    if result.answer is None and result.reason != expected.reason:
        return "no answer"
    return "same answer" if result.answer == expected.answer else "other answer"


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True)
@click.option("--model")
@click.option("--api-base")
@click.option("--looks", default=8, help="Second looks for each kind of fault, and at unharmed translations.")
@click.option("--rounds", default=1, help="Faults of each kind in each translation.")
@click.option("--show", "shown", type=click.Choice(OUTCOMES), help="Print the faults that had this outcome.")
def main(files: tuple[str, ...], model: str | None, api_base: str | None, looks: int, rounds: int, shown: str) -> None:
    chance = random.Random(0)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for_look: dict[str, list[tuple[Translation, Attempt, Result]]] = defaultdict(list)
    for sound in translations(files):
        doubts = frozenset(fault.finding for fault in sound.attempt().faults)
        unharmed = sound.attempt(doubts)
        if (expected := unharmed.solve()[0]).reason == "unreadable":
            continue
        if expected.answer is not None:
            for_look["no fault"].append((sound, unharmed, expected))
        faults = [fault for _ in range(rounds) for fault in seed_faults(sound, chance)]
        for kind, harmed in (fault for number, fault in enumerate(faults) if fault not in faults[:number]):
            attempt = harmed.attempt(doubts)
            result = attempt.solve()[0]
            counts[kind][outcome := outcome_of(attempt, result, unharmed, expected)] += 1
            if outcome == "other answer":
                for_look[kind].append((harmed, attempt, result))
            if outcome == shown:
                changed = set(attempt.entries.values()).symmetric_difference(unharmed.entries.values())
                click.echo(f"{kind}: {sorted(map(str, changed)) or attempt.query}")
    for kind, cases in for_look.items() if model else ():
        for translation, attempt, result in chance.sample(cases, min(looks, len(cases))):
            counts[kind][_look(Provider(str(model), api_base), translation, attempt, result)] += 1
    columns = (*OUTCOMES, "look objects", "look agrees", "no reply")
    click.echo(f"| Fault | Seeded | {' | '.join(columns)} |")
    for kind, count in counts.items():
        seeded = sum(count[outcome] for outcome in OUTCOMES)
        click.echo(f"| {kind} | {seeded} | {' | '.join(str(count[column]) for column in columns)} |")


def _look(provider: Provider, translation: Translation, attempt: Attempt, result: Result) -> str:
    assert attempt.problem
    given = {"text": translation.text, "question": translation.question}
    look = SecondLook(ModelReader(provider, given, lambda _: None))
    try:
        return "look objects" if look.examine(attempt, attempt.problem, result, everything=False) else "look agrees"
    except ProviderError:
        return "no reply"


if __name__ == "__main__":
    main()
