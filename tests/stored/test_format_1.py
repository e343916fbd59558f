"""Results and a policy that released versions wrote. Every later version must open them."""

import json
from pathlib import Path

import pytest

from ankyra import Policy
from ankyra.stored import check_stored

FILES = {"0.1.0": "format_1.jsonl", **{each: f"format_1_from_{each}.jsonl" for each in ("0.2.0", "0.3.0")}}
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


def test_a_stored_policy_still_opens_and_decides_the_same():
    policy = Policy.load(Path(__file__).parent / "policy" / "dosing.ank")
    result = policy.solve("born = 2020-01-01. today = 2026-01-01. weight = 22 lb. complete allergy/1.", "dose")
    assert json.loads(result.to_json())["proof"] == json.loads(LINES["0.3.0:1"])["proof"]
