"""What the model expects of a layout: each shard's seconds and largest level."""

from collections.abc import Collection, Sequence
from math import fsum

import numpy as np

from tour_engine.frontier.kernels.words import Array
from tour_engine.frontier.layout import Layout, Order, Pins
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.anneal import Half, improve_order
from tour_engine.frontier.planner.cuts import Terrain

_LARGE_WORKER_BYTES = 2e10
"""By the model, whose largest levels are about twice too large."""
_AMPLE_IN_STATES, _AMPLE_IN_BUNDLES = 2, 8
"""How many times less than the model's peak will do."""
_FOLLOWED_PINS, _FOLLOWED_SECONDS = 10, 1e6
"""Past either, following every shard's splits would hold up a refusal, so the worst is assumed."""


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
        self.sizes, self.costs = np.concatenate(profiles, axis=1)
        self.ratios = np.concatenate(ratios, axis=2)
        """By place in the cut, pin and step."""
        self.terrain = terrain
        self._layout, self._finished = layout, np.concatenate(finished, axis=1).astype(np.int64)
        self._settled = np.concatenate(settled, axis=1)
        """By place in the cut and step, the share of the vertex's edges in that half that are decided."""
        unpinned_seconds = fsum(self.costs.tolist())
        self.is_large = unpinned_seconds > model.LARGE_SECONDS
        self._follows_splits = layout.pins <= _FOLLOWED_PINS and unpinned_seconds < _FOLLOWED_SECONDS
        self.has_bundles = self.is_large and len(layout.cut) >= model.BUNDLED_CUT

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
        return sweeping + model.SECONDS_PER_STEP * steps + self._further_passes * repeated

    def seconds_if_split(self, pins: Pins) -> float:
        """A shard too large for any usual worker gets split, and its children repeat some of the work.

        The slowest of those that are still too large stands for them all. Children get orders of their own,
        so at worst the time grows in proportion to the memory that is lacking.
        """
        total, weight = self.seconds(pins), 1.0
        most = total * max(1.0, self.least_bytes(pins) / _LARGE_WORKER_BYTES)
        if not self._follows_splits:
            return most
        large = [pins] if self._is_too_large(pins) else []
        while large and total < most:
            pins = max(large, key=self.seconds)
            weight *= fsum(map(self.seconds, large)) / self.seconds(pins)
            children = self._layout.children(pins)
            total += weight * max(0.0, fsum(map(self.seconds, children)) - self.seconds(pins))
            large = list(filter(self._is_too_large, children))
        return min(total, most)

    def _is_too_large(self, pins: Pins) -> bool:
        return len(pins) < len(self._layout.cut) and self.least_bytes(pins) > _LARGE_WORKER_BYTES

    def levels(self, pins: Pins) -> Array:
        """The states after each step of one half and then of the other."""
        return self._scaled(self.sizes, pins) * model.SCALE

    def peak_bytes(self, pins: Pins) -> float:
        return float(self.levels(pins).max()) * model.BYTES_PER_STATE

    def least_bytes(self, pins: Pins) -> float:
        """The peak of a count, which can sweep its bundles in parts and windows."""
        shrinkage = model.SHRINKAGE[min(pins.count(1), len(model.SHRINKAGE) - 1)] if self.has_bundles else 1
        return self.peak_bytes(pins) / shrinkage

    def ample_bytes(self, pins: Pins) -> float:
        """In this much a count is not split, and its parts and windows repeat little."""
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
            return fsum(fsum((self.costs * self._settled[image]).tolist()) for image in images)

        return sorted(pinned, key=work_after, reverse=True)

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
