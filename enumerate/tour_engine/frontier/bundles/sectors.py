"""Sweeping a half in bundles, from a level of states until the cut or until a count outgrows its lane.

A half that does not fit whole has a *rehearsal*, which makes only its outlines, and so finds the size of
every block. That tells which sectors (see `shuffles`) and which window (see `windows`) will fit.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.blocks import Made, Span
from tour_engine.frontier.bundles import packing
from tour_engine.frontier.bundles.legs import Leg, lengthened
from tour_engine.frontier.bundles.merging import Merges, Shuffles, make_bundles, new_notes
from tour_engine.frontier.bundles.packing import Packed, Unpacking
from tour_engine.frontier.bundles.shuffles import MOST_SWAPS, labellings, no_shuffles, shuffles_for
from tour_engine.frontier.bundles.windows import Rehearsed, Way, Window, ways_to_fit
from tour_engine.frontier.joining import numbering
from tour_engine.frontier.pairings import Tools
from tour_engine.frontier.schedule import Stage, bits_of, narrowed
from tour_engine.frontier.sweeper import Level, Pages, Sweeper
from tour_engine.frontier.tuning import Bundling
from tour_engine.frontier.words import SLOTS, SOURCE_SHIFT
from tour_engine.frontier.workspace import in_pieces
from tour_engine.native.bits import Array
from tour_engine.plans import ShardTooLarge

_BLOCKS_JUDGED = 100
_MOST_HALVINGS = 3
"""Of a window's class. Smaller pieces would repeat too much of each other's work."""


class Bundled(NamedTuple):
    """The level after a leg, in all its sectors; and the stages that lead from it to the cut."""

    sectors: Sequence[Level]
    leg: Leg
    rest: Sequence[Stage]


class _NotWorthwhile(Exception):
    """The way in overflows the lanes, or so few labellings are present that states would be the faster."""


class Bundler:
    """`entry` is the level of states after `legs[0]`, in which nothing is frozen yet."""

    def __init__(self, sweeper: Sweeper, bundling: Bundling, entry: Level, legs: Sequence[Leg]) -> None:
        self.sweeper, self.space, self.bundling, self.entry = sweeper, sweeper.space, bundling, entry
        legs = [legs[0]._replace(finished=legs[0].finished[:0]), *legs[1:]]
        self.legs = lengthened(self.space, legs, bundling.most_steps)
        self.lane_bits = bundling.lane_bits - any(leg.doubles for leg in legs)
        self.rehearsed: list[Rehearsed] = []

    def rehearse(self) -> None:
        """Measure the levels of a sweep that goes on to the cut."""
        level, widths = self._enter(), [shuffles_for(swaps, 0).widths for swaps in range(MOST_SWAPS + 1)]
        for index, leg in enumerate(self.legs):
            if index:
                level = self._step(level, index, leg.stage._replace(share=0), no_shuffles())
            bundles, sizes = np.zeros_like(widths[0]), self.space.take(leg.stage.targets)
            packing.census(_packed(self.sweeper, level.blocks[None], leg), widths[0], bundles, sizes)
            words = [int((bundles * (1 + each)).sum()) for each in widths]
            self.rehearsed.append(Rehearsed(leg.stage, sizes, words, int(bundles.sum())))

    def sweep(self) -> Bundled | None:
        """In the fastest way that fits; None if states are the better."""
        for _, swaps, window in self._ways():
            try:
                with suppress(ShardTooLarge):
                    return self.in_sectors(max(swaps, self.bundling.least_swaps), window)
            except _NotWorthwhile:
                return None
        raise ShardTooLarge

    def _ways(self) -> Iterator[Way]:
        """A half that has had no rehearsal is first tried whole."""
        if not self.rehearsed:
            yield Way(0.0, 0, None)
            self.rehearse()
        yield from sorted(ways_to_fit(self.rehearsed, self.space.free_words))

    def in_sectors(self, swaps: int, window: Window | None) -> Bundled:
        """Sector 0 has sums where the others have differences, so it bounds them, and says where all stop."""
        sectors, end = [], len(self.legs) - 1
        for sector in range(1 << swaps):
            level, end = self._sector(swaps, sector, window, end)
            sectors.append(level)
        return Bundled(sectors, self.legs[end], [part for leg in self.legs[end + 1 :] for part in leg.parts])

    def _sector(self, swaps: int, sector: int, window: Window | None, end: int) -> tuple[Level, int]:
        """The last level up to `end` whose counts fit, and its leg's index."""
        shuffles, stages = shuffles_for(swaps, sector), [leg.stage for leg in self.legs]
        stages = [stage._replace(share=stage.share / 2**swaps) for stage in stages]
        level, done = self._enter(), 0
        if self._overflows(level, 0):
            raise _NotWorthwhile
        while done < end:
            if window and window.first == done + 1:
                after, last = self._through(level, window, stages, shuffles), window.last
            else:
                after, last = self._step(level, done + 1, stages[done + 1], shuffles), done + 1
            if sector == 0 and self._overflows(after, done + 1):
                break
            level, done = after, last
            if not (swaps or window) and self._is_sparse(level):  # States are no way out for the others.
                raise _NotWorthwhile
        return level, done

    def _overflows(self, level: Level, index: int) -> bool:
        return level.seen >> min(self.lane_bits, bits_of(self.space, self.legs[index].stage)) > 0

    def _is_sparse(self, level: Level) -> bool:
        if level.size < self.bundling.large_level:
            return False
        some = [
            self.space.words[a:b].view(np.int32)
            for a, b in level.blocks[:: 1 + len(level.blocks) // _BLOCKS_JUDGED]
        ]
        return sum(map(np.count_nonzero, some)) < self.bundling.least_fill * sum(map(len, some))

    def _enter(self) -> Level:
        level = _packed(self.sweeper, self.entry.blocks[None], self.legs[0])

        def kernel(tools: Tools, blocks: Array, span: Span) -> Made:
            return packing.bundle(level, tools.ranking.mates, blocks, span)

        return self.sweeper.fill(kernel, self.legs[0].stage.firsts, 5 * self.entry.size)

    def _step(self, source: Level, index: int, stage: Stage, shuffles: Shuffles) -> Level:
        """The level after leg `index`, of whose stage this may be a narrower one."""
        words, (before, leg) = self.space.words, self.legs[index - 1 : index + 1]
        sources = source.blocks, stage.links, stage.firsts, stage.patterns, leg.choices
        merges = Merges(words, words.view(np.int32), *sources, leg.finished, len(before.finished), shuffles)

        def kernel(_: Tools, blocks: Array, span: Span) -> Made:
            return make_bundles(merges, new_notes(leg.choices), blocks, span)

        read = numbering(source.blocks[stage.links >> SOURCE_SHIFT])
        return self.sweeper.fill(kernel, read[stage.firsts], source.size, stage.share)

    def _through(self, source: Level, window: Window, stages: Sequence[Stage], shuffles: Shuffles) -> Level:
        """The window's last level. It has `seen` all the counts on the way."""
        patterns, inside = stages[window.last].patterns, stages[window.first : window.last + 1]
        blocks = self.space.take(2 * len(patterns)).reshape(-1, 2)

        def made(wanted: Array) -> tuple[int, Pages, int]:
            own, needed = narrowed(inside, wanted)
            level, seen = source.narrowed(needed), 0
            for index, stage in enumerate(own, window.first):
                self.sweeper.end_pages()
                level = self._step(level, index, stage, shuffles)
                seen |= level.seen
            blocks[wanted] = level.blocks
            return level.size, level.pages, seen

        classes = (np.flatnonzero(patterns & bits == value) for bits, value in window.classes)
        sizes, pages, seen = zip(*in_pieces(made, classes, _MOST_HALVINGS), strict=True)
        self.sweeper.end_pages()
        return Level(blocks, sum(sizes), deque(chain(*pages)), reduce(or_, seen))


def _packed(sweeper: Sweeper, sectors: Array, leg: Leg) -> Packed:
    words, bits = sweeper.space.words, bits_of(sweeper.space, leg.stage)
    return Packed(words, words.view(np.int32), sectors, leg.stage.patterns, leg.finished, bits)


def unbundled(sweeper: Sweeper, bundled: Bundled, needed: Array) -> Level:
    """The level of states that has these of the blocks. It takes nearly twice their room."""
    sectors = np.stack([level.blocks[needed] for level in bundled.sectors])
    level = _packed(sweeper, sectors, bundled.leg)._replace(patterns=bundled.leg.stage.patterns[needed])
    table = labellings(len(sectors).bit_length() - 1)
    firsts = np.concatenate([[0], np.diff(sectors).sum(axis=0).cumsum()])

    def kernel(tools: Tools, blocks: Array, span: Span) -> Made:
        places, live, mates = np.zeros((3, SLOTS + 1), np.uint8)
        sums, cursors = np.empty(len(table.partners), np.int64), np.empty(len(sectors), np.int64)
        work = Unpacking(places, live, mates, tools.ranking.mates, sums, cursors)
        return packing.unbundle(level, table, work, blocks, span)

    states = sweeper.fill(kernel, firsts, 2 * int(firsts[-1]))
    return states._replace(bits=level.bits, seen=bundled.sectors[0].seen)
