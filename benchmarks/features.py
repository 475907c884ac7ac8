"""Censuses and searches for the best tour against their targets, on two workers with a warm cache.

The census itself fails if its rows differ from a published value. pipelines/census.toml has the long ones.
"""

import json
import shlex
import sys

from measure import Measurement, knight_tours, verdict

from counting import count, median

TIMES_THE_COUNT, SLOPE_SECONDS = 10, 180
UNCROSSED = "--length any --where 'crossings == 0' --most length"
SEARCHES = {
    "8x8 --kind closed --fewest crossings --seconds 60": lambda found: found["crossings"] <= 72,
    "8x8 --kind closed --most crossings --seconds 60": lambda found: found["crossings"] >= 120,
    f"7x7 {UNCROSSED} --seconds 60": lambda found: found["optimal"] and found["length"] == 25,
    f"8x8 {UNCROSSED} --seconds 300": lambda found: found["length"] == 36,
}


def census(words: str) -> Measurement:
    return count(f"{words} --kind closed", command="census")


def main() -> int:
    for words in ("6x6 --by crossings,turns", "6x6 --by slope_27 --engine frontier"):
        census(words)
    plain = median("6x8 --kind closed --engine prefix", 3)
    lines = [f"count 6x8 by the prefix engine: {plain}"]
    for words, seconds in (
        ("6x8 --by crossings,turns", TIMES_THE_COUNT * plain.wall_seconds),
        ("8x8 --by slope_27", SLOPE_SECONDS),
    ):
        lines.append(f"census {words}: {verdict(census(words), seconds)}")
    print(*lines, sep="\n", flush=True)
    for words, is_good in SEARCHES.items():
        result = knight_tours("find", *shlex.split(words), "--json")
        found = json.loads(result.stdout)
        values = {name: found[name] for name in ("crossings", "length", "optimal") if name in found}
        lines.append(f"find {words}: {values} in {result}: {'met' if is_good(found) else 'MISSED'}")
        print(lines[-1], flush=True)
    return any(line.endswith("MISSED") for line in lines)


if __name__ == "__main__":
    sys.exit(main())
