"""The rules for equations and a puzzle's constraints. Their names are the proposer's own, so only the individuals, the
numbers and the shape can be held against the quote."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from ankyra.inquiry.checks.denial import half_denied
from ankyra.inquiry.checks.quantities import Quantity, quantities, unstated, unstated_quantities
from ankyra.inquiry.citation import Citation, read_name
from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.numbers import Amount
from ankyra.inquiry.passages import Passage, overlap
from ankyra.inquiry.vocabulary import Vocabulary
from ankyra.inquiry.words import split_name
from ankyra.logic.printer import show
from ankyra.logic.syntax import (
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Choose,
    Compare,
    Conditional,
    Distinct,
    Formula,
    Function,
    Implies,
    Modal,
    Not,
    Selection,
    Sort,
    Unary,
    Xor,
)
from ankyra.logic.walk import children, constants, subtrees

_MAX_SENTENCES = 3


def objections(citation: Citation, vocabulary: Vocabulary) -> Iterator[str]:
    is_puzzle = vocabulary.is_puzzle(citation.formula)
    if len(citation.document.sentences_at(citation.span)) > _MAX_SENTENCES:
        yield "the quote holds more sentences than the formula can cover; quote only the one that states it"
    yield from _puzzle_numbers(citation, vocabulary) if is_puzzle else equation_numbers(citation)
    yield from _wrong_member(citation, vocabulary)
    yield from half_denied(citation)
    for passage in citation.document.passages_at(citation.span):
        if _is_about(citation, passage.span, is_puzzle):
            yield from _lost_choice(citation, passage, is_puzzle)
            yield from _changed_denial(citation, passage, vocabulary)
            yield from _backwards(citation, passage)


def option_objections(citation: Citation) -> Iterator[str]:
    """An option may take numbers from the question's stem, so only one that leaves its own out is at fault."""
    written = quantities(citation.formula)
    for amount in _telling_amounts(citation):
        if written and not _is_kept(citation, amount, written) and len(citation.amounts) <= len(written) <= 2:
            yield f"the formula has no {citation.show(amount.span)}"


def odd_option(query: Choose) -> Iterator[str]:
    """The question asks the same of each option: whether it could be, must be, or cannot be."""
    manners = {label: _manner(option) for label, option in query.options}
    counts = Counter(manners.values())
    if len(counts) == 2 and len(manners) > 3 and "" not in counts:
        for label, manner in manners.items():
            if counts[manner] == 1:
                yield f"option {label} alone starts with `{manner}`; ask the same of each option"


def _manner(option: Formula) -> str:
    if isinstance(option, Not):
        return (inner := _manner(option.body)) and f"not {inner}"
    return option.mode if isinstance(option, Modal) else ""


def sort_objections(citation: Citation, sort: Sort) -> Iterator[str]:
    document = citation.document
    if isinstance(sort.members, range):
        ends = {sort.members.start, sort.members.stop - 1, len(sort.members)} - {0, 1}
        stated = {amount.value for amount in citation.amounts} - {1}
        is_counted = len(sort.members) in _counts(citation) or document.matches("span", citation.span)
        if stated and ends and not ends & stated and not is_counted:
            yield f"the quote gives other numbers than those of `{show(sort)}`; quote the sentence that says how many"
        return
    names = [member for member in sort.members if isinstance(member, str)]
    everywhere = range(len(document.words))
    is_quoted = any(_named_at(citation, name, citation.scope) for name in names)
    if len(names) > 2 and not is_quoted and all(_named_at(citation, name, everywhere) for name in names):
        yield f"the quote names no member of {sort.name}; quote the sentence that lists them"


def equation_numbers(citation: Citation) -> Iterator[str]:
    if citation.amounts or citation.document.has_cues:
        is_sum = any(isinstance(part, Arithmetic) for part in subtrees(citation.formula))
        free = {0, 1} if not citation.amounts or (citation.find({"a", "all"}) and not is_sum) else set()
        for value in unstated_quantities(citation):
            if value not in free | _counts(citation):
                yield unstated(value)


