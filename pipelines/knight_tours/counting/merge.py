"""`merge`: gathering the shards, counts and tables of several results folders into one."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from knight_tours import disk
from knight_tours.counting.answering import row_of, store_rows
from knight_tours.counting.squares import keep_table, table_of_run
from knight_tours.options import FilePath, MachineOptions, Options, file_path, keywords
from knight_tours.records import frame
from knight_tours.running.cover import Cover, deal
from knight_tours.running.runner import Run, replay
from knight_tours.settings import Settings, make_settings
from knight_tours.store.censuses import read_census, write_census
from knight_tours.store.counts import Counts, complaints, results_folder
from knight_tours.store.rows import Count
from knight_tours.store.shards import Log, Stored, by_plan, read_shards, shard_folders, shard_name
from knight_tours.store.tables import CountedTable, read_tables
from knight_tours.text import decimal_text
from tour_engine.errors import BadInput, Inconsistent, Unfinished

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

_MOST_NAMED = 12


@keywords
def merge(
    folders: Iterable[FilePath], *, results: FilePath, **options: Unpack[MachineOptions]
) -> "DataFrame":
    """Gather other results folders into `results`. Raises `Unfinished` if a count still lacks parts."""
    return frame(Count, merged(folders, results, options))


def merged(folders: Iterable[FilePath], results: FilePath, options: Options) -> Iterator[Count]:
    """The runs of each question that was gathered or completed. After them, any fault or lack is raised."""
    sources = map(results_folder, [folders] if isinstance(folders, str | os.PathLike) else folders)
    return _merged(list(sources), file_path("results", results), make_settings(**options))


def _merged(sources: Sequence[Path], results: Path, settings: Settings) -> Iterator[Count]:
    """Everything is read and compared first, so a refused merge writes nothing."""
    rows, tables, brought = _read(sources)
    censuses = [
        (row, read_census(each, row)) for each in sources for row in Counts(each).everything() if row.census
    ]
    here = read_shards(shard_folders(results, (each.recipe.question.key for each in brought)))
    counted = {(row.question, row.plan) for row in rows}
    answered = {(row.question, "count") for row in rows} | {(t.question.key, "table") for t in tables}
    partial: defaultdict[tuple[str, str], list[tuple[Run[object], list[Stored]]]] = defaultdict(list)
    finished: list[Run[object]] = []
    for group in by_plan([*brought, *here]):
        recipe, is_new = group[0].recipe, any(group[0] is each for each in brought)
        topic = recipe.question.key, recipe.purpose
        open_still = (
            (recipe.question.key, recipe.plan) not in counted
            if topic[1] == "count"
            else topic not in answered
        )
        concludes = open_still and recipe.purpose in ("count", "table")
        try:
            run = replay(group, settings, vouch=concludes and is_new)
        except BadInput as error:
            if is_new and concludes:
                raise BadInput(f"cannot merge {group[0].folder}: {error}") from None
            continue
        if not concludes:
            continue
        if run.answer() is None:
            partial[topic] += [(run, group)] * (is_new or bool(_parts(group)))
        elif is_new:
            answered.add(topic)
            if recipe.purpose == "count":
                finished.append(run)
            else:
                tables.append(table_of_run(run))
    for topic, mixed in partial.items():
        if len(mixed) > 1 and topic not in answered:
            raise BadInput(_mixed_plans([group[0] for _, group in mixed]))

    disk.prepare(results, "counts")
    for each in brought:
        Log(results, each.recipe, each.origin).gather(each.records)
    unfinished = [
        _lacks(run, _parts(group))
        for topic, begun in partial.items()
        for run, group in begun
        if any(group[0] is each for each in brought) and (_parts(group) or topic not in answered)
    ]
    for row, census in censuses:
        write_census(results, row, *census)
    rows += [
        replace(row_of(run, run.recipe.question, results), machine="several, merged") for run in finished
    ]
    store_rows(store := Counts(results), rows)
    rows = [row for row in store.everything() if (row.question, "count") in answered]
    faults = complaints(rows) + list(filter(None, (keep_table(table, results) for table in tables)))
    for table in tables:
        log.info("%s: stored the table of its %s tours.", table.question, decimal_text(table.tours))
    yield from rows
    if faults or unfinished:
        raise (Inconsistent if faults else Unfinished)("\n".join(faults + unfinished))


def _read(sources: Sequence[Path]) -> tuple[list[Count], list[CountedTable], list[Stored]]:
    rows, tables, folders = list[Count](), list[CountedTable](), list[Path]()
    for source in sources:
        found = Counts(source).everything(), read_tables(source), shard_folders(source)
        if not any(found):
            raise BadInput(f"{source} has no counts or shards: name a folder that was given as --results")
        rows, tables, folders = rows + found[0], tables + found[1], folders + found[2]
    return rows, tables, read_shards(folders)


def _parts(group: Sequence[Stored]) -> int:
    return max((of for each in group for of in each.origin.parts), default=0)


def _mixed_plans(stored: Sequence[Stored]) -> str:
    places = " and ".join(
        f"{each.recipe.engine} plan {each.recipe.plan} in {each.folder.parents[1]}" for each in stored
    )
    return (
        f"{stored[0].recipe.question}: the parts come from different plans, whose shards do not add up: "
        f"{places}. Count every part with the same --engine and --plan, or merge each plan on its own"
    )


def _lacks(run: Run[object], of: int) -> str:
    missing, cover = run.missing(), Cover(run.plan, run.done)
    names = _some([shard_name(shard) for shard in missing])
    text = f"{run.title}: {len(missing):,} shards of its {run.plan.purpose} are missing ({names})"
    if not of:
        return f"{text}; count it again on the merged folder to finish"
    parts = [f"{number}/{of}" for number, hand in enumerate(deal(run.plan, of), 1) if cover.missing(hand)]
    return f"{text}; still needed: part{'s' if len(parts) > 1 else ''} {_some(parts, 100)}"


def _some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
