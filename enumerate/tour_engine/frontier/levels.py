"""Running a schedule: levels of states, and the join of two of them.

A pass without a modulus is exact for as long as its counts fit beside their ranks. A level that overflows is
made again with every count divided by a power of two and rounded up, so the pass still ends in a proven
upper bound. That bound says how many passes modulo primes give the exact count.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.kernels import join, states
from tour_engine.frontier.kernels.batches import LINES_BYTES
from tour_engine.frontier.kernels.blocks import TALLIES
from tour_engine.frontier.kernels.join import DENSE_PAIRS, VECTOR, Batch, Meeting
from tour_engine.frontier.kernels.lanes import BYTE_LANES, LANES
from tour_engine.frontier.kernels.pairings import ARRAY_PAIRS, INSERT, PAIRINGS, Scratch, fields
from tour_engine.frontier.kernels.states import LINK, SHIFT, WORK, Arithmetic
from tour_engine.frontier.kernels.words import SLOTS, Array
from tour_engine.frontier.rank_tables import join_sources, tables_for
from tour_engine.frontier.schedule import Stage
from tour_engine.frontier.workspace import Workspace
from tour_engine.plans import ShardTooLarge

MOST_COUNT_BITS = 46
TRANSITIONS_PER_CALL = 1 << 22
_JOINED_PER_CALL = 1 << 20


class Level(NamedTuple):
    """The bounds of each block in the workspace. The counts have been divided by 2**scale."""

    bounds: Array
    scale: int

    @property
    def origin(self) -> int:
        return int(min(self.bounds[0], self.bounds[-1]))

    @property
    def size(self) -> int:
        return abs(int(self.bounds[-1] - self.bounds[0]))


def count_bits_for(pairs: int) -> int:
    """The bits of a state that the rank of this many pairs leaves."""
    return min(MOST_COUNT_BITS, 64 - int(PAIRINGS[pairs] - 1).bit_length())


def whole(words: Sequence[int]) -> int:
    """A number from its 64-bit words, lowest first."""
    return sum(int(word) << 64 * place for place, word in enumerate(words))


def make_scratch(space: Workspace, pairs: int) -> Scratch:
    """For blocks of up to this many pairs, on the low end."""
    cells = int(PAIRINGS[min(pairs, ARRAY_PAIRS)]) + 1
    return Scratch(
        sums=space.zeros(cells, np.uint64),
        touched=space.take(max(cells, TALLIES), dtype=np.uint32),
        staging=space.take(16 * BYTE_LANES, dtype=np.uint64),
        mates=space.take(SLOTS + 1),
        lines=space.zeros(LINES_BYTES, np.int8),
        numbers=space.zeros(BYTE_LANES, np.uint32),
        ranks=space.zeros(BYTE_LANES),
    )


def _make_batch(space: Workspace, pairs: int) -> Batch:
    dense = min(pairs, DENSE_PAIRS)
    return Batch(
        *join_sources(),
        inputs=space.zeros(int(VECTOR[dense + 1]), np.uint64),
        partial=space.zeros(int(VECTOR[dense]), np.uint64),
        outputs=space.zeros(int(PAIRINGS[dense]) * LANES, np.uint64),
        jobs=space.zeros((DENSE_PAIRS + 1) * LANES * 3).reshape(-1, LANES, 3),
        waiting=space.zeros(DENSE_PAIRS + 1),
        digits=space.zeros(len(PAIRINGS)),
        lists=space.zeros(2 * len(PAIRINGS)).reshape(-1, 2),
    )


class Sweeper:
    """Makes passes over the stages in a workspace; all must have been linked before."""

    def __init__(self, space: Workspace) -> None:
        codes = np.flatnonzero(space.needed).tolist()
        pairs = max((k + (kind == INSERT) for kind, k, _, _ in map(fields, codes)), default=0)
        self.space = space
        self.tables = tables_for(codes, space.table_pairs)
        self.count_bits = count_bits_for(pairs)
        self.scratch, self._batch = make_scratch(space, pairs), _make_batch(space, pairs)

    def clean(self) -> None:
        """Make the scratch as new, after a kernel has run out of room in the middle of a block."""
        batch = self._batch
        for array in (*self.scratch, batch.inputs, batch.waiting):
            array[:] = 0

    def start(self, upward: bool) -> Level:
        """The level before any step: no loose ends, in one way."""
        bounds = self.space.take(2, upward)
        self.space.take(1, upward)[0] = 1
        bounds[0] = self.space.low - 1 if upward else self.space.high
        bounds[1] = bounds[0] + 1
        return Level(bounds, 0)

    def step(self, source: Level, stage: Stage, modulus: int, upward: bool) -> Level:
        """The next level, on the low end of the workspace if `upward`, otherwise on the high end."""
        space = self.space
        bounds = space.take(stage.targets + 1, upward)
        bounds[0], limit = space.mark(upward), space.mark(not upward)
        arithmetic, progress = Arithmetic(self.count_bits, modulus), np.zeros(WORK + 1, np.int64)
        arguments = (source.bounds, stage.links, bounds, limit, arithmetic, self.tables, self.scratch)
        while progress[LINK] < len(stage.links):
            space.limits.poll()
            if not states.sweep(space.words, *arguments, progress, TRANSITIONS_PER_CALL):
                raise ShardTooLarge
        space.work += int(progress[WORK])
        level = Level(bounds, source.scale + int(progress[SHIFT]))
        space.take(level.size, upward)
        return level

    def last_level(self, stages: Sequence[Stage], modulus: int, first: Level | None = None) -> Level:
        """Sweep a half, each level freeing the one before it, so that the last lands on the low end.

        A `first` level to start from is kept.
        """
        marks = {upward: self.space.mark(upward) for upward in (True, False)}
        upward = len(stages) % 2 == 0
        level = first or self.start(upward)
        for stage in stages:
            level = self.step(level, stage, modulus, not upward)
            self.space.free(upward, marks[upward])
            upward = not upward
        return level

    def settled(self, level: Level, low: int, high: int) -> Level:
        """Set the workspace's ends back, and move this level, whose bounds lie beside it, to the low end."""
        space, blocks, bounds_at = self.space, len(level.bounds), self.space.offset(level.bounds)
        start, size = min(bounds_at, level.origin), blocks + level.size
        space.low, space.high = low, high
        words = space.take(size)
        words[:] = space.words[start : start + size].view(np.int64)
        bounds = words[bounds_at - start :][:blocks]
        bounds += low - start
        return Level(bounds, level.scale)

    def all_levels(self, stages: Sequence[Stage], modulus: int) -> list[Level]:
        levels = [self.start(upward=True)]
        for stage in stages:
            levels.append(self.step(levels[-1], stage, modulus, upward=True))
        return levels

    def meeting(self, first: Level, second: Level, patterns: Array, partners: Array) -> Meeting:
        return Meeting(first.bounds, second.bounds, patterns, partners, self.count_bits)

    def join(self, meeting: Meeting, weights: Array) -> int:
        """The weighted number of cycles that the two halves make."""
        total = 0
        for start, stop in _runs(meeting.second):
            bounds = meeting.second[start : stop + 1]
            with self.space.borrowed():
                out = self.space.take(Level(bounds, 0).size, dtype=np.uint64)
                self._complete(meeting, start, stop, out)
                total += whole(
                    join.weighted_sum(self.space.words, bounds, weights[start:stop], self.count_bits, out)
                )
        return total

    def completions(self, meeting: Meeting) -> Array:
        """For each state of the second half, the summed counts of those that close it; on the low end."""
        second = Level(meeting.second, 0)
        out = self.space.take(second.size, dtype=np.uint64)
        for start, stop in _runs(meeting.second):
            origin = Level(meeting.second[start : stop + 1], 0).origin
            self._complete(meeting, start, stop, out[origin - second.origin :])
        return out

    def _complete(self, meeting: Meeting, start: int, stop: int, out: Array) -> None:
        space = self.space
        space.limits.poll()
        spare = (space.low, space.high)
        if not join.completions(
            space.words, meeting, (start, stop), spare, self.tables, self.scratch, self._batch, out
        ):
            raise ShardTooLarge


def _runs(bounds: Array) -> Iterator[tuple[int, int]]:
    """Runs of blocks that are each a moment's work."""
    blocks, start = len(bounds) - 1, 0
    while start < blocks:
        stop = blocks
        while stop > start + 1 and abs(bounds[stop] - bounds[start]) > _JOINED_PER_CALL:
            stop = (start + stop) // 2
        yield start, stop
        start = stop
