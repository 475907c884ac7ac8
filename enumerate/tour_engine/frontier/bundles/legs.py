"""Legs: the steps of a half, some of them taken together.

A leg of several steps never makes the levels between them. It has a link for each path through their links,
and moves the counts once for the whole path. That pays where a step merges little, or branches little.
"""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.patterns import TWICE
from tour_engine.frontier.rules import Step
from tour_engine.frontier.schedule import Stage
from tour_engine.frontier.words import CHOICE_SHIFT, DOUBLE, LOOSE, MAX_CHOICES, SOURCE_SHIFT
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array

_GROWTH = 1.6
"""A block is taken to be this many times larger for each loose end."""
_WRITING, _MAPPING = 0.65, 0.08
"""Where reading a word costs 1: making a word, and following a word's outline through one more step."""


class Leg(NamedTuple):
    """`stage` leads from the level before all the `parts` to the one after them.

    `choices[c]` has a link's choice in each part. For `finished`, see `Merges`.
    """

    stage: Stage
    choices: Array
    finished: Array
    parts: tuple[Stage, ...]

    @property
    def doubles(self) -> bool:
        return bool(self.choices[:, :, TWICE].any())


def legs_of(stages: Sequence[Stage], steps: Sequence[Step]) -> list[Leg]:
    """One for each step."""
    finished = np.array([1 << 2 * slot for step in steps for slot in step.finished], np.int64)
    sizes = accumulate(len(step.finished) for step in steps)
    return [
        Leg(stage, step.rows[:, None], finished[:size], (stage,))
        for stage, step, size in zip(stages, steps, sizes, strict=True)
    ]


def lengthened(space: Workspace, legs: Sequence[Leg], most_steps: int) -> list[Leg]:
    """The first leg, and the others joined into those that are expected to be the fastest."""
    sizes = [_GROWTH ** np.bitwise_count(leg.stage.patterns & LOOSE).astype(float) for leg in legs]
    best: dict[int, tuple[float, list[slice]]] = {0: (0.0, [])}
    for start in range(len(legs) - 1):
        (cost, runs), read, choices = best[start], sizes[start], 1
        for end, leg in enumerate(legs[start + 1 :][:most_steps], start + 1):
            if (choices := choices * len(leg.choices)) > MAX_CHOICES:
                break
            read = np.add.reduceat(read[leg.stage.links >> SOURCE_SHIFT], leg.stage.firsts[:-1])
            total = cost + read.sum() * (1 + _MAPPING * (end - start - 1)) + _WRITING * sizes[end].sum()
            if end not in best or total < best[end][0]:
                best[end] = total, [*runs, slice(start + 1, end + 1)]
            if len(leg.finished) > len(legs[end - 1].finished) or leg.doubles:
                break  # Only a leg's last step may freeze an end, or double a count.
    return [legs[0], *(reduce(partial(_joined, space), legs[run]) for run in best[len(legs) - 1][1])]


def _joined(space: Workspace, first: Leg, second: Leg) -> Leg:
    links, firsts = first.stage.links_into(second.stage.links >> SOURCE_SHIFT)
    later = second.stage.links.repeat(np.diff(firsts))
    links += (later & MAX_CHOICES - 1 << CHOICE_SHIFT) * len(first.choices) + (later & DOUBLE)
    stage = second.stage._replace(
        links=space.joined([links]),
        firsts=space.joined([firsts[second.stage.firsts]]),
        share=first.stage.share + second.stage.share,
    )
    last, earlier = np.indices((len(second.choices), len(first.choices))).reshape(2, -1)
    choices = np.hstack([first.choices[earlier], second.choices[last]])
    return Leg(stage, choices, second.finished, first.parts + second.parts)
