"""One shard's memory: a buffer of a fixed size, from which it takes every array that grows with it.

So the size is a hard limit, and the pages that one shard has touched serve the next without page faults. An
array goes back to the buffer when nothing refers to it any more.
"""

import threading
from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from tour_engine.frontier.tuning import Tuning
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import Limits, ShardTooLarge

_Result = TypeVar("_Result")
_CHORES_THAT_FIT = 64


class _Loan:
    """A run of the buffer's words, as numpy's base for the arrays that look at them."""

    def __init__(self, words: Array, start: int, stop: int, returned: deque[tuple[int, int]]) -> None:
        self._words, self._start, self._stop, self._returned = words, start, stop, returned
        self.__array_interface__ = words[start:stop].__array_interface__

    def give_back(self, address: int) -> None:
        """The words from here on."""
        address = min(address + -address % LANES, self._stop)
        self._returned.append((address, self._stop))
        self._stop = address

    def __del__(self) -> None:
        self.give_back(self._start)


class Workspace:
    """Kernels know a block by its addresses in `words`. The threads that share a shard share this."""

    def __init__(self, words: Array, limits: Limits, tuning: Tuning) -> None:
        self.words, self.limits, self.tuning = words, limits, tuning
        self.chore = max(1, min(tuning.chore, len(words) // _CHORES_THAT_FIT))
        self.work = self.most_words = 0
        self._free = [(0, len(words))]
        self._returned: deque[tuple[int, int]] = deque()
        self._lock = threading.Lock()

    def take(self, size: int, dtype: DTypeLike = np.int64) -> Array:
        """An array that starts a cache line, and holds what was there."""
        words = -(-size * np.dtype(dtype).itemsize // 8)
        return self.page(words, words).view(dtype)[:size]

    def zeros(self, size: int, dtype: DTypeLike = np.int64) -> Array:
        array = self.take(size, dtype)
        array.fill(0)
        return array

    def joined(self, arrays: Sequence[Array]) -> Array:
        """A copy of these, one after another."""
        return np.concatenate(arrays, out=self.take(sum(map(len, arrays)), arrays[0].dtype))

    def page(self, least: int, wanted: int) -> Array:
        """The wanted words, as low as they fit, or else the most that are free, if that is `least`."""
        with self._lock:
            sizes = [stop - start for start, stop in self._free_runs()]
            size = min(max(sizes, default=-1), wanted)
            if size < least:
                raise ShardTooLarge
            start, end = self._free.pop(index := next(at for at, own in enumerate(sizes) if own >= size))
            stop = min(end, start + size + -size % LANES)
            self._free[index:index] = [(stop, end)] * (stop < end)
            self.most_words = max(self.most_words, stop)
        return np.asarray(_Loan(self.words, start, stop, self._returned))

    def trim(self, page: Array, address: int) -> None:
        """Take back the end of a page."""
        cast(_Loan, page.base).give_back(address)

    @property
    def free_words(self) -> int:
        with self._lock:
            return sum(stop - start for start, stop in self._free_runs())

    def _free_runs(self) -> list[tuple[int, int]]:
        """In order, with what has come back merged in."""
        free = self._free
        while self._returned:
            start, stop = self._returned.popleft()
            at = bisect(free, (start, start))
            if at < len(free) and free[at][0] == stop:
                stop = free.pop(at)[1]
            if at and free[at - 1][1] == start:
                start = free.pop(at := at - 1)[0]
            free[at:at] = [(start, stop)] * (start < stop)
        return free

    def address(self, array: Array) -> int:
        """The word at which an array of this workspace starts."""
        return int(array.ctypes.data - self.words.ctypes.data) // 8

    def in_chores(self, work: Callable[[int, int], _Result], cuts: Sequence[int]) -> list[_Result]:
        """`work` from each cut to the next. Workers that have no shard of their own lend a hand."""

        def chore(bounds: tuple[int, int]) -> _Result:
            self.limits.poll()
            return work(*bounds)

        return list(self.limits.map(chore, list(pairwise(cuts))))

    def cuts(self, totals: Array, worth: float = 1.0) -> list[int]:
        """Chores of about equal work. `totals[i]` is the units before item i, each `worth` some states."""
        step = max(1.0, self.chore / max(worth, 1e-9))
        inside = totals.searchsorted(np.arange(step, totals[-1], step).astype(totals.dtype)).tolist()
        return sorted({0, *inside, len(totals) - 1})


def in_pieces(
    work: Callable[[Array], _Result], pieces: Iterable[Array], halvings: int = 64
) -> Iterator[_Result]:
    """`work` on each piece. One that does not fit after all is halved, up to so many times."""
    for piece in pieces:
        try:
            yield work(piece)
            continue
        except ShardTooLarge:
            if len(piece) == 1 or not halvings:
                raise
        # Out here, the error no longer keeps the attempt's memory.
        yield from in_pieces(work, np.array_split(piece, 2), halvings - 1)
