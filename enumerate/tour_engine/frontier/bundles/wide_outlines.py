"""Outlines of more live ends than a word has nibbles. They are rare, and are worked out end by end.

Such an outline is a number in mixed radix, above three bits for its tethers. The lowest digit is the place of
end 0's partner among the ends, 0 for a tether, and the others do the same for the ends that are left.
"""

from typing import Any

from tour_engine.frontier.bundles import outlines
from tour_engine.frontier.bundles.outlines import (
    CLOSE,
    DROP,
    EFFECTS,
    FREEZE,
    NIBBLES,
    OPEN,
    SHIFT,
    TIE,
    encode_effect,
)
from tour_engine.frontier.pairings import FUSE, INSERT, SLIDE, decode, new_place
from tour_engine.native.bits import Array, popcount, signed, trailing_zeros, unsigned
from tour_engine.native.jit import bare_kernel, helper

LIVE_ENDS = 25
"""With at most seven tethers, the number stays below 2**63."""
_TETHER_CODES = 8


@helper
def count_tethers(outline: Any, ends: int) -> int:
    """For an outline of either form, as are `read` and `written`."""
    return (
        popcount(outlines.tethers_of(outline, ends)) if ends <= NIBBLES else signed(outline) % _TETHER_CODES
    )


@bare_kernel
def read(outline: Any, ends: int, mates: Array) -> None:
    """Write each end's partner in `mates`."""
    if ends <= NIBBLES:
        for end in range(ends):
            mates[end] = outlines.partner(outline, end)
        return
    number, free = signed(outline) // _TETHER_CODES, (1 << ends) - 1
    while free:
        later, radix = free, popcount(free)
        for _ in range(number % radix):
            later &= later - 1
        a, b = trailing_zeros(free), trailing_zeros(later)
        mates[a], mates[b] = b, a
        number, free = number // radix, free & ~(1 << a | 1 << b)


@bare_kernel
def written(mates: Array, ends: int) -> Any:
    if ends <= NIBBLES:
        outline = unsigned(0)
        for end in range(ends):
            outline |= unsigned(mates[end]) << unsigned(4 * end)
        return outline
    number, unit, free = 0, _TETHER_CODES, (1 << ends) - 1
    while free:
        a = trailing_zeros(free)
        number += unit * popcount(free & (1 << mates[a]) - 1) + (mates[a] == a)
        unit, free = unit * popcount(free), free & ~(1 << a | 1 << mates[a])
    return unsigned(number)


@helper
def _tethers_before(mates: Array, end: int) -> int:
    tethers = 0
    for each in range(end):
        tethers += mates[each] == each
    return tethers


@helper
def _fused(mates: Array, i: int, j: int) -> int:
    """Connect the partners of ends i and j, and return the effect."""
    a, b = mates[i], mates[j]
    if a == j:
        return DROP
    if a == i and b == j:
        return encode_effect(TIE, _tethers_before(mates, i), _tethers_before(mates, j))
    if a != i and b != j:
        mates[a], mates[b] = b, a
        return 0
    tether, heir = (i, b) if a == i else (j, a)
    shift = encode_effect(
        SHIFT, _tethers_before(mates, tether), _tethers_before(mates, heir) - (heir > tether)
    )
    mates[heir] = heir
    return shift


@helper
def _frozen(mates: Array, i: int) -> int:
    """Make end i's partner a tether, and return the effect."""
    mate = mates[i]
    place = _tethers_before(mates, mate)
    mates[mate] = mate
    return encode_effect(CLOSE, place, 0) if mate == i else encode_effect(OPEN, 0, place)


@bare_kernel
def map_wide_outlines(
    sources: Array, ends: int, code: int, mapped: Array, effects: Array, room: Array
) -> None:
    """What `map_outlines` does, for any number of ends. `room` has two rows for mates."""
    (kind, _, i, j), mates, after = decode(code), room[0], room[1]
    for at in range(len(sources)):
        read(sources[at], ends, mates)
        effect = _fused(mates, i, j) if kind == FUSE else _frozen(mates, i) if kind == FREEZE else 0
        for end in range(ends):
            if kind == FREEZE and end != i:
                after[end - (end > i)] = mates[end] - (mates[end] > i)
            elif kind < FUSE or (kind == FUSE and end != i and end != j):
                after[new_place(kind, i, j, end)] = new_place(kind, i, j, mates[end])
        if kind == INSERT:
            after[i], after[j] = j, i
        elif kind == SLIDE and ends and mates[i] == i:
            effect = encode_effect(SHIFT, _tethers_before(mates, i), _tethers_before(after, j))
        mapped[at] = written(after, ends + outlines.ends_gained(kind))
        effects[at] = effect + EFFECTS * count_tethers(sources[at], ends)
