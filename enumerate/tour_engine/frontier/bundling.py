"""Sweeping a half in bundles, from a level of states until the cut or until a count outgrows its lane.

A half that does not fit is swept again in parts (see `labellings`), which repeats only the work on outlines.
A *rehearsal* does that work alone, and so finds the size of every block beforehand (see `windows`).
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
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
from tour_engine.frontier.labellings import LABELS, MOST_SWAPS, labellings, no_programs, programs
from tour_engine.frontier.levels import TRANSITIONS_PER_CALL, Level
from tour_engine.frontier.windows import Rehearsed, Way, Window, needed_by, ways_to_fit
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
    """A level's counts have outgrown their bits. Among bundles, its argument is that level's index."""


class TooSparse(Exception):
    """So few of a level's labellings are present that states would be the faster."""


def rehearse(
    space: Workspace, entry: Level, count_bits: int, legs: Sequence[Leg], blocks: Sequence[Array]
) -> list[Rehearsed]:
    """The levels of a sweep that went on to the cut. `blocks` has an array for each, to hold its sizes."""
    with space.borrowed():
        rehearsal = _Rehearsal(space, [legs[0].thawed(), *legs[1:]], blocks)
        rehearsal.sweep(entry, count_bits, len(legs) - 1)
    return rehearsal.levels


def sweep_in_bundles(
    space: Workspace, entry: Level, count_bits: int, legs: Sequence[Leg], rehearsed: Sequence[Rehearsed] = ()
) -> tuple["Bundled", int]:
    """From the states after `legs[0]`, the bundles after a later leg, and that leg's index.

    They may lie on either end. Raises `TooSparse`, or `Overflow` if the entry's own counts do.
    """
    legs = [legs[0].thawed(), *legs[1:]]
    ways = [Way(0.0, swaps, None) for swaps in range(MOST_SWAPS + 1)]
    if rehearsed:
        ways = sorted(ways_to_fit(rehearsed, space.high - space.low))
    for _, swaps, window in ways:
        with suppress(ShardTooLarge), space.returned_on_failure():
            parts, last = sweep_in_parts(space, entry, count_bits, legs, window, swaps)
            return Bundled(space, parts, legs[last], swaps), last
    raise ShardTooLarge


def sweep_in_parts(
    space: Workspace, entry: Level, count_bits: int, legs: Sequence[Leg], window: Window | None, swaps: int
) -> tuple[list[Array], int]:
    """Each part's last level, and the index of its leg.

    Part 0 has sums where the others have differences, so it bounds them, and decides where all stop.
    """
    parts, last = [], len(legs) - 1
    for number in range(1 << swaps):
        starts, last = _Part(space, legs, swaps, number, window).sweep(entry, count_bits, last)
        parts.append(starts)
    return parts, last


def _builder(space: Workspace, legs: Sequence[Leg], swaps: int, number: int) -> Builder:
    return Builder(
        space.words,
        space.words.view(np.int32),
        programs(swaps, number),
        inputs=space.take(3 * max(1, *(len(leg.moves) for leg in legs))).reshape(-1, 3),
        tallies=np.zeros((LABELS + 1, 2), np.int64),
        mates=np.zeros((2, SLOTS + 1), np.int64),
        progress=np.zeros(LEAST_ROOM + 1, np.int64),
    )


