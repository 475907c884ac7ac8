"""`check`: a results folder's rows against published values and each other, and against their shards."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from knight_tours.counting.asking import as_list
from knight_tours.counting.census import compared
from knight_tours.counting.reuse import wrong_totals
from knight_tours.counting.squares import table_fault
from knight_tours.options import (
    FilePath,
    Options,
    QuestionOptions,
    file_path,
    flag_of,
    keywords,
    only_given,
    options_of,
    whole_number,
)
from knight_tours.published.bfiles import BFile, read_bfile
from knight_tours.published.sequences import Family
from knight_tours.publishing.options import CheckOptions
from knight_tours.publishing.terms import family_of, oeis_sequence
from knight_tours.question import Question
from knight_tours.records import frame
from knight_tours.running.runner import Run, replay
from knight_tours.settings import Settings, make_settings
from knight_tours.store.censuses import read_census
from knight_tours.store.counts import Counts, complaints, results_folder
from knight_tours.store.rows import Count
from knight_tours.store.shards import Stored, read_shards, shard_folders
from knight_tours.store.tables import read_tables
from knight_tours.text import plural
from tour_engine.errors import BadInput, Inconsistent
from tour_engine.plans import Shard

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


@keywords
def check(
    results: FilePath = "results", *, boards: object = (), **options: Unpack[CheckOptions]
) -> "DataFrame":
    """Every stored run, if the folder passes `knight-tours check`. Else `Inconsistent` lists the faults.

    `boards` says what a `bfile` counts, if its name does not: a range, a list, a job file or an OEIS number.
    """
    return frame(Count, checked(results, boards, options))


def checked(results: FilePath, boards: object, options: Options) -> Iterator[Count]:
    """Every run with its status. After them, any faults are raised."""
    folder, settings, given = results_folder(results), make_settings(**options), only_given(options)
    size = whole_number("recompute", given.get("recompute", 0))
    if (seed := whole_number("seed", given["seed"]) if "seed" in given else None) is not None and not size:
        raise BadInput("--seed chooses the shards of --recompute, and goes only with that")
    files = _bfiles(as_list(given.get("bfile", ())), as_list(boards), given)
    rows = Counts(folder).everything([file.values for file in files])
    tables, faults, stored = read_tables(folder), complaints(rows), []
    suspects = [*_contradictions(rows), *_faulty_censuses(folder, rows)]
    try:
        stored = read_shards(shard_folders(folder))
        suspects += [([row], fault) for row, fault in wrong_totals(stored, rows)]
    except Inconsistent as error:
        faults.append(str(error))
    if not (rows or tables or faults or (size and stored)):
        raise BadInput(f"there are no counts to check in {folder}: make some with 'knight-tours count'")
    doubted = {row for own, _ in suspects for row in own if row.is_trusted()}
    rows = [replace(row, status="conflict") if row in doubted else row for row in rows]
    faults += [fault for _, fault in suspects] + list(
        filter(None, (table_fault(each, folder) for each in tables))
    )
    tally = Counter(row.status for row in rows)
    notes = [f"Runs checked: {len(rows):,}" + "".join(f", {n:,} {word}" for word, n in tally.items()) + "."]
    notes += [f"Tables checked: {len(tables):,}."] * bool(tables)
    for file in files:
        agreeing, shared = _compared(file, rows)
        if not shared and not faults:
            raise BadInput(
                f"no count in {folder} is a term of {file.name}, so there is nothing to compare. "
                "Count some of its boards first, or see to --kind and --offset"
            )
        own = " This program wrote that file, so agreeing with it is no independent match." * file.ours
        terms = f"{file.name} has {plural(len(file.terms), 'term')}"
        notes.append(f"{terms}: {shared:,} compared with stored counts, and {agreeing:,} equal.{own}")
    if size:
        recounted, differences = _recompute(stored, size, seed, settings)
        faults += [f"CONFLICT: {fault}" for fault in differences]
        if not recounted and not faults:
            raise BadInput(f"there are no shards to recompute in {folder}")
        notes.append(f"Shards counted again: {recounted:,}" + ("." if differences else ", all as stored."))
    yield from rows
    log.info("%s", "\n".join(notes))
    if faults:
        raise Inconsistent("\n".join(faults))


def _bfiles(paths: list[object], boards: list[object], options: Options) -> list[BFile]:
    names = [file_path("bfile", path) for path in paths]
    if not boards:
        if spare := options.keys() & {"offset", *options_of(QuestionOptions)}:
            raise BadInput(f"{flag_of(min(spare))} describes a --bfile's boards, so give those too: 5x3..20")
        return [read_bfile(name) for name in names]
    if not names:
        raise BadInput("boards say what a --bfile counts; for a results folder, write --results FOLDER")
    sequence = oeis_sequence(boards, options) or family_of(boards, options)[0]
    files = [read_bfile(name, sequence) for name in names]
    if isinstance(sequence, Family) and "offset" not in options:
        return [replace(file, sequence=replace(sequence, offset=min(file.terms))) for file in files]
    return files


def _compared(file: BFile, rows: Sequence[Count]) -> tuple[int, int]:
    """How many questions equal their term in the file, and how many have one."""
    asked = {question.key: question for question, _ in file.values.entries}  # A row has no graph's edges.
    equal = dict[str, bool]()
    for row in rows:
        question = asked.get(row.question) or Question.from_row(row)
        for term in file.values.lookup(question) if question else ():
            equal[row.question] = equal.get(row.question, True) and term.tours == row.tours
    return sum(equal.values()), len(equal)


def _contradictions(rows: Sequence[Count]) -> Iterator[tuple[list[Count], str]]:
    """Counts of different questions that cannot all be right.

    Turning a board changes no count; directed tours are twice the undirected ones; and the directed open
    tours are the unclosable ones and the directed closed tours from each square.
    """
    outlines: defaultdict[Hashable, defaultdict[str, list[Count]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        question = Question.from_row(row)
        if question and question.is_plain and question.squares > 2 and row.is_trusted():
            outlines[question.outline][question.kind].append(row)
    for kinds in outlines.values():
        for same in kinds.values():
            if len(set(map(_directed, same))) > 1:
                yield same, _contradiction(same)
        if len(kinds) == 3:
            three = [kinds[kind][0] for kind in ("open", "unclosable", "closed")]
            every, unclosable, closed = map(_directed, three)
            if every != unclosable + three[0].squares * closed:
                yield three, _contradiction(three)


def _faulty_censuses(results: Path, rows: Sequence[Count]) -> Iterator[tuple[list[Count], str]]:
    for row in (row for row in rows if row.census and row.is_trusted()):
        try:
            question, census = read_census(results, row)
        except Inconsistent as fault:
            yield [row], str(fault)
            continue
        plain = replace(question, by=()).key
        if others := [each for each in rows if each.question == plain and each.tours != row.tours]:
            yield [row, *others], _contradiction([row, *others])
        yield from (([row], fault) for fault in compared(question, census)[1])


def _recompute(
    stored: Sequence[Stored], size: int, seed: int | None, settings: Settings
) -> tuple[int, list[str]]:
    """Count random stored shards again. Returns how many, and a sentence on each that differs."""
    stored = [each for each in stored if each.recipe.purpose != "draws"]
    population = [(number, shard) for number, each in enumerate(stored) for shard in sorted(each.records)]
    random.Random(seed).shuffle(population)
    runs: dict[int, Run[object] | None] = {}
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


def _directed(row: Count) -> int:
    return row.tours * (1 if row.directed else 2)


def _contradiction(rows: Sequence[Count]) -> str:
    return "CONFLICT: these cannot all be right: " + "; ".join(
        f"{r.in_words()}: {r.tours_text}" for r in rows
    )
