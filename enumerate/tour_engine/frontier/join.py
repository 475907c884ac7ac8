"""The kernels of `joining`: for each state of the second half, the summed counts of the states that close it.

Two pairings close into one cycle when FUSE 0 j, for each digit j of the second's rank in turn, never drops
the first. So a whole block is joined by contraction: for each j, apply FUSE 0 j to the first block, and
recurse with the slice of the second that has that digit. Large blocks of up to DENSE_PAIRS pairs do this
on dense vectors, eight blocks at once. Small ones of up to SIGNATURE_PAIRS compare each pairing with each,
by `rank_tables.signatures`. The others are first contracted as lists, whose equal ranks are added up.

A block has no more states than ranks, so a sum of its counts fits in the 64 bits of a state.
"""

from typing import Any, NamedTuple

import numpy as np

from tour_engine.frontier.blocks import block, map_block, sort
from tour_engine.frontier.pairings import ARRAY_PAIRS, FUSE, PAIRINGS, SLIDE, Tools, encode
from tour_engine.frontier.words import LOOSE, pack, pairs_in, unpack
from tour_engine.native.bits import Array, multiply_high, popcount, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.native.vectors import LANES, add, both, if_odd, load, store, words_of

DENSE_PAIRS, SIGNATURE_PAIRS = 6, 7
_FEWER = np.concatenate(([0], np.cumsum(PAIRINGS[:SIGNATURE_PAIRS])))
"""By number of pairs, how many pairings have fewer."""
VECTOR = _FEWER * LANES
"""Where each number of pairs has its dense vector."""
_DENSE_FROM = np.array([0, 0, 0, 60, 500, 8000, 120_000, 2_000_000])
"""The product of two blocks' sizes from which dense vectors are the faster."""
_MERGED_FROM = 1000
"""A shorter list seldom has equal ranks."""
_SORTED_FROM = 100
"""A list of too many pairs for an array is sorted to find them, if it has a state for this many ranks."""

Job = tuple[int, int, int, int]
"""A run of the second half's words, the rank that its slice counts from, and where its results start."""
Room = tuple[int, int]
"""The addresses from which and up to which words are free."""


class Dense(NamedTuple):
    """Dense joins waiting for their lanes to fill. `inputs` and `waiting` are all zero between joins.

    `sources[source_start[k]:]` lists, for each j and each rank after FUSE 0 j, the 2k - 2 ranks before it,
    times LANES. `jobs[k, lane]` is a `Job`. `lists[k]` has the run of words that holds a first half's block,
    contracted to k pairs, and the digits by which it was. `lanes` is room for one vector.
    """

    sources: Array
    source_start: Array
    signatures: Array
    lanes: Array
    inputs: Array
    partial: Array
    outputs: Array
    jobs: Array
    waiting: Array
    digits: Array
    lists: Array


class Meeting(NamedTuple):
    """Block b of the first half meets block b of the second. Both have the loose ends of `patterns[b]`."""

    words: Array
    first: Array
    second: Array
    patterns: Array
    first_bits: int
    second_bits: int


@helper
def _contract(dense: Dense, vector: Array, pairs: int, digit: int) -> None:
    fan, size = 2 * pairs - 2, PAIRINGS[pairs - 1]
    at, base = dense.source_start[pairs] + digit * size * fan, VECTOR[pairs]
    for rank in range(size):
        total = load(vector, base + dense.sources[unsigned(at)])
        for k in range(1, fan):
            total = add(total, load(vector, base + dense.sources[unsigned(at + k)]))
        store(dense.partial, VECTOR[pairs - 1] + rank * LANES, total)
        at += fan


@helper
def _contract_three(dense: Dense, vector: Array, out: int) -> None:
    """The last two levels, in registers. Each pairing of four ends closes the other two."""
    s, base = dense.sources, VECTOR[3]
    for digit in range(5):
        at = dense.source_start[3] + 12 * digit
        a, b, c = _four(vector, base, s, at), _four(vector, base, s, at + 4), _four(vector, base, s, at + 8)
        store(dense.outputs, out + 3 * digit * LANES, add(b, c))
        store(dense.outputs, out + (3 * digit + 1) * LANES, add(a, c))
        store(dense.outputs, out + (3 * digit + 2) * LANES, add(a, b))


@helper
def _four(vector: Array, base: int, sources: Array, at: int) -> Any:
    a = add(load(vector, base + sources[unsigned(at)]), load(vector, base + sources[unsigned(at + 1)]))
    b = add(load(vector, base + sources[unsigned(at + 2)]), load(vector, base + sources[unsigned(at + 3)]))
    return add(a, b)


