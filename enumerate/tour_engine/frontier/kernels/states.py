"""Sweeping states: each target block is the sum of its links' source blocks, ranks mapped by table.

A level is a run of `words` and an array of bounds; block i lies between bounds i and i + 1. Levels grow
upward and downward in turn, from the two ends of the free memory, so either bound may be the lower.

A count has at most 46 bits and a cell receives fewer than 2**18 of them, so 64-bit sums cannot wrap.
"""

from typing import Any, NamedTuple

from tour_engine.frontier.kernels.lanes import LANES, prefetch
from tour_engine.frontier.kernels.pairings import (
    ARRAY_PAIRS,
    DROPPED,
    JOIN,
    TABLE_PAIRS,
    Scratch,
    Tables,
    apply,
    decode,
    pairs_after,
)
from tour_engine.frontier.kernels.words import DOUBLE, LAST, OPERATIONS, Array, signed, unsigned
from tour_engine.jit import helper, kernel

LINK, TARGET, SEEN, SHIFT, WORK = range(5)
"""A level's progress: the next link and target, the union of its counts' bits, its shift, the transitions."""

_AHEAD, _LINES = 3, 8


class Arithmetic(NamedTuple):
    """Counts are kept in 1..modulus if there is one; otherwise divided by 2**shift, rounding up."""

    count_bits: int
    modulus: int
    shift: int = 0


@helper
def block(bounds: Array, index: int) -> tuple[int, int]:
    a, b = bounds[unsigned(index)], bounds[unsigned(index + 1)]
    return min(a, b), max(a, b)


@helper
def unpack(word: Any, count_bits: int) -> tuple[int, int]:
    return signed(word >> unsigned(count_bits)), signed(word & unsigned((1 << count_bits) - 1))


@helper
def pack(rank: Any, count: Any, count_bits: int) -> Any:
    return unsigned(rank) << unsigned(count_bits) | unsigned(count)


@helper
def doubling(link: int) -> int:
    return int(link & DOUBLE != 0)


@helper
def _reduced(count: Any, arithmetic: Arithmetic) -> Any:
    one = unsigned(1)
    if arithmetic.modulus:
        return (count - one) % unsigned(arithmetic.modulus) + one
    return ((count - one) >> unsigned(arithmetic.shift)) + one


@helper
def sort(words: Array, low: int, high: int) -> None:
    """Shell's sort, which needs no memory."""
    gap = 1
    while 3 * gap + 1 < high - low:
        gap = 3 * gap + 1
    while gap:
        for i in range(low + gap, high):
            word, j = words[i], i
            while j - gap >= low and words[j - gap] > word:
                words[j] = words[j - gap]
                j -= gap
            words[j] = word
        gap //= 3


@helper
def _look_ahead(words: Array, source: Array, links: Array, at: int) -> None:
    """Blocks are short and read in many streams at once, which the processor does not foresee."""
    if at + 2 * _AHEAD < len(links):
        prefetch(source, links[unsigned(at + 2 * _AHEAD)] >> 32)
        low, high = block(source, links[unsigned(at + _AHEAD)] >> 32)
        for line in range(_LINES):
            prefetch(words, min(low + line * LANES, high))


@helper
def _scatter(
    words: Array, low: int, high: int, link: int, bits: int, tables: Tables, scratch: Scratch, size: int
) -> int:
    """Add one source block into the sums. `size` cells are in use before, and the result after."""
    sums, touched = scratch.sums, scratch.touched
    code, twice = link & (OPERATIONS - 1), doubling(link)
    start = tables.start[unsigned(code)]
    if start >= 0:
        sums[DROPPED] = 1  # never new, so never listed
        for at in range(low, high):
            rank, count = unpack(words[unsigned(at)], bits)
            cell = tables.entries[unsigned(start + rank)]
            before = sums[cell]
            sums[cell] = before + unsigned(count << twice)
            touched[unsigned(size)] = cell
            size += before == 0
        return size
    for at in range(low, high):
        rank, count = unpack(words[unsigned(at)], bits)
        rank = apply(code, rank, tables, scratch)
        if rank >= 0:
            touched[size] = rank
            size += sums[rank] == 0
            sums[rank] += unsigned(count << twice)
    return size


@helper
def _emit(words: Array, to: int, size: int, arithmetic: Arithmetic, scratch: Scratch) -> Any:
    """Move the sums into a block, and return the union of their bits."""
    sums, touched, seen = scratch.sums, scratch.touched, unsigned(0)
    if arithmetic.modulus or arithmetic.shift:
        for k in range(size):
            cell = touched[unsigned(k)]
            sums[cell] = _reduced(sums[cell], arithmetic)
    for k in range(size):
        cell = touched[unsigned(k)]
        count, sums[cell] = sums[cell], 0
        seen |= count
        words[unsigned(to + k)] = pack(cell, count, arithmetic.count_bits)
    return seen


