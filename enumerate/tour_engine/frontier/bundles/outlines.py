"""Outlines: pairings that do not say which frozen end a path leads to.

An outline is one word with a nibble for each live end: its partner, or the end itself if it has a tether. So
0x0213 pairs ends 0 and 3, and has tethers at 1 and 2.

An operation gives a new outline and an effect, which says what became of the tethers, numbered in order:

SHIFT a b   tether a became tether b; SHIFT 0 0 changes nothing
TIE a b     tethers a < b were joined, so their frozen ends are now a pair; TIE 0 0 drops the outline
OPEN 0 b    an end was frozen, and its partner became tether b
CLOSE a 0   the end of tether a was frozen, which pairs two frozen ends

Nothing here branches on the outline, so the compiler turns the loops of `map_outlines` into vector code.
"""

from typing import Any

import numpy as np

from tour_engine.frontier.pairings import FUSE, INSERT, SLIDE, decode
from tour_engine.native.bits import Array, popcount, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper

NIBBLES = 16
"""For more live ends, see `wide_outlines`."""
FREEZE = 3
"""A fourth kind of operation: FREEZE i takes live end i away, and gives it the next label."""
SHIFT, TIE, OPEN, CLOSE = range(4)
FIRST_FREEZING, FIRST_COMPOUND, EFFECTS = OPEN << 6, 1 << 8, 1 << 11
"""The codes on each number of tethers. `map_outlines` adds EFFECTS times the tethers that there were."""

_ALL_TETHERS, _LOW_BITS = np.uint64(0xFEDCBA9876543210), np.uint64(0x1111111111111111)
_BYTES, _EVEN_NIBBLES = np.uint64(0x0101010101010101), np.uint64(0x0F0F0F0F0F0F0F0F)
_ONE, _TWO, _FOUR, _NIBBLE = np.uint64(1), np.uint64(2), np.uint64(4), np.uint64(15)


def effect(kind: int, a: int, b: int) -> int:
    return kind << 6 | a << 3 | b


encode_effect = helper(effect)
DROP = effect(TIE, 0, 0)


@helper
def ends_gained(kind: int) -> int:
    return 2 * (kind == INSERT) - 2 * (kind == FUSE) - (kind == FREEZE)


@helper
def _before(end: int) -> Any:
    """The nibbles of the ends before this one. Two shifts, since one by 64 bits is undefined."""
    return (_ONE << unsigned(2 * end) << unsigned(2 * end)) - _ONE


@helper
def partner(outline: Any, end: int) -> int:
    return signed(outline >> unsigned(4 * end) & _NIBBLE)


@helper
def _with_partner(outline: Any, end: int, other: int) -> Any:
    return outline & ~(_NIBBLE << unsigned(4 * end)) | unsigned(other) << unsigned(4 * end)


@helper
def _paired(outline: Any, a: int, b: int) -> Any:
    return _with_partner(_with_partner(outline, a, b), b, a)


@helper
def _at_least(outline: Any, least: int) -> Any:
    """1 in each nibble that holds `least` or more. Every other nibble gets a byte to carry into."""
    lift = unsigned(16 - least) * _BYTES
    even, odd = (outline & _EVEN_NIBBLES) + lift, (outline >> _FOUR & _EVEN_NIBBLES) + lift
    return even >> _FOUR & _BYTES | odd & _BYTES << _FOUR


@helper
def _without(outline: Any, end: int) -> Any:
    """Take an end's nibble out, and renumber the later ends."""
    outline -= _at_least(outline, end + 1)
    return outline & _before(end) | outline >> _FOUR & ~_before(end)


@helper
def _with_gap(outline: Any, ends: int, end: int) -> Any:
    """Make room among `ends` ends for a new one, and renumber the later ends."""
    outline += _at_least(outline, end) & _before(ends)
    return outline & _before(end) | (outline & ~_before(end)) << _FOUR


@helper
def tethers_of(outline: Any, ends: int) -> Any:
    """1 in the nibble of each tether."""
    differs = outline ^ _ALL_TETHERS
    differs |= differs >> _TWO
    return ~(differs | differs >> _ONE) & _LOW_BITS & _before(ends)


@helper
def _place(tethers: Any, end: int) -> int:
    """The number of tethers before an end."""
    return popcount(tethers & _before(end))


@helper
def _insert(outline: Any, ends: int, i: int, j: int) -> tuple[Any, int]:
    return _paired(_with_gap(_with_gap(outline, ends, i), ends + 1, j), i, j), 0


@helper
def _move(outline: Any, ends: int, i: int, j: int) -> tuple[Any, int]:
    tethers, mate = tethers_of(outline, ends), partner(outline, i)
    rest = _with_gap(_without(_with_partner(outline, mate, 0), i), ends - 1, j)
    moved = mate - (mate > i)
    shift = encode_effect(SHIFT, _place(tethers, i), _place(tethers, j + (j > i)) - (j > i))
    return _paired(rest, j, j if mate == i else moved + (moved >= j)), shift if mate == i else 0


@helper
def _fuse(outline: Any, ends: int, i: int, j: int) -> tuple[Any, int]:
    tethers, a, b = tethers_of(outline, ends), partner(outline, i), partner(outline, j)
    # A tether hands itself on to the other end's partner. Between two tethers, only nibble j is written.
    first, second = b if a == i else a, (b if a == i else a) if b == j else b
    joined = _without(_without(_paired(outline, first, second), j), i)
    tether = i if a == i else j
    shift = encode_effect(SHIFT, _place(tethers, tether), _place(tethers, first) - (first > tether))
    tie = encode_effect(TIE, _place(tethers, i), _place(tethers, j))
    return joined, DROP if a == j else tie if (a == i) & (b == j) else shift if (a == i) | (b == j) else 0


@helper
def _freeze(outline: Any, ends: int, i: int) -> tuple[Any, int]:
    mate = partner(outline, i)
    place = _place(tethers_of(outline, ends), mate)
    rest = _without(_with_partner(outline, mate, mate), i)
    return rest, encode_effect(CLOSE, place, 0) if mate == i else encode_effect(OPEN, 0, place)


@bare_kernel
def map_outlines(outlines: Array, ends: int, code: int, mapped: Array, effects: Array) -> None:
    """Apply an operation to outlines of this many live ends."""
    kind, _, i, j = decode(code)
    if kind == INSERT:
        for at in range(len(outlines)):
            mapped[at], effects[at] = _insert(outlines[at], ends, i, j)
    elif kind == SLIDE and i == j:
        for at in range(len(outlines)):
            mapped[at], effects[at] = outlines[at], 0
    elif kind == SLIDE:
        for at in range(len(outlines)):
            mapped[at], effects[at] = _move(outlines[at], ends, i, j)
    elif kind == FUSE:
        for at in range(len(outlines)):
            mapped[at], effects[at] = _fuse(outlines[at], ends, i, j)
    else:
        for at in range(len(outlines)):
            mapped[at], effects[at] = _freeze(outlines[at], ends, i)
    for at in range(len(outlines)):
        effects[at] += unsigned(EFFECTS * popcount(tethers_of(outlines[at], ends)))
