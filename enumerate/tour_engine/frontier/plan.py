"""The frontier engine's plan: a layout for each term of the problem.

A shard is named by its term and then its pins.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, ClassVar, Self

from tour_engine.errors import BadInput, Inconsistent
from tour_engine.frontier import refining, warming
from tour_engine.frontier.checkpoints import count_large_cycles
from tour_engine.frontier.cycles import Cycles, Term, may_have_cycle
from tour_engine.frontier.halves import count_cycles
from tour_engine.frontier.kernels.words import SLOTS
from tour_engine.frontier.labellings import PROGRAM_BYTES
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.plain import Outgrown, PlainShard
from tour_engine.frontier.planner import orders
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.frontier.planner.drafts import MOST_PINS
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.planner.search import find_layout, refuse_if_crowded
from tour_engine.frontier.planner.tailoring import repays, tailored
from tour_engine.frontier.rank_tables import SHARED_BYTES
from tour_engine.frontier.reduction import terms
from tour_engine.frontier.routes import route_of
from tour_engine.frontier.rules import Program, compile_layout
from tour_engine.frontier.workspace import release_memory, workspace
from tour_engine.graph import Graph
from tour_engine.plans import Answer, CountPlan, Limits, Plan, Shard, ShardTooLarge, Tally
from tour_engine.problem import Problem

_LONG_SHARD_SECONDS = 5.0
_WORTH_A_PIN = 1.2
_HEAVY, _HEAVY_EVEN_FOR_A_REHEARSAL = 5, 2000
"""The model's peak for a shard over the memory, from which it is most unlikely to fit whole."""
SQUARE = Problem(Graph.of(4, [(0, 1), (1, 2), (2, 3), (3, 0)]), "closed", directed=False)
"""A problem to warm kernels up on."""


@dataclass
class _PlainCounting:
    """The ids of the plans that this process counts in plain Python, and the effort left for that.

    The allowance is a few seconds' worth, after which compiling is the better use of time.
    """

    plans: set[str]
    allowance: int = 8_000_000


_plain = _PlainCounting(set())
_PLAIN_EFFORT_PER_STATE = 10


@dataclass(frozen=True)
class CutPlan(Plan[Answer]):
    """What counts, tables and samples share. A term with nothing left to count has no program."""

    engine: ClassVar[str] = "frontier"
    revision: ClassVar[int] = 1

    terms: tuple[Term, ...]
    programs: tuple[Program | None, ...]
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

    @property
    def shared_bytes(self) -> int:
        return SHARED_BYTES

    @cached_property
    def _forecasts(self) -> list[Forecast | None]:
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
        forecast = self._forecasts[shard[0]]
        return forecast.seconds_if_split(shard[1:]) if forecast else 1e-6

    def storing_levels(self, shard_bytes: float) -> Self:
        """This plan with enough pins that a shard can keep all its levels in about that much memory.

        On a long board a pin shrinks only the few levels near the cut, and is not worth thrice the shards.
        """
        programs = []
        for program, forecast in zip(self.programs, self._forecasts, strict=True):
            if program and forecast:
                pins, most = program.layout.pins, min(MOST_PINS, len(program.layout.cut))
                sizes = [forecast.stored_bytes(forecast.heaviest(n)) for n in range(most + 1)]
                while pins < most and sizes[pins] > max(shard_bytes, _WORTH_A_PIN * sizes[pins + 1]):
                    pins += 1
                program = replace(program, layout=replace(program.layout, pins=pins))
            programs.append(program)
        return replace(self, programs=tuple(programs))

    def cool_down(self) -> None:
        release_memory()


