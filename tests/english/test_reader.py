"""Whole problems: quotes, layout, answers, limits and the manual's examples."""

import re
import time
from pathlib import Path

import pytest

from ankyra.engine import decide
from ankyra.english import Unreadable, read
from ankyra.inquiry.source import split_question
from ankyra.logic.printer import show

MANUAL = Path(__file__).parents[2] / "docs" / "english.md"


def statements(text, question="Is Zed zany?"):
    return [show(premise.statement) for premise in read(text, question).premises]


def test_each_premise_quotes_its_sentence():
    text = "All cats are pets.  The cat is wet and cold."
    problem = read(text, "Is the cat a pet?", "one_way")
    assert [(show(premise.statement), premise.quote.text) for premise in problem.premises] == [
        ("cat(?x) => pet(?x)", "All cats are pets."),
        ("wet(cat)", "The cat is wet and cold."),
        ("cold(cat)", "The cat is wet and cold."),
        ("cat(cat)", "The cat is wet and cold."),
    ]
    for premise in problem.premises:
        assert (premise.origin, premise.check) == ("cited", "grammar")
        assert text[premise.quote.start : premise.quote.end] == premise.quote.text
    assert (problem.meaning, problem.source.text, problem.source.question_check) == ("one_way", text, "grammar")


@pytest.mark.parametrize(
    "text",
    [
        "Ida isn't late. All late people are sad.",
        "Ida isn’t late.\r\nAll late people\r\nare sad",
        "\ufeff- ida isn't late\n- all late people are sad\n",
        "1. Ida isnt late.\n2. All late people are sad.",
        "IDA ISN'T LATE. ALL LATE PEOPLE ARE SAD.",
        "  Ida\u00a0isn't   late .\n\n\t• All late people are sad!",
    ],
)
def test_layout_does_not_matter(text):
    assert statements(text) == ["not late(ida)", "late(?x) => sad(?x)"]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("It is raining. If it is raining, the ground is wet. Is the ground wet?", "yes"),
        ("No glorpus is a fish. Snarfuses are glorpuses. Ida is a snarfus. Is Ida a fish?", "no"),
        ("Every judge is a lawyer. Ida is a lawyer. Is Ida a judge?", "independent"),
        ("If a tenant is late, the tenant pays a fee. Ida is a late tenant. Does Ida pay a fee?", "yes"),
        ("Ida has a dog. Dogs are animals. Does Ida have an animal?", "yes"),
        ("Ida has no dog. Fido is a dog. Does Ida have Fido?", "no"),
        ("Ida needs a visa. Visas are documents. Is there a document?", "independent"),
        ("Ida sells a fake gun. Does Ida sell a gun?", "independent"),
        ("Ida is a retired judge. All judges work. Does Ida work?", "independent"),
        ("Ida owns the van. Everything that is owned by Ida is old. Is the van old?", "yes"),
        ("Everyone who has a fever or a rash is sick. Ida has a rash. Ben is well. Who is sick?", [{"x": "ida"}]),
        ("If X trusts Y and Y trusts Z then X trusts Z. Ida trusts Ben. Ben trusts Eve. Does Ida trust Eve?", "yes"),
        ("Ida smokes or drinks. Whoever smokes is ill. Whoever drinks is ill. Is Ida ill?", "yes"),
        ("Ida is either rich or famous. Ida is rich. Is Ida famous?", "independent"),
        ("Ida is either rich or famous, but not both. Ida is rich. Is Ida famous?", "no"),
        ("Some cats are black. Tom is a cat. Is Tom black?", "independent"),
        ("Not every bird flies. Does every bird fly?", "no"),
        ("Exactly one of Ida, Ben and Eve lies. Ida does not lie. Ben does not lie. Who lies?", [{"x": "eve"}]),
        ("At most two judges smoke. Ida, Ben and Eve are judges. Ida smokes. Ben smokes. Does Eve smoke?", "no"),
        ("Ida has Rex and Fido. Rex and Fido are dogs. Does Ida have at least two dogs?", "yes"),
        ("Ida has a dog. Ida has Fido. Fido is a dog. Does Ida have at least two dogs?", "independent"),
        ("Only Ida smokes. The thief smokes. The thief is tall. Is Ida tall?", "yes"),
        ("Ida draws at least two dragons. Does Ida draw a dragon?", "yes"),
        ("Only Ida smokes. Does Ben smoke?", "no"),
        ("Clark is the same person as Superman. Superman flies. Who flies?", [{"x": "clark"}]),
        ("Clark is tall. Superman flies. Is Clark the same person as Superman?", "independent"),
        ("The thief is the same person as Ida or Ben. The thief is tall. Ben is not tall. Is Ida tall?", "yes"),
    ],
)
def test_answers(text, outcome):
    result = decide(read(*split_question(text)))
    assert (result.answer or result.reason) == outcome


