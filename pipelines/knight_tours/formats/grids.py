"""Tours and puzzles as grids of numbers, with whatever titles and labels surround them.

A text can have several readings: with labels or without, by separators or by how its columns line up. One
that is a tour wins, and otherwise the one with the fewest faults. Some count only if they are tours.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from knight_tours.formats.cells import Row, are_labels, in_blocks, in_columns, is_size_line, read_rows
from knight_tours.text import quote
from tour_engine.board import Board, Cell
from tour_engine.errors import BadInput
from tour_engine.places import legal_moves

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"([0-9]{1,9})(?:\.0*)?")
_MARK = re.compile(r"|-0*1(?:\.0*)?|([\W_xX])\1*|[.\u00b7?*]+|[^\W\d_]{1,2}|null|None|nan|NaN")

_Table = list[list[str]]


class Route(NamedTuple):
    """What a text says, right or wrong: squares may repeat or lie off the board, and steps may be missing."""

    board: Board
    cells: list[Cell]
    steps: Sequence[int]
    """The number written for each of `cells`, in rising order."""
    first: int = 1
    """The number of the first step: 0 or 1."""
    hint: str | None = None
    """How it could be read as a tour, if it is not one."""


def listed(board: Board, cells: list[Cell]) -> Route:
    return Route(board, cells, range(1, len(cells) + 1))


class _Reading(NamedTuple):
    route: Route
    faults: int
    table: _Table

    @property
    def is_tour(self) -> bool:
        return not self.faults and len(self.route.cells) >= self.route.board.squares


@dataclass(frozen=True)
class GridReader:
    board: Board | None = None
    played: Callable[[Board], Board] = replace
    """Gives a board its piece and wrap."""
    holes: str | None = None
    to_complete: bool = False

    def routes(self, text: str) -> list[Route]:
        rows = read_rows(text, (self.holes or "").replace(",", ""), slashes=True)
        width = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
        titles = {at for at, row in enumerate(rows) if self._is_title(row, width)}
        kept = [at for at, row in enumerate(rows) if row.cells and at not in titles]
        if not kept:
            raise BadInput(
                "found no tour: expected a grid of numbers, squares such as a1 b3, or pairs such as (0,0)"
            )
        start = max((at + 1 for at in titles if at < kept[0]), default=0)
        whole = rows[start : min((at for at in titles if at > kept[-1]), default=len(rows))]
        parted = [
            rows[b]._replace(gap=rows[b].gap + 9 * (b - a - 1)) for a, b in pairwise([kept[0] - 1, *kept])
        ]
        options, blocks = [], in_blocks(parted)
        if len(blocks) > 1 and min(map(len, blocks)) > 1:
            with suppress(BadInput):
                options.append([self._best(block) for block in blocks])
        try:
            options.insert(len(options) * self.to_complete, [self._best(whole)])
        except BadInput:
            if not options:
                raise
        return [self._settled(each) for each in min(options, key=lambda some: sum(r.faults for r in some))]

    def _is_cell(self, cell: str) -> bool:
        return bool(_NUMBER.fullmatch(cell) or _MARK.fullmatch(cell) or self._is_hole(cell))

    def _is_hole(self, cell: str) -> bool:
        if self.holes is None or cell.startswith("#"):
            return cell.startswith("#") and not cell.strip("#")
        if not cell:
            return " " in self.holes or not self.holes
        return _mark(cell) in map(_mark, re.findall(r"-?[0-9]+|\S", self.holes)) or cell == self.holes

    def _is_title(self, row: Row, width: int) -> bool:
        """A row with a slip in it is no title: it stays, and is reported."""
        cells = row.cells
        if "".join(cells).isdecimal():
            return False
        numbers = sum(self._is_cell(cell) and not cell.isalpha() for cell in cells)
        if not all(map(self._is_cell, cells)):
            return not are_labels(cells[1:] * (len(cells) > 2)) and (
                numbers < width - 2 or 2 * numbers <= len(cells)
            )
        worded = not numbers and any(len(set(cell)) == 2 for cell in cells)
        ruled = len(cells) == 1 and len(cells[0]) > 3
        return len(row.fields) != width and (
            worded or ruled or bool(re.fullmatch(r"\d+ x \d+", " ".join(cells)))
        )

    def _best(self, rows: list[Row]) -> _Reading:
        readings, refusal = [], None
        for body, size in _with_and_without_size(rows):
            for cells, headed, doubt in _with_and_without_labels(body):
                try:
                    for reading in self._readings(cells, headed):
                        if size and not is_size_line(size, len(reading.table), len(reading.table[0])):
                            continue
                        if reading.is_tour:
                            return reading
                        misfit = headed not in (0, len(reading.table[0]))
                        readings.append((reading.faults + doubt + misfit, size is None, reading))
                        refusal = None
                except BadInput as error:
                    refusal = error
        repeats = all(len(set(each.route.steps)) < len(each.route.steps) for *_, each in readings)
        if refusal and repeats and not (readings and self.board):
            raise refusal  # Any reading before it has taken labels for steps.
        if not readings:
            raise BadInput("found no tour: the grid has labels but no cells")
        *_, best = min(readings, key=lambda ranked: ranked[:2])
        if _mostly_repeated(best.route.steps):
            raise BadInput(
                "most numbers appear more than once: if these are several grids, "
                "put each below the last, after a blank line"
            )
        return best

    def _readings(self, rows: list[Row], headed: int) -> Iterator[_Reading]:
        """Raises BadInput, after any readings that are tours, if nothing else can be trusted."""
        filled = [row for row in rows if row.cells]
        for row in filled:
            for cell in row.cells:
                if not (cell.isdecimal() and len(cell) < 10) and not self._is_cell(cell):
                    raise BadInput(
                        f"line {row.line} has {quote(cell)}, but a grid has only numbers, "
                        "# for a hole, and a dot, dash or letter for a square not visited"
                    )
        cells = [cell for row in filled for cell in row.cells]
        counts, lengths = (
            Counter(len(row.cells) for row in filled),
            Counter(len(row.fields) for row in filled),
        )
        even = len(counts) == 1 or len(lengths) == 1
        in_line = len(cells) > 3 and 1 in (len(filled), max(lengths, default=0)) and len(filled) == len(rows)
        if (
            (board := self.board)
            and (in_line or not even)
            and len(cells) == board.rows * board.cols != max(board.rows, board.cols)
        ):
            yield self._flat(cells, board)
        elif even and filled:
            width = len(filled[0].fields)
            table = [row.cells for row in filled]  # The empty cells may be only padding.
            table = (
                [row.fields if row.cells else [""] * width for row in rows] if len(lengths) == 1 else table
            )
            reading = self._reading(self._trimmed(table, headed))
            if in_line and not board and not reading.is_tour and "#" not in cells:
                size = f"{len(table)}x{len(table[0])}"
                raise BadInput(
                    f"one line of {len(cells)} numbers does not show the board's size: "
                    f"give it with --board, even if it is {size}"
                )
            others = [] if reading.is_tour else list(self._with_blank_holes(filled))
            yield from (each for each in others if each.is_tour)
            if others and not _mostly_repeated(reading.route.steps) and (gapped := _first_gap(filled)):
                if not self._is_hole(""):
                    raise _blanks(f"line {gapped.line} has a gap between its columns")
                yield others[0]
            yield reading
        elif filled:
            yield from (each for each in self._with_blank_holes(filled) if each.is_tour or self._is_hole(""))
            width = lengths.most_common(1)[0][0]
            if not self._is_hole(""):
                row = next(row for row in filled if len(row.fields) != width)
                raise _blanks(f"line {row.line} has {len(row.fields)} cells where others have {width}")

    def _with_blank_holes(self, rows: list[Row]) -> Iterator[_Reading]:
        """As the columns line up; with short rows ending in holes; and with blank lines as rows of holes."""
        separated = any(row.separated for row in rows)
        for table in (None if separated else in_columns(rows), [row.fields for row in rows]):
            if table is None or (
                separated and not self._is_hole("") and any("" in line[:-1] for line in table)
            ):
                continue
            spaced = table[:1]
            for row, line in zip(rows[1:], table[1:], strict=True):
                spaced += [[]] * row.gap + [line]
            for lines in [table] + [spaced] * (spaced != table):
                width = max(map(len, lines))
                with suppress(BadInput):
                    yield self._reading(
                        [[cell or "#" for cell in line] + ["#"] * (width - len(line)) for line in lines]
                    )

    def _flat(self, cells: list[str], board: Board) -> _Reading:
        """The grid's rows run together, or else the squares in the order visited, numbered row by row."""
        grid = self._reading([cells[at : at + board.cols] for at in range(0, len(cells), board.cols)])
        if all(cell.isdecimal() for cell in cells) and not board.holes:
            numbers = list(map(int, cells))
            squares = [divmod(number - (0 not in numbers), board.cols) for number in numbers]
            route = Route(grid.route.board, squares, range(1, len(cells) + 1))
            if sorted(squares) == list(board.cells) and squares != grid.route.cells:
                listed = _Reading(route, _faults(route), grid.table)
                if listed.faults == grid.faults:
                    raise BadInput(
                        "the numbers could be a grid or a list of squares: "
                        "write a grid with a row on each line, or squares as a1 b3"
                    )
                if listed.faults < grid.faults:
                    log.info("Read the numbers as squares in the order visited, counted row by row.")
                    return listed
        return grid

    def _trimmed(self, table: _Table, headed: int) -> _Table:
        """Empty rows and columns are margins round a full grid, but may be squares of a partial one."""
        if all(map(all, table)):
            return table
        used = [col for col, column in enumerate(zip(*table, strict=True)) if any(column)]
        tight = [[row[col] for col in used] for row in table if any(row)]
        size, tight_size = (len(table), len(table[0])), (len(tight), len(used))
        shape = self.board and (self.board.rows, self.board.cols)
        if size in (shape, tight_size):
            return table
        cells = {cell for row in tight for cell in row}
        to_fill = any(not (cell.isdecimal() and int(cell)) and not self._is_hole(cell) for cell in cells)
        if tight_size == shape or (
            "" not in cells and not self._is_hole("") and (to_fill or not self.to_complete)
        ):
            return tight
        lines = [at for at, row in enumerate(table) if any(row)]
        inner = [row[used[0] : used[-1] + 1] for row in table[lines[0] : lines[-1] + 1]]
        if headed == size[1] or inner == table:
            return table
        if self._is_hole("") or (len(inner), len(inner[0])) == shape:
            return inner
        raise BadInput(
            "the empty rows or columns at the edge of the grid could be squares or margins: give the board's "
            "size, write a dot for each square not visited, or say that blanks are holes with --holes ' '"
        )

    def _reading(self, table: _Table) -> _Reading:
        size, given = (len(table), len(table[0])), self.board
        if given and size != (given.rows, given.cols):
            raise BadInput(f"the grid is {size[0]}x{size[1]}, but the board is {given.rows}x{given.cols}")
        cells = [cell for row in table for cell in row]
        marks = {cell for cell in cells if not cell.isdecimal() or not cell.strip("0")}
        hollow = set(filter(self._is_hole, marks))
        holes = frozenset(divmod(at, size[1]) for at, cell in enumerate(cells) if cell in hollow)
        board = self.played(replace(given, holes=given.holes | holes) if given else Board(*size, holes))
        if board.squares == 0:
            raise BadInput("the grid has nothing but holes")
        values = {
            cell: int(m[1]) if (m := _NUMBER.fullmatch(cell)) and cell not in hollow else -1 for cell in marks
        }
        numbers = [values[cell] if cell in values else int(cell) for cell in cells]
        places = [place for place, number in enumerate(numbers) if number >= 0]
        if 0 in numbers:
            on_board = [p for p in places if numbers[p] or divmod(p, board.cols) in board]
            zeros = sum(not numbers[place] for place in on_board)
            # Two zeros are a slip if the rest run to the last step of a tour from 0, and otherwise blanks.
            blank = self.to_complete or zeros > 2 or (zeros == 2 and max(numbers) != board.squares - 1)
            places = [place for place in on_board if numbers[place] or not blank]
        places.sort(key=numbers.__getitem__)
        steps = [numbers[place] for place in places]
        route = Route(board, [divmod(place, board.cols) for place in places], steps, min([1, *steps[:1]]))
        return _Reading(route, _faults(route), table)

    def _settled(self, reading: _Reading) -> Route:
        """A mark may be a square not visited, or a hole. Only the user can say that it is a hole."""
        route, board = reading.route, reading.route.board
        size = f"{board.rows}x{board.cols}"
        log.info("Read the grid as %s with %d squares, %d numbered.", size, board.squares, len(route.steps))
        if reading.is_tour or self.holes is not None:
            return route
        used = Counter(
            _mark(cell)
            for r, row in enumerate(reading.table)
            for c, cell in enumerate(row)
            if (r, c) in board
        )
        marks = sorted(mark for mark in used if mark == "0" or not mark.isdecimal())
        if self.to_complete:
            kinds = {
                "a" if mark.isalpha() and used[mark] == 1 and mark not in "xX" else mark for mark in marks
            }
            if len(kinds) > 1 and not board.holes:
                raise BadInput(
                    f"two different marks are in use, {quote(marks[0])} and {quote(marks[-1])}: "
                    "say which is a hole with --holes, or give --holes '#' if neither is"
                )
            return route
        for holes in ("".join(mark for mark in marks if mark != "0"), "".join(sorted(marks, key="0".__ne__))):
            with suppress(BadInput):
                other = replace(self, holes=holes)._reading(reading.table)
                if holes and other.is_tour and 2 * other.route.board.squares >= board.squares:
                    named = " or ".join(
                        "nothing" if mark == " " else quote(mark) for mark in marks if mark in holes
                    )
                    return route._replace(
                        hint=f"It is a tour of {other.route.board.squares} squares if those "
                        f"marked {named} are holes: say so with --holes={quote(holes)}"
                    )
        return route


