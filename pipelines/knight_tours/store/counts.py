"""`counts/`: one file per board, and in it one row per question, engine, plan and answer."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from knight_tours import disk
from knight_tours.options import FilePath, file_path
from knight_tours.published.values import Values
from knight_tours.question import Question
from knight_tours.question_row import QuestionRow
from knight_tours.records import columns, fields, frame
from knight_tours.store import migrations, parquet
from knight_tours.store.parquet import Cells, Unreadable
from knight_tours.store.rows import Count, Figures
from knight_tours.store.verdicts import complaint, judge
from knight_tours.text import exact_int
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    from pandas import DataFrame


def load(results: FilePath = "results", *, runs: bool = False) -> "DataFrame":
    """The stored counts: each question's latest run, or with `runs` every run.

    `tours` and `expected` hold exact Python ints, and `status` is judged afresh.
    """
    rows = Counts(results_folder(results)).everything()
    return frame(Count, rows if runs else latest(rows))


def results_folder(results: FilePath) -> Path:
    """One that is to be read. Its `counts` may be named in its place."""
    if not (folder := file_path("results", results)).is_dir():
        raise BadInput(f"cannot read {folder}: there is no such folder")
    return folder.parent if folder.name == "counts" and not (folder / "counts").exists() else folder


def make_row(question: Question, tours: int, figures: Figures, census: str | None = None) -> Count:
    """The row of a count that has just finished, compared with the published value."""
    return judge(
        [Count(**vars(question.row), **vars(figures), tours=tours, census=census).sealed()], question
    )[0]


class Counts:
    """The counts of one results folder, judged afresh. Reading needs no lock and no right to write."""

    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / "counts"
        self._upgraded = False

    def runs(self, question: Question) -> list[Count]:
        """The question's rows, oldest first."""
        rows = [row for path in self._paths(question.row) for row in self._read(path)]
        return judge(by_question(rows).get(question.key, []), question)

    def everything(self, extra: Sequence[Values] = ()) -> list[Count]:
        """In order of board and question. `extra` is more values to compare with."""
        return _judged(
            (row for path in parquet.parquet_files(self.folder) for row in self._read(path)), extra
        )

    def add(self, rows: Sequence[Count]) -> list[Count]:
        """Store rows and return them with their status among the others.

        A row replaces an older one only if their question, engine, plan and count are all the same.
        """
        stored = {_identity(row): row for row in self._rewrite(rows, keep=True)}
        return [stored[_identity(row)] for row in rows]

    def remove(self, rows: Sequence[Count]) -> None:
        self._rewrite(rows, keep=False)

    def _rewrite(self, rows: Sequence[Count], *, keep: bool) -> list[Count]:
        """All that the files of these rows' boards hold afterwards."""
        by_shape = defaultdict(list)
        for row in rows:
            by_shape[_shape(row)].append(row)
        with disk.locked(self.results):
            self._upgrade()
            contents, spare = dict[Path, list[Count]](), list[Path]()
            for given in by_shape.values():
                paths = self._paths(given[0])
                ordered = [row for path in paths for row in self._read(path)] + given
                kept = {_identity(row): row for row in sorted(ordered, key=lambda row: row.finished_at)}
                for row in () if keep else given:
                    kept.pop(_identity(row))
                contents |= {paths[0]: _judged(kept.values())} if kept else {}
                spare += paths[bool(kept) :]
            _write(contents)
            for path in spare:
                with disk.writing(path):
                    path.unlink(missing_ok=True)
        return [row for own in contents.values() for row in own]

    def _upgrade(self) -> None:
        for path in () if self._upgraded else migrations.to_upgrade(self.folder):
            with suppress(Unreadable):  # Whoever needs such a file will be told.
                _write({path: _judged(self._read(path))})
        self._upgraded = True

    def _paths(self, row: QuestionRow) -> list[Path]:
        """The board's files: several if it was stored under different names, as by two runs at once."""
        shape = _shape(row)
        if not shape.startswith("-"):
            return [self.folder / f"{shape}.parquet"]
        own = self.folder / f"{disk.safe_name(row.board)}{shape}.parquet"
        known = self._named[shape]
        known += [own] * (own not in known and (not known or own.exists()))
        return known

    @cached_property
    def _named(self) -> defaultdict[str, list[Path]]:
        """The files of masks and graphs, by shape. The folder is listed once for any number of boards."""
        found = defaultdict(list)
        for path in parquet.parquet_files(self.folder):
            found[path.stem[-13:]].append(path)
        return found

    def _read(self, path: Path) -> list[Count]:
        rows, old = _stored(path)
        return [migrations.count(row, lambda: self._shares) for row in rows] if old else rows

    @cached_property
    def _shares(self) -> migrations.Shares:
        found: dict[bool, list[Count]] = {True: [], False: []}
        for path in parquet.parquet_files(self.folder):
            with suppress(Unreadable):
                rows, old = _stored(path)
                found[old] += rows
        return migrations.strip_shares(found[True], found[False])


