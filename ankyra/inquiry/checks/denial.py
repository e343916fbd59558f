"""A formula keeps its sentence's denials and exceptions, and adds none."""

from collections.abc import Iterator

from ankyra.inquiry.citation import Citation, Link
from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.passages import overlap
from ankyra.inquiry.words import opposite
from ankyra.logic.syntax import And, Atom, Compare, Formula, Not
from ankyra.logic.universals import is_order
from ankyra.logic.walk import constants, subtrees


def governing_denials(citation: Citation) -> list[int]:
    """The places of the denials that bear on what the formula says."""
    found = []
    for place in citation.find(DENIALS):
        reach = _reach(citation, place)
        if _is_in_a_name(citation, place):
            continue
        if citation.aligned:
            compares = any(isinstance(claim.atom, Compare) for claim in citation.claims) and place in citation.span
            governs = compares or any(anchor in reach for anchor in citation.anchors)
        else:
            governs = bool(overlap(reach, citation.span))
        if governs:
            found.append(place)
    return found


def kept_denials(citation: Citation) -> Iterator[int]:
    """Those that govern it, those inside its names, and those before a word that it uses twice and once denies."""
    yield from governing_denials(citation)
    denied = {
        place for link in citation.links if link.negative or link.claim.role == "equivalent" for place in link.matches
    }
    for place in citation.find(DENIALS, citation.span):
        if _is_in_a_name(citation, place) or not denied.isdisjoint(range(place, citation.clause(place).stop)):
            yield place


def _is_in_a_name(citation: Citation, place: int) -> bool:
    return "relative" in citation.words[place].cues and any(
        "inner_denial" in link.name.cues and not set(link.matches).isdisjoint(citation.clause(place))
        for link in citation.links
    )


def dropped_denials(citation: Citation) -> Iterator[str]:
    denying = [link for link in citation.links if _may_deny(link)]
    unplaced = set()
    for place in governing_denials(citation):
        if citation.words[place].cues & {"except"} and not denying:
            yield (
                f"the formula drops the exception {citation.show(citation.clause(place))}; "
                "keep it as a condition, with `not` or `unless`"
            )
        if _is_loose(citation, place):
            kept = bool(denying)
        elif targets := _targets(citation, place):
            kept = any(link in denying for link in targets)
        else:
            unplaced.add(citation.clause(place))
            roles = _roles_at(citation, place)
            kept = any(link.claim.role in roles for link in denying)
            kept = kept and len(denying) >= min(len(unplaced), len(citation.links))
        if not kept:
            yield (
                f"the formula drops or moves the denial {citation.show(place)} of "
                f"{citation.show(citation.passage(place).span)}; put `not` before what is denied, "
                "or quote only a clause that the denial does not touch"
            )


def half_denied(citation: Citation) -> Iterator[str]:
    """With "neither A nor B", both are denied."""
    joined = [place for place in citation.find({"and"}, citation.span) if "not" in citation.words[place].cues]
    if len(joined) < 2:
        return
    for part in subtrees(citation.formula):
        if isinstance(part, And) and len(part.parts) == 2 and sum(map(_is_denial, part.parts)) == 1:
            denials = sum(claim.negated or _is_denial(claim.atom) for claim in citation.claims)
            if denials < len(citation.find(DENIALS, citation.span)) and all(map(_is_literal, part.parts)):
                yield f"the formula drops a denial: {citation.show(citation.passage(joined[0]).span)} denies both"


def _is_denial(formula: Formula) -> bool:
    return isinstance(formula, Not) or (isinstance(formula, Compare) and formula.operator == "!=")


def _is_literal(formula: Formula) -> bool:
    return isinstance(formula.body if isinstance(formula, Not) else formula, Atom | Compare)


