"""Workers on a Dask cluster. They are sent problems, settings and replies, and never a key or an address."""

from math import inf
from time import monotonic
from typing import Any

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
        try:
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="ankyra"
            )
        except (ValueError, TypeError) as error:
            raise InputError(f"the scheduler must be an address such as tcp://10.0.0.5:8786: {error}") from None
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
        return _SHARES_PER_THREAD * max(1, self._threads)

    def run(self, share: bytes) -> bytes:
        """Dask itself gives the share of a dead worker to another, a few times over."""
        try:
            return bytes(self._client.submit(_answer_share, release(), share, pure=False).result())
        except KilledWorker:
            raise WorkerDied("as Dask reports") from None
        except AnkyraError:
            raise
        except Exception as error:
            raise _failure(error) from None

    def close(self) -> None:
        self._client.close()


def _failure(error: Exception) -> AnkyraError:
    return AnkyraError(
        f"the cluster failed: {type(error).__name__}: {error!s:.300}\n"
        f"hint: the scheduler must be running, and it and each worker need Ankyra {release()}"
    )


def _answer_share(wanted_release: str, share: bytes) -> bytes:
    if release() != wanted_release:
        raise AnkyraError(
            f"a worker has Ankyra {release()}, and this machine has {wanted_release}; install one release"
        )
    return answer_share(share)
