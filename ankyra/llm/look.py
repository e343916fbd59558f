"""The second look: in a request of its own, the model holds our wording of each formula against its quote."""

from collections.abc import Iterator

from ankyra.inquiry.source import excerpt
from ankyra.llm.attempt import Attempt
from ankyra.llm.draft import QUERY, Entry, Finding
from ankyra.llm.reader import ModelReader
from ankyra.llm.replies import Look, ReplyError
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import Choose, Complete, Define, Modal, Sort, Unless
from ankyra.logic.walk import subtrees
from ankyra.result import Result


class SecondLook:
    """It is not told the answer, so that it cannot be swayed by liking or disliking it."""

    def __init__(self, reader: ModelReader) -> None:
        self._reader = reader
        # A later look is told what an earlier one found, so that asking again is no way round it.
        self._objections: dict[tuple[str, str], str] = {}

    def examine(self, attempt: Attempt, problem: Problem, result: Result, everything: bool) -> list[Finding]:
        """What differs from the text. If nothing does, the inquiry records what was confirmed."""
        everything = everything or _rests_on_everything(problem, result)
        shown = list(attempt.statements) if everything else _used(attempt, result)
        shown = [number for number in shown if number not in attempt.idle_entries and self._wording(attempt, number)]
        ids = [QUERY, *shown]

        def check(look: Look) -> None:
            if sorted(verdict.id for verdict in look.verdicts) != sorted(ids):
                raise ReplyError(f'"verdicts" must have exactly one verdict for each of the ids {ids}')

        query = {"formula": show(problem.question), "wording": attempt.query_wording}
        state = {
            "query": {"id": QUERY, **query, **self._doubt(attempt.query)},
            "statements": [self._item(attempt, number) for number in shown],
            "all_statements_shown": everything,
            "left_out": list(_left_out(attempt, problem, shown)),
        }
        look = self._reader.request("look", state, Look, "Taking a second look", check)
        findings = []
        for verdict in look.verdicts:
            if verdict.verdict == "differs":
                entry = attempt.query if verdict.id == QUERY else attempt.entries[verdict.id]
                difference = verdict.difference or "no reason was given"
                self._objections[entry.formula, entry.quote] = difference
                subject = "the query" if verdict.id == QUERY else f"`{entry.formula}`"
                against = (
                    "the question" if verdict.id == QUERY else excerpt(entry.quote) if entry.quote else "the facts"
                )
                findings.append(
                    Finding(verdict.id, f"a second look found that {subject} differs from {against}: {difference}")
                )
        findings += [
            Finding(None, f"a second look found that {excerpt(item.quote)} was overlooked: {item.reason}")
            for item in look.overlooked
        ]
        if not findings and attempt.asked is not None:
            attempt.inquiry.confirm((quote for n in shown for quote in attempt.quotes.get(n, ())), attempt.asked)
        return findings

    def _item(self, attempt: Attempt, number: int) -> dict[str, object]:
        entry = attempt.entries[number]
        quote = attempt.quotes[number][-1].text if entry.quote else None
        formula = ". ".join(map(show, attempt.statements[number]))
        return {
            "id": number,
            "quote": quote,
            "formula": formula,
            "wording": self._wording(attempt, number),
            **self._doubt(entry),
        }

    def _wording(self, attempt: Attempt, number: int) -> str:
        """That nothing is missing is shown to the user as an assumption, and is no claim to be judged."""
        quoted = bool(attempt.entries[number].quote)
        judged = (each for each in attempt.statements[number] if quoted or not isinstance(each, Complete))
        return "; ".join(map(attempt.wording, judged))

    def _doubt(self, entry: Entry) -> dict[str, str]:
        doubt = self._objections.get((entry.formula, entry.quote), entry.overruled or entry.waived)
        return {"doubt": doubt} if doubt else {}


def _rests_on_everything(problem: Problem, result: Result) -> bool:
    """That something can be, or is absent, would change with any premise that was misread or lost."""
    parts = (part for tree in problem.trees() for part in subtrees(tree))
    return (
        result.logic == "csp"
        or isinstance(result.answer, list)
        or any(isinstance(part, Choose | Modal | Unless | Complete) for part in parts)
    )


def _used(attempt: Attempt, result: Result) -> list[int]:
    """The entries of the proof, with those that declare its names and those that the gate doubted."""
    supposed = {hypothesis.formula for hypothesis in result.hypotheses}
    quoted = {step.quote for step in result.steps if step.quote}
    for number, statements in attempt.statements.items():
        entry = attempt.entries[number]
        if entry.overruled or entry.waived or any(isinstance(s, Sort | Define) for s in statements):
            quoted.update(quote.text for quote in attempt.quotes.get(number, ()))
    return [
        number
        for number, statements in attempt.statements.items()
        if any(quote.text in quoted for quote in attempt.quotes.get(number, ()))
        or not supposed.isdisjoint(map(show, statements))
    ]


def _left_out(attempt: Attempt, problem: Problem, shown: list[int]) -> Iterator[dict[str, str]]:
    for aside in problem.source.set_aside if problem.source else ():
        yield {"quote": aside.quote.text, "reason": f"set aside: {aside.reason}"}
    unused = (quote.text for number, quotes in attempt.quotes.items() if number not in shown for quote in quotes)
    for text in dict.fromkeys(unused):
        yield {"quote": text, "reason": "translated, but not needed"}
