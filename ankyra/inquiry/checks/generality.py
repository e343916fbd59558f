"""A rule covers no more cases than its sentence does."""

from collections import Counter
from collections.abc import Iterator

from ankyra.inquiry.citation import Citation
from ankyra.inquiry.claims import universal_variables, unrestricted_variables
from ankyra.inquiry.cues import CONDITIONALS
from ankyra.inquiry.passages import Passage
from ankyra.logic.syntax import Atom, Variable
from ankyra.logic.walk import subtrees

_LONGEST_PLAIN_SUBJECT = 4
_LONGEST_ONE_TOPIC = 20  # sentences


def individual_made_everyone(citation: Citation) -> Iterator[str]:
    variables = universal_variables(citation.formula)
    if not variables:
        return
    uses = Counter(part for part in subtrees(citation.formula) if isinstance(part, Variable))
    idle = any(uses[variable] == 1 for variable in variables)
    # A constant that matched no word may be the translation of a name.
    translations = {name for link in citation.links for name, places in link.constants.items() if not places}
    letters = {variable.name.lstrip("?").casefold() for variable in variables}
    for passage in citation.passages:
        dropped = [
            place
            for place in citation.spare(passage.span)
            if citation.words[place].text not in letters
            and _is_individual(citation, passage, place)
            and (_is_subject(citation, place) or (idle and place in citation.span))
        ]
        if len({citation.words[place].text for place in dropped}) > len(translations):
            yield _keep_the_name(citation, dropped[0])
    for link in citation.links:
        atom = link.claim.atom
        if isinstance(atom, Atom) and len(atom.arguments) == 1 and atom.arguments[0] in variables and link.anchors:
            subjects = [_subject_of(citation, anchor) for anchor in link.anchors]
            if subjects[0] is not None and None not in subjects:
                yield _keep_the_name(citation, subjects[0])


def some_made_all(citation: Citation) -> Iterator[str]:
    if not universal_variables(citation.formula) or not citation.document.has_cues:
        return
    if not any(link.claim.asserted for link in citation.links):
        return
    general = citation.find({"all", "none", "anything", "not"})
    if not general and unrestricted_variables(citation.formula, citation.claims):
        yield "the formula speaks of everything, and the quote does not; name the individual, or add the condition"
    for passage in citation.passages:
        if passage.find({"some"}, passage.span[:1]) and not citation.names_cue("some"):
            yield f"{citation.show(passage.span)} is about some, not all; use `exists`, or set the sentence aside"


def dropped_conditions(citation: Citation) -> Iterator[str]:
    if not citation.document.has_cues:
        return  # In another language, "all" or "if" would look like a condition.
    conditions = citation.with_role("condition")
    if len(citation.passages) > 1 or not conditions or not citation.with_role("conclusion"):
        return
    passage = citation.passages[0]
    if passage.find({"only_if", "iff"}) or passage.find({"only"}, passage.span[:1]) or citation.names_cue("when"):
        return
    zone = passage.condition or _subject(citation, passage)
    if zone is None or passage.find({"or"}, range(passage.span.start, zone.stop)):
        return
    clauses = [clause for clause in passage.clauses(zone) if any(citation.words[place].content for place in clause)]
    if any(link.adrift for link in conditions):
        room = sum(max(1, len(getattr(link.claim.atom, "arguments", ()))) for link in conditions)
        joined = len(passage.find({"and"}, zone)) + 1
        if passage.condition and min(joined, len(clauses)) > room and not citation.names_cue("and"):
            yield f"the rule has fewer conditions than {citation.show(zone)}; keep each of them"
        return
    for clause in clauses:
        spare = [place for place in citation.spare(clause) if not _is_topic(citation, place)]
        # The noun that a clause hangs on may go unsaid: "a patient who is allergic".
        head = clause.stop < zone.stop and citation.words[clause.stop].cues & {"relative", "that"}
        used = any(place in citation.anchors for place in clause) or _holds_number(citation, clause)
        # A long name may run through several clauses.
        used = used or any(link.name.words[1:] and not set(link.matches).isdisjoint(clause) for link in conditions)
        # The "Ann is" of "Ann is neither tall nor rich" is no condition of its own.
        used = used or (not spare and clause.stop < zone.stop and "not" in citation.words[clause.stop].cues)
        if not used and (spare or passage.find({"copula"}, clause)) and not (head and len(spare) <= 1):
            yield f"the rule drops the condition {citation.show(clause)}; keep it"
        elif not passage.condition and len(clause) <= _LONGEST_PLAIN_SUBJECT and clause.start == zone.start:
            for place in spare:
                if place + 1 in citation.anchors and place + 1 in clause and not _holds_number(citation, clause):
                    yield f"the rule drops the condition {citation.show(place)}; keep it"


