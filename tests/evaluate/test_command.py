import json

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main
from ankyra.evaluate.answering import PATIENCE
from ankyra.llm.provider import ATTEMPTS
from tests.llm.scripted import look, reading

TEXT, THEORY = "Pip is a wren. Every wren is small.", "wren(pip). wren(?x) => small(?x)."
PROBLEMS = [
    {"id": "right", "text": TEXT, "question": "Pip is small.", "theory": THEORY, "query": "small(pip)", "answer": True},
    {"id": "open", "text": TEXT, "question": "Pip is red.", "theory": THEORY, "query": "red(pip)", "answer": "Unknown"},
    {
        "id": "[bold]\x1b",
        "text": TEXT,
        "question": "Pip is a wren.",
        "theory": THEORY,
        "query": "wren(pip)",
        "answer": "no",
    },
    {"id": "broken", "text": "Pip may fly, mostly.", "theory": "wren(pip", "query": "wren(pip)", "answer": "unknown"},
]


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_: tmp_path / "cache")

    def run(*arguments, problems=PROBLEMS):
        (tmp_path / "set.jsonl").write_text("".join(f"{json.dumps(problem)}\n" for problem in problems))
        return CliRunner().invoke(main, ["eval", "set.jsonl", *arguments], catch_exceptions=False)

    return run


def scores(run):
    return [problem["score"] for problem in json.loads(run.stdout)["problems"]]


def with_model(server, *arguments):
    return "--model", server.model, "--api-base", server.api_base, "--jobs", "1", "--json", *arguments


@pytest.mark.parametrize("method", [(), ("--gold", "--jobs", "3"), ("--model", "builtin")])
def test_offline_runs(evaluate, method):
    run = evaluate("--json", *method)
    assert (run.exit_code, scores(run)) == (0, ["right", "right", "wrong", "unanswered"])
    assert "4 of 4 done" in run.stderr


def test_the_report(evaluate):
    lines = [" ".join(line.split()) for line in evaluate().stdout.splitlines()]
    assert lines[:2] == ["set.jsonl, gold-fed", "4 of 4 problems"]
    assert "all 4 2 50.0 [15.0, 85.0] 1 25.0 [4.6, 69.9] 1" in lines
    assert {"proven: 1 right, 1 wrong", "unanswered: 1 unreadable"} < set(lines)
    assert lines[-1] == r"[bold]\x1b: proven yes; the key is no"


def test_several_formal_readings_are_reconciled(evaluate):
    proving, losing = ({"theory": theory, "query": "small(pip)"} for theory in (THEORY, "wren(pip)."))
    problems = [{"readings": [proving, last, losing], "label": "yes"} for last in (proving, losing)]
    assert scores(evaluate("--json", problems=problems)) == ["right", "unanswered"]


def test_results_are_written_with_proofs_that_check_and_a_plot(evaluate, tmp_path):
    assert evaluate("-o", "out.jsonl", "--plot", "plot.svg", "--only", "right", "--only", "open").exit_code == 0
    proved, left_open = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (ankyra.check(proved["result"]["proof"]).answer, left_open["reason"]) == ("yes", "independent")
    assert "all (n = 2)" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("reply", "key", "score"),
    [
        ("Answer: no\nOn reflection:\n**Answer:** Yes.", "yes", "right"),
        ("Answer: Unknown", "unknown", "right"),
        ("Answer: unknown", "yes", "unanswered"),
        ("I cannot say.", "unknown", "unanswered"),
        ("Answer: no, it is not", "yes", "wrong"),
        ("Final answer: $1,200.00 in all", "1200", "right"),
        (r"Answer: $\boxed{-3}$", "-3", "right"),
        ("Answer: (C) Kim", "C", "right"),
    ],
)
def test_the_model_alone(evaluate, server, reply, key, score):
    server.reply(reply)
    assert scores(evaluate(*with_model(server, "--baseline"), problems=[{**PROBLEMS[0], "answer": key}])) == [score]
    assert server.shown(0) == {"text": TEXT, "question": "Pip is small."}


