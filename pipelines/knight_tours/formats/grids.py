"""Tours and puzzles as grids of numbers. How a grid is read never depends on whether it is a tour."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from knight_tours.formats import cells as layout
from knight_tours.formats.cells import Row, Table
from knight_tours.formats.lazy import Mapped
from knight_tours.formats.text import plain_number
from knight_tours.notation import size_name
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.model.board import Board, Cell

log = logging.getLogger(__name__)

FORMS = "A tour is a grid of numbers, squares such as a1 b3, or pairs such as (0,0) (1,2) or 1,1 2,3"

_CELL = re.compile(r"[0-9]{1,9}|-1|(\D)\1*|[.\u00b7?*]+|null|None|nan|NaN|NA")
_LAYER = re.compile(r"(?im)^\W*(?:layer|z\s*=)\s*([0-9]{1,6})\W*$")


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


def overlap(some: Collection[Hashable], others: Collection[Hashable]) -> bool:
    """Whether two parts of a text have most steps or squares in common, and so are two tours."""
    return 2 * len(set(some) & set(others)) > min(len(set(some)), len(set(others))) > 1


def mostly_repeated(steps: Collection[Hashable]) -> bool:
    return len(steps) > 5 and len(set(steps)) < 0.6 * len(steps)


@dataclass(frozen=True)
class GridReader:
    board: Board | None
    origin: int | None
    holes: str | None
    to_complete: bool
    played: Callable[[Board], Board]

    def routes(self, text: str) -> Sequence[Route]:
        layers = [int(number) for number in _LAYER.findall(text)]
        if self.board.is_box if self.board else len(set(layers)) > 1:
            return self._boxes(text, layers)
        rows = self._rows(text)
        blocks = layout.in_blocks(rows)
        if blocks[1:] and not self.to_complete and not overlap(*(_steps(block) for block in blocks[:2])):
            blocks = [rows]
        return Mapped(self._flat, blocks)

    def _rows(self, text: str) -> list[Row]:
        """A title parts rows as blank lines do. A row with a slip in it is no title, and is reported."""
        rows, gap = [], 0
        for row in layout.read_rows(text, (self.holes or "").replace(",", "")):
            cells = row.cells
            words = [cell for cell in cells if not _CELL.fullmatch(cell) and not self._is_cell(cell)]
            numbers = sum(not cell.isalpha() for cell in cells) - sum(not word.isalpha() for word in words)
            if not words or (cells[1:] and layout.header_labels(row)):
                rows.append(row._replace(gap=row.gap + gap))
                gap = 0
            elif 2 * numbers <= len(cells) * bool(re.search(r"[^\W\d]{2}", "".join(words))):
                gap = 9
            else:
                raise BadInput(
                    f"line {row.line} has {quote(words[0])}, but a grid has only numbers, # for a hole, "
                    f"and a dot, dash or letter for a square not visited. {FORMS}"
                )
        if not any(row.cells for row in rows):
            raise BadInput(f"found no tour. {FORMS}")
        return rows

    def _is_cell(self, word: str) -> bool:
        return bool(_CELL.fullmatch(plain_number(word))) or self._is_hole(_mark(word))

    def _is_hole(self, mark: str) -> bool:
        named = re.findall(r"-?[0-9]+|.", self.holes or " ") if self.holes is not None else []
        return mark in ("#", self.holes) or mark in map(_mark, named)

    def _are_labels(self, rows: list[Row], line: list[str], others: list[str], edge: str) -> bool:
        """Letters are labels. So are numbers that occur again, or that the board has no room for."""
        if not line[0].isdecimal():
            return True
        marks = Counter(map(_mark, others))
        again = [number in marks for number in set(map(_mark, line)) - {"0"}]
        steps = [int(mark) for mark in marks if mark.isdecimal()]
        full = marks["0"] < 2 and len(steps) + sum(map(self._is_hole, marks)) == len(marks)
        last = max(steps, default=0)
        if full and last <= len(steps) + len(line) and (last >= len(line) or not any(again)):
            return 2 * sum(again) > len(again)
        if board := self.board:
            across = edge.startswith("line")
            return len(rows) > board.rows if across else max(len(row.cells) for row in rows) > board.cols
        if not any(again):
            raise BadInput(f"{edge} could be labels or steps: delete it, or give the board's size")
        return True

    def _flat(self, block: list[Row]) -> Route:
        rows, size = layout.without_size(block, lambda sides, others, _: set(sides) <= set(others))
        table, board = self._table(layout.unlabelled(rows, partial(self._are_labels, rows))), self.board
        layout.check_size(size, table)
        shown, marks = Board(len(table), len(table[0])), [_mark(cell) for row in table for cell in row]
        in_line = 1 in shown.sides and len(marks) > 3
        if board and board.sides != shown.sides:
            if not in_line or len(marks) != board.rows * board.cols:
                raise BadInput(f"the grid is {size_name(shown)}, but the board is {size_name(board)}")
            if all(map(str.isdecimal, marks)) and marks.count("0") < 2:
                return self._in_order(list(map(int, marks)), board)
        elif in_line and not (board or "#" in marks or layout.are_labels(marks)):
            raise BadInput(
                f"one line of {len(marks)} numbers does not show the board's size: "
                f"give it with --board, even if it is {size_name(shown)}"
            )
        route = self._numbered(marks, board or shown)
        said = size_name(route.board), route.board.squares, len(route.steps)
        log.info("Read the grid as %s with %d squares, %d numbered.", *said)
        return route if self.holes is not None else self._with_hint(route, marks)

    def _table(self, rows: list[Row]) -> Table:
        """Empty rows and columns are margins round a full grid, but may be squares of a partial one."""
        table, sides = layout.as_table(rows), self.board and self.board.sides
        if all(map(all, table)) or (len(table), len(table[0])) == sides:
            return table
        tight, inner = layout.trimmed(table, inside=True), layout.trimmed(table)
        if self._is_hole(" ") or (len(inner), len(inner[0])) == sides:
            return inner
        to_fill = any(not cell.isdecimal() or not int(cell) for row in tight for cell in row if cell != "#")
        if all(map(all, tight)) and (to_fill or not self.to_complete):
            return tight
        lengths = [len(row.fields or row.cells) for row in rows]
        if len(set(lengths)) > 1 or not all(row.fields for row in rows):
            row = rows[lengths.index(min(lengths))]
            raise BadInput(
                f"line {row.line} has {min(lengths)} cells in {len(inner[0])} columns: write a dot for each "
                "square not visited and # for each hole, or say that blanks are holes with --holes ' '. "
                + FORMS
            )
        if inner != table:
            raise BadInput(
                "the empty rows or columns at the edge of the grid could be squares or margins: give the "
                "board's size, write a dot for each square not visited, or give --holes ' '"
            )
        return table

    def _in_order(self, numbers: list[int], board: Board) -> Route:
        if self.origin is None:
            raise BadInput(
                "the numbers could be a grid's rows run together, or the squares in the order visited: put / "
                "between the rows of a grid, or give the number of the top left square with --origin 0 or 1"
            )
        cells = [divmod(number - self.origin, board.cols) for number in numbers]
        return Route(board, [*cells], range(1, len(cells) + 1))

    def _numbered(self, marks: list[str], board: Board) -> Route:
        """`marks` has one for each cell of the board. A lone zero is the first step, except in a puzzle."""
        hollow = {mark for mark in {m for m in marks if m < "1" or not m.isdecimal()} if self._is_hole(mark)}
        holes = frozenset(board.cell_at(place) for place, mark in enumerate(marks) if mark in hollow)
        board = replace(board, holes=board.holes | holes)
        if board.squares == 0 or (holes and board.is_box):
            raise BadInput("a box has no holes" if board.is_box else "the grid has nothing but holes")
        zeros = [at for at, mark in enumerate(marks) if mark == "0" and board.cell_at(at) in board]
        places = [at for at, mark in enumerate(marks) if mark.isdecimal() and mark != "0"]
        numbers = {place: int(marks[place]) for place in places}
        # Two zeros are a slip if the rest run to the last step of a tour from 0, and otherwise blanks.
        slip = len(zeros) == 2 and max(numbers.values(), default=0) == board.squares - 1
        places = zeros * (not self.to_complete and (len(zeros) == 1 or slip)) + sorted(
            places, key=numbers.__getitem__
        )
        steps = [numbers.get(place, 0) for place in places]
        if mostly_repeated(steps):
            raise BadInput(
                "most numbers appear more than once: if these are several grids, "
                f"put each below the last, after a blank line. {FORMS}"
            )
        return Route(board, list(map(board.cell_at, places)), steps, min([1, *steps[:1]]))

    def _with_hint(self, route: Route, marks: list[str]) -> Route:
        """A mark may be a square not visited, or a hole. Only the user can say that it is a hole."""
        board, visited = route.board, set(route.cells)
        left = {} if len(visited) >= board.squares else {board.cell_at(at): m for at, m in enumerate(marks)}
        left = {cell: mark for cell, mark in left.items() if cell in board and cell not in visited}
        used = Counter(left.values())
        kinds = sorted(mark for mark in used if used[mark] > 1 or not mark.isalpha() or mark in "xX")
        if self.to_complete and kinds[1:] and not board.holes:
            raise BadInput(
                f"two different marks are in use, {quote(kinds[0])} and {quote(kinds[-1])}: "
                "say which is a hole with --holes, or give --holes '#' if neither is"
            )
        if self.to_complete or not 0 < len(left) <= len(visited) == route.steps[-1] + 1 - route.first:
            return route
        moves = self.played(board).moves_from
        if not all(b in moves(a) for a, b in pairwise(route.cells)):
            return route
        named = " or ".join("nothing" if mark == " " else quote(mark) for mark in sorted(used))
        return route._replace(
            hint=f"It is a tour of {len(visited)} squares if those marked {named} are holes: "
            f"say so with --holes={quote(''.join(sorted(used, key='0'.__ne__)))}"
        )

    def _boxes(self, text: str, layers: list[int]) -> Sequence[Route]:
        """The layers in order. With headings, a box begins again wherever its first layer does."""
        if any(number != layers[0] + at % len(set(layers)) for at, number in enumerate(layers)):
            raise BadInput("the layers must be numbered in order")
        bodies = map(self._rows, _LAYER.split(text)[2::2] if layers else [text])
        tables = [[row.cells for row in rows if row.cells] for rows in bodies]
        shapes = {(len(table), len(row)) for table in tables for row in table}
        if layers and len(shapes) > 1:
            raise BadInput("every layer must have the same number of rows, and every row of cells")
        shown = Board(*min(shapes), layers=len(set(layers)))
        board, marks = self.board or shown, [_mark(cell) for row in chain(*tables) for cell in row]
        if layers and shown.sides != board.sides:
            raise BadInput(f"the grids are {size_name(shown)}, but the board is {size_name(board)}")
        if len(marks) % board.squares:
            raise BadInput(
                f"the grids have {len(marks):,} cells, but {size_name(board)} has {board.squares:,}"
            )
        starts = range(0, len(marks), board.squares)
        return Mapped(lambda at: self._numbered(marks[at : at + board.squares], board), starts)


def _steps(rows: list[Row]) -> list[str]:
    return [cell for row in rows for cell in map(_mark, row.cells) if cell.isdecimal() and cell != "0"]


def _mark(cell: str) -> str:
    """One spelling for `.` and `..`, and for `7`, `07` and `7.0`. An empty cell is a space."""
    if cell.isdecimal() or (cell := plain_number(cell)).isdecimal():
        return cell.lstrip("0") or "0"
    return cell[0] if len(set(cell)) == 1 else cell or " "
