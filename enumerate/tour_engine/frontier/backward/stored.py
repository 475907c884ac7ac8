"""A shard whose levels are kept, as the backward kernels read them. Neither half is the other's image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.backward.kernels import Between, Numbered
from tour_engine.frontier.join import Meeting
from tour_engine.frontier.joining import join, numbering
from tour_engine.frontier.schedule import Schedule, Stage
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.native.bits import Array


def between(sweeper: Sweeper, levels: Sequence[Level], stages: Sequence[Stage], index: int) -> Between:
    """Stage `index` and the levels on both sides of it."""
    source, target = (
        Numbered(each.blocks, numbering(each.blocks), each.bits) for each in levels[index : index + 2]
    )
    return Between(sweeper.space.words, source, target, stages[index].links, stages[index].firsts)


class Completed(NamedTuple):
    """A half's last level, as the second of a meeting, and each state's `ways` to complete a cycle."""

    meeting: Meeting
    weights: Array
    ways: Array
    cycles: int


def completions(sweeper: Sweeper, schedule: Schedule, last: Sequence[Level], half: int) -> Completed:
    """One half's patterns are the complements of the other's, so their blocks meet in reverse order."""
    order, space = slice(None, None, -1 if half else 1), sweeper.space
    ours, theirs = last[half], last[1 - half]
    patterns, weights = schedule.patterns[order].copy(), schedule.weights[order].copy()
    meeting = Meeting(space.words, theirs.blocks[::-1].copy(), ours.blocks, patterns, theirs.bits, ours.bits)
    ways = space.take(ours.size, np.uint64)
    return Completed(meeting, weights, ways, join(sweeper, meeting, schedule._replace(weights=weights), ways))
