"""`estimate`."""

from typing import Unpack

from knight_tours.counting import estimate as task
from knight_tours.formats.questions import make_question
from knight_tours.options import MachineOptions, QuestionOptions, keywords
from knight_tours.settings import make_settings


class _Options(QuestionOptions, MachineOptions):
    """Nothing is stored, and there is no plan to choose."""


@keywords
def estimate(
    board: object, *, seconds: float = task.SECONDS, seed: int = 0, **options: Unpack[_Options]
) -> task.Estimate:
    """An unbiased estimate of the number of tours of a board or graph, from at most `seconds` of work.

    The result has `tours` and its standard `error` as Decimals, `relative_error`, `trusted`, `doubt` (why
    not), and `fields()`, which is what `knight-tours estimate --json` prints.
    """
    return task.estimate(make_question(board, **options), make_settings(**options), seconds, seed)
