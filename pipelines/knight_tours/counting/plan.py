"""A dry run: the time, memory and answer of a count, estimated by really running a sample of its shards."""

import logging
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from knight_tours import disk
from knight_tours.counting import reuse, strips
from knight_tours.counting.count import for_saved_plan
from knight_tours.formats.questions import make_question
from knight_tours.question import COLUMNS, Question
from knight_tours.running import memory, plans, runner, strata
from knight_tours.running.cover import Cover
from knight_tours.running.patience import DAY, HOPELESS_SECONDS, too_long
from knight_tours.running.progress import Meter
from knight_tours.running.strata import Draw
from knight_tours.running.workers import hired
from knight_tours.settings import Settings, make_settings
from knight_tours.store.counts import Counts
from knight_tours.store.parquet import Columns, Row
from knight_tours.store.recipes import Recipe, read_recipe, recipe_text
from tour_engine.errors import BadInput, TooLarge
from tour_engine.plans import Limits, ShardTooLarge

log = logging.getLogger(__name__)

_SHARE_OF_THE_COUNT = 0.08
_SHORTEST_SECONDS, _LONGEST_SECONDS = 1.5, 120.0
"""A shorter sample would mostly measure what is paid once: page faults, and filling the engine's tables."""
_LEAST_DRAWS, _LEAST_PIECES = 4, 12

GUESS_COLUMNS: Columns = (
    *COLUMNS,
    ("action", "text"),
    ("guessed_cpu_seconds", "number"),
    ("share_done", "number"),
)


class _Guess(NamedTuple):
    action: str
    guessed_cpu_seconds: float | None
    share_done: float | None


_REUSE = _Guess("reuse", 0.0, 1.0)


@dataclass(frozen=True)
class DryRun:
    """Errors are standard errors. `peak_bytes` is for the whole run, and `shard_bytes` for one worker.

    `guessed_cpu_seconds` is the planner's own guess, by which `count` decides whether to ask for `--force`.
    """

    recipe: Recipe
    guessed_cpu_seconds: float
    shards: int
    sampled: int
    sample_cpu_seconds: float
    workers: int
    cpu_seconds: float
    cpu_seconds_error: float | None
    peak_bytes: int
    peak_bytes_low: int
    peak_bytes_high: int
    shard_bytes: int
    tours: Decimal
    tours_error: Decimal | None

    def fields(self) -> dict[str, Any]:
        """No field is called `tours`, so that no script can take the estimate for a count."""
        figures = {
            name: value for name, value in vars(self).items() if not name.startswith(("tours", "recipe"))
        }
        return {
            **self.recipe.question.columns(),
            "engine": self.recipe.engine,
            "plan": self.recipe.plan,
            **figures,
            "wall_seconds": self.cpu_seconds / self.workers,
            **estimate_fields(self.tours, self.tours_error),
        }


def estimate_fields(tours: Decimal, error: Decimal | None) -> dict[str, float | None]:
    def finite(value: Decimal | None) -> float | None:
        return float(value) if value is not None and math.isfinite(float(value)) else None

    return {
        "estimated_tours": finite(tours),
        "estimated_tours_error": finite(error),
        "log10_estimated_tours": float(tours.log10()) if tours > 0 else None,
    }


def guesses(questions: Sequence[Question], settings: Settings) -> Iterator[Row]:
    """What `count` would do for each question, and the time that is left of it. Nothing is counted or stored.

    That time is the planner's guess, corrected by the real times of any stored shards.
    """
    questions, quiet = for_saved_plan(questions, settings), replace(settings, results=None)
    found = {question.key: _REUSE for question in questions if _is_reused(question, settings)}
    for group in strips.groups(questions, settings):
        wanted = [question for question in group if question.key not in found]
        if (
            wanted
            and (run := strips.strip_run(wanted, group, quiet))
            and (terms := strips.covered(run, wanted))
        ):
            guess = _Guess("strip", plans.total_cost(run.plan) / len(terms), None)
            found |= {
                term.key: _REUSE if _is_reused(term, settings, run.plan.id) else guess for term in terms
            }
    for question in questions:
        if question.key not in found:
            found[question.key] = _guess_alone(question, settings)
        yield question.columns() | found[question.key]._asdict()


def _is_reused(question: Question, settings: Settings, plan: str | None = None) -> bool:
    runs = Counts(settings.results).runs(question) if settings.results else []
    return bool(reuse.reusable(runs, reuse.given((run["status"] for run in runs), settings), plan))


def _guess_alone(question: Question, settings: Settings) -> _Guess:
    stored, quiet = runner.stored_for([question.key], settings), replace(settings, results=None)
    try:
        run = runner.Run(*plans.choose_plan(question, "count", quiet, stored), quiet)
    except TooLarge:
        return _Guess("refuse", None, None)
    if _is_reused(question, settings, run.plan.id):
        return _REUSE
    run.adopt(stored, vouch=False)
    meter = run.progress()
    return _Guess(run.plan.engine, meter.cpu_seconds_left(), meter.share)


def read_planned(board: object, options: Mapping[str, Any]) -> tuple[Question, Settings]:
    """Without a kind, that of the saved plan, or else open."""
    settings = make_settings(**options)
    kind = options.get("kind") or (read_recipe(settings.plan).question.kind if settings.plan else "open")
    return make_question(board, **{**options, "kind": kind}), settings


