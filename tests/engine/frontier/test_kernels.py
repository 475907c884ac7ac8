"""Each fast path of the frontier engine against a plain version of it."""

from functools import cache
from itertools import combinations, product
from math import prod
from random import Random

import numpy as np
import pytest

from forced import space_of
from tour_engine.errors import Inconsistent
from tour_engine.frontier.blocks import sort
from tour_engine.frontier.join import _DENSE_FROM, _MERGED_FROM, _SORTED_FROM, Meeting
from tour_engine.frontier.joining import join
from tour_engine.frontier.pairings import FUSE, INSERT, SLIDE, compute, count_bits_for, operation
from tour_engine.frontier.rank_tables import TABLE_PAIRS, signatures, tables_for
from tour_engine.frontier.ranks import VECTOR_PAIRS, map_ranks, new_ranking, reciprocal
from tour_engine.frontier.residues import combine, moduli_for
from tour_engine.frontier.schedule import Schedule
from tour_engine.frontier.sweeper import Sweeper
from tour_engine.frontier.workspace import Workspace
from tour_engine.plans import Limits, ShardTooLarge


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
    elif kind == SLIDE and k:
        labels.insert(j, labels.pop(i))
    elif kind == FUSE:
        b, a = labels.pop(j), labels.pop(i)
        if a == b:
            return -1
        labels[labels.index(b)] = a
    return rank_of(labels)


def operations(k):
    return [
        *((INSERT, k, i, j) for i, j in combinations(range(2 * k + 2), 2)),
        *((SLIDE, k, i, j) for i, j in product(range(max(1, 2 * k)), repeat=2)),
        *((FUSE, k, i, j) for i, j in combinations(range(2 * k), 2)),
    ]


@pytest.mark.parametrize("k", [*range(10), 14])
def test_every_operation_by_table_and_by_computing(k):
    random, mates = Random(k), np.zeros(32, np.int64)
    entries, start = tables_for(TABLE_PAIRS, Limits())
    for each in operations(k):
        code, (kind, _, i, j) = operation(*each), each
        for_the_join = (kind, k, i) == (FUSE, TABLE_PAIRS + 1, 0)
        assert (start[code] >= 0) == (for_the_join or (k <= TABLE_PAIRS and (kind != SLIDE or i != j)))
        for rank in random.sample(range(pairings(k)), min(pairings(k), 15 if k < 8 else 2)):
            expected = operate(*each, rank)
            assert compute(code, rank, mates) == expected
            if start[code] >= 0:
                assert entries[start[code] + rank] == (pairings(k - 1) if expected < 0 else expected)


@pytest.mark.parametrize("k", range(7, 12))
def test_vectors_agree_with_one_at_a_time(k):
    random, bits, ranking = Random(k), count_bits_for(k), new_ranking()
    for each in operations(k):
        code, last = operation(*each), pairings(k) - 1
        ranks = [0, last, last - 1, *random.sample(range(last), random.choice([0, 30, 61]))]
        map_ranks(np.array([rank << bits | 1 for rank in ranks], np.uint64), code, bits, ranking)
        assert ranking.ranks[: len(ranks)].tolist() == [compute(code, rank, ranking.mates) for rank in ranks]


def test_the_vectors_division_by_multiplication_is_exact():
    """The error of n * inverse / 2**shift must stay under 1 / radix, and the inverse within 32 bits."""
    for pair in range(1, VECTOR_PAIRS):
        inverse, shift = reciprocal.py_func(pair)
        assert 0 < (inverse * (2 * pair + 1) - (1 << shift)) * pairings(VECTOR_PAIRS) < 1 << shift
        assert inverse < 1 << 32


