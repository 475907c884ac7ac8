"""Random stored shards of a wide count, swept in other orders by another commit's kernels.

python benchmarks/recount.py 10x10:closed --against 8a443c8
python benchmarks/recount.py 10x10:closed --against 8a443c8 --pieces 5 --seconds 10 60 --seed 1

`confirm` sweeps shards in other orders with the kernels that counted them. Another release's kernels would
not repeat a fault in those. Shards whose value is zero are not drawn.
The status is 1 if a value differs.
"""

import argparse
import random
import sys
from math import inf
from pathlib import Path

from commits import ROOT, THIS, installed
from shard_workers import COUNTS, Shard, Worker, add_options, on_workers, plan_file, plan_of

from knight_tours.running import runner
from knight_tours.settings import Settings
from knight_tours.store.recipes import read_recipe
from knight_tours.store.shards import Record, shard_name


def stored_shards(count: str, results: Path) -> dict[Shard, Record]:
    """All that mean the same as the saved plan's."""
    recipe = read_recipe(plan_file(count))
    run = runner.Run(plan_of(count), recipe, Settings())
    run.adopt(runner.stored_for([recipe.question.key], Settings(results=results)), vouch=False)
    return run.done


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", choices=COUNTS)
    add_options(parser)
    parser.add_argument("--results", type=Path, default=ROOT / "results" / "records", metavar="FOLDER")
    parser.add_argument("--pieces", type=int, default=20, help="how many shards to draw")
    parser.add_argument(
        "--seconds",
        type=float,
        nargs=2,
        default=(0, inf),
        metavar=("LEAST", "MOST"),
        help="draw only from those whose stored processor time is in this range",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the draw and of the orders")
    options = parser.parse_args()
    stored, (least, most) = stored_shards(options.count, options.results), options.seconds
    pool = [
        each.shard
        for each in sorted(stored.values())
        if least <= each.cpu_seconds <= most and any(each.values)
    ]
    if not 0 < options.pieces <= len(pool):
        parser.error(f"cannot draw {options.pieces} of the {len(pool)} such shards in {options.results}")
    drawn = random.Random(options.seed).sample(pool, options.pieces)

    def agrees(worker: Worker, shard: Shard) -> bool:
        (old,), new = stored[shard].values, worker.whole(shard)[0]
        verdict = "as stored" if new == old else f"BUT STORED AS {old}"
        print(f"{shard_name(shard)}: {new}, {verdict}", file=sys.stderr, flush=True)
        return new == old

    plan = plan_of(options.count).reordered(options.seed)
    env = installed(options.against) if options.against else THIS
    equal = sum(on_workers(env, options.count, plan, options.memory, agrees, drawn))
    share = sum(stored[shard].work for shard in drawn) / sum(each.work for each in stored.values())
    print(
        f"{options.count}: {equal} of {len(drawn)} shards as stored; they are {share:.3%} of the stored work"
    )
    return int(equal < len(drawn))


if __name__ == "__main__":
    sys.exit(main())
