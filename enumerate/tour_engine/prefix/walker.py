"""The kernels of `rambles`: a plain depth-first search that lengthens one path at its end.

`pending` has what each edge would add to the path's word. No score ever falls as a path grows, so a path is
given up as soon as one passes its limit.
"""

from typing import NamedTuple

from tour_engine.native.bits import Array, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.scoring import Gains

SHIFT, MASK, LEAST, MOST = range(4)
NO_END, OPEN_END = -2, -1


class Map(NamedTuple):
    """The moves from vertex v lead to `targets[k]` by `edges[k]`, for k from `firsts[v]` on.

    A row of `limits` has a score's place in the word, and its range. A tour has at least `shortest` vertices.
    """

    firsts: Array
    targets: Array
    edges: Array
    limits: Array
    shortest: int


class Trail(NamedTuple):
    """By depth: the vertex, the edge that led to it, the word so far, and the next move to try.

    `endings` says of each vertex whether a tour may end there, or else has the edge that closes the tour.
    """

    path: Array
    edges: Array
    words: Array
    cursors: Array
    visited: Array
    pending: Array
    endings: Array


@helper
def _within(limits: Array, word: int, whole: bool) -> bool:
    fits = True
    for row in range(len(limits)):
        value = word >> limits[row, SHIFT] & limits[row, MASK]
        fits &= (value <= limits[row, MOST]) & ((value >= limits[row, LEAST]) | (not whole))
    return fits


@helper
def _is_open(board: Map, trail: Trail, depth: int, move: int) -> bool:
    k = unsigned(move)
    word = trail.words[unsigned(depth)] + trail.pending[unsigned(board.edges[k])]
    return not trail.visited[unsigned(board.targets[k])] and _within(board.limits, word, False)


@helper
def _spread(gains: Gains, trail: Trail, edge: int, sign: int) -> None:
    for k in range(gains.firsts[unsigned(edge)], gains.firsts[unsigned(edge + 1)]):
        trail.pending[unsigned(gains.partners[unsigned(k)])] += sign * gains.gains[unsigned(k)]


@helper
def _push(gains: Gains, board: Map, trail: Trail, depth: int, move: int) -> None:
    at, v, edge = unsigned(depth + 1), board.targets[unsigned(move)], board.edges[unsigned(move)]
    trail.path[at], trail.edges[at], trail.cursors[at] = v, edge, board.firsts[unsigned(v)]
    trail.words[at] = trail.words[unsigned(depth)] + trail.pending[unsigned(edge)]
    trail.visited[unsigned(v)] = True
    _spread(gains, trail, edge, 1)


@helper
def _pop(gains: Gains, trail: Trail, depth: int) -> None:
    trail.visited[unsigned(trail.path[unsigned(depth)])] = False
    _spread(gains, trail, trail.edges[unsigned(depth)], -1)


@helper
def _word_of_tour(board: Map, trail: Trail, depth: int) -> int:
    """-1 unless the path is a tour within the limits."""
    ending = trail.endings[unsigned(trail.path[unsigned(depth)])]
    word: int = trail.words[unsigned(depth)] + (trail.pending[ending] if ending >= 0 else 0)
    return (
        word if ending != NO_END and depth + 1 >= board.shortest and _within(board.limits, word, True) else -1
    )


@bare_kernel
def follow(gains: Gains, board: Map, trail: Trail, prefix: Array) -> tuple[bool, int]:
    """From the first vertex along the rest of the prefix. Says whether it could, and the word of its tour."""
    for depth in range(len(prefix) - 1):
        move, last = board.firsts[prefix[depth]], board.firsts[prefix[depth] + 1]
        while move < last and board.targets[move] != prefix[depth + 1]:
            move += 1
        if move == last or not _is_open(board, trail, depth, move):
            return False, -1
        _push(gains, board, trail, depth, move)
    return True, _word_of_tour(board, trail, len(prefix) - 1)


@bare_kernel
def search(
    gains: Gains, board: Map, trail: Trail, floor: int, depth: int, budget: int, words: Array, rows: Array
) -> tuple[int, int, int]:
    """Go on until the path is below the floor, or the budget or `words` is used up. Says the depth, the tours
    and the nodes. A row of `words` gets a tour's word and last vertex, and any row of `rows` its vertices.
    """
    tours = nodes = 0
    while depth >= floor and nodes < budget and tours < len(words):
        move, last = trail.cursors[unsigned(depth)], board.firsts[unsigned(trail.path[unsigned(depth)] + 1)]
        while move < last and not _is_open(board, trail, depth, move):
            move += 1
        if move == last:
            if depth > floor:
                _pop(gains, trail, depth)
            depth -= 1
            continue
        trail.cursors[unsigned(depth)] = move + 1
        _push(gains, board, trail, depth, move)
        depth, nodes = depth + 1, nodes + 1
        word = _word_of_tour(board, trail, depth)
        if word >= 0:
            words[tours, 0], words[tours, 1] = word, trail.path[depth]
            for step in range((depth + 1) * (len(rows) > 0)):
                rows[tours, step] = trail.path[step]
            tours += 1
    return depth, tours, nodes


@bare_kernel
def probe(
    gains: Gains, board: Map, trail: Trail, floor: int, probes: int, seed: int
) -> tuple[float, float, int]:
    """Knuth's estimate of the nodes and the tours below the path, from random descents; and their steps."""
    nodes, tours, steps = 0.0, 0.0, 0
    for _ in range(probes):
        depth, weight, options = floor, 1.0 / probes, 1
        while options:
            options, chosen = 0, 0
            for move in range(board.firsts[trail.path[depth]], board.firsts[trail.path[depth] + 1]):
                if _is_open(board, trail, depth, move):
                    options, seed = options + 1, seed * 48271 % 2147483647
                    chosen = move if seed % options == 0 else chosen
            if options:
                _push(gains, board, trail, depth, chosen)
                depth, weight = depth + 1, min(weight * options, 1e250)
                nodes, tours = nodes + weight, tours + weight * (_word_of_tour(board, trail, depth) >= 0)
        steps += depth - floor
        for back in range(depth, floor, -1):
            _pop(gains, trail, back)
    return nodes, tours, steps
