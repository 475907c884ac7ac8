"""Parquet files that carry a format version, are replaced atomically, and fail with clear errors.

Rows cross to and from Arrow without `pyarrow.array` or Arrow's conversion of times, as each imports pandas,
which takes longer than a small count.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from tour_engine.errors import BadInput

FORMAT = 1
Row = dict[str, Any]
Columns = tuple[tuple[str, str], ...]
"""Each column's name and type: text, integer, number, flag or time."""

_VERSION_KEY, _HEADER_KEY = b"knight_tours.format_version", b"knight_tours.header"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS_IN_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_LOCK_SECONDS = 120
_WRITERS = 4
_WORTH_COMPRESSING = 8
"""Rows. Starting a compressor for each column costs more than writing a small file."""


def decimal_text(number: int) -> str:
    """`str(number)`, which Python refuses past 4,300 digits."""
    return str(number) if number.bit_length() < 2000 else str(Decimal(number))


def exact_int(text: str) -> int:
    """The inverse of `decimal_text`."""
    if not isinstance(text, str) or not (text.isascii() and text.removeprefix("-").isdigit()):
        raise ValueError("not a whole number in decimal")
    return int(text) if len(text) < 600 else int(Decimal(text))


def safe_name(name: str) -> str:
    """A user's name as part of a file's. Readers skip files that start with a dot or an underscore."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:40].strip("-") or "mask"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Failures inside this name `path` and their cause."""
    try:
        yield
    except (FileExistsError, NotADirectoryError):
        raise BadInput(f"cannot write {path}: a file is in the way where a folder should be") from None
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs from changing the folder's counts. The system lets go if the holder is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock", timeout=_LOCK_SECONDS)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise BadInput(f"cannot write {folder}: another run has held its lock for minutes") from None
    try:
        yield
    finally:
        lock.release()


def replace_file(path: Path, data: bytes) -> None:
    """Readers, and the disk after a crash, see the old file or the new one. One writer at a time."""
    temporary = path.with_name(f".{path.name}.tmp")
    with writing(path):
        try:
            if not path.parent.is_dir():
                path.parent.mkdir(parents=True, exist_ok=True)
            with open(temporary, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
        except BaseException:
            with suppress(OSError):
                temporary.unlink()
            raise


def listing(folder: Path) -> list[Path]:
    """What the folder holds, without hidden and temporary files. A missing folder is empty."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name[0] not in "._"]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise BadInput(f"cannot read {folder}: {error.strerror}") from None


def parquet_files(folder: Path) -> list[Path]:
    return [path for path in listing(folder) if path.suffix == ".parquet"]


def write_rows(
    path: Path, columns: Columns, rows: Sequence[Row], header: Mapping[str, Any] | None = None
) -> None:
    replace_file(path, _encode(_table(columns, rows), header))


def write_many(columns: Columns, contents: Mapping[Path, Sequence[Row]]) -> None:
    """Many small files, converted together and written on threads, to overlap waits for the disk."""
    table = _table(columns, [row for rows in contents.values() for row in rows])
    starts = accumulate(map(len, contents.values()), initial=0)

    def write(path: Path, start: int) -> None:
        replace_file(path, _encode(table.slice(start, len(contents[path])), None))

    pool = ThreadPoolExecutor(_WRITERS)
    try:
        list(pool.map(write, contents, starts))
    finally:
        pool.shutdown(cancel_futures=True)


def _table(columns: Columns, rows: Sequence[Row]) -> Any:
    import pyarrow as pa
    import pyarrow.json

    text = "".join(json.dumps(row, default=datetime.isoformat) + "\n" for row in rows).encode() or b"\n"
    return pyarrow.json.read_json(
        pa.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pyarrow.json.ParseOptions(explicit_schema=_schema(columns), unexpected_field_behavior="error"),
    )


def _encode(table: Any, header: Mapping[str, Any] | None) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd" if len(table) > _WORTH_COMPRESSING else "none",
        use_dictionary=False,
        write_statistics=False,
        store_schema=False,
        write_page_checksum=True,
    ) as writer:
        writer.write_table(table)
        metadata = {_VERSION_KEY: str(FORMAT)} | ({_HEADER_KEY: json.dumps(header)} if header else {})
        writer.add_key_value_metadata(metadata)
    return bytes(sink.getvalue())


def read_rows(path: Path, columns: Columns) -> tuple[list[Row], Any] | None:
    """The rows and the header, or None if there is no such file.

    A file with the right columns and no version, as after a trip through pandas, is read as format 1.
    """
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True, pre_buffer=False)
        metadata = file.metadata.metadata or {}
        table = file.read(use_threads=False)
        names = set(table.column_names) - {"__index_level_0__"}
    except (pa.ArrowException, OSError, ValueError):
        cause = "is truncated or damaged" if data[:4] in b"PAR1" else "is not a Parquet file"
        raise BadInput(f"{path} {cause}: move it out of the folder to go on") from None
    try:
        require_format(int(metadata.get(_VERSION_KEY, b"1")), path)
        expected = {name for name, _ in columns}
        if names != expected:
            lacks = [name for name, _ in columns if name not in names]
            raise ValueError(f"no column {lacks[0]!r}" if lacks else f"a column {min(names - expected)!r}")
        values = {name: _values(table.column(name), name, kind) for name, kind in columns}
        header = json.loads(metadata.get(_HEADER_KEY, b"null"))
    except BadInput:
        raise
    except (ValueError, KeyError, OverflowError) as error:
        raise foreign(path, str(error)) from None
    return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)], header


def foreign(path: Path, fault: str) -> BadInput:
    return BadInput(
        f"{path} is not a knight-tours results file ({fault}): move it out of the folder to go on"
    )


def require_format(version: int, path: Path) -> None:
    if version > FORMAT:
        raise BadInput(
            f"{path} has format version {version}, newer than the {FORMAT} that this knight-tours reads: "
            "upgrade knight-tours"
        )


@cache
def _schema(columns: Columns) -> Any:
    import pyarrow as pa

    types = {
        "text": pa.string(),
        "integer": pa.int64(),
        "number": pa.float64(),
        "flag": pa.bool_(),
        "time": pa.timestamp("us", "UTC"),
    }
    return pa.schema([(name, types[kind]) for name, kind in columns])


_PYTHON_TYPES = {"text": (str,), "integer": (int,), "number": (float, int), "flag": (bool,)}


def _values(column: Any, name: str, kind: str) -> list[Any]:
    import pyarrow as pa

    if kind == "time" and pa.types.is_timestamp(column.type):
        scale = _UNITS_IN_A_SECOND[column.type.unit]
        ticks = [tick for chunk in column.chunks for tick in chunk.view(pa.int64()).to_pylist()]
        return [None if t is None else _EPOCH + timedelta(microseconds=t * 10**6 // scale) for t in ticks]
    values: list[Any] = column.to_pylist()
    if kind == "integer":  # pandas turns integers into floats when one is missing.
        values = [
            int(value) if isinstance(value, float) and value.is_integer() else value for value in values
        ]
    if not all(value is None or isinstance(value, _PYTHON_TYPES.get(kind, ())) for value in values):
        raise ValueError(f"the column {name!r} is not of type {kind}")
    return values
