import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main
from tests.report.markup import Markup

RULES = "p(a). p(?x) => q(?x). ?- q(a). ?- q(b)."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.ank").write_text(RULES)


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def test_ask_writes_the_page_that_the_library_gives_and_still_prints():
    text = "Zoë is nice. Is Zoë nice?"
    assert run("solve", "rules.ank", "--html", "out.html").exit_code == 0
    assert json.loads(run("ask", text, "--json", "--html", "out.html").stdout)["answer"] == "yes"
    assert Path("out.html").read_bytes() == ankyra.ask(text).to_html().encode()


def test_solve_and_check_write_one_page_for_all_the_questions():
    Path("results.json").write_text(run("solve", "rules.ank", "--json", "--html", "solved.html").stdout)
    assert run("check", "results.json", "--html", "checked.html").exit_code == 0
    assert Path("checked.html").read_bytes() == Path("solved.html").read_bytes()
    assert Markup(Path("solved.html").read_text("utf-8")).words(".value") == ["yes", "no answer"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("rules.html", "--html", "./rules.html"),
        ("rules.html", "--html", "link.html"),
        ("rules.ank", "--save", "q.csv", "--html", "q.csv"),
        ("--html", "rules.ank", "rules.html"),
        ("rules.ank", "--html", "nowhere/out.html"),
        ("rules.ank", "--html", "rules.html"),
        ("rules.ank", "--html", "."),
        ("rules.ank", "--html", ""),
    ],
)
def test_a_page_that_has_no_place_is_refused_before_any_work(arguments):
    Path("rules.html").write_text(RULES)
    Path("link.html").symlink_to("rules.html")
    outcome = run("solve", *arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "--html" in outcome.stderr
    assert {file.read_text() for file in Path().iterdir()} == {RULES}


def test_the_page_does_not_replace_a_policys_document():
    Path("terms.html").write_text("If a, then b.")
    Path("terms.ank").write_text('source "terms.html". input a. output b. rule r cites "If a, then b.": a => b. a.')
    assert run("solve", "terms.ank", "--html", "terms.html").exit_code == 2
    assert Path("terms.html").read_text() == "If a, then b."


def test_a_page_that_is_being_read_is_not_replaced():
    run("solve", "rules.ank", "--html", "out.html")
    before = Path("out.html").read_bytes()
    assert run("ask", "out.html", "--question", "Is it raining?", "--html", "out.html").exit_code == 2
    assert Path("out.html").read_bytes() == before
