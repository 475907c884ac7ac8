"""Symmetric tours and features: the published values, three timings, and Knuth's census of closed 8x8 tours.

python benchmarks/symmetric.py [--only values|timings|census] [--seconds 600] [--jobs N]
"""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path

from measure import knight_tours, verdict

import knight_tours as kt
from knight_tours.published.values import shipped
from published import cost_alone

_QUICK_SECONDS = 0.05
"""Counts guessed at less are made in this process, which saves a start-up for each."""
_TIMINGS = [
    (["8x8", "--symmetry", "half-turn"], 3),
    (["10x10", "--symmetry", "quarter-turn", "--distinct"], 3),
    (["10x10", "--symmetry", "half-turn"], 15),
]
_CLOSED_8X8, _NEVER_STRAIGHT, _EVEN_SLOPES, _CROSSINGS = 13267364410532, 196464725912, 103361177080, (69, 126)
"""From Knuth's census."""


def values(seconds: float, jobs: int, results: Path) -> bool:
    """Cheapest first. A count that differs from its published value ends the script."""
    entries = [(cost_alone(question), question) for question, _ in shipped().entries if question.symmetry]
    late = 0
    for cost, question in sorted(entries, key=lambda entry: entry[0]):
        row = question.row
        if cost < _QUICK_SECONDS:
            options = {name: getattr(row, name) for name in ("piece", "kind", "distinct", "symmetry")}
            kt.count(question.name, results=results, jobs=jobs, **options)
        elif cost > jobs * seconds:
            print(f"  {question}: not tried, as the planner guesses {cost:.0f} s", flush=True)
            late += 1
        else:
            run = knight_tours(
                "count", *row.arguments(), "--results", results, "--jobs", jobs, seconds=seconds
            )
            print(f"  {question}: {run}", flush=True)
            late += bool(run.stopped)
    matched = int((kt.load(results).status == "match").sum())
    print(f"Reproduced {matched} of {len(entries)} values; {late} need over {seconds:g} s.")
    return matched + late == len(entries)


def timings(jobs: int, results: Path) -> None:
    for words, target in _TIMINGS:
        command = ["count", *words, "--kind", "closed", "--results", results, "--recount", "--jobs", jobs]
        knight_tours(*command)
        print(f"closed {' '.join(words)}: {verdict(knight_tours(*command), target)}", flush=True)


def census(jobs: int, n: int = 200_000) -> bool:
    tours = kt.sample("8x8", kind="closed", n=n, seed=1, jobs=jobs)
    began = time.perf_counter()
    frame = kt.features(tours)
    print(f"features of {n} tours: {time.perf_counter() - began:.2f} s; target 5 s")
    agrees = _CROSSINGS[0] <= frame.crossings.min() and frame.crossings.max() <= _CROSSINGS[1]
    print(f"  crossings: {frame.crossings.min()} to {frame.crossings.max()}; the census has {_CROSSINGS}")
    for name, found, tours_in_census in (
        ("no straight-on angle", frame.angle_180 == 0, _NEVER_STRAIGHT),
        ("16 moves of each slope", (frame.filter(like="slope_") == 16).all(axis=1), _EVEN_SLOPES),
    ):
        share = tours_in_census / _CLOSED_8X8
        errors = (found.mean() - share) / math.sqrt(share * (1 - share) / n)
        print(f"  {name}: {found.mean():.4%}; the census has {share:.4%}, {errors:+.1f} standard errors away")
        agrees &= abs(errors) < 3
    return bool(agrees)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["values", "timings", "census"])
    parser.add_argument("--seconds", type=float, default=600, help="the limit for one published value (600)")
    parser.add_argument("--jobs", type=int, default=2)
    options, right = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as folder:
        if options.only in (None, "timings"):
            timings(options.jobs, Path(folder, "timings"))
        if options.only in (None, "census"):
            right &= census(options.jobs)
        if options.only in (None, "values"):
            right &= values(options.seconds, options.jobs, Path(folder, "values"))
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
