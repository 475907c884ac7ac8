"""Running shards on a Dask cluster, through joblib's Dask backend."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from joblib import parallel_config
from joblib._dask import DaskDistributedBackend

from knight_tours.running import memory as budgets
from tour_engine.errors import BadInput, Unfinished

_NOISY = ("distributed", "distributed.client")
"""They log tracebacks for what the runner recovers from or reports itself."""
_CONNECT_SECONDS = 3
_WORKER_SECONDS = 10
_LEAST_DISPATCHED = 128
_PAUSE_FRACTION = 0.8
"""Dask pauses a worker at this share of its memory limit."""


@contextmanager
def connect(address: str) -> Iterator[None]:
    """Within this, joblib sends its tasks to the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise BadInput("--dask needs Dask: install knight-tours with its extra, 'cluster'") from None
    with ExitStack() as stack:
        for logger in map(logging.getLogger, _NOISY):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # A wrong address fails in many ways, from parsing to the handshake.
            raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
        stack.callback(_close, client)
        with parallel_config(backend=_Backend(client=client)):
            yield


def _close(client: Any) -> None:
    with suppress(Exception, asyncio.CancelledError):  # As when the scheduler has gone.
        client.close(timeout=1)


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """joblib's own backend waits for ever for a task that the scheduler has given up on."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Never 1, which joblib would run here; and enough to feed the workers that join later."""
        return max(_LEAST_DISPATCHED, int(super().effective_n_jobs(n_jobs)))

    def submit(self, func: Any, callback: Any = None) -> Any:
        def report_failure(future: Any) -> None:
            if future.exception() is not None:
                callback(future.exception())

        future = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        from distributed import KilledWorker

        if isinstance(out, KilledWorker):
            raise BrokenExecutor(str(out))
        if isinstance(out, CancelledError):
            raise Unfinished("the connection to the Dask scheduler was lost")
        return super().retrieve_result_callback(out)

    def abort_everything(self, ensure_ready: bool = True) -> None:
        """Dropping the futures also tells the workers that nobody wants their tasks."""
        super().abort_everything(ensure_ready)
        for future in list(self._results):
            future.release()


def watched(backend: Any) -> Any:
    """A backend on the same cluster that reports lost tasks."""
    return _Backend(client=backend.client, **backend.submit_kwargs)


def _workers(backend: Any) -> list[dict[str, Any]]:
    try:
        backend.client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        return list(backend.client.scheduler_info(n_workers=-1)["workers"].values())
    except TimeoutError:
        raise Unfinished(f"the Dask scheduler has had no worker for {_WORKER_SECONDS} seconds") from None
    except Exception as error:  # A closed client has several errors of its own.
        raise Unfinished(f"the connection to the Dask scheduler was lost: {error}") from None


def threads(backend: Any) -> int:
    return sum(worker["nthreads"] for worker in _workers(backend))


def share_out(backend: Any, memory: int | None, shared_bytes: int) -> budgets.Shares:
    """Each thread's share fits its worker's own limit, and `memory` for all the workers together."""
    workers = _workers(backend)
    total = sum(worker["nthreads"] for worker in workers)
    shares = []
    for worker in workers:
        limits = [int(worker["memory_limit"] * _PAUSE_FRACTION)] if worker["memory_limit"] else []
        limits += [memory * worker["nthreads"] // total] if memory else []
        budget = min(limits or [budgets.default_budget()])
        whole = budgets.share_out(budget, budgets.WORKER_PROCESS, shared_bytes, 1, threads=True)
        shares.append(whole.each // worker["nthreads"])
    return budgets.Shares(total, min(shares))


def cancellation() -> Callable[[], bool] | None:
    """On a Dask worker, a test of whether the running task's client has gone or no longer wants it."""
    from distributed import get_worker

    try:
        worker = get_worker()
        task = worker.state.tasks[worker.get_current_task()]
    except (ValueError, KeyError):
        return None
    return lambda: task.state == "cancelled"
