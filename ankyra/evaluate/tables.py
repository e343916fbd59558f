"""A run's figures on the terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from ankyra.evaluate.answering import Outcome
from ankyra.evaluate.summary import Share, Summary, by_status, shares
from ankyra.report.terminal import harmless

_MOST_LISTED = 20


def render(summary: Summary) -> Iterator[RenderableType]:
    yield _plain(summary.title, "bold")
    yield _plain(summary.selection)
    for heading, hypotheses in summary.views().items():
        yield _plain(f"\n{heading}".rstrip(), "bold")
        yield _table(summary, hypotheses)
    yield _plain("Shares are in %, with 95% Wilson intervals.\n", "dim")
    for status, counts in by_status(summary.outcomes).items():
        if status != "not_proven":
            yield _plain(f"{status}: {counts['right']:,} right, {counts['wrong']:,} wrong")
        elif counts["right"]:
            yield _plain(f"independent, and the key is Unknown: {counts['right']:,} right")
    if reasons := summary.reasons():
        yield _plain("unanswered: " + ", ".join(f"{count:,} {reason}" for reason, count in reasons.items()))
    if summary.usage.calls:
        yield _plain(_usage(summary))
    if wrong := summary.having("wrong"):
        yield _plain("\nWrong definite answers", "bold")
        yield from (_plain(_wrong(outcome)) for outcome in wrong[:_MOST_LISTED])
        if len(wrong) > _MOST_LISTED:
            yield _plain(f"... and {len(wrong) - _MOST_LISTED:,} more; --json has them all", "dim")


def _plain(line: str, style: str = "") -> Text:
    """Ids and answers come from the file and the model, and are never read as markup."""
    return Text(harmless(line), style)


def _table(summary: Summary, hypotheses: bool) -> Table:
    headings = (Column(heading, justify="right") for heading in ("n", "right", "wrong definite", "unanswered"))
    table = Table("logic", *headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, outcomes in summary.slices().items():
        right, wrong, unanswered = shares(outcomes, hypotheses).values()
        table.add_row(name, f"{len(outcomes):,}", _share(right), _share(wrong), f"{unanswered.part:,}")
    return table


def _share(share: Share) -> str:
    low, high = share.interval
    return f"{share.part:,} {100 * share.rate:5.1f} {f'[{100 * low:.1f}, {100 * high:.1f}]':>13}"


def _usage(summary: Summary) -> str:
    usage = summary.usage
    tokens = usage.prompt_tokens + usage.completion_tokens
    return (
        f"model calls: {usage.calls:,} ({usage.stored:,} from the store), "
        + f"a median of {summary.median_calls:g} a problem; " * (summary.median_calls > 0)
        + (
            f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out; "
            if tokens
            else "tokens not reported; "
        )
        + ("cost unknown" if usage.cost is None else f"${usage.cost:.4f}")
    )


def _wrong(outcome: Outcome) -> str:
    return " ".join(
        f"{outcome.example.id}: {outcome.status} {outcome.answer:.60}; the key is {outcome.example.key}".split()
    )
