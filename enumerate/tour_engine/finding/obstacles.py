"""Proofs that there is no tour, short enough to tell. Each function raises NoTour or knows nothing."""

from collections.abc import Sequence
from dataclasses import replace

from tour_engine.errors import NoTour
from tour_engine.finding.goal import Goal
from tour_engine.finding.task import Task
from tour_engine.model.board import Board
from tour_engine.model.graph import Neighbours, distances

_FOUR_LINES = (
    "on a board four squares wide, the squares of the two outer lines never touch and are half the board"
)


def rectangle_verdict(rows: int, cols: int, closed: bool) -> tuple[bool, str]:
    """Whether the knight has a tour of a whole, unwrapped rectangle, and why."""
    m, n = sorted((rows, cols))
    if n == 1:
        return not closed, "a cycle needs three squares" if closed else "the one square is a tour by itself"
    if m == 1:
        return False, "a knight cannot move on a single line"
    if m == 2:
        return False, "on two lines a knight always moves two squares along, so it cannot reach every square"
    if not closed:
        if (m, n) in ((3, 3), (3, 5), (3, 6), (4, 4)):
            return False, "with both sides at least 3, exactly 3x3, 3x5, 3x6 and 4x4 have no open tour"
        return True, "every rectangle with both sides at least 3 has one, except 3x3, 3x5, 3x6 and 4x4"
    if m % 2 and n % 2:
        return False, (
            "both sides are odd, and a cycle that changes colour at every move has an even number of squares "
            "(Schwenk's theorem)"
        )
    if m == 4:
        return False, f"{_FOUR_LINES}, so a cycle would visit them in one colour only (Schwenk's theorem)"
    if m == 3 and n in (4, 6, 8):
        return False, "3x4, 3x6 and 3x8 are the exceptions in Schwenk's theorem"
    return True, (
        "by Schwenk's theorem there is one unless both sides are odd, the shorter is 1, 2 or 4, "
        "or the board is 3x4, 3x6 or 3x8"
    )


def check_goal(goal: Goal) -> None:
    """The proofs that need no graph, and so suit a board of any size."""
    start, end = goal.start, goal.end
    if goal.size == 0:
        raise NoTour("the board has no squares")
    if goal.kind == "closed" and goal.size < 3:
        raise NoTour("a cycle needs three squares")
    if start is not None and end is not None and not goal.allows(start, end):
        apart = "are not" if goal.kind == "closed" else "are"
        raise NoTour(f"{goal.name(start)} and {goal.name(end)} {apart} a move apart")
    board = goal.rectangle
    if board is None:
        return
    if board.wrap == "none":
        exists, why = rectangle_verdict(board.rows, board.cols, goal.kind == "closed")
        if not exists:
            raise NoTour(why)
    if goal.kind == "closed":
        if goal.four_wide:
            raise NoTour(f"{_FOUR_LINES}, so a cycle would visit them in one colour only")
        return
    given = [v for v in (start, end) if v is not None]
    if not (board.wraps_rows and board.rows % 2) and not (board.wraps_columns and board.cols % 2):
        _check_end_colours(goal.size, [(goal.name(v), square_colour(board, v)) for v in given])
    for v in given:
        if goal.four_wide and goal.is_inner(v):
            raise NoTour(
                f"{_FOUR_LINES}, so a tour with an end on {goal.name(v)}, which is on an inner line, "
                "would visit them in one colour only"
            )


def square_colour(board: Board, v: int) -> int:
    """On a board without holes: 0 for the colour of the top left corner, otherwise 1."""
    return sum(divmod(v, board.cols)) % 2


def _check_end_colours(size: int, ends: Sequence[tuple[str, int]]) -> None:
    """`ends` are names with colours, where 0 is the commoner colour."""
    for name, colour in ends:
        if size % 2 and colour:
            raise NoTour(
                f"every move changes colour, so both ends need the colour that has {size // 2 + 1} squares, "
                f"and {name} has the one with {size // 2}"
            )
    if size % 2 == 0 and len(ends) == 2 and ends[0][1] == ends[1][1]:
        raise NoTour(
            f"{ends[0][0]} and {ends[1][0]} have the same colour, but every move changes colour, "
            f"so the ends of a path through {size} squares differ"
        )


def examine(task: Task) -> tuple[Task, list[int] | None]:
    """The proofs from reach, dead ends and colours.

    Returns the task without the ends that these rule out, and the colours if every move changes colour.
    """
    neighbours, name = task.neighbours, task.name
    distance = distances(neighbours, [0])
    if -1 in distance:
        raise NoTour(f"no series of moves leads from {name(0)} to {name(distance.index(-1))}")
    colours = [d & 1 for d in distance]
    two_coloured = all(colours[u] != c for c, around in zip(colours, neighbours, strict=True) for u in around)
    if two_coloured:
        if 2 * sum(colours) > task.size:
            colours = [1 - colour for colour in colours]
        task = _by_colours(task, colours)
    return _by_dead_ends(task), colours if two_coloured else None


def _by_colours(task: Task, colours: Sequence[int]) -> Task:
    fewer = sum(colours)
    more = task.size - fewer
    if more - fewer > (task.ends is not None):
        need = "be equal" if task.ends is None else "differ by at most one"
        raise NoTour(
            f"every move changes colour, and the colours have {more} and {fewer} squares, which must {need}"
        )
    if task.ends is None:
        return task
    given = [] if task.start is None else [task.start]
    given += task.ends if len(task.ends) == 1 else []
    _check_end_colours(task.size, [(task.name(v), colours[v]) for v in given])
    if more > fewer:
        return replace(task, ends=[v for v in task.ends if not colours[v]])
    if task.start is not None:
        return replace(task, ends=[v for v in task.ends if colours[v] != colours[task.start]])
    return task


def _by_dead_ends(task: Task) -> Task:
    dead = [v for v, around in enumerate(task.neighbours) if len(around) == 1 and v != task.start]
    room = 0 if task.ends is None else 1 + (task.start is None)
    if len(dead) > room:
        names = ", ".join(map(task.name, dead[: room + 1]))
        have = "each have" if room else "has"
        raise NoTour(f"{names} {have} only one move, and such a square can only be an end of an open tour")
    for v in dead:
        if v not in (task.ends or ()):
            raise NoTour(f"{task.name(v)} has only one move, so it must be an end, which it cannot be here")
    if task.ends is not None and not task.ends:
        raise NoTour("no square of the right colour is left for the tour to end on")
    return replace(task, ends=dead) if dead and len(dead) == room else task


def check_bottlenecks(task: Task, graph: Neighbours) -> None:
    """A cycle cannot pass a vertex whose removal parts the graph (found as by Hopcroft and Tarjan)."""
    root = len(graph) - 1
    depth, low = [-1] * len(graph), [0] * len(graph)
    depth[root] = 0
    stack = [(root, iter(graph[root]))]
    while len(stack) > 1 or depth.count(-1) == len(graph) - 1:
        v, rest = stack[-1]
        for u in rest:
            if depth[u] < 0:
                depth[u] = low[u] = len(stack)
                stack.append((u, iter(graph[u])))
                break
            low[v] = min(low[v], depth[u])
        else:
            stack.pop()
            parent = stack[-1][0]
            if low[v] >= depth[parent] and (parent != root or -1 in depth):
                place = task.name(parent) if parent < task.size else "one end of the tour"
                raise NoTour(f"{place} is the only way in and out of a part of the board")
            low[parent] = min(low[parent], low[v])
