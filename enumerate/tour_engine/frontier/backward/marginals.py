"""The tours from each square and through each move, from the cycles through each edge (`flows`).

Each edge of a term stands for some moves (`cycles.terms`). An open tour makes two moves at a square unless
it ends there, so the moves also give the ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

from tour_engine.errors import BadInput, Inconsistent
from tour_engine.frontier.backward.flows import count_flows
from tour_engine.frontier.cut_plan import SQUARE, CutPlan, loaded, planned
from tour_engine.frontier.planner.search import Request
from tour_engine.frontier.rules import Program
from tour_engine.frontier.workshop import tally
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits, Shard, Tally, Totals, exact_quotient


class Table(NamedTuple):
    """`starts` is by vertex and `moves` by edge.

    Without a fixed end, an undirected open tour starts at both of its ends, and a closed one everywhere.
    """

    tours: int
    starts: list[int]
    moves: list[int]


@dataclass(frozen=True, kw_only=True)
class TablePlan(CutPlan[Table]):
    """A shard's values are, term after term, its cycles and then those through each edge."""

    purpose: ClassVar[str] = "table"

    problem: Problem

    @property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(1 + len(term.moves) for term in self.terms)]

    def warm_up(self) -> None:
        if any(self.programs):
            tiny = make_table_plan(SQUARE)
            tiny.run(tiny.shards()[0], Limits(1 << 20))

    def run(self, shard: Shard, limits: Limits) -> Tally:
        program, offsets = self.programs[shard[0]], self._offsets
        values = [0] * offsets[-1]
        with self.workspace(limits) as space:
            if program is None:
                values[offsets[shard[0]]] = 1
            else:
                values[offsets[shard[0]] : offsets[shard[0] + 1]] = count_flows(space, program, shard[1:])
            return tally(tuple(values), space)

    def finish(self, totals: Totals) -> Table:
        values = self.added(totals.values()) or (0,) * self._offsets[-1]
        tours, moves = Fraction(0), dict.fromkeys(self.problem.graph.edges, Fraction(0))
        ends = [Fraction(0)] * self.problem.graph.size
        for term, program, at in zip(self.terms, self.programs, self._offsets, strict=False):
            if program is None:
                count = values[at]
                flows = [(each, Fraction(count, len(term.tours))) for each in term.tours]
            else:
                count, through = _unfolded(program, values[at : at + 1 + len(term.moves)])
                flows = list(zip(term.moves, map(Fraction, through), strict=True))
            tours += term.weight * count
            for edge, v in term.ends.items():
                ends[v] += term.weight * flows[edge][1]
            for made, flow in flows:
                for move in made:
                    moves[move] += term.weight * flow * term.shares.get(move, 1)
        total, by_move = _integer(tours), [_integer(move) for move in moves.values()]
        visits = [2 * total] * len(ends)
        if self.problem.lengths:  # A tour that visits a square makes two moves there, or one and ends.
            visits = [
                _integer(own) + sum(n for edge, n in zip(moves, by_move, strict=True) if v in edge)
                for v, own in enumerate(ends)
            ]
        return Table(total, _starts(self.problem, total, by_move, [each // 2 for each in visits]), by_move)


def _starts(problem: Problem, tours: int, moves: Sequence[int], visits: list[int]) -> list[int]:
    graph, end = problem.graph, problem.end
    if problem.start is not None:
        return [tours * (v == problem.start) for v in range(graph.size)]
    if graph.size == 1 or (problem.kind == "closed" and end is None):
        return visits
    if problem.kind == "closed" and end is not None:
        # A cycle is numbered in both directions, and so starts once on each neighbour that `end` has in it.
        beside = {u + v - end: n for (u, v), n in zip(graph.edges, moves, strict=True) if end in (u, v)}
        return [exact_quotient(beside.get(v, 0), 2) for v in range(graph.size)]
    ends = [2 * visits[v] - tours * (v == end) for v in range(graph.size)]
    for (u, v), count in zip(graph.edges, moves, strict=True):
        ends[u] -= count
        ends[v] -= count
    return [exact_quotient(count, 2 if problem.directed and end is None else 1) for count in ends]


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
    count, flows = exact_quotient(count, layout.divisor), [exact_quotient(each, divisor) for each in sums]
    needed = (edges for v, edges in enumerate(layout.cycles.incident) if v not in layout.cycles.optional)
    if any(sum(flows[edge] for edge in edges) != 2 * count for edges in needed):
        raise Inconsistent("the shards do not give every tour two moves at each square")
    return count, flows


def make_table_plan(problem: Problem, data: Any = None) -> TablePlan:
    """A new plan, or the one that `describe` gave `data` for."""
    if problem.distinct:
        raise BadInput("distinct tours have no start square or moves of their own: leave out distinct")
    return TablePlan(
        *(planned(problem, Request(stored=True)) if data is None else loaded(problem, data)), problem=problem
    )
