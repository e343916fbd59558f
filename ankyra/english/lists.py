"""Lists of noun phrases, where a word on one item may reach over the others: "no cats or dogs"."""

from ankyra.english.errors import Refusal
from ankyra.english.phrases import Joined, Nominal, NounPhrase, Quantified, Thing

_UNCLEAR = "a word or phrase in a list may belong to one item or to all; repeat it, or use two sentences"


def spelled_out(phrase: Joined, is_subject: bool) -> Joined:
    """The list with its first determiner on every item, where English means that."""
    first, *rest = phrase.items
    last = rest[-1]
    bare = [nominal for item in rest if (nominal := _bare_nominal(item))]
    if is_subject and _is_qualified(last) and not _is_qualified(first):
        raise Refusal(_UNCLEAR)
    if not bare:
        return phrase
    if isinstance(first, Thing):
        # "Red and white wine"
        if first.words[-1].forms.adjective and not first.words[-1].capital and bare[-1].modifiers:
            raise Refusal(_UNCLEAR)
        modified_plural = len(first.words) > 1 and not first.words[-1].forms.singular and bare[-1].plural
        if (is_subject and (first.article or isinstance(last, Quantified))) or (
            modified_plural and not bare[-1].modifiers
        ):
            raise Refusal(_UNCLEAR)
        return phrase
    if isinstance(first, Quantified) and (first.count or (phrase.exclusive and first.determiner != "a")):
        raise Refusal(_UNCLEAR)
    if not isinstance(first, Quantified) or first.determiner in ("a", "some") or phrase.marked:
        return phrase
    determiner = first.determiner
    is_union = phrase.conjunction == "or" if determiner == "no" else is_subject and determiner != "any"
    if not is_union or len(bare) < len(rest) or (first.nominal.modifiers and not bare[-1].modifiers):
        raise Refusal(_UNCLEAR)
    return Joined("and", (first, *(Quantified(determiner, nominal) for nominal in bare)))


def _bare_nominal(item: NounPhrase) -> Nominal | None:
    if isinstance(item, Quantified) and not item.determiner:
        return item.nominal
    if isinstance(item, Thing) and not (item.article or item.owner or item.words[-1].capital):
        last = item.words[-1]
        is_plural = not last.forms.singular or (not last.forms.known and bool(last.forms.third_person_of))
        return Nominal(item.words[:-1], last, is_plural)
    return None


def _is_qualified(item: NounPhrase) -> bool:
    if isinstance(item, Quantified):
        return bool(item.nominal.link or item.nominal.restriction)
    return isinstance(item, Thing) and item.owner is not None
