"""What every finder is lent: a source of chance, a clock, a tally, and a listener for its stages."""

import time
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from random import Random
from typing import Any

from tour_engine.errors import Unfinished
from tour_engine.model.graph import Edge

LARGEST_DIAGRAM = 900
"""Squares. On a larger board a stage is only its caption."""


@dataclass(frozen=True)
class Sketch:
    """One stage of a method: a sentence, and what to draw on the board."""

    caption: str
    path: Sequence[int] = ()
    """Numbered from 1, except where a vertex has a label."""
    closed: bool = False
    labels: Mapping[int, str] = field(default_factory=dict)
    lines: Sequence[Sequence[int]] = ()
    """Other paths, without numbers. A circuit names its first vertex again."""
    added: Sequence[Edge] = ()
    dropped: Sequence[Edge] = ()
    chosen: Sequence[int] = ()
    dead: Sequence[int] = ()

    @property
    def has_diagram(self) -> bool:
        return bool(self.path or self.labels or self.lines)


Listener = Callable[[Sketch], None]


class OutOfTime(Unfinished):
    """The time limit has passed, so no other attempt is worth starting."""


class Effort:
    """The clock only ever stops a search and never steers it, so a seed always gives the same tour."""

    def __init__(self, seed: int = 0, seconds: float = 60.0, listener: Listener | None = None) -> None:
        self.random = Random(seed)
        self.listener = listener
        self.tally: dict[str, int] = {}
        """What the method counts, whether or not it succeeds: `passes` or `backtracks`."""
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def silent(self) -> "Effort":
        """The same chance and clock, for a search of a graph that is not the board's."""
        twin = copy(self)
        twin.listener = None
        return twin

    def check_clock(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime(f"gave up at the time limit of {self._seconds:g} s")

    def say(self, caption: str, path: Sequence[int] = (), **drawn: Any) -> None:
        """Tell a stage. `drawn` are the other fields of a Sketch."""
        if self.listener:
            self.listener(Sketch(caption, tuple(path), **drawn))