def _counts(citation: Citation) -> set[int]:
    """How many things the quote may list, as "Ann, Bob and Cy" lists three. Beside numbers, only names count."""
    words = citation.words[citation.span.start : citation.span.stop]
    if not any("and" in word.cues for word in words):
        return set()
    joints = [word for word in words if "," in word.gap or "and" in word.cues]
    if citation.amounts:
        joints = [
            word for before, word in pairwise(words) if word.capital and ("," in word.gap or "and" in before.cues)
        ]
    return set(range(2, 2 + len(joints)))


def _puzzle_numbers(citation: Citation, vocabulary: Vocabulary) -> Iterator[str]:
    """A place such as "last" or "Tuesday" has a number that no word gives. It must not oust one that is given."""
    written = quantities(citation.formula)
    sizes = {len(sort.members) for sort in vocabulary.sorts}
    for value in unstated_quantities(citation):
        is_possible = vocabulary.is_member(value) or value in sizes | {0, 1, 2} | _counts(citation)
        # A place may be named by a word, but a distance greater than "next" is given by a number.
        if not is_possible or (value in _distances(citation.formula) and value != 1 and not citation.amounts):
            yield str(unstated(value))
        elif value != 0 and not _is_step(citation.formula, value):
            for amount in _telling_amounts(citation):
                is_near = _is_about(citation, citation.clause(amount.span.start), is_puzzle=True)
                if is_near and not _is_kept(citation, amount, written) and amount.value not in sizes - {2, 3}:
                    yield f"the formula has {show(value)} where the quote has {citation.show(amount.span)}"


def _telling_amounts(citation: Citation) -> list[Amount]:
    """The 3 of "Z3", and words such as "one" and "both", are often no part of a constraint's numbers."""
    return [
        amount
        for amount in citation.amounts
        if citation.words[amount.span.start].gap
        and citation.document.passages_at(amount.span[:1])
        and not citation.document.matches("idle_number", amount.span)
    ]


def _is_kept(citation: Citation, amount: Amount, written: list[Quantity]) -> bool:
    return any(other.value in written for other in citation.amounts if other.span == amount.span)


def _distances(formula: object) -> Iterator[object]:
    for part in subtrees(formula):
        if isinstance(part, Arithmetic) and set(part.operators) <= {"+", "-"}:
            yield from part.operands[1:]
        elif isinstance(part, Compare) and part.operator == "=" and isinstance(part.left, Unary):
            yield part.right


def _is_step(formula: object, value: object) -> bool:
    """The 1 of "next to", or of "some"."""
    is_inexact = any(isinstance(part, Compare) and part.operator not in ("=", "!=") for part in subtrees(formula))
    return value == 1 and (is_inexact or any(isinstance(part, Arithmetic | Unary) for part in subtrees(formula)))


def _is_about(citation: Citation, span: range, is_puzzle: bool) -> bool:
    """Whether the formula may come from these words: they name what it does, or no words of the quote do."""
    return bool(_places(citation, citation.formula, span)) or (
        is_puzzle and not _places(citation, citation.formula, citation.span)
    )


def _wrong_member(citation: Citation, vocabulary: Vocabulary) -> Iterator[str]:
    if citation.find({"may_deny", "pronoun", "only", "only_if"} | DENIALS):
        return  # The sentence may speak of the others without naming them.
    written = [name for name in dict.fromkeys(constants(citation.formula)) if name in vocabulary.members]
    for name in map(str, written):
        if not _named_at(citation, name, citation.scope) and _named_at(citation, name, range(len(citation.words))):
            for rival in vocabulary.members[name].members:
                if rival not in written and _named_at(citation, str(rival), citation.span):
                    yield f"the quote speaks of {rival}, and the formula of {name} instead"


def _lost_choice(citation: Citation, passage: Passage, is_puzzle: bool) -> Iterator[str]:
    if not _is_flat(citation.formula):
        return
    supposing = [place for place in passage.find(CONDITIONALS) if is_puzzle or "when" not in citation.words[place].cues]
    if supposing and (is_puzzle or overlap(passage.clause(supposing[0]), citation.span)):
        yield f"{citation.show(passage.span)} is conditional, and the formula has no condition; write one with `=>`"
    if is_puzzle and not passage.find(DENIALS) and _is_one_case(citation.formula):
        for place in passage.find({"or"}, citation.span):
            if _places(citation, citation.formula, passage.clause(place)):
                yield f"{citation.show(passage.span)} offers alternatives and asserts none of them; join them with `|`"


