"""What a ruling turns on. As long as none of that changes, neither does the ruling."""

from collections.abc import Iterator
from itertools import islice

from ankyra.explanation.failures import compared, filled, stumbling_block
from ankyra.explanation.glossary import Glossary
from ankyra.explanation.readings import Before, Reading, Recorder, Total
from ankyra.kernel.policy import Ruling
from ankyra.kernel.policy.case import Case, standing
from ankyra.kernel.policy.judging import Bindings, Judge, State
from ankyra.kernel.rules.evaluation import match
from ankyra.logic.policy.printer import show_rule
from ankyra.logic.policy.rules import Rule
from ankyra.logic.printer import show
from ankyra.logic.syntax import Atom, conjoin
from ankyra.logic.wording import listed
from ankyra.whynot.findings import MAX_OBSTACLES, Obstacle

_MAX_DEPTH = 30


def _recorder(case: Case) -> Recorder:
    judge = Before(case)
    judge.deadline = case.deadline
    return Recorder(judge)


def _read_by_question(ruling: Ruling) -> list[Reading | Total]:
    recorder, asked = _recorder(ruling.case), ruling.asked
    if ruling.violation:
        recorder.account_for(ruling.violation[0].body, ruling.violation[1])
    else:
        recorder.read_question(asked)
    return list(recorder.read)


def _read_by_total(case: Case, total: Total) -> list[Reading | Total]:
    Judge.total(recorder := _recorder(case), total.term, dict(total.inputs))
    return list(recorder.read)


def _read_by_rule(case: Case, rule: Rule, given: Bindings, in_full: bool = False) -> list[Reading | Total]:
    recorder, solutions = _recorder(case), [bindings for bindings, _ in case.solutions(rule.body, given)]
    (recorder.exhaust if in_full or solutions[1:] else recorder.account_for)(rule.body, given)
    recorder.read_conclusion(rule, *solutions)
    return list(recorder.read)


def _rules_for(case: Case, row: Reading) -> Iterator[tuple[Rule, Bindings]]:
    for rule in case.program.rules.get(row.name, ()):
        if (given := match(rule.arguments, row.pattern, {})) is not None:
            yield rule, given


def _state(case: Case, row: Reading) -> State:
    return None if None in row.pattern else case.state(*row)  # type: ignore[arg-type]


def inputs_read(ruling: Ruling) -> list[Reading]:
    case, found = ruling.case, dict[Reading | Total, None]()
    pending = _read_by_question(ruling)[::-1]
    while pending:
        if (subject := pending.pop()) not in found:
            found[subject] = None
            pending += (_read_by_total(case, subject) if isinstance(subject, Total) else _read_for(case, subject))[::-1]
    return [row for row in found if isinstance(row, Reading) and case.program.signatures[row.name].role == "input"]


def _read_for(case: Case, row: Reading) -> list[Reading | Total]:
    """It leaves out the rules that are overridden, and those that could only agree."""
    in_full, read = None in row.pattern or row.name in case.program.recursive, []
    applying = {claim.rule.index for claim in case.claims.get(row, ()) if not claim.doubt}
    is_fact = case.program.signatures[row.name].value is None
    for rule, given in _rules_for(case, row):
        agrees = is_fact and rule.index not in applying and rule.gives is _state(case, row)
        if in_full or (applying.isdisjoint(rule.beaten_by) and not agrees):
            read += _read_by_rule(case, rule, given, in_full)
    return read


class Obstacles:
    """The rules that deny what is asked, tie over it, or fail to give it. Where inputs are missing, those in doubt."""

    def __init__(self, ruling: Ruling) -> None:
        self._ruling, self._case, self._words = ruling, ruling.case, Glossary(ruling.case.program)
        self._is_incomplete = ruling.argument.outcome == "incomplete"
        self._seen: set[Reading | Total] = set()

    def __iter__(self) -> Iterator[Obstacle]:
        ruling, case = self._ruling, self._case
        if ruling.causes:
            yield Obstacle(self._words.refusal(ruling))
        found = list(islice(self._among(_read_by_question(ruling), 0), MAX_OBSTACLES))
        condition, bindings, is_sure = stumbling_block(case, ruling.asked.conditions, {})
        if condition and is_sure and (not found or type(condition.written) is not Atom or ruling.asked.conditions[1:]):
            needed = f"{self._words.clause(condition.written)}{compared(case, condition, bindings)}"
            yield Obstacle(f"the question needs that {needed}", show(condition.written))
        yield from found

    def _among(self, subjects: list[Reading | Total], depth: int, nesting: int = 0) -> Iterator[Obstacle]:
        for subject in (each for each in subjects if each not in self._seen and nesting < _MAX_DEPTH):
            self._seen.add(subject)
            if isinstance(subject, Total):
                yield from self._among(_read_by_total(self._case, subject), depth, nesting + 1)
            elif type(state := _state(self._case, subject)) is frozenset or (
                state is None and not self._settles(subject)
            ):
                for rule, given in _rules_for(self._case, subject):
                    if obstacle := self._at(subject, rule, given, depth):
                        yield obstacle
                    if obstacle or state is not None:
                        read = _read_by_rule(self._case, rule, given)
                        yield from self._among(read, depth + bool(obstacle), nesting + 1)

    def _settles(self, row: Reading) -> bool:
        """What is surely false is no reason for a missing answer. A value that no rule gives is."""
        is_gap = any(cause == ("gap", *row) for cause in self._ruling.causes)
        return bool(self._ruling.causes) and None not in row.pattern and not is_gap

    def _at(self, row: Reading, rule: Rule, given: Bindings, depth: int) -> Obstacle | None:
        case, program, words = self._case, self._case.program, self._words
        claims = [claim for claim in case.claims.get(row, ()) if not claim.doubt]
        winners, name = {claim.rule: claim for claim in standing(claims)}, program.name_of(rule.index)
        if claim := winners.get(rule):
            if len({each.gives for each in winners.values()}) == 1 and (claim.gives is not None or self._is_incomplete):
                return None
            formula = filled(conjoin(*(each.written for each in rule.conditions)), claim.bindings, rule.kinds)
            says = words.clause(words.fact(*row, True if type(claim.gives) is frozenset else claim.gives))
            wording = f"{name} says that {says}" + f", since {words.clause(formula)}" * bool(rule.conditions)
            beaten = dict.fromkeys(program.name_of(c.rule.index) for c in claims if rule.index in c.rule.beaten_by)
            wording += f"; it overrides {listed(beaten)}" if beaten else ""
        else:
            condition, bindings, is_sure = stumbling_block(case, rule.conditions, given)
            is_idle = rule.gives is None or self._is_incomplete or (winners and self._ruling.causes)
            if not condition or (is_idle if is_sure else any(c.rule.index in rule.beaten_by for c in claims)):
                return None
            needed = words.clause(formula := filled(condition.written, bindings, rule.kinds))
            wording = f"{name} needs that {needed}{compared(case, condition, bindings)}"
            wording = wording if is_sure else f"{name} turns on whether {needed}"
        quote = " … ".join(program.quotes(rule.index)) or None
        return Obstacle(wording, show(formula), show_rule(program.statements[rule.index]), quote, depth)
