"""Euler's method (1759): walk until stuck, then rearrange the path so that it can go on.

If the last square of the path 1..t touches square k, then 1..k, t..k+1 is a path over the same squares with
a new last square: a flip. Flips at either end go on until an end touches a free square, or the ends touch
each other, when the path is a cycle that can be cut beside a free square. Flips close a full path in the same
way. Some paths cannot be mended by flips, so the method starts again when they lead nowhere.
"""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from tour_engine.errors import Unfinished
from tour_engine.finding.effort import LARGEST_DIAGRAM, Effort, Sketch
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import examine
from tour_engine.finding.task import Task
from tour_engine.model.graph import distances

_ATTEMPTS = 300
_ATTEMPTS_TO_CLOSE = 10
_STAGES_TOLD = 40


def euler(goal: Goal, effort: Effort, given: Sequence[int] = (), *, closable: bool = True) -> list[int]:
    """Grow `given`, or a single square. The tour is closed too where that is `closable` and comes easily."""
    if goal.size == 1:
        return [0]
    task, _ = examine(goal.task())
    for attempt in range(_ATTEMPTS):
        wanted = goal.kind == "closed" or (closable and attempt < _ATTEMPTS_TO_CLOSE)
        closing = wanted and goal.takes_any_cycle
        walk = _Walk(goal, effort, list(given) or [_first(goal, task, effort)], closing)
        found = walk.run()
        if effort.listener and (found or not attempt):
            for stage in walk.stages:
                effort.listener(stage)
        if found:
            return goal.numbered(walk.path) if closing else walk.path
        if not attempt:
            effort.say("The flips lead nowhere. Start again, as often as needed.")
    raise Unfinished(
        f"gave up: Euler's method failed {_ATTEMPTS} times, which proves nothing; the auto method is surer"
    )


def _first(goal: Goal, task: Task, effort: Effort) -> int:
    return effort.random.choice(task.ends or range(goal.size)) if goal.start is None else goal.start


