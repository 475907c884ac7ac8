"""The first terms of a family, exactly or modulo a prime, and the refusal of those that take too long."""

from dataclasses import replace
from typing import TYPE_CHECKING

from knight_tours.counting.answering import count_questions
from knight_tours.published import values
from knight_tours.publishing.recurrence.family import Family
from knight_tours.running import plans, runner
from knight_tours.running.patience import HOPELESS_SECONDS
from knight_tours.running.progress import Meter, busy
from knight_tours.settings import Settings
from knight_tours.text import decimal_text, in_time
from tour_engine.errors import Inconsistent, TooLarge, Unfinished
from tour_engine.model.board import Board

if TYPE_CHECKING:
    from tour_engine.frontier import ResiduePlan, StripPlan

_HOUR = 3600
"""Nothing is stored, so a longer run must be asked for."""
_TERMS_A_STATE = 0.5
"""Before any term is known. The knight's strips of 3 to 5 rows need from 0.05 to 1.5."""
_SLOWER = 2.5
"""A pass along a long strip, over its plan's guess."""
_BITS_A_PASS = 45
"""And a count has about a bit for each square."""
_PLANNING_SECONDS = 0.3
_COMPARED_TERMS = 100
_ADVICE = "'knight-tours estimate' gives the size of any one term"


def _modulo(plan: "StripPlan", prime: int) -> "ResiduePlan":
    from tour_engine.frontier import ResiduePlan

    return ResiduePlan(plan.board, plan.kind, plan.directed, plan.seed, prime)


class Terms:
    """A strip's plan gives all the lengths in one pass. Other families are counted a length at a time."""

    def __init__(self, family: Family, settings: Settings) -> None:
        self._family, self._settings = family, settings
        self._sample = family.question(family.offset)
        self._counted: dict[int, int] = {}
        with busy(f"{family}: planning", show=settings.progress):
            plan = self._plan(family.bare_strip, 0)
        self._model = _modulo(plan, 2) if plan else None
        self.in_one_pass = bool(family.strip and self._model)

    def refuse_if_hopeless(self) -> None:
        """By a guess at the order, before anything is counted."""
        if self._model:
            count = self._model.states * _TERMS_A_STATE / self._family.step
            seconds = 2 * self._pass_seconds(count)  # The shorter tries take as long as the last.
            self._afford(seconds if self.in_one_pass else seconds * count / 4, "its recurrence")
        elif self._family.strip:
            raise TooLarge(f"{self._family}: the strip is too wide to count along.\n{_ADVICE}.")

    def refuse_if_too_many(self, count: int) -> None:
        """The exact terms of a strip need a pass for every few digits."""
        assert self._model
        passes = 1 + count * self._family.step * self._model.board.rows / _BITS_A_PASS
        what = f"the exact recurrence, which needs at least {count:,} terms,"
        self._afford(passes * self._pass_seconds(count), what, "--modulo 2147483647 gives the order alone")

    def first(self, count: int, prime: int | None = None) -> list[int]:
        family = self._family
        indexes = range(family.offset, family.offset + count)
        by_length = self._along(indexes[-1], prime) if self.in_one_pass else {}
        self._count_alone([n for n in indexes if n * family.step not in by_length and n not in self._counted])
        terms = [self._counted[n] if n in self._counted else by_length[n * family.step] for n in indexes]
        for n, term in zip(indexes[:_COMPARED_TERMS], terms, strict=False):
            self._compare(n, term, prime)
        return terms

    def _plan(self, strip: Board | None, last: int) -> "StripPlan | None":
        from tour_engine.frontier import make_strip_plan

        board = strip and replace(strip, cols=max(strip.cols, last * self._family.step))
        return make_strip_plan(board, self._sample.kind, self._sample.directed) if board else None

    def _pass_seconds(self, count: float) -> float:
        assert self._model
        return _SLOWER * self._model.cost((0,)) / self._model.board.cols * self._family.step * count

    def _afford(self, seconds: float, what: str, advice: str = _ADVICE) -> None:
        cost = f"{self._family}: {what} would take roughly {in_time(seconds)} of processor time"
        if seconds > HOPELESS_SECONDS:
            raise TooLarge(f"{cost}.\n{advice}.")
        if seconds > _HOUR and not self._settings.force:
            raise Unfinished(f"{cost}, which is over an hour: add --force to go ahead.\n{advice}.")

    def _along(self, last: int, prime: int | None) -> dict[int, int]:
        plan = self._plan(self._family.strip, last)
        assert plan
        plan = _modulo(plan, prime) if prime else plan
        question = replace(self._sample, name=f"{plan.board.rows}x{plan.board.cols}", board=plan.board)
        run = runner.Run(plan, plans.recipe_of(question, plan, self._settings), self._settings)
        run.title = f"{self._family}, up to n = {last:,}"
        return run.complete() or {}

    def _count_alone(self, indexes: list[int]) -> None:
        if not indexes:
            return
        title, quiet = f"{self._family}, up to n = {indexes[-1]:,}", replace(self._settings, progress=False)
        questions = [self._family.question(n) for n in indexes]
        each = _PLANNING_SECONDS
        if not self.in_one_pass:
            with busy(f"{title}: planning", show=self._settings.progress):
                each += plans.total_cost(plans.choose_plan(questions[-1], "count", quiet, [])[0])
            self._afford(each * len(indexes) / 2, f"{len(indexes):,} more lengths, each counted alone,")
        show = self._settings.progress and not self.in_one_pass
        with Meter(title, each * sum(indexes) / indexes[-1], show=show) as meter:
            for n, outcome in zip(indexes, count_questions(questions, quiet), strict=True):
                self._counted[n] = outcome.tours()
                seconds = _PLANNING_SECONDS + (outcome.row.wall_seconds if outcome.row else 0)
                meter.advance(each * n / indexes[-1], seconds)

    def _compare(self, n: int, term: int, prime: int | None) -> None:
        question = self._family.question(n)
        for value in values.lookup(question):
            if (term - value.tours) % prime if prime else term != value.tours:
                raise Inconsistent(
                    f"{question} comes out as {decimal_text(term)}{f' modulo {prime}' if prime else ''}, "
                    f"but {value.reference} is {decimal_text(value.tours)}"
                )
