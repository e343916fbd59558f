"""Tabled cases on the terminal, as lines of JSON, and as the names of pages."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from itertools import islice

from click import style

from ankyra.policy.decisions import Decisions, in_words, standing_of
from ankyra.report.terminal import on_one_line, render
from ankyra.result import Result

_MAX_ROWS = 400
_WIDEST = 30
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def render_case(case: str, results: Sequence[Result]) -> str:
    return "\n\n".join([style(f"Case {on_one_line(case)}", bold=True), *dict.fromkeys(map(render, results))])


def render_table(decisions: Decisions) -> str:
    shown = list(islice(decisions, _MAX_ROWS - _MAX_ROWS % len(decisions.outputs)))
    rows = [("case", "output", "decision", "status", "reason")]
    for each in shown:
        answer = "-" if each.reason else in_words(each.answer, each.unit)
        rows.append(
            (on_one_line(each.case), each.output, on_one_line(answer), standing_of(each), on_one_line(each.because))
        )
    widths = [min(_WIDEST, max(len(row[at]) for row in rows)) for at in range(4)]
    cells = [[cell.ljust(width) for cell, width in zip(row, [*widths, 0], strict=True)] for row in rows]
    for row, each in zip(cells[1:], shown, strict=True):
        row[3] = style(row[3], fg="red" if each.reason else "green" if each.status == "proven" else "yellow")
    lines = [style("  ".join(cells[0]), bold=True), *map("  ".join, cells[1:])]
    if hidden := (len(decisions) - len(shown)) // len(decisions.outputs):
        lines.append(f"... and {hidden:,} more cases; --save writes them all")
    return "\n".join([*lines, "", tally(decisions)])


def tally(decisions: Decisions) -> str:
    counts: dict[str, Counter[str]] = {output: Counter() for output in decisions.outputs}
    for each in decisions:
        counts[each.output][each.reason or "decided"] += 1
    lines = [
        f"{output}: {', '.join(f'{count:,} {word}' for word, count in found.most_common()) or 'no cases'}"
        for output, found in counts.items()
    ]
    checked = "Each answer is checked by the kernel." if decisions.is_checked else "NOT checked by the kernel."
    return "\n".join([*lines, style(f"{checked} --case ID shows a case's proof.", dim=decisions.is_checked)])


def case_line(case: str, result: Result) -> bytes:
    import orjson

    return result.to_json().encode()[:-1] + b',"case":' + orjson.dumps(case) + b"}"


def page_name(case: str) -> str:
    """No two cases share one, even where a disk ignores the case of letters."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", case).strip("-")[:60]
    if plain == case == case.lower() and not _DEVICES.fullmatch(plain):
        return f"{plain}.html"
    return f"{plain or 'case'}~{sha256(case.encode()).hexdigest()[:12]}.html"
