"""The search of `fragments` on bitboards, for at most 64 squares of at most 15 neighbours.

It keeps the same invariant. A state is a byte a square for the mates, and seven words with a bit a square:
the squares not done, the ends, the ends that are a move from their mates, and four *planes*. Plane k holds
bit k of each square's number of neighbours that are not done, so one subtraction with borrow updates all
the squares, and a few logical operations find all the forced ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tour_engine.native.bits import signed, trailing_zeros
from tour_engine.native.jit import helper, kernel
from tour_engine.prefix.fragments import DONE, Maze, Squares, record

MAX_SQUARES = 64
MAX_DEGREE = 15

Planes = tuple[int, int, int, int]
_LIVE, _ENDS, _TOUCHING, _PLANES, _SQUARE, _OPTIONS, _MOVES, _MATES, _WORDS = 0, 1, 2, 3, 7, 8, 9, 16, 24


class Stack(NamedTuple):
    """A level for each branch that still has an option to try."""

    adjacent: NDArray[np.int64]
    words: NDArray[np.int64]
    trail: Squares


def _pack(flags: NDArray[np.generic]) -> NDArray[np.int64]:
    """A word for each row of flags."""
    padded = np.zeros((len(flags), 64), np.bool_)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, bitorder="little").view("<i8").astype(np.int64)


def make_stack(maze: Maze, state: Squares, square: int) -> Stack:
    """The stack whose only level is an open state of `fragments`, about to branch on `square`."""
    size = len(maze.degrees)
    mates, counts, squares = state[:size], state[size:-1], np.arange(size)
    live = mates != DONE
    ends = live & (mates != squares)
    touching = ends & maze.allowed[squares, mates]
    options = live & maze.allowed[square] & (squares != mates[square])
    words = np.zeros((size + 1, _WORDS), np.int64)
    words[0, :_SQUARE] = _pack(np.array([live, ends, touching, *(counts >> k & 1 for k in range(4))]))
    words[0, _SQUARE : _MOVES + 1] = square, _pack(options[None])[0], state[-1]
    words[0, _MATES:].view(np.uint8)[:size] = mates
    return Stack(_pack(maze.allowed), words, maze.trail)


@helper
def _decrement(planes: Planes, squares: int) -> Planes:
    ones = planes[0] ^ squares
    borrow = squares & ones
    twos = planes[1] ^ borrow
    borrow &= twos
    fours = planes[2] ^ borrow
    return ones, twos, fours, planes[3] ^ (borrow & fours)


@helper
def _at_most(planes: Planes) -> tuple[int, int, int, int]:
    """The squares whose count is at most 1, 2, 3 and 4."""
    three = ~(planes[2] | planes[3])
    four = three | ~(planes[3] | planes[1] | planes[0])
    return three & ~planes[1], three & ~(planes[1] & planes[0]), three, four


@helper
def _choose(planes: Planes, ends: int, touching: int) -> int:
    """The first end with two options, or else with three, or else any."""
    _, two, three, four = _at_most(planes)
    best = ends & (two | three & touching)
    good = ends & (three | four & touching)
    return trailing_zeros(best if best else good if good else ends)


@kernel
def search(stack: Stack, depth: int, budget: int, out: Squares) -> tuple[int, int, int]:
    """As `fragments.search`."""
    adjacent, words, trail = stack
    mates = words.view(np.uint8)
    first_mate, last_move = 8 * _MATES, np.uint64(len(adjacent) - 1)
    tours = nodes = 0
    while depth >= 0 and nodes < budget:
        nodes += 1
        here = np.uint64(depth)  # unsigned indexes spare numba its test for negative ones
        live, ends, touching = words[here, _LIVE], words[here, _ENDS], words[here, _TOUCHING]
        planes = (
            words[here, _PLANES],
            words[here, _PLANES + 1],
            words[here, _PLANES + 2],
            words[here, _PLANES + 3],
        )
        u, options, moves = words[here, _SQUARE] & 63, words[here, _OPTIONS], np.uint64(words[here, _MOVES])
        words[here, _OPTIONS] = options & (options - 1)
        depth += options & (options - 1) != 0  # the last option takes over its parent's level
        level = np.uint64(depth)
        for word in range(_MATES, _WORDS):
            words[level, word] = words[here, word]

        a = signed(mates[level, first_mate + u])
        while True:
            v = trailing_zeros(options)
            b = signed(mates[level, first_mate + v])
            mates[level, first_mate + a], mates[level, first_mate + b] = b, a
            trail[moves, 0], trail[moves, 1] = u, v
            moves += np.uint64(1)
            planes = _decrement(planes, adjacent[u] & -(ends >> u & 1))
            planes = _decrement(planes, adjacent[v] & -(ends >> v & 1))
            joined, outer = 1 << u | 1 << v, 1 << a | 1 << b
            live ^= ends & joined
            ends ^= joined
            touching = touching & ~outer | outer & -(adjacent[a] >> b & 1)
            one, two, _, _ = _at_most(planes)
            forced = live & (one | two & (~ends | touching))
            if not forced:
                break
            u = trailing_zeros(forced)
            a = signed(mates[level, first_mate + u])
            options = adjacent[u] & live & ~(1 << a)
            if not options:
                break

        if not forced:
            u = _choose(planes, ends, touching)
            words[level, _LIVE], words[level, _ENDS], words[level, _TOUCHING] = live, ends, touching
            for k in range(4):
                words[level, _PLANES + k] = planes[k]
            words[level, _SQUARE], words[level, _MOVES] = u, moves
            words[level, _OPTIONS] = adjacent[u] & live & ~(1 << signed(mates[level, first_mate + u]))
            continue
        depth -= 1
        closes = (moves == last_move) & (touching & live != 0)
        tours += closes
        if len(out) and closes:
            trail[moves, 0], trail[moves, 1] = u, a
            record(trail, out[tours - 1])
            if tours == len(out):
                break
    return depth, tours, nodes
