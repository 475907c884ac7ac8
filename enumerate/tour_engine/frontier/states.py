"""The kernel of `sweeper`: each target block is the sum of its links' source blocks, with their ranks mapped.

A block is made in one of three ways: mapped from its only source, summed in an array, or sorted.
"""

from typing import Any, NamedTuple

from tour_engine.frontier.blocks import Made, Span, block, map_block, sort
from tour_engine.frontier.pairings import (
    ARRAY_PAIRS,
    FUSE,
    PAIRINGS,
    Tools,
    copies,
    decode,
    dropped,
    pairs_after,
)
from tour_engine.frontier.words import DOUBLE, doubling, operation_of, pack, source_of, unpack
from tour_engine.native.bits import Array, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.native.vectors import LANES, prefetch

_AHEAD, _CACHE_LINES = 3, 8


class Arithmetic(NamedTuple):
    """Counts go from `bits` to `new_bits`. They stay in 1..modulus, or are divided by 2**shift, upward."""

    bits: int
    new_bits: int
    modulus: int
    shift: int


class Sums(NamedTuple):
    """What a level is made from: the blocks of the level before, and a stage's links."""

    words: Array
    source: Array
    links: Array
    firsts: Array
    arithmetic: Arithmetic


@helper
def _reduced(count: Any, arithmetic: Arithmetic) -> Any:
    one = unsigned(1)
    if arithmetic.modulus:
        return (count - one) % unsigned(arithmetic.modulus) + one
    return ((count - one) >> unsigned(arithmetic.shift)) + one


@helper
def _source(sums: Sums, at: int) -> Any:
    """The index of a link's source. Blocks are short and read in many streams, so later ones are fetched."""
    words, source, links = sums.words, sums.source, sums.links
    if at + 2 * _AHEAD < len(links):
        prefetch(source, 2 * signed(source_of(links[unsigned(at + 2 * _AHEAD)])))
        soon = source_of(links[unsigned(at + _AHEAD)])
        for line in range(_CACHE_LINES):
            prefetch(words, min(source[soon, 0] + line * LANES, source[soon, 1]))
    return source_of(links[unsigned(at)])


@helper
def _inputs(sums: Sums, first: int, last: int) -> int:
    """The states that these links bring, doubled ones twice."""
    total = 0
    for link in sums.links[first:last]:
        total += len(block(sums.words, sums.source, source_of(link))) << doubling(link)
    return total


@helper
def _add(tools: Tools, size: int, cell: Any, count: int) -> int:
    """Add to a cell, and list it if it is new: it is always written down, but only then kept."""
    before = tools.cells[cell]
    tools.cells[cell] = before + unsigned(count)
    tools.touched[unsigned(size)] = cell
    return size + int(before == 0)


@helper
def _scatter(states: Array, code: int, bits: int, tools: Tools, size: int) -> int:
    """Add one source block into the cells. `size` of them are in use before, and the result after."""
    start = tools.table_starts[unsigned(code)]
    if copies(code):
        for at in range(len(states)):
            rank, count = unpack(states[unsigned(at)], bits)
            size = _add(tools, size, unsigned(rank), count)
        return size
    if start >= 0:
        spare = unsigned(dropped(code))
        tools.cells[spare] = 1  # never new, so never listed
        for at in range(len(states)):
            rank, count = unpack(states[unsigned(at)], bits)
            size = _add(tools, size, tools.tables[unsigned(start + rank)], count)
        tools.cells[spare] = 0
        return size
    for first in range(0, len(states), len(tools.staging)):
        some = states[first : first + len(tools.staging)]
        for at in range(map_block(some, code, bits, bits, tools, tools.staging)):
            rank, count = unpack(tools.staging[unsigned(at)], bits)
            size = _add(tools, size, unsigned(rank), count)
    return size


