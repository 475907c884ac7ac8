"""Tours of boxes as people write them: a grid for each layer, squares such as `a1:2`, or triples."""

import re
from math import prod

from knight_tours.formats.cells import read_rows
from knight_tours.formats.grids import Route, listed
from knight_tours.notation import column_index, size_name
from knight_tours.text import quote
from tour_engine.board import Board
from tour_engine.errors import BadInput

_SQUARE = re.compile(r"(?<![a-z0-9])([a-z]{1,6})([1-9][0-9]{0,5}):([0-9]{1,6})(?![0-9])")
_FLAT_SQUARE = re.compile(r"(?<![a-z0-9])[a-z]{1,2}[0-9]+(?![0-9])")
_TRIPLE = re.compile(r"[(\[]\s*([0-9]{1,6})\s*,\s*([0-9]{1,6})\s*,\s*([0-9]{1,6})\s*[)\]]")
_BARE_TRIPLE = re.compile(r"(?<![0-9,])([0-9]{1,6}),([0-9]{1,6}),([0-9]{1,6})(?![0-9]|,[0-9])")
_HEADING = re.compile(r"(?im)^\W*(?:layer|z\s*=)\s*([0-9]{1,6})\W*$")
_UNVISITED = re.compile(r"[._?*\-\u00b7]+|none|null|nan")


def read_box_routes(text: str, board: Board | None, origin: int | None, to_complete: bool) -> list[Route]:
    """The routes in `text`, if it or `board` shows that they are in a box; otherwise none."""
    if board and not board.is_box:
        return []
    lower = text.lower()
    if ":" in text and _SQUARE.search(lower) and (routes := _from_squares(lower, board, to_complete)):
        return routes
    if route := _from_triples(text, board, origin, to_complete):
        return [route]
    headings = [int(number) for number in _HEADING.findall(text)]
    return _from_grids(text, headings, board, to_complete) if board or len(set(headings)) > 1 else []


def _from_squares(text: str, board: Board | None, to_complete: bool) -> list[Route]:
    """A tour to a line if the first two lines overlap, and otherwise one in all."""
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if found := _SQUARE.findall(line):
            if bare := _FLAT_SQUARE.search(_SQUARE.sub(" ", line)):
                if board is None and len(found) < 2:
                    return []
                raise BadInput(f"line {number} has {quote(bare[0])}, but a square of a box has a layer: a1:2")
            lines.append([(int(rank), column_index(letters), int(layer)) for letters, rank, layer in found])
    several = len(lines) > 1 and 2 * len(set(lines[0]) & set(lines[1])) > len(lines[0]) > 1
    tours = lines if several else [[square for line in lines for square in line]]
    if board is None:
        if to_complete:
            raise BadInput("a list of squares does not show the box's size: give it, as in: find 3x4x2")
        rows, cols, layers = map(max, zip(*tours[0], strict=True))
        board = Board(rows, cols + 1, layers=max(layers, 2))
    return [
        listed(board, [(board.rows - rank, col, layer - 1) for rank, col, layer in tour]) for tour in tours
    ]


def _from_triples(text: str, board: Board | None, origin: int | None, to_complete: bool) -> Route | None:
    """Rows of three numbers are a grid unless they stay within the box. Without one, they must fill a box."""
    pattern = _TRIPLE if _TRIPLE.search(text) else _BARE_TRIPLE
    triples = [(int(a), int(b), int(c)) for a, b, c in pattern.findall(text)]
    if not triples or len(set(triples)) < len(triples) - 2 or re.search(r"\[\s*\[\s*\[", text):
        return None
    least, most = min(map(min, triples)), [max(along) for along in zip(*triples, strict=True)]
    first = min(least, 1) if origin is None else origin
    sides = [last + 1 - first for last in most]
    if board is None:
        if to_complete or sides[2] < 2 or prod(sides) != len(set(triples)):
            return None
        board = Board(sides[0], sides[1], layers=sides[2])
    elif max(most) > max(board.sides) + 1:
        return None
    elif origin is None and first and board.within(most):
        raise BadInput("the triples could count from 0 or from 1: say which with --origin 0 or --origin 1")
    return listed(board, [(row - first, col - first, layer - first) for row, col, layer in triples])


def _from_grids(text: str, headings: list[int], board: Board | None, to_complete: bool) -> list[Route]:
    """The layers in order. With headings, a box begins again wherever its first layer does."""
    bodies = _HEADING.split(text)[2::2] if headings else [text]
    tables = [[row.cells for row in read_rows(body) if any(map(_is_cell, row.cells))] for body in bodies]
    layers = len(set(headings))
    if any(number != headings[0] + at % layers for at, number in enumerate(headings)):
        raise BadInput("the layers must be numbered in order")
    shapes = {(len(table), len(row)) for table in tables for row in table}
    if headings and (len(shapes) != 1 or not all(tables)):
        raise BadInput("every layer must have the same number of rows, and every row of cells")
    shown = Board(*min(shapes), layers=layers) if headings else board
    assert shown is not None
    board = board or shown
    if shown.sides != board.sides:
        raise BadInput(f"the grids are {size_name(shown)}, but the board is {size_name(board)}")
    cells = [cell for table in tables for row in table for cell in row]
    if wrong := next((cell for cell in cells if not _is_cell(cell)), None):
        raise BadInput(
            f"a layer has {quote(wrong)}, but it may have only numbers, and dots for squares not visited"
        )
    if not cells or len(cells) % board.squares:
        raise BadInput(f"the grids have {len(cells):,} cells, but {size_name(board)} has {board.squares:,}")
    boxes = (cells[at : at + board.squares] for at in range(0, len(cells), board.squares))
    return [_numbered(board, box, to_complete) for box in boxes]


def _is_cell(cell: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", cell) or _UNVISITED.fullmatch(cell.lower()))


def _numbered(board: Board, cells: list[str], to_complete: bool) -> Route:
    """One zero is the first step. Several, or any in a puzzle, are squares not visited."""
    steps = sorted((int(cell), place) for place, cell in enumerate(cells) if cell.isdecimal())
    if to_complete or sum(not step for step, _ in steps) > 1:
        steps = [pair for pair in steps if pair[0]]
    numbers = [step for step, _ in steps]
    return Route(board, [board.cell_at(place) for _, place in steps], numbers, min([1, *numbers[:1]]))
