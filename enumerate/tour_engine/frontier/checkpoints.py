"""Counting a large shard: each half is swept only once for as long as its counts are exact.

That sweep turns to bundles where they pay, until a count outgrows its lane, often a little before the cut.
It ends in a *checkpoint*, and the passes for a bound and for each prime (see `levels`) repeat only the stages
after that. Those have narrower blocks than the middle of the sweep, so their counts get more bits.

The half that is swept first carries on in states, to take less room beside the other. The other's checkpoint
stays in bundles. The count is linear in it, so if its states do not fit, they are counted in *slices*.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.bundling import Bundled, Leg, Overflow, TooSparse, rehearse, sweep_in_bundles
from tour_engine.frontier.halves import Halves
from tour_engine.frontier.kernels import packing
from tour_engine.frontier.kernels.bundles import Freezing
from tour_engine.frontier.kernels.wide_outlines import LIVE_ENDS
from tour_engine.frontier.kernels.words import Array
from tour_engine.frontier.labellings import LABELS
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.levels import Level, count_bits_for
from tour_engine.frontier.rules import Program, Step
from tour_engine.frontier.schedule import Stage, make_schedule
from tour_engine.frontier.windows import Rehearsed, ways_to_fit
from tour_engine.frontier.workspace import Workspace
from tour_engine.plans import ShardTooLarge

ENOUGH_LABELS = 3.9
"""Bundles pay from a level whose average pattern has this many ends to freeze."""
ENOUGH_LINKS = 20
"""There must also be this many links still to come for each pattern on the way in, to repay that."""
HEAD_START = 5
"""The way in is slow for each state, so it is taken this many stages earlier, while the levels are small."""
_ENTRY_WORDS = 20
"""The room for each state that the way in needs: five words in each of two levels, and some to grow."""
_STATE_WORDS = 1.9
"""At the cut, a level takes about this many times the words in states that it takes in bundles."""
_BITS_AFTER_BUNDLES = 34
"""What ten pairs leave. With more, a checkpoint's counts might not fit the bits of the other half's."""


class _Checkpoint(NamedTuple):
    """The level after `done` stages. Its states have `own_bits` for the count, and may have `most_bits`."""

    level: Level | Bundled
    done: int
    own_bits: int
    most_bits: int


def count_large_cycles(
    space: Workspace, program: Program, pins: Pins, bundles: bool = True, heavy: bool = False
) -> int:
    """What `count_cycles` gives. A `heavy` shard is unlikely to fit whole, and has a rehearsal."""
    schedule = make_schedule(space, program, pins, keep_patterns=True)
    if schedule is None:
        return 0
    halves = Halves(space, schedule)
    legs = list(map(legs_of, schedule.halves, schedule.levels, program.halves))
    entries = [_entry(each) if bundles else None for each in legs]
    first_bits = halves.count_bits
    with space.borrowed(), suppress(Overflow):
        turns = _rehearsals(halves, legs, entries) if heavy else {0: [], 1: []}
        swept = {
            half: _sweep_exactly(
                halves, schedule.halves[half], legs[half], entries[half], rehearsed, turn == 0
            )
            for turn, (half, rehearsed) in enumerate(turns.items())
        }
        return _count_in_slices(halves, (swept[0], swept[1]))
    halves.count_bits = first_bits
    return halves.count()


def _count_in_slices(halves: Halves, checkpoints: Sequence[_Checkpoint]) -> int:
    """At most one checkpoint is in bundles. A slice of its blocks that does not fit is halved."""
    space, waiting, total = halves.space, [range(1)], 0
    bits = halves.count_bits = min(checkpoint.most_bits for checkpoint in checkpoints)
    for level, _, own_bits, _ in checkpoints:
        if isinstance(level, Bundled):
            waiting = [level.blocks]
        else:
            _repack(space, level, own_bits, bits)

    def start(checkpoint: _Checkpoint, blocks: range) -> tuple[Level, int]:
        level, done, own_bits, _ = checkpoint
        if isinstance(level, Bundled):
            level = _repack(space, level.states(blocks), own_bits, bits)
        return level, done

    while waiting:
        blocks = waiting.pop()
        try:
            with space.borrowed():
                total += halves.count([start(checkpoint, blocks) for checkpoint in checkpoints])
        except ShardTooLarge:
            if len(blocks) == 1:
                raise
            halves.clean()
            waiting += [blocks[: len(blocks) // 2], blocks[len(blocks) // 2 :]]
    return total


def _repack(space: Workspace, level: Level, old_bits: int, new_bits: int) -> Level:
    if not packing.repack(space.words[level.origin :][: level.size], old_bits, new_bits):
        raise Overflow
    return level


def legs_of(stages: Sequence[Stage], levels: Sequence[Array], steps: Sequence[Step]) -> list[Leg]:
    order = np.array([1 << 2 * slot for step in steps for slot in step.finished], np.int64)
    finished = accumulate(len(step.finished) for step in steps)
    nothing_frozen = Freezing(order[:0], LABELS)
    bits = [count_bits_for(packing.survey(patterns, nothing_frozen)[0] // 2) for patterns in levels]
    return [
        Leg(patterns, stage.links, step.rows, Freezing(order[:size], LABELS), min(bits[index:]))
        for index, (stage, patterns, step, size) in enumerate(
            zip(stages, levels, steps, finished, strict=True)
        )
    ]


def _rehearsals(
    halves: Halves, legs: Sequence[Sequence[Leg]], entries: Sequence[int | None]
) -> dict[int, list[Rehearsed]]:
    """Each half's, on the low end. The larger comes first, since the other has its checkpoint in the way."""
    space, found = halves.space, {0: list[Rehearsed](), 1: list[Rehearsed]()}
    for half, entry in enumerate(entries):
        if entry is not None:
            blocks = [space.take(len(leg.patterns)) for leg in legs[half][entry:]]
            with space.borrowed(), suppress(Overflow):
                level = halves.last_level(halves.stages[half][: entry + 1], 0)
                found[half] = rehearse(space, level, halves.count_bits, legs[half][entry:], blocks)
    turns = sorted(found.items(), key=lambda turn: -max((level.words[0] for level in turn[1]), default=0))
    room = space.high - space.low
    for levels in filter(None, dict(turns).values()):
        last = levels[-1].words[0]
        if (1 + _STATE_WORDS) * last > room or not any(ways_to_fit(levels, room)):
            raise ShardTooLarge
        room -= int(_STATE_WORDS * last)
    return dict(turns)


