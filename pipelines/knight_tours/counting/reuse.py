"""Whether what is stored answers a question, and what becomes of the shards behind an answer in doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast

from knight_tours.counting import strips
from knight_tours.question import Question
from knight_tours.running.runner import Run, replay
from knight_tours.settings import Settings
from knight_tours.store.censuses import hash_of
from knight_tours.store.rows import Count
from knight_tours.store.shards import Stored, by_plan, set_aside, shard_folders
from knight_tours.text import decimal_text
from tour_engine.errors import BadInput
from tour_engine.plans import CountPlan


def reusable(runs: Sequence[Count], settings: Settings, plan: str | None = None) -> Count | None:
    """The latest run that the settings accept. If they name a plan, give its id once that is known."""
    if settings.recount or (settings.names_a_plan and plan is None) or not all(map(Count.is_trusted, runs)):
        return None
    fitting = (row for row in runs if settings.engine in ("auto", row.engine) and plan in (None, row.plan))
    return max(fitting, key=lambda row: row.finished_at, default=None)


def set_aside_behind(results: Path, rows: Iterable[Count]) -> None:
    """The shards behind a count in doubt are no better than it, even after the count has been deleted."""
    for row in (row for row in rows if not row.is_trusted()):
        folders = set(shard_folders(results, [row.question]))
        if (question := Question.from_row(row)) and question.strip:  # Its shards are under its longest board.
            name = f"{question.strip.rows}x"
            folders |= {each for each in shard_folders(results, plan=row.plan) if each.name.startswith(name)}
        set_aside(folders, results)


def wrong_totals(stored: Sequence[Stored], rows: Sequence[Count]) -> Iterator[tuple[Count, str]]:
    """The stored counts that are not what their stored shards add up to."""
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[row.plan].append(row)
    for group in by_plan(stored):
        own = [row for row in rows_of[group[0].recipe.plan] if is_behind(group[0], row)]
        by_squares, census = _counts_of(group) if own else ({}, None)
        for row in own:
            if (tours := by_squares.get(row.squares)) not in (None, row.tours):
                given = f"its shards give {decimal_text(tours or 0)}"
                yield row, f"CONFLICT: {row.in_words()}: stored as {row.tours_text}, {given}"
            elif census not in (None, row.census):
                yield row, f"CONFLICT: {row.in_words()}: its shards give other rows than are stored"


def is_behind(stored: Stored, row: Count) -> bool:
    """Whether these are the shards of the row's run."""
    recipe = stored.recipe
    if recipe.purpose == "strip":
        return row.run() == (recipe.plan, recipe.question.family)
    return (recipe.purpose, recipe.plan, recipe.question.key) == ("count", row.plan, row.question)


def _counts_of(group: Sequence[Stored]) -> tuple[dict[int, int | None], str | None]:
    """What one plan's shards settle, by the board's squares; and the hash of any census."""
    try:
        run = replay(group, Settings(), vouch=False)
    except BadInput:  # Counts outlive the revision of the engine that made their shards.
        return {}, None
    question = run.recipe.question
    if isinstance(run.plan, CountPlan):
        census = hash_of(run.plan.census(run.totals())) if question.by and not run.missing() else None
        return {question.squares: cast(Run[int], run).answer()}, census
    width = question.squares // strips.length(question)
    terms = cast(strips.StripRun, run).plan.finish(run.totals())
    return {width * length: tours for length, tours in terms.items()}, None
