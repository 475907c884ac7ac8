"""From a function's options to its questions, where a saved plan may say the kind."""

from collections.abc import Iterable

from knight_tours.formats.boards import board_text
from knight_tours.formats.questions import make_question, questions_on
from knight_tours.options import Options
from knight_tours.question import Question
from knight_tours.settings import Settings, make_settings
from knight_tours.store.recipes import read_recipe


def one_question(board: object, options: Options) -> tuple[Question, Settings]:
    settings = make_settings(**options)
    return make_question(board, **{**options, "kind": _kind(options, settings, "open")}), settings


def all_questions(
    boards: object, options: Options, usual_kind: str | None
) -> tuple[list[Question], Settings]:
    """`boards` is a board, a range or a list of them. A `usual_kind` of None is closed and open."""
    settings, given = make_settings(**options), {name: options[name] for name in options.keys() - {"kind"}}
    if not isinstance(boards, Iterable) or board_text(boards) is not None or hasattr(boards, "nodes"):
        boards = [boards]
    return questions_on(boards, _kind(options, settings, usual_kind), **given), settings


def _kind(options: Options, settings: Settings, usual: str | None) -> object:
    if options.get("kind") is not None:
        return options["kind"]
    return read_recipe(settings.plan).question.kind if settings.plan else usual