def _sweep_exactly(
    halves: Halves,
    stages: Sequence[Stage],
    legs: Sequence[Leg],
    entry: int | None,
    rehearsed: Sequence[Rehearsed],
    carry_on: bool,
) -> _Checkpoint:
    """A half's checkpoint. It turns to bundles after the stage `entry`, and back only with `carry_on`."""
    space, first_bits = halves.space, halves.count_bits
    marks, upward = {side: space.mark(side) for side in (True, False)}, len(stages) % 2 == 0
    level, done = halves.start(upward), 0
    while done < len(stages):
        after = halves.step(level, stages[done], 0, not upward)
        if after.scale:
            break
        space.free(upward, marks[upward])
        level, upward, done = after, not upward, done + 1
        if done - 1 == entry and _ENTRY_WORDS * level.size < space.high - space.low:
            try:
                bundled, more = sweep_in_bundles(space, level, first_bits, legs[done - 1 :], rehearsed)
            except (Overflow, TooSparse):
                continue
            done += more
            bits = legs[done - 1].count_bits
            if not carry_on:
                return _Checkpoint(bundled, done, bits, bits)
            level, upward = halves.settled(bundled.states(bundled.blocks), marks[True], marks[False]), True
            halves.count_bits = min(bits, _BITS_AFTER_BUNDLES)
            _repack(space, level, bits, halves.count_bits)  # A lane has fewer bits, so this cannot fail.
    bits, halves.count_bits = halves.count_bits, first_bits
    most_bits = legs[done - 1].count_bits if done else bits
    return _Checkpoint(halves.settled(level, marks[True], marks[False]), done, bits, most_bits)


def _entry(legs: Sequence[Leg]) -> int | None:
    """The leg after which to turn to bundles; None if they never pay, or a block has too many live ends."""
    links_left = sum(len(leg.links) for leg in legs)
    for index, leg in enumerate(legs):
        links_left -= len(leg.links)
        labels, entry = packing.survey(leg.patterns, leg.freezing)[1], max(0, index - HEAD_START)
        if labels >= ENOUGH_LABELS * len(leg.patterns) and links_left >= ENOUGH_LINKS * len(
            legs[entry].patterns
        ):
            steps = pairwise([legs[entry].thawed()] * 2 + [*legs[entry + 1 :]])
            live = max(packing.survey(later.patterns, earlier.freezing)[0] for earlier, later in steps)
            return entry if live <= LIVE_ENDS else None
    return None
