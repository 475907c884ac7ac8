"""Completing a tour with many scattered clues, as one solves a puzzle: by narrowing each step's candidates.

Every step has the set of squares that it may still take, as bits. A candidate must touch a candidate of the
step before and of the step after; a settled square is no candidate elsewhere; and a square that only one step
can take belongs to that step. The search guesses at the step with few candidates that has failed most often.
"""

from collections.abc import Iterator, Mapping

from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal

MAX_SQUARES = 2500


class CandidateSearch:
    def __init__(self, goal: Goal, effort: Effort, clues: Mapping[int, int]) -> None:
        self._goal, self._effort = goal, effort
        self._all = (1 << goal.size) - 1
        self._given = [1 << clues[step] if step in clues else self._all for step in range(goal.size)]
        self._moves = [sum(1 << u for u in around) for around in goal.neighbours]
        self._reach: dict[tuple[int, int], int] = {}
        self._failures = [1] * goal.size

    def solutions(self, budget: int) -> Iterator[list[int]]:
        """Every completion; but an empty list comes last if `budget` was too little work to be sure."""
        size, chance = self._goal.size, self._effort.random.random
        stack = [(self._given[:], set(range(size)))]
        while stack:
            if (budget := budget - size // 2) < 0:
                yield []
                return
            self._effort.check_clock()
            sets, changed = stack.pop()
            if not self._narrow(sets, changed):
                continue
            unsettled = [step for step, squares in enumerate(sets) if squares & (squares - 1)]
            if not unsettled:
                path = [squares.bit_length() - 1 for squares in sets]
                if self._goal.allows(path[0], path[-1]):
                    yield path
                continue
            step = min(unsettled, key=lambda step: (sets[step].bit_count() + chance()) / self._failures[step])
            free = self._all - sum(squares for squares in sets if not squares & (squares - 1))
            options = [v for v in range(size) if sets[step] >> v & 1]
            guess = 1 << min(options, key=lambda v: (self._moves[v] & free).bit_count() + 2 * chance())
            for squares in (sets[step] - guess, guess):
                stack.append(([*sets[:step], squares, *sets[step + 1 :]], {step}))

    def _narrow(self, sets: list[int], changed: set[int]) -> bool:
        size, closed = len(sets), self._goal.kind == "closed"
        while changed:
            while changed:
                step = changed.pop()
                near = self._around(sets[step])
                for other in (step - 1, step + 1):
                    if (closed or 0 <= other < size) and sets[other := other % size] & ~near:
                        sets[other] &= near
                        changed.add(other)
                        if not sets[other]:
                            return self._fail(other)
            if not self._share_out(sets, changed):
                return False
        return True

    def _share_out(self, sets: list[int], changed: set[int]) -> bool:
        """Each square goes to exactly one step."""
        once = twice = settled = 0
        for step, squares in enumerate(sets):
            twice |= once & squares
            once |= squares
            if not squares & (squares - 1):
                if settled & squares:
                    return self._fail(step)
                settled |= squares
        for step, squares in enumerate(sets):
            if squares & (squares - 1):
                own = squares & ~twice
                left = own or squares & ~settled
                if not left or own & (own - 1):
                    return self._fail(step)
                if left != squares:
                    sets[step] = left
                    changed.add(step)
        return once == self._all

    def _fail(self, step: int) -> bool:
        self._failures[step] += 1
        return False

    def _around(self, squares: int) -> int:
        """The squares a move from any of these, looked up eight at a time."""
        near = 0
        for key in enumerate(squares.to_bytes(len(self._moves) // 8 + 1, "little")):
            if key[1]:
                if key not in self._reach:
                    self._reach[key] = 0
                    for bit in range(8):
                        self._reach[key] |= self._moves[8 * key[0] + bit] if key[1] >> bit & 1 else 0
                near |= self._reach[key]
        return near
