"""Blocks of listed or sampled tours as `Tour` objects and as lines of text."""

import json
import time
from collections.abc import Iterable, Iterator

import numpy as np

from knight_tours.question import Question
from knight_tours.running.progress import Meter
from knight_tours.store.tours import Block, square_names
from knight_tours.text import printable
from knight_tours.tour import Tour
from tour_engine.features import Features

_TOURS_A_STEP = 1024
_SECONDS_A_SQUARE = 2e-8


def as_tours(question: Question, blocks: Iterable[Block]) -> Iterator[Tour]:
    board, neighbours = question.board, question.problem.graph.neighbours
    items = np.fromiter(board.cells if board else question.labels, object, question.squares)
    for block in blocks:
        for first in range(0, len(block), _TOURS_A_STEP):
            rows = block[first : first + _TOURS_A_STEP]
            for cells, a, b in zip(
                items[rows].tolist(), rows[:, 0].tolist(), rows[:, -1].tolist(), strict=True
            ):
                yield Tour(board, tuple(cells), closed=len(cells) >= 3 and b in neighbours[a])


class Lines:
    """A line a tour: `a1 c2 ...`, or as JSON `{"tour": ["a1", "c2", ...]}`.

    Features follow as more fields, or else after tabs, under a `heading`. `length` leaves them out.
    """

    def __init__(self, question: Question, features: Features | None = None, *, as_json: bool) -> None:
        self._features, self._closed = features, question.kind == "closed"
        names = [
            (json.dumps(name) if as_json else printable(name)).encode() for name in square_names(question)
        ]
        opening, between, closing = (b'{"tour": [', b", ", b"]}\n") if as_json else (b"", b" ", b"\n")
        self._opening = np.frombuffer(opening, np.uint8)
        # Names are padded with zero bytes to one width, so that a line is a row of a table look-up.
        self._words = np.array([name + tail for tail in (between, closing) for name in names], "S")
        self.length = len(opening + between.join(names) + closing)
        columns = features.of(np.empty((0, len(names)), np.int16), self._closed) if features else {}
        self.heading = "\t".join(["tour", *columns]) + "\n" if features and not as_json else ""

    def of(self, block: Block) -> str:
        indexes = block.astype(np.int32)
        indexes[:, -1] += block.shape[1]
        table = self._words.take(indexes).view(np.uint8)
        if len(self._opening):
            table = np.hstack([np.tile(self._opening, (len(block), 1)), table])
        data = table.tobytes()
        text = (data if table.shape[1] == self.length else data.translate(None, b"\0")).decode()
        if self._features is None:
            return text
        columns = self._features.of(block, self._closed)
        rows = zip(text.split("\n"), *(column.tolist() for column in columns.values()), strict=False)
        if self.heading:
            return "".join("\t".join(map(str, row)) + "\n" for row in rows)
        return "".join(
            f"{line[:-1]}, {json.dumps(dict(zip(columns, rest, strict=True)))[1:]}\n" for line, *rest in rows
        )


def metered(question: Question, blocks: Iterable[Block], expected: float) -> Iterator[Block]:
    """The blocks, with progress shown as they are taken."""
    with Meter(str(question), expected * question.squares * _SECONDS_A_SQUARE) as meter:
        mark = time.monotonic()
        for block in blocks:
            yield block
            before, mark = mark, time.monotonic()
            meter.advance(block.size * _SECONDS_A_SQUARE, mark - before)
