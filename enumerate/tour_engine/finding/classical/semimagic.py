"""A tour of the chessboard whose every row and column sums to 260, by search.

As in Jaenisch's tour, the knight goes right round each of the sixteen squares and diamonds of the four
quarters. Such a quad has one square in each row and column of its quarter. Quad k, from 0, holds the numbers
4k + 1 to 4k + 4, so all rows of a half get the same multiples of four. The search keeps the sum of k at 60 in
each half, and the remainders 1 to 4 at 20 in each line. Tours of other forms are not looked for.
"""

from collections.abc import Iterator
from functools import cache

from tour_engine.errors import BadInput, Unfinished
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.model.board import Board

_Quad = tuple[int, ...]


def semimagic(goal: Goal, effort: Effort) -> list[int]:
    if goal.space != Board(8, 8):
        raise BadInput("the semimagic search is for the knight on the plain 8x8 board")
    effort.say(
        "Go right round each square and diamond of the quarters, and turn back whenever a row or column "
        "can no longer sum to 260."
    )
    # Every square is the image of one in this triangle, so the others would add nothing.
    firsts = [8 * row + col for row in range(4) for col in range(row + 1)]
    effort.random.shuffle(firsts)
    search = _Search(goal, effort)
    for first in firsts if goal.start is None else [goal.start]:
        for path in search.extend([], [first], 0, (0, 0), [0] * 16):
            effort.say(f"Tried {search.tried:,} quads.")
            return path
    raise Unfinished(
        "gave up: no semimagic tour made of whole squares and diamonds has these ends, "
        "and other forms are not searched"
    )


@cache
def _can_add_up(first: int, count: int, total: int) -> bool:
    """Whether `count` different numbers of first..15 can sum to `total`."""
    pairs = count * (count - 1) // 2
    return 0 <= count <= 16 - first and count * first + pairs <= total <= count * 15 - pairs


class _Search:
    def __init__(self, goal: Goal, effort: Effort) -> None:
        self.tried = 0
        self._goal, self._effort = goal, effort
        self._ways = [self._quads_from(v) for v in range(64)]

    def _quads_from(self, first: int) -> list[tuple[_Quad, int]]:
        """The two ways round the quad, each with its squares as bits."""
        paths: list[_Quad] = [(first,)]
        for _ in range(3):
            paths = [(*path, u) for path in paths for u in self._goal.neighbours[path[-1]] if u not in path]
        quads = [
            path
            for path in paths
            if len({v // 8 for v in path}) == len({v % 8 for v in path}) == 4
            and len({(v // 32, v % 8 // 4) for v in path}) == 1
            and first in self._goal.neighbours[path[-1]]
        ]
        self._effort.random.shuffle(quads)
        return [(quad, sum(1 << v for v in quad)) for quad in quads]

    def extend(
        self, path: list[int], entries: list[int], used: int, halves: tuple[int, int], lines: list[int]
    ) -> Iterator[list[int]]:
        """`halves` sum k over the top and the left half, and `lines` the remainders by row and column."""
        self._effort.check_clock()
        k = len(path) // 4
        for entry in entries:
            sums = halves[0] + k * (entry < 32), halves[1] + k * (entry % 8 < 4)
            for quad, bits in self._ways[entry]:
                self.tried += 1
                if (after := self._place(quad, k, used | bits, sums, lines)) is None:
                    continue
                longer = [*path, *quad]
                if k < 15:
                    onward = [u for u in self._goal.neighbours[quad[-1]] if not (used | bits) >> u & 1]
                    yield from self.extend(longer, onward, used | bits, sums, after)
                elif self._goal.allows(longer[0], longer[-1]):
                    yield longer

    @staticmethod
    def _place(quad: _Quad, k: int, used: int, halves: tuple[int, int], lines: list[int]) -> list[int] | None:
        """The lines with the quad added, unless some sum is then out of reach."""
        top, left = (used & 0xFFFFFFFF).bit_count() // 4, (used & 0x0F0F0F0F0F0F0F0F).bit_count() // 4
        if not (_can_add_up(k + 1, 8 - top, 60 - halves[0]) and _can_add_up(k + 1, 8 - left, 60 - halves[1])):
            return None
        rows_due = 8 - (top if quad[0] < 32 else k + 1 - top)
        columns_due = 8 - (left if quad[0] % 8 < 4 else k + 1 - left)
        lines = lines[:]
        for remainder, v in enumerate(quad, 1):
            for line, due in ((v // 8, rows_due), (8 + v % 8, columns_due)):
                lines[line] += remainder
                if not due <= 20 - lines[line] <= 4 * due:
                    return None
        return lines
