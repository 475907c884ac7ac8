"""The workers of one process, which run shards side by side and help each other.

A worker that has no shard of its own does chores of another's: ranges of the level that is being made. So one
shard can have all the memory and all the cores, and none of them waits for a long shard at the end.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple, TypeVar

from tour_engine.plans import Cancelled, Limits, Plan, Shard, ShardTooLarge, Tally

_Chore = TypeVar("_Chore")
_Result = TypeVar("_Result")
_STOPPING_SECONDS = 1.0
_NEARLY_DONE = 0.99

Listener = Callable[[Shard, float, float], None]
"""Hears of a shard in progress: the share that is done, and the processor seconds. At its end both are 0."""


class Outcome(NamedTuple):
    """An attempt at a shard, with `memory` bytes. There is no `tally` if it did not fit or did not run."""

    shard: Shard
    tally: Tally | None = None
    cpu_seconds: float = 0.0
    worker: str = ""
    memory: int = 0
    killed: bool = False


class Team:
    """Its callers are threads, which cannot be killed: they are asked to stop, and waited for."""

    def __init__(self, plan: Plan[object], workers: int, listener: Listener = lambda *_: None) -> None:
        self.plan, self.listener, self._workers = plan, listener, workers
        self.helpers = ThreadPoolExecutor(max(1, workers - 1), "helper")
        self._stopping, self._running = threading.Event(), set[Shard]()

    @property
    def spare(self) -> int:
        """The workers that each shard in progress may have beside its own."""
        return max(0, -(-self._workers // max(1, len(self._running))) - 1)

    def __call__(self, shard: Shard, memory: int, cancelled: Callable[[], bool] | None = None) -> Outcome:
        attempt, tally = _Attempt(self, shard), None
        self._running.add(shard)
        try:
            with suppress(ShardTooLarge, MemoryError, Cancelled):
                limits = Limits(memory, cancelled or self._stopping.is_set, attempt.map, attempt.advance)
                limits.poll()
                tally = self.plan.run(shard, limits)
        finally:
            self.listener(shard, 0.0, 0.0)
            self._running.discard(shard)
        return Outcome(shard, tally, attempt.cpu_seconds, f"{os.getpid()} {threading.get_ident()}", memory)

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _STOPPING_SECONDS
        while self._running and time.monotonic() < deadline:
            time.sleep(0.01)
        self.helpers.shutdown(wait=False)


class _Attempt:
    """One shard in progress. It belongs to the thread that made it."""

    def __init__(self, team: Team, shard: Shard) -> None:
        self._team, self._shard, self._owner = team, shard, threading.get_ident()
        self._lock, self._share, self._helped, self._began = threading.Lock(), 0.0, 0.0, _own_seconds()

    @property
    def cpu_seconds(self) -> float:
        return max(0.0, _own_seconds() - self._began) + self._helped

    def advance(self, share: float) -> None:
        with self._lock:
            self._share += share
        if threading.get_ident() == self._owner:
            self._team.listener(self._shard, min(self._share, _NEARLY_DONE), self.cpu_seconds)

    def map(self, work: Callable[[_Chore], _Result], chores: Sequence[_Chore]) -> list[_Result]:
        waiting, results, errors = deque(enumerate(chores)), dict[int, _Result](), list[BaseException]()

        def do_chores(helping: bool) -> None:
            try:
                while waiting and (taken := _take(waiting)):
                    began = _own_seconds()
                    results[taken[0]] = work(taken[1])
                    with self._lock:
                        self._helped += helping * max(0.0, _own_seconds() - began)
            except BaseException as error:
                waiting.clear()
                errors.append(error)

        team = self._team
        helpers = [team.helpers.submit(do_chores, True) for _ in range(min(team.spare, len(chores) - 1))]
        try:
            do_chores(helping=False)
            wait([helper for helper in helpers if not helper.cancel()])
            if errors:  # An interruption comes before what it may have caused.
                raise min(errors, key=lambda error: isinstance(error, Exception))
        finally:
            errors.clear()  # Their tracebacks lead back here, and would keep the shard's memory alive.
        return [results[index] for index in range(len(chores))]


def _take(waiting: deque[_Chore]) -> _Chore | None:
    with suppress(IndexError):  # Another worker has just taken the last.
        return waiting.popleft()
    return None


def _own_seconds() -> float:
    """This thread's processor time, less any that went on compiling."""
    from tour_engine.native.jit import compile_seconds

    return time.thread_time() - compile_seconds()
