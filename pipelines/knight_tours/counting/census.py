"""`census`: a question's tours by the values of their features."""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from knight_tours.counting.answering import count_questions
from knight_tours.counting.asking import one_question
from knight_tours.formats.features import named_by
from knight_tours.options import CensusOptions, FilePath, Options, keywords, out_path
from knight_tours.pictures.census import census_figure
from knight_tours.pictures.heatmap import format_of, save_heatmap
from knight_tours.published import values as published
from knight_tours.question import Question
from knight_tours.records import frame_of_tours
from knight_tours.store.censuses import Census, entries, read_census
from knight_tours.text import decimal_text, plural
from tour_engine.errors import BadInput, Inconsistent

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


@keywords
def census(board: object, *, out: FilePath | None = None, **options: Unpack[CensusOptions]) -> "DataFrame":
    """A row for each combination of values that occurs: the features that `by` names, and `tours`.

    `tours` holds exact Python ints, which add up to `count`. Nothing is stored or reused without `results`.
    `out` names a picture to write: a histogram, or for two features a heat map.
    """
    columns, rows = census_rows(board, out, options)
    return frame_of_tours(rows, columns)


def census_rows(
    board: object, out: FilePath | None, options: Options
) -> tuple[list[str], list[dict[str, object]]]:
    """The columns in the order asked for, and the rows in the order of those."""
    if isinstance(by := options.get("by"), Iterator):
        options = {**options, "by": (by := list(by))}
    question, settings = one_question(board, options)
    if not question.by:
        raise BadInput(f"a census needs --by and some features: {', '.join(question.features)}, start or end")
    names = named_by(question, by)
    if (path := out_path(out)) and format_of(path) and names[2:]:
        raise BadInput("--out draws a census by one feature or two")
    with tempfile.TemporaryDirectory() as scratch:
        results = settings.results or Path(scratch)
        (outcome,) = count_questions([question], replace(settings, results=results))
        tours, row = outcome.tours(), outcome.row
        assert row is not None
        found = read_census(results, row)[1]
    references, faults = compared(question, found)
    if faults:
        raise Inconsistent("\n".join(faults))
    agreed = f" They match {plural(len(references), 'published value')}." * bool(references)
    log.info("%s: the rows add up to the count, %s.%s", question, decimal_text(tours), agreed)
    places = list(map(question.by.index, names))
    found = dict(sorted((tuple(each[at] for at in places), n) for each, n in found.items()))
    if path:
        save_heatmap(census_figure(replace(question, by=tuple(names)), found, str(question)), path)
    return [*names, "tours"], entries(replace(question, by=tuple(names)), found)


def compared(question: Question, found: Census) -> tuple[list[str], list[str]]:
    """The published counts with `--where` that these rows settle; and a sentence on each that differs."""
    sources = {source.where for source, _ in published.shipped(question.squares).entries}
    references, faults = [], []
    for where in sorted(sources - {()}) if not question.where else ():
        if all(demand.name in question.by for demand in where):
            rows = (
                n for row, n in found.items() if all(d.holds(row[question.by.index(d.name)]) for d in where)
            )
            asked, tours = replace(question, by=(), where=where), sum(rows)
            for value in published.lookup(asked):
                references.append(value.reference)
                if value.tours != tours:
                    faults.append(
                        f"MISMATCH: {asked}: the census has {tours}, but {value.reference} has {value.tours}"
                    )
    return references, faults
