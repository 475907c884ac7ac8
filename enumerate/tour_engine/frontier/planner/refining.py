"""Better orders for a long count, from the sizes of real levels. They change its time, and no shard's value.

A level depends on which steps have been taken, and not on their order. So each trial shuffles a half's order
in many places at once, and notes its levels in two light shards. The best order is then the cheapest path
through all the sets of steps met so far, which takes from every trial only what was good in it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice

from tour_engine.frontier.layout import Layout, Order, Pins
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.frontier.planner.drafts import Draft
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.rules import compile_layout
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.sweeper import Sweeper
from tour_engine.frontier.words import SLOTS
from tour_engine.frontier.workspace import Workspace
from tour_engine.plans import ShardTooLarge

_PROBES, _JUDGES = (0.2, 0.35), (0.45, 0.5, 0.55)
"""Where in the list of shards, lightest first, those of the trials lie, and those that judge the result."""
_LEAST_PINS = 4
_MOST_EMPTY = 20
"""How many shards are tried in each place for one that has a tour."""
_STRETCHES, _GAPS = (2, 2, 3, 3, 4, 5, 7), (0, 0, 1, 2)
"""How many steps turn round by one place together, and how many stay before the next such stretch."""
_SHUFFLES = 4
"""A trial is the best of this many shuffles by the model."""

Sizes = tuple[list[int], ...]
"""For each half, the states after each step."""


class Lattice:
    """The measured size of one half's level after each set of steps."""

    def __init__(self, layout: Layout) -> None:
        self._cycles = layout.cycles
        self._sizes = {frozenset[int](): 0}

    def note(self, order: Order, sizes: Sequence[int]) -> None:
        self._sizes |= {frozenset(order[:done]): size for done, size in enumerate(sizes, 1)}

    def cheapest(self) -> tuple[float, Order]:
        """The cost and the order of the best way from no step to all."""
        ways: dict[frozenset[int], tuple[float, Order]] = {frozenset(): (0.0, ())}
        for taken in sorted(self._sizes, key=len)[1:]:
            ways[taken] = min(
                (ways[before][0] + self._cost(before, step), (*ways[before][1], step))
                for step in taken
                if (before := taken - {step}) in ways
            )
        return ways[max(ways, key=len)]

    def _cost(self, before: frozenset[int], step: int) -> float:
        cycles = self._cycles
        edges = 1 if step < 0 else sum(cycles.other_end(e, step) not in before for e in cycles.incident[step])
        return model.step_price(edges) * (self._sizes[before] + self._sizes[before | {step}])


def level_sizes(space: Workspace, layout: Layout, pins: Pins) -> Sizes | None:
    """None if the shard is empty. A step that decides no move leaves the level as it was."""
    if not (schedule := make_schedule(space, compile_layout(layout), pins)):
        return None
    sweeper, found = Sweeper(space, schedule.pairs), []
    for stages, decisions in zip(schedule.halves, layout.decisions, strict=True):
        sizes = [level.size for level in accumulate(stages, sweeper.step, initial=sweeper.start())]
        found.append([sizes[done] for done in accumulate(int(bool(each)) for each in decisions)])
    return tuple(found)


def refined(
    space: Workspace, layout: Layout, trials: int, seed: int, on_trial: Callable[[], object]
) -> Layout:
    """A half keeps its order unless the new one is also the cheaper in heavier shards that had no trial."""
    terrain = Terrain(layout.cycles, seed)
    small = replace(layout, pins=min(max(layout.pins, _LEAST_PINS), len(layout.cut)))
    shards = sorted(small.shards(), key=Forecast(terrain, layout).seconds)
    probes, judges = (list(_with_tours(space, layout, shards, places)) for places in (_PROBES, _JUDGES))
    if not probes or not judges:
        return layout
    lattices, best = _measured(space, layout, probes), layout
    for _ in range(trials):
        shuffles = (
            replace(best, orders=(_shuffled(best.orders[0], terrain), _shuffled(best.orders[1], terrain)))
            for _ in range(_SHUFFLES)
        )
        trial = min(shuffles, key=lambda each: Draft.from_layout(terrain, each).scored().seconds)
        if trial.width <= SLOTS:
            with suppress(ShardTooLarge):
                _measured(space, trial, probes, lattices)
            first, second = (lattice.cheapest()[1] for lattice in lattices)
            if (found := replace(layout, orders=(first, second))).width <= SLOTS:
                best = found
        on_trial()
    with suppress(ShardTooLarge):
        old, new = (_measured(space, each, judges) for each in (layout, best))
        first, second = (min(a.cheapest(), b.cheapest())[1] for a, b in zip(old, new, strict=True))
        return replace(layout, orders=(first, second))
    return layout


def _with_tours(
    space: Workspace, layout: Layout, shards: Sequence[Pins], places: Sequence[float]
) -> Iterator[Pins]:
    """From each place on, the first shard that is not empty. Raises `ShardTooLarge` if it does not fit."""
    for place in places:
        later = shards[int(place * len(shards)) :][:_MOST_EMPTY]
        yield from islice((pins for pins in later if level_sizes(space, layout, pins)), 1)


def _measured(
    space: Workspace, layout: Layout, shards: Sequence[Pins], lattices: Sequence[Lattice] = ()
) -> Sequence[Lattice]:
    """The lattices, or new ones, with the summed levels of these shards in this layout's orders."""
    lattices = lattices or [Lattice(layout), Lattice(layout)]
    sizes = [found for pins in shards if (found := level_sizes(space, layout, pins))]
    for half, lattice in enumerate(lattices):
        lattice.note(layout.orders[half], [sum(each) for each in zip(*(s[half] for s in sizes), strict=True)])
    return lattices


def _shuffled(order: Order, terrain: Terrain) -> Order:
    """The first third or so stays, since its levels are small and suit only the shards of the trials."""
    steps, at = list(order), len(order) // 4 + terrain.below(len(order) // 6 + 1)
    while at < len(steps) - 1:
        stretch = steps[at : at + _STRETCHES[terrain.below(len(_STRETCHES))]]
        turn = 1 if terrain.below(2) else -1
        steps[at : at + len(stretch)] = stretch[turn:] + stretch[:turn]
        at += len(stretch) + _GAPS[terrain.below(len(_GAPS))]
    return tuple(steps)
