"""Reads one statement as rules, or says why it is none."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, count
from typing import Any

from ankyra.logic.conditions import (
    Absent,
    Body,
    Condition,
    Either,
    Fold,
    Lookup,
    Relation,
    Test,
    absence_of,
    lookups,
    names,
    relation_of,
)
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.operators import EXTREMES
from ankyra.logic.plain import as_plain
from ankyra.logic.printer import show
from ankyra.logic.syntax import (
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Between,
    Compare,
    Comprehension,
    Conditional,
    Counted,
    Determined,
    Distinct,
    Exists,
    Forall,
    Formula,
    Function,
    Given,
    Iff,
    Implies,
    Member,
    Modal,
    Not,
    Or,
    Question,
    Selection,
    SetOf,
    Solution,
    Solutions,
    Statement,
    Term,
    Truth,
    Tuple,
    Unary,
    Unless,
    Value,
    Variable,
    Within,
    Without,
    Xor,
)
from ankyra.logic.values import OPPOSITE
from ankyra.logic.walk import BINDING, atoms, children, free_names, rebuild, rename_apart, subtrees

IsClosed = Callable[[Atom], bool]
# The relation that a rule concludes, those of its lookups in the order written, and which of these must be complete.
Links = tuple[Relation | None, list[Relation], list[int]]
TEMPORARY = "#"
_MAX_DISTINCT = 30
_CONNECTIVES = frozenset((And, Or, Xor, Implies, Iff, Forall, Exists))
_PLAIN_TERMS = frozenset([Variable, str, int])
_SEARCHED = (Conditional, Counted, Member, Selection, SetOf, Tuple, Within)
_ALWAYS_RULES = _PLAIN_TERMS | {And, Arithmetic, Atom, Between, Compare, Implies, Not, Or, Truth, Unless}
_NEED_NO_REWRITING = _ALWAYS_RULES | {Aggregate, Comprehension, Exists, Forall, Unary}
_ONE_WAY = frozenset((Aggregate, Unless))
_ASKED = (Determined, Given, Modal, Solution, Solutions, Without)


@dataclass(slots=True)
class Rule:
    """A rule with no head forbids its body. A one-way rule has no contrapositive."""

    body: Body
    head: Lookup | None
    one_way: bool = False
    premise: int = -1

    @property
    def links(self) -> Links:
        relations, complete = [], []
        for number, (lookup, sealed) in enumerate(lookups(self.body)):
            relations.append(lookup.relation)
            if sealed:
                complete.append(number)
        return self.head.relation if self.head else None, relations, complete


def closed_over(tree: Statement | Question) -> list[tuple[str, int]]:
    """The predicates, with their arities, under an `unless` or an aggregate that closes the world."""
    closers = (
        part
        for part in subtrees(tree)
        if isinstance(part, Unless) or (isinstance(part, Aggregate) and not _over_sorts(part))
    )
    return list(dict.fromkeys((atom.predicate, len(atom.arguments)) for closer in closers for atom in atoms(closer)))


def _over_sorts(aggregate: Aggregate) -> bool:
    return any(binder.sort is not None for part in aggregate.parts for binder in part.binders)


def is_about_solutions(tree: object) -> bool:
    return type(tree) in _ASKED or (type(tree) is Unary and tree.operator in EXTREMES)


def beyond_rules(tree: Formula | Question) -> str | None:
    """What the tree holds that only a search or arithmetic engine could decide."""
    return _first_beyond_rules(subtrees(tree))


def _first_beyond_rules(parts: Iterable[Any]) -> str | None:
    for part in parts:
        if type(part) in _ALWAYS_RULES:
            continue
        if type(part) is Function:
            return f"the function term {part.name}(...)"
        if type(part) in _SEARCHED or is_about_solutions(part):
            return f"`{show(part):.80}`"
        if any(binder.sort is not None for binder in getattr(part, "binders", ())):
            return "a variable that ranges over a sort"
        if type(part) is Distinct and not isinstance(part.members, tuple):
            return "`distinct` over a comprehension"
        if type(part) is Distinct and len(children(part)) > _MAX_DISTINCT:
            return f"`distinct` with more than {_MAX_DISTINCT} members"
    return None


def read_rules(statement: Formula, is_closed: IsClosed) -> list[Rule]:
    if (plain := _plain_rule(statement, is_closed)) is not None:
        return [plain]
    kinds = set(map(type, parts := list(subtrees(statement))))
    if not kinds <= _NEED_NO_REWRITING:
        statement = as_plain(statement)
        kinds = set(map(type, parts := list(subtrees(statement))))
    if not kinds <= _ALWAYS_RULES and (found := _first_beyond_rules(parts)):
        raise UnsupportedError(f"it holds {found}")
    bound = [binder.variable.name for part in parts if type(part) in BINDING for binder in part.binders]
    if bound and len(set(bound) - free_names(statement)) < len(bound):
        statement = rename_apart(statement)
    if Distinct in kinds:
        statement = _without_distinct(statement)
    rules = []
    for conditions, conclusion in _implications(statement, True, ()):
        written = And((*conditions, conclusion)) if conclusion else And(conditions)
        reader = _Reader(is_closed, written)
        body = [part for condition in conditions for part in reader.conditions(condition, True)]
        head = reader.lookup(conclusion, body) if conclusion else None
        one_way = not (kinds.isdisjoint(_ONE_WAY) or _ONE_WAY.isdisjoint(map(type, subtrees(written))))
        rules.append(Rule(tuple(body), head, one_way))
    return rules


def concludes_more_than_rules(statement: Statement) -> bool:
    """A quick look at just its conclusions."""
    try:
        for _ in _implications(statement, True, ()) if type(statement) in _CONNECTIVES else ():  # type: ignore[arg-type]
            pass
    except (UnsupportedError, TheoryError) as error:
        return isinstance(error, UnsupportedError)
    return False


def _without_distinct(tree: Any) -> Any:
    if type(tree) is Distinct and isinstance(tree.members, tuple):
        return And(tuple(Compare("!=", *pair) for pair in combinations(tree.members, 2)))
    return rebuild(tree, _without_distinct)


def _plain_rule(statement: Formula, is_closed: IsClosed) -> Rule | None:
    """Most rules are literals, absent atoms and comparisons over variables and constants, which need no rewriting."""
    if type(statement) is not Implies or (head := _plain_lookup(statement.conclusion, is_closed)) is None:
        return None
    body: list[Condition] = []
    one_way = False
    for part in statement.condition.parts if type(statement.condition) is And else (statement.condition,):
        if type(part) is Compare:
            if (left := _plain_names(part.left)) is None or (right := _plain_names(part.right)) is None:
                return None
            body.append(Test(part, left, right))
        elif (lookup := _plain_lookup(part.body if type(part) is Unless else part, is_closed)) is None:
            return None
        elif type(part) is Unless:
            body.append(absence_of(lookup))
            one_way = True
        else:
            body.append(lookup)
    return Rule(tuple(body), head, one_way)


def _plain_lookup(literal: Formula, is_closed: IsClosed) -> Lookup | None:
    atom = literal.body if type(literal) is Not else literal
    if type(atom) is not Atom or (atom is not literal and is_closed(atom)):
        return None
    terms: tuple[Any, ...] = atom.arguments
    for term in terms:
        if type(term) not in _PLAIN_TERMS:
            return None
    return Lookup(relation_of(atom.predicate, len(terms), atom is literal), terms)


def _plain_names(term: Term) -> frozenset[str] | None:
    operands = term.operands if type(term) is Arithmetic else (term,)
    return frozenset(names(operands)) if _PLAIN_TERMS.issuperset(map(type, operands)) else None


def _implications(
    formula: Formula, positive: bool, conditions: tuple[Formula, ...]
) -> Iterator[tuple[tuple[Formula, ...], Atom | Not | None]]:
    match formula, positive:
        case Atom() as atom, _:
            yield conditions, atom if positive else Not(atom)
        case Not(body), _:
            yield from _implications(body, not positive, conditions)
        case (And(parts), True) | (Or(parts), False):
            for part in parts:
                yield from _implications(part, positive, conditions)
        case (Forall(_, body), True) | (Exists(_, body), False):
            yield from _implications(body, positive, conditions)
        case Implies(condition, conclusion), True:
            yield from _implications(conclusion, True, (*conditions, condition))
        case Implies(condition, conclusion), False:
            yield from _implications(And((condition, Not(conclusion))), True, conditions)
        case Iff(left, right), True:
            yield from _implications(And((Implies(left, right), Implies(right, left))), True, conditions)
        case Unless(), _:
            raise TheoryError("`unless` stands where something is concluded", hint="it belongs before the =>")
        case Truth(value), _ if value == positive:
            pass
        case (Truth() | Compare() | Between() | Distinct() | Member() | Within(), _) | (And(), False):
            yield (*conditions, Not(formula) if positive else formula), None
        case Forall() | Exists(), _:
            raise UnsupportedError("it concludes that something exists")
        case _:
            raise UnsupportedError("it concludes one of several alternatives")


class _Reader:
    """Flattens the conditions of one rule."""

    def __init__(self, is_closed: IsClosed, rule: Formula) -> None:
        self._is_closed = is_closed
        self._rule = rule
        self._temporaries = count(1)

    def conditions(self, formula: Formula, positive: bool) -> list[Condition]:
        body: list[Condition] = []
        match formula, positive:
            case Not(inner), _:
                return self.conditions(inner, not positive)
            case (And(parts), True) | (Or(parts), False):
                return [condition for part in parts for condition in self.conditions(part, positive)]
            case (And(parts), False) | (Or(parts), True):
                branches = tuple(tuple(self.conditions(part, positive)) for part in parts)
                return [Either(branches, self._shared(formula))]
            case Implies(condition, conclusion), _:
                return self.conditions(Or((Not(condition), conclusion)), positive)
            case (Exists(_, inner), True) | (Forall(_, inner), False):
                return self.conditions(inner, positive)
            case Exists() | Forall(), _:
                if not all(map(self._is_closed, atoms(formula))):
                    raise UnsupportedError("a condition speaks of every thing, and its predicates are not `closed`")
                return [self._absent(formula, not positive)]
            case Unless(inner), _:
                absent = self._absent(inner, True)
                return [absent if positive else Absent((absent,), absent.needs)]
            case Truth(value), _:
                return [] if value == positive else [Absent((), frozenset())]
            case Atom() as atom, _ if positive or not self._is_closed(atom):
                body.append(self.lookup(atom if positive else Not(atom), body))
            case Compare(symbol, left, right), False if not any(isinstance(t, Aggregate) for t in subtrees(formula)):
                return self.conditions(Compare(OPPOSITE[symbol], left, right), True)
            case Atom() | Compare() | Between(), False:
                return [self._absent(formula, True)]
            case Compare() | Between() as comparison, True:
                body.append(_test(self._without_aggregates(comparison, body)))
            case _:
                raise UnsupportedError("a condition holds `xor` or `<=>`")
        return body

    def lookup(self, literal: Atom | Not, body: list[Condition]) -> Lookup:
        """Adds to the body whatever computes the literal's arguments."""
        atom = literal.body if isinstance(literal, Not) else literal
        assert isinstance(atom, Atom)
        terms = tuple(self._simple(term, body) for term in atom.arguments)
        return Lookup(Relation(atom.predicate, len(terms), atom is literal), terms)

    def _absent(self, formula: Formula, positive: bool) -> Absent:
        return Absent(tuple(self.conditions(formula, positive)), free_names(formula))

    def _shared(self, formula: Formula) -> frozenset[str]:
        everywhere, here = _occurrences(self._rule), _occurrences(formula)
        return frozenset(name for name in free_names(formula) if everywhere[name] > here[name])

    def _simple(self, term: Term, body: list[Condition]) -> Value | Variable:
        term = self._without_aggregates(term, body)
        if isinstance(term, Variable | Value):
            return term
        variable = self._temporary()
        body.append(_test(Compare("=", variable, term)))
        return variable

    def _temporary(self) -> Variable:
        return Variable(f"{TEMPORARY}{next(self._temporaries)}")

    def _without_aggregates(self, tree: Any, body: list[Condition]) -> Any:
        if type(tree) in _PLAIN_TERMS:
            return tree
        if not isinstance(tree, Aggregate):
            return rebuild(tree, lambda child: self._without_aggregates(child, body))
        parts = []
        for part in tree.parts:
            inside = self.conditions(part.condition, True)
            terms = tuple(self._simple(term, inside) for term in part.terms)
            parts.append((terms, tuple(inside)))
        target = self._temporary()
        body.append(Fold(target, tree.function, tuple(parts), free_names(tree)))
        return target


def _test(formula: Compare | Between) -> Test:
    if isinstance(formula, Between):
        return Test(formula, free_names(formula.term), free_names(formula.low) | free_names(formula.high))
    return Test(formula, free_names(formula.left), free_names(formula.right))


def _occurrences(tree: Formula) -> Counter[str]:
    return Counter(part.name for part in subtrees(tree) if type(part) is Variable)
