"""Candidate cuts, each kept by some group of the graph's symmetries."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, combinations_with_replacement, product
from random import Random
from typing import NamedTuple

import numpy as np

from tour_engine.cycles.multigraph import Cycles
from tour_engine.frontier.layout import Symmetry
from tour_engine.frontier.planner.anneal import CUT, Adjacency, CutSearch, improve_cut
from tour_engine.frontier.planner.model import IF_OPTIONAL, Factors, cut_weights, factors_for
from tour_engine.frontier.words import SLOTS
from tour_engine.model.graph import Graph, Permutation
from tour_engine.native.bits import Array

Group = tuple[Symmetry, ...]
"""A group's members other than the identity."""

LARGE_GRAPH = 160
"""Past this many vertices the planner does nothing for each pair of them."""
_LANDMARKS = 8
_HOPELESS_CUT = 4 * SLOTS
"""A first cut of this size is not worth annealing."""
_LEAST_SHARE, _SHARE_STEP, _SHARES = 0.33, 0.03, 6
"""Each search draws the share of the vertices that the smaller half must have."""
_LEAST_HEAT, _HEAT_STEP, _HEATS = 3.0, 4, 3
"""And its heat, with steps in proportion to the group's size, as a trial moves a whole orbit."""


class Cut(NamedTuple):
    """Each vertex's side, the symmetries that keep or swap the sides, and a guess at the cut's states."""

    sides: tuple[int, ...]
    group: Group
    weight: float

    @property
    def vertices(self) -> tuple[int, ...]:
        return tuple(v for v, side in enumerate(self.sides) if side == CUT)


