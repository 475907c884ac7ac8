"""What `verify` says of a route on a board: its first fault, or its properties."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from math import prod

import numpy as np

from knight_tours.formats.grids import Route
from knight_tours.notation import piece_name, size_name, square_name
from knight_tours.records import fields
from knight_tours.single.symmetry import tour_symmetries
from knight_tours.single.written import without_return
from knight_tours.text import plural
from knight_tours.tour import Tour
from tour_engine.errors import TooLarge
from tour_engine.model.board import Board, Cell
from tour_engine.model.features import Features
from tour_engine.model.places import Indexes, legal_moves, places
from tour_engine.model.problem import Kind

_LISTED = 8
_features = lru_cache(maxsize=1)(Features)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What `verify` found. It is true if the tour is valid, and prints as the command's report.

    The sums number the tour from 1, and are empty but on a flat board without holes. `fault_step` is numbered
    as written. A graph has no `rows` or `cols`.
    """

    valid: bool
    rows: int | None
    cols: int | None
    squares: int
    layers: int | None = None
    fault: str | None = None
    fault_step: int | None = None
    closed: bool = False
    symmetry_sentences: tuple[str, ...] = ()
    row_sums: tuple[int, ...] = ()
    column_sums: tuple[int, ...] = ()
    diagonal_sums: tuple[int, ...] = ()
    semimagic: bool = False
    magic: bool = False
    hint: str | None = None
    tour: Tour | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.valid

    @cached_property
    def features(self) -> dict[str, int | str]:
        """A row of `kt.features`. It is empty without a tour, on a graph, and past the features' limits."""
        with suppress(TooLarge):
            if (tour := self.tour) and (board := tour._board):
                columns = _features(board).of(vertices_of(board, tour)[None], tour.kind == "closed")
                return {name: column.tolist()[0] for name, column in columns.items()}
        return {}

    @property
    def symmetries(self) -> str | None:
        """The feature: the words of `--symmetry` that the tour has, or `none`."""
        return str(self.features["symmetries"]) if "symmetries" in self.features else None

    @property
    def headline(self) -> str:
        if self.tour is None or not self.valid:
            return f"Not {'a tour' if self.tour is None else 'the tour wanted'}: {self.fault}."
        board = self.tour._board
        first, last = Tour(board, [self.tour[0], self.tour[-1]]).names
        whole = f"{plural(self.squares, 'square' if board else 'node').replace(',', '')} of"
        whole += f" {size_name(board)}" if board else " the graph"
        part = f"{len(self.tour)} of " * (len(self.tour) < self.squares)
        return (
            f"{'A closed' if self.closed else 'An open'} tour of {part}the {whole}, from {first} to {last}."
        )

    def row(self) -> dict[str, object]:
        """The columns but `tour`, and then the other features, which differ from piece to piece."""
        own = {name: value for name, value in fields(self).items() if name != "tour"}
        return own | {name: value for name, value in self.features.items() if name not in own}

    def __str__(self) -> str:
        lines = [self.headline]
        if not self.valid or self.rows is None:
            return "\n".join([*lines, self.hint] if self.hint else lines)
        lines.append(f"Symmetries: {'; '.join(self.symmetry_sentences) or 'none'}.")
        lines += feature_lines(self.features) if self.features else []
        sums = {"Row": self.row_sums, "Column": self.column_sums, "Diagonal": self.diagonal_sums}
        lines += [f"{line} sums: {_abridged(values, 30)}" for line, values in sums.items() if values]
        return "\n".join([*lines, self._about_sums()] if self.row_sums else lines)

    def _about_sums(self) -> str:
        """Authors differ on what is magic on an oblong board, so there the word is left out."""
        rows, columns = (len(set(sums)) == 1 for sums in (self.row_sums, self.column_sums))
        row, column = self.row_sums[0], self.column_sums[0]
        if self.semimagic and self.rows == self.cols:
            return f"Magic with sum {row}." if self.magic else f"Semimagic with sum {row}, not magic."
        if rows and columns:
            return f"Every row sums to {row}, and every column to {column}."
        if rows or columns:
            same, other = ("row", "columns") if rows else ("column", "rows")
            return f"Every {same} sums to {row if rows else column}, but the {other} differ."
        return "Not semimagic: neither the rows nor the columns have one sum."


def feature_lines(features: Mapping[str, int | str]) -> list[str]:
    lines = [f"Crossings: {features['crossings']}. Turns: {features['turns']}."]
    for title, prefix in (("Angles", "angle_"), ("Slopes", "slope_")):
        counts = {name.removeprefix(prefix): n for name, n in features.items() if prefix in name and int(n)}
        listed = ", ".join(f"{n} at {degrees}" for degrees, n in counts.items())
        lines += [f"{title} (degrees): {listed}."] * bool(counts)
    return lines


def judge(route: Route, kind: Kind | None = None, lengths: tuple[int, int] | None = None) -> Verdict:
    board, last_step = route.board, route.steps[-1] if route.steps else 0
    layers = board.layers if board.is_box else None
    blank = Verdict(valid=False, rows=board.rows, cols=board.cols, squares=board.squares, layers=layers)
    if fault := _first_fault(route, lengths):
        return replace(blank, fault_step=fault[0], fault=fault[1], hint=None if lengths else route.hint)
    tour = Tour(board, tuple(without_return(route, is_short=bool(lengths)).cells))
    verdict, where = of_kind(blank, tour, kind, last_step), _places_of(board, tour)
    sentences = tour_symmetries(
        board, where, closed=tour.closed and kind in (None, "closed"), first=route.first
    )
    verdict = replace(verdict, symmetry_sentences=tuple(sentences))
    return (
        verdict
        if board.holes or board.is_box or len(tour) < board.squares
        else _with_sums(verdict, board, where)
    )


