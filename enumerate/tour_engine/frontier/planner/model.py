"""A cheap model of a level's size: a product with one factor for each frontier vertex.

A vertex's factor sums, over the degrees that it may have, how many states that degree brings (REACHED, by
its decided edges) times how often the rest can be supplied (COMPLETED, by its undecided edges). A pinned
vertex needs the rest from each half separately, and its factor covers all the shards together.

The numbers are rounded from least-squares fits to measured levels of knight's boards from 7x7 to 9x10;
benchmarks/fit_model.py makes such fits. A single shard's level is typically off by a factor of two or three.
They choose plans, and change no count.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import prod

import numpy as np

from tour_engine.native.bits import Array

REACHED = [[1.0, 0.0, 0.0], [1.18, 1.1, 0.0], [0.9, 1.8, 0.6], [1.0, 2.05, 1.0], [0.9, 2.25, 0.95]]
"""By decided edges, the last row for more, and by degree."""
COMPLETED = [[1.0, 0.0, 0.0], [0.98, 0.8, 0.0], [1.0, 0.97, 0.6], [0.95, 0.95, 0.85], [1.0, 1.0, 1.0]]
"""By undecided edges, the last row for more, and by the degree that is lacking."""
GROWTHS = np.cumprod([1.0, *[1.05] * 130])
"""Blocks fill up as a sweep goes on: this multiplies the size, by the edges decided so far."""
SCALE = 0.004
"""States in a level for each unit of the product."""
SECONDS_PER_STATE = 2.5e-9
STEP_PRICE, EDGE_PRICE = 0.45, 0.25
"""A step's time for each state before and after it, in SECONDS_PER_STATE, rises with its undecided edges."""
SECONDS_PER_STEP = 1e-4
SECONDS_PER_REPEATED_STEP = 1.3e-5
"""In a further pass, which finds its schedule made."""
SECONDS_PER_FRESH_BYTE = 2e-10
BYTES_PER_STATE = 24
IF_OPTIONAL = 10
"""Where vertices may be left out, the colours need not balance, and a level is this many times as large."""
DISCOUNTS = np.array([*[1.0] * 8, 0.85, 0.65, 0.45, 0.35, 0.28])
"""By twice the ends that can be frozen, the last for more: a step's time in bundles over that in states."""
CORRECTIONS = [0.25, 0.25, 0.25, 0.25, 0.25, 0.33, 0.65, 1.1, 4.0]
"""By pins of degree 1, the last for more: what a shard in bundles takes over what the discounts give.

They are about twice the ratios in the yardstick's sample of closed 10x10, whose orders are refined.
"""
SHRINKAGE = [1, 1, 1, 1, 2, 6, 10, 15]
"""By pins of degree 1, the last for more: how many times less memory bundles need, in sectors and windows."""
WORKER_BYTES = 7e10
"""The peak that fits a usual machine. The model's largest levels are three to six times too large."""
_BUNDLED_SECONDS, _BUNDLED_CUT = 400.0, 20
"""On narrower cuts too few labellings occur."""
_NARROW, _WIDE, _CROWDING = 16, 22, 0.05
"""Each cut square past the narrow, up to the wide, adds this much to the factor of every loose end."""
_BITS_PER_PASS, _BITS_IN_ONE_PASS = 46, 160
"""One pass is enough for far more than a state's bits: a count sums many products of two halves' counts."""
_SLOT_FACTOR = 1.15
"""A vertex whose degree is forced adds no states, but a large graph may have more of them than slots."""


def has_bundles(seconds: float, cut_squares: int) -> bool:
    """For a count that would take this long in one shard of states."""
    return seconds > _BUNDLED_SECONDS and cut_squares >= _BUNDLED_CUT


def step_price(edges: int) -> float:
    return STEP_PRICE + EDGE_PRICE * edges if edges else 0.0


