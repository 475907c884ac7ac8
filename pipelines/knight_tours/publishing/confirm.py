"""`confirm`: a `second_count` of each question, then the `cross_checks`, and one page of evidence."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from knight_tours import disk
from knight_tours.counting import strips
from knight_tours.counting.answering import count_questions
from knight_tours.counting.asking import as_list, job_of
from knight_tours.options import (
    Options,
    keywords,
    only_given,
    out_path,
    positive_number,
    true_or_false,
    whole_number,
)
from knight_tours.publishing import cross_checks
from knight_tours.publishing.evidence import Evidence, Thoroughness, page_of
from knight_tours.publishing.options import ConfirmOptions
from knight_tours.publishing.second_count import count_again, least_seconds, on_record
from knight_tours.question import Question
from knight_tours.records import frame
from knight_tours.settings import Settings, make_settings
from knight_tours.store.counts import Counts
from knight_tours.store.recipes import read_recipe
from knight_tours.store.rows import Count
from knight_tours.store.verdicts import is_proved_zero
from knight_tours.text import plural, quote
from tour_engine.errors import BadInput, Inconsistent, Unfinished

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

_Failure = Inconsistent | Unfinished


@dataclass(frozen=True)
class Confirmation:
    """`runs` has the columns of `load`. `page` is the evidence, as Markdown, which a notebook shows.

    For several questions, `tours` is a list, and `confirmations` is the fewest that any with tours has.
    """

    tours: int | list[int]
    confirmations: int
    page: str = field(repr=False)
    rows: Sequence[Count] = field(repr=False, compare=False)

    @property
    def runs(self) -> "DataFrame":
        return frame(Count, self.rows)

    def _repr_markdown_(self) -> str:
        return self.page


@keywords
def confirm(board: object, **options: Unpack[ConfirmOptions]) -> Confirmation:
    """Count by two independent routes and run the other checks. Raises `Inconsistent` if any fails.

    `board` may also be a range, a list of boards or a job file; a list of pairs is one graph. With `results`,
    a stored count is the first of the two, and the second is stored and resumes. `plan` and `effort` are for
    the second count. `out` names a file for the evidence, good or bad.
    """
    boards = as_list(board)
    pairs = (each for each in boards if isinstance(each, Sized) and len(each) == 2)
    if any(not (isinstance(each, str) or hasattr(each, "nodes")) for each in pairs):
        boards = [boards]
    with tempfile.TemporaryDirectory() as scratch:
        return confirmed(boards, options, Path(scratch))


def confirmed(boards: Sequence[object], options: Options, usual_results: Path) -> Confirmation:
    """All that can be confirmed is, before any error is raised."""
    given = only_given(options)
    second = make_settings(plan=given.pop("plan", None), effort=given.pop("effort", None))
    thoroughness, path = _thoroughness(given), out_path(given.get("out"))
    if not thoroughness.second_count and (second.plan or second.effort):
        raise BadInput("--plan and --effort are for the second count, which --checks-only leaves out")
    if second.plan:
        given.setdefault("kind", read_recipe(second.plan).question.kind)
    job = job_of(boards, given, usual_results)
    alone = len({question.key for questions, _ in job for question in questions}) == 1
    if second.plan and not alone:
        raise BadInput("--plan is for one question, so confirm that board by itself")
    found = dict[str, Evidence | _Failure]()
    for questions, settings in job:
        found |= _confirm_table(questions, settings, second, thoroughness, alone)
    evidence = [each for each in found.values() if isinstance(each, Evidence)]
    failures = [each for each in found.values() if not isinstance(each, Evidence)]
    for line, times in Counter(_said(check, alone) for each in evidence for check in each.checks).items():
        log.info("%s%s.", line, "" if alone else f" ({plural(times, 'board')})")
    page = page_of(evidence, list(map(str, failures)))
    if path and evidence:
        disk.write_file(path, page.encode())
        log.info("Wrote %s.", path)
    if failures := failures + [fault for each in evidence for fault in _faults(each)]:
        worst = next((each for each in failures if isinstance(each, Inconsistent)), failures[0])
        raise type(worst)("\n".join(dict.fromkeys(map(str, failures))))
    rows = [each.runs[-1] for each in evidence]
    fewest = min((row.confirmations for row in rows if row.tours), default=rows[0].confirmations)
    tours = rows[0].tours if alone else [row.tours for row in rows]
    return Confirmation(tours, fewest, page, [run for each in evidence for run in each.runs])


def _said(check: cross_checks.Check, in_full: bool) -> str:
    return f"{check.name}: {check.verdict}" + (f"; {check.result}" if in_full or not check.passed else "")


def _thoroughness(given: Options) -> Thoroughness:
    if not isinstance(reorder := given.get("reorder", 2.0), Real) or not 0 <= float(reorder) <= 100:
        raise BadInput(f"reorder must be a percentage from 0 to 100, not {quote(reorder)}")
    seconds = positive_number("seconds", given["seconds"]) if "seconds" in given else None
    second_count = not true_or_false("checks_only", given.get("checks_only"))
    return Thoroughness(
        second_count, float(reorder) / 100, seconds, whole_number("seed", given.get("seed", 0))
    )


def _confirm_table(
    questions: Sequence[Question], first: Settings, second: Settings, thoroughness: Thoroughness, alone: bool
) -> dict[str, Evidence | _Failure]:
    """The lengths of a strip share their runs, so only its two longest boards get the other checks."""
    assert first.results is not None
    outcomes, store = list(count_questions(questions, first)), Counts(first.results)
    usual = first.usual()
    counted, unchecked = [each.question for each in outcomes if not each.error], set[Question]()
    for strip in [] if alone else strips.groups(counted, usual):
        runs = {question: store.runs(question)[-1] for question in strip}
        unchecked.update(sorted((each for each in strip if runs[each].tours), key=strips.length)[:-2])
        if thoroughness.second_count:
            once = [each for each in strip if _is_unconfirmed(runs[each])]
            failed = {
                each.question: each
                for each in count_questions(once, replace(usual, plan_seed=1))
                if each.error
            }
            outcomes = [failed.get(each.question, each) for each in outcomes]
    found = dict[str, Evidence | _Failure]()
    for outcome in outcomes:
        question = outcome.question
        try:
            outcome.tours()
            row = store.runs(question)[-1]
            if thoroughness.second_count and (second.plan or _is_unconfirmed(row)):
                _second_count(question, replace(usual, plan=second.plan, effort=second.effort), store)
            if not alone and (question in unchecked or is_proved_zero(row)):
                found[question.key] = Evidence(question, store.runs(question), {}, thoroughness, [])
            else:
                found[question.key] = _evidence(question, usual, store, thoroughness)
        except (Inconsistent, Unfinished) as failure:
            found[question.key] = failure
    return found


def _is_unconfirmed(row: Count) -> bool:
    return row.confirmations < 2 and not is_proved_zero(row)


def _second_count(question: Question, settings: Settings, store: Counts) -> None:
    try:
        count_again(question, settings, store)
    except Unfinished as refusal:
        raise type(refusal)(
            f"{question} is counted only once. The second count and the other checks are left undone, as "
            f"{refusal}\nTo run the other checks alone, add --checks-only."
        ) from None


def _evidence(question: Question, settings: Settings, store: Counts, thoroughness: Thoroughness) -> Evidence:
    _, share, seconds, seed = thoroughness
    runs, stored = on_record(question, store)
    tours, unstored = runs[-1].tours, replace(settings, results=None)
    seconds = seconds or min(60.0, max(2.0, least_seconds(runs) / 10))
    checks = [
        cross_checks.published(question),
        cross_checks.burnside(question, tours, unstored),
        cross_checks.estimated(question, tours, unstored, seconds, seed),
        cross_checks.reordered(runs, stored, settings, share, seed),
    ]
    return Evidence(question, runs, {each.recipe.plan: each.recipe for each in stored}, thoroughness, checks)


def _faults(evidence: Evidence) -> Iterator[_Failure]:
    question, row = evidence.question, evidence.runs[-1]
    if failed := [f"{check.name}: {check.result}" for check in evidence.checks if check.passed is False]:
        yield Inconsistent(f"FAILED: {question}: {row.tours_text} is wrong. " + ". ".join(failed))
    elif evidence.thoroughness.second_count and _is_unconfirmed(row):
        yield Unfinished(
            f"{question}: no independent route was found, so {row.tours_text} is counted only once"
        )
