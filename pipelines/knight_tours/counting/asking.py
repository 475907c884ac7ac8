"""From a function's boards and options to its questions, where a saved plan may say the kind."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from knight_tours.formats.boards import board_text
from knight_tours.formats.job_files import read_job_file
from knight_tours.formats.questions import make_question, questions_on
from knight_tours.options import FilePath, Options, only_given
from knight_tours.question import Question
from knight_tours.settings import Settings, make_settings
from knight_tours.store.recipes import read_recipe
from tour_engine.errors import BadInput

Job = Sequence[tuple[Sequence[Question], Settings]]


def one_question(board: object, options: Options) -> tuple[Question, Settings]:
    settings = make_settings(**options)
    return make_question(board, **{**options, "kind": _kind(options, settings, "open")}), settings


def all_questions(
    boards: object, options: Options, usual_kind: str | None
) -> tuple[list[Question], Settings]:
    """`boards` is a board, a range or a list of them. A `usual_kind` of None is closed and open."""
    settings, given = make_settings(**options), {name: options[name] for name in options.keys() - {"kind"}}
    return questions_on(as_list(boards), _kind(options, settings, usual_kind), **given), settings


def as_list(boards: object) -> list[object]:
    is_one = isinstance(boards, Mapping) or hasattr(boards, "nodes") or board_text(boards) is not None
    return list(boards) if isinstance(boards, Iterable) and not is_one else [boards]


def read_job(job_file: FilePath, options: Options, usual_results: Path | None = None) -> Job:
    return read_job_file(job_file, usual_results, lambda plan: read_recipe(plan).question.kind, **options)


def job_of(boards: Sequence[object], options: Options, usual_results: Path | None = None) -> Job:
    """`boards` is one job file, or boards and ranges, whose tours are open unless the options say not."""
    files = [name for name in map(board_text, boards) if name and str(name).lower().endswith(".toml")]
    if not boards or (files and boards[1:]):
        raise BadInput("give one job file, or else one or more boards or ranges")
    if files:
        return read_job(files[0], options, usual_results)
    return [all_questions(boards, {"results": usual_results} | only_given(options), "open")]


def _kind(options: Options, settings: Settings, usual: str | None) -> object:
    if options.get("kind") is not None:
        return options["kind"]
    return read_recipe(settings.plan).question.kind if settings.plan else usual
