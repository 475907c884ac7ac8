"""`plan`: the time and memory of a count, estimated by really running a sample of its shards."""

import logging
import math
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Unpack, cast

from knight_tours import disk
from knight_tours.counting.asking import one_question
from knight_tours.options import (
    ByOptions,
    FilePath,
    PlanOptions,
    QuestionOptions,
    RunOptions,
    keywords,
    out_path,
    whole_number,
)
from knight_tours.question_row import QuestionRow
from knight_tours.records import fields
from knight_tours.running import memory, plans, runner, strata
from knight_tours.running.cover import Cover
from knight_tours.running.patience import DAY, HOPELESS_SECONDS, too_long
from knight_tours.running.progress import Meter
from knight_tours.running.runner import Run
from knight_tours.running.strata import Draw
from knight_tours.running.workers import hired
from knight_tours.store.recipes import recipe_text
from tour_engine.errors import BadInput
from tour_engine.plans import Limits, Plan, Shard, ShardTooLarge

if TYPE_CHECKING:
    from tour_engine.frontier import FrontierPlan

log = logging.getLogger(__name__)

_SHARE_OF_THE_COUNT = 0.08
_SHORTEST_SECONDS, _LONGEST_SECONDS = 1.5, 120.0
"""A shorter sample would mostly measure what is paid once: page faults, and filling the engine's tables."""
_LEAST_DRAWS, _LEAST_PIECES, _ENOUGH_TO_DRAW_FROM = 4, 12, 50
_SHORT = 0.3
"""The share of a piece's allowed time below which its parent is likely to be within it too."""


class _Options(QuestionOptions, ByOptions, RunOptions, PlanOptions): ...


@dataclass(frozen=True, kw_only=True)
class Cost(QuestionRow):
    """The error is a standard error. `peak_bytes` is for the whole run, and `shard_bytes` for one worker.

    `guessed_cpu_seconds` is the planner's own guess, by which `count` decides whether to ask first.
    """

    engine: str
    plan: str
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

    @property
    def label(self) -> str:
        return self.unique_words()

    @property
    def wall_seconds(self) -> float:
        return self.cpu_seconds / self.workers


@keywords
def plan(
    board: object,
    *,
    out: FilePath | None = None,
    sample: int | None = None,
    refine: int = 0,
    seed: int = 0,
    **options: Unpack[_Options],
) -> dict[str, object]:
    """Plan a count, and measure its time and memory on a sample of its shards. `out` saves the plan.

    With `sample`, that many whole shards are run; without it, a small share of the count's time is spent.
    `refine` is a number of trials that improve the plan's orders. The dict is what `plan --json` prints.
    """
    question, settings = one_question(board, options)
    size, seed = None if sample is None else whole_number("sample", sample, 2), whole_number("seed", seed)
    trials, path = whole_number("refine", refine), out_path(out)
    if settings.results:
        disk.prepare(settings.results, "shards")
    run = runner.run_of(question, "count", settings)
    if trials:
        run = _refined(run, trials, seed)
    if path:
        disk.write_file(path, recipe_text(run.recipe).encode())
        log.info("Saved the plan in %s.", path)
    return fields(_measured(run, size, seed))


def _refined(run: Run[object], trials: int, seed: int) -> Run[object]:
    """The run under a plan with measured orders, which takes up the same stored shards."""
    plan, question, settings = cast("FrontierPlan", run.plan), run.recipe.question, run.settings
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


def _finer(plan: Plan[object], costs: dict[Shard, float]) -> tuple[dict[Shard, float], float]:
    """A cover with enough shards that a few are a small share of the work, and the guess for the count."""
    costs, whole = dict(costs), sum(costs.values())
    while len(costs) < _ENOUGH_TO_DRAW_FROM and (
        children := plan.split(top := max(costs, key=costs.__getitem__))
    ):
        costs |= (own := {child: plan.cost(child) for child in children})
        if (cost := costs.pop(top)) > strata.WHOLE_SECONDS:
            whole += sum(own.values()) - cost
    return costs, whole


class _Timing(NamedTuple):
    draw: Draw
    seconds: float
    peak_bytes: int


