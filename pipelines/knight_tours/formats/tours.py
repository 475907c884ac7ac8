"""Tours and parts of tours as people write them: numbered grids, lists of squares, and our own JSON lines."""

import json
import logging
import os
import re
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files

from knight_tours.formats.box_tours import read_box_routes
from knight_tours.formats.cells import plain_text
from knight_tours.formats.grids import GridReader, Route, listed
from knight_tours.formats.lists import read_pairs, read_squares
from knight_tours.formats.masks import parse_mask
from knight_tours.formats.pieces import parse_piece
from knight_tours.formats.text import read_text
from knight_tours.question import WRAPS
from knight_tours.text import quote, suggest
from tour_engine.board import Board, Cell
from tour_engine.errors import BadInput

log = logging.getLogger(__name__)

EXAMPLES = ("jaenisch", "euler-60")
_MAX_SIDE = 10**9


def read_source(source: str | os.PathLike[str]) -> str:
    """The text of a file, of standard input for `-`, or of `example:NAME`."""
    if not (isinstance(source, str) and source.startswith("example:")):
        return read_text(source)
    name = source.removeprefix("example:")
    if name not in EXAMPLES:
        raise BadInput(f"there is no example {quote(name)}: {suggest(name, EXAMPLES)}")
    return files("knight_tours").joinpath(f"data/examples/{name}.txt").read_text(encoding="utf-8")


def parse_routes(
    text: str,
    board: Board | None = None,
    *,
    origin: int | None = None,
    holes: str | None = None,
    to_complete: bool = False,
    played: Callable[[Board], Board] = replace,
) -> list[Route]:
    """Every route in `text`: one, unless it has several grids or a tour to a line.

    Without `board`, a grid shows its own, and a list is on the smallest rectangle that holds it. `origin` is
    the number of the first row and column in pairs. `played` gives a board its piece and wrap.
    """
    if isinstance(origin, bool) or origin not in (None, 0, 1):
        raise BadInput(f"--origin must be 0 or 1, not {quote(origin)}")
    if not isinstance(holes, str | None):
        raise BadInput(f"holes must be text such as '.' or '-1', not {quote(holes)}")
    text = plain_text(text)
    if re.match(r'\s*\{\s*"', text):
        return _from_json(text, board)
    if boxes := read_box_routes(text, board, origin, to_complete):
        return boxes
    lists = [_place_squares(squares, board) for squares in read_squares(text)]
    if not lists and (pairs := read_pairs(text)):
        lists = [_place_pairs(pairs, board, origin)]
    if not lists:
        return GridReader(board, played, holes and plain_text(holes), to_complete).routes(text)
    if board is None and to_complete:
        raise BadInput("a list of squares does not show the board's size: give the board, as in: find 8x8")
    if board is None:
        size = f"{lists[0].board.rows}x{lists[0].board.cols}"
        log.info("Took the board to be %s, the smallest that holds the squares; --board gives another.", size)
    return lists


def _place_squares(squares: list[tuple[int, int]], board: Board | None) -> Route:
    """`squares` are a column from 0 and a rank from 1."""
    if board and board.is_box:
        raise BadInput("a square of a box has a layer: a1:2")
    board = board or Board(max(rank for _, rank in squares), max(col for col, _ in squares) + 1)
    return listed(board, [(board.rows - rank, col) for col, rank in squares])


def _place_pairs(pairs: list[Cell], board: Board | None, origin: int | None) -> Route:
    bottom, right = max(row for row, _ in pairs), max(col for _, col in pairs)
    if origin is None:
        origin = min(1, *map(min, pairs))
        if origin and board and bottom < board.rows and right < board.cols:
            raise BadInput("the pairs could count from 0 or from 1: say which with --origin 0 or --origin 1")
        log.info("Read the pairs as row,column from %d at the top left.", origin)
    board = board or Board(max(bottom + 1 - origin, 1), max(right + 1 - origin, 1))
    return listed(board, [(row - origin, col - origin) for row, col in pairs])


def _from_json(text: str, board: Board | None) -> list[Route]:
    try:
        whole = text.count("{") == 1
        records = [json.loads(part) for part in ([text] if whole else text.split("\n")) if part.strip()]
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the text starts like JSON, but is not: {error}") from None
    routes = []
    for record in records:
        tour = record.get("tour") if isinstance(record, dict) else None
        squares = " ".join(map(str, tour)) if isinstance(tour, list) else str(tour)
        shown = board or (_recorded_board(record) if tour else None)
        found = read_box_routes(squares, shown, None, False) if ":" in squares else []
        if len(found := found or [_place_squares(each, shown) for each in read_squares(squares)]) != 1:
            raise BadInput('a JSON object must have the squares in "tour", as find --json writes them')
        routes += found
    return routes


def _recorded_board(record: dict[str, object]) -> Board | None:
    rows, cols, mask, wrap = (record.get(key) for key in ("rows", "cols", "mask", "wrap"))
    if isinstance(mask, str):
        board = parse_mask(mask.replace("/", "\n"))
    elif type(rows) is type(cols) is int and 0 < min(rows, cols) <= max(rows, cols) < _MAX_SIDE:
        layers = record.get("layers")
        board = Board(rows, cols, layers=layers if type(layers) is int and 0 < layers < _MAX_SIDE else 1)
    else:
        return None
    board = replace(board, leaps=parse_piece(str(record.get("piece", "knight"))))
    for word in WRAPS:
        board = replace(board, wrap=word) if wrap == word else board
    return board