@helper
def _relabel(words: Array, low: int, high: int, link: int, bits: int, tables: Tables, to: int) -> None:
    """Write a block whose only link maps different ranks to different ranks: nothing needs adding up."""
    _, _, i, j = decode(link)
    if i == j:
        for k in range(high - low):
            words[unsigned(to + k)] = words[unsigned(low + k)]
        return
    start = tables.start[unsigned(link & (OPERATIONS - 1))]
    for k in range(high - low):
        rank, count = unpack(words[unsigned(low + k)], bits)
        words[unsigned(to + k)] = pack(tables.entries[unsigned(start + rank)], count, bits)


@helper
def _only_relabels(link: int) -> bool:
    kind, pairs, i, j = decode(link)
    return (link & (LAST | DOUBLE) == LAST) & (kind != JOIN) & ((pairs <= TABLE_PAIRS) | (i == j))


@kernel
def _sorted_block(
    words: Array,
    source: Array,
    links: Array,
    at: int,
    arithmetic: Arithmetic,
    tables: Tables,
    scratch: Scratch,
) -> tuple[int, Any]:
    """A block with too many pairs for an array, built at `at` by sorting: its size, and its counts' bits."""
    bits, end = arithmetic.count_bits, at
    for link in links:
        low, high = block(source, link >> 32)
        for index in range(low, high):
            rank, count = unpack(words[index], bits)
            rank = apply(link & (OPERATIONS - 1), rank, tables, scratch)
            for _ in range(1 + doubling(link) if rank >= 0 else 0):
                words[end] = pack(rank, count, bits)
                end += 1
    sort(words, at, end)
    size, seen, total = 0, unsigned(0), unsigned(0)
    for index in range(at, end):
        rank, count = unpack(words[index], bits)
        total += unsigned(count)
        if index + 1 == end or unpack(words[index + 1], bits)[0] != rank:
            total = _reduced(total, arithmetic)
            seen |= total
            words[at + size] = pack(rank, total, bits)
            size += 1
            total = unsigned(0)
    return size, seen


@kernel
def sweep(
    words: Array,
    source: Array,
    links: Array,
    target: Array,
    limit: int,
    arithmetic: Arithmetic,
    tables: Tables,
    scratch: Scratch,
    progress: Array,
    budget: int,
) -> bool:
    """Build target blocks from `target[0]` towards `limit`, for about `budget` transitions; False if full.

    If a count has outgrown its bits, the progress goes back to the start, with a larger shift.
    """
    arithmetic = Arithmetic(arithmetic.count_bits, arithmetic.modulus, progress[SHIFT])
    at, index, work, seen = progress[LINK], progress[TARGET], 0, unsigned(progress[SEEN])
    cursor, upward, bits = target[index], limit > target[0], arithmetic.count_bits
    while at < len(links) and work < budget:
        if _only_relabels(links[unsigned(at)]) & (arithmetic.shift == 0):
            _look_ahead(words, source, links, at)
            low, high = block(source, links[unsigned(at)] >> 32)
            if high - low >= abs(limit - cursor):
                return False
            _relabel(
                words, low, high, links[unsigned(at)], bits, tables, cursor if upward else cursor + low - high
            )
            cursor += high - low if upward else low - high
            at, index, work = at + 1, index + 1, work + high - low
            target[unsigned(index)] = cursor
            continue
        first, size, link, before = at, 0, 0, work
        in_array = pairs_after(links[unsigned(at)]) <= ARRAY_PAIRS
        while not link & LAST:
            link = links[unsigned(at)]
            _look_ahead(words, source, links, at)
            at += 1
            low, high = block(source, link >> 32)
            work += high - low
            if in_array:
                size = _scatter(words, low, high, link, bits, tables, scratch, size)
        room = size if in_array else 2 * (work - before)
        if room >= abs(limit - cursor):
            for k in range(size):
                scratch.sums[scratch.touched[k]] = 0
            return False
        low = cursor if upward else cursor - room
        if in_array:
            seen |= _emit(words, low, size, arithmetic, scratch)
        else:
            size, more = _sorted_block(words, source, links[first:at], low, arithmetic, tables, scratch)
            seen |= more
            for k in range(0 if upward else size):
                words[cursor - 1 - k] = words[low + size - 1 - k]
        cursor += size if upward else -size
        index += 1
        target[unsigned(index)] = cursor
    progress[LINK], progress[TARGET], progress[SEEN] = at, index, signed(seen)
    progress[WORK] += work
    excess = signed(seen >> unsigned(bits))
    if excess:
        progress[LINK] = progress[TARGET] = progress[SEEN] = 0
        progress[SHIFT] += bits // 3  # room to grow, so that few levels are made twice
        while excess:
            progress[SHIFT] += 1
            excess >>= 1
    return True