def _timed(run: Run[object], draws: list[Draw]) -> list[_Timing]:
    run.run_exactly([draw.piece for draw in draws])
    records = map(Cover(run.plan, run.done).pieces, (draw.piece for draw in draws))
    return [
        _Timing(draw, sum(each.cpu_seconds for each in own), max(each.peak_bytes for each in own))
        for draw, own in zip(draws, records, strict=True)
    ]


def _timings(run: Run[object], draws: list[Draw], longest: float) -> list[_Timing]:
    """A shard's last timing is the one that counts.

    The guess for a small piece can be a thousand times too high, and its time is then mostly overhead. So a
    piece that proves short gives way to its parent. Pieces are not kept, or the count would split as far.
    """
    timings = _timed(run, [draw for draw in draws if not draw.above])
    waiting = [draw for draw in draws if draw.above]
    while waiting:
        trial = Run(run.plan, run.recipe, replace(run.settings, results=None))
        trial.title = run.title
        timings += (last := _timed(trial, waiting))
        waiting = [each.draw.above for each in last if each.draw.above and each.seconds < _SHORT * longest]
    return timings


def _measured(run: Run[object], sample: int | None, seed: int) -> Cost:
    plan, question, settings = run.plan, run.recipe.question, run.settings
    with hired(settings) as hands:
        cores = hands.cores
    costs = top_level = {shard: plan.cost(shard) for shard in plan.shards()}
    whole_cost = split_cost = sum(costs.values())
    longest = math.inf
    if sample is None:
        budget = min(max(_SHARE_OF_THE_COUNT * whole_cost, _SHORTEST_SECONDS), _LONGEST_SECONDS)
        if whole_cost > _LONGEST_SECONDS:
            costs, split_cost = _finer(plan, costs)
        sample = strata.affordable(costs, budget, min(_LEAST_DRAWS, max(2, len(costs) // 5)))
        if budget == _LONGEST_SECONDS and sample < _LEAST_PIECES:
            sample, longest = _LEAST_PIECES, budget / _LEAST_PIECES
    layers = strata.draw(plan, costs, sample, seed, longest)
    draws = [draw for stratum in layers for draw in stratum.draws]
    left = Cover(plan, run.done).costs(draw.piece for draw in draws)[2]
    if (whole_cost > HOPELESS_SECONDS or left > DAY * cores) and not settings.force:
        raise too_long(run.recipe, whole_cost, whole_cost / cores, measured=True)
    run.title, run.settings = f"{question}, sampling", replace(settings, force=True)
    timings = _timings(run, draws, longest)
    seconds = {each.draw.shard: each.draw.scale * each.seconds for each in timings}

    # Time is estimated as a multiple of the plan's guess, which is known for every shard.
    guessed = strata.total(layers, lambda draw: costs[draw.shard])[0]
    measured = strata.total(layers, lambda draw: seconds[draw.shard])[0]
    rate = measured / guessed if guessed else 0.0
    _, seconds_error = strata.total(layers, lambda draw: seconds[draw.shard] - rate * costs[draw.shard])

    at_once = max(1, min(cores, len(top_level)))
    base = (run.own_bytes or memory.interpreter_bytes()) + plan.shared_bytes
    room = settings.memory or memory.default_budget()
    # The costliest shard needs the most memory, and is seldom drawn. Memory grows more slowly than cost.
    seen, growth = 0, 1.0
    if timings:
        heaviest, _, seen = max(timings, key=lambda each: each.peak_bytes)
        growth = max(1.0, heaviest.scale * max(top_level.values()) / (costs[heaviest.shard] or math.inf))
    low, likely, high = (min(int(base + at_once * seen * growth**power), room) for power in (0, 0.5, 1))
    return Cost(
        **vars(question.row),
        engine=plan.engine,
        plan=plan.id,
        guessed_cpu_seconds=whole_cost,
        shards=len(top_level),
        sampled=len(draws),
        sample_cpu_seconds=sum(each.seconds for each in timings),
        workers=cores if plan.shares_work else at_once,
        cpu_seconds=rate * split_cost if guessed else measured,
        cpu_seconds_error=seconds_error and seconds_error * split_cost / (sum(costs.values()) or 1.0),
        peak_bytes=likely,
        peak_bytes_low=low,
        peak_bytes_high=high,
        shard_bytes=min(int(seen * growth**0.5), room),
    )
