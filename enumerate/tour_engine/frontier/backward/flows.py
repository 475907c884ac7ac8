"""The cycles of one shard through each edge, from one backward pass.

The join gives each state at the cut its number of completions. Pulled back level by level, that makes the
cycles through an edge the sum, over its transitions, of the count before it times the completions after it.
"""

from collections.abc import Sequence

import numpy as np

from tour_engine.frontier.backward import kernels
from tour_engine.frontier.backward.stored import between, completions
from tour_engine.frontier.joining import whole
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.residues import combine, moduli_for
from tour_engine.frontier.rules import Program, Step
from tour_engine.frontier.schedule import Schedule, Stage, bits_of, make_schedule
from tour_engine.frontier.sweeper import WORK_PER_CALL, Level, Sweeper
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array


def count_flows(space: Workspace, program: Program, pins: Pins) -> list[int]:
    """The shard's weighted cycles, and then those through each edge."""
    schedule = make_schedule(space, program, pins)
    if schedule is None:
        return [0] * (1 + len(program.layout.cycles.edges))
    sweeper = Sweeper(space, schedule.pairs)
    bound, values = _one_pass(sweeper, schedule, program, 0)
    if values:
        return values
    moduli = moduli_for(bound, min(bits_of(space, stages[0]) for stages in schedule.halves if stages))
    passes = [_one_pass(sweeper, schedule, program, modulus)[1] for modulus in moduli]
    return [combine(residues, moduli, bound) for residues in zip(*passes, strict=True)]


def _one_pass(sweeper: Sweeper, schedule: Schedule, program: Program, modulus: int) -> tuple[int, list[int]]:
    """A bound on the cycles, and the shard's values: none if, without a modulus, they could overflow."""
    first = sweeper.last_level(sweeper.start(), schedule.halves[0], modulus)
    levels = sweeper.all_levels(schedule.halves[1], modulus)
    last, scale = (first, levels[-1]), first.scale + levels[-1].scale
    ends = [completions(sweeper, schedule, last, half) for half in (0, 1)]
    total, values = ends[0].cycles, [0] * len(program.layout.cycles.edges)
    if not modulus and (scale or total >> 63):  # no state has more completions than there are cycles
        return total << scale, []
    for half in (1, 0):
        stages, (meeting, weights, ways, _) = schedule.halves[half], ends.pop()
        if half == 0:  # Sweeping it again costs less than the memory for keeping both halves.
            levels = [*sweeper.all_levels(stages[:-1], modulus), first][-len(stages) - 1 :]
        if modulus:
            ways %= modulus
        ways *= weights.repeat(np.diff(meeting.second)[:, 0])
        _add_flows(sweeper, levels, stages, program.halves[half], ways, modulus, values)
    return total << scale, [total, *values]


def _add_flows(
    sweeper: Sweeper,
    levels: list[Level],
    stages: Sequence[Stage],
    steps: Sequence[Step],
    ways: Array,
    modulus: int,
    values: list[int],
) -> None:
    """Pull the completions of a half's last level back through those before it, and use the levels up."""
    space = sweeper.space
    for index in reversed(range(len(stages))):
        step, before = between(sweeper, levels, stages, index), space.zeros(levels[index].size, np.uint64)
        flows, target = np.zeros((len(steps[index].choices), 3), np.uint64), 0
        with sweeper.tools() as tools:
            while target < stages[index].targets:
                space.limits.poll()
                target = kernels.pull(step, ways, before, flows, tools, target, WORK_PER_CALL)
        ways = np.remainder(before, modulus, out=before) if modulus else before
        levels.pop()
        for choice, flow in zip(steps[index].choices, flows.tolist(), strict=True):
            for edge in choice.edges:
                values[edge] += whole(flow)
