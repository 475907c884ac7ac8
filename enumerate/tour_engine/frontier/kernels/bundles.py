"""Sweeping bundles: a bundle is an outline with a 32-bit count for each of its labellings.

The outline is mapped once for all its states, and its counts follow eight at a time, by the short program of
shuffles that `labellings` has made for the action.

A block is its number of bundles, their outlines, and from the next whole chunk on their counts. They are in
the order of their number of lines, so that the lengths of the programs are seldom mispredicted.
"""

from typing import NamedTuple

from tour_engine.bits import popcount
from tour_engine.frontier.kernels.blocks import beside
from tour_engine.frontier.kernels.lanes import CHUNK, LANES, add_shuffled, either, no_counts, prefetch, union
from tour_engine.frontier.kernels.outlines import ACTIONS, DROP, FREEZE, NIBBLES, ends_gained, map_outlines
from tour_engine.frontier.kernels.pairings import JOIN, decode, encode
from tour_engine.frontier.kernels.patterns import DELTA, HIGH, LOW, connection
from tour_engine.frontier.kernels.states import LINK, SEEN, TARGET, WORK
from tour_engine.frontier.kernels.wide_outlines import count_lines, map_wide_outlines
from tour_engine.frontier.kernels.words import (
    LAST,
    LOOSE,
    Array,
    doubling,
    move_of,
    signed,
    source_of,
    unsigned,
)
from tour_engine.jit import bare_kernel, helper

COUNT_BITS = 30
"""A sum below 2**30 cannot wrap when a doubled count below 2**30 is added to it."""
CURSOR, LEAST_ROOM = WORK + 1, WORK + 2
"""Beside the progress of `states`: where the level ends, and the fewest words that were ever free."""
CHUNK_WORDS = CHUNK // 2
_START, _CODE, _TWICE = range(3)
"""An input: where its block starts, its operation, and how far it shifts its counts."""
_ACTION_BITS, _NUMBER_SHIFT = unsigned(0xFFFFFFFF), unsigned(32)
"""A job is one source bundle's action, and above that the number of its new outline."""
_LINES, _JOBS_AHEAD = 4, 4
_AHEAD = 512
"""The counts by which fetching runs ahead of reading."""
_GOLDEN = 0x9E3779B97F4A7C15
"""2**64 over the golden ratio, which spreads outlines over a hash table."""


class Programs(NamedTuple):
    """An action on q labels is a run of rows, from `starts[q, action]` to the next start.

    A row adds the chunk at lane `sources[row]` of one bundle, through `shuffles[row]`, to the chunk at lane
    `targets[row]` of another. `widths[q, lines]` is the words of a bundle's counts.
    """

    starts: Array
    sources: Array
    targets: Array
    shuffles: Array
    widths: Array


class Freezing(NamedTuple):
    """The ends frozen in a block are its first `most` loose ones in the slots whose low bits are `order`."""

    order: Array
    most: int


class Target(NamedTuple):
    """The level being built: where each block starts, their patterns, and the word they must not pass."""

    starts: Array
    patterns: Array
    freezing: Freezing
    limit: int


class Builder(NamedTuple):
    """`counts` views the workspace's `words` in 32 bits. `inputs` lists the next block's sources."""

    words: Array
    counts: Array
    programs: Programs
    inputs: Array
    tallies: Array
    mates: Array
    progress: Array


@helper
def frozen_ends(pattern: int, order: Array, most: int) -> int:
    frozen = 0
    for bit in order:
        frozen |= pattern & bit if popcount(frozen) < most else 0
    return frozen


@helper
def short_of(side: int, other: int, size: int) -> int:
    """One side of the free words, once `size` words are taken there."""
    return side + size if other > side else side - size


@helper
def counts_start(start: int, bundles: int) -> int:
    """The word at which a block's counts start."""
    return start + (bundles + CHUNK_WORDS) // CHUNK_WORDS * CHUNK_WORDS


@helper
def _map_inputs(builder: Builder, inputs: int, ends: int, outlines: Array, jobs: Array) -> None:
    """List each source bundle's new outline, of this many ends, and its action."""
    done = 0
    for k in range(inputs):
        start, code = builder.inputs[k, _START], builder.inputs[k, _CODE]
        sources = builder.words[start + 1 : start + 1 + signed(builder.words[start])]
        before = ends - ends_gained(decode(code)[0])
        if max(before, ends) <= NIBBLES:
            map_outlines(sources, before, code, outlines[done:], jobs[done:])
        else:
            map_wide_outlines(sources, before, code, outlines[done:], jobs[done:], builder.mates)
        done += len(sources)


