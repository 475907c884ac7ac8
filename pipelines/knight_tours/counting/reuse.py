"""Whether what is stored answers a question, and what becomes of the shards behind an answer in doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from knight_tours.counting import strips
from knight_tours.question import Question, in_words
from knight_tours.running.runner import replay
from knight_tours.settings import Settings
from knight_tours.store.derived import family
from knight_tours.store.parquet import Row
from knight_tours.store.shards import Stored, by_plan, set_aside, shard_folders
from knight_tours.store.verdicts import TRUSTED
from knight_tours.text import decimal_text
from tour_engine.errors import BadInput


def given(statuses: Iterable[str], settings: Settings) -> Settings:
    """The settings for a question whose stored answers have these statuses: any doubt makes it a recount."""
    return settings if all(status in TRUSTED for status in statuses) else replace(settings, recount=True)


def reusable(runs: Sequence[Row], settings: Settings, plan: str | None = None) -> Row | None:
    """The latest run that the settings accept. If they name a plan, give its id once that is known."""
    if settings.recount or (settings.names_a_plan and plan is None):
        return None
    fitting = (
        row for row in runs if settings.engine in ("auto", row["engine"]) and plan in (None, row["plan"])
    )
    return max(fitting, key=lambda row: row["finished_at"], default=None)


def set_aside_behind(results: Path, rows: Iterable[Row]) -> None:
    """The shards behind a count in doubt are no better than it, even after the count has been deleted."""
    doubted = [row for row in rows if row["status"] not in TRUSTED]
    folders = set(shard_folders(results, (row["question"] for row in doubted)))
    for row in doubted:
        question = Question.from_columns(row)
        if question and question.strip:  # A strip's shards are stored under its longest board.
            name = f"{question.strip.rows}x"
            folders |= {
                each for each in shard_folders(results, plan=row["plan"]) if each.name.startswith(name)
            }
    set_aside(folders, results)


def wrong_totals(stored: Sequence[Stored], rows: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """The stored counts that are not what their stored shards add up to."""
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[row["plan"]].append(row)
    for group in by_plan(stored):
        recipe = group[0].recipe
        own = [row for row in rows_of[recipe.plan] if _belongs(row, recipe.question, recipe.purpose)]
        by_squares = _counts_of(group) if own else {}
        for row in own:
            tours = by_squares.get(row["squares"])
            if tours is not None and (total := decimal_text(tours)) != row["tours"]:
                yield row, f"CONFLICT: {in_words(row)}: stored as {row['tours']}, its shards give {total}"


def _counts_of(group: Sequence[Stored]) -> dict[int, int | None]:
    """What one plan's shards settle, by the board's squares."""
    try:
        run = replay(group, Settings(), vouch=False)
    except BadInput:  # Counts outlive the revision of the engine that made their shards.
        return {}
    question = run.recipe.question
    if run.plan.purpose == "count":
        return {question.squares: run.answer()}
    width = question.squares // strips.length(question)
    return {width * length: tours for length, tours in run.plan.finish(run.totals()).items()}


def _belongs(row: Row, question: Question, purpose: str) -> bool:
    if purpose != "strip":
        return purpose == "count" and row["question"] == question.key
    term = Question.from_columns(row)
    return term is not None and term.strip is not None and family(term) == family(question)