class _Part:
    """A level of bundles is an array that says where each block starts."""

    def __init__(
        self, space: Workspace, legs: Sequence[Leg], swaps: int, number: int, window: Window | None = None
    ) -> None:
        self.space, self.legs, self.swaps, self.number, self.window = space, legs, swaps, number, window
        self.builder = _builder(space, legs, swaps, number)

    def sweep(self, entry: Level, count_bits: int, end: int) -> tuple[Array, int]:
        """The last level up to `end` whose counts fit, and its index. Each level frees the one before it."""
        space, window = self.space, self.window
        marks, upward = {side: space.mark(side) for side in (True, False)}, True
        level, done = space.take(len(self.legs[0].patterns)), 0
        self._fill(0, level, upward, partial(packing.bundle, entry.bounds, count_bits))
        while done < end:
            ahead = window if window and window.first == done + 1 else Window(done + 1, done + 1)
            try:
                with space.returned_on_failure():
                    level = self._through(ahead, min(ahead.last, end), level, not upward)
            except Overflow as overflow:
                end = overflow.args[0] - 1
            else:
                space.free(upward, marks[upward])
                upward, done = not upward, min(ahead.last, end)
        return level, done

    def _through(self, window: Window, end: int, before: Array, upward: bool) -> Array:
        """The window's level `end`, on this side. The others take turns at the two sides, and are freed."""
        space, legs = self.space, self.legs
        last, run = space.take(len(legs[end].patterns), upward), legs[window.first : window.last + 1]
        for chosen in window.classes:
            marks, source = {side: space.mark(side) for side in (True, False)}, before
            needs = needed_by(chosen, [leg.patterns for leg in run], [leg.links for leg in run])
            for index, needed in zip(range(window.first, end + 1), needs, strict=False):
                leg, side = legs[index], upward == ((end - index) % 2 == 0)
                level = last if index == end else space.take(len(leg.patterns), side)
                step = (source, len(legs[index - 1].freezing.order), leg.links, leg.moves, needed)
                self._fill(index, level, side, partial(bundles.sweep, *step))
                space.free(not side, marks[not side])
                source = level
        return last

    def _fill(self, index: int, starts: Array, upward: bool, fill: Callable[..., bool]) -> None:
        """Put blocks of a leg's level on this side."""
        space, progress, leg = self.space, self.builder.progress, self.legs[index]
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
                raise Overflow(index)
        space.note(high - low - int(progress[LEAST_ROOM]))
        space.work += int(progress[WORK])
        self._inspect(target, space.take(abs(int(progress[CURSOR]) - space.mark(upward)), upward))

    def _inspect(self, level: bundles.Target, words: Array) -> None:
        """States are no way out for a half that needs parts or a window."""
        if self.swaps == 0 and not self.window and len(words) >= _JUDGED_WORDS:
            sample = words.view(np.int32)[::_EVERY]
            if np.count_nonzero(sample) < LEAST_FILL * len(sample):
                raise TooSparse


class Bundled:
    """One level in all its parts. Its states take nearly twice the room, and are made on demand."""

    def __init__(self, space: Workspace, parts: Sequence[Array], leg: Leg, swaps: int) -> None:
        blocks = len(leg.patterns)
        self._space, self._leg, self.blocks = space, leg, range(blocks)
        self._builder, self._table = _builder(space, [leg], swaps, 0), labellings(swaps)
        self._starts = np.stack(parts, out=space.take(len(parts) * blocks).reshape(-1, blocks))
        places, live, mates = np.zeros((3, SLOTS + 1), np.uint8)
        sums, cursors = space.take(len(self._table.partners)), space.take(len(parts))
        self._work = Unpacking(places, live, mates, sums, cursors)

    def states(self, blocks: range) -> Level:
        """The level with all other blocks empty, on the low end, with its leg's count bits."""
        space, progress, leg = self._space, self._builder.progress, self._leg
        bounds = space.take(len(self.blocks) + 1)
        bounds[: blocks.start + 1], progress[TARGET] = space.low, blocks.start
        target = bundles.Target(bounds, leg.patterns[: blocks.stop], leg.freezing, space.high)
        arguments = (self._starts, self._table, self._work, leg.count_bits, self._builder, target)
        while progress[TARGET] < blocks.stop:
            space.limits.poll()
            if not packing.unbundle(*arguments, TRANSITIONS_PER_CALL):
                raise ShardTooLarge
        bounds[blocks.stop :] = bounds[blocks.stop]
        level = Level(bounds, 0)
        space.take(level.size)
        return level


class _Rehearsal(_Part):
    def __init__(self, space: Workspace, legs: Sequence[Leg], blocks: Sequence[Array]) -> None:
        super().__init__(space, legs, swaps=0, number=0)
        self.builder = self.builder._replace(programs=no_programs())
        self.levels: list[Rehearsed] = []
        self._blocks = blocks

    def _inspect(self, level: bundles.Target, words: Array) -> None:
        leg, blocks = self.legs[len(self.levels)], self._blocks[len(self.levels)]
        widths = [programs(swaps, 0).widths for swaps in range(MOST_SWAPS + 1)]
        found = np.zeros_like(widths[0])
        packing.census(self.space.words, level, widths[0], found, blocks)
        sizes = [int((found * (1 + each)).sum()) for each in widths]
        self.levels.append(Rehearsed(leg.patterns, leg.links, blocks, sizes, int(found.sum())))
