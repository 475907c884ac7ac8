"""What the model expects of a layout: each shard's seconds and largest level."""

from collections.abc import Collection, Sequence
from math import fsum

import numpy as np

from tour_engine.frontier.layout import Layout, Order, Pins
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.anneal import Half, improve_order
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.native.bits import Array

_AMPLE_IN_STATES, _AMPLE_IN_BUNDLES = 2, 4
"""How many times less than the model's peak will do."""
_SPLIT_FREELY = 5
"""The model's time for a shard in states covers its first pins, which make it this many times smaller."""
_HEAVY, _HOPELESS_IN_STATES, _HOPELESS_IN_BUNDLES = 8, 3.5, 2000
"""The model's peak for a shard over the memory: from which bundles are unlikely to fit whole, or at all."""
_EARLY = 0.9
"""A pin is early if this share of the work comes after its square is settled."""


def nodes_of(order: Order, size: int) -> Array:
    """The steps as the annealer numbers them: the vertices, and after them the edges."""
    return np.array([step if step >= 0 else size + ~step for step in order], np.int64)


def half_model(
    terrain: Terrain,
    factors: model.Factors,
    here: Sequence[int],
    across: Sequence[int],
    pinned: Collection[int],
) -> Half:
    """The model of a half in which vertex v has `here[v]` of its edges, and `across[v]` in the other."""
    runs = [
        (factors.pinned if v in pinned else factors.free)(edges, across[v]) for v, edges in enumerate(here)
    ]
    starts = np.cumsum([0, *map(len, runs)], dtype=np.int64)[:-1]
    prices, finishing = model.prices(terrain.most_edges), np.array(here, np.int64)
    no_labels = np.zeros_like(finishing)
    return Half(
        terrain.adjacency,
        np.concatenate(runs),
        starts,
        prices,
        model.GROWTHS,
        finishing,
        no_labels,
        model.DISCOUNTS,
    )


def labels_of(layout: Layout, pins: Pins) -> Array:
    """By place in the cut, the halves of a label that the vertex is expected to give once it is finished."""
    return np.array([2 * (pin == 1) for pin in pins] + [1] * (len(layout.cut) - len(pins)), np.int64)


