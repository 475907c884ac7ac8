"""The tours from each square and through each move, from one backward pass.

The join gives each state at the cut its number of completions. Pulled back level by level, that makes the
tours through a move the sum, over its transitions, of the count before it times the completions after it.
A tour's ends are the squares of the apex's edges.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tour_engine.engine import Limits, Shard, Sweep, exact_quotient
from tour_engine.errors import BadInput
from tour_engine.frontier.halves import Halves
from tour_engine.frontier.kernels import backward
from tour_engine.frontier.kernels.backward import Completed
from tour_engine.frontier.kernels.states import LINK, WORK
from tour_engine.frontier.kernels.words import Array
from tour_engine.frontier.levels import TRANSITIONS_PER_CALL, Level, whole
from tour_engine.frontier.plan import SQUARE, FrontierPlan, make_plan
from tour_engine.frontier.residues import combine, moduli_for
from tour_engine.frontier.rules import Program
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.workspace import workspace
from tour_engine.problem import Problem


class Table(NamedTuple):
    """`starts` is by vertex and `moves` by edge.

    Without a fixed end, an undirected open tour starts at both of its ends, and a closed one everywhere.
    """

    tours: int
    starts: list[int]
    moves: list[int]


@dataclass(frozen=True, kw_only=True)
class TablePlan(FrontierPlan):
    """A shard's values are, term after term, its cycles and then those through each edge."""

    problem: Problem

    @property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(1 + len(cycles.edges if cycles else ()) for _, cycles in self.terms)]

    def warm_up(self) -> None:
        if any(self.programs):
            tiny = make_table_plan(SQUARE)
            tiny.tabulate(tiny.shards()[0], Limits(1 << 20))

    def tabulate(self, shard: Shard, limits: Limits) -> Sweep:
        program, offsets = self.programs[shard[0]], self._offsets
        values = [0] * offsets[-1]
        with workspace(limits) as space:
            if program is None:
                values[offsets[shard[0]]] = 1
            elif schedule := make_schedule(space, program, shard[1:]):
                values[offsets[shard[0]] : offsets[shard[0] + 1]] = _flows(Halves(space, schedule), program)
            return Sweep(tuple(values), space.work, space.peak_bytes)

    def table(self, values: Sequence[int]) -> Table:
        """The table from the sum of a cover's values."""
        problem, graph = self.problem, self.problem.graph
        fixed = {problem.start, problem.end} - {None}
        tours, starts, moves = Fraction(0), [0] * graph.size, [Fraction(0)] * len(graph.edges)
        for (weight, cycles), program, at in zip(self.terms, self.programs, self._offsets, strict=False):
            if program is None or cycles is None:
                return Table(values[at], [values[at]], [])
            count, flows = _unfolded(program, values[at : at + 1 + len(cycles.edges)])
            tours += weight * count
            for edge, ((u, v), flow) in enumerate(zip(cycles.edges, flows, strict=True)):
                if edge >= len(moves):
                    if v == graph.size:
                        starts[u] += flow
                    continue
                moves[edge] += weight * flow
                if weight < 0:  # a tour cut from a closed one lacks a move: any, or one at its fixed end
                    moves[edge] += flow * (len(fixed & {u, v}) if fixed else 1 + problem.directed)
                if problem.kind == "closed" and fixed == {u, v}:
                    moves[edge] += count
                if (
                    cycles.size == graph.size
                ):  # a closed tour can start at either square of the move it ends with
                    sign = 1 if weight > 0 else -1
                    starts[u] += sign * flow * (not fixed or v in fixed)
                    starts[v] += sign * flow * (not fixed or u in fixed)
        total = _integer(tours)
        if problem.start is not None:
            starts = [total * (v == problem.start) for v in range(graph.size)]
        elif problem.kind == "closed" and not fixed:
            starts = [total] * graph.size
        return Table(total, starts, [_integer(move) for move in moves])


def _integer(value: Fraction) -> int:
    return exact_quotient(value.numerator, value.denominator)


