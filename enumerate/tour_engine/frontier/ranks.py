"""Operations on 64 pairings at once, which fill the tables, and serve where there are too many pairs for one.

Each pairing has a byte lane. Its rank is taken apart into digits, the digits become the places of each pair's
ends, the operation moves those, and counting gives the new digits. Nothing in that branches on the pairing.
"""

from typing import Any

import numpy as np

from tour_engine.frontier.pairings import (
    FUSE,
    INSERT,
    PAIRINGS,
    SLIDE,
    Ranking,
    compute,
    decode,
    dropped,
    pairs_after,
)
from tour_engine.frontier.words import SLOTS
from tour_engine.native.bits import Array, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.native.vectors import (
    BYTE_LANES,
    NUMBER_LANES,
    add,
    both,
    bytes_of,
    choose,
    either,
    equal,
    less,
    load,
    load_widened,
    multiply,
    numbers_of,
    store,
    subtract,
)

VECTOR_PAIRS = 10
"""Up to here a rank fits in 32 bits."""
_DIGIT, _FIRST, _SECOND, _DROP = (BYTE_LANES * (VECTOR_PAIRS + 1) * row for row in range(4))
"""In `Ranking.rows`: by pair, a row of digits and one for each end; then the mask of dropped pairings."""
_ROWS_BYTES = _DROP + BYTE_LANES


def new_ranking() -> Ranking:
    mates, ranks = np.zeros(SLOTS + 1, np.int64), np.zeros(BYTE_LANES, np.int64)
    return Ranking(mates, np.zeros(_ROWS_BYTES, np.int8), np.zeros(BYTE_LANES, np.uint32), ranks)


@helper
def reciprocal(pair: int) -> tuple[int, int]:
    """A factor and a shift that divide any rank of VECTOR_PAIRS pairs exactly by 2 * pair + 1."""
    shift = 33 if pair < 4 else 35
    return (1 << shift) // (2 * pair + 1) + 1, shift


@helper
def _split(numbers: Array, rows: Array, pair: int) -> None:
    """Take the lowest digit off each number. Pair t, counted from the last, has 2t + 1 possible digits."""
    inverse, shift = reciprocal(pair)
    radix, factor = unsigned(2 * pair + 1), unsigned(np.uint32(inverse))
    for lane in range(BYTE_LANES):
        number = unsigned(numbers[lane])
        rest = number * factor >> unsigned(shift)
        rows[unsigned(_DIGIT + pair * BYTE_LANES + lane)] = number - rest * radix
        numbers[lane] = rest


@helper
def _place_ends(rows: Array, pairs: int) -> None:
    """From the last pair to the first, each goes in at 0 and at its digit + 1, and the others make room."""
    one = bytes_of(1)
    store(rows, _DIGIT, bytes_of(0))
    for pair in range(0, pairs * BYTE_LANES, BYTE_LANES):
        digit = load(rows, _DIGIT + pair)
        for other in range(0, pair, BYTE_LANES):
            for ends in (_FIRST, _SECOND):
                place = load(rows, ends + other)
                store(rows, ends + other, add(add(place, bytes_of(2)), less(place, digit)))
        store(rows, _FIRST + pair, bytes_of(0))
        store(rows, _SECOND + pair, add(digit, one))


@helper
def _fuse(rows: Array, pairs: int, i: Any, j: Any) -> None:
    """End i becomes the partner of j, and the last pair overwrites that of j."""
    partner = bytes_of(0)
    for pair in range(0, pairs * BYTE_LANES, BYTE_LANES):
        a, b = load(rows, _FIRST + pair), load(rows, _SECOND + pair)
        partner = choose(equal(a, j), b, choose(equal(b, j), a, partner))
    store(rows, _DROP, equal(partner, i))
    last_a = last_b = partner
    for pair in range((pairs - 1) * BYTE_LANES, -1, -BYTE_LANES):
        a, b = load(rows, _FIRST + pair), load(rows, _SECOND + pair)
        gone = either(equal(a, j), equal(b, j))
        a, b = choose(equal(a, i), partner, a), choose(equal(b, i), partner, b)
        if pair == (pairs - 1) * BYTE_LANES:
            last_a, last_b = a, b
        store(rows, _FIRST + pair, choose(gone, last_a, a))
        store(rows, _SECOND + pair, choose(gone, last_b, b))


