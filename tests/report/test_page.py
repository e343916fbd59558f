import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

import ankyra
from ankyra.engine.policies import decide_case
from ankyra.logic.parser import parse_statement
from ankyra.logic.problem import Premise, Quote, Source
from ankyra.report.page import page
from ankyra.report.terminal import harmless
from ankyra.stored import check_stored
from tests.llm.scripted import MODEL, look, reading
from tests.report.markup import Markup
from tests.report.samples import ATTACK, EXAMPLES, KINDS, chain, hostile, sample


def shown(kind):
    return Markup(sample(kind).to_html())


def ids(markup):
    return [each.attributes["id"] for each in markup.elements if "id" in each.attributes]


def assert_links_hold(markup):
    found = ids(markup)
    assert len(found) == len(set(found))
    assert {link.attributes["href"] for link in markup.all("a")} <= {f"#{each}" for each in found}


@pytest.mark.parametrize("kind", KINDS)
def test_every_step_stands_once_and_every_link_has_its_target(kind):
    result, markup = sample(kind), shown(kind)
    assert_links_hold(markup)
    assert markup.words(".status") == [result.status]
    by_id = {each.attributes.get("id"): each for each in markup.elements}
    for step in result.steps:
        assert step.wording in (by_id.get(f"r1-s{step.number}") or by_id[f"r1-p{step.number}"]).words


def test_the_results_of_one_page_do_not_clash():
    markup = Markup(page([sample(kind) for kind in (*KINDS, "text")]))
    assert_links_hold(markup)
    links = markup.all("a", markup.all(".contents")[0])
    assert [markup.target(link) for link in links] == markup.all("article")


def test_a_span_and_its_step_link_to_each_other():
    markup = shown("text")
    assert markup.words("mark.used", markup.all(".text")[0]) == ["Anne is nice.", "All nice people are cold."]
    for link in markup.all("a", markup.all(".text")[0]):
        (back,) = markup.all("a.quote", markup.target(link))
        assert markup.elements[markup.elements.index(link) - 1] is markup.target(back)


def test_each_premise_stands_beside_its_quote_with_its_check():
    used, unused = (markup := shown("text")).all("tbody")
    assert markup.words("td", used)[:3] == [
        "1",
        "anne is nice nice(anne)",
        "“Anne is nice.” from the text · read by the built-in grammar",
    ]
    assert markup.words(".quote", unused) == ["“Bob is big.”"]


def test_premises_are_in_view_when_no_answer_follows_from_them():
    assert [each.is_folded for each in shown("open").all("a.quote")] == [False, False]


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("hypothesis", "H1 for every ?x, if ?x is canary, then ?x is bird"),
        ("hypothesis", "“The weather is lovely.” (it is small talk)"),
        ("aggregate", "nothing shows that o1 is personalised"),
        ("refund", "the day on which a fault was reported has no value"),
        ("missing", "allergy(penicillin)"),
    ],
)
def test_what_an_outcome_leans_on_stands_at_the_top(kind, words):
    markup = shown(kind)
    assert any(words in each.words and not each.is_folded for each in markup.all("li", markup.all(".notices")[0]))


def test_a_plain_proof_raises_no_notice():
    assert not shown("text").all(".notice")


def test_an_aggregate_shows_its_rows_and_each_absence_links_to_its_step():
    markup = shown("aggregate")
    (rows,) = (each for each in markup.all("details") if each.words.startswith("The rows behind it"))
    assert {"order holds of (o1, ann, 19.9)", "order holds of (o2, ann, 5.15)"} <= set(markup.words(".says", rows))
    targets = [markup.target(link).words for link in markup.all("a", markup.all(".notices")[0])]
    assert [each.split()[1:4] for each in targets] == [
        ["o1", "is", "refundable"],
        ["o2", "is", "refundable"],
        ["the", "sum", "of"],
    ]


def test_a_number_in_a_reason_is_not_taken_for_a_step():
    markup = Markup(ankyra.solve("n(1). n(?x) => m(?x). n(?x) & m(?x) & ?x < 2 => p.", "p").to_html())
    notes = [each for each in markup.all("p.note") if "since" in each.words]
    assert notes
    assert not any(markup.all("a", note) for note in notes)


