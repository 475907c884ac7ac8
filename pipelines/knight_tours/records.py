"""Rows are typed records: dataclasses, whose fields and properties are the columns.

The JSON of a command, the DataFrame of a function and the schema of a Parquet file all follow from the types.
"""

import dataclasses
import inspect
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

if TYPE_CHECKING:
    from pandas import DataFrame

Json = Any
"""What `json.loads` gives."""
EXACT = frozenset({"tours", "expected", "total", "value", "bound"})
"""The columns whose integers may have any length. They are text in JSON, and Python ints in a DataFrame."""
_FIRST = ("label", "tours", "status")
"""The columns that people read."""
_DTYPES = {int: "Int64", float: "float64", bool: "bool", datetime: "datetime64[us, UTC]"}


@cache
def columns(record: type) -> dict[str, type]:
    """Each column's name and type, apart from None. A name that starts with `_` is no column."""
    hints = get_type_hints(record)
    found = {field.name: hints[field.name] for field in dataclasses.fields(record)}
    for base in reversed(record.__mro__):
        getters = {name: each.fget for name, each in vars(base).items() if isinstance(each, property)}
        found |= {name: inspect.get_annotations(get)["return"] for name, get in getters.items() if get}
    order = [*(name for name in _FIRST if name in found), *(name for name in found if name[0] != "_")]
    return {
        name: get_args(found[name])[0] if type(found[name]) is UnionType else found[name] for name in order
    }


def fields(record: object) -> dict[str, object]:
    sort: type = type(record)
    return {name: getattr(record, name) for name in columns(sort)}


def frame(record: type, rows: Iterable[object]) -> "DataFrame":
    """Its columns and their types are the same whatever the rows hold, even if there are none."""
    import pandas

    listed, series = list(rows), {}
    dtypes = _DTYPES | {str: "object" if pandas.__version__.startswith("2.") else "str"}  # to keep None
    for name, sort in columns(record).items():
        dtype = "object" if name in EXACT else dtypes.get(sort, "object")
        series[name] = pandas.Series([getattr(row, name) for row in listed], dtype=dtype)
    return pandas.DataFrame(series)


def frame_of_tours(rows: Sequence[Mapping[str, object]], names: Sequence[str]) -> "DataFrame":
    """Of rows that are no records. The last column is `tours`, which stays exact."""
    import pandas

    table = pandas.DataFrame(list(rows), columns=list(names), dtype=object)
    return table.drop(columns="tours").infer_objects().assign(tours=table["tours"])