def _unfolded(program: Program, values: Sequence[int]) -> tuple[int, list[int]]:
    """True counts from the shards': one pattern stood for its whole orbit, so average over the symmetries."""
    layout = program.layout
    count, *flows = values
    images = [layout.cycles.group[g] for g, _ in layout.symmetries]
    sums = [
        flow + sum(flows[layout.cycles.edge_image(e, image)] for image in images)
        for e, flow in enumerate(flows)
    ]
    divisor = layout.divisor * (1 + len(images))
    return exact_quotient(count, layout.divisor), [exact_quotient(each, divisor) for each in sums]


def _flows(halves: Halves, program: Program) -> list[int]:
    bound, values = _one_pass(halves, program, 0)
    if values:
        return values
    moduli = moduli_for(bound, halves.count_bits)
    passes = [_one_pass(halves, program, modulus)[1] for modulus in moduli]
    return [combine(residues, moduli, bound) for residues in zip(*passes, strict=True)]


def _one_pass(halves: Halves, program: Program, modulus: int) -> tuple[int, list[int]]:
    """A bound on the cycles, and the shard's values: none if, without a modulus, they could overflow."""
    space, bottom = halves.space, halves.space.low
    first = halves.last_level(halves.stages[0], modulus)
    first_ways, below_second = space.take(first.size, dtype=np.uint64), space.low
    levels = halves.all_levels(halves.stages[1], modulus)
    last = first, levels[-1]
    mark = space.low
    first_ways[:] = halves.completions(halves.towards(0, last))
    space.low = mark
    second = Completed(last[1].bounds, halves.completions(halves.towards(1, last)))
    total, scale = halves.tours_through(second, 1), last[0].scale + last[1].scale
    values = []
    if modulus or not (scale or total >> 63):  # no state has more completions than the shard has cycles
        values = [total] + [0] * len(program.layout.cycles.edges)
        _add_flows(halves, program, 1, levels[:-1], second, modulus, values)
        # Sweeping the first half again costs less than the memory for keeping both.
        space.low = below_second
        levels = halves.all_levels(halves.stages[0][:-1], modulus)
        _add_flows(halves, program, 0, levels, Completed(first.bounds, first_ways), modulus, values)
    space.low = bottom
    return total << scale, values


def _add_flows(
    halves: Halves,
    program: Program,
    half: int,
    levels: list[Level],
    last: Completed,
    modulus: int,
    values: list[int],
) -> None:
    """Pull the completions of a half's last level back through the `levels` before it."""
    space, completed = halves.space, last
    marks = {upward: space.mark(upward) for upward in (True, False)}
    if modulus:
        np.remainder(completed.ways, modulus, out=completed.ways)
    backward.weigh_completions(completed, halves.weights[half])
    for index, stage in reversed(list(enumerate(halves.stages[half]))):
        upward, moves = index % 2 == 0, program.halves[half][index].moves
        space.free(upward, marks[upward])
        flows = np.zeros((len(moves), 3), np.uint64)
        completed = _pull(halves, levels[index], stage.links, completed, flows, upward)
        if modulus:
            np.remainder(completed.ways, modulus, out=completed.ways)
        for move, flow in zip(moves, flows.tolist(), strict=True):
            for edge in move.edges:
                values[1 + edge] += whole(flow)
    space.high = marks[False]


def _pull(
    halves: Halves, level: Level, links: Array, target: Completed, flows: Array, upward: bool
) -> Completed:
    space, progress = halves.space, np.zeros(WORK + 1, np.int64)
    source = Completed(level.bounds, space.take(level.size, upward, np.uint64))
    source.ways[:] = 0
    while progress[LINK] < len(links):
        space.limits.poll()
        arguments = (flows, halves.count_bits, halves.tables, space.scratch, progress, TRANSITIONS_PER_CALL)
        backward.pull(space.words, source, links, target, *arguments)
    return source


def make_table_plan(problem: Problem) -> TablePlan:
    if problem.distinct:
        raise BadInput("distinct tours have no start square or moves of their own: leave out distinct")
    plan = make_plan(problem)
    return TablePlan(plan.terms, plan.programs, problem=problem)
