"""Where a search is slow and a count is cheap, the count decides."""

from collections.abc import Iterator
from itertools import repeat

from knight_tours.question import Question
from knight_tours.settings import Settings
from tour_engine.errors import Unfinished
from tour_engine.finding.effort import Effort, Listener

_STEPS_A_SECOND = 25_000
"""About how often a hard search looks at the clock."""
_STEPS_A_SQUARE = 5
"""More than a search takes that meets no trouble."""


class Counted(Exception):
    """Ends a search from within. `route` is a tour's vertices, or None if the count is 0."""

    def __init__(self, route: list[int] | None) -> None:
        self.route = route


class EffortThenCount(Effort):
    """Counts once the search has taken about a second more than the count would.

    That goes by the search's steps and not by the clock, so that a seed still always gives the same tour.
    """

    def __init__(self, question: Question, seed: int, seconds: float, listener: Listener | None) -> None:
        super().__init__(seed, seconds, listener)
        self._steps = _steps_until_counted(question, abs(seed))

    def check_clock(self) -> None:
        super().check_clock()
        next(self._steps, None)


def _steps_until_counted(question: Question, seed: int) -> Iterator[None]:
    yield from repeat(None, _STEPS_A_SECOND + _STEPS_A_SQUARE * question.squares)
    from knight_tours.counting.answering import count_questions
    from knight_tours.counting.draws import random_tours
    from knight_tours.running import plans

    try:
        seconds = plans.total_cost(plans.frontier_plan(question, Settings()))
        yield from repeat(None, int(min(seconds * _STEPS_A_SECOND, 2**62)))
        if not next(count_questions([question], Settings())).tours():
            raise Counted(None)
        raise Counted(next(random_tours(question, 1, seed, Settings()))[0].tolist())
    except Unfinished:  # The count is out of reach, so the search goes on.
        return
