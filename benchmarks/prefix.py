"""The prefix engine's speed, whole command with a warm cache, and its gain from a second worker.

python benchmarks/prefix.py [--repeat N]
"""

import argparse
import json
import sys
import tempfile

from measure import Measurement, knight_tours, verdict


def count(board: str, kind: str, jobs: int) -> Measurement:
    with tempfile.TemporaryDirectory() as results:
        options = ["--kind", kind, "--engine", "prefix", "--jobs", jobs, "--results", results, "--json"]
        run = knight_tours("count", board, *options)
    if json.loads(run.stdout)["status"] != "match":
        sys.exit(f"{kind} {board} failed: {run.stdout}{run.stderr}")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=3, help="runs of each command; the median is shown")
    repeat = parser.parse_args().repeat
    count("5x5", "open", 1)
    seconds = {}
    for board, kind, jobs, target in [("6x8", "closed", 2, 5), ("6x7", "open", 2, 10), ("6x7", "open", 1, 0)]:
        runs = sorted((count(board, kind, jobs) for _ in range(repeat)), key=lambda run: run.wall_seconds)
        run = runs[len(runs) // 2]
        seconds[board, jobs] = run.wall_seconds
        print(f"{kind} {board}, --jobs {jobs}: {verdict(run, target) if target else run}")
    print(f"two workers are {seconds['6x7', 1] / seconds['6x7', 2]:.2f} times as fast as one (target 1.7)")


if __name__ == "__main__":
    main()
