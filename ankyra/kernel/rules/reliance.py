"""What an argument by rules relies on: which hypotheses, and which logic."""

from ankyra.kernel.rules.argument import Findings
from ankyra.kernel.rules.evaluation import side_conditions
from ankyra.kernel.rules.theory import Theory
from ankyra.logic.conditions import Relation, ground_literal
from ankyra.logic.problem import Premise
from ankyra.logic.program import Program
from ankyra.logic.proof import Argument, Logic
from ankyra.logic.strata import reachable
from ankyra.logic.syntax import Closed, Complete
from ankyra.logic.universals import named_things
from ankyra.logic.walk import atoms, constants


def used_hypotheses(theory: Theory, program: Program, argument: Argument, findings: Findings) -> tuple[Premise, ...]:
    """Those that a used step applies, and those that an absence or aggregate in such a step depends on."""
    hypotheses = {index: p for index, p in enumerate(theory.problem.premises) if p.origin == "hypothesis"}
    if not hypotheses:
        return ()
    used_steps = set(argument.grounds)
    for index in reversed(range(len(argument.steps))):
        if index in used_steps:
            used_steps.update(argument.steps[index].uses)
    consulted: set[Relation] = set()
    for bindings in (*findings.question, *(findings.steps[index] for index in used_steps)):
        for atom in (atom for goal in side_conditions(bindings) for atom in atoms(goal.formula)):
            consulted.update(Relation(atom.predicate, len(atom.arguments), sign) for sign in (True, False))
    relied_on = {relation[:2] for relation in reachable(program.dependencies, consulted)}
    applied = {argument.steps[index].premise for index in used_steps}

    def concerns(index: int, premise: Premise) -> set[tuple[str, int]]:
        if isinstance(premise.statement, Closed | Complete):
            return {(premise.statement.predicate, premise.statement.arity)}
        fact = ground_literal(premise.statement)
        concluded = [fact[0]] if fact else [clause.relation for clause in theory.clauses[index]]
        return {relation[:2] for relation in concluded if relation}

    if theory.ranges_over_things:
        # Merely naming a thing says that it exists.
        named = set(named_things(theory.problem.without_hypotheses().trees()))
        applied |= {
            index for index, premise in hypotheses.items() if not named.issuperset(constants(premise.statement))
        }
    return tuple(p for index, p in hypotheses.items() if index in applied or concerns(index, p) & relied_on)


def logic_of_rules(program: Program) -> Logic:
    plain = program.meaning == "classical" and not program.closed and all(r.positive for r in program.facts)
    for rule in program.rules:
        plain = plain and not rule.one_way and rule.head is not None and rule.head.relation.positive
    plain = plain and all(r.positive for needed in program.dependencies.values() for r in needed)
    return "L0" if plain else "L1"
