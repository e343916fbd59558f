"""Real processes, and real signals."""

import os
import resource
import signal
import subprocess
import sys

import psutil
import pytest

import ankyra
from tests.batch.support import answers, has_ended, held_worker, running, set_traps, sums, trap, until, write


def right(count):
    return [(number, number + 1) for number in range(count)]


def test_each_id_appears_once_however_often_the_run_is_killed(tmp_path, output):
    source = write(tmp_path / "p.jsonl", sums(2500))
    output.touch()
    for _ in range(3):
        size = output.stat().st_size
        with running("batch", source, "-o", output, "--jobs", 1) as process:
            until(lambda size=size: output.stat().st_size > size or process.poll() is not None)
    assert ankyra.batch(source, output).earlier
    assert answers(output) == right(2500)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_leaves_no_worker_even_in_the_middle_of_a_problem(tmp_path, output, monkeypatch, stop, status):
    set_traps(tmp_path, monkeypatch)
    source = write(tmp_path / "p.jsonl", [*sums(1), trap("slow")])
    with running("batch", source, "-o", output, "--jobs", 1, start_new_session=True) as process:
        worker = held_worker(tmp_path)
        until(lambda: output.stat().st_size)
        os.killpg(process.pid, stop)
        assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == status
    until(lambda: has_ended(worker))
    assert answers(output) == right(1)


def test_a_problem_that_kills_its_worker_fails_alone(tmp_path, output, monkeypatch):
    set_traps(tmp_path, monkeypatch)
    before = psutil.Process().children()
    ankyra.batch([*sums(60)[:30], trap("deadly"), trap("greedy"), *sums(60)[30:]], output, jobs=2)
    found = answers(output)
    assert found[:30] + found[32:] == right(60)
    assert "died on this problem at each try (signal 9)" in found[30][1]
    assert found[31] == ("greedy", "the memory ran out")
    assert psutil.Process().children() == before


def test_a_worker_that_is_killed_from_outside_costs_no_answer(tmp_path, output, monkeypatch):
    set_traps(tmp_path, monkeypatch)

    def kill_once(_):
        if any(tmp_path.glob("held-*")) and not (tmp_path / "go").exists():
            held_worker(tmp_path).kill()
            (tmp_path / "go").touch()

    ankyra.batch([trap("slow"), *sums(3)], output, jobs=1, progress=kill_once)
    assert answers(output) == [("slow", "yes"), *right(3)]


def test_workers_that_cannot_start_are_no_fault_of_the_problems(tmp_path, output, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os; os._exit(3)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(ankyra.AnkyraError, match="could not start: exit status 3"):
        ankyra.batch(sums(3), output)
    assert not output.read_bytes()


def test_a_full_disk_leaves_whole_lines_to_go_on_from(tmp_path, output):
    source = write(tmp_path / "p.jsonl", sums(50))
    ankyra.batch(sums(2), output, jobs=1)
    most = output.stat().st_size + 100
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))}
    with running("batch", source, "-o", output, "--jobs", 1, **limited) as process:
        assert "cannot write" in process.communicate(timeout=60)[1]
    assert (process.returncode, answers(output)) == (2, right(2))
    ankyra.batch(source, output, jobs=1)
    assert answers(output) == right(50)


def test_a_script_needs_no_main_guard(tmp_path, output):
    script = tmp_path / "script.py"
    script.write_text(f"import ankyra\nprint('once')\nankyra.batch({sums(2)}, {str(output)!r})")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (ran.stdout, ran.stderr, answers(output)) == ("once\n", "", right(2))
