"""Rewrites conditional terms and `in` with connectives and comparisons, which is all that rules have."""

from itertools import count
from typing import Any

from ankyra.logic import syntax as s
from ankyra.logic.walk import atoms, children, rebuild, subtrees

_SUGAR = (s.Conditional, s.Member, s.Within)
_MAX_CONDITIONALS = 8
_MAX_NESTED_COPIES = 100
_OPPOSITE = {"conclusion": "condition", "condition": "conclusion", "derived": "derived"}


def as_plain(tree: Any) -> Any:
    """The same formula. Each conditional doubles its atom, so a formula with very many is left as it is."""
    sugar = [part for part in subtrees(tree) if type(part) in _SUGAR]
    too_many = sum(type(part) is s.Conditional for part in sugar) > 4 * _MAX_CONDITIONALS
    too_many |= any(type(p) is s.Member and _copies(p.term) > 1 and _copies(p) > _MAX_NESTED_COPIES for p in sugar)
    return _plain(tree, "conclusion", count(1)) if sugar and not too_many and not _concludes_by_cases(tree) else tree


def _copies(tree: Any) -> int:
    """How often its innermost part is written, once each `in` has become a comparison for each member."""
    if type(tree) is s.Member:
        return _copies(tree.term) * max(1, len(children(tree.collection)))
    return max(map(_copies, children(tree)), default=1)


def _concludes_by_cases(tree: Any) -> bool:
    """The condition of an `if` in a conclusion is classical, and a one-way rule would read it as derived."""
    rules = [part for part in subtrees(tree) if type(part) is s.Implies]
    one_way = (rule for rule in rules if any(type(p) in (s.Unless, s.Aggregate) for p in subtrees(rule.condition)))
    return any(atoms(each.condition) for rule in one_way for each in _conditionals(rule.conclusion))


def _plain(tree: Any, place: str, numbers: Any) -> Any:
    match tree:
        case s.Implies(condition, conclusion):
            return s.Implies(_plain(condition, _OPPOSITE[place], numbers), _plain(conclusion, place, numbers))
        case s.Not(body) if type(body) is not s.Atom:
            return s.Not(_plain(body, _OPPOSITE[place], numbers))
        case s.Unless(body):
            return s.Unless(_plain(body, "derived", numbers))
        case s.Member(term, s.SetOf(items)) if type(term) is not s.Tuple:
            return _plain(s.disjoin(*(s.Compare("=", term, item) for item in items)), place, numbers)
        case s.Within(term, range() as numbers_in) if not _conditionals(term):
            return s.Between(term, numbers_in.start, numbers_in.stop - 1)
        case s.Comprehension((term, *keys), binders, condition):
            if _conditionals(term):
                value = s.Variable(f"value{next(numbers)}'")
                term, binders = value, (*binders, s.Binder(value))
                condition = s.And((condition, s.Compare("=", value, tree.terms[0])))
            return s.Comprehension((term, *keys), binders, _plain(condition, "derived", numbers))
        case s.Atom() | s.Not() | s.Compare() if 0 < len(found := _conditionals(tree)) <= _MAX_CONDITIONALS:
            first = found[0]
            # Among what is derived, a condition fails unless it is derived.
            denial = s.Unless if place == "derived" and atoms(first.condition) else s.Not
            cases = ((first.condition, first.then), (denial(first.condition), first.otherwise))
            pairs = [(condition, _replaced(tree, first, value)) for condition, value in cases]
            split = (
                s.And(tuple(s.Implies(*p) for p in pairs)) if place == "conclusion" else s.Or(tuple(map(s.And, pairs)))
            )
            return _plain(split, place, numbers)
    return rebuild(tree, lambda child: _plain(child, place, numbers))


def _conditionals(tree: Any) -> list[s.Conditional]:
    """The outermost first. Those in an aggregate may speak of its variables, so they stay there."""
    inner = [] if type(tree) is s.Aggregate else [each for child in children(tree) for each in _conditionals(child)]
    return [tree, *inner] if type(tree) is s.Conditional else inner


def _replaced(tree: Any, old: s.Conditional, new: s.Term) -> Any:
    return new if tree is old else rebuild(tree, lambda child: _replaced(child, old, new))
