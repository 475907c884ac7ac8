"""Euler's method (1759): walk until stuck, then rearrange the path so that it can go on.

If the last square of the path 1..t touches square k, then 1..k, t..k+1 is a path over the same squares with
a new last square: a flip. Flips at either end go on until an end touches a free square, or the ends touch
each other, when the path is a cycle that can be cut beside a free square. Flips close a full path in the same
way. Some paths cannot be mended by flips, so the method starts again when they lead nowhere.
"""

from collections.abc import Sequence

from tour_engine.errors import Unfinished
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import examine
from tour_engine.finding.task import Task, distances

_ATTEMPTS = 300
_ATTEMPTS_TO_CLOSE = 10
_STAGES_TOLD = 40


def euler(goal: Goal, effort: Effort, given: Sequence[int] = (), *, closable: bool = True) -> list[int]:
    """Grow `given`, or a single square. The tour is closed too where that is `closable` and comes easily."""
    if goal.size == 1:
        return [0]
    task, _ = examine(goal.task())
    if given:
        effort.show(f"Begin with the given path of {len(given)} squares.", given)
    for attempt in range(_ATTEMPTS):
        wanted = goal.kind == "closed" or (closable and attempt < _ATTEMPTS_TO_CLOSE)
        closing = wanted and goal.takes_any_cycle
        walk = _Walk(goal, effort, list(given) or [_first(goal, task, effort)], closing)
        found = walk.run()
        if found or not attempt:
            for text, path in walk.stages:
                effort.show(text, path)
        if found:
            return goal.numbered(walk.path) if closing else walk.path
        if not attempt:
            effort.say("The flips lead nowhere. Start again, as often as needed.")
    raise Unfinished(
        f"gave up: Euler's method failed {_ATTEMPTS} times, which proves nothing; try --method auto"
    )


def _first(goal: Goal, task: Task, effort: Effort) -> int:
    return effort.random.choice(task.ends or range(goal.size)) if goal.start is None else goal.start


class _Walk:
    def __init__(self, goal: Goal, effort: Effort, path: list[int], closing: bool) -> None:
        self.path = path
        self.stages: list[tuple[str, Sequence[int]]] = []
        self._goal, self._effort, self._closing = goal, effort, closing
        self._free = set(range(goal.size)).difference(path)
        self._pinned = None if closing else goal.start
        """The square that must be first. Once it is, only the other end moves."""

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
                self._cut()
                continue
            if path[0] != self._pinned and (path[-1] == self._pinned or random.random() < 0.1):
                path.reverse()
                self._note("Reverse the path, to work on its other end.")
            if not distance or (self._closing and not self._free and distance[path[0]]):
                distance = distances(goal.neighbours, self._aims())
            patience -= 1
            if patience < 0:
                return False
            self._flip(distance)

    def _finish(self, touching: bool) -> bool:
        if self._closing and touching:
            self._note("The ends are a move apart, so the tour is closed.")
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
        neighbours, free, path, chance = (
            self._goal.neighbours,
            self._free,
            self.path,
            self._effort.random.random,
        )
        before = len(path)
        while options := [u for u in neighbours[path[-1]] if u in free]:
            path.append(min(options, key=lambda u: len(free.intersection(neighbours[u])) + 2 * chance()))
            free.remove(path[-1])
        if len(path) > before:
            left = f"{len(free)} still free" if free else "every square is now visited"
            self._note(f"Walk on to {self._goal.name(path[-1])}, step {len(path)}: {left}.", diagram=True)
        return len(path) > before

    def _cut(self) -> None:
        path, neighbours = self.path, self._goal.neighbours
        at = next(k for k, v in enumerate(path, 1) if not self._free.isdisjoint(neighbours[v]))
        self._note(f"The path is a cycle: cut it after step {at}, which touches a free square.")
        path[:] = path[at:] + path[:at]

    def _flip(self, distance: Sequence[int]) -> None:
        path, random = self.path, self._effort.random
        steps = [path.index(u) + 1 for u in self._goal.neighbours[path[-1]] if u not in self._free]
        steps = [k for k in steps if k < len(path) - 1]
        if not steps:
            return
        random.shuffle(steps)
        k = min(steps, key=lambda k: distance[path[k]])
        if distance[path[k]] > 1 and random.random() < 0.4:
            k = steps[0]
        path[k:] = path[: k - 1 : -1]
        name, t = self._goal.name(path[-1]), len(path)
        self._note(f"Flip: step {t} touches step {k}, so go 1..{k}, {t}..{k + 1}, which ends on {name}.")

    def _note(self, text: str, *, diagram: bool = False) -> None:
        if len(self.stages) < _STAGES_TOLD:
            self.stages.append((text, self.path[:] if diagram else ()))
        elif len(self.stages) == _STAGES_TOLD:
            self.stages.append(("And so on, in the same way.", ()))
