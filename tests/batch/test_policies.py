"""Batches of cases under a policy."""

import json
import shutil

import pytest

import ankyra
from ankyra.batch.answering import PackedPolicy
from tests.batch.support import invoke, read, write
from tests.llm.scripted import MODEL
from tests.policy.test_ask_theory import AGREE, CLEAR, DOSING, QUESTION, SOUND

CASE = {"id": "mia", "text": CLEAR, "question": QUESTION}


def test_each_text_is_a_case_and_the_policy_is_among_the_settings(server, tmp_path, output):
    policy = shutil.copytree(DOSING.parent, tmp_path / "policies") / DOSING.name
    source = write(tmp_path / "p.jsonl", [CASE, {"id": 2, "theory": "weight = 22 lb.", "query": "dose"}])
    command = (source, "-o", output, "--theory", policy, "--model", MODEL, "--api-base", server.api_base, "--jobs", 1)
    server.reply(SOUND, AGREE, SOUND, AGREE)
    assert invoke(*command).exit_code == 0
    result = ankyra.ask(CLEAR, QUESTION, theory=policy, model=MODEL, api_base=server.api_base)
    case, error = read(output)
    assert (case, result.answer) == ({"id": "mia", **json.loads(result.to_json())}, 150)
    assert "a case in words" in error["error"]

    policy.write_text(f"\n{policy.read_text()}\n")
    assert invoke(*command).exit_code == 0
    policy.write_text(policy.read_text() + 'optional input tired means "the patient is tired".')
    assert "other settings: its policy is" in invoke(*command).stderr


def test_a_policy_reaches_a_worker_unchanged():
    asking = ankyra.Policy("input age in int. output adult. rule grown: age >= 18 => adult. ?- age + 1. ?- not adult.")
    for policy in (asking, *map(ankyra.Policy.load, DOSING.parent.glob("*.ank"))):
        again = ankyra.Policy(*PackedPolicy.of(policy))
        assert (again.program, again.questions) == (policy.program, policy.questions)


def test_a_policy_with_no_model_is_refused_at_once(output):
    with pytest.raises(ankyra.InputError, match="needs a model"):
        ankyra.batch([CASE], output, theory=DOSING)
    assert not output.exists()


def test_a_policy_in_a_line_reads_no_document(tmp_path, output, shares):
    (document := tmp_path / "private.md").write_text("Members pay nothing.")
    theory = f'source "{document}". input member. output free. rule members: member => free. member.'
    ankyra.batch([{"id": 1, "theory": theory}], output)
    assert "its document is not at hand" in read(output)[0]["error"]
    assert "Members pay" not in output.read_text()