@dataclass(frozen=True)
class FrontierPlan(CutPlan[int], CountPlan):
    """With `tailoring`, a shard may depart from its layout's orders, which changes no value."""

    tailoring: bool = True

    def describe(self) -> dict[str, Any]:
        return super().describe() | ({} if self.tailoring else {"tailoring": False})

    @cached_property
    def _has_bundles(self) -> bool:
        return any(forecast.has_bundles for forecast in self._forecasts if forecast)

    @property
    def shared_bytes(self) -> int:
        return SHARED_BYTES + self._has_bundles * PROGRAM_BYTES

    def ample_bytes(self, shard: Shard) -> float:
        forecast = self._forecasts[shard[0]]
        return forecast.ample_bytes(shard[1:]) if forecast else 0.0

    def warm_up(self) -> None:
        """A small count does without kernels that are not compiled yet."""
        if not any(self.programs):
            return
        if not warming.can_count() and self._is_small():
            _plain.plans.add(self.id)
        else:
            _plain.plans.clear()
            warming.before_counting(bundled=self._has_bundles)

    def _is_small(self) -> bool:
        states = sum(float(forecast.levels(()).sum()) for forecast in self._forecasts if forecast)
        return states * _PLAIN_EFFORT_PER_STATE < _plain.allowance

    def _run_plainly(self, program: Program, shard: Shard, limits: Limits) -> Tally | None:
        counter = PlainShard(program, shard[1:], limits, _plain.allowance)
        try:
            return Tally((counter.count() * self.multiplier(shard[0]),), counter.work, counter.peak_bytes)
        except Outgrown:
            _plain.plans.clear()
            return None
        finally:
            _plain.allowance -= counter.effort

    def reordered(self, seed: int) -> "FrontierPlan":
        """The same fingerprint by other sweep orders of similar cost, whose shards must agree with these."""
        return replace(self._with_layouts(lambda layout: orders.reordered(layout, seed)), tailoring=False)

    def refined(
        self, trials: int, limits: Limits, seed: int = 0, on_trial: Callable[[], object] = lambda: None
    ) -> "FrontierPlan":
        """The same fingerprint, with the best orders that this many trials on real shards of each term find.

        Raises `ShardTooLarge` if even a middling shard does not fit.
        """
        warming.before_counting()
        with workspace(limits) as space:
            return self._with_layouts(lambda layout: refining.refined(space, layout, trials, seed, on_trial))

    def _with_layouts(self, change: Callable[[Layout], Layout]) -> "FrontierPlan":
        layouts = {term: change(program.layout) for term, program in enumerate(self.programs) if program}
        return replace(self, programs=build_plan(self.terms, lambda term, _: layouts[term]).programs)

    def _tailored(self, shard: Shard) -> Program | None:
        """The shard's program with orders of its own, if the model expects much of them."""
        program, forecast, pins = self.programs[shard[0]], self._forecasts[shard[0]], shard[1:]
        if not (self.tailoring and program and forecast and repays(program.layout, pins, forecast)):
            return None
        layout = tailored(program.layout, pins, forecast)
        return compile_layout(layout) if layout != program.layout and layout.width <= SLOTS else None

    def _surely_too_large(self, shard: Shard, limits: Limits) -> bool:
        """Finding out by trying would waste much of a long shard's time, so the model decides clear cases."""
        forecast, pins = self._forecasts[shard[0]], shard[1:]
        if forecast is None or forecast.seconds(pins) < _LONG_SHARD_SECONDS:
            return False
        surely = _HEAVY_EVEN_FOR_A_REHEARSAL if forecast.has_bundles else _HEAVY
        return forecast.peak_bytes(pins) > surely * limits.memory and bool(self.split(shard))

    def run(self, shard: Shard, limits: Limits) -> Tally:
        program = self.programs[shard[0]]
        if program is None:
            return Tally((self.multiplier(shard[0]),), 0, 0)
        if _plain.plans and self.id in _plain.plans and (tally := self._run_plainly(program, shard, limits)):
            return tally
        if self._surely_too_large(shard, limits):
            raise ShardTooLarge
        with workspace(limits) as space:
            program = self._tailored(shard) or program
            if (forecast := self._forecasts[shard[0]]) and forecast.is_large:
                heavy = forecast.peak_bytes(shard[1:]) > _HEAVY * limits.memory
                cycles = count_large_cycles(space, program, shard[1:], forecast.has_bundles, heavy)
            else:
                cycles = count_cycles(space, program, shard[1:])
            return Tally((cycles * self.multiplier(shard[0]),), space.work, space.peak_bytes)


def build_plan(
    parts: Sequence[Term], lay_out: Callable[[int, Cycles], Layout], seed: int = 0
) -> FrontierPlan:
    programs = []
    for index, term in enumerate(parts):
        layout = lay_out(index, term.cycles) if term.cycles else None
        if layout and (fault := layout.fault()):
            raise Inconsistent(f"the planner made a faulty plan: {fault}")
        programs.append(compile_layout(layout) if layout else None)
    return FrontierPlan(tuple(parts), tuple(programs), seed)


def _terms_unless_crowded(problem: Problem) -> list[Term]:
    """The terms of a million moves take long to make, so a graph that is sure to have one is judged first."""
    graph = problem.usable
    if not problem.symmetric and None in (problem.start, problem.end) and may_have_cycle(graph):
        refuse_if_crowded(graph.size, len(graph.edges))
    return terms(problem)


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

    def lay_out(_: int, cycles: Cycles) -> Layout:
        warming.before_planning(cycles.size)
        layout = find_layout(cycles if symmetry else replace(cycles, group=()), seed, effort, unlike)
        return layout if pins is None else replace(layout, pins=min(pins, len(layout.cut)))

    return build_plan(_terms_unless_crowded(problem), lay_out, seed)


def load_plan(problem: Problem, data: Any) -> FrontierPlan:
    """The plan that `describe` gave `data` for, checked against the problem."""
    parts = _terms_unless_crowded(problem)
    layouts = data.get("layouts") if isinstance(data, dict) else None
    if not isinstance(layouts, list) or len(layouts) != len(parts) or not isinstance(data.get("seed"), int):
        raise BadInput("the plan is damaged, or was made for another question")
    plan = build_plan(parts, lambda index, cycles: Layout.load(cycles, layouts[index]), data["seed"])
    return replace(plan, tailoring=data.get("tailoring") is not False)
