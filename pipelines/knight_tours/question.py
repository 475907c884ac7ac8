"""A question: a board or a graph, and which of its tours are meant. Every command starts from one."""

import hashlib
import json
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, get_args

from knight_tours.readers.boards import board_text, read_boards
from knight_tours.readers.graphs import read_graph
from knight_tours.readers.masks import mask_text
from knight_tours.readers.pieces import parse_piece, piece_name
from knight_tours.readers.squares import parse_square, square_name
from knight_tours.readers.text import quote, suggest
from tour_engine.board import KNIGHT, Board, Cell, Wrap
from tour_engine.errors import BadInput, TooLarge
from tour_engine.graph import Graph
from tour_engine.problem import Kind, Problem

MAX_SQUARES = 20_000
"""The largest graph that is built for the counting engines."""

KINDS: tuple[Kind, ...] = get_args(Kind)
WRAPS: tuple[Wrap, ...] = get_args(Wrap)

_Word = TypeVar("_Word", bound=str)


@dataclass(frozen=True)
class Question:
    """Build one with `make_question`, which checks that the options mean something together.

    A bare graph has no `board`, but a `bare_graph` and the node at each vertex in `labels`. It is laid out
    as one row, so a `start` or `end` at its vertex v is the cell (0, v).
    """

    name: str
    board: Board | None
    kind: Kind
    directed: bool
    distinct: bool = False
    start: Cell | None = None
    end: Cell | None = None
    labels: tuple[Hashable, ...] = field(default=(), repr=False)
    bare_graph: Graph | None = field(default=None, repr=False)

    @property
    def squares(self) -> int:
        return self.board.squares if self.board else len(self.labels)

    @cached_property
    def problem(self) -> Problem:
        if self.squares > MAX_SQUARES:
            raise TooLarge(f"{self.name} has {self.squares:,} squares; the engines' limit is {MAX_SQUARES:,}")
        start, end = self._vertex(self.start), self._vertex(self.end)
        graph = self.board.graph if self.board else self.bare_graph
        assert graph is not None
        symmetries = self.board.symmetries if self.board else ()
        return Problem(graph, self.kind, self.directed, self.distinct, start, end, symmetries)

    @cached_property
    def key(self) -> str:
        """A hash of the graph and the options, never of a name. Stored results depend on it never changing.

        A board's graph is hashed by the rules that make it, so the cost does not grow with a strip's length.
        """
        if board := self.board:
            graph = ["board", board.rows, board.cols, sorted(board.holes), board.leaps, board.wrap]
        else:
            assert self.bare_graph is not None
            graph = ["graph", self.bare_graph.size, self.bare_graph.edges]
        text = json.dumps([graph, self.kind, self.directed, self.distinct, self.start, self.end])
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def columns(self) -> dict[str, Any]:
        """The results columns from `question` to `end`. What does not apply is None."""
        board = self.board
        return {
            "question": self.key,
            "board": self.name,
            "rows": board.rows if board else None,
            "cols": board.cols if board else None,
            "squares": self.squares,
            "mask": mask_text(board, "/") if board and board.holes else None,
            "piece": piece_name(board.leaps) if board else None,
            "wrap": board.wrap if board else None,
            "kind": self.kind,
            "directed": self.directed,
            "distinct": self.distinct,
            "start": None if self.start is None else self.square_name(self.start),
            "end": None if self.end is None else self.square_name(self.end),
        }

    def square_name(self, cell: Cell) -> str:
        return square_name(cell, self.board.rows) if self.board else str(self.labels[cell[1]])

    def __str__(self) -> str:
        """Such as `closed 6x8, undirected` or `open 5x6 camel, wrap both, from a1, directed`."""
        board = self.board
        piece = f" {piece_name(board.leaps)}" if board and board.leaps != KNIGHT else ""
        parts = [f"{self.kind} {self.name}{piece}"]
        if board and board.wrap != "none":
            parts.append(f"wrap {board.wrap}")
        ends = (("from", self.start), ("to", self.end))
        if self.start or self.end:
            parts.append(" ".join(f"{word} {self.square_name(cell)}" for word, cell in ends if cell))
        parts.append("distinct" if self.distinct else "directed" if self.directed else "undirected")
        return ", ".join(parts)

    def _vertex(self, cell: Cell | None) -> int | None:
        if cell is None:
            return None
        return self.board.vertex[cell] if self.board else cell[1]


