"""The planner's two inner searches: for a cut, and for the order of one half's steps.

Both accept a change that is worse by less than a random, falling threshold.
"""

from typing import NamedTuple

import numpy as np

from tour_engine.native.bits import Array, unsigned
from tour_engine.native.jit import helper, kernel

CUT = 2
"""A vertex's side is 0 or 1 for the halves, or this."""
_WINDOW = 24


class Adjacency(NamedTuple):
    """Node i touches `vertices[starts[i]:starts[i + 1]]`. Nodes are the vertices, then the edges."""

    starts: Array
    vertices: Array


class Half(NamedTuple):
    """Vertex v multiplies a level's size by `factors[rows[v] + n]` once n of its edges are decided.

    `prices[n]` is the cost of a state made by eliminating a vertex with n undecided edges; an edge inside the
    cut costs as one with a single edge does. Its `finishing[v]`-th edge adds `labels[v]` to a sum by which
    `discounts` lowers the cost of later steps.
    """

    adjacency: Adjacency
    factors: Array
    rows: Array
    prices: Array
    growths: Array
    finishing: Array
    labels: Array
    discounts: Array


@helper
def _below(random: Array, limit: int) -> int:
    random[0] = random[0] * 6364136223846793005 + 1442695040888963407
    return int((random[0] >> 33 & 0x7FFFFFFF) * limit >> 31)


@helper
def _threshold(random: Array, heat: float, progress: float) -> float:
    cooled = 1.0 - progress
    return heat * cooled * cooled * cooled * _below(random, 1024) / 1024


@helper
def _take(half: Half, decided: Array, node: int, size: float) -> tuple[float, float]:
    """The level's size after a step, and the step's cost.

    `decided` counts each vertex's decided edges, or is negative once it is eliminated; its last two entries
    are the sum of the labels and the number of all the decided edges.
    """
    starts, vertices = half.adjacency
    grown, shrunk, edges = 1.0, 1.0, 0
    discount = half.discounts[min(decided[-2], len(half.discounts) - 1)]
    for at in range(starts[unsigned(node)], starts[unsigned(node + 1)]):
        v = unsigned(vertices[unsigned(at)])
        n = decided[v]
        if n >= 0:
            grown *= half.factors[unsigned(half.rows[v] + n + 1)]
            shrunk *= half.factors[unsigned(half.rows[v] + n)]
            decided[v] = n + 1
            decided[-2] += half.labels[v] * (n + 1 == half.finishing[v])
            edges += 1
    if node < len(half.rows):
        shrunk *= half.factors[half.rows[node] + decided[node]]
        decided[node] = ~decided[node]
    else:
        edges = 1
    last = len(half.growths) - 1
    shrunk *= half.growths[min(decided[-1], last)]
    decided[-1] += edges
    grown *= half.growths[min(decided[-1], last)]
    after = size * (grown / shrunk)
    return after, (after + size) * half.prices[edges] * discount


@helper
def _undo(half: Half, decided: Array, node: int) -> None:
    starts, vertices = half.adjacency
    edges = 0
    for at in range(starts[unsigned(node)], starts[unsigned(node + 1)]):
        v = unsigned(vertices[unsigned(at)])
        edges += decided[v] >= 0
        decided[-2] -= half.labels[v] * (decided[v] == half.finishing[v])
        decided[v] -= decided[v] >= 0
    if node < len(half.rows):
        decided[node] = ~decided[node]
    else:
        edges = 1
    decided[-1] -= edges


@helper
def _walk(half: Half, decided: Array, nodes: Array, size: float, sizes: Array, costs: Array) -> float:
    """Fill in each step's size and cost, leave `decided` as it was, and total the costs."""
    total = 0.0
    for at in range(len(nodes)):
        size, costs[at] = _take(half, decided, nodes[at], size)
        sizes[at] = size
        total += costs[at]
    for at in range(len(nodes) - 1, -1, -1):
        _undo(half, decided, nodes[at])
    return total


