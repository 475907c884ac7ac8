"""Drawing a random sample of a plan's shards, and the estimate of a total from it.

Shards differ by orders of magnitude, so they are sorted by the plan's guess at their cost and cut into
strata, each of which gives two or three shards drawn uniformly. A stratum's total is its size times its
sample's mean, which is unbiased however poor the guesses are. Strata have equal sums of the square root of
cost, which gives the least variance for the time spent if a shard's spread goes with its cost.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple

from tour_engine.plans import Plan, Shard

WHOLE_SECONDS = 3600.0
"""A shard that is guessed to take longer seldom fits a usual machine's memory."""


class Draw(NamedTuple):
    """`piece` is the shard or a random descendant, whose time times `scale` stands for the shard's.

    `above` is the same draw with the piece's parent.
    """

    shard: Shard
    piece: Shard
    scale: float = 1.0
    above: "Draw | None" = None


class Stratum(NamedTuple):
    size: int
    draws: list[Draw]


def stratify(costs: Mapping[Shard, float], size: int) -> list[tuple[list[Shard], int]]:
    """Strata, costliest first, each with the number to draw from it. These add up to `size`, at least 2."""
    order = sorted(costs, key=lambda shard: (-costs[shard], shard))
    if size >= len(order):
        return [(order, len(order))] if order else []
    floor = 0.01 * sum(map(sqrt, costs.values())) / len(order) or 1.0
    before = [0.0, *accumulate(max(sqrt(costs[shard]), floor) for shard in order)]
    strata, start = [], 0
    while size > 3:
        share, end = 2 * (before[-1] - before[start]) / size, start + 2
        while end < len(order) - (size - 2) and before[end] - before[start] < share:
            end += 1
        strata.append((order[start:end], 2))
        start, size = end, size - 2
    return [*strata, (order[start:], max(size, 2))]


def affordable(costs: Mapping[Shard, float], budget: float, least: int) -> int:
    """The largest sample, of at least `least` shards, whose expected cost is within the budget."""

    def expected(size: int) -> float:
        return sum(
            n * sum(map(costs.__getitem__, shards)) / len(shards) for shards, n in stratify(costs, size)
        )

    low, high = min(least, len(costs)), len(costs)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if expected(middle) <= budget else (low, middle - 1)
    return low


def draw(
    plan: Plan[object], costs: Mapping[Shard, float], size: int, seed: int, longest: float
) -> list[Stratum]:
    """A shard that costs more than `longest` is replaced by a child, drawn by its cost, again and again.

    Splitting repeats work. A count must do that too until its shards can be run whole, so until then a child
    stands for all its siblings. From there on it stands for its parent, which takes at least as long.
    """
    generator = random.Random(seed)

    def shorten(shard: Shard) -> Draw:
        last, fits = Draw(shard, shard), False
        while (cost := plan.cost(last.piece)) > longest and (children := plan.split(last.piece)):
            fits = fits or cost <= WHOLE_SECONDS
            (child,) = generator.choices(children, own := list(map(plan.cost, children)))
            factor = max(1.0, (cost if fits else sum(own)) / plan.cost(child))
            last = Draw(shard, child, last.scale * factor, last)
        return last

    return [
        Stratum(len(shards), [shorten(shard) for shard in generator.sample(shards, n)])
        for shards, n in stratify(costs, size)
    ]


def total(strata: Sequence[Stratum], value: Callable[[Draw], float]) -> tuple[float, float | None]:
    """The estimate and its standard error, which one piece alone cannot give."""
    estimate, squared_error, known = 0.0, 0.0, True
    for size, draws in strata:
        values, n = list(map(value, draws)), len(draws)
        estimate += size * fmean(values)
        # Pieces have a variance of their own, so no correction for a finite population is taken for them.
        whole = all(draw.piece == draw.shard for draw in draws)
        if n > 1:
            squared_error += size * (size - n if whole else size) * variance(values) / n
        known = known and (n > 1 or (whole and size == 1))
    return estimate, sqrt(squared_error) if known else None
