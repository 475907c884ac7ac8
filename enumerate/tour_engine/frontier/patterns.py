"""The kernels of `schedule`, which work on sorted lists of patterns.

A choice adds a constant to a pattern, so it keeps a list sorted. Forward, the next list is a merge of the
choices' lists. Backward, one cursor for each choice runs along the source list and finds the links.
"""

from typing import NamedTuple

from tour_engine.frontier.pairings import FUSE, INSERT, SLIDE, encode, pairs_after
from tour_engine.frontier.words import DOUBLE, LOOSE, choice_of, link_from, source_of
from tour_engine.native.bits import Array, popcount, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.native.vectors import LANES, count_below, load

END = (1 << 63) - 1
"""Greater than every pattern. A *padded* list ends in LANES of these."""
MASK, NEED, DELTA, LOW, HIGH, TWICE = range(6)


class Rule(NamedTuple):
    """One step. A row of `choices` applies where `pattern & MASK == NEED`, and adds DELTA.

    It connects the slots at bits LOW < HIGH, or nothing where they are equal, and TWICE doubles the count.
    `not_0`, `not_1` and `not_2` have the low bit of each slot that may not have that degree afterwards.
    """

    choices: Array
    not_0: int
    not_1: int
    not_2: int


@helper
def _mismatch(pattern: int, mask: int, need: int) -> int:
    """Zero if the choice applies. Such words are or-ed together, so that one comparison tests them all."""
    return (pattern & mask) ^ need


@helper
def _forbidden(pattern: int, rule: Rule) -> int:
    """Zero unless a slot has degree 3, or one that the rule forbids."""
    one, two = pattern & LOOSE, pattern >> 1 & LOOSE
    return one & two | one & rule.not_1 | two & rule.not_2 | ~(one | two) & rule.not_0


@helper
def _chosen(source: Array, rule: Rule, choice: int, out: Array) -> int:
    """The patterns after one choice. Each is written and only then kept or not, which needs no branch."""
    mask, need, delta = rule.choices[choice, MASK], rule.choices[choice, NEED], rule.choices[choice, DELTA]
    size = 0
    for index in range(len(source)):
        pattern = source[unsigned(index)]
        out[unsigned(size)] = pattern + delta
        size += (_mismatch(pattern, mask, need) | _forbidden(pattern + delta, rule)) == 0
    return size


@helper
def _merge(a: Array, b: Array, out: Array) -> int:
    """The union of two lists that each finish with END, which is copied too, and not counted."""
    i = j = size = 0
    least = 0
    while least != END:
        x, y = a[unsigned(i)], b[unsigned(j)]
        least = min(x, y)
        out[unsigned(size)] = least
        size += 1
        i += x <= y
        j += y <= x
    return size - 1


@bare_kernel
def advance(source: Array, rule: Rule, runs: Array, room: Array) -> tuple[int, int]:
    """Apply each choice c to `source[runs[0, c]:runs[1, c]]`. Says which row of `room` has how many results.

    The three rows are for one choice's patterns, and by turns for the union so far.
    """
    row, size = 1, 0
    room[row, 0] = END
    for choice in range(len(rule.choices)):
        extra = _chosen(source[runs[0, choice] : runs[1, choice]], rule, choice, room[0])
        if extra:
            room[0, extra] = END
            size = _merge(room[row], room[0], room[3 - row])
            row = 3 - row
    return row, size


@helper
def _search(patterns: Array, wanted: int) -> int:
    """The first place whose pattern is not below the wanted one, or else the last."""
    low, size = 0, len(patterns)
    while size > 1:
        half = size >> 1
        low += half * (patterns[unsigned(low + half - 1)] < wanted)
        size -= half
    return low


@helper
def _seek(padded: Array, at: int, wanted: int) -> int:
    """As `_search`, for a pattern that is soon after `at`."""
    skipped = LANES
    while skipped == LANES:
        skipped = count_below(load(padded, at), wanted)
        at += skipped
    return at