@pytest.mark.parametrize(("size", "bits"), [(0, 46), (47, 46), (48, 46), (3000, 39), (3000, 25)])
def test_sorting_by_rank(size, bits):
    words = np.random.RandomState(size).randint(0, 2**64, size, dtype=np.uint64)
    before = sorted(words.tolist())
    sort(words, np.empty_like(words), bits, np.empty(1024, np.uint32))
    assert (words >> bits).tolist() == [word >> bits for word in before]
    assert sorted(words.tolist()) == before


def one_cycle(a, b):
    label = list(a)
    for pair in set(b):
        keep, drop = (label[end] for end, each in enumerate(b) if each == pair)
        label = [keep if each == drop else each for each in label]
    return len(set(label)) == 1


def joined(k, bits, halves, weight):
    """The join of two halves, each a list of blocks that give a count for some ranks of k pairs."""
    space, size = space_of(1 << 27), len(halves[0])
    arrays = [
        [
            space.joined([np.array([rank << bits | n for rank, n in block.items()], np.uint64)])
            for block in half
        ]
        for half in halves
    ]
    blocks = [np.array([(0, len(a)) for a in half]) + [[space.address(a)] for a in half] for half in arrays]
    patterns = np.full(size, int("01" * 2 * k, 2))
    schedule = Schedule([], patterns, np.full(size, weight, np.uint8), (), None)
    return join(Sweeper(space, k), Meeting(space.words, *blocks, patterns, bits, bits), schedule)


def pair_by_pair(k, halves):
    return sum(
        m * n
        for first, second in zip(*halves, strict=True)
        for (a, m), (b, n) in product(first.items(), second.items())
        if one_cycle(unrank(a, k), unrank(b, k))
    )


@pytest.mark.parametrize(
    ("k", "blocks", "size"),
    [
        (1, 2, 1),
        (2, 3, 3),
        (3, 11, 9),
        (4, 9, 20),
        (4, 9, 25),
        (5, 2, 5),
        (5, 9, 30),
        (5, 2, 95),
        (6, 2, 70),
        (7, 1, 150),
        (9, 2, 25),
    ],
)
def test_the_join_against_testing_every_pair(k, blocks, size):
    random, bits = Random(k), min(46, count_bits_for(k))
    # Ranks from a narrow range share their first digits, so that a slice has several.
    halves = [
        [{r: random.randrange(1, 1 << bits) for r in random.sample(ranks, size)} for _ in range(blocks)]
        for ranks in (range(pairings(k)), range(min(pairings(k), 20000)))
    ]
    assert joined(k, bits, halves, weight=3) == 3 * pair_by_pair(k, halves)


def closing(k, first, second):
    """`one_cycle` for each of the first ranks with each of the second, by walking from end 0."""
    ours, theirs = (
        np.array([[len(p) - 1 - p[::-1].index(x) + p.index(x) - at for at, x in enumerate(p)] for p in half])
        for half in ([unrank(rank, k) for rank in ranks] for ranks in (first, second))
    )
    end = np.zeros((len(first), len(second)), int)
    away = end == 0
    for _ in range(k - 1):
        end = theirs[np.arange(len(second)), np.take_along_axis(ours, end, axis=1)]
        away &= end != 0
    return away


@pytest.mark.parametrize("k", range(1, 8))
def test_signatures_say_which_pairings_make_one_cycle(k):
    first, second = (Random(seed).sample(range(pairings(k)), min(pairings(k), 945)) for seed in (1, 2))
    ours, theirs = signatures(k)[:, -pairings(k) :]
    odd = np.bitwise_count(np.bitwise_and.outer(ours[first], theirs[second])) % 2
    assert (odd == closing(k, first, second)).all()
    assert odd[0].tolist() == [one_cycle(unrank(first[0], k), unrank(rank, k)) for rank in second]


