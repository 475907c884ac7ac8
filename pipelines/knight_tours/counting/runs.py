"""`shards` and `forget`: looking into the stored runs, and setting one aside."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from knight_tours import disk
from knight_tours.counting.reuse import is_behind
from knight_tours.options import FilePath, some_text
from knight_tours.records import frame
from knight_tours.running import plans
from knight_tours.store import shards as stored_shards
from knight_tours.store.censuses import census_file, read_census, write_census
from knight_tours.store.counts import Counts, results_folder
from knight_tours.store.rows import Count
from knight_tours.store.shards import Record, Stored, by_plan, read_shards, shard_folders, shard_name
from knight_tours.store.tables import read_tables, store_table, table_files
from knight_tours.text import plural, quote
from tour_engine.errors import BadInput
from tour_engine.plans import Shard, Values

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _ShardRow:
    label: str
    plan: str
    engine: str
    shard: str
    prefix: str | None
    value: int | Values
    work: int
    cpu_seconds: float
    worker: int | None


def shards(results: FilePath = "results") -> "DataFrame":
    """A row for each stored shard, with its `prefix` in squares, its cost, and the `worker` that counted it.

    `value` is the shard's weighted share of its plan's total, and no count of tours. For a strip or a table
    it is a tuple. Workers are numbered from 1 each time that a run starts.
    """
    groups = by_plan(read_shards(shard_folders(results_folder(results))))
    return frame(_ShardRow, (row for group in groups for row in _rows(group)))


def _rows(group: Sequence[Stored]) -> Iterator[_ShardRow]:
    recipe, plan, records = group[0].recipe, None, dict[Shard, Record]()
    for each in group:
        stored_shards.absorb(records, each)
    with suppress(BadInput):  # Shards outlive the revision of the engine that could say what they mean.
        plan = plans.rebuild(recipe)
    label, names = recipe.question.row.unique_words(), recipe.question.names
    for shard, record in sorted(records.items()):
        prefix = plan.prefix(shard, names.__getitem__) if plan else None
        value = record.values[0] if recipe.purpose == "count" and not recipe.question.by else record.values
        cost = record.work, record.cpu_seconds, record.worker
        yield _ShardRow(label, recipe.plan, recipe.engine, shard_name(shard), prefix, value, *cost)


def forget(plan: str, *, results: FilePath = "results", question: str | None = None) -> "DataFrame":
    """Set one run and its shards aside, which ends a conflict. The result is the rows that were set aside.

    `plan` is from the column of that name, or is the eight digits that end the name of a table's file. If
    runs of several questions have that plan, `question` chooses one by its hash. `merge` undoes this.
    """
    return frame(Count, forgotten(plan, results, question))


def forgotten(plan: str, results: FilePath, question: str | None = None) -> list[Count]:
    folder, name = results_folder(results), some_text("the plan", plan, "'e700d3210868f577'").strip().lower()
    key, store = "" if question is None else some_text("question", question, "'1afd8bce'"), Counts(folder)
    rows = [row for row in store.everything() if row.plan == name]
    runs = {row.run(): row for row in rows if row.question.startswith(key)}
    if len(runs) > 1:
        choices = "".join(f"\n  --question {row.question[:8]}  for {row.label}" for row in runs.values())
        raise BadInput(f"{len(runs)} runs have the plan {name}. Choose one:{choices}")
    rows = [row for row in rows if row.run() in runs]
    paths = _shards_of(folder, name, key, rows)
    tables = [
        table for table in read_tables(folder) if table.id == name and table.question.key.startswith(key)
    ]
    if not (rows or paths or tables):
        raise BadInput(
            f"no run in {folder} has the plan {quote(plan)}: 'knight-tours check --json' lists them"
        )
    aside = stored_shards.place_aside(folder)
    for row in (row for row in rows if row.census and census_file(folder, row).exists()):
        write_census(aside, row, *read_census(folder, row))
    Counts(aside).add(rows)
    with disk.locked(folder):
        paths += [path for table in tables for path in reversed(table_files(folder, table))]
        stored_shards.set_aside(paths, folder, aside)
    store.remove(rows)
    for row in (
        row for row in rows if row.census and row.census not in {each.census for each in store.everything()}
    ):
        with disk.writing(path := census_file(folder, row)):
            path.unlink(missing_ok=True)
    for rival in (rival for table in tables for rival in read_tables(folder, table.question)):
        store_table(folder, rival)
    what = (
        "the table"
        if tables
        else f"{plural(len(rows), 'count')} and {plural(len(paths), 'folder')} of shards"
    )
    log.info("Moved %s to %s. To undo this, merge that folder.", what, aside)
    return rows


def _shards_of(results: Path, plan: str, key: str, rows: Sequence[Count]) -> list[Path]:
    """A run that is unfinished has shards and no rows."""
    found = read_shards(shard_folders(results, plan=plan))
    own = [
        each
        for each in found
        if (is_behind(each, rows[0]) if rows else each.recipe.question.key.startswith(key))
    ]
    return list({each.folder for each in own})