def test_a_puzzle_shows_its_example_as_a_table():
    markup = shown("example")
    assert markup.words("th", table := markup.all("table.example")[0]) == ["fred", "juan", "nita", "rosa", "locker_of"]
    assert markup.words("td", table)[3] == "3"


@pytest.mark.parametrize(
    ("kind", "unread"),
    [
        ("unreadable", "Yesterday, alas, it had been raining."),
        ("half_read", "Rex never barks."),
        ("half_read_open", "Rex never barks."),
        ("uncited", "Never on a Sunday."),
    ],
)
def test_unread_sentences_are_marked_in_their_text(kind, unread):
    markup = shown(kind)
    (text,) = markup.all(".text")
    assert markup.words("mark.unread", text) == [unread] != [text.words]


def test_the_unread_text_is_no_part_of_the_json_or_of_equality():
    result = sample("unreadable")
    bare = ankyra.Result.unanswered("unreadable", result.detail)
    assert (result, result.to_json()) == (bare, bare.to_json())


def test_a_sentence_that_a_second_look_disputes_is_marked(server):
    server.reply(reading("dog(rex)", ("dog(rex)", "Rex is a dog."), ("big(rex)", "Rex is big.")), look({1: "not so"}))
    options = {"model": MODEL, "api_base": server.api_base, "max_waves": 0}
    markup = Markup(ankyra.ask("Rex is a dog. Rex is big.", "Is Rex a dog?", **options).to_html())
    assert markup.words("h1") == ["Is Rex a dog?"]
    assert markup.words("mark.unread", markup.all(".text")[0]) == ["Rex is a dog."]


@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        ("refund", [("decided", "restocking"), ("overridden", "full_price")]),
        (
            "overridden",
            [
                ("decided", "no_return"),
                ("decided", "opened_software"),
                ("overridden", "full_price"),
                ("overridden", "in_time"),
            ],
        ),
        ("late", [("condition not met", rule) for rule in ("in_time", "faulty_goods", "fault_in_time")]),
        ("broken", [("check broken", "sound_case")]),
        # An allergy that was never recorded is not one that the patient lacks.
        ("missing", [("not settled", "daily_limit"), ("not settled", "allergic"), ("not the last word", "child")]),
        ("tie", [("not the last word", "b"), ("not the last word", "a")]),
    ],
)
def test_a_policy_leads_with_the_rules_that_mattered(kind, parts):
    markup = shown(kind)
    (decision,) = markup.all(".decision")
    rules = [note.split()[1] for note in markup.words(".note", decision)]
    assert list(zip(markup.words(".tag", decision), rules, strict=True)) == parts


def test_rules_that_merely_did_not_apply_are_folded_and_not_lit():
    markup = shown("overridden")
    assert {each.is_folded for each in markup.all(".step") if "does not apply" in each.words} == {True}
    (text,) = markup.all(".text")
    assert markup.words("mark.used", text) == [
        "Software cannot be returned once it has been opened.",
        "There is no refund for an item that cannot be returned.",
    ]
    assert "The refund is the price paid." in markup.words("mark.lost", text)


def test_a_case_read_from_text_shows_both_texts():
    policy = ankyra.Policy('input a. output b. rule r cites "If a, then b.": a => b.', "If a, then b.")
    fact = Premise(parse_statement("a"), "cited", quote=Quote(0, 8, "It is a."), check="second_look")
    result = decide_case(policy.program, [fact], policy.questions[0], Source("It is a.", "Is it b?", "second_look"))
    markup = Markup(result.to_html())
    assert_links_hold(markup)
    assert [markup.words("mark.used", text) for text in markup.all(".text")] == [["It is a."], ["If a, then b."]]


def test_a_citation_with_no_document_is_flagged():
    result = ankyra.Policy('input a. output b. rule r cites "If a, then b.": a => b.').solve("a.")
    assert "NOT checked" in Markup(result.to_html()).words(".tag.caution")


def test_the_page_of_one_case_holds_nothing_of_another():
    policy = ankyra.Policy("input patient in name. input n in int. output m in int. m = n + 1.")
    first, second = (policy.solve(case).to_html() for case in ("patient = zelda. n = 7001.", "patient = yuri. n = 9."))
    assert [("zelda" in each, "7001" in each) for each in (first, second)] == [(True, True), (False, False)]


