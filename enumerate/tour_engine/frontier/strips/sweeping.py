"""One pass along a strip. After a few columns the patterns repeat, so one schedule is replayed."""

from collections.abc import Iterator
from itertools import chain, cycle, islice
from typing import NamedTuple

import numpy as np

from tour_engine.errors import Inconsistent
from tour_engine.frontier.pairings import count_bits_for
from tour_engine.frontier.schedule import Stage, backward, forward
from tour_engine.frontier.strips import replay
from tour_engine.frontier.strips.band import Band
from tour_engine.frontier.strips.replay import AT, MOST, START, STOP, TARGETS, TERM, WORK, Replay
from tour_engine.frontier.sweeper import WORK_PER_CALL, Sweeper
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import ShardTooLarge


class _Column(NamedTuple):
    """A column's stages. `tail` is empty where no tour can end."""

    before: list[Stage]
    tail: list[Stage]
    after: list[Stage]


def sweep_strip(space: Workspace, band: Band, lengths: int, bits: int, modulus: int) -> Array:
    """For each length, its count and that count's scale. Counts have this many bits."""
    columns = _schedule(space, band, lengths)
    stages = {id(stage): stage for column in columns for part in column for stage in part}
    sweeper = Sweeper(space, max(stage.pairs for stage in stages.values()))
    if count_bits_for(sweeper.pairs) < bits:
        raise Inconsistent("the strip has more loose ends than its plan allowed for")
    rows = {
        key: (space.address(stage.links), len(stage.links), 2 * space.address(stage.firsts), stage.targets)
        for key, stage in stages.items()
    }
    size = sum(len(part) for column in columns for part in column) - len(columns[-1].after)
    instructions = space.take(size * (TERM + 1)).reshape(size, -1)
    for row, (stage, *regions_and_term) in zip(instructions, _instructions(columns), strict=True):
        row[:] = *rows[id(stage)], *regions_and_term
    blocks = space.take(3 * 2 * int(instructions[:, TARGETS].max(initial=1))).reshape(3, -1, 2)
    with sweeper.tools() as tools:
        used, free = space.most_words, space.page(3, len(space.words))
        regions, progress = np.zeros((3, MOST + 1), np.int64), np.zeros(WORK + 1, np.int64)
        regions[:, START] = space.address(free) + len(free) // 3 * np.arange(3)
        regions[:, STOP] = regions[:, START] + len(free) // 3
        free[0], blocks[0, 0] = 1, regions[0, START] + np.arange(2)
        views = space.words, space.words.view(np.int64), space.words.view(np.uint32)
        program = Replay(*views, instructions, regions, blocks, np.zeros((lengths, 2), np.int64))
        while (before := int(progress[AT])) < size:
            space.limits.poll()
            if not replay.run(program, bits, modulus, tools, progress, WORK_PER_CALL):
                raise ShardTooLarge
            space.limits.advance((int(progress[AT]) - before) / size)
    space.work += int(progress[WORK])
    space.most_words = min(space.most_words, used + int(regions[:, MOST].sum()))
    return program.terms


def _schedule(space: Workspace, band: Band, count: int) -> list[_Column]:
    """`count` columns, the same objects again once the patterns repeat."""
    starts: list[Array] = [np.zeros(1, np.int64)]
    columns: list[_Column] = []
    while len(columns) < count:
        lists = forward(space, starts[-1], band.before + band.after)
        tail = _tail(space, band, lists[len(band.before)][:-LANES])
        start = space.joined([band.slid(lists[-1][:-LANES])])
        stages = backward(space, lists, band.before + band.after, np.ones(len(start), np.bool_), prune=False)
        columns.append(_Column(stages[: len(band.before)], tail, stages[len(band.before) :]))
        for index, earlier in enumerate(starts):
            if np.array_equal(earlier, start):
                return list(islice(chain(columns, cycle(columns[index:])), count))
        starts.append(start)
    return columns


def _tail(space: Workspace, band: Band, patterns: Array) -> list[Stage]:
    lists = forward(space, patterns, band.tail)
    finished = lists[-1][:-LANES] == band.finished
    return backward(space, lists, band.tail, finished) if finished.any() else []


def _instructions(columns: list[_Column]) -> Iterator[tuple[Stage, int, int, int]]:
    """Each stage with its two regions and its term. The main level is in region 0 or 1."""
    main = 0
    for term, column in enumerate(columns):
        for stage in column.before:
            yield stage, main, (main := 1 - main), -1
        source, region = main, 2
        for stage in column.tail:
            yield stage, source, region, term if stage is column.tail[-1] else -1
            source, region = region, 3 - main - region
        for stage in column.after if term + 1 < len(columns) else ():
            yield stage, main, (main := 1 - main), -1