@bare_kernel
def find_links(
    padded: Array, targets: Array, rule: Rule, cursors: Array, links: Array, stops: Array, used: Array
) -> int:
    """Write each target's links, less their operations, and where they stop. Mark their sources `used`."""
    choices, size = rule.choices, 0
    for choice in range(len(choices)):
        cursors[choice] = _search(padded, targets[0] - choices[choice, DELTA])
    for index in range(len(targets)):
        target = targets[unsigned(index)]
        for choice in range(len(choices)):
            row = unsigned(choice)
            wanted = target - choices[row, DELTA]
            at = cursors[row] = _seek(padded, cursors[row], wanted)
            links[unsigned(size)] = link_from(at, choice)
            absent = padded[unsigned(at)] ^ wanted
            size += (absent | _mismatch(wanted, choices[row, MASK], choices[row, NEED])) == 0
        stops[unsigned(index)] = size
    for link in links[:size]:
        used[source_of(link)] = 1
    return size


@bare_kernel
def keep_used(patterns: Array, used: Array) -> int:
    """Move the used patterns to the front, turn `used` into their new places, and say how many they are."""
    kept = 0
    for index in range(len(used)):
        alive = used[unsigned(index)]
        used[unsigned(index)] = kept
        patterns[unsigned(kept)] = patterns[unsigned(index)]
        kept += alive
    return kept


@helper
def connection(pattern: int, low: int, high: int) -> int:
    """The operation that connecting the slots at two bits does to this pattern's pairings."""
    loose = pattern & LOOSE
    i, j = popcount(loose & ((1 << low) - 1)), popcount(loose & ((1 << high) - 1))
    from_low, from_high, pairs = loose >> low & 1, loose >> high & 1, popcount(loose) >> 1
    # Arithmetic in place of branches, which would be mispredicted. Two ends that are loose already FUSE,
    # one SLIDEs, and none INSERT. A new high end lands one further for a new low one, one less if it left.
    j += (1 - from_high) * (1 - 2 * from_low)
    kind = INSERT + (SLIDE - INSERT) * (from_low ^ from_high) + (FUSE - INSERT) * (from_low & from_high)
    code = encode(kind, pairs, j, i) if from_high > from_low else encode(kind, pairs, i, j)
    return encode(SLIDE, pairs, 0, 0) if low == high else code


@bare_kernel
def finish_links(found: Array, kept: Array, places: Array, rule: Rule, links: Array) -> tuple[int, int]:
    """Give each link its operation and its source's new place. Returns the most pairs, and their weight."""
    most = work = 0
    for index in range(len(found)):
        choice, source = choice_of(found[unsigned(index)]), places[source_of(found[unsigned(index)])]
        code = connection(kept[unsigned(source)], rule.choices[choice, LOW], rule.choices[choice, HIGH])
        twice = DOUBLE * rule.choices[choice, TWICE]
        links[unsigned(index)] = link_from(signed(source), signed(choice)) | twice | code
        most, work = max(most, pairs_after(code)), work + (1 << 2 * pairs_after(code))
    return most, work


@helper
def _image(pattern: int, full: int, symmetry: Array) -> int:
    image = 0
    for slot in range(len(symmetry) - 1):
        image |= (pattern >> 2 * slot & 3) << symmetry[unsigned(slot)]
    return full - image if symmetry[-1] else image


def completing(pattern: int, full: int, closed: int) -> int:
    """The pattern that the other half must have."""
    return full - pattern + closed * (pattern & LOOSE == 0)


complement = helper(completing)


@bare_kernel
def match(
    first: Array,
    second: Array,
    full: int,
    closed: int,
    images: Array,
    mirror: int,
    weights: Array,
    partners: Array,
) -> None:
    """Weigh each pattern of `first` by its orbit's size, or 0 unless it is the least there and has a partner.

    Row g of `images` describes a symmetry: the bit to which each slot goes, then whether it swaps the halves.
    The partner is the pattern's complement in `second`; or, unless `mirror` is -1, its image under that row.
    """
    for index, pattern in enumerate(first):
        fixed_by, wanted, weights[index] = 1, complement(pattern, full, closed), 0
        for g in range(len(images)):
            image = _image(pattern, full, images[g])
            fixed_by += image == pattern
            wanted = image if g == mirror else wanted
            if image < pattern:
                break
        else:
            partners[index] = _search(second, wanted)
            weights[index] = (len(images) + 1) // fixed_by * (second[partners[index]] == wanted)