class _Walk:
    def __init__(self, goal: Goal, effort: Effort, path: list[int], closing: bool) -> None:
        self.path = path
        self.stages: list[Sketch] = []
        self._goal, self._effort, self._closing = goal, effort, closing
        self._free = set(range(goal.size)).difference(path)
        self._pinned = None if closing else goal.start
        """The square that must be first. Once it is, only the other end moves."""
        self._letters: dict[int, str] = {}
        """For the squares that were left out when the walk was first stuck, if they are few."""
        if len(path) > 1:
            self._letter_the_rest()
            self._note(f"Begin with the given path of {len(path)} squares. {self._left()}")

    def run(self) -> bool:
        goal, path, random = self._goal, self.path, self._effort.random
        patience = 0
        distance: list[int] = []
        while True:
            self._effort.check_clock()
            if self._extend() or not distance:
                patience, distance = 300 + 4 * goal.size, []
            touching = path[0] in goal.neighbours[path[-1]] and len(path) > 2
            if not self._free and self._finish(touching):
                return True
            if touching and self._free and path[0] != self._pinned:
                self._cut(len(path))
                continue
            if not distance or (self._closing and not self._free and distance[path[0]]):
                distance = distances(goal.neighbours, self._aims())
            promising = self._free and any(distance[path[k]] == 1 for k in self._pivots())
            if path[0] != self._pinned and (
                path[-1] == self._pinned or (not promising and random.random() < 0.1)
            ):
                path.reverse()
                self._note("Number the path backwards, to work on its other end.")
                distance = distances(goal.neighbours, self._aims())
            patience -= 1
            if patience < 0:
                return False
            k = self._flip(distance)
            if k and self._free and path[0] != self._pinned and path[0] in goal.neighbours[path[-1]]:
                self._cut(k)

    def _finish(self, touching: bool) -> bool:
        if self._closing and touching:
            self._note("The ends are a move apart, so the tour is closed.", closed=True)
        return touching if self._closing else self._goal.allows(self.path[0], self.path[-1])

    def _aims(self) -> Sequence[int]:
        """The squares that the moving end should approach."""
        if self._free:
            return list(self._free)
        if self._pinned not in (None, self.path[0]):
            return [self._pinned or 0]
        return [self.path[0] if self._goal.end is None else self._goal.end]

    def _extend(self) -> bool:
        """Walk on as far as possible. Preferring squares with few exits leaves less to mend."""
        neighbours, free, path = self._goal.neighbours, self._free, self.path
        chance = self._effort.random.random
        before = len(path)
        while options := [u for u in neighbours[path[-1]] if u in free]:
            path.append(min(options, key=lambda u: len(free.intersection(neighbours[u])) + 2 * chance()))
            free.remove(path[-1])
        if len(path) > before:
            walked = path[before:]
            by = f"by {', '.join(map(self._name, walked))} " * (len(walked) <= 8)
            self._letter_the_rest()
            self._note(f"Walk on {by}to step {len(path)}. {self._left()}", chosen=walked * bool(by))
        return len(path) > before

    def _cut(self, pivot: int) -> None:
        """Open the cycle at the nearest step back from `pivot` that touches a free square."""
        path, neighbours = self.path, self._goal.neighbours
        steps = [*range(pivot, 0, -1), *range(len(path), pivot, -1)]
        at = next(k for k in steps if not self._free.isdisjoint(neighbours[path[k - 1]]))
        beside = self._name(min(self._free.intersection(neighbours[path[at - 1]])))
        self._note(
            "The ends are a move apart, so the path is closed. "
            f"Step {at} is a move from square {beside}, which is not yet visited.",
            closed=True,
            chosen=[path[at - 1]],
        )
        path[:] = path[at:] + path[:at]
        self._note(
            f"Cut it at {at}, and renumber so that {at} becomes {len(path)}, the last.",
            dropped=[(path[-1], path[0])],
            chosen=path[-1:],
        )

    def _pivots(self) -> list[int]:
        """The steps at which the path can be flipped."""
        path = self.path
        steps = [path.index(u) + 1 for u in self._goal.neighbours[path[-1]] if u not in self._free]
        return [k for k in steps if k < len(path) - 1]

    def _flip(self, distance: Sequence[int]) -> int:
        """Returns the pivot, or 0 if there is none."""
        path, random, steps = self.path, self._effort.random, self._pivots()
        if not steps:
            return 0
        random.shuffle(steps)
        k = min(steps, key=lambda k: distance[path[k]])
        if distance[path[k]] > 1 and random.random() < 0.4:
            k = steps[0]
        path[k:] = path[: k - 1 : -1]
        t = len(path)
        self._note(
            f"Flip: step {t} is a move from step {k}, so renumber {k + 1} to {t} backwards. "
            f"The path now ends on {self._goal.name(path[-1])}.",
            added=[(path[k - 1], path[k])],
            dropped=[(path[k - 1], path[-1])],
            chosen=path[k:],
        )
        return k

    def _letter_the_rest(self) -> None:
        if not self._letters and len(self._free) <= len(ascii_lowercase):
            self._letters = dict(zip(sorted(self._free), ascii_lowercase, strict=False))

    def _name(self, v: int) -> str:
        return self._letters.get(v) or self._goal.name(v)

    def _left(self) -> str:
        if not self._free:
            return "Every square is now visited."
        letters = [letter for v, letter in self._letters.items() if v in self._free]
        return f"Not yet visited: {', '.join(letters) or f'{len(self._free):,} squares'}."

    def _note(self, caption: str, **drawn: Any) -> None:
        if len(self.stages) == _STAGES_TOLD:
            self.stages.append(Sketch("And so on, in the same way."))
        elif len(self.stages) < _STAGES_TOLD:
            labels = {v: letter for v, letter in self._letters.items() if v in self._free}
            path = tuple(self.path) if self._goal.size <= LARGEST_DIAGRAM else ()
            self.stages.append(Sketch(caption, path, labels=labels, **drawn))
