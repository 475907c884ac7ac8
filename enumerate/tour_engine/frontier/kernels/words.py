"""The packed words that the kernels share.

pattern    two bits a frontier slot: that square's degree so far
state      a pairing's rank above `count_bits`, and its count below
operation  what one connection does to the pairings of a block (see `pairings`)
link       one source block of a target block: source << 32 | move << 19 | LAST | DOUBLE | operation
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

unsigned: Callable[[Any], Any] = np.uint64
"""Unsigned indexes spare numba's test for negative ones; mixing them with signed values makes floats."""
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

SLOTS = 31
LOOSE = int("01" * SLOTS, 2)
"""A pattern's bits that mark degree 1: the loose ends."""

OPERATIONS = 1 << 17
DOUBLE = 1 << 17
"""The link counts twice."""
LAST = 1 << 18
"""The link is its target's last."""
MOVE_SHIFT = 19
MAX_MOVES = 1 << 13
MAX_PATTERNS = 1 << 31