def test_what_would_change_an_outcome_is_shown_if_it_is_given():
    results = [sample("text"), replace(sample("open"), why_not=ankyra.why_not(sample("open")))]
    markup = Markup(page(results, "c<7>"))
    (section,) = markup.all(".why-not")
    assert markup.all("article")[1] is section.ancestors[-1]
    assert "add big(anne)" in markup.words("code", section)
    assert markup.words(".case") == ["Case c<7>"] * 2


def test_overlapping_quotes_lose_no_words():
    markup = shown("late")
    (text,) = markup.all(".text")
    added = [part for each in (*markup.all(".n", text), *markup.all("small", text)) for part in each.parts]
    words = "".join(part for part in text.parts if not any(part is each for each in added))
    assert words.split() == (EXAMPLES / "policies/refunds.md").read_text("utf-8").split()


def test_line_ends_of_any_system_show_as_line_ends():
    result = ankyra.ask("Anne is nice.\r\nBob is big.\rCarl is red.", "Is Anne red?")
    assert Markup(result.to_html()).all(".text")[0].text == "Anne is nice.\nBob is big.\nCarl is red."


def test_users_text_stays_text():
    for result in hostile():
        html = result.to_html()
        markup = Markup(html.encode().decode())
        assert html == harmless(html)
        assert (len(markup.all("style")), markup.all("script"), markup.all("img")) == (1, [], [])
        assert "<script>document.title=1</script>" in markup.all("body")[0].text
    assert harmless(ATTACK).endswith(r"&amp;\x1b[2J\u202e\u200f\U000e0041")


def test_a_notebook_gets_one_frame_and_nothing_else():
    (frame,) = Markup(hostile()[0]._repr_html_()).elements
    assert (frame.tag, frame.attributes["sandbox"]) == ("iframe", "")
    assert_links_hold(inner := Markup(frame.attributes["srcdoc"]))
    assert not inner.all("script")


def test_the_same_result_gives_the_same_bytes():
    kinds = ["text", "hypothesis", "aggregate", "puzzle", "overridden"]
    program = f"import json, tests.report.samples as s; print(json.dumps([s.sample(k).to_html() for k in {kinds}]))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.check_output([sys.executable, "-c", program], cwd=EXAMPLES.parent, env=environment)
    assert json.loads(other) == [sample(kind).to_html() for kind in kinds]
    assert json.loads(other) == [check_stored(sample(kind).to_json()).to_html() for kind in kinds]


def test_a_long_proof_stays_shallow_and_loses_no_step():
    result = chain(2100)
    markup = Markup(result.to_html())
    assert_links_hold(markup)
    assert max(len(each.ancestors) for each in markup.elements) < 30
    drawn = {int(each[4:]) for each in ids(markup) if each[4:].isdecimal()}
    listed = {int(line.partition(".")[0]) for line in markup.all("pre")[0].text.splitlines()}
    assert listed
    assert sorted([*drawn, *listed]) == [step.number for step in result.steps]
    assert len(result._repr_html_()) < 300_000


def test_a_step_that_is_used_in_many_ways_stands_once():
    rules = "".join(f"a{n} & b{n} => a{n + 1}. a{n} & b{n} => b{n + 1}. " for n in range(40))
    result = ankyra.solve(f"a0. b0. {rules}", "a40")
    assert len(Markup(result.to_html()).all(".step")) == len(result.steps)


@pytest.mark.parametrize(
    "words", ["字" * 20_000, "a word " * 3000, "a line\r\n" * 3000], ids=["unbroken", "words", "lines"]
)
def test_a_long_text_is_cut_into_blocks_and_loses_nothing(words):
    markup = Markup(ankyra.Result.unreadable("it is long", words, [Quote(5, 9000, words[5:9000])]).to_html())
    (text,) = markup.all(".text")
    assert text.text == words.replace("\r", "")
    assert max(len(block.text) for block in markup.all("div", text)) < 10_000


def test_a_long_text_stands_in_full_only_once():
    result = ankyra.ask("Anne is nice." + " " * 20_000 + "Bob is big.", "Is Anne nice?")
    markup = Markup(page([result, replace(result)]))
    assert_links_hold(markup)
    assert [len(each.text) > 20_000 for each in markup.all(".text")] == [True, False]
