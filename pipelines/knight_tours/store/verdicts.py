"""A count's status: how it compares with the published value and with the other runs of its question."""

from collections.abc import Sequence
from dataclasses import replace

from knight_tours.published import known as shipped
from knight_tours.published.values import Values
from knight_tours.question import Question
from knight_tours.store.rows import UNKNOWN_ROUTE, Count
from knight_tours.text import decimal_text
from tour_engine.model.board import KNIGHT, Board


def judge(
    runs: Sequence[Count], question: Question | None = None, extra: Sequence[Values] = ()
) -> list[Count]:
    """One question's rows with their verdicts. `extra` is more sources of values."""
    if not runs:
        return []
    question = question or Question.from_row(runs[0])
    sources = shipped.lookup, *(values.lookup for values in extra)
    known = [value for lookup in sources for value in lookup(question)] if question else []
    published, judged = [value for value in known if not value.ours], []
    for row in runs:
        agreeing = [run for run in runs if run.answer() == row.answer()]
        differing = [value for value in known if value.tours != row.tours]
        if len(agreeing) < len(runs) or (row.is_altered() and not differing):
            status = "conflict"
        else:
            status = "mismatch" if differing else "match" if published else "unpublished"
        reference, expected, _ = next(iter(differing or published), (None, None, None))
        confirmed = confirmations(agreeing)
        judged.append(
            replace(row, status=status, confirmations=confirmed, reference=reference, expected=expected)
        )
    return judged


def confirmations(runs: Sequence[Count]) -> int:
    """How many of the runs are provably independent. Any doubt counts against.

    The two engines share no logic. The prefix engine has only one search. Two runs of the frontier engine are
    independent if the routes of all their terms are recorded, they share none, and their work differs.
    """
    intact = [run for run in runs if not run.is_altered()]
    independent, taken, works = 0, {UNKNOWN_ROUTE}, set[int]()
    for run in intact:
        routes = set((run.route or UNKNOWN_ROUTE).split())
        if run.engine == "frontier" and taken.isdisjoint(routes) and run.work not in works:
            independent, taken, works = independent + 1, taken | routes, works | {run.work}
    return max(1, len({run.engine for run in intact}) + max(0, independent - 1))


def is_proved_zero(row: Count) -> bool:
    """A plan has no shards if colours, degrees, connection or parity rule every tour out."""
    if row.tours or not row.shards:
        return not row.tours
    from tour_engine.finding.obstacles import rectangle_verdict

    board = (question := Question.from_row(row)) and question.board
    if not board or row.lengths or board != Board(board.rows, board.cols, leaps=KNIGHT):
        return False
    return not rectangle_verdict(board.rows, board.cols, row.kind == "closed")[0]


def basis(row: Count) -> str:
    """What the count rests on beside its own runs, in a few words."""
    if row.reference:
        return row.reference
    if is_proved_zero(row):
        return "zero by a theorem"
    if (question := Question.from_row(row)) is None:
        return ""
    entry = shipped.entry_with(question)
    return f"{entry}*" if entry else "our records" if shipped.lookup(question) else ""


def complaint(runs: Sequence[Count]) -> str | None:
    """What is wrong with one question's judged rows, with all the numbers, or None."""
    row = next((row for row in reversed(runs) if not row.is_trusted()), None)
    if row is None:
        return None
    known = [] if row.expected is None else [f"{row.reference} is {decimal_text(row.expected)}"]
    if row.status == "mismatch":
        return f"MISMATCH: {row.in_words()}: counted {row.tours_text}, but {known[0]}"
    answers = [
        f"{run.tours_text} ({run.engine} plan {run.plan}{', altered since' * run.is_altered()})"
        for run in runs
    ]
    fault = "the runs differ" if len({run.answer() for run in runs}) > 1 else "a row fails its checksum"
    remedy = "Set the wrong run aside with 'knight-tours forget PLAN'."
    return f"CONFLICT: {row.in_words()}: {fault}: {'; '.join(answers + known)}. {remedy}"
