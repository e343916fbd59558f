"""Texts with their right readings, and texts that have none."""

import random
from pathlib import Path

import pytest

from ankyra.english import Unreadable, read
from ankyra.inquiry.source import split_question
from ankyra.logic.parser import parse_statement
from ankyra.logic.printer import show
from ankyra.logic.walk import free_variables

ANY_QUESTION = "Is Zed zany?"


def table(name):
    _, *lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return list(zip(lines[::2], map(str.strip, lines[1::2]), strict=True))


READINGS, REFUSALS = table("readings.txt"), table("refusals.txt")


def meaning(text):
    asks = text.endswith("?")
    problem = read(*(split_question(text) if asks else (text, ANY_QUESTION)))
    premises = [f"{show(premise.statement)}." for premise in problem.premises]
    return " ".join(premises + [f"?- {show(problem.question)}."] * asks)


@pytest.mark.parametrize(("text", "expected"), READINGS)
def test_reads(text, expected):
    assert meaning(text) == expected


@pytest.mark.parametrize(("text", "why"), REFUSALS)
def test_refuses(text, why):
    with pytest.raises(Unreadable) as refusal:
        meaning(text)
    assert refusal.value.why.startswith(why)
    assert refusal.value.sentence in text


def test_spliced_sentences_are_refused_or_read_into_the_notation():
    generator = random.Random(7)
    sentences = [text.split(". ")[0].rstrip(".?").split() for text, _ in READINGS + REFUSALS]
    understood = 0
    for _ in range(2000):
        left, right = generator.sample(sentences, 2)
        words = left[: generator.randint(1, len(left))] + right[generator.randrange(len(right)) :]
        try:
            problem = read(" ".join(words) + ".", " ".join(words))
        except Unreadable:
            continue
        understood += 1
        assert all(parse_statement(show(premise.statement)) == premise.statement for premise in problem.premises)
        assert not free_variables(problem.question)
    assert understood > 100
