"""Saving a DataFrame whose counts are too long for pandas to save."""

from decimal import Decimal
from typing import TYPE_CHECKING

from knight_tours import disk
from knight_tours.options import FilePath, file_path
from knight_tours.store.parquet import DIGITS, as_number
from knight_tours.text import decimal_text, quote, spreadsheet_cell
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    from pandas import DataFrame


def save(frame: "DataFrame", path: FilePath) -> None:
    """Write a DataFrame as `.parquet` or `.csv`, with every count exact. A named index becomes columns.

    In Parquet a count is a number of up to 38 digits, and null if longer; a column such as `tours_text` then
    has them all. In CSV an apostrophe goes before what a spreadsheet would round, or run as a formula.
    """
    import pandas

    target = file_path("the path", path)
    if not isinstance(frame, pandas.DataFrame | pandas.Series):
        raise BadInput(f"save takes a DataFrame and then a path, not {quote(frame)}")
    if target.suffix.lower() not in (".parquet", ".csv"):
        raise BadInput(f"cannot write {target}: the name must end in .parquet or .csv")
    table = pandas.DataFrame(frame)
    if named := [name for name in table.index.names if name is not None and name not in table.columns]:
        table = table.reset_index(named)
    table = table.set_axis(list(map(str, table.columns.to_flat_index())), axis="columns")
    table.attrs = frame.attrs
    disk.write_file(target, _csv(table) if target.suffix.lower() == ".csv" else _parquet(table))


def _csv(table: "DataFrame") -> bytes:
    cells = table.astype(object).map(spreadsheet_cell, na_action="ignore").where(table.notna(), "")
    header = [str(spreadsheet_cell(name)) for name in table.columns]
    return cells.to_csv(index=False, header=header, lineterminator="\n").encode()


def _parquet(table: "DataFrame") -> bytes:
    import pyarrow as pa

    counts = []
    for name in table.columns[table.dtypes == "object"]:
        column = table[name]
        sorts = set(map(type, column.dropna()))
        if sorts == {int}:
            counts.append(name)
            table[name] = column.map(lambda n: as_number(n) and Decimal(n) if n else Decimal(0), "ignore")
            if name == "tours" or table[name].count() < column.count():
                table[f"{name}_text"] = column.map(decimal_text, "ignore")
        elif len(sorts) > 1 or tuple in sorts:  # A graph's nodes, or the several values of a strip's shard.
            table[name] = column.map(_text, "ignore")
    schema = pa.Schema.from_pandas(table, preserve_index=False)
    for name in counts:
        schema = schema.set(schema.get_field_index(name), pa.field(name, pa.decimal128(DIGITS)))
    return table.to_parquet(index=False, schema=schema)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_text, value))
    return decimal_text(value) if isinstance(value, int) else str(value)
