"""The kernels that score tours move by move, for the searches that visit them."""

from typing import NamedTuple

import numpy as np

from tour_engine.model.fixing import by_length
from tour_engine.model.problem import Problem
from tour_engine.native.bits import Array, unsigned
from tour_engine.native.jit import helper, kernel


class Gains(NamedTuple):
    """Edge e gains `own[e]`, and `gains[k]` if `partners[k]` is made too, for k from `firsts[e]` on."""

    edge_between: Array
    own: Array
    firsts: Array
    partners: Array
    gains: Array
    base: int


def gains_of(problem: Problem) -> Gains:
    """`edge_between` is -1 where there is no move, or only one to avoid."""
    graph, gains = problem.graph, problem.scoring.gains
    between, own = np.full((graph.size, graph.size), -1, np.int32), np.zeros(len(graph.edges), np.int64)
    for edge, (u, v) in enumerate(graph.edges):
        between[u, v] = between[v, u] = -1 if (u, v) in problem.avoid else edge
        own[edge] = gains[edge, edge]
    pairs = sorted((*pair, gain) for (e, f), gain in gains.items() if e != f for pair in ((e, f), (f, e)))
    edges, partners, words = np.array(pairs, np.int64).reshape(-1, 3).T.copy()
    return Gains(
        between, own, edges.searchsorted(np.arange(len(own) + 1)), partners, words, problem.scoring.base
    )


@helper
def gain(gains: Gains, made: Array, edge: int) -> int:
    """What this edge adds to the word of those that are `made`, which is -1 for each of them and else 0."""
    total: int = gains.own[unsigned(edge)]
    for k in range(gains.firsts[unsigned(edge)], gains.firsts[unsigned(edge + 1)]):
        total += gains.gains[unsigned(k)] & made[unsigned(gains.partners[unsigned(k)])]
    return total


def words_of(gains: Gains, tours: Array, closed: bool) -> Array:
    words = np.empty(len(tours), np.int64)
    for places, alike in by_length(tours):
        words[places] = _words_of(gains, np.ascontiguousarray(alike), closed)
    return words


@kernel
def _words_of(gains: Gains, tours: Array, closed: bool) -> Array:
    """A search's tours are much alike, so only the moves that change are scored."""
    made, seen_in = np.zeros(len(gains.own), np.int64), np.full(len(gains.own), -1)
    moves, words, word = (
        np.zeros((2, tours.shape[1] - 1 + closed), np.int64),
        np.empty(len(tours), np.int64),
        0,
    )
    for row, tour in enumerate(tours):
        now, before = moves[row & 1], moves[~row & 1]
        for step in range(len(now)):
            edge = now[step] = gains.edge_between[tour[step - closed], tour[step + 1 - closed]]
            seen_in[edge] = row
            if not made[edge]:
                made[edge], word = -1, word + gain(gains, made, edge)
        for edge in before[: len(now) * (row > 0)]:
            if seen_in[edge] != row:
                made[edge], word = 0, word - gain(gains, made, edge)
        words[row] = gains.base + word
    return words
