"""The text must assert what the formula does, and not merely ask it, suppose it or offer it as a choice."""

from collections.abc import Iterator

from ankyra.inquiry.checks import Firm
from ankyra.inquiry.citation import Citation, Link
from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.passages import Passage, overlap


def questions(citation: Citation) -> Iterator[str]:
    document = citation.document
    for sentence in document.sentences_at(citation.span):
        if any(overlap(sentence, passage.span) for passage in citation.passages):
            quote = document.sentences[sentence]
            rest = document.text[max(quote.start, citation.words[citation.span.start].start) : quote.end]
            if document.asks(sentence) or "? " in rest.replace('"', " ").replace("”", " ").replace("»", " "):
                yield Firm(f"{citation.show(sentence)} asks a question, and a question is no evidence")


def orders(citation: Citation) -> Iterator[str]:
    for sentence in citation.document.sentences_at(citation.span):
        if citation.document.matches("order", sentence):
            yield Firm(f"{citation.show(sentence)} gives the reader an order, and an order is no evidence")
        elif (verb := citation.document.last_word_of("dictation", sentence)) is not None:
            claimed = [link for link in citation.links if link.claim.role != "condition"]
            dictated = (link for link in claimed if max(link.anchors, default=verb + 1) > verb)
            if not claimed or any(verb not in link.matches for link in dictated):
                yield Firm(
                    f"with {citation.show(verb)}, the text orders that this be said, and does not assert it; "
                    "formalise the duty as such, or set the sentence aside"
                )


def foreign_conditionals(citation: Citation) -> Iterator[str]:
    if not citation.document.has_cues and citation.links and all(link.claim.outright for link in citation.links):
        for passage in citation.passages:
            if citation.document.matches("foreign_if", passage.span):
                yield f"{citation.show(passage.span)} is conditional, so it states no fact; write a rule with `=>`"


def hedges(citation: Citation) -> Iterator[str]:
    for place in citation.find({"hedge"}, range(citation.scope.start, citation.span.stop)):
        contrasts = citation.find({"but"}, range(place, citation.scope.stop))
        reach = range(citation.clause(place).start, min([citation.passage(place).span.stop, *contrasts]))
        kept = place in citation.matched or citation.names_cue("hedge")
        if not kept and any(link.claim.outright and _may_stand_in(citation, link, reach) for link in citation.links):
            yield (
                f"with {citation.show(place)}, the text does not assert this; "
                "formalise what is said or believed as such, or set the sentence aside"
            )


def conditionals(citation: Citation) -> Iterator[str]:
    for passage in citation.passages:
        if not (cues := passage.find(CONDITIONALS)):
            continue
        sentence = citation.show(passage.span)
        for link in citation.links:
            beside_a_rule = citation.is_rule and len(citation.passages) > 1 and not link.anchors
            if link.claim.outright and not beside_a_rule and _may_stand_in(citation, link, passage.span):
                objection = f"{sentence} is conditional, so it does not state {link} as a fact; write a rule with `=>`"
                # The facts of "Ann, who pays if she can, is a tenant" stand outside its conditional.
                is_plain = passage.condition is not None and not passage.find(
                    {"when", "opening_if", "relative", "that"}
                )
                yield Firm(objection) if is_plain and not citation.is_rule and not link.negative else objection
        supposes = citation.is_rule or any(link.negative for link in citation.links) or passage.find({"except"})
        if not supposes and len(citation.passages) == 1:
            yield f"{sentence} is conditional, and the formula has no condition; write a rule with `=>`"
        if not _quotes_both_sides(citation, passage, cues[0]):
            yield f"the quote leaves out part of the conditional {sentence}; quote its whole condition and conclusion"
        if citation.with_role("equivalent") and not passage.find({"iff", "only_if", "otherwise", "may_deny", "except"}):
            yield f"{sentence} runs one way only; write `=>`, not `<=>`"


def direction(citation: Citation) -> Iterator[str]:
    """A rule must not run from its sentence's conclusion to its condition."""
    conditions, conclusions = citation.with_role("condition"), citation.with_role("conclusion")
    if len(citation.passages) > 1 or not conditions or not conclusions:
        return
    passage = citation.passages[0]
    given, then = passage.condition, passage.conclusion
    if passage.find({"only_if"}):
        if not any(link.negative for link in conclusions):
            given, then = then, given
    elif passage.find({"only"}, passage.span[:1]) and not any(link.negative for link in conclusions):
        # "Only members may vote" concludes membership.
        given, then = passage.span[2:], passage.span[:2]
    elif not passage.find(CONDITIONALS | DENIALS | {"may_deny"}) and (copulas := passage.find({"copula"})):
        subject = range(passage.span.start, copulas[0])
        if passage.find({"all"}, subject[:1]) or (len(passage.span) == 3 and citation.aligned):
            given, then = subject, range(copulas[0], passage.span.stop)
    if given is None and then is None:
        given, then = _subject_and_rest(citation, passage, conclusions)
    if given is None or then is None or passage.find({"except"}):
        return

    def only_in(links: list[Link], one: range, other: range) -> bool:
        return any(link.stands_in(one) and not link.stands_in(other) for link in links)

    concluded = [link for link in conclusions if set(link.matches).isdisjoint(given)]
    if only_in(conclusions, given, then) and only_in(conditions, then, given) and not only_in(concluded, then, given):
        yield f"the rule runs backwards: in {citation.show(passage.span)}, the condition is {citation.show(given)}"


