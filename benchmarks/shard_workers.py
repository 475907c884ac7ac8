"""Worker processes that count a saved plan's shards with the engine of any commit from version 0.2 on.

As a script it is such a worker, so it imports nothing that one of those commits lacks.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from commits import ROOT, Environment

import tour_engine
from tour_engine import frontier
from tour_engine.plans import Limits, ShardTooLarge

COUNTS = ("10x10:closed", "9x10:closed", "9x9:open")
CORES = 2

Shard = tuple[int, ...]
Result = TypeVar("Result")


def plan_file(count: str) -> Path:
    size, _, kind = count.partition(":")
    return ROOT / "pipelines" / f"{kind}-{size}.plan.json"


def plan_of(count: str, data: Any = None) -> Any:
    """The plan that `data` describes, or else the saved one."""
    size, _, kind = count.partition(":")
    package = "tour_engine.model" if Path(tour_engine.__file__).with_name("model").is_dir() else "tour_engine"
    board = import_module(f"{package}.board").Board(*map(int, size.split("x")))
    problem = import_module(f"{package}.problem").Problem(
        board.graph, kind, kind == "open", symmetries=board.symmetries
    )
    return frontier.load_plan(problem, data or json.loads(plan_file(count).read_text())["data"])


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument(
        "--memory", type=float, default=18, metavar="GIB", help="for all the workers together"
    )


class Worker:
    """A process with one engine. Its threads share each shard's chores, if that engine has any."""

    def __init__(self, env: Environment, count: str, plan: Any, memory: int, threads: int) -> None:
        self.plan = plan
        self.process = subprocess.Popen(
            [sys.executable, __file__, count, json.dumps(plan.describe()), str(memory), str(threads)],
            env=os.environ | env,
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

    def whole(self, shard: Shard) -> tuple[int, float]:
        """The same, from its children if need be."""
        value, seconds = self.run(shard)
        if value is not None:
            return value, seconds
        if not (children := self.plan.split(shard)):
            sys.exit(f"{shard} cannot be split, and needs more --memory")
        values, times = zip(*map(self.whole, children), strict=True)
        return sum(values), seconds + sum(times)

    def close(self) -> None:
        with self.process:
            self.process.kill()


def on_workers(
    env: Environment,
    count: str,
    plan: Any,
    gib: float,
    job: Callable[[Worker, Shard], Result],
    shards: Iterable[Shard],
    at_once: int = CORES,
) -> list[Result]:
    """`job` for each shard. Those that run at once share the memory and the cores."""
    with ExitStack() as stack, ThreadPoolExecutor(at_once) as threads:
        idle = SimpleQueue[Worker]()
        for _ in range(at_once):
            worker = Worker(env, count, plan, int(gib * 2**30 / at_once), CORES // at_once)
            idle.put(stack.enter_context(closing(worker)))

        def on_one(shard: Shard) -> Result:
            worker = idle.get()
            try:
                return job(worker, shard)
            finally:
                idle.put(worker)

        return list(threads.map(on_one, shards))


def _serve(count: str, data: str, memory: str, threads: str) -> None:
    if not Path(tour_engine.__file__).is_relative_to(os.environ["PYTHONPATH"].split(os.pathsep)[0]):
        sys.exit(f"the engine came from {tour_engine.__file__}, which is the wrong one")
    plan, shares = plan_of(count, json.loads(data)), int(threads) > 1 and hasattr(Limits, "map")
    limits = Limits(int(memory), **({"map": ThreadPoolExecutor(int(threads)).map} if shares else {}))
    plan.warm_up()
    for line in sys.stdin:
        shard, start = tuple(json.loads(line)), os.times().user
        try:
            value = plan.run(shard, limits).values[0]
        except ShardTooLarge:
            value = None
        print(json.dumps([value, os.times().user - start]), flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
