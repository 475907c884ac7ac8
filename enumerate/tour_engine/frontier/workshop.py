"""What the shards of one plan reuse in a process: their buffers, and the large tables."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from tour_engine.frontier.rank_tables import SMALL_PAIRS, forget_large_tables, table_bytes
from tour_engine.frontier.tuning import Tuning
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import Answer, Limits, Plan, Tally, Values

_SHARE_BESIDE, _LEAST_BESIDE = 1 / 40, 1 << 20
"""Of a shard's memory, for Python's objects and numpy's temporaries."""
_SHARE_FOR_TABLES = 1 / 8
_BUILDING_BYTES = 6 << 20
"""Beside the small tables: their directory, those of fewer pairs, and the rest of the last huge page."""


@dataclass(frozen=True)
class SweepPlan(Plan[Answer]):
    """A plan of the frontier engine. Without a `tuning` of its own, it follows the planner's model."""

    engine: ClassVar[str] = "frontier"
    revision: ClassVar[int] = 1

    tuning: Tuning | None = field(default=None, kw_only=True)

    @property
    def shared_bytes(self) -> int:
        return table_bytes(SMALL_PAIRS) + _BUILDING_BYTES

    @cached_property
    def _idle(self) -> tuple[dict[int, list[Array]], threading.Lock]:
        """The buffers that finished shards have left. They have one size, which is the key."""
        return {}, threading.Lock()

    def cool_down(self) -> None:
        self._idle[0].clear()
        forget_large_tables()

    @contextmanager
    def workspace(self, limits: Limits, usual: Tuning | None = None) -> Iterator[Workspace]:
        tuning, (idle, lock) = self.tuning or usual or Tuning(), self._idle
        if _own_tables(tuning) > _SHARE_FOR_TABLES * limits.memory:
            tuning = tuning._replace(table_pairs=SMALL_PAIRS)
        beside = max(int(_SHARE_BESIDE * limits.memory), min(_LEAST_BESIDE, limits.memory // 4))
        size = (limits.memory - beside - _own_tables(tuning)) // 8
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
    beside = max(_SHARE_BESIDE * 8 * space.most_words, min(_LEAST_BESIDE, space.limits.memory // 4))
    return Tally(values, space.work, 8 * space.most_words + int(beside) + _own_tables(space.tuning))


def _own_tables(tuning: Tuning) -> int:
    """Large tables come out of the memory of each shard that uses them."""
    return table_bytes(tuning.table_pairs) if tuning.table_pairs > SMALL_PAIRS else 0


def reserve(size: int) -> Array:
    """Words that start a cache line. Untouched pages cost nothing, but a system may refuse addresses."""
    while True:
        try:
            array = np.empty(size + LANES, np.uint64)
        except MemoryError:
            size //= 2
        else:
            return array[-array.ctypes.data // 8 % LANES :][:size]
