"""Answering questions: from the store if that can be trusted, else as terms of a strip, else one by one."""

import logging
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from knight_tours import disk
from knight_tours.counting import reuse, strips
from knight_tours.published import known
from knight_tours.question import Question
from knight_tours.running import plans, runner
from knight_tours.running.memory import OutOfMemory, TooLittleMemory
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store.censuses import hash_of, write_census
from knight_tours.store.counts import Counts, make_row
from knight_tours.store.rows import Count
from knight_tours.store.shards import Stored, folders_by_question, read_shards, shard_folders
from knight_tours.store.verdicts import complaint
from knight_tours.text import decimal_text, plural
from tour_engine.errors import BadInput, Inconsistent, TooLarge, Unfinished
from tour_engine.plans import CountPlan

log = logging.getLogger(__name__)

_LONG_SECONDS = 30.0
_FRESH_SECONDS = 10.0
"""For this long, one listing of the folder of shards serves every question."""


@dataclass(frozen=True, kw_only=True)
class Answer(Count):
    reused: bool = False


@dataclass(frozen=True)
class Outcome:
    """What became of one question: a row, an error, or for a mismatch or a conflict both.

    Questions that one refusal covers share the same error.
    """

    question: Question
    row: Answer | None = None
    error: Unfinished | Inconsistent | None = None

    def tours(self) -> int:
        """The count, or the error that stands in its place."""
        if self.error:
            raise self.error
        assert self.row
        return self.row.tours


def count_questions(questions: Sequence[Question], settings: Settings) -> Iterator[Outcome]:
    """An outcome for each question, in order. Only `BadInput` ends it early."""
    groups = {question.key: group for group in strips.groups(questions, settings) for question in group}
    counter = _Counter(settings, several=len(questions) > 1)
    for question in questions:
        if group := groups.get(question.key):
            counter.answer(group, together=True)
            for member in group:
                groups.pop(member.key, None)
        if question.key not in counter.outcomes:
            counter.answer([question], together=False)
        outcome = counter.outcomes[question.key]
        if question.by and outcome.row and not outcome.error:
            outcome = replace(outcome, error=_against_the_plain_count(question, outcome.row, settings))
        # Another file may hold the same board or graph, under other names.
        yield Outcome(question, outcome.row and replace(outcome.row, **vars(question.row)), outcome.error)


def _against_the_plain_count(
    question: Question, row: Count, settings: Settings
) -> Unfinished | Inconsistent | None:
    plain = next(count_questions([replace(question, by=())], settings.usual()))
    if plain.row and plain.row.tours != row.tours:
        totals = f"the rows add up to {row.tours_text}, but the count is {plain.row.tours_text}"
        return Inconsistent(f"CONFLICT: {question}: {totals}")
    return plain.error


def store_rows(store: Counts, rows: Sequence[Count]) -> list[Count]:
    try:
        stored = store.add(rows)
    except BadInput as error:
        lost = f" (the count of {rows[-1].in_words()} is {rows[-1].tours_text})" if rows else ""
        raise BadInput(f"{error}{lost}") from None
    reuse.set_aside_behind(store.results, stored)
    return stored


def carry_out(run: Run[object], questions: Sequence[Question], store: Counts | None) -> list[Outcome]:
    """Finish a count's or a strip's run, storing each answer as soon as it is known."""
    if store:
        disk.prepare(store.results, "counts")
    if run.plan.purpose == "count":
        if run.complete() is None:
            return [Outcome(questions[0], error=run.settings.part_done(questions[0]))]
        return _conclude({questions[0]: row_of(run, questions[0], store.results if store else None)}, store)
    terms = [*questions, *(_earlier_terms(run, questions, store) if store and run.done else ())]
    outcomes, known = dict[Question, Outcome](), dict[Question, int]()
    try:
        for answers in strips.terms(cast(strips.StripRun, run), terms):
            known |= answers
            # At the end every term is stored again, with its share of the whole run's cost.
            figures, stored = (
                run.figures(),
                enumerate((known if len(known) == len(terms) else answers).items()),
            )
            rows = {
                each: make_row(each, tours, figures.share(place, len(terms)))
                for place, (each, tours) in stored
            }
            outcomes |= {each.question: each for each in _conclude(rows, store)}
    finally:
        if store:  # The run has gone on saving shards since any term was found wrong.
            reuse.set_aside_behind(store.results, (each.row for each in outcomes.values() if each.row))
    return [outcomes[question] for question in questions if question in outcomes]


def _earlier_terms(run: Run[object], asked: Sequence[Question], store: Counts) -> list[Question]:
    """Those that a strip's run stored before it was interrupted."""
    own, keys = (run.plan.id, run.recipe.question.family), {question.key for question in asked}
    rows = (row for row in store.everything() if row.question not in keys and row.is_trusted())
    return list(filter(None, (Question.from_row(row) for row in rows if row.run() == own)))


