"""The commands for single tours."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

import knight_tours as kt
from knight_tours.cli.output import DONE, NO, Form, message, print_rows
from knight_tours.cli.parsing import BOARD, Argument, Given, command
from knight_tours.options import Option, PatternOptions, flag_of, options_of, switch
from knight_tours.records import fields
from knight_tours.single.options import (
    CompletionOptions,
    DrawOptions,
    FindOptions,
    MethodOptions,
    VerifyOptions,
)
from knight_tours.text import plural
from tour_engine.errors import BadInput, NoTour, Unfinished

_FILE = Argument(
    "FILE",
    "A grid, a list of squares or a .parquet file; - for standard input; example:jaenisch, example:euler-60.",
)
_ON_BOARD = Option("BOARD", "The size, mask file or graph file, where the tour does not show it.")
_COMPLETIONS_SHOWN = 100


@command(
    BOARD._replace(nargs="?"),
    FindOptions,
    CompletionOptions,
    trials=Option("N", "Count the successes in N runs from --start, or from each square.", int),
    all=switch("With --complete: list the completions."),
)
def find(board: str | None, form: Form, **options: Given) -> None:
    """Find one tour, and print it as a grid numbered from 1.

    A large board is usually tiled with copies of a few small tours. For a tour that
    shows no pattern, use --method patching. --trials runs warnsdorff unless told
    otherwise, and compares any methods or tie-breaks that are listed with commas.

    Examples:
      knight-tours find 8x8 --start e4 --out tour.png --numbers
      knight-tours find 1000x1000 --kind closed > tour.txt
      knight-tours find 50x50 --kind closed --symmetry quarter-turn
      knight-tours find 8x8 --kind closed --fewest crossings --where 'turns == 64'
      knight-tours find 60x60 --method patching --out tour.png
      knight-tours find 5x5 --method depth-first --explain --out stages.html
      knight-tours find 7x7 --trials 100 --tie-break random,pohl --out rates.png
      knight-tours find --complete example:euler-60 --method euler --explain
      knight-tours find --complete puzzle.txt --all

    Exit status: 0 a tour; 1 none exists, with the proof; 2 bad input; 3 gave up,
    with the limit.
    """
    if "complete" in options:
        options["complete"] = _file(options["complete"])
    if "trials" in options:
        _print_trials(board, options.pop("trials"), form, **_only(MethodOptions, options, "with --trials"))
    elif options.pop("all", False):
        if (puzzle := options.pop("complete", None)) is None:
            raise BadInput("--all needs --complete; for every tour of a board, use list")
        options = {"limit": _COMPLETIONS_SHOWN} | _only(CompletionOptions, options, "with --all")
        _print_tours(kt.completions(puzzle, board=board, **options), form)
    else:
        try:
            _print_tours([kt.find(board, **_only(FindOptions, options, "without --all"))], form)
        except (NoTour, Unfinished) as failure:
            if form != "text" and (row := getattr(failure, "row", None)):
                print_rows([fields(row)], form)
            raise


@command(_FILE, VerifyOptions, board=_ON_BOARD)
def verify(file: str, form: Form, **options: Given) -> int:
    """Say whether FILE holds a tour, and name its first fault if not.

    A tour's properties are listed. A file with several grids, or with a tour on
    each line as list and sample print them, gets a verdict for each.

    Examples:
      knight-tours verify example:jaenisch
      knight-tours verify sample.parquet --json
      knight-tours find 6x6 --piece king | knight-tours verify - --piece king

    Exit status: 0 a tour, of the kind, moves and symmetry asked for; 1 not;
    2 unreadable.
    """
    from knight_tours.single.verify import verdicts

    judged, valid, rows = verdicts(_file(file), **options), 0, []
    for number, verdict in enumerate(judged, 1):
        valid += verdict.valid
        if form == "text":
            print(verdict if len(judged) == 1 else f"{number}: {verdict.headline}")
        elif form == "json":
            print_rows([verdict.row()], form)
        else:
            rows.append(verdict.row())
    print_rows(rows, form, alike=False)
    if len(judged) > 1:
        message(f"{valid:,} of {len(judged):,} tours are valid.")
    return DONE if valid == len(judged) else NO


@command(
    _FILE,
    DrawOptions,
    out=Option("PICTURE", "A name that ends in .svg, .png, .pdf or .gif."),
    tour=Option("N", "Which tour, if FILE has several.", int),
    board=_ON_BOARD,
)
def draw(file: str, tour: int | None = None, **options: Given) -> None:
    """Draw a tour, or make a worksheet from it.

    A GIF shows the knight walking. An unfinished or faulty path is drawn too, with
    its wrong moves in red. A worksheet has one solution, and is also printed.

    Examples:
      knight-tours draw example:jaenisch --out jaenisch.svg --numbers
      knight-tours find 8x8 | knight-tours draw - --out walk.gif --speed 0.5
      knight-tours find 5x5 | knight-tours draw - --puzzle 8 --out worksheet.pdf
    """
    if not options.keys() & {"out", "puzzle"}:
        raise BadInput("name the picture with --out, as in: --out tour.svg")
    if worksheet := kt.draw(_file(file), nth=tour, **options):
        print(worksheet)


@command(
    BOARD, "start", "end", PatternOptions, time_limit=Option("SECONDS", "When a search gives up: 5.", float)
)
def info(board: str, form: Form, **options: Given) -> None:
    """Describe a board, and say whether it has tours, and why.

    Examples:
      knight-tours info 4x9
      knight-tours info 8x8 --start a1 --end h8
      knight-tours info 8x8 --symmetry quarter-turn
    """
    from knight_tours.single.info import fact_lines

    facts = kt.info(board, **options)
    print(*fact_lines(facts), sep="\n") if form == "text" else print_rows([facts], form)


def _file(name: str) -> str | Path:
    """A function takes text for a tour unless a file has that name, but a command's word is always a name."""
    return name if name.startswith("example:") else Path(name)


def _only(group: type, options: dict[str, Given], when: str) -> dict[str, Given]:
    """`find` stands for three functions, and each refuses the flags of the others."""
    if others := options.keys() - options_of(group).keys():
        raise BadInput(f"{flag_of(min(others))} cannot be used {when}")
    return options


def _print_trials(board: str | None, trials: int, form: Form, **options: Given) -> None:
    from knight_tours.formats.questions import make_question
    from knight_tours.single.trials import trial_lines, trial_rows

    rows = trial_rows(make_question(board, **options), trials, cast("MethodOptions", options))
    print(*trial_lines(rows), sep="\n") if form == "text" else print_rows(map(fields, rows), form)


def _print_tours(tours: Iterable["kt.Tour"], form: Form) -> None:
    from knight_tours.single.find import Found

    if form != "text":
        print_rows(map(Found.of, tours), form)
        return
    for number, tour in enumerate(tours):
        print("\n" * bool(number) + str(tour), flush=True)
        if tour.passes:
            message(f"Warnsdorff's rule took {tour.passes} pass{'es' * (tour.passes > 1)}.")
        if tour.best:
            proof = (
                "No tour does better." if tour.optimal else "It is the best that was found, without a proof."
            )
            message(f"{tour.best[0]}: {tour.best[1]}. {proof}")
        if tour.backtracks is not None:
            message(f"Found after {plural(tour.backtracks, 'backtrack').replace(',', '')}.")
