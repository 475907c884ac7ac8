"""Joining the halves' last levels, in chores. `join` has the kernels."""

from collections.abc import Sequence

import numpy as np

from tour_engine.frontier import join as kernels
from tour_engine.frontier.join import DENSE_PAIRS, SIGNATURE_PAIRS, VECTOR, Dense, Meeting
from tour_engine.frontier.pairings import PAIRINGS
from tour_engine.frontier.rank_tables import fusing_sources, signatures
from tour_engine.frontier.schedule import Schedule
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import ShardTooLarge


def whole(words: Sequence[int]) -> int:
    """A number from its 64-bit words, lowest first."""
    return sum(int(word) << 64 * place for place, word in enumerate(words))


def numbering(blocks: Array) -> Array:
    """The words, or states, before each block, and last those of them all."""
    return np.concatenate([[0], (blocks[:, 1] - blocks[:, 0]).cumsum()])


def meeting_of(sweeper: Sweeper, schedule: Schedule, last: Sequence[Level]) -> Meeting:
    """The blocks of the last levels that meet. Those levels must outlive it."""
    first, second = last[0].blocks[schedule.places[0]], last[-1].blocks[schedule.places[1]]
    return Meeting(sweeper.space.words, first, second, schedule.patterns, last[0].bits, last[-1].bits)


def join(sweeper: Sweeper, meeting: Meeting, schedule: Schedule, ways: Array | None = None) -> int:
    """The weighted number of cycles that the two halves make.

    `ways` gets, for each state of the second in turn, the summed counts of the first's states that close it.
    """
    space, firsts = sweeper.space, numbering(meeting.second)

    def chore(a: int, b: int) -> int:
        some = meeting._replace(
            first=meeting.first[a:b], second=meeting.second[a:b].copy(), patterns=meeting.patterns[a:b]
        )
        size, dense = int(firsts[b] - firsts[a]), new_dense(sweeper)
        out = space.take(size, np.uint64) if ways is None else ways[firsts[a] : firsts[b]]
        if schedule.mirror is not None:
            images = space.take(size)
            with sweeper.tools() as tools:
                kernels.reflect(some, schedule.mirror, space.address(images), tools)
        complete(sweeper, some, dense, out)
        return whole(kernels.weighted_sum(some, schedule.weights[a:b], out))

    return sum(space.in_chores(chore, space.cuts(firsts)))


def complete(sweeper: Sweeper, meeting: Meeting, dense: Dense, out: Array) -> None:
    """Fill `out` with the ways in which the first half completes each state of the second."""
    spare = sweeper.space.page(*kernels.spare_words(meeting))
    start = sweeper.space.address(spare)
    with sweeper.tools() as tools:
        if not kernels.completions(meeting, (start, start + len(spare)), tools, dense, out):
            raise ShardTooLarge


def new_dense(sweeper: Sweeper) -> Dense:
    space, pairs = sweeper.space, min(sweeper.pairs, DENSE_PAIRS)
    return Dense(
        *fusing_sources(pairs),
        signatures(min(sweeper.pairs, SIGNATURE_PAIRS)),
        lanes=np.zeros(LANES, np.uint64),
        inputs=space.zeros(int(VECTOR[pairs + 1]), np.uint64),
        partial=space.take(int(VECTOR[pairs]), np.uint64),
        outputs=space.take(int(PAIRINGS[pairs]) * LANES, np.uint64),
        jobs=np.zeros((DENSE_PAIRS + 1, LANES, 4), np.int64),
        waiting=np.zeros(DENSE_PAIRS + 1, np.int64),
        digits=np.zeros(len(PAIRINGS), np.int64),
        lists=np.zeros((len(PAIRINGS), 3), np.int64),
    )
