"""Counts arranged for reading: strips of one width as a series, and how fast each grows."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from knight_tours.question import Question
from knight_tours.store.rows import Count

MIN_LENGTHS = 4
"""Fewer boards of one width are not set apart as a strip."""


class Topic(NamedTuple):
    """What is counted, apart from the board's size. `wrap` is for the board lying with its length across."""

    piece: str
    wrap: str
    kind: str
    way: str

    def __str__(self) -> str:
        wrap = "" if self.wrap == "none" else f", wrap {self.wrap}"
        return f"{self.kind} {self.piece}\u2019s tours{wrap}, {self.way}"


class Growth(NamedTuple):
    """The factor per column up to `length`, and how far it moved since the estimate before."""

    length: int
    rate: float
    change: float | None


@dataclass(frozen=True)
class Strip:
    topic: Topic
    width: int
    rows: list[Count]
    """By length."""

    def length(self, row: Count) -> int:
        return row.squares // self.width

    @cached_property
    def logs(self) -> dict[int, float]:
        return {self.length(row): log for row, log in _logs(self.rows)}

    @cached_property
    def growth(self) -> Growth | None:
        """Over an even number of columns, as odd and even lengths grow alike but at different levels."""
        logs = self.logs
        for last in sorted(logs, reverse=True):
            alike = [n for n in sorted(logs, reverse=True) if n <= last and (last - n) % 2 == 0][:3]
            rates = [10 ** ((logs[b] - logs[a]) / (b - a)) for b, a in pairwise(alike)]
            if rates:
                return Growth(last, rates[0], rates[0] - rates[1] if len(rates) > 1 else None)
        return None


def way_order(kind: str, way: str) -> tuple[str, bool, bool]:
    """Each kind's usual direction comes first."""
    return kind, way == "distinct", (way == "directed") == (kind == "closed")


def is_square(row: Count) -> bool:
    return bool(_places(row)) and row.rows == row.cols


def strips_of(rows: Sequence[Count]) -> list[Strip]:
    """A board belongs to the strip of either side, but only those at least as long as wide make a strip."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.squares):
        for place in _places(row):
            groups[place].append(row)
    strips = [
        Strip(topic, width, groups[topic, width])
        for topic, width in sorted(groups, key=lambda place: _order(*place))
        if len({row.squares for row in groups[topic, width] if row.squares >= width**2}) >= MIN_LENGTHS
    ]
    # The first terms of several strips must not make a strip of zeros of their own.
    shown = {row.question for strip in strips if len(strip.logs) > 1 for row in strip.rows}
    return [
        strip
        for strip in strips
        if len(strip.logs) > 1 or not all(row.question in shown or is_square(row) for row in strip.rows)
    ]


def squares_of(rows: Sequence[Count]) -> dict[Topic, dict[int, float]]:
    """The logarithms of the counts on square boards by side, for each topic that has at least two."""
    series: dict[Topic, dict[int, float]] = defaultdict(dict)
    for row, log in _logs(sorted(filter(is_square, rows), key=lambda row: row.squares)):
        series[_places(row)[0][0]][math.isqrt(row.squares)] = log
    return {topic: series[topic] for topic in sorted(series, key=_order) if len(series[topic]) > 1}


def separate_runs(rows: Sequence[Count]) -> list[Count]:
    """The rows, with each strip's run once: as its longest board, with the time of all its terms."""
    runs: dict[Hashable, Count] = {}
    for row in sorted(rows, key=lambda row: row.squares):
        before = runs[row.run()].cpu_seconds if row.run() in runs else 0.0
        runs[row.run()] = replace(row, cpu_seconds=before + row.cpu_seconds)
    return list(runs.values())


def _logs(rows: Iterable[Count]) -> Iterator[tuple[Count, float]]:
    """log10 of each count that is above 0 and not in doubt."""
    return ((row, math.log10(row.tours)) for row in rows if row.is_trusted() and row.tours)


def _places(row: Count) -> list[tuple[Topic, int]]:
    """A whole rectangle's topic and width as it lies and turned on its side, the narrower first."""
    question = Question.from_row(row)
    board = question and replace(question, distinct=False).is_plain and question.board
    if not board or board.holes or board.is_box:
        return []
    lying = Topic(row.piece or "knight", row.wrap or "none", row.kind, row.counted_as())
    if lying.wrap in ("mobius", "klein"):  # Turned, it would be twisted along its other side.
        return [(lying, board.rows)]
    turned = lying._replace(wrap={"rows": "columns", "columns": "rows"}.get(lying.wrap, lying.wrap))
    return sorted({(lying, board.rows), (turned, board.cols)}, key=lambda place: (place[1], place[0]))


def _order(topic: Topic, width: int = 0) -> tuple[object, ...]:
    setting = topic.piece != "knight", topic.piece, topic.wrap != "none", topic.wrap
    return setting, way_order(topic.kind, topic.way), width
