"""The tour that is wanted. Unlike a Problem, a Goal is cheap on a board of millions of squares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tour_engine.errors import BadInput, TooLarge
from tour_engine.finding.task import Task
from tour_engine.model.board import KNIGHT, Board
from tour_engine.model.graph import Graph, Neighbours
from tour_engine.model.places import Squares, places
from tour_engine.model.problem import Kind

MAX_SQUARES = 10_000_000
MAX_SEARCHED_SQUARES = 1_000_000
MAX_SEARCHED_MOVES = 32_000_000


@dataclass(frozen=True)
class Goal:
    """`start` and `end` are vertices: places in the reading order of the squares."""

    space: Board | Graph
    kind: Kind = "open"
    start: int | None = None
    end: int | None = None
    name: Callable[[int], str] = str

    @property
    def size(self) -> int:
        return self.space.squares if isinstance(self.space, Board) else self.space.size

    @property
    def rectangle(self) -> Board | None:
        """The board, if it is the knight's and has no holes or layers. It may wrap, without a twist."""
        board = self.space
        if not isinstance(board, Board) or board.holes or board.is_box or board.twisted:
            return None
        return board if board.leaps == KNIGHT else None

    def rectangle_for(self, method: str) -> Board:
        if self.rectangle is None:
            raise BadInput(
                f"the {method} method needs a knight on a rectangle without holes, layers or a twist"
            )
        return self.rectangle

    @cached_property
    def neighbours(self) -> Neighbours:
        return _neighbours(self.space) if isinstance(self.space, Board) else self.space.neighbours

    def around(self, v: int) -> Sequence[int]:
        """The neighbours of one vertex, which on a rectangle costs no graph."""
        if board := self.rectangle:
            return [row * board.cols + col for row, col in board.moves_from(divmod(v, board.cols))]
        return self.neighbours[v]

    def allows(self, first: int, last: int) -> bool:
        """Whether a path through every vertex with these ends is the tour wanted."""
        if self.start not in (None, first) or self.end not in (None, last):
            return False
        if self.kind == "open":
            return True
        touching = last in self.around(first)
        return touching and self.size >= 3 if self.kind == "closed" else not touching

    def lasts(self, first: int) -> Sequence[int]:
        """Where the tour may end if it starts at `first`."""
        if self.end is not None:
            return [self.end] if self.allows(first, self.end) else []
        if self.kind == "closed":
            return self.around(first)
        banned = {first, *self.around(first)} if self.kind == "unclosable" else {first}
        return [v for v in range(self.size) if v not in banned or self.size == 1]

    @property
    def takes_any_cycle(self) -> bool:
        """Whether every closed tour can be numbered so as to be the tour wanted."""
        return self.kind != "unclosable" and self.end is None

    def numbered(self, cycle: list[int]) -> list[int]:
        at = 0 if self.start is None else cycle.index(self.start)
        return cycle[at:] + cycle[:at]

    def task(self) -> Task:
        """The goal for the general solvers, which cannot keep two free ends from touching."""
        neighbours, order, inner = self.neighbours, None, frozenset[int]()
        if isinstance(board := self.space, Board) and (board.cols > board.rows or board.is_box):
            order = np.argsort(board.cell_at(places(board))[np.argmax(board.sides)], kind="stable").tolist()
        if isinstance(board, Board) and (axis := _four_lines(board)) is not None:
            line = divmod(places(board), board.cols)[axis]
            inner = frozenset(np.flatnonzero((line == 1) | (line == 2)).tolist())
        ends: Sequence[int] | None = None
        if self.kind != "closed" or self.end is not None:
            ends = range(self.size) if self.start is None else self.lasts(self.start)
            if self.four_wide:
                ends = [v for v in ends if v not in inner]
        return Task(neighbours, None if ends is None else self.start, ends, self.name, order, inner)

    @property
    def four_wide(self) -> bool:
        """Whether this is a knight's board of four lines, two outer and two inner, with two colours."""
        board = self.rectangle
        if board is None or _four_lines(board) is None:
            return False
        return not (board.wraps_rows and board.rows % 2) and not (board.wraps_columns and board.cols % 2)

    def is_inner(self, v: int) -> bool:
        """On a board that is `four_wide`, whether the vertex is on one of the two middle lines."""
        assert isinstance(self.space, Board)
        return divmod(v, self.space.cols)[_four_lines(self.space) or 0] in (1, 2)


def _four_lines(board: Board) -> int | None:
    """0 if the knight has four unwrapped rows, 1 if four such columns."""
    if board.leaps != KNIGHT or board.is_box or min(board.rows, board.cols) < 3:
        return None
    if board.rows == 4 and not board.wraps_rows:
        return 0
    return 1 if board.cols == 4 and not board.wraps_columns else None


def _neighbours(board: Board) -> Neighbours:
    if board.squares > MAX_SEARCHED_SQUARES or board.squares * len(board.offsets) > MAX_SEARCHED_MOVES:
        raise TooLarge(
            f"this board needs a search, whose limit is {MAX_SEARCHED_SQUARES:,} squares and "
            f"{MAX_SEARCHED_MOVES:,} moves; only the blocks method goes further"
        )
    return Squares(board).neighbours
