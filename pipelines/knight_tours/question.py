"""A question: a board or a graph, and which of its tours are meant. Every command starts from one."""

import hashlib
import json
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast, get_args

from knight_tours.notation import mask_holes, mask_text, named_piece, named_square, piece_name, square_name
from knight_tours.question_row import QuestionRow
from knight_tours.records import Json
from knight_tours.text import choose
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.board import Board, Cell, Wrap
from tour_engine.model.features import Features
from tour_engine.model.graph import Edge, Graph
from tour_engine.model.groups import keeps
from tour_engine.model.motions import NAMED, Motion
from tour_engine.model.problem import Kind, Problem, Rule, Symmetric, any_length
from tour_engine.model.scores import ENDS, LENGTH, Demand, Score, length_score

MAX_SQUARES = 20_000
"""The largest graph that is built for the counting engines."""

KINDS: tuple[Kind, ...] = get_args(Kind)
WRAPS: tuple[Wrap, ...] = get_args(Wrap)
CLOSED_ONLY = ("eulerian", "bergholtian")
"""A half turn that keeps a closed tour's direction, and one that reverses it."""
SYMMETRIES = (*NAMED, *CLOSED_ONLY, "any", "none")

Move = tuple[Cell, Cell]
"""The lesser cell comes first."""

_RULES: dict[str, Rule] = {"eulerian": "rotated", "bergholtian": "reflected", "any": "any", "none": "none"}
_WHEN_TURNED = {"left-right": "top-bottom", "top-bottom": "left-right"}


