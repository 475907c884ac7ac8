"""How busy many workers would be: a replay of measured times, and no run on so many cores.

python benchmarks/replay.py 10x10:closed 128
python benchmarks/replay.py 9x9:open 16 --results FOLDER

The shards' processor times are those stored in the results. Planning is timed here, and has one worker. A few
shards are run again to time each of their chores, and the stretches between, which nobody can help with. That
gives a shard's speed with any number of helpers. The shards are then dealt out as the runner does it, to the
threads of one machine. The replay knows nothing of memory's bandwidth, or of Python's global lock.
"""

import argparse
import heapq
import time
from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from pathlib import Path

from commits import ROOT

from knight_tours.formats.questions import make_question
from knight_tours.running import plans, runner
from knight_tours.running.memory import fitting
from knight_tours.settings import Settings
from tour_engine.frontier import make_plan
from tour_engine.plans import Limits, Plan, Shard

TRACED_SECONDS = (1, 10, 100)
"""The longest shard under each of these times is traced. Any shard shares like the next shorter of those."""

Speed = Callable[[int], float]
"""By workers, the processor seconds of a shard that pass in one second."""


def traced(plan: Plan[object], shard: Shard, memory: int) -> Speed:
    batches: list[list[float]] = []

    def timed(work: Callable[[object], object], chores: Sequence[object]) -> list[object]:
        batches.append(times := [])
        results = []
        for chore in chores:
            began = time.thread_time()
            results.append(work(chore))
            times.append(time.thread_time() - began)
        return results

    start = time.thread_time()
    plan.run(shard, Limits(memory, map=timed))
    whole = time.thread_time() - start
    alone = whole - sum(map(sum, batches))

    def shared(times: list[float], workers: int) -> float:
        ends = [0.0] * workers
        for seconds in times:
            heapq.heapreplace(ends, ends[0] + seconds)
        return max(ends)

    speed = cache(lambda workers: whole / (alone + sum(shared(times, workers) for times in batches)))
    print(
        f"A shard of {whole:.1f} s is {speed(16):.1f} times as fast on 16 workers, {speed(128):.1f} on 128."
    )
    return speed


def one_round(waiting: list[tuple[float, Speed]], at_once: int, workers: int) -> float:
    """The seconds that these shards take, in this order. Those in progress share the workers equally."""
    running, elapsed = [], 0.0
    while waiting or running:
        room = at_once - len(running)
        running, waiting = running + waiting[:room], waiting[room:]
        each, more = divmod(workers, len(running))
        speeds = [speed(each + (index < more)) for index, (_, speed) in enumerate(running)]
        step = min(left / now for (left, _), now in zip(running, speeds, strict=True))
        later = [(left - step * now, speed) for (left, speed), now in zip(running, speeds, strict=True)]
        running, elapsed = [shard for shard in later if shard[0] > 1e-9], elapsed + step
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", metavar="BOARD:KIND")
    parser.add_argument("workers", type=int)
    parser.add_argument("--results", type=Path, default=ROOT / "results" / "records", metavar="FOLDER")
    parser.add_argument("--memory", type=float, default=9, metavar="GIB", help="for each worker")
    options = parser.parse_args()
    board, _, kind = options.count.partition(":")
    question, settings = make_question(board, kind=kind), Settings(results=options.results)
    stored = runner.stored_for([question.key], settings)
    recipe = max(stored, key=lambda each: len(each.records)).recipe
    run = runner.Run(plan := plans.rebuild(recipe), recipe, settings)
    run.adopt(stored, vouch=False)
    seconds = {shard: record.cpu_seconds for shard, record in run.done.items()}

    plan.warm_up()
    start = time.perf_counter()
    make_plan(question.problem)
    planning = time.perf_counter() - start

    memory, speeds = int(options.memory * 2**30), {-inf: lambda _: 1.0}
    for most in TRACED_SECONDS:
        shard = max((each for each in seconds if seconds[each] < most), key=seconds.get, default=None)
        if shard and seconds[shard] not in speeds:
            speeds[seconds[shard]] = traced(plan, shard, 2 * memory)
    rounds: dict[int, list[tuple[float, Speed]]] = {}
    for shard in sorted(seconds, key=plan.cost, reverse=True):
        at_once = fitting(plan.ample_bytes(shard), options.workers, options.workers * memory)
        speed = speeds[max(each for each in speeds if each <= seconds[shard])]
        rounds.setdefault(at_once, []).append((seconds[shard], speed))
    wall = planning + sum(one_round(shards, at_once, options.workers) for at_once, shards in rounds.items())
    total = sum(seconds.values())
    busy = (planning + total) / wall / options.workers
    print(
        f"{options.count}: {planning:.1f} s of planning and {len(seconds)} shards of {total:.0f} s "
        f"take {options.workers} workers {wall:.0f} s in {len(rounds)} rounds, and keep them {busy:.0%} busy."
    )


if __name__ == "__main__":
    main()
