"""Tours with a low or a high score, or with scores that meet demands, by simulated annealing.

A step is Euler's flip: the last square moves to an earlier one, and the stretch between them is reversed.
Where tours need not visit every square, a step may also add or drop a last square. The path's ends wander,
and are only drawn towards where the problem wants them.
"""

from collections.abc import Iterator
from itertools import count
from math import log
from typing import NamedTuple

import numpy as np

from tour_engine.model.problem import Problem
from tour_engine.native.bits import Array, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.scoring import Gains, gain, gains_of

_HOT, _COLD = 1.0, 0.25
_FIRST_STEPS, _MOST_STEPS_A_SQUARE, _STEPS_A_CALL = 1 << 12, 1 << 19, 1 << 17
_PULL, _FAULT = 0.3, 1.0
"""The energy of each move between an end and its place, and of each unit by which a demand is missed."""
_REVERSE_ONE_IN = 32
_NONE = 1 << 40


class _Landscape(NamedTuple):
    """`fields` has each score's shift and mask. `costs` and `faults` go by score and value."""

    neighbours: Array
    degrees: Array
    fields: Array
    costs: Array
    faults: Array
    gaps: Array
    """By first and last square, how many moves they are from ends that the problem allows."""
    closed: bool
    shortest: int


class _Walk(NamedTuple):
    """`numbers` are the state of the dice, the path's word and length, and the cost of the `best` tour."""

    path: Array
    places: Array
    made: Array
    best: Array
    numbers: Array


