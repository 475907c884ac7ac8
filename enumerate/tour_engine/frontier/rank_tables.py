"""The tables that give a pairing's rank after an operation. A process makes them when first needed."""

import threading
from functools import cache
from itertools import combinations, product

import numpy as np

from tour_engine.frontier.pairings import FUSE, INSERT, PAIRINGS, SLIDE, fields, operation
from tour_engine.frontier.ranks import new_ranking, tabulate
from tour_engine.frontier.words import OPERATIONS
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import Limits

TABLE_PAIRS = 6
"""Operations on up to this many pairs are looked up. All those on 7 would take 230 MB, and be no faster."""
_CHORES = 32

_made: dict[int, tuple[Array, Array]] = {}
_making = threading.Lock()


@cache
def _operations(most_pairs: int) -> tuple[list[int], list[int]]:
    """Those on up to so many pairs, and where the table of each starts. One more start is their end."""
    codes = []
    for k in range(most_pairs + 1):
        codes += [operation(INSERT, k, i, j) for i, j in combinations(range(2 * k + 2), 2)]
        codes += [operation(SLIDE, k, i, j) for i, j in product(range(2 * k), repeat=2) if i != j]
        codes += [operation(FUSE, k, i, j) for i, j in combinations(range(2 * k), 2)]
    if most_pairs == TABLE_PAIRS:  # The join takes every state of one pair more through all of these.
        codes += [operation(FUSE, most_pairs + 1, 0, j) for j in range(1, 2 * most_pairs + 2)]
    return codes, [0, *PAIRINGS[[fields(code)[1] for code in codes]].cumsum().tolist()]


def table_bytes() -> int:
    return 4 * _operations(TABLE_PAIRS)[1][-1]


def tables_for(most_pairs: int, limits: Limits) -> tuple[Array, Array]:
    """The `tables` and `table_starts` of `pairings.Tools`."""
    with _making:
        if most_pairs not in _made:
            codes, firsts = _operations(most_pairs)
            tables, starts = np.empty(firsts[-1], np.uint32), np.full(OPERATIONS, -1, np.int64)
            starts[codes] = firsts[:-1]
            chores = np.array_split(np.array(codes), _CHORES if most_pairs == TABLE_PAIRS else 1)
            list(limits.map(lambda some: tabulate(some, starts, new_ranking(), tables), chores))
            _made[most_pairs] = tables, starts
        return _made[most_pairs]


@cache
def fusing_sources(most_pairs: int) -> tuple[Array, Array]:
    """The tables of FUSE 0 j read backward, as `join.Dense` wants them."""
    (tables, starts), runs = tables_for(most_pairs, Limits()), [np.zeros(0, np.int64)]
    firsts = np.zeros(most_pairs + 1, np.int64)
    for k in range(3, most_pairs + 1):
        firsts[k] = sum(map(len, runs))
        for j in range(1, 2 * k):
            table = tables[starts[operation(FUSE, k, 0, j)] :][: PAIRINGS[k]].astype(np.uint16)
            runs.append(table.argsort(kind="stable")[: PAIRINGS[k] - PAIRINGS[k - 1]] * LANES)
    return np.concatenate(runs).astype(np.int32), firsts


@cache
def signatures(most_pairs: int) -> Array:
    """Two rows with a word for each pairing of 0 pairs, of 1 pair, and so on. A word has room for 7 pairs.

    Two pairings make one cycle exactly if one's word in the first row and the other's in the second share an
    odd number of bits. Each bit says whether the pairing outlives one sequence of FUSE 0 1 and FUSE 0 2, and
    the second row has the bits in reverse. This is the factorisation of Cygan, Kratsch and Nederlof (2013).
    """
    by_pairs, starts = [np.ones((2, 1), np.uint64)] * 2, np.zeros(OPERATIONS, np.int64)
    for k in range(2, most_pairs + 1):
        codes, ranks = [operation(FUSE, k, 0, j) for j in (1, 2)], np.empty((2, PAIRINGS[k]), np.uint32)
        starts[codes] = 0, PAIRINGS[k]
        tabulate(np.array(codes), starts, new_ranking(), ranks.ravel())
        fewer, shifts = np.pad(by_pairs[-1], ((0, 0), (0, 1))), np.array([[0], [1 << k - 2]], np.uint64)
        by_pairs.append(fewer[:, ranks[0]] << shifts | fewer[:, ranks[1]] << shifts[::-1])
    return np.ascontiguousarray(np.concatenate(by_pairs, axis=1))
