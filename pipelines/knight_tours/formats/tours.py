"""Tours and parts of tours on a board. The text alone decides which form it has."""

import json
import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.resources import files
from math import prod
from typing import cast

from knight_tours.formats.grids import GridReader, Route
from knight_tours.formats.lazy import Mapped
from knight_tours.formats.lists import Place, read_coordinates, read_squares
from knight_tours.formats.masks import parse_mask
from knight_tours.formats.questions import make_question
from knight_tours.formats.text import plain_text, read_text
from knight_tours.notation import size_name
from knight_tours.options import some_text, whole_number
from knight_tours.text import quote, suggest
from tour_engine.errors import BadInput
from tour_engine.model.board import Board, Cell

log = logging.getLogger(__name__)

EXAMPLES = ("jaenisch", "euler-60")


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
) -> Sequence[Route]:
    """Each route in `text`, read when it is wanted: one, unless it has several grids or a tour to a line.

    Without `board`, a grid shows its own, and a list is on the smallest rectangle that holds it. `origin` is
    the number of the first row and column in pairs. `played` gives a board its piece and wrap, for a hint.
    """
    origin = None if origin is None else whole_number("--origin", origin, 0, 1)
    holes = None if holes is None else plain_text(some_text("holes", holes, "'.' or '-1'"))
    text = plain_text(text)
    if lines := json_lines(text):
        return Mapped(lambda line: _recorded(line, board), lines)
    if squares := read_squares(text):
        routes = Mapped(lambda each: _of_squares(each, board), squares)
    elif places := read_coordinates(text, board):
        routes = Mapped(lambda each: _of_coordinates(each, board, origin), places)
    else:
        return GridReader(board, origin, holes, to_complete, played).routes(text)
    if board is None and to_complete:
        raise BadInput("a list of squares does not show the board's size: give the board, as in: find 8x8")
    if board is None:
        size = size_name(routes[0].board)
        log.info("Took the board to be %s, the smallest that holds the squares; --board gives another.", size)
    return routes


def _of_squares(squares: list[Place], board: Board | None) -> Route:
    rows, last_col, *layers = _highest(squares, board)
    board = board or Board(rows, last_col + 1, layers=max(*layers, 2) if layers else 1)
    return _listed(
        board, [(board.rows - rank, col, *(n - 1 for n in layer)) for rank, col, *layer in squares]
    )


def _of_coordinates(places: list[Place], board: Board | None, origin: int | None) -> Route:
    if len(places) - 1 == prod(places[0]) > 1 and places[0] != places[-1]:
        places = places[1:]  # A size line: it is one too many, and no return to the start.
    highest = _highest(places, board)
    if origin is None:
        origin = min(1, *map(min, places))
        if origin and board and board.within(highest):
            raise BadInput(
                "the coordinates could count from 0 or from 1: say which with --origin 0 or --origin 1"
            )
        log.info("Read the coordinates as row,column from %d at the top left.", origin)
    rows, cols, *layers = (max(last + 1 - origin, 1) for last in highest)
    board = board or Board(rows, cols, layers=max(*layers, 2) if layers else 1)
    return _listed(board, [tuple(number - origin for number in place) for place in places])


def _highest(places: list[Place], board: Board | None) -> list[int]:
    if set(map(len, places)) != {len(board.sides if board else places[0])}:
        raise BadInput(
            "a square of a box has a layer, as in a1:2 or (0,0,1), and one of a flat board has none"
        )
    return list(map(max, zip(*places, strict=True)))


def _listed(board: Board, cells: list[Place]) -> Route:
    return Route(board, cast("list[Cell]", cells), range(1, len(cells) + 1))


def json_lines(text: str) -> list[str]:
    """The text of each object, if `text` is one JSON object or has one on each line."""
    if not re.match(r'\s*\{\s*"', text):
        return []
    return [line for line in text.split("\n") if line.strip()] if re.match(r"\s*\{.*\} *\n", text) else [text]


def recorded_tour(line: str) -> tuple[list[str], dict[str, object]]:
    """The squares or nodes in an object that `--json` wrote, and the whole object."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the text starts like JSON, but is not: {error}") from None
    tour = record.get("tour") if isinstance(record, dict) else None
    if not isinstance(tour, list) or not all(isinstance(step, str | int) for step in tour):
        raise BadInput('a JSON object must list the squares in "tour", as find --json writes them')
    return list(map(str, tour)), record


def _recorded(line: str, board: Board | None) -> Route:
    names, record = recorded_tour(line)
    mask, sides = record.get("mask"), tuple(filter(None, map(record.get, ("rows", "cols", "layers"))))
    if board is None and (mask or sides):
        shape = parse_mask(str(mask)) if mask else "x".join(str(whole_number("a side", n, 1)) for n in sides)
        board = make_question(shape, piece=record.get("piece"), wrap=record.get("wrap")).board
    for squares in read_squares(" ".join(names)):
        return _of_squares(squares, board)
    raise BadInput('"tour" must list squares such as a1; for a graph\'s nodes, give it with --board')
