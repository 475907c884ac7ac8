"""Checking a results folder: its rows against published values and each other, and against their shards."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from knight_tours.counting.reuse import wrong_totals
from knight_tours.counting.squares import table_fault
from knight_tours.options import FilePath
from knight_tours.published.bfiles import read_bfile
from knight_tours.question import Question, in_words
from knight_tours.running.runner import Run, replay
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts, complaints, judge_all
from knight_tours.store.parquet import Row
from knight_tours.store.shards import Stored, by_plan, read_shards, shard_folders
from knight_tours.store.tables import read_tables
from knight_tours.store.verdicts import TRUSTED
from knight_tours.text import exact_int
from tour_engine.errors import BadInput, Inconsistent
from tour_engine.plans import Shard

log = logging.getLogger(__name__)


class Checked(NamedTuple):
    """Every run with its status, a sentence on each fault, and a sentence on each thing that was checked."""

    rows: list[Row]
    faults: list[str]
    notes: list[str]


def check(
    results: Path,
    settings: Settings,
    bfiles: Sequence[FilePath] = (),
    recompute: int = 0,
    seed: int | None = None,
) -> Checked:
    files = [read_bfile(path) for path in bfiles]
    rows = judge_all(Counts(results).everything(), [file.lookup for file in files])
    tables, faults, stored = read_tables(results), complaints(rows), []
    suspects = list(_contradictions(rows))
    try:
        stored = read_shards(shard_folders(results))
        suspects += [([row], fault) for row, fault in wrong_totals(stored, rows)]
    except Inconsistent as error:
        faults.append(str(error))
    if not (rows or tables or faults or (recompute and stored)):
        raise BadInput(f"there are no counts to check in {results}: make some with 'knight-tours count'")
    for doubted, fault in suspects:
        faults.append(fault)
        for row in doubted:
            row["status"] = "conflict" if row["status"] in TRUSTED else row["status"]
    faults += dict.fromkeys(filter(None, (table_fault(table, results) for table in tables)))
    tally = Counter(row["status"] for row in rows)
    notes = [f"Counts checked: {len(rows):,}" + "".join(f", {n:,} {word}" for word, n in tally.items()) + "."]
    notes += [f"Tables checked: {len(tables):,}."] * bool(tables)
    questions = list(filter(None, map(Question.from_columns, rows))) if files else []
    for file in files:
        shared = sum(bool(file.lookup(question)) for question in questions)
        if not shared and not faults:
            raise BadInput(f"no count in {results} is a term of {file.name}, so there is nothing to compare")
        own = " It is this program's own work, so it makes no match." * file.ours
        notes.append(f"Counts compared with {file.name}: {shared:,}.{own}")
    if recompute:
        recounted, differences = _recompute(stored, recompute, seed, settings)
        faults += [f"CONFLICT: {fault}" for fault in differences]
        if not recounted and not faults:
            raise BadInput(f"there are no shards to recompute in {results}")
        notes.append(f"Shards counted again: {recounted:,}" + ("." if differences else ", all as stored."))
    return Checked(rows, faults, notes)


def _contradictions(rows: Sequence[Row]) -> Iterator[tuple[list[Row], str]]:
    """Counts of different questions that cannot all be right.

    Turning a board changes no count; directed tours are twice the undirected ones; and the directed open
    tours are the unclosable ones and the directed closed tours from each square.
    """
    outlines: defaultdict[Hashable, defaultdict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        question = Question.from_columns(row)
        if question and question.is_plain and question.squares > 2 and row["status"] in TRUSTED:
            outlines[question.outline][question.kind].append(row)
    for kinds in outlines.values():
        for same in kinds.values():
            if len(set(map(_directed, same))) > 1:
                yield same, _contradiction(same)
        if len(kinds) == 3:
            three = [kinds[kind][0] for kind in ("open", "unclosable", "closed")]
            every, unclosable, closed = map(_directed, three)
            if every != unclosable + three[0]["squares"] * closed:
                yield three, _contradiction(three)


def _recompute(
    stored: Sequence[Stored], size: int, seed: int | None, settings: Settings
) -> tuple[int, list[str]]:
    """Count random stored shards again. Returns how many, and a sentence on each that differs."""
    stored = [each for group in by_plan(stored) for each in group if each.recipe.purpose != "draws"]
    population = [(number, shard) for number, each in enumerate(stored) for shard in sorted(each.records)]
    random.Random(seed).shuffle(population)
    runs: dict[int, Run[Any] | None] = {}
    chosen: defaultdict[int, list[Shard]] = defaultdict(list)
    taken = 0
    for number, shard in population:
        if taken == size:
            break
        if number not in runs:
            try:
                runs[number] = replay([stored[number]], settings, vouch=False)
            except BadInput as error:
                runs[number] = None
                log.info("Skipping the shards in %s: %s.", stored[number].folder, error)
        if runs[number]:
            chosen[number].append(shard)
            taken += 1
    pairs = ((runs[number], number) for number in chosen)
    return taken, [fault for run, n in pairs if run for fault in run.differences(stored[n], chosen[n])]


def _directed(row: Row) -> int:
    return exact_int(row["tours"]) * (1 if row["directed"] else 2)


def _contradiction(rows: Sequence[Row]) -> str:
    return "CONFLICT: these cannot all be right: " + "; ".join(f"{in_words(r)}: {r['tours']}" for r in rows)
