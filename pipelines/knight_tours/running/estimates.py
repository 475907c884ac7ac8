"""A dry run: the time, memory and answer of a count, estimated by really running a sample of its shards."""

import math
from dataclasses import dataclass
from decimal import Decimal

from knight_tours.running import memory, sampling
from knight_tours.running.cover import Cover
from knight_tours.running.job import Job
from knight_tours.running.sampling import Draw
from knight_tours.running.workers import cores_in_use

_SHARE_OF_THE_JOB = 0.08
_SHORTEST_SECONDS, _LONGEST_SECONDS = 1.5, 120.0
"""A shorter sample would mostly measure what is paid once: page faults, and filling the engine's tables."""
_LEAST_DRAWS, _LEAST_PIECES = 4, 12


@dataclass(frozen=True)
class Estimate:
    """Errors are standard errors. `peak_bytes` is for the whole run, and `shard_bytes` for one worker."""

    shards: int
    sampled: int
    sample_cpu_seconds: float
    workers: int
    cpu_seconds: float
    cpu_seconds_error: float | None
    peak_bytes: int
    peak_bytes_low: int
    peak_bytes_high: int
    shard_bytes: int
    tours: Decimal
    tours_error: Decimal | None


def estimate(job: Job, *, sample: int | None = None, seed: int = 0) -> Estimate:
    """With `sample`, that many whole shards are run. Without it, a small share of the job's time is spent."""
    plan = job.plan
    costs = {shard: plan.cost(shard) for shard in plan.shards()}
    whole_cost, longest = sum(costs.values()), math.inf
    if sample is None:
        budget = min(max(_SHARE_OF_THE_JOB * whole_cost, _SHORTEST_SECONDS), _LONGEST_SECONDS)
        sample = sampling.affordable(costs, budget, min(_LEAST_DRAWS, max(2, len(costs) // 5)))
        if budget == _LONGEST_SECONDS and sample < _LEAST_PIECES:
            sample, longest = _LEAST_PIECES, budget / _LEAST_PIECES
    strata = sampling.draw(plan, costs, sample, seed, longest)
    draws = [draw for stratum in strata for draw in stratum.draws]
    pieces = [draw.piece for draw in draws]
    cover = Cover(plan, job.done)
    meter = job.meter(f"{job.recipe.question}, sampling", *cover.costs(pieces))
    job.require_within_a_day(meter)
    with meter:
        for _ in job.run(cover.missing(pieces, exactly=True), meter):
            pass
    cover = Cover(plan, job.done)
    records = {draw: cover.pieces(draw.piece) for draw in draws}

    def scale(draw: Draw) -> float:
        return 1.0 if draw.piece == draw.shard else costs[draw.shard] / (plan.cost(draw.piece) or 1.0)

    def seconds(draw: Draw) -> float:
        return scale(draw) * sum(record.cpu_seconds for record in records[draw])

    # Time is estimated as a multiple of the plan's guess, which is known for every shard.
    guessed = float(sampling.total(strata, lambda draw: costs[draw.shard])[0])
    measured = float(sampling.total(strata, seconds)[0])
    rate = measured / guessed if guessed else 0.0
    _, seconds_error = sampling.total(strata, lambda draw: seconds(draw) - rate * costs[draw.shard])
    tours, tours_error = sampling.total(
        strata, lambda draw: draw.factor * sum(record.values[0] for record in records[draw])
    )

    workers = max(1, min(cores_in_use(job.settings.jobs), len(costs)))
    base = (job.own_bytes or memory.interpreter_bytes()) + plan.shared_bytes
    budget = job.settings.memory or memory.default_budget()
    peaks = {draw: max(record.peak_bytes for record in records[draw]) for draw in draws}
    seen = max(peaks.values(), default=0)
    # The costliest shard needs the most memory, and is seldom drawn. Memory grows more slowly than cost.
    top = max(costs.values(), default=0.0)
    heaviest = max(draws, key=peaks.__getitem__, default=None)
    growth = max(1.0, top / (plan.cost(heaviest.piece) or top or 1.0)) if heaviest else 1.0
    low, likely, high = (min(int(base + workers * seen * growth**power), budget) for power in (0, 0.5, 1))
    return Estimate(
        shards=len(costs),
        sampled=len(draws),
        sample_cpu_seconds=sum(record.cpu_seconds for found in records.values() for record in found),
        workers=workers,
        cpu_seconds=rate * whole_cost if guessed else measured,
        cpu_seconds_error=None if seconds_error is None else float(seconds_error),
        peak_bytes=likely,
        peak_bytes_low=low,
        peak_bytes_high=high,
        shard_bytes=int(seen * growth**0.5),
        tours=tours / plan.divisor,
        tours_error=None if tours_error is None else tours_error / plan.divisor,
    )
