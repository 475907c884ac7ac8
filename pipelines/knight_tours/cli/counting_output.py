"""What the counting commands print: rows as a table or JSON, and a plan's estimates."""

import math
import time
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from knight_tours.cli import output
from knight_tours.running.counting import Outcome
from knight_tours.running.estimates import Estimate
from knight_tours.running.memory import in_bytes
from knight_tours.running.progress import in_time
from knight_tours.running.settings import Settings
from knight_tours.store.counts import COLUMNS
from knight_tours.store.files import Row
from knight_tours.store.recipes import Recipe
from tour_engine.errors import Inconsistent

_WIDEST_ALIGNED_COUNT = 40
_ANNOUNCE_SECONDS = 10
_TRUSTY_SAMPLE = 100


class Answers:
    """Collects a command's rows for one table, or prints each as JSON, and keeps the exit status."""

    def __init__(self, json: bool) -> None:
        self.json, self.status = json, output.DONE
        self.rows: list[Row] = []

    def add(self, row: Row) -> None:
        self.rows.append(row)
        if self.json:
            output.print_json(row)

    def fail(self, text: str, status: int) -> None:
        (output.message if status == output.NO and text[:2].isupper() else output.error)(text)
        self.status = output.NO if output.NO in (status, self.status) else status

    def take(self, outcomes: Iterable[Outcome], settings: Settings, *, several: bool) -> None:
        last = time.monotonic()
        for outcome in outcomes:
            waited, last = time.monotonic() - last, time.monotonic()
            if row := outcome.row:
                self.add(row | {"reused": outcome.reused})
                if several and waited > _ANNOUNCE_SECONDS and not self.json:
                    output.message(f"{outcome.question}: {row['tours']}")
            if error := outcome.error:
                self.fail(str(error), output.NO if isinstance(error, Inconsistent) else output.UNFINISHED)
            elif not row:
                output.message(
                    f"{outcome.question}: part {settings.part} is done and stored in {settings.results}. "
                    "Gather all the parts with 'knight-tours merge'."
                )
                if self.json:
                    blank = dict.fromkeys(name for name, _ in COLUMNS)
                    output.print_json(blank | outcome.question.columns() | {"part": str(settings.part)})

    def report(self, rows: Iterable[Row], faults: Iterable[str]) -> None:
        for row in rows:
            self.add(row)
        self.finish()
        for fault in faults:
            self.fail(fault, output.NO)

    def finish(self) -> None:
        if self.rows and not self.json:
            print(table(self.rows), flush=True)
        if reused := sum(bool(row.get("reused")) for row in self.rows):
            counts = "1 stored count" if reused == 1 else f"{reused:,} stored counts"
            output.message(f"Reused {counts}; --recount counts again.")


def table(rows: Sequence[Row]) -> str:
    """Plain columns, so that no count is ever wrapped or cut short. Very long counts go last, unpadded."""
    columns = {
        "board": [row["board"] for row in rows],
        "kind": [row["kind"] for row in rows],
        "counted as": [
            "distinct" if row["distinct"] else "directed" if row["directed"] else "undirected" for row in rows
        ],
        "piece": [row["piece"] for row in rows] if any(r["piece"] != "knight" for r in rows) else [],
        "wrap": [None if row["wrap"] == "none" else row["wrap"] for row in rows],
        "start": [row["start"] for row in rows],
        "end": [row["end"] for row in rows],
        "tours": [row["tours"] for row in rows],
        "status": [row["status"] for row in rows],
        "reference": [row["reference"] for row in rows],
        "engine": [row["engine"] for row in rows],
        "time": ["reused" if row.get("reused") else in_time(row["wall_seconds"] or 0.0) for row in rows],
    }
    last = columns.pop("tours") if max(map(len, columns["tours"])) > _WIDEST_ALIGNED_COUNT else None
    padded = []
    for name, values in columns.items():
        if any(values):
            cells = [name, *(_printable(value or "") for value in values)]
            width = max(map(len, cells))
            padded.append(
                [cell.rjust(width) if name in ("tours", "time") else cell.ljust(width) for cell in cells]
            )
    padded += [["tours", *last]] if last else []
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def estimate_json(recipe: Recipe, estimate: Estimate) -> dict[str, Any]:
    """No field is called `tours`, so that no script can take the estimate for a count."""
    figures = {name: value for name, value in vars(estimate).items() if not name.startswith("tours")}
    return {
        **recipe.question.columns(),
        "engine": recipe.engine,
        "plan": recipe.plan,
        **figures,
        "wall_seconds": estimate.cpu_seconds / estimate.workers,
        "estimated_tours": _finite(estimate.tours),
        "estimated_tours_error": _finite(estimate.tours_error),
        "log10_estimated_tours": float(estimate.tours.log10()) if estimate.tours > 0 else None,
    }


def estimate_text(recipe: Recipe, estimate: Estimate) -> str:
    e = estimate
    seconds_error = "unknown" if e.cpu_seconds_error is None else in_time(e.cpu_seconds_error)
    tours_error = "unknown" if e.tours_error is None else _scientific(e.tours_error, 1)
    lines = {
        "question": _printable(str(recipe.question)),
        "engine": recipe.engine,
        "plan": recipe.plan,
        "shards": f"{e.shards:,}; {e.sampled:,} sampled, in {in_time(e.sample_cpu_seconds)}",
        "cpu_seconds": f"about {e.cpu_seconds:.3g} ({in_time(e.cpu_seconds)}, "
        f"standard error {seconds_error})",
        "wall time": f"about {in_time(e.cpu_seconds / e.workers)} with --jobs {e.workers}",
        "peak_bytes": f"about {e.peak_bytes:.3g} ({in_bytes(e.peak_bytes)}, "
        f"likely from {in_bytes(e.peak_bytes_low)} to {in_bytes(e.peak_bytes_high)})",
        "estimate": f"about {_scientific(e.tours, 2)} tours, standard error {tours_error}; not a count",
    }
    if e.sampled < min(e.shards, _TRUSTY_SAMPLE):
        lines[""] = f"(under {_TRUSTY_SAMPLE} shards often understate their error: see --sample)"
    return "\n".join(f"{name:12} {text}" for name, text in lines.items())


def _scientific(value: Decimal, places: int) -> str:
    return f"{value:.{places}e}" if value else "0"


def _finite(value: Decimal | None) -> float | None:
    return float(value) if value is not None and math.isfinite(float(value)) else None


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)[1:-1]
