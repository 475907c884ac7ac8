"""The search for a layout: many cuts, the best of them as drafts, and a tournament that improves the drafts.

The effort is counted in the model's seconds, not by a clock. It is a small share of what the best draft so
far would take to count, so it shrinks as the drafts improve.
"""

from dataclasses import replace
from itertools import islice
from math import sqrt

from tour_engine.errors import TooLarge
from tour_engine.frontier.cycles import Cycles
from tour_engine.frontier.kernels.words import SLOTS
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import Cut, Terrain, corner_cut, search_cuts, signed_groups
from tour_engine.frontier.planner.drafts import Draft
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.rules import compile_layout

_CUT_TRIALS = 3000
_HOPELESS_SECONDS = 1e9
"""Past this a better plan is of no use to anyone, and the refusal should come quickly."""


class _Search:
    def __init__(self, cycles: Cycles, seed: int, effort: float) -> None:
        self.terrain = Terrain(cycles, seed)
        self.effort = effort
        self.spent = 0.0
        self.drafts: list[Draft] = []
        self.tried: set[tuple[object, ...]] = set()

    @property
    def budget(self) -> float:
        seconds = min(draft.seconds for draft in self.drafts)
        if seconds > _HOPELESS_SECONDS:
            return 0.3
        return self.effort * min(0.08 * seconds, 0.2 * sqrt(seconds), 20.0 if seconds < 1e5 else 2.0)

    def anneal(self, draft: Draft, rounds: int, heat: float) -> Draft:
        self.spent += 2e-4 + (1e-6 + 1.5e-7 * rounds) * sum(map(len, draft.orders))
        return draft.annealed(rounds, heat)

    def add(self, cut: Cut) -> None:
        if cut[:2] not in self.tried:
            self.tried.add(cut[:2])
            self.drafts.append(self.anneal(Draft.of(self.terrain, cut), 100, 0.1))

    def gather(self) -> None:
        """Draft the lightest cuts, allowing for what their symmetries will save."""
        searches = search_cuts(self.terrain, _CUT_TRIALS)
        batch = len(signed_groups(self.terrain.members))
        for attempt in range(10**6):
            cuts = [cut for cut in islice(searches, batch) if cut]
            self.spent += batch * (1e-4 + 1.5e-7 * _CUT_TRIALS)
            for cut in sorted(cuts, key=lambda cut: cut.weight / (1 + len(cut.group)))[: 1 + batch // 4]:
                self.add(cut)
            if self.spent >= 0.3 * self.budget if self.drafts else attempt >= 3:
                break
        if not self.drafts or self.terrain.cycles.size <= SLOTS:
            self.add(corner_cut(self.terrain.cycles))

    def changed(self, draft: Draft) -> Draft:
        below = self.terrain.below
        choice = below(8)
        if choice < 3 and draft.owners and 0 in draft.cut.sides:
            return self.anneal(draft.with_edge_moved(), 100, 0.03)
        if choice == 3:
            return self.anneal(draft, 400, 0.3)
        if draft.pinned and choice < 6:
            draft = draft.with_fewer_pins()
        return self.anneal(draft if choice == 4 else draft.with_more_pins(), 200, 0.2)

    def tournament(self) -> None:
        """Each round shares its effort among the drafts, and half of them go on to the next."""
        self.drafts.sort(key=lambda draft: draft.seconds / sqrt(1 + len(draft.cut.group)))
        entrants = min(len(self.drafts), 1 + int(12 * sqrt(self.budget)))
        beaten = self.drafts[entrants:]
        del self.drafts[entrants:]
        for rounds_left in range(entrants.bit_length(), 0, -1):
            stop = self.spent + (self.budget - self.spent) / rounds_left
            while self.spent < min(stop, self.budget):
                self.drafts = [
                    min(draft, self.changed(draft), key=lambda d: d.score) for draft in self.drafts
                ]
            self.drafts.sort(key=lambda draft: draft.score)
            keep = (len(self.drafts) + 1) // 2
            self.drafts, beaten = self.drafts[:keep], self.drafts[keep:] + beaten
        self.drafts += beaten


def find_layouts(cycles: Cycles, seed: int, effort: float) -> list[Draft]:
    """The drafts that the search made, best first."""
    search = _Search(cycles, seed, effort)
    search.gather()
    search.tournament()
    return search.drafts


def finish(draft: Draft) -> Layout:
    """The draft's layout, with the rest of its cut in the best order for splitting shards."""
    layout = draft.layout()
    places = Forecast(draft.terrain, layout).best_splits(layout.pins)
    return replace(layout, cut=tuple(layout.cut[place] for place in places))


def find_layout(cycles: Cycles, seed: int, effort: float) -> Layout:
    refusal = None
    for draft in find_layouts(cycles, seed, effort)[:8]:
        try:
            compile_layout(draft.layout())
        except TooLarge as error:
            refusal = refusal or error
        else:
            return finish(draft)
    assert refusal is not None
    raise refusal
