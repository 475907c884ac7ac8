"""The plan of an estimate. A shard is one replicate: a sweep of each term, with random numbers of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tour_engine.cycles.multigraph import Cycles
from tour_engine.cycles.reduction import terms
from tour_engine.errors import TooLarge
from tour_engine.estimating.orders import opposite_orders
from tour_engine.estimating.population import population_bytes
from tour_engine.estimating.summary import Replicate, Summary, summarise
from tour_engine.estimating.sweeps import Sweep
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits, Plan, Shard, ShardTooLarge, Tally, Totals, Values, digest

_UNIT = 1 << 64
"""A shard's values are integers, so they give tours in units of one over this."""
_LEAST_STATES = 64
_LEAST_REPLICATES, _REPLICATES_A_WORKER, _MOST_REPLICATES = 64, 16, 100_000
_MINOR_SIZE, _MINOR_SHARE = 0.75, 1 / 8
"""A term with fewer vertices than this share of the largest's is tiny beside it, and gets fewer states."""
_SECONDS_A_STATE, _SECONDS_A_CELL = 72e-9, 0.05e-9
"""For each edge, with a margin: a run that has to be cut short cannot be repeated exactly."""
_CACHED_STATES, _UNCACHED = 1 << 15, 1.5
"""A larger population outgrows the processor's cache, and is this many times slower."""
_GRACE_SECONDS = 10.0


class _Swept(NamedTuple):
    """A term. Replicates take its two sweeps in turn, so that what one order misses shows in the spread."""

    weight: Fraction
    sweeps: tuple[Sweep, ...]
    share: float


@dataclass(frozen=True, eq=False)
class EstimatePlan(Plan[Summary]):
    """A shard's values are a `Replicate`'s, and `constant` is the terms that leave nothing to count."""

    engine: ClassVar[str] = "estimating"
    purpose: ClassVar[str] = "estimate"
    revision: ClassVar[int] = 1

    subject: str
    constant: Fraction
    swept: tuple[_Swept, ...]
    states: int
    replicates: int
    seed: int

    def describe(self) -> dict[str, Any]:
        return {"states": self.states, "replicates": self.replicates, "seed": self.seed}

    def meaning(self) -> object:
        return [self.subject, self.states, self.seed]

    def shards(self) -> Sequence[Shard]:
        return [(index,) for index in range(self.replicates)]

    def cost(self, shard: Shard) -> float:
        slowed = self.states + (_UNCACHED - 1) * max(0, self.states - _CACHED_STATES)
        return slowed * sum(
            term.share * len(sweep.steps) * (_SECONDS_A_STATE + sweep.width * _SECONDS_A_CELL)
            for term in self.swept
            for sweep in term.sweeps[:1]
        )

    @property
    def width(self) -> int:
        return max((sweep.width for term in self.swept for sweep in term.sweeps), default=0)

    def warm_up(self) -> None:
        triangle = Cycles(3, ((0, 1), (0, 2), (1, 2)))
        Sweep.of(triangle, range(3)).run(1, np.random.default_rng(0), Limits())

    def run(self, shard: Shard, limits: Limits) -> Tally:
        if (peak := population_bytes(self.states, self.width)) > limits.memory:
            raise ShardTooLarge
        random = np.random.default_rng([*shard, self.seed])
        amounts, work, thinned, extinct = [self.constant], 0, False, False
        for weight, sweeps, share in self.swept:
            found = sweeps[shard[0] % 2].run(math.ceil(share * self.states), random, limits)
            amounts.append(weight * found.cycles)
            work, thinned = work + found.work, thinned or found.thinned
            extinct |= share == 1 and found.thinned and not found.cycles
        tours, gross = round(sum(amounts) * _UNIT), round(sum(map(abs, amounts)) * _UNIT)
        return Tally(Replicate(tours, gross, int(thinned), int(extinct)), work, peak)

    def is_whole(self, values: Values) -> bool:
        """Whether this replicate was never thinned, so that more of them would add nothing."""
        return not Replicate(*values).thinned

    def finish(self, totals: Totals) -> Summary:
        """From any of the replicates, which must not have been chosen for their values."""
        return summarise({index: Replicate(*values) for (index,), values in totals.items()}, _UNIT)


def make_estimate_plan(
    problem: Problem, *, seconds: float, workers: int, memory: int, seed: int
) -> EstimatePlan:
    """As large a population as lets enough replicates finish in `seconds`, with `memory` bytes for each."""
    found = [(term.weight, term.cycles) for term in terms(problem)]
    largest = max((cycles.size for _, cycles in found if cycles), default=0)
    swept = tuple(
        _Swept(
            weight,
            tuple(Sweep.of(cycles, order) for order in opposite_orders(cycles)),
            _MINOR_SHARE if cycles.size < _MINOR_SIZE * largest else 1.0,
        )
        for weight, cycles in found
        if cycles
    )
    subject = digest([[str(weight), cycles and cycles.edges] for weight, cycles in found])
    constant = sum((weight for weight, cycles in found if cycles is None), Fraction(0))
    plan = EstimatePlan(subject, constant, swept, 1, 1, seed)
    if not swept:
        return plan
    each = plan.cost((0,))
    if (least := 2 * _LEAST_STATES * each) > seconds + _GRACE_SECONDS:
        raise TooLarge(f"the roughest estimate of a graph this large takes about {math.ceil(least)} seconds")
    affordable = seconds * workers / each / max(_LEAST_REPLICATES, _REPLICATES_A_WORKER * workers)
    affordable -= (1 - 1 / _UNCACHED) * max(0, affordable - _CACHED_STATES)
    fitting = memory // population_bytes(0, plan.width) - 1
    plan = replace(plan, states=max(_LEAST_STATES, int(min(affordable, fitting))))
    return replace(plan, replicates=max(2, min(round(seconds * workers / plan.cost((0,))), _MOST_REPLICATES)))
