"""What every finder is lent: a source of chance, a clock and a listener."""

import time
from collections.abc import Callable, Mapping, Sequence
from random import Random

from tour_engine.errors import Unfinished

Listener = Callable[[str, Mapping[int, str]], None]
"""Hears each stage of a method: a sentence, and labels by vertex when the stage has a diagram."""

LARGEST_DIAGRAM = 900


class OutOfTime(Unfinished):
    """The time limit has passed, so no other attempt is worth starting."""


class Effort:
    """The clock only ever stops a search and never steers it, so a seed always gives the same tour."""

    def __init__(self, seed: int = 0, seconds: float = 60.0, listener: Listener | None = None) -> None:
        self.random = Random(seed)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._listener = listener

    def check_clock(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime(f"gave up at the time limit of {self._seconds:g} s, which --time-limit raises")

    def say(self, text: str, labels: Mapping[int, str] | None = None) -> None:
        if self._listener:
            self._listener(text, labels if labels and len(labels) <= LARGEST_DIAGRAM else {})

    def show(self, text: str, path: Sequence[int]) -> None:
        """A stage whose diagram is a numbered path."""
        if self._listener:
            shown = path if len(path) <= LARGEST_DIAGRAM else ()
            self.say(text, {v: str(step) for step, v in enumerate(shown, 1)})