def added_denials(citation: Citation) -> Iterator[str]:
    if not citation.document.has_cues:
        return
    if citation.names_cue("inner_denial") and not citation.find(DENIALS | {"may_deny"}):
        yield f"a name in the formula denies something, and {citation.show(citation.passages[0].span)} does not"
    denials = governing_denials(citation)
    # "No cats are dogs", "only members vote" and "either A or B" can each be denied at several places.
    if citation.find({"or", "otherwise", "only_if", "iff"}) or any(
        _is_loose(citation, place) and "except" not in citation.words[place].cues for place in denials
    ):
        return
    hints = citation.find({"may_deny"})
    for link in citation.links:
        if not link.negative or isinstance(link.claim.atom, Compare):
            continue
        if link.anchors:
            first = citation.passage(link.anchors[0]).span.start
            covering = [place for place in denials if _may_cover(citation, place, link)]
            founded = bool(covering) or any(first <= hint and hint not in link.anchors for hint in hints)
        else:
            prefixed = [place for place in overlap(citation.span, citation.scope) if _is_negative_word(citation, place)]
            founded = any(link.claim.role in _roles_at(citation, place) for place in [*denials, *hints, *prefixed])
        if not founded:
            yield (
                f"the formula and {citation.show(citation.passages[0].span)} disagree on whether {link} is denied; "
                "keep the sentence's own words, and write `not` just where it denies"
            )


def _may_deny(link: Link) -> bool:
    """Also by a name such as `lacks_permit` or `uninsured`, by a count of 0, or by an upper bound for a lower one."""
    atom = link.claim.atom
    named = "may_deny" in link.name.cues or (not link.anchors and any(map(opposite, link.name.words)))
    valued = any(value in (0, "none", "false", "no") for value in constants(atom))
    return link.negative or valued or (named and not link.claim.negated) or _is_order(link)


def _is_order(link: Link) -> bool:
    return is_order(link.claim.atom)


def _is_negative_word(citation: Citation, place: int) -> bool:
    text = citation.words[place].text
    return opposite(text) is not None or text.endswith("less")


def _is_loose(citation: Citation, place: int) -> bool:
    word = citation.words[place]
    opens = not any(citation.words[other].content for other in range(citation.clause(place).start, place))
    return bool(word.cues & {"none", "untrue", "except"}) or (word.text == "no" and opens)


def _reach(citation: Citation, place: int) -> range:
    passage, clause, word = citation.passage(place), citation.clause(place), citation.words[place]
    if word.cues & {"untrue", "except"}:
        return passage.span
    # "Nobody has shown that ..." and "No student, teacher or parent ..." go on past their clause.
    following = citation.words[clause.stop].cues if clause.stop < passage.span.stop else frozenset()
    bare = not any(citation.words[other].content for other in range(place, clause.stop))
    continues = "that" in following or (bare and "relative" in following)
    if continues or (_is_loose(citation, place) and "and" not in word.cues):
        stop = min([passage.span.stop, *passage.find({"but", "then"}, range(place + 1, passage.span.stop))])
        return range(clause.start, stop)
    return clause


def _targets(citation: Citation, place: int) -> list[Link]:
    """The claims named after the first word past the denial that any claim is named after."""
    following = [anchor for anchor in citation.anchors if place < anchor < citation.clause(place).stop]
    if not following or (citation.spare(range(place, min(following))) and not citation.aligned):
        return []
    if any(map(_is_order, citation.links)) and citation.find({"above", "below"}, citation.clause(place)):
        return []
    return [link for link in citation.links if min(following) in link.anchors]


def _may_cover(citation: Citation, denial: int, link: Link) -> bool:
    passage = citation.passage(denial)
    if "except" in citation.words[denial].cues:
        return link.claim.role != "conclusion" or link.stands_in(range(denial, passage.span.stop))
    if link.stands_in(citation.clause(denial)):
        return link.claim.optional or link in (_targets(citation, denial) or [link]) or not citation.is_rule
    # "Not A and B" may deny the two together.
    reach = range(denial, passage.span.stop) if link.claim.optional else _reach(citation, denial)
    return link.stands_in(reach)


def _roles_at(citation: Citation, place: int) -> tuple[str, ...]:
    """The roles that a claim may have if it comes from this place."""
    passage = citation.passage(place)
    if passage.condition is not None and passage.conclusion is not None and not passage.find({"only_if"}):
        if place in passage.condition:
            return "condition", "fact", "equivalent"
        if not passage.find({"relative"}, passage.conclusion):
            return "conclusion", "fact", "equivalent"
    # In "Penguins do not fly", the denial follows the subject and belongs to what is said of it.
    plain = not passage.find(CONDITIONALS | {"relative", "that", "or"}) and len(passage.clause_starts) == 1
    if plain and citation.words[place].cues == {"not"} and citation.spare(range(passage.span.start, place)):
        return "conclusion", "fact", "equivalent"
    return "condition", "conclusion", "fact", "equivalent"
