"""Running a shard in a worker: a thread of this process, or another process that must first prove itself."""

import os
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tour_engine.plans import Cancelled, Limits, Plan, Shard, ShardTooLarge, Tally, code_digest

Parcel = tuple[str, str, bytes]
"""A plan for another process, as plain data: the digest of the code, its fingerprint, and its pickle."""

_STOPPING_SECONDS = 1.0
_IDLE_SECONDS = 3.0
"""After this long without a shard, another process gives its memory back."""


class Outcome(NamedTuple):
    """An attempt at a shard, with `memory` bytes. There is no `tally` if it did not fit or did not run."""

    shard: Shard
    tally: Tally | None = None
    cpu_seconds: float = 0.0
    worker: str = ""
    memory: int = 0
    killed: bool = False


def _attempt(plan: Plan[object], shard: Shard, limits: Limits) -> Outcome:
    from tour_engine.jit import compile_seconds

    began = time.thread_time() - compile_seconds()
    tally = None
    with suppress(ShardTooLarge, MemoryError, Cancelled):
        limits.poll()
        tally = plan.run(shard, limits)
    seconds = max(0.0, time.thread_time() - compile_seconds() - began)
    return Outcome(shard, tally, seconds, f"{os.getpid()} {threading.get_ident()}", limits.memory)


class Threaded:
    """A plan on threads, which cannot be killed: they are asked to stop, and waited for."""

    def __init__(self, plan: Plan[object]) -> None:
        self._plan, self._stopping = plan, threading.Event()
        self._running: set[Shard] = set()

    def __call__(self, shard: Shard, memory: int) -> Outcome:
        self._running.add(shard)
        try:
            return _attempt(self._plan, shard, Limits(memory, self._stopping.is_set))
        finally:
            self._running.discard(shard)

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _STOPPING_SECONDS
        while self._running and time.monotonic() < deadline:
            time.sleep(0.01)


def parcel_of(plan: Plan[object]) -> Parcel:
    return code_digest(), plan.fingerprint, pickle.dumps(plan)


_idle: list[threading.Timer] = []


def run_parcel(
    parcel: Parcel, shard: Shard, memory: int, cancelled: Callable[[], bool] | None = None
) -> Outcome | None:
    """None if this process's code differs from the sender's."""
    if (plan := _opened(parcel)) is None:
        return None
    try:
        return _attempt(plan, shard, Limits(memory, cancelled))
    finally:
        timer = threading.Timer(_IDLE_SECONDS, plan.cool_down)
        timer.daemon = True
        for older in _idle:
            older.cancel()
        _idle[:] = [timer]
        timer.start()


@lru_cache(maxsize=1)
def _opened(parcel: Parcel) -> Plan[object] | None:
    """Each process unpickles a plan once, and so keeps what the plan works out."""
    code, fingerprint, pickled = parcel
    plan: Plan[object] | None = pickle.loads(pickled) if code == code_digest() else None
    return plan if plan is not None and plan.fingerprint == fingerprint else None