@bare_kernel
def _run_dense(words: Array, bits: int, dense: Dense, pairs: int, out: Array) -> None:
    # The recursion, as an odometer over the digits of every level above three pairs.
    digits, changed = dense.digits, pairs
    digits[:] = 0
    for rank in range(0, PAIRINGS[pairs], 15):
        for level in range(changed, 3, -1):
            _contract(dense, dense.inputs if level == pairs else dense.partial, level, digits[level])
        _contract_three(dense, dense.inputs if pairs == 3 else dense.partial, rank * LANES)
        changed = 4
        while changed < pairs and digits[changed] == 2 * changed - 2:
            digits[changed] = 0
            changed += 1
        digits[changed] += 1
    for lane in range(dense.waiting[pairs]):
        job = dense.jobs[pairs, lane]
        for at in range(job[0], job[1]):
            rank = unpack(words[unsigned(at)], bits)[0] - job[2]
            out[unsigned(job[3] + at - job[0])] = dense.outputs[unsigned(rank * LANES + lane)]
    dense.inputs[VECTOR[pairs] : VECTOR[pairs + 1]] = 0
    dense.waiting[pairs] = 0


@helper
def _compare(meeting: Meeting, pairs: int, job: Job, dense: Dense, out: Array) -> None:
    """Join the list of so many pairs with a job's words by their signatures, a word in each lane."""
    first, (low, high, base, results) = block(meeting.words, dense.lists, pairs), job
    ours, theirs = dense.signatures[0, _FEWER[pairs] :], dense.signatures[1, _FEWER[pairs] :]
    for at in range(low, high, LANES):
        some = meeting.words[at : min(at + LANES, high)]
        for lane, state in enumerate(some):
            dense.lanes[unsigned(lane)] = theirs[unsigned(unpack(state, meeting.second_bits)[0] - base)]
        signatures, totals = load(dense.lanes, 0), words_of(0)
        for state in first:
            rank, count = unpack(state, meeting.first_bits)
            totals = add(totals, if_odd(both(signatures, words_of(ours[unsigned(rank)])), words_of(count)))
        store(dense.lanes, 0, totals)
        for lane in range(len(some)):
            out[unsigned(results + at - low + lane)] = dense.lanes[unsigned(lane)]


@helper
def _enqueue(meeting: Meeting, pairs: int, job: Job, dense: Dense, out: Array) -> None:
    """Join the list of so many pairs with a job's words in the next free lane of the dense vectors."""
    lane = dense.waiting[pairs]
    for state in block(meeting.words, dense.lists, pairs):
        rank, count = unpack(state, meeting.first_bits)
        dense.inputs[unsigned(VECTOR[pairs] + rank * LANES + lane)] += unsigned(count)
    for field in range(len(job)):
        dense.jobs[pairs, lane, field] = job[field]
    dense.waiting[pairs] += 1
    if lane == LANES - 1:
        _run_dense(meeting.words, meeting.second_bits, dense, pairs, out)


@helper
def _add_up(states: Array, bits: int, tools: Tools) -> int:
    """Merge states of equal rank in place, and say how many are left. Too large a sum stays split."""
    cells, touched, ranks, size, most = tools.cells, tools.touched, 0, 0, (1 << bits) - 1
    for state in states:
        rank, count = unpack(state, bits)
        touched[unsigned(ranks)] = rank
        ranks += cells[unsigned(rank)] == 0
        cells[unsigned(rank)] += unsigned(count)
    for cell in touched[:ranks]:
        while cells[cell]:
            share = min(cells[cell], unsigned(most))
            states[unsigned(size)] = pack(cell, share, bits)
            cells[cell] -= share
            size += 1
    return size


@helper
def _add_up_sorted(states: Array, bits: int) -> int:
    """As `_add_up`, for sorted states of too many pairs for an array."""
    size = 1
    for state in states[1:]:
        (rank, count), (before, total) = unpack(state, bits), unpack(states[size - 1], bits)
        if rank == before and not total + count >> bits:
            states[size - 1] += unsigned(count)
        else:
            states[size], size = state, size + 1
    return size


@helper
def _contract_lists(
    meeting: Meeting, pairs: int, left: int, rank: int, spare: Room, tools: Tools, lists: Array
) -> bool:
    """Contract the first block by a rank's leading digits, down to `left` pairs, keeping what is done.

    Says whether the lists had room.
    """
    words, bits = meeting.words, meeting.first_bits
    for level in range(pairs, left, -1):
        digits = rank // PAIRINGS[level - 1]
        if digits != lists[level - 1, 2]:
            code = encode(FUSE, level, 0, digits % (2 * level - 1) + 1)
            to = spare[0] if level == pairs else lists[level, 1]
            if to + (lists[level, 1] - lists[level, 0] << (level - 1 > ARRAY_PAIRS)) >= spare[1]:
                return False
            size = map_block(block(words, lists, level), code, bits, bits, tools, words[to:])
            if DENSE_PAIRS < level - 1 <= ARRAY_PAIRS and size >= _MERGED_FROM:
                size = _add_up(words[to : to + size], bits, tools)
            elif level - 1 > ARRAY_PAIRS and size * _SORTED_FROM >= PAIRINGS[level - 1]:
                sort(words[to : to + size], words[to + size :], bits, tools.touched)
                size = _add_up_sorted(words[to : to + size], bits)
            lists[level - 1, 0], lists[level - 1, 1], lists[level - 1, 2] = to, to + size, digits
    return True


