"""The reason for an answer in one line: the rule that decided, those it overrode, or the conditions that failed.

It names rules and conditions, and no value of the case, so cases that go the same way share it.
"""

from collections.abc import Iterator
from functools import cache

from ankyra.explanation.failures import stumbling_block
from ankyra.explanation.glossary import Glossary
from ankyra.kernel.policy import Ruling
from ankyra.kernel.policy.case import Case, standing
from ankyra.kernel.policy.judging import fits
from ankyra.kernel.rules.evaluation import match
from ankyra.logic import syntax as s
from ankyra.logic.policy.program import Asked, PolicyProgram
from ankyra.logic.policy.rules import Rule
from ankyra.logic.proof import Pattern
from ankyra.logic.walk import subtrees
from ankyra.logic.wording import listed


def subjects(program: PolicyProgram, asked: Asked) -> list[tuple[str, Pattern]]:
    """What the question asks of the rules, with the arguments that it fixes."""
    parts = (
        part for tree in (asked.body, asked.term) for part in subtrees(tree) if isinstance(part, s.Atom | s.Function)
    )
    found = (
        (
            part.predicate if isinstance(part, s.Atom) else part.name,
            tuple(term if isinstance(term, s.Value) else None for term in part.arguments),
        )
        for part in parts
    )
    return [each for each in dict.fromkeys(found) if each[0] in program.rules]


class Reasons:
    def __init__(self, program: PolicyProgram, asked: Asked) -> None:
        self._program, self._subjects = program, subjects(program, asked)
        self._clause = cache(Glossary(program).clause)
        self._applying = cache(self._word_applying)

    def of(self, ruling: Ruling) -> str:
        parts = [part for subject in self._subjects for part in self._about(ruling.case, *subject)]
        return "; ".join(dict.fromkeys(parts)) or "by the facts of the case"

    def _about(self, case: Case, name: str, pattern: Pattern) -> Iterator[str]:
        rules = self._program.rules[name]
        if name in self._program.recursive:
            sure = [c for rule in rules for c in case.claims_of(rule, {}) if not c.doubt and fits(c.pattern, pattern)]
            won = sure
        else:
            keys = [key for key in case.claims if key[0] == name and fits(key[1], pattern)] if pattern else [(name, ())]
            rows = [[claim for claim in case.claims.get(key, ()) if not claim.doubt] for key in keys]
            sure, won = [claim for row in rows for claim in row], [claim for row in rows for claim in standing(row)]
        applied, winners = {claim.rule for claim in sure}, {claim.rule for claim in won}
        for rule in (rule for rule in rules if rule in winners):
            yield self._applying(rule, tuple([r.index for r in rules if r in applied and rule.index in r.beaten_by]))
        for rule in (rule for rule in rules if not winners and rule.gives is not None):
            if (given := match(rule.arguments, pattern, {})) is not None:
                condition, _, is_sure = stumbling_block(case, rule.conditions, given)
                if condition and is_sure:
                    yield f"{self._program.name_of(rule.index)} needs that {self._clause(condition.written)}"
                else:
                    yield f"{self._program.name_of(rule.index)} gives nothing"

    def _word_applying(self, rule: Rule, losers: tuple[int, ...]) -> str:
        name_of = self._program.name_of
        overrides = f" and overrides {listed(map(name_of, dict.fromkeys(losers)))}" if losers else ""
        since = (
            f", since {self._clause(s.conjoin(*(each.written for each in rule.conditions)))}" if rule.conditions else ""
        )
        return f"{name_of(rule.index)} applies{overrides}{since}"
