"""Files of tours: Parquet with a row for each tour and a column for each step.

Tours travel in *blocks*: arrays with a row of vertices for each tour. A short tour ends in -1s, and in
the file in nulls.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, takewhile
from pathlib import Path
from typing import IO, AnyStr, BinaryIO

import numpy as np
from numpy.typing import NDArray

from knight_tours import disk, records
from knight_tours.question import Question
from knight_tours.question_row import QuestionRow
from knight_tours.store import parquet
from knight_tours.text import in_bytes
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.features import Features

Block = NDArray[np.int16]
MOST_TOURS = 1e200
"""Estimates stop here, so that sizes fit in a float."""

_QUESTION_KEY = "knight_tours.question"
_MOST_SQUARES_READ = 1 << 28
_SQUARES_A_GROUP = 1 << 24
_SQUARES_A_TRIAL = 1 << 22
_TOURS_A_STEP = 1024
_LEAST_BYTES_A_TOUR = 1 / 8


def writer_bytes(question: Question, tours: int) -> int:
    """The memory for writing so many tours: a row group, and Arrow's copies of it."""
    return 4 * min(tours * question.squares, _SQUARES_A_GROUP)


def measured(
    question: Question, features: Features | None, block: Block | None = None
) -> dict[str, NDArray[np.generic]]:
    """The columns of any features. Without a block they are empty, and show only their names and types."""
    block = np.empty((0, question.squares), np.int16) if block is None else block
    return features.of(block, question.kind == "closed") if features else {}


def save_tours(
    question: Question, blocks: Iterator[Block], expected: float, path: Path, features: Features | None = None
) -> int:
    """Write about `expected` tours, whole or not at all, and return their number."""
    import pyarrow as pa

    with disk.replacing(path) as file:
        first: list[Block] = []
        if (free := free_bytes(file)) is not None and expected * 2 * question.squares >= free:
            # Room is in doubt, so the first tours are compressed to see how many bytes each takes.
            require_room(expected, _LEAST_BYTES_A_TOUR, free)
            for block in blocks:
                first.append(block)
                if sum(block.size for block in first) >= _SQUARES_A_TRIAL:
                    tours = _write(question, first, trial := pa.MockOutputStream(), features)
                    require_room(expected, trial.size() / tours, free)
                    break
        return _write(question, chain(first, blocks), file, features)


def read_steps(path: str | os.PathLike[str]) -> tuple[Question | None, list[str], NDArray[np.int32]]:
    """A file's question, its squares' names, and a row of indexes into these for each tour.

    pandas drops the question when it saves some of the rows, so a file may lack one.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with open(os.path.expanduser(path), "rb") as source:
            file = pq.ParquetFile(source)
            present = set(file.schema_arrow.names)
            steps = list(takewhile(present.__contains__, (f"step_{number}" for number in count(1))))
            if not steps:
                raise ValueError("it has no column step_1")
            if not file.metadata.num_rows:
                raise ValueError("it holds no tours")
            if len(steps) * file.metadata.num_rows > _MOST_SQUARES_READ:
                raise TooLarge(
                    f"{os.fspath(path)} holds over {_MOST_SQUARES_READ:,} steps, which is the limit"
                )
            written = (file.schema_arrow.metadata or {}).get(_QUESTION_KEY.encode())
            question = _question(json.loads(written)) if written else None
            index: dict[str, int] = {}
            rows = np.empty((len(steps), file.metadata.num_rows), np.int32)
            for step, row in zip(steps, rows, strict=True):
                column = file.read([step]).column(0).dictionary_encode().unify_dictionaries().combine_chunks()
                own = [index.setdefault(str(name), len(index)) for name in column.dictionary.to_pylist()]
                row[:] = np.array([*own, -1], np.int32)[column.indices.fill_null(-1).to_numpy()]
            if (rows[0] < 0).any() or ((rows[:-1] < 0) & (rows[1:] >= 0)).any():
                raise ValueError("a tour has an empty cell before its last square")
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error).split("\n")[0]
        raise BadInput(f"cannot read {os.fspath(path)} as a Parquet file of tours: {cause}") from None
    return question, list(index), rows.T


def _question(asked: records.Json) -> Question | None:
    return Question.from_row(QuestionRow(**{name: asked.get(name) for name in records.columns(QuestionRow)}))


def free_bytes(file: IO[AnyStr]) -> int | None:
    """On the file's disk; None for a terminal or a pipe."""
    with suppress(OSError, ValueError, TypeError):  # It has no descriptor, or the system takes only paths.
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return shutil.disk_usage(file.fileno()).free
    return None


def require_room(tours: float, each: float, free: int) -> None:
    """Refuse to write `tours` tours of `each` bytes into less room."""
    if tours * each > free:
        number = "over" if tours >= MOST_TOURS else "about"
        size = "over" if each == _LEAST_BYTES_A_TOUR else number
        raise TooLarge(
            f"{number} {tours:.3g} tours would take {size} {in_bytes(tours * each)}, "
            f"but the disk has {in_bytes(free)} free: ask for fewer, with --limit or sample -n"
        )


def _write(question: Question, blocks: Iterable[Block], sink: BinaryIO, features: Features | None) -> int:
    """A column a step, each a dictionary of the squares' names, which pandas reads as a category."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    # `pa.array` imports pandas, which costs a third of a second and 48 MiB. Buffers do not.
    names, size = [name.encode() for name in question.names], question.squares
    offsets = np.cumsum([0, *map(len, names)], dtype=np.int32)
    dictionary = pa.StringArray.from_buffers(size, pa.py_buffer(offsets), pa.py_buffer(b"".join(names)))

    def batch(group: Block) -> pa.RecordBatch:
        columns = {}
        for number, row in enumerate(group, 1):
            valid = pa.py_buffer(np.packbits(row >= 0, bitorder="little")) if question.lengths else None
            indexes = pa.Array.from_buffers(pa.int16(), len(row), [valid, pa.py_buffer(row)])
            columns[f"step_{number}"] = pa.DictionaryArray.from_arrays(indexes, dictionary, safe=False)
        for name, each in measured(question, features, group.T).items():
            columns[name] = pa.array(each, pa.string() if each.dtype == object else None)
        fields = [
            pa.field(name, each.type, nullable=bool(question.lengths)) for name, each in columns.items()
        ]
        return pa.RecordBatch.from_arrays(list(columns.values()), schema=pa.schema(fields, metadata))

    asked = json.dumps(records.fields(question.row))
    metadata = {"knight_tours.format_version": str(parquet.FORMAT), _QUESTION_KEY: asked}
    schema, written = batch(np.empty((size, 0), np.int16)).schema, 0
    with pq.ParquetWriter(sink, schema, compression="zstd", write_statistics=False) as writer:
        for group in _columns(blocks, size):
            writer.write_batch(batch(group))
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
