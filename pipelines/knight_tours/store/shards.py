"""`shards/`: a folder per question and plan, holding files of finished shards.

Every file has a random name and its recipe as its header, and never changes: a run that has more to save
writes a new file, and then removes its last. So runs need no lock, a file that has been read can safely be
removed once its shards are in another, and folders from several machines can be poured together.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from knight_tours import disk
from knight_tours.records import columns, fields
from knight_tours.store import parquet
from knight_tours.store.parquet import Unreadable
from knight_tours.store.recipes import Recipe
from knight_tours.text import decimal_text, exact_int
from tour_engine.errors import BadInput, Inconsistent
from tour_engine.plans import Shard, Values

SET_ASIDE = "set-aside"
"""Holds a results folder for each lot of shards that came into doubt. Nothing reads it unasked."""
REORDERED = "reordered"
"""A results folder for the shards that `confirm` has swept in other orders. No count is made from them."""

_FOLDER = re.compile(r".*-([0-9a-f]{16})-([0-9a-f]{16})")
_UNSAVED_SECONDS = 0.25
"""The most processor time in finished shards that a kill can lose."""
_FILE_VALUES = 1000
"""A run's next file repeats its last until that holds this many values."""
_MOST_LISTINGS = 20


class Record(NamedTuple):
    """A finished shard. `wall_seconds` is since the same run's previous one, and its workers count from 1."""

    shard: Shard
    values: Values
    work: int
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int
    worker: int | None = None


@dataclass(frozen=True)
class _Row:
    question: str
    engine: str
    revision: int
    plan: str
    shard: str
    value: str | None
    work: int
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int
    worker: int | None

    @property
    def checksum(self) -> str:
        parts = self.question, self.engine, self.revision, self.plan, self.shard, self.value or ""
        return hashlib.sha256("|".join(map(str, parts)).encode()).hexdigest()[:16]


class Origin(NamedTuple):
    """The plan's fingerprint and the engines' digest where the shards were counted; None in format 1.

    `recount` marks the shards of an unfinished recount. `parts` has the N of any `--part I/N`.
    """

    fingerprint: str | None
    code: str | None
    recount: bool = False
    parts: tuple[int, ...] = ()


@dataclass
class Stored:
    """The shards of one origin in one folder."""

    recipe: Recipe
    origin: Origin
    folder: Path
    records: dict[Shard, Record]


def shard_name(shard: Shard) -> str:
    return ".".join(map(str, shard))


def first_difference(old: Values, new: Values) -> tuple[str, str]:
    pairs = (pair for pair in zip(old, new, strict=False) if pair[0] != pair[1])
    was, now = next(pairs, (len(old), len(new)))
    return decimal_text(was), decimal_text(now)


def absorb(known: dict[Shard, Record], stored: Stored) -> None:
    """A repeated shard counts once, and must be the same."""
    for shard, record in stored.records.items():
        if (values := known.setdefault(shard, record).values) != record.values:
            old, new = first_difference(values, record.values)
            raise Inconsistent(
                f"{stored.recipe.question}: shard {shard_name(shard)} has two different counts, "
                f"{old} and (in {stored.folder}) {new}"
            )


def folders_by_question(results: Path) -> dict[str, list[Path]]:
    """The folders of all plans, under the first 16 digits of their question's hash."""
    found = defaultdict(list)
    for path in disk.listing(results / "shards"):
        if match := _FOLDER.fullmatch(path.name):
            found[match[1]].append(path)
    return found


def shard_folders(results: Path, keys: Iterable[str] | None = None, plan: str | None = None) -> list[Path]:
    """The folders of all plans, or of those for these questions, or of one plan."""
    found = folders_by_question(results)
    wanted = found if keys is None else dict.fromkeys(key[:16] for key in keys)
    return [path for key in wanted for path in found.get(key, ()) if plan in (None, path.name[-16:])]


def read_shards(folders: Iterable[Path], *, recount: bool = False) -> list[Stored]:
    """Every checksum is verified. With `recount`, all but an unfinished recount's files are passed over."""
    found: dict[tuple[Path, str, Origin], Stored] = {}
    for folder in folders:
        for _, stored in _files(folder, lenient=recount):
            if stored and (stored.origin.recount or not recount):
                absorb(found.setdefault((folder, stored.recipe.plan, stored.origin), stored).records, stored)
    return list(found.values())


def by_plan(stored: Iterable[Stored]) -> list[list[Stored]]:
    groups: dict[tuple[str, str], list[Stored]] = {}
    for each in stored:
        groups.setdefault((each.recipe.question.key, each.recipe.plan), []).append(each)
    return list(groups.values())


def place_aside(results: Path) -> Path:
    """A new results folder, where nothing counts what it holds, and from which `merge` can bring it back."""
    return results / SET_ASIDE / os.urandom(4).hex()


def set_aside(paths: Iterable[Path], results: Path, aside: Path | None = None) -> None:
    aside = aside or place_aside(results)
    for path in paths:
        place = aside / path.relative_to(results)
        with disk.writing(place), suppress(FileNotFoundError):
            disk.make_folder(place.parent)
            disk.rename(path, place)


