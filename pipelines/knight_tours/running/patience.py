"""Asking before long work, and refusing work that is too long, in words that say what to do instead."""

import shlex
import sys
import time
from dataclasses import replace

from knight_tours.question import MAX_SQUARES, Question
from knight_tours.question_row import usually_directed
from knight_tours.running.progress import Meter
from knight_tours.settings import Settings
from knight_tours.store.recipes import Recipe
from knight_tours.text import in_time, printable
from tour_engine.errors import TooLarge, Unfinished

DAY = 86_400
HOPELESS_SECONDS = 1000 * 365 * DAY
"""Processor time past which no cluster helps."""
_WORTH_ASKING_SECONDS = 600
_SECOND_THOUGHTS_SECONDS = 600
"""For this long, a run is still refused if its first shards show that the plan's guess was far too low."""


class Patience:
    def __init__(self, recipe: Recipe, settings: Settings, meter: Meter) -> None:
        self._recipe, self._settings, self._meter = recipe, settings, meter
        self._until = 0.0 if settings.force else time.monotonic() + _SECOND_THOUGHTS_SECONDS

    def ask(self) -> bool:
        """Before the first shard. True if the user was asked, and agreed."""
        self.check(days=1)
        left, watched = self._meter.seconds_left(), sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
        if self._settings.force or left <= _WORTH_ASKING_SECONDS or not (self._settings.progress and watched):
            return False
        words = f"{printable(self._meter.title)} would take about {in_time(left)}. Go ahead? [y/N] "
        print(words, end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Unfinished("it was not started. With --force it starts without asking")
        self._until = time.monotonic() + _SECOND_THOUGHTS_SECONDS
        return True

    def check(self, days: int = 2) -> None:
        """After each shard."""
        if (left := self._meter.seconds_left()) > days * DAY and time.monotonic() < self._until:
            raise too_long(self._recipe, self._meter.total, left)


def too_long(
    recipe: Recipe, cpu_seconds: float, wall_seconds: float, *, measured: bool = False
) -> Unfinished:
    """With `measured`, the user has already asked for the cost, and is not told to."""
    cost = f"it would take about {in_time(wall_seconds)} on this machine"
    instead = what_works(recipe.question, recipe.purpose)
    if cpu_seconds > HOPELESS_SECONDS:
        return TooLarge(f"this is far out of reach: {cost}.\n{instead}")
    advice = "add --force to go ahead"
    if recipe.purpose in ("count", "table") and not measured:
        advice += ", or share it out in smaller parts with --part"
    if recipe.purpose == "count" and not measured:
        advice += "; 'knight-tours plan' measures the cost"
    return Unfinished(f"{cost}, which is over a day: {advice}.\n{instead}")


def what_works(question: Question, purpose: str) -> str:
    """The command that still answers something on a board too large for `purpose`."""
    extra = ""
    if question.by or question.where:
        command, gives, extra = "sample", "the features of random tours", " -n 1000 --features"
        question = replace(question, by=(), where=())
    elif (
        purpose in ("weights", "draws") or question.squares > MAX_SQUARES or question.lengths or question.arcs
    ):
        command, gives = "find", "one tour"
        numbered = usually_directed(question.kind, bool(question.start or question.end))
        question = replace(question, distinct=False, directed=numbered)
    else:
        command, gives = "estimate", "an estimate of the count"
    if question.board is None or question.board.holes:  # Only the user knows the file.
        return f"For {gives}, give the same board to '{command}{extra}'."
    return f"For {gives}:\n  knight-tours {command} {shlex.join(question.row.arguments())}{extra}"
