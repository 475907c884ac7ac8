"""Uneven shares of memory: a few threads take most of it for heavy shards, while the others run light ones.

A shard that lacks memory repeats work, often several times over, and a light one has no use for an equal
share. Shares stay uneven only while there is light work to keep the other threads busy.
"""

import threading
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from knight_tours.running.memory import Shares
from tour_engine.plans import Plan, Shard

_SMALL_SHARE = 1 / 3
"""Of an equal one."""


@dataclass
class _Side:
    """The threads with one size of share, and the shards that wait for them."""

    threads: int
    each: int
    shards: deque[Shard]
    busy: int = 0


class UnevenRound:
    """It lasts until the last heavy shard has ended, or the last light one has begun."""

    def __init__(self, heavy: _Side, light: _Side) -> None:
        self._heavy, self._light, self._lock = heavy, light, threading.RLock()

    @classmethod
    def of(
        cls, plan: Plan[object], costs: Mapping[Shard, float], shares: Shares, outgrown: Collection[Shard]
    ) -> Self | None:
        """None if equal shares are as good. The `outgrown` shards are known not to be light."""
        if shares.workers < 2 or (most := plan.ample_bytes(max(costs, key=costs.__getitem__))) <= shares.each:
            return None
        order = sorted(costs, key=lambda shard: -costs[shard])
        small = int(_SMALL_SHARE * shares.each)
        spare = (shares.each - small) * shares.workers
        large_threads = max(1, min(shares.workers // 2, int(spare / (most - small))))
        small_threads = shares.workers - large_threads
        ample = {shard: plan.ample_bytes(shard) for shard in order}
        light = [shard for shard in order if ample[shard] <= small and shard not in outgrown]
        light.sort(key=ample.__getitem__)  # The guess is rough, so those near the limit are the last resort.
        heavy = [shard for shard in order if ample[shard] > shares.each]
        covered = sum(map(costs.__getitem__, light)) * large_threads / small_threads
        del heavy[sum(cost <= covered for cost in accumulate(map(costs.__getitem__, heavy))) :]
        if not (heavy and light):
            return None
        return cls(
            _Side(large_threads, small + spare // large_threads, deque(heavy)),
            _Side(small_threads, small, deque(light)),
        )

    def is_on(self) -> bool:
        with self._lock:
            return bool(self._light.shards and (self._heavy.shards or self._heavy.busy))

    def put_first(self, children: Iterable[Shard]) -> None:
        """A heavy shard's. Until one is stored, a restart would try their parent again."""
        with self._lock:
            self._heavy.shards.extendleft(children)

    @contextmanager
    def turn(self) -> Iterator[tuple[Shard, int] | None]:
        """A thread's next shard and its share, which is held inside the block; None if the round is over."""
        with self._lock:
            side = self._heavy if self._heavy.busy < self._heavy.threads else self._light
            task = ((side.shards or self._light.shards).popleft(), side.each) if self.is_on() else None
            side.busy += bool(task)
        try:
            yield task
        finally:
            with self._lock:
                side.busy -= bool(task)