@helper
def _summed_block(sums: Sums, first: int, last: int, tools: Tools, out: Array) -> tuple[int, int, Any]:
    """The block's size, its transitions, and the union of its counts' bits."""
    size, work, seen, arithmetic = 0, 0, unsigned(0), sums.arithmetic
    for at in range(first, last):
        link, states = sums.links[unsigned(at)], block(sums.words, sums.source, _source(sums, at))
        for _ in range(1 + doubling(link)):
            size = _scatter(states, operation_of(link), arithmetic.bits, tools, size)
        work += len(states)
    cells, touched = tools.cells, tools.touched
    if arithmetic.modulus or arithmetic.shift:
        for k in range(size):
            cell = touched[unsigned(k)]
            cells[cell] = _reduced(cells[cell], arithmetic)
    for k in range(size):
        cell = touched[unsigned(k)]
        count, cells[cell] = cells[cell], 0
        seen |= count
        out[unsigned(k)] = pack(cell, count, arithmetic.new_bits)
    return size, work, seen


@bare_kernel
def _sorted_block(sums: Sums, first: int, last: int, tools: Tools, out: Array) -> tuple[int, int, Any]:
    """The same, for too many pairs for an array. `out` needs room for all the inputs twice."""
    (bits, new_bits, _, _), mapped, work = sums.arithmetic, 0, 0
    for link in sums.links[first:last]:
        states = block(sums.words, sums.source, source_of(link))
        for _ in range(1 + doubling(link)):
            mapped += map_block(states, operation_of(link), bits, new_bits, tools, out[mapped:])
        work += len(states)
    sort(out[:mapped], out[mapped:], new_bits, tools.touched)
    size, seen, total = 0, unsigned(0), unsigned(0)
    for at in range(mapped):
        rank, count = unpack(out[at], new_bits)
        total += unsigned(count)
        if at + 1 == mapped or unpack(out[at + 1], new_bits)[0] != rank:
            total = _reduced(total, sums.arithmetic)
            out[size], size, seen, total = pack(rank, total, new_bits), size + 1, seen | total, unsigned(0)
    return size, work, seen


@bare_kernel
def make_blocks(sums: Sums, tools: Tools, blocks: Array, span: Span) -> Made:
    target, last_target, cursor, limit, budget = span
    arithmetic, work, seen = sums.arithmetic, 0, unsigned(0)
    while target < last_target and work < budget:
        first, last = signed(sums.firsts[unsigned(target)]), signed(sums.firsts[unsigned(target + 1)])
        link, out = sums.links[unsigned(first)], sums.words[unsigned(cursor) :]
        pairs = pairs_after(link)
        if pairs > ARRAY_PAIRS or limit - cursor < PAIRINGS[unsigned(pairs)]:
            need = _inputs(sums, first, last) << (pairs > ARRAY_PAIRS)
            if need > limit - cursor:
                return target, cursor, need, work, signed(seen)
        if pairs > ARRAY_PAIRS:
            size, done, bits = _sorted_block(sums, first, last, tools, out)
        elif (last > first + 1) | (link & DOUBLE != 0) | (decode(link)[0] == FUSE) | (arithmetic.shift != 0):
            size, done, bits = _summed_block(sums, first, last, tools, out)
        else:  # One source, whose ranks stay apart and whose counts stay as they are.
            states, bits = block(sums.words, sums.source, _source(sums, first)), unsigned(0)
            size = done = map_block(
                states, operation_of(link), arithmetic.bits, arithmetic.new_bits, tools, out
            )
        blocks[unsigned(target), 0], blocks[unsigned(target), 1] = cursor, cursor + size
        target, cursor, work, seen = target + 1, cursor + size, work + done, seen | bits
    return target, cursor, 0, work, signed(seen)


def further_shift(seen: int, bits: int) -> int:
    """0 if counts with these bits `seen` fit. Otherwise it leaves room, so that few levels are made twice."""
    excess, shift = seen >> bits, bits // 3
    if not excess:
        return 0
    while excess:
        shift, excess = shift + 1, excess >> 1
    return shift
