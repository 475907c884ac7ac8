"""The search for a layout: many cuts, the best of them as drafts, and a tournament that improves the drafts.

The effort is counted in the model's seconds, not by a clock. It is a small share of what the best draft so
far would take to count, so it shrinks as the drafts improve.

A draft's score only guesses at the price of splitting shards to fit memory. If the winner turns out to repeat
much work in that way, a second tournament works that price out for every draft, which is far slower.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import chain, count
from math import fsum, inf, sqrt

from tour_engine.errors import TooLarge
from tour_engine.frontier.cycles import Cycles
from tour_engine.frontier.kernels.words import SLOTS
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import Cut, Group, Terrain, corner_cut, search_cut, signed_groups
from tour_engine.frontier.planner.drafts import Cooling, Draft
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.planner.model import LARGE_SECONDS
from tour_engine.frontier.planner.narrow import narrow_order
from tour_engine.frontier.routes import route_of

# The budget is the least of a share of the count, a multiple of its square root, and a cap.
_SHARE, _ROOT_SHARE = 0.08, 0.3
_CAP, _CAP_FOR_DAYS, _CAP_FOR_YEARS = 30.0, 3.0, 0.3
_LONG_SECONDS = 60.0
"""From here on a count's memory matters, and bolder changes to a draft are worth their time."""
_DAYS_SECONDS = 5e4
"""A count this long, before it is cut to fit memory, needs the user's consent.

So its search is short, unless more effort is asked for.
"""
_YEARS_SECONDS = 5e5
"""Cut to fit memory, a count this long takes years, and its refusal should come quickly."""

_CUT_TRIALS = 1200
_SECONDS_PER_CUT = 1e-4 + 4e-7 * _CUT_TRIALS
_SECONDS_PER_CUT_VERTEX = 1e-6
_GATHERING_SHARE = 0.3
"""The part of the budget that goes on finding cuts."""
_ALL_GROUPS_EVERY = 4
_FRUITLESS_ATTEMPTS = 4
_LIKE_DRAFTS = 8
"""How many of the best drafts are tried with fewer symmetries, and at the end for whether they fit."""
_ENTRANTS_PER_ROOT_SECOND = 12
_HEAVY_PENALTY = 1.3
"""A score this many times the seconds says that the heaviest shard is too large."""
_PRICED_SHARDS, _SECONDS_PER_PRICING = 6, 0.08
_SECOND_ENTRANTS_PER_ROOT_SECOND, _PIN_TRIES = 4.5, 6

# The annealing of the orders after each kind of change: the bolder the change, the longer and hotter.
NUDGE = Cooling(100, 0.03)
FIRST = Cooling(100, 0.1)
TUNE = Cooling(200, 0.2)
UPSET = Cooling(400, 0.3)
NEW_PINS = Cooling(600, 0.5)
RESTART = Cooling(800, 0.5)
THOROUGH = Cooling(1000, 0.6)

_CHANGES = ("edge", "edge", "edge", "orders", "fewer pins", "other pins", "more pins", "more pins")
"""Each as often as it is tried."""


def budget_for(seconds: float, effort: float) -> float:
    """The seconds to search for a plan whose count takes this long."""
    cap = _CAP if seconds < _DAYS_SECONDS else _CAP_FOR_DAYS if seconds < _YEARS_SECONDS else _CAP_FOR_YEARS
    return effort * min(_SHARE * seconds, _ROOT_SHARE * sqrt(seconds), cap)


def _promise(cut: Cut) -> float:
    return cut.weight / (1 + len(cut.group))


def _draft_promise(draft: Draft) -> float:
    return draft.seconds / sqrt(1 + len(draft.cut.group))


