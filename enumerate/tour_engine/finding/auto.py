"""The default method, which picks among the others, and plain backtracking for any goal."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from tour_engine.errors import BadInput, NoTour, Unfinished
from tour_engine.finding.blocks import blocks, flat_ends
from tour_engine.finding.effort import Effort, OutOfTime
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import check_goal
from tour_engine.finding.solver import solve
from tour_engine.finding.task import Task
from tour_engine.model.board import Board
from tour_engine.model.places import Indexes

Solver = Callable[[Task, Effort], list[int]]

_WORTH_CUTTING = 150


def auto(goal: Goal, effort: Effort) -> list[int] | Indexes:
    board = goal.rectangle
    if board and goal.size > _WORTH_CUTTING:
        try:
            if min(board.rows, board.cols) >= 5:
                return blocks(goal, effort)
            if board.wrap != "none":
                return _without_wrapping(goal, board, effort)
        except OutOfTime:
            raise
        except (BadInput, NoTour, Unfinished):
            pass  # These short cuts leave moves out, so their failure says nothing about the goal.
    return search(goal, effort, solve)


def search(goal: Goal, effort: Effort, solver: Solver) -> list[int]:
    task = goal.task()
    path = solver(task, effort)
    if task.ends is None:
        return goal.numbered(path)
    if goal.allows(path[0], path[-1]):
        return path
    # Only an unclosable tour with two free ends is left, and it has to start somewhere.
    for start in dict.fromkeys([path[0], path[-1], *task.ends]):
        with suppress(NoTour):
            return solver(replace(goal, start=start).task(), effort)
    raise NoTour("an exhaustive search shows that every tour has its ends a move apart")


def _without_wrapping(goal: Goal, board: Board, effort: Effort) -> list[int]:
    """A wrapped strip is too wide for the narrow search, but a tour of the flat strip usually serves."""
    flat = Goal(Board(board.rows, board.cols), "closed")
    if goal.size % 2 == 0 and goal.takes_any_cycle and not flat.four_wide:
        check_goal(flat)
        return goal.numbered(search(flat, effort, solve))
    if goal.kind == "closed" and goal.end is None:
        start, end = flat_ends(goal, effort) or (0, 0)
        flat = replace(flat, kind="open", start=start, end=end)
        if flat.four_wide:
            raise Unfinished("a flat strip four squares wide is no help to a closed tour")
        check_goal(flat)
        return goal.numbered(search(flat, effort, solve))
    flat = replace(goal, space=flat.space, kind="open", start=goal.start or 0)
    check_goal(flat)
    return solve(replace(flat.task(), ends=goal.lasts(flat.start or 0)), effort)
