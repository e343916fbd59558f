"""Splits off the closed strata of a theory: the facts and plain rules on which its absences and totals depend.

The rule engine computes them first. The rest is classical, and reads `unless` and totals from those tables.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ankyra.logic.conditions import Relation, lookups
from ankyra.logic.core import Core, Wanted
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.problem import Premise, Problem, describe, located
from ankyra.logic.program import Program
from ankyra.logic.rules import Rule, beyond_rules, read_rules
from ankyra.logic.strata import reachable
from ankyra.logic.syntax import (
    TRUE,
    Aggregate,
    And,
    Atom,
    Binder,
    Closed,
    Compare,
    Complete,
    Comprehension,
    Exists,
    Forall,
    Formula,
    Given,
    Iff,
    Implies,
    Not,
    Or,
    Unless,
    Variable,
    Without,
    Xor,
    conjoin,
)
from ankyra.logic.vocabulary import QUANTITY
from ankyra.logic.walk import children, constants, rebuild, subtrees


def is_closer(tree: object) -> bool:
    return type(tree) is Unless or (type(tree) is Aggregate and tree.parts[0].binders[0].sort is None)


def split_closed(core: Core) -> tuple[Core, Problem]:
    """The core with its one-way rules made explicit, and a problem for rules whose proof completes every table."""
    premises = core.problem.premises
    closed = {(s.predicate, s.arity) for premise in premises if type(s := premise.statement) is Closed}

    def is_closed(atom: Atom) -> bool:
        return (atom.predicate, len(atom.arguments)) in closed

    rules: dict[int, list[Rule]] = {}
    formulas = list(core.formulas)
    for index, premise in enumerate(premises):
        if not isinstance(premise.statement, Closed | Complete):
            try:
                if not _is_open(core, formulas[index]):
                    rules[index] = read_rules(_unsorted(formulas[index]), is_closed)
            except TheoryError as error:
                raise located(premise, error.message, error.hint) from None
            except UnsupportedError:
                pass
            formulas[index] = _one_way(formulas[index], is_closer if index in rules else _is_absence)[0]

    question = core.question
    asked = [question.term, question.defined] if isinstance(question, Wanted) else [question]
    roots: dict[Relation, None] = {}
    for where, tree in (*zip(map(describe, premises), formulas, strict=True), *(("the question", q) for q in asked)):
        for closer in filter(is_closer, subtrees(tree)):
            if _is_open(core, closer):
                raise UnsupportedError(f"in {where}, `unless` or a total stands with a sort, an unknown or a function")
            for atom, positive, _ in _occurrences(closer, True, False):
                roots[Relation(atom.predicate, len(atom.arguments), positive or is_closed(atom))] = None

    def keeping(kept: set[int]) -> tuple[Premise, ...]:
        return tuple(
            p if isinstance(p.statement, Closed | Complete) else replace(p, statement=statement)
            for index, p in enumerate(premises)
            for statement in [_unsorted(core.formulas[index]) if index in kept else TRUE]
        )

    program = Program(keeping(set(rules)), "ank", "classical")
    settled = reachable(program.dependencies, roots).keys()
    for index, formula in enumerate(formulas):
        if index in rules:
            backwards = (each for rule in rules[index] if not rule.one_way for each in lookups(rule.body))
            given = [lookup.relation.complement() for lookup, sealed in backwards if not sealed]
        else:
            stated = () if type(premises[index].statement) is Closed else _classical_occurrences(formula)
            given = [
                Relation(a.predicate, len(a.arguments), sign)
                for a, sign, tested in stated
                if not (tested and is_closed(a))
            ]
        for relation in (relation for relation in given if relation in settled):
            way = f"which {describe(premises[index])} may establish, other than as a plain rule run forwards"
            raise UnsupportedError(f"`unless`, `closed` or an aggregate depends on {relation}, {way}")
    everything = conjoin(*map(_all_rows, roots))
    program.check_definitions()
    program.check_question(And(tuple(part for tree in (*core.formulas, *asked) for part in _typo_checks(tree))))
    needed = {index for index, read in rules.items() if any(r.head and r.head.relation in settled for r in read)}
    for part in (part for tree in asked for part in subtrees(tree)):
        supposed = _classical_occurrences(part.condition) if type(part) is Given else ()
        changes = any(Relation(atom.predicate, len(atom.arguments), sign) in settled for atom, sign, _ in supposed)
        if changes or (type(part) is Without and any(core.vocabulary.rules[name] in needed for name in part.rules)):
            raise UnsupportedError("`given` or `without` would change what `unless`, `closed` or a total depends on")
    if Program(base := keeping(needed), "ank", "one_way").has_loose_variables:
        raise UnsupportedError("an absence depends on a rule about everything; bind its variables with conditions")
    return replace(core, formulas=tuple(formulas)), Problem(base, everything, "ank", "one_way")


def _is_absence(tree: object) -> bool:
    return type(tree) is Unless


def _is_open(core: Core, tree: Any) -> bool:
    return bool(beyond_rules(_unsorted(tree))) or any((name, 0) in core.vocabulary.unknowns for name in constants(tree))


def _unsorted(tree: Any) -> Any:
    """Rules find out for themselves which variables hold numbers."""
    if isinstance(tree, Forall | Exists):
        tree = replace(tree, binders=tuple(Binder(b.variable) if b.sort == QUANTITY else b for b in tree.binders))
    return rebuild(tree, _unsorted)


def _one_way(formula: Formula, closes: Any, already: bool = False) -> tuple[Formula, bool]:
    """`C => H` becomes `not unless C => H` where the conditions close the world. Also returns whether any did."""
    match formula:
        case Forall(binders, body):
            body, changed = _one_way(body, closes, already)
            return Forall(binders, body), changed
        case And(parts):
            read = [_one_way(part, closes, already) for part in parts]
            return And(tuple(part for part, _ in read)), any(changed for _, changed in read)
        case Implies(condition, conclusion):
            conclusion, changed = _one_way(conclusion, closes, already or any(map(closes, subtrees(condition))))
            return Implies(Not(Unless(condition)) if changed else condition, conclusion), changed
    return formula, already or any(map(closes, subtrees(formula)))


def _occurrences(tree: Any, positive: bool, tested: bool) -> Iterator[tuple[Atom, bool, bool]]:
    """Each atom, with a sign under which it stands, and whether that is in a condition."""
    match tree:
        case Not(body):
            yield from _occurrences(body, not positive, tested)
        case Implies(condition, conclusion):
            yield from _occurrences(condition, not positive, True)
            yield from _occurrences(conclusion, positive, tested)
        case And() | Or() | Forall() | Exists():
            for child in children(tree):
                yield from _occurrences(child, positive, tested)
        case _:
            if type(tree) is Atom:
                yield tree, positive, tested
            signs = (True,) if is_closer(tree) or type(tree) is Comprehension else (True, False)
            for child, sign in ((child, sign) for child in children(tree) for sign in signs):
                yield from _occurrences(child, sign, tested or not isinstance(tree, Iff | Xor))


def _classical_occurrences(formula: Formula) -> list[tuple[Atom, bool, bool]]:
    def without_closers(tree: Any) -> Any:
        if is_closer(tree):
            return TRUE
        # A count over a sort can make its condition true, or false.
        return (
            Iff(TRUE, without_closers(And(tuple(children(tree)))))
            if type(tree) is Comprehension
            else rebuild(tree, without_closers)
        )

    return list(_occurrences(without_closers(formula), True, False))


def _typo_checks(tree: Any) -> Iterator[Formula]:
    for closer in filter(is_closer, subtrees(tree)):
        yield from (_all_rows(Relation(a.predicate, len(a.arguments))) for a, _, _ in _occurrences(closer, True, False))


def _all_rows(relation: Relation) -> Formula:
    """A formula that is true, and can be checked only against the whole table."""
    variables = tuple(Variable(f"x{column}") for column in range(relation.arity))
    rows = Comprehension(
        (1, *variables), tuple(map(Binder, variables or (Variable("x"),))), relation.literal(variables)
    )
    return Compare(">=", Aggregate("count", (rows,)), 0)