def test_a_run_carries_on_past_failures_and_then_asks_only_for_what_is_missing(evaluate, server, tmp_path):
    server.fail(400)
    server.reply("Answer: unknown", "Answer: no", "Answer: unknown", "Answer: yes")
    first, second, third = (evaluate(*with_model(server, "--baseline")) for _ in range(3))
    assert (first.exit_code, scores(first)) == (1, ["unanswered", "right", "right", "right"])
    assert "the provider failed on 1 of 4 problems" in first.stderr
    assert (second.exit_code, scores(second), scores(third), len(server.requests)) == (0, *[["right"] * 4] * 2, 5)
    assert json.loads(third.stdout)["usage"] == {
        "calls": 4, "prompt_tokens": 400, "completion_tokens": 80, "cost": 0, "stored": 4, "median_calls": 1
    }  # fmt: skip
    assert len(list((tmp_path / "cache" / "replies").iterdir())) == 4


def test_a_model_reads_without_seeing_the_key_and_the_run_repeats_offline(evaluate, server, monkeypatch):
    statements = ("wren(pip)", "Pip is a wren."), ("wren(?x) => small(?x)", "Every wren is small.")
    server.reply(reading("small(pip)", *statements), look())
    first = evaluate(*with_model(server, "--only", "right"))
    monkeypatch.delenv("OPENAI_API_KEY")
    again = evaluate(*with_model(server, "--only", "right", "--max-calls", "0"))
    assert (scores(first), scores(again), len(server.requests)) == (["right"], ["right"], 2)
    assert server.shown(0) == {"text": TEXT, "question": "Pip is small."}


def test_what_a_failed_problem_used_is_still_counted(evaluate, server):
    server.reply("nonsense")
    server.fail(400)
    run = evaluate(*with_model(server, "--only", "right"))
    assert (run.exit_code, json.loads(run.stdout)["usage"]["prompt_tokens"]) == (1, 100)


def test_a_cap_covers_the_whole_run_and_no_store_keeps_nothing(evaluate, server, tmp_path):
    server.reply(*["Answer: yes"] * 4)
    run = evaluate(*with_model(server, "--baseline", "--max-calls", "1", "--no-store"))
    assert (run.exit_code, json.loads(run.stdout)["unanswered"], len(server.requests)) == (0, {"limit": 3}, 1)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("status", "attempts"), [(401, 1), (503, ATTEMPTS)])
def test_a_provider_that_is_down_is_not_asked_for_every_problem(evaluate, server, status, attempts):
    server.fail(status, times=100)
    run = evaluate(*with_model(server, "--baseline"), problems=PROBLEMS * 5)
    assert (run.exit_code, scores(run), len(server.requests)) == (1, ["unanswered"] * 20, PATIENCE * attempts)


def test_a_missing_key_stops_the_run_and_leaves_earlier_results(evaluate, server, monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY")
    (tmp_path / "out.jsonl").write_text("earlier")
    run = evaluate(*with_model(server, "--baseline", "-o", "out.jsonl"))
    assert (run.exit_code, run.stdout, (tmp_path / "out.jsonl").read_text()) == (2, "", "earlier")
    assert "OPENAI_API_KEY" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--gold --model builtin", "--gold uses no model"),
        ("--baseline", "--baseline needs a model"),
        ("--only nonesuch", "has the id 'nonesuch'"),
        ("--plot plot.bmp", "must end in one of"),
        ("-o missing/out.jsonl", "cannot write"),
        ("-o set.jsonl", "is the set of problems"),
        ("--timeout 0", "timeout"),
        ("--max-cost -1", "the cap on cost"),
    ],
)
def test_bad_options_are_refused_before_the_run(evaluate, arguments, message):
    run = evaluate(*arguments.split())
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr
