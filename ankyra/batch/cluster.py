"""Workers on a Dask cluster. They are sent problems, settings and replies, and never a key or an address."""

import pickle
import warnings
from math import inf
from time import monotonic
from typing import Any, cast

from ankyra.batch.answering import WorkerDied, answer_share, release
from ankyra.logic.errors import AnkyraError, InputError

try:
    from distributed import Client, KilledWorker
except ImportError:
    raise InputError('a scheduler needs Dask: install Ankyra with its extra "dask"') from None

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 2
# A second share waits at each worker, so that none idles while results travel.
_SHARES_PER_THREAD = 2


class Cluster:
    def __init__(self, address: str) -> None:
        # In two steps, since a client that fails to start hangs Python's exit unless it is closed.
        self._client = cast(Any, Client.__new__(Client))
        try:
            self._client.__init__(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="ankyra")
        except (ValueError, TypeError) as error:
            self.close()
            raise InputError(f"cannot use the scheduler's address: {error}\nhint: write tcp://HOST:PORT") from None
        except OSError as error:
            raise AnkyraError(f"cannot reach the scheduler: {error}") from None
        self._threads, self._counted = 0, -inf

    def slots(self) -> int:
        """Workers may come and go. With none, a share still waits at the scheduler, where an autoscaler sees it."""
        if monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:
            try:
                self._threads, self._counted = sum(self._client.nthreads().values()), monotonic()
            except Exception as error:  # A client that has lost its scheduler fails in many ways.
                raise _failure(error) from None
            if not self._threads:
                warnings.warn("the scheduler has no workers; the batch waits for one", stacklevel=1)
        return _SHARES_PER_THREAD * max(1, self._threads)

    def run(self, share: bytes) -> bytes:
        """Dask itself gives the share of a dead worker to another, a few times over."""
        try:
            return bytes(self._client.submit(pickle.loads, pickle.dumps(_Parcel(share)), pure=False).result())
        except KilledWorker:
            raise WorkerDied("as Dask reports") from None
        except AnkyraError:
            raise
        except Exception as error:
            raise _failure(error) from None

    def close(self) -> None:
        self._client.close()


class _Parcel:
    """Unpickling it answers the share. A worker that lacks Ankyra then fails the task; handed a function, it dies."""

    def __init__(self, share: bytes) -> None:
        self._share = share

    def __reduce__(self) -> tuple[Any, ...]:
        return _answer_share, (release(), self._share)


def _failure(error: Exception) -> AnkyraError:
    return AnkyraError(
        f"the cluster failed: {type(error).__name__}: {error!s:.300}\n"
        f"hint: the scheduler must be running, and each worker needs Ankyra {release()}"
    )


def _answer_share(wanted_release: str, share: bytes) -> bytes:
    if release() != wanted_release:
        raise AnkyraError(
            f"a worker has Ankyra {release()}, and this machine has {wanted_release}; install one release"
        )
    return answer_share(share)
