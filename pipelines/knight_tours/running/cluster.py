"""Running shards on a Dask cluster.

Dask unpickles a task in its scheduler and in a worker's message layer, where a missing package is fatal and
silent. So a task is a function pickled by value, whose arguments are plain data.

Each shard is sent to a chosen worker with its share of memory, and only when that share is free. So the
shards in progress stay within every limit, whichever workers come and go.
"""

import asyncio
import logging
import queue
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from knight_tours.running import memory as budgets
from knight_tours.running.parcels import parcel_of
from knight_tours.running.team import Outcome
from knight_tours.text import in_bytes
from tour_engine.errors import BadInput, Unfinished
from tour_engine.plans import Plan, Shard

if TYPE_CHECKING:
    from distributed import Client, Future, Worker

log = logging.getLogger(__name__)

_NOISY = ("distributed", "distributed.client")
"""They log tracebacks for what the runner recovers from or reports itself."""
_CONNECT_SECONDS = 3
_WORKER_SECONDS = 10
_SURVEY_SECONDS = 1
_MOST_OF_A_LIMIT = 0.8
_LOST = "the connection to the Dask scheduler was lost"
_DIFFERENT = (
    "the Dask worker {} lacks knight-tours, or has other code than this command: "
    "install the same version on every worker"
)


class Room(NamedTuple):
    """The threads of a worker, and the bytes that its whole process may hold."""

    threads: int
    memory: int


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    """A client of the scheduler at `address`."""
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
        try:
            yield client
        finally:
            with suppress(Exception, asyncio.CancelledError):  # As when the scheduler has gone.
                client.close(timeout=1)


def threads(client: "Client") -> int:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        return max(1, sum(client.nthreads().values()))
    except TimeoutError:
        raise Unfinished(f"the Dask scheduler has had no worker for {_WORKER_SECONDS} seconds") from None
    except Exception as error:  # A closed client has several errors of its own.
        raise Unfinished(f"{_LOST}: {error}") from None


def _survey(client: "Client", known: Mapping[str, Room]) -> dict[str, Room]:
    """The workers that take work now, oldest first. Each is asked only once."""

    def room(dask_worker: "Worker") -> tuple[int, int] | None:
        try:
            from knight_tours.running.memory import default_budget
        except ImportError:
            return None
        manager = dask_worker.memory_manager
        fraction = min(_MOST_OF_A_LIMIT, manager.memory_pause_fraction or 1)
        return dask_worker.state.nthreads, int((manager.memory_limit or 0) * fraction) or default_budget()

    try:
        workers = client.scheduler_info(n_workers=-1).get("workers", {})
        paused = {address for address, each in workers.items() if each["status"] != "running"}
        present = client.nthreads().keys() - paused
        new = client.run(room, workers=list(ask), on_error="ignore") if (ask := present - set(known)) else {}
    except Exception as error:
        raise Unfinished(f"{_LOST}: {error}") from None
    if bare := [address for address, each in new.items() if each is None]:
        raise BadInput(_DIFFERENT.format(bare[0]))
    return {address: Room(*each) for address, each in {**known, **new}.items() if address in present}


