"""The record of a run: its question, its count, what it cost, and how far it can be trusted."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from knight_tours.question import Question
from knight_tours.question_row import ToursRow
from tour_engine.plans import digest

TRUSTED = ("match", "unpublished")
UNKNOWN_ROUTE = "?"
"""Stands in a route for the terms of a count whose own routes were not recorded."""


@dataclass(frozen=True, kw_only=True)
class Spent:
    """What a run took, without planning and compiling."""

    work: int
    cpu_seconds: float
    wall_seconds: float
    version: str
    finished_at: datetime

    def share(self, place: int, rows: int) -> Self:
        """For one of the rows that the run gave, so that their columns add up to the run's."""
        work = self.work // rows + (place < self.work % rows)
        return replace(
            self, work=work, cpu_seconds=self.cpu_seconds / rows, wall_seconds=self.wall_seconds / rows
        )


@dataclass(frozen=True, kw_only=True)
class Figures(Spent):
    """How an answer was counted. `route` has a word for each term; independent runs share none."""

    engine: str
    plan: str
    route: str | None
    shards: int
    peak_bytes: int
    machine: str | None


@dataclass(frozen=True, kw_only=True)
class Count(Figures, ToursRow):
    """A row of `counts/`. `verdicts.judge` sets the four fields from `status` on whenever it is read."""

    census: str | None = None
    """A hash of the rows of a census."""
    status: str = "unpublished"
    confirmations: int = 1
    reference: str | None = None
    expected: int | None = None
    row_checksum: str | None = None

    def answer(self) -> Hashable:
        return self.tours, self.census

    def sealed(self) -> Self:
        parts = [self.question, self.engine, self.plan, self.route, self.tours_text]
        return replace(self, row_checksum=digest([*parts, self.census] if self.census else parts))

    def is_altered(self) -> bool:
        return self.row_checksum not in (None, self.sealed().row_checksum)

    def is_trusted(self) -> bool:
        return self.status in TRUSTED

    def run(self) -> Hashable:
        """Equal for the rows of one run. Plans with nothing to do have the same id on many boards."""
        question = Question.from_row(self) if self.shards else None
        return self.plan, question.family if question else self.question