def _is_flat(formula: object) -> bool:
    if isinstance(formula, And):
        return all(map(_is_flat, formula.parts))
    is_literal = isinstance(formula.body if isinstance(formula, Not) else formula, Atom | Compare)
    return is_literal and not any(isinstance(part, Aggregate | Conditional | Selection) for part in subtrees(formula))


def _is_one_case(formula: object) -> bool:
    return not any(
        isinstance(part, Unary | Not) or (isinstance(part, Compare) and part.operator != "=")
        for part in subtrees(formula)
    )


def _changed_denial(citation: Citation, passage: Passage, vocabulary: Vocabulary) -> Iterator[str]:
    parts = list(subtrees(citation.formula))
    denies = any(isinstance(part, Not) or (isinstance(part, Compare) and part.operator == "!=") for part in parts)
    names = [part.predicate if isinstance(part, Atom) else getattr(part, "name", part) for part in parts]
    may_deny = denies or any(
        isinstance(part, Aggregate | Distinct | Xor | Selection)
        or (isinstance(part, Arithmetic) and not vocabulary.is_puzzle(citation.formula))
        or (isinstance(part, Compare) and (part.operator in ("<=", ">=") or 0 in (part.left, part.right)))
        for part in parts
    )
    named = any(isinstance(name, str) and read_name(name).cues & (DENIALS | {"may_deny"}) for name in names)
    if not (may_deny or named or passage.find({"except"})):
        for place in passage.find(DENIALS, citation.span):
            if _is_about(citation, passage.clause(place), is_puzzle=_is_flat(citation.formula)):
                yield f"the formula drops the denial {citation.show(place)} of {citation.show(passage.span)}"
    is_equality = isinstance(citation.formula, Compare) and citation.formula.operator == "="
    equates_two = is_equality and all(isinstance(side, Function) for side in children(citation.formula))
    if (
        equates_two
        and citation.document.matches("different", passage.span)
        and not citation.document.matches("same", passage.span)
    ):
        yield f"{citation.show(passage.span)} says that they differ, and the formula that they are the same"
    is_ground = not any(hasattr(part, "binders") for part in parts)
    kinds = DENIALS | {"may_deny", "or", "only_if", "iff", "otherwise"}
    is_founded = any(quoted.find(kinds) for quoted in citation.document.passages_at(citation.span))
    if denies and is_ground and citation.document.has_cues and not is_founded:
        yield f"the formula denies something, and {citation.show(passage.span)} does not"


def _backwards(citation: Citation, passage: Passage) -> Iterator[str]:
    formula, given, then = citation.formula, passage.condition, passage.conclusion
    if not isinstance(formula, Implies) or given is None or then is None or passage.find({"except"}):
        return
    if passage.find({"only_if"}):
        given, then = then, given

    def fit(first: range, second: range) -> int:
        sides = ((formula.condition, first), (formula.conclusion, second))
        return sum(bool(_places(citation, value, span)) for side, span in sides for value in constants(side))

    # A contrapositive runs backwards too, but it denies what the sentence does not.
    negations = sum(claim.negated or getattr(claim.atom, "operator", "") == "!=" for claim in citation.claims)
    if fit(then, given) > fit(given, then) and negations == len(passage.find(DENIALS)):
        yield f"the rule runs backwards: in {citation.show(passage.span)}, the condition is {citation.show(given)}"


def _places(citation: Citation, tree: object, span: range) -> list[int]:
    """Where, in the span, the tree's individuals and numbers stand."""
    values = set(constants(tree))
    places = [amount.span.start for amount in citation.amounts if amount.value in values and amount.span.start in span]
    return places + [place for name in values if isinstance(name, str) for place in _named_at(citation, name, span)]


def _named_at(citation: Citation, name: str, span: range) -> list[int]:
    words = split_name(name)
    if len(words) == 1 and len(words[0]) == 1:
        return [place for place in citation.document.find(words[0], span) if citation.words[place].capital]
    found = [citation.document.find_name(word, span) for word in words]
    return found[0] if found and all(found) else []
