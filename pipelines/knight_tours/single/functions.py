"""The functions for single tours: `find`, `completions`, `trials`, `verify`, `draw` and `info`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

from knight_tours.formats.questions import make_question
from knight_tours.options import (
    BoardOptions,
    FilePath,
    PatternOptions,
    TourOptions,
    keywords,
    positive_number,
)
from knight_tours.pictures.route import Picture
from knight_tours.single.asking import (
    Written,
    only,
    printer,
    puzzle_of,
    routes_of,
    search_for,
    trial_rows,
)
from knight_tours.single.info import board_facts
from knight_tours.single.judging import verdicts_of
from knight_tours.single.verify import Verdict, picture_of
from knight_tours.text import exact_int
from knight_tours.tour import Tour

if TYPE_CHECKING:
    from pandas import DataFrame


@keywords
def find(
    board: object = None,
    *,
    method: str = "auto",
    tie_break: str | None = None,
    passes: int | None = None,
    seed: int = 0,
    semimagic: bool = False,
    complete: Written | None = None,
    origin: int | None = None,
    holes: str | None = None,
    time_limit: float = 60.0,
    explain: bool = False,
    **options: Unpack[TourOptions],
) -> Tour:
    """One verified tour of a board or graph. The keywords are the options of `knight-tours find`.

    `complete` is a partial tour in any form that `verify` takes; a grid makes `board` unnecessary.
    Raises NoTour with the proof that there is none, or Unfinished with the limit that stopped the search.
    Either has `stages`, `passes` and `backtracks`, and Warnsdorff's last pass as `path` and `length`.

    >>> find("8x8", start="e4", kind="closed").names[0]
    'e4'
    """
    question, clues = puzzle_of(board, complete, options, origin=origin, holes=holes)
    search = search_for(question, method, tie_break, passes, seed, time_limit, clues, semimagic=semimagic)
    return search.tour(printer(question.board) if explain else None)


@keywords
def completions(
    puzzle: Written,
    *,
    board: object = None,
    origin: int | None = None,
    holes: str | None = None,
    time_limit: float = 60.0,
    **options: Unpack[TourOptions],
) -> Iterator[Tour]:
    """Every tour that keeps the puzzle's numbers, as each is found. Raises NoTour if there is none.

    >>> len(list(completions(". . . 1 / . . . . / 12 . . .")))
    1
    """
    question, clues = puzzle_of(board, puzzle, options, origin=origin, holes=holes)
    return search_for(question, "auto", None, None, 0, time_limit, clues).completions()


@keywords
def trials(
    board: object,
    trials: int = 100,
    *,
    method: str | Iterable[str] = "warnsdorff",
    tie_break: str | Iterable[str] | None = None,
    passes: int | None = None,
    seed: int = 0,
    time_limit: float = 1.0,
    out: FilePath | None = None,
    **options: Unpack[TourOptions],
) -> "DataFrame":
    """Repeat a method from `start`, or from each square: a row with `successes` and `rate` for each.

    Several methods or tie-breaks are compared. Warnsdorff's rule gets one pass unless `passes` says more.
    `time_limit` is for each trial, and `out` names a heat map to write.
    """
    from pandas import DataFrame

    question = make_question(board, **options)
    return DataFrame(list(trial_rows(question, trials, method, tie_break, passes, seed, time_limit, out)))


@keywords
def verify(
    tour: Written,
    *,
    board: object = None,
    kind: str = "open",
    origin: int | None = None,
    holes: str | None = None,
    **options: Unpack[PatternOptions],
) -> Verdict:
    """Judge text, a file, a Tour, a grid as nested lists, or a list of squares or of pairs.

    The result is true for a tour, and otherwise names the first fault. Only what cannot be read raises.

    >>> verify("example:jaenisch").semimagic
    True
    """
    return only(verdicts_of(tour, board, {**options, "kind": kind}, origin=origin, holes=holes))


@keywords
def draw(
    tour: Written,
    out: FilePath | None = None,
    *,
    board: object = None,
    numbers: bool = False,
    arrows: bool = False,
    origin: int | None = None,
    holes: str | None = None,
    **options: Unpack[BoardOptions],
) -> Picture | None:
    """Draw a tour or part of one, in any form that `verify` takes. Without `out`, return the picture."""
    route = only(routes_of(tour, board, options, origin=origin, holes=holes))
    return picture_of(route, out, numbers=numbers, arrows=arrows)


@keywords
def info(board: object, *, time_limit: float = 5.0, **options: Unpack[TourOptions]) -> dict[str, Any]:
    """The facts that `knight-tours info --json` prints, with the known counts as integers.

    >>> info("5x5")["closed"]
    False
    """
    facts = board_facts(
        make_question(board, **{**options, "kind": "closed"}), positive_number("the time limit", time_limit)
    )
    return {**facts, "known": [{**known, "tours": exact_int(known["tours"])} for known in facts["known"]]}
