"""Connects joblib to a running Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from joblib import ParallelBackendBase
lazy from distributed import Client, KilledWorker

from rwverify.errors import InputError, require_extra

CONNECT_TIMEOUT_SECONDS = 5


@contextmanager
def connect_backend(address: str) -> Iterator[ParallelBackendBase]:
    """Yield a joblib backend on the Dask scheduler at `address`."""
    with _connect_client(address.strip()) as client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"the Dask cluster at {address} has no worker: start some with "
                f"`dask worker {address} --nworkers auto --nthreads 1`"
            ) from error
        try:
            yield _DaskBackend(client)
        except (KilledWorker, CancelledError) as error:
            raise InputError(
                f"the Dask cluster at {address} cancelled a task, having lost its scheduler or "
                "every worker that tried it: see the cluster's log, or run without --scheduler"
            ) from error


class _DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    """A joblib backend on a Dask client. joblib's own never returns if Dask cancels a task."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self._client, self._futures = client, list[Any]()

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Return at least 2, since joblib runs the tasks itself if there is one worker."""
        return max(2, sum(self._client.nthreads().values()))

    def submit(self, func: Any, callback: Callable[[Any], object]) -> Any:
        self._futures.append(future := self._client.submit(func, pure=False))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


def _connect_client(address: str) -> Any:
    require_extra("cluster", module="distributed", option="--scheduler")
    # It would log a traceback for each failure that is reported here in one message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    if not address:  # Dask would start a cluster of its own.
        raise InputError("the scheduler's address is empty: give one such as tcp://HOST:8786")
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address!r}: start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://HOST:8786"
        ) from error
