"""Are the estimates of `plan` right, and is their error bar honest?

  python benchmarks/estimates.py honesty [BOARD:KIND...]   the estimate of the count, over many samples
  python benchmarks/estimates.py costs [BOARD:KIND...]     time and memory, beside those of the real count

`honesty` counts every shard once, and then draws samples exactly as `plan --sample N` does. The bias should
be within its own error; the reported error should match the real spread; and about 68% and 95% of the
estimates should lie within one and two standard errors of the count.
"""

import argparse
import json
import math
import statistics
import tempfile

from measure import GIB, knight_tours

from knight_tours.formats.questions import make_question
from knight_tours.running import strata as sampling
from knight_tours.running.workers import joblib_workers, run_shards
from tour_engine.frontier import make_plan
from tour_engine.plans import Shard, exact_quotient

DEFAULTS = {
    "honesty": ["7x8:closed", "7x7:open", "8x8:closed"],
    "costs": ["8x8:closed", "7x10:closed", "8x9:closed", "8x8:open"],
}
SAMPLE_SIZES = (10, 30, 100, 300)


def honesty(board: str, kind: str, pins: int, samples: int) -> None:
    """Small boards have few shards, so `pins` cuts them as finely as the planner cuts large ones."""
    plan = make_plan(make_question(board, kind=kind).problem, pins=pins)
    plan.warm_up()
    costs = {shard: plan.cost(shard) for shard in plan.shards()}
    values: dict[Shard, int] = dict.fromkeys(costs, 0)
    for done in run_shards(plan, costs, joblib_workers(None)):
        values[done.shard] = done.tally.values[0]
    whole = sum(values.values())
    print(f"{kind} {board} = {exact_quotient(whole, plan.divisor)}, in {len(costs)} shards")
    for size in (size for size in SAMPLE_SIZES if size < len(costs) and whole):
        misses, errors = [], []
        for seed in range(samples):
            strata = sampling.draw(plan, costs, size, seed, math.inf)
            estimate, error = sampling.total(strata, lambda draw: values[draw.shard])
            misses.append(float(estimate / whole - 1))
            errors.append(float((error or 0) / whole))
        spread = statistics.stdev(misses)
        pairs = list(zip(misses, errors, strict=True))
        one, two, three = (
            statistics.mean(abs(miss) <= k * error for miss, error in pairs) for k in (1, 2, 3)
        )
        print(
            f"  {size:3} shards: bias {statistics.mean(misses):+.1%} ± {spread / samples**0.5:.1%}, "
            f"real spread {spread:.1%}, reported {math.hypot(*errors) / samples**0.5:.1%}, "
            f"within 1, 2, 3 errors {one:.0%}, {two:.0%}, {three:.0%}"
        )


def costs(board: str, kind: str, memory: str | None) -> None:
    words = [board, "--kind", kind, "--json", *(["--memory", memory] if memory else [])]
    dry = knight_tours("plan", *words)
    with tempfile.TemporaryDirectory() as results:
        real = knight_tours("count", *words, "--results", results)
    estimate, row = json.loads(dry.stdout), json.loads(real.stdout)
    ratios = estimate["cpu_seconds"] / row["cpu_seconds"], estimate["peak_bytes"] / real.peak_bytes
    print(
        f"{kind} {board}: {estimate['cpu_seconds']:.1f} s CPU estimated, {row['cpu_seconds']:.1f} s real "
        f"({ratios[0]:.2f}); {estimate['peak_bytes'] / GIB:.2f} GiB estimated, "
        f"{real.peak_bytes / GIB:.2f} real ({ratios[1]:.2f}); "
        f"the sample took {estimate['sample_cpu_seconds']:.1f} s CPU; "
        f"within a factor 2: {'met' if all(0.5 <= ratio <= 2 for ratio in ratios) else 'MISSED'}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=DEFAULTS)
    parser.add_argument("counts", nargs="*", metavar="BOARD:KIND")
    parser.add_argument("--pins", type=int, default=7)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--memory")
    options = parser.parse_args()
    if options.what == "costs":
        knight_tours("plan", "7x7")  # Fills the cache of compiled kernels.
    for text in options.counts or DEFAULTS[options.what]:
        board, _, kind = text.partition(":")
        if options.what == "honesty":
            honesty(board, kind, options.pins, options.samples)
        else:
            costs(board, kind, options.memory)


if __name__ == "__main__":
    main()
