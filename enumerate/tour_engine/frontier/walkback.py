"""Exactly uniform random cycles of one shard.

Draw a pair of states at the cut by their product, and then walk each half's levels back, taking each source
state in proportion to its count. Where a level's counts were rounded up to fit, a walk that lands in the
rounding is rejected, which leaves every cycle with the very same chance. Where that is the fate of most
walks, `floating` makes them instead.
"""

from collections.abc import Iterator
from random import Random

import numpy as np

from tour_engine.frontier import floating
from tour_engine.frontier.halves import Halves
from tour_engine.frontier.kernels import backward
from tour_engine.frontier.kernels.backward import BLOCK, WORD, Completed
from tour_engine.frontier.kernels.words import Array
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.levels import Level
from tour_engine.frontier.rules import Program
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.workspace import Workspace
from tour_engine.graph import Edge

_MOVE = 2
"""A walker's row is its BLOCK, its WORD, and the move that it has just taken back."""
_LEAST_RETRIES = 16


def weigh_rounded(space: Workspace, program: Program, pins: Pins) -> int:
    """The shard's cycles, counting those that rounding has added."""
    schedule = make_schedule(space, program, pins)
    total, scale = Halves(space, schedule).one_pass(0) if schedule else (0, 0)
    return total << scale


def draw_cycles(
    space: Workspace, program: Program, pins: Pins, n: int, random: Random, retry: bool
) -> Iterator[list[Edge]]:
    """The edges of n cycles of a shard whose weight is not 0, in a random order.

    A rejected walk gives no edges, or with `retry` is made again.
    """
    schedule = make_schedule(space, program, pins)
    assert schedule is not None
    halves, edges = Halves(space, schedule), program.layout.cycles.edges
    dice = np.random.RandomState(random.getrandbits(32))  # numpy keeps this generator's stream as it is
    levels = [halves.all_levels(stages, 0) for stages in halves.stages]
    steps = [
        [[edges[e] for e in move.edges] for move in step.moves]
        for half in program.halves
        for step in half[::-1]
    ]
    walk, walks, made, kept_so_far = _walk, n, 0, 0
    while n:
        with space.borrowed():
            chosen = space.take(walks * len(steps), dtype=np.int16).reshape(walks, -1)
            kept = walk(halves, levels, chosen, dice, random)
            order = dice.permutation(walks)
            for walker in order[kept[order]][:n] if retry else order:
                moves = zip(steps, chosen[walker].tolist(), strict=True) if kept[walker] else ()
                n -= 1
                yield [edge for taken, move in moves for edge in taken[move]]
        made, kept_so_far, walks = made + walks, kept_so_far + int(kept.sum()), max(n, _LEAST_RETRIES)
        if made >= _LEAST_RETRIES and 4 * kept_so_far < made:
            walk = floating.walk


def _walk(
    halves: Halves, levels: list[list[Level]], chosen: Array, dice: np.random.RandomState, random: Random
) -> Array:
    """Fill each row of `chosen` with a walk's moves, each half's last first, and say which are kept."""
    space, bits, n = halves.space, halves.count_bits, len(chosen)
    last = levels[0][-1], levels[1][-1]
    meeting = halves.towards(1, last)
    completed = Completed(last[1].bounds, halves.completions(meeting))
    total = halves.tours_through(completed, 1)
    marks = sorted(random.randrange(total) for _ in range(n))
    words = np.fromiter(
        (mark >> shift & (1 << 64) - 1 for mark in marks for shift in (0, 64, 128)), np.uint64
    )
    second = np.zeros((n, 3), np.int64)
    backward.pick_states(space.words, completed, halves.weights[1], bits, words.reshape(n, 3), second)
    first, ways = second.copy(), completed.ways[second[:, WORD] - last[1].origin]
    backward.pick_partners(space.words, meeting, first, _below(dice, ways), halves.tables, halves.scratch)

    columns = iter(chosen.T)
    for half, walkers in enumerate((first, second)):
        for index in reversed(range(len(halves.stages[half]))):
            space.limits.poll()
            _step_back(
                halves, levels[half][index : index + 2], halves.stages[half][index].links, walkers, dice
            )
            next(columns)[:] = walkers[:, _MOVE]
    return np.asarray((first[:, BLOCK] >= 0) & (second[:, BLOCK] >= 0))


def _step_back(
    halves: Halves, levels: list[Level], links: Array, walkers: Array, dice: np.random.RandomState
) -> None:
    space, (source, target), bits = halves.space, levels, halves.count_bits
    counts = space.words[walkers[:, WORD]] & (1 << bits) - 1
    marks = _below(dice, counts << target.scale - source.scale)
    with space.borrowed():
        starts = space.take(len(target.bounds))
        backward.step_back(
            space.words, source.bounds, links, starts, bits, walkers, marks, halves.tables, halves.scratch
        )


def _below(dice: np.random.RandomState, limits: Array) -> Array:
    return np.asarray(dice.randint(np.zeros_like(limits), np.maximum(limits, 1), dtype=np.uint64))
