"""Sweeping states: each target block is the sum of its links' source blocks, with their ranks mapped.

A block is built in one of three ways: mapped from its only source, summed in an array, or sorted. A level
grows from a cursor towards a limit, upward or downward (see `blocks`).

A count has at most 46 bits and a cell receives fewer than 2**18 of them, so 64-bit sums cannot wrap.
"""

from typing import Any, NamedTuple

from tour_engine.frontier.kernels.blocks import beside, block, map_block, pack, sort, unpack
from tour_engine.frontier.kernels.lanes import LANES, prefetch
from tour_engine.frontier.kernels.pairings import (
    ARRAY_PAIRS,
    JOIN,
    Scratch,
    Tables,
    copies,
    decode,
    dropped,
    pairs_after,
)
from tour_engine.frontier.kernels.words import (
    DOUBLE,
    LAST,
    Array,
    doubling,
    operation_of,
    signed,
    source_of,
    unsigned,
)
from tour_engine.jit import bare_kernel, helper

LINK, TARGET, SEEN, SHIFT, WORK = range(5)
"""A level's progress: the next link and target, the union of its counts' bits, its shift, the transitions."""
_AHEAD, _LINES = 3, 8


class Arithmetic(NamedTuple):
    """Counts are kept in 1..modulus if there is one; otherwise divided by 2**shift, rounding up."""

    count_bits: int
    modulus: int
    shift: int = 0


class _Step(NamedTuple):
    """What every block of one level is built from. `source` has the bounds of the level before."""

    words: Array
    source: Array
    links: Array
    arithmetic: Arithmetic
    tables: Tables
    scratch: Scratch


class _Built(NamedTuple):
    """A new block's size (-1 if it did not fit), the next link, the transitions, its counts' bits."""

    size: int
    next_link: int
    work: int
    seen: Any


@helper
def _reduced(count: Any, arithmetic: Arithmetic) -> Any:
    one = unsigned(1)
    if arithmetic.modulus:
        return (count - one) % unsigned(arithmetic.modulus) + one
    return ((count - one) >> unsigned(arithmetic.shift)) + one


@helper
def _source_block(step: _Step, at: int) -> tuple[int, int]:
    """A link's source block. Blocks are short and read in many streams, so later ones are prefetched."""
    words, source, links = step.words, step.source, step.links
    if at + 2 * _AHEAD < len(links):
        prefetch(source, source_of(links[unsigned(at + 2 * _AHEAD)]))
        low, high = block(source, source_of(links[unsigned(at + _AHEAD)]))
        for line in range(_LINES):
            prefetch(words, min(low + line * LANES, high))
    return block(source, source_of(links[unsigned(at)]))


@helper
def _add(scratch: Scratch, size: int, cell: Any, count: int) -> int:
    """Add to a cell, and list it if it is new: it is always written down, but only then kept."""
    before = scratch.sums[cell]
    scratch.sums[cell] = before + unsigned(count)
    scratch.touched[unsigned(size)] = cell
    return size + int(before == 0)


@helper
def _scatter(states: Array, code: int, bits: int, tables: Tables, scratch: Scratch, size: int) -> int:
    """Add one source block into the sums. `size` cells are in use before, and the result after."""
    start, staging = tables.start[unsigned(code)], scratch.staging
    if copies(code):
        for at in range(len(states)):
            rank, count = unpack(states[unsigned(at)], bits)
            size = _add(scratch, size, unsigned(rank), count)
        return size
    if start >= 0:
        spare = unsigned(dropped(code))
        scratch.sums[spare] = 1  # never new, so never listed
        for at in range(len(states)):
            rank, count = unpack(states[unsigned(at)], bits)
            size = _add(scratch, size, tables.entries[unsigned(start + rank)], count)
        scratch.sums[spare] = 0
        return size
    for first in range(0, len(states), len(staging)):
        for at in range(
            map_block(states[first : first + len(staging)], code, bits, tables, scratch, staging)
        ):
            rank, count = unpack(staging[unsigned(at)], bits)
            size = _add(scratch, size, unsigned(rank), count)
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


@helper
def _merges_nothing(link: int, arithmetic: Arithmetic) -> bool:
    """Whether this first link is also the last, keeps different ranks apart, and leaves counts alone."""
    return (link & (LAST | DOUBLE) == LAST) & (decode(link)[0] != JOIN) & (arithmetic.shift == 0)


