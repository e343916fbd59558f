"""Results written by versions 0.1.0 and 0.2.0. Every later version must open them."""

import json
from pathlib import Path

import pytest

from ankyra.stored import check_stored

FILES = {"0.1.0": "format_1.jsonl", "0.2.0": "format_1_from_0.2.0.jsonl"}
LINES = {
    f"{version}:{number}": line
    for version, file in FILES.items()
    for number, line in enumerate((Path(__file__).parent / file).read_text("utf-8").splitlines(), 1)
}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_a_stored_result_still_checks_and_says_the_same(line):
    stored, checked = json.loads(line), json.loads(check_stored(line).to_json())
    for key in ("status", "answer", "reason", "logic", "hypotheses", "proof"):
        assert checked[key] == stored[key]
