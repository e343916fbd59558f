"""Any sequence of changes leaves the facts that clingo computes afresh, each with a proof that the kernel accepts."""

from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

import ankyra
from tests.support.oracles import clingo_facts
from tests.support.outcomes import outcome
from tests.support.programs import PREDICATES, as_datalog, recursive_rules, rules

pytestmark = pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")

VALUES = [0, 1, 2, 3, "a"]
values = st.sampled_from(VALUES)
any_rule = rules(VALUES, ["+", "-", "/"]).filter(lambda drawn: drawn[1]) | recursive_rules
names = st.sampled_from("eeeeenntpqr")


def rows_of(name):
    return st.lists(st.tuples(*[values] * PREDICATES[name][0]), max_size=8)


def as_facts(name, rows):
    return [((name, row), []) for row in rows]


def text(statements):
    return as_datalog(statements, declare=False)


class Changes(RuleBasedStateMachine):
    """`facts` and `rules` say what the Reasoner should hold. `outer` has what to go back to after each what-if."""

    def __init__(self):
        super().__init__()
        self.outer = []

    @initialize(chosen=st.lists(any_rule, min_size=2, max_size=8), edges=rows_of("e"), nodes=rows_of("n"))
    def start(self, chosen, edges, nodes):
        self.rules = chosen
        self.facts = {("e", row) for row in edges} | {("n", row) for row in nodes}
        self.db = ankyra.Reasoner(as_datalog(chosen + as_facts("e", edges) + as_facts("n", nodes)))

    def expected(self):
        found = clingo_facts(as_datalog(self.rules + [(fact, []) for fact in self.facts]))
        return {name: found.get((name, arity), set()) for name, (arity, _) in PREDICATES.items()}

    def change(self, apply, facts, rules, check):
        """Without `check`, nothing makes the Reasoner derive, so that changes also pile up unclosed."""
        before = self.expected() if check else None
        self.facts, self.rules = facts, rules
        report = apply(report=check)
        if check:
            after = self.expected()
            for reported, (these, those) in ((report.appeared, (after, before)), (report.vanished, (before, after))):
                assert {name: set(rows) for name, rows in reported.items()} == {
                    name: these[name] - those[name] for name in PREDICATES if these[name] - those[name]
                }
            self.compare()

    @rule(name=names, data=st.data(), check=st.booleans())
    def add(self, name, data, check):
        rows = data.draw(rows_of(name))
        facts = self.facts | {(name, row) for row in rows}
        self.change(lambda report: self.db.add(name, rows, report=report), facts, self.rules, check)

    @precondition(lambda self: self.facts)
    @rule(data=st.data(), as_text=st.booleans(), check=st.booleans())
    def retract(self, data, as_text, check):
        name, row = data.draw(st.sampled_from(sorted(self.facts, key=str)))
        rows = [row, *data.draw(rows_of(name))]
        arguments = (text(as_facts(name, rows)),) if as_text else (name, rows)
        method = self.db.retract_rules if as_text else self.db.retract
        facts = self.facts - {(name, row) for row in rows}
        self.change(lambda report: method(*arguments, report=report), facts, self.rules, check)

    @rule(new=any_rule, edges=rows_of("e"), check=st.booleans())
    def add_rules(self, new, edges, check):
        source, facts = text([new, *as_facts("e", edges[:2])]), self.facts | {("e", row) for row in edges[:2]}
        self.change(lambda report: self.db.add_rules(source, report=report), facts, [*self.rules, new], check)

    @precondition(lambda self: self.rules)
    @rule(data=st.data(), check=st.booleans())
    def retract_rules(self, data, check):
        """Rules that differ only in their variables' names go together, so all that look alike are retracted."""
        (name, _), conditions = data.draw(st.sampled_from(self.rules))
        going = [each for each in self.rules if each[0][0] == name and len(each[1]) == len(conditions)]
        kept = [each for each in self.rules if each not in going]
        self.change(lambda report: self.db.retract_rules(text(going), report=report), self.facts, kept, check)

    @rule()
    def fail(self):
        with pytest.raises(ankyra.TheoryError, match="not stratified"):
            self.db.add_rules("e(7, 7). q(X) :- n(X), not q(X).")

    @precondition(lambda self: len(self.outer) < 2)
    @rule(name=names, data=st.data())
    def assume(self, name, data):
        rows, stack = data.draw(rows_of(name)), ExitStack()
        self.outer.append((stack, self.facts, self.rules))
        stack.enter_context(self.db.assuming(name, rows))
        self.facts = self.facts | {(name, row) for row in rows}

    @rule(name=st.sampled_from("pq"))
    def assume_a_new_relation(self, name):
        terms = ", ".join("XYZ"[: PREDICATES[name][0]])
        with self.db.assuming(f"copy({terms}) :- {name}({terms})."):
            assert set(self.db.rows(f"copy/{PREDICATES[name][0]}")) == self.expected()[name]

    @precondition(lambda self: self.outer)
    @rule()
    def stop_assuming(self):
        stack, self.facts, self.rules = self.outer.pop()
        stack.close()
        self.compare()

    @rule(name=st.sampled_from("pqrsu"), data=st.data())
    def prove(self, name, data):
        pattern = [data.draw(st.none() | values) for _ in range(PREDICATES[name][0])]
        self.check_proof(name, pattern, self.expected()[name])

    def check_proof(self, name, pattern, facts):
        terms = [f"X{at}" if value is None else str(value) for at, value in enumerate(pattern)]
        fitting = [row for row in facts if all(p in (None, value) for p, value in zip(pattern, row, strict=True))]
        answer = outcome(self.db.solve(f"{name}({', '.join(terms)})"))
        if None in pattern:
            expected = {tuple(value for p, value in zip(pattern, row, strict=True) if p is None) for row in fitting}
            assert {tuple(binding.values()) for binding in answer} == expected
        else:
            assert answer == ("yes" if fitting else "no")

    def compare(self):
        for name, rows in self.expected().items():
            assert sorted(self.db.rows(name), key=str) == sorted(rows, key=str)
            assert self.db.count(name) == len(rows)

    def teardown(self):
        if hasattr(self, "db"):
            for name, rows in self.expected().items():
                self.check_proof(name, [None] * PREDICATES[name][0], rows)
            while self.outer:
                self.stop_assuming()
            self.compare()


def test_any_changes_leave_the_facts_of_clingo_with_proofs(each_path):
    examples = settings().max_examples // 8
    run_state_machine_as_test(Changes, settings=settings(max_examples=examples, stateful_step_count=20))
