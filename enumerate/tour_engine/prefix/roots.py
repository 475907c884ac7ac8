"""Turning a problem into roots: searches for the paths between two squares, with some moves decided.

Invariant: every undirected tour of the problem lies in the images of exactly one root, and in one image
only. A root therefore stands for `weight` equal searches. A root that some symmetries keep is cut again,
by which moves of one of their orbits the tour takes, so that little is searched twice.

For distinct tours the other images hold no new class, so the weight is 1, and a tour counts only if none
of the symmetries that keep its root turns it into an earlier tour.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from tour_engine.model.graph import Edge, Graph
from tour_engine.model.groups import Group, edge_image
from tour_engine.model.problem import Problem

_ROUNDS = 3
_FEW_PAIRS = 500
_LARGEST_ORBIT = 8


class Root(NamedTuple):
    """`taken[0]` is the last and the first square of the paths. It is a real move only in a closed tour."""

    taken: tuple[Edge, ...]
    banned: tuple[Edge, ...]
    weight: int
    group: Group  # the symmetries that keep this root


def directions(problem: Problem) -> int:
    """How many of the problem's tours each path that is found stands for: 2 if its reverse is another."""
    ends = (problem.start is not None) + (problem.end is not None)
    reversible = ends < 2 if problem.kind == "closed" else ends == 0
    return (
        2
        if problem.directed and reversible and problem.graph.size > 1 and problem.is_whole_and_two_way
        else 1
    )


def make_roots(problem: Problem, group: Group) -> Iterator[Root]:
    """The roots under `group`, which is the problem's or the identity alone."""
    graph = problem.usable
    if not graph.connected or (problem.kind == "closed" and graph.size < 3):
        return
    if graph.size == 1:
        yield Root(((0, 0),), (), 1, group)
    elif problem.kind == "closed" and None in (problem.start, problem.end):
        if graph.colours is None or 2 * sum(graph.colours) == graph.size:
            for root in _refine(graph, Root(problem.through, (), 1, group), _ROUNDS):
                yield from _anchor(graph, root)
    else:
        pairs = list(_ends(problem))
        rounds = int(len(pairs) <= _FEW_PAIRS)  # Among many pairs of ends, the symmetric ones hardly count.
        for last, first in pairs:
            images = [edge_image(image, (last, first)) for image in group]
            own = edge_image(group[0], (last, first))
            if own == min(images):
                keeping = tuple(image for image, pair in zip(group, images, strict=True) if pair == own)
                others = (move for move in problem.through if problem.kind != "closed" or move != own)
                yield from _refine(
                    graph, Root(((last, first), *others), (), len(set(images)), keeping), rounds
                )


def _ends(problem: Problem) -> Iterator[Edge]:
    """Each (last, first) that the kind, the colours and the dead ends allow; one of a pair of reverses."""
    graph = problem.usable
    dead_ends = {v for v, around in enumerate(graph.neighbours) if len(around) < 2}
    sign = [2 * colour - 1 for colour in graph.colours] if graph.colours else [0] * graph.size
    surplus = sum(sign)
    free = problem.start is None and problem.end is None
    for first in range(graph.size) if problem.start is None else [problem.start]:
        around = set((graph if problem.kind == "closed" else problem.graph).neighbours[first])
        for last in range(first if free else 0, graph.size) if problem.end is None else [problem.end]:
            fits = problem.kind == "open" or (last in around) == (problem.kind == "closed")
            # Colours alternate along a path, so its ends account for the surplus of one of them.
            balanced = sign[first] + sign[last] == 2 * surplus
            if fits and balanced and first != last and dead_ends <= {first, last}:
                yield last, first


def _refine(graph: Graph, root: Root, rounds: int) -> Iterator[Root]:
    orbit = _undecided_orbit(graph, root) if rounds and len(root.group) > 1 else []
    if not orbit:
        yield root
        return
    for count in range(len(orbit) + 1):
        for taken in combinations(orbit, count):
            images = [tuple(sorted(edge_image(image, edge) for edge in taken)) for image in root.group]
            if taken == min(images):
                child = Root(
                    root.taken + taken,
                    root.banned + tuple(edge for edge in orbit if edge not in taken),
                    root.weight * len(set(images)),
                    tuple(image for image, edges in zip(root.group, images, strict=True) if edges == taken),
                )
                yield from _refine(graph, child, rounds - 1)


def _undecided_orbit(graph: Graph, root: Root) -> Sequence[Edge]:
    """An orbit of moves that a tour is about as likely to take as to leave: at squares of few moves."""
    decided = {edge_image(root.group[0], edge) for edge in root.taken + root.banned}
    degree = [len(around) for around in graph.neighbours]
    undecided = [(u, v) for u, v in graph.edges if (u, v) not in decided and min(degree[u], degree[v]) > 2]
    if not undecided:
        return []
    edge = min(undecided, key=lambda edge: degree[edge[0]] + degree[edge[1]])
    orbit = sorted({edge_image(image, edge) for image in root.group})
    return orbit if len(orbit) <= _LARGEST_ORBIT else []


def _anchor(graph: Graph, root: Root) -> Iterator[Root]:
    """Give a closed tour a move to start from: the first that it takes at a square of least degree."""
    if root.taken:
        yield root
        return
    square = min(range(graph.size), key=lambda v: len(graph.neighbours[v]))
    moves = [(min(v, square), max(v, square)) for v in graph.neighbours[square]]
    moves = [move for move in moves if move not in root.banned]
    for index, move in enumerate(moves[:-1]):
        yield root._replace(taken=(move,), banned=root.banned + tuple(moves[:index]))
