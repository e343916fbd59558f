import json

import pytest

import ankyra
from ankyra import Policy, ProofError, TheoryError
from ankyra.logic.policy.citations import Document
from ankyra.stored import check_stored

DOCUMENT = "Returns\n\n(a) Items may be returned within 30 days.\n(b) The buyer’s food cannot be returned.\n"
POLICY = """
input held in days.   input food.   output ok.
skip "Returns" because "a heading".
rule period cites "Items may be returned within 30 days." at "(a)": held <= 30 days => ok.
rule no_food overrides period cites "The buyer's food cannot be returned.": food => not ok.
"""
SIGNED = f'source "law.txt" digest "{Document(DOCUMENT).digest}".' + POLICY
CASE = "held = 2 weeks. not food."


def test_spacing_typography_and_labels_mean_nothing():
    saved = "\ufeff" + DOCUMENT.replace("\n", "\r\n").replace(" be ", "\r\n  be\xa0").replace("’", "'")
    assert Policy(SIGNED, saved).solve(CASE).answer == "yes"


def test_a_stale_citation_is_refused_by_name():
    with pytest.raises(TheoryError, match="rule period: “Items may") as raised:
        Policy(POLICY, DOCUMENT.replace("30", "130"))
    assert "no_food" not in str(raised.value)


@pytest.mark.parametrize("added", ["(c) Nor can toys.", "(c) 18", "Unless sold."])
def test_words_that_nothing_cites_leave_no_answer(added):
    result = Policy(POLICY, DOCUMENT + added).solve(CASE)
    assert result.reason == "unreadable"
    assert added in result.detail
    with pytest.raises(TheoryError, match=r"law\.txt has changed"):
        Policy(SIGNED, DOCUMENT + added)


def test_the_digest_notices_words_that_have_moved():
    heading, _, first, second, _ = DOCUMENT.split("\n")
    with pytest.raises(TheoryError, match="its words have moved"):
        Policy(SIGNED, "\n".join([second, heading, first]))


def test_the_document_is_found_from_the_policys_folder(tmp_path):
    (tmp_path / "policy.ank").write_text(SIGNED, "utf-8")
    with pytest.raises(TheoryError, match=r"cannot read .*law\.txt"):
        Policy.load(tmp_path / "policy.ank")
    (tmp_path / "law.txt").write_text(DOCUMENT, "utf-16")
    assert Policy.load(tmp_path / "policy.ank").solve(CASE).answer == "yes"


def test_a_theory_given_as_text_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "law.txt").write_text(DOCUMENT, "utf-8")
    with pytest.raises(TheoryError, match="not at hand"):
        ankyra.solve(SIGNED + CASE)


def test_a_step_says_when_nothing_checked_its_quote():
    assert any("not at hand" in step.because for step in Policy(POLICY).solve(CASE).steps)
    assert not any("not at hand" in step.because for step in Policy(POLICY, DOCUMENT).solve(CASE).steps)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"outcome": "yes"', '"outcome": "no"'),
        ('"outcome": "yes"', '"outcome": "incomplete"'),
        ('"method": "policy"', '"method": "rules"'),
        ('"method": "policy"', '"method": "policy", "grounds": [0]'),
        ('"statement": "not food"', '"statement": "food"'),
        ('"statement": "not food"', '"statement": "ok"'),
        ('"statement": "not food"', '"statement": "true"'),
        ('"statement": "not food"', '"statement": "input b"'),
        ('"statement": "not food", "origin": "given"', '"statement": "not food", "origin": "hypothesis"'),
        ('"statement": "not food", "origin": "given"', '"statement": "not food", "origin": "units"'),
        ('"held = 2 weeks"', '"held = 2 years"'),
        ('"held = 2 weeks"', '"held = 5 weeks"'),
        ("held <= 30 days", "held <= 3 days"),
        ('"document": "Returns', '"document": "Toys cannot be returned. Returns'),
        ("(a) Items may", "(a) Items may not"),
        ('"meaning": "classical"', '"meaning": "one_way"'),
    ],
)
def test_the_kernel_refuses_an_altered_proof(old, new):
    proof = json.dumps(json.loads(Policy(POLICY, DOCUMENT).solve(CASE).to_json())["proof"])
    assert ankyra.check(proof).answer == "yes"
    assert old in proof
    with pytest.raises(ProofError):
        ankyra.check(proof.replace(old, new))


@pytest.mark.parametrize(
    ("field", "value"), [("missing", []), ("unit", "kg"), ("reason", "limit"), ("absences", ["x"])]
)
def test_a_stored_result_states_only_what_its_proof_gives(field, value):
    stored = json.loads(Policy(POLICY, DOCUMENT).solve("not food.").to_json())
    assert check_stored(json.dumps(stored)).missing == ("held",)
    with pytest.raises(ProofError):
        check_stored(json.dumps({**stored, field: value}))


@pytest.mark.parametrize("changed", [".5 mg", "-5 mg", "< 5 mg", "> 5 mg", "≥ 5 mg", "~~5 mg~~", "5 mg %"])
def test_a_sign_that_changes_a_quotes_meaning_is_unread(changed):
    assert Document(f"Give {changed}").uncovered(["Give", "5 mg"])


@pytest.mark.parametrize("laid_out", ["Give:\n- 5 mg.", "> Give\n> 5 mg", "| Give | 5 mg |", "**Give**...5 mg"])
def test_layout_is_not(laid_out):
    assert not Document(laid_out).uncovered(["Give", "5 mg"])
