"""`counts/`: one file per board, and in it one row per question, engine, plan and answer."""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from knight_tours import disk
from knight_tours.question import COLUMNS as QUESTION_COLUMNS
from knight_tours.question import Question, size_of
from knight_tours.store import derived, parquet
from knight_tours.store.parquet import Columns, Row
from knight_tours.store.verdicts import Source, complaint, judge, row_checksum
from knight_tours.text import decimal_text

COLUMNS: Columns = (
    *QUESTION_COLUMNS,
    ("tours", "text"),
    ("log10_tours", "number"),
    ("engine", "text"),
    ("plan", "text"),
    ("shards", "integer"),
    ("work", "integer"),
    ("cpu_seconds", "number"),
    ("wall_seconds", "number"),
    ("peak_bytes", "integer"),
    ("version", "text"),
    ("finished_at", "time"),
    ("reference", "text"),
    ("expected", "text"),
    ("status", "text"),
    ("route", "text"),
    ("machine", "text"),
    ("shared_by", "integer"),
    ("row_checksum", "text"),
)
SHOWN_COLUMNS: Columns = (*COLUMNS[:-1], *derived.COLUMNS)
"""Those of `kt.load` and `--json`."""
_REQUIRED = ("question", "board", "squares", "kind", "directed", "distinct", "tours", "engine", "finished_at")
_COUNT = re.compile(r"0|[1-9][0-9]*")


def make_row(question: Question, tours: int, figures: Row) -> Row:
    """The row of a count that has just finished, compared with the published value."""
    row = dict.fromkeys(name for name, _ in COLUMNS) | question.columns() | {"shared_by": 1} | figures
    row |= {"tours": decimal_text(tours), "log10_tours": math.log10(tours) if tours else None}
    return judge([row | {"row_checksum": row_checksum(row)}], question)[0]


class Counts:
    """The counts of one results folder. Reading needs no lock and no right to write."""

    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / "counts"

    def runs(self, question: Question) -> list[Row]:
        """The question's rows, oldest first, judged afresh."""
        rows = [row for path in self._paths(question.columns()) for row in _read(path)]
        return judge(by_question(rows).get(question.key, []), question)

    def everything(self) -> list[Row]:
        """Every row as it is stored."""
        return [row for path in parquet.parquet_files(self.folder) for row in _read(path)]

    def add(self, rows: Sequence[Row]) -> list[Row]:
        """Store rows and return them with their status among the others.

        A row replaces an older one only if their question, engine, plan and count are all the same.
        """
        with disk.locked(self.results):
            parquet.upgrade(self.folder, COLUMNS)
            by_shape = defaultdict(list)
            for row in rows:
                by_shape[_shape(row)].append(row)
            contents, spare = {}, []
            for new in by_shape.values():
                paths = self._paths(new[0])
                old = [row for path in paths for row in _read(path)]
                ordered = sorted([*old, *new], key=lambda row: row["finished_at"])
                runs = by_question({_identity(row): row for row in ordered}.values()).values()
                contents[paths[0]] = sorted((row for each in runs for row in judge(each)), key=_order)
                spare += paths[1:]
            parquet.write_many(COLUMNS, contents)
            for path in spare:
                with disk.writing(path):
                    path.unlink()
        stored = {_identity(row): row for kept in contents.values() for row in kept}
        return [stored[_identity(row)] for row in rows]

    def _paths(self, row: Row) -> list[Path]:
        """The board's files: several if folders with different names for it were poured together."""
        shape = _shape(row)
        if not shape.startswith("-"):
            return [self.folder / f"{shape}.parquet"]
        known = [path for path in parquet.parquet_files(self.folder) if path.stem.endswith(shape)]
        return known or [self.folder / f"{disk.safe_name(row['board'])}{shape}.parquet"]


def _shape(row: Row) -> str:
    """The shape alone picks the file, so a renamed mask finds its counts and an edited one does not."""
    if row["rows"] is not None and row["mask"] is None:
        return size_of(row)
    return "-" + hashlib.sha256(json.dumps(row["mask"] or row["question"]).encode()).hexdigest()[:12]


def by_question(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Each question's rows, oldest first."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["finished_at"]):
        groups[row["question"]].append(row)
    return groups


def judge_all(rows: Iterable[Row], extra: Sequence[Source] = ()) -> list[Row]:
    """The rows judged afresh, in order of board and question."""
    judged = [row for runs in by_question(rows).values() for row in judge(runs, extra=extra)]
    derived.fill_shared_by(judged, lambda: judged)
    return sorted(judged, key=_order)


def latest(rows: Iterable[Row]) -> list[Row]:
    """The last row of each question."""
    return list({row["question"]: row for row in rows}.values())


def complaints(rows: Iterable[Row]) -> list[str]:
    """A sentence on each question whose judged rows are a mismatch or a conflict."""
    return list(filter(None, map(complaint, by_question(rows).values())))


def _order(row: Row) -> tuple[object, ...]:
    sides = (row[name] or 0 for name in ("layers", "rows", "cols"))
    words = (row[name] or "" for name in ("mask", "piece", "wrap", "symmetry", "kind", "start", "end"))
    return (*sides, *words, row["distinct"], row["question"], row["finished_at"])


def _identity(row: Row) -> tuple[str, ...]:
    return row["question"], row["engine"], row["plan"], row["tours"]


def _read(path: Path) -> list[Row]:
    rows, _ = parquet.read_rows(path, COLUMNS) or ([], None)
    for row in rows:
        if missing := [name for name in _REQUIRED if row[name] is None]:
            raise parquet.foreign(path, f"a row has no {missing[0]!r}")
        if not _COUNT.fullmatch(row["tours"]):
            raise parquet.foreign(path, "a value of 'tours' is not a whole number")
    return rows
