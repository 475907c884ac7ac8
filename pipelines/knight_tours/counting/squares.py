"""Counting a question's tours by square and by move, or finding that table in the store."""

from pathlib import Path
from typing import Any

from knight_tours import disk
from knight_tours.counting import reuse
from knight_tours.question import Question
from knight_tours.running import runner
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store import tables
from knight_tours.store.counts import Counts
from knight_tours.store.shards import set_aside, shard_folders
from knight_tours.store.tables import Table
from knight_tours.text import decimal_text
from tour_engine.errors import BadInput, Inconsistent


def table_of(question: Question, settings: Settings) -> tuple[Table | None, bool]:
    """The table, or None if its `--part` is done, and whether it came from the store.

    Raises `Inconsistent` if it cannot be trusted.
    """
    if question.distinct:
        raise BadInput("--distinct has no counts by square or move: turning a tour changes its squares")
    results = settings.results
    stored = tables.read_tables(results, question) if results else []
    settings = reuse.given((table.status for table in stored), settings)
    if reused := bool(stored) and not settings.recount:
        table, fault = stored[-1], table_fault(stored[-1], results)
    else:
        run = runner.run_of(question, "table", settings)
        if results:
            disk.prepare(results, "squares", "moves")
        if (answer := run.complete()) is None:
            return None, False
        table = table_of_run(run, answer)
        fault = keep_table(table, results) if results else table_fault(table, None)
    if fault:
        raise Inconsistent(fault)
    return table, reused


def table_of_run(run: Run[Any], answer: Any) -> Table:
    tours, starts, moves = answer
    figures = run.figures()
    own = {name: figures[name] for name, _ in tables.RUN_COLUMNS}
    return Table(run.recipe.question, tours, tuple(starts), tuple(moves), own)


def keep_table(table: Table, results: Path) -> str | None:
    """Store a table, and say what is wrong with it, if anything. Its shards are then set aside."""
    if fault := table_fault(tables.store_table(results, table), results):
        set_aside(shard_folders(results, [table.question.key]), results)
    return fault


def table_fault(table: Table, results: Path | None) -> str | None:
    question, total = table.question, decimal_text(table.tours)
    if faults := table.faults():
        return f"MISMATCH: {question}: {'; '.join(faults)}"
    if table.conflict:
        return (
            f"CONFLICT: {question}: this table differs from an earlier one. Both are in {results}, "
            f"under squares/ and moves/, with {question.key[:12]} in their names: remove the wrong one"
        )
    counted = Counts(results).runs(question) if results else []
    if others := [row["tours"] for row in counted if row["status"] != "mismatch" and row["tours"] != total]:
        return f"CONFLICT: {question}: the table has {total} tours, the stored count {others[-1]}"
    return None
