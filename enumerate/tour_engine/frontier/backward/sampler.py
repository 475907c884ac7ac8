"""Exactly uniform random tours, by two plans: one weighs the shards, and one draws from those picked.

Each *attempt* picks a shard in proportion to its weight and draws a cycle from it (`walkback`), which gives
every tour the same chance, or else nothing. A rejected attempt must start afresh from the choice of shard.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from math import gcd
from random import Random
from struct import pack, unpack
from typing import Any, ClassVar

import numpy as np

from tour_engine.cycles.terms import Moves
from tour_engine.frontier.backward.walkback import draw_cycles
from tour_engine.frontier.counting import count_cycles
from tour_engine.frontier.cut_plan import SQUARE, CutPlan, loaded, planned
from tour_engine.frontier.planner.search import Request
from tour_engine.frontier.workshop import tally
from tour_engine.model.fixing import chosen, generators
from tour_engine.model.graph import Edge, Graph, trace
from tour_engine.model.groups import powers
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits, Plan, Shard, Tally, Totals, code_digest

Path = tuple[int, ...]
_SHARD_BYTES = 1e9
"""Shards are never split, so that a seed gives the same tours on every machine; so they are kept small.

This is by the model, and about twice what they really take.
"""
_ATTEMPT_BYTES = 360
"""What an attempt needs beside its tour: its walkers and marks, and the headers of Python's objects."""
_REJECTED = -1
_SIFTED_TOGETHER = 512


@dataclass(frozen=True, kw_only=True)
class Sampler(CutPlan[dict[Shard, int]]):
    """The answer is the weight of each shard that has any: its number of cycles."""

    purpose: ClassVar[str] = "weights"

    problem: Problem

    def describe(self) -> dict[str, Any]:
        """Weights that were stored without `exact` are rounded, and of no use here."""
        return super().describe() | {"exact": True}

    def meaning(self) -> object:
        return [super().meaning(), "exact"]

    @cached_property
    def _sources(self) -> dict[int, int]:
        """The terms to draw from, each with its generator. The others only correct a count for overlaps."""
        wanted = [frozenset(powers(image)) for image in generators(self.problem)]
        folds = [term.folded_by or frozenset(self.problem.group[:1]) for term in self.terms]
        return {
            t: wanted.index(fold)
            for t, fold in enumerate(folds)
            if fold in wanted and self.terms[t].weight > 0
        }

    def shards(self) -> Sequence[Shard]:
        return [shard for shard in super().shards() if shard[0] in self._sources]

    def split(self, shard: Shard) -> Sequence[Shard]:
        return []

    def warm_up(self) -> None:
        if any(self.programs):
            tiny = make_sampler(SQUARE)
            tiny.draws({tiny.shards()[0]: (1, 0)}).run(tiny.shards()[0], Limits(1 << 20))

    def run(self, shard: Shard, limits: Limits) -> Tally:
        program = self.programs[shard[0]]
        if program is None:
            return Tally((1,), 0, 0)
        with self.workspace(limits) as space:
            return tally((count_cycles(space, program, shard[1:]),), space)

    def finish(self, totals: Totals) -> dict[Shard, int]:
        unit = gcd(*map(self.multiplier, self._sources))
        return {
            s: weight * self.multiplier(s[0]) // unit for s, (weight,) in sorted(totals.items()) if weight
        }

    def bytes_for(self, attempts: int) -> int:
        """The memory, outside the workspaces, for making so many attempts and holding their tours."""
        return attempts * (_ATTEMPT_BYTES + 5 * self.problem.graph.size)

    def draws(self, orders: Mapping[Shard, tuple[int, int]]) -> "Draws":
        return Draws(self, orders)

    def tours(self, term: int, cycles: Iterable[list[Edge]], random: Random) -> Iterator[Path | None]:
        """The tour of each cycle, or None where it is rejected."""
        make = self._unfolder(term) if self.terms[term].folded_by or not self.programs[term] else None
        paths = (
            self._as_asked(make(edges, random) if make else self._path(term, edges, random))
            for edges in cycles
        )
        while batch := list(islice(paths, _SIFTED_TOGETHER)):
            if self.problem.symmetric and any(batch):
                rows = np.array(list(filter(None, batch)), np.int16)
                keep = iter(chosen(self.problem, rows, self._sources[term]))
                batch = [path if path and next(keep) else None for path in batch]
            yield from batch

    def _unfolder(self, term: int) -> Callable[[list[Edge], Random], Path]:
        own, closed = self.terms[term], self.problem.kind == "closed"
        odd = own.cycles.odd if own.cycles else None
        parallel: dict[Edge, list[int]] = {}
        for edge, ends in enumerate(own.cycles.edges if own.cycles else ()):
            parallel.setdefault(ends, []).append(edge)

        def unfold(pairs: list[Edge], random: Random) -> Path:
            if own.cycles is None:
                return _numbered(random.choice(own.tours), closed, random)
            # A cycle comes as pairs of vertices, so the choice among parallel edges is made again.
            while True:
                edges = [
                    random.choice(each) if each[1:] else each[0] for each in map(parallel.__getitem__, pairs)
                ]
                if odd is None or len(odd.intersection(edges)) % 2:
                    return _numbered(frozenset().union(*(own.moves[edge] for edge in edges)), closed, random)

        return unfold

    def _path(self, term: int, edges: list[Edge], random: Random) -> Path:
        problem, program = self.problem, self.programs[term]
        assert program is not None
        layout, size = program.layout, problem.graph.size
        # The cycle's pattern stood for its orbit.
        member = random.choice([0, *(g for g, _ in layout.symmetries)])
        image = layout.cycles.group[member] if member else range(layout.cycles.size)
        ends = [v for v in (problem.start, problem.end) if v is not None]
        edges = [(image[u], image[v]) for u, v in edges]
        first = size if layout.cycles.apexes else (*ends, min(map(min, edges)))[0]
        walk = _walk(edges, first)
        if random.randrange(2):
            walk = (first, *walk[:0:-1])
        path = tuple(v for v in walk if v < size)
        if ends and path[0] != ends[0]:
            path = path[::-1]
        return path[::-1] if problem.start is None and ends else path

    def _as_asked(self, path: Path) -> Path | None:
        problem = self.problem
        if problem.kind == "unclosable" and path[-1] in problem.graph.neighbours[path[0]]:
            return None
        if problem.directed:
            return path
        closed = problem.kind == "closed"
        forms = [
            _least_form([g[v] for v in path], closed)
            for g in problem.group[: None if problem.distinct and not problem.symmetric else 1]
        ]
        # Each member of a class is met equally often, so keeping only the least gives each class one chance.
        return forms[0] if forms[0] == min(forms) else None


