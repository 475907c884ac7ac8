"""Counts arranged for reading: strips of one width as a series, and how fast each grows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from knight_tours.question import Question, counted_as
from knight_tours.store.derived import run_of
from knight_tours.store.parquet import Row
from knight_tours.store.verdicts import TRUSTED
from knight_tours.text import exact_int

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
    rows: list[Row]
    """By length."""

    def length(self, row: Row) -> int:
        return int(row["squares"] // self.width)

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


def is_square(row: Row) -> bool:
    return bool(_places(row)) and row["rows"] == row["cols"]


def strips_of(rows: Sequence[Row]) -> list[Strip]:
    """A board belongs to the strip of either side, but only those at least as long as wide make a strip."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["squares"]):
        for place in _places(row):
            groups[place].append(row)
    strips = [
        Strip(topic, width, groups[topic, width])
        for topic, width in sorted(groups, key=lambda place: _order(*place))
        if len({row["squares"] for row in groups[topic, width] if row["squares"] >= width**2}) >= MIN_LENGTHS
    ]
    # The first terms of several strips must not make a strip of zeros of their own.
    shown = {row["question"] for strip in strips if len(strip.logs) > 1 for row in strip.rows}
    return [
        strip
        for strip in strips
        if len(strip.logs) > 1 or not all(row["question"] in shown or is_square(row) for row in strip.rows)
    ]


def squares_of(rows: Sequence[Row]) -> dict[Topic, dict[int, float]]:
    """The logarithms of the counts on square boards by side, for each topic that has at least two."""
    series: dict[Topic, dict[int, float]] = defaultdict(dict)
    for row, log in _logs(sorted(filter(is_square, rows), key=lambda row: row["squares"])):
        series[_places(row)[0][0]][row["rows"]] = log
    return {topic: series[topic] for topic in sorted(series, key=_order) if len(series[topic]) > 1}


def separate_runs(rows: Sequence[Row]) -> list[Row]:
    """The rows, with each strip's run once: its terms share its cost, so the last is kept."""
    runs = {}
    for row in sorted(rows, key=lambda row: (row["cpu_seconds"] or 0, row["squares"])):
        runs[run_of(row)] = row
    return list(runs.values())


def _logs(rows: Iterable[Row]) -> Iterator[tuple[Row, float]]:
    """log10 of each count that is above 0 and not in doubt."""
    for row in rows:
        if row["status"] in TRUSTED and row["tours"] != "0":
            yield row, math.log10(exact_int(row["tours"]))


def _places(row: Row) -> list[tuple[Topic, int]]:
    """A whole rectangle's topic and width as it lies and turned on its side, the narrower first."""
    question = Question.from_columns(row)
    if question is None or row["mask"] or row["layers"] or not replace(question, distinct=False).is_plain:
        return []
    lying = Topic(row["piece"] or "knight", row["wrap"] or "none", row["kind"], counted_as(row))
    turned = lying._replace(wrap={"rows": "columns", "columns": "rows"}.get(lying.wrap, lying.wrap))
    return sorted({(lying, row["rows"]), (turned, row["cols"])}, key=lambda place: (place[1], place[0]))


def _order(topic: Topic, width: int = 0) -> tuple[object, ...]:
    setting = topic.piece != "knight", topic.piece, topic.wrap != "none", topic.wrap
    return setting, way_order(topic.kind, topic.way), width
