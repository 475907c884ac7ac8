"""`find --where`, `--fewest` and `--most`: annealing takes turns with a search through every tour.

Annealing finds good tours quickly, and only a search that ends can prove one the best, or that there is none.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from knight_tours.question import Question
from tour_engine.errors import NoTour
from tour_engine.finding.annealing import better_tours
from tour_engine.finding.effort import OutOfTime
from tour_engine.model.problem import Problem
from tour_engine.model.scores import Demand
from tour_engine.native.bits import Array
from tour_engine.prefix.forest import space_of
from tour_engine.prefix.listing import as_asked
from tour_engine.prefix.plan import survey
from tour_engine.prefix.search import Space, batch_of
from tour_engine.scoring import words_of

_NODES_A_TURN = 1 << 18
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
    question: Question, aim: Aim | None, any_tour: Callable[[], list[int]], seed: int, seconds: float
) -> Best:
    """Without an aim, the first tour that meets the question's demands. `any_tour` need not meet them."""
    problem, best = replace(question, by=(aim.feature,) if aim else ()).problem, None
    space, deadline, sign = space_of(problem, symmetry=True), None, aim.sign if aim else 0
    first = any_tour() if problem.is_whole_and_two_way else []
    for rows in _candidates(space, first, dict([aim] if aim else []), seed, seconds):
        words = words_of(space.gains, rows, question.kind == "closed")
        if len(kept := np.flatnonzero(space.problem.scoring.passes(words))):
            values = space.problem.scoring.value(aim.feature, words[kept]) if aim else 0 * kept
            at = (sign * values).argmin()
            if best is None or sign * values[at] < sign * best.value:
                (route, *_), value = as_asked(problem, rows[kept[at]][None]), int(values[at])
                best = Best(route[route >= 0], value)
                if aim:
                    space.narrow(Demand(aim.feature, "<" if sign > 0 else ">", value))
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
    space: Space, tour: list[int], signs: dict[str, int], seed: int, seconds: float
) -> Iterator[Array]:
    """Some tours after each short turn. It ends only if none that matters is left."""
    problem, size = space.problem, space.problem.graph.size
    annealed: Iterator[Array] = repeat(np.array(tour, np.int16).reshape(-1, size))
    path = tour or next(([u, v] for u, v in problem.usable_arcs if _is_near(problem, u)), [])
    if path and size > 3 and not (problem.symmetric or problem.arcs):
        found = better_tours(problem.with_moves_scored(), path, signs, seed)
        annealed = (_numbered(problem, rows) for rows in found)
        if space.seconds(survey(space)) > _WORTH_TRYING * seconds:
            yield from annealed
    for search in (space.search((root,)) for root in range(len(space.roots))):
        while not search.finished:
            yield np.concatenate([next(annealed), search.paths(_NODES_A_TURN, batch_of(size))])


def _is_near(problem: Problem, vertex: int) -> bool:
    """Whether a path from here can wander to the ends, and has room to."""
    reached = [v for v, far in enumerate(problem.usable.distances(vertex)) if far >= 0]
    return {problem.start, problem.end} <= {None, *reached} and len(reached) > 2


def _numbered(problem: Problem, rows: Array) -> Array:
    """The annealing's tour as a search would give it."""
    rows = rows.astype(np.int16)
    for path in (row[: (row >= 0).sum()] for row in rows):
        if path[-1] == problem.start or path[0] == problem.end:
            path[:] = path[::-1]
    return rows
