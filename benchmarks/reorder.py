"""Count random stored shards again with other sweep orders, as a check on a long frontier count.

A shard's value depends on the cut, the pins and the symmetries, and not on the orders. So the value must be
the same although the levels on the way are not, which `check --recompute` does not test.

python benchmarks/reorder.py 9x9:open --shards 50
"""

import argparse
import random
import sys
from dataclasses import replace
from pathlib import Path

from knight_tours.question import make_question
from knight_tours.running import plans
from knight_tours.running.workers import run_shards
from knight_tours.store.shards import job_folders, read_jobs, shard_name
from tour_engine.frontier.layout import Layout, Order
from tour_engine.frontier.plan import FrontierPlan, build_plan


def shuffled(layout: Layout, chance: random.Random) -> Layout:
    """Steps trade places with their neighbours. Moving them further would cost far more time."""

    def shuffle(order: Order) -> Order:
        steps = list(order)
        for at in range(chance.randrange(2), len(steps) - 1, 2):
            steps[at], steps[at + 1] = steps[at + 1], steps[at]
        return tuple(steps)

    return replace(layout, orders=(shuffle(layout.orders[0]), shuffle(layout.orders[1])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", metavar="BOARD:KIND")
    parser.add_argument("--shards", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--results", type=Path, default="results/records")
    options = parser.parse_args()
    board, _, kind = options.count.partition(":")
    question, chance = make_question(board, kind=kind or "open"), random.Random(options.seed)
    jobs = read_jobs(job_folders(options.results, [question.key]))
    if not jobs or not isinstance(plan := plans.rebuild(jobs[0].recipe), FrontierPlan):
        parser.error(f"{options.results} has no frontier shards of {question}")
    stored = jobs[0].records
    other = build_plan(plan.terms, lambda term, _: shuffled(plan.programs[term].layout, chance))
    other.warm_up()
    values = dict.fromkeys(chance.sample(sorted(stored), min(options.shards, len(stored))), 0)
    work = 0
    for done in run_shards(
        other.count, list(values), shared_bytes=other.shared_bytes, split=other.split, cost=other.cost
    ):
        values[next(shard for shard in values if done.shard[: len(shard)] == shard)] += done.value.tours
        work += done.value.work
    wrong = [shard_name(shard) for shard, value in values.items() if (value,) != stored[shard].values]
    share = sum(values.values()) / (sum(record.values[0] for record in stored.values()) or 1)
    before = sum(stored[shard].work for shard in values)
    print(f"{question}: {len(values)} shards, {share:.1%} of the stored total")
    print(f"{work:.3g} transitions, against {before:.3g} in the stored orders")
    print(f"DIFFERENT: {' '.join(wrong)}" if wrong else "all as stored")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
