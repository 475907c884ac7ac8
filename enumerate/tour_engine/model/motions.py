"""The rotations and reflections of a rectangle or a box, and their names."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import Any, NamedTuple


class Motion(NamedTuple):
    """Coordinate i of the image is the square's coordinate `axes[i]`, counted backward if `flips[i]`."""

    axes: tuple[int, ...]
    flips: tuple[bool, ...]

    def moved(self, cell: Sequence[Any], corner: Sequence[int], sides: Sequence[int]) -> tuple[Any, ...]:
        """The image in the rectangle or box with this first corner. Coordinates may be arrays."""
        along = [cell[axis] - corner[axis] for axis in self.axes]
        return tuple(
            first + (side - 1 - x if flip else x)
            for x, first, side, flip in zip(along, corner, sides, self.flips, strict=True)
        )


def all_motions(dimensions: int) -> Iterator[Motion]:
    """The identity comes first. Stored plans name a symmetry by its place, so the order must never change."""
    for axes in permutations(range(dimensions)):
        for flips in product((False, True), repeat=dimensions):
            yield Motion(axes, flips)


NAMED = {
    "half-turn": Motion((0, 1), (True, True)),
    "quarter-turn": Motion((1, 0), (False, True)),
    "left-right": Motion((0, 1), (False, True)),
    "top-bottom": Motion((0, 1), (True, False)),
    "antidiagonal": Motion((1, 0), (False, False)),
    "diagonal": Motion((1, 0), (True, True)),
}
"""The quarter turn is clockwise. The diagonal mirror keeps the bottom left square in place."""
