"""A formula speaks of what its quote speaks of, and of nothing more."""

from collections.abc import Iterator

from ankyra.inquiry.checks import Firm
from ankyra.inquiry.checks.quantities import quantities, unstated_quantities
from ankyra.inquiry.citation import Citation, Link, read_name
from ankyra.inquiry.passages import overlap
from ankyra.inquiry.words import is_latin, split_name
from ankyra.logic.problem import MeaningCheck
from ankyra.logic.syntax import Atom


def meaning_check(citation: Citation) -> MeaningCheck:
    """The check is by words only if every word of every name, and every number, was found."""
    found = all(all(link.constants.values()) and link.complete for link in citation.links)
    stated = not unstated_quantities(citation)
    return "words" if citation.aligned and found and stated and citation.document.has_cues else "unchecked"


def unrelated_quote(citation: Citation) -> Iterator[str]:
    if any(place in citation.span for place in citation.matched) or (citation.amounts and quantities(citation.formula)):
        return
    words = [word for link in citation.links for word in link.name.words]
    elsewhere = [word for word in words if citation.document.mentions(word)]
    # Where the predicates are a translation, a name is all that can be compared, and a pronoun may stand for it.
    translated = not any(map(citation.same_script, words))
    if not (translated and (citation.matched or citation.find({"pronoun"}))):
        names = (word for link in citation.links for name in link.constants for word in read_name(name).words)
        elsewhere += [word for word in names if len(word) > 1 and citation.document.has_name(word)]
    if elsewhere:
        yield Firm(
            f'the quote is unrelated: it has none of the formula\'s words, though "{elsewhere[0]}" occurs elsewhere'
        )


def borrowed_words(citation: Citation) -> Iterator[str]:
    """A claim in words that the text uses, but not here, rests on some other sentence or on none."""
    for link in citation.links:
        if not link.claim.asserted or not link.name.words or not _needs_words(citation, link):
            continue
        if link.adrift and all(map(citation.document.mentions, link.name.words)):
            if any(map(citation.document.find, link.name.words)):
                yield f"the quote does not state {link}: its words occur elsewhere, but not in this sentence"
            else:
                yield Firm(f"the quote does not state {link}: its words are the question's; use those of the text")
        elif link.anchors and not link.stands_in(citation.span) and citation.spare(citation.span):
            yield f"the words for {link} stand outside the quote; quote them too"


def other_question(citation: Citation) -> Iterator[str]:
    """A query in words that the question does not use, while the question has words left over, asks something else."""
    spare = citation.spare(citation.span)
    for link in citation.links:
        if link.adrift and spare and citation.same_script(link.name.words[0]) and _needs_words(citation, link):
            yield f"the question has no word of {link}, and the query has none for {citation.show(spare[-1])}"


def extra_claims(citation: Citation) -> Iterator[str]:
    """Each claim needs a word of the quote for itself."""
    adrift = {
        link.name: link
        for link in citation.links
        if link.adrift and link.claim.asserted and _needs_words(citation, link)
    }
    spare = citation.spare(overlap(citation.span, citation.scope))
    if len(adrift) > len(spare):
        yield f"the quote has no words left for {[*adrift.values()][-1]}; propose each claim with its own quote"
    if not citation.aligned and len(citation.document.sentences_at(citation.span)) > len(citation.links) + 1:
        yield "the quote holds more sentences than the formula can cover; quote only the one that states it"


def wrong_individual(citation: Citation) -> Iterator[str]:
    for link in citation.links:
        atom = link.claim.atom
        if not isinstance(atom, Atom) or not link.anchors or not link.constants:
            continue
        if (rival := _rival(citation, link)) is not None:
            yield f"the quote says this of {citation.show(rival)}, so it does not state {link}"
        if len(atom.arguments) == len(link.constants) == 2 and all(
            _is_reversed(citation, link, a) for a in link.anchors
        ):
            yield f"{link} has its arguments in the opposite order to the quote; put the subject first"


def _needs_words(citation: Citation, link: Link) -> bool:
    """A number can carry `age(ann, 30)`, and the "in" of "Paris is in France" can carry `located(paris, france)`."""
    atom = link.claim.atom
    if quantities(atom):
        # Unless the number is that of something else, as in "The fee is 50" for `fine(50)`.
        subjects = (place - 1 for place in citation.find({"copula"}, citation.span) if place)
        return any(citation.spare(range(place, place + 1)) and not citation.words[place].capital for place in subjects)
    if not isinstance(atom, Atom) or len(atom.arguments) < 2:
        return True
    is_locating = "locating" in link.name.cues and len(link.name.words) == 1
    if is_locating and all(link.constants.values()) and citation.find({"place", "locating"}, citation.span):
        return False
    subject, *_, last = (link.constants.get(value, []) if isinstance(value, str) else [] for value in atom.arguments)
    for place in last:
        before = [other for other in range(citation.clause(place).start, place) if other not in last][-4:]
        for other in reversed(before):
            if citation.words[other].content:
                break
            if "relation" in citation.words[other].cues:
                # After a verb of its own, as in "Ann lives in Paris", it carries nothing else.
                describes = other - 1 in (subject if isinstance(atom.arguments[0], str) else citation.matched)
                return citation.words[other - 1].content and not describes
    return True


def _rival(citation: Citation, link: Link) -> int | None:
    """Someone else, who stands where the claim's own individual should."""
    document, clause = citation.document, citation.clause(link.anchors[0])
    if citation.find({"pronoun", "relative"}, clause) or not all(anchor in clause for anchor in link.anchors):
        return None
    for name, places in link.constants.items():
        if any(place in clause for place in places):
            continue
        # In "Ann and Bob are kind", Ann's clause says nothing else of her.
        if places and (
            len(link.constants) > 1 or not all(citation.find({"copula"}, citation.clause(p)) for p in places)
        ):
            continue
        # A label such as `x` or `p1` may stand for anyone.
        invented = len(name) > 2 and name.isalpha() and citation.same_script(name) and len(link.constants) == 1
        known = places or any(len(word) > 1 and document.has_name(word) for word in read_name(name).words)
        if not (known or invented):
            continue
        subject_only = len(link.constants) == 1
        for place in citation.spare(range(clause.start, link.anchors[0] if subject_only else clause.stop)):
            word, is_last = citation.words[place], place + 1 == clause.stop
            if (
                place == clause.start
                and word.text.endswith("ed")
                and len(word.text) > 5
                and not document.is_name(place)
            ):
                continue  # "Located in Paris, ..."
            before_verb = is_last or place + 1 in link.anchors or not citation.words[place + 1].content
            definite = place > clause.start and "the" in citation.words[place - 1].cues
            # Unless the text uses the constant, it may shorten a longer name: `nyc`, `walterbrown`.
            whole_name = place == clause.start and word.text not in name.casefold()
            if before_verb and (word.capital or definite if known else word.capital and whole_name):
                return place
    return None


def _is_reversed(citation: Citation, link: Link, verb: int) -> bool:
    """Whether the words are plainly "B verb A" for `verb(a, b)`. Only English word order tells."""
    clause = citation.clause(verb)
    first, second = ([place for place in places if place in clause] for places in link.constants.values())
    if not (first and second and max(second) < verb < min(first) and is_latin(citation.words[verb].text)):
        return False
    between = (citation.words[place] for place in range(max(second) + 1, min(first)) if place != verb)
    is_passive = isinstance(link.claim.atom, Atom) and split_name(link.claim.atom.predicate)[-1] == "by"
    return (
        len(link.name.words) == 1
        and not is_passive
        and all(word.cues & {"the", "not"} or word.text in ("does", "do", "did") for word in between)
    )
