"""Operations on too many pairs for a table, for 64 pairings at once.

Each pairing has a byte lane. Its rank is taken apart into digits, the digits become the places of each pair's
ends, the operation moves those, and counting gives the new digits. Nothing in that branches on the pairing.
"""

from typing import Any

import numpy as np

from tour_engine.frontier.kernels.lanes import (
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
from tour_engine.frontier.kernels.pairings import INSERT, JOIN, MOVE, Scratch, compute, decode, pairs_after
from tour_engine.frontier.kernels.words import Array, signed, unsigned
from tour_engine.jit import bare_kernel, helper

BATCH_PAIRS = 10
"""Up to here a rank fits in 32 bits."""
_DIGIT, _FIRST, _SECOND, _DROP = (BYTE_LANES * (BATCH_PAIRS + 1) * row for row in range(4))
"""In `Scratch.lines`: by pair, a line of digits and one for each end; then the mask of dropped pairings."""
LINES_BYTES = _DROP + BYTE_LANES


@helper
def reciprocal(pair: int) -> tuple[int, int]:
    """A factor and a shift that divide any rank of BATCH_PAIRS pairs exactly by 2 * pair + 1."""
    shift = 33 if pair < 4 else 35
    return (1 << shift) // (2 * pair + 1) + 1, shift


@helper
def _split(numbers: Array, lines: Array, pair: int) -> None:
    """Take the lowest digit off each number. Pair t, counted from the last, has 2t + 1 possible digits."""
    inverse, shift = reciprocal(pair)
    radix, factor = unsigned(2 * pair + 1), unsigned(np.uint32(inverse))
    for lane in range(BYTE_LANES):
        number = unsigned(numbers[lane])
        rest = number * factor >> unsigned(shift)
        lines[unsigned(_DIGIT + pair * BYTE_LANES + lane)] = number - rest * radix
        numbers[lane] = rest


@helper
def _place_ends(lines: Array, pairs: int) -> None:
    """From the last pair to the first, each goes in at 0 and at its digit + 1, and the others make room."""
    one = bytes_of(1)
    store(lines, _DIGIT, bytes_of(0))
    for pair in range(0, pairs * BYTE_LANES, BYTE_LANES):
        digit = load(lines, _DIGIT + pair)
        for other in range(0, pair, BYTE_LANES):
            for row in (_FIRST, _SECOND):
                place = load(lines, row + other)
                store(lines, row + other, add(add(place, bytes_of(2)), less(place, digit)))
        store(lines, _FIRST + pair, bytes_of(0))
        store(lines, _SECOND + pair, add(digit, one))


@helper
def _join(lines: Array, pairs: int, i: Any, j: Any) -> None:
    """End i becomes the partner of j, and the last pair overwrites that of j."""
    partner = bytes_of(0)
    for pair in range(0, pairs * BYTE_LANES, BYTE_LANES):
        a, b = load(lines, _FIRST + pair), load(lines, _SECOND + pair)
        partner = choose(equal(a, j), b, choose(equal(b, j), a, partner))
    store(lines, _DROP, equal(partner, i))
    last_a = last_b = partner
    for pair in range((pairs - 1) * BYTE_LANES, -1, -BYTE_LANES):
        a, b = load(lines, _FIRST + pair), load(lines, _SECOND + pair)
        gone = either(equal(a, j), equal(b, j))
        a, b = choose(equal(a, i), partner, a), choose(equal(b, i), partner, b)
        if pair == (pairs - 1) * BYTE_LANES:
            last_a, last_b = a, b
        store(lines, _FIRST + pair, choose(gone, last_a, a))
        store(lines, _SECOND + pair, choose(gone, last_b, b))


@helper
def _new_places(kind: int, i: Any, j: Any, ends: Any) -> Any:
    one = bytes_of(1)
    if kind == JOIN:
        return add(add(ends, less(i, ends)), less(j, ends))
    places = add(ends, less(i, ends)) if kind == MOVE else add(add(ends, one), less(ends, i))
    places = add(add(places, one), less(places, j))
    return choose(equal(ends, i), j, places) if kind == MOVE else places


@helper
def _count_digits(lines: Array, pairs: int) -> None:
    """A pair's digit is the number of later pairs' ends inside it; its place, the number of later pairs."""
    span = pairs * BYTE_LANES
    for pair in range(0, span, BYTE_LANES):
        a, b = load(lines, _FIRST + pair), load(lines, _SECOND + pair)
        later = digit = bytes_of(0)
        for other in range(0, span, BYTE_LANES):
            c, d = load(lines, _FIRST + other), load(lines, _SECOND + other)
            after = less(a, c)
            later = subtract(later, after)
            digit = subtract(digit, both(after, add(less(c, b), less(d, b))))
        for place in range(1, pairs):
            at = _DIGIT + place * BYTE_LANES
            store(lines, at, choose(equal(later, bytes_of(place)), digit, load(lines, at)))


@bare_kernel
def map_ranks(words: Array, code: int, count_bits: int, scratch: Scratch) -> None:
    """Fill `scratch.ranks` with what `compute` gives for the ranks of at most BYTE_LANES states."""
    kind, pairs, i, j = decode(code)
    lines, numbers, ranks, after = scratch.lines, scratch.numbers, scratch.ranks, pairs_after(code)
    if max(pairs, after) > BATCH_PAIRS:
        for lane in range(len(words)):
            ranks[lane] = compute(code, signed(words[lane] >> unsigned(count_bits)), scratch.mates)
        return
    for lane in range(len(words)):
        numbers[lane] = words[lane] >> unsigned(count_bits)
    for pair in range(1, pairs):
        _split(numbers, lines, pair)
    _place_ends(lines, pairs)

    first, second = bytes_of(i), bytes_of(j)
    store(lines, _DROP, bytes_of(0))
    if kind == JOIN:
        _join(lines, pairs, first, second)
    for pair in range(0, min(pairs, after) * BYTE_LANES, BYTE_LANES):
        a = _new_places(kind, first, second, load(lines, _FIRST + pair))
        b = _new_places(kind, first, second, load(lines, _SECOND + pair))
        store(lines, _FIRST + pair, choose(less(a, b), a, b))
        store(lines, _SECOND + pair, choose(less(a, b), b, a))
    if kind == INSERT:
        store(lines, _FIRST + pairs * BYTE_LANES, first)
        store(lines, _SECOND + pairs * BYTE_LANES, second)

    _count_digits(lines, after)
    for lane in range(0, len(words), NUMBER_LANES):
        rank = numbers_of(0)
        for pair in range(after - 1, 0, -1):
            digits = load_widened(lines, _DIGIT + pair * BYTE_LANES + lane)
            rank = add(multiply(rank, numbers_of(2 * pair + 1)), digits)
        store(numbers, lane, either(rank, load_widened(lines, _DROP + lane)))
    for lane in range(len(words)):
        ranks[lane] = np.int32(numbers[lane])
