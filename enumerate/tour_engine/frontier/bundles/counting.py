"""One shard's count, with each half in bundles from where they pay until a count outgrows its lane.

That is at the cut or a little before it. The steps that are left, and the join, are taken in states. Where
those would not fit, they are taken for one *slice* of the cut's patterns after another.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tour_engine.frontier.bundles.legs import Leg, legs_of
from tour_engine.frontier.bundles.merging import LABELS
from tour_engine.frontier.bundles.sectors import Bundled, Bundler, unbundled
from tour_engine.frontier.bundles.wide_outlines import LIVE_ENDS
from tour_engine.frontier.bundles.windows import cost_if_split, ways_to_fit, words_held
from tour_engine.frontier.counting import count_from
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.rules import Program
from tour_engine.frontier.schedule import Schedule, Stage, make_schedule, narrowed
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.frontier.tuning import Bundling
from tour_engine.frontier.words import LOOSE
from tour_engine.frontier.workspace import Workspace, in_pieces
from tour_engine.native.bits import Array
from tour_engine.plans import ShardTooLarge

_WORDS_TO_FINISH = 6
"""For each word of bundles: a level of states has about twice as many, and up to three are held at once."""
_WORTH_SPLITTING = 1.3
"""A shard's children have rehearsals and windows of their own, so they must promise this much less work."""

_Swept = tuple[Level | Bundled, Sequence[Stage]]
"""A half's level with exact counts, and the stages that lead from it to the cut."""


def count_in_bundles(space: Workspace, program: Program, pins: Pins, heavy: bool = False) -> int:
    """What `count_cycles` gives. A `heavy` shard is unlikely to fit whole, and has a rehearsal."""
    schedule, bundling = make_schedule(space, program, pins, space.tuning.mirrors), space.tuning.bundling
    assert bundling is not None
    if schedule is None:
        return 0
    sweeper, bundlers = Sweeper(space, schedule.pairs), dict[int, Bundler]()
    for half, stages in enumerate(schedule.halves):
        legs = legs_of(stages, program.halves[half])
        if (entry := _entry(legs, bundling)) is not None:
            level = sweeper.while_exact(sweeper.start(), overflowing := stages[: entry + 1])
            if not overflowing:
                bundlers[half] = Bundler(sweeper, bundling, level, legs[entry:])
    swept: dict[int, _Swept] = {}
    next_pin = sum(3 << 2 * program.slots[0][v] for v in program.layout.cut[len(pins) :][:1])
    for half in _rehearse(space, bundlers, next_pin) if heavy else list(bundlers):
        if bundled := bundlers[half].sweep():
            swept[half] = bundled, bundled.rest
        del bundlers[half]
    halves = [
        swept.get(half) or (sweeper.while_exact(sweeper.start(), stages), stages)
        for half, stages in enumerate(schedule.halves)
    ]
    return _in_slices(sweeper, schedule, halves)


def _labels(patterns: Array, finished: Array) -> Array:
    return np.asarray(np.minimum(np.bitwise_count(patterns & finished.sum()), LABELS))


def _entry(legs: Sequence[Leg], bundling: Bundling) -> int | None:
    """The leg after which to turn to bundles; None if they never pay, or a block has too many live ends."""
    links_left = sum(len(leg.stage.links) for leg in legs)
    for index, (stage, _, finished, _) in enumerate(legs):
        links_left, entry = links_left - len(stage.links), max(0, index - bundling.head_start)
        if (
            _labels(stage.patterns, finished).mean() >= bundling.enough_labels
            and links_left >= bundling.enough_links * legs[entry].stage.targets
        ):
            # A block is merged before its step's ends are frozen, and none is on the way in.
            frozen = [finished[:0]] * 2 + [leg.finished for leg in legs[entry + 1 :]]
            ends = (
                (np.bitwise_count(leg.stage.patterns & LOOSE) - _labels(leg.stage.patterns, before)).max()
                for leg, before in zip(legs[entry:], frozen, strict=False)
            )
            return entry if max(ends) <= LIVE_ENDS else None
    return None


def _rehearse(space: Workspace, bundlers: dict[int, Bundler], next_pin: int) -> list[int]:
    """The halves in the order to sweep them: the larger first, since its end is in the other's way.

    `next_pin` has the bits of the square by which the shard would be split, if there is one.
    """
    for bundler in bundlers.values():
        bundler.rehearse()
    turns = sorted(bundlers, key=lambda half: -max(level.words[0] for level in bundlers[half].rehearsed))
    room, cost, if_split = space.free_words, 0.0, 0.0
    for levels in (bundlers[half].rehearsed for half in turns):
        if not (ways := list(ways_to_fit(levels, room))):
            raise ShardTooLarge
        room, cost = room - words_held(levels), cost + min(ways).cost
        if_split += cost_if_split(levels, next_pin)
    if next_pin and cost > _WORTH_SPLITTING * if_split:
        raise ShardTooLarge
    return turns


def _in_slices(sweeper: Sweeper, schedule: Schedule, halves: Sequence[_Swept]) -> int:
    words = sum(sector.size for level, _ in halves if isinstance(level, Bundled) for sector in level.sectors)
    size, slices = len(schedule.patterns), 1 + _WORDS_TO_FINISH * words // (1 + sweeper.space.free_words)
    pieces = np.array_split(np.arange(size), min(size, slices))
    return sum(in_pieces(partial(count_slice, sweeper, schedule, halves), pieces))


def count_slice(sweeper: Sweeper, schedule: Schedule, halves: Sequence[_Swept], some: Array) -> int:
    ours, theirs = (places[some] for places in schedule.places)
    wanted = [np.unique(ours), np.unique(theirs)] if halves[1:] else [np.union1d(ours, theirs)]
    stages, levels = [], []
    for (level, rest), blocks in zip(halves, wanted, strict=True):
        own, needed = narrowed(rest, blocks)
        stages.append(own)
        levels.append(
            unbundled(sweeper, level, needed) if isinstance(level, Bundled) else level.narrowed(needed)
        )
    places = wanted[0].searchsorted(ours), wanted[-1].searchsorted(theirs)
    sliced = Schedule(stages, schedule.patterns[some], schedule.weights[some], places, schedule.mirror)
    return count_from(sweeper, sliced, levels)