def _is_topic(citation: Citation, place: int) -> bool:
    """A plural noun that most of the text is about, such as "cars" in a text on cars, restricts nothing."""
    document, word = citation.document, citation.words[place].text
    if not word.endswith("s") or len(document.sentences) > _LONGEST_ONE_TOPIC:
        return False
    mentions = {
        sentence for other in document.find(word) for sentence in document.sentences_at(range(other, other + 1))
    }
    return len(mentions) > max(2, len(document.sentences) / 2)


def _subject(citation: Citation, passage: Passage) -> range | None:
    """In "All big dogs are loud", the words before the verb, if the rule's conditions stand there."""
    if not citation.aligned or passage.find(CONDITIONALS):
        return None
    concluded = [anchor for link in citation.with_role("conclusion") for anchor in link.anchors]
    if not concluded:
        return None
    subject = range(passage.span.start, min(concluded))
    if not any(link.stands_in(subject) for link in citation.with_role("condition")):
        return None
    # The words just before the conclusion's own are its verb.
    last = max(anchor for anchor in citation.anchors if anchor in subject)
    joints = passage.find({"and", "relative"}, range(last, subject.stop))
    verbs = passage.find({"copula"}, range(last, subject.stop))
    if joints and not (verbs and verbs[0] < joints[0]):
        return subject
    return range(subject.start, last + 1)


def _holds_number(citation: Citation, clause: range) -> bool:
    return any(amount.span.start in clause for amount in citation.amounts)


def _is_individual(citation: Citation, passage: Passage, place: int) -> bool:
    word = citation.words[place]
    if word.cues:
        return False
    following = citation.words[place + 1] if place + 1 in passage.span else word
    if citation.document.is_name(place):
        # In "Yale students are ...", the name only narrows a plural.
        after = citation.words[place + 2].cues if place + 2 in passage.span else frozenset()
        return not (
            following.content
            and following.text.endswith("s")
            and after & {"copula", "relative"}
            and "singular" not in after
            and not following.capital
        )
    if place > passage.span.start and "the" in citation.words[place - 1].cues:
        return citation.is_individual(place) or word.text in citation.document.described
    if word.capital and citation.is_individual(place):
        return True
    # With no article, the subject of a singular verb is a name.
    verb = following
    inflected = verb.text.endswith("s") and any(place + 1 in link.anchors for link in citation.with_role("conclusion"))
    return _is_subject(citation, place) and ("singular" in verb.cues or (inflected and not word.text.endswith("s")))


def _is_subject(citation: Citation, place: int) -> bool:
    before = [citation.words[other] for other in range(citation.clause(place).start, place)]
    modifies = place + 1 in citation.anchors and citation.aligned and citation.find({"all"})
    listed = not before and place > citation.passage(place).span.start and citation.words[place - 1].capital
    return not (modifies or listed) and all(word.cues & (CONDITIONALS | {"then", "and", "the"}) for word in before)


def _subject_of(citation: Citation, anchor: int) -> int | None:
    """The name in "Harry is (not) (a) ...", just before this word."""
    clause = citation.clause(anchor)
    place = anchor - 1
    while place >= clause.start and citation.words[place].cues & {"copula", "not", "a"}:
        place -= 1
    if place < clause.start or not citation.find({"copula"}, range(place, anchor)) or place in citation.anchors:
        return None
    named = citation.document.is_name(place) and len(citation.words[place].text) > 1
    return place if named and _is_subject(citation, place) else None


def _keep_the_name(citation: Citation, place: int) -> str:
    return f"the sentence is about {citation.show(place)}, not about everyone; write that name in place of the variable"
