"""The search for every tour of a graph of any size, and a sample of its tree.

The problem is to visit each cycle through all the squares that contains some given moves. (An open tour
is such a cycle, with one imaginary move between its ends.) The moves made so far form paths, the
*fragments*. A square is *bare* with no move, an *end* with one and *done* with two; an end's *mate* is
its fragment's other end. A square's *options* are its neighbours that are not done, less its mate, since
that move would close a short cycle.

Invariant: between branches, a bare square has at least three options and an end at least two. A square
with fewer must take them all, or kills the branch. The search branches on the first end with the fewest
options. That end is done whichever it takes, so the branches share no tour.

Example: on the 3x3 ring of eight squares every square has two options, so the first move forces all the
others and there is no branch at all.

A *state* is one array: each square's mate (itself if bare, DONE if done), each square's number of
neighbours that are not done, and last the number of moves made.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tour_engine.native.bits import signed
from tour_engine.native.jit import helper, kernel

Squares = NDArray[np.int16]

DONE = -1
DEAD, OPEN, TOUR = 0, 1, 2
"""What a state has come to: no tour, a branch, or one whole tour."""


class Maze(NamedTuple):
    """The graph, and the scratch arrays of one search."""

    neighbours: Squares  # a row for each square, of which `degrees` entries are used
    degrees: Squares
    allowed: NDArray[np.uint8]  # the adjacency matrix, less the moves that this search must avoid
    trail: Squares  # the moves made, a pair of squares each
    suspects: Squares  # a stack of squares that may have become forced


@helper
def _copy(source: Squares, target: Squares) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@helper
def _is_option(maze: Maze, state: Squares, square: int, other: int) -> bool:
    return bool((maze.allowed[square, other] != 0) & (state[other] != DONE) & (state[square] != other))


@helper
def _options(maze: Maze, state: Squares, square: int) -> int:
    return signed(state[len(maze.degrees) + square] - maze.allowed[square, state[square]])


@helper
def _join(maze: Maze, state: Squares, u: int, v: int, suspects: int) -> int:
    """Make the move u-v, stack the squares that it affects, and return the stack's new height."""
    size = len(maze.degrees)
    maze.trail[state[-1], 0], maze.trail[state[-1], 1] = u, v
    state[-1] += 1
    a, b = signed(state[u]), signed(state[v])
    state[a], state[b] = b, a
    for square, mate in ((u, a), (v, b)):
        maze.suspects[suspects] = mate
        suspects += 1
        if mate != square:
            state[square] = DONE
            for i in range(maze.degrees[square]):
                other = maze.neighbours[square, i]
                state[size + other] -= maze.allowed[square, other]
                maze.suspects[suspects] = other
                suspects += (state[size + other] <= 2) & (state[other] != DONE)
    return suspects


@helper
def _settle(maze: Maze, state: Squares, suspects: int) -> int:
    """Make forced moves until the invariant holds."""
    size = len(maze.degrees)
    while state[-1] < size - 1:
        if suspects == 0:
            return OPEN
        suspects -= 1
        u = signed(maze.suspects[suspects])
        if state[u] == DONE:
            continue
        spare = _options(maze, state, u) - 1 - (state[u] == u)
        if spare < 0:
            return DEAD
        if spare == 0:
            i = 0
            while not _is_option(maze, state, u, signed(maze.neighbours[u, i])):
                i += 1
            suspects = _join(maze, state, u, signed(maze.neighbours[u, i]), suspects)
    u = 0
    while state[u] == DONE:
        u += 1
    maze.trail[size - 1, 0], maze.trail[size - 1, 1] = u, state[u]
    return TOUR if maze.allowed[u, state[u]] else DEAD


@helper
def _choose(maze: Maze, state: Squares) -> int:
    """The square to branch on."""
    best, fewest = 0, len(state)
    for square in range(len(maze.degrees)):
        if state[square] != DONE and state[square] != square and _options(maze, state, square) < fewest:
            best, fewest = square, _options(maze, state, square)
            if fewest == 2:
                break
    return best


