"""The kernels of `tallying`. A stage's links between patterns are *lifted* to links between nodes."""

from typing import NamedTuple

from tour_engine.frontier.blocks import block
from tour_engine.frontier.join import Meeting, add_product
from tour_engine.frontier.words import SOURCE_SHIFT, choice_of, pack, source_of, unpack
from tour_engine.native.bits import Array, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper

DEAD = -1
LABELS, SUM = 0, 1
_STIR = 0x9E3779B97F4A7C15 - (1 << 64)


class Nodes(NamedTuple):
    """Pattern p has the nodes from `starts[p]` on. Each has a row of `tags`, and one of `blocks`."""

    starts: Array
    tags: Array
    blocks: Array


class Change(NamedTuple):
    """What a link does to a tag. Choice c has the ways from `c * ways` on, and each adds its `gains`.

    A row of `fields` has a label's shift and mask, and its vertex's bit in a pattern. The `table` has, by
    way, field and label, the new label, or DEAD, and a further gain.
    """

    fields: Array
    table: Array
    gains: Array
    ways: int


class Lifted(NamedTuple):
    """A stage being made, with `starts` and `tags` for its nodes. The rest is room for one pattern's work."""

    links: Array
    firsts: Array
    starts: Array
    tags: Array
    found: Array
    hashed: Array


class Line(NamedTuple):
    """The states of many blocks in a row. The join may sort them, so each has its place for its count."""

    states: Array
    counts: Array
    columns: Array


@helper
def _changed(change: Change, way: int, pattern: int, labels: int, total: int) -> tuple[int, int, bool]:
    """Only a loose end keeps a label."""
    row, fields, worst = unsigned(way), change.fields, 0
    total += change.gains[row]
    for field in range(len(fields)):
        shift, mask, at = fields[field, 0], fields[field, 1], unsigned(field)
        label = unsigned(labels >> shift & mask)
        new, total = change.table[row, at, label, 0], total + change.table[row, at, label, 1]
        labels = labels & ~(mask << shift) | (new & -(pattern >> fields[field, 2] & 1)) << shift
        worst |= new
    return labels, total, worst >= 0


@bare_kernel
def lift(
    links: Array,
    firsts: Array,
    patterns: Array,
    most: Array,
    source: Nodes,
    change: Change,
    out: Lifted,
    at: int,
) -> None:
    """Make the nodes of these patterns, from number `at` on. Each has at `most` so many links."""
    for index, pattern in enumerate(patterns):
        first_node = nodes = out.starts[at + index]
        bits, size = 1, 0
        while 1 << bits < 2 * most[index]:
            bits += 1
        out.hashed[: 1 << bits] = -1
        for link in links[firsts[index] : firsts[index + 1]]:
            ways = signed(choice_of(link)) * change.ways
            for node in range(source.starts[source_of(link)], source.starts[source_of(link) + unsigned(1)]):
                old = unsigned(node)
                for way in range(ways, ways + change.ways * (source.blocks[old, 0] < source.blocks[old, 1])):
                    labels, total, alive = _changed(
                        change, way, pattern, source.tags[old, LABELS], source.tags[old, SUM]
                    )
                    if not alive:
                        continue
                    cell = unsigned((labels * _STIR + total) * _STIR) >> unsigned(64 - bits)
                    new = out.hashed[cell]
                    while new >= 0 and (out.tags[new, LABELS] != labels or out.tags[new, SUM] != total):
                        cell = cell + unsigned(1) & unsigned((1 << bits) - 1)
                        new = out.hashed[cell]
                    if new < 0:
                        new = out.hashed[cell] = nodes
                        out.tags[new, LABELS], out.tags[new, SUM], out.firsts[new + 1] = labels, total, 0
                        nodes += 1
                    out.firsts[new + 1] += 1
                    out.found[size, 0] = new
                    out.found[size, 1] = node << SOURCE_SHIFT | link & (1 << SOURCE_SHIFT) - 1
                    size += 1
        # Each node's size becomes the place of its first link, which moves on to the next node's first.
        place = signed(out.firsts[first_node])
        for new in range(first_node + 1, nodes + 1):
            out.firsts[new], place = place, place + signed(out.firsts[new])
        for k in range(size):
            after = unsigned(out.found[k, 0] + 1)
            out.links[out.firsts[after]] = out.found[k, 1]
            out.firsts[after] += 1
        out.starts[at + index + 1] = nodes


@bare_kernel
def line_up(words: Array, blocks: Array, bits: int, columns: Array, line: Line, new_bits: int) -> None:
    at = 0
    for b, column in enumerate(columns):
        for state in block(words, blocks, b):
            rank, count = unpack(state, bits)
            line.states[at], line.counts[at], line.columns[at] = pack(rank, at, new_bits), count, column
            at += 1


@bare_kernel
def add_up(
    meeting: Meeting, line: Line, weights: Array, ways: Array, rows: Array, groups: Array, totals: Array
) -> None:
    """As `join.weighted_sum`, into the row of `totals` that `groups` has for each row and column."""
    done = 0
    for b, row in enumerate(rows):
        for state in block(meeting.words, meeting.second, b):
            at = unsigned(unpack(state, meeting.second_bits)[1])
            group = unsigned(groups[unsigned(row), unsigned(line.columns[at])])
            total = totals[group, 0], totals[group, 1], totals[group, 2]
            total = add_product(total, unsigned(line.counts[at] * weights[b]), ways[unsigned(done)])
            totals[group, 0], totals[group, 1], totals[group, 2] = total
            done += 1
