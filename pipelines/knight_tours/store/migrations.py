"""Results of formats 1 and 2, as format 3 has them. No other module knows how they differ.

Their counts are text, and each row has the whole cost of its run. A column that they lack reads as null.
Format 1 records no routes, and format 2 only that of a count's first term.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from knight_tours.records import Json
from knight_tours.store import parquet
from knight_tours.store.parquet import Cells, File
from knight_tours.store.rows import UNKNOWN_ROUTE, Count

Shares = Mapping[tuple[Hashable, str], Count]
"""By run and question: a row with the cost that is this question's share."""


def is_old(file: File) -> bool:
    return "tours_text" not in file.names


def header(data: Json) -> Json:
    """Of a file of shards, or a saved plan."""
    return data if "purpose" in data else data | {"purpose": "strip" if data["sweep"] else "count"}


def count_cells(cells: Cells) -> Cells:
    renamed = {name: value for name, value in cells.items() if name != "shared_by"}
    return renamed | {"tours": None, "tours_text": cells.get("tours"), "expected": None, "confirmations": 1}


def count(row: Count, shares: Callable[[], Shares]) -> Count:
    """`row` is made from `count_cells`, and `shares` gives `strip_shares` of its folder."""
    if row.engine != "frontier":
        return row
    if row.route and (row.kind == "unclosable" or row.distinct or row.symmetry):  # These have several terms.
        marked = replace(row, route=f"{row.route} {UNKNOWN_ROUTE}")
        row = marked if row.is_altered() else marked.sealed()
    share = shares().get((row.run(), row.question), row)
    return replace(row, work=share.work, cpu_seconds=share.cpu_seconds, wall_seconds=share.wall_seconds)


def strip_shares(old: Iterable[Count], current: Iterable[Count]) -> Shares:
    """A strip's terms may have been stored as they became known, so the dearest has its run's whole cost.

    A migration that was cut short has given some of the terms their shares, which the rest then repeat.
    """
    runs, done = defaultdict(list), {row.run(): row for row in current}
    for row in old:
        runs[row.run()].append(row)
    return {
        (run, row.question): done.get(run) or max(rows, key=lambda row: row.work).share(place, len(rows))
        for run, rows in runs.items()
        for place, row in enumerate(rows)
    }


def table_cells(rows: Sequence[Cells]) -> list[Cells]:
    """The first row keeps the run's cost."""
    free = {"work": 0, "cpu_seconds": 0.0, "wall_seconds": 0.0}
    return [
        row | {"tours_text": row.get("tours"), "total_text": row.get("total")} | (free if place else {})
        for place, row in enumerate(rows)
    ]


def to_upgrade(folder: Path) -> list[Path]:
    """The files to write again, as pandas reads a folder by its first file's columns. Hold the lock.

    That file comes last, so it alone tells whether the folder is done.
    """
    paths = parquet.parquet_files(folder)
    try:
        first = parquet.read(paths[0]) if paths else None
    except parquet.Unreadable:
        return paths[::-1]
    return paths[::-1] if first and is_old(first) else []
