"""Parquet files that carry a format version, are replaced atomically, and fail with clear errors.

Arrow imports pandas when it converts Python's values to its own, or its times to Python's, and that takes
longer than a small count. So rows go in through Arrow's CSV reader, and times come out as numbers.
"""

import csv
import dataclasses
import io
import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_type_hints

from knight_tours import disk
from knight_tours.records import EXACT, Json
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    import pyarrow as pa
    from _typeshed import DataclassInstance

FORMAT = 3
DIGITS = 38
"""The most that a count has as a number: the widest that pandas, polars and DuckDB all read exactly."""
Cells = dict[str, Any]
"""A row as Arrow gives it, before its types are checked."""
Columns = Mapping[str, type]
Rows = Sequence[Mapping[str, object]]

_Record = TypeVar("_Record", bound="DataclassInstance")
_VERSION_KEY, _HEADER_KEY = b"knight_tours.format_version", b"knight_tours.header"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS_IN_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_WRITERS = 4
_WORTH_COMPRESSING = 8
"""Rows. Starting a compressor for each column costs more than writing a small file."""


class Unreadable(BadInput):
    """A file is damaged, foreign or too new. It is left as it is."""


class File(NamedTuple):
    names: list[str]
    rows: list[Cells]
    header: Json


def parquet_files(folder: Path) -> list[Path]:
    return [path for path in disk.listing(folder) if path.suffix == ".parquet"]


def write(path: Path, columns: Columns, rows: Rows, header: Mapping[str, object] | None = None) -> None:
    _write(path, _table(columns, rows), header)


def write_many(columns: Columns, contents: Mapping[Path, Rows]) -> None:
    """Many small files, converted together and written on threads, to overlap waits for the disk."""
    table = _table(columns, [row for rows in contents.values() for row in rows])
    starts = accumulate(map(len, contents.values()), initial=0)
    pool = ThreadPoolExecutor(_WRITERS)
    try:
        list(pool.map(lambda path, at: _write(path, table.slice(at, len(contents[path]))), contents, starts))
    finally:
        pool.shutdown(cancel_futures=True)


def as_number(count: object) -> object:
    """A count for a column of numbers, where one that is too long is null."""
    return None if isinstance(count, int) and abs(count) >= 10**DIGITS else count


def _table(columns: Columns, rows: Rows) -> "pa.Table":
    import pyarrow as pa
    import pyarrow.csv

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    schema = {
        name: pa.decimal128(DIGITS)
        if sort is int and name in EXACT
        else types.get(sort, pa.timestamp("us", "UTC"))
        for name, sort in columns.items()
    }
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([as_number(row[name]) for name in columns] for row in rows)])
    data = text.getvalue().encode(errors="backslashreplace")
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True),
    )


def _write(path: Path, table: "pa.Table", header: Mapping[str, object] | None = None) -> None:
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
    with disk.replacing(path) as file:
        file.write(sink.getvalue())


def read(path: Path) -> File | None:
    """None if there is no such file. One without a version, as after a trip through pandas, is read too."""
    data = None
    with disk.reading(path):
        data = path.read_bytes()
    if data is None:
        return None
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True, pre_buffer=False)
        metadata, table = file.metadata.metadata or {}, file.read(use_threads=False)
        version, header = int(metadata.get(_VERSION_KEY, 0)), json.loads(metadata.get(_HEADER_KEY, "null"))
        values = {name: _values(table[name]) for name in table.column_names if name != "__index_level_0__"}
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError):
        cause = "is truncated or damaged" if data[:4] in b"PAR1" else "is not a Parquet file"
        raise Unreadable(f"{path} {cause}: move it out of the folder to go on") from None
    require_format(version, path)
    rows = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
    return File(list(values), rows, header)


def _values(column: "pa.ChunkedArray") -> list[object]:
    import pyarrow as pa

    if not pa.types.is_timestamp(column.type):
        return list(column.to_pylist())
    scale = _UNITS_IN_A_SECOND[column.type.unit]
    ticks = [tick for chunk in column.chunks for tick in chunk.view(pa.int64()).to_pylist()]
    return [None if t is None else _EPOCH + timedelta(microseconds=t * 10**6 // scale) for t in ticks]


_hints = cache(get_type_hints)


def as_record(record: type[_Record], cells: Cells, path: Path) -> _Record:
    """The row with its types checked. A column that the file lacks is None."""
    values = {}
    for field in dataclasses.fields(record):
        value, hint = cells.get(field.name), _hints(record)[field.name]
        if isinstance(value, float) and value.is_integer() and not isinstance(value, hint):
            value = int(value)  # pandas turns integers into floats when one is missing.
        if not isinstance(value, hint):
            fault = "a row has no" if value is None else "the wrong type is in the column"
            raise foreign(path, f"{fault} {field.name!r}")
        values[field.name] = value
    return record(**values)


def foreign(path: Path, fault: str) -> BadInput:
    return Unreadable(
        f"{path} is not a knight-tours results file ({fault}): move it out of the folder to go on"
    )


def require_format(version: int, path: Path) -> None:
    if version > FORMAT:
        raise Unreadable(
            f"{path} has format version {version}, newer than the {FORMAT} that this knight-tours reads: "
            "upgrade knight-tours"
        )
