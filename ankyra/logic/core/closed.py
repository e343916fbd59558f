"""Splits off the closed strata of a theory: the facts and plain rules on which its absences and totals depend.

The rule engine computes them first. The rest is classical, and reads `unless` and totals from those tables.
"""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

from ankyra.logic.conditions import Relation, lookups
from ankyra.logic.core import Core, Wanted
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.plain import as_plain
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
    Distinct,
    Exists,
    Forall,
    Formula,
    Given,
    Iff,
    Implies,
    Not,
    Or,
    Truth,
    Unless,
    Variable,
    Within,
    Without,
    Xor,
    conjoin,
    negate,
)
from ankyra.logic.vocabulary import QUANTITY
from ankyra.logic.walk import atoms, children, constants, rebuild, subtrees


def is_closer(tree: object) -> bool:
    return type(tree) is Unless or (type(tree) is Aggregate and tree.parts[0].binders[0].sort is None)


def split_closed(core: Core) -> tuple[Core, Problem]:
    """The core with its one-way rules made explicit, and a problem for rules whose proof completes every table."""
    return _Split(core).split()


class _Split:
    def __init__(self, core: Core) -> None:
        self._core, self._premises = core, core.problem.premises
        self._closed = {(s.predicate, s.arity) for p in self._premises if type(s := p.statement) is Closed}
        self._stated = [at for at, p in enumerate(self._premises) if not isinstance(p.statement, Closed | Complete)]
        self._rules = {index: rules for index in self._stated if (rules := self._as_rules(index)) is not None}
        self._program = Program(self._keeping(self._rules), "ank", "classical")
        # At first every rule that closes the world is taken to read all its conditions from what is derived.
        self._formulas = list(core.formulas)
        self._established: dict[Relation, int] = {}
        # The one-way rules that have open atoms among their conditions, each with its conclusion.
        self._by_cases: list[tuple[int, Formula]] = []
        self._make_one_way()
        self._established = self._find_established()
        self._make_one_way()

    def _is_closed(self, atom: Atom) -> bool:
        return (atom.predicate, len(atom.arguments)) in self._closed

    def _as_rules(self, index: int) -> list[Rule] | None:
        formula = self._core.formulas[index]
        try:
            return None if _is_open(self._core, formula) else read_rules(_unsorted(formula), self._is_closed)
        except TheoryError as error:
            raise located(self._premises[index], error.message, error.hint) from None
        except UnsupportedError:
            return None

    def _keeping(self, kept: Container[int]) -> tuple[Premise, ...]:
        premises = list(self._premises)
        for index in self._stated:
            statement = _unsorted(self._core.formulas[index]) if index in kept else TRUE
            premises[index] = replace(premises[index], statement=statement)
        return tuple(premises)

    def _relations(self, tree: Any) -> list[Relation]:
        found = _occurrences(tree, True, False, set())
        return [Relation(atom.predicate, len(atom.arguments), sign or self._is_closed(atom)) for atom, sign, _ in found]

    def _make_one_way(self) -> None:
        self._by_cases = []
        for index in self._stated:
            closes = is_closer if index in self._rules else _is_absence
            self._formulas[index] = self._one_way(index, self._core.formulas[index], closes, False)[0]

    def _one_way(self, index: int, formula: Formula, closes: Any, already: bool) -> tuple[Formula, bool]:
        """`C => H` becomes `not unless C => H` where the conditions close the world. Also returns whether any did."""
        match formula:
            case Forall(binders, body):
                body, changed = self._one_way(index, body, closes, already)
                return Forall(binders, body), changed
            case And(parts):
                read = [self._one_way(index, part, closes, already) for part in parts]
                return And(tuple(part for part, _ in read)), any(changed for _, changed in read)
            case Implies(condition, conclusion):
                already = already or any(map(closes, subtrees(condition)))
                conclusion, changed = self._one_way(index, conclusion, closes, already)
                return Implies(
                    self._derived(index, condition, conclusion) if changed else condition, conclusion
                ), changed
        return formula, already or any(map(closes, subtrees(formula)))

    def _derived(self, index: int, condition: Formula, conclusion: Formula) -> Formula:
        """Conditions that rules cannot settle stay as they are, and are met case by case."""
        parts = condition.parts if type(condition) is And else (condition,)
        is_open = [not any(map(is_closer, subtrees(part))) and self._is_unsettled(part) for part in parts]
        if not any(is_open):
            return condition if type(condition) is Unless else Not(Unless(condition))
        self._by_cases += [(index, conclusion) for part in compress(parts, is_open) if atoms(part)]
        is_read = [
            not left and Atom in (type(part), type(negate(part))) for part, left in zip(parts, is_open, strict=True)
        ]
        return And(tuple(Not(Unless(part)) if read else part for part, read in zip(parts, is_read, strict=True)))

    def _is_unsettled(self, condition: Formula) -> bool:
        needed = reachable(self._program.dependencies, self._relations(condition))
        return _is_open(self._core, condition) or not self._established.keys().isdisjoint(needed)

    def _find_established(self) -> dict[Relation, int]:
        """What a premise may establish, other than as a plain rule run forwards."""
        found: dict[Relation, int] = {}
        by_cases = dict(self._by_cases)
        for index in self._stated:
            if index in self._rules and index not in by_cases:
                backwards = (each for rule in self._rules[index] if not rule.one_way for each in lookups(rule.body))
                given = [lookup.relation.complement() for lookup, sealed in backwards if not sealed]
            else:
                stated = _classical_occurrences(self._formulas[index])
                given = [
                    _relation(atom, sign) for atom, sign, tested in stated if not (tested and self._is_closed(atom))
                ]
            found.update((relation, index) for relation in given if relation not in found)
        return found

    def _require_no_contrapositive(self, asked: list[Any]) -> None:
        """A rule that is met case by case has none only if nothing can deny what it concludes."""
        supposed = (part.condition for tree in asked for part in subtrees(tree) if type(part) is Given)
        formulas = [*self._formulas, *supposed] if self._by_cases else []
        stated = {_relation(atom, sign) for each in formulas for atom, sign, _ in _classical_occurrences(each)}
        for index, conclusion in self._by_cases:
            is_comparing = any(type(part) in (Compare, Distinct, Truth, Within) for part in subtrees(conclusion))
            if is_comparing or any(
                _relation(a, not sign) in stated for a, sign, _ in _classical_occurrences(conclusion)
            ):
                where = describe(self._premises[index])
                raise UnsupportedError(
                    f"{where} runs one way, yet its conditions are open and its conclusion can be denied"
                )

    def split(self) -> tuple[Core, Problem]:
        core, question = self._core, self._core.question
        asked = [question.term, question.defined] if isinstance(question, Wanted) else [question]
        roots: dict[Relation, None] = {}
        for at, tree in enumerate((*self._formulas, *asked)):
            for closer in filter(is_closer, subtrees(tree)):
                if _is_open(core, closer):
                    where = describe(self._premises[at]) if at < len(self._premises) else "the question"
                    raise UnsupportedError(
                        f"in {where}, `unless` or a total speaks of a sort, an unknown or a function"
                    )
                roots.update(dict.fromkeys(self._relations(closer)))
        settled = reachable(self._program.dependencies, roots).keys()
        for relation, index in self._find_established().items():
            if relation in settled:
                way = f"which {describe(self._premises[index])} may establish, other than as a plain rule run forwards"
                raise UnsupportedError(f"`unless`, `closed` or an aggregate depends on {relation}, {way}")
        self._require_no_contrapositive(asked)
        self._program.check_definitions()
        closers = (part for tree in (*core.formulas, *asked) for part in subtrees(tree) if is_closer(part))
        self._program.check_question(And(tuple(_all_rows(r) for closer in closers for r in self._relations(closer))))

        needed = {at for at, rules in self._rules.items() if any(r.head and r.head.relation in settled for r in rules)}
        for part in (part for tree in asked for part in subtrees(tree)):
            supposed = _classical_occurrences(part.condition) if type(part) is Given else ()
            changes = any(_relation(atom, sign) in settled for atom, sign, _ in supposed)
            if changes or (type(part) is Without and any(core.vocabulary.rules[name] in needed for name in part.rules)):
                raise UnsupportedError(
                    "`given` or `without` would change what `unless`, `closed` or a total depends on"
                )
        base = (*self._keeping(needed), *(Premise(Complete(*relation[:2])) for relation in roots))
        if Program(base, "ank", "one_way").has_loose_variables:
            raise UnsupportedError("an absence depends on a rule about everything; bind its variables with conditions")
        strata = Problem(base, conjoin(*map(_all_rows, roots)), "ank", "one_way")
        return replace(core, formulas=tuple(self._formulas)), strata


