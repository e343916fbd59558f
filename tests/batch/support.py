import json
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
from click.testing import CliRunner

from ankyra.cli import main

# Given to workers as `sitecustomize`: a theory can then end its worker, or hold it until a file appears.
TRAPS = """
import os, time
import ankyra.engine
solve = ankyra.engine.solve

def trapped(theory, *others):
    if theory == "deadly.":
        os.kill(os.getpid(), 9)
    if theory == "greedy.":
        raise MemoryError
    if theory == "slow.":
        folder = os.path.dirname(__file__)
        open(os.path.join(folder, f"held-{os.getpid()}"), "w").close()
        while not os.path.exists(os.path.join(folder, "go")):
            time.sleep(0.01)
    return solve(theory, *others)

ankyra.engine.solve = trapped
"""


def set_traps(folder, monkeypatch):
    (folder / "sitecustomize.py").write_text(TRAPS)
    monkeypatch.setenv("PYTHONPATH", str(folder))


def held_worker(folder):
    return psutil.Process(int(until(lambda: next(folder.glob("held-*"), None)).name.removeprefix("held-")))


def sums(count):
    return [{"id": n, "theory": f"var x in int. x = {n} + 1.", "query": "x"} for n in range(count)]


def trap(name):
    return {"id": name, "theory": f"{name}.", "query": name}


def write(path, problems):
    path.write_text("".join(f"{json.dumps(problem)}\n" for problem in problems))
    return path


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def answers(path):
    return [(line["id"], line.get("error") or line["answer"]) for line in read(path)]


def invoke(*arguments, **options):
    return CliRunner().invoke(main, ["batch", *map(str, arguments)], **options)


@contextmanager
def running(*arguments, module="ankyra", **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, **{"stderr": subprocess.PIPE, "text": True, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    end = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.005)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
