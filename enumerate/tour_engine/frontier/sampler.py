"""Exactly uniform random tours.

Draw a shard by its count, a pair of states at the cut by their product, and then walk each half's levels
back, taking each source state in proportion to its count. Where a level's counts were rounded up to fit,
a walk that lands in the rounding is rejected, which leaves every tour with the very same chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from tour_engine.engine import Limits, Shard
from tour_engine.frontier.halves import Halves
from tour_engine.frontier.kernels import backward
from tour_engine.frontier.kernels.backward import BLOCK, WORD, Completed
from tour_engine.frontier.kernels.words import LAST, Array
from tour_engine.frontier.levels import Level
from tour_engine.frontier.plan import SQUARE, FrontierPlan, make_plan
from tour_engine.frontier.rules import Program
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.workspace import workspace
from tour_engine.graph import Edge
from tour_engine.problem import Problem

Path = tuple[int, ...]
_SHARD_BYTES = 4e8
"""Shards are never split, so that a seed gives the same tours on every machine; so they are kept small."""


@dataclass(frozen=True, kw_only=True)
class Sampler(FrontierPlan):
    """Give each attempt a shard in proportion to `weigh`, then `draw`; start a rejected attempt afresh."""

    problem: Problem

    def shards(self) -> Sequence[Shard]:
        return [shard for shard in super().shards() if self.terms[shard[0]].weight > 0]

    def split(self, shard: Shard) -> Sequence[Shard]:
        return []

    def warm_up(self) -> None:
        if any(self.programs):
            tiny = make_sampler(SQUARE)
            tiny.draw(tiny.shards()[0], 1, 0, Limits(1 << 20))

    def weigh(self, shard: Shard, limits: Limits) -> int:
        program = self.programs[shard[0]]
        if program is None:
            return 1
        with workspace(limits) as space:
            schedule = make_schedule(space, program, shard[1:])
            total, scale = Halves(space, schedule).one_pass(0) if schedule else (0, 0)
        return total << scale

    def draw(self, shard: Shard, n: int, seed: int, limits: Limits) -> list[Path | None]:
        """n attempts in a shard whose weight is not 0; None for each that is rejected."""
        program, random = self.programs[shard[0]], Random(seed)
        if program is None:
            return [(0,)] * n
        with workspace(limits) as space:
            schedule = make_schedule(space, program, shard[1:])
            assert schedule is not None
            cycles = _draw_cycles(Halves(space, schedule), program, n, random)
        random.shuffle(cycles)
        return [self._tour(program, edges, random) if edges else None for edges in cycles]

    def _tour(self, program: Program, edges: list[Edge], random: Random) -> Path | None:
        problem, layout = self.problem, program.layout
        size = problem.graph.size
        # The cycle's pattern stood for its orbit.
        member = random.choice([0, *(g for g, _ in layout.symmetries)])
        image = layout.cycles.group[member] if member else range(layout.cycles.size)
        ends = [v for v in (problem.start, problem.end) if v is not None]
        first = size if layout.cycles.hubs else (*ends, 0)[0]
        walk = _walk([(image[u], image[v]) for u, v in edges], first)
        if random.randrange(2):
            walk = (first, *walk[:0:-1])
        path = tuple(v for v in walk if v < size)
        if ends and path[0] != ends[0]:
            path = path[::-1]
        if problem.start is None and ends:
            path = path[::-1]
        if problem.kind == "unclosable" and path[-1] in problem.graph.neighbours[path[0]]:
            return None
        if problem.directed:
            return path
        closed = problem.kind == "closed"
        forms = [
            _least_form([g[v] for v in path], closed)
            for g in problem.group[: None if problem.distinct else 1]
        ]
        # Each member of a class is met equally often, so keeping only the least gives each class one chance.
        return forms[0] if forms[0] == min(forms) else None


def _walk(edges: list[Edge], first: int) -> Path:
    beside: list[list[int]] = [[] for _ in edges]
    for u, v in edges:
        beside[u].append(v)
        beside[v].append(u)
    walk = [first, beside[first][0]]
    while len(walk) < len(edges):
        walk.append(sum(beside[walk[-1]]) - walk[-2])
    return tuple(walk)


def _least_form(path: list[int], closed: bool) -> Path:
    if not closed:
        return tuple(min(path, path[::-1]))
    rest = path[path.index(0) + 1 :] + path[: path.index(0)]
    return (0, *min(rest, rest[::-1]))


def _draw_cycles(halves: Halves, program: Program, n: int, random: Random) -> list[list[Edge]]:
    """The edges of n cycles; none for a rejected one."""
    space, bits = halves.space, halves.count_bits
    dice = np.random.RandomState(random.getrandbits(32))  # numpy keeps this generator's stream as it is
    levels = [halves.all_levels(stages, 0) for stages in halves.stages]
    last = levels[0][-1], levels[1][-1]
    meeting = halves.towards(1, last)
    completed = Completed(last[1].bounds, halves.completions(meeting))
    total = halves.tours_through(completed, 1)
    marks = sorted(random.randrange(total) for _ in range(n))
    words = np.array([[mark >> shift & (1 << 64) - 1 for shift in (0, 64, 128)] for mark in marks], np.uint64)
    second = np.zeros((n, 3), np.int64)
    backward.pick_states(space.words, completed, halves.weights[1], bits, words.reshape(n, 3), second)
    first, ways = second.copy(), completed.ways[second[:, WORD] - last[1].origin]
    backward.pick_partners(space.words, meeting, first, _below(dice, ways), halves.tables, space.scratch)

    cycles: list[list[Edge]] = [[] for _ in range(n)]
    edges = program.layout.cycles.edges
    for half, walkers in enumerate((first, second)):
        for index in reversed(range(len(halves.stages[half]))):
            space.limits.poll()
            _step_back(
                halves, levels[half][index : index + 2], halves.stages[half][index].links, walkers, dice
            )
            taken = [[edges[e] for e in move.edges] for move in program.halves[half][index].moves]
            for cycle, (b, _, move) in zip(cycles, walkers.tolist(), strict=True):
                cycle += taken[move] if b >= 0 else ()
    kept = (first[:, BLOCK] >= 0) & (second[:, BLOCK] >= 0)
    return [cycle if keep else [] for cycle, keep in zip(cycles, kept, strict=True)]


def _step_back(
    halves: Halves, levels: list[Level], links: Array, walkers: Array, dice: np.random.RandomState
) -> None:
    space, (source, target), bits = halves.space, levels, halves.count_bits
    counts = space.words[walkers[:, WORD]] & (1 << bits) - 1
    marks = _below(dice, counts << target.scale - source.scale)
    starts = np.concatenate(([0], np.flatnonzero(links & LAST) + 1))
    backward.step_back(
        space.words, source.bounds, links, starts, bits, walkers, marks, halves.tables, space.scratch
    )


def _below(dice: np.random.RandomState, limits: Array) -> Array:
    return np.asarray(dice.randint(np.zeros_like(limits), np.maximum(limits, 1), dtype=np.uint64))


def make_sampler(problem: Problem) -> Sampler:
    plan = make_plan(replace(problem, distinct=False)).storing_levels(_SHARD_BYTES)
    return Sampler(plan.terms, plan.programs, problem=problem)
