"""Blocks of tours as lines of text, as a Parquet file and as `Tour` objects."""

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knight_tours.question import Question
from knight_tours.running.progress import Meter
from knight_tours.store import files
from knight_tours.tour import Tour
from tour_engine.errors import TooLarge

Block = NDArray[np.int16]

_SQUARES_A_GROUP = 1 << 24
_SQUARES_A_TRIAL = 1 << 22
_TOURS_A_STEP = 1024
_SECONDS_A_SQUARE = 2e-8


def square_names(question: Question) -> list[str]:
    assert question.board is not None
    return [question.square_name(cell) for cell in question.board.cells]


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
    """A line a tour: `a1 c2 ...`, or as JSON `{"tour": ["a1", "c2", ...]}`. All have the same length."""

    def __init__(self, question: Question, *, as_json: bool) -> None:
        names = square_names(question)
        opening, between, closing = ('{"tour": ["', '", "', '"]}\n') if as_json else ("", " ", "\n")
        self._opening = np.frombuffer(opening.encode(), np.uint8)
        # Names are padded with zero bytes to one width, so that a line is a row of a table look-up.
        self._words = np.array([name + tail for tail in (between, closing) for name in names], "S")
        self.length = len(opening + between.join(names) + closing)

    def of(self, block: Block) -> bytes:
        indexes = block.astype(np.int32)
        indexes[:, -1] += block.shape[1]
        text = self._words.take(indexes).view(np.uint8)
        if len(self._opening):
            text = np.hstack([np.tile(self._opening, (len(block), 1)), text])
        data = text.tobytes()
        return data if text.shape[1] == self.length else data.translate(None, b"\0")


def save_tours(
    question: Question, blocks: Iterator[Block], expected: float, path: Path, *, progress: bool
) -> int:
    """Write about `expected` tours as Parquet, whole or not at all, and return their number."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    meter = Meter(str(question), expected * question.squares * _SECONDS_A_SQUARE, show=progress)
    try:
        with files.writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(temporary, "wb") as file:
                blocks = _if_room(question, blocks, expected, shutil.disk_usage(path.parent).free)
                with meter:
                    written = _write(question, _metered(blocks, meter), file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()
    return written


def _if_room(question: Question, blocks: Iterator[Block], expected: float, free: int) -> Iterator[Block]:
    """Where room is in doubt, the first tours are compressed to see how many bytes each takes."""
    import pyarrow as pa

    if expected * 2 * question.squares < free:
        return blocks
    first: list[Block] = []
    for block in blocks:
        first.append(block)
        if sum(block.size for block in first) >= _SQUARES_A_TRIAL:
            sink = pa.MockOutputStream()
            tours = _write(question, first, sink)
            require_room(expected, sink.size() / tours, free)
            break
    return chain(first, blocks)


def _metered(blocks: Iterable[Block], meter: Meter) -> Iterator[Block]:
    mark = time.monotonic()
    for block in blocks:
        yield block
        before, mark = mark, time.monotonic()
        meter.advance(block.size * _SECONDS_A_SQUARE, mark - before)


def require_room(tours: float, each: float, free: int) -> None:
    """Refuse to write `tours` tours of `each` bytes into less room."""
    if tours * each > free:
        number = "over 1e+200" if tours > 1e200 else f"about {tours:.3g}"
        raise TooLarge(
            f"{number} tours would take {'over' if tours > 1e200 else 'about'} "
            f"{_size(min(tours, 1e200) * each)}, but the disk has {_size(free)} free: "
            "ask for fewer, with --limit or sample -n"
        )


def _size(size: float) -> str:
    for power, unit in enumerate(("bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")):
        if size < 999 * 1024**power:
            return f"{size / 1024**power:.3g} {unit}"
    return f"{size:.1e} bytes"


def _write(question: Question, blocks: Iterable[Block], sink: Any) -> int:
    """A column a step, each a dictionary of the squares' names, which pandas reads as a category."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    names, size = square_names(question), question.squares
    offsets = np.cumsum([0, *map(len, names)], dtype=np.int32)
    dictionary = pa.StringArray.from_buffers(
        size, pa.py_buffer(offsets), pa.py_buffer("".join(names).encode())
    )
    step = pa.dictionary(pa.int16(), pa.string())
    schema = pa.schema(
        [pa.field(f"step_{number}", step, nullable=False) for number in range(1, size + 1)],
        {
            "knight_tours.format_version": str(files.FORMAT),
            "knight_tours.question": json.dumps(question.columns()),
        },
    )
    written = 0
    with pq.ParquetWriter(sink, schema, compression="zstd", write_statistics=False) as writer:
        for group in _columns(blocks, size):
            indexes = [
                pa.Array.from_buffers(pa.int16(), len(row), [None, pa.py_buffer(row)]) for row in group
            ]
            columns = [pa.DictionaryArray.from_arrays(column, dictionary, safe=False) for column in indexes]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))
            written += group.shape[1]
    return written


def _columns(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """The blocks transposed and gathered into row groups. Each is overwritten by the next."""
    group = np.empty((size, min(_SQUARES_A_GROUP // size, 1 << 20)), np.int16)
    filled = 0
    for block in blocks:
        while len(block):
            take = min(len(block), group.shape[1] - filled, _TOURS_A_STEP)
            group[:, filled : filled + take] = block[:take].T
            block, filled = block[take:], filled + take
            if filled == group.shape[1]:
                yield group
                filled = 0
    if filled:
        yield group[:, :filled]
