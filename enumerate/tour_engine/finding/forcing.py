"""The general solvers with moves to make and to avoid, and through those, every solution in turn."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from tour_engine.errors import NoTour
from tour_engine.finding.auto import Solver
from tour_engine.finding.effort import Effort
from tour_engine.finding.obstacles import examine
from tour_engine.finding.task import Task
from tour_engine.model.graph import Edge, forcing

Moves = Sequence[Edge]
"""Each has its smaller vertex first."""


def avoiding(task: Task, avoid: Moves) -> Task:
    neighbours = list(task.neighbours)
    for u, v in avoid:
        neighbours[u], neighbours[v] = (
            [w for w in neighbours[u] if w != v],
            [w for w in neighbours[v] if w != u],
        )
    return replace(task, neighbours=neighbours)


def solve_with(solver: Solver, task: Task, effort: Effort, through: Moves, avoid: Moves) -> list[int]:
    task, size = avoiding(task, avoid), task.size
    if not through:
        return solver(task, effort)
    task, _ = examine(task)  # Before the new vertices, so that a proof counts only squares.
    neighbours = [*avoiding(task, through).neighbours, *[()] * (2 * len(through))]
    beside: dict[int, list[int]] = {}
    for new, move in zip(range(size, len(neighbours), 2), through, strict=True):
        beside.setdefault(move[0], []).extend((new, new + 1))
        for u, v in forcing(*move, new):
            neighbours[u], neighbours[v] = (*neighbours[u], v), (*neighbours[v], u)

    def name(v: int) -> str:
        return task.name(v) if v < size else "the move " + "-".join(map(task.name, through[(v - size) // 2]))

    order = [u for v in task.order or range(size) for u in (v, *beside.get(v, ()))]
    forced = Task(neighbours, task.start, task.ends, name, order)
    try:
        return [v for v in solver(forced, effort.silent()) if v < size]
    except NoTour as proof:
        raise NoTour(f"with the moves that it must make, {proof}") from None


def solutions(
    solver: Solver, task: Task, effort: Effort, through: Moves, avoid: Moves
) -> Iterator[list[int]]:
    """Each set of moves once (Lawler's method). If there is none, NoTour with the proof.

    Any other solution agrees with one that is found up to some move, and lacks that move.
    """

    def others(path: list[int], through: Moves, avoid: Moves) -> Iterator[tuple[Moves, Moves]]:
        steps = pairwise(path + path[: task.ends is None])
        free = sorted({(min(move), max(move)) for move in steps}.difference(through))
        return (([*through, *free[:at]], [*avoid, move]) for at, move in enumerate(free))

    yield (first := solve_with(solver, task, effort, through, avoid))
    waiting = deque([others(first, through, avoid)])
    while waiting:
        for made, avoided in waiting.popleft():
            effort.check_clock()
            with suppress(NoTour):
                path = solve_with(solver, task, effort.silent(), made, avoided)
                waiting.append(others(path, made, avoided))
                yield path
