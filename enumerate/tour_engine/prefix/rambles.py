"""The search for tours that need not visit every square, or that follow one-way edges.

Nothing forces a move in such a tour, so the search is the plain one of `walker`. A node is named by its root,
which is a first move, and then by the squares that follow. A last square that is named twice ends the tour
there. Each tour is found just as the problem numbers it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np

from tour_engine.model.problem import Problem
from tour_engine.model.scores import Demand
from tour_engine.native.bits import Array
from tour_engine.plans import Shard
from tour_engine.prefix import walker
from tour_engine.prefix.fragments import Squares
from tour_engine.prefix.roots import Root
from tour_engine.prefix.scored import tally_of
from tour_engine.prefix.search import Estimate, Space, seed_of
from tour_engine.prefix.walker import LEAST, MOST, NO_END, OPEN_END, Map, Trail

_TOURS_A_TALLY = 1 << 16
_PROBES_A_WIDTH = 4


class Rambles(Space):
    def __init__(self, problem: Problem, *, symmetry: bool) -> None:
        super().__init__(problem.with_moves_scored())
        has_ends = problem.start is not None or problem.end is not None
        self.symmetry = symmetry and problem.directed and (has_ends or problem.kind != "closed")
        self.from_least = problem.kind == "closed" and not has_ends
        """Whether a cycle is numbered from its least vertex."""

    @cached_property
    def map(self) -> Map:
        """The moves to squares with few moves come first, which finds long paths sooner."""
        problem, scoring, size = self.problem, self.problem.scoring, self.problem.graph.size
        arcs = sorted(problem.usable_arcs, key=lambda arc: (arc[0], len(problem.usable.neighbours[arc[1]])))
        sources, targets = np.array(arcs, np.int64).reshape(-1, 2).T.copy()
        limits = [
            (scoring.shifts[name], scoring.mask(name), 0, bound) for name, bound in scoring.bounds.items()
        ]
        board = Map(
            sources.searchsorted(np.arange(size + 1)),
            targets,
            self.gains.edge_between[sources, targets].astype(np.int64),
            np.array(limits, np.int64).reshape(-1, 4),
            max(problem.lengths[0] if problem.lengths else size, 3 * (problem.kind == "closed")),
        )
        for demand in scoring.where:
            self._narrow(board, demand)
        return board

    def narrow(self, demand: Demand) -> None:
        self._narrow(self.map, demand)

    def _narrow(self, board: Map, demand: Demand) -> None:
        limits = board.limits[list(self.problem.scoring.bounds).index(demand.name)]
        met = [value for value in range(limits[LEAST], limits[MOST] + 1) if demand.holds(value)]
        limits[LEAST], limits[MOST] = (met[0], met[-1]) if met else (0, -1)

    @cached_property
    def roots(self) -> list[Root]:
        problem = self.problem
        group = problem.keeping_scores(problem.group)[: None if self.symmetry else 1]
        firsts = [(v, v) for v in range(problem.graph.size) if self.map.shortest == 1] + list(
            problem.usable_arcs
        )
        orbits = Counter(min((g[u], g[v]) for g in group) for u, v in firsts if problem.start in (None, u))
        return [Root((first,), (), weight, group[:1]) for first, weight in sorted(orbits.items())]

    @property
    def node_seconds(self) -> float:
        return 2e-8 + 1e-9 * len(self.gains.partners) / max(1, len(self.gains.own))

    def _squares(self, shard: Shard) -> list[int]:
        return [*self.roots[shard[0]].taken[0], *shard[1:]]

    def search(self, shard: Shard) -> "Ramble":
        return Ramble(self, self._squares(shard))

    def children(self, shard: Shard) -> Iterator[Shard]:
        *_, before, last = self._squares(shard)
        onward = self.map.targets[self.map.firsts[last] : self.map.firsts[last + 1]].tolist()
        children = ((*shard, v) for v in (last, *onward) if before != last)
        return (child for child in children if not self.search(child).finished)

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        *squares, last = self._squares(shard)
        return " ".join(map(name, squares)) + (
            ", and no further" if last == squares[-1] else f" {name(last)}"
        )

    def estimate(self, shard: Shard, width: int) -> Estimate:
        return self.search(shard).estimate(_PROBES_A_WIDTH * width, seed_of(shard))

    def warm_up(self, *, paths: bool) -> None:
        for root in range(min(1, len(self.roots))):
            self.search((root,)).tally(1)

    def endings(self, squares: list[int]) -> Array:
        """Those of a `Trail` that begins so."""
        problem, first, every = self.problem, squares[0], np.arange(self.problem.graph.size)
        allowed = np.full(len(every), True) if problem.end is None else every == problem.end
        if not problem.directed:  # Of a tour and its reverse, only one is found.
            allowed &= every > squares[1] if problem.kind == "closed" else every >= first
        if problem.kind != "open":
            arcs = problem.usable_arcs if problem.kind == "closed" else problem.all_arcs
            allowed &= np.isin(every, [u for u, v in arcs if v == first]) == (problem.kind == "closed")
        closing = self.gains.edge_between[first] if problem.kind == "closed" else OPEN_END
        return np.where(allowed, closing, NO_END).astype(np.int64)


class Ramble:
    """`Searching` through the tours that begin with these squares."""

    def __init__(self, space: Rambles, squares: list[int]) -> None:
        problem, first, stops = space.problem, squares[0], squares[-1] == squares[-2]
        self._problem, self._gains, self._map, size = problem, space.gains, space.map, problem.graph.size
        prefix = np.array(squares[: len(squares) - stops])
        path, edges, words, cursors = np.zeros((4, size + 1), np.int64)
        visited = np.arange(size) <= first if space.from_least else np.arange(size) == first
        path[0], words[0] = first, space.gains.base
        self._trail = Trail(
            path, edges, words, cursors, visited, space.gains.own.copy(), space.endings(squares)
        )
        is_open, self._own = walker.follow(space.gains, space.map, self._trail, prefix)
        """The word of the prefix's own tour, until it is given out; otherwise -1."""
        self._floor = len(prefix) - 1
        self._depth, self.nodes = self._floor if is_open and not stops else -1, 0

    @property
    def finished(self) -> bool:
        return self._depth < self._floor and self._own < 0

    def estimate(self, probes: int, seed: int) -> Estimate:
        arguments = self._gains, self._map, self._trail, self._floor, probes * (self._depth >= 0), seed
        nodes, tours, steps = walker.probe(*arguments)
        return Estimate(nodes + (not self.finished), tours + (self._own >= 0), 1 + steps)

    def tally(self, budget: int) -> Mapping[int, int]:
        words = self._advance(budget, _TOURS_A_TALLY, np.empty((0, 0), np.int16))
        return tally_of(self._problem, words[:, 0], self._trail.path[0], words[:, 1])

    def paths(self, budget: int, most: int) -> Squares:
        rows = np.full((most, self._problem.graph.size), -1, np.int16)
        words = self._advance(budget, most, rows)
        kept: Squares = rows[: len(words)][self._problem.scoring.passes(words[:, 0])]
        return kept

    def _advance(self, budget: int, most: int, rows: Squares) -> Array:
        if self._own >= 0:
            path, self.nodes = self._trail.path[: self._floor + 1], self.nodes + 1
            if len(rows):
                rows[0, : len(path)] = path
            own, self._own = np.array([[self._own, path[-1]]]), -1
            return own
        words, place = np.empty((most, 2), np.int64), (self._floor, self._depth, budget)
        self._depth, tours, nodes = walker.search(self._gains, self._map, self._trail, *place, words, rows)
        self.nodes += nodes
        return words[:tours]
