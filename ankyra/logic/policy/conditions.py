"""Puts a rule's conditions in an order in which each can be judged, and in the few forms that the kernel knows.

Those are `Truth`, `Atom`, `Compare`, `Between`, `Not`, `And`, `Or` and `Exists`. An `Exists` only tests: it gives no
variable outside it a value. An equation that gives a variable its value has that variable on the left.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import NAME, NUMBER, Kind, Members, Signature
from ankyra.logic.policy.names import Names
from ankyra.logic.policy.terms import Terms
from ankyra.logic.policy.typed import Shown, Typed, alike, as_kind, joined, require_members, unlisted
from ankyra.logic.printer import show
from ankyra.logic.walk import free_names, free_variables, subtrees

MAX_PARTS = 20_000
# Ordering them takes the square of their number.
MAX_CONDITIONS = 500


class Condition(NamedTuple):
    written: s.Formula
    formula: s.Formula
    # For a comparison, the kind of its two sides.
    kind: Kind | None = None


class Total(NamedTuple):
    """An aggregate as it was written, its kind, and the kinds of its rule's variables."""

    written: s.Aggregate
    kind: Kind
    kinds: Mapping[str, Kind]


@dataclass
class Vocabulary:
    signatures: dict[str, Signature] = field(default_factory=dict)
    sorts: dict[str, Members] = field(default_factory=dict)
    totals: dict[s.Aggregate, Total] = field(default_factory=dict)
    names: Names = field(default_factory=Names)


def conjuncts(formula: s.Formula) -> list[s.Formula]:
    return [part for each in formula.parts for part in conjuncts(each)] if type(formula) is s.And else [formula]


