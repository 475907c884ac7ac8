"""Going back through stored levels: for the tours through each move, and for random tours."""

from typing import Any, NamedTuple

from tour_engine.bits import popcount
from tour_engine.frontier.kernels.batches import map_ranks
from tour_engine.frontier.kernels.blocks import block, unpack
from tour_engine.frontier.kernels.join import Meeting, add_product, closes
from tour_engine.frontier.kernels.lanes import BYTE_LANES
from tour_engine.frontier.kernels.pairings import ARRAY_PAIRS, Scratch, Tables, apply, pairs_after
from tour_engine.frontier.kernels.states import LINK, TARGET
from tour_engine.frontier.kernels.words import (
    LAST,
    LOOSE,
    Array,
    doubling,
    move_of,
    operation_of,
    source_of,
    unsigned,
)
from tour_engine.jit import bare_kernel, helper

BLOCK, WORD, MOVE = range(3)
"""A walker: its block (-1 once it is rejected), its state's word, and the last move that it undid."""


class Completed(NamedTuple):
    """A level's bounds, and word for word beside it the ways to complete each state to a tour."""

    bounds: Array
    ways: Array


@helper
def _origin(level: Completed) -> int:
    return int(min(level.bounds[0], level.bounds[-1]))


@helper
def _find(words: Array, low: int, high: int, rank: int, bits: int) -> int:
    """The word of a rank in a sorted block."""
    while high - low > 1:
        middle = (low + high) // 2
        if unpack(words[middle], bits)[0] <= rank:
            low = middle
        else:
            high = middle
    return low


@bare_kernel
def pull(
    words: Array,
    source: Completed,
    links: Array,
    target: Completed,
    flows: Array,
    bits: int,
    tables: Tables,
    scratch: Scratch,
    progress: Array,
    budget: int,
) -> None:
    """Add the target's completions into the source's, and each move's tours into three words of `flows`."""
    at, index, work, sums = progress[LINK], progress[TARGET], 0, scratch.sums
    source_origin, target_origin = _origin(source), _origin(target)
    while at < len(links) and work < budget:
        first, end = block(target.bounds, index)
        in_array, link = pairs_after(links[at]) <= ARRAY_PAIRS, 0
        for word in range(first, end if in_array else first):
            sums[unsigned(unpack(words[unsigned(word)], bits)[0])] = target.ways[
                unsigned(word - target_origin)
            ]
        while not link & LAST:
            link = links[unsigned(at)]
            at += 1
            code, twice = operation_of(link), unsigned(doubling(link))
            move, start = move_of(link), tables.start[unsigned(code)]
            flow = (flows[move, 0], flows[move, 1], flows[move, 2])
            low, high = block(source.bounds, source_of(link))
            work += high - low
            for word in range(low, high):
                rank, count = unpack(words[unsigned(word)], bits)
                if start >= 0:
                    ways = sums[tables.entries[unsigned(start + rank)]]
                else:
                    lane = (word - low) % BYTE_LANES
                    if lane == 0:
                        map_ranks(words[word : min(word + BYTE_LANES, high)], code, bits, scratch)
                    rank = scratch.ranks[lane]
                    if rank < 0:
                        continue
                    ways = (
                        sums[rank]
                        if in_array
                        else target.ways[_find(words, first, end, rank, bits) - target_origin]
                    )
                source.ways[unsigned(word - source_origin)] += ways << twice
                flow = add_product(flow, unsigned(count), ways << twice)
            flows[move, 0], flows[move, 1], flows[move, 2] = flow
        for word in range(first, end if in_array else first):
            sums[unsigned(unpack(words[unsigned(word)], bits)[0])] = 0
        index += 1
    progress[LINK], progress[TARGET] = at, index


@bare_kernel
def weigh_completions(level: Completed, weights: Array) -> None:
    origin = _origin(level)
    for b in range(len(weights)):
        low, high = block(level.bounds, b)
        for word in range(low - origin, high - origin):
            level.ways[unsigned(word)] *= weights[b]


@helper
def _less(a: Array, b: tuple[Any, Any, Any]) -> bool:
    if a[2] != b[2]:
        return bool(a[2] < b[2])
    return bool(a[1] < b[1] if a[1] != b[1] else a[0] < b[0])


@bare_kernel
def pick_states(
    words: Array, level: Completed, weights: Array, bits: int, marks: Array, walkers: Array
) -> None:
    """Put a walker on the state at which the running count of tours passes each of the sorted `marks`."""
    total, placed, origin = (unsigned(0), unsigned(0), unsigned(0)), 0, _origin(level)
    for b in range(len(weights)):
        low, high = block(level.bounds, b)
        for word in range(low, high):
            count = unpack(words[word], bits)[1] * weights[b]
            total = add_product(total, unsigned(count), level.ways[word - origin])
            while placed < len(marks) and _less(marks[placed], total):
                walkers[placed, BLOCK], walkers[placed, WORD] = b, word
                placed += 1


