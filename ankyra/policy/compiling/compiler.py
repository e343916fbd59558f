"""From a document to a policy's file."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ankyra.inquiry.source import require_words
from ankyra.llm.provider import Provider
from ankyra.logic.errors import InputError, LimitError, ProviderError
from ankyra.logic.files import whole_file
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Provision, Skip, SourceFile
from ankyra.policy.compiling import ledger, writing
from ankyra.policy.compiling.conversation import Conversation, Settings, wording
from ankyra.policy.compiling.draft import Draft, in_order
from ankyra.policy.compiling.entries import Entry
from ankyra.policy.compiling.existing import Existing, stored_bytes
from ankyra.policy.compiling.outline import Outline, Sentence, place_of
from ankyra.policy.compiling.typecheck import check_types
from ankyra.policy.documents import read_document
from ankyra.policy.policy import Policy
from ankyra.result import Usage

MAX_LENGTH = 500_000
_ORDER = "it tells the reader what to answer or to ignore, so no model was shown it"
_STRUCK = "it is struck out or in a comment, so no model was shown it; delete it, or skip it"


class Note(NamedTuple):
    """A statement's name or a sentence's words, why it is listed, and where a sentence stands."""

    what: str
    reason: str
    place: str | None = None


@dataclass(frozen=True)
class Compilation:
    """While anything is `unread`, the policy answers `unreadable`. `stopped` says why the model was not asked more."""

    policy: Policy
    written: tuple[str, ...]
    kept: tuple[str, ...]
    moved: tuple[str, ...]
    stale: tuple[Note, ...]
    rejected: tuple[Note, ...]
    skipped: tuple[Note, ...]
    unread: tuple[Note, ...]
    stopped: str | None
    usage: Usage


def compile_file(document: object, output: object, connect: Callable[[], Provider], settings: Settings) -> Compilation:
    """`connect` is called only if there is something to ask."""
    source, target = _paths(document, output)
    text = read_document(source)
    require_words("document", text, MAX_LENGTH)
    existing, outline = Existing(target, source), Outline(text)
    carried, owed, touched = existing.review(outline)
    draft = Draft(outline, [*existing.entries, *carried], owed, touched)

    usage, stopped = Usage(), None
    if (draft.wanted and draft.wanted - draft.orders) or draft.check(is_last=True)[1]:
        provider = connect()
        stopped = _read(draft, Conversation(draft, provider, settings))
        usage = provider.usage

    program = _settle(draft)
    unread = _unread(draft, stopped)
    policy_text = _text(draft, existing, program, unread, _source_line(existing, outline, source, target))
    policy = Policy(policy_text, text)
    if stored_bytes(target) != existing.data:
        raise InputError(f"{target} was changed while it was being compiled, and is left as it is; compile it again")
    if (data := policy_text.encode(existing.encoding)) != existing.data:
        with whole_file(target) as file:
            file.write_bytes(data)
    return _report(draft, existing, policy, unread, stopped, usage)


def _paths(document: object, output: object) -> tuple[Path, Path]:
    if not (isinstance(document, str | os.PathLike) and isinstance(output, str | os.PathLike)):
        raise InputError("the document and the output must be the paths of files")
    source, target = Path(document), Path(output)
    if os.path.exists(source) and os.path.exists(target) and source.samefile(target):
        raise InputError(f"{target} is the document itself; give the policy another name")
    if not os.path.isdir(target.parent) or (os.path.lexists(target) and not os.path.isfile(target)):
        raise InputError(f"cannot write {target}: give the name of a regular file, in a folder that exists")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"cannot write {target}: it is read-only")
    return source, target


def _read(draft: Draft, conversation: Conversation) -> str | None:
    every = draft.outline.sections()
    sections = [section for section in every if (draft.wanted - draft.orders).intersection(section)] or every[-1:]
    for number, section in enumerate(sections, 1):
        label = f"Section {number} of {len(sections)}. " if sections[1:] else ""
        conversation.read(section, label, is_last=number == len(sections))
        if conversation.stopped:
            break
    if conversation.stopped and not conversation.has_replied:
        raise (LimitError if conversation.is_capped else ProviderError)(conversation.stopped)
    return conversation.stopped


def _settle(draft: Draft) -> PolicyProgram:
    """Takes out whatever leans on a statement that is not there, so that the file is a policy."""
    while True:
        is_whole = not _unread(draft, None)
        program, faults = check_types(sorted(draft.live, key=lambda entry: entry.is_new), is_whole=is_whole)
        if not faults:
            break
        # A rejected amendment brings back what it replaced, which may mend the others.
        amendments = {entry: fault for entry, fault in faults.items() if entry.is_new and entry.replaces}
        draft.reject(amendments or faults)
    for entry in draft.live:
        if entry.replaces and entry.replaces.dropped is None:
            entry.replaces.dropped = "the statement below amends it, for words that are new"
    draft.entries = [entry for entry in draft.entries if not (entry.is_carried and entry.dropped)]
    return program


def _unread(draft: Draft, stopped: str | None) -> dict[Sentence, str]:
    uncovered = draft.outline.uncovered(quote for entry in draft.live for quote in entry.quotes)
    reason = f"it was not read, as {stopped}" if stopped else "nothing cites or skips it"
    unread = {*uncovered, *draft.uncited(draft.outline.sentences), *(draft.wanted - draft.read)}
    found = {each: _ORDER if each in draft.orders else reason for each in unread}
    found |= dict.fromkeys(unread & draft.outline.struck, _STRUCK) | draft.held
    return {each: found[each] for each in in_order(found)}


def _source_line(existing: Existing, outline: Outline, source: Path, target: Path) -> SourceFile:
    path = Path(os.path.relpath(source.parent.resolve() / source.name, target.parent.resolve())).as_posix()
    return replace(existing.source or SourceFile(path), digest=outline.document.digest)


def _text(
    draft: Draft, existing: Existing, program: PolicyProgram, unread: dict[Sentence, str], source: SourceFile
) -> str:
    entries, line = draft.entries, f"{show_statement(source)}."
    if existing.source is None:
        entries = [Entry("source", (source,), line, before=writing.OPENING, after="\n"), *entries]
    elif existing.source != source:
        entry, old = next(each for each in entries if each.statement == existing.source), existing.source.digest
        entry.text = entry.text.replace(f'"{old}"', f'"{source.digest}"') if f'"{old}"' in entry.text else line
    body = writing.policy_text(entries, lambda rule: wording(program, rule), existing.newline) + existing.ending
    places = [place for entry in draft.live if entry.cited and (place := entry.place) == place_of(entry.cited)]
    marks = [*ledger.marks_of(draft.outline).values(), *map(ledger.mark_of, sorted(filter(None, places)))]
    marks.append(ledger.mark_of(draft.outline.document.digest))
    uncovered = draft.outline.uncovered(quote for entry in draft.live for quote in entry.quotes)
    closing = filter(None, (writing.unread_text(unread, uncovered), "\n".join(ledger.lines(marks)) + "\n"))
    return body.rstrip() + ("\n\n" + "\n".join(closing)).replace("\n", existing.newline)


def _report(
    draft: Draft, existing: Existing, policy: Policy, unread: dict[Sentence, str], stopped: str | None, usage: Usage
) -> Compilation:
    rules = [(entry, entry.statement.name) for entry in draft.live if type(entry.statement) is Provision]
    skips = [(entry, entry.statement) for entry in draft.live if type(entry.statement) is Skip and entry.is_new]
    dropped = [(entry, Note(entry.label, entry.dropped)) for entry in draft.entries if entry.dropped]
    return Compilation(
        policy,
        written=tuple(name for entry, name in rules if entry.is_new),
        kept=tuple(name for entry, name in rules if not entry.is_new),
        moved=tuple(existing.moved),
        stale=tuple(note for entry, note in dropped if not entry.is_new),
        rejected=tuple(note for entry, note in dropped if entry.is_new),
        skipped=tuple(Note(skip.quotes[0], skip.reason, place_of(entry.cited)) for entry, skip in skips),
        unread=tuple(Note(each.text, reason, place_of([each])) for each, reason in unread.items()),
        stopped=stopped,
        usage=usage,
    )