@dataclass(frozen=True)
class Question:
    """Build one with `formats.questions`, which checks that the options mean something together.

    A bare graph has no `board`, but a `bare_graph` and the node at each vertex in `labels`. It is laid out
    as one row, so a `start` or `end` at its vertex v is the cell (0, v). The tuples from `through` on are
    sorted. A question that is `by` some features asks for a census, whose count is its total.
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
    symmetry: str | None = None
    through: tuple[Move, ...] = ()
    avoid: tuple[Move, ...] = ()
    where: tuple[Demand, ...] = ()
    by: tuple[str, ...] = ()
    lengths: tuple[int, int] | None = None
    arcs: tuple[Edge, ...] | None = field(default=None, repr=False)

    @property
    def squares(self) -> int:
        return self.board.squares if self.board else len(self.labels)

    @property
    def graph(self) -> Graph:
        return self.board.graph if self.board else cast(Graph, self.bare_graph)

    @cached_property
    def problem(self) -> Problem:
        if self.squares > MAX_SQUARES:
            raise TooLarge(f"{self.name} has {self.squares:,} squares; the engines' limit is {MAX_SQUARES:,}")
        board = self.board
        start, end = (None if cell is None else self._vertex(cell) for cell in (self.start, self.end))
        through, avoid = self._edges(self.through), self._edges(self.avoid)
        group = tuple(g for g in (board.symmetries if board else ()) if keeps(g, through) and keeps(g, avoid))
        symmetric = None
        if board and self.symmetry:
            motion = motion_of(self.symmetry)
            symmetric = Symmetric(rule_of(self.symmetry), motion and board.permutation(motion))
        options = self.kind, self.directed, self.distinct, start, end
        named = sorted({*self.by, *(demand.name for demand in self.where)}.difference(ENDS))
        scored = tuple(map(self.score, named)), self.where, self.by
        return Problem(
            self.graph, *options, group, through, avoid, symmetric, *scored, self.lengths, self.arcs
        )

    @property
    def features(self) -> list[str]:
        return [*(Features(self.board).names if self.board else ()), LENGTH]

    def score(self, feature: str) -> Score:
        if feature == LENGTH:
            return length_score(self.graph, self.kind == "closed")
        return Features(self.board).score(feature)

    def with_lengths(self, text: str | None) -> "Question":
        """`any`, `12` or `4..12`. Equal questions get equal lengths, and whole tours get none."""
        if text is None:
            return self
        usual, numbers = any_length(self.kind, self.squares), text.split("..")
        least, most = usual if text == "any" else (int(numbers[0]), int(numbers[-1]))
        least = max(least, min(most, usual[0])) if self.kind == "closed" else least
        lengths = least, max(least, min(most, self.squares))
        return replace(self, lengths=None if lengths == (self.squares,) * 2 else lengths)

    @property
    def _lengths_text(self) -> str | None:
        is_any = self.lengths == any_length(self.kind, self.squares)
        return "any" if is_any else "..".join(map(str, dict.fromkeys(self.lengths or ()))) or None

    @cached_property
    def key(self) -> str:
        """A hash of the graph and the options, never of a name. Stored results depend on it never changing.

        A board's graph is hashed by the rules that make it, so the cost does not grow with a strip's length.
        """
        if board := self.board:
            graph = ["board", board.rows, board.cols, sorted(board.holes), board.leaps, board.wrap]
        else:
            graph = ["graph", self.graph.size, self.graph.edges]
        parts = [graph, self.kind, self.directed, self.distinct, self.start, self.end]
        text = json.dumps([*parts, self._added] if self._added else parts)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    @property
    def _added(self) -> dict[str, object]:
        """The parts that enter the hash only where they are used, so that older questions keep theirs."""
        layers = self.board.layers if self.board and self.board.is_box else None
        added = {"layers": layers, "symmetry": self.symmetry, "through": self.through, "avoid": self.avoid}
        more = {"where": self.where, "by": self.by, "lengths": self.lengths, "arcs": self.arcs}
        return {name: value for name, value in (*added.items(), *more.items()) if value}

    @cached_property
    def row(self) -> QuestionRow:
        board = self.board
        return QuestionRow(
            question=self.key,
            board=self.name,
            rows=board.rows if board else None,
            cols=board.cols if board else None,
            squares=self.squares,
            mask=mask_text(board, "/") if board and board.holes else None,
            piece=piece_name(board.leaps) if board else None,
            wrap=board.wrap if board else None,
            kind=self.kind,
            directed=self.directed,
            distinct=self.distinct,
            start=self.start and self.square_name(self.start),
            end=self.end and self.square_name(self.end),
            layers=board.layers if board and board.is_box else None,
            symmetry=self.symmetry,
            through=" ".join(sorted(map(self.move_name, self.through))) or None,
            avoid=" ".join(sorted(map(self.move_name, self.avoid))) or None,
            where=" and ".join(map(str, self.where)) or None,
            by=",".join(self.by) or None,
            lengths=self._lengths_text,
            one_way=self.arcs is not None,
        )

    @property
    def cells(self) -> Sequence[Cell]:
        """The cell of each vertex."""
        return self.board.cells if self.board else [(0, vertex) for vertex in range(self.squares)]

    @property
    def names(self) -> list[str]:
        """The name of each vertex."""
        return list(map(self.square_name, self.cells))

    def square_name(self, cell: Cell) -> str:
        return square_name(cell, self.board.rows) if self.board else str(self.labels[cell[1]])

    def move_name(self, move: Move) -> str:
        """From left to right, and then from the bottom up."""
        return "-".join(map(self.square_name, sorted(move, key=lambda cell: (cell[1], -cell[0], cell[2:]))))

    def has_move(self, a: Cell, b: Cell) -> bool:
        return b in self.board.moves_from(a) if self.board else b[1] in self.graph.neighbours[a[1]]

    def moved(self, motion: Motion, move: Move) -> Move:
        assert self.board is not None
        a, b = sorted(self.board.moved(motion, cell) for cell in move)
        return a, b

    @property
    def motions(self) -> list[Motion]:
        """The board's that also keep the moves to make and to avoid."""
        return [
            motion
            for motion in (self.board.motions if self.board else ())
            if all(
                self.moved(motion, move) in moves for moves in (self.through, self.avoid) for move in moves
            )
        ]

    def __str__(self) -> str:
        return self.row.in_words()

    @property
    def is_plain(self) -> bool:
        """Whether it asks for all the tours of its kind."""
        return not (self.distinct or self.start or self.end or self._added.keys() - {"layers"})

    @cached_property
    def outline(self) -> Hashable:
        """Equal for questions that differ only in kind, direction, margin or how the board lies."""
        if self.by:
            return replace(self, by=()).outline
        board, other = self.board, replace(self, kind="open", directed=True)
        special = self._added.keys() - {"layers", "symmetry"}
        if not board or (self.start and self.end) or special or board.twisted:
            return other.key
        if board.is_box:
            whole = board.wrap == "none" and self.is_plain
            return (board.leaps, "box", *sorted(board.sides)) if whole else other.key
        if board.wrap != "none":
            sides = sorted([(board.rows, board.wraps_rows), (board.cols, board.wraps_columns)])
            whole = not (board.holes or self.start or self.end or self.symmetry)
            return (board.leaps, *sides, self.distinct) if whole else other.key
        top, left, height, width = board.extent
        if height * width != board.squares:
            return other.key
        # Reversal pairs the tours that end on a square with those that start there, and a closed tour can be
        # numbered from any square.
        cell = None if self.kind == "closed" else self.start or self.end
        place: tuple[int, ...] = ()
        if cell:
            row, col = cell[0] - top, cell[1] - left
            place = (min(row, height - 1 - row), min(col, width - 1 - col))
        symmetry = "diagonal" if self.symmetry == "antidiagonal" else self.symmetry or ""
        turned = width, height, place[::-1], _WHEN_TURNED.get(symmetry, symmetry)
        return board.leaps, min((height, width, place, symmetry), turned), self.distinct

    @cached_property
    def strip(self) -> Board | None:
        """The board with its length along the columns, if it is a term of a strip that one plan can count."""
        board = self.board
        if (
            not board
            or board.holes
            or board.is_box
            or board.rides
            or not self.is_plain
            or board.squares > MAX_SQUARES
        ):
            return None
        if board.wrap == "columns" or (board.wrap == "none" and board.rows > board.cols):
            return replace(
                board, rows=board.cols, cols=board.rows, wrap="none" if board.wrap == "none" else "rows"
            )
        return board if board.wrap in ("none", "rows") else None

    @property
    def family(self) -> Hashable:
        """Equal for the terms of one strip."""
        board = self.strip
        return (board.rows, board.leaps, board.wrap, self.kind, self.directed) if board else self.key

    def _vertex(self, cell: Cell) -> int:
        return self.board.vertex[cell] if self.board else cell[1]

    def _edges(self, moves: tuple[Move, ...]) -> tuple[Edge, ...]:
        return Graph.of(self.squares, ((self._vertex(a), self._vertex(b)) for a, b in moves)).edges

    @classmethod
    def from_row(cls, row: QuestionRow) -> "Question | None":
        """The question of a stored row, or None for a bare graph, whose edges the row does not hold."""
        if row.rows is None or row.cols is None:
            return None
        with suppress(ValueError):
            holes, leaps = mask_holes(row.mask or ""), named_piece(row.piece or "")
            board = Board(row.rows, row.cols, holes, leaps, choose("wrap", row.wrap, WRAPS), row.layers or 1)
            start, end = (named_square(name, board.rows) if name else None for name in (row.start, row.end))
            through, avoid = (_named_moves(text, board.rows) for text in (row.through, row.avoid))
            options = choose("kind", row.kind, KINDS), row.directed, row.distinct, start, end
            by = tuple(row.by.split(",")) if row.by else ()
            question = cls(
                row.board, board, *options, (), None, row.symmetry, through, avoid, demands_in(row.where), by
            )
            if (question := question.with_lengths(row.lengths)).key == row.question:
                return question
        raise BadInput(f"a stored row for the board {row.board} does not fit its `question` hash")

    def to_json(self) -> dict[str, object]:
        data = {name: getattr(self, name) for name in ("key", "name", "kind", "directed", "distinct")}
        data |= {"start": self.start, "end": self.end} | self._added
        if board := self.board:
            shape = {"rows": board.rows, "cols": board.cols, "holes": sorted(board.holes)}
            return data | shape | {"leaps": board.leaps, "wrap": board.wrap}
        return data | {"labels": list(map(str, self.labels)), "edges": self.problem.graph.edges}

    @classmethod
    def from_json(cls, data: Json) -> "Question":
        """Raises ValueError, KeyError or TypeError if `data` is no question."""
        board, graph, labels = None, None, tuple(data.get("labels", ()))
        if "edges" in data:
            graph = Graph.of(len(labels), data["edges"])
        else:
            holes, leaps = frozenset(map(tuple, data["holes"])), tuple(map(tuple, data["leaps"]))
            board = Board(data["rows"], data["cols"], holes, leaps, data["wrap"], data.get("layers", 1))
        start, end = (None if data[name] is None else tuple(data[name]) for name in ("start", "end"))
        options = (data["kind"], data["directed"], data["distinct"], start, end)
        through, avoid = (
            tuple((tuple(a), tuple(b)) for a, b in data.get(name, ())) for name in ("through", "avoid")
        )
        scored = tuple(Demand(*each) for each in data.get("where", ())), tuple(data.get("by", ()))
        question = cls(
            str(data["name"]), board, *options, labels, graph, data.get("symmetry"), through, avoid, *scored
        )
        lengths, arcs = data.get("lengths"), data.get("arcs")
        question = replace(
            question, lengths=lengths and tuple(lengths), arcs=arcs and tuple(map(tuple, arcs))
        )
        if question.key != data["key"] or question.kind not in KINDS:
            raise ValueError("the question does not match its hash")
        return question


def rule_of(symmetry: str) -> Rule:
    return _RULES.get(symmetry, "fixed")


def motion_of(symmetry: str) -> Motion | None:
    """What one of `SYMMETRIES` does to the board; None for `any` and `none`."""
    return NAMED.get("half-turn" if symmetry in CLOSED_ONLY else symmetry)


def demands_in(text: str | None) -> tuple[Demand, ...]:
    """As a row has them."""
    words = (each.split() for each in text.split(" and ")) if text else ()
    return tuple(Demand(name, comparison, json.loads(number)) for name, comparison, number in words)


def _named_moves(text: str | None, rows: int) -> tuple[Move, ...]:
    pairs = (sorted(named_square(name, rows) for name in move.split("-")) for move in (text or "").split())
    return tuple(sorted((a, b) for a, b in pairs))
