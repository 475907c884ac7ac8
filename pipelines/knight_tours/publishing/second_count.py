"""A second full count of a question, by a route that is independent of those on record."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from knight_tours.counting import strips
from knight_tours.counting.answering import carry_out
from knight_tours.counting.reuse import is_behind, wrong_totals
from knight_tours.question import Question
from knight_tours.running import plans, runner
from knight_tours.running.progress import busy
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts
from knight_tours.store.recipes import Recipe
from knight_tours.store.rows import UNKNOWN_ROUTE, Count
from knight_tours.store.shards import Stored, read_shards, shard_folders
from tour_engine.errors import BadInput, Inconsistent, TooLarge
from tour_engine.plans import Plan

log = logging.getLogger(__name__)

_AFFORDABLE_SECONDS, _AFFORDABLE_RATIO = 60.0, 3.0
"""The other engine is used if it needs no more than this time, or this many times the first count's."""
_MOST_NEW_COUNTS = 2
"""A run whose route is not known could be the image of any new one, so two new ones may be needed."""


def count_again(question: Question, settings: Settings, store: Counts) -> None:
    """Until two stored runs are independent, or no route is left. Raises `Inconsistent` if they differ."""
    for _ in range(_MOST_NEW_COUNTS):
        runs, stored = on_record(question, store)
        if (runs[-1].confirmations > 1 and not settings.plan) or not (
            run := _second_run(question, settings, runs, stored)
        ):
            break
        log.info("%s: counting again, by the %s engine.", question, run.plan.engine)
        carry_out(run, [question], store)[0].tours()


def least_seconds(runs: Sequence[Count]) -> float:
    return min(run.cpu_seconds for run in runs)


def on_record(question: Question, store: Counts) -> tuple[list[Count], list[Stored]]:
    """The question's runs and shards. A run whose route is not known gets it here, if its shards say it."""
    runs = store.runs(question)
    folders = {*shard_folders(store.results, [question.key])}
    folders |= {
        each for run in runs if question.strip for each in shard_folders(store.results, plan=run.plan)
    }
    stored = [
        each
        for each in read_shards(sorted(folders))
        if each.recipe.purpose in ("count", "strip") and each.recipe.question.family == question.family
    ]
    for _, fault in wrong_totals(stored, runs):
        raise Inconsistent(fault)
    for run in runs:
        recipe = next((each.recipe for each in stored if is_behind(each, run)), None)
        if recipe and UNKNOWN_ROUTE in (run.route or UNKNOWN_ROUTE) and run.is_trusted():
            with suppress(BadInput):
                store.add([replace(run, route=plans.rebuild(recipe).route or None).sealed()])
    return store.runs(question), stored


def _second_run(
    question: Question, settings: Settings, runs: Sequence[Count], stored: Sequence[Stored]
) -> Run[object] | None:
    """That of the saved plan; else one that is under way; else the first affordable; else the cheapest."""
    routes = {route for run in runs for route in (run.route or "").split()}
    engines = {run.engine for run in runs}

    def is_new(plan: Plan[object]) -> bool:
        own = plan.route.split() if plan.engine == "frontier" else []
        return plan.engine not in engines or (bool(own) and routes.isdisjoint(own))

    if settings.plan:
        named = runner.run_of(question, "count", settings)
        return named if is_new(named.plan) else None
    for each in stored:
        with suppress(BadInput):
            begun = each.recipe.question.key == question.key and each.recipe.plan not in {
                run.plan for run in runs
            }
            if begun and is_new(plan := plans.rebuild(each.recipe)):
                return runner.start(plan, each.recipe, settings, stored)
    budget, found = max(_AFFORDABLE_SECONDS, _AFFORDABLE_RATIO * least_seconds(runs)), []
    with busy(f"{question}: looking for an independent route", show=settings.progress):
        for plan, recipe in _candidates(question, settings, runs, routes):
            if is_new(plan):
                found.append((plans.total_cost(plan), plan, recipe))
                if found[-1][0] <= budget:
                    break
    if not found:
        return None
    _, plan, recipe = min(found, key=lambda candidate: candidate[0])
    return runner.start(plan, recipe, settings, runner.stored_for([recipe.question.key], settings))


def _candidates(
    question: Question, settings: Settings, runs: Sequence[Count], routes: set[str]
) -> Iterator[tuple[Plan[object], Recipe]]:
    """The most independent first: the other engine, another cut, a strip in another order."""
    swept = sum(run.engine == "frontier" for run in runs)
    if swept == len(runs) and not plans.is_bushy(question.problem.graph):
        with suppress(TooLarge):
            yield (plan := plans.prefix_plan(question, settings)), plans.recipe_of(question, plan, settings)
    other = replace(settings, plan_seed=swept)
    with suppress(TooLarge):
        yield (plan := plans.frontier_plan(question, other, routes)), plans.recipe_of(question, plan, other)
    for seed in range(swept + 1) if strips.is_long(question) else ():
        quiet = replace(settings, plan_seed=seed, results=None, progress=False)
        if run := strips.strip_run([question], [question], quiet):
            yield run.plan, run.recipe
