"""From the search's record of a tour to its squares in order, and one tour from each class.

A class's representative is the tour whose table of neighbours (each square's two, smaller first) comes
first in dictionary order. The table forgets numbering and direction, so equal tours have equal tables.
"""

import numpy as np

from tour_engine.native.jit import helper, kernel
from tour_engine.prefix.fragments import Squares


@helper
def _is_first(before: Squares, after: Squares, images: Squares, inverses: Squares) -> bool:
    size = len(before)
    for k in range(len(images)):
        for square in range(size):
            source = inverses[k, square]
            a, b = images[k, before[source]], images[k, after[source]]
            own = min(before[square], after[square]) * size + max(before[square], after[square])
            other = min(a, b) * size + max(a, b)
            if other < own:
                return False
            if other > own:
                break
    return True


@kernel
def walk(rows: Squares, last: int, first: int, closed: bool, images: Squares, inverses: Squares) -> int:
    """Rewrite recorded tours as paths from `first` to `last`, at the top of `rows`; return how many.

    A tour is dropped if one of the symmetries `images` turns it into an earlier one.
    """
    size = rows.shape[1]
    before, after = np.empty(size, np.int16), np.empty(size, np.int16)
    kept = 0
    for row in range(len(rows)):
        previous, square = last, first
        for _ in range(size):
            following = rows[row, np.uint64(square)] ^ previous
            before[np.uint64(square)], after[np.uint64(square)] = previous, following
            previous, square = square, following
        if not closed:
            before[first], after[last] = first, last
        if _is_first(before, after, images, inverses):
            square = first
            for step in range(size):
                rows[kept, step] = square
                square = after[np.uint64(square)]
            kept += 1
    return kept
