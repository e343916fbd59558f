"""Rules that tell apart the ways in which cases can go through a policy. Each probe holds of some of the cases.

Two cases that agree on every probe, and on the data that their doubts touch, get the same status and reason:

- where nothing is in doubt, it is enough to know which checks fail, and how far each rule for an output gets;
- where a rule with no variables has a doubt, the kernel's path follows from the truth of each of its conditions;
- where any other has one, the two cases must give it the same inputs.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from ankyra.kernel.rules.evaluation import match
from ankyra.logic import syntax as s
from ankyra.logic.policy.program import Asked, PolicyProgram
from ankyra.logic.proof import Pattern
from ankyra.logic.strata import reachable
from ankyra.logic.walk import children, free_names, substitute
from ankyra.policy.bulk.lowering import Lowering, Watch, denied, fits, has_value, names_in, unsure
from ankyra.policy.reasons import subjects


class Ways(Lowering):
    def __init__(self, program: PolicyProgram, questions: Sequence[Asked]) -> None:
        derived = dict.fromkeys(
            name for asked in questions for group in asked.groups for name in group if name in program.rules
        )
        super().__init__(program, derived)
        self.probes: list[s.Atom] = []
        # Probes, each with the inputs that must be the same in two cases of which it holds.
        self.tangles: list[tuple[s.Atom, list[str]]] = []
        self._traced: set[object] = set()
        for rule in program.rules[None]:
            mark = self._watching(rule.body)
            self._probe(self.formula(rule.body, Watch(mark)))
            self._trace(mark, rule.body)
        # For each question, the relation of its values or its rows, if it has any.
        self.answers = list(map(self._answer, questions))
        for name, pattern in dict.fromkeys(each for asked in questions for each in subjects(program, asked)):
            self._follow(name, pattern)

    def _probe(self, *conditions: s.Formula) -> None:
        self.probes.append(self.add(self.new(), *conditions))

    def _watching(self, *trees: object) -> s.Atom:
        self.probes.append(mark := self.new())
        self.inherit(mark, *trees)
        return mark

    def _answer(self, asked: Asked) -> s.Atom | None:
        mark, steps = self._watching(asked.body, asked.term), list[s.Formula]()
        self._trace(mark, asked.body if asked.term is None else asked.term)
        if asked.term is not None:
            answer = self.new(self.simple(asked.term, steps, Watch(mark)))
        else:
            answer, steps = self.new(*map(s.Variable, asked.variables)), [self.formula(asked.body, Watch(mark))]
        self._probe(self.add(answer, *steps))
        return answer if answer.arguments[1:] else None

    def _follow(self, name: str, pattern: Pattern) -> None:
        """All that a reason says of the name."""
        self._trace_name(name)
        row = [self.variable() if value is None else value for value in pattern]
        for rule in self.program.rules[name]:
            terms = [*row, *self.variables(has_value(rule))]
            for claim in {self.claim(rule, *terms), self.claim(rule, *terms, is_standing=True)}:
                self._probe(claim)
            if rule.gives is not None and (given := match(rule.arguments, pattern, {})) is not None:
                conditions = [self.formula(substitute(each.formula, given)) for each in rule.conditions]
                is_implied = rule.gives is True and not pattern
                for end in range(1, len(conditions) + 1 - is_implied):
                    self._probe(*conditions[:end])

    def _trace_name(self, name: str) -> None:
        if name in self._traced:
            return
        self._traced.add(name)
        self.probes.append(mark := unsure(name))
        signature, rules = self.program.signatures[name], self.program.rules.get(name, [])
        has_variables = any(free_names(rule.body) for rule in rules)
        if signature.columns or name in self.program.recursive or (signature.value and has_variables):
            self._tangle(mark, [name])
            return
        gives: list[Any] = list(dict.fromkeys(rule.gives for rule in rules if has_value(rule)))
        for tree in (*(rule.body for rule in rules), *gives):
            self._trace(mark, tree)
        for pair in combinations(gives, 2):
            if not all(isinstance(each, s.Value) for each in pair):
                self._probe(mark, self.formula(s.Compare("=", *pair)))
        for term in gives:
            steps: list[s.Formula] = []
            if signature.value and (fitting := fits(self.simple(term, steps), signature.value)):
                self._probe(mark, *steps, fitting)

    def _trace(self, mark: s.Atom, tree: Any) -> None:
        """Probes each part of a formula or a term, in the cases that have the mark."""
        if isinstance(tree, s.Value | s.Truth) or (mark, tree) in self._traced:
            return
        self._traced.add((mark, tree))
        is_name = isinstance(tree, s.Atom | s.Function)
        if (
            free_names(tree)
            or type(tree) is s.Aggregate
            or (type(tree) is s.Exists and tree.binders)
            or (is_name and tree.arguments)
        ):
            self._trace_whole(mark, tree)
            return
        if is_name:
            self._trace_name(names_in(tree)[0])
        if type(tree) is s.Function and tree.name in self.program.rules:
            self._probe(mark, denied(tree.name))
        if is_name or isinstance(tree, s.Compare | s.Between) or (type(tree) is s.Arithmetic and self.may_fail(tree)):
            self._probe(mark, *self._having(tree, Watch()))
        for child in children(tree):
            self._trace(mark, child)

    def _trace_whole(self, mark: s.Atom, tree: Any) -> None:
        own = self._watching(tree)
        self._probe(mark, *self._having(tree, Watch(own, (mark,))))
        self._tangle(own, names_in(tree))

    def _having(self, tree: Any, watch: Watch) -> list[s.Formula]:
        """That the formula holds, or that the term has a value."""
        if isinstance(tree, s.Formula):
            return [self.formula(tree, watch)]
        self.simple(tree, steps := list[s.Formula](), watch)
        return steps

    def _tangle(self, mark: s.Atom, names: list[str]) -> None:
        read = reachable(self.program.dependencies, names)
        self.tangles.append((mark, [name for name in read if self.program.signatures[name].role == "input"]))
