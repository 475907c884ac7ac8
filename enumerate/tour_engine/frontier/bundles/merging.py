"""The kernel that makes a level of bundles from the one before.

An outline is mapped once for all its states, and its counts follow a chunk at a time, by the short list of
shuffles that `shuffles` has made for the effect.

A block is its number of bundles, their outlines, and from the next whole chunk on their counts. They are in
the order of their number of tethers, so that the lengths of the lists are seldom mispredicted.
"""

from typing import NamedTuple

import numpy as np

from tour_engine.frontier.blocks import Made, Span
from tour_engine.frontier.bundles.outlines import (
    DROP,
    EFFECTS,
    FIRST_FREEZING,
    FREEZE,
    NIBBLES,
    ends_gained,
    map_outlines,
)
from tour_engine.frontier.bundles.wide_outlines import count_tethers, map_wide_outlines
from tour_engine.frontier.pairings import FUSE, SLIDE, decode, encode
from tour_engine.frontier.patterns import DELTA, HIGH, LOW, connection
from tour_engine.frontier.words import LOOSE, SLOTS, choice_of, doubling, source_of
from tour_engine.native.bits import Array, popcount, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper, view
from tour_engine.native.vectors import CHUNK, LANES, add_shuffled, either, no_counts, prefetch, union

LABELS = 6
"""The most ends that are frozen in a block. With more, too many of a bundle's counts are zero."""
CHUNK_WORDS = CHUNK // 2
_START, _TWICE, _ENDS, _CODES = range(4)
"""An input: where its block starts, how far it shifts its counts, its live ends, and its operations."""
_EFFECT_BITS, _NUMBER_SHIFT = unsigned(0xFFFFFFFF), unsigned(32)
"""A job is one source bundle's effect, and above that the number of its new outline."""
_CACHE_LINES, _JOBS_AHEAD = 4, 4
_AHEAD = 512
"""The counts by which fetching runs ahead of reading."""
_GOLDEN = 0x9E3779B97F4A7C15
"""2**64 over the golden ratio, which spreads outlines over a hash table."""


class Shuffles(NamedTuple):
    """An effect on q labels is a run of rows, from `starts[q, effect]` to the next start.

    A row adds the chunk at lane `sources[row]` of one bundle, through `lanes[row]`, to the chunk at lane
    `targets[row]` of another. `widths[q, tethers]` is the words of a bundle's counts.
    `followed[effect, later]` is the compound of two effects, if the later is a SHIFT or a TIE.
    """

    starts: Array
    sources: Array
    targets: Array
    lanes: Array
    widths: Array
    followed: Array


class Merges(NamedTuple):
    """What a level is made from. `counts` views `words` in 32 bits, and `patterns` are the targets'.

    `choices` are a leg's. `finished` has the low bit of each slot that is finished after the leg, in the
    order in which they did. The first `finished_before` were so before it.
    """

    words: Array
    counts: Array
    source: Array
    links: Array
    firsts: Array
    patterns: Array
    choices: Array
    finished: Array
    finished_before: int
    shuffles: Shuffles


class Notes(NamedTuple):
    """One worker's small arrays. `inputs` lists the next block's sources, and `freezing` that block alone."""

    inputs: Array
    freezing: Array
    tallies: Array
    mates: Array


def new_notes(choices: Array) -> Notes:
    shapes = (len(choices), _CODES + choices.shape[1]), (1, _CODES + 1), (LABELS + 1, 2), (2, SLOTS + 1)
    return Notes(*(np.zeros(shape, np.int64) for shape in shapes))


@helper
def frozen_ends(pattern: int, finished: Array) -> int:
    frozen = 0
    for bit in finished:
        frozen |= pattern & bit if popcount(frozen) < LABELS else 0
    return frozen


@helper
def whole_chunks(words: int) -> int:
    return words + -words % CHUNK_WORDS


@view
def outlines_at(words: Array, start: int) -> Array:
    return words[start + 1 : start + 1 + signed(words[start])]


@helper
def counts_at(words: Array, start: int) -> int:
    return start + whole_chunks(1 + signed(words[start]))


@helper
def _map(sources: Array, ends: int, code: int, mapped: Array, effects: Array, mates: Array) -> int:
    """Returns the live ends afterwards."""
    after = ends + ends_gained(decode(code)[0])
    if max(ends, after) <= NIBBLES:
        map_outlines(sources, ends, code, mapped, effects)
    else:
        map_wide_outlines(sources, ends, code, mapped, effects, mates)
    return after