def _subject_and_rest(
    citation: Citation, passage: Passage, conclusions: list[Link]
) -> tuple[range | None, range | None]:
    """In "All kids love animals" or "No cats bark", a rule that concludes the subject's words has it backwards."""
    first, places = citation.words[passage.span.start], [place for link in conclusions for place in link.anchors]
    is_general = first.cues & {"all", "none", "anything"} or first.text == "no"
    is_plural = first.content and first.text.endswith("s") and not citation.document.is_name(passage.span.start)
    is_plural = is_plural and all(place in passage.span[:1] for place in places)
    if not places or not (is_general or is_plural) or passage.find(CONDITIONALS | {"only"}):
        return None, None
    if any(link.negative for link in conclusions) or citation.spare(range(passage.span.start, min(places)))[1:]:
        return None, None  # "No cats are dogs" may be said either way round.
    return range(passage.span.start, max(places) + 1), range(max(places) + 1, passage.span.stop)


def alternatives(citation: Citation) -> Iterator[str]:
    if citation.names_cue("or") or any(claim.optional or claim.role == "equivalent" for claim in citation.claims):
        return
    for place in citation.find({"or"}):
        passage = citation.passage(place)
        reach = _reach_of_or(citation, passage, place)
        denied = _denies_each(citation, passage, place, reach)
        asserted = [link for link in citation.links if link.claim.asserted and not (denied and link.negative)]
        if citation.is_rule:
            # "If not A then B" is a fair way to write "A or B".
            if any(link.negative for link in citation.with_role("condition")) and not passage.find(DENIALS):
                continue
            if _offers_conditions(citation, passage, place):
                continue
        if any(
            _may_stand_in(citation, link, reach) and not _is_beside_names(citation, link, place) for link in asserted
        ):
            yield f"{citation.show(reach)} offers alternatives and asserts none of them; join them with `|`"


def _is_beside_names(citation: Citation, link: Link, place: int) -> bool:
    """Whether the claim is one such as `town(elm)`, from "Elm is a town in Kent or Essex"."""
    words, passage = citation.words, citation.passage(place)
    names = range(place + 1, passage.span.stop)
    if not (names and words[place - 1].capital and all(words[other].capital for other in names)):
        return False
    prepositions = passage.find({"place"}, range(passage.span.start, place))
    own = [*link.anchors, *(other for places in link.constants.values() for other in places)]
    is_found = bool(link.anchors) and all(link.constants.values()) and not passage.find({"either"})
    return is_found and bool(prepositions) and max(own) < prepositions[-1] and passage.find({"or"}) == [place]


def _may_stand_in(citation: Citation, link: Link, span: range) -> bool:
    return link.stands_in(span) if link.anchors else bool(overlap(citation.span, span))


def _quotes_both_sides(citation: Citation, passage: Passage, cue: int) -> bool:
    def content(span: range) -> list[int]:
        return [place for place in span if citation.words[place].content]

    if passage.condition is None or passage.conclusion is None:
        return all(place in citation.span for place in content(passage.clause(cue))) and (
            len(passage.clause_starts) == 1
            or bool(set(overlap(citation.span, passage.span)) - set(passage.clause(cue)))
        )
    quoted = [place in citation.span for place in content(passage.condition)]
    enough = any(quoted) if passage.find({"or"}) else all(quoted)
    return enough and bool(overlap(citation.span, passage.conclusion))


def _reach_of_or(citation: Citation, passage: Passage, place: int) -> range:
    """The words that may be among the alternatives: up to a "but", or an "and" after a comma."""
    walls = [
        wall
        for wall in passage.find({"and", "but", "then"})
        if "," in citation.words[wall].gap or "and" not in citation.words[wall].cues
    ]
    start = max([passage.span.start, *(wall for wall in walls if wall < place)])
    if "either" in citation.words[place].cues:
        return range(start, passage.span.stop)
    return range(start, min([passage.span.stop, *(wall for wall in walls if wall > place)]))


def _denies_each(citation: Citation, passage: Passage, place: int, reach: range) -> bool:
    """True of "has no cats or dogs", but not of "is not big or Ann is red"."""
    if passage.find({"untrue"}):
        return True
    rest = range(place + 1, passage.clause(place).stop)
    subject = len(rest) > 1 and (citation.words[rest.start].capital or "pronoun" in citation.words[rest.start].cues)
    own_statement = subject or passage.find(DENIALS | {"copula"}, rest)
    return bool(passage.find(DENIALS, range(reach.start, min(passage.find({"or"}, reach))))) and not own_statement


def _offers_conditions(citation: Citation, passage: Passage, place: int) -> bool:
    """Whether the "or" joins conditions, each of which makes a fair rule on its own."""
    if passage.condition is not None and passage.conclusion is not None:
        listed = "any_of" in citation.words[place].cues
        return listed or place not in passage.conclusion
    beside = sorted(citation.anchors, key=lambda anchor: abs(anchor - place))[:1]
    if citation.aligned and beside:
        concluded = any(link.stands_in(range(place - 1, place + 2)) for link in citation.with_role("conclusion"))
        return not concluded and any(beside[0] in link.anchors for link in citation.with_role("condition"))
    return place - passage.span.start < passage.span.stop - place - 1