def crew(rooms: Mapping[str, Room], memory: float, fixed: int, too_small: int) -> dict[str, Room]:
    """The workers to use, with their parts of `memory`, and only as many threads as get a useful share.

    A process needs `fixed` bytes beside its shards, and a share must be larger than `too_small`.
    """
    largest = int(min(memory, max((each.memory for each in rooms.values()), default=0))) - fixed
    least = max(budgets.LEAST_SHARE, too_small + 1, min(too_small * 3 // 2, largest))
    able = {address: each for address, each in rooms.items() if each.memory >= fixed + least}
    while able:
        total = sum(each.threads for each in able.values())
        parts = {at: int(min(each.memory, memory * each.threads / total)) for at, each in able.items()}
        if parts[poorest := min(reversed(parts), key=parts.__getitem__)] >= fixed + least:
            return {at: Room(min(able[at].threads, (own - fixed) // least), own) for at, own in parts.items()}
        del able[poorest]
    return {}


def _crews(client: "Client", memory: float, fixed: int, too_small: int) -> Iterator[dict[str, Room]]:
    """The crew as it is now, each time. Raises if no worker is large enough, and none joins in time."""
    rooms: dict[str, Room] = {}
    waiting = False
    deadline = time.monotonic() + _WORKER_SECONDS * (memory > fixed + max(budgets.LEAST_SHARE, too_small))
    while True:
        if hired := crew(rooms := _survey(client, rooms), memory, fixed, too_small):
            deadline = inf
        elif rooms and time.monotonic() >= deadline:
            most = in_bytes(min(memory, max(each.memory for each in rooms.values())))
            need = "a shard that cannot be split" if too_small else "a start"
            raise (budgets.OutOfMemory if too_small else budgets.TooLittleMemory)(
                f"no Dask worker can have over {most} of memory, which is too little for {need}: "
                "raise the workers' --memory-limit, or any --memory"
            )
        elif not waiting:
            log.info("Waiting for a Dask worker with enough memory to join.")
        waiting = not hired
        yield hired


def outcomes(
    client: "Client",
    plan: Plan[object],
    feed: Callable[[], Iterator[Shard]],
    memory: float,
    too_small: int,
    most: float,
) -> Generator[Outcome, None, None]:
    """The outcome of each shard that `feed` gives, `most` at a time. Closing this cancels the rest."""
    from distributed import KilledWorker

    def run_shard(parcel: tuple[str, str, bytes], shard: list[int], share: int, at: str) -> "Outcome | None":
        from distributed import get_worker

        try:
            from knight_tours.running.parcels import run_parcel
            from knight_tours.running.team import Outcome
        except ImportError:
            return None
        if (worker := get_worker()).address != at:  # Dask has moved it, but its share is not here.
            return Outcome(tuple(shard))
        task = worker.state.tasks.get(worker.get_current_task())
        threads = int(min(worker.state.nthreads, most))
        return run_parcel(
            parcel, tuple(shard), share, threads, lambda: task is None or task.state == "cancelled"
        )

    parcel, fixed = parcel_of(plan), budgets.WORKER_PROCESS + budgets.BOOKKEEPING + plan.shared_bytes
    crews, held, due = _crews(client, memory, fixed, too_small), Counter[str](), 0.0
    finished: queue.SimpleQueue[Future[Outcome | None]] = queue.SimpleQueue()
    pending: dict[Future[Outcome | None], tuple[Shard, str, int]] = {}
    ready: list[Shard] = []
    try:
        while (ready := ready or list(islice(feed(), 1))) or pending:
            if time.monotonic() >= due:
                hired, due = next(crews), time.monotonic() + _SURVEY_SECONDS
            for_shards = memory - fixed * len({*hired, *+held})
            for at, room in hired.items():
                share = (room.memory - fixed) // room.threads
                while (
                    ready
                    and len(pending) < most
                    and held[at] + share <= room.memory - fixed
                    and held.total() + share <= for_shards
                ):
                    task = run_shard, parcel, list(ready[0]), share, at
                    future = client.submit(*task, pure=False, workers=[at], allow_other_workers=True)
                    future.add_done_callback(finished.put)
                    pending[future], held[at] = (ready[0], at, share), held[at] + share
                    ready = list(islice(feed(), 1))
            try:
                future = finished.get(timeout=_SURVEY_SECONDS)
            except queue.Empty:
                continue
            shard, at, share = pending.pop(future)
            held[at] -= share
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Outcome(shard, killed=True)
            if outcome is None:
                raise BadInput(_DIFFERENT.format(at))
            if not outcome.memory:
                hired = next(crews)
            killed = outcome.killed or not (outcome.memory or at in hired)
            yield outcome._replace(worker=f"{at} {outcome.worker}", killed=killed)
    except (CancelledError, asyncio.CancelledError):
        raise Unfinished(_LOST) from None
    finally:
        for future in pending:
            future.release()
