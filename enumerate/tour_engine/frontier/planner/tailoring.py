"""Orders for one shard. A layout's orders suit all its shards together, and its pins may favour others.

A pin repeats the work on every level that comes before its square is finished. So a shard with many pins
does best to finish them early, and one with few to keep its frontier narrow. Each pin that a shard can do
without saves about a quarter of the work, which is why shards are as large as memory allows.
"""

from dataclasses import replace
from math import sqrt

import numpy as np

from tour_engine.frontier.layout import Layout, Order, Pins
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.anneal import improve_order
from tour_engine.frontier.planner.drafts import steps_of
from tour_engine.frontier.planner.forecast import Forecast, half_model, labels_of, nodes_of
from tour_engine.frontier.words import SLOTS
from tour_engine.plans import Limits

_FACTORS = [model.Factors(loose_end=2.0, least=1.0, optional=optional) for optional in (False, True)]
"""One shard's cost lies in its widest blocks, so a loose end weighs more here than in choosing a plan."""
_LEAST_FACTOR = 0.05
_WORTHWHILE, _WORTHWHILE_IF_MISJUDGED = 1.02, 1.3
"""With an apex or bundles, a smaller gain is within the model's error, and as often a loss."""
_ROUNDS_PER_ROOT_SECOND, _MOST_ROUNDS, _HEATS = 1500, 4000, (0.3, 0.6, 1.0)
_LEAST_SECONDS, _SECONDS_A_HEAT = 0.04, 10.0


def tailored(layout: Layout, pins: Pins, forecast: Forecast, limits: Limits) -> Layout:
    """The same for every caller, and the layout itself unless a half gains clearly.

    The model misjudges bundles, whose orders are better measured (`refining`). For those it pays only in the
    children of a split shard, whose further pins the layout did not foresee.
    """
    seconds = forecast.seconds(pins)
    if seconds < _LEAST_SECONDS or (forecast.has_bundles and len(pins) <= layout.pins):
        return layout
    gain = _WORTHWHILE_IF_MISJUDGED if forecast.has_bundles or layout.cycles.apexes else _WORTHWHILE
    size, rounds = layout.cycles.size, min(_MOST_ROUNDS, int(_ROUNDS_PER_ROOT_SECOND * sqrt(seconds)))

    def best_order(half: int) -> Order:
        here, across, random = layout.degrees[half], layout.degrees[1 - half], np.ones(1, np.int64)
        own = _FACTORS[bool(layout.cycles.optional)]
        sweep = half_model(forecast.terrain, own, here, across, ())
        for v, pin in zip(layout.cut, pins, strict=False):
            factors = own.by_pin(here[v], across[v])[2 - pin if half else pin]
            sweep.factors[sweep.rows[v] :][: len(factors)] = np.maximum(factors, _LEAST_FACTOR)
        if forecast.has_bundles:
            sweep.labels[list(layout.cut)] = labels_of(layout, pins)
        order, profile = layout.orders[half], np.empty((2, len(layout.orders[half])))
        found = [(improve_order(sweep, nodes_of(order, size), 0, 0.0, random, profile) / gain, order)]
        for heat in _HEATS[: 1 + int(seconds / _SECONDS_A_HEAT)]:
            nodes = nodes_of(order, size)
            found.append((improve_order(sweep, nodes, rounds, heat, random, profile), steps_of(nodes, size)))
        return min(found)[1]

    first, second = limits.map(best_order, (0, 1))
    return own if (own := replace(layout, orders=(first, second))).width <= SLOTS else layout
