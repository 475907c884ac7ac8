"""Orders of a graph's edges for a sweep.

States die fastest where the frontier meets a wall, as the guess cannot foresee which of them will just fit.
An order that shrinks the frontier to a point, such as a corner, spreads that loss over many thinnings.
"""

import numpy as np

from tour_engine.cycles.multigraph import Cycles
from tour_engine.model.graph import Graph

_SMOOTHINGS = 10
"""Rounds of averaging over neighbours, which turn a leaper's jagged distances into a smooth slope."""


def opposite_orders(cycles: Cycles) -> tuple[list[int], list[int]]:
    """Two orders, which end at two vertices that are far apart."""
    graph = Graph.of(cycles.size, (edge for edge in cycles.edges if not set(edge) & set(cycles.apexes)))
    one = _farthest(graph, max(range(graph.size), key=lambda v: len(graph.neighbours[v])))
    other = _farthest(graph, one)
    return _towards(cycles, graph, other), _towards(cycles, graph, _farthest(graph, other))


def _farthest(graph: Graph, source: int) -> int:
    distance = graph.distances(source)
    return max(range(graph.size), key=lambda v: (distance[v], -len(graph.neighbours[v])))


def _towards(cycles: Cycles, graph: Graph, goal: int) -> list[int]:
    """Vertices join from the farthest to the nearest, each with its edges to those before. Apexes lead."""
    height = np.array(graph.distances(goal), float)
    height[height < 0] = graph.size
    pairs = np.array([*graph.edges, *((v, v) for v in range(graph.size))])
    here, there = pairs.ravel(), pairs[:, ::-1].ravel()
    for _ in range(_SMOOTHINGS):
        height = np.bincount(here, height[there]) / np.bincount(here)
    rank = np.argsort(np.argsort(-height, kind="stable"))
    ends = rank[np.array(cycles.edges)]
    return [int(edge) for edge in np.lexsort((ends.min(axis=1), ends.max(axis=1)))]
