"""Finds minimal sets of edits that give an outcome. A space says what they give, and which edit could help next."""

from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from math import inf
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from ankyra.logic.deadline import Deadline
from ankyra.logic.proof import Argument
from ankyra.logic.syntax import Statement
from ankyra.result import Result
from ankyra.whynot.findings import Aim, Fact

MAX_EDITS = 40
# The most steps that reading a problem is charged, so that a large one still gets some tries.
MAX_CHARGE = 500

# "broken" is a contradiction, or whatever else a smaller set of facts might not run into.
Standing: TypeAlias = Aim | Literal["open", "broken"]
Trial = TypeVar("Trial")


class Edit(NamedTuple):
    """A set has at most one edit for each slot."""

    slot: Hashable
    gives: Statement | None
    takes: Statement | None = None
    # If its value is one of too many to try them all, what it has in common with those that would do as well.
    family: Hashable = None


Edits: TypeAlias = tuple[Edit, ...]


class OutOfSteps(Exception):
    """The steps that were allowed for one part of the search are spent."""


class Meter(Deadline):
    """Counts steps, so that the same problem always gives the same findings. Each look at the clock is one."""

    def __init__(self, seconds: float | None) -> None:
        super().__init__(seconds)
        self.spent, self.limit = 0, inf

    def check(self) -> None:
        self.spend(1)

    def spend(self, steps: int) -> None:
        super().check()
        if self.spent >= self.limit:
            raise OutOfSteps
        self.spent += steps

    @property
    def timeout(self) -> float | None:
        super().check()
        return None if (left := self.remaining()) == inf else max(left, 1e-3)

    def clock(self) -> Deadline:
        """For work that must not be stopped halfway by a count."""
        return Deadline(self.timeout)


def standing_of(outcome: Result | Argument) -> Standing:
    argument = outcome if isinstance(outcome, Argument) else outcome.proof.argument if outcome.proof else None
    if argument is None or argument.outcome == "inconsistent":
        return "broken"
    if argument.outcome in ("yes", "no", "value"):
        return argument.outcome
    if argument.outcome == "bindings":
        return "yes" if argument.rows else "no"
    return "value" if argument.outcome in ("table", "option") else "open"


class Space(ABC, Generic[Trial]):
    """One problem, and the edits that may be made to it."""

    aims: Sequence[Aim]
    # Where listing the edits could take all the steps, the share in which each is tried as soon as it is named.
    hasty_share = 0.0

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        # Set by whatever leaves a candidate out for want of steps.
        self.cut_short = False
        self._trials: dict[frozenset[Edit], tuple[Standing, Trial]] = {}

    def trial(self, edits: Edits) -> tuple[Standing, Trial]:
        if (key := frozenset(edits)) not in self._trials:
            self._trials[key] = self._try(edits)
        return self._trials[key]

    @abstractmethod
    def _try(self, edits: Edits) -> tuple[Standing, Trial]: ...

    @abstractmethod
    def moves(self, edits: Edits, aim: Aim, widely: bool) -> Iterable[Edit]:
        """Edits of which a larger set needs one to reach the aim. If not `widely`, fewer, which lead to some way."""

    @abstractmethod
    def only_informs(self, edit: Edit, edits: Edits) -> bool:
        """Whether adding it to any part of the set leaves an answer as it was, if it breaks nothing."""

    @abstractmethod
    def decide(self, edits: Edits) -> Result:
        """Through the kernel."""

    @abstractmethod
    def fact(self, edit: Edit) -> Fact: ...

    def begs_the_question(self, edits: Edits) -> bool:
        return False

    def value(self, edit: Edit) -> str | None:
        """The value that the edit gives, as it is written."""
        return None

    def neighbours(self, edit: Edit) -> Iterable[Edit]:
        """The same edit with the next value, where a comparison turns between the two."""
        return ()


def shape(edits: Edits) -> frozenset[Hashable]:
    """The same for sets that differ only in freely chosen values."""
    return frozenset(edit.family or edit for edit in edits)


