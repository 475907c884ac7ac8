"""Published counts, for comparing only: which of them answer a question.

A value answers a question whatever the board's orientation, its name or a margin of holes around it, and
in either direction. The package's own values and their credit are in `data/`.
"""

import csv
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from knight_tours.question import KINDS, Question, choose
from knight_tours.readers.pieces import PIECES
from knight_tours.readers.squares import parse_square
from tour_engine.board import Board


class Published(NamedTuple):
    reference: str
    """Such as `A001230(4)`."""
    tours: int


class Values:
    """A set of published counts, each with the question that its source asked."""

    def __init__(self, entries: Iterable[tuple[Question, Published]]) -> None:
        self.entries = list(entries)
        self._by_topic: defaultdict[Hashable, list[tuple[Question, Published]]] = defaultdict(list)
        for source, value in self.entries:
            self._by_topic[_topic(source)].append((source, value))

    def lookup(self, question: Question) -> list[Published]:
        """Every value for the question, in its direction. Sources that asked it most alike come first."""
        topic = _topic(question)
        entries = [] if topic is None else self._by_topic.get(topic, [])
        nearest = sorted(
            entries,
            key=lambda entry: (entry[0].directed != question.directed, entry[0].name != question.name),
        )
        return list(dict.fromkeys(_redirect(value, source, question) for source, value in nearest))


def lookup(question: Question) -> list[Published]:
    """The values shipped with the package that answer the question."""
    return shipped().lookup(question)


@cache
def shipped() -> Values:
    text = files("knight_tours").joinpath("data/published.csv").read_text(encoding="utf-8")
    return Values(map(_entry, csv.DictReader(text.splitlines())))


def _entry(row: dict[str, str]) -> tuple[Question, Published]:
    rows, cols = int(row["rows"]), int(row["cols"])
    question = Question(
        f"{rows}x{cols}",
        Board(rows, cols, leaps=PIECES[row["piece"]]),
        choose("kind", row["kind"], KINDS),
        directed=row["directed"] == "true",
        distinct=row["distinct"] == "true",
        start=parse_square(row["start"], rows, cols) if row["start"] else None,
    )
    reference = f"{row['source']}({row['n']})" if row["n"] else row["source"]
    return question, Published(reference, int(row["tours"]))


def _topic(question: Question) -> Hashable:
    """Equal for questions with the same count up to direction; None where nothing is published."""
    board = question.board
    if board is None or board.wrap != "none" or (question.start and question.end):
        return None
    top, left, height, width = 0, 0, board.rows, board.cols
    if board.holes:
        rows, cols = zip(*board.cells, strict=True)
        top, left = min(rows), min(cols)
        height, width = max(rows) - top + 1, max(cols) - left + 1
        if height * width != board.squares:
            return None
    # Reversal pairs the tours that end on a square with those that start there, and a closed tour can be
    # numbered from any square.
    cell = None if question.kind == "closed" else question.start or question.end
    place: tuple[int, ...] = ()
    if cell:
        row, col = cell[0] - top, cell[1] - left
        place = (min(row, height - 1 - row), min(col, width - 1 - col))
    outline = min((height, width, place), (width, height, place[::-1]))
    return board.leaps, outline, question.kind, question.distinct


def _redirect(value: Published, source: Question, question: Question) -> Published:
    if source.directed == question.directed or question.squares == 1:
        return value
    if question.directed:
        return value._replace(tours=2 * value.tours)
    if value.tours % 2:  # A fault in a user's b-file, which rounding could hide: let it match no count.
        return Published(f"{value.reference}, a directed count that is odd", -1)
    return value._replace(tours=value.tours // 2)