@helper
def _map_input(merges: Merges, row: Array, mates: Array, outlines: Array, jobs: Array, spare: Array) -> int:
    """List each of an input's bundles with its new outline and its effect, and say how many they are."""
    sources, followed = outlines_at(merges.words, row[_START]), merges.shuffles.followed
    ends, effects = _map(sources, row[_ENDS], row[_CODES], outlines, jobs, mates), spare[len(sources) :]
    for code in row[_CODES + 1 :]:
        kind, _, i, j = decode(code)
        if kind != SLIDE or i != j:
            ends = _map(outlines[: len(sources)], ends, code, spare, effects, mates)
            for at in range(len(sources)):
                outlines[at] = spare[at]
                jobs[at] = followed[jobs[at], effects[at] % unsigned(FIRST_FREEZING)]
    return len(sources)


@helper
def _number_outlines(outlines: Array, jobs: Array, table: Array) -> int:
    """Move the distinct outlines to the front, add each one's number to its jobs, and say how many there are.

    An outline is put in the next place before it is looked up, so that only a collision is a branch.
    """
    for slot in range(len(table)):
        table[slot] = 0
    size, mask, shift = 0, len(table) - 1, unsigned(64 - popcount(len(table) - 1))
    for at in range(len(jobs)):
        if signed(jobs[at]) % EFFECTS == DROP:
            continue
        outline = outlines[unsigned(size)] = outlines[at]
        slot = signed(outline * unsigned(_GOLDEN) >> shift)
        while True:
            entry = signed(table[unsigned(slot)])
            number = entry - 1 if entry else size
            if outlines[unsigned(number)] == outline:
                break
            slot = slot + 1 & mask
        table[unsigned(slot)] = number + 1
        jobs[at] |= unsigned(number) << _NUMBER_SHIFT
        size += number == size
    return size


@helper
def _tally_tethers(outlines: Array, ends: int, widths: Array, tallies: Array, places: Array) -> int:
    """Note each outline's tethers in `places`, and return the words of their block.

    For each number of tethers, `tallies` gets the places in the block of the first outline and its counts.
    """
    for at in range(len(outlines)):
        places[at] = count_tethers(outlines[at], ends)
    for tethers in range(LABELS + 1):
        tallies[tethers, 0] = 0
    for at in range(len(outlines)):
        tallies[places[at], 0] += 1
    outline, size = 1, whole_chunks(1 + len(outlines))
    for tethers in range(LABELS + 1):
        bundles = tallies[tethers, 0]
        tallies[tethers, 0], tallies[tethers, 1] = outline, size
        outline, size = outline + bundles, size + bundles * widths[tethers]
    return size


@helper
def _lay_out(outlines: Array, widths: Array, tallies: Array, places: Array, out: Array) -> None:
    """Write a block with counts of zero, and turn `places` into those of each outline's counts."""
    for at in range(len(out)):
        out[at] = 0
    out[0] = len(outlines)
    for at in range(len(outlines)):
        tethers = places[at]
        out[unsigned(tallies[tethers, 0])], places[at] = outlines[at], tallies[tethers, 1]
        tallies[tethers, 0] += 1
        tallies[tethers, 1] += widths[tethers]


