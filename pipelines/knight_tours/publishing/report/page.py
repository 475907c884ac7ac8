"""Fills the template `data/report.html`, which escapes all text. Pictures are embedded as `data:` images."""

import base64
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from decimal import Decimal
from heapq import nlargest
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from knight_tours import disk
from knight_tours.options import FilePath, file_path
from knight_tours.pictures.census import census_figure
from knight_tours.pictures.heatmap import table_heatmap
from knight_tours.pictures.style import figure_bytes, plain_style
from knight_tours.publishing.report import charts, series
from knight_tours.publishing.report.series import Strip
from knight_tours.question_row import QuestionRow
from knight_tours.store.censuses import read_census
from knight_tours.store.counts import Counts, latest
from knight_tours.store.rows import TRUSTED, Count
from knight_tours.store.tables import CountedTable, read_tables
from knight_tours.store.verdicts import basis
from knight_tours.text import decimal_text, in_bytes, in_time
from knight_tours.version import __version__
from tour_engine.errors import BadInput

SHOWN_ROWS = 40
"""The main table folds away the rest."""
DRAWN_TABLES = 40
_WIDE_INCHES, _LISTED_RUNS, _LINES_A_CHART = 8.5, 10, 6


class Picture(NamedTuple):
    title: str
    note: str
    svg: bytes
    wide: bool = False

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


def report(results: FilePath = "results", *, out: FilePath | None = None) -> Path:
    """Write one self-contained HTML page on a results folder, by default `report.html` in it."""
    folder = file_path("results", results)
    page, path = make_page(folder), folder / "report.html" if out is None else file_path("out", out)
    disk.write_file(path, page.encode())
    return path


@plain_style()
def make_page(results: Path) -> str:
    rows = Counts(results).everything()
    tables = sorted(read_tables(results), key=lambda table: _reading_order(table.question.row))
    if not rows and not tables:
        raise BadInput(_nothing_here(results))
    questions = latest(rows)
    strips = series.strips_of(questions)
    in_strips = {row.question for strip in strips for row in strip.rows if not series.is_square(row)}
    runs = series.separate_runs(rows)
    newest = max(row.finished_at for row in (*rows, *(table.spent for table in tables)))
    drawn = [table for table in tables if table.question.board and table.tours][:DRAWN_TABLES]
    return _template().render(
        folder=results.resolve().name,
        version=__version__,
        newest=newest.astimezone(UTC),
        questions=questions,
        statuses=Counter(row.status for row in questions),
        confirmed=sum(row.status == "unpublished" and row.confirmations > 1 for row in questions),
        faults=[row for row in rows if not row.is_trusted()],
        boards=sorted((row for row in questions if row.question not in in_strips), key=_reading_order),
        shown_rows=SHOWN_ROWS,
        strips=strips,
        growth_charts=list(_growth_charts(questions, strips)),
        tables=tables,
        faulty_tables=[table for table in tables if table.status not in TRUSTED],
        undrawn=len(tables) - len(drawn),
        drawn_tables=DRAWN_TABLES,
        heat_maps=[picture for table in drawn for picture in _heat_maps(table)],
        censuses=[_census(results, row) for row in questions if _is_drawn(row)][:DRAWN_TABLES],
        cpu_seconds=sum(row.cpu_seconds for row in runs),
        longest=nlargest(_LISTED_RUNS, runs, key=lambda row: row.cpu_seconds),
        by_both_engines=_by_both_engines(runs),
    )


def _nothing_here(results: Path) -> str:
    advice = f"count something first, as in: knight-tours count 5..6 --results {results}"
    if (results / "records" / "counts").is_dir():
        advice += f"\nFor the project's own records: knight-tours report --results {results / 'records'}"
    state = "holds no results" if results.is_dir() else "is not a folder"
    return f"nothing to report, as {results} {state}; {advice}"


def _reading_order(row: QuestionRow) -> tuple[object, ...]:
    """The knight's plain boards first, square ones before the rest, and each topic together by size."""
    restricted = any((row.start, row.end, row.through, row.avoid, row.where, row.by, row.lengths))
    special = (row.rows is None, bool(row.mask), restricted, bool(row.layers), row.symmetry or "")
    setting = (row.piece != "knight", row.piece or "", row.wrap != "none", row.wrap or "")
    way = series.way_order(row.kind, row.counted_as())
    return special, setting, row.rows != row.cols, way, row.squares


