"""The kernels that go from a level of states to one of bundles and back, and that take a level's measure."""

from typing import Any, NamedTuple

from tour_engine.frontier.blocks import Made, Span, block
from tour_engine.frontier.bundles.merging import (
    CHUNK_WORDS,
    counts_at,
    frozen_ends,
    outlines_at,
    whole_chunks,
)
from tour_engine.frontier.bundles.wide_outlines import count_tethers, read, written
from tour_engine.frontier.pairings import rank_of, take_pair
from tour_engine.frontier.words import LOOSE, pack, pairs_in, unpack
from tour_engine.native.bits import Array, popcount, signed, trailing_zeros, unsigned
from tour_engine.native.jit import bare_kernel, helper

TETHER = 8
"""In a labelling, a frozen end's partner is another's label, or TETHER plus the number of a tether."""


class Packed(NamedTuple):
    """A level. `counts` views `words` in 32 bits, and states have `bits`. For `finished`, see `Merges`.

    `sectors[s]` has the blocks of sector s, all with the same outlines; a level of states has one.
    """

    words: Array
    counts: Array
    sectors: Array
    patterns: Array
    finished: Array
    bits: int


@bare_kernel
def census(level: Packed, widths: Array, bundles: Array, sizes: Array) -> None:
    """Add a level's bundles to `bundles[labels, tethers]`, and note each block's words at these `widths`."""
    for index, pattern in enumerate(level.patterns):
        labels, size = popcount(frozen_ends(pattern, level.finished)), 0
        for outline in outlines_at(level.words, level.sectors[0, index, 0]):
            tethers = count_tethers(outline, popcount(pattern & LOOSE) - labels)
            bundles[labels, tethers] += 1
            size += 1 + widths[labels, tethers]
        sizes[index] = size


@helper
def _outline_of(rank: int, pairs: int, mates: Array) -> Any:
    free = (1 << 2 * pairs) - 1
    for left in range(pairs - 1, -1, -1):
        a, b, rank, free = take_pair(rank, left, free)
        mates[a], mates[b] = b, a
    return written(mates, 2 * pairs)


@bare_kernel
def bundle(level: Packed, mates: Array, blocks: Array, span: Span) -> Made:
    """Make each state a bundle with no frozen end."""
    index, last, cursor, limit, budget = span
    words, cursor, work, seen = level.words, whole_chunks(cursor), 0, 0
    while index < last and work < budget:
        states = block(words, level.sectors[0], index)
        size = whole_chunks(1 + len(states)) + CHUNK_WORDS * len(states)
        if size > limit - cursor:
            return index, cursor, size, work, seen
        for at in range(cursor, cursor + size):
            words[at] = 0
        words[cursor] = len(states)
        for at, state in enumerate(states):
            rank, count = unpack(state, level.bits)
            words[cursor + 1 + at] = _outline_of(rank, pairs_in(level.patterns[index]), mates)
            level.counts[2 * (counts_at(words, cursor) + CHUNK_WORDS * at)], seen = count, seen | count
        blocks[index, 0], blocks[index, 1] = cursor, cursor + size
        index, cursor, work = index + 1, cursor + size, work + len(states)
    return index, cursor, 0, work, seen


class Labellings(NamedTuple):
    """Those of q labels and t tethers are the rows from `first[q, t]` to `first[q, t + 1]` of `partners`.

    Sector s's share of a row's count is `factors[s, row]` times lane `lanes[s, row]` of a bundle, which has
    `widths[s, q, t]` words. The shares add up to the count times the number of sectors.
    """

    first: Array
    partners: Array
    lanes: Array
    factors: Array
    widths: Array


class Unpacking(NamedTuple):
    """Small arrays. `places` turns a partner in a labelling into an end; `live` does so for an outline's."""

    places: Array
    live: Array
    mates: Array
    outline: Array
    sums: Array
    cursors: Array


@helper
def _place_ends(pattern: int, finished: Array, work: Unpacking) -> tuple[int, int]:
    """Number the frozen and the live ends among all the loose ones, and say how many there are of each."""
    loose, frozen = pattern & LOOSE, frozen_ends(pattern, finished)
    labels, live = 0, loose & ~frozen
    for bit in finished:
        if bit & frozen:
            work.places[labels] = popcount(loose & bit - 1)
            labels += 1
    ends = popcount(live)
    for end in range(ends):
        work.live[end] = popcount(loose & (1 << trailing_zeros(live)) - 1)
        live &= live - 1
    return labels, ends


@helper
def _place_outline(ends: int, work: Unpacking) -> int:
    """Fill in the mates of the live pairs and the places of the tethers, and say how many those are."""
    tethers = 0
    for end in range(ends):
        mate = work.outline[end]
        work.mates[work.live[end]] = work.live[mate]
        work.places[unsigned(TETHER + tethers)] = work.live[end]
        tethers += mate == end
    return tethers


@helper
def _add_sectors(counts: Array, labellings: Labellings, labels: int, tethers: int, work: Unpacking) -> None:
    """Put the next bundle's counts together in `sums`, and move each sector's cursor past it."""
    first, stop = labellings.first[labels, tethers], labellings.first[labels, tethers + 1]
    for row in range(stop - first):
        work.sums[row] = 0
    for sector, cursor in enumerate(work.cursors):
        own, lanes, factors = counts[2 * cursor :], labellings.lanes[sector], labellings.factors[sector]
        for row in range(stop - first):
            work.sums[row] += signed(own[lanes[unsigned(first + row)]]) * factors[unsigned(first + row)]
        work.cursors[sector] += labellings.widths[sector, labels, tethers]


@helper
def _write_states(partners: Array, labels: int, pairs: int, bits: int, work: Unpacking, out: Array) -> int:
    size, halvings = 0, popcount(len(work.cursors) - 1)
    for row in range(len(partners)):
        if work.sums[row]:
            for label in range(labels):
                a, b = work.places[label], work.places[partners[row, label]]
                work.mates[a], work.mates[b] = b, a
            out[unsigned(size)] = pack(rank_of(work.mates, pairs), work.sums[row] >> halvings, bits)
            size += 1
    return size


@bare_kernel
def unbundle(level: Packed, labellings: Labellings, work: Unpacking, blocks: Array, span: Span) -> Made:
    """Make a state of each count that is not zero."""
    index, last, cursor, limit, budget = span
    words, first, began = level.words, labellings.first, cursor
    while index < last and cursor - began < budget:
        lanes = 0
        for sector in range(len(level.sectors)):
            work.cursors[sector] = counts_at(words, level.sectors[sector, index, 0])
            lanes += 2 * (level.sectors[sector, index, 1] - work.cursors[sector])
        if lanes > limit - cursor:
            return index, cursor, lanes, cursor - began, 0
        labels, ends = _place_ends(level.patterns[index], level.finished, work)
        blocks[index, 0] = cursor
        for outline in outlines_at(words, level.sectors[0, index, 0]):
            read(outline, ends, work.outline)
            tethers = _place_outline(ends, work)
            partners = labellings.partners[first[labels, tethers] : first[labels, tethers + 1]]
            _add_sectors(level.counts, labellings, labels, tethers, work)
            cursor += _write_states(partners, labels, (labels + ends) // 2, level.bits, work, words[cursor:])
        blocks[index, 1], index = cursor, index + 1
    return index, cursor, 0, cursor - began, 0
