"""The commands that count."""

from knight_tours.cli.output import Form
from knight_tours.cli.parsing import BOARDS, RESULTS, Given, command
from knight_tours.options import CountOptions


@command(BOARDS, CountOptions)
def count(boards: list[str], form: Form, results: str = RESULTS, **options: Given) -> int:
    """Count tours, store the counts, and compare them with the OEIS.

    A stored count is reused, and an interrupted one resumes where it stopped.

    Examples:
      knight-tours count 8x8 --kind closed
    """
    from knight_tours.cli.answers import count_all
    from knight_tours.formats.questions import questions_on
    from knight_tours.settings import make_settings

    settings = make_settings(results=results, **options)
    return count_all([(questions_on(boards, options.pop("kind", None), **options), settings)], form != "text")
