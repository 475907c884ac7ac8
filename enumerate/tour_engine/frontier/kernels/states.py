"""Sweeping states: each target block is the sum of its links' source blocks, with their ranks mapped.

A count has at most 46 bits and a cell receives fewer than 2**18 of them, so 64-bit sums cannot wrap.
"""

from typing import Any, NamedTuple

from tour_engine.frontier.kernels.blocks import block, map_block, pack, sort, unpack
from tour_engine.frontier.kernels.lanes import LANES, prefetch
from tour_engine.frontier.kernels.pairings import (
    ARRAY_PAIRS,
    DROPPED,
    JOIN,
    Scratch,
    Tables,
    decode,
    pairs_after,
)
from tour_engine.frontier.kernels.words import DOUBLE, LAST, OPERATIONS, Array, signed, unsigned
from tour_engine.jit import bare_kernel, helper

LINK, TARGET, SEEN, SHIFT, WORK = range(5)
"""A level's progress: the next link and target, the union of its counts' bits, its shift, the transitions."""
_AHEAD, _LINES = 3, 8


class Arithmetic(NamedTuple):
    """Counts are kept in 1..modulus if there is one; otherwise divided by 2**shift, rounding up."""

    count_bits: int
    modulus: int
    shift: int = 0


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
def _source_of(words: Array, source: Array, links: Array, at: int) -> tuple[int, int]:
    """A link's source block. Blocks are short and read in many streams, so later ones are prefetched."""
    if at + 2 * _AHEAD < len(links):
        prefetch(source, links[unsigned(at + 2 * _AHEAD)] >> 32)
        low, high = block(source, links[unsigned(at + _AHEAD)] >> 32)
        for line in range(_LINES):
            prefetch(words, min(low + line * LANES, high))
    return block(source, links[unsigned(at)] >> 32)


@helper
def _add(scratch: Scratch, size: int, cell: Any, count: int) -> int:
    """Add to a cell, and list it if it is new: it is always written down, but only then kept."""
    before = scratch.sums[cell]
    scratch.sums[cell] = before + unsigned(count)
    scratch.touched[unsigned(size)] = cell
    return size + int(before == 0)


@helper
def _scatter(states: Array, link: int, bits: int, tables: Tables, scratch: Scratch, size: int) -> int:
    """Add one source block into the sums. `size` cells are in use before, and the result after."""
    code, twice = link & (OPERATIONS - 1), doubling(link)
    start, staging = tables.start[unsigned(code)], scratch.staging
    if start >= 0:
        scratch.sums[DROPPED] = 1  # never new, so never listed
        for at in range(len(states)):
            rank, count = unpack(states[unsigned(at)], bits)
            size = _add(scratch, size, tables.entries[unsigned(start + rank)], count << twice)
        return size
    for first in range(0, len(states), len(staging)):
        for at in range(
            map_block(states[first : first + len(staging)], code, bits, tables, scratch, staging)
        ):
            rank, count = unpack(staging[unsigned(at)], bits)
            size = _add(scratch, size, unsigned(rank), count << twice)
    return size


@helper
def _emit(out: Array, arithmetic: Arithmetic, scratch: Scratch) -> Any:
    """Move the sums into a block, and return the union of their bits."""
    sums, touched, seen = scratch.sums, scratch.touched, unsigned(0)
    if arithmetic.modulus or arithmetic.shift:
        for k in range(len(out)):
            cell = touched[unsigned(k)]
            sums[cell] = _reduced(sums[cell], arithmetic)
    for k in range(len(out)):
        cell = touched[unsigned(k)]
        count, sums[cell] = sums[cell], 0
        seen |= count
        out[unsigned(k)] = pack(cell, count, arithmetic.count_bits)
    return seen


@helper
def _merge_sorted(states: Array, arithmetic: Arithmetic) -> tuple[int, Any]:
    """Add up the states of equal rank, in place: the size left, and the union of the counts' bits."""
    size, seen, total, bits = 0, unsigned(0), unsigned(0), arithmetic.count_bits
    for at in range(len(states)):
        rank, count = unpack(states[at], bits)
        total += unsigned(count)
        if at + 1 == len(states) or unpack(states[at + 1], bits)[0] != rank:
            total = _reduced(total, arithmetic)
            seen |= total
            states[size] = pack(rank, total, bits)
            size += 1
            total = unsigned(0)
    return size, seen


@bare_kernel
def _sorted_block(
    words: Array,
    source: Array,
    links: Array,
    room: Array,
    arithmetic: Arithmetic,
    tables: Tables,
    scratch: Scratch,
) -> tuple[int, Any]:
    """A block with too many pairs for an array, made by sorting at the start of `room`."""
    bits, size = arithmetic.count_bits, 0
    for link in links:
        low, high = block(source, link >> 32)
        for _ in range(1 + doubling(link)):
            size += map_block(words[low:high], link & (OPERATIONS - 1), bits, tables, scratch, room[size:])
    sort(room[:size], room[size:], bits, scratch.touched)
    return _merge_sorted(room[:size], arithmetic)


@bare_kernel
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
        first, size, room, link = at, 0, 0, links[unsigned(at)]
        in_array = pairs_after(link) <= ARRAY_PAIRS
        # A lone link that maps different ranks to different ranks leaves nothing to add up.
        alone = (link & (LAST | DOUBLE) == LAST) & (decode(link)[0] != JOIN) & (arithmetic.shift == 0)
        while True:
            low, high = _source_of(words, source, links, at)
            link, states = links[unsigned(at)], words[low:high]
            at, work = at + 1, work + len(states)
            if not in_array:
                room += 2 * len(states) << doubling(link)
            elif alone:
                room = size = len(states)
            else:
                room = size = _scatter(states, link, bits, tables, scratch, size)
            if link & LAST:
                break
        if room >= abs(limit - cursor):
            for k in range(0 if alone else size):
                scratch.sums[scratch.touched[k]] = 0
            return False
        out = words[cursor : cursor + room] if upward else words[cursor - room : cursor]
        if not in_array:
            size, more = _sorted_block(words, source, links[first:at], out, arithmetic, tables, scratch)
            seen |= more
            for k in range(0 if upward else size):
                out[room - 1 - k] = out[size - 1 - k]
        elif alone:
            map_block(states, link & (OPERATIONS - 1), bits, tables, scratch, out)
        else:
            seen |= _emit(out, arithmetic, scratch)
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
