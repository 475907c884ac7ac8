"""Counts as a table for the terminal. It fits 80 columns, yet never cuts or wraps a count."""

from collections.abc import Mapping, Sequence

from knight_tours.cli.output import WIDTH
from knight_tours.counting.standing import standing
from knight_tours.question import conditions, counted_as
from knight_tours.store.parquet import Row
from knight_tours.text import in_time, printable

_RIGHT = ("tours", "time")
_HEADINGS = {"kind": "{} tours", "counted as": "{}", "piece": "{}", "conditions": "{}", "engine": "{} engine"}
"""The columns that move up into a heading if all rows agree on them."""
_SPARE = ("engine", "time")
"""The first to go if the table is too wide."""


def counts_table(rows: Sequence[Row]) -> str:
    standings = list(map(standing, rows))
    columns = question_columns(rows) | {
        "tours": [row["tours"] for row in rows],
        "status": [each.words for each in standings],
        "reference": [f"{each.entry}*" if each.entry else each.source for each in standings],
        "engine": [row["engine"] for row in rows],
        "time": list(map(_time, rows)),
    }
    notes = [f"* {beyond}" for beyond in dict.fromkeys(each.beyond for each in standings) if beyond]
    if any(row["shared_by"] > 1 and not row.get("reused") for row in rows):
        notes.append("+ the time of the whole strip")
    text = fitted(columns)
    return "\n".join([text, *(note for note in notes if note[0] in text)])


def question_columns(rows: Sequence[Row]) -> dict[str, list[str]]:
    knights = all(row["piece"] in ("knight", None) for row in rows)
    return {
        "board": [row["board"] for row in rows],
        "kind": [row["kind"] for row in rows],
        "counted as": list(map(counted_as, rows)),
        "piece": [] if knights else [row["piece"] or "" for row in rows],
        "conditions": [", ".join(conditions(row)) for row in rows],
    }


def fitted(given: Mapping[str, list[str]]) -> str:
    """Empty columns go. Then, as far as needed, the spare ones do, and the widest get lines of their own."""
    columns = {name: [name, *map(printable, cells)] for name, cells in given.items() if any(cells)}
    same = [name for name in _HEADINGS if len(set(columns.get(name, ())[1:])) == 1]
    heading = ", ".join(_HEADINGS[name].format(columns.pop(name)[1]) for name in same)

    def width(name: str) -> int:
        return max(map(len, columns[name]))

    def too_wide(*without: str) -> bool:
        return sum(width(name) + 2 for name in columns if name not in without) - 2 > WIDTH

    below = {}
    while too_wide(*_SPARE):
        widest = max(columns, key=width)
        below[widest] = columns.pop(widest)
    for name in _SPARE:
        if too_wide():
            columns.pop(name, None)
    padded = [
        [(cell.rjust if name in _RIGHT else cell.ljust)(width(name)) for cell in cells]
        for name, cells in columns.items()
    ]
    lines = [f"{heading[0].upper()}{heading[1:]}:"] if heading else []
    for number, cells in enumerate(zip(*padded, strict=True)):
        lines.append("  ".join(cells).rstrip())
        lines += [f"  {below[name][number]}" for name in given if name in below and below[name][number]]
    return "\n".join(lines)


def _time(row: Row) -> str:
    return (
        "reused" if row.get("reused") else in_time(row["wall_seconds"] or 0.0) + "+" * (row["shared_by"] > 1)
    )
