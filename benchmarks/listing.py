"""Listing and sampling, whole command with a warm cache, with a proof that the tours written are right.

python benchmarks/listing.py [--only list|sample]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import GIB, knight_tours, verdict
from numpy.typing import NDArray


def read_squares(path: Path, side: int) -> NDArray[np.int8]:
    """A row for each step and a column for each tour. Nothing of the project is used to read or check."""
    frame = pd.read_parquet(path)
    numbers = {f"{chr(97 + col)}{row + 1}": row * side + col for row in range(side) for col in range(side)}
    columns = [frame[step].cat for step in frame]
    return np.array([np.int8([numbers[name] for name in step.categories])[step.codes] for step in columns])


def check(path: Path, side: int, count: int, *, closed: bool) -> None:
    """Exit unless the file has `count` knight's tours, all different."""
    steps = read_squares(path, side)
    if steps.shape != (side * side, count):
        sys.exit(f"{steps.shape[1]} tours of {len(steps)} steps")
    visited = np.zeros(count, np.uint64)
    for step, squares in enumerate(steps):
        visited |= np.uint64(1) << squares.astype(np.uint64)
        before = steps[step - 1]
        leap = (squares // side - before // side) * (squares % side - before % side)
        if (step or closed) and (abs(leap) != 2).any():
            sys.exit(f"step {step + 1} of some tour is no knight's move")
    if (visited != np.uint64(2 ** len(steps) - 1)).any():
        sys.exit("some tour misses a square")
    tours = np.ascontiguousarray(steps.T).view(f"S{len(steps)}").ravel()
    tours.sort()
    if (tours[1:] == tours[:-1]).any():
        sys.exit("some tour is there twice")
    print(f"  {count} tours, all valid and all different, in {path.stat().st_size / 2**20:.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["list", "sample"])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        listed, sampled = Path(folder, "all.parquet"), Path(folder, "sample.parquet")
        # Both run before either check: a child's peak memory starts from this process's.
        if only != "sample":
            knight_tours("list", "5x5")
            run = knight_tours("list", "6x6", "--jobs", 2, "--out", listed)
            print(f"list open 6x6: {verdict(run, 15, GIB)}")
        if only != "list":
            knight_tours("sample", "5x5")
            options = ["--kind", "closed", "-n", 1000, "--seed", 1, "--jobs", 2, "--out", sampled]
            run = knight_tours("sample", "8x8", *options)
            print(f"sample 1000 closed 8x8: {verdict(run, 60)}")
        if only != "sample":
            check(listed, 6, 6637920, closed=False)
        if only != "list":
            check(sampled, 8, 1000, closed=True)


if __name__ == "__main__":
    main()
