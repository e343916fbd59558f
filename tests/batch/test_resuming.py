"""Going on from what a stopped run left, and refusing to go on from anything else."""

import pytest

import ankyra
from tests.batch.support import answers, invoke, sums, write

pytestmark = pytest.mark.usefixtures("shares")


def refused(problems, output, cause, **settings):
    before = {file: file.read_bytes() for file in output.parent.rglob("*") if file.is_file()}
    with pytest.raises(ankyra.InputError, match=cause):
        ankyra.batch(problems, output, **settings)
    assert {file: file.read_bytes() for file in output.parent.rglob("*") if file.is_file()} == before


def test_output_cut_at_any_place_is_completed_to_the_same_bytes(output):
    problems = [*sums(2), {"no": "id"}, {"id": "ё", "theory": "p.", "query": "p"}]
    ankyra.batch(problems, output)
    whole = output.read_bytes()
    starts = [0, *(place + 1 for place, byte in enumerate(whole) if byte == ord("\n"))]
    for cut in {max(0, start + step) for start in starts for step in (-1, 0, 1, 8, 50)}:
        output.write_bytes(whole[:cut])
        assert ankyra.batch(problems, output).earlier == whole[: cut + 1].count(b"\n")
        assert output.read_bytes() == whole


def test_a_record_that_was_cut_off_does_no_harm(output):
    ankyra.batch(sums(1), output)
    with (output.parent / "results.jsonl.batch/record").open("a") as record:
        record.write("\n0123456789abcdef01234567 012")
    assert [ankyra.batch(sums(2), output).earlier for _ in range(2)] == [1, 2]


def test_only_new_lines_are_answered_wherever_they_stand(output, shares):
    first, second, third = sums(3)
    ankyra.batch([second], output)
    shares.clear()
    ankyra.batch([third, second, first], output)
    assert answers(output) == [(1, 2), (2, 3), (0, 1)]
    assert second["theory"].encode() not in b"".join(shares)


def test_a_mended_line_is_answered_once_its_error_line_is_removed(output):
    ankyra.batch([*sums(1), {"id": 1, "theory": "oops("}], output)
    refused(sums(2), output, "its line 2 is for the id 1, which has changed")
    output.write_bytes(output.read_bytes().splitlines()[0] + b"\r\n")
    ankyra.batch(sums(2), output)
    assert answers(output) == [(0, 1), (1, 2)]


def test_results_of_other_input_are_left_alone(output):
    ankyra.batch(sums(2), output)
    output.write_bytes(output.read_bytes() + b'{"id":2,"for')
    refused(sums(1), output, "other input")
    refused([{**problem, "query": "x + 1"} for problem in sums(3)], output, "other input")
    output.write_bytes(output.read_bytes().rpartition(b"\n")[0])
    refused(sums(1), output, "other input")


@pytest.mark.parametrize(
    "setting",
    [{"logic": "L1"}, {"timeout": 5}, {"model": "openai/other"}, {"hypotheses": False}, {"readings": 2}],
    ids=str,
)
def test_results_of_other_settings_are_left_alone(output, setting):
    ankyra.batch(sums(1), output)
    refused(sums(2), output, f"other settings: its {next(iter(setting))} is", **setting)


@pytest.mark.parametrize("content", [b"notes", b"notes\n", b'{"id":0', b'{"id":0,"status":"proven"}\n'])
def test_a_file_that_no_batch_wrote_is_left_alone(output, content):
    output.write_bytes(content)
    refused(sums(1), output, "no batch has a record of it")


def test_a_file_put_in_the_place_of_the_results_is_left_alone(tmp_path, output):
    ankyra.batch(sums(1), output)
    ours = output.read_bytes()
    ankyra.batch([{"id": 0, "theory": "p.", "query": "p"}], tmp_path / "other")
    for content, cause in [
        ((tmp_path / "other").read_bytes(), "not one that this batch wrote"),
        (ours + b"notes", "line 2 of"),
        (ours * 2, "has a result already"),
    ]:
        output.write_bytes(content)
        refused(sums(2), output, cause)


def test_deleting_the_results_starts_again(output):
    ankyra.batch(sums(2), output)
    output.unlink()
    ankyra.batch(sums(1), output, logic="auto")
    assert answers(output) == [(0, 1)]


def test_the_output_must_be_a_file_other_than_the_input(tmp_path):
    source = write(tmp_path / "p.jsonl", sums(1))
    (link := tmp_path / "link").symlink_to(source)
    for output, cause in [(link, "is the file of problems"), (tmp_path, "is not one"), ("-", "is not one")]:
        ran = invoke(source, "-o", output)
        assert (ran.exit_code, cause in ran.stderr) == (2, True)
    assert "cannot write" in invoke(source, "-o", tmp_path / "missing/results").stderr


def test_a_second_run_on_one_output_is_refused(output):
    tried = []
    ankyra.batch(sums(2), output, progress=lambda _: tried.append(refused(sums(2), output, "another batch")))
    assert tried
    assert answers(output) == [(0, 1), (1, 2)]
