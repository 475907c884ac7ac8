"""Worker processes that count a plan's shards with the engine of any checkout.

As a script it is such a worker, so it imports nothing that one of those checkouts lacks.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

import tour_engine
from tour_engine import frontier
from tour_engine.board import Board
from tour_engine.plans import Limits, ShardTooLarge
from tour_engine.problem import Problem

ROOT = Path(__file__).resolve().parents[1]
COUNTS = ("10x10:closed", "9x10:closed", "9x9:open")

Shard = tuple[int, ...]
Result = TypeVar("Result")


def plan_file(count: str) -> Path:
    size, _, kind = count.partition(":")
    return ROOT / "pipelines" / f"{kind}-{size}.plan.json"


def plan_of(count: str, data: Any = None) -> Any:
    """The plan that `data` describes, or else the saved one."""
    size, _, kind = count.partition(":")
    board = Board(*map(int, size.split("x")))
    problem = Problem(board.graph, kind, kind == "open", symmetries=board.symmetries)
    return frontier.load_plan(problem, data or json.loads(plan_file(count).read_text())["data"])


def add_options(parser: argparse.ArgumentParser) -> None:
    """Those that `on_workers` reads, and the other checkout."""

    def checkout(text: str) -> Path:
        if not Path(text, "enumerate", "tour_engine").is_dir():
            raise argparse.ArgumentTypeError(f"{text} is no checkout of knight-tours")
        return Path(text).resolve()

    parser.add_argument("--against", type=checkout, metavar="CHECKOUT")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument(
        "--memory", type=float, default=9.5, metavar="GIB", help="a worker's: two make 20 in all"
    )


class Worker:
    """A process with one checkout's engine."""

    def __init__(self, checkout: Path, count: str, plan: Any, memory: int) -> None:
        self.plan = plan
        self.process = subprocess.Popen(
            [sys.executable, __file__, checkout, count, json.dumps(plan.describe()), str(memory)],
            env=os.environ | {"PYTHONPATH": str(checkout / "enumerate")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, shard: Shard) -> tuple[int | None, float]:
        """Its value, or None if it does not fit, and the user seconds."""
        print(json.dumps(shard), file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            sys.exit(f"the worker died on {shard}")
        return tuple(json.loads(answer))

    def whole(self, shard: Shard) -> int:
        """Its value, from its children if need be."""
        if (value := self.run(shard)[0]) is not None:
            return value
        if not (children := self.plan.split(shard)):
            sys.exit(f"{shard} cannot be split, and needs more --memory")
        return sum(map(self.whole, children))

    def close(self) -> None:
        with self.process:
            self.process.kill()


def on_workers(
    checkout: Path,
    count: str,
    plan: Any,
    options: argparse.Namespace,
    job: Callable[[Worker, Shard], Result],
    shards: Iterable[Shard],
) -> list[Result]:
    """`job` for each shard. One checkout's workers hold their memory at a time."""
    with ExitStack() as stack, ThreadPoolExecutor(options.jobs) as threads:
        idle = SimpleQueue[Worker]()
        for _ in range(options.jobs):
            idle.put(stack.enter_context(closing(Worker(checkout, count, plan, int(options.memory * 2**30)))))

        def on_one(shard: Shard) -> Result:
            worker = idle.get()
            try:
                return job(worker, shard)
            finally:
                idle.put(worker)

        return list(threads.map(on_one, shards))


def _serve(checkout: str, count: str, data: str, memory: str) -> None:
    if not Path(tour_engine.__file__).is_relative_to(Path(checkout, "enumerate")):
        sys.exit(f"the engine came from {tour_engine.__file__}, not from {checkout}")
    plan = plan_of(count, json.loads(data))
    plan.warm_up()
    for line in sys.stdin:
        shard, limits, start = tuple(json.loads(line)), Limits(int(memory)), os.times().user
        try:
            value = plan.run(shard, limits).values[0]
        except ShardTooLarge:
            value = None
        print(json.dumps([value, os.times().user - start]), flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
