"""Orders for one shard. A layout's orders suit all its shards together, and its pins may favour others."""

from dataclasses import replace
from math import sqrt

import numpy as np

from tour_engine.frontier.layout import Layout, Pins
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.anneal import improve_order
from tour_engine.frontier.planner.drafts import steps_of
from tour_engine.frontier.planner.forecast import Forecast, half_model, labels_of, nodes_of

_FACTORS = model.Factors(loose_end=1.5, least=1.0)
"""One shard's cost lies in its widest blocks, so a loose end weighs more here than in choosing a plan."""
_LEAST_FACTOR = 0.05
_WORTHWHILE = 1.25
"""A smaller gain is within the model's error, and as often a loss."""
_ROUNDS_PER_ROOT_SECOND, _MOST_ROUNDS, _HEAT = 1500, 4000, 0.3
_LEAST_SECONDS = 0.04


def repays(layout: Layout, pins: Pins, forecast: Forecast) -> bool:
    """Whether a search for this shard's own orders is likely to be worth its time.

    The model misjudges an apex, and bundles, whose orders are better measured (`refining`). For
    those it pays only in the children of a split shard, whose further pins the layout did not foresee.
    """
    foreseen = layout.pins if forecast.has_bundles or layout.cycles.apexes else 0
    return len(pins) > foreseen and forecast.seconds(pins) >= _LEAST_SECONDS


def tailored(layout: Layout, pins: Pins, forecast: Forecast) -> Layout:
    """The same for every caller, and the layout itself unless a half gains clearly."""
    size, orders, random = layout.cycles.size, list(layout.orders), np.ones(1, np.int64)
    rounds = min(_MOST_ROUNDS, int(_ROUNDS_PER_ROOT_SECOND * sqrt(forecast.seconds(pins))))
    for half, order in enumerate(layout.orders):
        here, across = layout.degrees[half], layout.degrees[1 - half]
        sweep = half_model(forecast.terrain, _FACTORS, here, across, ())
        for v, pin in zip(layout.cut, pins, strict=False):
            factors = _FACTORS.by_pin(here[v], across[v])[2 - pin if half else pin]
            sweep.factors[sweep.rows[v] :][: len(factors)] = np.maximum(factors, _LEAST_FACTOR)
        if forecast.has_bundles:
            sweep.labels[list(layout.cut)] = labels_of(layout, pins)
        nodes, profile = nodes_of(order, size), np.empty((2, len(order)))
        before = improve_order(sweep, nodes, 0, 0.0, random, profile)
        if _WORTHWHILE * improve_order(sweep, nodes, rounds, _HEAT, random, profile) < before:
            orders[half] = steps_of(nodes, size)
    return replace(layout, orders=(orders[0], orders[1]))