@dataclass(frozen=True)
class Draws(Plan[dict[Shard, Iterator[Path | None]]]):
    """`orders` has each shard's number of attempts and their seed. A value is one attempt's tour."""

    engine: ClassVar[str] = Sampler.engine
    purpose: ClassVar[str] = "draws"
    revision: ClassVar[int] = Sampler.revision

    sampler: Sampler
    orders: Mapping[Shard, tuple[int, int]]

    def describe(self) -> dict[str, Any]:
        return self.sampler.describe() | {"orders": sorted(self.orders.items())}

    def meaning(self) -> object:
        """Which tours a seed draws depends on every detail of the code."""
        return [self.sampler.meaning(), self.describe(), code_digest()]

    def shards(self) -> Sequence[Shard]:
        return list(self.orders)

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        return self.sampler.prefix(shard, name)

    def cost(self, shard: Shard) -> float:
        return self.sampler.cost(shard)

    @property
    def shared_bytes(self) -> int:
        return self.sampler.shared_bytes + self.sampler.bytes_for(sum(n for n, _ in self.orders.values()))

    def warm_up(self) -> None:
        self.sampler.warm_up()

    def cool_down(self) -> None:
        self.sampler.cool_down()

    def run(self, shard: Shard, limits: Limits) -> Tally:
        (n, seed), program = self.orders[shard], self.sampler.programs[shard[0]]
        random, packed = Random(seed), partial(_packed, size=self.sampler.problem.graph.size)
        if program is None:
            return Tally(tuple(map(packed, self.sampler.tours(shard[0], [[]] * n, random))), 0, 0)
        with self.sampler.workspace(limits) as space:
            cycles = draw_cycles(space, program, shard[1:], n, random)
            return tally(tuple(map(packed, self.sampler.tours(shard[0], cycles, random))), space)

    def finish(self, totals: Totals) -> dict[Shard, Iterator[Path | None]]:
        """Each shard's attempts, in an order that says nothing about them; None for a rejected one."""

        def unpacked(value: int) -> Path | None:
            size = self.sampler.problem.graph.size
            return None if value == _REJECTED else unpack(f"<{size}h", value.to_bytes(2 * size, "little"))

        return {shard: map(unpacked, values) for shard, values in totals.items()}


def _packed(tour: Path | None, size: int) -> int:
    """A short tour is filled up with -1s."""
    return (
        _REJECTED
        if tour is None
        else int.from_bytes(pack(f"<{size}h", *tour, *[-1] * (size - len(tour))), "little")
    )


def _walk(edges: list[Edge], first: int) -> Path:
    next_to = Graph(1 + max(map(max, edges)), tuple(edges)).neighbours
    return tuple(trace(next_to, first, next_to[first][1]))


def _numbered(moves: Moves, closed: bool, random: Random) -> Path:
    """The tour with these moves, in a random direction. A closed one starts at vertex 0."""
    if not moves:
        return (0,)
    edges, apex = sorted(moves), len(moves) + 1
    if not closed:
        degrees = Counter(v for edge in edges for v in edge)
        edges += [(v, apex) for v, degree in degrees.items() if degree == 1]
    first, *rest = _walk(edges, 0 if closed else apex)
    rest = rest[::-1] if random.randrange(2) else rest
    return (first, *rest) if closed else tuple(rest)


def _least_form(path: list[int], closed: bool) -> Path:
    if not closed:
        return tuple(min(path, path[::-1]))
    at = path.index(min(path))
    rest = path[at + 1 :] + path[:at]
    return (path[at], *min(rest, rest[::-1]))


def make_sampler(problem: Problem, data: Any = None) -> Sampler:
    """A new sampler, or the one that `describe` gave `data` for."""
    plain = replace(problem, distinct=False)
    request = Request(stored=True, shard_bytes=_SHARD_BYTES)
    return Sampler(*(planned(plain, request) if data is None else loaded(plain, data)), problem=problem)