@bare_kernel
def completions(meeting: Meeting, spare: Room, tools: Tools, dense: Dense, out: Array) -> bool:
    """Fill `out`, state for state beside the second half's blocks, and say whether `spare` was enough.

    A block of many pairs is sorted, and joined in slices that agree in all but their last `left` pairs.
    """
    words, bits, lists, done = meeting.words, meeting.second_bits, dense.lists, 0
    for b in range(len(meeting.patterns)):
        low, end, pairs = meeting.second[b, 0], meeting.second[b, 1], pairs_in(meeting.patterns[b])
        lists[pairs, 0], lists[pairs, 1] = meeting.first[b, 0], meeting.first[b, 1]
        crowded_until = low
        if pairs > DENSE_PAIRS:  # Even if it is not sliced: blocks that share these words must see one order.
            sort(words[low:end], words[spare[0] :], bits, tools.touched)
            lists[:pairs, 2] = -1
        while low < end:
            high, base = end, 0
            left = min(pairs, DENSE_PAIRS if low < crowded_until else SIGNATURE_PAIRS)
            if pairs > left:
                rank = unpack(words[low], bits)[0]
                base, high = rank - rank % PAIRINGS[left], low
                while high < end and unpack(words[high], bits)[0] < base + PAIRINGS[left]:
                    high += 1
                if not _contract_lists(meeting, pairs, left, rank, spare, tools, lists):
                    return False
            if left < 3 or (lists[left, 1] - lists[left, 0]) * (high - low) < _DENSE_FROM[left]:
                _compare(meeting, left, (low, high, base, done), dense, out)
            elif left <= DENSE_PAIRS:
                _enqueue(meeting, left, (low, high, base, done), dense, out)
            else:
                crowded_until = high  # Take these words again, in slices that fit the dense vectors.
                continue
            low, done = high, done + high - low
    for pairs in range(3, DENSE_PAIRS + 1):
        if dense.waiting[pairs]:
            _run_dense(words, bits, dense, pairs, out)
    return True


def spare_words(meeting: Meeting) -> tuple[int, int]:
    """The least that `completions` may be given, and the most that it can need.

    It sorts a block of the second half there, and keeps the lists of one of the first, which mostly shrink.
    """
    excess = (np.bitwise_count(meeting.patterns & LOOSE) // 2).astype(np.int64) - DENSE_PAIRS
    first, second = (np.diff(blocks)[:, 0] for blocks in (meeting.first, meeting.second))
    least = int((second * (excess > 0)).max())
    return least, max(least, int(((first + 1) * excess).max()))


@bare_kernel
def reflect(meeting: Meeting, mirror: Array, cursor: int, tools: Tools) -> None:
    """Replace the second half's blocks by their mirror images, which are written from this address on.

    The loose ends get their new order as in an insertion sort, each of whose steps is one SLIDE.
    """
    bits = meeting.second_bits
    for b, pattern in enumerate(meeting.patterns):
        states, pairs, placed = block(meeting.words, meeting.second, b), pairs_in(pattern), 0
        image = meeting.words[cursor : cursor + len(states)]
        for at in range(len(states)):
            image[unsigned(at)] = states[unsigned(at)]
        for bit in mirror:
            if pattern >> bit & 1:
                if placed >> bit:
                    code = encode(SLIDE, pairs, popcount(placed), popcount(placed & (1 << bit) - 1))
                    map_block(image, code, bits, bits, tools, image)
                placed |= 1 << bit
        meeting.second[b, 0], meeting.second[b, 1], cursor = cursor, cursor + len(image), cursor + len(image)


@helper
def add_product(total: tuple[Any, Any, Any], a: Any, b: Any) -> tuple[Any, Any, Any]:
    """Add a * b to a number of three words, lowest first."""
    low = total[0] + a * b
    high = total[1] + multiply_high(a, b) + unsigned(low < total[0])
    return low, high, total[2] + unsigned(high < total[1])


@bare_kernel
def weighted_sum(meeting: Meeting, weights: Array, ways: Array) -> tuple[int, int, int]:
    """The sum of weight * count * completions over the second half's states, in three words."""
    total, done = (unsigned(0), unsigned(0), unsigned(0)), 0
    for b in range(len(weights)):
        for state in block(meeting.words, meeting.second, b):
            count = unpack(state, meeting.second_bits)[1] * weights[b]
            total, done = add_product(total, unsigned(count), ways[unsigned(done)]), done + 1
    return total
