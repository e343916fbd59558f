"""Reads a Datalog text straight into rows and rules, by putting each statement's words into its frame's template.

It reports nothing: a text with a fault, or in which one statement bears on how another is read, is left to the parser.
"""

import re
from fractions import Fraction
from typing import Any

from ankyra.logic import tokens
from ankyra.logic.conditions import Relation, Row, relation_of
from ankyra.logic.datalog_frames import NAME, NUMBER, STRING, NotPlain, templates_of
from ankyra.logic.program import Contents
from ankyra.logic.rules import Rule
from ankyra.logic.shapes import ShapedRule
from ankyra.logic.values import exact

# The text up to a comment, and then that comment. From a string or a block that is never closed, all stays.
_UNCOMMENTED = re.compile(
    rf'((?:[^"%]++|{tokens.STRING})*+(?:(?:"|%\*(?!(?s:.*?)\*%))(?s:.*))?)(?:%\*(?s:.*?)\*%|%[^\r\n]*+)?'
)
# Each word starts with one character of a class, which `re` finds quickly. A minus sign is part of a number only where
# nothing can be subtracted. A few digits after a slash stay in the frame, since in `#show p/2` they are no constant.
_WORD = re.compile(
    r"""([a-z0-9"-](?:
        (?<=[a-z]) (?<![\w#].) (?!(?<=n)ot\b) \w*+ (?!')
      | (?: (?<=\d) (?<![\w#].) (?!(?<=/.)\d{0,2}\b) | (?:(?<=[(,=<>]-)|(?<=[(,=<>]\ -)) \d )
        (?!(?<=0)\d) \d{0,40}+ (?:\.\d{1,40}+)?+ (?![\w'])
      | (?<=") [^"\\\r\n\ud800-\udfff]*+"
    ))""",
    re.ASCII | re.VERBOSE,
)
_FULL_STOP = re.compile(r"\.(?<!\.\.)(?!\.)")


def skim(text: str) -> Contents | None:
    """The facts and rules that parsing would give, but for the names of the rules' variables."""
    if "#const" in text:
        return None
    text = tokens.normalized(text)
    try:
        return _contents(*_frames_and_words(" ".join(_UNCOMMENTED.findall(text)) if "%" in text else text))
    except NotPlain:
        return None


def _frames_and_words(text: str) -> tuple[list[str], tuple[Any, ...]]:
    pieces = _WORD.split(text)
    if not (text.isascii() or all(map(str.isascii, pieces[::2]))):
        raise NotPlain
    words: list[Any] = pieces[1::2]
    marks, strings = [NAME] * len(words), set()
    for at, word in enumerate(words):
        if word < "a":
            if word[0] == '"':
                marks[at], words[at] = STRING, word[1:-1]
                strings.add(words[at])
            else:
                marks[at], words[at] = NUMBER, exact(Fraction(word)) if "." in word else int(word)
    # The parser keeps `a` and `"a"` apart.
    if strings and not strings.isdisjoint(pieces[1::2]):
        raise NotPlain
    pieces[1::2] = marks
    frames = _FULL_STOP.split("".join(pieces))
    if frames.pop().strip():
        raise NotPlain
    return frames, tuple(words)


def _contents(frames: list[str], words: tuple[Any, ...]) -> Contents:
    facts: dict[Relation, dict[Row, int]] = {}
    rules: list[Rule] = []
    # One object for each relation, since a dictionary finds that faster than an equal one.
    named: dict[str, Relation] = {}
    end = premise = latest_size = 0
    latest_name = ""
    for size, fixed, premises in templates_of(frames):
        start, end = end, end + size
        if premises is None:
            # A relation's facts mostly stand together.
            if words[start] != latest_name or size != latest_size:
                latest_name, latest_size = words[start], size
                latest_rows = facts.setdefault(first := relation_of(latest_name, size - 1, True), {})
                named.setdefault(latest_name, first)
            latest_rows.setdefault(words[start + 1 : end], premise)
            premise += 1
            continue
        own = words[start:end] + fixed
        for shape, predicates, constants, one_way in premises:
            relations = []
            for at, arity in predicates:
                if (relation := named.get(own[at])) is None or relation.arity != arity:
                    relation = named[own[at]] = relation_of(own[at], arity, True)
                relations.append(relation)
            if shape:
                head = relations.pop() if len(relations) > len(shape.lookups) else None
                rules.append(ShapedRule(shape, (head, relations, shape.sealed), constants(own), one_way, premise))
            else:
                facts.setdefault(relations[0], {}).setdefault(constants(own), premise)
            premise += 1
    return facts, rules
