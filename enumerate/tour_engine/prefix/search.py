"""One problem's search tree: its roots, and the search, the children and the estimate of any node.

A node is named by a shard: the number of a root, then the square moved to at each branch so far.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from tour_engine.errors import TooLarge
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem
from tour_engine.model.scores import Demand
from tour_engine.plans import Shard
from tour_engine.prefix import bitboard, fragments, walks
from tour_engine.prefix.fragments import DEAD, OPEN, TOUR, Maze, Squares
from tour_engine.prefix.roots import Root, make_roots
from tour_engine.scoring import Gains, gains_of

MAX_SQUARES = 1024
_SAMPLE_BYTES, _SAMPLE_NODES = 32 << 20, 1 << 19


class Estimate(NamedTuple):
    """Of the nodes and the paths below a node, unweighted; `visited` nodes were sampled."""

    nodes: float
    paths: float
    visited: int


def seed_of(shard: Shard) -> int:
    return reduce(lambda seed, number: (seed * 1000003 + number) % 2147483646 + 1, shard, 1)


class Space(ABC):
    """All that is to be searched for one problem. With `symmetry`, a root stands for its images too."""

    symmetry: bool

    def __init__(self, problem: Problem) -> None:
        if problem.graph.size > MAX_SQUARES:
            raise TooLarge(f"the prefix engine takes at most {MAX_SQUARES} squares, not {problem.graph.size}")
        self.problem = problem

    @cached_property
    def gains(self) -> Gains:
        return gains_of(self.problem)

    @property
    @abstractmethod
    def roots(self) -> list[Root]: ...

    @property
    @abstractmethod
    def node_seconds(self) -> float:
        """About the time that the search spends on a node."""

    @property
    def table_bytes(self) -> int:
        return 4 * self.problem.graph.size**2

    def seconds(self, estimates: Iterable[Estimate]) -> float:
        return sum(estimate.nodes for estimate in estimates) * self.node_seconds

    def weight(self, shard: Shard) -> int:
        """How many tours each path that is kept stands for, apart from its reverse."""
        return 1 if self.problem.distinct else self.roots[shard[0]].weight

    def narrow(self, demand: Demand) -> None:  # noqa: B027
        """From now on, searches may pass over the tours that do not meet this demand."""

    @abstractmethod
    def children(self, shard: Shard) -> Iterator[Shard]: ...
    @abstractmethod
    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str: ...
    @abstractmethod
    def estimate(self, shard: Shard, width: int) -> Estimate: ...
    @abstractmethod
    def search(self, shard: Shard) -> "Searching": ...
    @abstractmethod
    def warm_up(self, *, paths: bool) -> None: ...


class Tree:
    def __init__(self, problem: Problem, *, symmetry: bool, bitboards: bool = True) -> None:
        graph = problem.usable
        self.problem = problem
        self.symmetry = symmetry
        self.degrees = np.array([len(around) for around in graph.neighbours], np.int16)
        most = int(self.degrees.max(initial=1))
        self.on_bitboards = bitboards and graph.size <= bitboard.MAX_SQUARES and most <= bitboard.MAX_DEGREE
        self.neighbours = np.zeros((graph.size, most), np.int16)
        self.adjacent = np.zeros((graph.size, graph.size), np.uint8)
        for square, around in enumerate(graph.neighbours):
            self.neighbours[square, : len(around)] = around
            self.adjacent[square, list(around)] = 1

    @cached_property
    def roots(self) -> list[Root]:
        group = self.problem.group
        return list(make_roots(self.problem, group if self.symmetry else group[:1]))

    @property
    def node_seconds(self) -> float:
        """About the time that the search spends on a node."""
        return 3.5e-8 if self.on_bitboards else 1.5e-7 + 5e-10 * len(self.degrees)

    def children(self, shard: Shard) -> Iterator[Shard]:
        """The branches of a node, less those that die at once."""
        _, _, outcome, square = self.begin(shard)
        if outcome == OPEN:
            for other in self.problem.usable.neighbours[square]:
                if self.begin((*shard, other))[2] != DEAD:
                    yield (*shard, other)

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        """What was chosen on the way to a node, as in `from a1 to h8, a1 c2 e3, d5 f6, not b3 c5`.

        First come a path's ends, then the runs of moves made, and then the moves barred. The search branches
        wherever there are fewest options, so its moves need not follow each other.
        """
        root = self.roots[shard[0]]
        (last, first), closed = root.taken[0], self.problem.kind == "closed"
        branches = [(self.begin(shard[:depth])[3], shard[depth]) for depth in range(1, len(shard))]
        runs: list[list[int]] = []
        for u, v in [*root.taken[not closed :], *branches]:
            if run := next((run for run in runs if run[-1] == u), None):
                run.append(v)
            else:
                runs.append([u, v])
        ends = [] if closed else [f"from {name(first)} to {name(last)}"]
        barred = [f"not {name(u)} {name(v)}" for u, v in root.banned]
        return ", ".join([*ends, *(" ".join(map(name, run)) for run in runs), *barred])

    def estimate(self, shard: Shard, width: int) -> Estimate:
        """From a sample of `width` nodes for each number of moves, seeded by the shard's name."""
        maze, state, outcome, _ = self.begin(shard)
        if outcome != OPEN:
            return Estimate(float(outcome == TOUR), float(outcome == TOUR), 1)
        size = len(self.degrees)
        width = min(width, _SAMPLE_BYTES // (size * state.nbytes), 1 + _SAMPLE_NODES // self.neighbours.size)
        samples, weights = np.empty((size, width, len(state)), np.int16), np.zeros((size, width))
        return Estimate(*fragments.sample_tree(maze, state, samples, weights, seed_of(shard)))

    def warm_up(self, *, paths: bool) -> None:
        """Compile or load the kernels that a search needs, on a clique of five squares."""
        clique = Problem(Graph.of(5, combinations(range(5), 2)), "closed", directed=False)
        search = Search(Tree(clique, symmetry=False, bitboards=self.on_bitboards), (0,))
        search.tally(1)
        if paths:
            search.paths(1, 1)

    def begin(self, shard: Shard) -> tuple[Maze, Squares, int, int]:
        """A node's maze, state, outcome, and the square that it branches on."""
        root, size = self.roots[shard[0]], len(self.degrees)
        allowed = self.adjacent.copy() if root.banned else self.adjacent
        for u, v in root.banned:
            allowed[u, v] = allowed[v, u] = 0
        suspects = np.empty(self.neighbours.size + 3 * size + 1, np.int16)
        maze = Maze(self.neighbours, self.degrees, allowed, np.zeros((size, 2), np.int16), suspects)
        state = np.empty(2 * size + 1, np.int16)
        if size == 1:
            return maze, state, TOUR, 0
        given, prefix = np.array(root.taken, np.int64), np.array(shard[1:], np.int64)
        return maze, state, *fragments.begin(maze, state, given, prefix)


class Searching(Protocol):
    """The search below one node, which can pause, and be pickled while it does."""

    @property
    def nodes(self) -> int: ...
    @property
    def finished(self) -> bool: ...

    def tally(self, budget: int) -> Mapping[int, int]:
        """The paths in the next nodes, at most `budget` of them, by their scores' word, which is else 0."""

    def paths(self, budget: int, most: int) -> Squares:
        """The paths in the next nodes, a row each: at most `budget` nodes and `most` paths."""


def batch_of(squares: int) -> int:
    """How many paths to look at together."""
    return max(1, (1 << 18) // squares)


class Search:
    """`Searching` through one tree."""

    def __init__(self, tree: Tree, shard: Shard) -> None:
        problem, root = tree.problem, tree.roots[shard[0]]
        self.size = problem.graph.size
        self.nodes = 0
        self._ends = root.taken[0]
        self._closed = problem.kind == "closed"
        rivals = (root.group if tree.symmetry else problem.group)[1:] if problem.distinct else ()
        self._images = np.array(rivals, np.int16).reshape(-1, self.size)
        self._inverses = np.argsort(self._images).astype(np.int16)
        self._maze, state, outcome, square = tree.begin(shard)
        self._whole = outcome == TOUR  # the prefix is a tour already
        self._depth = 0 if outcome == OPEN else -1
        self._stack = None
        if outcome == OPEN and tree.on_bitboards:
            self._stack = bitboard.make_stack(self._maze, state, square)
        elif outcome == OPEN:
            self._states = np.empty((self.size + 1, len(state)), np.int16)
            self._branches = np.empty((self.size + 1, 2), np.int16)
            self._states[0], self._branches[0] = state, (square, 0)

    @property
    def finished(self) -> bool:
        return self._depth < 0 and not self._whole

    def tally(self, budget: int) -> Mapping[int, int]:
        if len(self._images):
            return {0: len(self.paths(budget, batch_of(self.size)))}
        return {0: self._advance(budget, np.empty((0, self.size), np.int16))}

    def paths(self, budget: int, most: int) -> Squares:
        rows = np.empty((most, self.size), np.int16)
        rows = rows[: self._advance(budget, rows)]
        return rows[: walks.walk(rows, *self._ends, self._closed, self._images, self._inverses)]

    def _advance(self, budget: int, out: Squares) -> int:
        if self._whole:
            self._whole, found, nodes = False, 1, 1
            if len(out):
                out[0] = 0
                np.bitwise_xor.at(out[0], self._maze.trail, self._maze.trail[:, ::-1])
        elif self._depth < 0:
            return 0
        elif self._stack is not None:
            self._depth, found, nodes = bitboard.search(self._stack, self._depth, budget, out)
        else:
            self._depth, found, nodes = fragments.search(
                self._maze, self._states, self._branches, self._depth, budget, out
            )
        self.nodes += nodes
        return found
