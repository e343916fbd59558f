"""The policy as it stands while it is compiled. It takes the model's statements as data, and says what is wrong."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.parser import parse_policy
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Citation, Declared, PolicyStatement, Provision, Skip
from ankyra.policy.compiling.entries import Entry, concluded
from ankyra.policy.compiling.outline import Outline, Sentence, place_of
from ankyra.policy.compiling.replies import Proposed, Ranked, Translation
from ankyra.policy.compiling.support import Support
from ankyra.policy.compiling.typecheck import check_types, explained

_NAMED = re.compile(r"\s*(?:default\s+|optional\s+)?(rule|input|output|derived|sort)\s+(\w+)")
_KINDS: dict[str, type] = {"rule": Provision, "sort": s.Sort}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Draft:
    """Each sentence that is `owed` needs a new statement. One that a stale rule `touched` is only read again."""

    def __init__(self, outline: Outline, entries: list[Entry], owed: set[Sentence], touched: set[Sentence]) -> None:
        self.outline, self.entries = outline, entries
        self._owed, self.wanted = owed, owed | touched
        self.read: set[Sentence] = set()
        # Sentences that stay unread whatever cites them, and why.
        self.held: dict[Sentence, str] = {}
        self._ids = (f"s{number}" for number in count(1))
        self._typed: tuple[object, PolicyProgram, dict[Entry, str]] | None = None

    @cached_property
    def support(self) -> Support:
        return Support(self.outline.document.text)

    @cached_property
    def orders(self) -> set[Sentence]:
        """A model that obeyed these would obey them in the second look too, so it is never shown them.

        Nor is it shown what is struck out, which it would take to be in force.
        """
        found = {each for each in self.outline.sentences if self.support.is_order(each)} | self.outline.struck
        return {each for each in self.outline.sentences if found.intersection((each, *each.leads))}

    @property
    def live(self) -> list[Entry]:
        replaced = {entry.replaces for entry in self.entries if entry.dropped is None}
        return [entry for entry in self.entries if entry.dropped is None and entry not in replaced]

    def uncited(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Of these, the ones that are still owed a statement."""
        cited = {each for entry in self.live if entry.is_new for each in entry.cited}
        return [each for each in sentences if each in self._owed and each not in cited]

    def take(self, reply: Translation) -> None:
        self.entries = [entry for entry in self.entries if not (entry.is_new and entry.id in reply.withdrawn)]
        replaceable = {entry.id: entry for entry in self.entries if entry.is_new}
        named: dict[tuple[type, str], list[Entry]] = {}
        for entry in self.entries:
            for name in _names(entry):
                named.setdefault(name, []).append(entry)
        for proposed in reply.statements:
            self._remove([replaceable[proposed.replaces]] if proposed.replaces in replaceable else [])
            for entry in self._parsed(proposed):
                self._add(entry, [other for name in _names(entry) for other in named.get(name, ())])
        for ranked in reply.rankings:
            self._rank(ranked)
        for skipped in reply.skips:
            for sentence in filter(self.wanted.__contains__, self._sentences(skipped.sentences)):
                self._remove(entry for entry in self._skips() if entry.cited == (sentence,))
                skip = Skip((sentence.text,), skipped.reason)
                self.entries.append(Entry(next(self._ids), (skip,), show_statement(skip), (sentence,)))
        rules = (entry for entry in self.live if entry.is_new and type(entry.statement) is Provision)
        ruled = {each for entry in rules for each in entry.cited}
        self._remove(entry for entry in self._skips() if entry.cited[0] in ruled)

    def check(self, *, is_last: bool) -> tuple[PolicyProgram, dict[Entry, str]]:
        """The program of what is well typed, and every fault that needs no model."""
        live = self.live
        program, faults = self._checked_types(live)
        rules = {name for entry in live for kind, name in _names(entry) if kind is Provision}
        heads = {name for entry in live for each in entry.statements for name in concluded(each)}
        is_all_parsed = all(entry.statements or entry.questions for entry in live)
        for entry in live:
            for each in entry.statements if is_last else ():
                if type(each) is Provision and (lost := [name for name in each.overrides if name not in rules]):
                    faults[entry] = f"it overrides {lost[0]}, and there is no such rule"
                elif type(each) is Declared and each.role != "input" and each.name not in heads and is_all_parsed:
                    faults[entry] = f"no rule concludes {each.name}; if a case gives it, declare it `input`"
            if entry.fault:
                faults[entry] = entry.fault
        return program, faults

    def _checked_types(self, live: list[Entry]) -> tuple[PolicyProgram, dict[Entry, str]]:
        """It takes the whole policy, and is asked for several times between two changes."""
        # What was there before comes first, so that a clash is blamed on the newcomer.
        ordered = sorted(live, key=lambda entry: entry.is_new)
        state = [(entry, entry.statements) for entry in ordered]
        if self._typed is None or self._typed[0] != state:
            self._typed = state, *check_types(ordered, is_whole=False)
        return self._typed[1], dict(self._typed[2])

    def reject(self, faults: dict[Entry, str]) -> None:
        """What a rejected statement would have replaced is live again. Its words stay unread."""
        for entry, fault in faults.items():
            entry.dropped = fault
            leads = {lead for each in entry.cited for lead in each.leads}
            for sentence in (each for each in entry.cited if each not in leads):
                self.held.setdefault(sentence, f"{entry.label} was rejected")

    def _skips(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_new and type(entry.statement) is Skip and not entry.dropped]

    def _remove(self, entries: Iterable[Entry]) -> None:
        if gone := set(entries):
            self.entries = [entry for entry in self.entries if entry not in gone]

    def _sentences(self, numbers: Iterable[int]) -> list[Sentence]:
        every = self.outline.sentences
        return [every[at - 1] for at in numbers if 0 < at <= len(every) and every[at - 1] not in self.orders]

    def _parsed(self, proposed: Proposed) -> list[Entry]:
        named = self._sentences(proposed.cites)
        cited = tuple(sorted({*named, *(lead for each in named for lead in each.leads)}, key=lambda each: each.number))
        try:
            written, questions = parse_policy(proposed.statement)
            if (
                questions
                or not written
                or not all(isinstance(w.statement, Provision | Declared | s.Sort) for w in written)
            ):
                raise TheoryError("it is no declaration and no named rule", hint="write `rule name: ...`")
        except TheoryError as error:
            place = f", at column {error.column}" if error.column else ""
            return [Entry(next(self._ids), (), proposed.statement, cited, fault=explained(error) + place)]
        entries = [self._entry(each.statement, cited) for each in written]
        for entry in entries if len(named) < len(proposed.cites) else ():
            entry.fault = "it cites a sentence that was not shown"
        return entries

    def _entry(self, statement: PolicyStatement, cited: tuple[Sentence, ...]) -> Entry:
        if isinstance(statement, Provision | Declared):
            quotes = tuple(dict.fromkeys(each.text for each in cited))
            statement = replace(statement, citation=Citation(quotes, place_of(cited)) if cited else None)
        else:
            cited = ()
        try:
            fault = self.support.fault(statement, cited) or _unexplained(statement)
        except TheoryError as error:
            fault = explained(error)
        return Entry(next(self._ids), (statement,), show_statement(statement), cited, fault=fault)

    def _add(self, entry: Entry, namesakes: Sequence[Entry]) -> None:
        """It takes the place of a statement with its name from an earlier reply, or from the existing file."""
        self._remove(other for other in namesakes if other.is_new and other.dropped is None)
        kept = next((other for other in namesakes if not other.is_new and other.dropped is None), None)
        if kept and entry.statement and not self._amend(kept, entry):
            return
        self.entries.append(entry)

    def _amend(self, kept: Entry, entry: Entry) -> bool:
        """Whether the entry differs from the kept statement, which may hold a person's edits."""
        new = entry.statement
        old = next(each for each in kept.statements if getattr(each, "name", None) == getattr(new, "name", ""))
        if type(old) is Declared and type(new) is Declared and not (kept.is_carried and new.citation):
            new = replace(new, optional=old.optional, means=old.means, citation=old.citation)
            entry.statements, entry.cited, entry.fault = (new,), kept.cited, _unexplained(new) if old.means else None
        fresh = self._owed.intersection(entry.cited)
        if type(old) is Provision and type(new) is Provision:
            is_same = replace(new, citation=old.citation) == old
            if is_same and not fresh:
                return False
            if not is_same and not any(lead in kept.cited for each in fresh for lead in each.leads):
                entry.fault = f"{kept.label} rests on words that have not changed; give this rule another name"
                return True
        if kept.statements[1:] and new != old:
            entry.fault = f"{entry.label} is declared already, and cannot be changed; use another name"
            return True
        entry.replaces = kept
        return new != old

    def _rank(self, ranked: Ranked) -> None:
        for old in self.live:
            rule = old.statement
            if type(rule) is Provision and rule.name == ranked.rule and rule.overrides != ranked.overrides:
                rule = replace(rule, overrides=ranked.overrides)
                new = Entry(next(self._ids), (rule,), show_statement(rule), old.cited, fault=old.fault)
                new.replaces = old.replaces if old.is_new else old
                self._remove([old] if old.is_new else [])
                self.entries.append(new)


def in_order(sentences: Iterable[Sentence]) -> Sequence[Sentence]:
    return sorted(set(sentences), key=lambda each: each.number)


def _names(entry: Entry) -> set[tuple[type, str]]:
    """Also of a statement that does not parse, so that its repair takes its place."""
    found = None if entry.statements else _NAMED.match(entry.text)
    return {(_KINDS.get(found[1], Declared), found[2])} if found else entry.names


def _unexplained(statement: PolicyStatement) -> str | None:
    if type(statement) is not Declared:
        return None
    if not statement.means or set(_PLACEHOLDER.findall(statement.means)) != {p.name for p in statement.parameters}:
        return "it needs a `means` that names each of its arguments in braces, and no others"
    return None
