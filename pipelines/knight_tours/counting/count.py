"""Counting: from the store if that can be trusted, else as a term of a strip, else by a plan of its own."""

import logging
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from knight_tours import disk
from knight_tours.counting import reuse, strips
from knight_tours.published import known
from knight_tours.question import Question, in_words
from knight_tours.running import plans, runner
from knight_tours.running.memory import OutOfMemory, TooLittleMemory
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts, make_row
from knight_tours.store.derived import family, fill_shared_by
from knight_tours.store.parquet import Row
from knight_tours.store.recipes import read_recipe
from knight_tours.store.shards import read_shards, shard_folders
from knight_tours.store.verdicts import TRUSTED, complaint
from knight_tours.text import decimal_text, exact_int, plural
from tour_engine.errors import BadInput, Inconsistent, TooLarge, Unfinished

log = logging.getLogger(__name__)

_LONG_SECONDS = 30.0


@dataclass(frozen=True)
class Outcome:
    """What became of one question. With neither a row nor an error, its `--part` is done.

    A row that is a mismatch or a conflict comes with an `Inconsistent` error that gives the numbers.
    Questions that one refusal covers share the same error.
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
            raise part_done(self.question)
        return exact_int(self.row["tours"])


def part_done(question: Question) -> Unfinished:
    return Unfinished(f"{question}: this part is done, but the answer needs the other parts too")


def count_questions(questions: Sequence[Question], settings: Settings) -> Iterator[Outcome]:
    """An outcome for each question, in order. Only `BadInput` ends it early."""
    groups = {question.key: group for group in strips.groups(questions, settings) for question in group}
    counter = _Counter(settings, questions)
    for question in questions:
        if group := groups.get(question.key):
            counter.answer(group, together=True)
            for member in group:
                groups.pop(member.key, None)
        if question.key not in counter.outcomes:
            counter.answer([question], together=False)
        outcome = counter.outcomes[question.key]
        yield replace(outcome, question=question, row=outcome.row and outcome.row | {"board": question.name})


def for_saved_plan(questions: Sequence[Question], settings: Settings) -> Sequence[Question]:
    """Of the kinds that the user left open, the one that the saved plan is for."""
    if settings.plan is None:
        return questions
    kind = read_recipe(settings.plan).question.kind
    return [question for question in questions if question.kind == kind] or questions


def store_rows(results: Path, rows: Sequence[Row]) -> list[Row]:
    try:
        rows = Counts(results).add(rows)
    except BadInput as error:
        lost = f" (the count of {in_words(rows[-1])} is {rows[-1]['tours']})" if rows else ""
        raise BadInput(f"{error}{lost}") from None
    reuse.set_aside_behind(results, rows)
    return list(rows)


def carry_out(run: Run[Any], questions: Sequence[Question]) -> list[Outcome]:
    """Finish a count's or a strip's run, storing each answer as soon as it is known."""
    if results := run.settings.results:
        disk.prepare(results, "counts")
    if run.plan.purpose == "count":
        tours = run.complete()
        return [Outcome(questions[0])] if tours is None else _conclude(run, {questions[0]: tours}, 1)
    outcomes, early = dict[Question, Outcome](), dict[Question, int]()
    try:
        for answers in strips.terms(run, questions):
            early |= answers
            # At the end all the terms get the whole run's cost, which they share.
            last = len(early) == len(questions)
            outcomes |= {
                each.question: each for each in _conclude(run, early if last else answers, len(questions))
            }
    finally:
        if results:  # The run has gone on saving shards since any term was found wrong.
            reuse.set_aside_behind(results, (each.row for each in outcomes.values() if each.row))
    return list(outcomes.values())


def _conclude(run: Run[Any], answers: Mapping[Question, int], shared_by: int) -> list[Outcome]:
    """Store new counts, and report those that disagree with anything."""
    results, figures = run.settings.results, run.figures() | {"shared_by": shared_by}
    rows = [make_row(question, tours, figures) for question, tours in answers.items()]
    if results:
        rows = store_rows(results, rows)
    outcomes = []
    for question, row in zip(answers, rows, strict=True):
        fault = None
        if row["status"] not in TRUSTED:
            fault = complaint(Counts(results).runs(question) if results else [row])
        outcomes.append(Outcome(question, row, error=Inconsistent(fault) if fault else None))
    return outcomes


def _tell_if_known(question: Question, cpu_seconds: float) -> None:
    if cpu_seconds >= _LONG_SECONDS and (values := known.lookup(question)):
        tours, source = decimal_text(values[0].tours), values[0].reference
        log.info("%s is known to be %s, from %s.\nCounting it all the same.", question, tours, source)


class _Counter:
    def __init__(self, settings: Settings, questions: Sequence[Question]) -> None:
        self.settings, self.questions = settings, questions
        self.outcomes: dict[str, Outcome] = {}
        self._everything = cache(Counts(settings.results or Path()).everything)
        self._refusals: dict[Hashable, tuple[int, Unfinished]] = {}
        """For a strip, or under None for all boards, the squares from which memory is too small."""

    def answer(self, asked: Sequence[Question], *, together: bool) -> None:
        """One question, or `together` those terms of a strip that are stored or that its plan reaches."""
        results = self.settings.results
        # Read even for a recount, so that a damaged file is reported before the work and not after it.
        runs = {question.key: Counts(results).runs(question) if results else [] for question in asked}
        wanted = list({question.key: question for question in asked}.values())
        try:
            self._doubt([row for rows in runs.values() for row in rows])
            chosen = {
                key: reuse.given((row["status"] for row in rows), self.settings) for key, rows in runs.items()
            }

            def left(questions: list[Question], plan: str | None = None) -> list[Question]:
                for question in questions:
                    if row := reuse.reusable(runs[question.key], chosen[question.key], plan):
                        fill_shared_by([row], self._everything)
                        self.outcomes[question.key] = Outcome(question, row, reused=True)
                return [question for question in questions if question.key not in self.outcomes]

            if not (wanted := [question for question in left(wanted) if not self._refused(question)]):
                return
            settings = replace(self.settings, recount=any(chosen[each.key].recount for each in wanted))
            _tell_if_known(wanted[-1], known.recorded_seconds(wanted[-1]))
            run: Run[Any] | None
            run = (
                strips.strip_run(wanted, asked, settings)
                if together
                else runner.run_of(wanted[0], "count", settings)
            )
            if run and (wanted := left(strips.covered(run, wanted) if together else wanted, run.plan.id)):
                _tell_if_known(wanted[-1], plans.total_cost(run.plan))
                self.outcomes |= {outcome.question.key: outcome for outcome in carry_out(run, wanted)}
        except (Unfinished, Inconsistent) as error:
            self._fail(
                [question for question in wanted if question.key not in self.outcomes], error, together
            )

    def _doubt(self, rows: Sequence[Row]) -> None:
        """A row of format 1 has no checksum, so it is compared with its shards, if they are there."""
        results, old = self.settings.results, [row for row in rows if row["row_checksum"] is None]
        if not results or self.settings.recount:
            return
        folders = (
            each for plan in {row["plan"] for row in old} for each in shard_folders(results, plan=plan)
        )
        for row, _ in reuse.wrong_totals(read_shards(folders), old):
            row["status"] = "conflict"

    def _refused(self, question: Question) -> bool:
        for squares, error in filter(None, map(self._refusals.get, (None, family(question)))):
            if question.squares >= squares:
                self.outcomes[question.key] = Outcome(question, error=error)
        return question.key in self.outcomes

    def _fail(self, questions: list[Question], error: Unfinished | Inconsistent, together: bool) -> None:
        if together and isinstance(error, TooLarge) and not isinstance(error, TooLittleMemory):
            log.info("No single plan up to %s (%s): counting each length alone.", questions[-1].name, error)
            return
        if together and not isinstance(error, Inconsistent | TooLittleMemory):
            questions = list(filter(strips.is_long, questions))
        if not questions:
            return
        first, text = questions[0], str(error)
        subject = f"{first} and {plural(len(questions) - 1, 'other length')}" if questions[1:] else str(first)
        named = type(error)(text if str(first) in text else f"{subject}: {text}")
        if isinstance(error, TooLittleMemory):
            self._refusals[None] = 0, (named := error)
        elif isinstance(error, OutOfMemory) and len(self.questions) > 1 and strips.is_long(first):
            named = OutOfMemory(f"{named}. No longer board of this strip is tried")
            self._refusals[family(first)] = first.squares, named
        self.outcomes |= {question.key: Outcome(question, error=named) for question in questions}
