"""Reads a question in a policy's vocabulary."""

from dataclasses import dataclass

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.operators import OPERATIONS, operation
from ankyra.logic.policy.conditions import Condition, Conditions, Vocabulary, conjuncts
from ankyra.logic.policy.kinds import Kind
from ankyra.logic.policy.rules import Rule
from ankyra.logic.policy.stages import Stages, reads
from ankyra.logic.policy.terms import BUILT_IN
from ankyra.logic.strata import reachable
from ankyra.logic.walk import constants, free_variables, rename_apart


@dataclass(frozen=True)
class Asked:
    """A question is a term with its kind, or else conditions. `groups` are the names to work out, in order."""

    written: s.Question
    conditions: tuple[Condition, ...]
    body: s.Formula
    term: s.Term | None
    kind: Kind | None
    variables: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    # The names in it that the policy does not mention.
    names: tuple[str, ...] = ()
    # The checks that read a conclusion on which it depends, each with those conclusions.
    guards: tuple[tuple[Rule, tuple[str, ...]], ...] = ()


def ask(question: s.Question, vocabulary: Vocabulary, stages: Stages) -> Asked:
    reader = Conditions(vocabulary)
    variables = tuple(variable.name for variable in free_variables(question))
    if type(question) is s.Atom and not variables:
        name, arguments = question.predicate, question.arguments
        if reader.terms.is_value(name) or (name in BUILT_IN and name not in vocabulary.signatures):
            question = s.ValueOf(s.Function(name, arguments) if arguments else name)
        elif name in OPERATIONS and name not in vocabulary.signatures:
            question = s.ValueOf(operation(name, arguments))
    tree, conditions, term, kind = rename_apart(question), [], None, None
    if isinstance(tree, s.Choose):
        raise TheoryError("a policy cannot answer `choose`", hint="ask for each option")
    if not isinstance(tree, s.ValueOf):
        conditions = reader.ordered(conjuncts(tree))
    if not reader.bound.issuperset(variables):
        raise reader.unbound(tree)
    if isinstance(tree, s.ValueOf):
        term, kind, *_ = reader.terms.typed(tree.term)
    body = s.conjoin(*(each.formula for each in conditions))
    own = reachable(stages.dependencies, [name for name, _ in reads(body, term)])
    needed = reachable(stages.dependencies, [*own, *(name for names in stages.checked.values() for name in names)])
    guards = tuple(
        (rule, concluded)
        for rule, names in stages.checked.items()
        if (concluded := tuple(name for name in names if name in own and name in stages.dependencies))
    )
    groups = tuple(group for group in stages.groups if group[0] in needed)
    names = (
        each for each in (*constants(body), *constants(term)) if type(each) is str and each not in vocabulary.names
    )
    return Asked(question, tuple(conditions), body, term, kind, variables, groups, tuple(dict.fromkeys(names)), guards)