@kernel
def improve_order(half: Half, best: Array, rounds: int, heat: float, random: Array, profile: Array) -> float:
    """Reorder `best` and return its cost. `profile` gets the size after each step, and each step's cost.

    A cursor runs along the order and tries moving one step to or from its place. Only the levels between the
    two places change, so a trial costs the same however long the order is.
    """
    steps, sizes, costs = len(best), profile[0], profile[1]
    order, trial, tried = best.copy(), np.empty(_WINDOW, np.int64), np.empty((2, _WINDOW))
    decided = np.zeros(len(half.rows) + 2, np.int64)
    first = 1.0
    for row in half.rows:
        first *= half.factors[row]
    least = total = _walk(half, decided, order, first, sizes, costs)
    for done in range(rounds):
        size, scale = first, total / max(1.0, steps / _WINDOW)
        for at in range(steps - 1):
            span = 2 + _below(random, 1 + _below(random, min(_WINDOW, steps - at) - 1))
            turn = 1 if _below(random, 2) else span - 1
            before = 0.0
            for k in range(span):
                trial[k] = order[at + (k + turn) % span]
                before += costs[at + k]
            after = _walk(half, decided, trial[:span], size, tried[0], tried[1])
            if after <= before + scale * _threshold(random, heat, done / rounds):
                for k in range(span):
                    order[at + k], sizes[at + k], costs[at + k] = trial[k], tried[0, k], tried[1, k]
            size = _take(half, decided, order[at], size)[0]
        for v in range(len(decided)):
            decided[v] = 0
        total = 0.0
        for cost in costs:
            total += cost
        if total < least:
            least = total
            for at in range(steps):
                best[at] = order[at]
    return _walk(half, decided, best, first, sizes, costs)


class CutSearch(NamedTuple):
    """`images[g]` permutes the vertices and `swaps[g]` says whether it swaps the halves; the identity is one.

    `weights[a, b]` is the factor of a cut vertex with a/2 edges in one half and b/2 in the other. Each half
    should have `share` of the vertices outside the cut. `fixed` vertices stay in the cut.
    """

    adjacency: Adjacency
    images: Array
    swaps: Array
    weights: Array
    share: float
    fixed: Array


@helper
def _cut_cost(search: CutSearch, sides: Array, cut: Array, surplus: int) -> float:
    starts, vertices = search.adjacency
    cost, top = 1.0, len(search.weights) - 1
    for v in cut:
        first = second = 0
        for at in range(starts[v], starts[v + 1]):
            side = sides[unsigned(vertices[unsigned(at)])]
            first += 2 * (side == 0) + (side == CUT)
            second += 2 * (side == 1) + (side == CUT)
        cost *= search.weights[min(first, top), min(second, top)]
    outside = len(sides) - len(cut)
    lacking = max(1.0, search.share * outside) - (outside - abs(surplus)) // 2
    for _ in range(min(int(2 * lacking + 0.99), 200)):
        cost *= 2.0
    return cost


@kernel
def improve_cut(search: CutSearch, best: Array, trials: int, heat: float, random: Array) -> float:
    """Change the sides in `best` and return their cost.

    A trial moves a cut vertex and its images into halves; their neighbours across the way join the cut.
    """
    starts, vertices = search.adjacency
    sides, trial = best.copy(), best.copy()
    cut, next_cut = np.empty(len(best), np.int64), np.empty(len(best), np.int64)
    changed = np.empty(2 * len(best), np.int64)
    size = surplus = 0
    for v in range(len(sides)):
        cut[size] = v
        size += sides[v] == CUT
        surplus += (sides[v] == 0) - (sides[v] == 1)
    least = cost = _cut_cost(search, sides, cut[:size], surplus)
    for done in range(trials if size else 0):
        v, side = cut[_below(random, size)], _below(random, 2)
        count, allowed = 0, not search.fixed[v]
        for g in range(len(search.swaps)):
            image = search.images[g, v]
            if trial[image] == CUT:
                trial[image], changed[count] = side ^ search.swaps[g], image
                count += 1
            allowed &= trial[image] == side ^ search.swaps[g]
        moved = count
        for k in range(moved):
            u = changed[k]
            for at in range(starts[u], starts[u + 1]):
                across = vertices[at]
                if trial[across] == 1 - trial[u]:
                    allowed &= sides[across] != CUT
                    if sides[across] != CUT:
                        trial[across], changed[count] = CUT, across
                        count += 1
        next_size, next_surplus = 0, surplus
        for k in range(size):
            next_cut[next_size] = cut[k]
            next_size += trial[cut[k]] == CUT
        for k in range(count):
            u = changed[k]
            if k < moved:
                next_surplus += 1 - 2 * trial[u]
            else:
                next_surplus -= 1 - 2 * sides[u]
                next_cut[next_size] = u
                next_size += 1
        after = _cut_cost(search, trial, next_cut[:next_size], next_surplus)
        accept = allowed and next_size > 0 and after <= cost * (1.0 + _threshold(random, heat, done / trials))
        for u in changed[:count]:
            sides[u] = trial[u] = trial[u] if accept else sides[u]
        if accept:
            cut, next_cut, size, surplus, cost = next_cut, cut, next_size, next_surplus, after
            if cost < least:
                least = cost
                for u in range(len(sides)):
                    best[u] = sides[u]
    return least
