"""A Result as coloured text. `click.echo` drops the colours where they are not wanted."""

import re
from collections.abc import Iterator

from click import style

from ankyra.explanation import Step
from ankyra.report import phrases
from ankyra.report.phrases import CHECKS, REASONS
from ankyra.result import Result, Usage

# A longer list shows its two ends; --json has all of it.
_MAX_STEPS, _MAX_ABSENCES = 200, 20

_COLOURS = {"proven": "green", "proven_under": "yellow", "not_proven": "red"}
# Control and direction characters in a user's text could repaint or reorder the screen. Tag characters hide words, and
# a lone surrogate cannot be written at all.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def on_one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def render(result: Result) -> str:
    sections = (
        _outcome(result),
        _steps(result.steps),
        _narration(result.narration),
        _caveats(result),
        _why_not(result),
    )
    return "\n\n".join(text for section in sections if (text := "\n".join(section)))


def _outcome(result: Result) -> Iterator[str]:
    if result.proof:
        problem = result.proof.problem
        if problem.source:
            yield f"Question: {on_one_line(problem.source.question)}"
        label = "Read as: " if problem.source else "Question:"
        yield f"{label} {on_one_line(str(result.question))}"
    first, *others = map(on_one_line, phrases.answers(result))
    yield f"Answer:   {style(first, bold=True)}"
    yield from (f"          {style(other, bold=True)}" for other in others)
    status = style(result.status, fg=_COLOURS[result.status], bold=True)
    if result.reason:
        status += f" ({result.reason}: {REASONS[result.reason]})"
    elif result.hypotheses:
        status += " " + ", ".join(on_one_line(hypothesis.label) for hypothesis in result.hypotheses)
    yield f"Status:   {status}"
    yield from (f"          {on_one_line(line)}" for line in phrases.details(result))
    for hypothesis in result.hypotheses:
        yield style(
            f"          {on_one_line(hypothesis.label)}, not in the text: {on_one_line(hypothesis.wording)}",
            fg="yellow",
        )
    if result.status == "proven_under":
        yield style(f"          {phrases.without_hypotheses(result)}", fg="yellow")
    yield from _readings(result)


def _readings(result: Result) -> Iterator[str]:
    """The kernel proves the logic and not the translation, so how that was checked stands beside the status."""
    if result.proof and (source := result.proof.problem.source):
        subjects: dict[str, list[str]] = {}
        for step in result.steps:
            if step.check:
                subjects.setdefault(step.check, []).append(str(step.number))
        subjects.setdefault(source.question_check, []).append("the question")
        if len(subjects) == 1:
            yield f"Meaning:  {CHECKS[source.question_check]}"
        else:
            yield "Meaning:  " + "; ".join(f"{', '.join(which)}: {CHECKS[check]}" for check, which in subjects.items())


def _steps(steps: tuple[Step, ...]) -> Iterator[str]:
    width, hidden = len(str(len(steps))), len(steps) - _MAX_STEPS
    shown = (*steps[: _MAX_STEPS // 2], None, *steps[-_MAX_STEPS // 2 :]) if hidden > 0 else steps
    for step in shown:
        if step is None:
            yield style(f"{' ' * width}  ... {hidden:,} more steps; --json has them all", dim=True)
            continue
        colour = "yellow" if step.kind == "hypothesis" else None
        yield f"{step.number:>{width}}. {style(on_one_line(step.wording), fg=colour)}"
        quote = f": {style(f'“{on_one_line(step.quote)}”', fg='cyan')}" if step.quote else ""
        yield f"{' ' * width}     {style(on_one_line(step.because), fg=colour, dim=not colour)}{quote}"
        yield from (f"{' ' * width}       {row}" for row in _aligned(step.table or ()))


def _aligned(table: tuple[tuple[str, ...], ...]) -> Iterator[str]:
    """The last cell of a row sets no width, so that a long one does not push the others apart."""
    rows = [list(map(on_one_line, row)) for row in table]
    widths = [max(len(row[at]) for row in rows if row[at + 1 :]) for at in range(max(map(len, rows), default=1) - 1)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, [*widths, 0], strict=False)).rstrip()


def _narration(narration: str | None) -> Iterator[str]:
    if narration:
        yield style(f"{phrases.NARRATION}:", fg="yellow")
        yield from map(on_one_line, narration.splitlines())


def _caveats(result: Result) -> Iterator[str]:
    if result.proof:
        problem = result.proof.problem
        for aside in problem.source.set_aside if problem.source else ():
            yield style(f"Set aside: “{on_one_line(aside.quote.text)}” ({on_one_line(aside.reason)})", fg="yellow")
        for absence in result.absences[:_MAX_ABSENCES]:
            yield style(f"Relies on an absence: {on_one_line(absence)}", fg="yellow")
        if (hidden := len(result.absences) - _MAX_ABSENCES) > 0:
            yield style(f"... and on {hidden:,} more; --json has them all", fg="yellow")
        yield style(phrases.checked(result, problem), dim=True)
    if result.usage.calls:
        yield style(usage_line(result.usage), dim=True)


def _why_not(result: Result) -> Iterator[str]:
    for role, indent, text in result.why_not.lines() if result.why_not else ():
        yield "  " * indent + style(on_one_line(text), bold=role == "heading", dim=role == "aside")


def usage_line(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
    calls = f"{usage.calls} model call{'s' * (usage.calls != 1)}"
    return f"{calls}, {usage.prompt_tokens + usage.completion_tokens:,} tokens, {cost}."
