"""Whole commands of this checkout and of another, side by side, on two workers. Their counts must be equal.

python benchmarks/against.py ../released
python benchmarks/against.py ../released --long      also closed 9x10, which takes up to half an hour
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import GIB, Measurement, measure

ROOT = Path(__file__).resolve().parents[1]


class Case(NamedTuple):
    words: str
    target: float
    """How many times as fast as the first release this checkout should be."""
    repeats: int = 1
    cold: bool = False


CASES = [
    Case(f"run {ROOT / 'pipelines' / 'oeis.toml'}", 1.0, repeats=3),
    Case("count 5..6", 3.5, cold=True),
    Case("count 8x8 --kind closed", 1.5, cold=True),
    Case("count 8x8 --kind closed", 1.5, repeats=3),
    Case("count 8x8 --kind open", 1.8),
]
LONG = Case("count 9x10 --kind closed --memory 16GiB", 2.5)


def once(checkout: Path, case: Case) -> Measurement:
    with tempfile.TemporaryDirectory() as scratch:
        env = {"PYTHONPATH": os.pathsep.join(str(checkout / part) for part in ("enumerate", "pipelines"))}
        env |= dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME") if case.cold else (), scratch)
        words = [*case.words.split(), "--jobs", 2, "--results", Path(scratch, "results"), "--json"]
        result = measure([sys.executable, "-m", "knight_tours", *words], env=env)
    if result.status:
        sys.exit(f"{case.words} in {checkout} ended with status {result.status}:\n{result.stderr}")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("--long", action="store_true")
    options = parser.parse_args()
    checkouts, met = (options.other.resolve(), ROOT), True
    for checkout in checkouts:
        once(checkout, CASES[0])  # compiles
    for case in CASES + [LONG] * options.long:
        theirs, ours = zip(
            *([once(each, case) for each in checkouts] for _ in range(case.repeats)), strict=True
        )
        counts = {
            tuple(json.loads(line)["tours"] for line in run.stdout.splitlines()) for run in theirs + ours
        }
        before, now = (statistics.median(run.wall_seconds for run in runs) for runs in (theirs, ours))
        verdict = (
            "DIFFERENT COUNTS" if len(counts) > 1 else "met" if before / now >= case.target else "MISSED"
        )
        met &= verdict == "met"
        name = case.words.replace(f"{ROOT}{os.sep}", "") + ", nothing compiled" * case.cold
        print(
            f"{name:42} {before:6.1f} s, now {now:6.1f} s, {ours[0].cpu_seconds:.0f} s CPU and "
            f"{ours[0].peak_bytes / GIB:.2f} GiB: {before / now:.2f} times; target {case.target}: {verdict}",
            flush=True,
        )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
