"""Lays a compiled policy out as text. What stood in the file stays as it was, and the rest goes in around it."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence

from ankyra.logic import syntax as s
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.syntax import Declared, PolicyStatement, Provision, Skip, SourceFile
from ankyra.logic.tokens import STRING
from ankyra.policy.compiling.entries import Entry
from ankyra.policy.compiling.outline import Sentence, place_of

STILL_UNREAD = "what cites these words does not say all that they do; delete this once it does"
# No other comment opens so, whatever its words.
_UNREAD = "#! UNREAD"
UNREAD_LINES = re.compile(rf"(?m)^{_UNREAD}(?::| \|) [^\r\n]*(?:\r?\n|\Z)")
OPENING = "# A model compiled this from the document. Read each rule against its quotes before you rely on it.\n"
_JOINT = re.compile(rf"{STRING}|[()]| (&|=>|[|]) ")
_WIDTH = 120
_INDENT = "\n    "
_SOURCE, _SORTS, _INPUTS, _DERIVED, _RULES = range(5)


def comment(words: str, opening: str = "# ") -> str:
    """No character of the words can end the comment, or steer a terminal."""
    plain = "".join(each if each.isprintable() else " " for each in words)
    lines = textwrap.wrap(" ".join(plain.split()), _WIDTH - len(opening), break_on_hyphens=False)
    return "".join(f"{opening}{line}\n" for line in lines)


def laid_out(statement: PolicyStatement) -> str:
    if type(statement) is not Provision and len(line := show_statement(statement)) < _WIDTH:
        return f"{line}."
    *head, last = show_statement(statement, _INDENT).split("\n")
    if type(statement) is Provision and len(last) >= _WIDTH:
        last = _one_condition_a_line(last)
    return "\n".join([*head, f"{last}."])


def _one_condition_a_line(formula: str) -> str:
    depth = 0

    def broken(found: re.Match[str]) -> str:
        nonlocal depth
        depth += (found[0] == "(") - (found[0] == ")")
        return _INDENT + found[0].lstrip() if found[1] and not depth else found[0]

    return _JOINT.sub(broken, formula)


def policy_text(entries: Sequence[Entry], wording: Callable[[Provision], str], newline: str) -> str:
    """The entries that stood in the file come first, in their order."""
    placed = [entry for entry in entries if entry.before is not None]
    standing = "".join(f"{entry.before}{entry.text}{entry.after}" for entry in placed).replace(newline, "\n")
    for entry in sorted((entry for entry in entries if entry.before is None), key=_rank):
        placed.insert(_room(entry, placed), entry)
    pieces, written, previous = [""], set(), None
    for entry in placed:
        if entry.before is not None:
            piece = _kept(entry, newline, is_at_line_start=pieces[-1][-1:] in ("", "\n"))
        elif (piece := _new(entry, wording)) in written or (entry.dropped and piece in standing):
            continue
        else:
            written.add(piece)
            gap = "" if previous is None or _is_run(previous, entry) else "\n"
            piece = ("\n" * (pieces[-1][-1:] not in ("", "\n")) + gap + piece).replace("\n", newline)
        pieces += filter(None, [piece])
        previous = entry
    return "".join(pieces)


def unread_text(unread: Mapping[Sentence, str], uncovered: set[Sentence]) -> str:
    """Words that something cites or skips would pass for read, so a statement holds them back."""
    pieces = []
    for sentence, reason in unread.items():
        pieces.append(comment(f"{place_of([sentence]) or f'sentence {sentence.number}'}: {reason}", f"{_UNREAD}: "))
        if sentence in uncovered:
            pieces.append(comment(sentence.text, f"{_UNREAD} | "))
        else:
            pieces.append(laid_out(Skip((sentence.text,), STILL_UNREAD, is_unread=True)) + "\n")
    return "".join(pieces)


def _new(entry: Entry, wording: Callable[[Provision], str]) -> str:
    text = entry.text if entry.statement is None else laid_out(entry.statement)
    if entry.dropped:
        return comment(f"REJECTED: {entry.dropped}") + _commented(text)
    return (comment(wording(entry.statement)) if type(entry.statement) is Provision else "") + text + "\n"


def _kept(entry: Entry, newline: str, is_at_line_start: bool) -> str:
    before = entry.before or ""
    if entry.dropped is None:
        return before + entry.text + entry.after
    if not entry.dropped:
        return before + entry.after if "#" in before + entry.after else ""
    gap = "" if before.rstrip(" \t").endswith("\n") or (is_at_line_start and not before.strip()) else "\n"
    text = gap + comment(f"DROPPED: {entry.dropped}") + _commented(entry.text + entry.after)
    return before + text.replace("\n", newline)


def _commented(text: str) -> str:
    lines = ("".join(each if each.isprintable() else " " for each in line) for line in text.splitlines())
    return "".join(f"#     {line}\n" for line in lines)


def _is_run(previous: Entry, entry: Entry) -> bool:
    return _rank(previous)[0] == _rank(entry)[0] and _is_brief(previous) and _is_brief(entry)


def _is_brief(entry: Entry) -> bool:
    return not entry.dropped and isinstance(entry.statement, Declared | Skip | s.Sort)


def _rank(entry: Entry) -> tuple[int, int]:
    match entry.statement:
        case SourceFile():
            return _SOURCE, 0
        case s.Sort():
            return _SORTS, 0
        case Declared(role):
            return _INPUTS if role == "input" else _DERIVED, 0
    leads = {lead for each in entry.cited for lead in each.leads}
    return _RULES, min((each.number for each in entry.cited if each not in leads), default=0)


def _room(entry: Entry, placed: list[Entry]) -> int:
    """After what it replaces, or else after the last statement that belongs before it."""
    rank, names = _rank(entry), entry.names
    for at in range(len(placed) - 1, -1, -1):
        if placed[at] is entry.replaces or (placed[at].dropped and placed[at].names & names):
            return at + 1
    for at in range(len(placed) - 1, -1, -1):
        if (other := _rank(placed[at])) <= rank and (other != (_RULES, 0) or rank == other):
            return at + 1
    return 0