def better_tours(problem: Problem, tour: list[int], signs: dict[str, int], seed: int) -> Iterator[Array]:
    """After each short spell, the best tour so far in a row, or no row. Its cost is its scores times `signs`.

    It starts from any path of a length that the annealing may have. The problem has no `through`, `symmetric`
    or `arcs`. A tour that is found may run in either direction.
    """
    gains, land, size = gains_of(problem), _landscape(problem, signs), problem.graph.size
    (path, places, best), made = np.full((3, size), -1), np.zeros(len(problem.graph.edges), np.int64)
    path[: len(tour)], places[tour], made[gains.edge_between[tour[:-1], tour[1:]]] = (
        tour,
        range(len(tour)),
        -1,
    )
    word = gains.base + sum(gain for (e, f), gain in problem.scoring.gains.items() if made[e] and made[f])
    walk = _Walk(path, places, made, best, np.array([seed % (1 << 62), word, len(tour), _NONE]))
    for cooling in count():
        steps = min(_FIRST_STEPS << min(cooling, 40), _MOST_STEPS_A_SQUARE * size)
        for heat in np.geomspace(_HOT, _COLD, max(8, steps // _STEPS_A_CALL)):
            _anneal(gains, land, walk, heat, min(steps // 8, _STEPS_A_CALL))
            yield walk.best[None][: int(walk.numbers[3] < _NONE)]


def _landscape(problem: Problem, signs: dict[str, int]) -> _Landscape:
    graph, scoring = problem.usable, problem.scoring
    degrees = np.array(list(map(len, graph.neighbours)))
    neighbours = np.array([[*around, *[0] * (degrees.max() - len(around))] for around in graph.neighbours])
    values = np.arange(1 + max(map(scoring.mask, scoring.bounds), default=0))
    costs, faults = np.zeros((2, len(scoring.bounds), len(values)), np.int64)
    for row, name in enumerate(scoring.bounds):
        costs[row] = signs.get(name, 0) * values
        met = np.all(
            [values >= 0, *(each.holds(values) for each in scoring.where if each.name == name)], axis=0
        )
        good = np.concatenate([[-len(values)], values[met], [2 * len(values)]])
        above = good.searchsorted(values)
        faults[row] = np.minimum(good[above] - values, values - good[above - 1])
    far = np.array([graph.distances(v) for v in range(graph.size)]) % (graph.size + 1)
    first, last = (
        np.zeros(graph.size, np.int64) if v is None else far[v] for v in (problem.start, problem.end)
    )
    closed, gaps = problem.kind == "closed", np.minimum(first[:, None] + last, last[:, None] + first)
    if closed:  # One that visits every square can be numbered from any.
        gaps = np.abs(far - 1) + gaps * bool(problem.lengths or None not in (problem.start, problem.end))
    elif problem.kind == "unclosable":
        gaps += np.array([problem.graph.distances(v) for v in range(graph.size)]) == 1
    fields = np.array(
        [(scoring.shifts[name], scoring.mask(name)) for name in scoring.bounds], np.int64
    ).reshape(-1, 2)
    return _Landscape(
        neighbours, degrees, fields, costs, faults, gaps, closed, 2 if problem.lengths else graph.size
    )


@helper
def _judged(land: _Landscape, word: int) -> tuple[int, int]:
    cost = fault = 0
    for row in range(len(land.fields)):
        value = word >> land.fields[row, 0] & land.fields[row, 1]
        cost, fault = cost + land.costs[row, value], fault + land.faults[row, value]
    return cost, fault


@helper
def _energy(land: _Landscape, word: int, first: int, last: int) -> float:
    cost, fault = _judged(land, word)
    return float(cost + _FAULT * fault + _PULL * land.gaps[first, last])


@helper
def _reverse(walk: _Walk, low: int, high: int) -> None:
    path, places = walk.path, walk.places
    while low < high:
        a, b = path[unsigned(high)], path[unsigned(low)]
        path[unsigned(low)], path[unsigned(high)], places[unsigned(a)], places[unsigned(b)] = a, b, low, high
        low, high = low + 1, high - 1


@helper
def _note(gains: Gains, land: _Landscape, walk: _Walk, word: int, size: int) -> None:
    """Keep the path if it is the best tour so far."""
    first, last = walk.path[0], walk.path[size - 1]
    if land.gaps[first, last] == 0 and size > 1 + land.closed:
        closing = gain(gains, walk.made, gains.edge_between[first, last]) if land.closed else 0
        cost, fault = _judged(land, word + closing)
        if fault == 0 and cost < walk.numbers[3]:
            walk.numbers[3] = cost
            for at in range(len(walk.best)):
                walk.best[at] = walk.path[at] if at < size else -1


@bare_kernel
def _anneal(gains: Gains, land: _Landscape, walk: _Walk, heat: float, steps: int) -> None:
    """A step takes a neighbour of the last square. A new one is added, and the one before ends the path."""
    path, made = walk.path, walk.made
    dice, word, size = unsigned(walk.numbers[0]), walk.numbers[1], walk.numbers[2]
    energy = _energy(land, word, path[0], path[size - 1])
    for _ in range(steps):
        _note(gains, land, walk, word, size)
        dice = dice * unsigned(6364136223846793005) + unsigned(1442695040888963407)  # Knuth's generator
        high, low, last = (
            signed(dice >> unsigned(48)),
            signed(dice >> unsigned(20)) & 0xFFFFFFF,
            path[size - 1],
        )
        if low % _REVERSE_ONE_IN == 0:
            _reverse(walk, 0, size - 1)
            continue
        pivot = land.neighbours[last, high * land.degrees[last] >> 16]
        at, new, after = walk.places[pivot] + 1, gains.edge_between[pivot, last], word
        adds, drops = at == 0, at == size - 1
        if drops and size == land.shortest:
            continue
        old = gains.edge_between[pivot, path[at]]
        if not adds:
            made[old], after = 0, after - gain(gains, made, old)
        after += 0 if drops else gain(gains, made, new)
        tried = _energy(land, after, path[0], pivot if adds or drops else path[at])
        if tried > energy and tried - energy > -heat * log((low + 1) / (1 << 28)):
            if not adds:
                made[old] = -1
            continue
        made[new], word, energy = drops - 1, after, tried
        if adds:
            path[size], walk.places[pivot], size = pivot, size, size + 1
        elif drops:
            walk.places[last], size = -1, size - 1
        else:
            _reverse(walk, at, size - 1)
    walk.numbers[0], walk.numbers[1], walk.numbers[2] = signed(dice), word, size
