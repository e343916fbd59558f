"""Stacked bars of right, unanswered and wrong answers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from ankyra.evaluate.answering import Score
from ankyra.evaluate.summary import Share, Summary, shares

# Told apart by readers with any kind of colour blindness.
_BARS: dict[Score, tuple[str, str]] = {
    "right": ("right", "#56a6d9"),
    "unanswered": ("unanswered", "#dddddd"),
    "wrong": ("wrong definite", "#d55e00"),
}
# A title stays text, and the same figures give the same file.
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "ankyra",
    "svg.fonttype": "none",
}


def plot_summary(summary: Summary, file: Path) -> None:
    rows = {
        f"{name}{', with hypotheses' * (hypotheses and bool(heading))}": shares(outcomes, hypotheses)
        for name, outcomes in summary.slices().items()
        for heading, hypotheses in summary.views().items()
    }
    plot(rows, summary.title, file)


def plot(rows: Mapping[str, Mapping[Score, Share]], title: str, file: Path) -> None:
    """One bar for each row, with the interval of its right answers. The file's suffix gives the format."""
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(9, 1.6 + 0.35 * len(rows)), layout="constrained")
        axes = figure.subplots()
        labels = [f"{name} (n = {row['right'].whole:,})" for name, row in rows.items()]
        starts = [0.0] * len(rows)
        for score, (label, colour) in _BARS.items():
            widths = [100 * row[score].rate for row in rows.values()]
            axes.barh(labels, widths, left=starts, color=colour, label=label)
            starts = [start + width for start, width in zip(starts, widths, strict=True)]
        for position, row in enumerate(rows.values()):
            axes.plot([100 * end for end in row["right"].interval], [position] * 2, "|-", color="black", linewidth=1)
            axes.text(101, position, f"{row['right'].rate:.1%} right, {row['wrong'].part:,} wrong", va="center")
        axes.set(xlim=(0, 100), xlabel="% of problems, with the 95% Wilson interval of the right answers")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        figure.suptitle(title, wrap=True)
        figure.legend(loc="outside lower center", ncols=len(_BARS), frameon=False)
        figure.savefig(file, dpi=150, metadata={"Date": None} if file.suffix.lower() == ".svg" else None)
