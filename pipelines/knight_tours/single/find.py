"""`find` and `completions`: from a question to the engine's goal, and from its answer to a Tour."""

import logging
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Unpack, get_args, overload

import numpy as np

from knight_tours.formats.features import named_feature
from knight_tours.options import (
    Options,
    file_path,
    flag_of,
    keywords,
    only_given,
    positive_number,
    true_or_false,
    whole_number,
)
from knight_tours.pictures.route import check_picture, look_of
from knight_tours.pictures.stages import Stage, Stages, check_stages
from knight_tours.question import Question, motion_of, rule_of
from knight_tours.question_row import QuestionRow
from knight_tours.records import fields
from knight_tours.single.counted import Counted, EffortThenCount
from knight_tours.single.options import CompletionOptions, FindOptions, Written
from knight_tours.single.symmetry import WORDS, among
from knight_tours.single.written import puzzle_of
from knight_tours.text import choose, plural, quote
from knight_tours.tour import Finding, Square, Tour
from tour_engine.errors import BadInput, Inconsistent, NoTour, TooLarge, Unfinished
from tour_engine.finding.classical.warnsdorff import Stalled, TieBreak
from tour_engine.finding.conditions import Conditions
from tour_engine.finding.effort import LARGEST_DIAGRAM, Effort, Listener, OutOfTime, Sketch
from tour_engine.finding.goal import MAX_SEARCHED_SQUARES, Goal
from tour_engine.finding.methods import Method, _verified, every_completion, find_tour
from tour_engine.model.board import Board, Cell
from tour_engine.model.graph import Graph
from tour_engine.model.places import Indexes, Squares, cell_of, places, vertex_of
from tour_engine.model.problem import Symmetric

log = logging.getLogger(__name__)

_SIGNS = {"fewest": 1, "most": -1}


@keywords
def find(board: object = None, **options: Unpack[FindOptions]) -> Tour:
    """One verified tour of a board or graph. The keywords are the options of `knight-tours find`.

    `complete` is a partial tour in any form that `verify` takes; a grid makes `board` unnecessary.
    Raises NoTour with the proof that there is none, or Unfinished with the limit that stopped the search.
    Either has `stages`, `passes` and `backtracks`, and Warnsdorff's last pass as `path` and `length`.

    >>> find("8x8", start="e4", kind="closed").names[0]
    'e4'
    """
    search = search_for(*puzzle_of(board, options.get("complete"), options), options)
    explain, look = true_or_false("explain", options.get("explain")), look_of(options)
    if options.get("out") is None:
        if any(look):
            raise BadInput("--numbers, --arrows and --speed are for a picture: name one with --out")
        return search.tour([] if explain else None, aloud=explain)
    out = file_path("out", options["out"])
    (check_stages if explain else check_picture)(search.question.board, out, look)
    try:
        tour = search.tour([] if explain else None)
    except (NoTour, Unfinished) as failure:
        if explain and hasattr(failure, "stages"):
            failure.stages.draw(out, speed=look.speed)
        raise
    if explain:
        tour.stages.draw(out, speed=look.speed)
    else:
        tour.draw(out, **look._asdict())
    return tour


@keywords
def completions(
    puzzle: Written, *, board: object = None, **options: Unpack[CompletionOptions]
) -> Iterator[Tour]:
    """Every tour that keeps the puzzle's numbers, as each is found, up to any `limit`.

    Raises NoTour if there is none.

    >>> len(list(completions(". . . 1 / . . . . / 12 . . .")))
    1
    """
    limit = None if options.get("limit") is None else whole_number("the limit", options["limit"], 1)
    return search_for(*puzzle_of(board, puzzle, options), options).completions(limit)


@dataclass(frozen=True, kw_only=True)
class Found(QuestionRow):
    """A tour as a row, with its squares' names in `tour`."""

    closed: bool | None = None
    tour: list[str] | None = None
    passes: int | None = None
    backtracks: int | None = None

    @staticmethod
    def of(tour: Tour) -> dict[str, object]:
        """After `--fewest` or `--most`, the feature and `optimal` are further fields."""
        assert tour._finding is not None
        question, tally, _ = tour._finding
        return fields(Found(**vars(question.row), closed=tour.closed, tour=tour.names)) | dict(tally)