@kernel
def begin(maze: Maze, state: Squares, given: NDArray[np.int64], prefix: NDArray[np.int64]) -> tuple[int, int]:
    """Fill `state` with the `given` moves, of which the first may be imaginary, and follow `prefix`.

    `prefix` names the option to take at each branch. Returns the outcome and the next square to branch on.
    """
    size = len(maze.degrees)
    for square in range(size):
        state[square], state[size + square] = square, 0
        for i in range(maze.degrees[square]):
            state[size + square] += maze.allowed[square, maze.neighbours[square, i]]
        maze.suspects[square] = square
    state[-1] = 0
    suspects, outcome, square = size, OPEN, 0
    for step in range(len(given) + len(prefix)):
        if step < len(given):
            u, v = given[step, 0], given[step, 1]
        else:
            u, v = square, prefix[step - len(given)]
        if step > 0 and step == size - 1 == len(given) - 1:
            # The given moves are as many as a whole tour's, and this one must close it.
            if state[u] != v:
                return DEAD, 0
        elif step == 0 or (outcome == OPEN and state[u] != DONE and _is_option(maze, state, u, v)):
            suspects = _join(maze, state, u, v, suspects)
        else:
            return DEAD, 0
        if step >= len(given) - 1:
            outcome = _settle(maze, state, suspects)
            suspects, square = 0, _choose(maze, state)
    return outcome, square


@kernel
def search(
    maze: Maze, states: Squares, branches: Squares, depth: int, budget: int, out: NDArray[np.int16]
) -> tuple[int, int, int]:
    """Search on for at most `budget` nodes, and return the new depth (-1 at the end), tours and nodes.

    Level d of the stack is `states[d]` and `branches[d]`: the square, and its next neighbour to try.
    If `out` has rows, each tour's trail is put in one, and the search pauses when they are full.
    """
    tours = nodes = 0
    while depth >= 0 and nodes < budget:
        u, i = signed(branches[depth, 0]), branches[depth, 1]
        if i == maze.degrees[u]:
            depth -= 1
            continue
        branches[depth, 1] += 1
        v = signed(maze.neighbours[u, i])
        if not _is_option(maze, states[depth], u, v):
            continue
        nodes += 1
        state = states[depth + 1]
        _copy(states[depth], state)
        outcome = _settle(maze, state, _join(maze, state, u, v, signed(0)))
        if outcome == OPEN:
            depth += 1
            branches[depth, 0], branches[depth, 1] = _choose(maze, state), 0
        elif outcome == TOUR:
            tours += 1
            if len(out):
                record(maze.trail, out[tours - 1])
                if tours == len(out):
                    break
    return depth, tours, nodes


@helper
def record(trail: Squares, row: Squares) -> None:
    """Keep a tour as the exclusive or of each square's two neighbours, which is enough to walk it."""
    for square in range(len(row)):
        row[square] = 0
    for move in range(len(row)):
        u, v = trail[move, 0], trail[move, 1]
        row[u] ^= v
        row[v] ^= u


@kernel
def sample_tree(
    maze: Maze, state: Squares, samples: Squares, weights: NDArray[np.float64], seed: int
) -> tuple[float, float, int]:
    """Estimate the nodes and tours below an open state, without bias; also return the nodes visited.

    Nodes with the same number of moves made have similar subtrees, so a few slots, `samples[moves]`, stand
    for them all. A slot takes the weight of every node sent to it, and keeps one, chosen by weight.
    `weights` starts as zeros.
    """
    width = weights.shape[1]
    _copy(state, samples[state[-1], 0])
    weights[state[-1], 0] = 1.0
    arrivals = np.zeros(len(weights), np.int64)
    nodes, tours, visited = 0.0, 0.0, 0
    for place in range(state[-1] * width, weights.size):
        source, weight = samples[place // width, place % width], weights[place // width, place % width]
        if weight == 0:
            continue
        u = _choose(maze, source)
        for i in range(maze.degrees[u]):
            v = signed(maze.neighbours[u, i])
            if not _is_option(maze, source, u, v):
                continue
            _copy(source, state)
            outcome = _settle(maze, state, _join(maze, state, u, v, signed(0)))
            visited += 1
            nodes += weight
            if outcome == TOUR:
                tours += weight
            elif outcome == OPEN:
                moves = state[-1]
                slot = arrivals[moves] % width
                arrivals[moves] += 1
                weights[moves, slot] = min(weights[moves, slot] + weight, 1e250)
                seed = seed * 48271 % 2147483647  # Lehmer's generator: the same on every machine
                if seed * weights[moves, slot] < 2147483647 * weight:
                    _copy(state, samples[moves, slot])
    return nodes, tours, visited
