"""A count's status: how it compares with the published value and with the other runs of its question."""

from collections.abc import Callable, Sequence

from knight_tours import published
from knight_tours.question import Question, make_question
from knight_tours.store.files import Row, decimal_text
from tour_engine.board import Board
from tour_engine.errors import BadInput

TRUSTED = ("match", "unpublished")
Source = Callable[[Question], Sequence[published.Published]]


def judge(runs: Sequence[Row], question: Question | None = None, extra: Sequence[Source] = ()) -> list[Row]:
    """One question's rows with `reference`, `expected` and `status`. `extra` is more sources of values."""
    if not runs:
        return []
    question = question or question_of(runs[0])
    known = [value for source in (published.lookup, *extra) for value in source(question)] if question else []
    values: list[tuple[str | None, str | None]]
    values = [(value.reference, decimal_text(value.tours)) for value in known]
    conflict = len({row["tours"] for row in runs}) > 1
    judged = []
    for row in runs:
        differing = [value for value in values if value[1] != row["tours"]]
        reference, expected = (differing or values or [(None, None)])[0]
        status = "conflict" if conflict else "mismatch" if differing else "match" if values else "unpublished"
        judged.append(row | {"reference": reference, "expected": expected, "status": status})
    return judged


def question_of(row: Row) -> Question | None:
    """The question of a row, or None for a bare graph, whose edges the row does not hold."""
    if row["rows"] is None:
        return None
    lines = enumerate((row["mask"] or "").split("/"))
    holes = frozenset((r, c) for r, line in lines for c, mark in enumerate(line) if mark == "#")
    options = {name: row[name] for name in ("kind", "directed", "distinct", "start", "end", "piece", "wrap")}
    try:
        return make_question(Board(row["rows"], row["cols"] or 0, holes), **options)
    except BadInput as error:
        raise BadInput(f"a stored row for the board {row['board']} makes no sense: {error}") from None


def title(row: Row) -> str:
    """A row's question in words, as `str(Question)` has it."""
    piece = f" {row['piece']}" if row["piece"] not in (None, "knight") else ""
    ends = " ".join(f"{word} {row[name]}" for word, name in (("from", "start"), ("to", "end")) if row[name])
    wrap = f"wrap {row['wrap']}" if row["wrap"] not in (None, "none") else ""
    way = "distinct" if row["distinct"] else "directed" if row["directed"] else "undirected"
    return ", ".join(filter(None, [f"{row['kind']} {row['board']}{piece}", wrap, ends, way]))


def complaint(runs: Sequence[Row]) -> str | None:
    """What is wrong with one question's judged rows, with all the numbers, or None."""
    row = runs[-1]
    if row["status"] in TRUSTED:
        return None
    known = f"{row['reference']} is {row['expected']}"
    if row["status"] == "mismatch":
        return f"MISMATCH: {title(row)}: counted {row['tours']}, but {known}"
    answers = "; ".join(f"{run['tours']} ({run['engine']} plan {run['plan']})" for run in runs)
    return f"CONFLICT: {title(row)}: the runs differ: {answers}" + (f"; {known}" if row["reference"] else "")
