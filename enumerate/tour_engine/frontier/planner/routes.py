"""Telling whether two cuts are the same but for a symmetry of the graph, without knowing its symmetries."""

from collections import Counter
from collections.abc import Iterable

from tour_engine.cycles.multigraph import Cycles
from tour_engine.model.graph import Graph
from tour_engine.plans import digest

_ROUNDS = 4


def route_of(cycles: Cycles, cut: Iterable[int]) -> str:
    """Equal for cuts that any automorphism maps to each other, and nearly always different for others.

    Each square is coloured by its distance from the cut, and then a few times by its own and its neighbours'
    colours; the route is a hash of how often each colour came up. The apex and the vertices added with it are
    left out, as they hide symmetries of the board. Routes are stored, so this must never change.
    """
    squares = min(cycles.apexes, default=cycles.size)
    board = Graph.of(squares, (edge for edge in cycles.edges if max(edge) < squares))
    colours = board.distances(*(v for v in cut if v < squares))
    colours = [distance + (distance >= 0) for distance in colours]
    censuses = []
    for _ in range(_ROUNDS):
        views = [
            (colour, *sorted(colours[u] for u in around))
            for colour, around in zip(colours, board.neighbours, strict=True)
        ]
        censuses.append(sorted(Counter(views).items()))
        number = {view: index for index, (view, _) in enumerate(censuses[-1])}
        colours = [number[view] for view in views]
    return digest(["frontier", censuses])