@helper
def _number_outlines(outlines: Array, jobs: Array, table: Array) -> int:
    """Move the distinct outlines to the front, add each one's number to its jobs, and say how many there are.

    An outline is put in the next place before it is looked up, so that only a collision is a branch.
    """
    for slot in range(len(table)):
        table[slot] = 0
    size, mask, shift = 0, len(table) - 1, unsigned(64 - popcount(len(table) - 1))
    for at in range(len(jobs)):
        if signed(jobs[at]) % ACTIONS == DROP:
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
def _tally_lines(builder: Builder, outlines: Array, ends: int, labels: int, places: Array) -> int:
    """Note each outline's lines in `places`, and return the words of their block.

    For each number of lines, `tallies` gets the places in the block of the first outline and its counts.
    """
    tallies, widths = builder.tallies, builder.programs.widths
    for at in range(len(outlines)):
        places[at] = count_lines(outlines[at], ends)
    for lines in range(labels + 1):
        tallies[lines, 0] = 0
    for at in range(len(outlines)):
        tallies[places[at], 0] += 1
    outline, size = 1, counts_start(0, len(outlines))
    for lines in range(labels + 1):
        bundles = tallies[lines, 0]
        tallies[lines, 0], tallies[lines, 1] = outline, size
        outline, size = outline + bundles, size + bundles * widths[labels, lines]
    return size


@helper
def _lay_out(builder: Builder, outlines: Array, labels: int, places: Array, out: Array) -> None:
    """Write a block with counts of zero, and turn `places` into those of each outline's counts."""
    tallies, widths = builder.tallies, builder.programs.widths
    for at in range(len(out)):
        out[at] = 0
    out[0] = len(outlines)
    for at in range(len(outlines)):
        lines = places[at]
        out[unsigned(tallies[lines, 0])], places[at] = outlines[at], tallies[lines, 1]
        tallies[lines, 0] += 1
        tallies[lines, 1] += widths[unsigned(labels), lines]


