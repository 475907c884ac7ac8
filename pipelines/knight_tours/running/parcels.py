"""Running a shard in a worker: a thread of this process, or another process that must first prove itself."""

import pickle
import threading
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from tour_engine.errors import BadInput
from tour_engine.plans import Cancelled, Limits, Plan, Shard, ShardTooLarge, Tally, code_digest

Outcome = tuple[Shard, Tally | None, float]
"""A shard, its result or None if it did not fit, and the processor seconds of the attempt."""

_STOPPING_SECONDS = 1.0
_IDLE_SECONDS = 3.0
"""After this long without a shard, another process gives its memory back."""


def _attempt(plan: Plan[Any], shard: Shard, limits: Limits) -> Outcome:
    from tour_engine.jit import compile_seconds

    began = time.thread_time() - compile_seconds()
    tally = None
    with suppress(ShardTooLarge, MemoryError, Cancelled):
        limits.poll()
        tally = plan.run(shard, limits)
    return shard, tally, max(0.0, time.thread_time() - compile_seconds() - began)


class Threaded:
    """A plan on threads, which cannot be killed: they are asked to stop, and waited for."""

    def __init__(self, plan: Plan[Any]) -> None:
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


class Parcel(NamedTuple):
    """A plan for another process, as plain data. On Dask, `memory` is a thread's part of any `--memory`."""

    code: str
    fingerprint: str
    pickled: bytes
    memory: int | None

    @classmethod
    def of(cls, plan: Plan[Any], memory: int | None) -> "Parcel":
        return cls(code_digest(), plan.fingerprint, pickle.dumps(plan), memory)


_idle: list[threading.Timer] = []


def open_and_run(fields: tuple[Any, ...], shard: Shard, *, on_dask: bool = False) -> Outcome | str:
    """A Dask worker whose code differs from the sender's gives its address instead."""
    from knight_tours.running import cluster

    plan = _opened(*fields[1:3]) if fields[0] == code_digest() else None
    if plan is None:
        if on_dask:
            return cluster.this_worker()
        raise BadInput("knight-tours has changed on disk since this run began: start it again")
    memory = Parcel(*fields).memory
    limits = cluster.limits_here(memory, plan.shared_bytes) if on_dask else Limits(memory or 0)
    try:
        return _attempt(plan, tuple(shard), limits)
    finally:
        timer = threading.Timer(_IDLE_SECONDS, plan.cool_down)
        timer.daemon = True
        for older in _idle:
            older.cancel()
        _idle[:] = [timer]
        timer.start()


@lru_cache(maxsize=1)
def _opened(fingerprint: str, pickled: bytes) -> Plan[Any] | None:
    """Each process unpickles a plan once, and so keeps what the plan works out."""
    plan: Plan[Any] = pickle.loads(pickled)
    return plan if plan.fingerprint == fingerprint else None
