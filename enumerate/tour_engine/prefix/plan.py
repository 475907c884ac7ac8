"""Cutting the search into shards of similar size, by estimates from samples of its tree.

The samples are seeded by the shards' names, so the cut depends on the problem alone.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.fixing import by_length
from tour_engine.model.problem import Problem
from tour_engine.plans import Answer, CountPlan, Limits, Plan, Shard, Tally, Totals, Values, digest, flattened
from tour_engine.prefix.forest import space_of
from tour_engine.prefix.listing import as_asked
from tour_engine.prefix.roots import directions
from tour_engine.prefix.search import Estimate, Searching, Space, batch_of

MAX_DAYS = 100
"""A search that would take more processor time than this is refused."""

_NARROWEST, _WIDEST = 16, 1024  # see Tree.estimate
_SURVEY_SECONDS = 0.5
_SHARDS = 128  # no shard should be more than this part of the whole,
_SHORTEST, _LONGEST, _MOST_SHARDS = 0.02, 20.0, 1024  # within these bounds on its seconds and their number
_SLICE_SECONDS = 0.02
_SHARD_SECONDS = 1e-4


def survey(forest: Space, least_seconds: float = 0.01) -> list[Estimate]:
    """An estimate for each root. Wider samples are better, and get about a hundredth of the search's time."""
    estimates, effort = _survey(forest, _NARROWEST)
    seconds = forest.seconds(estimates)
    wanted = min(max(seconds / 100, least_seconds), _SURVEY_SECONDS)
    if 0 < 2 * effort < wanted:
        estimates, _ = _survey(forest, min(int(_NARROWEST * wanted / effort), _WIDEST))
    return estimates


def _survey(forest: Space, width: int) -> tuple[list[Estimate], float]:
    """Sample roots in a scattered order until the effort is spent; the others get the mean."""
    roots = range(len(forest.roots))
    effort, found = 0.0, {}
    for root in sorted(roots, key=lambda root: root * 2654435761 % (1 << 32)):
        found[root] = forest.estimate((root,), width)
        effort += 2e-5 + found[root].visited * (1.5e-7 + 1e-9 * forest.problem.graph.size)
        if effort > _SURVEY_SECONDS:
            break
    nodes = sum(estimate.nodes / len(found) for estimate in found.values())
    paths = sum(estimate.paths / len(found) for estimate in found.values())
    return [found.get(root, Estimate(nodes, paths, 0)) for root in roots], effort


class SearchPlan(Plan[Answer]):
    engine = "prefix"
    revision = 1

    def __init__(self, forest: Space) -> None:
        self._forest = forest
        estimates = survey(forest)
        seconds = forest.seconds(estimates)
        if seconds > MAX_DAYS * 86400:
            days = f"about {seconds / 86400:.1e}" if seconds < 1e100 else "over 1e+95"
            raise TooLarge(
                f"the prefix engine visits every tour, which would take {days} processor-days here; "
                f"its limit is {MAX_DAYS}"
            )
        largest = max(min(seconds / _SHARDS, _LONGEST), seconds / _MOST_SHARDS, _SHORTEST)
        self._costs: dict[Shard, float] = {}
        for root, estimate in enumerate(estimates):
            if estimate.nodes or not estimate.visited:  # Only a root seen to die at once is left out.
                self._cut((root,), estimate.nodes * forest.node_seconds, largest)

    def _cut(self, shard: Shard, seconds: float, largest: float) -> None:
        waiting = [(shard, seconds)]
        while waiting:
            shard, seconds = waiting.pop()
            if seconds > largest and (children := self.split(shard)):
                waiting += [(child, self.cost(child)) for child in reversed(children)]
            else:
                self._costs[shard] = seconds + _SHARD_SECONDS

    @property
    def shared_bytes(self) -> int:
        return self._forest.table_bytes + 300 * (len(self._forest.roots) + len(self._costs))

    def describe(self) -> dict[str, Any]:
        roots = [root[:3] for root in self._forest.roots]
        layout = hashlib.sha256(repr((roots, self.shards())).encode()).hexdigest()[:16]
        return {"symmetry": self._forest.symmetry, "layout": layout}

    def meaning(self) -> object:
        return [self.describe(), directions(self._forest.problem)]

    @property
    def route(self) -> str:
        """With symmetry or without, it is one search."""
        return digest([self.engine])

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        return self._forest.prefix(shard, name)

    def shards(self) -> Sequence[Shard]:
        return list(self._costs)

    def split(self, shard: Shard) -> Sequence[Shard]:
        return list(self._forest.children(shard))

    def cost(self, shard: Shard) -> float:
        if shard in self._costs:
            return self._costs[shard]
        return self._forest.estimate(shard, _NARROWEST).nodes * self._forest.node_seconds + _SHARD_SECONDS

    def warm_up(self) -> None:
        self._forest.warm_up(paths=self._forest.problem.distinct)

    def _budgets(self, search: Searching, limits: Limits) -> Iterator[int]:
        """The nodes for each spell of the search, until it is finished."""
        while not search.finished:
            limits.poll()
            yield int(_SLICE_SECONDS / self._forest.node_seconds)

    def _tally(self, values: Values, search: Searching) -> Tally:
        problem = self._forest.problem
        paths = (
            1 << 23
            if problem.symmetric or problem.is_scored or not problem.is_whole_and_two_way
            else 1 << 19
            if problem.distinct
            else 1 << 14
        )
        return Tally(values, search.nodes, 5 * problem.graph.size**2 + paths)


