"""Works out the answer to a question from models and refutations.

Every question comes down to asking whether some formulas can hold together. The kernel looks each answer up in the
proof. The engine runs the same code, and searches for each answer that is missing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from ankyra.kernel.cases.ground import Bindings, Grounder
from ankyra.kernel.cases.joins import goals, plan
from ankyra.kernel.cases.nodes import Ground, Node, Truth
from ankyra.kernel.cases.world import World
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Row
from ankyra.logic.core import Wanted
from ankyra.logic.core.formulas import sorted_first
from ankyra.logic.errors import LimitError, ProofError, UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.proof import Model, Outcome
from ankyra.logic.rules import is_about_solutions
from ankyra.logic.values import UndefinedError, order_key, row_key
from ankyra.logic.vocabulary import includes, size
from ankyra.logic.walk import subtrees

_MAX_NAMED = 100_000


@dataclass(slots=True, eq=False)
class Refutation:
    """These suppositions and premises, one bit each, cannot all hold. `step` is where that is shown."""

    step: Any
    premises: int
    suppositions: frozenset[Truth]


@dataclass(slots=True, eq=False)
class Finding:
    """Whether the claims can hold, with the premises in `dropped` left out."""

    claims: tuple[Truth, ...]
    dropped: int
    witness: World | Refutation
    option: str | None
    # Whether the claims deny each solution that was counted.
    ends_a_count: bool = False


class Evidence:
    def __init__(self, ground: Grounder, models: Sequence[Model] = (), refutations: Sequence[Refutation] = ()) -> None:
        self.ground, self.core = ground, ground.core
        self.plans: dict[int, Any] = {}
        self.worlds = [World(ground, model, self.plans) for model in models]
        self._refutations: dict[Truth, list[Refutation]] = {}
        for refutation in refutations:
            self.add_refutation(refutation)
        self.findings: list[Finding] = []
        self.options: dict[str, bool] = {}
        self._option: str | None = None
        self._given: tuple[Truth, ...] = ()
        self.dropped = 0
        # Whether each model satisfies the premises that are not dropped.
        self.satisfying: dict[tuple[World, int], bool] = {}

    # What the engine supplies.

    def find(self, claims: tuple[Truth, ...]) -> World | Refutation:
        stated = " and ".join(show(self.ground.written(claim)) for claim in claims) or "the premises"
        raise ProofError(f"the proof has neither a model nor a refutation of {stated:.300}")

    def find_extreme(self, term: Ground, least: bool) -> None:
        """Adds a model in which the term is at its least, or its greatest."""

    def find_all(self, terms: Sequence[Any]) -> None:
        """Adds a model for each way that the terms can be, and a refutation of there being another."""

    # Looking up.

    def add_refutation(self, refutation: Refutation) -> None:
        latest = max(refutation.suppositions, key=lambda claim: getattr(claim, "number", -1), default=True)
        self._refutations.setdefault(latest, []).append(refutation)

    def fits(self, world: World, claims: Sequence[Truth] = ()) -> bool:
        try:
            if not (all(map(world.value, claims)) and all(map(world.value, self._given))):
                return False
        except UnsupportedError:
            return False  # This model cannot tell. Another may, or a refutation.
        if (key := (world, self.dropped)) not in self.satisfying:
            formulas, dropped = self.core.formulas, self.dropped
            kept = [at for at, formula in enumerate(formulas) if formula is not s.TRUE and not dropped >> at & 1]
            self.ground.deadline.check()
            self.satisfying[key] = all(map(world.satisfies, kept))
        return self.satisfying[key]

    def in_scope(self, claims: Sequence[Truth]) -> tuple[Truth, ...]:
        return tuple([claim for claim in (*self._given, *claims) if claim is not True])

    def possible(self, *claims: Truth) -> World | None:
        everything = self.in_scope(claims)
        if False in everything:
            return None
        witness = self._refutation(everything) or self._model(claims) or self.find(everything)
        self.findings.append(Finding(everything, self.dropped, witness, self._option))
        return witness if isinstance(witness, World) else None

    def _refutation(self, claims: tuple[Truth, ...]) -> Refutation | None:
        for claim in (True, *claims):
            for refutation in self._refutations.get(claim, ()):
                if refutation.suppositions.issubset(claims) and not refutation.premises & self.dropped:
                    return refutation
        return None

    def _model(self, claims: tuple[Truth, ...]) -> World | None:
        for world in self.worlds:
            if self.fits(world, claims):
                return world
        return None

    def must(self, claim: Truth) -> bool:
        return self.possible(self.ground.negation(claim)) is None

    @contextmanager
    def _under(self, tree: s.Given | s.Without, bindings: Bindings) -> Iterator[None]:
        outer = self._given, self.dropped
        if isinstance(tree, s.Given):
            self._given = (*self._given, self.ground.formula(tree.condition, bindings))
        else:
            self.dropped |= self._bits(tree.rules)
        yield
        self._given, self.dropped = outer

    def _bits(self, rules: Sequence[str]) -> int:
        return sum({1 << self.core.vocabulary.rules[name] for name in rules})

    # Questions within questions.

    def _ask(self, tree: Any, bindings: Bindings) -> Any:
        ground = self.ground
        if isinstance(tree, s.Modal):
            body = ground.remembered(tree.body, bindings)
            return self.possible(body) is not None if tree.mode == "could" else self.must(body)
        if isinstance(tree, s.Given | s.Without):
            with self._under(tree, bindings):
                if isinstance(s.unscoped(tree), s.Formula):
                    return self.possible() is not None and self.must(ground.formula(tree.body, bindings))
                if (value := self._only_value(ground.term(tree.body, bindings), True)) is None:
                    raise UnsupportedError("a term under `given` or `without` has more than one value")
                return value
        if isinstance(tree, s.Unary):
            return self._extreme(ground.term(tree.operand, bindings), tree.operator == "least")
        if isinstance(tree, s.Determined):
            terms = self._surveyed(tree.terms, bindings)
            return self.must(self.agreement(terms, self._some_solution()))
        if isinstance(tree, s.Solutions):
            return self._count(self._surveyed(tree.terms, bindings))
        raise UnsupportedError(f"`{show(tree)}` must be the whole question")

    def _some_solution(self, *claims: Truth) -> World:
        if (world := self.possible(*claims)) is None:
            raise UnsupportedError("the term that is asked about has a value in no solution")
        return world

    def _only_value(self, term: Ground, defined: Truth) -> s.Value | None:
        if type(term) is not Node and defined is True:
            return term  # type: ignore[return-value]
        value: s.Value = (world := self._some_solution(defined)).value(term)
        is_same = self.ground.junction("and", (defined, self.ground.equal(term, value)))
        return value if not world.is_anonymous(value) and self.must(is_same) else None

    def better(self, term: Ground, value: Ground, least: bool) -> Truth:
        return self.ground.less(term, value) if least else self.ground.less(value, term)

    def best(self, term: Ground, least: bool) -> Any:
        """The term's least or greatest value in the models so far."""
        first, *values = (world.value(term) for world in self.worlds if self.fits(world))
        for value in values:
            first = value if self.better(value, first, least) else first
        return first

    def _extreme(self, term: Ground, least: bool) -> Any:
        self._some_solution()
        self.find_extreme(term, least)
        value = self.best(term, least)
        if self.possible(self.ground.equal(term, value)) is None or self.possible(self.better(term, value, least)):
            raise ProofError("the models and refutations disagree")
        return value

    def _surveyed(self, terms: Sequence[Any], bindings: Bindings) -> list[Any]:
        found: list[Any] = []
        for term in terms:
            if type(term) is s.Atom and s.Variable("?_") in term.arguments:
                found += (self.ground.atom(term.predicate, row) for row in self._rows_of(term))
            else:
                found.append((self.ground.formula if isinstance(term, s.Formula) else self.ground.term)(term, bindings))
        return list(dict.fromkeys(found))

    def _rows_of(self, atom: s.Atom) -> Iterator[Row]:
        """Each column of a predicate's table is the smallest sort that holds all that the premises put there."""
        fresh = Grounder(self.core, self.ground.derived, self.ground.deadline)
        for formula in self.core.formulas:
            fresh.formula(formula, {})
        key = "atom", atom.predicate, len(atom.arguments)
        rows = [node.args for node in fresh.table.values() if (node.op, node.name, len(node.args)) == key]
        columns: list[Any] = []
        for column in zip(*rows, strict=True):
            stated: list[Any] = [arg.members if type(arg) is Node else (arg,) for arg in column]
            if None in stated or sum(map(size, stated)) > _MAX_NAMED:
                break
            values = tuple(sorted({value for each in stated for value in each}, key=order_key))
            sorts = [members for members in self.core.vocabulary.sorts.values() if includes(members, values)]
            if self.core.vocabulary.sorts and not sorts:
                break
            columns.append(min(sorts, key=size, default=values))
        is_opaque = self.core.usage.has_dates and self.core.usage.quantifies
        if not rows or is_opaque or len(columns) < len(atom.arguments) or prod(map(size, columns)) > _MAX_NAMED:
            raise UnsupportedError(f"{atom.predicate} is not confined to small sorts, so it has no table")
        return product(*columns)

    def agreement(self, terms: Sequence[Any], world: World) -> Truth:
        """That the terms and atoms are as they are in the world."""
        ground, values = self.ground, [world.value(term) for term in terms]
        if any(map(world.is_anonymous, values)):
            raise UnsupportedError("solutions cannot be told apart by things that have no name")
        same = (ground.equivalence if type(value) is bool else ground.equal for value in values)
        return ground.junction("and", (alike(*pair) for alike, *pair in zip(same, terms, values, strict=True)))

    def _count(self, terms: Sequence[Any]) -> int:
        self.find_all(terms)
        ways = {self.agreement(terms, world): world for world in self.worlds if self.fits(world)}
        self.findings += (Finding(self.in_scope([way]), self.dropped, w, self._option) for way, w in ways.items())
        if self.possible(*map(self.ground.negation, ways)):
            raise ProofError("the models and refutations disagree")
        if ways and self.findings[-1].witness not in ways.values():
            self.findings[-1].ends_a_count = True
        return len(ways)

    # Whole questions.

    def answer(self) -> tuple[Outcome, tuple[Row, ...]]:
        self.ground.ask = self._ask
        try:
            return self._answer(self.core.question)
        finally:
            self.ground.ask = None

    def _answer(self, question: Any) -> tuple[Outcome, tuple[Row, ...]]:
        scope = question.term if isinstance(question, Wanted) else question
        while isinstance(scope, s.Without):
            # Rules that the whole question leaves out may be the very ones that clash.
            self.dropped |= self._bits(scope.rules)
            scope = scope.body
        if isinstance(question, s.Choose) and self._refutation(()) is None:
            return self._choose(question)
        if self.possible() is None:
            return "inconsistent", ()
        if isinstance(question, Wanted):
            return self._value(question.term, self.ground.formula(question.defined, {}))
        return self._bindings(question) if self.core.variables else (self._yes_or_no(question), ())

    def _choose(self, question: s.Choose) -> tuple[Outcome, tuple[Row, ...]]:
        """The premises are asked about last, since a model of an option is one of them too."""
        try:
            for self._option, option in question.options:
                self.options[self._option] = self.must(self.ground.formula(option, {}))
        except UnsupportedError:
            self._given, self.dropped = (), 0
            if self.possible():
                raise
        self._option, findings, self.findings = None, self.findings, []
        if self.possible() is None:
            return "inconsistent", ()
        self.findings += findings
        holding = tuple((label,) for label, holds in self.options.items() if holds)
        return "option" if len(holding) == 1 else "ambiguous", holding

    def _yes_or_no(self, question: Any) -> Outcome:
        if isinstance(question, s.Given | s.Without):
            with self._under(question, {}):
                return self._yes_or_no(question.body) if self.possible() else "no"
        claim = self.ground.formula(question, {})
        return "yes" if self.must(claim) else "no" if self.possible(claim) is None else "independent"

    def _value(self, tree: Any, defined: Truth) -> tuple[Outcome, tuple[Row, ...]]:
        if defined is False:
            raise UnsupportedError("the term that is asked about has no value, or what is `given` cannot hold")
        if isinstance(tree, s.Given | s.Without):
            with self._under(tree, {}):
                return self._value(tree.body, defined)
        if isinstance(tree, s.Solution):
            terms, world = self._surveyed(tree.terms, {}), self._some_solution()
            if not self.must(self.agreement(terms, world)):
                return "independent", ()
            cells = ((show(self.ground.written(term)), world.value(term)) for term in terms)
            return "table", tuple((name, ("no", "yes")[v] if type(v) is bool else v) for name, v in cells)
        value = self._only_value(self.ground.term(tree, {}), defined)
        return ("independent", ()) if value is None else ("value", ((value,),))

    def _bindings(self, question: s.Formula) -> tuple[Outcome, tuple[Row, ...]]:
        names = [binder.variable.name for binder in self.core.variables]
        some, is_modal = (
            s.Exists(sorted_first(self.core.variables), question),
            any(map(is_about_solutions, subtrees(question))),
        )
        candidates: Any
        if is_modal:
            candidates = product(self._named(question), repeat=len(names))
        else:
            world, self.plans[id(some)] = self._some_solution(), (some, plan(some, every=True))
            found = [tuple(each[name] for name in names) for each in world.deciding(some, {})]
            if any(world.spare in row for row in found):
                raise UnsupportedError("the question may hold of any number; bind its variables with an atom or a sort")
            candidates = dict.fromkeys(row for row in found if not any(map(world.is_anonymous, row)))
        rows = []
        for row in candidates:
            self.ground.deadline.check()
            try:
                rows += [row] if self.must(self.ground.formula(question, dict(zip(names, row, strict=True)))) else []
            except UndefinedError:
                if not is_modal:
                    raise
        is_settled = rows or is_modal or self.possible(self.ground.formula(some, {})) is None
        return "bindings" if is_settled else "independent", tuple(sorted(rows, key=row_key))

    def _named(self, question: s.Formula) -> list[s.Value]:
        """What the variables of a question about solutions range over: the constants and the members of sorts."""
        vocabulary = self.core.vocabulary
        if self.core.usage.computes and {b.variable for b in self.core.variables} - set(self._pinned(question)):
            raise UnsupportedError("a variable in a question about solutions may be any number; say `?x in` a sort")
        ranges = [members for members in vocabulary.sorts.values() if type(members) is range]
        if sum(map(size, ranges)) > _MAX_NAMED:
            raise LimitError(f"a variable in a question about solutions ranges over more than {_MAX_NAMED:,} values")
        return list(dict.fromkeys((*self.core.usage.constants, *(member for each in ranges for member in each))))

    def _pinned(self, formula: Any) -> Iterator[Any]:
        """The terms that must be constants or members of sorts, for the formula to hold."""
        for part, holds, _ in goals(formula, True):
            if holds and isinstance(part, s.Modal | s.Given | s.Without):
                yield from self._pinned(part.body)
            elif holds and type(part) is s.Within and part.sort in self.core.vocabulary.sorts:
                yield part.term
            elif holds and type(part) is s.Compare and part.operator == "=":
                for side, other in ((part.left, part.right), (part.right, part.left)):
                    call = (other.name, len(other.arguments)) if type(other) is s.Function else (other, 0)
                    yield from [side] if self.ground.range_of(*call)[0] else []  # type: ignore[arg-type]
