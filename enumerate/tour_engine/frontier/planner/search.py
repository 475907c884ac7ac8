"""The search for a layout: many cuts, the best of them as drafts, and a tournament that improves the drafts.

The effort is counted in the model's seconds, not by a clock. It is a small share of what the best draft so
far would take to count, so it shrinks as the drafts improve.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import chain, count
from math import inf, sqrt
from operator import attrgetter
from typing import NamedTuple

from tour_engine.cycles.multigraph import Cycles
from tour_engine.errors import TooLarge
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import (
    Cut,
    Group,
    Terrain,
    corner_cut,
    search_cut,
    signed_groups,
    with_every_symmetry,
)
from tour_engine.frontier.planner.drafts import MOST_PINS, Cooling, Draft
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.planner.narrow import narrow_order
from tour_engine.frontier.planner.routes import route_of
from tour_engine.frontier.words import SLOTS

# The budget is the least of a share of the count, a multiple of its square root, and a cap.
_SHARE, _ROOT_SHARE = 0.04, 0.1
_CAP, _CAP_FOR_DAYS, _CAP_FOR_YEARS = 10.0, 3.0, 0.3
_STORED_EFFORT = 4
"""A table or a sample takes several times as long as the count that the model knows."""
_LONG_SECONDS = 60.0
"""From here on a count's memory matters, and bolder changes to a draft are worth their time."""
_DAYS_SECONDS = 5e4
"""A count this long, before it is cut to fit memory, needs the user's consent.

So its search is short, unless more effort is asked for.
"""
_YEARS_SECONDS = 5e5
"""Cut to fit memory, a count this long takes years, and its refusal should come quickly."""

_CUT_TRIALS, _PATIENT_CUT_TRIALS = 1200, 5000
"""The second is for a large graph whose cuts so far are dear, as a short search may miss its best by far."""
_SECONDS_PER_CUT, _SECONDS_PER_CUT_TRIAL, _SECONDS_PER_CUT_VERTEX = 1e-4, 6e-7, 1e-6
_GATHERING_SHARE = 0.2
"""The part of the budget that goes on finding cuts."""
_ALL_GROUPS_EVERY = 4
_FRUITLESS_ATTEMPTS = 4
_LIKE_DRAFTS = 8
"""How many of the best drafts are tried with fewer symmetries, and at the end for whether they fit."""
_ENTRANTS_PER_ROOT_SECOND = 12
_HEAVY_PENALTY = 1.3
"""A score this many times the seconds says that the heaviest shard is too large."""
_UNPINNED_ABOVE = 3
"""A count's top-level shards have this many pins fewer than its heaviest need, as light ones fit without."""
_WORTH_A_PIN = 1.2

# The annealing of the orders after each kind of change: the bolder the change, the longer and hotter.
NUDGE = Cooling(40, 0.03)
FIRST = Cooling(100, 0.1)
TUNE = Cooling(200, 0.2)
UPSET = Cooling(400, 0.3)
NEW_PINS = Cooling(600, 0.5)
RESTART = Cooling(800, 0.5)
THOROUGH = Cooling(1000, 0.6)

_CHANGES = (*["edge"] * 7, "orders", "fewer pins", "other pins", "more pins", "more pins")
"""Each as often as it is tried."""


class Request(NamedTuple):
    """No layout has a route in `unlike`, unless the search finds no other.

    With `stored`, a shard keeps its levels, as for tables and samples. It is then one worker's, and has the
    layout's own orders. `shard_bytes` is about the most that it should take for that.
    """

    seed: int = 0
    effort: float = 1.0
    unlike: Collection[str] = ()
    stored: bool = False
    shard_bytes: float = inf


def budget_for(seconds: float, effort: float) -> float:
    """The seconds to search for a plan whose count takes this long."""
    cap = _CAP if seconds < _DAYS_SECONDS else _CAP_FOR_DAYS if seconds < _YEARS_SECONDS else _CAP_FOR_YEARS
    return effort * min(_SHARE * seconds, _ROOT_SHARE * sqrt(seconds), cap)


def _promise(cut: Cut) -> float:
    return cut.weight / (1 + len(cut.group))


