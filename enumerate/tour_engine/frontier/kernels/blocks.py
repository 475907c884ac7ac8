"""Blocks of states: where they lie, mapping their ranks, and sorting them.

A level is a run of `words` and an array of bounds; block i lies between bounds i and i + 1. Levels grow
upward and downward in turn, from the two ends of the free memory, so either bound may be the lower.
"""

from typing import Any

from tour_engine.frontier.kernels.batches import map_ranks
from tour_engine.frontier.kernels.lanes import BYTE_LANES
from tour_engine.frontier.kernels.pairings import Scratch, Tables, copies, dropped
from tour_engine.frontier.kernels.words import Array, signed, unsigned
from tour_engine.jit import bare_kernel, helper

_RADIX_BITS = 9
TALLIES = 1 << _RADIX_BITS
_RADIX_FROM = 48


@helper
def block(bounds: Array, index: int) -> tuple[int, int]:
    a, b = bounds[unsigned(index)], bounds[unsigned(index + 1)]
    return min(a, b), max(a, b)


@helper
def beside(cursor: int, limit: int, size: int) -> int:
    """The first of the `size` words that lie next to the cursor, on the side of the limit."""
    return cursor if limit > cursor else cursor - size


@helper
def unpack(word: Any, count_bits: int) -> tuple[int, int]:
    return signed(word >> unsigned(count_bits)), signed(word & unsigned((1 << count_bits) - 1))


@helper
def pack(rank: Any, count: Any, count_bits: int) -> Any:
    return unsigned(rank) << unsigned(count_bits) | unsigned(count)


@helper
def map_block(source: Array, code: int, bits: int, tables: Tables, scratch: Scratch, out: Array) -> int:
    """Write the states that an operation keeps, with their new ranks, and return how many they are."""
    start, size = tables.start[unsigned(code)], 0
    if copies(code):
        for at in range(len(source)):
            out[unsigned(at)] = source[unsigned(at)]
        return len(source)
    if start >= 0:
        spare = dropped(code)
        for word in source:
            rank, count = unpack(word, bits)
            entry = tables.entries[unsigned(start + rank)]
            out[unsigned(size)] = pack(entry, count, bits)
            size += signed(entry) != spare
        return size
    for first in range(0, len(source), BYTE_LANES):
        batch = source[first : first + BYTE_LANES]
        map_ranks(batch, code, bits, scratch)
        for lane in range(len(batch)):
            rank = scratch.ranks[unsigned(lane)]
            out[unsigned(size)] = pack(rank, unpack(batch[unsigned(lane)], bits)[1], bits)
            size += rank >= 0
    return size


@bare_kernel
def sort(words: Array, spare: Array, count_bits: int, tallies: Array) -> None:
    """Sort by rank: by insertion if short, otherwise by radix, through as many `spare` words."""
    if len(words) < _RADIX_FROM:
        for at in range(1, len(words)):
            word, to = words[at], at
            while to and words[to - 1] > word:
                words[to] = words[to - 1]
                to -= 1
            words[to] = word
        return
    source, target, mask, passes = words, spare[: len(words)], unsigned(TALLIES - 1), 0
    for shift in range(count_bits, 64, _RADIX_BITS):
        tallies[:TALLIES] = 0
        for word in source:
            tallies[word >> unsigned(shift) & mask] += 1
        total = 0
        for digit in range(TALLIES):
            tallies[digit], total = total, total + tallies[digit]
        for word in source:
            bucket = word >> unsigned(shift) & mask
            target[unsigned(tallies[bucket])] = word
            tallies[bucket] += 1
        source, target, passes = target, source, passes + 1
    for at in range(len(words) if passes % 2 else 0):
        words[unsigned(at)] = spare[unsigned(at)]
