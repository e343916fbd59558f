"""Workers on this machine.

Each has pipes of its own. The pools of the standard library and of loky share one, so a worker that is killed as it
replies hangs them, and any death fails the work of all.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import IO, Any, cast

from loky import cpu_count

from ankyra.batch.answering import WorkerDied, answer_share
from ankyra.logic.errors import AnkyraError

# The caller's script is never imported, so it needs no `__main__` guard.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_ONE_THREAD_EACH = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_ATTEMPTS_TO_START = 3


class Processes:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or cpu_count()
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._is_closed = False
        self._lock = Lock()

    def slots(self) -> int:
        return self._jobs

    def run(self, share: bytes) -> bytes:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._start()
        outcomes = self._exchange(worker, share)
        self._idle.append(worker)
        return outcomes

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            while self._all:
                self._all.pop().stop()
        while self._idle:
            self._idle.pop().close_pipes()

    def _start(self) -> "_Worker":
        """A worker that dies before it is ready is no fault of a problem."""
        for _ in range(_ATTEMPTS_TO_START):
            try:
                with self._lock:
                    if self._is_closed:
                        break
                    self._all.add(worker := _Worker())
                self._exchange(worker, None)
                return worker
            except (WorkerDied, OSError) as error:
                cause = error
        raise AnkyraError("the batch has ended" if self._is_closed else f"a worker could not start: {cause}")

    def _exchange(self, worker: "_Worker", share: bytes | None) -> bytes:
        try:
            return worker.exchange(share)
        except (OSError, EOFError, pickle.UnpicklingError):
            with self._lock:
                self._all.discard(worker)
                status = worker.stop()
            worker.close_pipes()
            raise WorkerDied(f"signal {-status}" if status < 0 else f"exit status {status}") from None


class _Worker:
    def __init__(self) -> None:
        # In a session of its own, it does not hear Ctrl-C, and can be killed together with what it has started.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD_EACH | dict(os.environ),
            start_new_session=True,
        )
        self._to, self._from = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def exchange(self, share: bytes | None) -> bytes:
        """With no share, it waits for the word that the worker is ready."""
        if share is not None:
            _send(share, self._to)
        return cast(bytes, pickle.load(self._from))

    def stop(self) -> int:
        if self._process.returncode is None:
            with suppress(OSError):
                _kill(self._process.pid)
        return self._process.wait()

    def close_pipes(self) -> None:
        self._from.close()
        with suppress(OSError):
            self._to.close()


def serve() -> None:
    """A worker's life. It ends the moment that its input does, which is when the parent ends, however that is."""
    shares: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            with open(0, "rb", closefd=False) as pipe:
                while True:
                    shares.put(pickle.load(pipe))
        finally:
            _kill(os.getpid())

    with suppress(BrokenPipeError), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # What a library prints must not pass for a reply.
        Thread(target=listen, daemon=True).start()
        _send(b"", replies)
        while True:
            _send(answer_share(shares.get()), replies)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _kill(worker: int) -> None:
    if sys.platform == "win32":
        os.kill(worker, signal.SIGTERM)
    else:
        os.killpg(worker, signal.SIGKILL)
