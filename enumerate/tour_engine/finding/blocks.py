"""A knight's tour of any rectangle with both sides at least 5, in time linear in its area.

The board is cut into small blocks, of which only the one holding the start can have an odd area. A path runs
through a chain of blocks from the start to the end, and every other block gets a closed tour. Neighbouring
tiles are then joined by exchanging two moves across their border, as in `patching`. A tile is searched for
once per shape and pair of ends, and a join once per pair of tiles.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np

from tour_engine.errors import BadInput, Unfinished
from tour_engine.finding.classical.circuits import letter, looped
from tour_engine.finding.effort import LARGEST_DIAGRAM, Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import square_colour
from tour_engine.finding.patching import Groups
from tour_engine.finding.solver import attempt
from tour_engine.finding.task import Task
from tour_engine.model.board import Board, Cell
from tour_engine.model.places import Indexes

_ATTEMPTS = 30
_NOWHERE = -1


class _Tile(NamedTuple):
    """A block's shape, and the ends of its path as vertices of the block; None for a closed tour."""

    rows: int
    cols: int
    ends: tuple[int, int] | None = None


def blocks(goal: Goal, effort: Effort) -> Indexes:
    board = goal.rectangle_for("blocks")
    if min(board.rows, board.cols) < 5:
        raise BadInput("the blocks method needs both sides to be at least 5; auto handles narrower boards")
    for _ in range(_ATTEMPTS):
        ends = flat_ends(goal, effort)
        walk = _Assembly(board, ends, effort).build()
        if walk is not None:
            if goal.start is not None and walk[0] != goal.start:
                walk = np.roll(walk, -int(np.flatnonzero(walk == goal.start)[0]))
            return walk
    raise Unfinished(
        f"gave up after {_ATTEMPTS} attempts to fit the blocks together; the auto method is surer"
    )


def flat_ends(goal: Goal, effort: Effort) -> tuple[int, int] | None:
    """Ends that serve the goal and that the colours allow without wrapping; None if a cycle will do."""
    board, odd = goal.rectangle_for("blocks"), goal.size % 2
    if goal.takes_any_cycle and not odd:
        return None
    corner = [r * board.cols + c for r in range(min(board.rows, 5)) for c in range(min(board.cols, 5))]
    firsts = [0] if goal.start is None else [goal.start]
    if goal.takes_any_cycle and (goal.kind == "closed" or square_colour(board, firsts[0])):
        pairs = [(first, last) for first in corner for last in goal.around(first)]
    else:
        lasts = corner if goal.end is None else [goal.end]
        pairs = [pair for pair in product(firsts, lasts) if pair[0] != pair[1] and goal.allows(*pair)]
    allowed = [(0, 0)] if odd else [(0, 1), (1, 0)]
    pairs = [(a, b) for a, b in pairs if (square_colour(board, a), square_colour(board, b)) in allowed]
    if not pairs:
        raise BadInput("the blocks method uses no wrapped moves, and the colours then forbid these ends")
    return effort.random.choice(pairs)