def _mostly_repeated(steps: Sequence[int]) -> bool:
    return len(steps) > 5 and len(set(steps)) < 0.6 * len(steps)


def _first_gap(rows: list[Row]) -> Row | None:
    """A row with a whole column missing between two cells, unless the rows are only spaced unevenly."""
    table = None if any(row.separated for row in rows) else in_columns(rows)
    shapes = ["".join("x" if cell else " " for cell in line).strip() for line in table or ()]
    if not any("xx" in shape for shape in shapes):
        return None
    gapped = (row for row, shape in zip(rows, shapes, strict=True) if " " in shape)
    return next((row for row in gapped if "   " in row.text.strip()), None)


def _blanks(fault: str) -> BadInput:
    return BadInput(
        f"{fault}: write a dot for each square not visited and # for each hole, "
        "or say that blanks are holes with --holes ' '"
    )


def _mark(cell: str) -> str:
    """One spelling for `.` and `..`, for `0` and `00`, and for `-1` and `-1.0`. An empty cell is a space."""
    if re.fullmatch(r"-?[0-9]{1,9}(\.0*)?", cell):
        return str(int(float(cell)))
    return cell[0] if len(set(cell)) == 1 else cell or " "


def _faults(route: Route) -> int:
    """The steps that are repeated, too high or on holes, and the successive ones that are no move apart."""
    board, steps = route.board, np.array(route.steps, dtype=np.int64)
    places = np.fromiter((row * board.cols + col for row, col in route.cells), dtype=np.int64)
    wrong = (np.diff(steps) == 0) | ((np.diff(steps) == 1) & ~legal_moves(board, places))
    return int(wrong.sum() + (steps >= route.first + board.squares).sum()) + len(
        board.holes.intersection(route.cells)
    )


