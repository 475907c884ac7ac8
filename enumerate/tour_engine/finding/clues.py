"""Completing a tour of which some steps are given, by exact search in the order of the steps.

A square may take a step only if the next clue is still within reach of it. A branch also ends when two free
squares, or one that cannot be last, have fewer than two ways left in and out.
"""

from collections.abc import Iterator, Mapping

from tour_engine.errors import NoTour
from tour_engine.finding import candidates
from tour_engine.finding.auto import Solver
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import examine

Clues = Mapping[int, int]
"""The vertex of each given step, from 0."""


def complete(goal: Goal, effort: Effort, clues: Clues, solver: Solver) -> list[int]:
    """Clues for the first and last steps must be the goal's start and end."""
    last = goal.size - 1
    clues = _with_ends(goal, clues)
    opening = [
        clues[step] for step in range(next(step for step in range(goal.size + 1) if step not in clues))
    ]
    if len(opening) == goal.size:
        return opening
    if opening and clues.keys() <= {*range(len(opening)), last}:
        effort.say(
            f"Keep the {len(opening)} given steps, and find a path from there through the rest.", opening
        )
        behind = set(opening[:-1])
        rest = [v for v in range(goal.size) if v not in behind]
        ends = [v for v in goal.lasts(opening[0]) if v != opening[-1]]
        return opening[:-1] + [rest[i] for i in solver(goal.task().within(rest, opening[-1], ends), effort)]
    effort.say(
        "Keep the given steps. Fill in the others, turning back when the next of them is out of reach.",
        labels={v: str(step + 1) for step, v in clues.items()},
    )
    return next(completions(goal, effort, clues))


def completions(goal: Goal, effort: Effort, clues: Clues) -> Iterator[list[int]]:
    """Each completion once, or NoTour. One search suits few clues and the other many, so they take turns."""
    clues = _with_ends(goal, clues)
    _check_colours(goal, clues)
    searches: list[ClueSearch | candidates.CandidateSearch] = [ClueSearch(goal, effort, clues)]
    if goal.size <= candidates.MAX_SQUARES:
        searches.append(candidates.CandidateSearch(goal, effort, clues))
    budget, seen = 20 * goal.size, set[tuple[int, ...]]()
    while True:
        for search in searches:
            for path in search.solutions(budget):
                if not path:
                    break
                if tuple(path) not in seen:
                    seen.add(tuple(path))
                    yield path
            else:
                if seen:
                    return
                raise NoTour("an exhaustive search has ruled out every way to fill the gaps")
        budget += budget if seen else budget // 4


def _with_ends(goal: Goal, clues: Clues) -> Clues:
    """The goal's start and end are clues too. Clues for successive steps must be a move apart."""
    ends = ((0, goal.start), (goal.size - 1, goal.end))
    clues = {**clues, **{step: v for step, v in ends if v is not None}}
    for step, v in clues.items():
        if step + 1 in clues and clues[step + 1] not in goal.neighbours[v]:
            squares = f"{goal.name(v)} and {goal.name(clues[step + 1])}"
            raise NoTour(f"steps {step + 1} and {step + 2}, on {squares}, are not a move apart")
    return clues


def _check_colours(goal: Goal, clues: Clues) -> None:
    if goal.size == 1:
        return
    _, colours = examine(Goal(goal.space, name=goal.name).task() if goal.start is None else goal.task())
    anchor = min(clues, default=0)
    for step, v in clues.items():
        if colours and (colours[v] + colours[clues[anchor]] + step + anchor) % 2:
            raise NoTour(
                f"every move changes colour, and the colours of steps {anchor + 1} and {step + 1}, "
                f"on {goal.name(clues[anchor])} and {goal.name(v)}, do not fit that"
            )


class ClueSearch:
    def __init__(self, goal: Goal, effort: Effort, clues: Clues) -> None:
        self._goal, self._effort = goal, effort
        self._reserved = set(clues.values())
        self._near: list[set[int] | None] = [None] * goal.size
        """By step, the squares from which the next clue can be met on time; None if that is nearly any."""
        for step in reversed(range(goal.size)):
            if step in clues:
                self._near[step] = {clues[step]}
            elif step + 1 < goal.size and (after := self._near[step + 1]) is not None and len(after) < 500:
                self._near[step] = {u for v in after for u in goal.neighbours[v]} - self._reserved

    def solutions(self, budget: int) -> Iterator[list[int]]:
        """Every completion; but an empty list comes last if `budget` steps were too few to be sure."""
        goal, neighbours = self._goal, self._goal.neighbours
        exits = [len(around) for around in neighbours]  # of each square, its neighbours that are free
        free, path = [True] * goal.size, list[int]()
        stack = [self._options(list(range(goal.size)), 0, exits)]
        while stack:
            if len(path) == len(stack):
                free[path[-1]] = True
                for u in neighbours[path.pop()]:
                    exits[u] += 1
            if not stack[-1]:
                stack.pop()
                continue
            if (budget := budget - 1) < 0:
                yield []
                return
            self._effort.check_clock()
            path.append(here := stack[-1].pop())
            free[here] = False
            for u in neighbours[here]:
                exits[u] -= 1
            if len(path) == goal.size:
                if goal.allows(path[0], here):
                    yield path[:]
            elif goal.kind != "closed" or exits[path[0]]:
                onward = [u for u in neighbours[here] if free[u]]
                stack.append(self._options(self._urgent(onward, path, exits), len(path), exits))

    def _urgent(self, onward: list[int], path: list[int], exits: list[int]) -> list[int]:
        """The moves that do not leave behind a square which has one way in and cannot be last."""
        goal = self._goal
        tight = [u for u in onward if exits[u] < 2]
        stranded = [u for u in tight if not exits[u] or not goal.allows(path[0], u)]
        if len(stranded) > 1 or len(tight) > 2:
            return []
        return stranded or (tight if len(tight) == 2 else onward)

    def _options(self, squares: list[int], step: int, exits: list[int]) -> list[int]:
        """Best last, by Warnsdorff's rule."""
        near, chance = self._near[step], self._effort.random.random
        allowed = [u for u in squares if (u not in self._reserved if near is None else u in near)]
        return sorted(allowed, key=lambda u: -exits[u] - 1.3 * chance())
