"""What the counting commands print: rows as a table or JSON."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from knight_tours.cli import output
from knight_tours.cli.table import counts_table
from knight_tours.counting.count import Outcome, count_questions, for_saved_plan
from knight_tours.question import Question
from knight_tours.settings import Settings
from knight_tours.store.counts import SHOWN_COLUMNS
from knight_tours.store.parquet import Row
from knight_tours.text import plural
from tour_engine.errors import Inconsistent

_ANNOUNCE_SECONDS = 10


class Answers:
    """Collects a command's rows for one table, or prints each as JSON, and keeps the exit status."""

    def __init__(self, json: bool) -> None:
        self.json, self.status = json, output.DONE
        self.rows: list[Row] = []
        self._said: set[str] = set()

    def add(self, row: Row) -> None:
        self.rows.append(row)
        if self.json:
            shown = {name: row[name] for name, _ in SHOWN_COLUMNS}
            output.print_rows([shown | {name: row[name] for name in row.keys() & {"reused"}}], "json")

    def fail(self, text: str, status: int) -> None:
        if text not in self._said:
            self._said.add(text)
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
                part_is_done(outcome.question, settings)
                if self.json:
                    blank = dict.fromkeys(name for name, _ in SHOWN_COLUMNS)
                    output.print_rows(
                        [blank | outcome.question.columns() | {"part": str(settings.part)}], "json"
                    )

    def report(self, rows: Iterable[Row], faults: Iterable[str]) -> None:
        for row in rows:
            self.add(row)
        self.finish()
        for fault in faults:
            self.fail(fault, output.NO)

    def finish(self) -> None:
        if self.rows and not self.json:
            print(counts_table(self.rows), flush=True)
        if reused := sum(bool(row.get("reused")) for row in self.rows):
            output.message(f"Reused {plural(reused, 'stored count')}; --recount counts again.")

    def sum_up(self) -> None:
        tally = Counter({"match": 0, "mismatch": 0})
        tally.update(row["status"] for row in self.rows)
        if self.rows:
            words = {"unpublished": "with no shipped value to match"}
            output.message(
                ", ".join(f"{n:,} {words.get(status, status)}" for status, n in tally.items()) + "."
            )


def count_all(entries: Sequence[tuple[Sequence[Question], Settings]], json: bool) -> int:
    answers = Answers(json)
    several = sum(len(questions) for questions, _ in entries) > 1
    try:
        for questions, settings in entries:
            answers.take(
                count_questions(for_saved_plan(questions, settings), settings), settings, several=several
            )
    finally:
        answers.finish()
    answers.sum_up()
    return answers.status


def part_is_done(question: Question, settings: Settings) -> None:
    output.message(
        f"{question}: part {settings.part} is done and stored in {settings.results}. "
        "Gather all the parts with 'knight-tours merge'."
    )
