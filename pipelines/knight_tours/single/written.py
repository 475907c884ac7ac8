"""Tours and puzzles as a user hands them over: a file, text, a Tour or lists."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from knight_tours.formats.grids import Route
from knight_tours.formats.lazy import Mapped
from knight_tours.formats.node_tours import parse_node_lists
from knight_tours.formats.questions import make_question
from knight_tours.formats.tours import parse_routes, read_source
from knight_tours.options import FilePath, whole_number
from knight_tours.question import Question
from knight_tours.single.options import ReadingOptions, Written
from knight_tours.text import plural, quote
from knight_tours.tour import Tour
from tour_engine.errors import BadInput
from tour_engine.model.board import Board, Cell
from tour_engine.model.places import vertex_of

_Item = TypeVar("_Item")
_LONGEST_PATH = 4096


def routes_of(
    written: Written, board: object, options: ReadingOptions, *, to_complete: bool = False
) -> Sequence[Route]:
    """The routes in `written`, on their boards with the piece and wrap given."""

    def on(shape: object, free: str | None = None) -> Board:
        question = make_question(shape, piece=options.get("piece"), wrap=options.get("wrap"), free=free)
        if question.board is None:
            raise BadInput("this needs a board: a graph has only its nodes and edges")
        return question.board

    if board is None and options.get("free") is not None:
        raise BadInput("--free goes with a board that is a mask; for the holes of a grid, use --holes")
    given, played = None if board is None else on(board, options.get("free")), cache(on)
    if isinstance(written, Tour):
        refuse_marks(options, "a Tour")
        own = given or played(written._on_board("board to be checked on"))
        return [Route(own, list(written), range(1, len(written) + 1))]
    if path := _parquet_path(written):
        refuse_marks(options, "a Parquet file")
        return _stored_routes(path, given, played)
    origin, holes, text = options.get("origin"), options.get("holes"), _text_of(written)
    routes = parse_routes(text, given, origin=origin, holes=holes, to_complete=to_complete, played=played)
    return Mapped(lambda route: route._replace(board=played(route.board)), routes)


def node_lists_of(written: Written, nodes: Collection[str]) -> Sequence[list[str]]:
    """The tours of a graph in `written`, as the names of their nodes."""
    if path := _parquet_path(written):
        from knight_tours.store.tours import read_steps

        _, names, rows = read_steps(path)
        return Mapped(
            lambda at: [names[index] for index in rows[at].tolist() if index >= 0], range(len(rows))
        )
    if not isinstance(written, str | bytes) and isinstance(written, Iterable):
        written = names = list(map(str, written))
        if len(names) != 1 or names[0] in nodes:
            return [names]
    return parse_node_lists(_text_of(written), nodes)


def puzzle_of(
    board: object, written: Written | None, options: ReadingOptions
) -> tuple[Question, dict[int, int] | None]:
    """The question, and the vertex of each given step, from 0."""
    if written is None:
        if board is None:
            raise BadInput("give a board, such as 8x8, or a grid to --complete")
        refuse_marks(options, "a board without --complete; for the marks of a mask, use --free")
        return make_question(board, **options), None
    routes = routes_of(written, board, options, to_complete=True)
    if len(routes) > 1:
        raise BadInput(f"that holds {len(routes):,} tours or puzzles, but only one can be completed")
    route = without_return(routes[0])
    shape, question = route.board, make_question(route.board, **{**options, "free": None})
    cells, taken = dict[int, Cell](), set[Cell]()
    for step, cell in zip(route.steps, route.cells, strict=True):
        name, fault = question.square_name(cell), None
        if cell not in shape:
            fault = f"step {step} on {name} is not on a square of the board"
        elif step in cells:
            fault = f"step {step} is given twice, on {question.square_name(cells[step])} and {name}"
        elif cell in taken:
            fault = f"step {step} returns to {name}"
        elif step > shape.squares:
            fault = f"{name} has step {step}, but the last is {shape.squares}"
        if fault:
            raise BadInput(f"cannot complete the tour: {fault}")
        cells[step] = cell
        taken.add(cell)
    vertex = shape.vertex.__getitem__ if shape.holes else partial(vertex_of, shape)
    return question, {step - 1: vertex(cell) for step, cell in cells.items()}


def chosen(tours: Sequence[_Item], nth: int | None) -> _Item:
    """The only one, or the nth from 1."""
    if len(tours) > 1 if nth is None else whole_number("the tour's number", nth, 1) > len(tours):
        raise BadInput(
            f"that holds {plural(len(tours), 'tour')}: choose one with --tour N (in Python, nth=N)"
        )
    return tours[(nth or 1) - 1]


def refuse_marks(options: ReadingOptions, what: str) -> None:
    for name in ("origin", "holes"):
        if options.get(name) is not None:
            raise BadInput(f"--{name} says how to read a written tour, so it cannot go with {what}")


def without_return(route: Route, *, is_short: bool = False) -> Route:
    """A list may name its first square again at the end, and so claim to be closed."""
    size = len(route.cells) - 1
    home = size > 2 and (is_short or size == route.board.squares) and route.cells[0] == route.cells[-1]
    return route._replace(cells=route.cells[:-1], steps=route.steps[:-1]) if home else route


def _parquet_path(written: Written) -> str | None:
    name = os.fspath(written) if isinstance(written, str | os.PathLike) else ""
    return name if len(name) < _LONGEST_PATH and name.lower().endswith((".parquet", ".pq")) else None


def _stored_routes(path: FilePath, given: Board | None, played: Callable[[Board], Board]) -> Sequence[Route]:
    from knight_tours.store.tours import read_steps

    question, names, rows = read_steps(path)
    shown = question.board if question else None
    if shown and given:  # The file knows the piece and the wrap, unless others are given.
        given = replace(given, leaps=shown.leaps, wrap=shown.wrap)
    whole = parse_routes(" ".join(names), given or shown)[0]
    if len(whole.cells) != len(names):
        raise BadInput(f"the steps in {path} are not squares; for a graph's nodes, give it with --board")
    board = played(whole.board)

    def route(at: int) -> Route:
        cells = [whole.cells[index] for index in rows[at].tolist() if index >= 0]
        return Route(board, cells, range(1, len(cells) + 1))

    return Mapped(route, range(len(rows)))


def _text_of(written: Written) -> str:
    if isinstance(written, str):
        named = written.startswith("example:") or (len(written) < _LONGEST_PATH and os.path.isfile(written))
        return read_source(written) if named else written
    if isinstance(written, os.PathLike):
        return read_source(written)
    if isinstance(written, bytes) or not isinstance(written, Iterable):
        raise BadInput(f"a tour is text, a path, a Tour or a list, not {quote(written)}")
    items = list(written.to_numpy() if hasattr(written, "to_numpy") else written)
    rows = [item for item in items if isinstance(item, Iterable) and not isinstance(item, str)]
    if len(rows) < len(items):
        return "\n".join(map(str, items))
    brackets = "({})" if all(isinstance(row, tuple) for row in rows) else "[{}]"
    return "[" + ", ".join(brackets.format(", ".join(map(str, row))) for row in rows) + "]"
