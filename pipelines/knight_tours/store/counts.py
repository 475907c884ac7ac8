"""`counts/`: one file per board, and in it one row per question, engine, plan and answer."""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from knight_tours import __version__
from knight_tours.question import Question
from knight_tours.store import files
from knight_tours.store.files import Columns, Row, decimal_text
from knight_tours.store.verdicts import Source, complaint, judge

COLUMNS: Columns = (
    ("question", "text"),
    ("board", "text"),
    ("rows", "integer"),
    ("cols", "integer"),
    ("squares", "integer"),
    ("mask", "text"),
    ("piece", "text"),
    ("wrap", "text"),
    ("kind", "text"),
    ("directed", "flag"),
    ("distinct", "flag"),
    ("start", "text"),
    ("end", "text"),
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
)
_REQUIRED = ("question", "board", "squares", "kind", "directed", "distinct", "tours", "engine", "finished_at")
_COUNT = re.compile(r"0|[1-9][0-9]*")


def make_row(
    question: Question,
    tours: int,
    *,
    engine: str,
    plan: str,
    shards: int,
    work: int,
    cpu_seconds: float,
    wall_seconds: float,
    peak_bytes: int,
) -> Row:
    """The row of a count that has just finished, compared with the published value."""
    row = question.columns() | {
        "tours": decimal_text(tours),
        "log10_tours": math.log10(tours) if tours else None,
        "engine": engine,
        "plan": plan,
        "shards": shards,
        "work": min(work, 2**63 - 1),
        "cpu_seconds": round(cpu_seconds, 6),
        "wall_seconds": round(wall_seconds, 6),
        "peak_bytes": peak_bytes,
        "version": __version__,
        "finished_at": datetime.now(UTC),
    }
    return judge([row], question)[0]


class Counts:
    """The counts of one results folder. Reading needs no lock and no right to write."""

    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / "counts"

    def prepare(self) -> None:
        """Fail now, not after a long count, if nothing can be stored."""
        with files.locked(self.results):
            probe = self.folder / ".probe"
            with files.writing(self.folder):
                self.folder.mkdir(exist_ok=True)
                try:
                    probe.write_bytes(b"probe")
                finally:
                    probe.unlink(missing_ok=True)

    def runs(self, question: Question) -> list[Row]:
        """The question's rows, oldest first, judged afresh."""
        rows = _read(self._path(question.columns()))
        return judge([row for row in rows if row["question"] == question.key], question)

    def everything(self) -> list[Row]:
        """Every row as it is stored."""
        return [row for path in files.parquet_files(self.folder) for row in _read(path)]

    def add(self, rows: Sequence[Row]) -> list[Row]:
        """Store rows and return them with their status among the others.

        A row replaces an older one only if their question, engine, plan and count are all the same.
        """
        with files.locked(self.results):
            by_path = defaultdict(list)
            for row in rows:
                by_path[self._path(row)].append(row)
            for path, new in by_path.items():
                ordered = sorted([*_read(path), *new], key=lambda row: row["finished_at"])
                by_path[path] = judge_all({_identity(row): row for row in ordered}.values())
            files.write_many(COLUMNS, by_path)
        stored = {_identity(row): row for kept in by_path.values() for row in kept}
        return [stored[_identity(row)] for row in rows]

    def _path(self, row: Row) -> Path:
        """The shape alone picks the file, so a renamed mask finds its counts and an edited one does not."""
        if row["rows"] is not None and row["mask"] is None:
            return self.folder / f"{row['rows']}x{row['cols']}.parquet"
        shape = hashlib.sha256(json.dumps(row["mask"] or row["question"]).encode()).hexdigest()[:12]
        known = [path for path in files.parquet_files(self.folder) if path.stem.endswith(f"-{shape}")]
        return known[0] if known else self.folder / f"{files.safe_name(row['board'])}-{shape}.parquet"


def by_question(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Each question's rows, oldest first."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["finished_at"]):
        groups[row["question"]].append(row)
    return groups


def judge_all(rows: Iterable[Row], extra: Sequence[Source] = ()) -> list[Row]:
    """The rows judged afresh, in order of board and question."""
    return sorted(
        (row for runs in by_question(rows).values() for row in judge(runs, extra=extra)), key=_order
    )


def complaints(rows: Iterable[Row]) -> list[str]:
    """A sentence on each question whose judged rows are a mismatch or a conflict."""
    return list(filter(None, map(complaint, by_question(rows).values())))


def _order(row: Row) -> tuple[object, ...]:
    words = (row[name] or "" for name in ("mask", "piece", "wrap", "kind", "start", "end"))
    return (row["rows"] or 0, row["cols"] or 0, *words, row["distinct"], row["question"], row["finished_at"])


def _identity(row: Row) -> tuple[str, ...]:
    return row["question"], row["engine"], row["plan"], row["tours"]


def _read(path: Path) -> list[Row]:
    rows, _ = files.read_rows(path, COLUMNS) or ([], None)
    for row in rows:
        if missing := [name for name in _REQUIRED if row[name] is None]:
            raise files.foreign(path, f"a row has no {missing[0]!r}")
        if not _COUNT.fullmatch(row["tours"]):
            raise files.foreign(path, "a value of 'tours' is not a whole number")
    return rows
