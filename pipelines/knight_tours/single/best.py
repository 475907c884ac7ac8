"""`find --where`, `--fewest` and `--most`: annealing takes turns with a search through every tour.

Annealing finds good tours quickly, and only a search that ends can prove one the best, or that there is none.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from knight_tours.question import Question
from tour_engine.errors import NoTour
from tour_engine.finding.annealing import better_tours
from tour_engine.finding.effort import OutOfTime
from tour_engine.model.problem import Problem
from tour_engine.model.scores import Demand, Score
from tour_engine.native.bits import Array
from tour_engine.prefix.forest import Forest
from tour_engine.prefix.listing import as_asked
from tour_engine.prefix.plan import survey
from tour_engine.prefix.search import batch_of
from tour_engine.scoring import gains_of, words_of

_NODES_A_TURN = 1 << 16
_WORTH_TRYING = 3
"""A search that would take this many times the time allowed leaves it all to annealing."""


class Aim(NamedTuple):
    """`sign` is 1 for the fewest, and -1 for the most."""

    feature: str
    sign: int


class Best(NamedTuple):
    route: Array
    value: int
    optimal: bool = False


def best_tour(
    question: Question, aim: Aim | None, any_tour: Callable[[], Sequence[int]], seed: int, seconds: float
) -> Best:
    """Without an aim, the first tour that meets the question's demands. `any_tour` need not meet them."""
    problem, best = replace(question, by=(aim.feature,) if aim else ()).problem, None
    gains, deadline, sign = gains_of(problem), None, aim.sign if aim else 0
    for rows in _candidates(problem, any_tour(), dict([aim] if aim else []), seed, seconds):
        words = words_of(gains, rows, question.kind == "closed")
        if len(kept := np.flatnonzero(problem.scoring.passes(words))):
            values = problem.scoring.value(aim.feature, words[kept]) if aim else 0 * kept
            at = (sign * values).argmin()
            if best is None or sign * values[at] < sign * best.value:
                best = Best(as_asked(problem, rows[kept[at]][None])[0], int(values[at]))
            if sign >= 0 and best.value == 0:
                break
        deadline = deadline or time.monotonic() + seconds  # The first turn compiles.
        if time.monotonic() > deadline:
            if best is None:
                raise OutOfTime(f"gave up at the time limit of {seconds:g} s")
            return best
    if best is None:
        raise NoTour("a search through all the tours finds none that meets it")
    return best._replace(optimal=True)


def _candidates(
    problem: Problem, tour: Sequence[int], signs: dict[str, int], seed: int, seconds: float
) -> Iterator[Array]:
    """Some tours after each short turn. It ends only if none that matters is left."""
    forest, first = Forest(problem, symmetry=True), np.array([tour], np.int16)
    annealed: Iterator[Array] = repeat(first)
    if not problem.symmetric and problem.graph.size > 3:
        found = better_tours(_with_moves_scored(problem), tour, signs, seed)
        annealed = (_oriented(problem, rows) for rows in found)
        if forest.seconds(survey(forest)) > _WORTH_TRYING * seconds:
            yield from annealed
    for search in (forest.search((root,)) for root in range(len(forest.roots))):
        while not search.finished:
            yield np.concatenate([next(annealed), search.paths(_NODES_A_TURN, batch_of(problem.graph.size))])


def _with_moves_scored(problem: Problem) -> Problem:
    """The moves to make become one more demand."""
    made = Score("through", 0, tuple((e, e, 1) for e in map(problem.graph.edges.index, problem.through)))
    where = (*problem.where, Demand(made.name, "==", len(problem.through)))
    return replace(problem, through=(), scores=(*problem.scores, made), where=where)


def _oriented(problem: Problem, rows: Array) -> Array:
    is_reversed = len(rows) and (rows[0, -1] == problem.start or rows[0, 0] == problem.end)
    return np.ascontiguousarray(rows[:, ::-1] if is_reversed else rows, np.int16)
