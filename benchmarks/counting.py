"""Whole `count` commands against their targets for time and memory, on two workers with a warm cache.

python benchmarks/counting.py                 all but the long ones
python benchmarks/counting.py strips --long   one group, with its long count
"""

import argparse
import json
import sys
import tempfile
from typing import NamedTuple

from measure import GIB, Measurement, knight_tours, verdict


class Target(NamedTuple):
    words: str
    seconds: float
    memory: int | None = None

    @property
    def long(self) -> bool:
        return self.seconds > 60


SPEED_UP = Target("6x7 --kind open --engine prefix", 10)
LEAST_SPEED_UP = 1.7
COLD = Target("5x5 --kind open", 30)
GROUPS = {
    "prefix": [Target("6x8 --kind closed --engine prefix", 5), SPEED_UP],
    "frontier": [
        Target("5x5 --kind open", 1.5),
        Target("7x8 --kind closed", 2),
        Target("7x7 --kind open", 3),
        Target("8x8 --kind closed", 4, 2 * GIB),
        Target("8x8 --kind closed --memory 1GiB", 10, GIB),
        Target("8x8 --kind open", 180, 12 * GIB),
    ],
    "strips": [
        Target("3x1..2000 --kind closed", 10),
        Target("6x1..20 --kind closed", 4),
        Target("6x1..50 --kind closed", 15),
        Target("7x1..42 --kind closed", 600, 12 * GIB),
    ],
    "lengths": [Target("7x7 --kind closed --length any", 60), Target("6x6 --kind open --length any", 10)],
    "cold": [COLD],
}


def count(
    words: str, *, jobs: int = 2, env: dict[str, str] | None = None, command: str = "count"
) -> Measurement:
    """One count or census into an empty folder. The command itself fails on a mismatch."""
    with tempfile.TemporaryDirectory() as results:
        return knight_tours(command, *words.split(), "--jobs", jobs, "--results", results, "--json", env=env)


def median(words: str, repeats: int, jobs: int = 2) -> Measurement:
    runs = sorted((count(words, jobs=jobs) for _ in range(repeats)), key=lambda run: run.wall_seconds)
    return runs[len(runs) // 2]


def warm_up() -> None:
    for words in ("6x6 --engine prefix", "6x7 --engine frontier", "3x1..60", "5x20", "5x5 --length any"):
        count(words)


def report(target: Target, result: Measurement, note: str = "") -> bool:
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    matched = sum(row["status"] == "match" for row in rows)
    text = verdict(result, target.seconds, target.memory)
    print(f"{target.words + note:36} {text} ({matched} of {len(rows)} compared and equal)", flush=True)
    return not text.endswith("MISSED")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--long", action="store_true", help="also the counts that take minutes, once each")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"unknown group {min(unknown)}")
    warm_up()
    met = []
    for group in options.groups or GROUPS:
        if group == "cold":
            with tempfile.TemporaryDirectory() as cache:
                met.append(
                    report(
                        COLD,
                        count(COLD.words, env={"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}),
                        ", cold cache",
                    )
                )
            continue
        for target in GROUPS[group]:
            if options.long or not target.long:
                result = median(target.words, 1 if target.long else options.repeats)
                met.append(report(target, result))
                if target is SPEED_UP:
                    alone = median(target.words, options.repeats, jobs=1)
                    ratio = alone.wall_seconds / result.wall_seconds
                    met.append(ratio >= LEAST_SPEED_UP)
                    word = "met" if met[-1] else "MISSED"
                    print(f"  one worker: {alone}; two are {ratio:.2f} times as fast; target 1.7: {word}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
