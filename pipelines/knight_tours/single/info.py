"""`info`: what can be said of a board at once."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from math import comb, floor, lgamma, log, prod
from typing import Any, Unpack

from knight_tours.formats.questions import make_question
from knight_tours.options import PatternOptions, keywords, positive_number
from knight_tours.published.known import known_counts
from knight_tours.question import CLOSED_ONLY, Question
from knight_tours.single.find import Search, demands, goal_of, with_remedy
from knight_tours.single.symmetry import among
from knight_tours.text import decimal_text
from tour_engine.errors import NoTour, Unfinished
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import check_goal, rectangle_verdict
from tour_engine.model.board import Board
from tour_engine.model.places import legal_offsets

_EXACT_DIGITS = 1000
_COLUMNS = "board rows cols squares piece wrap start end layers symmetry through avoid"

Facts = dict[str, Any]
"""A documented dict of values of many types, as `json.loads` would give it."""


@keywords
def info(
    board: object,
    *,
    start: object = None,
    end: object = None,
    time_limit: float = 5.0,
    **options: Unpack[PatternOptions],
) -> Facts:
    """The facts that `knight-tours info --json` prints, with the bound and the known counts as integers.

    `closed` and `open` are True, False, or None where neither a proof nor a short search decides.

    >>> info("5x5")["closed"]
    False
    """
    question = make_question(board, kind="closed", start=start, end=end, **options)
    shape, seconds = question.board, positive_number("the time limit", time_limit)
    facts: Facts = {name: getattr(question.row, name) for name in _COLUMNS.split()}
    moves = facts["moves"] = _moves(shape) if shape else sum(map(len, goal_of(question).neighbours)) // 2
    facts["symmetries"] = shape and ["the identity", *among(shape, question.motions)]
    for kind in ("closed", "open"):
        facts[kind], facts[f"{kind}_reason"] = _exists(replace(question, kind=kind), seconds)
    steps = question.squares - 1
    digits = None
    if moves >= steps:
        digits = (lgamma(moves + 1) - lgamma(steps + 1) - lgamma(moves - steps + 1)) / log(10)
    facts["bound"] = comb(moves, steps) if (digits or 0) < _EXACT_DIGITS else None
    facts["log10_bound"] = digits
    facts["known"] = known_counts(question)
    return facts


def fact_lines(facts: Facts) -> Iterator[str]:
    """Within 80 columns, except that a count is never cut."""
    for sentence in _sentences(facts):
        yield from textwrap.wrap(
            sentence, 80, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )


def _sentences(facts: Facts) -> Iterator[str]:
    wrap, ends = "" if facts["wrap"] == "none" else f", wrap {facts['wrap']}", demands(facts)
    size = "x".join(str(facts[side]) for side in ("rows", "cols", "layers") if facts[side])
    name = size if facts["board"] == size else f"{facts['board']} ({size})"
    yield f"Board: {name}, {facts['piece']}{wrap}" if size else f"Graph: {facts['board']}"
    yield f"Squares: {facts['squares']}"
    yield f"Moves: {facts['moves']}"
    if symmetries := facts["symmetries"]:
        yield f"Symmetries: {len(symmetries)}" + f" ({', '.join(symmetries)})" * (not facts["layers"])
    for kind in ("closed", "open"):
        answer = {True: "yes", False: "no", None: "not known"}[facts[kind]]
        yield f"{kind.capitalize()} tours{ends}: {answer}; {facts[f'{kind}_reason']}"
    bound, digits = facts["bound"], facts["log10_bound"]
    if bound is None or bound >= 10**60:
        lead = f"{10 ** (digits % 1):.2f} x " if digits < 1e9 else ""
        bound = f"about {lead}10^{floor(digits) if digits < 1e9 else f'({digits:.4g})'}"
    yield f"Undirected open tours: at most C({facts['moves']}, {facts['squares'] - 1}) = {bound}"
    sources: dict[tuple[str, bool, int], list[str]] = {}
    for known in facts["known"]:
        sources.setdefault((known["kind"], known["directed"], known["tours"]), []).append(known["source"])
    yield f"Known counts{ends}:" + " none" * (not sources)
    for (kind, directed, tours), names in sources.items():
        yield f"  {kind}, {'un' * (not directed)}directed: {decimal_text(tours)} ({'; '.join(names)})"


def _moves(board: Board) -> int:
    if board.twisted and not board.holes and board.cols > 2 * max(map(max, board.offsets)):
        # No two moves meet round the back, so the twist changes where they lead but not their number.
        board = replace(board, wrap="both" if board.wraps_rows else "columns")
    if board.holes or board.twisted:
        return sum(map(len, Goal(board).neighbours)) // 2
    axes = list(zip(board.sides, (board.wraps_rows, board.wraps_columns, False), strict=False))
    starts = (
        prod(side - abs(x) * (not wraps) for x, (side, wraps) in zip(offset, axes, strict=True))
        for offset in legal_offsets(board)
    )
    return sum(starts) // 2


def _exists(question: Question, seconds: float) -> tuple[bool | None, str]:
    if question.kind != "closed" and question.symmetry in CLOSED_ONLY:
        return False, f"only a closed tour is called {question.symmetry}"
    goal = goal_of(question)
    board = goal.rectangle
    try:
        check_goal(goal)
        if board and board.wrap == "none" and not (question.symmetry or question.through or question.avoid):
            has_closed, _ = rectangle_verdict(board.rows, board.cols, closed=True)
            given = (goal.start is not None) + (goal.end is not None)
            if given == 0 or (given == 1 and goal.kind == "closed"):
                return rectangle_verdict(board.rows, board.cols, goal.kind == "closed")
            if given == 1 and has_closed:
                return True, "the board has a closed tour, which can be numbered from any square"
        search = Search(question, seconds=seconds)
        search.route(goal, search.effort())
    except NoTour as proof:
        return False, str(proof)
    except Unfinished as limit:
        return None, f"no short argument rules them out, and {with_remedy(limit)}"
    return True, "a search found one"
