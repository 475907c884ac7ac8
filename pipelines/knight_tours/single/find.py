"""Finding a tour: from a question to the engine's goal, and from its answer to a Tour with its stages."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, overload

from knight_tours.formats.grids import Route
from knight_tours.notation import piece_name
from knight_tours.pictures.stages import Stages
from knight_tours.question import Question, motion_of, rule_of
from knight_tours.single.symmetry import WORDS, among
from knight_tours.tour import Finding, Tour
from tour_engine.board import KNIGHT, Board, Cell
from tour_engine.errors import BadInput, NoTour, TooLarge, Unfinished
from tour_engine.finding.conditions import Conditions
from tour_engine.finding.effort import LARGEST_DIAGRAM, Effort, Listener, OutOfTime, Sketch
from tour_engine.finding.goal import MAX_SEARCHED_SQUARES, Goal
from tour_engine.finding.methods import Method, every_completion, find_tour
from tour_engine.finding.warnsdorff import Stalled, TieBreak
from tour_engine.graph import Graph
from tour_engine.places import Indexes, Squares, cell_of, places, vertex_of
from tour_engine.problem import Symmetric


@dataclass(frozen=True)
class Search:
    """All that decides which tour is found, so that running it again tells the same story."""

    question: Question
    method: Method = "auto"
    tie_break: TieBreak = "roth"
    passes: int | None = None
    semimagic: bool = False
    clues: Mapping[int, int] | None = None
    seed: int = 0
    seconds: float = 60.0

    def tour(self, listener: Listener | None = None) -> Tour:
        """A failure carries `passes`, `backtracks`, `stages`, and the last pass's `path` and `length`."""
        goal, told = goal_of(self.question), list[Sketch]()

        def hear(sketch: Sketch) -> None:
            told.append(sketch)
            if listener:
                listener(sketch)

        effort = Effort(self.seed, self.seconds, listener and hear)
        try:
            with self._in_full():
                route = self.route(goal, effort)
        except TooLarge:
            raise
        except (NoTour, Unfinished) as failure:
            path = list(self._squares(failure.route)) if isinstance(failure, Stalled) else None
            told.append(Sketch(f"{str(failure)[0].upper()}{str(failure)[1:].rstrip('.')}."))
            vars(failure).update(
                {"passes": None, "backtracks": None, **effort.tally},
                path=path,
                length=path and len(path),
                stages=self._stages(told if listener else None),
            )
            raise
        closed = replace(goal, kind="closed").allows(int(route[0]), int(route[-1]))
        if listener:
            last = route.tolist() if goal.size <= LARGEST_DIAGRAM else []
            if not told or list(told[-1].path) != last:
                told.append(Sketch(f"The finished tour is {'closed' if closed else 'open'}.", last, closed))
        stages = replace(self, seconds=math.inf)._stages(told if listener else None)
        cells = self._squares(route)
        return Tour(self.question.board, cells, closed=closed, finding=Finding(effort.tally, stages))

    def route(self, goal: Goal, effort: Effort) -> Indexes:
        return find_tour(
            goal,
            effort,
            self.method,
            tie_break=self.tie_break,
            passes=self.passes,
            clues=self.clues,
            magic=self.semimagic,
            conditions=conditions_of(self.question),
        )

    def completions(self) -> Iterator[Tour]:
        goal, effort = goal_of(self.question), Effort(self.seed, self.seconds)
        with self._in_full():
            for route in every_completion(goal, effort, self.clues or {}, conditions_of(self.question)):
                yield Tour(self.question.board, self._squares(route))

    @contextmanager
    def _in_full(self) -> Iterator[None]:
        """Puts the engine's failures in the user's terms."""
        try:
            yield
        except NoTour as proof:
            fitting = " with the given steps" if self.clues and self.method != "euler" else ""
            raise NoTour(f"No {wanted(self.question)}{fitting} exists: {proof}.") from None
        except OutOfTime as limit:
            raise OutOfTime(with_remedy(limit)) from None

    def _squares(self, route: Sequence[int] | Indexes) -> Sequence[Any]:
        if board := self.question.board:
            return _Cells(places(board)[route], board)
        return tuple(self.question.labels[v] for v in route)

    def _stages(self, told: list[Sketch] | None) -> Stages:
        method = "semimagic" if self.semimagic else self.method
        named = f"{method.title()}'s" if method in ("warnsdorff", "euler", "vandermonde") else f"The {method}"
        title = f"{named} method: {wanted(self.question)}"
        return Stages(self.question.board, title, self._retell if told is None else told.copy)

    def _retell(self) -> Sequence[Sketch]:
        try:
            return self.tour(lambda sketch: None).stages._sketches
        except (NoTour, Unfinished) as failure:
            stages: Stages = vars(failure)["stages"]
            return stages._sketches