@helper
def _add_counts(
    merges: Merges, inputs: Array, labels: int, jobs: Array, places: Array, target: int, later: int
) -> tuple[int, int]:
    """Run each job's shuffles. Returns the chunks that were read, and the bits of every sum.

    Memory is slower than this loop, so each row fetches a chunk further on in the source, and one of those
    that the next block will take, from word `later` on.
    """
    shuffles, words, counts = merges.shuffles, merges.words, merges.counts
    starts, widths = shuffles.starts[labels], shuffles.widths[labels]
    seen, done, work = no_counts(), 0, 0
    for k in range(len(inputs)):
        start, twice = inputs[k, _START], inputs[k, _TWICE]
        bundles, source = signed(words[start]), counts_at(words, start)
        work -= source
        for at in range(done, done + bundles):
            job, soon = jobs[unsigned(at)], jobs[unsigned(min(at + _JOBS_AHEAD, len(jobs) - 1))]
            effect, to = job & _EFFECT_BITS, target + signed(places[job >> _NUMBER_SHIFT])
            ahead = 2 * (target + signed(places[soon >> _NUMBER_SHIFT]) - to)
            for row in range(starts[effect], starts[effect + unsigned(1)]):
                before = 2 * source + shuffles.sources[unsigned(row)]
                after = 2 * to + shuffles.targets[unsigned(row)]
                prefetch(counts, before + _AHEAD)
                prefetch(counts, after + ahead)
                prefetch(words, later)
                later += CHUNK_WORDS
                seen = either(seen, add_shuffled(counts, after, before, shuffles.lanes, row, twice))
            source += widths[effect // unsigned(EFFECTS)]
        done, work = done + bundles, work + source
    return work // CHUNK_WORDS, union(seen)


@helper
def _merge(
    merges: Merges, notes: Notes, inputs: Array, live: int, frozen: int, cursor: int, limit: int, stays: bool
) -> tuple[int, int, int, int]:
    """Add up the inputs in a block with these ends: its address and size, the work, and its counts' bits.

    A block that `stays` goes at the cursor. Another goes towards the limit, as do the lists that are needed
    for a moment. If there is no room, the address is -1, and the size says how much would do.
    """
    words, total, slots = merges.words, 0, 8
    for k in range(len(inputs)):
        total += signed(words[inputs[k, _START]])
    while slots < 3 * total:
        slots *= 2
    spare = whole_chunks(3 * total + 1 + slots // 2)
    if spare > limit - cursor:
        return -1, spare, 0, 0
    lists, kind, labels = limit - spare, decode(inputs[0, _CODES])[0], popcount(frozen)
    outlines, jobs = words[lists : lists + total], words[lists + total : lists + 2 * total]
    places, widths = words[lists + 2 * total :], merges.shuffles.widths[labels]

    done = 0
    for k in range(len(inputs)):
        done += _map_input(merges, inputs[k], notes.mates, outlines[done:], jobs[done:], places)
    if inputs.size > _CODES + 1 or kind >= FUSE:  # Any other operation, alone, keeps the outlines apart.
        outlines = outlines[: _number_outlines(outlines, jobs, merges.counts[2 * limit - slots : 2 * limit])]
    else:
        for at in range(total):
            jobs[at] |= unsigned(at) << _NUMBER_SHIFT

    size = _tally_tethers(outlines, popcount(live), widths, notes.tallies, places)
    if size > lists - cursor:
        return -1, spare + size, 0, 0
    target = cursor if stays else lists - size
    _lay_out(outlines, widths, notes.tallies, places, words[target : target + size])
    labels -= kind == FREEZE
    work, seen = _add_counts(merges, inputs, labels, jobs, places, target, target + size)
    return target, size, work, seen


@helper
def _fetch_ahead(merges: Merges, at: int) -> None:
    """Start fetching this link's first counts, a later one's outlines, and where a still later one starts."""
    words, source, links, last = merges.words, merges.source, merges.links, len(merges.links) - 1
    counts, later = counts_at(words, source[source_of(links[at]), 0]), source_of(links[min(at + 3, last)])
    prefetch(source, 2 * signed(source_of(links[min(at + 6, last)])))
    for line in range(0, _CACHE_LINES * LANES, LANES):
        prefetch(words, counts + line)
        prefetch(words, counts + line + _CACHE_LINES * LANES)
        prefetch(words, source[later, 0] + line)


@helper
def _note_link(merges: Merges, link: int, pattern: int, frozen: int, row: Array) -> None:
    """Make an input of a link into this pattern, by going back through its choices."""
    for step in range(merges.choices.shape[1] - 1, -1, -1):
        choice = merges.choices[choice_of(link), step]
        pattern -= choice[DELTA]
        row[_CODES + step] = connection(pattern & ~frozen, choice[LOW], choice[HIGH])
    row[_START], row[_TWICE] = merges.source[source_of(link), 0], doubling(link)
    row[_ENDS] = popcount(pattern & LOOSE & ~frozen)


@bare_kernel
def make_bundles(merges: Merges, notes: Notes, blocks: Array, span: Span) -> Made:
    """A block is merged from its links' sources, and then made again for each end that the leg freezes."""
    target, last_target, cursor, limit, budget = span
    cursor, limit, work, seen = whole_chunks(cursor), limit - limit % CHUNK_WORDS, 0, 0
    while target < last_target and work < budget:
        pattern, first = merges.patterns[target], signed(merges.firsts[target])
        frozen = frozen_ends(pattern, merges.finished[: merges.finished_before])
        inputs = notes.inputs[: merges.firsts[target + 1] - first]
        waiting = frozen_ends(pattern, merges.finished) & ~frozen
        for k in range(len(inputs)):
            _fetch_ahead(merges, first + k)
            _note_link(merges, merges.links[first + k], pattern, frozen, inputs[k])
        below, turn = limit, 0
        while True:
            live = pattern & LOOSE & ~frozen
            start, size, done, bits = _merge(merges, notes, inputs, live, frozen, cursor, below, not waiting)
            if start < 0:
                return target, cursor, limit - below + size, work, seen
            work, seen = work + done, seen | bits
            if not waiting:
                break
            while not merges.finished[turn] & waiting:
                turn += 1
            end = merges.finished[turn]
            inputs, row = notes.freezing, notes.freezing[0]
            row[_START], row[_ENDS] = start, popcount(live)
            row[_CODES] = encode(FREEZE, 0, popcount(live & end - 1), 0)
            waiting, frozen, below = waiting ^ end, frozen | end, start
        blocks[target, 0], blocks[target, 1] = start, start + size
        target, cursor = target + 1, start + size
    return target, cursor, 0, work, seen
