"""Experiments: how often a method finds a tour from each start."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from knight_tours.notation import laid_out, named_square
from knight_tours.question import Question
from knight_tours.single.find import Search, goal_of
from knight_tours.text import plural
from tour_engine.board import Board, Cell
from tour_engine.errors import NoTour, TooLarge, Unfinished
from tour_engine.finding.depth_first import compiled
from tour_engine.finding.effort import Effort, OutOfTime
from tour_engine.finding.goal import MAX_SEARCHED_SQUARES

Row = dict[str, Any]


def run_trials(searches: Sequence[Search], trials: int) -> Iterator[Row]:
    """A row for each search and start. A start's trials are the same whichever others are made."""
    for search in searches:
        if search.method == "depth-first":
            compiled()  # before any trial's clock starts
        for start in _starts(search.question):
            yield _from_one_start(replace(search, question=replace(search.question, start=start)), trials)


def _starts(question: Question) -> Sequence[Cell]:
    if question.start:
        return [question.start]
    if question.squares > MAX_SEARCHED_SQUARES:
        raise TooLarge(f"the limit for trials from every square is {MAX_SEARCHED_SQUARES:,} squares")
    cells = question.board.cells if question.board else [(0, v) for v in range(question.squares)]
    return [cell for cell in cells if cell != question.end]


def _from_one_start(search: Search, trials: int) -> Row:
    goal = goal_of(search.question)
    seeds = Random(f"{search.seed} {goal.start}")
    runs = 1 if search.method == "depth-first" else trials  # It leaves nothing to chance.
    successes = timeouts = 0
    for _ in range(runs):
        effort = Effort(seeds.getrandbits(64), search.seconds)
        try:
            search.route(goal, effort)
            successes += 1
        except NoTour:
            break
        except TooLarge:
            raise
        except Unfinished as failure:
            timeouts += isinstance(failure, OutOfTime)
    columns = search.question.columns()
    return {
        **{key: columns[key] for key in ("board", "piece", "wrap", "kind", "start", "end")},
        "method": search.method,
        "tie_break": search.tie_break if search.method == "warnsdorff" else None,
        "passes": search.passes,
        "trials": trials,
        "successes": successes * trials // runs,
        "rate": successes / runs,
        "timeouts": timeouts * trials // runs,
        "backtracks": effort.tally.get("backtracks"),
    }


def by_method(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        ties = f", ties: {row['tie_break']}" if row["tie_break"] else ""
        groups.setdefault(f"{row['method']}{ties}", []).append(row)
    return groups


def trial_lines(board: Board | None, rows: Sequence[Row]) -> Iterator[str]:
    """For people: a sentence for each method, and its successes laid out as the board."""
    for title, group in by_method(rows).items():
        trials, successes, timeouts = (
            sum(r[key] for r in group) for key in ("trials", "successes", "timeouts")
        )
        start = group[0]["start"] if len(group) == 1 else plural(len(group), "square")
        yield f"{title}: {successes:,} of {plural(trials, 'trial')} from {start} ({successes / trials:.1%})"
        if timeouts:
            yield f"{timeouts:,} of the failures met the time limit."
        if len(group) > 1 and board:
            counts = {named_square(row["start"], board.rows): str(row["successes"]) for row in group}
            yield laid_out(board, counts, "  ")
        elif len(group) > 1:
            yield from (f"  {row['start']}: {row['successes']}" for row in group)


def save_rates(board: Board, rows: Sequence[Row], path: Path) -> None:
    from knight_tours.pictures.heatmap import save_heatmap
    from knight_tours.pictures.rates import rate_heatmap
    from knight_tours.pictures.style import plain_style

    panels = {
        title: {named_square(row["start"], board.rows): row["rate"] for row in group}
        for title, group in by_method(rows).items()
    }
    if board.is_box:
        panels = {
            f"{title}, layer {layer + 1}": {
                cell[:2]: rate for cell, rate in rates.items() if cell[2] == layer
            }
            for title, rates in panels.items()
            for layer in range(board.layers)
        }
    with plain_style():
        save_heatmap(rate_heatmap(board, panels), path)
