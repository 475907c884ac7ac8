"""Answering questions: from the store if it can be trusted, else by a sweep or a plan each."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace

from knight_tours.question import Question
from knight_tours.running import plans, strips
from knight_tours.running.job import Job
from knight_tours.running.settings import Settings
from knight_tours.store import shards as shard_store
from knight_tours.store.counts import Counts
from knight_tours.store.files import Row, exact_int
from knight_tours.store.recipes import read_recipe
from knight_tours.store.verdicts import TRUSTED, complaint, title
from tour_engine.errors import BadInput, Inconsistent, TooLarge, Unfinished

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What became of one question. With neither a row nor an error, its `--part` is done.

    A row that is a mismatch or a conflict comes with an `Inconsistent` error that gives the numbers.
    """

    question: Question
    row: Row | None = None
    reused: bool = False
    error: Unfinished | Inconsistent | None = None

    def tours(self) -> int:
        """The count, or the error that stands in its place."""
        if self.error is not None:
            raise self.error
        if self.row is None:
            raise Unfinished(f"{self.question}: this part is done, but the count needs the other parts too")
        return exact_int(self.row["tours"])


def count_questions(questions: Sequence[Question], settings: Settings) -> Iterator[Outcome]:
    """An outcome for each question, in order. Only `BadInput` ends it early."""
    sweeps = {question.key: group for group in strips.groups(questions, settings) for question in group}
    outcomes: dict[str, Outcome] = {}
    with ExitStack() as stack:
        counter = _Counter(settings, stack)
        for question in questions:
            if question.key in sweeps:
                group = sweeps[question.key]
                outcomes.update(counter.sweep(group))
                for member in group:
                    sweeps.pop(member.key, None)
            if question.key not in outcomes:
                outcomes[question.key] = counter.one(question)
            outcome = outcomes[question.key]
            row = outcome.row and outcome.row | {"board": question.name}
            yield replace(outcome, question=question, row=row)


def for_saved_plan(questions: Sequence[Question], settings: Settings) -> Sequence[Question]:
    """Of the kinds that the user left open, the one that the saved plan is for."""
    if settings.plan is None:
        return questions
    kind = read_recipe(settings.plan).question.kind
    return [question for question in questions if question.kind == kind] or questions


def on_cluster(settings: Settings) -> AbstractContextManager[None]:
    if settings.dask is None:
        return nullcontext()
    from knight_tours.running import cluster

    return cluster.connect(settings.dask)


def store(counts: Counts | None, answers: Sequence[tuple[Question, Row]]) -> list[Outcome]:
    """Store new rows, and report those that disagree with anything."""
    rows = [row for _, row in answers]
    if counts and rows:
        try:
            rows = counts.add(rows)
        except BadInput as error:
            raise BadInput(f"{error} (the count of {title(rows[-1])} is {rows[-1]['tours']})") from None
    outcomes = []
    for (question, _), row in zip(answers, rows, strict=True):
        fault = None
        if row["status"] not in TRUSTED:
            fault = complaint(counts.runs(question) if counts else [row])
        outcomes.append(Outcome(question, row, error=Inconsistent(fault) if fault else None))
    return outcomes


class _Counter:
    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self.settings, self._stack, self._ready = settings, stack, False
        self.counts = Counts(settings.results) if settings.results else None

    def one(self, question: Question) -> Outcome:
        settings = self.settings
        runs = self._runs(question)
        if not settings.names_a_plan and (reused := self._reuse(question, runs)):
            return reused
        fresh = self._distrusts(runs)
        try:
            stored = []
            if settings.results and not fresh:
                stored = shard_store.read_jobs(shard_store.job_folders(settings.results, [question.key]))
            began = time.monotonic()
            plan, recipe = plans.choose_plan(question, settings, stored)
            planning = time.monotonic() - began
            if reused := self._reuse(question, runs, recipe.plan):
                return reused
            self._get_ready()
            job = Job(plan, recipe, settings, stored)
            row = job.count(question, planning, alone=fresh)
        except (Unfinished, Inconsistent) as error:
            return _failure(question, error)
        if row is None:
            return Outcome(question)
        (outcome,) = store(self.counts, [(question, row)])
        if job.log and not settings.part:
            job.log.tidy()
        return outcome

    def sweep(self, group: Sequence[Question]) -> dict[str, Outcome]:
        """Outcomes for those of the group that are stored or that a sweep reaches."""
        runs = {question.key: self._runs(question) for question in group}
        outcomes = {}
        if not self.settings.names_a_plan:
            outcomes = {q.key: reused for q in group if (reused := self._reuse(q, runs[q.key]))}
        wanted = list({question.key: question for question in group if question.key not in outcomes}.values())
        if not wanted:
            return outcomes
        try:
            fresh = any(map(self._distrusts, runs.values()))
            sweep = strips.Sweep.of(wanted, group, self.settings, fresh=fresh)
            if sweep is None:
                return outcomes
            wanted = [question for question in wanted if sweep.covers(question)]
            plan = sweep.job.recipe.plan
            outcomes |= {q.key: reused for q in wanted if (reused := self._reuse(q, runs[q.key], plan))}
            if wanted := [question for question in wanted if question.key not in outcomes]:
                self._get_ready()
                for answers in sweep.rows(wanted):
                    outcomes |= {outcome.question.key: outcome for outcome in store(self.counts, answers)}
        except TooLarge as error:
            log.info("No single sweep up to %s (%s): counting each length alone.", wanted[-1].name, error)
        except (Unfinished, Inconsistent) as error:
            lost = (q for q in wanted if strips.is_long(q) or isinstance(error, Inconsistent))
            outcomes |= {q.key: _failure(q, error) for q in lost if q.key not in outcomes}
        return outcomes

    def _runs(self, question: Question) -> list[Row]:
        """Read even for a recount, so that a damaged file is reported before the work and not after it."""
        return self.counts.runs(question) if self.counts else []

    def _distrusts(self, runs: Sequence[Row]) -> bool:
        """The shards behind a wrong count are no better than the count."""
        return self.settings.recount or any(row["status"] not in TRUSTED for row in runs)

    def _reuse(self, question: Question, runs: Sequence[Row], plan: str | None = None) -> Outcome | None:
        if self._distrusts(runs):
            return None
        for row in reversed(runs):
            if self.settings.engine in ("auto", row["engine"]) and plan in (None, row["plan"]):
                return Outcome(question, row, reused=True)
        return None

    def _get_ready(self) -> None:
        """Neither the cluster nor the right to write is needed until something must be counted."""
        if not self._ready:
            if self.counts:
                self.counts.prepare()
            self._stack.enter_context(on_cluster(self.settings))
            self._ready = True


def _failure(question: Question, error: Unfinished | Inconsistent) -> Outcome:
    text = str(error)
    return Outcome(question, error=type(error)(text if str(question) in text else f"{question}: {text}"))