def with_remedy(limit: Unfinished) -> str:
    return f"{limit}, which --time-limit raises" if isinstance(limit, OutOfTime) else str(limit)


def goal_of(question: Question) -> Goal:
    board = question.board
    if board is None:
        assert question.bare_graph is not None
        start, end = (cell and cell[1] for cell in (question.start, question.end))
        return Goal(question.bare_graph, question.kind, start, end, lambda v: str(question.labels[v]))
    start, end = (cell and vertex_of(board, cell) for cell in (question.start, question.end))
    return Goal(board, question.kind, start, end, lambda v: question.square_name(cell_of(board, v)))


def conditions_of(question: Question) -> Conditions:
    board, symmetry = question.board, question.symmetry

    def vertex(cell: Cell) -> int:
        return vertex_of(board, cell) if board else cell[1]

    through, avoid = (
        Graph.of(0, ((vertex(a), vertex(b)) for a, b in moves)).edges
        for moves in (question.through, question.avoid)
    )
    if board is None or symmetry is None:
        return Conditions(through, avoid)
    if board.squares > MAX_SEARCHED_SQUARES:
        raise TooLarge(f"the limit for a tour with --symmetry is {MAX_SEARCHED_SQUARES:,} squares")
    squares, named = Squares(board), motion_of(symmetry)
    motions = {WORDS[named]: named} if named else among(board, question.motions)
    images = {words: squares.moved(motion) for words, motion in motions.items()}
    return Conditions(through, avoid, Symmetric(rule_of(symmetry)), images)


def wanted(question: Question) -> str:
    """Such as `closed tour of 5x5` or `open camel's tour of 8x8 (wrap both) from a1 to h8`."""
    board = question.board
    piece = f"{piece_name(board.leaps)}'s " if board and board.leaps != KNIGHT else ""
    words = [f"{question.kind} {piece}tour of {question.name}"]
    words += [f"(wrap {board.wrap})"] if board and board.wrap != "none" else []
    for word, cell in (("from", question.start), ("to", question.end)):
        words += [f"{word} {question.square_name(cell)}"] if cell else []
    columns = question.columns()
    for word, name in (("with symmetry", "symmetry"), ("through", "through"), ("avoiding", "avoid")):
        words += [f"{word} {columns[name]}"] if columns[name] else []
    return " ".join(words)


def clues_of(question: Question, route: Route) -> dict[int, int]:
    """The vertex of each given step, from 0."""
    board = route.board
    clues: dict[int, Cell] = {}
    taken = set()
    for step, cell in zip(route.steps, route.cells, strict=True):
        name = question.square_name(cell)
        if cell not in board:
            raise BadInput(f"cannot complete the tour: step {step} on {name} is not on a square of the board")
        if step - 1 in clues:
            other = question.square_name(clues[step - 1])
            raise BadInput(f"cannot complete the tour: step {step} is given twice, on {other} and {name}")
        if cell in taken:
            raise BadInput(f"cannot complete the tour: step {step} returns to {name}")
        if step > board.squares:
            raise BadInput(
                f"cannot complete the tour: {name} has step {step}, but the last is {board.squares}"
            )
        clues[step - 1] = cell
        taken.add(cell)
    vertex = board.vertex.__getitem__ if board.holes else partial(vertex_of, board)
    return {step: vertex(cell) for step, cell in clues.items()}


class _Cells(Sequence[Cell]):
    """A long tour's squares, at 8 bytes each."""

    def __init__(self, where: Indexes, board: Board) -> None:
        self._where, self._board = where, board

    def __len__(self) -> int:
        return len(self._where)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> "_Cells": ...
    def __getitem__(self, index: int | slice) -> "Cell | _Cells":
        if isinstance(index, slice):
            return _Cells(self._where[index], self._board)
        return self._board.cell_at(int(self._where[index]))

    def __iter__(self) -> Iterator[Cell]:
        return zip(*(along.data for along in self._board.cell_at(self._where)), strict=True)
