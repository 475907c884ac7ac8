"""The kernels of a sweep: each edge breeds the population, merges equal children, and thins them.

A state is a row with a cell for each slot of the frontier: `BARE`, `FULL`, or for a loose end `MATE` plus the
slot of its path's other end. Its last cell is the parity of the odd edges taken. Its *score* is its weight
times the guess at its completions. Its *key* is a 64-bit hash, the sum over the cells of a salt for the slot
times a salt for the value, so that a child is merged and thinned before its row is ever written.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tour_engine.estimating.outlook import Floats, Indexes
from tour_engine.native.jit import bare_kernel, helper

BARE, FULL, MATE = 0, 1, 2
FIRST, SECOND, FIRST_LEAVES, SECOND_LEAVES, ODD, OTHERS = range(6)
"""A step: its edge's slots, whether it is the last of each, its parity, and the other vertices left."""
SIZE, EXPONENT, THINNED = range(3)
"""A sweep's progress. Scores are in units of 2**EXPONENT."""

_FAINTEST = 2.0**-600
"""A smaller share of the scores is thinned even if there is room, as it might underflow unseen."""
_REFINEMENTS = 2

Cells = NDArray[np.int16]


class Population(NamedTuple):
    """Step s reads `rows[s % 2]` and writes the other. An origin is twice the parent, plus 1 if taken."""

    rows: Cells
    keys: Indexes
    scores: Floats
    child_keys: Indexes
    child_scores: Floats
    origins: NDArray[np.int32]
    table: NDArray[np.int32]
    salts: Indexes
    progress: Indexes


def population_bytes(states: int, width: int) -> int:
    return (states + 1) * (4 * (width + 1) + 16 + 2 * 20 + 8 * 4)


def new_population(states: int, width: int, random: np.random.Generator) -> Population:
    """The one empty state, with room for `states`."""
    room = states + 1
    salts = random.integers(-(2**63), 2**63, (2, width + MATE))
    salts[1, BARE] = 0
    scores = np.zeros(room)
    scores[0] = 1.0
    return Population(
        np.zeros((2, room, width + 1), np.int16),
        np.zeros(room, np.int64),
        scores,
        np.zeros(2 * room, np.int64),
        np.zeros(2 * room),
        np.zeros(2 * room, np.int32),
        np.zeros(8 * room, np.int32),
        salts,
        np.array([1, 0, 0]),
    )


@bare_kernel
def advance(people: Population, steps: Indexes, factors: Floats, luck: Floats, start: int, stop: int) -> None:
    """Decide the edges from `start` to `stop`. `luck` has a uniform random number for each."""
    for at in range(start, stop):
        old, new = people.rows[at % 2], people.rows[1 - at % 2]
        children = _breed(people, old, steps[at], factors[2 * at], factors[2 * at + 1])
        _thin(people, old, new, steps[at], children, luck[at])


@helper
def _degree(cell: int) -> int:
    return 1 if cell >= MATE else 2 * cell


@helper
def _far_end(row: Cells, slot: int) -> int:
    """The other end of the path that ends at this slot. A bare vertex is a path by itself."""
    return int(row[slot] - MATE if row[slot] >= MATE else slot)


@helper
def _ends_the_tour(row: Cells, others: int) -> bool:
    """Whether every vertex but the edge's own two has both its edges."""
    full = 0
    if others < len(row):
        for slot in range(len(row) - 1):
            full += row[slot] == FULL
    return full == others


@helper
def _key_change(row: Cells, salts: Indexes, slot: int, cell: int) -> int:
    return int(salts[0, slot] * (salts[1, cell] - salts[1, row[slot]]))