class Log:
    """Where one run saves the shards of one plan as they finish."""

    def __init__(self, results: Path, recipe: Recipe, origin: Origin) -> None:
        question = recipe.question
        name = f"{disk.safe_name(question.name)}-{question.kind}-{question.key[:16]}-{recipe.plan}"
        self.results, self.folder = results, results / "shards" / name
        self._recipe, self._origin = recipe, origin
        self._rows: list[dict[str, object]] = []
        self._last: Path | None = None
        self._values = self._saved = 0
        self._unsaved_seconds = 0.0

    def add(self, record: Record) -> None:
        self._rows.append(_row(self._recipe, record))
        self._values += len(record.values)
        self._unsaved_seconds += record.cpu_seconds
        if self._unsaved_seconds >= _UNSAVED_SECONDS:
            self.flush()

    def flush(self) -> None:
        if len(self._rows) > self._saved:
            older, self._last = self._last, self._write(self._rows, self._origin)
            _remove([older] if older else [])
            self._saved, self._unsaved_seconds = len(self._rows), 0.0
            if self._values >= _FILE_VALUES:
                self._rows, self._last, self._values, self._saved = [], None, 0, 0

    def gather(self, records: Mapping[Shard, Record], *, whole: bool = False) -> None:
        """Put the records in one file, in place of those that hold nothing else.

        If they are the `whole` of the plan, no other file is needed. Any that disagrees is then set aside.
        """
        origin = self._origin._replace(recount=False)
        files = list(_files(self.folder, lenient=True))
        if [stored and (stored.origin, stored.records) for _, stored in files] == [(origin, records)]:
            return
        self._write([_row(self._recipe, record) for record in sorted(records.values())], origin)
        for path, stored in files:
            own = stored.records.values() if stored else ()
            agrees = stored and all(records.get(each.shard, each).values == each.values for each in own)
            if agrees and (whole or all(each.shard in records for each in own)):
                _remove([path])
            elif whole:
                set_aside([path], self.results)

    def discard(self) -> None:
        _remove(parquet.parquet_files(self.folder))
        with suppress(OSError):
            self.folder.rmdir()

    def _write(self, rows: list[dict[str, object]], origin: Origin) -> Path:
        path = self.folder / f"{os.urandom(8).hex()}.parquet"
        parquet.write(path, columns(_Row), rows, self._recipe.to_json() | origin._asdict())
        return path


def _remove(paths: Iterable[Path]) -> None:
    """A file that stays only repeats shards."""
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _files(folder: Path, *, lenient: bool) -> Iterator[tuple[Path, Stored | None]]:
    """If `lenient`, a damaged file gives None. A file that has just gone has a successor, so look again."""
    seen: set[Path] = set()
    for _ in range(_MOST_LISTINGS):
        gone = False
        for path in sorted(set(parquet.parquet_files(folder)) - seen):
            seen.add(path)
            try:
                stored = _read(path)
            except (Unreadable, Inconsistent):
                if not lenient:
                    raise
                yield path, None
                continue
            gone |= stored is None
            if stored:
                yield path, stored
        if not gone:
            return


def _row(recipe: Recipe, record: Record) -> dict[str, object]:
    plan = recipe.question.key, recipe.engine, recipe.revision, recipe.plan
    value = " ".join(map(decimal_text, record.values))
    cost = min(record.work, 2**63 - 1), record.cpu_seconds, record.wall_seconds, record.peak_bytes
    return fields(_Row(*plan, shard_name(record.shard), value, *cost, record.worker))


def _read(path: Path) -> Stored | None:
    if (file := parquet.read(path)) is None:
        return None
    rows = [parquet.as_record(_Row, cells, path) for cells in file.rows]
    for row, cells in zip(rows, file.rows, strict=True):
        if row.checksum != cells.get("checksum"):
            raise Inconsistent(
                f"shard {row.shard} in {path} fails its checksum: move the file out of the folder, "
                "and its shards will be counted again"
            )
    try:
        recipe, header = Recipe.from_json(file.header, path), file.header
        if any((row.question, row.plan) != (recipe.question.key, recipe.plan) for row in rows):
            raise ValueError
        fingerprint, code = (header.get(name) and str(header[name]) for name in ("fingerprint", "code"))
        origin = Origin(fingerprint, code, bool(header.get("recount")), tuple(map(int, header["parts"])))
        stored = Stored(recipe, origin, path.parent, {})
        for record in map(_record, rows):
            absorb(stored.records, Stored(recipe, origin, path.parent, {record.shard: record}))
        return stored
    except BadInput:
        raise
    except (ValueError, KeyError, TypeError):
        raise parquet.foreign(path, "it lacks the plan of its shards") from None


def _record(row: _Row) -> Record:
    shard, values = tuple(map(int, row.shard.split("."))), tuple(map(exact_int, (row.value or "").split()))
    return Record(shard, values, row.work, row.cpu_seconds, row.wall_seconds, row.peak_bytes, row.worker)
