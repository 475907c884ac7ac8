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
from knight_tours.running.checking import differences
from knight_tours.running.job import Job
from knight_tours.running.settings import Settings
from knight_tours.store.shards import job_folders, read_jobs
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
    shards = chance.sample(sorted(stored), min(options.shards, len(stored)))
    job = Job(other, jobs[0].recipe, Settings())
    faults = list(differences(job, jobs[0], shards))
    whole = sum(record.values[0] for record in stored.values())
    share = sum(stored[shard].values[0] for shard in shards) / (whole or 1)
    work, before = sum(new.work for new in job.done.values()), sum(stored[shard].work for shard in shards)
    print(f"{question}: {len(shards)} shards, {share:.1%} of the stored total")
    print(f"{work:.3g} transitions, against {before:.3g} in the stored orders")
    print("\n".join(faults) or "all as stored")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
