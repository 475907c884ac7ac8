"""From a level of states to one of bundles, and back."""

from typing import Any, NamedTuple

from tour_engine.bits import popcount, trailing_zeros
from tour_engine.frontier.kernels.blocks import beside, block, pack, unpack
from tour_engine.frontier.kernels.bundles import (
    CHUNK_WORDS,
    CURSOR,
    Builder,
    Freezing,
    Target,
    counts_start,
    frozen_ends,
    short_of,
)
from tour_engine.frontier.kernels.pairings import rank_of, take_pair
from tour_engine.frontier.kernels.states import SEEN, TARGET, WORK
from tour_engine.frontier.kernels.wide_outlines import count_lines, read, written
from tour_engine.frontier.kernels.words import LAST, LOOSE, Array, signed, source_of, unsigned
from tour_engine.jit import bare_kernel, helper

LINE = 8
"""In a labelling, a frozen end's partner is another's label, or LINE plus the number of a line."""


@bare_kernel
def survey(patterns: Array, freezing: Freezing) -> tuple[int, int]:
    """The most live ends of any pattern, and the frozen ends of them all."""
    most = labels = finished = 0
    for bit in freezing.order:
        finished |= bit
    for pattern in patterns:
        frozen = min(popcount(pattern & finished), freezing.most)
        most, labels = max(most, popcount(pattern & LOOSE) - frozen), labels + frozen
    return most, labels


@bare_kernel
def census(words: Array, level: Target, widths: Array, bundles: Array, blocks: Array) -> None:
    """Add a level's bundles to `bundles[labels, lines]`, and note each block's words at these `widths`."""
    order, most = level.freezing
    for index, pattern in enumerate(level.patterns):
        labels, start = popcount(frozen_ends(pattern, order, most)), level.starts[index]
        ends, size = popcount(pattern & LOOSE) - labels, 0
        for outline in words[start + 1 : start + 1 + signed(words[start])]:
            lines = count_lines(outline, ends)
            bundles[labels, lines] += 1
            size += 1 + widths[labels, lines]
        blocks[index] = size


@bare_kernel
def mark_sources(links: Array, targets: Array, sources: Array) -> None:
    """Mark the sources of the marked targets."""
    target = 0
    for link in links:
        sources[unsigned(source_of(link))] |= targets[unsigned(target)]
        target += link & LAST != 0


@bare_kernel
def repack(states: Array, old_bits: int, new_bits: int) -> bool:
    """Give states another number of count bits; False if a count does not fit."""
    seen = 0
    for at in range(len(states) if old_bits != new_bits else 0):
        rank, count = unpack(states[at], old_bits)
        states[at], seen = pack(rank, count, new_bits), seen | count
    return seen >> new_bits == 0


@helper
def _outline_of(rank: int, pairs: int, mates: Array) -> Any:
    free = (1 << 2 * pairs) - 1
    for left in range(pairs - 1, -1, -1):
        a, b, rank, free = take_pair(rank, left, free)
        mates[a], mates[b] = b, a
    return written(mates, 2 * pairs)


@bare_kernel
def bundle(source: Array, count_bits: int, builder: Builder, target: Target, budget: int) -> bool:
    """Like `bundles.sweep`, but make each state of the same level a bundle with no frozen end."""
    words, progress = builder.words, builder.progress
    stop = progress[WORK] + budget
    while progress[TARGET] < len(target.patterns) and progress[WORK] < stop:
        index, cursor = progress[TARGET], progress[CURSOR]
        low, high = block(source, index)
        pairs, first_count = popcount(target.patterns[index] & LOOSE) >> 1, counts_start(0, high - low)
        size = first_count + CHUNK_WORDS * (high - low)
        if size >= abs(target.limit - cursor):
            return False
        start = target.starts[index] = beside(cursor, target.limit, size)
        for at in range(start, start + size):
            words[at] = 0
        words[start] = high - low
        for at in range(high - low):
            rank, count = unpack(words[low + at], count_bits)
            words[start + 1 + at] = _outline_of(rank, pairs, builder.mates[0])
            builder.counts[2 * (start + first_count + CHUNK_WORDS * at)] = count
            progress[SEEN] |= count
        progress[CURSOR], progress[TARGET] = short_of(cursor, target.limit, size), index + 1
        progress[WORK] += high - low
    return True


