"""Making and loading the plan of a count."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from tour_engine.cycles import burnside
from tour_engine.frontier.cut_plan import loaded, planned, programs_of
from tour_engine.frontier.plan import FrontierPlan
from tour_engine.frontier.planner.search import Request, find_layout
from tour_engine.model.problem import Problem


def make_plan(
    problem: Problem,
    *,
    seed: int = 0,
    effort: float = 1.0,
    unlike: Collection[str] = (),
    pins: int | None = None,
    symmetry: bool = True,
) -> FrontierPlan:
    """Search for a plan. `pins` and `symmetry` override the planner, and change no count.

    No term has a route in `unlike`, unless the search finds no other cut for it: a caller must compare.
    """
    request = Request(seed, effort, unlike)
    if problem.is_scored:
        from tour_engine.frontier.census.plan import make_census_plan

        plan: FrontierPlan = make_census_plan(problem, request, symmetry)
    else:
        plan = FrontierPlan(*planned(problem, request, symmetry))
    return (
        plan if pins is None else plan.with_layouts(lambda each: replace(each, pins=min(pins, len(each.cut))))
    )


def load_plan(problem: Problem, data: Any) -> FrontierPlan:
    """The plan that `describe` gave `data` for, checked against the problem."""
    fields, tailoring = loaded(problem, data), data.get("tailoring") is not False
    if problem.is_scored:
        from tour_engine.frontier.census.plan import CensusPlan

        return CensusPlan(*fields, tailoring, problem=problem)
    return FrontierPlan(*fields, tailoring)


class Congruence(NamedTuple):
    """The problem's count plus the answer of `fixed` is a multiple of `modulus`."""

    fixed: FrontierPlan
    modulus: int


def congruence(problem: Problem) -> Congruence | None:
    """Burnside's, or None where symmetry says nothing about the count."""
    fixed, modulus = burnside.congruence(problem)
    programs = programs_of(fixed, lambda _, cycles: find_layout(cycles, Request()))
    return Congruence(FrontierPlan(tuple(fixed), programs), modulus) if modulus > 1 else None