@dataclass(frozen=True, kw_only=True)
class Missed(Found):
    """The `row` of a failure, if the method counted its passes or backtracks."""

    path: list[str] | None
    length: int | None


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
    aim: tuple[str, int] | None = None
    """A feature, and 1 for the fewest or -1 for the most."""

    @property
    def is_special(self) -> bool:
        """Whether the search of `best` takes the place of the methods."""
        return bool(self.aim or self.question.where or self.question.lengths or self.question.arcs)

    def tour(self, told: list[Sketch] | None = None, *, aloud: bool = False) -> Tour:
        """The stages are added to `told` as they happen, and if `aloud` printed on standard error."""
        question, goal = self.question, goal_of(self.question)

        def hear(sketch: Sketch) -> None:
            assert told is not None
            told.append(sketch)
            if aloud:
                print(Stage(question.board, sketch), file=sys.stderr)

        effort = self.effort(None if told is None else hear)
        try:
            with self._in_full():
                route = self._best(goal, effort) if self.is_special else self.route(goal, effort)
        except TooLarge:
            raise
        except (NoTour, Unfinished) as failure:
            if told is not None:
                told.append(Sketch(f"{str(failure)[0].upper()}{str(failure)[1:].rstrip('.')}."))
            self._describe(failure, effort.tally, self._stages(told))
            raise
        first, last = int(route[0]), int(route[-1])
        closed = len(route) > 2 and (
            (last, first) in question.arcs if question.arcs else first in goal.around(last)
        )
        if told is not None:
            shown = route.tolist() if goal.size <= LARGEST_DIAGRAM else []
            if not told or list(told[-1].path) != shown:
                told.append(Sketch(f"The finished tour is {'closed' if closed else 'open'}.", shown, closed))
        stages = None if self.is_special else replace(self, seconds=math.inf)._stages(told)
        finding = Finding(question, effort.tally, stages)
        return Tour(question.board, self._squares(route), closed=closed, kind=question.kind, finding=finding)

    def _best(self, goal: Goal, effort: Effort) -> Indexes:
        from knight_tours.single.best import Aim, best_tour

        plain = Search(replace(self.question, where=()), seed=self.seed)
        aim = self.aim and Aim(*self.aim)
        best = best_tour(
            self.question, aim, lambda: plain.route(goal, plain.effort()).tolist(), self.seed, self.seconds
        )
        if aim:
            effort.tally |= {aim.feature: best.value, "optimal": best.optimal}
        if not self.question.problem.admits(best.route.tolist()) or not conditions_of(self.question).hold(
            best.route, self.question.kind == "closed"
        ):
            raise Inconsistent("the search returned something that is not the tour wanted: this is a bug")
        return best.route.astype(np.int64)

    def effort(self, listener: Listener | None = None) -> Effort:
        if self.method == "auto" and not (self.clues or self.semimagic):
            return EffortThenCount(self.question, self.seed, self.seconds, listener)
        return Effort(self.seed, self.seconds, listener)

    def route(self, goal: Goal, effort: Effort) -> Indexes:
        conditions = conditions_of(self.question)
        try:
            return find_tour(
                goal,
                effort,
                self.method,
                tie_break=self.tie_break,
                passes=self.passes,
                clues=self.clues,
                magic=self.semimagic,
                conditions=conditions,
            )
        except Counted as count:
            if count.route is None:
                raise NoTour("an exact count gives 0") from None
            effort.say("The searches were slow, so count all the tours, and draw one of them by chance.")
            return _verified(goal, np.array(count.route), {}, conditions, "the sampler")

    def completions(self, limit: int | None) -> Iterator[Tour]:
        question, found = self.question, 0
        effort, finding = Effort(self.seed, self.seconds), Finding(question, {}, None)
        routes = every_completion(goal_of(question), effort, self.clues or {}, conditions_of(question))
        with self._in_full():
            for route in routes:
                if found == limit:
                    log.info("Stopped at %s. There are more: raise --limit.", plural(found, "completion"))
                    return
                found += 1
                yield Tour(question.board, self._squares(route), kind=question.kind, finding=finding)
        log.info("The completion is unique." if found == 1 else f"These are all {found:,} completions.")

    @contextmanager
    def _in_full(self) -> Iterator[None]:
        """Puts the engine's failures in the user's terms."""
        try:
            yield
        except NoTour as proof:
            fitting = " with the given steps" if self.clues and self.method != "euler" else ""
            raise NoTour(f"No {_wanted(self.question.row)}{fitting} exists: {proof}.") from None
        except OutOfTime as limit:
            raise OutOfTime(with_remedy(limit)) from None

    def _describe(self, failure: Exception, tally: Mapping[str, int], stages: Stages) -> None:
        path = list(self._squares(failure.walk)) if isinstance(failure, Stalled) else None
        names, length = (Tour(self.question.board, path).names, len(path)) if path else (None, None)
        row = Missed(**{**vars(self.question.row), **tally}, path=names, length=length)
        vars(failure).update(passes=row.passes, backtracks=row.backtracks, path=path, length=length)
        vars(failure).update(stages=stages, row=row if tally else None)

    def _squares(self, route: Sequence[int] | Indexes) -> Sequence[Square]:
        if board := self.question.board:
            return _Cells(places(board)[route], board)
        return tuple(self.question.labels[v] for v in route)

    def _stages(self, told: list[Sketch] | None) -> Stages:
        method = "semimagic" if self.semimagic else self.method
        named = f"{method.title()}'s" if method in ("warnsdorff", "euler", "vandermonde") else f"The {method}"
        title = f"{named} method: {_wanted(self.question.row)}"
        return Stages(self.question.board, title, self._retell if told is None else told.copy)

    def _retell(self) -> list[Sketch]:
        told: list[Sketch] = []
        with suppress(NoTour, Unfinished):
            self.tour(told)
        return told


