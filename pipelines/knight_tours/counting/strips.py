"""Counting many lengths of a strip by one plan."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from knight_tours.question import Question
from knight_tours.running import plans, runner
from knight_tours.running.progress import busy
from knight_tours.running.runner import Run
from knight_tours.settings import Settings

if TYPE_CHECKING:
    from tour_engine.frontier import StripPlan

StripRun = Run[dict[int, int]]

_VERY_LONG = 20
"""A single board this many times as long as it is wide is counted as a strip too."""
_UNSTORED_SECONDS = 1.0
"""Terms are worked out from the residues after this much counting, not after every quick shard."""


def length(question: Question) -> int:
    assert question.strip is not None
    return question.strip.cols


def is_long(question: Question) -> bool:
    """Near a square, a board's own plan is faster than its strip's."""
    board = question.strip
    return board is not None and board.cols >= max(2 * board.rows, 8)


def groups(questions: Sequence[Question], settings: Settings) -> list[list[Question]]:
    """The sets of questions that one plan answers."""
    if settings.engine == "prefix" or settings.plan or settings.part:
        return []
    found = defaultdict(list)
    for question in questions:
        if question.strip:
            found[question.family].append(question)
    return [
        group
        for group in found.values()
        if (any(map(is_long, group)) if group[1:] else length(group[0]) ** 2 >= _VERY_LONG * group[0].squares)
    ]


def strip_run(wanted: Sequence[Question], asked: Sequence[Question], settings: Settings) -> StripRun | None:
    """A run up to the longest wanted, or None if the engine has no such plan.

    `asked` also has the terms already stored, one of which may name an interrupted run to carry on from.
    """
    longest, seed = max(map(length, wanted)), settings.plan_seed or 0
    strips = {length(question): _lying(question) for question in asked if length(question) >= longest}
    stored = runner.stored_for((strip.key for strip in strips.values()), settings)
    begun = [each.recipe for each in stored if (each.recipe.purpose, each.recipe.seed) == ("strip", seed)]
    strip = min((recipe.question for recipe in begun), key=length, default=strips[longest])
    shortest = min(map(length, wanted))
    title = str(replace(strip, name=strip.name.replace("x", f"x{shortest}..") if wanted[1:] else strip.name))
    with busy(f"{title}: planning", show=settings.progress):
        plan = plans.engine_module("frontier").make_strip_plan(
            strip.board, strip.kind, strip.directed, seed=seed
        )
    if plan is None:
        return None
    run: StripRun = runner.start(plan, plans.recipe_of(strip, plan, settings), settings, stored)
    run.title = title
    return run


def covered(run: StripRun, questions: Sequence[Question]) -> list[Question]:
    """All but those that are too short for the strip's plan."""
    return [question for question in questions if length(question) in cast("StripPlan", run.plan).lengths]


def terms(run: StripRun, questions: Sequence[Question]) -> Iterator[dict[Question, int]]:
    """Run until every question is answered, yielding the terms as they become known."""
    waiting, due = list(questions), 0.0

    def newly_known() -> Iterator[dict[Question, int]]:
        nonlocal waiting, due
        began, known = time.monotonic(), run.plan.finish(run.totals())
        due = began + max(_UNSTORED_SECONDS, 10 * (time.monotonic() - began)) if known else 0.0
        ready = {question: known[length(question)] for question in waiting if length(question) in known}
        waiting = [question for question in waiting if question not in ready]
        yield from filter(None, [ready])

    yield from newly_known()
    with closing(run.steps()) as steps:
        for _ in steps if waiting else ():
            if time.monotonic() >= due:
                yield from newly_known()
                if not waiting and run.missing():
                    return
    yield from newly_known()


def _lying(question: Question) -> Question:
    board = question.strip
    assert board is not None
    return replace(question, name=f"{board.rows}x{board.cols}", board=board)
