"""Turns a ruling on a case into numbered steps: the rules that applied, lost or failed, and the facts behind each."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ankyra.explanation.failures import compared, filled, stumbling_block
from ankyra.explanation.glossary import Glossary
from ankyra.explanation.lines import Lines, Part, Step, numbered, origin_of
from ankyra.explanation.readings import Before, Reading, Recorder, Total
from ankyra.kernel.policy import Ruling
from ankyra.kernel.policy.case import Claim, standing
from ankyra.kernel.policy.judging import Judge, State, fits
from ankyra.kernel.rules.evaluation import match
from ankyra.logic import syntax as s
from ankyra.logic.policy.printer import show_rule
from ankyra.logic.policy.rules import Rule
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof import Pattern
from ankyra.logic.strata import reachable
from ankyra.logic.walk import constants, free_names
from ankyra.logic.wording import listed


class _Applied(NamedTuple):
    """A rule's claim about a row, by its position among the row's claims."""

    row: Reading
    at: int


class _Failed(NamedTuple):
    rule: Rule
    pattern: Pattern


_Subject: TypeAlias = Reading | Total | _Applied | _Failed
# What a line rests on, and how to write it once those have their numbers.
_Plan: TypeAlias = tuple[Iterable[_Subject], Callable[[tuple[int, ...]], int]]


class PolicyExplainer(Lines):
    def __init__(self, problem: Problem, ruling: Ruling) -> None:
        super().__init__(problem)
        self._ruling, self._case, self._program = ruling, ruling.case, ruling.case.program
        self._words, self._judge = Glossary(self._program), Before(ruling.case)
        self._line_of: dict[object, int] = {}

    def explain(self) -> tuple[Step, ...]:
        ruling, recorder = self._ruling, Recorder(self._judge)
        if clash := self._case.clash:
            uses = tuple(map(self._stated, clash))
            self.add("conclusion", self._words.refusal(ruling), f"{numbered(uses)} differ", uses=uses)
        elif ruling.violation:
            rule, bindings = ruling.violation
            recorder.account_for(rule.body, bindings)
            uses = (self._rule(rule), *self._lines(recorder.read))
            self.add("conclusion", self._words.refusal(ruling), _from(uses), uses=uses)
        else:
            self._passed_checks()
            self._conclude(recorder)
        return tuple(self.lines)

    def _passed_checks(self) -> None:
        """Those that the case passes only because it lacks something."""
        trial = PolicyExplainer(self.problem, self._ruling)
        for check in self._program.rules[None] if not self._ruling.causes else ():
            if self._judge.truth(check.body, {}) is not False:
                continue
            recorder, before = Recorder(self._judge), len(trial.absences)
            recorder.account_for(check.body, {})
            trial._lines(recorder.read)
            if len(trial.absences) > before:
                wording = f"the case does not break {self._program.name_of(check.index)}"
                self._by([check], "inference", wording, self._lines(recorder.read))

    def _conclude(self, recorder: Recorder) -> None:
        asked, argument = self._ruling.asked, self._ruling.argument
        recorder.read_question(asked)
        for check in self._ruling.untested:
            recorder.exhaust(check.body, {})
        uses = (*self._lines(recorder.read), *map(self._rule, self._ruling.untested))
        for premise in (each for each in self.problem.premises if each.origin == "hypothesis"):
            self._stated(premise)
        if self._ruling.causes:
            wording = self._words.refusal(self._ruling)
        elif asked.variables:
            wording = "these are all the answers" if argument.rows else "nothing fits"
        elif type(getattr(asked.written, "term", asked.written)) in (str, s.Function, s.Atom) and uses == (
            len(self.lines),
        ):
            return
        elif isinstance(asked.written, s.ValueOf):
            value = argument.rows and asked.kind and show(asked.kind.written(argument.rows[0][0]))
            wording = f"the value is {value}" if value else "there is no value"
        else:
            claim: Any = asked.written
            wording = self._words.clause(claim if argument.outcome == "yes" else s.negate(claim))
        self.add("conclusion", wording, _from(uses), uses=uses)

    def _lines(self, subjects: Iterable[_Subject]) -> tuple[int, ...]:
        """It loops rather than recurses, since chains can be long. What fails may do so in a circle."""
        subjects, begun = list(subjects), set[object]()
        pending: list[tuple[_Subject, _Plan | None]] = [(subject, None) for subject in reversed(subjects)]
        while pending:
            subject, plan = pending.pop()
            if plan:
                self._line_of[_key(subject)] = plan[1](self._known(plan[0]))
            elif _key(subject) not in self._line_of and _key(subject) not in begun:
                begun.add(_key(subject))
                found, write = self._plan(subject)
                supports = list(found)
                pending += [
                    (subject, (supports, write)),
                    *((each, None) for each in reversed(supports)),
                ]
        return self._known(subjects)

    def _known(self, subjects: Iterable[_Subject]) -> tuple[int, ...]:
        return tuple(sorted({self._line_of[key] for key in map(_key, subjects) if key in self._line_of}))

    def _plan(self, subject: _Subject) -> _Plan:
        if isinstance(subject, Total):
            return self._total(subject)
        if isinstance(subject, _Applied):
            return self._applied(subject)
        if isinstance(subject, _Failed):
            return self._failed(*subject)
        if premise := self._case.stated.get(subject):  # type: ignore[arg-type]
            return (), lambda _: self._stated(premise, subject)
        if self._program.signatures[subject.name].role == "input":
            return (), lambda _: self._unstated(*subject)
        return self._nothing_else(*subject) if None in subject.pattern else self._derived(subject)

    def _stated(self, premise: Premise, row: Reading | None = None) -> int:
        if id(premise) not in self._line_of:
            wording, is_guess = self._words.statement(premise.statement), premise.origin == "hypothesis"
            if row and type(premise.statement) is s.Compare and type(given := premise.statement.right) is s.Quantity:
                value, kind = self._judge.state(*row), self._program.signatures[row.name].value  # type: ignore[arg-type]
                wording += f", which is {show(kind.written(value))}" if kind and value != given.amount else ""
            if row and (spelled := self._respelled(premise, row)):
                wording += f", which the policy spells {listed(map(show, spelled))}"
            kind_of_line = "hypothesis" if is_guess else "premise"
            quote, formula = premise.quote and premise.quote.text, show(premise.statement)
            self._line_of[id(premise)] = self.add(
                kind_of_line, wording, origin_of(premise), formula, (), quote, premise.check
            )
        return self._line_of[id(premise)]

    def _respelled(self, premise: Premise, row: Reading) -> list[str]:
        given = {str(each) for each in constants(premise.statement)}
        taken = (*row.pattern, self._judge.state(*row))  # type: ignore[arg-type]
        return [name for name in taken if type(name) is str and name not in given]

    def _rule(self, rule: Rule) -> int:
        if ("rule", rule.index) not in self._line_of:
            statement, citation = self._program.statements[rule.index], self._program.citation(rule.index)
            because = f"{self._program.name_of(rule.index)} of the policy" + ", a default" * getattr(
                statement, "default", 0
            )
            because += f", at {citation.place}" if citation and citation.place else ""
            because += " (its document is not at hand)" if citation and not self._program.document else ""
            quote = citation and " … ".join(citation.quotes)
            wording = self._words.statement(statement)
            self._line_of["rule", rule.index] = self.add("premise", wording, because, show_rule(statement), quote=quote)
        return self._line_of["rule", rule.index]

    def _unstated(self, name: str, pattern: Pattern) -> int:
        table, label = self._case.tables[name], self._words.label(name, pattern)
        is_gap = None in pattern
        if table.is_open or (table.signature.value and not (table.signature.optional or is_gap)):
            wording = f"the case does not say that it has given all of {label}" if is_gap else f"{label} is missing"
            return self.add("missing", wording, "it is a required input")
        fact = self._words.fact(name, pattern, None)
        wording = f"nothing else fits {show(s.negate(fact))}" if is_gap else self._words.clause(fact)
        self.absences[wording] = None
        if premise := self._case.stated.get((name, None)):
            whole = self._stated(premise)
            return self.add(
                "absence", wording, f"the case has no such fact, and {whole} says that it has all", uses=(whole,)
            )
        return self.add("absence", wording, f"{name} is an optional input, and the case does not give it")

    def _nothing_else(self, name: str, pattern: Pattern) -> _Plan:
        recorder = Recorder(self._judge)
        rules = [
            (rule, given)
            for rule in self._program.rules[name]
            if (given := match(rule.arguments, pattern, {})) is not None
        ]
        for rule, given in rules:
            recorder.exhaust(rule.body, given)
        is_sure = all(None not in row for row, _ in self._judge.matching(name, pattern))
        wording = f"{'nothing else fits' if is_sure else 'more may fit'} {show(self._words.fact(name, pattern))}"
        return recorder.read, lambda uses: self._by([rule for rule, _ in rules], "inference", wording, uses)

    def _by(
        self,
        rules: Sequence[Rule],
        kind: str,
        wording: str,
        uses: tuple[int, ...],
        formula: str | None = None,
        part: Part | None = None,
    ) -> int:
        lines = tuple(dict.fromkeys(map(self._rule, rules)))
        because = (f"by {numbered(lines)}" if lines else "no rule concludes it") + (
            f", from {numbered(uses)}" if uses else ""
        )
        return self.add(kind, wording, because, formula, (*lines, *uses), _part=part)

    def _derived(self, row: Reading) -> _Plan:
        state, claims = self._judge.state(*row), self._case.claims.get(row, [])  # type: ignore[arg-type]
        sure = {claim.gives: at for at, claim in reversed(list(enumerate(claims))) if not claim.doubt}
        winners = {claim.gives: claim for claim in reversed(standing(claims)) if not claim.doubt}
        applying = {claim.rule.index for claim in claims if not claim.doubt}
        is_value = self._program.signatures[row.name].value is not None
        supports: list[_Subject] = [_Applied(row, at) for gives, at in sure.items() if gives not in winners]
        doubted = {claim.rule for claim in claims if claim.doubt}
        for rule in self._rules_for(row):
            could_differ = (is_value and rule.gives is not None) or rule.gives is not state
            is_out = rule.index in applying and rule not in doubted
            if (
                could_differ
                and not is_out
                and applying.isdisjoint(rule.beaten_by)
                and match(rule.arguments, row.pattern, {}) is not None
            ):
                supports.append(_Failed(rule, row.pattern))
        if len(winners) == 1 and state in winners:
            grounds, write = self._claimed(winners[state], row)
            return [*grounds, *supports, *(self._rivals(winners[state].rule, row) if is_value else ())], write
        positions = {id(claim): at for at, claim in enumerate(claims)}
        supports += [_Applied(row, positions[id(claim)]) for claim in winners.values()]
        label, formula = self._words.label(*row), None
        if type(state) is frozenset:
            wording = (
                f"rules disagree about {label}, and none overrides the rest"
                if len(winners) > 1
                else f"{label} is not settled"
            )
        else:
            fact = self._words.fact(*row, state)
            wording, formula = (
                (f"no rule gives {label} a value", None) if is_value else (self._words.clause(fact), show(fact))
            )
        return supports, lambda uses: self.add(
            "inference", wording, _from(uses) if uses else "no rule concludes it", formula, uses
        )

    def _rules_for(self, row: Reading) -> list[Rule]:
        """Without those that spell out another row, of which a table in the policy may have thousands."""
        by_row = self._rules_by_row
        found = (*by_row.get(row, ()), *by_row.get((row.name, None), ()))
        return sorted(found, key=lambda rule: rule.index)

    @cached_property
    def _rules_by_row(self) -> dict[object, list[Rule]]:
        found: dict[object, list[Rule]] = {}
        for rule in (rule for rules in self._program.rules.values() for rule in rules):
            is_spelled_out = all(isinstance(term, s.Value) for term in rule.arguments)
            found.setdefault((rule.head, rule.arguments if is_spelled_out else None), []).append(rule)
        return found

    def _rivals(self, rule: Rule, row: Reading) -> Iterable[_Subject]:
        """Another row of the case could have made the same rule give another value."""
        recorder = Recorder(self._judge)
        if rule.gives is not None and free_names(rule.gives):
            recorder.exhaust(rule.body, match(rule.arguments, row.pattern, {}) or {})
        lists = (each.name for each in recorder.read if isinstance(each, Reading) and None in each.pattern)
        is_the_cases = any(
            self._program.signatures[name].role == "input" and name not in self._fixed
            for name in reachable(self._program.dependencies, lists)
        )
        return recorder.read if is_the_cases else ()

    @cached_property
    def _fixed(self) -> set[str]:
        return {each.statement.predicate for each in self._program.facts if type(each.statement) is s.Complete}

    def _claimed(self, claim: Claim, row: Reading, kind: str = "inference", around: str = "{}") -> _Plan:
        rule, order = claim.rule, self._order
        is_later = lambda *other: row.name in self._program.recursive and order.get(other, -1) >= order[row]  # noqa: E731
        recorder = Recorder(Before(self._case, is_later))
        recorder.account_for(rule.body, claim.bindings)
        recorder.read_conclusion(rule, claim.bindings)
        fact = self._words.fact(*row, True if type(claim.gives) is frozenset else claim.gives)
        wording, formula = self._words.clause(fact).join(around.rsplit("{}", 1)), show(fact) if around == "{}" else None
        part: Part | None = "applied" if kind == "inference" and formula is None else None
        return recorder.read, lambda uses: self._by([rule], kind, wording, uses, formula, part)

    @cached_property
    def _order(self) -> dict[Any, int]:
        return {row: at for at, row in enumerate(self._case.claims)}

    def _applied(self, applied: _Applied) -> _Plan:
        claims = self._case.claims[applied.row]
        rule = claims[applied.at].rule
        above = dict.fromkeys(c.rule.index for c in claims if not c.doubt and c.rule.index in rule.beaten_by)
        name = self._program.name_of(rule.index)
        if not above:
            return self._claimed(claims[applied.at], applied.row, around=f"{name} says that {{}}")
        around = f"{name} is overridden by {listed(map(self._program.name_of, above))}, and would say that {{}}"
        return self._claimed(claims[applied.at], applied.row, "override", around)

    def _failed(self, rule: Rule, pattern: Pattern) -> _Plan:
        given, recorder = match(rule.arguments, pattern, {}) or {}, Recorder(self._judge)
        condition, bindings, is_sure = stumbling_block(self._judge, rule.conditions, given)
        recorder.account_for(rule.body, given)
        name = self._program.name_of(rule.index)
        if condition is None:
            for found, _ in self._judge.solutions(rule.body, given):
                recorder.read_conclusion(rule, found)
            label = self._words.label(str(rule.head), pattern)
            is_sure = not any(fits(claim.pattern, pattern) for claim in self._case.claims_of(rule, given))
            outcome = "does not apply: it gives nothing" if is_sure else "gives nothing certain"
            wording = f"{name} {outcome} for {label}"
        else:
            needed = self._words.clause(filled(condition.written, bindings, rule.kinds))
            wording = f"{name} does not apply: it needs that {needed}" if is_sure else f"{name} may apply, if {needed}"
            wording += compared(self._judge, condition, bindings) if is_sure else ""
        return recorder.read, lambda uses: self._by([rule], "failure", wording, uses, part=None if is_sure else "open")

    def _total(self, total: Total) -> _Plan:
        inputs, recorder = dict(total.inputs), Recorder(self._judge)
        value: State = Judge.total(recorder, total.term, inputs)
        written, kind, kinds = self._program.totals[total.term]
        outcome = (
            "has no value"
            if value is None
            else "is not settled"
            if type(value) is frozenset
            else f"is {show(kind.written(value))}"
        )
        wording = f"{self._words.term(filled(written, inputs, kinds))} {outcome}"
        return recorder.read, lambda uses: self.add("aggregate", wording, _from(uses), uses=uses)


def _key(subject: _Subject) -> object:
    """Tuples of different types can be equal."""
    return type(subject), subject


def _from(uses: tuple[int, ...]) -> str:
    return f"from {numbered(uses)}" if uses else "by the policy as it stands"