def of_kind(blank: Verdict, found: Tour, kind: Kind | None, last_step: int) -> Verdict:
    """The verdict on a sound tour. If no kind is demanded, or it is of another, it is closed if it closes."""
    closed = found.closed
    fits = kind in (None, "open") or closed == (kind == "closed")
    own: Kind = kind if kind and fits else "closed" if closed else "open"
    verdict = replace(blank, closed=closed, tour=Tour(found._board, found._cells, closed=closed, kind=own))
    if fits:
        return replace(verdict, valid=True)
    ends = " and ".join(Tour(found._board, [found[-1], found[0]]).names)
    why = f"its ends {ends} are{' not' * (kind == 'closed')} a move apart"
    return replace(verdict, fault=f"it is not {kind}, as {why}", fault_step=last_step)


def _places_of(board: Board, cells: Sequence[Cell]) -> Indexes:
    coordinates = np.fromiter(chain.from_iterable(cells), dtype=np.int64).reshape(-1, len(board.sides))
    return np.asarray(board.place(list(coordinates.T)))


def vertices_of(board: Board, cells: Sequence[Cell]) -> Indexes:
    return (
        np.searchsorted(places(board), _places_of(board, cells)) if board.holes else _places_of(board, cells)
    )


def _with_sums(verdict: Verdict, board: Board, where: Indexes) -> Verdict:
    grid = np.empty(len(where), dtype=np.int64)
    grid[where] = np.arange(1, len(where) + 1)
    table = grid.reshape(board.sides)
    rows, columns = tuple(table.sum(axis=1).tolist()), tuple(table.sum(axis=0).tolist())
    diagonals = (int(table.trace()), int(table[::-1].trace())) if verdict.rows == verdict.cols else ()
    semimagic = len(set(rows)) == len(set(columns)) == 1
    magic = semimagic and set(diagonals) == set(rows)
    return replace(
        verdict, row_sums=rows, column_sums=columns, diagonal_sums=diagonals, semimagic=semimagic, magic=magic
    )


def _first_fault(route: Route, lengths: tuple[int, int] | None) -> tuple[int, str] | None:
    board, cells, steps, first, _ = route
    sound, fault = _sound_part(route, whole := len(without_return(route, is_short=bool(lengths)).cells))
    legal = legal_moves(board, _places_of(board, cells[:sound]))
    if not legal.all():
        at = int(legal.argmin())
        a, b = _name(board, cells[at]), _name(board, cells[at + 1])
        move = f"a {piece_name(board.leaps)}'s move"
        return steps[at + 1], f"step {steps[at]} on {a} to step {steps[at + 1]} on {b} is not {move}"
    if fault is None and lengths:
        fault = length_fault(whole, lengths)
    elif fault is None and sound < board.squares:
        visited = set(cells)
        every = map(board.cell_at, range(prod(board.sides)))
        unvisited = (_name(board, cell) for cell in every if cell not in visited and cell not in board.holes)
        left = board.squares - sound
        stop = (
            f"it stops at step {steps[-1]} on {_name(board, cells[-1])}" if cells else "no square is numbered"
        )
        names = _abridged(list(islice(unvisited, _LISTED + 1)), _LISTED)
        fault = f"{stop}, leaving {left} of {board.squares} squares unvisited: {names}"
    return None if fault is None else (first + sound, fault)


def length_fault(length: int, lengths: tuple[int, int]) -> str | None:
    wanted = " to ".join(map(str, dict.fromkeys(lengths)))
    return None if lengths[0] <= length <= lengths[1] else f"its length is {length}, not {wanted}"


def _sound_part(route: Route, length: int) -> tuple[int, str | None]:
    """How many steps are rightly numbered, on the board and on new squares, and what is wrong after them."""
    board, cells, steps, first, _ = route
    seen: dict[Cell, int] = {}
    for at, (cell, step) in enumerate(zip(cells, steps, strict=True)):
        if step != first + at or (at + 1 < len(steps) and steps[at + 1] == step):
            return at, _misnumbering(route)
        if cell not in board:
            place = "a hole" if cell in board.holes else f"off the {size_name(board)} board"
            return at, f"step {step} on {_name(board, cell)} is {place}"
        if seen.setdefault(cell, step) != step and at < length:
            return at, f"step {step} returns to {_name(board, cell)}, visited at step {seen[cell]}"
    return len(cells), None


def _misnumbering(route: Route) -> str:
    board, cells, steps, first, _ = route
    counts = Counter(steps)
    faults = []
    for step in islice((step for step, count in counts.items() if count > 1), 3):
        names = [_name(board, cell) for cell, own in zip(cells, steps, strict=True) if own == step]
        times = "twice" if len(names) == 2 else f"{len(names)} times"
        faults.append((step, f"{step} appears {times} ({_abridged(names, _LISTED, ', ')})"))
    missing = [step for step in range(first, first + board.squares) if step not in counts]
    if missing:
        verb = "is" if len(missing) == 1 else "are"
        before = missing[0] - 1
        after = f", after {before} on {_name(board, cells[steps.index(before)])}" if before in counts else ""
        faults.append((missing[0], f"{_abridged(missing, _LISTED, ', ')} {verb} missing{after}"))
    if steps[-1] >= first + board.squares:
        faults.append((steps[-1], f"{steps[-1]} on {_name(board, cells[-1])} is too high"))
    return "; ".join(text for _, text in sorted(faults))


def _name(board: Board, cell: Cell) -> str:
    return square_name(cell, board.rows) if cell[1] >= 0 else f"row {cell[0] + 1}, column 0"


def _abridged(values: Sequence[object], most: int, gap: str = " ") -> str:
    return gap.join([*map(str, values[:most]), *["..."] * (len(values) > most)])
