"""Where a box's layers lie in a picture. One unit is a square, and y runs down."""

import math

from tour_engine.model.board import Board, Cell

_GAP_ACROSS, _GAP_DOWN = 1.4, 2.0
_ARC_PIECES, _BEND = 16, 0.3
_MOST_BEND = 3.6
"""Four times the squares by which a long arc leaves the straight line."""


class Layers:
    """Side by side from the first, in as many lines as keep the picture about twice as wide as high."""

    def __init__(self, board: Board) -> None:
        self._across, self._down = board.cols + _GAP_ACROSS, board.rows + _GAP_DOWN
        lines = max(1, round(math.sqrt(board.layers * self._across / self._down / 2.5)))
        self._in_line = math.ceil(board.layers / lines)
        lines = math.ceil(board.layers / self._in_line)
        self.size = self._in_line * self._across - _GAP_ACROSS, lines * self._down - _GAP_DOWN

    def place(self, cell: Cell) -> tuple[float, float]:
        """The middle of a square. A flat board is one layer."""
        line, along = divmod((*cell, 0)[2], self._in_line)
        return cell[1] + along * self._across, cell[0] + line * self._down

    def arc(self, a: Cell, b: Cell) -> list[tuple[float, float]]:
        """A move between layers. It bends, or it would hide the moves and squares in line with it."""
        (x, y), (far_x, far_y) = sorted((self.place(a), self.place(b)))
        parts = [step / _ARC_PIECES for step in range(_ARC_PIECES + 1)]
        bend = min(_BEND, _MOST_BEND / math.dist((x, y), (far_x, far_y)))
        bends = [(t, bend * t * (1 - t)) for t in parts]
        return [
            (x + t * (far_x - x) + k * (far_y - y), y + t * (far_y - y) - k * (far_x - x)) for t, k in bends
        ]
