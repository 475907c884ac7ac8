"""The plan of a census, or of a count with demands on features: a count's layouts, and a `Form` for each."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod, sqrt
from typing import ClassVar

from tour_engine.cycles.reduction import terms
from tour_engine.errors import TooLarge
from tour_engine.frontier import warming
from tour_engine.frontier.census.forms import Form
from tour_engine.frontier.census.labels import Changes
from tour_engine.frontier.census.tallying import tally_cycles
from tour_engine.frontier.cut_plan import planned
from tour_engine.frontier.plan import FrontierPlan
from tour_engine.frontier.planner.search import Request
from tour_engine.frontier.planner.tailoring import tailored
from tour_engine.frontier.rules import compile_layout
from tour_engine.frontier.workshop import tally
from tour_engine.model.problem import Problem
from tour_engine.model.scores import ENDS
from tour_engine.plans import Limits, Shard, Tally, flattened

_STATES_A_MARK, _SECONDS_A_STATE, _SQUARES_AN_END, _SHARD_SECONDS = 0.2, 1.2e-7, 3, 0.02
_LONGEST_SECONDS, _HOPELESS_SECONDS, _MOST_PINS = 120.0, 1e5, 9


@dataclass(frozen=True, kw_only=True)
class CensusPlan(FrontierPlan):
    shares_work: ClassVar[bool] = False

    problem: Problem

    @property
    def columns(self) -> int:
        return len(self.problem.by)

    @cached_property
    def forms(self) -> list[Form]:
        return [Form(self.problem, term) for term in self.terms]

    @cached_property
    def _shares(self) -> list[Fraction]:
        """A term that spells its tours out is shared among them."""
        return [
            term.weight / (program.layout.divisor if program else len(term.tours) or 1)
            for term, program in zip(self.terms, self.programs, strict=True)
        ]

    @cached_property
    def changes(self) -> list[Changes | None]:
        """Raises `TooLarge` if a tag does not fit its words."""
        return [
            Changes(program, form) if program else None
            for program, form in zip(self.programs, self.forms, strict=True)
        ]

    def cost(self, shard: Shard) -> float:
        """Each score spreads a pattern over several sums, and each mark multiplies the states at the cut."""
        forecast, changes, pins = self.forecasts[shard[0]], self.changes[shard[0]], shard[1:]
        if forecast is None or changes is None:
            return _SHARD_SECONDS
        problem, size = self.problem, self.problem.graph.size
        sums = sqrt(size) ** (len(problem.scoring.bounds) - len(ENDS) * problem.scoring.has_ends)
        sums *= size / _SQUARES_AN_END if problem.scoring.has_ends else 1
        marked = forecast.levels(pins)[-1] * prod(1 + _STATES_A_MARK * marks for marks in changes.marks)
        return float(_SHARD_SECONDS + sums * (forecast.seconds(pins) + _SECONDS_A_STATE * marked))

    def pins_needed(self, term: int) -> int:
        """For its heaviest shard to be short. A hopeless count needs none, so that it is refused quickly."""
        forecast, program = self.forecasts[term], self.programs[term]
        if forecast is None or program is None:
            return 0
        heaviest = forecast.heaviest(min(_MOST_PINS, len(program.layout.cut)))
        short = (
            pins for pins in range(len(heaviest)) if self.cost((term, *heaviest[:pins])) <= _LONGEST_SECONDS
        )
        return next(short, len(heaviest) * (self.cost((term, *heaviest)) < _HOPELESS_SECONDS))

    def warm_up(self) -> None:
        if any(self.programs):
            warming.before_counting()

    def run(self, shard: Shard, limits: Limits) -> Tally:
        term, pins = shard[0], shard[1:]
        changes, forecast, form = self.changes[term], self.forecasts[term], self.forms[term]
        if changes and forecast and self.tailoring:
            with suppress(TooLarge):
                changes = Changes(
                    compile_layout(tailored(changes.program.layout, pins, forecast, limits)), form
                )
        with self.workspace(limits) as space:
            sums = (
                tally_cycles(space, changes, pins)
                if changes
                else Counter(map(form.sum_of, self.terms[term].tours))
            )
            words = ((list(form.words(total)), n * self.multiplier(term)) for total, n in sums.items() if n)
            rows = self.problem.scoring.rows(
                (word, tours // len(own)) for own, tours in words for word in own
            )
            return tally(flattened(rows, self.columns), space)


def make_census_plan(problem: Problem, request: Request, symmetry: bool) -> CensusPlan:
    """Nodes take far more time and memory than the planner allows for, and further pins cost them little."""
    for term in terms(replace(problem, kind="closed" if problem.kind == "closed" else "open"))[:1]:
        Form(problem, term)  # It refuses crossings before a layout is sought.
    plan = CensusPlan(*planned(problem, request, symmetry), problem=problem)
    pins = max(map(plan.pins_needed, range(len(plan.terms))), default=0)
    return plan.with_layouts(lambda each: replace(each, pins=min(max(each.pins, pins), len(each.cut))))