_score = attrgetter("score")


def _is_heavy(draft: Draft) -> bool:
    return draft.score > max(_LONG_SECONDS, _HEAVY_PENALTY * draft.seconds)


class _Search:
    def __init__(self, cycles: Cycles, request: Request) -> None:
        self.terrain = Terrain(cycles, request.seed, request.stored)
        self.effort = request.effort * (_STORED_EFFORT if request.stored else 1)
        self.unlike, self.spent = request.unlike, 0.0
        self.drafts: list[Draft] = []
        self.tried: set[tuple[str, Group]] = set()
        self.route = cache(lambda cut: route_of(cycles, cut))

    def barred(self, cut: Cut) -> bool:
        return bool(self.unlike) and self.route(cut.vertices) in self.unlike

    @property
    def budget(self) -> float:
        return budget_for(min(draft.seconds for draft in self.drafts), self.effort)

    def anneal(self, draft: Draft, cooling: Cooling) -> Draft:
        self.spent += draft.annealing_seconds(cooling)
        return draft.annealed(cooling)

    def add(self, cut: Cut) -> None:
        """Unless a draft has the same cut or an image of it, with the same symmetries."""
        if (kind := (self.route(cut.vertices), cut.group)) not in self.tried and not self.barred(cut):
            self.tried.add(kind)
            self.drafts.append(self.anneal(Draft.of(self.terrain, cut), FIRST))

    def cut_for(self, group: Group) -> Cut | None:
        """A cut that this group keeps. Where the lightest is barred, ever shorter searches find others."""
        is_dear = min((draft.seconds for draft in self.drafts), default=0) > _LONG_SECONDS
        trials, size = (
            _PATIENT_CUT_TRIALS if self.terrain.large and is_dear else _CUT_TRIALS,
            self.terrain.cycles.size,
        )
        self.spent += _SECONDS_PER_CUT + _SECONDS_PER_CUT_TRIAL * trials + _SECONDS_PER_CUT_VERTEX * size
        while (cut := search_cut(self.terrain, group, trials)) and self.barred(cut):
            if trials == 0:
                return None
            trials //= 3
        return cut

    def gather(self) -> None:
        """Draft the lightest cuts, allowing for what their symmetries will save."""
        groups = signed_groups(self.terrain.members)
        if self.terrain.cycles.optional:
            groups = [group for group in groups if not any(swaps for _, swaps in group)]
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
                self.add(with_every_symmetry(self.terrain, cut))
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
        for draft in sorted(self.drafts, key=attrgetter("seconds"))[:_LIKE_DRAFTS]:
            for symmetry in draft.cut.group if draft.seconds > _LONG_SECONDS else ():
                image = self.terrain.members[symmetry.member]
                if all(image[u] == v for v, u in enumerate(image)):
                    self.add(draft.cut._replace(group=(symmetry,)))

    def changed(self, draft: Draft) -> Draft:
        below = self.terrain.below
        if _is_heavy(draft) and below(2):
            centre = draft.cut.vertices[below(len(draft.cut.vertices))]
            return self.anneal(draft.with_pins_around(centre, 2 + below(MOST_PINS - 2)), NEW_PINS)
        wants_pins = draft.pinned or draft.score > _HEAVY_PENALTY * draft.seconds
        change = _CHANGES[below(len(_CHANGES) if wants_pins else _CHANGES.index("fewer pins"))]
        if change == "edge" and draft.owners and 0 in draft.cut.sides:
            return self.anneal(draft.with_edge_moved(), NUDGE)
        if change in ("edge", "orders"):
            if draft.pinned and below(2):
                return self.anneal(draft.with_pins_first(), RESTART)
            return self.anneal(draft, UPSET)
        if draft.pinned and change != "more pins":
            draft = draft.with_fewer_pins()
        if change != "fewer pins":
            draft = draft.with_more_pins()
        return self.anneal(draft, THOROUGH if draft.seconds > _LONG_SECONDS and below(2) else TUNE)

    def with_pins_that_fit(self, draft: Draft) -> Draft:
        """Ever more pins from one end of the cut, which no series of small changes is likely to reach."""
        best = draft
        for centre in draft.ends_of_the_cut()[: 1 if len(draft.cut.group) > 1 else 2]:
            for wanted in range(2, MOST_PINS, 2):
                if not _is_heavy(draft) or self.spent > self.budget:
                    return best
                best = min(
                    best, more := self.anneal(draft.with_pins_around(centre, wanted), NEW_PINS), key=_score
                )
                if not _is_heavy(more):
                    break
        return best

    def tournament(self) -> None:
        """Each round shares its effort among the drafts, and half of them go on to the next."""
        self.drafts.sort(key=attrgetter("seconds"))
        entrants = min(len(self.drafts), 1 + int(_ENTRANTS_PER_ROOT_SECOND * sqrt(self.budget)))
        beaten = self.drafts[entrants:]
        self.drafts = list(map(self.with_pins_that_fit, self.drafts[:entrants]))
        for rounds_left in range(entrants.bit_length(), 0, -1):
            stop = self.spent + (self.budget - self.spent) / rounds_left
            while self.spent < min(stop, self.budget):
                self.drafts = [min(draft, self.changed(draft), key=_score) for draft in self.drafts]
            self.drafts.sort(key=_score)
            keep = (len(self.drafts) + 1) // 2
            self.drafts, beaten = self.drafts[:keep], self.drafts[keep:] + beaten
        self.drafts += beaten


