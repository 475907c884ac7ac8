"""Exactly uniform random cycles of one shard.

Draw a pair of states at the cut by their product, and then walk each half's levels back, taking each source
state in proportion to its count. Where a level's counts were rounded up to fit, a walk that lands in the
rounding is rejected, which leaves every cycle with the very same chance. Where that is the fate of most
walks, `floating` makes them instead.
"""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from tour_engine.frontier.backward import floating, kernels
from tour_engine.frontier.backward.kernels import BLOCK, CHOICE, STATE
from tour_engine.frontier.backward.stored import between, completions
from tour_engine.frontier.joining import numbering
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.rules import Program
from tour_engine.frontier.schedule import Schedule, make_schedule
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.frontier.workspace import Workspace
from tour_engine.model.graph import Edge
from tour_engine.native.bits import Array

_LEAST_RETRIES = 16


def draw_cycles(
    space: Workspace, program: Program, pins: Pins, n: int, random: Random
) -> Iterator[list[Edge]]:
    """The edges of n cycles of a shard that has some, in a random order."""
    schedule = make_schedule(space, program, pins)
    assert schedule is not None
    sweeper, edges = Sweeper(space, schedule.pairs), program.layout.cycles.edges
    dice = np.random.RandomState(random.getrandbits(32))  # numpy keeps this generator's stream as it is
    levels = [sweeper.all_levels(stages) for stages in schedule.halves]
    steps = [
        [[edges[e] for e in choice.edges] for choice in step.choices]
        for half in program.halves
        for step in half[::-1]
    ]
    walk, walks, made, kept_so_far = _walk, n, 0, 0
    while n:
        chosen = space.take(walks * len(steps), np.int16).reshape(walks, -1)
        kept = walk(sweeper, schedule, levels, chosen, dice, random)
        order = dice.permutation(walks)
        for walker in order[kept[order]][:n]:
            n -= 1
            yield [
                e for taken, choice in zip(steps, chosen[walker].tolist(), strict=True) for e in taken[choice]
            ]
        made, kept_so_far, walks = made + walks, kept_so_far + int(kept.sum()), max(n, _LEAST_RETRIES)
        if made >= _LEAST_RETRIES and 4 * kept_so_far < made:
            walk = floating.walk


def _walk(
    sweeper: Sweeper,
    schedule: Schedule,
    levels: Sequence[Sequence[Level]],
    chosen: Array,
    dice: np.random.RandomState,
    random: Random,
) -> Array:
    """Fill each row of `chosen` with a walk's choices, each half's last first, and say which are kept."""
    meeting, weights, ways, cycles = completions(sweeper, schedule, [own[-1] for own in levels], 1)
    marks = sorted(random.randrange(cycles) for _ in chosen)
    words = np.fromiter(
        (mark >> shift & (1 << 64) - 1 for mark in marks for shift in (0, 64, 128)), np.uint64
    )
    second, columns = np.zeros((len(chosen), 3), np.int64), iter(chosen.T)
    kernels.pick_states(meeting, weights, ways, words.reshape(-1, 3), second)
    first, ways = second.copy(), ways[numbering(meeting.second)[second[:, BLOCK]] + second[:, STATE]]
    with sweeper.tools() as tools:
        kernels.pick_partners(meeting, first, _below(dice, ways), tools)
        first[:, BLOCK] = len(weights) - 1 - first[:, BLOCK]
        for walkers, own, stages in zip((first, second), levels, schedule.halves, strict=True):
            for index in reversed(range(len(stages))):
                sweeper.space.limits.poll()
                (source, target), alive = own[index : index + 2], walkers[:, BLOCK] >= 0
                states = meeting.words[(target.blocks[walkers[:, BLOCK], 0] + walkers[:, STATE]) * alive]
                counts = (states & (1 << target.bits) - 1) * alive << target.scale - source.scale
                kernels.step_back(between(sweeper, own, stages, index), walkers, _below(dice, counts), tools)
                next(columns)[:] = walkers[:, CHOICE]
    return np.asarray((first[:, BLOCK] >= 0) & (second[:, BLOCK] >= 0))


def _below(dice: np.random.RandomState, limits: Array) -> Array:
    return np.asarray(dice.randint(np.zeros_like(limits), np.maximum(limits, 1), dtype=np.uint64))