def test_any_is_universal_in_a_claim_and_existential_in_a_question():
    assert show(read("Ida is tall.", "Any dog barks.").question) == "forall ?x (dog(?x) => barks(?x))"
    assert show(read("Ida is tall.", "Does any dog bark?").question) == "exists ?x (dog(?x) & barks(?x))"


def test_the_text_settles_where_a_phrase_ends():
    assert statements("Bill needs help.", "Does Bill need help?") == ["needs(bill, help)"]
    assert statements("Tax forms need stamps.", "Is T1 a tax form?") == ["tax_form(?x) => needs(?x, stamps)"]


def test_the_message_names_the_sentence_the_cause_and_the_way_out():
    with pytest.raises(Unreadable) as refusal:
        read("Ida is tall. Most\r\n judges are tall. Ben is tall.", "Is Ida tall?")
    assert str(refusal.value) == (
        'The built-in reader cannot read "Most judges are tall.": "most" is a vague or partial quantity. '
        "Reword it, or set a model with --model or ANKYRA_MODEL."
    )


@pytest.mark.parametrize(
    ("text", "question"),
    [("Ida is tall?", "Is Ida tall?"), ("Ida is tall.", ""), ("Ida is tall.", "Ben is tall. Is Ben tall?")],
)
def test_the_question_is_one_sentence_and_the_only_one(text, question):
    with pytest.raises(Unreadable):
        read(text, question)


@pytest.mark.parametrize(
    "sentence",
    [
        "Every dog " + "that chases a cat " * 25 + "is red.",
        "Ida likes " + "cats and " * 55 + "dogs.",
        "Zorbs and " * 55 + "daxes are red.",
        "Ida is " + "a friend of " * 35 + "Ben.",
        "Ida is " + "red and " * 20_000 + "big.",
    ],
    ids=["relatives", "objects", "subjects", "links", "length"],
)
def test_a_tangled_sentence_is_refused_quickly(sentence):
    statements("Ida is tall.")
    started = time.process_time()
    with pytest.raises(Unreadable) as refusal:
        statements(sentence)
    assert time.process_time() - started < 1
    assert len(str(refusal.value)) < 500


def test_a_long_text_is_read_quickly():
    text = " ".join(f"P{number} has a dog. If someone likes P{number} then they are glad." for number in range(1500))
    started = time.process_time()
    assert len(statements(text)) == 3000
    assert time.process_time() - started < 10


def test_the_manual_is_right():
    reads, refuses = MANUAL.read_text(encoding="utf-8").split("## What it refuses")
    readings = re.findall(r"^\|[^|]*\| ([A-Z][^|`]*) \| `(.*)` \|$", reads, re.MULTILINE)
    refusals = re.findall(r"\*([A-Z][^*]*[.?])\*", refuses)
    assert min(len(readings), len(refusals)) > 25
    for text, formula in readings:
        found = [show(read("", text).question)] if text.endswith("?") else statements(text)
        assert ". ".join(found) == formula.replace("\\|", "|")
    for text in refusals:
        with pytest.raises(Unreadable):
            read(*(split_question(text) if text.endswith("?") else (text, "Is Zed zany?")))
