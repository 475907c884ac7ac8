"""The textbook search: number a square, try its moves in a fixed order, and take the number back if all fail.

It uses no theorem and no pruning. One function does the searching: as Python at first, so that a small board
is answered at once, and compiled if the search goes on.
"""

from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from tour_engine.errors import NoTour
from tour_engine.finding.effort import LARGEST_DIAGRAM, Effort
from tour_engine.finding.goal import Goal
from tour_engine.model.board import KNIGHT, Board
from tour_engine.model.places import Indexes, Squares

KNIGHT_ORDER = ((-1, -2), (-2, -1), (-2, 1), (1, -2), (-1, 2), (2, -1), (1, 2), (2, 1))
"""(rows down, columns right). Any other piece tries its squares in reading order."""

_STEPS_IN_PYTHON = 150_000
_STEPS_BETWEEN_CLOCKS = 2_000_000
_STEPS_TOLD_SINGLY = 6
_BACKTRACKS_TOLD = 16


def advance(
    targets: Any, firsts: Any, may_end: Any, used: Any, path: Any, untried: Any, length: int, steps: int
) -> tuple[int, int]:
    """Write or take back up to `steps` numbers. Returns the path's new length, and how many were taken back.

    The moves of v are `targets[firsts[v]:firsts[v + 1]]`, and those of `path[i]` are tried from `untried[i]`.
    """
    backtracks = 0
    while steps > 0 and length > 0:
        here = path[length - 1]
        if length == len(path) and may_end[here]:
            break
        steps -= 1
        move, stop = untried[length - 1], firsts[here + 1]
        while move < stop and used[targets[move]]:
            move += 1
        if move < stop:
            there = targets[move]
            untried[length - 1] = move + 1
            used[there], path[length], untried[length] = 1, there, firsts[there]
            length += 1
        else:
            used[here] = 0
            length -= 1
            backtracks += 1
    return length, backtracks


@cache
def compiled() -> Callable[..., tuple[int, int]]:
    """`advance`, ready to run."""
    from tour_engine.native.jit import kernel

    fast: Callable[..., tuple[int, int]] = kernel(advance)
    fast(*[np.zeros(1, dtype=np.uint32)] * 6, 0, 0)
    return fast


def depth_first(goal: Goal, effort: Effort) -> list[int]:
    """Without a start, the squares are tried as the start in reading order."""
    starts = range(1 if goal.kind == "closed" else goal.size) if goal.start is None else [goal.start]
    search = _Search(goal, effort)
    from_the_first = 0
    for start in starts:
        search.begin(start)
        if start == starts[0] and effort.listener and goal.size <= LARGEST_DIAGRAM:
            search.narrate()
        if search.finish():
            effort.say(f"After {search.backtracks} backtracks, every square has its number.", search.path)
            return search.path
        from_the_first = from_the_first or search.backtracks
        effort.say(
            f"Every way on from {goal.name(start)} has failed, so even the 1 is taken back. "
            f"Backtracks so far: {search.backtracks}.",
            labels={start: "x"},
            dead=[start],
        )
    others = f", and from every square after {search.backtracks}" * (len(starts) > 1)
    raise NoTour(
        f"every path from {goal.name(starts[0])} had failed after {from_the_first} backtracks{others}"
    )


class _Search:
    def __init__(self, goal: Goal, effort: Effort) -> None:
        self._goal, self._effort = goal, effort
        effort.tally["backtracks"] = self._length = self._steps = 0
        self._targets, self._firsts = (part.astype(np.uint32) for part in _ordered_moves(goal))
        self._may_end, self._used, self._path, self._untried = np.zeros((4, goal.size), dtype=np.uint32)

    @property
    def backtracks(self) -> int:
        return self._effort.tally["backtracks"]

    @property
    def path(self) -> list[int]:
        return list(self._path.data[: self._length])

    def begin(self, start: int) -> None:
        self._may_end[:] = 0
        self._may_end[list(self._goal.lasts(start))] = 1
        self._used[start], self._path[0], self._untried[0], self._length = 1, start, self._firsts[start], 1

    def finish(self) -> bool:
        while not self._over():
            self._advance(_STEPS_BETWEEN_CLOCKS if self._steps >= _STEPS_IN_PYTHON else 1000)
        return self._length > 0

    def narrate(self) -> None:
        """Search a step at a time, and tell of the first steps and the first dead ends."""
        say, name = self._effort.say, self._goal.name
        order = "in one fixed order"
        if isinstance(board := self._goal.space, Board) and board.leaps == KNIGHT and not board.is_box:
            order += f", as (rows down, columns right): {' '.join(f'({a},{b})' for a, b in KNIGHT_ORDER)}"
        say(f"Write 1 on {name(self.path[0])}. From each square, try the moves {order}.", self.path)
        told = before = self.path
        returning = False
        while not self._over() and self.backtracks < _BACKTRACKS_TOLD:
            self._advance(1)
            path, step = self.path, len(before)
            if len(path) < step:
                if told != before:
                    say(f"Go on in the same way, as far as {step} on {name(before[-1])}.", before)
                why = (
                    "Every move from {} has been tried." if returning else "Dead end: {} has no free square."
                )
                why = "The tour may not end on {}." if step == self._goal.size else why
                taken = f"Take back the {step}: backtrack {self.backtracks}."
                say(f"{why.format(name(before[-1]))} {taken}", before, dead=before[-1:])
                told = path
            elif returning or len(path) <= _STEPS_TOLD_SINGLY:
                which = "next" if returning else "first"
                words = f"The {which} move from {name(before[-1])} to a free square is to {name(path[-1])}"
                say(f"{words}: write {len(path)}.", path, chosen=path[-1:])
                told = path
            before, returning = path, len(path) < step
        if not self._over():
            say("And so on: forwards while a square is free, and back when none is.", self.path)

    def _over(self) -> bool:
        return not self._length or (self._length == len(self._path) and bool(self._may_end[self._path[-1]]))

    def _advance(self, steps: int) -> None:
        self._effort.check_clock()
        arrays = self._targets, self._firsts, self._may_end, self._used, self._path, self._untried
        run: Any = compiled() if steps == _STEPS_BETWEEN_CLOCKS else advance
        views = [array.data for array in arrays] if run is advance else arrays  # Python reads these faster.
        self._length, backtracks = run(*views, self._length, steps)
        self._steps += steps
        self._effort.tally["backtracks"] += backtracks


def _ordered_moves(goal: Goal) -> tuple[Indexes, Indexes]:
    """The `targets` and `firsts` of `advance`."""
    degrees = list(map(len, goal.neighbours))
    sources = np.repeat(np.arange(goal.size), degrees)
    targets = np.fromiter(chain.from_iterable(goal.neighbours), dtype=np.int64)
    rank = targets.copy()
    if isinstance(board := goal.space, Board) and board.leaps == KNIGHT and not board.is_box:
        squares = Squares(board)
        for place, offset in reversed(list(enumerate(KNIGHT_ORDER))):
            rank[squares.reached(offset)[sources] == targets] = place - len(KNIGHT_ORDER)
    return targets[np.lexsort((rank, sources))], np.cumsum([0, *degrees])