@helper
def _mapped_block(step: _Step, at: int, cursor: int, limit: int) -> _Built:
    low, high = _source_block(step, at)
    states, bits = step.words[low:high], step.arithmetic.count_bits
    if len(states) >= abs(limit - cursor):
        return _Built(-1, at, 0, unsigned(0))
    out = step.words[beside(cursor, limit, len(states)) :]
    map_block(states, operation_of(step.links[unsigned(at)]), bits, step.tables, step.scratch, out)
    return _Built(len(states), at + 1, len(states), unsigned(0))


@helper
def _summed_block(step: _Step, at: int, cursor: int, limit: int) -> _Built:
    size = work = link = 0
    bits = step.arithmetic.count_bits
    while not link & LAST:
        low, high = _source_block(step, at)
        link, states = step.links[unsigned(at)], step.words[low:high]
        for _ in range(1 + doubling(link)):
            size = _scatter(states, operation_of(link), bits, step.tables, step.scratch, size)
        at, work = at + 1, work + len(states)
    if size >= abs(limit - cursor):
        return _Built(-1, at, 0, unsigned(0))
    start = beside(cursor, limit, size)
    seen = _emit(step.words[start : start + size], step.arithmetic, step.scratch)
    return _Built(size, at, work, seen)


@bare_kernel
def _sorted_block(step: _Step, at: int, cursor: int, limit: int) -> _Built:
    """For too many pairs for an array. Sorting needs room for all the mapped states twice."""
    bits, first, work, mapped, link = step.arithmetic.count_bits, at, 0, 0, 0
    while not link & LAST:
        link = step.links[at]
        low, high = block(step.source, source_of(link))
        at, work, mapped = at + 1, work + high - low, mapped + (high - low << doubling(link))
    if 2 * mapped >= abs(limit - cursor):
        return _Built(-1, at, 0, unsigned(0))
    room, size = step.words[beside(cursor, limit, 2 * mapped) :], 0
    for link in step.links[first:at]:
        low, high = block(step.source, source_of(link))
        for _ in range(1 + doubling(link)):
            size += map_block(
                step.words[low:high], operation_of(link), bits, step.tables, step.scratch, room[size:]
            )
    sort(room[:size], room[size:], bits, step.scratch.touched)
    size, seen = _merge_sorted(room[:size], step.arithmetic)
    out = step.words[beside(cursor, limit, size) :]
    for k in range(size):
        out[k] = room[k]
    return _Built(size, at, work, seen)


@helper
def _restart_if_overflowed(progress: Array, count_bits: int) -> None:
    """If a count has outgrown its bits, go back to the level's start, with a larger shift."""
    excess = signed(unsigned(progress[SEEN]) >> unsigned(count_bits))
    if excess:
        progress[LINK] = progress[TARGET] = progress[SEEN] = 0
        progress[SHIFT] += count_bits // 3  # room to grow, so that few levels are made twice
        while excess:
            progress[SHIFT] += 1
            excess >>= 1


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

    The next call goes on from `progress`. After False, `scratch` is of no further use.
    """
    arithmetic = Arithmetic(arithmetic.count_bits, arithmetic.modulus, progress[SHIFT])
    step = _Step(words, source, links, arithmetic, tables, scratch)
    at, index, work, seen = progress[LINK], progress[TARGET], 0, unsigned(progress[SEEN])
    cursor, direction = target[index], 1 if limit > target[0] else -1
    while at < len(links) and work < budget:
        link = links[unsigned(at)]
        if pairs_after(link) > ARRAY_PAIRS:
            built = _sorted_block(step, at, cursor, limit)
        elif _merges_nothing(link, arithmetic):
            built = _mapped_block(step, at, cursor, limit)
        else:
            built = _summed_block(step, at, cursor, limit)
        if built.size < 0:
            return False
        at, work, seen = built.next_link, work + built.work, seen | built.seen
        index, cursor = index + 1, cursor + direction * built.size
        target[unsigned(index)] = cursor
    progress[LINK], progress[TARGET], progress[SEEN] = at, index, signed(seen)
    progress[WORK] += work
    _restart_if_overflowed(progress, arithmetic.count_bits)
    return True
