"""The plan of a count, which chooses the way to sweep each shard."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from tour_engine.frontier import warming
from tour_engine.frontier.counting import count_cycles
from tour_engine.frontier.cut_plan import CutPlan, programs_of
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.plain import Outgrown, PlainShard
from tour_engine.frontier.planner import orders
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.planner.tailoring import tailored
from tour_engine.frontier.rules import compile_layout
from tour_engine.frontier.tuning import IN_BUNDLES
from tour_engine.frontier.workshop import tally
from tour_engine.plans import CountPlan, Limits, Shard, ShardTooLarge, Tally

_PLAIN_STATES, _PLAIN_EFFORT, _PLAIN_SECONDS = 800_000, 8_000_000, 15.0
"""A count of so few states does without kernels that are not compiled yet, for a few seconds' effort.

In a process that has run for longer, compiling them is the better use of time.
"""
_LONG_SHARD_SECONDS = 5.0
_SHUFFLE_BYTES = 32 << 20
"""All that a process keeps for the shuffles of bundles."""


@dataclass(frozen=True)
class FrontierPlan(CutPlan[int], CountPlan):
    """With `tailoring`, a shard may depart from its layout's orders, which changes no value."""

    shares_work: ClassVar[bool] = True

    tailoring: bool = True

    def describe(self) -> dict[str, Any]:
        return super().describe() | ({} if self.tailoring else {"tailoring": False})

    @property
    def shared_bytes(self) -> int:
        return super().shared_bytes + _SHUFFLE_BYTES * any(
            each.has_bundles for each in self.forecasts if each
        )

    def ample_bytes(self, shard: Shard) -> float:
        forecast = self.forecasts[shard[0]]
        return forecast.ample_bytes(shard[1:]) if forecast else 0.0

    @cached_property
    def _states(self) -> float:
        return sum(float(forecast.levels(()).sum()) for forecast in self.forecasts if forecast)

    def _is_plain(self) -> bool:
        return (
            self._states < _PLAIN_STATES and time.process_time() < _PLAIN_SECONDS and not warming.can_count()
        )

    def warm_up(self) -> None:
        if any(self.programs) and not self._is_plain():
            warming.before_counting()

    def run(self, shard: Shard, limits: Limits) -> Tally:
        (term, *_), pins = shard, shard[1:]
        program, forecast, multiplier = self.programs[term], self.forecasts[term], self.multiplier(term)
        if program is None or forecast is None:
            return Tally((multiplier,), 0, 0)
        if self._is_plain():
            with suppress(Outgrown):
                plain = PlainShard(program, pins, limits, _PLAIN_EFFORT)
                return Tally((plain.count() * multiplier,), plain.work, plain.peak_bytes)
        if self.tailoring and (layout := tailored(program.layout, pins, forecast, limits)) != program.layout:
            program, forecast = compile_layout(layout), Forecast(forecast.terrain, layout)
        if forecast.seconds(pins) > _LONG_SHARD_SECONDS and forecast.is_hopeless(pins, limits.memory):
            raise ShardTooLarge  # Finding out by trying would waste much of its time.
        with self.workspace(limits, IN_BUNDLES if forecast.has_bundles else None) as space:
            if space.tuning.bundling:
                from tour_engine.frontier.bundles.counting import count_in_bundles

                cycles = count_in_bundles(space, program, pins, forecast.is_heavy(pins, limits.memory))
            else:
                cycles = count_cycles(space, program, pins)
            return tally((cycles * multiplier,), space)

    def reordered(self, seed: int) -> "FrontierPlan":
        """The same fingerprint by other sweep orders of similar cost, whose shards must agree with these."""
        return replace(self.with_layouts(lambda layout: orders.reordered(layout, seed)), tailoring=False)

    def refined(
        self, trials: int, limits: Limits, seed: int = 0, on_trial: Callable[[], object] = lambda: None
    ) -> "FrontierPlan":
        """The same fingerprint, with the best orders that this many trials on real shards of each term find.

        Raises `ShardTooLarge` if even a middling shard does not fit.
        """
        from tour_engine.frontier.planner.refining import refined

        warming.before_counting()
        with self.workspace(limits) as space:
            return self.with_layouts(lambda layout: refined(space, layout, trials, seed, on_trial))

    def with_layouts(self, change: Callable[[Layout], Layout]) -> Self:
        layouts = {term: change(program.layout) for term, program in enumerate(self.programs) if program}
        return replace(self, programs=programs_of(self.terms, lambda term, _: layouts[term]))
