"""The functions that count, and those that read and check stored counts."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from knight_tours import disk
from knight_tours.api.frames import counts_frame, frame
from knight_tours.counting import merge as merging
from knight_tours.counting.count import count_questions, for_saved_plan
from knight_tours.counting.plan import GUESS_COLUMNS, guesses
from knight_tours.formats.boards import board_text
from knight_tours.formats.job_files import read_job_file
from knight_tours.formats.questions import make_question, questions_on
from knight_tours.options import CountOptions, FilePath, MachineOptions, StoreOptions, keywords, whole_number
from knight_tours.publishing import check as checking
from knight_tours.question import Question
from knight_tours.settings import Settings, make_settings
from knight_tours.store.counts import Counts, judge_all, latest
from tour_engine.errors import BadInput, Inconsistent, Unfinished

if TYPE_CHECKING:
    from pandas import DataFrame


@keywords
def count(board: object, **options: Unpack[CountOptions]) -> int:
    """The exact number of tours of a board (`"6x8"`, a mask or its path) or of a graph (edges, or networkx).

    The keywords are the options of `knight-tours count`. Nothing is stored or reused without `results`.
    Raises `Inconsistent` if the count differs from a known value or a stored run, and `Unfinished` if it
    is too large or needs `force`.
    """
    (outcome,) = count_questions([make_question(board, **options)], make_settings(**options))
    return outcome.tours()


@keywords
def counts(boards: object, **options: Unpack[CountOptions]) -> "DataFrame":
    """As `count`, for a range such as `"3x4..30"` or a list of boards and ranges, with the columns of `load`.

    `kind` may be a list. All that can be counted is, before the first error is raised.
    """
    several = isinstance(boards, Iterable) and board_text(boards) is None and not hasattr(boards, "nodes")
    given: dict[str, Any] = {**options}
    questions = questions_on(boards if several else [boards], given.pop("kind", "open"), **given)  # type: ignore[arg-type]
    return _counted([(questions, make_settings(**given))])


@keywords
def run(
    job_file: FilePath, *, engine: str | None = None, dry_run: bool = False, **options: Unpack[StoreOptions]
) -> "DataFrame":
    """As `counts`, for a job file. The keywords override the file's. Only a named `results` is written.

    With `dry_run` nothing is counted: the rows give each question's `share_done`, and the
    `guessed_cpu_seconds` that are left.
    """
    entries = read_job_file(job_file, **overrides({"engine": engine, **options}))
    if dry_run:
        return frame([row for entry in entries for row in guesses(*entry)], GUESS_COLUMNS)
    return _counted(entries)


def overrides(options: dict[str, Any]) -> dict[str, Any]:
    """Those that were given."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


def load(results: FilePath = "results", *, runs: bool = False) -> "DataFrame":
    """The stored counts: each question's latest run, or with `runs` every run.

    `tours` and `expected` hold exact Python ints, and `status` is judged afresh.
    """
    rows = judge_all(Counts(_folder(results)).everything())
    return counts_frame(rows if runs else latest(rows))


@keywords
def check(
    results: FilePath = "results",
    *,
    bfile: FilePath | Iterable[FilePath] = (),
    recompute: int = 0,
    seed: int | None = None,
    **options: Unpack[MachineOptions],
) -> "DataFrame":
    """Every stored run, if the folder passes `knight-tours check`. Else `Inconsistent` lists faults."""
    bfiles = [bfile] if isinstance(bfile, str | os.PathLike) else list(bfile)
    size = whole_number("recompute", recompute)
    checked = checking.check(_folder(results), make_settings(**options), bfiles, size, seed)
    if checked.faults:
        raise Inconsistent("\n".join(checked.faults))
    return counts_frame(checked.rows)


@keywords
def merge(
    folders: Iterable[FilePath], *, results: FilePath, **options: Unpack[MachineOptions]
) -> "DataFrame":
    """Gather other results folders into `results`. Raises `Unfinished` if a count still lacks parts."""
    sources = [folders] if isinstance(folders, str | os.PathLike) else folders
    merged = merging.merge(list(map(_folder, sources)), Path(results).expanduser(), make_settings(**options))
    if merged.faults or merged.unfinished:
        raise (Inconsistent if merged.faults else Unfinished)("\n".join(merged.faults + merged.unfinished))
    return counts_frame(merged.rows)


def report(results: FilePath = "results", *, out: FilePath | None = None) -> Path:
    """Write one self-contained HTML page on a results folder, by default `report.html` in it."""
    from knight_tours.publishing.report.page import make_page

    folder = Path(results).expanduser()
    page, path = make_page(folder), folder / "report.html" if out is None else Path(out).expanduser()
    disk.write_file(path, page.encode())
    return path


def _counted(entries: Iterable[tuple[Sequence[Question], Settings]]) -> "DataFrame":
    outcomes = [
        outcome
        for questions, settings in entries
        for outcome in count_questions(for_saved_plan(questions, settings), settings)
    ]
    for outcome in sorted(outcomes, key=lambda outcome: not isinstance(outcome.error, Inconsistent)):
        outcome.tours()
    return counts_frame(latest([outcome.row for outcome in outcomes if outcome.row]))


def _folder(results: FilePath) -> Path:
    folder = Path(os.path.expanduser(results))
    if not folder.is_dir():
        raise BadInput(f"cannot read {folder}: there is no such folder")
    return folder.parent if folder.name == "counts" and not (folder / "counts").exists() else folder
