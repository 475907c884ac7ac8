"""The search for a layout: many cuts, the best of them as drafts, and a tournament that improves the drafts.

The effort is counted in the model's seconds, not by a clock. It is a small share of what the best draft so
far would take to count, so it shrinks as the drafts improve.
"""

from dataclasses import replace
from itertools import count
from math import inf, sqrt

from tour_engine.errors import TooLarge
from tour_engine.frontier.cycles import Cycles
from tour_engine.frontier.kernels.words import SLOTS
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import Cut, Terrain, corner_cut, search_cut, signed_groups
from tour_engine.frontier.planner.drafts import Draft
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.rules import compile_layout

_CUT_TRIALS = 1200
_LONG_SECONDS = 60.0
_DAYS_SECONDS = 5e4
"""A count this long, before it is cut to fit memory, needs the user's consent.

So its search is short, unless more effort is asked for.
"""
_HOPELESS_SECONDS = 1e10
"""Past this a better plan is of no use to anyone, and the refusal should come quickly."""


def _promise(cut: Cut) -> float:
    return cut.weight / (1 + len(cut.group))


class _Search:
    def __init__(self, cycles: Cycles, seed: int, effort: float) -> None:
        self.terrain = Terrain(cycles, seed)
        self.effort = effort
        self.spent = 0.0
        self.drafts: list[Draft] = []
        self.tried: set[tuple[object, ...]] = set()

    @property
    def budget(self) -> float:
        seconds, score = (
            min(draft.seconds for draft in self.drafts),
            min(draft.score for draft in self.drafts),
        )
        if score > _HOPELESS_SECONDS:
            return 0.3
        return self.effort * min(
            0.08 * seconds, 0.3 * sqrt(seconds), 30.0 if seconds < _DAYS_SECONDS else 3.0
        )

    def anneal(self, draft: Draft, rounds: int, heat: float) -> Draft:
        self.spent += 3e-4 + (2e-6 + 2.5e-7 * rounds) * sum(map(len, draft.orders))
        return draft.annealed(rounds, heat)

    def add(self, cut: Cut) -> None:
        if cut[:2] not in self.tried:
            self.tried.add(cut[:2])
            self.drafts.append(self.anneal(Draft.of(self.terrain, cut), 100, 0.1))

    def gather(self) -> None:
        """Draft the lightest cuts, allowing for what their symmetries will save."""
        groups = signed_groups(self.terrain.members)
        lightest = dict.fromkeys(groups, inf)
        for attempt in count():
            # All the groups now and then, and in between the third that has done best.
            chosen = sorted(groups, key=lightest.__getitem__)[
                : None if attempt % 4 == 0 else 2 + len(groups) // 3
            ]
            cuts = [cut for group in chosen if (cut := search_cut(self.terrain, group, _CUT_TRIALS))]
            self.spent += len(chosen) * (1e-4 + 4e-7 * _CUT_TRIALS + 1e-6 * self.terrain.cycles.size)
            cuts.sort(key=_promise)
            for cut in cuts:
                lightest[cut.group] = min(lightest[cut.group], _promise(cut))
            for cut in cuts[: 1 + len(groups) // 5]:
                self.add(cut)
            if self.spent >= 0.3 * self.budget if self.drafts else attempt >= 3:
                break
        # With its pins close together, a long job may do better with fewer symmetries and no shared edges.
        for draft in sorted(self.drafts, key=lambda draft: draft.seconds)[:8]:
            for symmetry in draft.cut.group if draft.seconds > _LONG_SECONDS else ():
                image = self.terrain.members[symmetry.member]
                if all(image[u] == v for v, u in enumerate(image)):
                    self.add(draft.cut._replace(group=(symmetry,)))
        if not self.drafts or self.terrain.cycles.size <= SLOTS:
            self.add(corner_cut(self.terrain.cycles))

    def changed(self, draft: Draft) -> Draft:
        below = self.terrain.below
        if draft.score > _LONG_SECONDS and draft.score > 1.3 * draft.seconds and below(2):
            return self.anneal(draft.with_pins_together(), 600, 0.5)
        choice = below(8)
        if choice < 3 and draft.owners and 0 in draft.cut.sides:
            return self.anneal(draft.with_edge_moved(), 100, 0.03)
        if choice == 3 and draft.pinned and below(2):
            return self.anneal(draft.with_pins_first(), 800, 0.5)
        if choice == 3:
            return self.anneal(draft, 400, 0.3)
        if draft.pinned and choice < 6:
            draft = draft.with_fewer_pins()
        return self.anneal(
            draft if choice == 4 else draft.with_more_pins(),
            *((1000, 0.6) if draft.seconds > _LONG_SECONDS and below(2) else (200, 0.2)),
        )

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
