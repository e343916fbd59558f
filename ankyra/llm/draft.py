"""A model's translation as it stands, and what a revision may change in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from ankyra.llm.replies import Aside, Claim, Extraction, Revision
from ankyra.logic.errors import TheoryError
from ankyra.logic.parser import parse_question
from ankyra.logic.syntax import Choose

QUERY = 0


@dataclass(frozen=True)
class Entry:
    formula: str
    quote: str
    # The gate's doubt, if the model insisted on the entry in spite of it.
    overruled: str | None = None
    # The finding that it leaves numbers unused, if the model replied that they play no part.
    waived: str | None = None


@dataclass(frozen=True)
class Finding:
    """Something for the model to mend. `about` is an entry's id, or QUERY."""

    about: int | None
    finding: str
    may_insist: bool = False


class UnusedNumbers(Finding):
    """No rule of the gate is at stake, so the model may insist even where there is no second look."""


class Draft:
    def __init__(self, extraction: Extraction) -> None:
        self._ids = count(QUERY + 1)
        self.query = Entry(extraction.query, "")
        self.presupposed = extraction.presupposed
        self.entries: dict[int, Entry] = {}
        self.set_aside = list(extraction.set_aside)
        # Whether a quoted entry was withdrawn, or changed with no finding against it.
        self.is_rewritten = False
        self._add(extraction.statements)

    def revise(self, revision: Revision, findings: list[Finding], may_overrule: bool) -> None:
        """Only what the model was shown can be replaced, and the query only if a finding was about it."""
        faulted = {finding.about for finding in findings}
        replaced = {
            claim.replaces for claim in revision.statements if claim.quote or self._is_hypothesis(claim.replaces)
        }
        for finding in findings:
            if isinstance(finding, UnusedNumbers) and finding.about in self.entries.keys() & revision.insist:
                self.entries[finding.about] = replace(self.entries[finding.about], waived=finding.finding)
            elif may_overrule and finding.may_insist and finding.about in revision.insist:
                self._overrule(finding)
        for number in [number for number in self.entries if number in replaced or number in revision.withdrawn]:
            is_repair = number in faulted and number in replaced
            self.is_rewritten |= bool(self.entries.pop(number).quote) and not is_repair
        self._add(revision.statements)
        self.set_aside += [aside for aside in revision.set_aside if aside not in self.set_aside]
        if QUERY in faulted and revision.query not in ("", self.query.formula) and self._keeps_options(revision.query):
            self.query = Entry(revision.query, "")

    def drop(self, ids: Iterable[int], asides: Iterable[Aside]) -> None:
        """Forgets what had no effect, once the model has been told why."""
        for number in ids:
            del self.entries[number]
        self.set_aside = [aside for aside in self.set_aside if aside not in asides]

    def _add(self, claims: Iterable[Claim]) -> None:
        present = {(entry.formula, entry.quote) for entry in self.entries.values()}
        for written in dict.fromkeys((claim.formula, claim.quote) for claim in claims):
            if written not in present:
                self.entries[next(self._ids)] = Entry(*written)

    def _is_hypothesis(self, number: int | None) -> bool:
        return number in self.entries and not self.entries[number].quote

    def _overrule(self, finding: Finding) -> None:
        if finding.about == QUERY:
            self.query = replace(self.query, overruled=finding.finding)
        elif finding.about in self.entries:
            self.entries[finding.about] = replace(self.entries[finding.about], overruled=finding.finding)

    def _keeps_options(self, query: str) -> bool:
        """Leaving out a rival would make any option the only one that holds."""
        try:
            old, new = parse_question(self.query.formula), parse_question(query)
        except TheoryError:
            return True
        return not isinstance(old, Choose) or (
            isinstance(new, Choose) and dict(old.options).keys() == dict(new.options).keys()
        )