class Conditions:
    """Reads one rule or question, whose binders have been renamed apart."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._sorts, self._totals, self._signatures = vocabulary.sorts, vocabulary.totals, vocabulary.signatures
        self.terms = Terms(vocabulary.signatures, vocabulary.names, self._nested)
        self.kinds: dict[str, Kind] = {}
        self._compared: Kind | None = None
        self.bound: set[str] = set()
        self._parts = 0

    def ordered(self, written: Sequence[s.Formula]) -> list[Condition]:
        """Tests come as soon as they can, and then what joins on a variable that has a value."""
        if len(written) > MAX_CONDITIONS:
            raise TheoryError(f"this has more than {MAX_CONDITIONS} conditions", hint="split it into several rules")
        waiting, found = [Condition(each, self._plain(each)) for each in written], []
        while waiting:
            ranks = [(self._rank(each.formula), at) for at, each in enumerate(waiting)]
            if ready := [pair for pair in ranks if pair[0]]:
                chosen = waiting.pop(min(ready)[1])
                formula = self._resolved(chosen.formula)
                found.append(Condition(chosen.written, formula, self._compared if type(formula) is s.Compare else None))
            elif key := self._keyed_value(waiting):
                found.append(Condition(key, self._resolved(key)))
            else:
                raise self.unbound(s.And(tuple(each.formula for each in waiting)))
        return found

    def unbound(self, tree: object) -> TheoryError:
        name = min(free_names(tree) - self.bound).rstrip("'")
        hint = f"put {name} in a condition that is not denied; for no such thing, write `not exists {name} (...)`"
        return TheoryError(f"nothing gives {name} a value", hint=hint)

    def ranging(self, binders: Sequence[s.Binder]) -> list[s.Formula]:
        return [self._within(each.variable, each.sort) for each in binders if each.sort is not None]

    def _within(self, term: s.Term, domain: s.Domain) -> s.Formula:
        if isinstance(domain, str) and domain not in self._sorts:
            raise TheoryError(f"there is no sort {domain}")
        members = self._sorts[domain] if isinstance(domain, str) else domain
        if isinstance(members, range):
            return s.Between(term, members.start, members.stop - 1)
        return s.Member(term, s.SetOf(members))

    def _plain(self, formula: s.Formula, holds: bool = True) -> s.Formula:
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise TheoryError(f"this has more than {MAX_PARTS:,} parts", hint="split it into several rules")
        match formula, holds:
            case ((s.Not(body) | s.Unless(body)), _):
                return self._plain(body, not holds)
            case (s.And(parts), True) | (s.Or(parts), False):
                return s.And(tuple(self._plain(part, holds) for part in parts))
            case s.Or(parts), True:
                return s.Or(tuple(map(self._plain, parts)))
            case s.Implies(condition, conclusion), _:
                return self._plain(s.Or((s.Not(condition), conclusion)), holds)
            case ((s.Iff(left, right) | s.Xor(left, right)), _):
                right = right if isinstance(formula, s.Iff) == holds else s.Not(right)
                return self._plain(s.Or((s.And((left, right)), s.And((s.Not(left), s.Not(right))))))
            case s.Forall(binders, body), _:
                return self._plain(s.Exists(binders, s.Not(body)), not holds)
            case _, False:
                return s.Not(self._plain(formula))
            case s.Exists(binders, body), _:
                return s.Exists(binders, self._plain(s.And((*self.ranging(binders), body))))
            case s.Counted(operator, number, binders, body), _:
                each = s.Comprehension((1, *(binder.variable for binder in binders)), binders, body)
                return s.Compare(operator, s.Aggregate("count", (each,)), number)
            case s.Within(term, domain), _:
                return self._plain(self._within(term, domain))
            case s.Member(term, s.SetOf(items)), _:
                return s.Or(tuple(s.Compare("=", term, item) for item in items))
            case s.Distinct(tuple() as members), _ if len(members) <= 100:
                return s.And(tuple(s.Compare("!=", *pair) for pair in combinations(members, 2)))
            case ((s.Truth() | s.Atom() | s.Compare() | s.Between()), _):
                return formula
        raise TheoryError(f"a policy cannot have {show(formula):.100}")

    def _rank(self, formula: s.Formula) -> int:
        """0 if it must wait."""
        if (binds := _binds(formula, self.bound)) is None:
            return 0
        if not binds or type(formula) is s.Compare:
            return 1
        # A range may be long, so it is tried only if nothing else gives its variable values.
        return 4 if type(formula) is s.Between else 2 if free_names(formula) & self.bound else 3

    def _keyed_value(self, waiting: Sequence[Condition]) -> s.Atom | None:
        """If nothing else binds ?x in `fee(?x) > 0`, it is whatever has a fee."""
        for comparison in (each.formula for each in waiting if type(each.formula) is s.Compare):
            for call in (part for part in subtrees(comparison) if type(part) is s.Function):
                atom = s.Atom(call.name, call.arguments)
                if (
                    self.terms.is_value(call.name)
                    and free_names(atom) <= free_names(comparison)
                    and _binds(atom, self.bound)
                ):
                    return atom
        return None

    def _resolved(self, formula: s.Formula) -> s.Formula:
        before = set(self.bound)
        match formula:
            case s.Atom():
                return self._atom(formula)
            case s.Compare():
                return self._comparison(formula)
            case s.Between(term, low, high):
                if type(term) is s.Variable and term.name not in self.bound:
                    self._bind(term, Typed(term, NUMBER, term))
                return s.Between(self._in_range(term, low, high), low, high)
            case s.Not(body):
                return s.Not(self._resolved(body))
            case s.And(parts):
                inner = s.conjoin(*(each.formula for each in self.ordered(conjuncts(formula))))
            case s.Exists(_, body):
                inner = self._resolved(body)
            case s.Or(parts):
                inner = self._alternatives(parts)
            case _:
                return formula
        if not free_names(formula) <= before:
            return inner
        self.bound = before
        return inner if type(inner) is s.Exists else s.Exists(_binders(inner, before), inner)

    def _alternatives(self, parts: Sequence[s.Formula]) -> s.Formula:
        """Afterwards, a variable has a value only if each of them gives it one."""
        before, variables, branches, reached = self.bound, self.terms.variables, [], []
        names: dict[str, list[str]] = {}
        for part in parts:
            self.bound = set(before)
            branches.append(self._resolved(part))
            reached.append(self.bound)
            for variable in self.bound - before:
                names.setdefault(variable, []).extend(variables[variable].names)
        self.bound = set.intersection(*reached) if reached else before
        variables.update({each: variables[each]._replace(names=tuple(found)) for each, found in names.items()})
        return s.disjoin(*branches)

    def _in_range(self, term: s.Term, low: s.Term, high: s.Term) -> s.Term:
        """A range holds only whole numbers, so 5.5 would pass for being outside 1..10."""
        typed = self.terms.number(term)
        is_declared = type(typed.term) is s.Function and not typed.kind.whole and typed.kind.members is None
        if is_declared or (typed.kind.unit and not typed.is_counted):
            shown, unit = Shown(term), f" {typed.kind.spelling}" * bool(typed.kind.unit)
            hint = f"write {shown} >= {show(low)}{unit} & {shown} <= {show(high)}{unit}"
            raise TheoryError(f"{shown} is {typed.kind}, and a range has only whole numbers with no unit", hint=hint)
        return as_kind(typed, NUMBER, "a range")

    def _atom(self, atom: s.Atom) -> s.Atom:
        signature = self.terms.signature(atom.predicate, len(atom.arguments))
        new = [type(term) is s.Variable and term.name not in self.bound for term in atom.arguments]
        for term, kind, is_new in zip(atom.arguments, signature.columns, new, strict=True):
            if is_new and type(term) is s.Variable and self._bind(term, Typed(term, kind, term)) != term:
                raise TheoryError(f"{term.name} stands for numbers in two units", hint="declare both in one unit")
        return s.Atom(atom.predicate, self.terms.arguments(signature, atom.arguments))

    def _bind(self, variable: s.Variable, typed: Typed) -> s.Term:
        """The value, in the unit that the variable has if another alternative has bound it."""
        known = self.terms.variables.get(variable.name)
        term, kind = typed.term, typed.kind
        if known:
            term = as_kind(typed._replace(names=()), known.kind, variable.name, known.is_counted)
            kind = known.kind if kind.base != "name" else _either(known.kind, kind)
            is_converted = bool(kind.unit) and not typed.is_bare and typed.kind.unit != kind.unit
            typed = joined(known._replace(names=()), typed, is_converted)
        self.terms.variables[variable.name] = typed._replace(term=variable, kind=kind, written=variable)
        self.bound.add(variable.name)
        self.kinds[variable.name] = self._compared = kind
        return term

    def _comparison(self, formula: s.Compare) -> s.Compare:
        symbol, left, right = formula.operator, formula.left, formula.right
        for variable, term in ((left, right), (right, left)):
            if type(variable) is s.Variable and variable.name not in self.bound:
                return s.Compare("=", variable, self._bind(variable, self.terms.typed(term)))
        wanted = NAME if symbol in ("=", "!=") else NUMBER
        # A word that can only be a constant, or that the other side lists, is read in the light of that side.
        is_swapped = type(left) is str and (not self.terms.is_value(left) or self._lists(right, left))
        first = self.terms.typed(right if is_swapped else left, wanted)
        second = self.terms.typed(left if is_swapped else right, first.kind)
        require_members(first, second.kind, Shown(second.written))
        if first.kind.base == "name" and isinstance(first.term, str) and isinstance(second.term, str):
            self.terms.typed(left, NUMBER)
        one, other, common = alike(first, second)
        if wanted is NUMBER and common.kind.base == "name":
            raise TheoryError(f"names have no order, as in {show(formula):.100}")
        self._compared = common.kind
        return s.Compare(symbol, *((other, one) if is_swapped else (one, other)))

    def _lists(self, term: s.Term, name: str) -> bool:
        if type(term) is s.Variable:
            return name in (self.terms.variables[term.name].kind.members or ())
        signature = self._signatures.get(term.name if type(term) is s.Function else term if type(term) is str else "")
        return bool(signature and signature.value and name in (signature.value.members or ()))

    def _nested(self, term: s.Aggregate | s.Conditional, wanted: Kind) -> Typed:
        if isinstance(term, s.Conditional):
            condition = self._resolved(self._plain(term.condition))
            branches = [self.terms.typed(each, wanted) for each in (term.then, term.otherwise)]
            if all(each.kind.base == "name" for each in branches):
                branches = [each._replace(kind=NAME) for each in branches]
            then, otherwise, common = alike(*branches)
            return common._replace(term=s.Conditional(condition, then, otherwise))
        (part,), outside = term.parts, set(self.bound)
        inside = self.ordered([*self.ranging(part.binders), *conjuncts(part.condition)])
        if not free_names(s.Tuple(part.terms)) <= self.bound:
            raise self.unbound(s.Tuple(part.terms))
        each = self.terms.number(part.terms[0]) if term.function == "sum" else self.terms.typed(part.terms[0])
        if term.function != "count" and each.kind.base == "name":
            raise TheoryError(f"names have no order, as in {show(term):.100}")
        self.bound = outside
        condition = s.conjoin(*(c.formula for c in inside))
        part = s.Comprehension((each.term, *part.terms[1:]), _binders(condition, outside), condition)
        kind = NUMBER if term.function == "count" else unlisted(each.kind)
        total = s.Aggregate(term.function, (part,))
        self._totals.setdefault(total, Total(term, kind, self.kinds))
        if term.function == "count":
            return Typed(total, kind, term)
        return each._replace(term=total, kind=kind, written=term, is_bare=False)


def _either(one: Kind, other: Kind) -> Kind:
    """Which names a variable can be differs from one alternative to the next."""
    if one.members is None or other.members is None:
        return NAME
    return replace(one, members=tuple(dict.fromkeys((*one.members, *other.members))))


def _binders(formula: s.Formula, outside: Set[str]) -> tuple[s.Binder, ...]:
    return tuple(s.Binder(variable) for variable in free_variables(formula) if variable.name not in outside)


def _binds(formula: s.Formula, bound: Set[str]) -> set[str] | None:
    """The variables that it gives values to, or None if it cannot be judged yet."""
    if not (free := free_names(formula) - bound):
        return set()
    match formula:
        case s.Atom(_, terms) if all(type(term) is s.Variable or free_names(term) <= bound for term in terms):
            return set(free)
        case s.Compare("=", left, right):
            sides = ((left, right), (right, left))
            return (
                set(free)
                if any(type(one) is s.Variable and free_names(other) <= bound for one, other in sides)
                else None
            )
        case s.Between(s.Variable()):
            return set(free)
        case s.Exists(_, body):
            inner = _binds(body, bound)
            return None if inner is None else inner & free
        case s.Or(parts):
            branches = [_binds(part, bound) for part in parts]
            return None if None in branches else set.intersection(*filter(lambda each: each is not None, branches))  # type: ignore[arg-type]
        case s.And(parts):
            reached, waiting = set(bound), list(parts)
            while waiting:
                outcomes = [_binds(part, reached) for part in waiting]
                if all(outcome is None for outcome in outcomes):
                    return None
                reached.update(*filter(None, outcomes))
                waiting = [part for part, outcome in zip(waiting, outcomes, strict=True) if outcome is None]
            return reached - bound
    return None
