"""Sweeping a half in bundles, from a level of states until the cut or until a count outgrows its lane.

A half that does not fit is swept again in parts (see `labellings`), which repeats only the work on outlines.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.kernels import bundles, packing
from tour_engine.frontier.kernels.bundles import (
    CHUNK_WORDS,
    COUNT_BITS,
    CURSOR,
    LEAST_ROOM,
    Builder,
    Freezing,
)
from tour_engine.frontier.kernels.packing import Unpacking
from tour_engine.frontier.kernels.states import SEEN, TARGET, WORK
from tour_engine.frontier.kernels.words import SLOTS, Array
from tour_engine.frontier.labellings import LABELS, MOST_SWAPS, labellings, programs
from tour_engine.frontier.levels import TRANSITIONS_PER_CALL, Level
from tour_engine.frontier.workspace import Workspace
from tour_engine.plans import ShardTooLarge

LEAST_FILL = 0.025
"""The share of a level's counts that must not be zero. It is judged in large levels, from every so many."""
_JUDGED_WORDS, _EVERY = 1 << 22, 1009


class Leg(NamedTuple):
    """One stage of a half as bundles need it: its targets' patterns, its links and moves, and what is frozen.

    `count_bits` are those that states have from this level on.
    """

    patterns: Array
    links: Array
    moves: Array
    freezing: Freezing
    count_bits: int

    def thawed(self) -> "Leg":
        return self._replace(freezing=self.freezing._replace(order=self.freezing.order[:0]))


class Overflow(Exception):
    """A level's counts have outgrown their bits."""


class TooSparse(Exception):
    """So few of a level's labellings are present that states would be the faster."""


def sweep_in_bundles(
    space: Workspace, entry: Level, count_bits: int, legs: Sequence[Leg]
) -> tuple[Level, int]:
    """From the states after `legs[0]`, the states after a later leg, and that leg's index.

    They lie in free words, which the caller must take at once. Raises `TooSparse`, or `Overflow` if the
    entry's own counts do.
    """
    legs = [legs[0].thawed(), *legs[1:]]
    for swaps in range(MOST_SWAPS + 1):
        with space.borrowed():
            try:
                parts, last = sweep_in_parts(space, entry, count_bits, legs, swaps)
            except ShardTooLarge:
                continue
            return _Part(space, legs, swaps, 0).unbundle(parts, legs[last]), last
    raise ShardTooLarge


def sweep_in_parts(
    space: Workspace, entry: Level, count_bits: int, legs: Sequence[Leg], swaps: int
) -> tuple[list[Array], int]:
    """Each part's last level, and the index of its leg.

    Part 0 has sums where the others have differences, so it bounds them, and decides where all stop.
    """
    parts = []
    for number in range(1 << swaps):
        starts, last = _Part(space, legs, swaps, number).sweep(entry, count_bits)
        parts.append(starts)
        legs = legs[: last + 1]
    return parts, len(legs) - 1


class _Part:
    """A level of bundles is an array that says where each block starts."""

    def __init__(self, space: Workspace, legs: Sequence[Leg], swaps: int, number: int) -> None:
        self.space, self.legs, self.swaps, self.number = space, legs, swaps, number
        self.builder = Builder(
            space.words,
            space.words.view(np.int32),
            programs(swaps, number),
            inputs=space.take(3 * max(1, *(len(leg.moves) for leg in legs))).reshape(-1, 3),
            tallies=np.zeros((LABELS + 1, 2), np.int64),
            mates=np.zeros((2, SLOTS + 1), np.int64),
            progress=np.zeros(LEAST_ROOM + 1, np.int64),
        )

    def sweep(self, entry: Level, count_bits: int) -> tuple[Array, int]:
        """The last level whose counts fit, and its index. Each level frees the one before it."""
        space, legs = self.space, self.legs
        marks, upward = {side: space.mark(side) for side in (True, False)}, len(legs) % 2 == 1
        level = self._level(legs[0], upward, partial(packing.bundle, entry.bounds, count_bits))
        for index in range(1, len(legs)):
            finished = len(legs[index - 1].freezing.order)
            fill = partial(bundles.sweep, level, finished, legs[index].links, legs[index].moves)
            try:
                level = self._level(legs[index], not upward, fill)
            except Overflow:
                space.free(not upward, marks[not upward])
                return level, index - 1
            space.free(upward, marks[upward])
            upward = not upward
        return level, len(legs) - 1

    def _level(self, leg: Leg, upward: bool, fill: Callable[..., bool]) -> Array:
        space, progress = self.space, self.builder.progress
        starts = space.take(len(leg.patterns), upward)
        low, high = space.low + -space.low % CHUNK_WORDS, space.high - space.high % CHUNK_WORDS
        if low >= high:
            raise ShardTooLarge
        progress[:], progress[LEAST_ROOM] = 0, high - low
        progress[CURSOR], limit = (low, high) if upward else (high, low)
        target = bundles.Target(starts, leg.patterns, leg.freezing, limit)
        while progress[TARGET] < len(starts):
            space.limits.poll()
            if not fill(self.builder, target, TRANSITIONS_PER_CALL):
                raise ShardTooLarge
            if self.number == 0 and int(progress[SEEN]) >> min(COUNT_BITS, leg.count_bits):
                raise Overflow
        space.note(high - low - int(progress[LEAST_ROOM]))
        space.work += int(progress[WORK])
        words = space.take(abs(int(progress[CURSOR]) - space.mark(upward)), upward)
        sample = words.view(np.int32)[::_EVERY]
        if (
            self.swaps == 0
            and len(words) >= _JUDGED_WORDS
            and np.count_nonzero(sample) < LEAST_FILL * len(sample)
        ):
            raise TooSparse
        return starts

    def unbundle(self, parts: Sequence[Array], leg: Leg) -> Level:
        """The states of all the parts' last levels together."""
        space, table, blocks = self.space, labellings(self.swaps), len(leg.patterns)
        starts = np.stack(parts, out=space.take(len(parts) * blocks).reshape(-1, blocks))
        places, live, mates = np.zeros((3, SLOTS + 1), np.uint8)
        work = Unpacking(places, live, mates, space.take(len(table.partners)), space.take(len(parts)))
        bounds = space.take(blocks + 1)
        bounds[0], self.builder.progress[TARGET] = space.low, 0
        target = bundles.Target(bounds, leg.patterns, leg.freezing, space.high)
        while self.builder.progress[TARGET] < blocks:
            space.limits.poll()
            if not packing.unbundle(
                starts, table, work, leg.count_bits, self.builder, target, TRANSITIONS_PER_CALL
            ):
                raise ShardTooLarge
        level = Level(bounds, 0)
        space.take(level.size)
        return level
