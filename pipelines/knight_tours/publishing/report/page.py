"""Fills the template `data/report.html`, which escapes all text. Pictures are embedded as `data:` images."""

import base64
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from decimal import Decimal
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from knight_tours.counting.standing import standing
from knight_tours.pictures.heatmap import table_heatmap
from knight_tours.pictures.style import plain_style
from knight_tours.publishing.report import charts, series
from knight_tours.publishing.report.series import Strip
from knight_tours.question import counted_as, in_words, size_of
from knight_tours.store.counts import Counts, judge_all, latest
from knight_tours.store.parquet import Row
from knight_tours.store.tables import Table, read_tables
from knight_tours.store.verdicts import TRUSTED
from knight_tours.text import decimal_text, in_bytes, in_time
from knight_tours.version import __version__
from tour_engine.errors import BadInput

SHOWN_ROWS = 40
"""The main table folds away the rest."""
DRAWN_TABLES = 40
_WIDE_INCHES = 8.5


class Picture(NamedTuple):
    title: str
    note: str
    svg: bytes
    wide: bool = False

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


class EngineTotals(NamedTuple):
    name: str
    runs: int
    cpu_seconds: float
    longest: Row
    peak_bytes: int


@plain_style()
def make_page(results: Path) -> str:
    rows = judge_all(Counts(results).everything())
    tables = sorted(read_tables(results), key=lambda table: _reading_order(table.question.columns()))
    if not rows and not tables:
        raise BadInput(_nothing_here(results))
    questions = latest(rows)
    strips = series.strips_of(questions)
    in_strips = {row["question"] for strip in strips for row in strip.rows if not series.is_square(row)}
    runs = series.separate_runs(rows)
    newest = max(row["finished_at"] for row in (*rows, *(table.run for table in tables)))
    drawn = [table for table in tables if table.question.board and table.tours][:DRAWN_TABLES]
    return _template().render(
        folder=results.resolve().name,
        version=__version__,
        newest=newest.astimezone(UTC),
        questions=questions,
        statuses=Counter(row["status"] for row in questions),
        confirmed=sum(row["status"] == "unpublished" and row["confirmations"] > 1 for row in questions),
        faults=[row for row in rows if row["status"] not in TRUSTED],
        boards=sorted((row for row in questions if row["question"] not in in_strips), key=_reading_order),
        shown_rows=SHOWN_ROWS,
        strips=strips,
        growth_charts=list(_growth_charts(questions, strips)),
        tables=tables,
        faulty_tables=[table for table in tables if table.status not in TRUSTED],
        undrawn=len(tables) - len(drawn),
        drawn_tables=DRAWN_TABLES,
        heat_maps=[picture for table in drawn for picture in _heat_maps(table)],
        engines=list(_engine_totals(runs)),
        cost_charts=list(_cost_charts(runs)),
    )


def _nothing_here(results: Path) -> str:
    advice = f"count something first, as in: knight-tours count 5..6 --results {results}"
    if (results / "records" / "counts").is_dir():
        advice += f"\nFor the project's own records: knight-tours report --results {results / 'records'}"
    state = "holds no results" if results.is_dir() else "is not a folder"
    return f"nothing to report, as {results} {state}; {advice}"


def _reading_order(row: Row) -> tuple[object, ...]:
    """The knight's plain boards first, square ones before the rest, and each topic together by size."""
    restricted = any(row[name] for name in ("start", "end", "through", "avoid"))
    special = (row["rows"] is None, bool(row["mask"]), restricted, bool(row["layers"]), row["symmetry"] or "")
    setting = (row["piece"] != "knight", row["piece"] or "", row["wrap"] != "none", row["wrap"] or "")
    way = series.way_order(row["kind"], counted_as(row))
    return special, setting, row["rows"] != row["cols"], way, row["squares"]


def _growth_charts(questions: Sequence[Row], strips: Sequence[Strip]) -> Iterator[Picture]:
    squares = series.squares_of(questions)
    for piece in dict.fromkeys(topic.piece for topic in squares):
        chart = charts.squares_chart({topic: logs for topic, logs in squares.items() if topic.piece == piece})
        yield Picture(f"Square boards: {piece}\u2019s tours", "Boards without a tour are left out.", chart)
    by_topic = defaultdict(list)
    for strip in strips:
        if len(strip.logs) > 1:
            by_topic[strip.topic].append(strip)
    for topic, group in by_topic.items():
        note = "A straight line is exponential growth."
        if (shown := charts.shown_length(group)) < max(max(strip.logs) for strip in group):
            note += f" Lengths past {shown} are not drawn, but the rates use them."
        yield Picture(f"Strips: {topic}", note, charts.strips_chart(group))


def _heat_maps(table: Table) -> Iterator[Picture]:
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
        yield Picture(f"{heading}: {question}", note, charts.svg_of(figure, trim=True), wide)


def _short(tours: int) -> str:
    return decimal_text(tours) if tours < 10**40 else f"About {Decimal(tours):.6e}"


def _engine_totals(runs: Sequence[Row]) -> Iterator[EngineTotals]:
    for name in sorted({row["engine"] for row in runs}):
        own = [row for row in runs if row["engine"] == name]
        seconds = [row["cpu_seconds"] or 0.0 for row in own]
        peak = max(row["peak_bytes"] or 0 for row in own)
        yield EngineTotals(name, len(own), sum(seconds), own[seconds.index(max(seconds))], peak)


def _cost_charts(runs: Sequence[Row]) -> Iterator[Picture]:
    for heading, column, unit, label, note in (
        ("Processor time", "cpu_seconds", 1, "seconds", "One mark a run, summed over its workers."),
        ("Peak memory", "peak_bytes", 1 << 20, "MiB", "One mark a run, the interpreter included."),
    ):
        if measured := [row for row in runs if (row[column] or 0) > 0]:
            yield Picture(heading, note, charts.cost_chart(measured, column, unit, label))


def _board(row: Row) -> str:
    if row["rows"] is None or row["mask"]:
        return f"{row['board']} ({row['squares']:,} {'squares' if row['mask'] else 'nodes'})"
    return size_of(row).replace("x", "\u00d7")


def _what(row: Row) -> str:
    """The question without its board."""
    return in_words(row | {"board": None})


def _oeis_entry(reference: str | None) -> str | None:
    match = re.match(r"(?:in )?(A[0-9]{6})\b", reference or "")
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
        "what": _what,
        "standing": standing,
        "oeis": _oeis_entry,
        "change": _change,
        "grouped": "{:,}".format,
        "in_time": in_time,
        "in_bytes": in_bytes,
    }
    return environment.from_string(files("knight_tours").joinpath("data/report.html").read_text("utf-8"))
