"""The core-hours of three wide counts, from a fixed sample of their shards; also under another checkout.

python benchmarks/yardstick.py --against ../released
python benchmarks/yardstick.py 10x10:closed --pieces 12 --seed 1 --memory 4

Both checkouts run the plans in pipelines/. Their shards are stratified by the number of pins of degree 1, so
the sample does not change with the planner's model. A shard that does not fit is treated as the runner would,
but only one random child is run, and stands for them all; the failed attempt's time counts too. Where two
checkouts end at different pieces, this one also counts the other's, so that a value is always compared.

Times are the workers' user seconds: a whole count pays only once for touching its memory.
"""

import argparse
import random
import sys

from checkouts import COUNTS, ROOT, Shard, Worker, add_options, on_workers, plan_of

from knight_tours.running import strata
from knight_tours.store.shards import shard_name

PIECES = dict(zip(COUNTS, (100, 20, 20), strict=True))
COST_PER_LOOSE_PIN = 3.0


def descend(worker: Worker, shard: Shard) -> tuple[Shard, int, float]:
    """The piece that fits, its value, and the estimate of the whole shard's seconds."""
    factor, total = 1, 0.0
    while True:
        value, seconds = worker.run(shard)
        total += factor * seconds
        if value is not None:
            return shard, value, total
        children = worker.plan.split(shard)
        shard, factor = random.Random(str(shard)).choice(children), factor * len(children)


def measure(count: str, options: argparse.Namespace) -> bool:
    """Print the estimates, and say whether all values agree."""
    plan = plan_of(count)
    costs = {shard: COST_PER_LOOSE_PIN ** shard[1:].count(1) for shard in plan.shards()}
    sample = strata.draw(plan, costs, options.pieces or PIECES[count], options.seed, longest=float("inf"))
    shards = [draw.shard for stratum in sample for draw in stratum.draws]
    ends, differing = {}, []

    def timed(worker: Worker, shard: Shard) -> float:
        piece, value, seconds = descend(worker, shard)
        print(f"{count} {shard_name(piece)}: {value}, {seconds:.1f} s", file=sys.stderr, flush=True)
        other_piece, expected = ends.setdefault(shard, (piece, value))
        if expected != (value if other_piece == piece else worker.whole(other_piece)):
            differing.append(other_piece)
        return seconds

    for name, checkout in {"other": options.against, "this": ROOT}.items():
        if checkout is not None:
            seconds = dict(
                zip(shards, on_workers(checkout, count, plan, options, timed, shards), strict=True)
            )
            hours, error = strata.total(sample, lambda draw, seconds=seconds: seconds[draw.shard] / 3600)
            print(f"{count}, {name} checkout: {hours:.3f} ± {error:.3f} core-hours, by {len(shards)} pieces")
    if options.against:
        print(f"{count}: THE VALUES OF {differing} DIFFER" if differing else f"{count}: all values agree")
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "counts", nargs="*", metavar="BOARD:KIND", help=f"of {', '.join(PIECES)}; all by default"
    )
    add_options(parser)
    parser.add_argument("--pieces", type=int, help="of each count, at least 2")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not set(options.counts) <= set(PIECES) or (options.pieces is not None and options.pieces < 2):
        parser.error(f"the counts are {', '.join(PIECES)}, and a sample has at least 2 pieces")
    agree = [measure(count, options) for count in options.counts or PIECES]
    return 0 if all(agree) else 1


if __name__ == "__main__":
    sys.exit(main())