def by_question(rows: Iterable[Count]) -> dict[str, list[Count]]:
    """Each question's rows, oldest first."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.finished_at):
        groups[row.question].append(row)
    return groups


def latest(rows: Iterable[Count]) -> list[Count]:
    """The last row of each question."""
    return list({row.question: row for row in rows}.values())


def complaints(rows: Iterable[Count]) -> list[str]:
    """A sentence on each question whose rows are a mismatch or a conflict."""
    return list(filter(None, map(complaint, by_question(rows).values())))


def _judged(rows: Iterable[Count], extra: Sequence[Values] = ()) -> list[Count]:
    asked = {question.key: question for values in extra for question, _ in values.entries}
    judged = (judge(runs, asked.get(key), extra) for key, runs in by_question(rows).items())
    return sorted((row for runs in judged for row in runs), key=_order)


def _shape(row: QuestionRow) -> str:
    """The shape alone picks the file, so a renamed mask finds its counts and an edited one does not."""
    if row.rows is not None and row.mask is None:
        return row.size()
    return "-" + hashlib.sha256(json.dumps(row.mask or row.question).encode()).hexdigest()[:12]


def _order(row: Count) -> tuple[object, ...]:
    sides = (side or 0 for side in (row.layers, row.rows, row.cols))
    words = (
        word or "" for word in (row.mask, row.piece, row.wrap, row.symmetry, row.kind, row.start, row.end)
    )
    return (*sides, *words, row.distinct, row.question, row.finished_at)


def _identity(row: Count) -> tuple[object, ...]:
    return row.question, row.engine, row.plan, row.answer()


def _write(contents: Mapping[Path, Sequence[Count]]) -> None:
    parquet.write_many(columns(Count), {path: list(map(fields, rows)) for path, rows in contents.items()})


def _stored(path: Path) -> tuple[list[Count], bool]:
    """The file's rows, and whether it is of an older format."""
    if (file := parquet.read(path)) is None:
        return [], False
    old = migrations.is_old(file)
    return [_count(migrations.count_cells(cells) if old else cells, path) for cells in file.rows], old


def _count(cells: Cells, path: Path) -> Count:
    if extra := cells.keys() - columns(Count):  # Writing the file again would lose it.
        raise parquet.foreign(path, f"a column {min(extra)!r}")
    text = cells["tours_text"]
    if not (isinstance(text, str) and re.fullmatch("0|[1-9][0-9]*", text)):
        raise parquet.foreign(path, "a row has no count of tours that is a whole number")
    if cells.get("tours") not in (None, tours := exact_int(text)):
        raise parquet.foreign(path, "a row's 'tours' and 'tours_text' differ")
    return parquet.as_record(Count, cells | {"tours": tours, "expected": None}, path)
