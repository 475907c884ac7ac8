"""What the plans of counts, tables and samples share: a layout for each term of the problem.

A shard is named by its term and then its pins.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

from tour_engine.cycles.multigraph import Cycles, may_have_cycle
from tour_engine.cycles.reduction import terms
from tour_engine.cycles.terms import Term
from tour_engine.errors import BadInput, Inconsistent
from tour_engine.frontier import warming
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.planner.routes import route_of
from tour_engine.frontier.planner.search import Request, find_layout, refuse_if_crowded
from tour_engine.frontier.rules import Program, compile_layout
from tour_engine.frontier.workshop import SweepPlan
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem
from tour_engine.plans import Answer, Shard

SQUARE = Problem(Graph.of(4, [(0, 1), (1, 2), (2, 3), (3, 0)]), "closed", directed=False)
"""A problem to warm kernels up on."""

Programs = tuple[Program | None, ...]
"""One for each term. A term with nothing left to count has none."""


@dataclass(frozen=True)
class CutPlan(SweepPlan[Answer]):
    terms: tuple[Term, ...]
    programs: Programs
    seed: int = 0

    @cached_property
    def _shares(self) -> list[Fraction]:
        """What one cycle of each term's shards is worth, as a fraction."""
        pairs = zip(self.terms, self.programs, strict=True)
        return [term.weight / (program.layout.divisor if program else 1) for term, program in pairs]

    @property
    def divisor(self) -> int:
        return lcm(*(share.denominator for share in self._shares))

    def multiplier(self, term: int) -> int:
        return int(self._shares[term] * self.divisor)

    @cached_property
    def forecasts(self) -> list[Forecast | None]:
        return [Forecast(Terrain(p.layout.cycles, 0), p.layout) if p else None for p in self.programs]

    def describe(self) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "layouts": [program and program.layout.describe() for program in self.programs],
        }

    def meaning(self) -> object:
        layouts = [program and program.layout.meaning() for program in self.programs]
        return [self.divisor, [self.multiplier(term) for term in range(len(self.terms))], layouts]

    @property
    def route(self) -> str:
        """The routes of all the terms that have a cut."""
        return " ".join(sorted({route_of(p.layout.cycles, p.layout.cut) for p in self.programs if p}))

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        """Its pins, as in `c4=1 d5=0`, or `all`. Where there are several terms, they count from 1."""
        pins = "all"
        if (program := self.programs[shard[0]]) and shard[1:]:
            layout = program.layout
            pinned = zip(layout.cut, shard[1:], strict=False)
            pins = " ".join(f"{layout.cycles.name_of(v, name)}={degree}" for v, degree in pinned)
        return f"term {shard[0] + 1}: {pins}" if len(self.terms) > 1 else pins

    def shards(self) -> Sequence[Shard]:
        return [
            (term, *pins)
            for term, program in enumerate(self.programs)
            for pins in (program.layout.shards() if program else [()])
        ]

    def split(self, shard: Shard) -> Sequence[Shard]:
        program = self.programs[shard[0]]
        if program is None or len(shard) > len(program.layout.cut):
            return []
        return [(shard[0], *pins) for pins in program.layout.children(shard[1:])]

    def cost(self, shard: Shard) -> float:
        forecast = self.forecasts[shard[0]]
        return forecast.seconds_if_split(shard[1:]) if forecast else 1e-6


def programs_of(found: Sequence[Term], lay_out: Callable[[int, Cycles], Layout]) -> Programs:
    """Each term's layout comes from its place and its cycles, and is checked."""
    layouts = [lay_out(index, term.cycles) if term.cycles else None for index, term in enumerate(found)]
    if fault := next(filter(None, (layout.fault() for layout in layouts if layout)), None):
        raise Inconsistent(f"the planner made a faulty plan: {fault}")
    return tuple(compile_layout(layout) if layout else None for layout in layouts)


def _terms_unless_crowded(problem: Problem) -> tuple[Term, ...]:
    """The terms of a million moves take long to make, so a graph that is sure to have one is judged first."""
    graph = problem.usable
    if (
        not problem.symmetric
        and None in (problem.start, problem.end)
        and (problem.lengths or may_have_cycle(graph))
    ):
        refuse_if_crowded(graph.size, len(graph.edges))
    return tuple(terms(problem))


def planned(
    problem: Problem, request: Request, symmetry: bool = True
) -> tuple[tuple[Term, ...], Programs, int]:
    """The fields of a new plan."""

    def lay_out(_: int, cycles: Cycles) -> Layout:
        warming.before_planning(cycles.size)
        return find_layout(cycles if symmetry else replace(cycles, group=()), request)

    found = _terms_unless_crowded(problem)
    return found, programs_of(found, lay_out), request.seed


def loaded(problem: Problem, data: Any) -> tuple[tuple[Term, ...], Programs, int]:
    """The fields of the plan that `describe` gave `data` for, checked against the problem."""
    found = _terms_unless_crowded(problem)
    layouts = data.get("layouts") if isinstance(data, dict) else None
    if not isinstance(layouts, list) or len(layouts) != len(found) or not isinstance(data.get("seed"), int):
        raise BadInput("the plan is damaged, or was made for another question")
    return found, programs_of(found, lambda index, cycles: Layout.load(cycles, layouts[index])), data["seed"]
