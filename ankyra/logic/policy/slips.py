"""Finds the slips that show only when a rule is held against those that conclude what it reads."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import suggestion
from ankyra.logic.policy.rules import Rule
from ankyra.logic.policy.statements import Statements
from ankyra.logic.policy.typed import in_whole_years
from ankyra.logic.printer import show_value
from ankyra.logic.walk import constants, subtrees

# A name, and the position of one of its arguments, or -1 for its value.
_Slot = tuple[str, int]


def refuse_misspelt(policy: Statements, by_head: Mapping[str | None, list[Rule]]) -> None:
    """It is a slip if it stands only once, can match nothing there, and is close to a name that can."""
    rules = [rule for each in by_head.values() for rule in each]
    concluded: dict[_Slot, dict[object, None]] = {}
    for rule in (rule for rule in rules if rule.head and rule.gives is not None):
        for at, term in (*enumerate(rule.arguments), (-1, rule.gives)):
            concluded.setdefault((str(rule.head), at), {}).update(dict.fromkeys(_branches(term)))
    known = {slot: names for slot, names in concluded.items() if all(type(name) is str for name in names)}
    uses = Counter(
        name for statement in policy.statements for name in constants(getattr(statement, "formula", statement))
    )
    for rule in rules:
        for slot, name in _tested(rule):
            is_stray = slot in known and name not in known[slot] and uses[name] == 1
            if is_stray and (hint := suggestion(name, known[slot])):
                with policy.reading(rule.index):
                    raise TheoryError(f"no rule concludes {show_value(name)} for {slot[0]}", hint=hint)


def refuse_parts_of_years(policy: Statements, by_head: Mapping[str | None, list[Rule]]) -> None:
    """As in `age < 6 months`, where a rule counts the age in whole years."""
    given = {head: [rule.gives for rule in rules if rule.gives is not None] for head, rules in by_head.items()}
    ages = {head for head, terms in given.items() if head and terms and all(map(_is_age, terms))}
    for rule in (rule for rules in by_head.values() for rule in rules):
        for part in (part for tree in (rule.body, rule.gives) for part in subtrees(tree) if type(part) is s.Compare):
            for one, other in ((part.left, part.right), (part.right, part.left)):
                name = one.name if type(one) is s.Function else None
                if type(other) is Fraction and (name in ages or _is_age(one)):
                    with policy.reading(rule.index):
                        raise in_whole_years(name or "age")


def _is_age(term: object) -> bool:
    match term:
        case s.Unary("floor", s.Arithmetic(("/",), (s.Arithmetic(("months_between",)), 12))):
            return True
    return False


def _branches(term: object) -> list[object]:
    return [*_branches(term.then), *_branches(term.otherwise)] if type(term) is s.Conditional else [term]


def _tested(rule: Rule) -> Iterator[tuple[_Slot, str]]:
    for part in (part for tree in (rule.body, rule.gives) for part in subtrees(tree)):
        if isinstance(part, s.Atom | s.Function):
            name = part.predicate if isinstance(part, s.Atom) else part.name
            yield from (((name, at), term) for at, term in enumerate(part.arguments) if type(term) is str)
        elif type(part) is s.Compare:
            for one, other in ((part.left, part.right), (part.right, part.left)):
                if type(one) is s.Function and type(other) is str:
                    yield (one.name, -1), other
