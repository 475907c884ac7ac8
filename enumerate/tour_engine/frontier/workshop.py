"""What the shards of one plan reuse in a process: their buffers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from tour_engine.frontier.rank_tables import table_bytes
from tour_engine.frontier.tuning import Tuning
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import Answer, Limits, Plan, Tally, Values

_SHARE_BESIDE, _LEAST_BESIDE = 1 / 40, 1 << 20
"""Of a shard's memory, for Python's objects and numpy's temporaries."""
_BUILDING_BYTES = 6 << 20
"""Beside the tables: their directory, those of fewer pairs, and the rest of the last huge page."""


@dataclass(frozen=True)
class SweepPlan(Plan[Answer]):
    """A plan of the frontier engine. Without a `tuning` of its own, it follows the planner's model."""

    engine: ClassVar[str] = "frontier"
    revision: ClassVar[int] = 1

    tuning: Tuning | None = field(default=None, kw_only=True)

    @property
    def shared_bytes(self) -> int:
        return table_bytes() + _BUILDING_BYTES

    @cached_property
    def _idle(self) -> tuple[dict[int, list[Array]], threading.Lock]:
        """The buffers that finished shards have left. They have one size, which is the key."""
        return {}, threading.Lock()

    def cool_down(self) -> None:
        self._idle[0].clear()

    @contextmanager
    def workspace(self, limits: Limits, usual: Tuning | None = None) -> Iterator[Workspace]:
        tuning, (idle, lock) = self.tuning or usual or Tuning(), self._idle
        size = (limits.memory - _beside(limits.memory, limits)) // 8
        with lock:
            if size not in idle:
                idle.clear()
            spares = idle.setdefault(size, [])
            words = spares.pop() if spares else reserve(size)
        try:
            yield Workspace(words, limits, tuning)
        finally:
            spares.append(words)


def tally(values: Values, space: Workspace) -> Tally:
    return Tally(values, space.work, 8 * space.most_words + _beside(8 * space.most_words, space.limits))


def _beside(taken: int, limits: Limits) -> int:
    return max(int(_SHARE_BESIDE * taken), min(_LEAST_BESIDE, limits.memory // 4))


def reserve(size: int) -> Array:
    """Words that start a cache line. Untouched pages cost nothing, but a system may refuse addresses."""
    while True:
        try:
            array = np.empty(size + LANES, np.uint64)
        except MemoryError:
            size //= 2
        else:
            return array[-array.ctypes.data // 8 % LANES :][:size]