def prices(most_edges: int) -> Array:
    """By undecided edges, the seconds that a step takes for each unit of the product before and after it."""
    return np.array([SCALE * SECONDS_PER_STATE * step_price(edges) for edges in range(most_edges + 2)])


def further_passes(degrees: Iterable[int]) -> int:
    """A guess at the passes modulo primes that a long count needs after its first.

    A square with d moves multiplies the count by about 3d/8. Integers make the guess the same everywhere.
    """
    squares = Counter(degree for degree in degrees if degree > 2)
    bits = prod((3 * degree) ** n for degree, n in squares.items()).bit_length() - 3 * squares.total()
    return bits // _BITS_PER_PASS if bits > _BITS_IN_ONE_PASS else 0


def _total(terms: list[float]) -> float:
    """Added in order: the built-in sum rounds differently from one Python version to the next."""
    total = 0.0
    for term in terms:
        total += term
    return total


class Factors:
    """The factors of a vertex with `here` edges in this half and `across` in the other, by decided edges."""

    def __init__(self, loose_end: float, least: float, optional: bool = False) -> None:
        self._least, self._optional = least, optional
        self._reached = [[none, one * loose_end, two] for none, one, two in REACHED]
        self.free, self.by_pin, self.pinned = cache(self._free), cache(self._by_pin), cache(self._pinned)
        self.heaviest, self.chances = cache(self._heaviest), cache(self._chances)

    def _completed(self, undecided: int, lacking: int) -> float:
        return (
            1.0 if self._optional and lacking == 2 else COMPLETED[min(undecided, len(COMPLETED) - 1)][lacking]
        )

    def _ways(self, decided: int, undecided: int, degree: int) -> float:
        reached = self._reached[min(decided, len(REACHED) - 1)]
        return _total([reached[d] * self._completed(undecided, degree - d) for d in range(degree + 1)])

    def _free(self, here: int, across: int) -> Array:
        later = [max(self._least, self._ways(n, here - n + across, 2)) for n in range(1, here + 1)]
        if here and not across:
            later[-1] = 1.0  # it has degree 2, and is gone
        return np.array([1.0, *later])

    def _by_pin(self, here: int, across: int) -> Array:
        """A row for each degree that this half may be pinned to give."""
        rows = [[self._ways(n, here - n, pin) for n in range(here + 1)] for pin in range(3)]
        return np.array([[self._completed(across, 2 - pin) * ways for ways in rows[pin]] for pin in range(3)])

    def _pinned(self, here: int, across: int) -> Array:
        """For all the shards together, which never have fewer states than without the pin."""
        none, one, two = self._by_pin(here, across)
        return np.asarray(np.maximum(none + one + two, self._free(here, across)))

    def _heaviest(self, here: int, across: int) -> Array:
        return np.asarray(np.maximum(self._by_pin(here, across).max(axis=0), 0.1))

    def _chances(self, here: int, across: int) -> list[float]:
        """How the states at the cut are shared among a pin's three degrees."""
        weights = self._by_pin(here, across)[:, -1].tolist()
        return [weight / _total(weights) for weight in weights]


@cache
def factors_for(cut_squares: int = _NARROW, large: bool = False, optional: bool = False) -> Factors:
    """On a wide cut a loose end has more partners to choose from, and its blocks are slower to make."""
    crowding = _CROWDING * (min(max(cut_squares, _NARROW), _WIDE) - _NARROW)
    return Factors(1.0 + crowding, _SLOT_FACTOR if large else 1.0, optional)


@cache
def cut_weights() -> Array:
    """A cut vertex's last factor, by twice its edges in each half; one inside the cut is half in each."""
    span, free = range(2 * len(REACHED)), factors_for().free

    def factor(here: int, across: int) -> float:
        return max(1.7, float(free(here, across)[-1]), float(free(across, here)[-1]))

    return np.array(
        [[(factor(a // 2, (b + 1) // 2) + factor((a + 1) // 2, b // 2)) / 2 for b in span] for a in span]
    )
