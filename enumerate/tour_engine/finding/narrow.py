"""Exact search on a narrow board of any length, which goes along it and keeps the states that it can reach.

The vertices are finished in order. A state says, for the next few, how the moves chosen so far meet them:
untouched, full, or the end of a path together with that path's other end. Along a strip the same sets of
states soon recur, so each step is looked up rather than computed, and the time is linear in the length. If
the final state is reached, the search walks back from it to collect the moves; if not, there is no tour.
"""

from itertools import combinations
from typing import NamedTuple

from tour_engine.errors import NoTour
from tour_engine.finding.effort import Effort
from tour_engine.finding.task import Task

_FULL, _OUTSIDE = -2, -1
"""Entries of `mates` other than places in the window. An end of the tour is a move to the outside."""
_MAX_STATES = 3_000_000
_FEW = 4


class _State(NamedTuple):
    mates: tuple[int, ...]
    spare_ends: int
    spare_inner_moves: int
    finished: bool


class _Step(NamedTuple):
    """All that the search needs to know about a vertex."""

    ahead: tuple[int, ...]
    inner: tuple[int, ...]
    is_start: bool
    may_end: bool


_Layer = dict[int, tuple[int, tuple[int, ...]]]
"""For each state reached, a state before it and the moves that led from there."""


class NarrowSearch:
    def __init__(self, task: Task, effort: Effort) -> None:
        self._task = task
        self._effort = effort
        self._order = task.order or range(task.size)
        self._place = [0] * task.size
        for place, v in enumerate(self._order):
            self._place[v] = place
        self.width = 0
        for v, around in enumerate(task.neighbours):
            effort.check_clock()
            self.width = max(
                self.width, max(map(self._place.__getitem__, around), default=0) - self._place[v]
            )
        # Counting the moves of the other vertices fixes how many moves and ends lie among the inner ones.
        self._inner_moves = 2 * len(task.inner) - task.size + (task.ends is not None)
        self._inner = task.inner
        if not task.inner or self._inner_moves > _FEW:
            self._inner, self._inner_moves = frozenset(), 0
        self._states: list[_State] = []
        self._numbers: dict[_State, int] = {}
        self._successors: dict[_Step, dict[int, list[tuple[int, tuple[int, ...]]]]] = {}

    def search(self, max_layer: int) -> list[int] | None:
        """The solution, or None if a step has more than `max_layer` states or memory would run short."""
        task, blank = self._task, tuple(range(self.width + 1))
        spare_ends = 0 if task.ends is None else 1 + (task.start is None)
        reached = frozenset([self._number(_State(blank, spare_ends, self._inner_moves, False))])
        ends, stored = set(task.ends or ()), 0
        sets = {reached: reached}
        known: dict[tuple[_Step, frozenset[int]], tuple[_Layer, frozenset[int]]] = {}
        layers = []
        for v in self._order:
            key = self._step(v, v in ends), reached
            if key not in known:
                layer = self._advance(*key)
                stored += len(layer)
                if len(layer) > max_layer or stored > _MAX_STATES:
                    return None
                # One object for equal sets, so that looking one up does not compare its members.
                known[key] = layer, sets.setdefault(frozenset(layer), frozenset(layer))
            layer, reached = known[key]
            layers.append(layer)
        final = next((number for number in reached if self._states[number].finished), None)
        if final is None:
            raise NoTour("a search along the board has ruled out every possibility")
        return self._walk_back(layers, final)

    def _step(self, v: int, may_end: bool) -> _Step:
        task, here = self._task, self._place[v]
        ahead = sorted(self._place[u] - here for u in task.neighbours[v] if self._place[u] > here)
        inner = [gap for gap in ahead if self._order[here + gap] in self._inner]
        return _Step(tuple(ahead), (*inner, _OUTSIDE) if v in self._inner else (), v == task.start, may_end)

    def _number(self, state: _State) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
        return number

    def _advance(self, step: _Step, reached: frozenset[int]) -> _Layer:
        self._effort.check_clock()
        successors = self._successors.setdefault(step, {})
        layer: _Layer = {}
        for before in self._effort.random.sample(list(reached), len(reached)):
            if before not in successors:
                successors[before] = self._expand(step, self._states[before])
            for after, moves in successors[before]:
                layer[after] = before, moves
        return layer

    def _expand(self, step: _Step, state: _State) -> list[tuple[int, tuple[int, ...]]]:
        need = 0 if state.mates[0] == _FULL else 2 if state.mates[0] == 0 else 1
        options = [gap for gap in step.ahead if state.mates[gap] != _FULL]
        if step.is_start or (step.may_end and state.spare_ends):
            options.append(_OUTSIDE)
        found = []
        for moves in combinations(options, need):
            if (_OUTSIDE in moves or not step.is_start) and (after := self._apply(step, state, moves)):
                found.append((self._number(after), moves))
        return found

    def _apply(self, step: _Step, state: _State, moves: tuple[int, ...]) -> _State | None:
        mates, (_, spare_ends, spare_inner_moves, finished) = list(state.mates), state
        for target in moves:
            near, far = mates[0], _OUTSIDE if target == _OUTSIDE else mates[target]
            spare_ends -= target == _OUTSIDE and not step.is_start
            spare_inner_moves -= target in step.inner
            closes = far == 0
            if finished or spare_inner_moves < 0 or (closes and self._task.ends is not None):
                return None
            mates[0] = _FULL
            if target != _OUTSIDE:
                mates[target] = _FULL
            finished = closes or near == far == _OUTSIDE
            for tip, other in ((near, far), (far, near)):
                if tip != _OUTSIDE and not finished:
                    mates[tip] = other
        if finished and any(mate not in (_FULL, place) for place, mate in enumerate(mates)):
            return None
        shifted = (*[mate - 1 if mate > 0 else mate for mate in mates[1:]], self.width)
        return _State(shifted, spare_ends, spare_inner_moves, finished)

    def _walk_back(self, layers: list[_Layer], state: int) -> list[int]:
        task, order = self._task, self._order
        next_to: list[list[int]] = [[] for _ in range(task.size)]
        tips = []
        for place in reversed(range(task.size)):
            state, moves = layers[place][state]
            for gap in moves:
                if gap == _OUTSIDE:
                    tips.append(order[place])
                else:
                    next_to[order[place]].append(order[place + gap])
                    next_to[order[place + gap]].append(order[place])
        if tips:
            first, last = tips if tips[0] == task.start else tips[::-1]
            next_to[first].append(task.size)
            next_to[last].append(task.size + 2)
            next_to += [[first, task.size + 1], [task.size, task.size + 2], [task.size + 1, last]]
        return task.without_apex(next_to)
