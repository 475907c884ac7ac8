"""Other sweep orders for a layout that is already in use: they change its time, and no shard's value."""

from dataclasses import replace

import numpy as np

from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.frontier.planner.drafts import Draft
from tour_engine.frontier.words import SLOTS

_JOLTS = (8.0, 6.0, 4.0, 3.0, 2.5, 2.0, 1.5)
"""How many places a step may slip, tried from the boldest down."""
_TRIES_PER_JOLT = 8
_SIMILAR = 1.25
"""Orders are of similar cost up to this factor."""


def reordered(layout: Layout, seed: int) -> Layout:
    """The most disturbed orders found that cost about the same, or else the cheapest that differ at all."""
    terrain = Terrain(layout.cycles, seed)
    draft = Draft.from_layout(terrain, layout).scored()
    too_dear = []
    for jolt in _JOLTS:
        for _ in range(_TRIES_PER_JOLT):
            other = _jolted(draft, jolt).scored()
            candidate = replace(layout, orders=other.layout().orders)
            if candidate.orders != layout.orders:
                if other.score <= _SIMILAR * draft.score and candidate.width <= SLOTS:
                    return candidate
                too_dear.append((other.score, candidate))
    too_dear.sort(key=lambda entry: entry[0])
    return next((candidate for _, candidate in too_dear if candidate.width <= SLOTS), layout)


def _jolted(draft: Draft, jolt: float) -> Draft:
    orders = []
    for order in draft.orders:
        places = [at + jolt * draft.terrain.random() for at in range(len(order))]
        orders.append(order[np.argsort(places, kind="stable")])
    return replace(draft, orders=tuple(orders))
