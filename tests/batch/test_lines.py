"""What a line may be, and what it gives."""

import json

import pytest
from click.testing import CliRunner

import ankyra
from ankyra.batch import problems
from ankyra.cli import main
from ankyra.stored import check_stored
from benchmarks.batch import problems as varied
from tests.batch.support import answers, invoke, read, sums, write

pytestmark = pytest.mark.usefixtures("shares")
RAIN = "It is raining. If it is raining, the ground is wet."


def test_a_line_is_the_results_json_plus_its_id(output):
    lines = [
        {"id": "a", "text": RAIN, "question": "Is the ground wet?"},
        {"id": 2, "theory": "p. p => q.", "query": "q"},
    ]
    tally = ankyra.batch(lines, output)
    results = ankyra.ask(RAIN, "Is the ground wet?"), ankyra.solve("p. p => q.", "q")
    assert read(output) == [{"id": a["id"], **json.loads(b.to_json())} for a, b in zip(lines, results, strict=True)]
    assert (tally.total, tally.done, tally.earlier, tally.statuses) == (2, 2, 0, {"proven": 2})
    assert [check_stored(line).answer for line in output.read_text().splitlines()] == ["yes", "yes"]


def test_check_takes_a_file_of_results(output):
    ankyra.batch([{"id": 'a"', "theory": "p("}, *sums(2), {}], output)
    checked = CliRunner().invoke(main, ["check", str(output), "--json"])
    assert [json.loads(line)["answer"] for line in checked.stdout.splitlines()] == [1, 2]
    whole = output.read_text()
    for forged in ('"answer":3,', '"answer":3,"line":1,"error":"none",'):
        output.write_text(whole.replace('"answer":2,', forged))
        assert CliRunner().invoke(main, ["check", str(output)]).exit_code == 1


def test_varied_problems_are_answered_in_order(output):
    ankyra.batch(varied(60), output)
    assert answers(output) == [(problem["id"], problem["answer"]) for problem in varied(60)]


