"""What tours look like: their crossings, angles, slopes and symmetries, for whole arrays of tours at once.

Moves are measured on the unrolled plane. Where several leaps lead from one square to the same other, as on a
small torus, the move is the one that crosses no join, or else the shortest.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.board import Board
from tour_engine.model.fixing import Tours, by_length, ways
from tour_engine.model.motions import NAMED
from tour_engine.model.places import Squares
from tour_engine.model.scores import Score

MAX_SQUARES, MAX_LEAP = 1_000_000, 32
STRAIGHT = 180

_SQUARES_TOGETHER = 1 << 18
_Array = NDArray[Any]


class Features:
    """The tables that one board needs, made once. A *leap* here is an index into `board.offsets`."""

    def __init__(self, board: Board | None) -> None:
        if board is None:
            raise BadInput("features need a board: a graph has only its nodes and edges")
        if board.squares > MAX_SQUARES or max(map(max, board.offsets)) > MAX_LEAP:
            raise TooLarge(f"features are for up to {MAX_SQUARES:,} squares and leaps of up to {MAX_LEAP}")
        self.board = board
        self._squares = Squares(board)
        self._steps = np.array(board.offsets)
        upside_down = [board.offsets.index((-step[0], *step[1:])) for step in board.offsets]
        self._seen = np.array([range(len(board.offsets)), upside_down], np.int16)
        """A leap as it looks from a square that is reached the right way up, and upside down."""
        lengths = np.sqrt((self._steps**2).sum(axis=1))
        cosines = np.clip(self._steps @ self._steps.T / np.outer(lengths, lengths), -1, 1)
        self._angles = np.rint(np.degrees(np.arccos(cosines))).astype(np.uint8)
        self._slopes = (
            np.rint(np.degrees(np.arctan2(-self._steps[:, 0], self._steps[:, 1]))).astype(int) % 180
        )
        self._possible_angles = np.unique(self._angles[~np.eye(len(self._steps), dtype=np.bool_)]).tolist()
        self._shortest_first = np.argsort(lengths, kind="stable").tolist()

    def of(self, tours: Tours, closed: bool) -> dict[str, _Array]:
        """A column for each feature, with a value for each tour. `symmetries` is text."""
        together = max(1, _SQUARES_TOGETHER // self.board.squares)
        places, alike = zip(*by_length(tours), strict=True)
        parts = [
            self._of(own[at : at + together], closed)
            for own in alike
            for at in range(0, len(own) or 1, together)
        ]
        order = np.concatenate(places).argsort(kind="stable")
        return {name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]}

    def _of(self, tours: Tours, closed: bool) -> dict[str, _Array]:
        tours = np.ascontiguousarray(tours)
        sources = tours if closed else tours[:, :-1]
        targets = np.roll(tours, -1, axis=1) if closed else tours[:, 1:]
        out, back = self._leaps(sources, targets)
        corners = self._angles[np.roll(back, 1, axis=1), out][:, 0 if closed else 1 :]
        found: dict[str, _Array] = {"closed": np.full(len(tours), closed)}
        found["crossings"] = self._crossings((sources, out), (targets, back))
        found["turns"] = (corners != STRAIGHT).sum(axis=1)
        found |= {f"angle_{angle}": (corners == angle).sum(axis=1) for angle in self._possible_angles}
        if not self.board.is_box:
            # A move across the twist has two slopes, and counts as it leaves the earlier of its squares.
            slopes = self._slopes.astype(np.uint8)[np.where(sources < targets, out, back)]
            found |= {f"slope_{slope}": (slopes == slope).sum(axis=1) for slope in np.unique(self._slopes)}
            found["symmetries"] = self._symmetries(tours, closed)
        return found

    @property
    def names(self) -> list[str]:
        """Those of the numeric columns."""
        slopes = [] if self.board.is_box else np.unique(self._slopes).tolist()
        angles = (f"angle_{angle}" for angle in self._possible_angles)
        return ["crossings", "turns", *angles, *(f"slope_{slope}" for slope in slopes)]

    def score(self, name: str) -> Score:
        """One of `names`, as gains on the edges of the board's graph."""
        low, high = np.array(self.board.graph.edges, np.int64).reshape(-1, 2).T
        (out, back), edges = self._leaps(low, high), np.arange(len(low))
        edge_at = np.full((len(self._steps), self.board.squares + 1), -1)  # Vertex -1 has no moves.
        edge_at[out, low] = edge_at[back, high] = edges
        kind, _, degrees = name.partition("_")
        if kind == "slope":
            twice = [(edges[self._slopes[out] == int(degrees)],) * 2] * 2
        elif kind == "crossings":
            twice = [
                (edge_at[a, :-1], edge_at[self._seen[turned, b], vertices])
                for vertices, turned, pairs in self._crossers
                for a, b in pairs
            ]
        else:
            wanted = self._angles != STRAIGHT if kind == "turns" else self._angles == int(degrees)
            twice = [(edge_at[a], edge_at[b]) for a, b in np.argwhere(wanted) if a != b]
        pairs = np.sort(np.concatenate([np.zeros((2, 0), np.int64), *twice], axis=1), axis=0)
        pairs, times = np.unique(pairs[:, pairs[0] >= 0], axis=1, return_counts=True)
        return Score(name, 0, tuple(zip(*pairs.tolist(), (times // 2).tolist(), strict=True)))

    def _reached(self, offset: Any) -> tuple[_Array, _Array]:
        """From each square: the vertex at this offset, or -1, and whether that is upside down."""
        return self._squares.reached(offset), self.board.turns_over(self._squares.cells, offset).astype(
            np.int8
        )

    @cached_property
    def _targets(self) -> list[tuple[_Array, _Array]]:
        """By leap and square: the later square that it is the chosen way to, or -1, and the leap back."""
        found = [self._reached(step) for step in self.board.offsets]
        own = np.arange(self.board.squares)
        for vertices, _ in found:
            vertices[vertices <= own] = -1
        if self.board.wrap != "none":
            ranks = {}
            for rank, leap in enumerate(self._shortest_first):
                flat = [
                    x + step for x, step in zip(self._squares.cells, self.board.offsets[leap], strict=True)
                ]
                ranks[leap] = rank + len(found) * ~self.board.within(flat)
            for a, b in product(ranks, ranks):
                found[a][0][(found[a][0] == found[b][0]) & (ranks[b] < ranks[a])] = -1
        # The offsets are sorted, so the opposite of each stands as far from the other end.
        return [(vertices, self._seen[turned, -1 - leap]) for leap, (vertices, turned) in enumerate(found)]

    def _leaps(self, sources: Tours, targets: Tours) -> tuple[_Array, _Array]:
        """For each move, the leap that leaves its source, and the one that leads back from its target."""
        low, high = np.minimum(sources, targets).astype(np.intp), np.maximum(sources, targets)
        up, down = np.zeros((2, *low.shape), np.int16)
        for leap, (vertices, back) in enumerate(self._targets):
            if vertices.max() >= 0:
                here = vertices[low] == high
                up += here * np.int16(leap)
                down += here * back[low]
        return np.where(sources < targets, up, down), np.where(sources < targets, down, up)

    def _crossings(self, *ends: tuple[Tours, _Array]) -> _Array:
        """Pairs of moves that meet in one point, which is an end of neither."""
        count, size = len(ends[0][0]), self.board.squares
        used = np.zeros((len(self._steps), size + 1, count), np.bool_)  # Vertex -1 has no moves.
        for squares, leaps in ends:
            used[leaps, squares, np.arange(count)[:, None]] = True
        twice = np.zeros(count, np.int64)
        for vertices, turned, pairs in self._crossers:
            met = np.zeros((size, count), np.uint16)
            for a, b in pairs:
                met += used[a, :-1] & used[self._seen[turned, b], vertices]
            twice += met.sum(axis=0, dtype=np.int64)
        return twice // 2

    @cached_property
    def _crossers(self) -> list[tuple[_Array, _Array, list[tuple[int, int]]]]:
        """For each offset: what it reaches, and the forward leaps a from here and b from there that cross."""
        found: dict[tuple[int, ...], list[tuple[int, int]]] = {}
        # A twist turns the rows over, so it is by its columns that a move has one forward direction.
        forward = [k for k, step in enumerate(self.board.offsets) if (step[1] or step[0] or step[-1]) > 0]
        for a, b in product(forward, forward):
            for offset in _crossing_offsets(self._steps[a], self._steps[b]):
                found.setdefault(offset, []).append((a, b))
        return [(*self._reached(offset), pairs) for offset, pairs in found.items()]

    @cached_property
    def _images(self) -> dict[str, _Array]:
        """A motion that moves no square, as on a board of one line, is no symmetry to speak of."""
        board = self.board
        images = {
            name: self._squares.moved(motion) for name, motion in NAMED.items() if motion in board.motions
        }
        return {name: image for name, image in images.items() if (image != np.arange(len(image))).any()}

    def _symmetries(self, tours: Tours, closed: bool) -> _Array:
        way = dict(zip(self._images, ways(tours, list(self._images.values()), closed), strict=True))
        has = {name: found != 0 for name, found in way.items()}
        if closed and "half-turn" in way:
            has |= {"eulerian": way["half-turn"] > 0, "bergholtian": way["half-turn"] < 0}
        codes = sum((flags << bit for bit, flags in enumerate(has.values())), np.zeros(len(tours), np.int64))
        kinds, index = np.unique(codes, return_inverse=True)
        words = [
            " ".join(name for bit, name in enumerate(has) if code >> bit & 1) or "none" for code in kinds
        ]
        return np.array(words, object)[index]


def _crossing_offsets(a: _Array, b: _Array) -> Iterator[tuple[int, ...]]:
    """The offsets d with s * a = d + t * b for some s and t strictly between 0 and 1."""
    dimensions = len(a)
    a, b = (np.pad(step, (0, 3 - dimensions)) for step in (a, b))
    corners, normal = np.array([0 * a, a, -b, a - b]), np.cross(a, b)
    box = np.mgrid[tuple(map(slice, corners.min(axis=0), corners.max(axis=0) + 1))].reshape(3, -1).T
    s, t, whole = np.cross(box, b) @ normal, np.cross(box, a) @ normal, normal @ normal
    inside = (box @ normal == 0) & (s > 0) & (s < whole) & (t > 0) & (t < whole)
    return map(tuple, box[inside, :dimensions].tolist())
