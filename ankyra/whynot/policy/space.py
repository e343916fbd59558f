"""The inputs of a case that may be given or changed, and the values worth trying for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import islice, product
from typing import Any

from ankyra.engine.policies import decide_case
from ankyra.explanation.glossary import Glossary
from ankyra.explanation.readings import Reading
from ankyra.kernel.policy import Ruling, rule_on
from ankyra.kernel.policy.case import Case
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Row
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.kinds import Kind
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Declared
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof import Pattern
from ankyra.logic.walk import constants
from ankyra.result import Result
from ankyra.whynot.findings import Aim, Fact
from ankyra.whynot.policy.reasons import inputs_read
from ankyra.whynot.policy.thresholds import STEP, Margins, Number, Traced, as_number, turning_points
from ankyra.whynot.search import MAX_CHARGE, Edit, Edits, Meter, Space, Standing, standing_of

_FEW_NUMBERS, _MAX_ROWS = 12, 60
_FAR, _CENTURY = 10**9, 36_525
_SOME_DAY = date(2000, 1, 1)


class CaseSpace(Space[Ruling | None]):
    """An incomplete case is only added to. Any other may be changed."""

    def __init__(self, problem: Problem, was: Standing, only_adds: bool, meter: Meter) -> None:
        super().__init__(meter)
        self._program, self._premises = _apart(problem)
        self._question, self._only_adds = problem.question, only_adds
        self.hasty_share = 0.0 if only_adds else 0.6
        self._asked, self._words = self._program.asked(problem.question), Glossary(self._program)
        aims: tuple[Aim, ...] = ("yes" if self._asked.term is None else "value", "no")
        self.aims = [aim for aim in aims if aim != was]
        self._case = Case(self._program, self._premises, meter)
        self._own = Case(self._program, (), meter).stated
        size = len(self._premises) + len(self._program.facts) + sum(map(len, self._program.rules.values()))
        self._size = min(size, MAX_CHARGE // 5)
        self._values: dict[Edit, s.Term] = {}
        self._neighbours: dict[Edit, dict[Edit, None]] = {}
        self._options: dict[tuple[frozenset[Edit], Reading], list[Edit]] = {}

    def _edited(self, edits: Edits) -> tuple[Premise, ...]:
        slots = {edit.slot for edit in edits}
        kept = (premise for premise, slot in zip(self._premises, self._slots, strict=True) if slot not in slots)
        return (*kept, *(Premise(edit.gives) for edit in edits if edit.gives))

    @cached_property
    def _slots(self) -> list[tuple[str, Row | None]]:
        facts = (read_fact(self._program.signatures, premise.statement) for premise in self._premises)
        return [(fact.signature.name, fact.row) for fact in facts]

    def _try(self, edits: Edits) -> tuple[Standing, Ruling | None]:
        self.meter.spend(self._size)
        try:
            ruling = rule_on(Case(self._program, self._edited(edits), self.meter), self._asked)
        except (TheoryError, UnsupportedError):
            return "broken", None
        if any(premise.origin == "hypothesis" for premise in self._premises):
            self.meter.spend(self._size * 4)
            return standing_of(self.decide(edits)), ruling
        return standing_of(ruling.argument), ruling

    def decide(self, edits: Edits) -> Result:
        return decide_case(self._program, self._edited(edits), self._question, timeout=self.meter.timeout)

    def only_informs(self, edit: Edit, edits: Edits) -> bool:
        """Without its row, `complete` says that the row is false."""
        closed = {each.gives.predicate for each in edits if type(each.gives) is s.Complete}
        name, row = edit.slot  # type: ignore[misc]
        return edit.takes is None and self._case.tables[name].is_open and (row is None or name not in closed)  # type: ignore[has-type]

    def moves(self, edits: Edits, aim: Aim, widely: bool) -> Iterator[Edit]:
        if (ruling := self.trial(edits)[1]) is None or ruling.case.clash:
            return
        missing = [Reading(cause.subject, cause.pattern) for cause in ruling.causes if cause.kind == "missing"]
        if self._only_adds or (missing and not widely):
            wanted: Iterable[Reading] = missing if widely else missing[:1]
        else:
            wanted = inputs_read(ruling)
        for row in wanted:
            if (key := (frozenset(edits), row)) not in self._options:
                self._options[key] = list(self._edits_of(row, ruling.case, edits))
            yield from self._options[key]

    def _edits_of(self, reading: Reading, case: Case, edits: Edits) -> Iterator[Edit]:
        (name, pattern), taken = reading, {edit.slot for edit in edits}
        signature, table = self._program.signatures[name], case.tables[name]
        if (name, None) in self._own:
            return
        if table.is_open and pattern and (None in pattern or not signature.value):
            yield Edit((name, None), s.Complete(name, len(pattern)))
        for row, free in self._rows(reading, case):
            if free is not None:
                yield from self._dialled(signature.columns[free], None, edits, _placing(self._edit, name, row, free))
            elif (name, row) in taken or (name, row) in self._own:
                continue
            elif None not in pattern or row not in table.settled:
                yield from self._states(name, row, case, edits, may_deny=None not in pattern)

    def _rows(self, reading: Reading, case: Case) -> Iterator[tuple[Any, int | None]]:
        """Rows that fit, each with the column, if any, whose number or date is still to be chosen."""
        signature = self._program.signatures[reading.name]
        gaps = [at for at, value in enumerate(reading.pattern) if value is None]
        free = next((at for at in reversed(gaps) if _is_free(signature.columns[at]) and not signature.value), None)
        choices = [
            self._members(kind, reading.name, at, case, free is not None) if value is None else [value]
            for at, (kind, value) in enumerate(zip(signature.columns, reading.pattern, strict=True))
        ]
        rows = list(islice(product(*choices), _MAX_ROWS + 1))
        self.cut_short |= len(rows) > _MAX_ROWS
        return ((row, free) for row in rows[:_MAX_ROWS])

    def _members(self, kind: Kind, name: str, column: int | None, case: Case, just_one: bool = False) -> Sequence[Any]:
        if _is_free(kind):
            return [self._sample(kind)]
        if kind.members is not None:
            return kind.members
        label = self._program.signatures[name].parameters[column] if column is not None else name
        used = {value for table in case.tables.values() for row in table.settled for value in row}
        new = next(each for at in range(1, len(used) + 2) if (each := f"{label}_{at}") not in used)
        return [new] if just_one else [*self._names, new]

    @cached_property
    def _constants(self) -> list[s.Value]:
        rules = (rule for rules in self._program.rules.values() for rule in rules)
        trees = [tree for rule in rules for tree in (rule.body, *rule.arguments, rule.gives) if tree is not True]
        stated = [
            value for t in self._case.tables.values() for row, last in t.settled.items() for value in (*row, last)
        ]
        found = (
            *stated,
            *(value for tree in (self._asked.body, self._asked.term, *trees) for value in constants(tree)),
        )
        return list(dict.fromkeys(value for value in found if value is not None and value is not True))

    @cached_property
    def _names(self) -> list[str]:
        return [value for value in self._constants if isinstance(value, str)]

    def _sample(self, kind: Kind) -> Any:
        if kind.members is not None:
            return 1 if 1 in kind.members else kind.members[0]
        return max((v for v in self._constants if isinstance(v, date)), default=_SOME_DAY) if kind.base == "date" else 1

    def _states(self, name: str, row: Row, case: Case, edits: Edits, may_deny: bool) -> Iterator[Edit]:
        signature, table = self._program.signatures[name], case.tables[name]
        now = table.settled.get(row)
        if kind := signature.value:
            if _is_free(kind):
                yield from self._dialled(kind, now, edits, lambda value: self._edit(name, row, value, is_free=True))
            else:
                values = self._members(kind, name, None, case)
                self.cut_short |= len(values) > _MAX_ROWS
                yield from (self._edit(name, row, value) for value in values[:_MAX_ROWS] if value != now)
        elif now is None:
            yield self._edit(name, row, True)
        can_lack = signature.optional or not kind
        if can_lack and may_deny and (now is not None or (table.is_open and row not in table.settled)):
            yield self._edit(name, row, None)

    def _edit(self, name: str, row: Row, state: Any, is_free: bool = False, shown: int | None = None) -> Edit:
        signature, earlier = self._program.signatures[name], self._case.stated.get((name, row))
        # Where what is not stated is false, there is nothing to deny.
        is_dropped = state is None and not self._case.tables[name].is_open and bool(row or signature.optional)
        slot = (name, row) if shown is None or earlier else (name, (*row[:shown], None, *row[shown + 1 :]))
        gives = None if is_dropped else self._words.fact(name, row, state)
        edit = Edit(
            slot,
            gives,
            earlier.statement if earlier else None,
            (name if shown is not None else slot) if is_free else None,
        )
        if shown is not None:
            self._values[edit] = signature.columns[shown].written(row[shown])
        elif signature.value and state is not None:
            self._values[edit] = signature.value.written(state)
        return edit

    def _dialled(self, kind: Kind, now: Any, edits: Edits, edit_for: Callable[[Any], Edit]) -> Iterator[Edit]:
        """A value on each side of every point at which a comparison turns, the nearest first."""
        start, is_date = as_number(self._sample(kind) if now is None else now), kind.base == "date"

        def edit_at(number: Number) -> Edit:
            return edit_for(date.fromordinal(int(number)) if is_date else number)

        ends: tuple[Number, Number]
        if isinstance(kind.members, range):
            ends = kind.members[0], kind.members[-1]
        elif is_date:
            ends = max(1, start - _CENTURY), min(date.max.toordinal(), start + _CENTURY)
        else:
            # Most amounts cannot be negative, and few policies trouble to say so.
            is_signed = any(isinstance(value, Number) and value < 0 for value in self._constants)
            ends = min(start, 0) - (_FAR if is_signed else 1 if kind.whole else STEP), max(start, 0) + _FAR
        starts = (start, *ends, *([0] if ends[0] < 0 < ends[1] else []))
        pairs, stopped = turning_points(lambda n: self._margins((*edits, edit_at(n))), starts, kind.whole or is_date)
        self.cut_short |= stopped
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            self._neighbours.setdefault(edit_at(one), {})[edit_at(other)] = None
        numbers = sorted({start, *(number for pair in pairs for number in pair)}, key=lambda n: (abs(n - start), n))
        return (edit_at(number) for number in numbers if now is None or number != start)

    def _margins(self, edits: Edits) -> Margins:
        """Lists count as complete, since a total has no value until they are."""
        self.meter.spend(self._size)
        case = Traced(self._program, self._edited(edits), self.meter)
        case.margins = {}
        name, row = edits[-1].slot  # type: ignore[misc]
        case.tables[name].is_open &= not row  # type: ignore[has-type]
        with suppress(UnsupportedError):
            case.work_out(self._asked.groups)
            for body in (self._asked.body, *(rule.body for rule in self._program.rules[None])):
                list(case.solutions(body, {}))
            if self._asked.term is not None:
                case.value(self._asked.term, {})
        return case.margins

    def neighbours(self, edit: Edit) -> Iterable[Edit]:
        return self._neighbours.get(edit, ())

    def value(self, edit: Edit) -> str | None:
        return show(self._values[edit]) if edit in self._values else None

    def fact(self, edit: Edit) -> Fact:
        if edit.gives is None:
            assert edit.takes
            return Fact("remove", show(edit.takes), self._words.statement(edit.takes))
        wording = self._words.statement(edit.gives)
        if type(edit.gives) is s.Complete:
            wording = f"the case has given all of {edit.gives.predicate}"
        return Fact(
            "change" if edit.takes else "add", show(edit.gives), wording, show(edit.takes) if edit.takes else None
        )


def _is_free(kind: Kind) -> bool:
    if kind.members is None:
        return kind.base != "name"
    return isinstance(kind.members, range) and bool(kind.members[_FEW_NUMBERS:])


def _placing(edit: Callable[..., Edit], name: str, row: Pattern, column: int) -> Callable[[Any], Edit]:
    return lambda value: edit(name, (*row[:column], value, *row[column + 1 :]), True, is_free=True, shown=column)


def _apart(problem: Problem) -> tuple[PolicyProgram, tuple[Premise, ...]]:
    """The policy and the case. If they came as one text, the case is its facts, or those of its other files."""
    program = problem.policy
    assert program is not None
    if problem.premises or not program.facts:
        plain = (replace(each, quote=None, check=None) for each in problem.premises)
        return program, tuple(each if each.origin == "hypothesis" else Premise(each.statement) for each in plain)
    declaring = {each.place and each.place.file for each in program.written if type(each.statement) is Declared}
    facts = [each for each in program.written if program.is_fact(each.statement)]
    case = [each for each in facts if (each.place and each.place.file) not in declaring] or facts
    moved = set(map(id, case))
    rules = PolicyProgram([each for each in program.written if id(each) not in moved], program.text)
    return rules, tuple(Premise(each.statement) for each in case)  # type: ignore[arg-type]