def search_for(question: Question, clues: Mapping[int, int] | None, options: Options) -> Search:
    """The search that the options describe, checked."""
    given = only_given(options)
    method: Method = choose("method", given.get("method", Search.method), get_args(Method))
    ties: TieBreak = choose("tie-break", given.get("tie_break", Search.tie_break), get_args(TieBreak))
    if method != "warnsdorff" and (own := given.keys() & {"tie_break", "passes"}):
        raise BadInput(f"{flag_of(max(own))} goes only with --method warnsdorff")
    semimagic = true_or_false("semimagic", given.get("semimagic"))
    if semimagic and (method != "auto" or clues is not None):
        raise BadInput("--semimagic has a search of its own, so it cannot go with --method or --complete")
    if not isinstance(seed := given.get("seed", Search.seed), Integral):
        raise BadInput(f"the seed must be a whole number, not {quote(seed)}")
    passes = whole_number("passes", given["passes"], 1) if "passes" in given else None
    seconds = positive_number("the time limit", given.get("time_limit", Search.seconds))
    aims = [
        (named_feature(question, flag_of(name), given[name]), sign)
        for name, sign in _SIGNS.items()
        if name in given
    ]
    has_method = method != "auto" or clues is not None or semimagic or given.get("explain")
    if aims[1:] or (has_method and (aims or Search(question).is_special)):
        raise BadInput(
            "--where, --length, --one-way, --fewest and --most have a search of their own, for one aim, so "
            "they cannot go with --method, --complete, --semimagic or --explain"
        )
    if aims:
        seconds = positive_number("seconds", given.get("seconds", given.get("time_limit", 10)))
    elif "seconds" in given:
        raise BadInput("--seconds is for --fewest and --most; another search stops at its --time-limit")
    return Search(question, method, ties, passes, semimagic, clues, int(seed), seconds, *aims)


def with_remedy(limit: Unfinished) -> str:
    return f"{limit}, which --time-limit raises" if isinstance(limit, OutOfTime) else str(limit)


def goal_of(question: Question) -> Goal:
    board = question.board
    if board is None:
        start, end = (cell and cell[1] for cell in (question.start, question.end))
        return Goal(question.graph, question.kind, start, end, lambda v: str(question.labels[v]))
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


def _wanted(row: QuestionRow) -> str:
    """Such as `closed tour of 5x5` or `open camel's tour of 8x8 (wrap both) from a1 to h8`."""
    piece = f"{row.piece}'s " if row.piece not in (None, "knight") else ""
    wrap = f" (wrap {row.wrap})" if row.wrap not in (None, "none") else ""
    return f"{row.kind} {piece}tour of {row.board}{wrap}{demands(vars(row))}"


def demands(row: Options) -> str:
    """Such as ` from a1 avoiding a1-c2`, of a question's columns."""
    words = {
        "start": "from",
        "end": "to",
        "symmetry": "with symmetry",
        "through": "through",
        "avoid": "avoiding",
        "lengths": "with length",
        "where": "where",
    }
    return "".join(f" {word} {row[name]}" for name, word in words.items() if row.get(name))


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
