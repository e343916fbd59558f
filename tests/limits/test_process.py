"""The command as a process: short of memory, interrupted, cut off from its reader, and with nowhere to write."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs ulimit -v and /dev/full")

ANKYRA = [sys.executable, "-m", "ankyra"]
CUBE = "sort s = 1..250. forall a in s, b in s, c in s (p(a, b) & p(b, c) => p(a, c) | q(a)). ?- p(1, 2)."
# A command that has half written a file when it enters native code that lasts for minutes, or sleeps.
STUCK = """
import hashlib, sys, time
from ankyra.cli import main
from ankyra.logic.files import whole_file

@main.command()
def stuck():
    with whole_file("out.csv") as draft:
        draft.write_text("half")
        print("started", flush=True)
        {}

main(["stuck"])
"""


def run(arguments, stdin="", **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(arguments, input=stdin, text=True, timeout=120, **options)


def short_of_memory(arguments, stdin=""):
    return run(["bash", "-c", 'ulimit -v 100000 && exec "$@"', "-", *ANKYRA, *arguments], stdin)


def test_memory_that_runs_out_in_solving_gives_limit():
    ended = short_of_memory(["solve", "-", "--json", "--timeout", "100"], CUBE)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert '"reason":"limit","detail":"the memory ran out"' in ended.stdout


@pytest.mark.parametrize("command", ["solve", "check"])
def test_memory_that_runs_out_in_reading_is_an_error_line(command):
    ended = short_of_memory([command, "/dev/zero"])
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, "", "error: the memory ran out\n")


@pytest.mark.parametrize("work", ["hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)", "time.sleep(600)"])
def test_ctrl_c_ends_a_command_and_leaves_the_old_file(work, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    # A background job inherits an ignored SIGINT.
    program = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{STUCK.format(work)}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "started\n"
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, "")
        finally:
            process.kill()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out.csv": "old"}


@pytest.mark.parametrize("command", ["solve", "export"])
def test_a_closed_pipe_ends_a_command_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        ended = run([*ANKYRA, command, "-"], "p. ?- p.", stdout=closed)
    assert (ended.returncode, ended.stderr) == (1, "")


def test_a_full_disk_is_an_error_line():
    with open("/dev/full", "wb") as full:
        ended = run([*ANKYRA, "solve", "-"], "p. ?- p.", stdout=full)
    assert (ended.returncode, ended.stderr) == (1, "error: [Errno 28] No space left on device\n")


def test_the_compiled_engine_loads_where_no_folder_is_writable():
    program = """
import tempfile
def refuse(*_, **__): raise PermissionError
tempfile.TemporaryFile = refuse  # With this, numba tries each folder that might keep its cache.
import ankyra.engine.datalog.symbol_keys
"""
    ended = run([sys.executable, "-c", program])
    assert ended.returncode == 0
    assert "set NUMBA_CACHE_DIR" in ended.stderr