@helper
def _new_places(kind: int, i: Any, j: Any, ends: Any) -> Any:
    one = bytes_of(1)
    if kind == FUSE:
        return add(add(ends, less(i, ends)), less(j, ends))
    places = add(ends, less(i, ends)) if kind == SLIDE else add(add(ends, one), less(ends, i))
    places = add(add(places, one), less(places, j))
    return choose(equal(ends, i), j, places) if kind == SLIDE else places


@helper
def _count_digits(rows: Array, pairs: int) -> None:
    """A pair's digit is the number of later pairs' ends inside it; its place, the number of later pairs."""
    span = pairs * BYTE_LANES
    for pair in range(0, span, BYTE_LANES):
        a, b = load(rows, _FIRST + pair), load(rows, _SECOND + pair)
        later = digit = bytes_of(0)
        for other in range(0, span, BYTE_LANES):
            c, d = load(rows, _FIRST + other), load(rows, _SECOND + other)
            after = less(a, c)
            later = subtract(later, after)
            digit = subtract(digit, both(after, add(less(c, b), less(d, b))))
        for place in range(1, pairs):
            at = _DIGIT + place * BYTE_LANES
            store(rows, at, choose(equal(later, bytes_of(place)), digit, load(rows, at)))


@bare_kernel
def map_ranks(words: Array, code: int, bits: int, ranking: Ranking) -> None:
    """Fill `ranking.ranks` with what `compute` gives for the ranks of at most BYTE_LANES states."""
    kind, pairs, i, j = decode(code)
    rows, numbers, ranks, after = ranking.rows, ranking.numbers, ranking.ranks, pairs_after(code)
    if max(pairs, after) > VECTOR_PAIRS:
        for lane in range(len(words)):
            ranks[lane] = compute(code, signed(words[lane] >> unsigned(bits)), ranking.mates)
        return
    for lane in range(len(words)):
        numbers[lane] = words[lane] >> unsigned(bits)
    for pair in range(1, pairs):
        _split(numbers, rows, pair)
    _place_ends(rows, pairs)

    first, second = bytes_of(i), bytes_of(j)
    store(rows, _DROP, bytes_of(0))
    if kind == FUSE:
        _fuse(rows, pairs, first, second)
    for pair in range(0, min(pairs, after) * BYTE_LANES, BYTE_LANES):
        a = _new_places(kind, first, second, load(rows, _FIRST + pair))
        b = _new_places(kind, first, second, load(rows, _SECOND + pair))
        store(rows, _FIRST + pair, choose(less(a, b), a, b))
        store(rows, _SECOND + pair, choose(less(a, b), b, a))
    if kind == INSERT:
        store(rows, _FIRST + pairs * BYTE_LANES, first)
        store(rows, _SECOND + pairs * BYTE_LANES, second)

    _count_digits(rows, after)
    for lane in range(0, len(words), NUMBER_LANES):
        rank = numbers_of(0)
        for pair in range(after - 1, 0, -1):
            digits = load_widened(rows, _DIGIT + pair * BYTE_LANES + lane)
            rank = add(multiply(rank, numbers_of(2 * pair + 1)), digits)
        store(numbers, lane, either(rank, load_widened(rows, _DROP + lane)))
    for lane in range(len(words)):
        ranks[lane] = np.int32(numbers[lane])


@bare_kernel
def tabulate(codes: Array, starts: Array, ranking: Ranking, tables: Array) -> None:
    """Fill in the tables of these operations."""
    words = ranking.ranks.view(np.uint64)
    for code in codes:
        size = PAIRINGS[decode(code)[1]]
        for first in range(0, size, BYTE_LANES):
            some = words[: min(BYTE_LANES, size - first)]
            for lane in range(len(some)):
                some[lane] = first + lane
            map_ranks(some, code, 0, ranking)
            for lane, rank in enumerate(ranking.ranks[: len(some)]):
                tables[unsigned(starts[code] + first + lane)] = dropped(code) if rank < 0 else rank