@helper
def _add_counts(
    builder: Builder, inputs: int, labels: int, jobs: Array, places: Array, target: int, later: int
) -> None:
    """Run each job's program, and note the bits of every sum.

    Memory is slower than this loop, so each row fetches a chunk further on in the source, and one of those
    that the next block will take, from word `later` on.
    """
    programs, words, counts = builder.programs, builder.words, builder.counts
    starts, widths, onward = (
        programs.starts[labels],
        programs.widths[labels],
        CHUNK_WORDS if later > target else -CHUNK_WORDS,
    )
    seen, done, work = no_counts(), 0, 0
    for k in range(inputs):
        start, twice = builder.inputs[k, _START], builder.inputs[k, _TWICE]
        bundles = signed(words[start])
        source = counts_start(start, bundles)
        work -= source
        for at in range(done, done + bundles):
            job = jobs[unsigned(at)]
            action, to = job & _ACTION_BITS, target + signed(places[job >> _NUMBER_SHIFT])
            soon = target + signed(
                places[jobs[unsigned(min(at + _JOBS_AHEAD, len(jobs) - 1))] >> _NUMBER_SHIFT]
            )
            for row in range(starts[action], starts[action + unsigned(1)]):
                before, after = (
                    2 * source + programs.sources[unsigned(row)],
                    2 * to + programs.targets[unsigned(row)],
                )
                prefetch(counts, before + _AHEAD)
                prefetch(counts, 2 * (soon - to) + after)
                prefetch(words, later)
                later += onward
                seen = either(seen, add_shuffled(counts, after, before, programs.shuffles, row, twice))
            source += widths[action // unsigned(ACTIONS)]
        done, work = done + bundles, work + source
    builder.progress[SEEN] |= union(seen)
    builder.progress[WORK] += work // CHUNK_WORDS


@helper
def _merge(builder: Builder, inputs: int, ends: int, labels: int, cursor: int, limit: int) -> int:
    """Add up the inputs in a block beside the cursor, and return its words; -1 if they reach the limit.

    The block has this many live ends and labels. Lists that are needed for a moment go beside the limit.
    """
    words, total = builder.words, 0
    for k in range(inputs):
        total += signed(words[builder.inputs[k, _START]])
    slots = 8
    while slots < 3 * total:
        slots *= 2
    first_kind, spare = decode(builder.inputs[0, _CODE])[0], 3 * total + 1 + slots // 2
    if spare > abs(limit - cursor):
        return -1
    lists = beside(limit, cursor, spare)
    outlines, jobs = words[lists : lists + total], words[lists + total : lists + 2 * total]
    places, table = (
        words[lists + 2 * total :],
        builder.counts[2 * (lists + spare) - slots : 2 * (lists + spare)],
    )

    _map_inputs(builder, inputs, ends, outlines, jobs)
    if inputs > 1 or first_kind >= JOIN:
        outlines = outlines[: _number_outlines(outlines, jobs, table)]
    else:
        for at in range(total):
            jobs[at] |= unsigned(at) << _NUMBER_SHIFT

    size = _tally_lines(builder, outlines, ends, labels, places)
    room = abs(limit - cursor) - spare - size
    if room < 0:
        return -1
    builder.progress[LEAST_ROOM] = min(builder.progress[LEAST_ROOM], room)
    target = beside(cursor, limit, size)
    _lay_out(builder, outlines, labels, places, words[target : target + size])
    _add_counts(
        builder,
        inputs,
        labels - (first_kind == FREEZE),
        jobs,
        places,
        target,
        target + size if limit > cursor else target - 1,
    )
    return size


@helper
def _set_input(builder: Builder, index: int, start: int, code: int, twice: int) -> None:
    builder.inputs[index, _START], builder.inputs[index, _CODE], builder.inputs[index, _TWICE] = (
        start,
        code,
        twice,
    )


@helper
def _build_block(builder: Builder, inputs: int, frozen: int, target: Target) -> bool:
    """Merge the inputs, which have these ends frozen, and freeze the next block's others; False if full.

    The blocks on the way take turns at the two sides of the free words, so that the last joins the level.
    """
    progress, (order, most) = builder.progress, target.freezing
    pattern, cursor, limit = target.patterns[progress[TARGET]], progress[CURSOR], target.limit
    waiting, live, size, at = frozen_ends(pattern, order, most) & ~frozen, pattern & LOOSE & ~frozen, 0, 0
    while True:
        near, far = (limit, cursor) if popcount(waiting) % 2 else (cursor, limit)
        size = _merge(builder, inputs, popcount(live), popcount(frozen), near, short_of(far, near, size))
        if size < 0:
            return False
        if not waiting:
            break
        while not order[at] & waiting:
            at += 1
        _set_input(
            builder, 0, beside(near, far, size), encode(FREEZE, 0, popcount(live & order[at] - 1), 0), 0
        )
        inputs, waiting, live, frozen = 1, waiting ^ order[at], live ^ order[at], frozen | order[at]
    target.starts[progress[TARGET]] = beside(cursor, limit, size)
    progress[CURSOR] = short_of(cursor, limit, size)
    progress[TARGET] += 1
    return True


@helper
def _fetch_ahead(words: Array, source: Array, links: Array, at: int) -> None:
    """Start fetching this link's first counts, a later one's outlines, and where a still later one starts."""
    start, last = source[source_of(links[at])], len(links) - 1
    first_count, later = (
        counts_start(start, signed(words[start])),
        source[source_of(links[min(at + 3, last)])],
    )
    prefetch(source, source_of(links[min(at + 6, last)]))
    for line in range(0, _LINES * LANES, LANES):
        prefetch(words, first_count + line)
        prefetch(words, first_count + line + _LINES * LANES)
        prefetch(words, later + line)


@bare_kernel
def sweep(
    source: Array,
    finished: int,
    links: Array,
    moves: Array,
    needed: Array,
    builder: Builder,
    target: Target,
    budget: int,
) -> bool:
    """Build the `needed` target blocks for about `budget` chunks; False if they reach the limit.

    `source` says where the blocks of the level before start. It had `finished` slots of the freezing order.
    """
    progress, (order, most) = builder.progress, target.freezing
    stop = progress[WORK] + budget
    while progress[TARGET] < len(target.patterns) and progress[WORK] < stop:
        pattern, inputs, link = target.patterns[progress[TARGET]], 0, 0
        if not needed[progress[TARGET]]:
            while not links[progress[LINK]] & LAST:
                progress[LINK] += 1
            progress[LINK] += 1
            progress[TARGET] += 1
            continue
        frozen = frozen_ends(pattern, order[:finished], most)
        while not link & LAST:
            _fetch_ahead(builder.words, source, links, progress[LINK])
            link = links[progress[LINK]]
            move = moves[move_of(link)]
            code = connection((pattern - move[DELTA]) & ~frozen, move[LOW], move[HIGH])
            _set_input(builder, inputs, source[source_of(link)], code, doubling(link))
            inputs += 1
            progress[LINK] += 1
        if not _build_block(builder, inputs, frozen, target):
            return False
    return True
