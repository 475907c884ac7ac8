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
import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue

from tour_engine import frontier
from tour_engine.board import Board
from tour_engine.problem import Problem

HERE = Path(__file__).resolve()
PIECES = {"10x10:closed": 100, "9x10:closed": 20, "9x9:open": 20}
COST_PER_LOOSE_PIN = 3.0


def plan_of(count: str):
    size, _, kind = count.partition(":")
    board = Board(*map(int, size.split("x")))
    problem = Problem(board.graph, kind, kind == "open", symmetries=board.symmetries)
    saved = HERE.parents[1] / "pipelines" / f"{kind}-{size}.plan.json"
    return frontier.load_plan(problem, json.loads(saved.read_text())["data"])


def serve(count: str, memory: int) -> None:
    """Answer each shard on standard input with its value, or null if it does not fit, and its seconds."""
    plan = plan_of(count)
    if hasattr(plan, "run"):
        from tour_engine.plans import Limits, ShardTooLarge
    else:
        from tour_engine.engine import Limits, ShardTooLarge
    plan.warm_up()
    for line in sys.stdin:
        shard, limits, start = tuple(json.loads(line)), Limits(memory), os.times().user
        try:
            value = (
                plan.run(shard, limits).values[0] if hasattr(plan, "run") else plan.count(shard, limits).tours
            )
        except ShardTooLarge:
            value = None
        print(json.dumps([value, os.times().user - start]), flush=True)


class Worker:
    """A process with one checkout's engine."""

    def __init__(self, checkout: Path, count: str, memory: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, HERE, "--serve", count, str(memory)],
            env=os.environ | {"PYTHONPATH": str(checkout.resolve() / "enumerate")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, shard: tuple[int, ...]) -> tuple[int | None, float]:
        print(json.dumps(shard), file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            sys.exit(f"the worker died on {shard}")
        return tuple(json.loads(answer))

    def close(self) -> None:
        with self.process:
            self.process.kill()


def descend(worker: Worker, plan, shard: tuple[int, ...]) -> tuple[tuple[int, ...], int, float]:
    """The piece that fits, its value, and the estimate of the whole shard's seconds."""
    factor, total = 1, 0.0
    while True:
        value, seconds = worker.run(shard)
        total += factor * seconds
        if value is not None:
            return shard, value, total
        children = plan.split(shard)
        shard, factor = random.Random(str(shard)).choice(children), factor * len(children)


def on_workers(checkout: Path, count: str, options: argparse.Namespace, job, shards: list) -> list:
    """`job(worker, shard)` for each shard. One checkout's workers hold their memory at a time."""
    with ExitStack() as stack, ThreadPoolExecutor(options.jobs) as threads:
        idle = SimpleQueue()
        for _ in range(options.jobs):
            idle.put(stack.enter_context(closing(Worker(checkout, count, int(options.memory * 2**30)))))

        def on_one(shard):
            result = job(worker := idle.get(), shard)
            idle.put(worker)
            return result

        return list(threads.map(on_one, shards))


def measure(count: str, options: argparse.Namespace) -> bool:
    """Print the estimates, and say whether all values agree."""
    from knight_tours.running import strata

    plan = plan_of(count)
    costs = {shard: COST_PER_LOOSE_PIN ** shard[1:].count(1) for shard in plan.shards()}
    sample = strata.draw(plan, costs, options.pieces or PIECES[count], options.seed, longest=float("inf"))
    shards = [draw.shard for stratum in sample for draw in stratum.draws]
    ends, differing = {}, []

    def timed(worker: Worker, shard: tuple[int, ...]) -> float:
        piece, value, seconds = descend(worker, plan, shard)
        print(f"{count} {'.'.join(map(str, piece))}: {value}, {seconds:.1f} s", file=sys.stderr, flush=True)
        other_piece, expected = ends.setdefault(shard, (piece, value))
        if expected != (value if other_piece == piece else whole(worker, plan, other_piece)):
            differing.append(other_piece)
        return seconds

    for name, checkout in {"other": options.against, "this": HERE.parent.parent}.items():
        if checkout is not None:
            seconds = dict(zip(shards, on_workers(checkout, count, options, timed, shards), strict=True))
            hours, error = strata.total(sample, lambda draw, seconds=seconds: seconds[draw.shard] / 3600)
            print(f"{count}, {name} checkout: {hours:.3f} ± {error:.3f} core-hours, by {len(shards)} pieces")
    if options.against:
        print(f"{count}: THE VALUES OF {differing} DIFFER" if differing else f"{count}: all values agree")
    return not differing


def whole(worker: Worker, plan, shard: tuple[int, ...]) -> int:
    value = worker.run(shard)[0]
    return sum(whole(worker, plan, child) for child in plan.split(shard)) if value is None else value


def main() -> int:
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2], int(sys.argv[3]))
        return 0
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "counts", nargs="*", metavar="BOARD:KIND", help=f"of {', '.join(PIECES)}; all by default"
    )
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--pieces", type=int, help="of each count, at least 2")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--memory", type=float, default=9.5, metavar="GIB", help="a worker's: two make 20 in all"
    )
    options = parser.parse_args()
    if not set(options.counts) <= set(PIECES) or (options.pieces is not None and options.pieces < 2):
        parser.error(f"the counts are {', '.join(PIECES)}, and a sample has at least 2 pieces")
    if options.against and not (options.against / "enumerate" / "tour_engine").is_dir():
        parser.error(f"{options.against} is no checkout of knight-tours")
    agree = [measure(count, options) for count in options.counts or PIECES]
    return 0 if all(agree) else 1


if __name__ == "__main__":
    sys.exit(main())
