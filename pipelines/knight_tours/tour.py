"""One tour, as the library hands it to programs."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple, overload

from knight_tours.notation import grid_text, in_layers, size_name, square_name
from knight_tours.options import FilePath
from knight_tours.pictures.route import MAX_DETAILED_CELLS, Picture, draw_route, look_of
from knight_tours.pictures.stages import Stages
from knight_tours.question import Question
from knight_tours.text import node_text
from tour_engine.errors import BadInput
from tour_engine.finding.effort import Sketch
from tour_engine.model.board import Board
from tour_engine.model.problem import Kind

Square = Any
"""A board's cell, or a graph's node, which is whatever the user made it."""


class Finding(NamedTuple):
    """How `find` or `completions` came by a tour."""

    question: Question
    tally: Mapping[str, int]
    stages: Stages | None


class Tour(Sequence[Square]):
    """The squares of a tour in the order visited, each a (row, column) from 0 at the top left.

    In a box a square is (row, column, layer). The first square is not repeated at the end. A tour of a bare
    graph holds the graph's own nodes, and has no grid or picture. Tours come from `find`, `tours`, `sample`
    and `verify`; the constructor is not public.
    """

    __slots__ = ("_board", "_cells", "_closed", "_finding", "_kind")

    def __init__(
        self,
        board: Board | None,
        cells: Sequence[Square],
        *,
        closed: bool | None = None,
        kind: Kind = "open",
        finding: Finding | None = None,
    ) -> None:
        """Nothing is copied or checked, so `cells` must never change. A bare graph must give `closed`."""
        self._board = board
        self._cells = cells
        self._closed = closed
        self._kind = kind
        self._finding = finding

    def __len__(self) -> int:
        return len(self._cells)

    @overload
    def __getitem__(self, index: int) -> Square: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Square, ...]: ...
    def __getitem__(self, index: int | slice) -> Square:
        return tuple(self._cells[index]) if isinstance(index, slice) else self._cells[index]

    def __iter__(self) -> Iterator[Square]:
        return iter(self._cells)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tour):
            return NotImplemented
        return self._board == other._board and tuple(self._cells) == tuple(other._cells)

    def __hash__(self) -> int:
        return hash(tuple(self._cells))

    @property
    def closed(self) -> bool:
        """Whether the last square is a move from the first, so that the tour is a cycle."""
        if self._closed is not None or self._board is None:
            return bool(self._closed)
        return len(self) >= 3 and self[0] in self._board.moves_from(self[-1])

    @property
    def kind(self) -> Kind:
        """The kind that was asked for. Only a `closed` tour's moves include the one back to its start."""
        return self._kind

    @property
    def names(self) -> list[str]:
        """The squares as in chess, with a1 at the bottom left."""
        if self._board is None:
            return [str(node) for node in self._cells]
        return [square_name(cell, self._board.rows) for cell in self._cells]

    @property
    def grid(self) -> list[list[int | None]] | list[list[list[int | None]]]:
        """Each square's step, from 1, row by row. A hole is None, and a square that is not visited 0.

        A box has such a grid for each layer.
        """
        board, rows = self._on_board("grid"), self._rows()
        layers = range(0, len(rows), board.rows)
        return [rows[at : at + board.rows] for at in layers] if board.is_box else rows

    def _rows(self) -> list[list[int | None]]:
        board = self._on_board("grid")
        rows: list[list[int | None]] = [[None] * board.cols for _ in range(board.rows * board.layers)]
        for row, col, *layer in board.cells if len(self) < board.squares else ():
            rows[sum(layer) * board.rows + row][col] = 0
        lines = ((layer * board.rows + row, col) for row, col, layer in self) if board.is_box else self
        for step, (line, col) in enumerate(lines, 1):
            rows[line][col] = step
        return rows

    @property
    def passes(self) -> int | None:
        """How many passes Warnsdorff's rule took, if that found the tour."""
        return self._finding.tally.get("passes") if self._finding else None

    @property
    def backtracks(self) -> int | None:
        """How many numbers the depth-first search took back, if that found the tour."""
        return self._finding.tally.get("backtracks") if self._finding else None

    @property
    def best(self) -> tuple[str, int] | None:
        """The feature that `fewest` or `most` named, and this tour's value of it."""
        return next(iter(self._finding.tally.items())) if self._finding and self.optimal is not None else None

    @property
    def optimal(self) -> bool | None:
        """After `fewest` or `most`, whether it is proved that no tour does better."""
        return (
            bool(self._finding.tally["optimal"])
            if self._finding and "optimal" in self._finding.tally
            else None
        )

    @property
    def stages(self) -> Stages:
        """How `find` made the tour: a caption and a picture for each stage. It searches again."""
        if self._finding and self._finding.stages is not None:
            return self._finding.stages
        path = [self._board.vertex[cell] for cell in self] if self._board else []
        return Stages(self._board, "A tour", [Sketch("The tour.", path, self.closed)].copy)

    def draw(
        self,
        path: FilePath | None = None,
        *,
        numbers: bool = False,
        arrows: bool = False,
        speed: float | None = None,
    ) -> Picture | None:
        """Write SVG, PNG, PDF or a GIF, by the ending of `path`. Without one, return the picture."""
        look = look_of({"numbers": numbers, "arrows": arrows, "speed": speed})
        return draw_route(self._on_board("picture"), self._cells, path, look, closed=self.closed)

    def __str__(self) -> str:
        if self._board is None:
            return " ".join(map(node_text, self.names))
        return in_layers(self._board, grid_text(self._rows()).split("\n"))

    def __repr__(self) -> str:
        where = "a graph" if self._board is None else size_name(self._board)
        shown = Tour(self._board, self[:6]).names + ["..."] * (len(self) > 6)
        return f"<{'closed' if self.closed else 'open'} Tour of {where}: {' '.join(shown)}>"

    def _repr_svg_(self) -> str | None:
        if self._board is None or prod(self._board.sides) > MAX_DETAILED_CELLS:
            return None
        picture = self.draw(numbers=max(self._board.sides) <= 12)
        return picture.svg if picture else None

    def _on_board(self, wanted: str) -> Board:
        if self._board is None:
            raise BadInput(f"a tour of a bare graph has no {wanted}")
        return self._board
