"""The way in: rule a tour out, or run the method asked for, and check what it returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np

from tour_engine.errors import BadInput, Inconsistent, NoTour, TooLarge
from tour_engine.finding.auto import Solver, auto, search
from tour_engine.finding.blocks import blocks
from tour_engine.finding.classical.depth_first import depth_first
from tour_engine.finding.classical.euler import euler
from tour_engine.finding.classical.frame import frame
from tour_engine.finding.classical.quarters import quarters
from tour_engine.finding.classical.semimagic import semimagic
from tour_engine.finding.classical.vandermonde import vandermonde
from tour_engine.finding.classical.warnsdorff import TieBreak, warnsdorff
from tour_engine.finding.clues import Clues, complete, completions
from tour_engine.finding.conditions import NO_CONDITIONS, Conditions, conditioned
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import MAX_SQUARES, Goal
from tour_engine.finding.obstacles import check_goal, examine
from tour_engine.finding.solver import backtrack, patch, solve
from tour_engine.model.board import Board
from tour_engine.model.places import Indexes, legal_moves, places

Method = Literal[
    "auto",
    "depth-first",
    "backtracking",
    "warnsdorff",
    "euler",
    "vandermonde",
    "frame",
    "quarters",
    "blocks",
    "patching",
]


def find_tour(
    goal: Goal,
    effort: Effort,
    method: Method = "auto",
    *,
    tie_break: TieBreak = "roth",
    passes: int | None = None,
    clues: Clues | None = None,
    magic: bool = False,
    conditions: Conditions = NO_CONDITIONS,
) -> Indexes:
    """The vertices of a verified tour. The clues are kept, except that Euler's method rearranges them."""
    kept = clues if clues and method != "euler" else {}
    goal = _pinned(goal, kept)
    if method != "depth-first" or not goal.size:  # The textbook search knows no theorem.
        _check(goal)
    finders: dict[Method, Callable[[Goal, Effort], Sequence[int] | Indexes]] = {
        "auto": semimagic if magic else auto,
        "depth-first": depth_first,
        "backtracking": partial(search, solver=partial(backtrack, narrated=True)),
        "warnsdorff": partial(warnsdorff, tie_break=tie_break, passes=passes),
        "euler": partial(_euler, clues=clues or {}),
        "vandermonde": vandermonde,
        "frame": frame,
        "quarters": quarters,
        "blocks": blocks,
        "patching": partial(search, solver=patch),
    }
    if conditions:
        solvers: dict[Method, Solver] = {"auto": solve, "backtracking": backtrack, "patching": patch}
        if magic or method not in solvers:
            raise BadInput("set moves and symmetries work with the methods auto, backtracking and patching")
        finders[method] = partial(conditioned, conditions=conditions, solver=solvers[method])
    if kept and method not in ("auto", "backtracking"):
        raise BadInput(f"completing a tour works with the methods auto, backtracking and euler, not {method}")
    if kept and conditions:
        return next(every_completion(goal, effort, kept, conditions))
    if kept:
        walk = np.array(complete(goal, effort, kept, solve if method == "auto" else backtrack))
    elif goal.start is None and goal.end is not None:
        effort.say(f"Work backwards: find a tour from {goal.name(goal.end)}, and reverse it at the end.")
        walk = np.asarray(finders[method](replace(goal, start=goal.end, end=None), effort))[::-1]
    else:
        walk = np.asarray(finders[method](goal, effort))
    return _verified(goal, walk, kept, conditions, f"the {method} method")


def every_completion(goal: Goal, effort: Effort, clues: Clues, conditions: Conditions) -> Iterator[Indexes]:
    """Each verified tour that keeps the clues. If there is none, NoTour."""
    goal = _pinned(goal, clues)
    _check(goal)
    found = False
    for walk in map(np.array, completions(goal, effort, clues)):
        if conditions.hold(walk, goal.kind == "closed"):
            found = True
            yield _verified(goal, walk, clues, conditions, "the search for completions")
    if not found:
        raise NoTour("no way to fill the gaps has the moves and symmetry asked for")


def _check(goal: Goal) -> None:
    if goal.size > MAX_SQUARES:
        raise TooLarge(f"the board has {goal.size:,} squares, and the limit for one tour is {MAX_SQUARES:,}")
    check_goal(goal)


def _verified(goal: Goal, walk: Indexes, clues: Clues, conditions: Conditions, finder: str) -> Indexes:
    wanted = _is_tour(goal, walk) and conditions.hold(walk, goal.kind == "closed")
    if not wanted or any(walk[step] != v for step, v in clues.items()):
        raise Inconsistent(f"{finder} returned something that is not the tour wanted: this is a bug")
    return walk


def _pinned(goal: Goal, clues: Clues) -> Goal:
    ends = []
    for which, v, step in (("first", goal.start, 0), ("last", goal.end, goal.size - 1)):
        if v is not None and (clues[step] != v if step in clues else v in clues.values()):
            raise BadInput(f"the grid to complete does not allow {goal.name(v)} to be the {which} square")
        ends.append(clues.get(step, v))
    return replace(goal, start=ends[0], end=ends[1])


def _euler(goal: Goal, effort: Effort, clues: Clues) -> list[int]:
    steps = sorted(clues)
    path = [clues[step] for step in steps]
    for step, v in zip(steps[1:], path[1:], strict=True):
        if clues.get(step - 1) not in goal.neighbours[v]:
            raise BadInput(
                f"Euler's method needs one path, but no move leads to step {step + 1} on {goal.name(v)}"
            )
    closed = Goal(goal.space, "closed")
    try:
        check_goal(closed)
        examine(closed.task())
    except NoTour:
        return euler(goal, effort, path, closable=False)
    return euler(goal, effort, path)


def _is_tour(goal: Goal, walk: Indexes) -> bool:
    if not np.array_equal(np.sort(walk), np.arange(goal.size)):
        return False
    if isinstance(goal.space, Board):
        legal = bool(legal_moves(goal.space, places(goal.space)[walk]).all())
    else:
        legal = all(b in goal.neighbours[a] for a, b in pairwise(walk.tolist()))
    return legal and goal.allows(int(walk[0]), int(walk[-1]))
