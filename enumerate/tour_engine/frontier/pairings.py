"""Pairings of loose ends, their ranks, and what a connection does to them.

2k loose ends, numbered in slot order, pair up in (2k-1)!! ways. A pairing's rank is a mixed-radix number:
its first digit is the partner of end 0, less one, and the rest is the rank of the other pairs. For k = 2,
01|23 is 0, 02|13 is 1 and 03|12 is 2. An operation on k pairs is one of:

INSERT i j   a new pair whose ends land at i < j
SLIDE i j    the end at i goes to j; SLIDE 0 0 copies
FUSE i j     the ends i < j vanish and their partners pair up; a pairing in which they were partners is
             dropped, for it would close a cycle too early
"""

from math import prod
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.words import SLOTS
from tour_engine.native.bits import Array, popcount, signed, trailing_zeros, unsigned
from tour_engine.native.jit import bare_kernel, helper

INSERT, SLIDE, FUSE = range(3)
PAIRINGS = np.array([prod(range(1, 2 * k, 2)) for k in range(SLOTS // 2 + 1)], dtype=np.int64)

ARRAY_PAIRS = 8
"""Blocks of up to this many pairs are summed in an array with a cell for each rank."""


class Ranking(NamedTuple):
    """The small arrays in which `ranks.map_ranks` works."""

    mates: Array
    rows: Array
    numbers: Array
    ranks: Array


class Tools(NamedTuple):
    """What one worker needs beside the blocks. `cells` are all zero between blocks.

    `tables[table_starts[operation] + rank]` is the new rank, or `dropped(operation)`; a start of -1 is none.
    """

    tables: Array
    table_starts: Array
    cells: Array
    touched: Array
    staging: Array
    ranking: Ranking


def count_bits_for(pairs: int) -> int:
    """The bits of a state that the rank of this many pairs leaves. A shift by all 64 would be undefined."""
    return min(62, 64 - int(PAIRINGS[pairs] - 1).bit_length())


def operation(kind: int, pairs: int, i: int, j: int) -> int:
    return kind << 15 | pairs << 10 | i << 5 | j


def fields(code: int) -> tuple[int, int, int, int]:
    return code >> 15 & 3, code >> 10 & 31, code >> 5 & 31, code & 31


encode = helper(operation)
decode = helper(fields)


@helper
def pairs_after(code: int) -> int:
    kind, pairs, _, _ = decode(code)
    return pairs + (kind == INSERT) - (kind == FUSE)


@helper
def copies(code: int) -> bool:
    kind, _, i, j = decode(code)
    return (kind == SLIDE) & (i == j)


@helper
def dropped(code: int) -> int:
    """A table's entry for a dropped pairing: one past the last rank, so that a spare cell can absorb it."""
    return int(PAIRINGS[unsigned(pairs_after(code))])


@helper
def new_place(kind: int, i: int, j: int, end: int) -> int:
    if kind == INSERT:
        end += end >= i
        return end + (end >= j)
    if kind == FUSE:
        return end - (end > i) - (end > j)
    if end == i:
        return j
    end -= end > i
    return end + (end >= j)


@helper
def _pair_up(mates: Array, a: int, b: int) -> None:
    mates[unsigned(a)] = b
    mates[unsigned(b)] = a


@helper
def take_pair(rank: int, left: int, free: int) -> tuple[int, int, int, int]:
    """A rank's first pair among the ends in the mask `free`; then the rank and mask of the `left` others."""
    digit = signed(unsigned(rank) // unsigned(PAIRINGS[left]))
    first, free = trailing_zeros(free), free & free - 1
    later = free
    for _ in range(digit):
        later &= later - 1
    second = trailing_zeros(later)
    return first, second, rank - digit * PAIRINGS[left], free ^ 1 << second


@helper
def rank_of(mates: Array, pairs: int) -> int:
    free, rank = (1 << 2 * pairs) - 1, 0
    for left in range(pairs, 1, -1):
        partner = 1 << signed(mates[unsigned(trailing_zeros(free))])
        free &= free - 1
        rank = rank * (2 * left - 1) + popcount(free & (partner - 1))
        free ^= partner
    return rank


@bare_kernel
def compute(code: int, rank: int, mates: Array) -> int:
    """The rank after an operation, or -1 for a dropped pairing, worked out end by end."""
    kind, pairs, i, j = decode(code)
    free = (1 << 2 * pairs) - 1
    orphan = -1
    for left in range(pairs - 1, -1, -1):
        a, b, rank, free = take_pair(rank, left, free)
        if kind == FUSE and (a in (i, j) or b in (i, j)):
            if a == i and b == j:
                return -1
            a = b if a in (i, j) else a
            if orphan < 0:
                orphan = a
                continue
            b = orphan
        _pair_up(mates, new_place(kind, i, j, a), new_place(kind, i, j, b))
    if kind == INSERT:
        _pair_up(mates, i, j)
    return rank_of(mates, pairs_after(code))


@helper
def apply(code: int, rank: int, tools: Tools) -> int:
    """`compute`, from a table where there is one."""
    start = tools.table_starts[unsigned(code)]
    if start < 0:
        return rank if copies(code) else compute(code, rank, tools.ranking.mates)
    entry = signed(tools.tables[unsigned(start + rank)])
    return -1 if entry == dropped(code) else entry


@helper
def closes(first: int, second: int, pairs: int, tools: Tools) -> bool:
    """Whether two pairings make one cycle. Without pairs, one half has closed a cycle by itself."""
    for level in range(pairs, 1, -1):
        digit = signed(unsigned(second) // unsigned(PAIRINGS[level - 1]))
        second -= digit * PAIRINGS[level - 1]
        first = apply(encode(FUSE, level, 0, digit + 1), first, tools)
        if first < 0:
            return False
    return True