def make_questions(
    board: object,
    *,
    kind: str,
    directed: bool | None = None,
    distinct: bool = False,
    start: Hashable = None,
    end: Hashable = None,
    piece: str = "knight",
    wrap: str | None = None,
    free: str | None = None,
) -> list[Question]:
    """The question on each board that `board` names: a size, a range, a mask or its path, a graph, a Board.

    A Board keeps its own piece and wrap unless others are given.
    """
    chosen = choose("kind", kind, KINDS)
    directed = _direction(chosen, directed, distinct, start is not None or end is not None)
    leaps = parse_piece(_text("piece", piece, "'camel' or '1,4'"))
    wrapping = "none" if wrap is None else choose("wrap", wrap, WRAPS)
    if isinstance(board, Board):
        boards = [("mask" if board.holes else f"{board.rows}x{board.cols}", board)]
        leaps = board.leaps if leaps == KNIGHT else leaps
        wrapping = board.wrap if wrap is None else wrapping
    elif (source := board_text(board)) is not None:
        boards = [*read_boards(source, free=None if free is None else _text("free", free, "'X' or '1'"))]
    else:
        graph, labels = read_graph(board)
        given = {"piece": leaps != KNIGHT, "wrap": wrapping != "none", "free": free, "distinct": distinct}
        for option, value in given.items():
            if value:
                raise BadInput(f"{option} needs a board: a graph has only its nodes and edges")
        ends = _ends(_node("start", start, labels), _node("end", end, labels))
        return [Question("graph", None, chosen, directed, False, *ends, labels, graph)]
    questions = []
    for name, shape in boards:
        ends = _ends(_square("start", start, name, shape), _square("end", end, name, shape))
        played = replace(shape, leaps=leaps, wrap=wrapping)
        questions.append(Question(name, played, chosen, directed, distinct, *ends))
    return questions


def make_question(board: object, **options: Any) -> Question:
    """As `make_questions`, where a range makes no sense."""
    questions = make_questions(board, **options)
    if len(questions) > 1:
        raise BadInput(f"{quote(board)} is a range of {len(questions):,} boards, but this takes just one")
    return questions[0]


def choose(option: str, value: object, choices: tuple[_Word, ...]) -> _Word:
    """The one of an option's words that `value` is, in any case."""
    for choice in choices:
        if isinstance(value, str) and value.strip().lower() == choice:
            return choice
    raise BadInput(f"unknown {option} {quote(value)}: {suggest(value, choices)}")


def _direction(kind: Kind, directed: bool | None, distinct: bool, has_ends: bool) -> bool:
    for option, value in (("directed", False if directed is None else directed), ("distinct", distinct)):
        if not isinstance(value, bool):
            raise BadInput(f"{option} must be True or False, not {quote(value)}")
    if has_ends and distinct:
        raise BadInput("--distinct cannot go with --start or --end: turning the board would move them")
    if has_ends and directed is False:
        raise BadInput(
            "--undirected cannot go with --start or --end: a first or last square gives a direction"
        )
    if distinct and directed:
        raise BadInput("--directed cannot go with --distinct, which counts undirected tours up to symmetry")
    if directed is not None:
        return directed
    return has_ends or (kind != "closed" and not distinct)


def _text(option: str, value: object, example: str) -> str:
    if not isinstance(value, str):
        raise BadInput(f"{option} must be text such as {example}, not {quote(value)}")
    return value


def _square(option: str, value: Hashable, name: str, board: Board) -> Cell | None:
    if value is None:
        return None
    cell = parse_square(_text(option, value, "'a1' or '2,3'"), board.rows, board.cols)
    if cell in board.holes:
        raise BadInput(f"the {option} square {square_name(cell, board.rows)} is a hole of {name}")
    return cell


def _node(option: str, value: Hashable, labels: tuple[Hashable, ...]) -> Cell | None:
    if value is None:
        return None
    if not isinstance(value, Hashable) or value not in labels:
        raise BadInput(f"the {option} {quote(value)} is not a node of the graph")
    return 0, labels.index(value)


def _ends(start: Cell | None, end: Cell | None) -> tuple[Cell | None, Cell | None]:
    if start is not None and start == end:
        raise BadInput(
            "--start and --end are the same square, but a tour visits each square once; "
            "for tours that return to their start, use --kind closed without --end"
        )
    return start, end
