"""The general solver: short proofs first, then three searches in turn, each with twice the work each time."""

from itertools import count

from tour_engine.errors import NoTour, Unfinished
from tour_engine.finding.backtracking import Backtracker
from tour_engine.finding.covers import usable_moves
from tour_engine.finding.effort import Effort
from tour_engine.finding.narrow import NarrowSearch
from tour_engine.finding.obstacles import check_bottlenecks, examine
from tour_engine.finding.patching import Patcher
from tour_engine.finding.task import Task

_SMALL = 150
_CHOICES_TOLD = 40
_PATCHING_ROUNDS = 500
_NARROW = {0: (7, 5000), 2: (9, 20_000), 6: (14, 100_000)}
"""By turn: the widest window that is searched, and the most states in a step."""
_PATCHED = "Cover the board with separate circuits, and patch them together into one."


def solve(task: Task, effort: Effort) -> list[int]:
    """A solution. Raises NoTour or OutOfTime."""
    if task.size == 1:
        return backtrack(task, effort)
    effort.check_clock()
    task, colours = examine(task)
    effort.check_clock()
    graph = task.with_apex(colours)
    order = [*range(task.size, len(graph)), *(task.order or range(task.size))]
    patcher = Patcher(graph, order, colours is not None, effort)
    narrow = NarrowSearch(task, effort)
    sparse = max(map(len, task.neighbours)) <= 4
    backtracker = None
    for turn in count():
        effort.check_clock()
        if turn == 1:
            if colours:
                graph, backtracker = usable_moves(task, graph, patcher.cover), None
            effort.check_clock()
            check_bottlenecks(task, graph)
        if task.size <= _SMALL or turn >= 2:
            backtracker = backtracker or Backtracker(graph, effort)
            if next_to := backtracker.search((5000 + 20 * task.size) << turn):
                effort.say(_report(backtracker))
                return task.without_apex(next_to)
        widest, most_states = _NARROW.get(turn, (0, 0))
        if narrow.width <= widest and (turn or sparse) and (path := narrow.search(most_states)):
            effort.say("Went along the board, keeping every way to cross each line, and walked back.")
            return path
        if next_to := patcher.search(4 << turn):
            effort.say(_PATCHED)
            return task.without_apex(next_to)
    raise AssertionError("unreachable")


def patch(task: Task, effort: Effort) -> list[int]:
    """Patching alone, from a cover whose moves are chosen by chance, so that the tour shows no pattern."""
    if task.size == 1:
        return backtrack(task, effort)
    task, colours = examine(task)
    graph = task.with_apex(colours)
    order = [*range(task.size, len(graph)), *(task.order or range(task.size))]
    patcher = Patcher(graph, order, colours is not None, effort, spread=len(graph))
    for _ in range(_PATCHING_ROUNDS):
        if next_to := patcher.search(1):
            effort.say(_PATCHED)
            return task.without_apex(next_to)
    raise Unfinished("gave up: the circuits could not be patched together; the auto method is surer")


def backtrack(task: Task, effort: Effort, *, narrated: bool = False) -> list[int]:
    """Backtracking alone. It starts afresh with twice the work, since one early mistake can cost for ever."""
    if task.size == 1:
        if not task.ends:
            raise NoTour("the only square left cannot be the last")
        return [0]
    task, colours = examine(task)
    backtracker = Backtracker(task.with_apex(colours), effort)
    if narrated and effort.listener:
        _narrate(task, backtracker, effort)
    budget = 5000 + 100 * task.size
    while not (next_to := backtracker.search(budget)):
        budget += budget // 2
    effort.say(_report(backtracker))
    return task.without_apex(next_to)


def attempt(task: Task, effort: Effort) -> list[int] | None:
    """A short, silent search of a small graph, for methods that have other choices to try."""
    try:
        task, colours = examine(task)
        graph = task.with_apex(colours)
        if task.size > _SMALL:
            next_to = Patcher(graph, range(len(graph)), False, effort).search(50)
        else:
            backtracker = Backtracker(graph, effort)
            next_to = next(filter(None, (backtracker.search(100 * task.size) for _ in range(8))), None)
    except NoTour:
        return None
    return task.without_apex(next_to) if next_to else None


def _narrate(task: Task, backtracker: Backtracker, effort: Effort) -> None:
    def drawn() -> list[tuple[int, int]]:
        return [move for move in backtracker.moves if max(move) < task.size]

    def watch(v: int, u: int, taken: bool) -> None:
        if backtracker.choices > _CHOICES_TOLD:
            backtracker.watch = None
            effort.say("And so on, in the same way.")
        elif max(v, u) < task.size:
            move = f"{task.name(v)}-{task.name(u)}"
            if taken:
                effort.say(
                    f"Try {move}, and take every move that this forces.", lines=drawn(), added=[(v, u)]
                )
            else:
                effort.say(f"{move} leads to a dead end: rule it out.", lines=drawn(), dropped=[(v, u)])

    effort.say("Each square needs two moves, so where a square has only two, take both.", lines=drawn())
    backtracker.watch = watch


def _report(backtracker: Backtracker) -> str:
    return (
        "Backtracking: take every forced move, then try a move at the square with the fewest left, and undo "
        f"it if a square is stranded. That took {backtracker.choices} choices and met "
        f"{backtracker.dead_ends} dead ends."
    )
