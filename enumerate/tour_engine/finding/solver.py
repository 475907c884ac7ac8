"""The general solver: short proofs first, then three searches in turn, each with twice the work each time."""

from itertools import count

from tour_engine.errors import NoTour
from tour_engine.finding.backtracking import Backtracker
from tour_engine.finding.covers import usable_moves
from tour_engine.finding.effort import Effort
from tour_engine.finding.obstacles import check_bottlenecks, examine
from tour_engine.finding.patching import Patcher
from tour_engine.finding.sweep import Sweeper
from tour_engine.finding.task import Task

_SMALL = 150
_SWEEPS = {0: (7, 5000), 2: (9, 20_000), 6: (14, 100_000)}
"""By turn: the widest window that is swept, and the most states in a step."""


def solve(task: Task, effort: Effort) -> list[int]:
    """A solution. Raises NoTour or OutOfTime."""
    if task.size == 1:
        return backtrack(task, effort)
    task, colours = examine(task)
    ring = task.ring(colours)
    order = [*range(task.size, len(ring)), *(task.order or range(task.size))]
    patcher = Patcher(ring, order, colours is not None, effort)
    sweeper = Sweeper(task, effort)
    sparse = max(map(len, task.neighbours)) <= 4
    backtracker = None
    for turn in count():
        if turn == 1:
            if colours:
                ring, backtracker = usable_moves(task, ring, patcher.cover), None
            check_bottlenecks(task, ring)
        if task.size <= _SMALL or turn >= 2:
            backtracker = backtracker or Backtracker(ring, effort)
            if links := backtracker.search((5000 + 20 * task.size) << turn):
                effort.say(_report(backtracker))
                return task.unring(links)
        widest, most_states = _SWEEPS.get(turn, (0, 0))
        if sweeper.width <= widest and (turn or sparse) and (path := sweeper.search(most_states)):
            effort.say("Swept along the board, keeping every way to cross each line, and walked back.")
            return path
        if links := patcher.search(4 << turn):
            effort.say("Covered the board with separate circuits, and patched them together into one.")
            return task.unring(links)
    raise AssertionError("unreachable")


def backtrack(task: Task, effort: Effort) -> list[int]:
    """Backtracking alone. It starts afresh with twice the work, since one early mistake can cost for ever."""
    if task.size == 1:
        if not task.ends:
            raise NoTour("the only square left cannot be the last")
        return [0]
    task, colours = examine(task)
    backtracker = Backtracker(task.ring(colours), effort)
    budget = 5000 + 100 * task.size
    while not (links := backtracker.search(budget)):
        budget += budget // 2
    effort.say(_report(backtracker))
    return task.unring(links)


def attempt(task: Task, effort: Effort) -> list[int] | None:
    """A short, silent search of a small graph, for methods that have other choices to try."""
    try:
        task, colours = examine(task)
        ring = task.ring(colours)
        if task.size > _SMALL:
            links = Patcher(ring, range(len(ring)), False, effort).search(50)
        else:
            backtracker = Backtracker(ring, effort)
            links = next(filter(None, (backtracker.search(100 * task.size) for _ in range(8))), None)
    except NoTour:
        return None
    return task.unring(links) if links else None


def _report(backtracker: Backtracker) -> str:
    return (
        "Backtracking: take every forced move, then try a move at the square with the fewest left, and undo "
        f"it if a square is stranded. That took {backtracker.choices} choices and met "
        f"{backtracker.dead_ends} dead ends."
    )