def _growth_charts(questions: Sequence[Count], strips: Sequence[Strip]) -> Iterator[Picture]:
    squares = series.squares_of(questions)
    for piece, wrap in dict.fromkeys(topic[:2] for topic in squares):
        chart = charts.squares_chart(
            {topic: logs for topic, logs in squares.items() if topic[:2] == (piece, wrap)}
        )
        title = f"Square boards: {piece}\u2019s tours" + f", wrap {wrap}" * (wrap != "none")
        yield Picture(title, "Boards without a tour are left out.", chart)
    by_topic = defaultdict(list)
    for strip in strips:
        if len(strip.logs) > 1:
            by_topic[strip.topic].append(strip)
    some = (
        (topic, own[at : at + _LINES_A_CHART])
        for topic, own in by_topic.items()
        for at in range(0, len(own), _LINES_A_CHART)
    )
    for topic, group in some:
        note = "A straight line is exponential growth."
        if (shown := charts.shown_length(group)) < max(max(strip.logs) for strip in group):
            note += f" Lengths past {shown} are not drawn, but the rates use them."
        yield Picture(f"Strips: {topic}", note, charts.strips_chart(group))


def _heat_maps(table: CountedTable) -> Iterator[Picture]:
    question = table.question
    status = f"matches {table.references[0]}" if table.status == "match" else table.status
    note = f"{_short(table.tours)} tours in all; {status}."
    headings = {True: "Tours through each move"}
    if question.kind != "closed":  # A closed tour starts anywhere.
        ends = "from" if question.directed else "ending on"
        headings = {False: f"Tours {ends} each square"} | headings
    for moves, heading in headings.items():
        figure = table_heatmap(table, moves=moves, title="")
        wide = figure.get_figwidth() > _WIDE_INCHES
        yield Picture(f"{heading}: {question}", note, figure_bytes(figure, "svg", box="tight"), wide)


def _is_drawn(row: Count) -> bool:
    return bool(row.by and row.by.count(",") < 2 and row.tours and row.is_trusted())


def _census(results: Path, row: Count) -> Picture:
    svg = figure_bytes(census_figure(*read_census(results, row)), "svg")
    return Picture(f"Census: {row.in_words()}", f"{_short(row.tours)} tours in all.", svg)


def _short(tours: int) -> str:
    return decimal_text(tours) if tours < 10**40 else f"About {Decimal(tours):.6e}"


def _by_both_engines(runs: Sequence[Count]) -> list[tuple[Count, Count]]:
    """A frontier run and a prefix run of the same question, for the prefix engine's longest."""
    latest_of = {(row.question, row.engine): row for row in runs}
    pairs = (
        (latest_of.get((key, "frontier")), row)
        for (key, engine), row in latest_of.items()
        if engine == "prefix"
    )
    return nlargest(_LISTED_RUNS, ((a, b) for a, b in pairs if a), key=lambda pair: pair[1].cpu_seconds)


def _board(row: Count) -> str:
    if row.rows is None or row.mask:
        return f"{row.board} ({row.squares:,} {'squares' if row.mask else 'nodes'})"
    return row.size().replace("x", "\u00d7")


def _oeis_entry(reference: str | None) -> str | None:
    match = re.match(r"(A[0-9]{6})\b", reference or "")
    return match[1] if match else None


def _change(change: float | None) -> str:
    if change is None:
        return ""
    return (
        "< 0.00001"
        if abs(change) < 1e-5
        else f"{change:+.{1 - min(0, math.floor(math.log10(abs(change))))}f}".replace("-", "\u2212")
    )


def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "board": _board,
        "digits": decimal_text,
        "basis": basis,
        "oeis": _oeis_entry,
        "change": _change,
        "grouped": "{:,}".format,
        "in_time": in_time,
        "in_bytes": in_bytes,
    }
    return environment.from_string(files("knight_tours").joinpath("data/report.html").read_text("utf-8"))
