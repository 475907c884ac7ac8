"""A board's geometry on whole arrays of squares, for boards too large to take a square at a time.

The rules are those of `Board`. A *place* is `Board.place` of a cell, and so counts holes; a vertex does not.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tour_engine.model.board import Board, Cell
from tour_engine.model.motions import Motion

Indexes = NDArray[np.int64]


def places(board: Board) -> Indexes:
    """By vertex."""
    free = np.ones(prod(board.sides), dtype=bool)
    free[[board.place(hole) for hole in board.holes]] = False
    return np.flatnonzero(free)


def vertex_of(board: Board, cell: Cell) -> int:
    return int(board.place(cell)) - sum(hole < cell for hole in board.holes)


def cell_of(board: Board, v: int) -> Cell:
    return board.cells[v] if board.holes else board.cell_at(v)


@lru_cache(maxsize=4)
def legal_offsets(board: Board) -> list[Cell]:
    """The offsets that lead to another square from somewhere. Only with a twist can two lead to the same."""
    periods = (board.rows * board.wraps_rows, board.cols * board.wraps_columns * (1 + board.twisted), 0)
    offsets: set[tuple[Any, ...]] = {
        tuple(x % period if period else x for x, period in zip(offset, periods, strict=False))
        for offset in board.offsets
    }
    reaches = [period or side for period, side in zip(periods, board.sides, strict=False)]
    return sorted(
        offset for offset in offsets if any(offset) and all(map(int.__lt__, map(abs, offset), reaches))
    )


def legal_moves(board: Board, walk: Indexes) -> NDArray[np.bool_]:
    """For each two successive places on `walk`, whether they are a move apart."""
    if board.rides and board.holes:
        steps = pairwise(map(board.cell_at, walk.tolist()))
        return np.array([b in board.moves_from(a) for a, b in steps], np.bool_)
    cells = board.cell_at(walk)
    gaps = [np.diff(along) for along in cells]
    for gap, side, wraps in zip(gaps, board.sides, (board.wraps_rows, board.wraps_columns), strict=False):
        if wraps:
            gap %= side
    legal = np.zeros(len(gaps[0]), dtype=bool)
    for offset in legal_offsets(board):
        if board.twisted:
            pairs = zip(board.reached([x[:-1] for x in cells], offset), (x[1:] for x in cells), strict=True)
        else:
            pairs = zip(gaps, offset, strict=True)
        legal |= reduce(np.logical_and, (found == wanted for found, wanted in pairs))
    legal &= walk[1:] != walk[:-1]
    return legal


class Squares:
    """All of a board's squares at once. Each answer is an array by vertex."""

    def __init__(self, board: Board) -> None:
        self.board = board
        where = places(board).astype(np.int32)
        self.cells = board.cell_at(where)
        self._vertex = np.full(prod(board.sides), -1, np.int32)
        self._vertex[where] = np.arange(len(where))

    def vertices(self, cells: Sequence[Any]) -> NDArray[np.int32]:
        """-1 for a hole, and off the board."""
        inside = self.board.within(cells)
        return np.where(inside, self._vertex[self.board.place(cells) * inside], -1)

    def reached(self, offset: Sequence[int]) -> NDArray[np.int32]:
        return self.vertices(self.board.reached(self.cells, list(np.array(offset, np.int64))))

    def moved(self, motion: Motion) -> NDArray[np.int32]:
        return self.vertices(self.board.moved(motion, self.cells))

    @cached_property
    def neighbours(self) -> list[tuple[int, ...]]:
        """The same graph as `board.graph`."""
        if self.board.rides:
            return list(self.board.graph.neighbours)
        own, offsets = np.arange(self.board.squares), legal_offsets(self.board)
        table = np.empty((len(own), len(offsets)), dtype=np.int32)
        for column, offset in enumerate(offsets):
            table[:, column] = self.reached(offset)
        if self.board.twisted:
            table.sort(axis=1)
            table[:, 1:][table[:, 1:] == table[:, :-1]] = -1
            table[table == own[:, None]] = -1
        # Going through an array of objects makes all mentions of a vertex share one int.
        targets = own.astype(object)[table[table >= 0]].tolist()
        stops = np.cumsum((table >= 0).sum(axis=1)).tolist()
        return [tuple(targets[a:b]) for a, b in zip([0, *stops], stops, strict=False)]
