"""A policy that was compiled before: its statements as they are written, and which of them still stand."""

import json
import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from ankyra.logic.errors import InputError, TheoryError
from ankyra.logic.files import decode
from ankyra.logic.policy.parser import parse_policy
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.syntax import Declared, Provision, Skip, SourceFile
from ankyra.logic.printer import quoted
from ankyra.logic.tokens import STRING
from ankyra.policy.compiling import ledger
from ankyra.policy.compiling.entries import Entry
from ankyra.policy.compiling.outline import Outline, Sentence, place_of
from ankyra.policy.compiling.typecheck import program_of
from ankyra.policy.compiling.writing import STILL_UNREAD, UNREAD_LINES

_FULL_STOP = re.compile(rf"#[^\r\n]*|{STRING}|\.\.|(?<=\d)\.(?=\d)|(\.)")
_LEADING = re.compile(r"(?:[\s\ufeff\u200b]+|#[^\r\n]*)*+")
_TRAILING = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n|\Z))?")


class Existing:
    """Raises InputError unless the file is absent, empty, or a sound policy for this document."""

    def __init__(self, path: Path, document: Path) -> None:
        self.data = stored_bytes(path)
        self.encoding = json.detect_encoding(self.data)
        text = decode(self.data, path)
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.marks = ledger.marks_in(text)
        self.source = _source(text, path, document) if text.strip() else None
        self.entries: list[Entry] = []
        # What each place that was worked out has become.
        self.moved: list[str] = []
        text, start = UNREAD_LINES.sub("", ledger.LINES.sub("", text)), 0
        for stop in (found.end() for found in _FULL_STOP.finditer(text) if found[1]):
            opening, closing = _LEADING.match(text, start), _TRAILING.match(text, stop)
            assert opening
            assert closing
            written, questions = parse_policy(words := text[opening.end() : stop])
            statements = tuple(each.statement for each in written)
            number = f"k{len(self.entries) + 1}"
            self.entries.append(Entry(number, statements, words, (), tuple(questions), opening[0], closing[0]))
            start = closing.end()
        self.ending = text[start:]

    def review(self, outline: Outline) -> tuple[list[Entry], set[Sentence], set[Sentence]]:
        """Drops each statement whose words have changed.

        Gives what is carried over from those, the sentences that are new or unread, and the others that they cited.
        """
        known, doubled = self._known(outline)
        carried, owed, touched = [], set(outline.sentences) - known, set[Sentence]()
        occurrences = cache(lambda quote: _occurrences(outline, quote, known))
        for entry in self.entries:
            found = {quote: occurrences(quote) for quote in entry.quotes}
            statement = entry.statement
            if type(statement) is Skip:
                entry.cited = tuple(each for runs in found.values() for run in runs for each in run)
            else:
                entry.cited = _located(list(filter(None, found.values())), entry.place)
            lost = [quote for quote, runs in found.items() if not runs]
            if type(statement) is Skip and statement.is_unread:
                owed.update(entry.cited)
                entry.dropped = "" if statement.reason == STILL_UNREAD else "its words were read again"
            elif lost or (doubled.intersection(entry.cited) and self._has_moved(entry)):
                is_gone = any(not outline.document.find(quote) for quote in lost)
                change = "no longer has" if is_gone else "has changed the sentence, lead-in or heading of"
                entry.dropped = f"the document {change} “{(lost or entry.quotes)[0]:.200}”"
                carried += _carried(entry, lost)
                touched.update(() if type(statement) is Skip else entry.cited)
            elif self._has_moved(entry):
                self._move(entry)
        live = [entry for entry in (*self.entries, *carried) if entry.dropped is None]
        return carried, owed | outline.uncovered(quote for entry in live for quote in entry.quotes), touched

    def _known(self, outline: Outline) -> tuple[set[Sentence], set[Sentence]]:
        """The sentences that stand as they did, and those of them that have lost a twin."""
        if self.source is None:
            return set(), set()
        digest = outline.document.digest
        if self.source.digest == digest and ledger.mark_of(digest) not in self.marks:
            return set(outline.sentences), set()  # A person wrote this digest, having read the change.
        if self.marks:
            marks = ledger.marks_of(outline)
            return {each for each in marks if marks[each] in self.marks}, ledger.twins_of_lost(marks, self.marks)
        # Written by hand, so nothing says where an item stood.
        unsure = outline.uncovered(quote for entry in self.entries for quote in entry.quotes)
        unsure |= {each for each in outline.sentences if each.leads and self.source.digest}
        return set(outline.sentences) - unsure, set()

    def _has_moved(self, entry: Entry) -> bool:
        place = entry.place
        return place is not None and ledger.mark_of(place) in self.marks and place != place_of(entry.cited)

    def _move(self, entry: Entry) -> None:
        old, new = entry.place, place_of(entry.cited)
        if old and new and (written := f"at {quoted(old)}") in entry.text:
            entry.text = entry.text.replace(written, f"at {quoted(new)}")
            entry.statements = tuple(each.statement for each in parse_policy(entry.text)[0])
            self.moved.append(f"{entry.label}, from {old} to {new}")


def stored_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _source(text: str, path: Path, document: Path) -> SourceFile:
    try:
        written, _ = parse_policy(text, str(path))
        program_of(written, is_whole=False)
    except TheoryError as error:
        raise InputError(f"{path} exists and is not a sound policy; mend it, or name another file\n{error}") from None
    sources = [each.statement for each in written if type(each.statement) is SourceFile]
    named = path.parent / sources[0].path if len(sources) == 1 else None
    if named is None or not (os.path.exists(named) and named.samefile(document)):
        raise InputError(
            f"{path} exists and is not a policy for {document}; name another file, "
            "or if the document has moved, correct the policy's `source`"
        )
    return sources[0]


def _occurrences(outline: Outline, quote: str, known: set[Sentence]) -> list[list[Sentence]]:
    return [run for found in outline.document.find(quote) if known.issuperset(run := outline.at(found))]


def _located(choices: list[list[list[Sentence]]], place: str | None) -> tuple[Sentence, ...]:
    """One occurrence of each quote: those that are at the stated place, or else that lie closest together."""
    choices = [runs for runs in ([run for run in runs if run] for runs in choices) if runs]
    options = []
    for anchor in min(choices, key=len, default=()):
        # A lead-in governs what follows it, however long its list is.
        near = {*anchor, *anchor[0].leads}
        runs = [
            min(each, key=lambda run: (run[0] not in near, abs(run[0].start - anchor[0].start))) for each in choices
        ]
        options.append(tuple(sorted({each for run in runs for each in run}, key=lambda each: each.number)))
    return min(options, key=lambda cited: (place_of(cited) != place, cited[-1].end - cited[0].start), default=())


def _carried(entry: Entry, lost: list[str]) -> list[Entry]:
    """Other rules need a stale declaration's name, but what its quote let them presume is gone."""
    found = []
    for number, statement in enumerate(entry.statements, 1):
        cited: tuple[Sentence, ...] = ()
        if type(statement) is Declared:
            statement = replace(statement, citation=None, optional=statement.optional and statement.role != "input")
        elif type(statement) is Skip and (left := tuple(each for each in statement.quotes if each not in lost)):
            statement, cited = replace(statement, quotes=left), entry.cited
        else:
            assert isinstance(statement, Provision | Skip)
            continue
        text = show_statement(statement)
        found.append(Entry(f"{entry.id}.{number}", (statement,), text, cited, replaces=entry, is_carried=True))
    return found
