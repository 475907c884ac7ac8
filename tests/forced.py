"""Frontier plans with a layout or a tuning that the planner would not choose."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from random import Random

from strategies import total
from tour_engine.cycles.multigraph import Cycles
from tour_engine.cycles.reduction import terms
from tour_engine.frontier import FrontierPlan, make_plan
from tour_engine.frontier.cut_plan import programs_of
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.plain import PlainShard
from tour_engine.frontier.rules import compile_layout
from tour_engine.frontier.tuning import Tuning
from tour_engine.frontier.workshop import reserve
from tour_engine.frontier.workspace import Workspace
from tour_engine.model.board import Board
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits

_EXTRAS = 5
"""A clique on each ring, which makes the counts large."""


def build_plan(found, lay_out):
    return FrontierPlan(tuple(found), programs_of(found, lay_out))


def knight_plan(rows, cols, kind="closed", **options):
    board = Board(rows, cols)
    return make_plan(Problem(board.graph, kind, kind == "open", symmetries=board.symmetries), **options)


def tuned(plan, **tuning):
    return replace(plan, tuning=Tuning(**tuning))


def space_of(memory=1 << 29, **tuning):
    return Workspace(reserve(memory // 8), Limits(memory), Tuning(**tuning))


def plain_totals(plan):
    """Each shard's values, by the engine's plain twin."""

    def cycles(term, *pins):
        program = plan.programs[term]
        return PlainShard(program, pins, Limits(1 << 40), 10**12).count() if program else 1

    return {shard: (cycles(*shard) * plan.multiplier(shard[0]),) for shard in plan.shards()}


@cache
def spoked_rings(pairs):
    """Two rings with chords, and spokes through vertices of degree 2, which are all loose at the cut.

    Returns the problem, a plan that cuts every spoke, and the count by a plan with a narrow cut.
    """
    n, random, edges, orders = 2 * pairs, Random(pairs), [], []
    for side in (0, 1):
        ring = [n + side * (n + _EXTRAS) + i for i in range(n)]
        extras = [ring[-1] + 1 + k for k in range(_EXTRAS)]
        chords = [(ring[i], ring[(i + step) % n]) for i in range(n) for step in (1, 2)]
        edges += [*random.sample(chords, len(chords) - 1), *enumerate(ring)]
        edges += [(v, u) for v in extras for u in ring[:4]] + list(combinations(extras, 2))
        orders.append((*extras, *ring))
    graph = Graph.of(3 * n + 2 * _EXTRAS, edges)
    problem = Problem(graph, "closed", False)
    layout = Layout(Cycles(graph.size, graph.edges), tuple(range(n)), tuple(orders), 0)
    return problem, build_plan(terms(problem), lambda *_: layout), total(make_plan(problem))


def left_to_right(rows, cols):
    """A board cut along its middle rows, whose first cut squares finish before the largest level."""
    graph, middle = Board(rows, cols).graph, range((rows // 2 - 1) * cols, (rows // 2 + 1) * cols)
    columns = {v: v % cols for v in range(graph.size)}
    inner = [e for e, (u, v) in enumerate(graph.edges) if u in middle and v in middle]
    columns |= {~e: min(columns[v] for v in graph.edges[e]) for e in inner}
    halves = [*range(middle.start), *(~e for e in inner)], range(middle.stop, graph.size)
    cut, *orders = (tuple(sorted(each, key=columns.get)) for each in (middle, *halves))
    return compile_layout(Layout(Cycles(graph.size, graph.edges), cut, tuple(orders), 0))
