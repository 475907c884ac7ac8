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

from knight_tours.notation import named_piece, named_square, size_name
from knight_tours.question import KINDS, WRAPS, Question, demands_in
from knight_tours.text import choose
from tour_engine.model.board import Board


class Published(NamedTuple):
    reference: str
    """Such as `A001230(4)`."""
    tours: int
    ours: bool = False
    """A value that this project counted. A count must agree with it, but is no `match` for that."""


class Values:
    """A set of published counts, each with the question that its source asked."""

    def __init__(self, entries: Iterable[tuple[Question, Published]]) -> None:
        self.entries = list(entries)
        self._by_topic: defaultdict[Hashable, list[tuple[Question, Published]]] = defaultdict(list)
        for source, value in self.entries:
            self._by_topic[source.outline, source.kind].append((source, value))

    def lookup(self, question: Question) -> list[Published]:
        """Every value for the question, in its direction. Sources that asked it most alike come first."""
        entries = self._by_topic.get((question.outline, question.kind), [])
        if question.lengths and question.lengths[0] == 1:  # A single square is its own reverse.
            entries = [entry for entry in entries if entry[0].directed == question.directed]
        nearest = sorted(
            entries,
            key=lambda entry: (entry[0].directed != question.directed, entry[0].name != question.name),
        )
        return list(dict.fromkeys(_redirect(value, source, question) for source, value in nearest))


def lookup(question: Question) -> list[Published]:
    """The values shipped with the package that answer the question."""
    return shipped(question.squares).lookup(question)


@cache
def shipped(squares: int | None = None) -> Values:
    """All of them, or those for boards of so many squares, which are far quicker to read."""
    rows = (
        row
        for name in ("published", "symmetric", "boxes", "features", "paths")
        for row in data_rows(name, squares)
    )
    return Values(map(_entry, rows))


def data_rows(name: str, squares: int | None) -> list[dict[str, str]]:
    """Of one of the package's tables."""
    return [row for size, row in _table(name) if squares in (None, size)]


@cache
def _table(name: str) -> list[tuple[int, dict[str, str]]]:
    text = files("knight_tours").joinpath(f"data/{name}.csv").read_text(encoding="utf-8")
    return [
        (int(row.get("squares", 0)) or int(row["rows"]) * int(row["cols"]) * int(row.get("layers", 1)), row)
        for row in csv.DictReader(text.splitlines())
    ]


def _entry(row: dict[str, str]) -> tuple[Question, Published]:
    sides, wrap = (int(row["rows"]), int(row["cols"])), choose("wrap", row.get("wrap") or "none", WRAPS)
    board = Board(*sides, frozenset(), named_piece(row["piece"]), wrap, int(row.get("layers", 1)))
    start, end = (named_square(row[end], board.rows) if row.get(end) else None for end in ("start", "end"))
    options = (
        choose("kind", row["kind"], KINDS),
        row["directed"] == "true",
        row["distinct"] == "true",
        start,
        end,
    )
    question = Question(
        size_name(board), board, *options, symmetry=row.get("symmetry"), where=demands_in(row.get("where"))
    )
    reference = f"{row['source']}({row['n']})" if row["n"] else row["source"]
    return question.with_lengths(row.get("lengths") or None), Published(reference, int(row["tours"]))


def _redirect(value: Published, source: Question, question: Question) -> Published:
    if source.directed == question.directed or question.squares == 1:
        return value
    if question.directed:
        return value._replace(tours=2 * value.tours)
    if value.tours % 2:  # A fault in a user's b-file, which rounding could hide: let it match no count.
        return Published(f"{value.reference}, a directed count that is odd", -1)
    return value._replace(tours=value.tours // 2)