def _with_and_without_size(rows: list[Row]) -> Iterator[tuple[list[Row], Row | None]]:
    yield rows, None
    first, *others = (row for row in rows if row.cells)
    if len(others) > 1 and len(first.cells) <= 2 and "".join(first.cells).isdecimal():
        yield [row for row in rows if row is not first], first


def _with_and_without_labels(rows: list[Row]) -> Iterator[tuple[list[Row], int, int]]:
    """The rows with and without what may be labels. Letters that count are always labels.

    With each comes the number of columns that a header shows, and 1 for the doubt if labels are very few.
    """
    filled = [row for row in rows if row.cells]
    heads: list[list[tuple[Row | None, int]]] = []
    for row in (filled[0], filled[-1]):
        cells, cornered = row.cells, not row.cells[0].isdecimal() or row is filled[0]
        labels = next(
            (line for line in (cells, cells[1:] * cornered) if are_labels(line) and len(line) > 1), []
        )
        if len(labels) == 2 and labels[0].isdecimal() and row is not filled[0]:
            labels = []  # more likely two steps
        options: list[tuple[Row | None, int]] = [(row, len(labels))] * bool(labels and len(filled) > 1)
        heads.append([(None, 0)] * (not options or labels[0].isdecimal()) + options)
    for (top, above), (bottom, below) in product(*heads):
        bodies = [([row for row in rows if row is not top and row is not bottom], 0)]
        for end in (0, -1):
            for body, doubt in bodies[:]:
                line = [row.cells[end] for row in body if row.cells]
                if (
                    are_labels(line)
                    and (len(line) > 1 or top or bottom)
                    and any(len(row.cells) > 1 for row in body)
                ):
                    if not line[0].isdecimal() and (len(line) > 2 or top or bottom):
                        bodies.remove((body, doubt))
                    bodies.append(
                        ([row.without(end) if row.cells else row for row in body], doubt or len(line) < 3)
                    )
        for body, doubt in bodies:
            yield body, above or below, (doubt and not (top or bottom)) or 0 < (above or below) < 3
