"""Every count that the package knows: the published ones, and the project's own records.

A record is compared with like a published value, but agreeing with it is no `match`.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from knight_tours.published import values
from knight_tours.published.values import Published, Values
from knight_tours.question import KINDS, Question
from knight_tours.question_row import QuestionRow, ToursRow, usually_directed
from knight_tours.records import Json, columns, frame
from knight_tours.text import exact_int
from tour_engine.model.board import KNIGHT

if TYPE_CHECKING:
    from pandas import DataFrame

_IN_THE_OEIS = {
    ("closed", 3): ("A169764", 10**9),  # by its recurrence
    ("closed", 5): ("A175855", 60),
    ("closed", 6): ("A175881", 50),
    ("closed", 7): ("A193054", 42),
    ("closed", 8): ("A193055", 32),
    ("open", 3): ("A169696", 1861),
    ("open", 4): ("A079137", 500),
    ("open", 5): ("A083386", 50),
    ("open", 6): ("A306281", 32),
    ("open", 7): ("A306283", 32),
    ("open", 8): ("A389760", 32),
}
"""By kind and width: the entry, and the length that its b-file reaches. Only listed terms are shipped."""


class Record(NamedTuple):
    question: Question
    tours: int
    confirmations: int
    cpu_seconds: float

    @property
    def source(self) -> str:
        return "our confirmed record" if self.confirmations > 1 else "our unconfirmed record"


@dataclass(frozen=True, kw_only=True)
class _Known(ToursRow):
    source: str
    ours: bool
    confirmations: int | None


class KnownCount(TypedDict):
    kind: str
    directed: bool
    tours: int
    source: str


def known() -> "DataFrame":
    """Every count that the package ships, with its `source`. Those that are `ours` have `confirmations`."""
    entries = [(question, value.tours, value.reference, None) for question, value in values.shipped().entries]
    own = [(each.question, each.tours, each.source, each.confirmations) for each in records()]
    rows = (
        _Known(**vars(question.row), tours=tours, source=source, ours=bool(runs), confirmations=runs)
        for question, tours, source, runs in [*entries, *own]
    )
    return frame(_Known, rows)


def lookup(question: Question) -> list[Published]:
    """The published values for the question, and then the project's own."""
    return [*values.lookup(question), *_recorded(question.squares).lookup(question)]


def known_counts(question: Question) -> list[KnownCount]:
    """What is known of the question's board, for each kind of tour in its usual direction."""
    found = []
    for kind in KINDS:
        directed = not question.distinct and usually_directed(kind, bool(question.start or question.end))
        asked = replace(question, kind=kind, directed=directed)
        for source, tours, _ in values.lookup(asked) or lookup(asked):
            found.append(KnownCount(kind=kind, directed=directed, tours=tours, source=source))
    return found


def is_published(question: Question) -> bool:
    return bool(values.lookup(question) or entry_with(question))


def entry_with(question: Question) -> str | None:
    """The OEIS entry that has this count, whether or not the package ships it."""
    board = question.strip
    if board is None or board.leaps != KNIGHT or board.wrap != "none":
        return None
    entry, longest = _IN_THE_OEIS.get((question.kind, board.rows), (None, 0))
    return entry if board.cols <= longest else None


def recorded_seconds(question: Question) -> float:
    """The processor time that the project's own count took, or 0."""
    topic = question.outline, question.kind
    return max(
        (r.cpu_seconds for r in records(question.squares) if (r.question.outline, r.question.kind) == topic),
        default=0,
    )


@cache
def records(squares: int | None = None) -> list[Record]:
    """All of them, or those for boards of so many squares."""
    return list(map(_record, values.data_rows("records", squares)))


def _record(line: dict[str, str]) -> Record:
    asked = {name: _value(line[name], sort) for name, sort in columns(QuestionRow).items()}
    question = Question.from_row(QuestionRow(**asked))
    assert question is not None
    return Record(question, exact_int(line["tours"]), int(line["confirmations"]), float(line["cpu_seconds"]))


def _value(text: str, sort: type) -> Json:
    return None if not text else text == "True" if sort is bool else sort(text)


@cache
def _recorded(squares: int) -> Values:
    return Values(
        (record.question, Published(record.source, record.tours, ours=True)) for record in records(squares)
    )
