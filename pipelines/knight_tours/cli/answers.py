"""What `count` and `run` print, as each question is answered."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator

from knight_tours.cli import output
from knight_tours.cli.output import Form
from knight_tours.cli.table import print_counts
from knight_tours.counting.answering import Answer, Outcome
from knight_tours.errors import PartDone
from knight_tours.records import columns, fields
from knight_tours.text import plural
from tour_engine.errors import Inconsistent

_ANNOUNCE_SECONDS = 10


def print_outcomes(outcomes: Iterable[Outcome], form: Form) -> int:
    """The exit status, in which a disagreement outranks unfinished work."""
    seen: list[Outcome] = []

    def told() -> Iterator[Outcome]:
        last = time.monotonic()
        for outcome in outcomes:
            waited, last = time.monotonic() - last, time.monotonic()
            if outcome.row and form == "text" and waited > _ANNOUNCE_SECONDS:
                output.message(f"{outcome.question}: {outcome.row.tours_text}")
            if outcome.error and not any(outcome.error is each.error for each in seen):
                (output.message if isinstance(outcome.error, PartDone) else output.error)(str(outcome.error))
            seen.append(outcome)
            yield outcome

    if form == "text":
        print_counts((each.row for each in told() if each.row), form)
    else:
        output.print_rows(
            (_row(each) for each in told() if each.row or isinstance(each.error, PartDone)), form
        )
    _sum_up([each.row for each in seen if each.row])
    errors = [each.error for each in seen if each.error and not isinstance(each.error, PartDone)]
    if any(isinstance(error, Inconsistent) for error in errors):
        return output.NO
    return output.UNFINISHED if errors else output.DONE


def _row(outcome: Outcome) -> dict[str, object]:
    """A part that is done has only its question."""
    return (
        fields(outcome.row) if outcome.row else dict.fromkeys(columns(Answer)) | fields(outcome.question.row)
    )


def _sum_up(rows: list[Answer]) -> None:
    if reused := sum(row.reused for row in rows):
        output.message(f"Reused {plural(reused, 'stored count')}; --recount counts again.")
    if rows:
        tally = {"match": 0, "mismatch": 0} | Counter(row.status for row in rows)
        output.message(", ".join(f"{n:,} {status}" for status, n in tally.items()) + ".")
