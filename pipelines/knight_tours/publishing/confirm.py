"""Confirming a count: a second full count by an independent route, and then the `cross_checks`."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple

from knight_tours.counting import strips
from knight_tours.counting.count import carry_out, count_questions
from knight_tours.counting.reuse import wrong_totals
from knight_tours.counting.standing import is_proved_zero
from knight_tours.options import positive_number, whole_number
from knight_tours.publishing import cross_checks
from knight_tours.publishing.cross_checks import Check
from knight_tours.question import Question
from knight_tours.running import plans, runner
from knight_tours.running.progress import busy
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts
from knight_tours.store.derived import family, fill_shared_by
from knight_tours.store.parquet import Row
from knight_tours.store.recipes import Recipe
from knight_tours.store.shards import Stored, read_shards, shard_folders
from knight_tours.text import quote
from tour_engine.errors import BadInput, Inconsistent, TooLarge, Unfinished
from tour_engine.plans import Plan

log = logging.getLogger(__name__)

_AFFORDABLE_SECONDS, _AFFORDABLE_RATIO = 60.0, 3.0
"""The other engine is used if it needs no more than this time, or this many times the first count's."""
_MOST_NEW_COUNTS = 2
"""A run of format 1 whose plan is lost could be the image of any new one, so two new ones may be needed."""


class Thoroughness(NamedTuple):
    """`share` of a stored run's work is swept again in other orders, and the estimate gets `seconds`."""

    second_count: bool
    share: float
    seconds: float | None
    seed: int


@dataclass
class Evidence:
    """`recipes` has the plan of each run whose shards are stored."""

    question: Question
    runs: list[Row]
    recipes: dict[str, Recipe]
    thoroughness: Thoroughness
    checks: list[Check] = field(default_factory=list)

    @property
    def row(self) -> Row:
        return self.runs[-1]

    @property
    def shortfall(self) -> Inconsistent | Unfinished | None:
        if failed := [f"{check.name}: {check.result}" for check in self.checks if check.passed is False]:
            return Inconsistent(
                f"FAILED: {self.question}: {self.row['tours']} is wrong. " + ". ".join(failed)
            )
        if self.thoroughness.second_count and self.row["confirmations"] < 2 and not is_proved_zero(self.row):
            return Unfinished(f"{self.question}: no independent route was found, so it is counted only once")
        return None


def read_thoroughness(checks_only: bool, percent: float, seconds: float | None, seed: int) -> Thoroughness:
    if not isinstance(percent, Real) or not 0 <= float(percent) <= 100:
        raise BadInput(f"reorder must be a percentage from 0 to 100, not {quote(percent)}")
    limit = None if seconds is None else positive_number("the estimate's time", seconds)
    return Thoroughness(not checks_only, percent / 100, limit, whole_number("seed", seed))


def confirm(question: Question, settings: Settings, thoroughness: Thoroughness) -> Evidence:
    """The settings must name a results folder; their plan and effort are for the second count.

    Raises `Inconsistent` if two counts differ.
    """
    second_count, share, seconds, seed = thoroughness
    usual = replace(settings, plan=None, effort=None)
    tours = next(count_questions([question], usual)).tours()
    for _ in range(_MOST_NEW_COUNTS if second_count else 0):
        runs, stored = _on_record(question, usual)
        if runs[-1]["confirmations"] > 1 or not (run := _second_run(question, settings, runs, stored)):
            break
        log.info("%s: counting again, by %s plan %s.", question, run.plan.engine, run.plan.id)
        carry_out(run, [question])[0].tours()
    runs, stored = _on_record(question, usual)
    evidence = Evidence(question, runs, {each.recipe.plan: each.recipe for each in stored}, thoroughness)
    unstored = replace(usual, results=None)
    seconds = seconds or min(60.0, max(2.0, min(run["cpu_seconds"] or 0 for run in runs) / 10))
    evidence.checks += [
        cross_checks.published(question),
        cross_checks.burnside(question, tours, unstored),
        cross_checks.estimated(question, tours, unstored, seconds, seed),
        cross_checks.reordered(runs, stored, usual, share, seed),
    ]
    return evidence


def _on_record(question: Question, settings: Settings) -> tuple[list[Row], list[Stored]]:
    """The question's runs and shards. A run of format 1 gets its route here, if its shards still say it."""
    assert settings.results is not None
    counts = Counts(settings.results)
    runs = counts.runs(question)
    folders = {*shard_folders(settings.results, [question.key])}
    folders |= {
        each for run in runs if question.strip for each in shard_folders(settings.results, plan=run["plan"])
    }
    stored = [
        each
        for each in read_shards(sorted(folders))
        if each.recipe.purpose in ("count", "strip") and family(each.recipe.question) == family(question)
    ]
    for _, fault in wrong_totals(stored, runs):
        raise Inconsistent(fault)
    recipes = {each.recipe.plan: each.recipe for each in stored}
    for run in runs:
        if run["route"] is None and run["plan"] in recipes:
            with suppress(BadInput):
                counts.add([run | {"route": plans.rebuild(recipes[run["plan"]]).route}])
    fill_shared_by(runs := counts.runs(question), counts.everything)
    return runs, stored


def _second_run(
    question: Question, settings: Settings, runs: Sequence[Row], stored: Sequence[Stored]
) -> Run[Any] | None:
    """One that is under way; else the first affordable candidate; else the cheapest."""
    routes = {run["route"] for run in runs} - {None}
    if settings.plan:
        named = runner.run_of(question, "count", settings)
        return None if named.plan.route in routes else named
    for each in stored:
        with suppress(BadInput):
            if (
                each.recipe.plan not in {run["plan"] for run in runs}
                and each.recipe.question.key == question.key
            ):
                plan = plans.rebuild(each.recipe)
                if plan.route not in routes:
                    return runner.start(plan, each.recipe, settings, stored)
    budget = max(_AFFORDABLE_SECONDS, _AFFORDABLE_RATIO * min(run["cpu_seconds"] or 0 for run in runs))
    found = []
    with busy(f"{question}: looking for an independent route", show=settings.progress):
        for plan, recipe in _candidates(question, settings, {run["engine"] for run in runs}, routes):
            if plan.route not in routes:
                found.append((plans.total_cost(plan), plan, recipe))
                if found[-1][0] <= budget:
                    break
    if not found:
        return None
    _, plan, recipe = min(found, key=lambda candidate: candidate[0])
    return runner.start(plan, recipe, settings, runner.stored_for([recipe.question.key], settings))


def _candidates(
    question: Question, settings: Settings, engines: set[str], routes: set[str]
) -> Iterator[tuple[Plan[Any], Recipe]]:
    """The most independent first: the other engine, another cut, a strip in another order."""
    if "prefix" not in engines and not plans.is_bushy(question.problem.graph):
        with suppress(TooLarge):
            yield (plan := plans.prefix_plan(question, settings)), plans.recipe_of(question, plan, settings)
    other = replace(settings, plan_seed=len(routes) if "frontier" in engines else 0)
    with suppress(TooLarge):
        yield (plan := plans.frontier_plan(question, other, routes)), plans.recipe_of(question, plan, other)
    for seed in range(len(routes) + 1) if strips.is_long(question) else ():
        quiet = replace(settings, plan_seed=seed, results=None, progress=False)
        if run := strips.strip_run([question], [question], quiet):
            yield run.plan, run.recipe
