"""`trials`: how often a method finds a tour from each start."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, Unpack, get_args

from knight_tours import records
from knight_tours.formats.questions import make_question
from knight_tours.notation import laid_out
from knight_tours.options import Words, file_path, keywords, only_given, whole_number
from knight_tours.pictures.heatmap import format_of, method_title, rate_heatmap, require_board, save_heatmap
from knight_tours.question import Question
from knight_tours.single.find import Search, goal_of, search_for
from knight_tours.single.options import MethodOptions
from knight_tours.text import choose, plural
from tour_engine.errors import NoTour, TooLarge, Unfinished
from tour_engine.finding.classical.depth_first import compiled
from tour_engine.finding.effort import OutOfTime
from tour_engine.finding.goal import MAX_SEARCHED_SQUARES
from tour_engine.finding.methods import Method
from tour_engine.model.board import Board, Cell

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trials:
    """How one method fared from one start."""

    _board: Board | None
    _start: Cell
    board: str
    piece: str | None
    wrap: str | None
    kind: str
    start: str
    end: str | None
    method: str
    tie_break: str | None
    passes: int | None
    trials: int
    successes: int
    rate: float
    timeouts: int
    backtracks: int | None


@keywords
def trials(board: object, trials: int = 100, **options: Unpack[MethodOptions]) -> "DataFrame":
    """Repeat a method from `start`, or from each square: a row with `successes` and `rate` for each.

    Several methods or tie-breaks are compared. The usual method is Warnsdorff's rule, with one pass.
    `time_limit` is for each trial, by default 1 s, and `out` names a heat map to write.
    """
    table = records.frame(Trials, trial_rows(question := make_question(board, **options), trials, options))
    table.attrs = {"question": question.to_json()}  # for `heatmap`
    return table


def trial_rows(question: Question, trials: int, options: MethodOptions) -> Iterator[Trials]:
    """The rows as they are ready, and after the last the heat map."""
    trials, searches, rows = whole_number("trials", trials, 1), list(_searches(question, options)), []
    if out := None if options.get("out") is None else file_path("out", options["out"]):
        require_board(question)
        format_of(out)
    for search in searches:
        if search.method == "depth-first":
            compiled()  # before any trial's clock starts
        for start in _starts(question):
            rows.append(_from_one_start(search, start, trials))
            yield rows[-1]
    if out:
        save_heatmap(rate_heatmap(question, ((r.method, r.tie_break, r.start, r.rate) for r in rows)), out)
        log.info("Wrote %s.", out)


def trial_lines(rows: Iterable[Trials]) -> Iterator[str]:
    """For people: a sentence for each method, and its successes laid out as the board."""
    for title, group in _by_method(rows).items():
        trials, successes = sum(row.trials for row in group), sum(row.successes for row in group)
        start = group[0].start if len(group) == 1 else plural(len(group), "square")
        yield f"{title}: {successes:,} of {plural(trials, 'trial')} from {start} ({successes / trials:.1%})"
        if timeouts := sum(row.timeouts for row in group):
            yield f"{timeouts:,} of the failures met the time limit."
        if len(group) > 1 and (board := group[0]._board):
            yield laid_out(board, {row._start: str(row.successes) for row in group}, "  ")
        elif len(group) > 1:
            yield from (f"  {row.start}: {row.successes}" for row in group)


def _searches(question: Question, options: MethodOptions) -> Iterator[Search]:
    """Warnsdorff's options are refused only if no method takes them."""
    given = {"time_limit": 1.0} | only_given(options)
    words = _several(options.get("method"), "warnsdorff")
    methods = dict.fromkeys(choose("method", word, get_args(Method)) for word in words)
    for method in methods:
        if method == "warnsdorff":
            for ties in _several(options.get("tie_break"), Search.tie_break):
                yield search_for(question, None, {"passes": 1, **given, "method": method, "tie_break": ties})
        else:
            taken = {"tie_break": None, "passes": None} if "warnsdorff" in methods else {}
            yield search_for(question, None, {**given, **taken, "method": method})


def _several(words: Words, usual: str) -> list[str]:
    """A list, or text with commas."""
    words = usual if words is None else words
    listed = words.split(",") if isinstance(words, str) else words if isinstance(words, Iterable) else [words]
    return list(dict.fromkeys(listed)) or [""]


def _starts(question: Question) -> Sequence[Cell]:
    if question.start:
        return [question.start]
    if question.squares > MAX_SEARCHED_SQUARES:
        raise TooLarge(f"the limit for trials from every square is {MAX_SEARCHED_SQUARES:,} squares")
    return [cell for cell in question.cells if cell != question.end]


def _from_one_start(search: Search, start: Cell, trials: int) -> Trials:
    """A start's trials are the same whichever others are made."""
    question = replace(search.question, start=start)
    goal = goal_of(question)
    seeds = Random(f"{search.seed} {goal.start}")
    runs = 1 if search.method == "depth-first" else trials  # It leaves nothing to chance.
    successes = timeouts = 0
    for _ in range(runs):
        trial = replace(search, question=question, seed=seeds.getrandbits(64))
        effort = trial.effort()
        try:
            trial.route(goal, effort)
            successes += 1
        except NoTour:
            break
        except TooLarge:
            raise
        except Unfinished as failure:
            timeouts += isinstance(failure, OutOfTime)
    return Trials(
        question.board,
        start,
        **{name: getattr(question.row, name) for name in ("board", "piece", "wrap", "kind", "start", "end")},
        method=search.method,
        tie_break=search.tie_break if search.method == "warnsdorff" else None,
        passes=search.passes,
        trials=trials,
        successes=successes * trials // runs,
        rate=successes / runs,
        timeouts=timeouts * trials // runs,
        backtracks=effort.tally.get("backtracks"),
    )


def _by_method(rows: Iterable[Trials]) -> dict[str, list[Trials]]:
    groups: dict[str, list[Trials]] = {}
    for row in rows:
        groups.setdefault(method_title(row.method, row.tie_break), []).append(row)
    return groups