def _cuts(length: int, unit: int, through: int) -> list[int]:
    """Borders of tiles `unit` long. The tile that holds `through` takes the remainder as well."""
    sizes = [unit] * max(length // unit, 1)
    sizes[min(through // unit, len(sizes) - 1)] += length - sum(sizes)
    return [0, *accumulate(sizes)]


class _Assembly:
    def __init__(self, board: Board, ends: tuple[int, int] | None, effort: Effort) -> None:
        self._flat = Board(board.rows, board.cols)
        self._ends = ends
        self._effort = effort
        row, col = divmod(ends[0] if ends else 0, board.cols)
        unit = 8 if 5 in (board.rows, board.cols) else 6  # 5x6 has too few tours to choose from
        self._tops, self._lefts = _cuts(board.rows, unit, row), _cuts(board.cols, unit, col)
        self._tiles = {
            (i, j): _Tile(bottom - top, right - left)
            for i, (top, bottom) in enumerate(pairwise(self._tops))
            for j, (left, right) in enumerate(pairwise(self._lefts))
        }
        self._tours: dict[_Tile, list[Cell] | None] = {}
        self._crossings: list[tuple[int, int]] = []
        self._chain: list[Cell] = []

    def build(self) -> Indexes | None:
        if self._ends and not self._lay_chain(*self._ends):
            return None
        if not all(map(self._tour, dict.fromkeys(self._tiles.values()))):
            return None
        next_to = self._table()
        if not self._join(next_to):
            return None
        if self._effort.listener:
            self._explain(next_to)
        # A square's two neighbours add up to a number from which either gives the other.
        sums = next_to.reshape(-1, 2).sum(axis=1).data
        walk = np.empty(self._flat.squares, dtype=np.int64)
        steps = walk.data
        behind, here = (_NOWHERE, self._ends[0]) if self._ends else (int(next_to[0]), 0)
        for step in range(len(walk)):
            steps[step] = here
            behind, here = here, sums[here] - behind
        return walk

    def _tour(self, tile: _Tile) -> list[Cell] | None:
        if tile not in self._tours:
            neighbours = Goal(Board(tile.rows, tile.cols)).neighbours
            task = Task(neighbours, tile.ends[0], tile.ends[1:]) if tile.ends else Task(neighbours)
            path = attempt(task, self._effort)
            self._tours[tile] = [divmod(v, tile.cols) for v in path] if path else None
        return self._tours[tile]

    def _block_of(self, v: int) -> Cell:
        row, col = divmod(v, self._flat.cols)
        return bisect_right(self._tops, row) - 1, bisect_right(self._lefts, col) - 1

    def _corner(self, block: Cell) -> int:
        return self._tops[block[0]] * self._flat.cols + self._lefts[block[1]]

    def _set_path(self, block: Cell, first: int, last: int) -> bool:
        rows, cols, _ = self._tiles[block]
        (a, b), (c, d) = (divmod(v - self._corner(block), self._flat.cols) for v in (first, last))
        self._tiles[block] = _Tile(rows, cols, (a * cols + b, c * cols + d))
        return first != last and self._tour(self._tiles[block]) is not None

    def _lay_chain(self, first: int, last: int) -> bool:
        (i, j), final = self._block_of(first), self._block_of(last)
        self._chain = [(i, j)]
        while (i, j) != final:
            i, j = (
                (i + (1 if i < final[0] else -1), j)
                if i != final[0]
                else (i, j + (1 if j < final[1] else -1))
            )
            self._chain.append((i, j))
        for block, following in pairwise(self._chain):
            for leave, enter in self._moves_between(block, following):
                if self._set_path(block, first, leave) and (
                    following != final or self._set_path(final, enter, last)
                ):
                    self._crossings.append((leave, enter))
                    first = enter
                    break
            else:
                return False
        return self._set_path(final, first, last)

    def _moves_between(self, block: Cell, other: Cell) -> Iterator[tuple[int, int]]:
        (i, j), cols = block, self._flat.cols
        rows_here, cols_here = range(*self._tops[i : i + 2]), range(*self._lefts[j : j + 2])
        if other[0] != i:
            rows_here = rows_here[-2:] if other[0] > i else rows_here[:2]
        else:
            cols_here = cols_here[-2:] if other[1] > j else cols_here[:2]
        for row, col in product(rows_here, cols_here):
            for r, c in self._flat.moves_from((row, col)):
                if self._block_of(r * cols + c) == other:
                    yield row * cols + col, r * cols + c

    def _table(self) -> Indexes:
        """Entries 2v and 2v + 1 are the neighbours of v on its tile."""
        corners: dict[_Tile, list[int]] = {}
        for block, tile in self._tiles.items():
            corners.setdefault(tile, []).append(self._corner(block))
        next_to = np.empty((self._flat.squares, 2), dtype=np.int64)
        for tile, starts in corners.items():
            walks = np.add.outer(starts, [r * self._flat.cols + c for r, c in self._tours[tile] or ()])
            next_to[walks, 0], next_to[walks, 1] = np.roll(walks, 1, axis=1), np.roll(walks, -1, axis=1)
        for leave, enter in self._crossings:
            next_to[leave, 1], next_to[enter, 0] = enter, leave
        if self._ends:
            next_to[self._ends[0], 0] = next_to[self._ends[1], 1] = _NOWHERE
        return next_to.reshape(-1)

    def _join(self, table: Indexes) -> bool:
        next_to, across = table.data, len(self._lefts) - 1
        groups = Groups(len(self._tiles))
        for (i, j), (k, m) in pairwise(self._chain):
            groups.unite(i * across + j, k * across + m)
        known: dict[tuple[_Tile, _Tile, bool], list[int]] = {}

        def switch(a: int, b: int, c: int, d: int) -> bool:
            """Exchange the moves a-b and c-d for a-c and b-d, if they are there."""
            if b not in next_to[2 * a : 2 * a + 2] or d not in next_to[2 * c : 2 * c + 2]:
                return False
            for v, old, new in ((a, b, c), (b, a, d), (c, d, a), (d, c, b)):
                next_to[2 * v + (next_to[2 * v] != old)] = new
            return True

        for (i, j), tile in self._tiles.items():
            for other in ((i, j - 1), (i - 1, j)):
                here, there = i * across + j, other[0] * across + other[1]
                if min(other) < 0 or groups.root(here) == groups.root(there):
                    continue
                key, corner = (tile, self._tiles[other], other[0] == i), self._corner((i, j))
                if key in known and switch(*[corner + v for v in known[key]]):
                    groups.unite(here, there)
                elif found := next(self._switches((i, j), other, next_to), None):
                    switch(*found)
                    known[key] = [v - corner for v in found]
                    groups.unite(here, there)
        return groups.count == 1

    def _switches(self, block: Cell, other: Cell, next_to: memoryview) -> Iterator[tuple[int, int, int, int]]:
        cols = self._flat.cols
        for a, c in self._moves_between(block, other):
            for b, d in product(next_to[2 * a : 2 * a + 2], next_to[2 * c : 2 * c + 2]):
                inside = _NOWHERE not in (b, d) and (self._block_of(b), self._block_of(d)) == (block, other)
                if inside and abs((b // cols - d // cols) * (b % cols - d % cols)) == 2:
                    yield a, b, c, d

    def _explain(self, next_to: Indexes) -> None:
        say, blocks = self._effort.say, len(self._tiles)
        drawn = self._flat.squares <= LARGEST_DIAGRAM
        lines = {}
        for block, tile in self._tiles.items() if drawn else ():
            line = [self._corner(block) + r * self._flat.cols + c for r, c in self._tours[tile] or ()]
            lines[block] = line if tile.ends else looped(line)
        shapes = ", ".join(sorted({f"{tile.rows}x{tile.cols}" for tile in self._tiles.values()}))
        say(
            f"Cut the board into {blocks} block{'s' * (blocks > 1)} of shape {shapes}.",
            labels={v: letter(index) for index, line in enumerate(lines.values()) for v in line},
        )
        if self._chain:
            chain = [v for block in self._chain for v in lines.pop(block, ())]
            lines = {self._chain[0]: chain, **lines} if drawn else {}
            caption = f"Run a path from the start to the end through {len(self._chain)} of them, one by one."
            say(caption, chain, added=self._crossings)
        if joins := blocks - max(len(self._chain), 1):
            say(f"Give each {'other ' * bool(self._chain)}block a closed tour.", lines=list(lines.values()))
            before, after = (_moves(self._table()), _moves(next_to)) if drawn else (set(), set())
            say(
                f"Make {joins} join{'s' * (joins > 1)}: each swaps two moves in blocks for two between them.",
                lines=sorted(before & after),
                added=sorted(after - before),
                dropped=sorted(before - after),
            )


def _moves(next_to: Indexes) -> set[tuple[int, int]]:
    return {(place // 2, u) for place, u in enumerate(next_to.tolist()) if place // 2 < u}
