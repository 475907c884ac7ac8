"""`census/`: the rows of each census, in a file that is named after their hash.

A census's run is a row of `counts/` like any other, whose column `census` has that hash.
"""

from collections.abc import Mapping
from pathlib import Path

from knight_tours import disk
from knight_tours.question import Question
from knight_tours.store import parquet
from knight_tours.store.rows import Count
from knight_tours.text import decimal_text, exact_int
from tour_engine.errors import Inconsistent
from tour_engine.model.scores import ENDS, Row
from tour_engine.plans import digest

Census = Mapping[Row, int]
"""The tours with each row of values, which go by the question's `by`. A start or an end is a vertex."""


def hash_of(census: Census) -> str:
    return digest([[*row, decimal_text(tours)] for row, tours in sorted(census.items())])


def entries(question: Question, census: Census) -> list[dict[str, object]]:
    names = question.names
    return [
        {name: names[value] if name in ENDS else value for name, value in zip(question.by, row, strict=True)}
        | {"tours": tours}
        for row, tours in census.items()
    ]


def census_file(results: Path, row: Count) -> Path:
    return (
        results
        / "census"
        / f"{row.size() or 'graph'}-{row.kind}-{row.by}-{row.question[:8]}-{row.census}.parquet"
    )


def write_census(results: Path, row: Count, question: Question, census: Census) -> None:
    disk.prepare(results, "census")
    columns = {"label": str} | {name: str if name in ENDS else int for name in question.by}
    rows = [
        {"label": row.label, **entry, "tours_text": decimal_text(tours)}
        for entry, tours in zip(entries(question, census), census.values(), strict=True)
    ]
    header = {"question": question.to_json()}
    parquet.write(census_file(results, row), columns | {"tours": int, "tours_text": str}, rows, header)


def read_census(results: Path, row: Count) -> tuple[Question, Census]:
    """Raises `Inconsistent` unless the file has just what the run counted."""
    if (file := parquet.read(path := census_file(results, row))) is None:
        raise Inconsistent(f"the rows of {row.in_words()} are missing from {path.parent}: use --recount")
    try:
        question = Question.from_json(file.header["question"])
        vertex = {name: v for v, name in enumerate(question.names)}
        census = {
            tuple(
                vertex[cells[name]] if name in ENDS else int(cells[name]) for name in question.by
            ): exact_int(cells["tours_text"])
            for cells in file.rows
        }
    except (ValueError, LookupError, TypeError):
        raise parquet.foreign(path, "it is no census") from None
    if (question.key, hash_of(census), sum(census.values())) != (row.question, row.census, row.tours):
        raise Inconsistent(f"CONFLICT: {path} is not the census that was counted: use --recount")
    return question, census
