"""`squares/` and `moves/`: how a question's tours are spread over its squares and moves.

A table is one file in each folder, named after its question and its numbers. So a second, different answer
never replaces the first: both stay, marked as a conflict.
"""

import hashlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from knight_tours import disk
from knight_tours.published import values as published
from knight_tours.question import Question
from knight_tours.question_row import ToursRow
from knight_tours.records import columns, fields
from knight_tours.store import migrations, parquet
from knight_tours.store.rows import Spent
from knight_tours.text import decimal_text, exact_int

FOLDERS: dict[str, dict[str, type]] = {"moves": {"from": str, "to": str}, "squares": {"row": int, "col": int}}
"""With their own columns. A table is there once its file in `squares/` is, so that comes last."""


@dataclass(frozen=True, kw_only=True)
class _Row(Spent, ToursRow):
    status: str
    reference: str | None
    total: int

    @property
    def total_text(self) -> str:
        return decimal_text(self.total)


@dataclass(frozen=True)
class Table:
    """`starts` goes by the question's vertices and `moves` by its graph's edges.

    An undirected open tour starts on both its ends, and a closed tour with no given end on every square.
    """

    question: Question
    tours: int
    starts: tuple[int, ...]
    moves: tuple[int, ...]

    @property
    def id(self) -> str:
        """A hash of its numbers, with which its files' names end."""
        text = " ".join(map(decimal_text, (self.tours, *self.starts, *self.moves)))
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    def entries(self, *, moves: bool) -> list[dict[str, object]]:
        """A row for each square or move. Rows, columns and layers count from 0."""
        question, names = self.question, self.question.names
        if moves:
            pairs = zip(question.problem.graph.edges, self.moves, strict=True)
            return [{"from": names[u], "to": names[v], "tours": tours} for (u, v), tours in pairs]
        places = question.cells if question.board else [(None, None)] * len(names)
        return [
            {"start": name, **dict(zip(("row", "col", "layer"), place, strict=False)), "tours": tours}
            for name, place, tours in zip(names, places, self.starts, strict=True)
        ]


@dataclass(frozen=True)
class CountedTable(Table):
    """With what it cost, and how it compares with all else that is known."""

    spent: Spent
    conflict: bool = False

    @property
    def references(self) -> list[str]:
        """The sources of the published values that the table was compared with."""
        return list(dict.fromkeys(value.reference for _, _, value in self._comparisons if not value.ours))

    @property
    def status(self) -> str:
        if self.conflict:
            return "conflict"
        return "mismatch" if self.faults() else "match" if self.references else "unpublished"

    def faults(self) -> list[str]:
        """Where the table disagrees with its own total or with a published value, with both numbers."""
        question, size = self.question, self.question.squares
        if question.kind == "closed":
            starts_each = 1 if question.start or question.end else size
        else:
            starts_each = 1 if question.directed or size == 1 else 2
        moves_each = size if question.kind == "closed" else size - 1
        sums = (("start", self.starts, starts_each), ("move", self.moves, moves_each))
        return [
            f"the {name} counts add up to {decimal_text(sum(values))}, not {decimal_text(each * self.tours)}"
            for name, values, each in sums
            if sum(values) != each * self.tours and not question.lengths
        ] + [
            f"counted {decimal_text(found)} {what}, but {value.reference} has {decimal_text(value.tours)}"
            for what, found, value in self._comparisons
            if found != value.tours
        ]

    @cached_property
    def _comparisons(self) -> list[tuple[str, int, published.Published]]:
        """What was counted, its count, and a published value for it."""
        question = self.question
        pairs = [("tours", self.tours, value) for value in published.lookup(question)]
        if question.kind != "closed" and question.is_plain and question.board:
            for cell, tours in zip(question.cells, self.starts, strict=True):
                for value in published.lookup(replace(question, directed=True, start=cell)):
                    pairs.append((f"from {question.square_name(cell)}", tours, value))
        return pairs


