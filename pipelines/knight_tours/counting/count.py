"""`count`, `counts` and `run`: the exact number of tours of a board, of many, or of those in a job file."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Unpack

from knight_tours.counting.answering import Answer, Outcome, count_questions
from knight_tours.counting.asking import Job, all_questions, one_question, read_job
from knight_tours.options import CountOptions, FilePath, Options, StoreOptions, keywords
from knight_tours.records import frame
from tour_engine.errors import Inconsistent

if TYPE_CHECKING:
    from pandas import DataFrame


@keywords
def count(board: object, **options: Unpack[CountOptions]) -> int:
    """The exact number of tours of a board (`"6x8"`, a mask or its path) or of a graph (edges, or networkx).

    The keywords are the options of `knight-tours count`. Nothing is stored or reused without `results`.
    Raises `Inconsistent` if the count differs from a known value or a stored run, and `Unfinished` if it
    is too large or needs `force`.
    """
    question, settings = one_question(board, options)
    return next(count_questions([question], settings)).tours()


@keywords
def counts(boards: object, **options: Unpack[CountOptions]) -> "DataFrame":
    """As `count`, for a range such as `"3x4..30"` or a list of boards and ranges, with the columns of `load`.

    `kind` may be a list. All that can be counted is, before the first error is raised.
    """
    return _answers(outcomes(boards, options))


@keywords
def run(
    job_file: FilePath, *, engine: str | None = None, dry_run: bool = False, **options: Unpack[StoreOptions]
) -> "DataFrame":
    """As `counts`, for a job file. The keywords override the file's. Only a named `results` is written.

    With `dry_run` nothing is counted: the rows give each question's `share_done`, and the
    `guessed_cpu_seconds` that are left.
    """
    from knight_tours.counting.guesses import Guess, guesses

    tables = read_job(job_file, {"engine": engine, **options})
    return frame(Guess, guesses(tables)) if dry_run else _answers(job_outcomes(tables))


def outcomes(boards: object, options: Options, usual_kind: str | None = "open") -> Iterator[Outcome]:
    return count_questions(*all_questions(boards, options, usual_kind))


def job_outcomes(tables: Job) -> Iterator[Outcome]:
    return (outcome for table in tables for outcome in count_questions(*table))


def _answers(found: Iterable[Outcome]) -> "DataFrame":
    listed = list(found)
    for outcome in sorted(listed, key=lambda outcome: not isinstance(outcome.error, Inconsistent)):
        outcome.tours()
    return frame(Answer, [outcome.row for outcome in listed])
