"""Results written by version 0.1.0. Every later version must open them."""

import json
from pathlib import Path

import pytest

from ankyra.stored import check_stored

LINES = (Path(__file__).parent / "format_1.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", LINES, ids=range(len(LINES)))
def test_a_stored_result_still_checks_and_says_the_same(line):
    stored, checked = json.loads(line), json.loads(check_stored(line).to_json())
    for key in ("status", "answer", "reason", "logic", "hypotheses", "proof"):
        assert checked[key] == stored[key]
