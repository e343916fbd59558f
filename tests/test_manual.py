import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.cli import main

ROOT = Path(__file__).parent.parent
# docs/models.md needs a provider.
PAGES = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/*.md")) if page.stem != "models")]


def blocks(language, pages=PAGES):
    return [
        code for page in pages for code in re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code):
    exec(code, {})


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
