"""The rotations and reflections of a board in words, and what they do to a tour."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from math import gcd, prod

import numpy as np

from tour_engine.model.board import Board
from tour_engine.model.motions import NAMED, Motion
from tour_engine.model.places import Indexes, places

WORDS = {
    NAMED["half-turn"]: "a half turn",
    NAMED["quarter-turn"]: "a quarter turn clockwise",
    Motion((1, 0), (True, False)): "a quarter turn anticlockwise",
    NAMED["left-right"]: "a left-right mirror",
    NAMED["top-bottom"]: "a top-bottom mirror",
    NAMED["antidiagonal"]: "a mirror in the falling diagonal",
    NAMED["diagonal"]: "a mirror in the rising diagonal",
}


@lru_cache(maxsize=4)
def board_symmetries(board: Board) -> dict[str, Motion]:
    """The board's motions that move squares differently, without the identity. This builds no graph."""
    corners = np.array(list(product(*((0, side - 1) for side in board.sides)))).T
    sample = board.cell_at(places(board)) if board.holes else corners
    different: dict[bytes, Motion] = {}
    for motion in (board.motions[0], *(each for each in WORDS if each in board.motions), *board.motions):
        different.setdefault(np.array(board.moved(motion, list(sample))).tobytes(), motion)
    return {_in_words(motion): motion for motion in list(different.values())[1:]}


def among(board: Board, motions: Iterable[Motion]) -> dict[str, Motion]:
    kept = set(motions)
    return {words: motion for words, motion in board_symmetries(board).items() if motion in kept}


def _in_words(motion: Motion) -> str:
    """A box's motions have no common names. A minus counts from the other side."""
    axes = ("-" * flip + ("row", "column", "layer")[axis] for axis, flip in zip(*motion, strict=True))
    return WORDS.get(motion, f"the motion to ({', '.join(axes)})")


def _stays_a_move(board: Board, motion: Motion, move: Indexes, step_at: Indexes, size: int) -> bool:
    """A quick test that rules most symmetries out."""
    a, b = (step_at[board.place(board.moved(motion, board.cell_at(place)))] for place in move.tolist())
    return abs(a - b) in (1, size - 1)


def tour_symmetries(board: Board, route: Indexes, *, closed: bool, first: int) -> list[str]:
    """A sentence for each symmetry that keeps the tour's pattern of moves. Steps count from `first`."""
    size = len(route)
    steps = np.arange(size)
    step_at = np.full(prod(board.sides), -1)
    step_at[route] = steps
    cells, sentences = board.cell_at(route), []
    for name, motion in board_symmetries(board).items():
        if size > 2 and not _stays_a_move(board, motion, route[size // 3 :][:2], step_at, size):
            continue
        image = step_at[board.place(board.moved(motion, cells))]
        shift = int(image[0])
        if closed and np.array_equal(image, (shift + steps) % size):
            run = gcd(shift, size)
            onto = f"{first + shift}-{first + shift + run - 1}"
            sentences.append(f"{name} maps moves {first}-{first + run - 1} onto {onto}")
        elif (closed or shift == size - 1) and np.array_equal(image, (shift - steps) % size):
            sentences.append(f"{name} reverses the tour, taking step {first} to step {first + shift}")
    return sentences
