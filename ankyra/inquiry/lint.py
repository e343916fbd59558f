"""Slips that leave a theory well formed and yet cut its proofs. Each is worded for the proposer to mend."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ankyra.inquiry.checks.quantities import Quantity, quantities
from ankyra.inquiry.document import Document
from ankyra.inquiry.numbers import Amount, amounts, factors
from ankyra.inquiry.source import excerpt
from ankyra.inquiry.words import base_form, split_name, split_words
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem, Quote
from ankyra.logic.syntax import Atom, Define, Function, Implies, Named, Sort, Unknown
from ankyra.logic.walk import atoms, constants, subtrees

_FILLERS = frozenset({"is", "are", "the", "a", "an"})
_LIKE_VARIABLES = frozenset({"x", "y", "z", "someone", "something", "anyone", "anything", "everyone", "everything"})


def lint(problem: Problem) -> list[str]:
    trees = problem.trees()
    arities: dict[str, dict[int, None]] = defaultdict(dict)
    for tree in trees:
        for name, arity in _applications(tree):
            arities[name][arity] = None
    declared = {name for tree in trees for name in _declared_by(tree)}
    things = dict.fromkeys(name for tree in trees for name in constants(tree) if isinstance(name, str))
    # What is declared was told apart on purpose, and a slip in its name is an error.
    return [
        *_twins([name for name in arities if name not in declared]),
        *_twins([name for name in things if name not in declared]),
        *(
            f"`{name}` is used with {' and with '.join(map(str, counts))} arguments, which makes two unrelated names"
            for name, counts in arities.items()
            if len(counts) > 1
        ),
        *_unbound(problem, declared),
        *_cut_off(problem),
        *_swapped_numbers(problem),
    ]


def notions(tree: object, numbers: frozenset[str]) -> list[str]:
    """The predicates, functions and unknown numbers that a tree speaks of."""
    own = [tree.name] if isinstance(tree, Unknown | Define | Named) else []
    bare = (name for name in constants(tree) if isinstance(name, str) and name in numbers)
    return list(dict.fromkeys([*own, *(name for name, _ in _applications(tree)), *bare]))


def bare_unknowns(problem: Problem) -> frozenset[str]:
    statements = (premise.statement for premise in problem.premises)
    return frozenset(statement.name for statement in statements if isinstance(statement, Unknown | Define | Named))


def _applications(tree: object) -> Iterator[tuple[str, int]]:
    for part in subtrees(tree):
        if isinstance(part, Atom | Function):
            yield part.predicate if isinstance(part, Atom) else part.name, len(part.arguments)


def _declared_by(tree: object) -> list[object]:
    if isinstance(tree, Sort):
        return list(tree.members) if isinstance(tree.members, tuple) else []
    return [tree.name] if isinstance(tree, Unknown | Define | Named) else []


def _twins(names: list[str]) -> Iterator[str]:
    alike: dict[str, list[str]] = defaultdict(list)
    for name in names:
        words = split_name(name)
        # The "a" of `plan_a` is no article.
        kept = [word for word in words[:-1] if word not in _FILLERS] + words[-1:]
        alike["".join(map(base_form, kept)) or name].append(name)
    for first, *others in alike.values():
        if others:
            listed = ", ".join(f"`{name}`" for name in others)
            yield f"`{first}` and {listed} are different names; if they mean the same, use one"


def _unbound(problem: Problem, declared: set[object]) -> Iterator[str]:
    for premise in problem.premises:
        if isinstance(premise.statement, Implies):
            words = {word.text for word in split_words(premise.quote.text if premise.quote else "") if word.capital}
            for name in dict.fromkeys(constants(premise.statement)):
                if not isinstance(name, str) or name in declared or name.casefold() not in _LIKE_VARIABLES:
                    continue
                if len(name) > 1 or name.casefold() not in words:
                    yield f"in `{show(premise.statement)}`, {name} is one particular thing; a variable is ?{name}"


def _cut_off(problem: Problem) -> Iterator[str]:
    numbers = bare_unknowns(problem)
    known = {name for premise in problem.premises for name in notions(premise.statement, numbers)}
    asked = notions(problem.question, numbers)
    if asked and known.isdisjoint(asked):
        listed = ", ".join(f"`{name}`" for name in asked)
        yield f"no statement speaks of the query's {listed}; if the text does, in other words, use the same name for it"


def _swapped_numbers(problem: Problem) -> Iterator[str]:
    """The gate passes any number that the quote has. One that is used once too often, beside one unused, is a slip."""
    if any(isinstance(premise.statement, Sort) for premise in problem.premises):
        return  # A puzzle has numbers for its places, too.
    written: dict[Quote, Counter[Quantity]] = defaultdict(Counter)
    for premise in problem.premises:
        if premise.quote and not atoms(premise.statement):
            written[premise.quote].update(quantities(premise.statement))
    for quote, used in written.items():
        document = Document(quote.text)
        found = amounts(document, range(len(document.words))) if used else []
        stated: Counter[Quantity] = Counter(amount.value for amount in found)
        readings = [(amount, {amount.value, *factors(document, amount)}) for amount in found]
        kept = {place for amount, values in readings if not values.isdisjoint(used) for place in amount.span}
        unused = [amount for amount in found if kept.isdisjoint(amount.span) and _is_plain(document, amount, found)]
        surplus = [value for value, times in used.items() if times > stated[value] and (stated[value] or value == 1)]
        if unused and surplus:
            yield (
                f"the statements for {excerpt(quote.text)} leave out {document.excerpt(unused[0].span)}, "
                f"and use {surplus[0]} more often than it does; check their numbers"
            )


def _is_plain(document: Document, amount: Amount, found: list[Amount]) -> bool:
    """A word such as "half", "one" or "second" may stand for a division, or for no number at all."""
    return (
        not document.matches("idle_number", amount.span)
        and document.wording(amount.span) not in (("first",), ("second",))
        and all(getattr(other.value, "denominator", 0) == 1 for other in found if other.span == amount.span)
    )
