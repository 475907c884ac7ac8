"""Each fast path of the frontier engine against a plain version of it."""

from functools import cache
from itertools import combinations, product
from math import prod
from random import Random

import numpy as np
import pytest

from tour_engine.engine import Limits
from tour_engine.errors import Inconsistent
from tour_engine.frontier.kernels.pairings import DROPPED, INSERT, JOIN, MOVE, compute, operation
from tour_engine.frontier.levels import Level, Sweeper
from tour_engine.frontier.residues import combine, moduli_for
from tour_engine.frontier.tables import tables_for
from tour_engine.frontier.workspace import workspace


def pairings(k):
    return prod(range(1, 2 * k, 2))


@cache
def unrank(rank, k):
    """A pairing as one label for each end."""
    labels, free = [None] * (2 * k), list(range(2 * k))
    for left in range(k - 1, -1, -1):
        digit, rank = divmod(rank, pairings(left))
        labels[free.pop(digit + 1)] = labels[free.pop(0)] = left
    return tuple(labels)


def rank_of(labels):
    labels, rank = list(labels), 0
    while labels:
        digit = labels.index(labels.pop(0))
        rank = rank * len(labels) + digit
        del labels[digit]
    return rank


def operate(kind, k, i, j, rank):
    labels = list(unrank(rank, k))
    if kind == INSERT:
        labels.insert(i, "new")
        labels.insert(j, "new")
    elif kind == MOVE and k:
        labels.insert(j, labels.pop(i))
    elif kind == JOIN:
        b, a = labels.pop(j), labels.pop(i)
        if a == b:
            return -1
        labels[labels.index(b)] = a
    return rank_of(labels)


def operations(k):
    return [
        *((INSERT, k, i, j) for i, j in combinations(range(2 * k + 2), 2)),
        *((MOVE, k, i, j) for i, j in product(range(max(1, 2 * k)), repeat=2)),
        *((JOIN, k, i, j) for i, j in combinations(range(2 * k), 2)),
    ]


@pytest.mark.parametrize("k", [*range(10), 14])
def test_every_operation_by_table_and_by_computing(k):
    random, mates = Random(k), np.zeros(32, np.int64)
    entries, start = tables_for(operation(*each) for each in operations(k))
    for each in operations(k):
        code = operation(*each)
        for rank in random.sample(range(pairings(k)), min(pairings(k), 15 if k < 8 else 2)):
            expected = operate(*each, rank)
            assert compute(code, rank, mates) == expected
            if k <= 7:
                assert entries[start[code] + rank] == (DROPPED if expected < 0 else expected)


def one_cycle(a, b):
    label = list(a)
    for pair in set(b):
        keep, drop = (label[end] for end, each in enumerate(b) if each == pair)
        label = [keep if each == drop else each for each in label]
    return len(set(label)) == 1


@pytest.mark.parametrize(
    ("k", "blocks", "size"),
    [
        (1, 2, 1),
        (2, 3, 3),
        (3, 11, 9),
        (4, 9, 20),
        (5, 2, 5),
        (5, 9, 30),
        (6, 2, 70),
        (7, 1, 150),
        (9, 2, 25),
    ],
)
def test_the_join_against_testing_every_pair(k, blocks, size):
    random = Random(k)
    with workspace(Limits(1 << 26)) as space:
        space.needed[operation(MOVE, k, 0, 0)] = True
        sweeper = Sweeper(space)
        bits = sweeper.count_bits
        # Ranks from a narrow range share their first digits, as they must to reach the dense join at k = 7.
        ranks = (range(pairings(k)), range(min(pairings(k), 20000)))
        halves = [
            [{r: random.randrange(1, 1 << bits) for r in random.sample(each, size)} for _ in range(blocks)]
            for each in ranks
        ]
        levels = []
        for half in halves:
            bounds = space.low + size * np.arange(blocks + 1)
            space.take(blocks * size, dtype=np.uint64)[:] = [
                r << bits | n for block in half for r, n in block.items()
            ]
            levels.append(Level(bounds, 0))
        meeting = sweeper.meeting(
            *levels, np.full(blocks, int("01" * 2 * k, 2)), np.arange(blocks, dtype=np.int32)
        )
        found = sweeper.join(meeting, np.full(blocks, 3, np.uint8))
    assert found == 3 * sum(
        m * n
        for first, second in zip(*halves, strict=True)
        for (a, m), (b, n) in product(first.items(), second.items())
        if one_cycle(unrank(a, k), unrank(b, k))
    )


@pytest.mark.parametrize("bits", [11, 25, 46])
def test_residues_give_back_any_number_within_the_bound(bits):
    number = 3**500
    moduli = moduli_for(number, bits, seed=bits)
    assert max(moduli) < 1 << bits
    assert combine([number % modulus for modulus in moduli], moduli, number) == number
    with pytest.raises(Inconsistent):
        combine([number % modulus for modulus in moduli], moduli, number - 1)
