"""How far a count can be trusted, in words for people. Programs have `status` and `confirmations`."""

from typing import NamedTuple

from knight_tours.published import known
from knight_tours.question import Question
from knight_tours.store.parquet import Row
from tour_engine.board import KNIGHT, Board


class Standing(NamedTuple):
    """`source` is what the count was compared with. `entry` has the count too, beyond the shipped terms."""

    words: str
    source: str = ""
    entry: str | None = None

    @property
    def beyond(self) -> str:
        return f"in {self.entry}, beyond the shipped terms" if self.entry else ""


def standing(row: Row) -> Standing:
    if row["status"] != "unpublished":
        return Standing("matched" if row["status"] == "match" else row["status"], row["reference"] or "")
    if is_proved_zero(row):
        return Standing("zero by a theorem")
    words = "confirmed" if row["confirmations"] > 1 else "counted once"
    if (question := Question.from_columns(row)) is None:
        return Standing(words)
    return Standing(words, "our records" if known.lookup(question) else "", known.entry_with(question))


def is_proved_zero(row: Row) -> bool:
    """A plan has no shards if colours, degrees, connection or parity rule every tour out."""
    return row["tours"] == "0" and (row["shards"] == 0 or _ruled_out(Question.from_columns(row)))


def _ruled_out(question: Question | None) -> bool:
    from tour_engine.finding.obstacles import rectangle_verdict

    board = question.board if question else None
    if question is None or board is None or board != Board(board.rows, board.cols, leaps=KNIGHT):
        return False
    return not rectangle_verdict(board.rows, board.cols, question.kind == "closed")[0]