@bare_kernel
def pick_partners(
    words: Array, meeting: Meeting, walkers: Array, marks: Array, tables: Tables, scratch: Scratch
) -> None:
    """Move each walker across the cut, to the closing state at which the running count passes its mark."""
    for w in range(len(walkers)):
        b, mark = walkers[w, BLOCK], marks[w]
        second = unpack(words[walkers[w, WORD]], meeting.count_bits)[0]
        pairs = popcount(meeting.patterns[b] & LOOSE) >> 1
        low, high = block(meeting.first, meeting.partners[b])
        for word in range(low, high):
            rank, count = unpack(words[word], meeting.count_bits)
            if closes(rank, second, pairs, tables, scratch):
                if mark < unsigned(count):
                    walkers[w, BLOCK], walkers[w, WORD] = meeting.partners[b], word
                    break
                mark -= unsigned(count)


@helper
def _step_back(
    words: Array,
    source: Array,
    links: Array,
    bits: int,
    walker: Array,
    mark: Any,
    tables: Tables,
    scratch: Scratch,
) -> None:
    wanted = unpack(words[walker[WORD]], bits)[0]
    for link in links:
        low, high = block(source, source_of(link))
        for word in range(low, high):
            rank, count = unpack(words[word], bits)
            if apply(operation_of(link), rank, tables, scratch) == wanted:
                if mark < unsigned(count << doubling(link)):
                    walker[BLOCK], walker[WORD], walker[MOVE] = source_of(link), word, move_of(link)
                    return
                mark -= unsigned(count << doubling(link))
    walker[BLOCK] = -1


@bare_kernel
def step_back(
    words: Array,
    source: Array,
    links: Array,
    starts: Array,
    bits: int,
    walkers: Array,
    marks: Array,
    tables: Tables,
    scratch: Scratch,
) -> None:
    """Move each walker to the source state where the running count passes its mark, or else reject it.

    `starts` is room for where each target's links start, and one word more.
    """
    starts[0] = targets = 0
    for at in range(len(links)):
        if links[at] & LAST:
            targets += 1
            starts[targets] = at + 1
    for w in range(len(walkers)):
        b = walkers[w, BLOCK]
        if b >= 0:
            _step_back(
                words, source, links[starts[b] : starts[b + 1]], bits, walkers[w], marks[w], tables, scratch
            )


@helper
def _write_row(out: Array, size: int, row: Any) -> None:
    """Rows that do not fit are left out."""
    if (size + 1) * len(row) <= len(out):
        for column in range(len(row)):
            out[size * len(row) + column] = row[column]


@bare_kernel
def list_transitions(
    words: Array,
    source: Array,
    links: Array,
    target: Array,
    bits: int,
    tables: Tables,
    scratch: Scratch,
    out: Array,
) -> int:
    """Write a row for each transition: its target and source states, its move, its doubling. Say how many."""
    size = at = 0
    source_origin, target_origin = min(source[0], source[-1]), min(target[0], target[-1])
    for index in range(len(target) - 1):
        first, end = block(target, index)
        in_array, link = pairs_after(links[at]) <= ARRAY_PAIRS, 0
        for word in range(first, end if in_array else first):
            scratch.touched[unpack(words[word], bits)[0]] = word - first
        while not link & LAST:
            link, at = links[at], at + 1
            low, high = block(source, source_of(link))
            for word in range(low, high):
                rank = apply(operation_of(link), unpack(words[word], bits)[0], tables, scratch)
                if rank >= 0:
                    to = first + scratch.touched[rank] if in_array else _find(words, first, end, rank, bits)
                    _write_row(
                        out, size, (to - target_origin, word - source_origin, move_of(link), doubling(link))
                    )
                    size += 1
    return size


@bare_kernel
def list_closing(words: Array, meeting: Meeting, tables: Tables, scratch: Scratch, out: Array) -> int:
    """Write a row for each two states that make a cycle, with the second's block. Say how many."""
    first, second, bits, size = meeting.first, meeting.second, meeting.count_bits, 0
    first_origin, second_origin = min(first[0], first[-1]), min(second[0], second[-1])
    for b in range(len(meeting.patterns)):
        pairs = popcount(meeting.patterns[b] & LOOSE) >> 1
        (low, high), (start, end) = block(first, meeting.partners[b]), block(second, b)
        for one in range(low, high):
            for other in range(start, end):
                if closes(unpack(words[one], bits)[0], unpack(words[other], bits)[0], pairs, tables, scratch):
                    _write_row(out, size, (one - first_origin, other - second_origin, b))
                    size += 1
    return size
