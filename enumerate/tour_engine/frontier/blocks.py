"""Blocks of states: where they lie, mapping their ranks, and sorting them.

A level's `blocks` have a row for each pattern: the addresses at which its block starts and stops.
"""

from typing import Any

from tour_engine.frontier.pairings import Tools, copies, dropped
from tour_engine.frontier.ranks import map_ranks
from tour_engine.frontier.words import pack, unpack
from tour_engine.native.bits import Array, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper, view
from tour_engine.native.vectors import BYTE_LANES

_RADIX_BITS = 9
TALLIES = 1 << _RADIX_BITS
_RADIX_FROM = 48

Span = tuple[int, int, int, int, int]
"""What a kernel is to make: the blocks from a first to a last, from an address up to a limit, and a budget.

It stops early once it has done the budget's work, or when a block might pass the limit.
"""
Made = tuple[int, int, int, int, int]
"""How far it came: the next block and address, the room that it lacked or 0, its work, its counts' bits."""


@view
def block(words: Array, blocks: Array, index: Any) -> Array:
    return words[unsigned(blocks[index, 0]) : unsigned(blocks[index, 1])]


@helper
def map_block(source: Array, code: int, bits: int, new_bits: int, tools: Tools, out: Array) -> int:
    """Write the states that an operation keeps, with their new ranks, and return how many they are."""
    start, size = tools.table_starts[unsigned(code)], 0
    if copies(code):
        for at in range(len(source)):
            rank, count = unpack(source[unsigned(at)], bits)
            out[unsigned(at)] = pack(rank, count, new_bits)
        return len(source)
    if start >= 0:
        spare = dropped(code)
        for at in range(len(source)):
            rank, count = unpack(source[unsigned(at)], bits)
            entry = tools.tables[unsigned(start + rank)]
            out[unsigned(size)] = pack(entry, count, new_bits)
            size += signed(entry) != spare
        return size
    for first in range(0, len(source), BYTE_LANES):
        some = source[first : first + BYTE_LANES]
        map_ranks(some, code, bits, tools.ranking)
        for lane in range(len(some)):
            rank = tools.ranking.ranks[unsigned(lane)]
            out[unsigned(size)] = pack(rank, unpack(some[unsigned(lane)], bits)[1], new_bits)
            size += rank >= 0
    return size


@bare_kernel
def sort(words: Array, spare: Array, bits: int, tallies: Array) -> None:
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
    for shift in range(bits, 64, _RADIX_BITS):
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
