import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ankyra.llm.replies import Claim, Extraction, ReplyError, parse_reply

GOOD = json.dumps({"statements": [{"formula": "open(door)", "quote": "The {door} is open"}], "query": "open(door)"})
DRAFT = json.dumps({"statements": [], "query": "shut(door)"})


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Sure! Here it is:\n\n```\n{GOOD}\n```\nTell me if you need more.",
        f'With {{braces}}, {{"a": 1}} and {{"b": oops}} first. {GOOD} And }} after.',
        f"<think>Perhaps {DRAFT}? No.</think>\n{GOOD}",
        f"{GOOD}\nOnce more: {GOOD}",
        f"[{GOOD}]",
        "\ufeff" + json.dumps(json.loads(GOOD), indent=2).replace("\n", "\r\n"),
        GOOD[:-1] + ', "set_aside": null, "presupposed": null, "answer": "yes"}',
    ],
)
def test_the_object_is_found_among_what_models_write_around_it(text):
    assert parse_reply(text, Extraction) == Extraction(
        statements=(Claim(formula="open(door)", quote="The {door} is open"),), query="open(door)"
    )


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "no JSON object"),
        ("Yes, it is open.", "no JSON object"),
        ('{"answer": "yes"}', "no JSON object"),
        (GOOD[:-20], "malformed"),
        (GOOD.replace('"', "'"), "malformed"),
        (f"{DRAFT} or rather {GOOD[:-1]}", "malformed"),
        (f"{DRAFT} or rather {GOOD}", "several"),
        (GOOD[:-1] + ', "statements": []}', "same key twice"),
        ('{"statements": []}', "query: Field required"),
        ('{"statements": ["open(door)"], "query": "p"}', "statements.0"),
        ('{"statements": [{"formula": "p", "quote": ["a"]}], "query": "p"}', "statements.0.quote"),
        ('{"statements": [], "query": true}', "query"),
        ('{"statements": [], "query": "\\ud800"}', "query"),
        ('{"statements": [], "query": "p", "set_aside": [{"sentence": "Hi.", "reason": " "}]}', "reason"),
        pytest.param('{"statements": ' + "[" * 100_000, "malformed", id="deep"),
        pytest.param('{"a": ' * 150_000, "many", id="many"),
    ],
)
def test_an_unusable_reply_is_refused_quickly_with_its_fault(text, fault):
    started = time.process_time()
    with pytest.raises(ReplyError, match=fault):
        parse_reply(text, Extraction)
    assert time.process_time() - started < 2


def test_a_blank_quote_is_no_quote_and_a_number_is_a_value():
    text = '{"statements": [{"formula": "p", "quote": " "}], "query": "q(?x)", "presupposed": [4]}'
    reply = parse_reply(text, Extraction)
    assert (reply.statements[0].quote, reply.presupposed) == ("", ("4",))


@settings(derandomize=True, deadline=None)
@given(st.integers(0, len(GOOD)), st.integers(0, 9), st.text('{}[]":,\\ nul1', max_size=5))
def test_a_damaged_reply_is_read_or_refused(start, cut, insert):
    try:
        reply = parse_reply(GOOD[:start] + insert + GOOD[start + cut :], Extraction)
    except ReplyError:
        return
    assert all(isinstance(claim.formula, str) for claim in reply.statements)
