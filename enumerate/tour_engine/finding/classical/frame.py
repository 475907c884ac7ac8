"""The frame method (Collini 1773, Moon 1843): go round the border and the centre by turns.

The board is peeled into frames two squares deep; on 8x8 these are the border and the central 4x4. Moves that
keep to one side of a frame give each of its squares exactly two neighbours, so a frame falls into circuits.
The knight goes right round a circuit, jumps to one in another frame, and so on, backtracking over where it
enters and which way it goes. A closed tour is made by joining the circuits instead.
"""

from collections.abc import Iterator

from tour_engine.errors import BadInput, Unfinished
from tour_engine.finding.classical.circuits import letter, looped, merge, unvisited
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import examine
from tour_engine.model.board import Board
from tour_engine.model.graph import trace

_ATTEMPTS = 25
_JUMPS = 3000


def frame(goal: Goal, effort: Effort) -> list[int]:
    board = goal.rectangle_for("frame")
    if min(board.rows, board.cols) % 4 or min(board.rows, board.cols) < 8:
        raise BadInput("the frame method needs a shorter side of 8, 12, 16, ..., to peel into whole frames")
    examine(goal.task())
    circuits = _circuits(goal, board)
    frames = [_depth(board, circuit[0]) for circuit in circuits]
    centre = frames.index(frames[-1])
    names = [letter(i) if i < centre else letter(i - centre).upper() for i in range(len(circuits))]
    letters = {v: name for name, circuit in zip(names, circuits, strict=True) for v in circuit}
    effort.say(
        f"Peel the board into {frames[-1] + 1} frames, two squares deep. Their moves form {len(circuits)} "
        "loops, or circuits, each with its own letter. The centre's letters are capitals.",
        labels=letters,
        lines=list(map(looped, circuits)),
    )
    if goal.kind != "closed" or not goal.takes_any_cycle:
        rounds = _Rounds(goal, effort, circuits, frames)
        searches = (rounds.search(alternate=attempt < 5) for attempt in range(_ATTEMPTS))
        if visits := next(filter(None, searches), None):
            path: list[int] = []
            for visit in visits:
                path += visit
                ends = f"from {goal.name(visit[0])} to {goal.name(visit[-1])}"
                if effort.listener:
                    caption = f"Go round circuit {letters[visit[0]]} {ends}."
                    effort.say(caption, path, labels=unvisited(letters, path), chosen=visit)
            return path
    if goal.takes_any_cycle:
        for _ in range(_ATTEMPTS):
            if cycle := merge(goal, circuits, effort):
                return goal.numbered(cycle)
    raise Unfinished("gave up: no way was found round whole circuits of the frames with these ends")


def _depth(board: Board, v: int) -> int:
    row, col = divmod(v, board.cols)
    return min(row, col, board.rows - 1 - row, board.cols - 1 - col) // 2


def _circuits(goal: Goal, board: Board) -> list[list[int]]:
    """Outermost first."""

    def sides(v: int) -> set[int]:
        row, col = divmod(v, board.cols)
        gaps = (row, col, board.rows - 1 - row, board.cols - 1 - col)
        return {4 * (gap // 2) + side for side, gap in enumerate(gaps) if gap // 2 == min(gaps) // 2}

    flat = Goal(Board(board.rows, board.cols)).neighbours
    on = list(map(sides, range(goal.size)))
    next_to = [[u for u in around if on[u] & on[v]] for v, around in enumerate(flat)]
    circuits, seen = [], set[int]()
    for v in sorted(range(goal.size), key=lambda v: _depth(board, v)):
        if v not in seen:
            circuits.append(trace(next_to, v, next_to[v][0]))
            seen.update(circuits[-1])
    return circuits


class _Rounds:
    """A depth-first search in which one step is a whole circuit."""

    def __init__(self, goal: Goal, effort: Effort, circuits: list[list[int]], frames: list[int]) -> None:
        self._goal, self._effort, self._circuits, self._frames = goal, effort, circuits, frames
        self.circuit_of = {v: index for index, circuit in enumerate(circuits) for v in circuit}

    def search(self, *, alternate: bool) -> list[list[int]] | None:
        """With `alternate`, every jump changes frame. Some ends and boards need more freedom."""
        goal = self._goal
        visits: list[list[int]] = []
        stack = [self._visits(range(goal.size) if goal.start is None else [goal.start])]
        for _ in range(_JUMPS):
            self._effort.check_clock()
            del visits[len(stack) - 1 :]
            if (visit := next(stack[-1], None)) is None:
                stack.pop()
                if not stack:
                    break
                continue
            visits.append(visit)
            done = {self.circuit_of[visit[0]] for visit in visits}
            if len(done) == len(self._circuits) and goal.allows(visits[0][0], visit[-1]):
                return visits
            if goal.end is None or self.circuit_of[goal.end] not in done:
                stack.append(self._visits(self._jumps(visit[-1], done, alternate)))
        return None

    def _jumps(self, here: int, done: set[int], alternate: bool) -> list[int]:
        """Entries to new circuits: in another frame before the same one."""
        entries = [u for u in self._goal.neighbours[here] if self.circuit_of[u] not in done]
        self._effort.random.shuffle(entries)
        frame_of = {v: self._frames[self.circuit_of[v]] for v in (here, *entries)}
        elsewhere = [u for u in entries if frame_of[u] != frame_of[here]]
        return elsewhere if alternate else elsewhere + [u for u in entries if u not in elsewhere]

    def _visits(self, entries: range | list[int]) -> Iterator[list[int]]:
        for entry in entries:
            circuit = self._circuits[self.circuit_of[entry]]
            at = circuit.index(entry)
            ways = [circuit[at:] + circuit[:at], circuit[at::-1] + circuit[:at:-1]]
            yield from sorted(ways, key=lambda way: -len(self._goal.neighbours[way[-1]]))