def find_drafts(cycles: Cycles, request: Request) -> list[Draft]:
    """Those that the search made, best first."""
    search = _Search(cycles, request)
    search.gather()
    if search.drafts:
        search.tournament()
    return search.drafts


def finish(draft: Draft, request: Request) -> Layout:
    """The draft's layout, with its cut in the order of pinning, and the pins of its top-level shards."""
    layout = draft.layout()
    forecast, pins = Forecast(draft.terrain, layout), layout.pins
    nested = not (request.stored or forecast.has_bundles)
    places = forecast.early_pins() if nested else forecast.telling_pins()
    late = [] if nested or request.stored else forecast.late_pins()  # Windows do their job, and repeat less.
    places = sorted(places, key=late.__contains__) + forecast.best_splits(pins)[pins:]
    pins -= len(late)
    if nested and (mirror := layout.mirror(())) >= 0:  # Each square is followed by its image.
        images = layout.cut_images[mirror][0]
        places = list(dict.fromkeys(each for place in places for each in (place, images[place])))
    layout = replace(layout, cut=tuple(layout.cut[place] for place in places))
    if nested:
        return replace(layout, pins=max(0, pins - _UNPINNED_ABOVE))
    # On a long board a pin shrinks only the few levels near the cut, and is not worth thrice the shards.
    forecast, most = Forecast(draft.terrain, layout), min(MOST_PINS, len(layout.cut))
    sizes = [forecast.stored_bytes(forecast.heaviest(n)) for n in range(most + 1)]
    while pins < most and sizes[pins] > max(request.shard_bytes, _WORTH_A_PIN * sizes[pins + 1]):
        pins += 1
    return replace(layout, pins=pins)


def refuse_if_crowded(vertices: int, neighbouring_pairs: int) -> None:
    """A vertex's remaining neighbours are all on the frontier when it goes, and some vertex has the mean."""
    if neighbouring_pairs > SLOTS * vertices:
        least = -(-neighbouring_pairs // vertices)
        raise TooLarge(
            f"the frontier needs at least {least} squares, and the frontier engine's limit is {SLOTS}"
        )


def find_layout(cycles: Cycles, request: Request) -> Layout:
    refuse_if_crowded(cycles.size, len(set(cycles.edges)))
    drafts = find_drafts(cycles, request)[:_LIKE_DRAFTS]
    widths = []
    for draft in chain(drafts, map(Draft.narrowed, drafts)):
        widths.append(draft.layout().width)
        if widths[-1] <= SLOTS:
            return finish(draft, request)
    if request.unlike:
        return find_layout(cycles, request._replace(unlike=()))
    needs = f"{min(widths)} squares" if widths else "too many squares"
    raise TooLarge(f"the frontier needs {needs}, and the frontier engine's limit is {SLOTS}")
