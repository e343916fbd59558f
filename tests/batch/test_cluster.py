"""A real `dask scheduler` and two `dask worker` processes, on loopback."""

import json
import subprocess
from contextlib import ExitStack
from importlib import import_module

import pytest

import ankyra
from tests.batch.support import answers, held_worker, running, set_traps, sums, trap, until
from tests.batch.test_models import all_yes, cats, faithful, run


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The scheduler's process and its address. It starts before any key is set."""
    set_traps(tmp_path, monkeypatch)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    file = tmp_path / "scheduler.json"
    shared = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
    options = {"module": "dask", "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    with ExitStack() as stack:
        scheduler = stack.enter_context(running("scheduler", "--port", 0, *shared, **options))
        for _ in range(2):
            worker = ("--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
            stack.enter_context(running("worker", *worker, *shared, **options))
        yield scheduler, json.loads(until(lambda: file.exists() and file.read_text()))["address"]


def test_a_batch_outlives_a_worker_and_resumes_after_the_scheduler(cluster, server, tmp_path, output, monkeypatch):
    scheduler, address = cluster
    # Dask also resolves the scheduler's host with a dummy port, to which it does not connect.
    server.reachable += [("127.0.0.1", port) for port in (int(address.rpartition(":")[2]), 1234)]
    problems = [*sums(300)[:150], trap("slow"), *sums(300)[150:], *cats(2)]
    server.reply(*[faithful] * 4)

    def kill_a_worker(_):
        if any(tmp_path.glob("held-*")) and not (tmp_path / "go").exists():
            held_worker(tmp_path).kill()
            (tmp_path / "go").touch()

    run(server, problems, output, scheduler=address, progress=kill_a_worker)
    right = [(number, number + 1) for number in range(400)]
    expected = [*right[:150], ("slow", "yes"), *right[150:300], *all_yes(2)]
    assert answers(output) == expected
    assert len(list(tmp_path.glob("held-*"))) == 2

    problems += sums(400)[300:]
    monkeypatch.setattr(import_module("ankyra.batch.cluster"), "_SECONDS_TO_CONNECT", 2)
    with pytest.raises(ankyra.AnkyraError, match="the cluster failed"):
        run(server, problems, output, scheduler=address, progress=lambda _: (scheduler.kill(), scheduler.wait()))
    run(server, problems, output, jobs=1)
    assert answers(output) == expected + right[300:]


@pytest.mark.parametrize("address", ["pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_a_malformed_address_is_refused(output, address):
    with pytest.raises(ankyra.InputError, match="cannot use the scheduler's address"):
        ankyra.batch(sums(1), output, scheduler=address)