@pytest.mark.parametrize(("k", "blocks", "size"), [(5, 9, 100), (6, 9, 400), (7, 2, 1500), (8, 2, 1600)])
def test_the_join_of_blocks_so_large_that_it_takes_dense_vectors(k, blocks, size):
    """The second half has a crowded slice, and states in the others that are too few for vectors."""
    assert size**2 >= _DENSE_FROM[min(k, 7)]
    random, halves, cycles = Random(k), ([], []), 0
    for _ in range(blocks):
        crowded = random.sample(range(min(pairings(k), 2 * pairings(6))), size)
        ranks = random.sample(range(pairings(k)), size), {*crowded, *random.sample(range(pairings(k)), 30)}
        first, second = ({rank: random.randrange(1, 1 << 20) for rank in each} for each in ranks)
        halves[0].append(first)
        halves[1].append(second)
        cycles += int(list(first.values()) @ closing(k, first, second).astype(int) @ list(second.values()))
    assert joined(k, 30, halves, weight=1) == cycles


@pytest.mark.parametrize(("k", "count_bits"), [(8, 3), (8, 30), (9, 30)])
def test_the_join_adds_up_the_pairings_that_a_contraction_makes_equal(k, count_bits):
    """Pairings that differ only where FUSE 0 1 acts become one; in 3 bits their sum does not fit."""
    random = Random(k)
    first = {}
    while len(first) < _MERGED_FROM:
        rest = unrank(random.randrange(pairings(k - 1)), k - 1)
        for end in range(len(rest)):
            labels = ["new", rest[end], *rest[:end], "new", *rest[end + 1 :]]
            first[rank_of(labels)] = random.randrange(1, 1 << count_bits)
    second = dict.fromkeys(random.sample(range(pairings(k - 1)), 6), 1)
    assert joined(k, count_bits, [[first], [second]], weight=1) == pair_by_pair(k, [[first], [second]]) > 0


@pytest.mark.parametrize("count_bits", [3, 30])
def test_the_join_sorts_a_long_list_of_many_pairs_to_add_it_up(count_bits):
    """Whole, the first block is long enough to be sorted. Its parts are not."""
    random, size = np.random.RandomState(count_bits), 3 * pairings(9) // (2 * _SORTED_FROM)
    ranks = np.unique(random.randint(0, pairings(10), size)).tolist()
    first = list(zip(ranks, random.randint(1, 1 << count_bits, len(ranks)).tolist(), strict=True))
    second = dict.fromkeys(random.randint(0, pairings(10), 3).tolist(), 1)
    parts = [dict(first[start::2]) for start in (0, 1)]
    in_parts = joined(10, count_bits, [parts, [second] * 2], weight=1)
    assert joined(10, count_bits, [[dict(first)], [second]], weight=1) == in_parts > 0


@pytest.mark.parametrize("k", [7, 8, 10])
def test_the_join_keeps_within_whatever_spare_room_there_is(monkeypatch, k):
    random, page, outcomes = Random(k), Workspace.page, set()
    halves = [[dict.fromkeys(random.sample(range(pairings(k)), size), 1)] for size in (1500, 1500)]
    expected = joined(k, 30, halves, weight=1)
    for room in range(1500, 7000, 500):
        pages = []

        def cramped(space, least, wanted, room=room, pages=pages):
            if (least, wanted) != (1500, 1501 * (k - 6)):
                return page(space, least, wanted)
            pages.append(page(space, 9000, 9000))
            pages[0].fill(7)
            return pages[0][:room]

        monkeypatch.setattr(Workspace, "page", cramped)
        try:
            outcomes.add(joined(k, 30, halves, weight=1))
        except ShardTooLarge:
            outcomes.add(None)
        assert (pages[0][room:] == 7).all()
    assert outcomes == {None, expected}


@pytest.mark.parametrize("bits", [11, 25, 46])
def test_residues_give_back_any_number_within_the_bound(bits):
    number = 3**500
    moduli = moduli_for(number, bits, seed=bits)
    assert max(moduli) < 1 << bits
    assert combine([number % modulus for modulus in moduli], moduli, number) == number
    with pytest.raises(Inconsistent):
        combine([number % modulus for modulus in moduli], moduli, number - 1)