def _relation(atom: Atom, sign: bool) -> Relation:
    return Relation(atom.predicate, len(atom.arguments), sign)


def _is_absence(tree: object) -> bool:
    return type(tree) is Unless


def _is_open(core: Core, tree: Any) -> bool:
    return bool(beyond_rules(as_plain(_unsorted(tree)))) or any(
        (name, 0) in core.vocabulary.unknowns for name in constants(tree)
    )


def _unsorted(tree: Any) -> Any:
    """Rules find out for themselves which variables hold numbers."""
    if isinstance(tree, Forall | Exists):
        tree = replace(tree, binders=tuple(Binder(b.variable) if b.sort == QUANTITY else b for b in tree.binders))
    return rebuild(tree, _unsorted)


def _occurrences(tree: Any, positive: bool, tested: bool, seen: set[Any]) -> Iterator[tuple[Atom, bool, bool]]:
    """Each atom, with a sign under which it stands, and whether that is in a condition."""
    # Each `xor` is read under both signs, which would double the work at every level.
    if (visit := (id(tree), positive, tested)) in seen:
        return
    seen.add(visit)
    match tree:
        case Not(body):
            yield from _occurrences(body, not positive, tested, seen)
        case Implies(condition, conclusion):
            yield from _occurrences(condition, not positive, True, seen)
            yield from _occurrences(conclusion, positive, tested, seen)
        case And() | Or() | Forall() | Exists():
            for child in children(tree):
                yield from _occurrences(child, positive, tested, seen)
        case _:
            if type(tree) is Atom:
                yield tree, positive, tested
            is_derived = is_closer(tree) or (type(tree) is Comprehension and tree.binders[0].sort is None)
            signs = (True,) if is_derived else (True, False)
            for child, sign in ((child, sign) for child in children(tree) for sign in signs):
                yield from _occurrences(child, sign, tested or not isinstance(tree, Iff | Xor), seen)


def _classical_occurrences(formula: Formula) -> list[tuple[Atom, bool, bool]]:
    def without_closers(tree: Any) -> Any:
        return TRUE if is_closer(tree) else rebuild(tree, without_closers)

    return list(_occurrences(without_closers(formula), True, False, set()))


def _all_rows(relation: Relation) -> Formula:
    """A formula that is true, and can be checked only against the whole table."""
    variables = tuple(Variable(f"x{column}") for column in range(relation.arity))
    rows = Comprehension(
        (1, *variables), tuple(map(Binder, variables or (Variable("x"),))), relation.literal(variables)
    )
    return Compare(">=", Aggregate("count", (rows,)), 0)
