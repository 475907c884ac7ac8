"""Choosing an engine and a plan for a question, and rebuilding a stored plan."""

import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, cast

from knight_tours.question import Question
from knight_tours.records import Json
from knight_tours.running.memory import default_budget
from knight_tours.running.patience import what_works
from knight_tours.running.progress import busy
from knight_tours.settings import ENGINES, Settings
from knight_tours.store.recipes import Recipe, read_recipe
from knight_tours.store.shards import Stored
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.graph import Graph
from tour_engine.plans import Plan

if TYPE_CHECKING:
    from tour_engine.frontier import StripPlan

log = logging.getLogger(__name__)

_SECOND_OPINION_SECONDS = 60.0
"""`auto` asks the prefix engine, which must be compiled too, only if the frontier engine needs this long."""
_QUICK_SEARCH_SECONDS = 2.0
"""With features or one-way edges it asks the prefix engine first, and takes a search that is this short."""
_SQUARES_A_PRIME = 50
_MANY_MOVES, _MANY_SQUARES = 6, 36


def engine_module(name: str) -> ModuleType:
    """An engine loads numba, which a stored answer does without."""
    return import_module(f"tour_engine.{name}")


def allow_compiling(settings: Settings) -> None:
    """Kernels that are not compiled yet may have the run's workers and memory."""
    from joblib import effective_n_jobs

    from tour_engine.native import compilers

    workers = min(effective_n_jobs(settings.jobs or -1), effective_n_jobs(-1))
    compilers.allow(workers, settings.memory or default_budget())


def total_cost(plan: Plan[object]) -> float:
    """The planner's guess at the processor seconds. A strip's passes are known only after the first."""
    passes = 1 + cast("StripPlan", plan).board.squares // _SQUARES_A_PRIME if plan.purpose == "strip" else 1
    return passes * sum(map(plan.cost, plan.shards()))


def recipe_of(question: Question, plan: Plan[object], settings: Settings) -> Recipe:
    options = (settings.plan_seed or 0, settings.effort or 1.0)
    return Recipe(question, plan.engine, plan.revision, plan.id, *options, plan.purpose, plan.describe())


def choose_plan(
    question: Question, purpose: str, settings: Settings, stored: Sequence[Stored]
) -> tuple[Plan[object], Recipe]:
    """The saved plan if one is named; else that of the stored shards, so as to carry on; else a new one."""
    with busy(f"{question}: planning", show=settings.progress):
        allow_compiling(settings)
        if settings.plan is not None:
            return _saved_plan(question, settings)
        for each in sorted(stored, key=lambda each: -sum(r.cpu_seconds for r in each.records.values())):
            if each.recipe.purpose == purpose and _fits(each.recipe, settings):
                try:
                    return rebuild(each.recipe), replace(each.recipe, question=question)
                except BadInput as error:
                    log.info("Ignoring the shards in %s: %s.", each.folder, error)
        try:
            plan = _new_count(question, settings) if purpose == "count" else _made(question, purpose, None)
        except TooLarge as error:
            advice = what_works(question, purpose)
            raise TooLarge(f"this is far out of reach: {error}.\n{advice}") from None
        return plan, recipe_of(question, plan, settings)


def rebuild(recipe: Recipe) -> Plan[object]:
    """The plan that the recipe describes."""
    question, plan = recipe.question, None
    with suppress(ValueError, LookupError, TypeError, AttributeError, AssertionError):
        engine = engine_module(ENGINES[ENGINES.index(recipe.engine, 1)])
        if recipe.purpose == "count":
            plan = engine.load_plan(question.problem, recipe.data)
        elif recipe.purpose == "strip":
            plan = engine.make_strip_plan(question.board, question.kind, question.directed, seed=recipe.seed)
        else:
            plan = _made(question, recipe.purpose, recipe.data)
    if not isinstance(plan, Plan) or plan.id != recipe.plan:
        raise BadInput(f"the plan {recipe.plan} is damaged, or was made by another revision of the engine")
    return plan


def _made(question: Question, purpose: str, data: Json) -> Plan[object]:
    problem, maker = question.problem, {"table": "make_table_plan", "weights": "make_sampler"}[purpose]
    plan: Plan[object] = getattr(
        engine_module("prefix" if question.problem.may_need_a_search else "frontier"), maker
    )(problem, data)
    return plan


def _saved_plan(question: Question, settings: Settings) -> tuple[Plan[object], Recipe]:
    assert settings.plan is not None
    recipe = read_recipe(settings.plan)
    if (recipe.question.key, recipe.purpose) != (question.key, "count"):
        raise BadInput(f"{settings.plan} is a plan for {recipe.question}, not for {question}")
    if settings.engine not in ("auto", recipe.engine):
        raise BadInput(f"{settings.plan} is a plan for the {recipe.engine} engine, not {settings.engine}")
    try:
        return rebuild(recipe), replace(recipe, question=question)
    except BadInput as error:
        raise BadInput(f"cannot use {settings.plan}: {error}") from None


def _fits(recipe: Recipe, settings: Settings) -> bool:
    """Parts must agree on the plan whatever their folders hold, so they adopt only what they would make."""
    effort = settings.effort or (1.0 if settings.part else recipe.effort)
    engine = "frontier" if settings.engine == "auto" else settings.engine
    return (recipe.engine, recipe.seed, recipe.effort) == (engine, settings.plan_seed or 0, effort)


def frontier_plan(question: Question, settings: Settings, unlike: Collection[str] = ()) -> Plan[int]:
    """A seed other than 0 avoids the usual plan's cut and its images, as well as the routes given."""
    problem, effort = question.problem, settings.effort or 1.0
    make: Callable[..., Plan[int]] = engine_module("frontier").make_plan
    if settings.plan_seed and not unlike:
        unlike = make(problem).route.split()
    return make(problem, seed=settings.plan_seed or 0, effort=effort, unlike=unlike)


def prefix_plan(question: Question, settings: Settings) -> Plan[int]:
    """This engine has no search to seed: its other plan is the one without symmetry."""
    plan: Plan[int] = engine_module("prefix").make_plan(question.problem, symmetry=not settings.plan_seed)
    return plan


def _new_count(question: Question, settings: Settings) -> Plan[int]:
    if settings.engine == "prefix":
        if settings.effort:
            raise BadInput("--effort is for the frontier engine: the prefix engine searches for no plan")
        return prefix_plan(question, settings)
    searching = question.problem.may_need_a_search
    if settings.engine == "frontier" or (is_bushy(question.problem.graph) and not searching):
        return frontier_plan(question, settings)
    makers = [(frontier_plan, _SECOND_OPINION_SECONDS), (prefix_plan, _QUICK_SEARCH_SECONDS)]
    found, refusals = [], []
    for make, enough in makers[::-1] if searching else makers:
        try:
            found.append(plan := make(question, settings))
        except TooLarge as refusal:
            refusals.append(str(refusal))
            continue
        if total_cost(plan) < enough:
            break
    if not found:
        raise TooLarge("; and ".join(refusals))
    return min(found, key=total_cost) if found[1:] else found[0]


def is_bushy(graph: Graph) -> bool:
    """Whether a search would choose among several moves at so many squares that it is not worth sampling."""
    return sum(len(moves) >= _MANY_MOVES for moves in graph.neighbours) > max(_MANY_SQUARES, graph.size / 2)
