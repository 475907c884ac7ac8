"""The tours of a listing or a sample, and the forms that they take: `Tour` objects, text and Parquet."""

import json
import secrets
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache
from typing import TextIO

import numpy as np

from knight_tours import disk
from knight_tours.formats.questions import make_question
from knight_tours.options import file_path, true_or_false, whole_number
from knight_tours.question import Question
from knight_tours.running.progress import Meter
from knight_tours.settings import make_settings
from knight_tours.store import tours as files
from knight_tours.store.tours import Block
from knight_tours.text import node_text
from knight_tours.tour import Tour
from tour_engine.errors import BadInput
from tour_engine.model.features import Features

_TOURS_A_STEP = 1024
_SECONDS_A_SQUARE = 2e-8
_LARGEST_SAMPLE = 10**18


def listed(board: object, limit: object = None, **options: object) -> "Stream":
    """What `list` prints and `kt.tours` returns."""
    from knight_tours.listing.every import Listing

    question, settings = make_question(board, **options), make_settings(**options)
    listing = Listing(question, None if limit is None else whole_number("limit", limit), settings.jobs)
    estimate = cache(listing.estimate)
    blocks = _metered(question, listing.blocks(), estimate) if settings.progress else listing.blocks()
    return Stream(question, blocks, estimate, None, options.get("out"), options.get("features"))


def sampled(board: object, n: object = 1, seed: object = None, **options: object) -> "Stream":
    """What `sample` prints and `kt.sample` returns."""
    from knight_tours.counting.draws import random_tours
    from knight_tours.listing.sifting import sifted_tours

    question, settings = make_question(board, **options), make_settings(**options)
    size, out = whole_number("n", n, most=_LARGEST_SAMPLE), options.get("out")
    seed = secrets.randbits(64) if seed is None else whole_number("seed", seed)
    draw = sifted_tours if question.problem.may_need_a_search else random_tours
    blocks = draw(question, size, seed, settings, files.writer_bytes(question, size) if out else 0)
    return Stream(question, blocks, lambda: size, seed, out, options.get("features"))


class Stream:
    """Tours that are found as they are taken, once. `estimate` tells about how many will come."""

    def __init__(
        self,
        question: Question,
        blocks: Generator[Block, None, None],
        estimate: Callable[[], float],
        seed: int | None,
        out: object,
        features: object,
    ) -> None:
        self.question, self.blocks, self.estimate, self.seed = question, blocks, estimate, seed
        self.features = Features(question.board) if true_or_false("features", features) else None
        self.out = None if out is None else file_path("out", out)
        self.given = 0
        """How many have been printed or saved."""
        if self.out:
            if self.out.suffix.lower() != ".parquet":
                raise BadInput(f"--out needs a name that ends in .parquet, not {out}; for text, redirect")
            disk.require_writable(self.out)

    def tours(self) -> Iterator[Tour]:
        if self.features:
            raise BadInput("features=True needs out=; for tours that are returned, use kt.features")
        return (tour for block in self.blocks for tour in _as_tours(self.question, block))

    def save(self) -> int:
        assert self.out is not None
        with closing(self.blocks):
            self.given = files.save_tours(
                self.question, self.blocks, self.estimate(), self.out, self.features
            )
        return self.given

    def columns(self) -> list[str]:
        return ["tour", *files.measured(self.question, self.features)]

    def text(self, file: TextIO, *, as_json: bool = False) -> Iterator[str]:
        """Some lines at a time, if `file` has room for all: `a1 c2 ...`, or `{"tour": ["a1", "c2", ...]}`.

        Features follow after tabs, or as more fields.
        """
        spell = json.dumps if as_json else str if self.question.board else node_text
        names = [spell(name).encode() for name in self.question.names]
        opening, between, ending = (b'{"tour": [', b", ", b"]}\n") if as_json else (b"", b" ", b"\n")
        length = len(opening + between.join(names) + ending)
        if (free := files.free_bytes(file)) is not None:
            files.require_room(self.estimate(), length, free)
        is_short = bool(self.question.lengths)
        # Names are padded with zero bytes to one width, so that a line is a row of a table look-up.
        words = np.array([*(name + tail for tail in (between, ending) for name in names), b""], "S")
        for block in filter(len, self.blocks):
            indexes = block.astype(np.int32)
            indexes[np.arange(len(block)), (block >= 0).sum(axis=1) - 1 if is_short else -1] += len(names)
            table = words.take(indexes).view(np.uint8)
            if opening:
                table = np.hstack([np.tile(np.frombuffer(opening, np.uint8), (len(block), 1)), table])
            data = table.tobytes()
            text = (
                data if table.shape[1] == length and not is_short else data.translate(None, b"\0")
            ).decode()
            self.given += len(block)
            yield self._with_features(text, block, as_json) if self.features else text

    def _with_features(self, text: str, block: Block, as_json: bool) -> str:
        columns = files.measured(self.question, self.features, block)
        rows = zip(text.splitlines(), *(column.tolist() for column in columns.values()), strict=True)
        if not as_json:
            return "".join("\t".join(map(str, row)) + "\n" for row in rows)
        return "".join(
            f"{line[:-1]}, {json.dumps(dict(zip(columns, rest, strict=True)))[1:]}\n" for line, *rest in rows
        )


def _as_tours(question: Question, block: Block) -> Iterator[Tour]:
    board, arcs = question.board, set(question.problem.all_arcs)
    items = np.fromiter(board.cells if board else question.labels, object, question.squares)
    for first in range(0, len(block), _TOURS_A_STEP):
        rows = block[first : first + _TOURS_A_STEP]
        sizes = (rows >= 0).sum(axis=1)
        backs = zip(rows[np.arange(len(rows)), sizes - 1].tolist(), rows[:, 0].tolist(), strict=True)
        for cells, size, back in zip(items[rows].tolist(), sizes.tolist(), backs, strict=True):
            yield Tour(board, tuple(cells[:size]), closed=size >= 3 and back in arcs, kind=question.kind)


def _metered(
    question: Question, blocks: Iterator[Block], estimate: Callable[[], float]
) -> Generator[Block, None, None]:
    with Meter(str(question), estimate() * question.squares * _SECONDS_A_SQUARE) as meter:
        mark = time.monotonic()
        for block in blocks:
            yield block
            before, mark = mark, time.monotonic()
            meter.advance(block.size * _SECONDS_A_SQUARE, mark - before)
