"""The checks of a count that need no second full count."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from knight_tours import disk
from knight_tours.counting.estimate import estimate_of
from knight_tours.published import values
from knight_tours.question import Question
from knight_tours.running import plans, runner
from knight_tours.running.progress import busy
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store.rows import Count
from knight_tours.store.shards import REORDERED, Record, Stored, by_plan
from knight_tours.text import decimal_text, in_time, plural
from tour_engine.errors import BadInput, Unfinished

if TYPE_CHECKING:
    from tour_engine.frontier import FrontierPlan

log = logging.getLogger(__name__)

_MOST_ERRORS = 5
"""An estimate this many standard errors away is a fault."""


class Check(NamedTuple):
    """`passed` is None if the check does not apply or decides nothing."""

    name: str
    passed: bool | None
    result: str

    @property
    def verdict(self) -> str:
        return {True: "passed", False: "FAILED", None: "no verdict"}[self.passed]


def published(question: Question) -> Check:
    """A count that differs from one has not come this far."""
    references = ", ".join(value.reference for value in values.lookup(question))
    return Check(
        "Published values",
        bool(references) or None,
        f"equal to {references}" if references else "none shipped",
    )


def burnside(question: Question, tours: int, settings: Settings) -> Check:
    from tour_engine.frontier import congruence

    name = "Burnside's congruence"
    try:
        with busy(f"{question}: planning the symmetric tours", show=settings.progress):
            found = congruence(question.problem)
        if found is None:
            return Check(name, None, "symmetry says nothing about this count")
        run = Run(found.fixed, plans.recipe_of(question, found.fixed, settings), settings)
        run.title = f"{question}: symmetric tours"
        fixed = run.complete() or 0
    except Unfinished as error:
        return Check(name, None, str(error).splitlines()[0])
    classes, remainder = divmod(tours + fixed, found.modulus)
    total = f"the other symmetries fix {decimal_text(fixed)} tours in all; with the count, that is"
    if remainder:
        return Check(name, False, f"{total} {remainder} modulo {found.modulus}, not 0")
    return Check(name, True, f"{total} {found.modulus} times {decimal_text(classes)}, the number of classes")


def estimated(question: Question, tours: int, settings: Settings, seconds: float, seed: int) -> Check:
    name = "An independent estimate"
    try:
        guess = estimate_of(replace(question, by=()), settings, seconds, seed)
    except (Unfinished, BadInput) as refusal:
        return Check(name, None, str(refusal).splitlines()[0])
    off, result = abs(guess.tours - tours), f"{guess.tours:.6e}" if guess.tours else "0"
    if guess.error is None or not guess.trusted:
        left = f"its {in_time(seconds)} ran out with the first digits unchecked, as {guess.doubt}"
        return Check(name, None, f"{left}. Give it more --seconds")
    error = max(guess.error, Decimal(tours) / 10**6)  # Its weights are floats.
    errors = off / error if error else Decimal("Infinity" if off else 0)
    result += f", standard error {error or 0:.2g}, in {in_time(seconds)} with seed {seed}"
    return Check(name, errors < _MOST_ERRORS, f"{result}: {errors:.1f} errors away")


def reordered(
    runs: Sequence[Count], stored: Sequence[Stored], settings: Settings, share: float, seed: int
) -> Check:
    """The largest shards, and random others with `share` of the work: no value may depend on the levels."""
    name, counted = "Shards swept in other orders", {run.plan for run in runs if run.engine == "frontier"}
    groups = [g for g in by_plan(stored) if g[0].recipe.plan in counted and g[0].recipe.purpose == "count"]
    if not share or not groups or not groups[0][0].records:
        return Check(
            name, None, "none was asked for" if groups else "no shards of a frontier plan are stored"
        )
    first = runner.replay(groups[0], settings, vouch=False)
    records = sorted(first.done.values())
    (largest, drawn), again = _draw(records, share, seed), _in_other_orders(first, settings, seed)
    originals, faults = replace(groups[0][0], records=first.done), []
    # Each of the largest goes alone, so that it has all the memory.
    for batch in [*([record] for record in largest), drawn]:
        faults += again.compare(originals, [record.shard for record in batch])
    if faults:
        return Check(name, False, "; ".join(faults))
    chosen = largest + drawn
    work, whole = (sum(record.work for record in each) for each in (chosen, records))
    part = f"{plural(len(chosen), 'shard')} of plan {first.plan.id}, {work / (whole or 1):.1%} of its work"
    which = f"the widest{', a heavy one' * (len(largest) - 1)} and {len(drawn):,} drawn by seed {seed}"
    return Check(name, True, f"{part}{f': {which}' * (work < whole)}. All are as stored")


def _draw(records: Sequence[Record], share: float, seed: int) -> tuple[list[Record], list[Record]]:
    """The widest shard and the heaviest that `share` of the work pays for; then random others for as much.

    A shard that lacks memory repeats work to fit, so the greatest peak need not be the largest shard's. One
    that is more than `share` alone is passed over: in other orders it may not fit, and cost many times that.
    """
    shuffled = random.Random(seed).sample(records, len(records))
    wanted = share * sum(record.work for record in records)
    widest = max(shuffled, key=attrgetter("peak_bytes"))
    heavy = max((r for r in shuffled if r.work <= wanted), key=attrgetter("work"), default=widest)
    largest = [*dict.fromkeys([widest, heavy])]
    others, drawn = [record for record in shuffled if record not in largest], []
    while others and wanted > 0:
        drawn.append(others.pop())
        wanted -= drawn[-1].work
    return largest, drawn


def _in_other_orders(first: Run[object], settings: Settings, seed: int) -> Run[object]:
    """It resumes from a results folder of its own, where it cannot take up the shards that it is to check."""
    plan, question = cast("FrontierPlan", first.plan).reordered(seed), first.recipe.question
    apart = replace(settings, results=_writable(settings.results), force=True)
    stored = runner.stored_for([question.key], apart, plan.id)
    run = runner.start(plan, replace(first.recipe, plan=plan.id, data=plan.describe()), apart, stored)
    run.title = f"{question}, in other orders"
    if run.done:
        log.info("%s: resuming from %s in %s.", run.title, plural(len(run.done), "shard"), apart.results)
    return run


def _writable(results: Path | None) -> Path | None:
    """A folder that can only be read is checked all the same."""
    try:
        if results:
            disk.prepare(results / REORDERED, "shards")
    except BadInput:
        return None
    return results and results / REORDERED
