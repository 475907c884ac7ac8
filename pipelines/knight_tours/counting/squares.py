"""`squares` and `heatmap`: a question's tours by square and by move, counted or found in the store."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

from knight_tours import disk
from knight_tours.counting.asking import one_question
from knight_tours.options import FilePath, Options, QuestionOptions, StoreOptions, file_path, keywords
from knight_tours.pictures.heatmap import format_of, rate_heatmap, require_board, save_heatmap, table_heatmap
from knight_tours.question import Question
from knight_tours.records import frame_of_tours
from knight_tours.running import runner
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts
from knight_tours.store.rows import TRUSTED
from knight_tours.store.shards import set_aside, shard_folders
from knight_tours.store.tables import CountedTable, Table, read_tables, store_table
from knight_tours.text import decimal_text, exact_int
from tour_engine.errors import BadInput, Inconsistent

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tour_engine import frontier

log = logging.getLogger(__name__)


class _Options(QuestionOptions, StoreOptions): ...


@keywords
def squares(
    board: object, *, moves: bool = False, out: FilePath | None = None, **options: Unpack[_Options]
) -> "DataFrame":
    """Counts by square (`start`, `row`, `col`, `tours`), or with `moves` by move (`from`, `to`, `tours`).

    `tours` holds exact Python ints; `row` and `col` count from 0 at the top left, as does a box's `layer`.
    A bare graph's squares are its own nodes. Nothing is stored or reused unless `results` names a folder.
    `out` names a heat map to write.
    """
    table = table_for(board, moves, out, options)
    entries, question = table.entries(moves=moves), table.question
    if question.board is None:
        labels, edges = question.labels, question.problem.graph.edges
        nodes = (
            [{"from": labels[u], "to": labels[v]} for u, v in edges]
            if moves
            else [{"start": v} for v in labels]
        )
        entries = [entry | own for entry, own in zip(entries, nodes, strict=True)]
    frame = frame_of_tours(entries, list(entries[0]) if entries else ["from", "to", "tours"])
    frame.attrs = {"question": question.to_json(), "total": decimal_text(table.tours)}  # for `heatmap`
    return frame


def heatmap(table: "DataFrame", *, title: str | None = None) -> "Figure":
    """A picture of a table from `squares` or `trials`. Counts that were left out are drawn as 0."""
    try:
        question = Question.from_json(table.attrs["question"])
        if "rate" in table.columns:
            figure = rate_heatmap(question, table[["method", "tie_break", "start", "rate"]].itertuples(False))
            figure.suptitle(title or "", parse_math=False)
            return figure
        moves, total = "from" in table.columns, exact_int(table.attrs["total"])
        keys = zip(table["from"], table["to"], strict=True) if moves else table["start"]
        given = dict(zip(keys, map(int, table["tours"]), strict=True))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise BadInput(
            "heatmap needs a table from kt.squares or kt.trials, with its columns and attrs"
        ) from None
    names = question.names
    starts = tuple(given.get(name, 0) for name in names)
    through = tuple(given.get((names[u], names[v]), 0) for u, v in question.problem.graph.edges)
    return table_heatmap(Table(question, total, starts, through), moves=moves, title=title)


def table_for(board: object, moves: bool, out: FilePath | None, options: Options) -> Table:
    """Raises `Inconsistent` if the table cannot be trusted."""
    question, settings = one_question(board, options)
    if question.distinct:
        raise BadInput("--distinct has no counts by square or move: turning a tour changes its squares")
    if path := None if out is None else file_path("out", out):
        format_of(path)
        require_board(question)
    table = _table(question, settings)
    if path:
        save_heatmap(table_heatmap(table, moves=moves), path)
    return table


def _table(question: Question, settings: Settings) -> Table:
    results = settings.results
    stored = read_tables(results, question) if results else []
    recount = settings.recount or any(table.status not in TRUSTED for table in stored)
    if reused := bool(stored) and not recount:
        table, fault = stored[-1], table_fault(stored[-1], results)
    else:
        run = runner.run_of(question, "table", replace(settings, recount=recount))
        if results:
            disk.prepare(results, "squares", "moves")
        if run.complete() is None:
            raise settings.part_done(question)
        table = table_of_run(run)
        fault = keep_table(table, results) if results else table_fault(table, None)
    if fault:
        raise Inconsistent(fault)
    verdict = f"matches {', '.join(table.references)}" if table.references else "no published value"
    place = f"; {'reused from' if reused else 'stored in'} {results}" if results else ""
    log.info("%s: %s tours; %s%s.", question, decimal_text(table.tours), verdict, place)
    return table


def table_of_run(run: Run[object]) -> CountedTable:
    """Of a run that is complete."""
    tours, starts, moves = cast("frontier.Table", run.answer())
    return CountedTable(run.recipe.question, tours, tuple(starts), tuple(moves), run.figures())


def keep_table(table: CountedTable, results: Path) -> str | None:
    """Store a table, and say what is wrong with it, if anything. Its shards are then set aside."""
    if fault := table_fault(store_table(results, table), results):
        set_aside(shard_folders(results, [table.question.key]), results)
    return fault


def table_fault(table: CountedTable, results: Path | None) -> str | None:
    question, total = table.question, decimal_text(table.tours)
    if faults := table.faults():
        return f"MISMATCH: {question}: the table {table.id}: {'; '.join(faults)}"
    if table.conflict:
        return (
            f"CONFLICT: {question}: the table {table.id} differs from another in {results}. "
            "Set the wrong one aside with 'knight-tours forget', by the digits that end its file's name."
        )
    for row in Counts(results).runs(question) if results else []:
        if row.status != "mismatch" and row.tours != table.tours:
            other = f"the stored count of plan {row.plan} has {row.tours_text}"
            return f"CONFLICT: {question}: the table {table.id} has {total} tours, but {other}"
    return None
