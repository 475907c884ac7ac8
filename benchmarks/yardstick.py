"""The core-hours of closed 10x10, from a fixed sample of its saved plan's shards; also under another commit.

python benchmarks/yardstick.py --against 8a443c8

Shards are stratified by their *loose pins*, those of degree 1, which tell their cost better than the model.
Every stratum is drawn from, the heaviest too. As in the runner, shards run two at a time, or alone if they
have use for all the memory. One that does not fit is split, and the failed attempt's time counts.

Times are the workers' user seconds: a whole count pays only once for touching its memory.
"""

import argparse
import random
import sys
from collections import defaultdict

from commits import THIS, Environment, installed
from shard_workers import Shard, Worker, add_options, on_workers, plan_of

from knight_tours.running import strata
from knight_tours.store.shards import shard_name

COUNT = "10x10:closed"
DRAWS = {3: 16, 4: 8, 5: 8, 6: 6, 7: 4, 8: 2, 9: 2}
"""By loose pins. The first stratum also has the shards with fewer, and the last those with more."""


def loose_pins(shard: Shard) -> int:
    return min(max(shard[1:].count(1), min(DRAWS)), max(DRAWS))


def timed(worker: Worker, shard: Shard) -> tuple[int, float]:
    value, seconds = worker.whole(shard)
    print(f"{shard_name(shard)}: {value}, {seconds:.1f} s", file=sys.stderr, flush=True)
    return value, seconds


def measured(env: Environment, shards: list[Shard], gib: float) -> dict[Shard, tuple[int, float]]:
    plan, found = plan_of(COUNT), {}
    on_workers(env, COUNT, plan, gib, Worker.whole, shards[:1], at_once=1)  # compiles
    for at_once, heavy in ((2, False), (1, True)):
        some = [shard for shard in shards if (2 * plan.ample_bytes(shard) > gib * 2**30) == heavy]
        found.update(zip(some, on_workers(env, COUNT, plan, gib, timed, some, at_once), strict=True))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_options(parser)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    groups, dice = defaultdict(list), random.Random(options.seed)
    for shard in plan_of(COUNT).shards():
        groups[loose_pins(shard)].append(shard)
    sample = [
        strata.Stratum(len(groups[pins]), [strata.Draw(each, each) for each in dice.sample(groups[pins], n)])
        for pins, n in DRAWS.items()
    ]
    shards, values = [draw.shard for stratum in sample for draw in stratum.draws], set()
    sides = {"this checkout": THIS} | (
        {options.against: installed(options.against)} if options.against else {}
    )
    for name, env in sides.items():
        found = measured(env, shards, options.memory)
        values.add(tuple(found[shard][0] for shard in shards))
        parts = [strata.total([each], lambda draw, f=found: f[draw.shard][1] / 3600)[0] for each in sample]
        hours, error = strata.total(sample, lambda draw, f=found: f[draw.shard][1] / 3600)
        print(f"{name}: {hours:.2f} ± {error:.2f} core-hours, by {len(shards)} shards")
        print("  by loose pins:", ", ".join(f"{n}: {each:.2f}" for n, each in zip(DRAWS, parts, strict=True)))
    if options.against:
        print("THE VALUES DIFFER" if len(values) > 1 else "All values agree.")
    return int(len(values) > 1)


if __name__ == "__main__":
    sys.exit(main())