def read_tables(results: Path, question: Question | None = None) -> list[CountedTable]:
    """The stored tables, of one question or of all, oldest first. A table that lacks a file is left out."""
    by_key = defaultdict(list)
    for path in parquet.parquet_files(results / "squares"):
        wanted = question is None or f"-{question.key[:12]}-" in path.name
        if wanted and (table := _read(results, path.name)):
            by_key[table.question.key].append(table)
    tables = [
        replace(table, question=question or table.question, conflict=len({each.id for each in rivals}) > 1)
        for key, rivals in by_key.items()
        if question is None or key == question.key
        for table in rivals
    ]
    return sorted(tables, key=lambda table: table.spent.finished_at)


def store_table(results: Path, table: CountedTable) -> CountedTable:
    """Store a table, and return it with its status among the others."""
    with disk.locked(results):
        _upgrade(results)
        rivals = [other for other in read_tables(results, table.question) if other.id != table.id]
        return _write_all(results, [*rivals, table])[-1]


def _upgrade(results: Path) -> None:
    for path in migrations.to_upgrade(results / "squares"):
        with suppress(parquet.Unreadable):  # Whoever needs such a file will be told.
            if old := _read(results, path.name):
                _write_all(results, read_tables(results, old.question))


def table_files(results: Path, table: Table) -> list[Path]:
    question = table.question
    ending = f"-{question.key[:12]}-{table.id}.parquet"
    known = [path.name for path in parquet.parquet_files(results / "squares") if path.name.endswith(ending)]
    name = known[0] if known else f"{disk.safe_name(question.name)}-{question.kind}{ending}"
    return [results / folder / name for folder in FOLDERS]


def _write_all(results: Path, rivals: list[CountedTable]) -> list[CountedTable]:
    rivals = [replace(table, conflict=len(rivals) > 1) for table in rivals]
    for table in rivals:
        for path in table_files(results, table):
            folder, header = path.parent.name, {"question": table.question.to_json()}
            parquet.write(path, columns(_Row) | FOLDERS[folder], _rows(table, folder == "moves"), header)
    return rivals


def _rows(table: CountedTable, moves: bool) -> list[dict[str, object]]:
    status, reference = table.status, "; ".join(table.references) or None
    counts, rows = table.moves if moves else table.starts, []
    for place, (entry, tours) in enumerate(zip(table.entries(moves=moves), counts, strict=True)):
        share = table.spent.share(place, len(counts))
        row = _Row(
            **vars(table.question.row),
            **{name: getattr(share, name) for name in columns(Spent)},
            tours=tours,
            total=table.tours,
            status=status,
            reference=reference,
        )
        rows.append(fields(row) | entry)
    return rows


def _read(results: Path, name: str) -> CountedTable | None:
    values, questions = [], []
    for path in (results / folder / name for folder in FOLDERS):
        if (file := parquet.read(path)) is None:
            return None
        rows = migrations.table_cells(file.rows) if migrations.is_old(file) else file.rows
        try:
            questions.append(question := Question.from_json(file.header["question"]))
            values.append(tuple(exact_int(row["tours_text"]) for row in rows))
            size = len(question.problem.graph.edges) if path.parent.name == "moves" else question.squares
            if len(rows) != size or question.key != questions[0].key:
                raise ValueError("its rows do not fit its question")
            if path.parent.name == "squares":
                sums = {
                    cost: sum(row[cost] for row in rows) for cost in ("work", "cpu_seconds", "wall_seconds")
                }
                spent = parquet.as_record(Spent, rows[0] | sums, path)
                table = CountedTable(question, exact_int(rows[0]["total_text"]), values[1], values[0], spent)
                if not name.endswith(f"-{table.id}.parquet"):
                    raise ValueError("its numbers, or those in moves/, do not fit its name")
        except (ValueError, LookupError, TypeError) as error:
            raise parquet.foreign(path, str(error) if file.header else "it names no question") from None
    return table
