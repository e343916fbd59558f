import inspect
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Commands with these need a provider, a cluster or a published data set, so only their options are checked.
NEEDS_MORE = {"--model", "--scheduler", "eval", "mcp"}


def blocks(language, pages=PAGES):
    return [
        code for page in pages for code in re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, monkeypatch):
    if 'model="' in code:
        monkeypatch.setattr(ankyra, "ask", inspect.signature(ankyra.ask).bind)
    exec(code, {})


def commands(page):
    """Each command of the page, with the lines that it is shown to print."""
    for language, code in re.findall("```(sh|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for part in re.split(r"(?m)^\$ " if language == "console" else "\n", code.replace("\\\n", " ")):
            command, *printed = part.strip("\n").split("\n")
            if command.startswith(("ankyra ", "cd ")):
                yield shlex.split(command, comments=True), printed


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.stem)
def test_commands_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path / "examples" if page.stem == "tutorial" else tmp_path)
    for (program, *words), printed in commands(page):
        if program == "cd":
            monkeypatch.chdir(words[0])
        elif NEEDS_MORE.intersection(words):
            options = {name for each in main.commands[words[0]].params for name in (*each.opts, *each.secondary_opts)}
            assert options.issuperset(word for word in words if word.startswith("--"))
        else:
            words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
            run = CliRunner().invoke(main, words)
            assert run.exit_code == 0, run.output
            if target:
                Path(target).write_text(run.stdout, "utf-8")
            shown = "".join("(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in printed)
            assert not printed or re.fullmatch(shown, run.stdout), run.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
        assert not anchor or anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize(
    ("syntax", "theory"), [(syntax, code) for syntax in ("ank", "datalog") for code in blocks(syntax)]
)
def test_each_theory_proves_its_question(syntax, theory):
    assert ankyra.solve(theory, syntax=syntax).answer == "yes"


def test_the_readme_shows_what_its_example_prints():
    text = re.search('ankyra ask "(.*)"', blocks("sh")[0])[1]
    assert CliRunner().invoke(main, ["ask", text]).stdout == blocks("text")[0]


def test_ci_runs_the_readmes_test_line():
    assert blocks("sh")[1].strip() in (ROOT / ".ci/run").read_text()


def test_the_proof_in_the_manual_is_the_one_that_is_written():
    (proof,) = map(json.loads, blocks("json"))
    theory = "".join(f"{premise['statement']}. " for premise in proof["premises"])
    assert json.loads(ankyra.solve(theory, proof["question"]).to_json())["proof"] == proof
    assert ankyra.check(proof).answer == "yes"
