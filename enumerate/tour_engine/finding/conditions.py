"""A tour with moves to make or avoid, or with a symmetry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tour_engine.errors import NoTour
from tour_engine.finding.auto import Solver, search
from tour_engine.finding.effort import Effort
from tour_engine.finding.forcing import Moves, solutions, solve_with
from tour_engine.finding.goal import Goal
from tour_engine.finding.symmetric import Folded
from tour_engine.finding.task import Task
from tour_engine.model.fixing import Tours, make_moves, ways
from tour_engine.model.problem import Symmetric


@dataclass(frozen=True)
class Conditions:
    """As in a `Problem`. `images` has the symmetry wanted, or all but the identity, by their names."""

    through: Moves = ()
    avoid: Moves = ()
    symmetric: Symmetric | None = None
    """Only its rule is used."""
    images: Mapping[str, Tours] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.through or self.avoid or self.symmetric)

    def wrong_moves(self, walk: Tours, closed: bool) -> Moves:
        """The moves to make that the tour lacks, and those to avoid that it has."""
        named = [*self.through, *self.avoid]
        return [move for move in named if make_moves(walk[None], [move], closed)[0] != (move in self.through)]

    def has_symmetry(self, walk: Tours, closed: bool) -> bool:
        if (wanted := self.symmetric) is None:
            return True
        found = ways(walk[None], list(self.images.values()), closed)[:, 0]
        return any(way and wanted.allows(way < 0) for way in found) != (wanted.rule == "none")

    def hold(self, walk: Tours, closed: bool) -> bool:
        return not self.wrong_moves(walk, closed) and self.has_symmetry(walk, closed)


NO_CONDITIONS = Conditions()


def conditioned(goal: Goal, effort: Effort, conditions: Conditions, solver: Solver) -> list[int]:
    """A goal with an end has a start too, and then no symmetry."""
    wanted, through, avoid = conditions.symmetric, conditions.through, conditions.avoid
    if goal.kind == "closed" and goal.start is not None and goal.end is not None:
        last = min(goal.start, goal.end), max(goal.start, goal.end)
        if last in avoid:
            raise NoTour("the move from its end back to its start is to be avoided")
        through = [move for move in through if move != last]
    moving = {
        name: image for name, image in conditions.images.items() if (image != np.arange(goal.size)).any()
    }
    if wanted and wanted.rule == "none":
        return search(goal, effort, partial(_asymmetric, solver, conditions))
    if wanted and (moving or wanted.rule == "any"):
        return _symmetric(goal, effort, conditions, solver)
    return search(goal, effort, partial(solve_with, solver, through=through, avoid=avoid))


def _asymmetric(solver: Solver, conditions: Conditions, task: Task, effort: Effort) -> list[int]:
    for path in solutions(solver, task, effort, conditions.through, conditions.avoid):
        if conditions.has_symmetry(np.array(path), task.ends is None):
            return path
    raise NoTour("an exhaustive search shows that every tour has a symmetry")


def _symmetric(goal: Goal, effort: Effort, conditions: Conditions, solver: Solver) -> list[int]:
    wanted, cases = conditions.symmetric, dict[str, list[str]]()
    assert wanted is not None
    for name, image in conditions.images.items():
        if wanted.rule == "any" and (image[image] != np.arange(goal.size)).any():
            continue  # A tour with a quarter turn has a half turn too.
        folded = Folded(goal, image, conditions.through, conditions.avoid)
        for reverses, case in _cases(goal, wanted, (image[image] == np.arange(goal.size)).all()):
            try:
                tour = (folded.mirrored if reverses else folded.turned)(solver, effort.silent())
            except NoTour as proof:
                cases.setdefault(f"{case}{proof}", []).append(name)
            else:
                effort.say(f"Fold the board by {name}, so that each square is one with its images.")
                effort.say(
                    "Search the folded board, and unfold what is found.", tour, closed=goal.kind == "closed"
                )
                return tour
    reasons = (reason.replace("{}", " or ".join(names), 1) for reason, names in cases.items())
    raise NoTour("; ".join(reasons) or "the board has no symmetry")


def _cases(goal: Goal, wanted: Symmetric, order_two: bool) -> Iterator[tuple[bool, str]]:
    """Whether the symmetry reverses the tour, and how a proof for that case begins, less its name."""
    if goal.kind != "closed" or not order_two or wanted.rule in ("rotated", "reflected"):
        yield goal.kind != "closed" or wanted.rule == "reflected", "if {} mapped it to itself, "
    else:
        yield False, "if {} kept its direction, "
        yield True, "if {} did not keep its direction, "