class _Search:
    def __init__(self, cycles: Cycles, seed: int, effort: float, unlike: Collection[str]) -> None:
        self.terrain = Terrain(cycles, seed)
        self.effort = effort
        self.spent = 0.0
        self.pricing = False
        self.drafts: list[Draft] = []
        self.tried: set[tuple[object, ...]] = set()
        self.barred = cache(lambda cut: bool(unlike) and route_of(cycles, cut) in unlike)

    @property
    def budget(self) -> float:
        return budget_for(min(draft.seconds for draft in self.drafts), self.effort)

    def anneal(self, draft: Draft, cooling: Cooling) -> Draft:
        self.spent += draft.annealing_seconds(cooling)
        draft = draft.annealed(cooling)
        self.spent += self.pricing * _SECONDS_PER_PRICING
        return priced(draft) if self.pricing else draft

    def add(self, cut: Cut) -> None:
        if cut[:2] not in self.tried and not self.barred(cut.vertices):
            self.tried.add(cut[:2])
            self.drafts.append(self.anneal(Draft.of(self.terrain, cut), FIRST))

    def cut_for(self, group: Group) -> Cut | None:
        """A cut that this group keeps. Where the lightest is barred, ever shorter searches find others."""
        trials = _CUT_TRIALS
        self.spent += _SECONDS_PER_CUT + _SECONDS_PER_CUT_VERTEX * self.terrain.cycles.size
        while (cut := search_cut(self.terrain, group, trials)) and self.barred(cut.vertices):
            if trials == 0:
                return None
            trials //= 3
        return cut

    def gather(self) -> None:
        """Draft the lightest cuts, allowing for what their symmetries will save."""
        groups = signed_groups(self.terrain.members)
        lightest = dict.fromkeys(groups, inf)
        best_third, best_fifth = 2 + len(groups) // 3, 1 + len(groups) // 5
        for attempt in count():
            chosen = sorted(groups, key=lightest.__getitem__)
            if attempt % _ALL_GROUPS_EVERY:
                del chosen[best_third:]
            cuts = sorted(filter(None, map(self.cut_for, chosen)), key=_promise)
            for cut in cuts:
                lightest[cut.group] = min(lightest[cut.group], _promise(cut))
            for cut in cuts[:best_fifth]:
                self.add(cut)
            if not self.drafts and attempt + 1 >= _FRUITLESS_ATTEMPTS:
                break
            if self.drafts and self.spent >= _GATHERING_SHARE * self.budget:
                break
        self._add_with_one_symmetry()
        if not self.drafts or self.terrain.cycles.size <= SLOTS:
            corner = corner_cut(self.terrain.cycles)
            if narrow_order(self.terrain.cycles, corner.sides, 0) is not None:
                self.add(corner)

    def _add_with_one_symmetry(self) -> None:
        """With its pins close together, a long job may do better with fewer symmetries and shared edges."""
        for draft in sorted(self.drafts, key=lambda draft: draft.seconds)[:_LIKE_DRAFTS]:
            for symmetry in draft.cut.group if draft.seconds > _LONG_SECONDS else ():
                image = self.terrain.members[symmetry.member]
                if all(image[u] == v for v, u in enumerate(image)):
                    self.add(draft.cut._replace(group=(symmetry,)))

    def changed(self, draft: Draft) -> Draft:
        below = self.terrain.below
        if draft.score > max(_LONG_SECONDS, _HEAVY_PENALTY * draft.seconds) and below(2):
            return self.anneal(draft.with_pins_together(), NEW_PINS)
        change = _CHANGES[below(len(_CHANGES))]
        if change == "edge" and draft.owners and 0 in draft.cut.sides:
            return self.anneal(draft.with_edge_moved(), NUDGE)
        if change == "orders":
            if draft.pinned and below(2):
                return self.anneal(draft.with_pins_first(), RESTART)
            return self.anneal(draft, UPSET)
        if draft.pinned and change != "more pins":
            draft = draft.with_fewer_pins()
        if change != "fewer pins":
            draft = draft.with_more_pins()
        return self.anneal(draft, THOROUGH if draft.seconds > _LONG_SECONDS and below(2) else TUNE)

    def tournament(self) -> None:
        """Each round shares its effort among the drafts, and half of them go on to the next."""
        self.drafts.sort(key=_draft_promise)
        entrants = min(len(self.drafts), 1 + int(_ENTRANTS_PER_ROOT_SECOND * sqrt(self.budget)))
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

    def tournament_within_memory(self) -> None:
        """The winner so far meets the best of each kind of cut, with pins that split it without repeats."""
        winner, cycles, self.spent = priced(self.drafts[0]), self.terrain.cycles, 0.0
        if winner.score <= _HEAVY_PENALTY * winner.seconds:
            return
        kinds: dict[object, Draft] = {}
        for draft in sorted(self.drafts, key=_draft_promise):
            if len(kinds) < _SECOND_ENTRANTS_PER_ROOT_SECOND * sqrt(self.budget):
                kinds.setdefault((route_of(cycles, draft.cut.vertices), draft.cut.group), draft)
        self.drafts = [winner]
        for draft in kinds.values():
            tries = (self.anneal(draft.with_pins_together(), NEW_PINS) for _ in range(_PIN_TRIES))
            self.drafts.append(priced(min(tries, key=lambda draft: draft.score)))
        self.pricing = True
        self.tournament()


