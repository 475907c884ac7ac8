"""The rules of a strip, within a band that slides along it one column at a time.

The band is the column being eliminated and those that the piece reaches from it; its squares take slots
column by column, and the apex of open tours comes after them. Every column has the same rules.

To end the strip with the band, a *tail* eliminates all that is left but the last square. That square is
split into two of degree 1, so that no cycle ever closes: each tour ends as a path between the two, once in
each direction. The tail branches off just before the sweep would first touch the last square.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from tour_engine.frontier.patterns import Rule
from tour_engine.frontier.planner import model
from tour_engine.frontier.rules import choice_rows, elimination, rule, units
from tour_engine.model.board import Board
from tour_engine.native.bits import Array


def reach(board: Board) -> int:
    """The most columns that a move crosses."""
    return max(
        (right for down, right in board.offsets if board.wraps_rows or abs(down) < board.rows), default=0
    )


def slots(board: Board) -> int:
    return (reach(board) + 1) * board.rows + 2


class Band:
    """A column is the rules `before` the branch and those `after` it; `tail` follows `before`."""

    def __init__(self, board: Board, has_apex: bool, seed: int) -> None:
        height, columns = board.rows, reach(board) + 1
        self.height, self.size = height, height * columns
        last, twin, apex = self.size - 1, self.size, self.size + 1
        longer = replace(board, cols=2 * columns)
        ends = [apex] if has_apex else []
        # Squares beyond the band are numbered past the apex: they are only counted, as undecided edges.
        endless = {
            col * height + row: [
                c * height + r + 2 * (c >= columns) for r, c in longer.moves_from((row, col))
            ]
            + ends
            for col in range(columns)
            for row in range(height)
        }
        rows = list(range(height))
        if seed and height > 1:
            swap = seed % (height - 1)
            rows[swap : swap + 2] = rows[swap + 1], rows[swap]
        branch = min((at for at, row in enumerate(rows) if last in endless[row]), default=height)
        if board.wraps_rows:
            rows.sort(key=lambda row: last in endless[row])
            branch = sum(last not in endless[row] for row in rows)

        ending = {
            v: [u for u in around if u <= apex] + [twin] * (last in around) for v, around in endless.items()
        }
        ending[twin] = ending[last]
        rest = [*rows[branch:], *range(height, last)]
        if has_apex:
            ending[apex] = [*range(self.size), twin]
        column, widest = self._rules(endless, rows, (), ())
        self.before, self.after = column[:branch], column[branch:]
        self.tail, widest_tail = self._rules(ending, rest + ends, rows[:branch], (last, twin))
        self.most_pairs = max(widest, widest_tail) // 2
        self.finished = units((last, twin))
        """The one pattern that a tail may end in: both parts of the last square have degree 1."""
        behind = [
            sum(c < 0 for c in self._columns_from(longer, v, columns)) for v in range(self.size - height)
        ]
        self.states = 2.0 if has_apex else 0.15
        self.states *= prod(
            float(model.factors_for().free(n, len(endless[v]) - len(ends))[n]) for v, n in enumerate(behind)
        )
        """The model's guess at a level's size."""

    def _columns_from(self, longer: Board, v: int, columns: int) -> list[int]:
        """The columns that square v reaches in mid-strip, counted from the band's first."""
        col, row = divmod(v, self.height)
        return [c - columns for _, c in longer.moves_from((row, col + columns))]

    def _rules(
        self, around: dict[int, list[int]], order: Sequence[int], done: Sequence[int], single: Sequence[int]
    ) -> tuple[list[Rule], int]:
        """The rules for `order` after `done`, and the widest frontier. `single` ends in degree 1."""
        gone = set(done)
        touched = {*range(self.size - self.height), *(u for v in done for u in around[v])}
        rules, widest = [], 0
        for v in order:
            gone.add(v)
            near = [u for u in around[v] if u not in gone]
            touched.update(near)
            widest = max(widest, len(touched - gone))
            degrees = []
            for u in near:
                left = sum(w not in gone for w in around[u]) if u in around else 2
                most = 1 if u in single else 2
                degrees.append((u, most - left, most))
            rules.append(rule(choice_rows(elimination(v, list(enumerate(near)))), degrees))
        return rules, widest

    def slid(self, patterns: Array) -> Array:
        """The patterns as the next band sees them. Their order stays, as the first column is all zero."""
        squares = 3 * units(range(self.size))
        return (patterns & squares) >> 2 * self.height | patterns & ~squares
