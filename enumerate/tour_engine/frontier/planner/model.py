"""A cheap model of a level's size: a product with one factor for each frontier vertex.

A vertex's factor sums, over the degrees that it may have, how many states that degree brings (REACHED, by
its decided edges) times how often the rest can be supplied (COMPLETED, by its undecided edges). A pinned
vertex needs the rest from each half separately, and its factor covers all the shards together. The numbers
are a least-squares fit to measured levels of knight's boards: see `benchmarks/fit_model.py`.
"""

from functools import cache

import numpy as np

from tour_engine.frontier.kernels.words import Array

REACHED = [[1.0, 0.0, 0.0], [1.18, 1.1, 0.0], [0.9, 1.8, 0.6], [1.0, 2.05, 1.0], [0.9, 2.25, 0.95]]
"""By decided edges, the last row for more, and by degree."""
COMPLETED = [[1.0, 0.0, 0.0], [0.98, 0.8, 0.0], [1.0, 0.97, 0.6], [0.95, 0.95, 0.85], [1.0, 1.0, 1.0]]
"""By undecided edges, the last row for more, and by the degree that is lacking."""
GROWTH, GROWING_EDGES = 1.05, 130
"""Blocks fill up as a sweep goes on: each of the first edges decided multiplies the size by GROWTH."""
SCALE = 0.004
"""States in a level for each unit of the product."""
SECONDS_PER_STATE = 2.5e-9
SECONDS_PER_STEP = 1e-4
SECONDS_PER_FRESH_BYTE = 1.5e-9
BYTES_PER_STATE = 24


def prices(most_edges: int) -> Array:
    """By undecided edges, the seconds that a step takes for each unit of the product before and after it."""
    return np.array([SCALE * SECONDS_PER_STATE * (0.45 + 0.25 * n) * (n > 0) for n in range(most_edges + 2)])


@cache
def growths() -> Array:
    """By the edges decided so far, what they multiply the size by."""
    return np.cumprod([1.0, *[GROWTH] * GROWING_EDGES])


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
    return np.asarray(np.maximum(none + one + two, free_factors(here, across)))


@cache
def pin_chances(here: int, across: int) -> list[float]:
    """How the states at the cut are shared among a pin's three degrees."""
    weights = pin_factors(here, across)[:, -1].tolist()
    return [weight / _total(weights) for weight in weights]


@cache
def cut_weights() -> Array:
    """A cut vertex's last factor, by twice its edges in each half; one inside the cut is half in each."""
    span = range(2 * len(REACHED))

    def factor(here: int, across: int) -> float:
        return max(1.7, float(free_factors(here, across)[-1]), float(free_factors(across, here)[-1]))

    return np.array(
        [[(factor(a // 2, (b + 1) // 2) + factor((a + 1) // 2, b // 2)) / 2 for b in span] for a in span]
    )