class Terrain:
    """A graph as the planner's searches read it. For `stored`, see `search.Request`."""

    def __init__(self, cycles: Cycles, seed: int, stored: bool = False) -> None:
        self.cycles, self.stored = cycles, stored
        lists = [[cycles.other_end(e, v) for e in edges] for v, edges in enumerate(cycles.incident)]
        lists += map(list, cycles.edges)
        starts = np.array([0, *accumulate(map(len, lists))], np.int64)
        self.adjacency = Adjacency(starts, np.array([v for each in lists for v in each], np.int64))
        self.most_edges = max(map(len, lists))
        self.without_apexes = Graph.of(
            cycles.size, (e for e in cycles.edges if not set(e) & set(cycles.apexes))
        )
        self.members = cycles.group or (tuple(range(cycles.size)),)
        self.images = np.array(self.members, np.int64)
        self.edges = np.array(self.without_apexes.edges, np.int64).reshape(-1, 2)
        self.distances = lru_cache(LARGE_GRAPH)(
            lambda v: np.array(self.without_apexes.distances(v), np.int64)
        )
        self.growth = IF_OPTIONAL if cycles.optional else 1
        self.large = cycles.size > LARGE_GRAPH
        self.landmarks = range(0, cycles.size, -(-cycles.size // _LANDMARKS) if self.large else 1)
        """The vertices from which distances are measured: all, or a few in a large graph."""
        self.state = np.array([seed % (1 << 63)], np.int64)
        self.random = Random(seed).random
        """Of `Random`'s methods only this one is promised never to change."""

    @cached_property
    def _bearings(self) -> Array:
        return np.stack([self.distances(v) for v in self.landmarks], axis=1)

    @cached_property
    def node_images(self) -> Array:
        """For each symmetry, where it takes the vertices and then the edges, numbered after the vertices."""
        edges, image_of = range(len(self.cycles.edges)), self.cycles.edge_image
        return np.array([[*g, *(len(g) + image_of(edge, g) for edge in edges)] for g in self.members])

    def remoteness(self, others: Iterable[int]) -> list[int]:
        """How differently each vertex lies from these, summed: a knight's near squares may be moves apart."""
        total = np.zeros(self.cycles.size, np.int64)
        for v in others:
            total += np.abs(self._bearings - self._bearings[v]).sum(axis=1)
        return list(total.tolist())

    def factors(self, cut_size: int) -> Factors:
        return factors_for(cut_size - len(self.cycles.apexes), self.large, bool(self.cycles.optional))

    def below(self, limit: int) -> int:
        return int(self.random() * limit)


def signed_groups(members: tuple[Permutation, ...]) -> list[Group]:
    """Each subgroup with two generators, with each choice of the members that swap halves; largest first."""
    place = {image: index for index, image in enumerate(members)}
    times = [[place[tuple(map(a.__getitem__, b))] for b in members] for a in members]
    inverse = [row.index(0) for row in times]
    found = set()
    for generators in combinations_with_replacement(product(range(len(members)), (False, True)), 2):
        group = [(0, False)]
        for a, swaps in group:
            group += {(times[a][b], swaps != also) for b, also in generators}.difference(group)
        if (0, True) not in group:
            # Conjugate groups lead to mirror images of the same cuts.
            conjugates = (
                tuple(sorted(Symmetry(times[times[c][a]][inverse[c]], swaps) for a, swaps in group[1:]))
                for c in range(len(members))
            )
            found.add(min(conjugates))
    return sorted(found, key=lambda group: (-len(group), -sum(s.swaps for s in group), group))


def search_cut(terrain: Terrain, group: Group, trials: int) -> Cut | None:
    """One search for a cut that this group keeps; None if it finds none that the engine could use."""
    fixed = np.zeros(terrain.cycles.size, np.bool_)
    fixed[list(terrain.cycles.apexes)] = True
    members = [0, *(g for g, _ in group)]
    images, swaps = terrain.images[members], np.array([False, *(swaps for _, swaps in group)], np.int64)
    sides = _first_sides(terrain, images, swaps)
    sides[fixed] = CUT
    if np.count_nonzero(sides == CUT) > _HOPELESS_CUT:
        return None
    share = _LEAST_SHARE + _SHARE_STEP * terrain.below(_SHARES)
    heat = _LEAST_HEAT + _HEAT_STEP * terrain.below(_HEATS) * len(swaps)
    search = CutSearch(terrain.adjacency, images, swaps, cut_weights(), share, fixed)
    weight = improve_cut(search, sides, trials, heat, terrain.state)
    usable = (sides == 0).any() and (sides == 1).any() and np.count_nonzero(sides == CUT) <= SLOTS
    return Cut(tuple(sides.tolist()), group, weight) if usable else None


def with_every_symmetry(terrain: Terrain, cut: Cut) -> Cut:
    """A search under a small group often finds a cut that a larger one keeps."""
    sides = np.array(cut.sides)
    wanted, images = (sides, np.where(sides == CUT, CUT, 1 - sides)), sides[terrain.images]
    members = product(range(1, len(images)), (False,) if terrain.cycles.optional else (False, True))
    return cut._replace(
        group=tuple(Symmetry(g, swaps) for g, swaps in members if (images[g] == wanted[swaps]).all())
    )


def _first_sides(terrain: Terrain, images: Array, swaps: Array) -> Array:
    """Split the graph halfway between two distant vertices, made symmetric by summing over the group."""
    near = terrain.landmarks[terrain.below(len(terrain.landmarks))]
    if terrain.below(2):
        near = int(terrain.distances(near).argmax())
    far = int(terrain.distances(near).argmax())
    height = terrain.distances(near) - terrain.distances(far)
    height = (height[images] * (1 - 2 * swaps[:, None])).sum(axis=0)
    middle = 0 if swaps.any() else np.sort(height)[len(height) // 2]
    sides = np.where(height == middle, CUT, height > middle).astype(np.int64)
    sides[terrain.edges[sides[terrain.edges].sum(axis=1) == 1]] = CUT
    return sides


def corner_cut(cycles: Cycles) -> Cut:
    """The neighbours of one vertex: a cut that every graph has, even a complete one."""
    corner = min(
        (v for v in range(cycles.size) if v not in cycles.apexes), key=lambda v: len(cycles.incident[v])
    )
    cut = {*cycles.apexes, *(cycles.other_end(e, corner) for e in cycles.incident[corner])}
    return Cut(tuple(CUT if v in cut else int(v == corner) for v in range(cycles.size)), (), 0.0)
