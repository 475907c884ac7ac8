"""Counts as a table for the terminal. It fits 80 columns, yet never cuts or wraps a count."""

from collections.abc import Iterable, Mapping, Sequence

from knight_tours.cli import output
from knight_tours.cli.output import WIDTH, Form
from knight_tours.question_row import QuestionRow
from knight_tours.records import fields
from knight_tours.store.rows import Count
from knight_tours.store.verdicts import basis
from knight_tours.text import in_time, printable

_RIGHT = ("tours", "runs", "time")
_HEADINGS = {"kind": "{} tours", "counted as": "{}", "piece": "{}", "conditions": "{}", "engine": "{} engine"}
"""The columns that move up into a heading if all rows agree on them."""
_SPARE = ("engine", "time")
"""The first to go if the table is too wide."""


def print_counts(found: Iterable[Count], form: Form) -> None:
    """If the rows end in an error, those before it are printed all the same."""
    if form != "text":
        return output.print_rows(map(fields, found), form)
    rows: list[Count] = []
    try:
        rows.extend(found)
    finally:
        if rows:
            _print_counts(rows)


def _print_counts(rows: Sequence[Count]) -> None:
    bases = list(map(basis, rows))
    columns = {
        "tours": [row.tours_text for row in rows],
        "status": [row.status for row in rows],
        "runs": [str(row.confirmations) for row in rows],
        "reference": bases,
        "engine": [row.engine for row in rows],
        "time": ["reused" if getattr(row, "reused", False) else in_time(row.wall_seconds) for row in rows],
    }
    print_table(rows, columns)
    if any(text.endswith("*") for text in bases):
        print("* in that entry's b-file, beyond the shipped terms", flush=True)


def print_table(rows: Sequence[QuestionRow], answers: Mapping[str, list[str]]) -> None:
    """Empty columns go. Then, as far as needed, the spare ones do, and the widest get lines of their own."""
    knights = all(row.piece in ("knight", None) for row in rows)
    given = {
        "board": [row.board for row in rows],
        "kind": [row.kind for row in rows],
        "counted as": [row.counted_as() for row in rows],
        "piece": [] if knights else [row.piece or "" for row in rows],
        "conditions": [", ".join(row.conditions()) for row in rows],
        **answers,
    }
    columns = {name: [name, *map(printable, cells)] for name, cells in given.items() if any(cells)}
    same = [name for name in _HEADINGS if len(set(columns.get(name, ())[1:])) == 1]
    if heading := ", ".join(_HEADINGS[name].format(columns.pop(name)[1]) for name in same):
        print(f"{heading[0].upper()}{heading[1:]}:")
    widths = {name: max(map(len, cells)) for name, cells in columns.items()}

    def too_wide(*without: str) -> bool:
        return sum(widths[name] + 2 for name in columns if name not in without) - 2 > WIDTH

    below = {}
    while too_wide(*_SPARE):
        widest = max(columns, key=widths.__getitem__)
        below[widest] = columns.pop(widest)
    for name in _SPARE:
        if too_wide():
            columns.pop(name, None)
    line = "  ".join(f"{{:{'>' if name in _RIGHT else '<'}{widths[name]}}}" for name in columns)
    for number, cells in enumerate(zip(*columns.values(), strict=True)):
        more = [below[name][number] for name in given if name in below and below[name][number]]
        print(line.format(*cells).rstrip(), *more, sep="\n  ", flush=True)