class PrefixPlan(SearchPlan[int], CountPlan):
    @property
    def columns(self) -> int:
        return len(self._forest.problem.by)

    def run(self, shard: Shard, limits: Limits) -> Tally:
        forest, problem = self._forest, self._forest.problem
        search, words = forest.search(shard), Counter[int]()
        for budget in self._budgets(search, limits):
            words.update(search.tally(budget))
        if directions(problem) == 2:
            words.update({problem.scoring.turned_round(word): paths for word, paths in words.items()})
        rows = problem.scoring.rows((word, forest.weight(shard) * paths) for word, paths in words.items())
        return self._tally(flattened(rows, self.columns), search)


class TablePlan(SearchPlan[tuple[int, Values, Values]]):
    """The tours, then those from each vertex, then those through each edge."""

    purpose = "table"

    def run(self, shard: Shard, limits: Limits) -> Tally:
        problem, search = self._forest.problem, self._forest.search(shard)
        size, closed = problem.graph.size, problem.kind == "closed"
        values = np.zeros(1 + size + len(problem.graph.edges), np.int64)
        everywhere = closed and problem.start is None and problem.end is None
        for budget in self._budgets(search, limits):
            for _, tours in by_length(as_asked(problem, search.paths(budget, batch_of(size)))):
                ends = [0] if problem.directed else sorted({0, tours.shape[1] - 1})
                moves = self._forest.gains.edge_between[np.roll(tours, 1, axis=1), tours][:, not closed :]
                places = np.concatenate([tours if everywhere else tours[:, ends], size + moves], axis=None)
                values[0] += len(tours)
                values[1:] += np.bincount(places, minlength=len(values) - 1)
        return self._tally(tuple(values.tolist()), search)

    def finish(self, totals: Totals) -> tuple[int, Values, Values]:
        graph = self._forest.problem.graph
        values = self.added(totals.values()) or (0,) * (1 + graph.size + len(graph.edges))
        return values[0], values[1 : 1 + graph.size], values[1 + graph.size :]


def make_table_plan(problem: Problem, data: Any = None) -> TablePlan:
    """There is only one, so any `data` that describes it is not needed."""
    return TablePlan(space_of(problem, symmetry=False))


def make_plan(problem: Problem, *, symmetry: bool = True) -> PrefixPlan:
    """Raises `TooLarge` if the search is hopeless."""
    return PrefixPlan(space_of(problem, symmetry=symmetry))


def load_plan(problem: Problem, data: dict[str, Any]) -> PrefixPlan:
    """The plan that `describe` gave `data` for."""
    if isinstance(data, dict) and isinstance(data.get("symmetry"), bool):
        plan = make_plan(problem, symmetry=data["symmetry"])
        if plan.describe() == data:
            return plan
    raise BadInput("this is not a prefix plan for this question and this version")