def row_of(run: Run[object], question: Question, results: Path | None) -> Count:
    """Of a count that is complete. The rows of a census are stored at once, before any row can name them."""
    census = cast(CountPlan, run.plan).census(run.totals())
    row = make_row(question, sum(census.values()), run.figures(), hash_of(census) if question.by else None)
    if question.by and results:
        write_census(results, row, question, census)
    return row


def _conclude(answers: Mapping[Question, Count], store: Counts | None) -> list[Outcome]:
    """Store new counts, and report those that disagree with anything."""
    rows, outcomes = list(answers.values()), []
    for question, row in zip(answers, store_rows(store, rows) if store else rows, strict=True):
        fault = None if row.is_trusted() else complaint(store.runs(question) if store else [row])
        outcomes.append(Outcome(question, Answer(**vars(row)), Inconsistent(fault) if fault else None))
    return outcomes


def _tell_if_known(question: Question, cpu_seconds: float) -> None:
    if cpu_seconds >= _LONG_SECONDS and not question.by and (values := known.lookup(question)):
        log.info(
            "%s is known to be %s, from %s.", question, decimal_text(values[0].tours), values[0].reference
        )


class _Counter:
    def __init__(self, settings: Settings, *, several: bool) -> None:
        self.settings, self._several = settings, several
        self.outcomes: dict[str, Outcome] = {}
        self._store = Counts(settings.results) if settings.results else None
        self._folders: dict[str, list[Path]] = {}
        self._stale_at = 0.0
        self._refusals: dict[Hashable, tuple[int, Unfinished]] = {}
        """For a strip, or under None for all boards, the squares from which memory is too small."""

    def answer(self, asked: Sequence[Question], *, together: bool) -> None:
        """One question, or `together` those terms of a strip that are stored or that its plan reaches."""
        # Read even for a recount, so that a damaged file is reported before the work and not after it.
        runs = {question.key: self._store.runs(question) if self._store else [] for question in asked}
        wanted = list({question.key: question for question in asked}.values())
        try:
            doubted = self._doubted([row for rows in runs.values() for row in rows])

            def left(questions: list[Question], plan: str | None = None) -> list[Question]:
                for question in questions:
                    if question.key not in doubted and (
                        row := reuse.reusable(runs[question.key], self.settings, plan)
                    ):
                        self.outcomes[question.key] = Outcome(question, Answer(**vars(row), reused=True))
                return [question for question in questions if question.key not in self.outcomes]

            if not (wanted := [question for question in left(wanted) if not self._refused(question)]):
                return
            recount = self.settings.recount or any(question.key in doubted for question in wanted)
            settings = replace(self.settings, recount=recount)
            _tell_if_known(wanted[-1], known.recorded_seconds(wanted[-1]))
            run: Run[object] | None
            if together:
                run = strips.strip_run(wanted, asked, settings)
                wanted = strips.covered(run, wanted) if run else wanted
            else:
                run = runner.run_of(wanted[0], "count", settings, self._shards(wanted[0], recount))
            if run and (wanted := left(wanted, run.plan.id)):
                _tell_if_known(wanted[-1], plans.total_cost(run.plan))
                self.outcomes |= {each.question.key: each for each in carry_out(run, wanted, self._store)}
        except (Unfinished, Inconsistent) as error:
            self._fail(
                [question for question in wanted if question.key not in self.outcomes], error, together
            )

    def _shards(self, question: Question, recount: bool) -> list[Stored]:
        if self._store and time.monotonic() > self._stale_at:
            self._folders = folders_by_question(self._store.results)
            self._stale_at = time.monotonic() + _FRESH_SECONDS
        return read_shards(self._folders.get(question.key[:16], ()), recount=recount)

    def _doubted(self, rows: Sequence[Count]) -> set[str]:
        """The questions to count again. A row without a checksum is compared with any shards that it has."""
        doubted = {row.question for row in rows if not row.is_trusted()}
        unsealed = [row for row in rows if not row.row_checksum]
        if not self._store or self.settings.recount:
            return doubted
        results = self._store.results
        folders = (
            each for plan in {row.plan for row in unsealed} for each in shard_folders(results, plan=plan)
        )
        return doubted | {row.question for row, _ in reuse.wrong_totals(read_shards(folders), unsealed)}

    def _refused(self, question: Question) -> bool:
        for squares, error in filter(None, map(self._refusals.get, (None, question.family))):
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
        elif isinstance(error, OutOfMemory) and self._several and strips.is_long(first):
            named = OutOfMemory(f"{named}. No longer board of this strip is tried")
            self._refusals[first.family] = first.squares, named
        self.outcomes |= {question.key: Outcome(question, error=named) for question in questions}