class Search:
    """Small sets come first. Narrow passes come before the wide one, so that a way of many facts is found too."""

    def __init__(self, space: Space[Trial], aim: Aim, enough: int) -> None:
        self._space, self._aim, self._enough = space, aim, enough
        self._found: dict[frozenset[Edit], Edits] = {}
        self._shapes: dict[frozenset[Hashable], int] = {}
        self._moves: dict[tuple[frozenset[Edit], bool], list[Edit]] = {}
        self._sizes: dict[frozenset[Hashable], int] = {}

    @property
    def found(self) -> list[Edits]:
        """Smallest first."""
        kept = (e for e in self._found.values() if not (self._is_outdone(e) or self._space.begs_the_question(e)))
        return sorted(kept, key=len)

    def _is_outdone(self, edits: Edits) -> bool:
        """Whether a part of it will do, if need be with other numbers."""
        whole = shape(edits)
        return any(size < len(edits) and part <= whole for part, size in self._shapes.items())

    def _piles_up(self, edits: Edits) -> bool:
        """Whether it adds more rows to a list than a way that has been found. A list can grow without end."""
        families = Counter(edit.family for edit in edits if edit.family)
        if len(families) == families.total():
            return False
        found = (Counter(edit.family for edit in way) for way in self._found.values())
        return any(0 < way[family] < count for way in found for family, count in families.items())

    def run(self, steps: int) -> None:
        """Raises LimitError if the time runs out."""
        meter, is_whole = self._space.meter, False
        start = meter.spent
        passes = ((0.3, True, False, 1), (0.6, False, False, MAX_EDITS), (0.8, False, True, MAX_EDITS))
        try:
            meter.limit = start + self._space.hasty_share * steps
            with suppress(OutOfSteps):
                if self._space.hasty_share and self._single_edits_suffice():
                    return
            for share, widely, deeply, largest in (*passes, (1, True, False, MAX_EDITS)):
                meter.limit, is_whole = start + share * steps, False
                with suppress(OutOfSteps):
                    is_whole = self._explore(widely, deeply, largest)
        finally:
            meter.limit = inf
            self._space.cut_short |= not is_whole

    def _single_edits_suffice(self) -> bool:
        """Whether there are more ways of one edit than would be listed."""
        for move in self._space.moves((), self._aim, True):
            if self._reaches((move,)):
                self._keep((move,))
                if len(self._sizes) > self._enough:
                    return True
        return False

    def _explore(self, widely: bool, deeply: bool, largest: int) -> bool:
        """Whether it left nothing out."""
        pending, seen, is_whole = deque[Edits]([()]), set[frozenset[Edit]](), True
        while pending:
            edits = pending.pop() if deeply else pending.popleft()
            key = frozenset(edits)
            self._space.meter.spend(1)
            if key in self._found or self._is_outdone(edits) or self._piles_up(edits):
                continue
            if edits and self._reaches(edits):
                self._keep(self._minimal(edits))
            elif moves := self._moves_from(edits, widely) if len(edits) < min(largest, self._worthwhile()) else None:
                larger = [(*edits, move) for move in moves if key | {move} not in seen]
                self._space.meter.spend(len(larger))
                seen.update(map(frozenset, larger))
                pending += reversed(larger) if deeply else larger
            elif moves is None:
                is_whole = False
        return is_whole

    def _worthwhile(self) -> int:
        """Sets larger than this would not be listed."""
        return sorted(self._sizes.values())[self._enough - 1] if len(self._sizes) >= self._enough else MAX_EDITS

    def _keep(self, edits: Edits) -> None:
        self._found.setdefault(frozenset(edits), edits)
        self._shapes[shape(edits)] = min(len(edits), self._shapes.get(shape(edits), MAX_EDITS))
        if not self._space.begs_the_question(edits):
            self._sizes.setdefault(frozenset(edit.family or edit.slot for edit in edits), len(edits))

    def _moves_from(self, edits: Edits, widely: bool) -> list[Edit]:
        if (key := (frozenset(edits), widely)) not in self._moves:
            taken, moves = {edit.slot for edit in edits}, self._space.moves(edits, self._aim, widely)
            self._moves[key] = list(dict.fromkeys(move for move in moves if move.slot not in taken))
        return self._moves[key]

    def _reaches(self, edits: Edits) -> bool:
        return self._space.trial(edits)[0] == self._aim

    def _minimal(self, edits: Edits) -> Edits:
        while (smaller := self._smaller(edits)) is not None:
            edits = smaller
        return edits

    def _smaller(self, edits: Edits) -> Edits | None:
        """With absences, a part may do where each larger part fails, so leaving out one at a time is not enough."""
        pending, seen = deque([edits]), set[Edits]()
        while pending:
            whole = pending.popleft()
            tries_all = whole is edits or self._space.trial(whole)[0] == "broken"
            for at, edit in enumerate(whole):
                part, informs = whole[:at] + whole[at + 1 :], self._space.only_informs(edit, whole)
                if part and part not in seen and (tries_all or not informs):
                    self._space.meter.spend(1)
                    if self._reaches(part):
                        return part
                    if not informs or self._space.trial(part)[0] == "broken":
                        seen.add(part)
                        pending.append(part)
        return None