class Labellings(NamedTuple):
    """Those of q labels and t lines are the rows from `first[q, t]` to `first[q, t + 1]` of `partners`.

    Part p's share of a row's count is `factors[p, row]` times lane `lanes[p, row]` of a bundle, which has
    `widths[p, q, t]` words. The shares add up to the count times the number of parts.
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
    sums: Array
    cursors: Array


@helper
def _place_ends(pattern: int, freezing: Freezing, work: Unpacking) -> tuple[int, int]:
    """Number the frozen and the live ends among all the loose ones, and say how many there are of each."""
    loose, frozen = pattern & LOOSE, frozen_ends(pattern, freezing.order, freezing.most)
    labels, live = 0, loose & ~frozen
    for bit in freezing.order:
        if bit & frozen:
            work.places[labels] = popcount(loose & bit - 1)
            labels += 1
    ends = popcount(live)
    for end in range(ends):
        work.live[end] = popcount(loose & (1 << trailing_zeros(live)) - 1)
        live &= live - 1
    return labels, ends


@helper
def _place_outline(partners: Array, ends: int, work: Unpacking) -> int:
    """Fill in the mates of the live pairs and the places of the lines, and say how many lines there are."""
    lines = 0
    for end in range(ends):
        mate = partners[end]
        work.mates[work.live[end]] = work.live[mate]
        work.places[unsigned(LINE + lines)] = work.live[end]
        lines += mate == end
    return lines


@helper
def _add_parts(counts: Array, labellings: Labellings, labels: int, lines: int, work: Unpacking) -> None:
    """Put the next bundle's counts together in `sums`, and move each part's cursor past it."""
    first, stop = labellings.first[labels, lines], labellings.first[labels, lines + 1]
    for row in range(stop - first):
        work.sums[row] = 0
    for part in range(len(work.cursors)):
        own, lanes, factors = (
            counts[2 * work.cursors[part] :],
            labellings.lanes[part],
            labellings.factors[part],
        )
        for row in range(stop - first):
            work.sums[row] += signed(own[lanes[unsigned(first + row)]]) * factors[unsigned(first + row)]
        work.cursors[part] += labellings.widths[part, labels, lines]


@helper
def _write_states(
    partners: Array, labels: int, pairs: int, count_bits: int, work: Unpacking, out: Array
) -> int:
    size, halvings = 0, popcount(len(work.cursors) - 1)
    for row in range(len(partners)):
        if work.sums[row]:
            for label in range(labels):
                a, b = work.places[label], work.places[partners[row, label]]
                work.mates[a], work.mates[b] = b, a
            out[unsigned(size)] = pack(rank_of(work.mates, pairs), work.sums[row] >> halvings, count_bits)
            size += 1
    return size


@bare_kernel
def unbundle(
    parts: Array,
    labellings: Labellings,
    work: Unpacking,
    count_bits: int,
    builder: Builder,
    target: Target,
    budget: int,
) -> bool:
    """Write blocks of states upward from the first of the target's bounds; False if they reach the limit.

    Block b of part p starts at `parts[p, b]`. All parts have the same outlines in the same order.
    """
    words, index, first = builder.words, builder.progress[TARGET], labellings.first
    cursor = target.starts[index]
    stop = cursor + budget
    while index < len(target.patterns) and cursor < stop:
        labels, ends = _place_ends(target.patterns[index], target.freezing, work)
        start = parts[0, index]
        bundles = signed(words[start])
        for part in range(len(parts)):
            work.cursors[part] = counts_start(parts[part, index], bundles)
        for outline in words[start + 1 : start + 1 + bundles]:
            read(outline, ends, builder.mates[0])
            lines = _place_outline(builder.mates[0], ends, work)
            partners = labellings.partners[first[labels, lines] : first[labels, lines + 1]]
            if cursor + len(partners) > target.limit:
                return False
            _add_parts(builder.counts, labellings, labels, lines, work)
            cursor += _write_states(partners, labels, (labels + ends) // 2, count_bits, work, words[cursor:])
        index += 1
        target.starts[index] = cursor
    builder.progress[TARGET] = index
    return True