def _refined(run: runner.Run[int], trials: int, seed: int) -> runner.Run[int]:
    """The run under a plan with measured orders, which takes up the same stored shards."""
    plan: Any = run.plan
    question, settings = run.recipe.question, run.settings
    if plan.engine != "frontier":
        raise BadInput(f"only the frontier engine has orders to refine, and this plan is for {plan.engine}")
    if (whole_cost := plans.total_cost(plan)) > HOPELESS_SECONDS and not settings.force:
        raise too_long(run.recipe, whole_cost, whole_cost, measured=True)
    budget, own = settings.memory or memory.default_budget(), memory.interpreter_bytes()
    limits = Limits(memory.share_out(budget, own, plan.shared_bytes, 1, threads=True).each)
    steps = trials * sum(map(bool, plan.programs))
    try:
        with Meter(f"{question}, refining", steps, show=settings.progress) as meter:
            marks = [time.process_time()]

            def on_trial() -> None:
                marks.append(time.process_time())
                meter.advance(1, marks[-1] - marks[-2])

            plan = plan.refined(trials, limits, seed, on_trial)
    except ShardTooLarge:
        raise memory.OutOfMemory("refining needs room for a middling shard; raise --memory") from None
    finally:
        plan.cool_down()
    recipe = replace(run.recipe, plan=plan.id, data=plan.describe())
    return runner.start(plan, recipe, settings, runner.stored_for([question.key], settings))


def dry_run(
    question: Question,
    settings: Settings,
    out: Path | None = None,
    sample: int | None = None,
    seed: int = 0,
    refine: int = 0,
) -> DryRun:
    """With `sample`, that many whole shards are run. Without it, a small share of the time is spent."""
    if settings.results:
        disk.prepare(settings.results, "shards")
    run = runner.run_of(question, "count", settings)
    if refine:
        run = _refined(run, refine, seed)
    if out is not None:
        disk.write_file(out, recipe_text(run.recipe).encode())
        log.info("Saved the plan in %s.", out)
    with hired(settings) as hands:
        cores = hands.cores
    plan: Any = run.plan
    costs = {shard: plan.cost(shard) for shard in plan.shards()}
    whole_cost, longest = sum(costs.values()), math.inf
    if sample is None:
        budget = min(max(_SHARE_OF_THE_COUNT * whole_cost, _SHORTEST_SECONDS), _LONGEST_SECONDS)
        sample = strata.affordable(costs, budget, min(_LEAST_DRAWS, max(2, len(costs) // 5)))
        if budget == _LONGEST_SECONDS and sample < _LEAST_PIECES:
            sample, longest = _LEAST_PIECES, budget / _LEAST_PIECES
    layers = strata.draw(plan, costs, sample, seed, longest)
    draws = [draw for stratum in layers for draw in stratum.draws]
    pieces = [draw.piece for draw in draws]
    hopeless = whole_cost > HOPELESS_SECONDS or Cover(plan, run.done).costs(pieces)[2] > DAY * cores
    if hopeless and not settings.force:
        raise too_long(run.recipe, whole_cost, whole_cost / cores, measured=True)
    run.title, run.settings = f"{question}, sampling", replace(settings, force=True)
    run.run_exactly(pieces)
    cover = Cover(plan, run.done)
    records = {draw: cover.pieces(draw.piece) for draw in draws}

    def scale(draw: Draw) -> float:
        return 1.0 if draw.piece == draw.shard else costs[draw.shard] / (plan.cost(draw.piece) or 1.0)

    def seconds(draw: Draw) -> float:
        return scale(draw) * sum(record.cpu_seconds for record in records[draw])

    # Time is estimated as a multiple of the plan's guess, which is known for every shard.
    guessed = float(strata.total(layers, lambda draw: costs[draw.shard])[0])
    measured = float(strata.total(layers, seconds)[0])
    rate = measured / guessed if guessed else 0.0
    _, seconds_error = strata.total(layers, lambda draw: seconds(draw) - rate * costs[draw.shard])
    tours, tours_error = strata.total(
        layers, lambda draw: draw.factor * sum(record.values[0] for record in records[draw])
    )

    workers = max(1, min(cores, len(costs)))
    base = (run.own_bytes or memory.interpreter_bytes()) + plan.shared_bytes
    budget = settings.memory or memory.default_budget()
    peaks = {draw: max(record.peak_bytes for record in records[draw]) for draw in draws}
    seen = max(peaks.values(), default=0)
    # The costliest shard needs the most memory, and is seldom drawn. Memory grows more slowly than cost.
    top = max(costs.values(), default=0.0)
    heaviest = max(draws, key=peaks.__getitem__, default=None)
    growth = max(1.0, top / (plan.cost(heaviest.piece) or top or 1.0)) if heaviest else 1.0
    low, likely, high = (min(int(base + workers * seen * growth**power), budget) for power in (0, 0.5, 1))
    return DryRun(
        recipe=run.recipe,
        guessed_cpu_seconds=whole_cost,
        shards=len(costs),
        sampled=len(draws),
        sample_cpu_seconds=sum(record.cpu_seconds for found in records.values() for record in found),
        workers=workers,
        cpu_seconds=rate * whole_cost if guessed else measured,
        cpu_seconds_error=None if seconds_error is None else float(seconds_error),
        peak_bytes=likely,
        peak_bytes_low=low,
        peak_bytes_high=high,
        shard_bytes=int(seen * growth**0.5),
        tours=tours / plan.divisor,
        tours_error=None if tours_error is None else tours_error / plan.divisor,
    )
