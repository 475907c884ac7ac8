"""Whole commands of this checkout and of any commit, by turns, on two workers. Their counts must be equal.

python benchmarks/against.py 8a443c8
python benchmarks/against.py 8a443c8 9x10:closed 9x9:open      these take about an hour

The targets are those that this version had against 8a443c8. The status is 1 if two counts differ.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from commits import THIS, Environment, installed
from measure import Measurement, measure


class Case(NamedTuple):
    target: float | None = None
    """How many times as fast this checkout should be."""
    repeats: int = 1


CASES = {
    "6x6:closed": Case(1.5, repeats=7),
    "8x8:closed": Case(1.5, repeats=7),
    "8x10:closed": Case(1.5, repeats=3),
    "8x8:open": Case(1.5, repeats=3),
    "9x10:closed": Case(2.0),
    "9x9:open": Case(2.0),
}


def once(env: Environment, count: str, options: argparse.Namespace) -> Measurement:
    board, _, kind = count.partition(":")
    with tempfile.TemporaryDirectory() as scratch:
        cold = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME") if options.cold else (), scratch)
        results = options.keep if options.keep and env is THIS else Path(scratch, "results")
        words = [
            "count",
            board,
            "--kind",
            kind,
            "--jobs",
            2,
            "--memory",
            options.memory,
            "--json",
            "--recount",
        ]
        result = measure([sys.executable, "-m", "knight_tours", *words, "--results", results], env=env | cold)
    if result.status:
        sys.exit(f"{count} in {env['PYTHONPATH']} ended with status {result.status}:\n{result.stderr}")
    return result


def median(runs: tuple[Measurement, ...]) -> Measurement:
    wall = statistics.median_low(run.wall_seconds for run in runs)
    return next(run for run in runs if run.wall_seconds == wall)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("counts", nargs="*", metavar="BOARD:KIND")
    parser.add_argument("--memory", default="18GiB")
    parser.add_argument("--cold", action="store_true", help="with nothing compiled")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for this checkout's results")
    options = parser.parse_args()
    sides, equal = (installed(options.commit), THIS), True
    for env in sides * (not options.cold):
        once(env, "7x8:closed", options)  # compiles
    for count in options.counts or [name for name, case in CASES.items() if case.repeats > 1]:
        target, repeats = Case() if options.cold else CASES.get(count, Case())
        turns = [[once(env, count, options) for env in sides] for _ in range(repeats)]
        before, now = map(median, zip(*turns, strict=True))
        ratio = before.wall_seconds / now.wall_seconds
        verdict = f"; target {target}: {'met' if ratio >= target else 'MISSED'}" if target else ""
        if len({json.loads(run.stdout)["tours"] for turn in turns for run in turn}) > 1:
            verdict, equal = "; THE COUNTS DIFFER", False
        print(f"{count}: {before}; now {now}: {ratio:.2f} times{verdict}", flush=True)
    return int(not equal)


if __name__ == "__main__":
    sys.exit(main())
