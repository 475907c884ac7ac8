"""Estimate a knight's count from random walks, with no code of either engine, as a check on new records.

A population of paths grows one move at a time. Each extension survives with a chance that follows a guess at
its completions, and its weight is divided by that chance. So the estimate is unbiased whatever the guess.

python benchmarks/walks.py 8x8:open 9x9:open 10x10:closed --runs 50
"""

import argparse
import math
import re
import statistics

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

_HOPELESS = -40.0
"""The logarithm of the guess for a path that can never be finished."""


def knight_moves(rows: int, cols: int) -> NDArray[np.bool_]:
    row, col = np.divmod(np.arange(rows * cols), cols)
    return np.abs(np.subtract.outer(row, row) * np.subtract.outer(col, col)) == 2


def log_promise(closed: bool) -> NDArray[np.float32]:
    """By a square's free neighbours, its factor in Bethe's estimate of the ways to give all squares two."""
    ways = [math.log((d - 1) * (1 - 2 / d) ** (d / 2 - 1)) for d in range(2, 9)]
    return np.array([_HOPELESS, _HOPELESS if closed else -0.7, *ways], np.float32)


def one_run(rows: int, cols: int, closed: bool, paths: int, seed: int) -> float:
    """Undirected closed tours, or directed open ones."""
    random, moves, promise = np.random.default_rng(seed), knight_moves(rows, cols), log_promise(closed)
    size = len(moves)
    # On a board of odd area a tour starts on the corners' colour, which is that of the even numbers.
    at = np.arange(0, 1 if closed else size, 1 + size % 2)
    free, weight = np.ones((len(at), size), bool), np.ones(len(at))
    free[np.arange(len(at)), at] = False
    # A closed tour's first square stays a neighbour to all, as the last move returns to it.
    degree = moves.sum(axis=0, dtype=np.int8) - (moves[at] & (not closed))
    for _ in range(size - 1):
        path, to = np.nonzero(moves[at] & free)
        if len(path) == 0:
            return 0.0
        guess = (promise[degree] * free).sum(axis=1)[path] - promise[degree[path, to]]
        last_squares = ((degree == 1) & free).sum(axis=1)[path] - (degree[path, to] == 1)
        score = np.log(weight[path]) + guess + _HOPELESS * (last_squares > 1)
        merit = np.exp(score - score.max())
        chance = np.minimum(1.0, paths * merit / merit.sum())
        kept = random.random(len(chance)) < chance
        path, at = path[kept], to[kept]
        weight, free, degree = weight[path] / chance[kept], free[path], degree[path] - moves[at]
        free[np.arange(len(at)), at] = False
    return float(weight[moves[0, at]].sum() / 2 if closed else weight.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("counts", nargs="+", metavar="RxC:KIND")
    parser.add_argument("--runs", type=int, default=50, help="independent populations, at least 2 (50)")
    parser.add_argument("--paths", type=int, default=20_000, help="the size of each (20000)")
    options = parser.parse_args()
    counts = [re.fullmatch(r"([1-9][0-9]*)x([1-9][0-9]*):(closed|open)", text) for text in options.counts]
    if not all(counts) or options.runs < 2 or options.paths < 1:
        parser.error("write a count as 8x8:open, and ask for at least 2 runs of 1 path")
    for rows, cols, kind in (match.groups() for match in counts if match):
        runs = Parallel(n_jobs=-1)(
            delayed(one_run)(int(rows), int(cols), kind == "closed", options.paths, seed)
            for seed in range(options.runs)
        )
        error = statistics.stdev(runs) / math.sqrt(len(runs))
        print(f"{kind} {rows}x{cols}: estimated {statistics.mean(runs):.4e} ± {error:.1e}", flush=True)


if __name__ == "__main__":
    main()
