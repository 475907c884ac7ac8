"""Getting a count's kernels compiled: which there are, in what order, and a trifle to use each on."""

from functools import cache

import numpy as np

from tour_engine import compilers, jit
from tour_engine.compilers import Errand
from tour_engine.frontier.bundling import rehearse, sweep_in_bundles
from tour_engine.frontier.checkpoints import legs_of
from tour_engine.frontier.cycles import Cycles
from tour_engine.frontier.halves import Halves, count_cycles
from tour_engine.frontier.kernels import bundles, packing
from tour_engine.frontier.kernels.join import completions
from tour_engine.frontier.kernels.states import sweep
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.anneal import improve_cut, improve_order
from tour_engine.frontier.planner.cuts import Terrain, search_cut
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.rules import Program, compile_layout
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.workspace import Workspace
from tour_engine.plans import Limits

_RING = Layout(Cycles(4, ((0, 1), (0, 3), (1, 2), (2, 3))), cut=(1, 3), orders=((0,), (2,)), pins=0)
_TRIFLE = Limits(1 << 20)
_SURELY_COUNTED = range(48, 101)
"""A graph of this many vertices is seldom small enough to do without kernels, or large enough to refuse."""


@cache
def _program() -> Program:
    return compile_layout(_RING)


def _halves() -> Halves:
    space = Workspace(_TRIFLE)
    schedule = make_schedule(space, _program(), ())
    assert schedule
    return Halves(space, schedule)


def use_cut_search() -> None:
    search_cut(Terrain(_RING.cycles, 0), (), 1)


def use_order_search() -> None:
    Forecast(Terrain(_RING.cycles, 0), _RING)


def use_sweep() -> None:
    halves = _halves()
    halves.last_level(halves.stages[0], 0)


def use_join() -> None:
    """Each half of the ring ends as it starts, with one state of rank 0, so the join needs no sweep."""
    halves = _halves()
    level = halves.start(upward=True)
    halves.join(halves.towards(1, (level, level)), halves.weights[1])


def use_bundles() -> None:
    space = Workspace(_TRIFLE)
    schedule = make_schedule(space, _program(), (), keep_patterns=True)
    assert schedule
    halves, (leg,) = (
        Halves(space, schedule),
        legs_of(schedule.halves[0], schedule.levels[0], _program().halves[0]),
    )
    # The ring's only stage, from a level with its one pattern before it.
    legs = [leg._replace(patterns=0 * leg.patterns), leg]
    rehearse(space, halves.start(upward=True), halves.count_bits, legs, [space.take(1)] * 2)
    sweep_in_bundles(space, halves.start(upward=True), halves.count_bits, legs)[0].states(range(1))
    packing.mark_sources(leg.links, *np.ones((2, 1), np.bool_))
    packing.repack(space.words[:0], 0, 0)


_PLANNER = (Errand(improve_cut, use_cut_search), Errand(improve_order, use_order_search))
_SWEEP, _JOIN = Errand(sweep, use_sweep), Errand(completions, use_join)
_BUNDLES = Errand(bundles.sweep, use_bundles)


def before_planning(vertices: int) -> None:
    """The sweep takes longest to compile, so where it will be needed it starts first."""
    if vertices in _SURELY_COUNTED:
        compilers.delegate([_SWEEP, _JOIN])
    compilers.prepare(_PLANNER)


def can_count() -> bool:
    """Whether a count would find its kernels compiled."""
    return jit.is_ready(sweep) and jit.is_ready(completions)


def before_counting(bundled: bool = False) -> None:
    compilers.prepare([_SWEEP, *[_BUNDLES] * bundled, _JOIN])
    if bundled:
        use_bundles()
    count_cycles(Workspace(_TRIFLE), _program(), ())
