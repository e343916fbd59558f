import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ankyra.cli import main
from tests.llm.scripted import KEY, MODEL, look, reading, wave

EXAMPLES = Path(__file__).parent.parent / "examples"
RAIN = "It is raining. If it is raining, the ground is wet. Is the ground wet?"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def answers(*arguments, **options):
    return [json.loads(line)["answer"] for line in run(*arguments, "--json", **options).stdout.splitlines()]


def test_ask_shows_the_answer_the_steps_and_their_quotes():
    shown = run("ask", RAIN)
    assert shown.exit_code == 0
    for part in (
        "Answer:   yes",
        "Status:   proven",
        "1. it is raining",
        "“If it is raining, the ground is wet.”",
        "3. ",
    ):
        assert part in shown.stdout


def test_a_text_may_be_an_argument_a_file_or_standard_input():
    assert answers("ask", RAIN) == answers("ask", EXAMPLES / "rain.txt") == answers("ask", "-", input=RAIN) == ["yes"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(encoding):
    Path("a.ank").write_bytes("owner(zoë).\r\n?- owner(?x).\r\n".encode(encoding))
    assert answers("solve", "a.ank") == [[{"x": "zoë"}]]


def test_the_examples():
    assert answers("solve", EXAMPLES / "refunds.ank") == [[{"amount": "501/20"}]]
    assert answers("solve", EXAMPLES / "routes.dl") == [[{"X1": town} for town in ("ashby", "brook", "cliff")]]
    assert answers("solve", EXAMPLES / "lockers.ank") == ["C"]
    printed = subprocess.run([sys.executable, EXAMPLES / "ancestors.py"], capture_output=True, text=True, check=True)
    assert printed.stdout.startswith("6 ancestor facts")


def test_several_files_and_several_questions():
    Path("rules.lp").write_text("n(1..top). ?- n(3). ?- n(4).")
    Path("case.lp").write_text("#const top = 3.")
    assert answers("solve", "rules.lp", "case.lp") == ["yes", "no"]
    Path("both.json").write_text(run("solve", "rules.lp", "case.lp", "--json").stdout)
    assert answers("check", "both.json") == ["yes", "no"]
    assert answers("solve", "rules.lp", "case.lp", "--query", "n(top)") == ["yes"]


def test_a_warning_stays_out_of_the_json():
    Path("a.dl").write_text("p :- not q.")
    shown = run("solve", "a.dl", "--query", "p", "--json")
    assert json.loads(shown.stdout)["answer"] == "yes"
    assert "warning: a.dl:1:1: no fact, rule or declaration defines q/0" in shown.stderr


def test_no_answer_is_still_a_result():
    shown = run("ask", "Most birds are small. Is Tweety small?")
    assert shown.exit_code == 0
    assert "unreadable" in shown.stdout
    assert "--model" in shown.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ask", ""], "empty"),
        (["ask", "It is raining."], "question"),
        (["ask", "missing.txt"], "cannot read missing.txt"),
        (["solve", "missing.ank"], "cannot read missing.ank"),
        (["solve", "."], "cannot read ."),
        (["solve", "good.ank"], "no question"),
        (["solve", "good.ank", "--query", "p("], "in the question"),
        (["solve", "good.ank", "--query", "p", "--timeout", "-1"], "timeout"),
        (["solve", "good.ank", "bad.dl"], "together"),
        (["solve", "bad.dl", "--query", "p"], "bad.dl:2:1: nothing gives Paris a value\n    city(Paris).\n    ^"),
        (["solve", "latin.ank"], "line 2 is not UTF-8"),
        (["check", "good.ank"], "not JSON"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, words):
    Path("good.ank").write_text("p.")
    Path("bad.dl").write_text("p.\ncity(Paris).")
    Path("latin.ank").write_bytes("p.\nq(zoë).".encode("latin-1"))
    shown = run(*arguments)
    assert (shown.exit_code, shown.stdout) == (2, "")
    assert words in shown.stderr


def test_a_models_hypotheses_are_impossible_to_miss(server):
    first = reading("animal(rex)", ("dog(rex)", "Rex is a dog."))
    arguments = ("ask", "Rex is a dog. Is Rex an animal?", "--model", MODEL, "--api-base", server.api_base)
    server.reply(first, wave(("dog(?x) => animal(?x)", None)), look())
    shown = run(*arguments)
    for part in ("proven_under H1", "H1, not in the text: for every ?x", "Without it, no answer", "3 model calls"):
        assert part in shown.stdout
    assert "Wave 1" in shown.stderr

    server.reply(first, wave(("dog(?x) => animal(?x)", None)), look())
    result = json.loads(run(*arguments, "--json").stdout)
    assert check(result).exit_code == 0
    assert check(result | {"status": "proven", "hypotheses": []}).exit_code == 1

    server.reply(first, wave(("dog(?x) => animal(?x)", None)))
    assert answers(*arguments, "--no-hypotheses") == [None]
    server.reply(first)
    assert answers(*arguments, "--max-waves", "0") == [None]


def test_a_failing_provider_gets_status_1_and_no_key_is_shown(server):
    server.fail(401, f"wrong key {KEY}")
    shown = run("ask", RAIN, "--model", MODEL, "--api-base", server.api_base)
    assert (shown.exit_code, shown.stdout) == (1, "")
    assert "error:" in shown.stderr
    assert KEY not in shown.stderr


def test_a_missing_key_is_bad_input(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    shown = run("ask", RAIN, "--model", MODEL, "--api-base", server.api_base)
    assert (shown.exit_code, server.requests) == (2, [])
    assert "OPENAI_API_KEY" in shown.stderr


def test_a_users_text_cannot_drive_the_terminal():
    Path("a.ank").write_text('p("\\u001b[2J").')
    for shown in (
        run("solve", "a.ank", "--query", "p(?x)", color=True),
        run("ask", "Jo \x1b[2J is. Is Jo?", color=True),
    ):
        assert "\x1b[2J" not in shown.output
        assert "\x1b[1m" in shown.output


def stored(text=RAIN):
    return json.loads(run("ask", text, "--json").stdout)


def check(result):
    Path("result.json").write_text(json.dumps(result))
    return run("check", "result.json")


@pytest.mark.parametrize("text", [RAIN, "Tom is a cat. Is Tom black?", "Most cats purr. Does Tom purr?"])
def test_check_accepts_what_ask_wrote(text):
    assert check(stored(text)).exit_code == 0


@pytest.mark.parametrize(
    ("alter", "words"),
    [
        (lambda result: result.update(answer="no"), "answer"),
        (lambda result: result.update(status="proven_under"), "status"),
        (lambda result: result.update(hypotheses=[{"label": "H1", "formula": "p"}]), "hypotheses"),
        (lambda result: result.update(proof=None), "no proof"),
        (lambda result: result.update(proof=None, reason="limit"), "status"),
        (lambda result: result.pop("answer"), "damaged"),
        (lambda result: result["question"].update(formula="dry(ground)"), "question"),
        (lambda result: result["steps"][0].update(quote="It is snowing."), "step 1"),
        (lambda result: result["proof"]["source"].update(text="It is snowing. " * 5), "not in the text"),
        (lambda result: result["proof"]["source"].update(text=RAIN[:51] + " It is not wet."), "neither quoted nor"),
        (lambda result: result.update(steps=[]), "steps"),
        (lambda result: result["proof"]["premises"][0].update(statement="snowing"), "does not follow"),
        (lambda result: result["proof"]["premises"][0].update(origin="given", quote=None, check=None), "no source"),
    ],
)
def test_check_refuses_an_altered_result(alter, words):
    alter(result := stored())
    shown = check(result)
    assert (shown.exit_code, shown.stdout) == (1, "")
    assert words in shown.stderr


def test_a_small_solve_loads_no_heavy_library():
    heavy = ("litellm", "scipy", "numba", "numpy", "pydantic")
    program = f"""
import sys
from ankyra.cli import main
main(["solve", {str(EXAMPLES / "refunds.ank")!r}], standalone_mode=False)
print([name for name in {heavy} if name in sys.modules])"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.endswith("\n[]\n")
