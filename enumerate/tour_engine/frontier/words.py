"""The packed words that the kernels share.

pattern    two bits a frontier slot: that square's degree so far
state      a pairing's rank, and below that its count, in as many bits as its level allows
operation  what one connection does to the pairings of a block (see `pairings`)
link       one source of a target block. From the top: the source's index, the choice, DOUBLE, the operation
"""

from typing import Any

from tour_engine.native.bits import popcount, signed, unsigned
from tour_engine.native.jit import helper

SLOTS = 31
LOOSE = int("01" * SLOTS, 2)
"""A pattern's bits that mark degree 1: the loose ends."""

OPERATIONS = 1 << 17
DOUBLE = 1 << 17
"""The link counts twice."""
CHOICE_SHIFT, SOURCE_SHIFT = 18, 32
MAX_CHOICES = 1 << 12
MAX_LINKS = 1 << 31
"""In one stage, and so also the most patterns in one level."""


@helper
def pairs_in(pattern: int) -> int:
    return popcount(pattern & LOOSE) >> 1


@helper
def unpack(state: Any, bits: int) -> tuple[int, int]:
    """The rank and the count."""
    return signed(state >> unsigned(bits)), signed(state & unsigned((1 << bits) - 1))


@helper
def pack(rank: Any, count: Any, bits: int) -> Any:
    return unsigned(rank) << unsigned(bits) | unsigned(count)


@helper
def link_from(source: int, choice: int) -> int:
    return source << SOURCE_SHIFT | choice << CHOICE_SHIFT


@helper
def source_of(link: int) -> Any:
    return unsigned(link >> SOURCE_SHIFT)


@helper
def choice_of(link: int) -> Any:
    return unsigned(link >> CHOICE_SHIFT & MAX_CHOICES - 1)


@helper
def operation_of(link: int) -> int:
    return link & OPERATIONS - 1


@helper
def doubling(link: int) -> int:
    """How far the link shifts its counts."""
    return int(link & DOUBLE != 0)
