"""Getting a count's kernels compiled: which there are, in what order, and a trifle to use each on."""

from tour_engine.cycles.multigraph import Cycles
from tour_engine.frontier.counting import count_cycles
from tour_engine.frontier.join import completions
from tour_engine.frontier.joining import join, meeting_of
from tour_engine.frontier.layout import Layout, Symmetry
from tour_engine.frontier.planner.anneal import improve_cut, improve_order
from tour_engine.frontier.planner.cuts import Terrain, search_cut
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.rules import compile_layout
from tour_engine.frontier.schedule import Schedule, make_schedule
from tour_engine.frontier.states import make_blocks
from tour_engine.frontier.sweeper import Sweeper
from tour_engine.frontier.tuning import Bundling, Tuning
from tour_engine.frontier.workshop import reserve
from tour_engine.frontier.workspace import Workspace
from tour_engine.native import compilers, jit
from tour_engine.native.compilers import Errand
from tour_engine.plans import Limits

_RING = Layout(
    Cycles(4, ((0, 1), (0, 3), (1, 2), (2, 3)), group=((0, 1, 2, 3), (2, 1, 0, 3))),
    cut=(1, 3),
    orders=((0,), (2,)),
    pins=0,
    symmetries=(Symmetry(1, swaps=True),),
)
_SURELY_COUNTED = range(48, 101)
"""A graph of this many vertices is seldom small enough to do without kernels, or large enough to refuse."""


def _space(bundling: Bundling | None = None) -> Workspace:
    return Workspace(reserve(1 << 14), Limits(), Tuning(bundling=bundling))


def _ring() -> tuple[Sweeper, Schedule]:
    schedule = make_schedule(space := _space(), compile_layout(_RING), (), mirrors=True)
    assert schedule
    return Sweeper(space, schedule.pairs), schedule


def use_cut_search() -> None:
    search_cut(Terrain(_RING.cycles, 0), (), 1)


def use_order_search() -> None:
    Forecast(Terrain(_RING.cycles, 0), _RING)


def use_sweep() -> None:
    sweeper, schedule = _ring()
    sweeper.last_level(sweeper.start(), schedule.halves[0])


def use_join() -> None:
    """The ring's half ends as it starts, with one state of rank 0, so the join needs no sweep."""
    sweeper, schedule = _ring()
    last = [sweeper.start()]
    join(sweeper, meeting_of(sweeper, schedule, last), schedule)


_PLANNER = (Errand(improve_cut, use_cut_search), Errand(improve_order, use_order_search))
_COUNTER = (Errand(make_blocks, use_sweep), Errand(completions, use_join))


def before_planning(vertices: int) -> None:
    """The sweep takes longest to compile, so where it will be needed it starts first."""
    if vertices in _SURELY_COUNTED:
        compilers.delegate(_COUNTER)
    compilers.prepare(_PLANNER)


def can_count() -> bool:
    """Whether a count would find its kernels compiled."""
    return all(jit.is_ready(errand.kernel) for errand in _COUNTER)


def before_counting() -> None:
    """The kernels of bundles are compiled by the first shard that needs them, in a count of hours."""
    compilers.prepare(_COUNTER)
    count_cycles(_space(), compile_layout(_RING), ())
