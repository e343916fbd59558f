"""Replies as text of bounded size. All that qualifies an answer comes before its steps."""

from collections.abc import Iterable, Iterator, Sequence

from ankyra.explanation import Step
from ankyra.inquiry import Inquiry
from ankyra.report import phrases
from ankyra.report.terminal import harmless
from ankyra.result import Result

MAX_REPLY = 40_000
_LINE, _CAVEAT, _STEPS, _PAGE = 2000, 2500, 16_000, 12_000


def line(text: str, most: int = _LINE) -> str:
    """A user's words cannot start a line of their own, and so pass for the server's."""
    text = harmless(" ".join(text.split()))
    return text if len(text) <= most else f"{text[:most]} [cut]"


def fitted(lines: Iterable[str], room: int) -> list[str]:
    """As many as fit, and then how many are left out."""
    kept, lines = list[str](), list(lines)
    for each in lines:
        if (room := room - len(each) - 1) < 0:
            return [*kept, f"  ... and {len(lines) - len(kept):,} more, not shown"]
        kept.append(each)
    return kept


def _section(title: str, items: Iterable[str], note: str = "") -> list[str]:
    listed = [f"  - {line(each)}" for each in items]
    return [f"{title} ({len(listed)}){note}:", *fitted(listed, _CAVEAT)] if listed else [f"{title}: none"]


def verdict(result: Result, basis: str) -> Iterator[str]:
    """`basis` says where the premises came from."""
    problem = result.proof.problem if result.proof else None
    if result.reason:
        yield f"STATUS: not_proven ({result.reason}: {phrases.REASONS[result.reason]}). Give no answer of your own."
        yield from fitted((f"  {line(each)}" for each in phrases.details(result)), _CAVEAT)
    elif result.hypotheses:
        yield f"STATUS: proven_under, ONLY IF the hypotheses below are true. {phrases.without_hypotheses(result)}"
    else:
        yield "STATUS: proven, from the premises as they were written."
    answers = phrases.answers(result)
    yield from _section("ANSWER", answers) if answers[1:] else [f"ANSWER: {line(answers[0])}"]
    if result.question:
        yield f"QUESTION DECIDED: {line(result.question)}"
    yield f"BASIS: {basis}"
    assumed = (f"{each.label}: {each.wording} ({each.formula})" for each in result.hypotheses)
    yield from _section("HYPOTHESES", assumed, ", assumed and not proved")
    yield from _section("ABSENCES", result.absences, ", taken as false only because nothing says otherwise")
    if problem and (source := problem.source):
        cited = [step for step in result.steps if step.check]
        unchecked = [f"step {s.number}: {s.formula}, for “{s.quote}”" for s in cited if s.check == "unchecked"]
        unchecked += [f"the query, for “{source.question}”"] * (source.question_check == "unchecked")
        yield from _section("UNCHECKED MEANINGS", unchecked, ", where nothing checked that the formula says its words")
        if "words" in (source.question_check, *(step.check for step in cited)):
            yield f"  The {'others' if unchecked else 'formulas'} were {phrases.CHECKS['words']}."
        yield from _section("SET ASIDE", (f"“{each.quote.text}” ({each.reason})" for each in source.set_aside))
    elif problem:
        yield f"UNCHECKED MEANINGS: all{' facts of the case' * bool(problem.policy)}, since they rest on no quotes"


def result_reply(name: str, result: Result, basis: str) -> list[str]:
    lines = [*verdict(result, basis), f"RESULT ID: {name}"]
    if result.proof:
        steps = list(map(_step, result.steps))
        # The last step is the conclusion.
        lines += ["", "STEPS:", *fitted(steps[:-1], _STEPS), *steps[-1:], phrases.checked(result, result.proof.problem)]
    return [*lines, "", "Tell the user the status, and each hypothesis, absence and unchecked meaning."]


def _step(step: Step) -> str:
    table = "".join(f" [{', '.join(row)}]" for row in step.table or ())
    return line(f"{step}{table}")


def unread_reply(inquiry: Inquiry, skip: int = 0, room: int = _PAGE) -> list[str]:
    if not (unread := inquiry.unread()):
        return ["UNREAD: none"]
    shown = fitted((f"  - {line(each.text, room // 2)}" for each in unread[skip : skip + room]), room)
    count = sum(each.startswith("  - ") for each in shown)
    more = [f"  ... `unread` with skip={skip + count} lists more"] * (skip + count < len(unread))
    return [f"UNREAD ({len(unread):,}). No answer is given until each is quoted or set aside:", *shown[:count], *more]


def joined(lines: Sequence[str]) -> str:
    return "\n".join(fitted(lines, MAX_REPLY - 100))
