"""One worker's memory: a double-ended stack of a fixed size.

Everything that grows with a shard lives in the stack, so its size is a hard limit, and the pages that one
shard has touched serve the next without page faults.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tour_engine.frontier.kernels.lanes import LANES
from tour_engine.frontier.kernels.pairings import LARGE_TABLE_PAIRS, TABLE_PAIRS
from tour_engine.frontier.kernels.words import OPERATIONS, Array
from tour_engine.frontier.rank_tables import LARGE_TABLE_BYTES, release_large_tables
from tour_engine.plans import Limits, ShardTooLarge

_BESIDE_STACK = 1 << 20
"""The bytes for `needed` and for a shard's Python objects."""
_LARGE_TABLES_AFTER = 600_000_000
"""The transitions after which a worker's run counts as long."""


class Workspace:
    """Words below `low` and from `high` on are in use. Setting either back frees what came since.

    `needed` marks the operations that the shard's links use.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._roomy = limits.memory >= 8 * LARGE_TABLE_BYTES
        self._beside = min(_BESIDE_STACK, limits.memory // 4)
        self.words = _reserve((limits.memory - self._beside - self._roomy * LARGE_TABLE_BYTES) // 8)
        self.work = self._earlier_work = 0
        self.needed = np.zeros(OPERATIONS, np.bool_)
        self.reset(limits)

    def reset(self, limits: Limits) -> None:
        self.limits = limits
        self.low, self.high = 0, len(self.words)
        self._earlier_work += self.work
        self.work = self._most = 0
        self.needed[:] = False

    @property
    def peak_bytes(self) -> int:
        return 8 * self._most + self._beside + (self.table_pairs > TABLE_PAIRS) * LARGE_TABLE_BYTES

    @property
    def table_pairs(self) -> int:
        return LARGE_TABLE_PAIRS if self._roomy and self._earlier_work > _LARGE_TABLES_AFTER else TABLE_PAIRS

    def room(self) -> Array:
        """The free words, to write in before it is known how many will be taken."""
        return self.words[self.low : self.high].view(np.int64)

    def note(self, words: int) -> None:
        """Record that this many free words were used for a moment."""
        self._most = max(self._most, self.low + len(self.words) - self.high + words)

    def take(self, size: int, upward: bool = True, dtype: Any = np.int64) -> Array:
        """An array on the low end, which grows upward, or on the high end. It holds what was there."""
        words = -(-size * np.dtype(dtype).itemsize // 8)
        if words > self.high - self.low:
            raise ShardTooLarge
        self.note(words)
        if upward:
            start, self.low = self.low, self.low + words
        else:
            start = self.high = self.high - words
        array: Array = self.words[start : start + words].view(dtype)
        return array[:size]

    def zeros(self, size: int, dtype: Any = np.int64) -> Array:
        """An array of zeros on the low end, which starts a cache line."""
        self.take(-self.low % LANES)
        array = self.take(size, dtype=dtype)
        array[:] = 0
        return array

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Free all that is taken inside the block, at both ends."""
        marks = self.low, self.high
        try:
            yield
        finally:
            self.low, self.high = marks

    @contextmanager
    def returned_on_failure(self) -> Iterator[None]:
        """As `borrowed`, but only if the block raises."""
        marks = self.low, self.high
        try:
            yield
        except BaseException:
            self.low, self.high = marks
            raise

    def offset(self, array: Array) -> int:
        """The word at which an array from `take` starts."""
        return int(array.ctypes.data - self.words.ctypes.data) // 8 if len(array) else 0

    def mark(self, upward: bool) -> int:
        return self.low if upward else self.high

    def free(self, upward: bool, mark: int) -> None:
        if upward:
            self.low = mark
        else:
            self.high = mark


def _reserve(words: int) -> Array:
    """Words that start a cache line. Untouched pages cost nothing, but a system may refuse addresses."""
    while True:
        try:
            array = np.empty(words + LANES, np.uint64)
        except MemoryError:
            words //= 2
        else:
            return array[-array.ctypes.data // 8 % LANES :][:words]


_LOCK = threading.Lock()
_idle: list[Workspace] = []


@contextmanager
def workspace(limits: Limits) -> Iterator[Workspace]:
    """An empty workspace: an idle one of the same size if there is one, while other sizes are let go."""
    with _LOCK:
        _idle[:] = [space for space in _idle if space.limits.memory == limits.memory]
        space = _idle.pop() if _idle else None
    space = space or Workspace(limits)
    space.reset(limits)
    try:
        yield space
    finally:
        with _LOCK:
            _idle.append(space)


def release_memory() -> None:
    """Free the buffers that finished shards left for the next ones."""
    with _LOCK:
        _idle.clear()
    release_large_tables()
