"""A formula's numbers and dates are those of its quote."""

from collections.abc import Iterator
from datetime import date
from fractions import Fraction

from ankyra.inquiry.checks import Firm
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.cues import DENIALS
from ankyra.inquiry.numbers import Amount, factors, is_about_per_cent, tells_the_time
from ankyra.inquiry.passages import overlap
from ankyra.inquiry.words import forms, split_name
from ankyra.logic.printer import show
from ankyra.logic.syntax import Aggregate, Arithmetic, Compare, Counted, Variable, Within
from ankyra.logic.walk import atoms, children, constants, subtrees

Quantity = int | Fraction | date


def quantities(tree: object) -> list[Quantity]:
    """The numbers and dates written in the tree."""
    match tree:
        case int() | Fraction() | date():
            return [tree]
        case Counted(number=number, body=body) if number > 1:
            return [number, *quantities(body)]
        case Within(term, range() as members):
            return [*quantities(term), members.start, members.stop - 1]
    return [value for child in children(tree) for value in quantities(child)]


def unstated_quantities(citation: Citation) -> list[Quantity]:
    stated: set[Quantity] = {amount.value for amount in citation.amounts}
    written = quantities(citation.formula)
    if citation.find(DENIALS | {"may_deny"}):
        stated.add(0)
    if not citation.amounts and (citation.find({"a"}) or not citation.same_script("a")):
        stated.add(1)
    names = _words_of_names(citation)
    for amount in citation.amounts:
        # `budget_in_millions = 32` keeps the scale in its name.
        scale = forms(citation.words[amount.span[-1]].text)
        if any(isinstance(part, Arithmetic) for part in subtrees(citation.formula)) or any(
            scale & forms(word) for word in names
        ):
            stated.update(factors(citation.document, amount))
    for part in subtrees(citation.formula):
        if isinstance(part, Compare) and any(isinstance(side, Aggregate) for side in (part.left, part.right)):
            stated.update(() if citation.amounts else (0, 1))
        elif isinstance(part, Counted) and part.operator == ">=" and not citation.amounts:
            stated.add(2)  # A plural.
        elif isinstance(part, Arithmetic):
            stated.update(_operands(citation, part))
    return [value for value in written if not _is_made_of(value, stated)]


def _operands(citation: Citation, term: Arithmetic) -> Iterator[Quantity]:
    """What a calculation may use though no word gives it: the whole, the 100 of per cent, how many are averaged."""
    yield 0
    if not (term.operators[-1] == "/" and term.operands[-1] == 1):
        yield 1
    if is_about_per_cent(citation.document, citation.span):
        yield 100
    if tells_the_time(citation.document, citation.span):
        yield 12
    for amount in citation.amounts:
        if (
            isinstance(amount.value, Fraction)
            and amount.value < 1
            and not amount.per_cent
            and amount.value.denominator <= 10
        ):
            yield from {amount.value.numerator, amount.value.denominator} - {1}
    if "/" in term.operators and isinstance(summed := term.operands[0], Arithmetic) and set(summed.operators) == {"+"}:
        yield len(summed.operands)
    if term.operators == ("round",):
        yield from (2, 3)


def _is_made_of(value: Quantity, stated: set[Quantity]) -> bool:
    """`2 / 3` is parsed as one number, though the text may give it as two."""
    if value in stated:
        return True
    numbers = [number for number in stated if isinstance(number, int | Fraction) and number > 1]
    return (
        isinstance(value, Fraction)
        and value.denominator > 1
        and value.numerator in (1, *numbers)
        and value.denominator in numbers
    )


def unstated(value: Quantity) -> Firm:
    return Firm(
        f"the quote does not state {show(value)}; write numbers and dates as it gives them and leave the arithmetic to "
        "the solver. Give any other number a name: a conversion such as `minutes_in_one_hour` needs no more, and the "
        "rest take their value from another quote or from a hypothesis"
    )


def changed_numbers(citation: Citation) -> Iterator[str]:
    # In a language without cues, a number may be a word that we cannot read.
    if not citation.amounts and not citation.document.has_cues:
        return
    for value in unstated_quantities(citation):
        yield unstated(value)
    stated = {amount.value for amount in citation.amounts}
    in_names = _numbers_in_names(citation)
    if stated - {*quantities(citation.formula), *in_names}:
        for value in in_names:
            if value > 9 and value not in stated and not citation.document.mentions(str(value)):
                yield f"a name in the formula holds the number {value}, which the quote does not state"


def misplaced_numbers(citation: Citation) -> Iterator[str]:
    """In "Ann is 30 and Bob is 40", 40 is not Ann's."""
    for link in citation.with_role("fact"):
        places = link.anchors or [place for found in link.constants.values() for place in found]
        values = quantities(link.claim.atom)
        if len(values) == 1 and places and (link.anchors or len(link.constants) == 1):
            clauses = {citation.clause(place) for place in places if place in citation.span}
            near = [amount for amount in citation.amounts if any(overlap(amount.span, clause) for clause in clauses)]
            rivals = any(citation.document.is_name(place) for place in citation.spare(citation.span))
            own = {value for amount in near for value in (amount.value, *factors(citation.document, amount))}
            if near and (link.anchors or rivals) and values[0] not in own:
                yield f"{link} takes its number from another part of the quote than {citation.show(near[0].span)}"


def changed_bounds(citation: Citation) -> Iterator[str]:
    """A rule for those "over 65" needs a 65, on the right side."""
    if not citation.is_rule:
        return
    kept = {*quantities(citation.formula), *_numbers_in_names(citation)}
    turned = citation.find(DENIALS | {"otherwise", "only_if", "may_deny"})
    for amount in citation.amounts:
        if (cue := bound_before(citation, amount)) is None:
            continue
        phrase = citation.show(range(cue, amount.span.stop))
        if not citation.matched.isdisjoint(amount.span):
            continue  # It is a word of a name, as in `visits_at_least_three_times`.
        if not any(other.value in kept for other in citation.amounts if overlap(other.span, amount.span)):
            if amount.value != 1 and not citation.find({"or"}):
                yield f"the rule drops the bound {phrase}; keep it as a comparison"
            continue
        upwards = [
            (claim.atom.operator[0] == ">") ^ (claim.atom.left == amount.value) ^ claim.negated
            for claim in citation.claims
            if isinstance(claim.atom, Compare)
            and claim.atom.operator[0] in "<>"
            and amount.value in (claim.atom.left, claim.atom.right)
            and any(isinstance(side, Variable) for side in (claim.atom.left, claim.atom.right))
        ]
        if upwards and not turned and ("above" in citation.words[cue].cues) not in upwards:
            yield f"the comparison with {show(amount.value)} points the other way than {phrase}"


def bound_before(citation: Citation, amount: Amount) -> int | None:
    start = amount.span.start
    for cue in citation.find({"above", "below"}, range(start - 5, start)):
        if not any(citation.words[place].content for place in range(cue, start)):
            return cue
    return None


def _numbers_in_names(citation: Citation) -> list[int]:
    return [int(word) for word in _words_of_names(citation) if word.isdecimal() and len(word) < 100]


def _words_of_names(citation: Citation) -> list[str]:
    names = [atom.predicate for atom in atoms(citation.formula)]
    names += [value for value in constants(citation.formula) if isinstance(value, str)]
    return [word for name in names for word in split_name(name)]
