"""An unbiased estimate of a count, in a given time. Nothing is read from the results, or stored."""

import logging
import math
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count, takewhile
from typing import Unpack

from knight_tours.formats.questions import make_question
from knight_tours.options import MachineOptions, QuestionOptions, keywords, positive_number, whole_number
from knight_tours.question import Question
from knight_tours.records import fields
from knight_tours.running import memory, plans
from knight_tours.running.progress import busy
from knight_tours.running.runner import Run
from knight_tours.running.workers import hired
from knight_tours.settings import Settings, make_settings
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.plans import Totals

log = logging.getLogger(__name__)

_MOST_SECONDS = 1_000_000
_USUAL_BYTES, _LEAST_BYTES = 256 * memory.MIB, 32 * memory.MIB
"""For one population."""


class _Options(QuestionOptions, MachineOptions): ...


@dataclass(frozen=True, repr=False)
class Estimate:
    """`tours` is no count. `error` is its standard error, or None if nothing is known of it.

    `doubt` says why the error cannot be trusted, if so. `states` is the population of each replicate.
    """

    question: Question
    tours: Decimal
    error: Decimal | None
    doubt: str | None
    replicates: int
    states: int
    seed: int
    cpu_seconds: float = field(compare=False)

    @property
    def trusted(self) -> bool:
        return self.doubt is None

    @property
    def relative_error(self) -> float | None:
        if self.error is None or (self.error and self.tours <= 0):
            return None
        return float(self.error / self.tours) if self.error else 0.0

    def fields(self) -> dict[str, object]:
        """What `--json` prints. No field is called `tours`, so that no script can take this for a count."""
        names = ("relative_error", "trusted", "doubt", "replicates", "states", "seed", "cpu_seconds")
        return {
            **fields(self.question.row),
            "estimated_tours": _finite(self.tours),
            "estimated_tours_error": _finite(self.error),
            "log10_estimated_tours": float(self.tours.log10()) if self.tours > 0 else None,
            **{name: getattr(self, name) for name in names},
        }

    def __str__(self) -> str:
        """The estimate to the second digit of its error."""
        if self.error == 0:
            return f"about {self.tours} tours, standard error 0"
        if self.error is None:
            return f"about {f'{self.tours:.1e}' if self.tours else 0} tours, standard error unknown"
        places = max(1, self.tours.adjusted() - self.error.adjusted() + 1)
        share = "" if self.relative_error is None else f" ({Decimal(f'{self.relative_error:.1e}'):%})"
        return f"about {self.tours:.{places}e} tours, standard error {self.error:.1e}{share}"

    def __repr__(self) -> str:
        return (
            f"<Estimate of {self.question}: {self}{'' if self.trusted else f'; not trusted: {self.doubt}'}>"
        )


def _finite(value: Decimal | None) -> float | None:
    return float(value) if value is not None and math.isfinite(float(value)) else None


@keywords
def estimate(board: object, *, seconds: float = 10.0, seed: int = 0, **options: Unpack[_Options]) -> Estimate:
    """An unbiased estimate of the number of tours of a board or graph, from at most `seconds` of work.

    The result has `tours` and its standard `error` as Decimals, `relative_error`, `trusted`, `doubt` (why
    not), and `fields()`, which is what `knight-tours estimate --json` prints.
    """
    return estimate_of(make_question(board, **options), make_settings(**options), seconds, seed)


def estimate_of(question: Question, settings: Settings, seconds: float, seed: int) -> Estimate:
    """`seconds` is wall time, after planning and compiling. A run that would take longer is cut short."""
    seconds, seed = positive_number("seconds", seconds), whole_number("the seed", seed)
    if seconds > _MOST_SECONDS:
        raise BadInput(f"seconds must be at most {_MOST_SECONDS:,}, not {quote(seconds)}")
    if question.where or question.lengths or question.arcs:
        raise BadInput(
            "an estimate cannot follow --where, --length or --one-way, as it samples only whole tours"
        )
    settings = replace(settings, results=None, part=None, force=True)
    with hired(settings) as workers:
        cores = workers.cores
    with busy(f"{question}: planning", show=settings.progress):
        plan = plans.engine_module("estimating").make_estimate_plan(
            question.problem, seconds=seconds, workers=cores, memory=_room(settings, cores), seed=seed
        )
        plan.warm_up()
    run = Run(plan, plans.recipe_of(question, plan, settings), settings)
    run.title = f"{question}, estimating"

    def so_far() -> Estimate:
        summary = plan.finish(_leading(run))
        used = round(sum(record.cpu_seconds for record in run.done.values()), 3)
        figures = summary.tours, summary.error, summary.doubt, summary.replicates
        return Estimate(question, *figures, plan.states, seed, used)

    deadline = math.inf
    try:
        with closing(run.steps()) as steps:
            for record in steps:
                # The time runs from the start of the first replicate, as workers may need seconds to wake.
                deadline = min(deadline, time.monotonic() - record.cpu_seconds + seconds)
                if record.shard == (0,) and plan.is_whole(record.values):
                    break
                if time.monotonic() > deadline and 2 <= len(_leading(run)) < plan.replicates:
                    log.info(
                        "The time ran out after %d of %d replicates.", len(_leading(run)), plan.replicates
                    )
                    break
    except KeyboardInterrupt:
        if _leading(run) and (partial := so_far()).trusted:
            log.info("So far, from %d replicates: %s.", partial.replicates, partial)
        raise
    return so_far()


def _leading(run: Run[object]) -> Totals:
    """The replicates up to the first unfinished one. Taking all would favour the quick, whose states died."""
    shards = takewhile(run.done.__contains__, ((index,) for index in count()))
    return {shard: run.done[shard].values for shard in shards}


def _room(settings: Settings, cores: int) -> int:
    """The bytes for a population. They follow from the options alone, so that a run can be repeated."""
    if settings.memory is None:
        return _USUAL_BYTES
    return max(_LEAST_BYTES, (settings.memory - 2 * memory.WORKER_PROCESS) // cores)
