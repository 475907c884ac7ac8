"""Fitting a heavy half's bundles into memory, from the sizes that a rehearsal found.

Some of a level's patterns need only some of those before them. So a run of levels can be made for one class
of its last patterns after another, and only the levels at its two ends are ever whole. Such a *window* round
the largest levels repeats the blocks that two classes both need: none, if they differ in a square that the
run does not touch. A further pin would do the same from the cut, but the last steps mix nearly all classes.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf, log
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.schedule import Stage
from tour_engine.frontier.words import SLOTS
from tour_engine.native.bits import Array

_USABLE = 0.88
"""The rest of the room is for the ends of pages."""
_AT_THE_START, _AT_THE_END = 0.12, 0.45
"""The share of the room that each of a window's two whole levels may take."""
_OUTLINE_WORDS = 12
"""The work on one outline takes as long as that on this many words of counts."""
_MOST_REPEATS = 5.0
"""The search for a window gives up at this many times the work."""
_LAST_LEGS = 4
"""A half may stop at any of these, if its counts outgrow their lanes."""


class Class(NamedTuple):
    """The patterns that have this value in these bits."""

    bits: int = 0
    value: int = 0


class Window(NamedTuple):
    """The levels from `first` to `last` are made for one class of the last after another."""

    first: int
    last: int
    classes: Sequence[Class] = (Class(),)


class Rehearsed(NamedTuple):
    """One level. `blocks` has each block's words, unsplit; `words` the largest sector's, by the swaps."""

    stage: Stage
    blocks: Array
    words: Sequence[int]
    bundles: int

    def cost(self, swaps: int) -> int:
        return self.words[0] + (_OUTLINE_WORDS * self.bundles << swaps)


class Way(NamedTuple):
    """`cost` is the time of the whole half, in words of counts."""

    cost: float
    swaps: int
    window: Window | None


def words_held(levels: Sequence[Rehearsed]) -> int:
    """What a half must be expected to keep until the join."""
    return max(level.words[0] for level in levels[-_LAST_LEGS:])


def cost_if_split(levels: Sequence[Rehearsed], digit: int) -> float:
    """That of sweeping the half once for each degree that the cut's patterns have in these bits."""
    splitter, degrees = _Splitter(levels, 0), np.unique(levels[-1].stage.patterns & digit).tolist()
    return sum(splitter.measured(Class(digit, degree)).cost for degree in degrees) + levels[-1].cost(0)


def ways_to_fit(levels: Sequence[Rehearsed], room: int) -> Iterator[Way]:
    """Ever faster ways to do with this many words, each with fewer swaps."""
    best = inf
    for swaps in reversed(range(len(levels[0].words))):
        if way := _way(levels, room, swaps, best):
            best = way.cost
            yield way


def _way(levels: Sequence[Rehearsed], room: int, swaps: int, most_cost: float) -> Way | None:
    words = [level.words[swaps] for level in levels]
    cost: float = sum(level.cost(swaps) for level in levels)
    room = int(_USABLE * room) - (words_held(levels) if swaps else 0)  # for the sectors that are finished
    too_large = [index for index, pair in enumerate(pairwise([0, *words])) if sum(pair) > room]
    if not too_large:
        return Way(cost, swaps, None)
    firsts = [index for index in range(1, too_large[0] + 1) if words[index - 1] <= _AT_THE_START * room]
    ends = range(too_large[-1], len(words) - _LAST_LEGS + 1)  # A half cannot stop inside a window.
    lasts = [index for index in ends if words[index] <= _AT_THE_END * room]
    if not firsts or not lasts:
        return None
    first, last = firsts[-1], lasts[0]
    room, most_cost = room - words[first - 1] - words[last], min(most_cost, _MOST_REPEATS * cost)
    splitter, classes = _Splitter(levels[first : last + 1], swaps), []
    waiting = [splitter.measured(Class())]
    while waiting and cost < most_cost:
        whole = waiting.pop()
        if whole.peak <= room:
            classes.append(whole.chosen)
        elif children := splitter.best_children(whole):
            cost += sum(child.cost for child in children) - whole.cost
            waiting += children
        else:
            return None
    return Way(cost, swaps, Window(first, last, classes)) if cost < most_cost else None


class _Measured(NamedTuple):
    """A class, the most words that two of its levels take together, and its cost."""

    chosen: Class
    peak: float
    cost: float


class _Splitter:
    """It leaves the last level out of its measures, since no block of that is repeated."""

    def __init__(self, levels: Sequence[Rehearsed], swaps: int) -> None:
        self._levels = levels
        self._words = np.array([level.words[swaps] for level in levels[:-1]])
        self._costs = np.array([level.cost(swaps) for level in levels[:-1]])

    def measured(self, chosen: Class) -> _Measured:
        needed, shares = self._levels[-1].stage.patterns & chosen.bits == chosen.value, self._words * 0.0
        for index, (level, later) in reversed(list(enumerate(pairwise(self._levels)))):
            sources, needed = later.stage.sources(needed), np.zeros(level.stage.targets, np.bool_)
            needed[sources] = True
            shares[index] = level.blocks.sum(where=needed) / level.words[0]
        peak = max(map(sum, pairwise([0.0, *(self._words * shares)])), default=0.0)
        return _Measured(chosen, peak, float((self._costs * shares).sum()))

    def best_children(self, whole: _Measured) -> list[_Measured]:
        """By the square that costs the least for the memory that it saves; none if no square saves any."""
        (bits, value), patterns = whole.chosen, self._levels[-1].stage.patterns
        patterns, best, least = patterns[patterns & bits == value], [], inf
        for digit in (3 << 2 * slot for slot in range(SLOTS)):
            if len(degrees := np.unique(patterns & digit).tolist()) > 1:
                children = [self.measured(Class(bits | digit, value | degree)) for degree in degrees]
                saving = log(whole.peak / max(child.peak for child in children))
                dearer = log(sum(child.cost for child in children) / whole.cost) + 0.01
                if saving > 0 and dearer / saving < least:
                    best, least = children, dearer / saving
        return best
