"""Graphs whose plans are forced to have wide blocks."""

from functools import cache
from itertools import combinations
from random import Random

from strategies import total
from tour_engine.board import Board
from tour_engine.frontier import make_plan
from tour_engine.frontier.cycles import Cycles
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.plan import build_plan
from tour_engine.frontier.reduction import terms
from tour_engine.frontier.rules import compile_layout
from tour_engine.graph import Graph
from tour_engine.problem import Problem

_EXTRAS = 5
"""A clique on each ring, which makes the counts large."""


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
