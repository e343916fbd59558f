"""`solve --facts`, `solve --save` and `check --facts`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ankyra.cli import main

FACTS = ["--facts", "edge.csv", "--facts", "closed.facts"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roads.dl").write_text(
        "path(X, Y) :- edge(X, Y), not closed(Y).  path(X, Z) :- path(X, Y), edge(Y, Z), not closed(Z)."
    )
    Path("edge.csv").write_text("from,to\n1,2\n2,3\n3,4\n777,888\n")
    Path("closed.facts").write_text("4\n")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def solve(query, theory="roads.dl", facts=FACTS):
    done = run("solve", theory, *facts, "--query", query, "--json")
    assert (done.exit_code, done.stderr) == (0, "")
    Path("result.json").write_text(done.stdout)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("query", "answer"), [("path(1, 3)", "yes"), ("path(1, 4)", "no"), ("path(1, Y)", [{"Y": 2}, {"Y": 3}])]
)
def test_an_answer_from_files_checks_against_them(each_loader, query, answer):
    assert solve(query)["answer"] == answer
    assert "777" not in Path("result.json").read_text()
    assert "The files have every row" in run("check", "result.json", *FACTS).stdout
    assert "taken on trust" in run("check", "result.json").stdout


@pytest.mark.parametrize(
    ("query", "file", "content", "words"),
    [
        ("path(1, 3)", "edge.csv", "from,to\n1,2\n", "cites the row edge(2, 3), and it is not in edge.csv"),
        ("path(1, 3)", "closed.facts", "4\n2\n", "closed.facts has closed(2), and the proof relies on its absence"),
        ("path(3, 1)", "edge.csv", "from,to\n1,2\n2,3\n3,4\n3,1\n", "edge.csv has edge(3, 1)"),
        ("path(1, Y)", "edge.csv", "from,to\n1,2\n2,3\n3,4\n2,9\n", "edge.csv has edge(2, 9)"),
    ],
)
def test_a_change_that_matters_fails_the_check(each_loader, query, file, content, words):
    solve(query)
    Path(file).write_text(content)
    done = run("check", "result.json", *FACTS)
    assert done.exit_code == 1
    assert words in done.stderr


def test_a_change_that_does_not_matter_passes():
    solve("path(1, 3)")
    Path("edge.csv").write_text("a;b\n5;6\n2.0;3\n1;2\n")
    assert run("check", "result.json", *FACTS).exit_code == 0


def test_each_result_in_a_file_is_compared():
    Path("roads.dl").write_text(Path("roads.dl").read_text() + " ?- path(1, 2). ?- path(777, 888).")
    Path("result.json").write_text(run("solve", "roads.dl", *FACTS, "--json").stdout)
    assert run("check", "result.json", *FACTS).exit_code == 0
    Path("closed.facts").write_text("888\n")
    assert "has closed(888)" in run("check", "result.json", *FACTS).stderr


def test_rows_that_no_given_file_covers_fail_the_check():
    solve("path(1, 3)")
    done = run("check", "result.json", "--facts", "closed.facts")
    assert done.exit_code == 1
    assert "no file of edge/2 was given" in done.stderr


def test_a_total_relies_on_all_its_rows():
    Path("sums.ank").write_text(
        "person(?p) & ?t = sum(?a for ?i, ?a if paid(?p, ?i, ?a)) => total(?p, ?t). person(ann)."
    )
    Path("paid.tsv").write_text("who\tinvoice\tamount\nann\t1\t0.1\nann\t2\t0.2\n")
    assert solve("total(ann, 0.3)", "sums.ank", ["--facts", "paid.tsv"])["answer"] == "yes"
    for row, status in [("bob\t3\t5\n", 0), ("ann\t4\t5\n", 1)]:
        Path("paid.tsv").write_text(Path("paid.tsv").read_text() + row)
        assert run("check", "result.json", "--facts", "paid.tsv").exit_code == status


def test_a_supposition_does_not_pass_for_a_row():
    Path("pets.ank").write_text("cat(?x) => pet(?x).")
    Path("cat.facts").write_text("rex\n")
    stored = solve("cat(tom)", "pets.ank", ["--facts", "cat.facts"])
    stored["proof"]["argument"].setdefault("steps", []).append({"inference": "suppose", "formula": "cat(tom)"})
    Path("result.json").write_text(json.dumps(stored))
    assert run("check", "result.json", "--facts", "cat.facts").exit_code == 0
    Path("cat.facts").write_text("tom\n")
    assert run("check", "result.json", "--facts", "cat.facts").exit_code == 1


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [("edges.csv", "a,b\n", "does not mention edges"), ("edge.tsv", "a\tb\n1\n", "edge.tsv: line 2 has 1 value")],
)
def test_a_bad_file_is_bad_input(file, content, words):
    solve("path(1, 3)")
    Path(file).write_text(content)
    for command in (["solve", "roads.dl", "--query", "path(1, 3)"], ["check", "result.json"]):
        done = run(*command, "--facts", file)
        assert (done.exit_code, done.stdout) == (2, "")
        assert words in done.stderr


def test_save_writes_the_relation_and_never_over_its_input():
    assert run("solve", "roads.dl", *FACTS, "--save", "path.facts").exit_code == 0
    assert sorted(Path("path.facts").read_text().splitlines()) == ["1\t2", "1\t3", "2\t3", "777\t888"]
    assert run("solve", "roads.dl", *FACTS, "--save", "./edge.csv").exit_code == 2
    assert Path("edge.csv").read_text().startswith("from,to")


def test_a_theory_beyond_rules_takes_every_row_as_a_premise():
    Path("pets.ank").write_text("pet(?x) => cat(?x) | dog(?x).  cat(?x) => fed(?x).  dog(?x) => fed(?x).")
    Path("pet.csv").write_text("name\nrex\n")
    facts = ["--facts", "pet.csv"]
    assert solve("fed(rex)", "pets.ank", facts)["answer"] == "yes"
    assert solve("fed(tom)", "pets.ank", facts)["reason"] == "independent"
    assert run("check", "result.json", *facts).exit_code == 0
    Path("pet.csv").write_text("name\nrex\ntom\n")
    assert "pet.csv has pet(tom)" in run("check", "result.json", *facts).stderr


def test_an_ambiguous_choice_is_checked_by_its_proof():
    Path("two.ank").write_text("p | q.")
    stored = solve("choose {A: could p, B: could q}", "two.ank", [])
    assert (stored["reason"], run("check", "result.json").exit_code) == ("ambiguous", 0)
    Path("result.json").write_text(json.dumps(stored | {"reason": "independent"}))
    assert run("check", "result.json").exit_code == 1
