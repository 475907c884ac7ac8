"""A cheap model of a level's size: a product with one factor for each frontier vertex.

A vertex's factor sums, over the degrees that it may have, how many states that degree brings (REACHED, by
its decided edges) times how often the rest can be supplied (COMPLETED, by its undecided edges). A pinned
vertex needs the rest from each half separately, and its factor covers all the shards together. The numbers
are a least-squares fit to measured levels of knight's boards: see `benchmarks/fit_model.py`.
"""

from functools import cache

import numpy as np

from tour_engine.frontier.kernels.words import Array

REACHED = [[1.0, 0.0, 0.0], [1.0, 1.1, 0.0], [0.9, 1.6, 0.6], [0.85, 1.9, 0.75], [0.8, 2.1, 0.8]]
"""By decided edges, the last row for more, and by degree."""
COMPLETED = [[1.0, 0.0, 0.0], [0.95, 0.9, 0.0], [1.0, 1.0, 0.8], [1.0, 1.0, 1.0]]
"""By undecided edges, the last row for more, and by the degree that is lacking."""
SCALE = 0.2
"""States in a level for each unit of the product."""
SECONDS_PER_STATE = 2.0e-9
SECONDS_PER_STEP = 1e-4
BYTES_PER_STATE = 24


def prices(most_edges: int) -> Array:
    """By undecided edges, the seconds that a step takes for each unit of the product before and after it."""
    return np.array([SCALE * SECONDS_PER_STATE * (1.0 + 0.3 * n) * (n > 0) for n in range(most_edges + 2)])


def _reached(decided: int, degree: int) -> float:
    return REACHED[min(decided, len(REACHED) - 1)][degree]


def _completed(undecided: int, lacking: int) -> float:
    return COMPLETED[min(undecided, len(COMPLETED) - 1)][lacking]


def _total(terms: list[float]) -> float:
    """Added in order: the built-in sum rounds differently from one Python version to the next."""
    total = 0.0
    for term in terms:
        total += term
    return total


@cache
def free_factors(here: int, across: int) -> Array:
    """By decided edges, the factors of a vertex with this many edges in this half and in the other."""
    later = [
        _total([_reached(n, d) * _completed(here - n + across, 2 - d) for d in range(3)])
        for n in range(1, here + 1)
    ]
    if here and not across:
        later[-1] = 1.0  # it has degree 2, and is gone
    return np.maximum([1.0, *later], 1.0)


@cache
def pin_factors(here: int, across: int) -> Array:
    """By the degree that this half gives and by decided edges, the factors of a pinned vertex."""
    return np.array(
        [
            [
                _completed(across, 2 - pin)
                * _total([_reached(n, d) * _completed(here - n, pin - d) for d in range(pin + 1)])
                for n in range(here + 1)
            ]
            for pin in range(3)
        ]
    )


@cache
def pinned_factors(here: int, across: int) -> Array:
    none, one, two = pin_factors(here, across)
    return np.maximum(none + one + two, 0.1)


@cache
def cut_weights() -> Array:
    """The factor of a cut vertex at the cut, by twice its edges in each half: one inside the cut is half each."""
    span = range(2 * len(REACHED))

    def factor(here: int, across: int) -> float:
        return max(1.0, float(free_factors(here, across)[-1]), float(free_factors(across, here)[-1]))

    return np.array(
        [[(factor(a // 2, (b + 1) // 2) + factor((a + 1) // 2, b // 2)) / 2 for b in span] for a in span]
    )