def priced(draft: Draft) -> Draft:
    """The draft with its seconds as the score, times what splitting adds to a sample of its shards."""
    layout = finish(draft)
    forecast, by_ends = Forecast(draft.terrain, layout), defaultdict(list)
    for pins in layout.shards():
        by_ends[pins.count(1)].append(pins)
    whole = split = 0.0
    for shards in by_ends.values():
        sample = shards[:: 1 + len(shards) // _PRICED_SHARDS]
        whole += fsum(map(forecast.seconds, sample)) * len(shards) / len(sample)
        split += fsum(map(forecast.seconds_if_split, sample)) * len(shards) / len(sample)
    return replace(draft, score=draft.seconds * split / whole)


def find_layouts(cycles: Cycles, seed: int, effort: float, unlike: Collection[str] = ()) -> list[Draft]:
    """The drafts that the search made, best first. None has one of the routes in `unlike`."""
    search = _Search(cycles, seed, effort, unlike)
    search.gather()
    if search.drafts:
        search.tournament()
        if LARGE_SECONDS < search.drafts[0].seconds < _YEARS_SECONDS:
            search.tournament_within_memory()
    return search.drafts


def finish(draft: Draft) -> Layout:
    """The draft's layout, with its pins in the best order for symmetry, and the rest for splitting shards."""
    layout = draft.layout()
    forecast = Forecast(draft.terrain, layout)
    places = forecast.telling_pins() + forecast.best_splits(layout.pins)[layout.pins :]
    return replace(layout, cut=tuple(layout.cut[place] for place in places))


def refuse_if_crowded(vertices: int, neighbouring_pairs: int) -> None:
    """A vertex's remaining neighbours are all on the frontier when it goes, and some vertex has the mean."""
    if neighbouring_pairs > SLOTS * vertices:
        least = -(-neighbouring_pairs // vertices)
        raise TooLarge(
            f"the frontier needs at least {least} squares, and the frontier engine's limit is {SLOTS}"
        )


def find_layout(cycles: Cycles, seed: int, effort: float, unlike: Collection[str] = ()) -> Layout:
    """The best layout found whose route is not in `unlike`; if there is none, the best of any route."""
    refuse_if_crowded(cycles.size, len(set(cycles.edges)))
    drafts = find_layouts(cycles, seed, effort, unlike)[:_LIKE_DRAFTS]
    widths = []
    for draft in chain(drafts, map(Draft.narrowed, drafts)):
        widths.append(draft.layout().width)
        if widths[-1] <= SLOTS:
            return finish(draft)
    if unlike:
        return find_layout(cycles, seed, effort)
    needs = f"{min(widths)} squares" if widths else "too many squares"
    raise TooLarge(f"the frontier needs {needs}, and the frontier engine's limit is {SLOTS}")