@pytest.mark.parametrize(
    ("line", "identity", "cause"),
    [
        (b'{"id": "x", "theory": "p.', None, "not JSON: Unterminated string starting at column 23"),
        (b"[1]", None, "must be a JSON object"),
        (b"[" * 100_000, None, "nesting too deep"),
        (b'{"theory": "p.", "query": "p"}', None, 'no "id"'),
        (b'{"id": true, "text": "?"}', None, "a string, or a whole number"),
        (b'{"id": 1.5, "text": "?"}', None, "a string, or a whole number"),
        (b'{"id": 123456789012345678901234567890, "text": "?"}', None, "at most 18 digits"),
        (b'{"id": 0.0, "theory": "p.", "query": "p"}', None, "line 1 has the id 0 already"),
        (b'{"id": "\\ud800", "text": "?"}', None, "not UTF-8"),
        (b'{"id": "x", "text": "caf\xe9?"}', "x", "not UTF-8"),
        (b'{"id": "x"}', "x", "has neither"),
        (b'{"id": "x", "text": "?", "theory": "p."}', "x", "has both"),
        (b'{"id": "x", "theory": "p.", "theory": "q.", "query": "p"}', "x", '"theory" is given twice'),
        (b'{"id": "x", "theory": "p. ?- p.", "question": "q"}', "x", 'goes with a "query"'),
        (b'{"id": "x", "theory": ["p."], "query": "p"}', "x", '"theory" must be a string'),
        (b'{"id": "x", "theory": "p(a)).", "query": "p(a)"}', "x", "line 1, column 5"),
        (b'{"id": "x", "theory": "p.", "query": "p", "logic": "L9"}', "x", "logic must be"),
        (b'{"id": "x", "theory": "include(\'a.ax\').", "syntax": "tptp"}', "x", '"syntax" must be'),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_line_gets_an_error_line_and_the_rest_go_on(tmp_path, output, line, identity, cause):
    first, last = (json.dumps(problem).encode() for problem in sums(2))
    (source := tmp_path / "p.jsonl").write_bytes(b"\n".join([first, b"", line, last]))
    for _ in range(2):
        ran = invoke(source, "-o", output)
        before, error, after = read(output)
        assert (before["answer"], error["id"], error["line"], after["answer"]) == (1, identity, 3, 2)
        assert cause in error["error"]
        assert ran.exit_code == 0
        assert "on 1 of its lines" in ran.stderr


def test_a_line_past_the_limit_is_skipped_whole(tmp_path, output, monkeypatch):
    monkeypatch.setattr(problems, "MAX_LINE_LENGTH", 100)
    ankyra.batch(write(tmp_path / "p.jsonl", [{"id": "x", "text": "a" * 3_000_000}, *sums(1)]), output)
    assert answers(output) == [(None, "the line is longer than 100 characters"), (0, 1)]


def test_a_number_and_its_digits_are_different_ids(output):
    ankyra.batch([{"id": each, "theory": "p.", "query": "p"} for each in (1, "1", 2**62 + 1, 'é"\n')], output)
    assert answers(output) == [(1, "yes"), ("1", "yes"), (2**62 + 1, "yes"), ('é"\n', "yes")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n\n"])
def test_a_file_is_the_same_input_however_it_is_saved(tmp_path, output, encoding, ending):
    lines = [{"id": "ё\u2028", "theory": "дождь.", "query": "дождь", "text": None, "question": float("nan")}, *sums(1)]
    ankyra.batch(lines, output)
    text = "".join(json.dumps(line, ensure_ascii=False, sort_keys=True) + ending for line in lines)
    (source := tmp_path / "p.jsonl").write_bytes(text.encode(encoding))
    assert ankyra.batch(source, output).earlier == 2
    assert answers(output) == [("ё\u2028", "yes"), (0, 1)]


@pytest.mark.parametrize(
    ("content", "cause"), [(json.dumps(sums(2), indent=1), "spread over lines"), ("id,text\n1,a\n", "not JSON")]
)
def test_a_file_of_another_kind_is_refused(tmp_path, output, content, cause):
    (source := tmp_path / "p").write_text(content)
    ran = invoke(source, "-o", output)
    assert (ran.exit_code, cause in ran.stderr, output.exists()) == (2, True, False)


def test_problems_may_come_on_standard_input(output):
    assert invoke("-", "-o", output, input=json.dumps(sums(1)[0])).exit_code == 0
    assert answers(output) == [(0, 1)]


def test_a_line_chooses_no_model_and_names_no_file(tmp_path, output, server):
    (file := tmp_path / "rain.txt").write_text(RAIN)
    line = {"question": "Is the ground wet?", "model": server.model, "api_base": server.api_base}
    ankyra.batch([{"id": 1, "text": RAIN, **line}, {"id": 2, "text": str(file), **line}], output)
    assert answers(output) == [(1, "yes"), (2, None)]
    assert not server.requests


def test_a_line_has_its_own_logic_unless_the_run_has_one(tmp_path, output):
    line = {"theory": "red(?x) => big(?x). not big(bob).", "query": "red(bob)"}
    lines = [{"id": 1, **line}, {"id": 2, "logic": "L1", **line}]
    ankyra.batch(lines, output)
    ankyra.batch(lines, tmp_path / "auto", logic="auto")
    assert (answers(output), answers(tmp_path / "auto")) == ([(1, "no"), (2, None)], [(1, "no"), (2, "no")])


@pytest.mark.parametrize(
    "setting",
    [{"jobs": 0}, {"concurrency": 0}, {"timeout": 0}, {"readings": 0}, {"scheduler": " "}, {"api_base": "nowhere"}],
)
def test_a_bad_setting_is_refused_before_anything_is_written(tmp_path, output, setting):
    with pytest.raises(ankyra.InputError):
        ankyra.batch(sums(1), output, **setting)
    assert not list(tmp_path.iterdir())
