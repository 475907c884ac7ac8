"""A board and a piece: where a move leads, which motions keep the board, and the graph that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product, repeat, takewhile
from math import lcm
from typing import Any, Literal

from tour_engine.model.graph import Graph, Permutation
from tour_engine.model.motions import Motion, all_motions

Cell = tuple[int, int, *tuple[Any, ...]]
"""(row, column) from 0 at the top left; in a box, (row, column, layer)."""
Wrap = Literal["none", "columns", "rows", "both", "mobius", "klein"]

Leaps = tuple[tuple[int, ...], ...]

KNIGHT = ((1, 2),)
RIDES = 0
"""As a third number, it lets the piece repeat that leap in a line, until a hole or the edge stops it."""


@dataclass(frozen=True)
class Board:
    """Making a Board costs nothing; `cells` and `graph` take time in proportion to its area.

    `leaps` is sorted, and each leap has its shorter side first. With more than one layer the board is a
    *box*, which has no holes.
    """

    rows: int
    cols: int
    holes: frozenset[Cell] = frozenset()
    leaps: Leaps = KNIGHT
    wrap: Wrap = "none"
    layers: int = 1

    @property
    def is_box(self) -> bool:
        return self.layers > 1

    @property
    def sides(self) -> tuple[int, ...]:
        return (self.rows, self.cols, self.layers) if self.is_box else (self.rows, self.cols)

    @property
    def squares(self) -> int:
        return self.rows * self.cols * self.layers - len(self.holes)

    @property
    def wraps_rows(self) -> bool:
        return self.wrap in ("rows", "both", "klein")

    @property
    def wraps_columns(self) -> bool:
        return self.wrap in ("columns", "both", "mobius", "klein")

    @property
    def twisted(self) -> bool:
        """Whether the last column joins the first with the rows upside down."""
        return self.wrap in ("mobius", "klein")

    def __contains__(self, cell: Cell) -> bool:
        level = len(cell) == 2 if self.layers == 1 else len(cell) == 3 and 0 <= cell[2] < self.layers
        return level and 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols and cell not in self.holes

    def within(self, cell: Sequence[Any]) -> Any:
        """Whether the cell is a square or a hole. Coordinates may be arrays."""
        inside = (cell[0] >= 0) & (cell[0] < self.rows) & (cell[1] >= 0) & (cell[1] < self.cols)
        return inside & (cell[2] >= 0) & (cell[2] < self.layers) if self.is_box else inside

    def place(self, cell: Sequence[Any]) -> Any:
        """A cell's number in reading order, layer after layer, holes included. Coordinates may be arrays."""
        return (cell[2] * self.rows + cell[0] if self.is_box else cell[0]) * self.cols + cell[1]

    def cell_at(self, place: Any) -> tuple[Any, ...]:
        """The inverse of `place`."""
        line, col = place // self.cols, place % self.cols
        return (line % self.rows, col, line // self.rows) if self.is_box else (line, col)

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """The squares in reading order. A square's index here is its vertex in `graph`."""
        if self.is_box:
            return tuple(map(self.cell_at, range(self.squares)))
        return tuple(cell for cell in product(range(self.rows), range(self.cols)) if cell not in self.holes)

    @cached_property
    def vertex(self) -> dict[Cell, int]:
        return {cell: index for index, cell in enumerate(self.cells)}

    @property
    def rides(self) -> bool:
        return any(leap[2:] for leap in self.leaps)

    @cached_property
    def rays(self) -> list[list[tuple[Any, ...]]]:
        """For each direction, the (rows down, columns right) of its moves. A box uses any two axes."""
        far = (
            max(self.sides) if self.wrap == "none" else 2 * lcm(*self.sides)
        )  # Then it is back where it began.
        return [
            [tuple(times * x for x in signed) for times in range(1, max(2, far * len(leap[2:])))]
            for leap in self.leaps
            for step in set(permutations((*leap, 0)[: len(self.sides)]))
            for signed in set(product(*((x, -x) for x in step)))
        ]

    @cached_property
    def offsets(self) -> tuple[tuple[Any, ...], ...]:
        return tuple(sorted({offset for ray in self.rays for offset in ray}))

    def reached(self, cell: Sequence[Any], offset: Sequence[Any]) -> tuple[Any, ...]:
        """Where a move on the unrolled plane ends, perhaps off the board. Coordinates may be arrays."""
        row, col = cell[0] + offset[0], cell[1] + offset[1]
        if self.twisted:
            row = row + (self.rows - 1 - 2 * row) * self.turns_over(cell, offset)
        row, col = row % self.rows if self.wraps_rows else row, col % self.cols if self.wraps_columns else col
        return (row, col, cell[2] + offset[2]) if self.is_box else (row, col)

    def turns_over(self, cell: Sequence[Any], offset: Sequence[Any]) -> Any:
        """1 if the move arrives upside down, having crossed the twist an odd number of times; otherwise 0."""
        return (cell[1] + offset[1]) // self.cols % 2 * self.twisted

    def leaps_between(self, a: Cell, b: Cell) -> tuple[Cell, Cell] | None:
        """The offsets of a move from a to b and back, which cross no join if they need not."""
        flat: tuple[Any, ...] = tuple(y - x for x, y in zip(a, b, strict=True))
        fitting = [step for step in self.offsets if self.reached(a, step) == b]
        if not fitting:
            return None
        step = flat if flat in fitting else fitting[0]
        return step, (step[0] if self.turns_over(a, step) else -step[0], -step[1], *(-x for x in step[2:]))

    def moves_from(self, cell: Cell) -> list[Cell]:
        """The other squares that the piece reaches from `cell`, each once."""
        lines = (takewhile(self.__contains__, map(self.reached, repeat(cell), ray)) for ray in self.rays)
        return sorted({target for line in lines for target in line} - {cell})

    @cached_property
    def graph(self) -> Graph:
        vertex = self.vertex
        return Graph.of(
            self.squares, ((vertex[a], vertex[b]) for a in self.cells for b in self.moves_from(a))
        )

    @cached_property
    def extent(self) -> tuple[int, int, int, int]:
        """The top, left, height and width of the shape, less any margin of holes where it does not wrap."""
        if not self.holes or not self.squares:
            return 0, 0, self.rows, self.cols
        top, height = _extent([cell[0] for cell in self.cells], self.rows, self.wraps_rows or self.twisted)
        left, width = _extent([cell[1] for cell in self.cells], self.cols, self.wraps_columns)
        return top, left, height, width

    @cached_property
    def _frame(self) -> tuple[Cell, tuple[int, ...]]:
        """The first corner and the sides of what motions turn."""
        return ((0, 0, 0), self.sides) if self.is_box else (self.extent[:2], self.extent[2:])

    def moved(self, motion: Motion, cell: Sequence[Any]) -> tuple[Any, ...]:
        """Coordinates may be arrays."""
        return motion.moved(cell, *self._frame)

    @cached_property
    def motions(self) -> tuple[Motion, ...]:
        """The rotations and reflections that keep the board, identity first. This builds no graph.

        On a board with one line, two of them move every square alike.
        """
        corner, sides = self._frame
        # A twist joins the columns and turns the rows over, so neither is like any other direction.
        joins = ("turned", "twisted", False) if self.twisted else (self.wraps_rows, self.wraps_columns, False)
        axes = list(zip(sides, joins, strict=False))
        holes = {
            hole
            for hole in self.holes
            if all(0 <= x - first < side for x, first, side in zip(hole, corner, sides, strict=True))
        }
        return tuple(
            motion
            for motion in all_motions(len(sides))
            if [axes[axis] for axis in motion.axes] == axes
            and all(self.moved(motion, hole) in holes for hole in holes)
        )

    def permutation(self, motion: Motion) -> Permutation:
        return tuple(self.vertex[self.moved(motion, cell)] for cell in self.cells)

    @cached_property
    def symmetries(self) -> tuple[Permutation, ...]:
        """The `motions` as different permutations, identity first.

        A cube keeps the third that leave its layers level, so that every symmetry has order 1, 2 or 4.
        """
        cube = len({motion.axes for motion in self.motions}) > 2
        chosen = (motion for motion in self.motions if not cube or motion.axes[2] == 2)
        return tuple(dict.fromkeys(map(self.permutation, chosen)))


def _extent(used: list[int], whole: int, wraps: bool) -> tuple[int, int]:
    return (0, whole) if wraps else (min(used), max(used) - min(used) + 1)
