"""Is `knight-tours estimate` accurate, and is its error honest?

  python benchmarks/estimator.py accuracy [--share X]    the timed targets, or a share of their time, scaled
  python benchmarks/estimator.py coverage [--runs N]     how often two standard errors cover an exact count
  python benchmarks/estimator.py reach                   the error on large boards, in the usual time

`coverage` gives each run so little time that the populations are tiny, which is when errors are least honest.
An honest error covers about 95% of the runs, and the bias should be within twice its own error.
"""

import argparse
import json
import math
import statistics
import sys
from typing import Any

from measure import KNIGHT_TOURS, measure

import knight_tours as kt
from knight_tours.formats.questions import make_question
from tour_engine.estimating import make_estimate_plan
from tour_engine.estimating.summary import Summary
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits

TARGETS = [("12x12", 60, 0.03), ("16x16", 300, 0.15)]
"""Closed tours: the board, the seconds on two cores, and the relative error to reach."""
HOLES = "#......#/......../...#..../......../......../...#..../........"
COUNTED: list[tuple[str, dict[str, Any]]] = [
    ("8x8", {"kind": "closed"}),
    ("7x7", {"kind": "open"}),
    (HOLES, {"kind": "closed"}),
    (HOLES, {"kind": "open"}),
    ("5x6", {"kind": "closed", "wrap": "both"}),
    ("5x7", {"kind": "open", "wrap": "columns"}),
    ("6x6", {"kind": "unclosable"}),
    ("4x16", {"kind": "open"}),
]
LARGE: list[tuple[str, dict[str, Any]]] = [
    *((board, {"kind": "closed"}) for board in ("12x12", "16x16", "20x20", "30x30", "50x50", "6x6x6")),
    ("20x20", {"kind": "open"}),
    ("16x16", {"kind": "closed", "wrap": "both"}),
]


def without_deadline(problem: Problem, seconds: float, seed: int) -> Summary:
    """What one worker gives if it keeps up with the plan, so the figures do not depend on the machine."""
    plan = make_estimate_plan(problem, seconds=seconds, workers=1, memory=1 << 28, seed=seed)
    return plan.finish({shard: plan.run(shard, Limits()).values for shard in plan.shards()})


def reach() -> None:
    for board, options in LARGE:
        question = make_question(board, **options)
        tours, error, _, doubt = without_deadline(question.problem, 10, 0)
        print(f"{question}: {tours:.3e} ± {(error or 0) / tours:.1%}, {doubt or 'trusted'}", flush=True)


def accuracy(share: float, jobs: int) -> None:
    for board, seconds, target in TARGETS:
        words = [board, "--kind", "closed", "--seconds", f"{share * seconds:g}", "--jobs", str(jobs)]
        run = measure([KNIGHT_TOURS, "estimate", *words, "--json"])
        if run.status:
            sys.exit(run.stderr)
        found = json.loads(run.stdout)
        error, used = found["relative_error"], found["cpu_seconds"]
        print(
            f"{' '.join(words)}: {found['estimated_tours']:.4e} ± {error:.2%}, "
            f"{found['replicates']} replicates in {used:.1f} processor seconds, "
            f"{found['doubt'] or 'trusted'}; {run}\n"
            f"  scaled to {seconds} s on two cores: {error * math.sqrt(used / (2 * seconds)):.2%}; "
            f"the target is {target:.0%}",
            flush=True,
        )


def coverage(runs: int) -> None:
    for board, options in COUNTED:
        exact, problem = kt.count(board, **options), make_question(board, **options).problem
        least = make_estimate_plan(problem, seconds=1e-9, workers=1, memory=1 << 30, seed=0)
        found = [without_deadline(problem, 64 * least.cost((0,)), seed) for seed in range(runs)]
        covered = sum(abs(each.tours - exact) <= 2 * (each.error or 0) for each in found)
        misses = [float(each.tours / exact) - 1 for each in found]
        spread = statistics.stdev(misses)
        print(
            f"{make_question(board, **options)}: {covered / runs:.1%} covered, "
            f"{sum(each.doubt is not None for each in found)} not trusted, spread {spread:.1%}, "
            f"bias {statistics.mean(misses):+.2%} ± {spread / math.sqrt(runs):.2%}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["accuracy", "coverage", "reach"])
    parser.add_argument("--share", type=float, default=1.0, help="of the targets' time (1)")
    parser.add_argument("--runs", type=int, default=200, help="for each question (200)")
    parser.add_argument("--jobs", type=int, default=2, help="workers, for the targets (2)")
    options = parser.parse_args()
    if options.check == "accuracy":
        accuracy(options.share, options.jobs)
    elif options.check == "coverage":
        coverage(options.runs)
    else:
        reach()


if __name__ == "__main__":
    main()
