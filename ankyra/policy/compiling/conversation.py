"""Has the model translate one section, repair what is wrong, and take a second look at the rest."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ankyra.explanation.glossary import Glossary
from ankyra.llm.provider import Provider
from ankyra.llm.reader import ModelReader, prompt
from ankyra.llm.replies import ReplyError
from ankyra.logic.errors import LimitError
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Provision, Skip, SourceFile
from ankyra.policy.compiling.draft import Draft, in_order
from ankyra.policy.compiling.entries import Entry, concluded
from ankyra.policy.compiling.outline import Sentence, place_of
from ankyra.policy.compiling.replies import Review, Translation

_HEADINGS_SHOWN = 200


class Settings(NamedTuple):
    max_waves: int
    second_look: bool
    progress: Callable[[str], None]


def wording(program: PolicyProgram, rule: Provision) -> str:
    words = Glossary(program).statement(rule)
    words = f"{words[:1].upper()}{words[1:]}."
    words += f" This overrides {', '.join(rule.overrides)}." if rule.overrides else ""
    return words + " Any other rule that applies comes first." * rule.default


class Conversation:
    def __init__(self, draft: Draft, provider: Provider, settings: Settings) -> None:
        self._draft, self._max_waves, self._second_look = draft, settings.max_waves, settings.second_look
        self._reader = ModelReader(provider, {}, settings.progress, lambda task: prompt("policy", task))
        # Why the model could not be asked any more.
        self.stopped: str | None = None
        self.has_replied = self.is_capped = False
        # By what the second look was shown: how it differs, or None if it was accepted.
        self._verdicts: dict[tuple[str, str], str | None] = {}
        self._keys: dict[Entry, tuple[str, str]] = {}
        self._worded_under: PolicyProgram | None = None
        self._disputes: dict[str, str] = {}
        self._overlooked: dict[Sentence, str] = {}
        self._section: Sequence[Sentence] = ()
        self._label, self._is_last = "", False

    def read(self, section: Sequence[Sentence], label: str, is_last: bool) -> None:
        self._section = [each for each in section if each not in self._draft.orders]
        self._label, self._is_last, self._overlooked = label, is_last, {}
        try:
            self._converse()
            self._draft.read.update(self._section)
        except (LimitError, ReplyError) as error:
            self.is_capped = isinstance(error, LimitError)
            self.stopped = str(error) if self.is_capped else f"the model's reply was unusable: {error}"
        self._is_last = False  # Lacking a rule is no reason to reject a statement while words are unread.
        program, faults = self._faults()
        faults |= dict.fromkeys(self._unseen(program, faults), "it had no second look")
        self._draft.reject({entry: fault for entry, fault in faults.items() if entry.is_new})
        self._draft.held.update(self._overlooked)

    def _converse(self) -> None:
        draft = self._draft
        looked_at: object = self._state()
        waves = self._max_waves
        if draft.wanted.intersection(self._section):
            self._translate("Translating", {})
            looked_at = None
        while True:
            program, faults = self._faults()
            uncited = draft.uncited(self._section)
            is_sound = not uncited and not draft.check(is_last=self._is_last)[1]
            is_due = self._unseen(program, faults) or (self._second_look and self._state() != looked_at)
            if is_due and (is_sound or not waves):
                self._look(program, faults)
                looked_at = self._state()
                continue
            if not waves or not (faults or uncited or self._overlooked):
                return
            waves -= 1
            before = self._state()
            self._translate("Repairing", self._complaints(faults, uncited))
            if self._state() == before:
                waves = 0

    def _state(self) -> object:
        return sorted(entry.text for entry in self._draft.live), sorted(self._disputes)

    def _faults(self) -> tuple[PolicyProgram, dict[Entry, str]]:
        program, faults = self._draft.check(is_last=self._is_last)
        for entry in self._draft.live:
            if entry.is_new and entry not in faults and (found := self._verdicts.get(self._key(program, entry))):
                faults[entry] = f"the second look found that {found}"
        return program, faults

    def _unseen(self, program: PolicyProgram, faults: Mapping[Entry, str]) -> list[Entry]:
        """A declaration that cites nothing claims nothing, and is seen in the wording of the rules."""
        fitting = (each for each in self._draft.live if each.is_new and each not in faults)
        claims = (each for each in fitting if each.cited or each.replaces or type(each.statement) is Provision)
        return [each for each in claims if self._second_look and self._key(program, each) not in self._verdicts]

    def _key(self, program: PolicyProgram, entry: Entry) -> tuple[str, str]:
        if program is not self._worded_under:
            self._worded_under, self._keys = program, {}
        if entry not in self._keys:
            words = wording(program, entry.statement) if type(entry.statement) is Provision else ""
            self._keys[entry] = f"{[each.number for each in entry.cited]} {entry.text}", words
        return self._keys[entry]

    def _translate(self, activity: str, complaints: Mapping[str, object]) -> None:
        draft = self._draft
        state = self._setting(draft.live)
        if stale := [each.bare for each in draft.entries if each.dropped and each.names and not each.is_new]:
            state["stale"] = stale
        reply = self._reader.request("compile", {**state, **complaints}, Translation, self._label + activity)
        self.has_replied = True
        program, faults = self._faults() if reply.insist else (None, {})
        for insisted in reply.insist:
            for entry in (each for each in faults if each.id == insisted.id and each.id not in self._disputes):
                if program and faults[entry].startswith("the second look"):
                    found = self._verdicts.pop(self._key(program, entry))
                    self._disputes[entry.id] = f"A first check found: {found}. The translator says: {insisted.reason}"
        draft.take(reply)

    def _complaints(self, faults: Mapping[Entry, str], uncited: Sequence[Sentence]) -> dict[str, object]:
        return {
            "faults": [{**_shown(entry), "fault": faults[entry]} for entry in self._draft.live if entry in faults],
            "neither_cited_nor_skipped": [each.number for each in uncited],
            "overlooked": self._listed_overlooked(),
        }

    def _listed_overlooked(self) -> list[dict[str, object]]:
        return [{"sentence": each.number, "reason": reason} for each, reason in self._overlooked.items()]

    def _look(self, program: PolicyProgram, faults: Mapping[Entry, str]) -> None:
        unseen, draft = self._unseen(program, faults), self._draft
        cited = [each for entry in unseen for each in entry.cited]
        left_out = {*faults, *unseen}
        state = self._setting([each for each in draft.live if each not in left_out], cited)
        state["statements"] = shown = [_shown(entry) for entry in unseen]
        for entry, item in zip(unseen, shown, strict=True):
            optional = {"wording": self._key(program, entry)[1], "dispute": self._disputes.get(entry.id)}
            optional["was"] = entry.replaces.bare if entry.replaces else None
            item.update({name: value for name, value in optional.items() if value})
        if self._overlooked:
            state["overlooked_before"] = self._listed_overlooked()
        numbered = {each.number: each for each in (*self._section, *cited)}

        def check(review: Review) -> None:
            if lacking := [each.id for each in unseen if each.id not in {verdict.id for verdict in review.verdicts}]:
                raise ReplyError(f"there is no verdict for {', '.join(lacking)}")
            if strays := [each.sentence for each in review.overlooked if each.sentence not in numbered]:
                raise ReplyError(f"no sentence {strays[0]} was shown")

        review = self._reader.request("review", state, Review, f"{self._label}Taking a second look", check)
        differing = {each.id: each.difference or "it differs" for each in review.verdicts if each.verdict != "same"}
        self._verdicts.update({self._key(program, entry): differing.get(entry.id) for entry in unseen})
        found = {numbered[each.sentence]: each.reason for each in review.overlooked}
        # What has not changed was settled when it was read, perhaps by a person.
        self._overlooked = {each: reason for each, reason in found.items() if each in draft.wanted}

    def _setting(self, entries: Sequence[Entry], others: Sequence[Sentence] = ()) -> dict[str, object]:
        """The section, and the policy so far. Of rules that rest on other sections, only what they conclude."""
        draft, here = self._draft, set(self._section)
        around = {above for each in here for above in (*each.headings, *each.leads)}
        shown = in_order({*here, *around, *others} - draft.orders)
        state: dict[str, object] = {"sentences": [self._sentence(each) for each in shown]}
        if len(to_read := [each.number for each in shown if each in here and each in draft.wanted]) < len(shown):
            state["to_read"] = to_read
        later = draft.outline.sentences[shown[-1].number :] if shown and not self._is_last else []
        titles = in_order(title for each in later for title in each.headings if title.number > shown[-1].number)
        if not self._is_last:
            titles = [each for each in titles if each not in draft.orders][:_HEADINGS_SHOWN]
            state["still_to_come"] = [f"{self._sentence(each).get('at', '')}: {each.text}" for each in titles]
        policy: list[dict[str, object]] = []
        for entry in entries:
            is_near = not entry.cited or not here.isdisjoint(entry.cited)
            if type(entry.statement) is Provision and not is_near:
                heads = ", ".join(dict.fromkeys(concluded(entry.statement)))
                head = entry.bare.partition(": ")[0]
                policy.append({"id": entry.id, "statement": f"{head}: ...", "concludes": heads})
            elif not isinstance(entry.statement, SourceFile | Skip) or (entry.is_new and is_near):
                policy.append(_shown(entry))
        return state | ({"policy": policy} if policy else {})

    def _sentence(self, sentence: Sentence) -> dict[str, object]:
        place = self._draft.orders.isdisjoint(sentence.headings) and place_of([sentence])
        return {"number": sentence.number, **({"at": place} if place else {}), "text": sentence.text}


def _shown(entry: Entry) -> dict[str, object]:
    numbers = [each.number for each in entry.cited]
    if type(entry.statement) is Skip:
        return {"id": entry.id, "skips": numbers[0], "reason": entry.statement.reason}
    return {"id": entry.id, "statement": entry.bare, **({"cites": numbers} if numbers else {})}
