"""A layout in the making, its score, and the changes that the search tries on it."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum, prod, sqrt
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.layout import Layout, Order, Symmetry
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.anneal import CUT, improve_order
from tour_engine.frontier.planner.cuts import Cut, Terrain
from tour_engine.frontier.planner.forecast import half_model, nodes_of
from tour_engine.frontier.planner.narrow import narrow_order
from tour_engine.native.bits import Array

BOTH = 2
"""An edge inside the cut belongs to half 0, to half 1, or to both."""
MOST_PINS = 11

_SECONDS_PER_ANNEALING, _SECONDS_PER_STEP, _SECONDS_PER_TRIAL = 3e-4, 2e-6, 2.5e-7
"""What the planner itself spends on a draft."""
_IDLE_SHARE, _FEWEST_SHARDS = 0.5, 2.5
"""Where workers cannot share a shard, they wait for this much of the slowest, and want this many such."""
_TARGET_BYTES_PER_ROOT_SECOND, _MOST_TARGET_BYTES = 3e8, 1.5e10
"""For the heaviest shard of a table or sample. A long job gets more: few of its shards will be split."""
_PRUNED, _MIRRORED = 0.55, 0.1
"""A shard that a symmetry maps to itself is not skipped. It takes the mean of 1 and such a share for each."""
_PIN_CHOICES = 3
"""A new pin is the nearest to the old ones of up to this many drawn."""
_KEEP_IMAGE_ONE_IN = 4


class Cooling(NamedTuple):
    """An annealing: its passes along an order, and how much worse a change may at first make a stretch."""

    rounds: int
    heat: float


@dataclass(frozen=True)
class Draft:
    """`orders` hold nodes: a vertex, or the number of vertices plus an edge.

    `seconds` is the model's processor time for all the shards; `score` adds penalties for heavy shards
    that are too big for memory or keep the other workers waiting.
    """

    terrain: Terrain
    cut: Cut
    owners: dict[int, int]
    orders: tuple[Array, ...]
    pinned: tuple[int, ...] = ()
    seconds: float = 0.0
    score: float = 0.0

    @classmethod
    def of(cls, terrain: Terrain, cut: Cut) -> "Draft":
        """The vertices far from the cut go first, and the edges inside it last.

        Such an edge adds the fewest states in the half where its squares have the most edges already.
        """
        cycles, sides = terrain.cycles, cut.sides
        owners: dict[int, int] = {}
        lopsided = sides.count(1) == 1 and not any(swaps for _, swaps in cut.group)
        for edge, (u, v) in enumerate(cycles.edges):
            if sides[u] == sides[v] == CUT and edge not in owners:
                squares = [end for end in (u, v) if end not in cycles.apexes]
                near = [sides[cycles.other_end(e, end)] for end in squares for e in cycles.incident[end]]
                half = near.count(1) + terrain.below(2) > near.count(0) and not lopsided
                owners |= _orbit_owners(terrain, cut, edge, half)
        depth = terrain.without_apexes.distances(*cut.vertices)
        vertices = sorted(range(cycles.size), key=lambda v: -depth[v])
        orders = tuple(np.array([v for v in vertices if sides[v] == half], np.int64) for half in (0, 1))
        draft = cls(terrain, cut, owners, orders)._with_owners(owners)
        return min(draft.scored(), draft.narrowed(), key=lambda d: d.score) if terrain.large else draft

    @classmethod
    def from_layout(cls, terrain: Terrain, layout: Layout) -> "Draft":
        sides, owners = [CUT] * layout.cycles.size, {}
        for half, order in enumerate(layout.orders):
            for step in order:
                if step >= 0:
                    sides[step] = half
                else:
                    owners[~step] = BOTH if ~step in layout.shared else half
        orders = tuple(nodes_of(order, len(sides)) for order in layout.orders)
        cut = Cut(tuple(sides), layout.symmetries, 0.0)
        return cls(terrain, cut, owners, orders, layout.cut[: layout.pins])

    def narrowed(self) -> "Draft":
        """This draft with the greedy narrow orders, where there are such; scored."""
        orders = []
        for half, order in enumerate(self.orders):
            narrow = narrow_order(self.terrain.cycles, self.cut.sides, half)
            orders.append(order if narrow is None else np.array(narrow, np.int64))
        return replace(self, orders=tuple(orders))._with_owners(self.owners).scored()

    def _with_owners(self, owners: dict[int, int]) -> "Draft":
        size, orders = self.terrain.cycles.size, []
        for half, order in enumerate(self.orders):
            wanted = {size + edge for edge, owner in owners.items() if owner in (half, BOTH)}
            kept = [node for node in order.tolist() if node < size or node in wanted]
            orders.append(np.array(kept + sorted(wanted.difference(kept)), np.int64))
        return replace(self, owners=owners, orders=tuple(orders))

    @cached_property
    def _factors(self) -> model.Factors:
        return self.terrain.factors(self.cut.sides.count(CUT))

    def layout(self) -> Layout:
        cycles = self.terrain.cycles
        first, second = (steps_of(order, cycles.size) for order in self.orders)
        cut = (*self.pinned, *(v for v in self.cut.vertices if v not in self.pinned))
        return Layout(cycles, cut, (first, second), len(self.pinned), self.cut.group)

    def scored(self) -> "Draft":
        return self.annealed(Cooling(0, 0.0))

    def annealing_seconds(self, cooling: Cooling) -> float:
        steps = sum(map(len, self.orders))
        return _SECONDS_PER_ANNEALING + (_SECONDS_PER_STEP + _SECONDS_PER_TRIAL * cooling.rounds) * steps

    def annealed(self, cooling: Cooling) -> "Draft":
        """This draft with better orders, scored."""
        terrain, degrees, orders = self.terrain, self._degrees(), [order.copy() for order in self.orders]
        mirror = next((g for g, swaps in self._keeping_the_pins() if swaps), None)
        seconds = slowest = peak = 0.0
        for half, order in enumerate(orders[: 2 if mirror is None else 1]):
            here, across, profile = degrees[half], degrees[1 - half], np.empty((2, len(order)))
            sweep = half_model(terrain, self._factors, here, across, self.pinned)
            seconds += improve_order(sweep, order, cooling.rounds, cooling.heat, terrain.state, profile)
            for v in self.pinned:
                sweep.factors[sweep.rows[v] :][: here[v] + 1] = self._factors.heaviest(here[v], across[v])
            slowest += improve_order(sweep, order, 0, 0.0, terrain.state, profile)
            peak = max(peak, float(profile[0].max(initial=0.0)) * model.SCALE * model.BYTES_PER_STATE)
        seconds, slowest, peak = (each * terrain.growth for each in (seconds, slowest, peak))
        if mirror is not None:
            orders[1], seconds, slowest = terrain.node_images[mirror][orders[0]], 2 * seconds, 2 * slowest
        shards = prod(min(2, degrees[0][v]) + min(2, degrees[1][v]) - 1 for v in self.pinned)
        seconds += shards * model.SECONDS_PER_STEP * sum(map(len, orders))
        score = seconds = seconds / self._symmetry_gain(degrees)
        target = model.WORKER_BYTES * (
            model.SHRINKAGE[-1] if model.has_bundles(seconds, len(self.cut.vertices)) else 1
        )
        if terrain.stored:
            score = max(seconds + _IDLE_SHARE * slowest, _FEWEST_SHARDS * slowest)
            target = min(_MOST_TARGET_BYTES, _TARGET_BYTES_PER_ROOT_SECOND * sqrt(1.0 + seconds))
        excess = max(1.0, peak / target)  # Splitting a shard to fit costs more than in proportion.
        score = score * excess * sqrt(excess) + peak * model.SECONDS_PER_FRESH_BYTE
        return replace(self, orders=tuple(orders), seconds=seconds, score=score)

    def _keeping_the_pins(self) -> list[Symmetry]:
        pinned, members = set(self.pinned), self.terrain.members
        return [each for each in self.cut.group if {members[each.member][v] for v in pinned} == pinned]

    def _degrees(self) -> tuple[list[int], list[int]]:
        cycles, sides = self.terrain.cycles, self.cut.sides
        degrees = tuple(
            [len(edges) * (side == half) for edges, side in zip(cycles.incident, sides, strict=True)]
            for half in (0, 1)
        )
        for v in self.cut.vertices:
            for edge in cycles.incident[v]:
                owner = self.owners.get(edge, sides[cycles.other_end(edge, v)])
                degrees[0][v] += owner != 1
                degrees[1][v] += owner != 0
        return degrees[0], degrees[1]

    def _symmetry_gain(self, degrees: tuple[list[int], list[int]]) -> float:
        """Symmetries that keep the pinned set skip whole shards (Burnside's lemma); others prune a little."""
        fixed_shares = [1.0]
        for g, swaps in self._keeping_the_pins():
            share = _MIRRORED if swaps and not self.terrain.stored else _PRUNED
            for v in self.pinned:
                chances = self._factors.chances(degrees[0][v], degrees[1][v])
                agree = sqrt(fsum(chance * chance for chance in chances))
                share *= agree if self.terrain.members[g][v] != v else chances[1] if swaps else 1.0
            fixed_shares.append(share)
        pruning = sqrt(sqrt((len(self.cut.group) + 1) / len(fixed_shares)))
        return len(fixed_shares) / fsum(fixed_shares) * pruning

    def with_edge_moved(self) -> "Draft":
        edge = list(self.owners)[self.terrain.below(len(self.owners))]
        return self._with_owners(
            self.owners | _orbit_owners(self.terrain, self.cut, edge, self.owners[edge] == 0)
        )

    def with_more_pins(self) -> "Draft":
        """Pin a vertex and its images under all the symmetries, one, or none; often near a pin."""
        terrain, group = self.terrain, self.cut.group
        free = [v for v in self.cut.vertices if v not in self.pinned]
        if not free:
            return self
        choices = [free[terrain.below(len(free))] for _ in range(1 + terrain.below(_PIN_CHOICES))]
        v = min(choices, key=terrain.remoteness(self.pinned).__getitem__)
        pick = terrain.below(2 * len(group) + 1)
        images = {terrain.members[g][v] for g, _ in (group if pick > len(group) else group[pick : pick + 1])}
        pinned = (*self.pinned, *sorted(images.union([v]).difference(self.pinned)))
        return replace(self, pinned=pinned) if len(pinned) <= MOST_PINS else self

    def ends_of_the_cut(self) -> list[int]:
        """Two of its squares that lie far apart."""
        squares = [v for v in self.cut.vertices if v not in self.terrain.cycles.apexes] or self.cut.vertices
        one = max(squares, key=self.terrain.remoteness(squares).__getitem__)
        return [one, max(squares, key=self.terrain.remoteness([one]).__getitem__)]

    def with_pins_around(self, centre: int, wanted: int) -> "Draft":
        """New pins: the cut vertices nearest to this one, each with its image if a mirror keeps them near."""
        terrain, remoteness = self.terrain, self.terrain.remoteness([centre])
        mirrors = [terrain.members[g] for g, swaps in self.cut.group if swaps]
        mirror = min(mirrors, key=lambda image: remoteness[image[centre]], default=terrain.members[0])
        pinned = dict[int, None]()
        for v in sorted(self.cut.vertices, key=lambda v: (v in terrain.cycles.apexes, remoteness[v])):
            if len(pinned) < wanted:
                pinned |= dict.fromkeys((v, mirror[v]))
        return replace(self, pinned=tuple(pinned)).with_pins_first()

    def with_pins_first(self) -> "Draft":
        """Start the sweeps at the pins, which no series of small changes to the orders is likely to reach."""
        cycles = self.terrain.cycles
        from_pins = self.terrain.remoteness(pin for pin in self.pinned if pin not in cycles.apexes)

        def remoteness(node: int) -> int:
            ends = (
                [node]
                if node < cycles.size
                else set(cycles.edges[node - cycles.size]).difference(cycles.apexes)
            )
            return max((from_pins[v] for v in ends), default=0)

        return replace(
            self,
            orders=tuple(np.array(sorted(order.tolist(), key=remoteness), np.int64) for order in self.orders),
        )

    def with_fewer_pins(self) -> "Draft":
        """Unpin a vertex and most of its images."""
        terrain = self.terrain
        v = self.pinned[terrain.below(len(self.pinned))]
        gone = {v, *(terrain.members[g][v] for g, _ in self.cut.group if terrain.below(_KEEP_IMAGE_ONE_IN))}
        return replace(self, pinned=tuple(pin for pin in self.pinned if pin not in gone))


def steps_of(order: Array, size: int) -> Order:
    return tuple(node if node < size else ~(node - size) for node in order.tolist())


def _orbit_owners(terrain: Terrain, cut: Cut, edge: int, half: int) -> dict[int, int]:
    """The owners of an edge's images if `half` owns it."""
    owners = {edge: int(half)}
    for g, swaps in cut.group:
        if (
            owners.setdefault(terrain.cycles.edge_image(edge, terrain.members[g]), half ^ swaps)
            != half ^ swaps
        ):
            return dict.fromkeys(
                [edge, *(terrain.cycles.edge_image(edge, terrain.members[g]) for g, _ in cut.group)], BOTH
            )
    return owners