@helper
def _taken_key(row: Cells, step: Indexes, salts: Indexes) -> int:
    """What `_take` adds to the key."""
    u, v, parity = step[FIRST], step[SECOND], len(row) - 1
    a, b = _far_end(row, u), _far_end(row, v)
    change = _key_change(row, salts, parity, row[parity] ^ step[ODD])
    if a != u:
        change += _key_change(row, salts, u, FULL)
    if b != v:
        change += _key_change(row, salts, v, FULL)
    if a != v:
        change += _key_change(row, salts, a, MATE + b) + _key_change(row, salts, b, MATE + a)
    return change


@helper
def _take(row: Cells, step: Indexes) -> None:
    u, v = step[FIRST], step[SECOND]
    a, b = _far_end(row, u), _far_end(row, v)
    row[u] = row[v] = FULL
    if a != v:
        row[a], row[b] = MATE + b, MATE + a
    row[len(row) - 1] ^= step[ODD]


@helper
def _breed(people: Population, rows: Cells, step: Indexes, first: Floats, second: Floats) -> int:
    """List the children, equal ones as one, and return their number."""
    size, salts, table = people.progress[SIZE], people.salts, people.table
    u, v = step[FIRST], step[SECOND]
    places = 1
    while places < 4 * size:
        places *= 2
    for place in range(places):
        table[place] = -1
    # A vertex that leaves is full in every child, and its slot is made bare for the next.
    leaving = salts[1, FULL] * (step[FIRST_LEAVES] * salts[0, u] + step[SECOND_LEAVES] * salts[0, v])
    children = 0
    for parent in range(size):
        row = rows[parent]
        for taken in range(2):
            factor = first[_degree(row[u]), taken] * second[_degree(row[v]), taken]
            if not factor or (taken and row[u] == MATE + v and not _ends_the_tour(row, step[OTHERS])):
                continue
            key = people.keys[parent] - leaving + (_taken_key(row, step, salts) if taken else 0)
            place = (key >> 32) & (places - 1)
            while table[place] >= 0 and people.child_keys[table[place]] != key:
                place = (place + 1) & (places - 1)
            if table[place] >= 0:
                people.child_scores[table[place]] += people.scores[parent] * factor
            else:
                table[place], people.origins[children] = children, 2 * parent + taken
                people.child_keys[children] = key
                people.child_scores[children] = people.scores[parent] * factor
                children += 1
    return children


@helper
def _threshold(scores: Floats, total: float, states: int) -> float:
    """A score for which at most `states` survive, if each does with a chance of its score over this one."""
    if len(scores) <= states:
        return total * _FAINTEST
    threshold = total / states
    for _ in range(_REFINEMENTS):
        certain, rest = 0, 0.0
        for score in scores:
            certain += score >= threshold
            rest += score * (score < threshold)
        if certain < states:
            threshold = max(rest / (states - certain), total * _FAINTEST)
    return threshold


@helper
def _thin(people: Population, old: Cells, new: Cells, step: Indexes, children: int, luck: float) -> None:
    """Systematic sampling: weak children's scores are laid end to end, and one survives each threshold."""
    scores, total = people.child_scores[:children], 0.0
    for score in scores:
        total += score
    threshold = _threshold(scores, total, len(new) - 1)
    exponent = math.frexp(total)[1]
    unit, laid, size, thinned = math.ldexp(1.0, -exponent), luck * threshold, 0, 0
    for child in range(children):
        score = scores[child]
        if score < threshold:
            laid, thinned = laid + score, 1
            if laid < threshold:
                continue
            laid, score = laid - threshold, threshold
        people.keys[size], people.scores[size] = people.child_keys[child], score * unit
        people.origins[size] = people.origins[child]
        size += 1
    for state in range(size):
        parent, row = old[people.origins[state] >> 1], new[state]
        for slot in range(len(row)):
            row[slot] = parent[slot]
        if people.origins[state] & 1:
            _take(row, step)
        if step[FIRST_LEAVES]:
            row[step[FIRST]] = BARE
        if step[SECOND_LEAVES]:
            row[step[SECOND]] = BARE
    people.progress[SIZE] = size
    people.progress[EXPONENT] += exponent
    people.progress[THINNED] |= thinned
