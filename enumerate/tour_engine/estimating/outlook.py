"""A guess at a state's completions, by belief propagation on the ways to give every vertex two edges.

Each end of an edge gets *odds*: how much the rest of the graph favours that edge, as its vertex sees it. The
guess is a product over the vertices, each giving the summed odds of the ways to take the edges that it lacks.
End 2e is at the first vertex of edge e, and end 2e + 1 at the second.
"""

import numpy as np
from numpy.typing import NDArray

from tour_engine.native.jit import kernel

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

_SUREST = 1e12
"""Odds stay within this factor of 1, so that the guess is zero only where too few edges are left."""
_SETTLED = 1e-4
_MOST_ROUNDS, _MOST_UPDATES = 2000, 50_000_000


def factors(vertex_at: Indexes, size: int) -> Floats:
    """What multiplies the guess, by end, its vertex's degree so far, and whether the edge is taken.

    Edges are decided in the order of their ends. Along any whole cycle the factors multiply to 1.
    """
    ends = np.argsort(vertex_at, kind="stable")
    first = np.searchsorted(vertex_at[ends], np.arange(size + 1))
    odds, found = np.ones(len(ends)), np.zeros((len(ends), 3, 2))
    _propagate(ends, first, odds, np.zeros((len(ends), 2)), min(_MOST_ROUNDS, _MOST_UPDATES // len(ends)))
    _tabulate(ends, first, odds, found)
    return found


@kernel
def _propagate(ends: Indexes, first: Indexes, odds: Floats, earlier: Floats, rounds: int) -> None:
    """`one` and `two` sum the odds of taking one and two of a vertex's edges. No sum is ever subtracted."""
    for _ in range(rounds):
        change = 0.0
        for vertex in range(len(first) - 1):
            one = two = 0.0
            for at in range(first[vertex], first[vertex + 1]):
                earlier[at, 0], earlier[at, 1] = one, two
                one, two = one + odds[ends[at]], two + one * odds[ends[at]]
            one = two = 0.0
            for at in range(first[vertex + 1] - 1, first[vertex] - 1, -1):
                end = ends[at]
                taken, passed = one + earlier[at, 0], two + one * earlier[at, 0] + earlier[at, 1]
                new = min(max(taken / passed, 1 / _SUREST), _SUREST) if passed else _SUREST
                change = max(change, abs(new / odds[end ^ 1] - 1))
                odds[end ^ 1] = new
                one, two = one + odds[end], two + one * odds[end]
        if change < _SETTLED:
            break


@kernel
def _tabulate(ends: Indexes, first: Indexes, odds: Floats, found: Floats) -> None:
    for vertex in range(len(first) - 1):
        after = (0.0, 0.0, 1.0)  # By degree, the summed odds of finishing with the later edges.
        for at in range(first[vertex + 1] - 1, first[vertex] - 1, -1):
            end = ends[at]
            before = (after[0] + odds[end] * after[1], after[1] + odds[end], 1.0)
            for degree in range(3):
                old = before[degree] if at > first[vertex] else 1.0
                if old:
                    found[end, degree, 0] = after[degree] / old
                    found[end, degree, 1] = after[degree + 1] / old if degree < 2 else 0.0
            after = before