class Forecast:
    """Starting from the unpinned levels, each pin scales each level by a ratio of two factors."""

    def __init__(self, terrain: Terrain, layout: Layout) -> None:
        size, factors = layout.cycles.size, terrain.factors(len(layout.cut))
        profiles, ratios, finished, settled = [], [], [], []
        for half, order in enumerate(layout.orders):
            here, across = layout.degrees[half], layout.degrees[1 - half]
            nodes = nodes_of(order, size)
            profiles.append(np.empty((2, len(order))))
            improve_order(
                half_model(terrain, factors, here, across, ()), nodes, 0, 0.0, terrain.state, profiles[-1]
            )
            decided = _decided_edges(layout, half)
            before = np.pad(decided, ((0, 0), (1, 0)))[:, :-1]
            finished.append((before == decided[:, -1:]) & (before > 0))
            settled.append(before / np.maximum(1, decided[:, -1:]))
            ratios.append(
                [
                    (factors.by_pin(here[v], across[v]) / factors.free(here[v], across[v]))[
                        :: -1 if half else 1, decided[place]
                    ]
                    for place, v in enumerate(layout.cut)
                ]
            )
        self._further_passes = model.further_passes(map(len, layout.cycles.incident))
        self.sizes, self.costs = np.concatenate(profiles, axis=1) * terrain.growth
        self.ratios = np.concatenate(ratios, axis=2)
        """By place in the cut, pin and step."""
        self.terrain = terrain
        self._layout, self._finished = layout, np.concatenate(finished, axis=1).astype(np.int64)
        self._settled = np.concatenate(settled, axis=1)
        """By place in the cut and step, the share of the vertex's edges in that half that are decided."""
        self.has_bundles = not layout.cycles.optional and model.has_bundles(
            fsum(self.costs.tolist()), len(layout.cut)
        )

    def _scaled(self, levels: Array, pins: Pins) -> Array:
        for ratio, pin in zip(self.ratios, pins, strict=False):
            levels = levels * ratio[pin]
        return levels

    def seconds(self, pins: Pins) -> float:
        costs = self._scaled(self.costs, pins)
        if self.has_bundles:
            costs = costs * model.DISCOUNTS.take(labels_of(self._layout, pins) @ self._finished, mode="clip")
            costs *= model.CORRECTIONS[min(pins.count(1), len(model.CORRECTIONS) - 1)]
        sweeping, steps = fsum(costs.tolist()), len(costs)
        repeated = sweeping + model.SECONDS_PER_REPEATED_STEP * steps
        seconds = sweeping + model.SECONDS_PER_STEP * steps + self._further_passes * repeated
        return seconds if self._layout.mirror(pins) < 0 else seconds / 2

    def seconds_if_split(self, pins: Pins) -> float:
        """A shard too large for any usual worker gets split, and its time grows with the memory it lacks."""
        loose = min(pins.count(1), len(model.SHRINKAGE) - 1)
        room = model.WORKER_BYTES * (model.SHRINKAGE[loose] if self.has_bundles else _SPLIT_FREELY)
        return self.seconds(pins) * max(1.0, self.peak_bytes(pins) / room)

    def is_heavy(self, pins: Pins, memory: int) -> bool:
        return self.peak_bytes(pins) > _HEAVY * memory

    def is_hopeless(self, pins: Pins, memory: int) -> bool:
        """Whether the shard had better be split untried."""
        most = (_HOPELESS_IN_BUNDLES if self.has_bundles else _HOPELESS_IN_STATES) * memory
        return len(pins) < len(self._layout.cut) and self.peak_bytes(pins) > most

    def levels(self, pins: Pins) -> Array:
        """The states after each step of one half and then of the other."""
        return self._scaled(self.sizes, pins) * model.SCALE

    def peak_bytes(self, pins: Pins) -> float:
        return float(self.levels(pins).max()) * model.BYTES_PER_STATE

    def ample_bytes(self, pins: Pins) -> float:
        """In this much a count is not split, and its sectors and windows repeat little."""
        return self.peak_bytes(pins) / (_AMPLE_IN_BUNDLES if self.has_bundles else _AMPLE_IN_STATES)

    def stored_bytes(self, pins: Pins) -> float:
        """The memory for keeping every level."""
        return self.peak_bytes(pins) + fsum(self.levels(pins).tolist()) * 8

    def heaviest(self, pinned: int) -> Pins:
        """A shard that is, pin by pin, the slowest."""
        pins: Pins = ()
        for _ in range(pinned):
            pins = max(((*pins, pin) for pin in range(3)), key=self.seconds)
        return pins

    def telling_pins(self) -> list[int]:
        """The pinned places, first those whose unpinned images are settled soonest.

        Only the least pattern of each orbit is counted. A sweep can drop the others from the step at which
        the leading pins' images show them to be greater, which is worth most if that is before the peak.
        """
        pinned = range(self._layout.pins)

        def work_after(place: int) -> float:
            images = {places[place] for places, _ in self._layout.cut_images}.difference(pinned)
            return fsum(map(self._work_after, images))

        return sorted(pinned, key=work_after, reverse=True)

    def early_pins(self) -> list[int]:
        """The pinned places, first those that are settled soonest, which repeat the least work."""
        return sorted(range(self._layout.pins), key=lambda place: -self._work_after(place))

    def late_pins(self) -> list[int]:
        """The pinned places that are settled so late that the shards repeat some of the largest levels."""
        least = _EARLY * fsum(self.costs.tolist())
        return [place for place in range(self._layout.pins) if self._work_after(place) < least]

    def _work_after(self, place: int) -> float:
        return fsum((self.costs * self._settled[place]).tolist())

    def best_splits(self, pinned: int) -> list[int]:
        """The cut's places, those after the pins in the order that shrinks the largest level fastest."""
        places = list(range(pinned))
        sizes = self._scaled(self.sizes, self.heaviest(pinned))
        worst = self.ratios.max(axis=1)
        while rest := [place for place in range(len(worst)) if place not in places]:
            # Squares, so that the other large levels count where no pin reaches the very largest.
            places.append(min(rest, key=lambda place: fsum(np.square(sizes * worst[place]).tolist())))
            sizes = sizes * worst[places[-1]]
        return places


def _decided_edges(layout: Layout, half: int) -> Array:
    """By place in the cut and step, the vertex's edges decided so far."""
    place = {v: index for index, v in enumerate(layout.cut)}
    decided = np.zeros((len(place), len(layout.orders[half])), np.int64)
    for step, edges in enumerate(layout.decisions[half]):
        for edge in edges:
            for v in layout.cycles.edges[edge]:
                if v in place:
                    decided[place[v], step] += 1
    return decided.cumsum(axis=1)
