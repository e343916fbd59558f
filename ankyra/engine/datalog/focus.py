"""Answers patterns from an evaluator that has not derived everything, by deriving what each pattern needs."""

from collections.abc import Sequence

from ankyra.engine.datalog.clauses import FORWARDS, Rulebook
from ankyra.engine.datalog.demand import Demand, copy_of, original, wishes_for
from ankyra.engine.datalog.evaluator import Evaluator, Fact, Support
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.proof import Pattern

# Each new kind of pattern starts the work again. After this many, deriving everything is likely to cost less.
_MOST_REWRITINGS = 12


class Focus:
    """The evaluator must hold only given facts, and does so again after `leave`."""

    def __init__(self, evaluator: Evaluator, rulebook: Rulebook) -> None:
        self._evaluator, self._rulebook = evaluator, rulebook
        self._mark = evaluator.mark()
        self._rewritings = 0
        self._wishes: dict[Fact, None] = {}
        self.demand = Demand(rulebook, (), evaluator.deadline)

    def leave(self) -> None:
        self._evaluator.undo(self._mark)

    def find(self, relation: Relation, pattern: Pattern) -> Sequence[Row] | None:
        """None if it is better to derive everything."""
        if relation not in self._rulebook.concluding:
            return self._evaluator.find(relation, pattern, True)
        if relation not in self.demand.whole and not self._wish(relation, pattern):
            return None
        return self._evaluator.find(copy_of(relation), pattern, True)

    def _wish(self, relation: Relation, pattern: Pattern) -> bool:
        given = {column: value for column, value in enumerate(pattern) if value is not None}
        for columns in self.demand.patterns.get(relation, ()):
            if given.keys() >= set(columns):
                wish = Fact(wishes_for(relation, columns), tuple(given[column] for column in columns))
                if self._evaluator.find(*wish, True):
                    self._wishes[wish] = None
                    return True
        wish = Fact(wishes_for(relation, tuple(given)), tuple(given.values()))
        self._wishes[wish] = None
        if tuple(given) in self.demand.patterns.get(relation, ()):
            self._evaluator.extend([wish], FORWARDS)
            return True
        # What was wished for must stay derived, whichever clause first asked for it.
        needs = [(each, columns) for each, patterns in self.demand.patterns.items() for columns in patterns]
        self._rewritings += 1
        self.demand = Demand(self._rulebook, [*needs, (relation, tuple(given))], self._evaluator.deadline)
        if self._rewritings > _MOST_REWRITINGS or self.demand.whole >= self._rulebook.concluding.keys():
            return False
        self.leave()
        for each, row in self._wishes:
            self._evaluator.give(each, [row])
        self._evaluator.close(self.demand.strata)
        return True

    def support(self, fact: Fact) -> Support | None:
        if fact.relation not in self._rulebook.concluding:
            return None
        found = self._evaluator.support(Fact(copy_of(fact.relation), fact.row))
        if found is None or (clause := self.demand.sources[found.clause]) is None:
            return None
        return Support(clause, [Fact(source, row) for relation, row in found.uses if (source := original(relation))])
