"""The commands for single tours: find, verify, draw and info."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from knight_tours import api_single
from knight_tours.cli import options, output
from knight_tours.question import KINDS, choose, make_question
from knight_tours.readers.tours import Route, read_source
from knight_tours.single.facts import board_facts, fact_lines
from knight_tours.single.verdict import judge, returns_home
from tour_engine.errors import BadInput

File = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="A grid or a list of squares; - for standard input; example:jaenisch, example:euler-60.",
        show_default=False,
    ),
]
OnBoard = Annotated[
    str | None,
    Option("--board", metavar="BOARD", help="The size or mask file, where the tour does not show it."),
]
Origin = Annotated[
    int | None, Option("--origin", metavar="0|1", help="What pairs such as (1,2) count from, if in doubt.")
]
TimeLimit = Annotated[float, Option("--time-limit", metavar="SECONDS", help="When a search gives up.")]
Numbers = Annotated[bool, Option("--numbers", help="Write each square's step in the picture.")]


def find(
    board: Annotated[
        str | None,
        Argument(metavar="BOARD", help="8, 6x8 (rows x columns) or a mask file.", show_default=False),
    ] = None,
    kind: options.Kind = "open",
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    method: Annotated[
        str,
        Option(
            "--method",
            metavar="METHOD",
            help="auto, backtracking, warnsdorff, euler, vandermonde, frame, quarters or blocks.",
        ),
    ] = "auto",
    tie_break: Annotated[
        str | None,
        Option(
            "--tie-break",
            metavar="RULE",
            help="For warnsdorff: roth (default), pohl, random, order, squirrel.",
        ),
    ] = None,
    seed: Annotated[int, Option("--seed", metavar="N", help="Another seed usually gives another tour.")] = 0,
    explain: Annotated[
        bool, Option("--explain", help="Tell the method's stages, on standard error.")
    ] = False,
    semimagic: Annotated[
        bool, Option("--semimagic", help="On 8x8: every row and column sums to 260.")
    ] = False,
    complete: Annotated[
        str | None, Option("--complete", metavar="FILE", help="A partly numbered grid, or the first squares.")
    ] = None,
    origin: Origin = None,
    time_limit: TimeLimit = 60.0,
    json: options.Json = False,
) -> None:
    """Find one tour, and print it as a grid numbered from 1.

    Examples:
      knight-tours find 8x8 --start e4
      knight-tours find 1000x1000 --kind closed > tour.txt
      knight-tours find 8x8 --method quarters --explain
      knight-tours find --complete example:euler-60 --method euler

    Exit status: 0 a tour; 1 none exists, with the proof; 2 bad input; 3 gave up, with the limit.
    """
    tour = api_single.find(
        board,
        kind=kind,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
        method=method,
        tie_break=tie_break,
        seed=seed,
        semimagic=semimagic,
        complete=None if complete is None else _lines(complete),
        origin=origin,
        time_limit=time_limit,
        explain=explain,
    )
    if json:
        columns = make_question(tour._board, kind=kind).columns()
        record = {key: columns[key] for key in ("rows", "cols", "squares", "mask", "piece", "wrap", "kind")}
        output.print_json({**record, "closed": tour.closed, "tour": tour.names})
    else:
        print(tour)


def verify(
    file: File,
    board: OnBoard = None,
    kind: options.Kind = "open",
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    origin: Origin = None,
    json: options.Json = False,
) -> int:
    """Say whether FILE holds a tour: name its first fault, or list its properties.

    A file with a tour on each line, as list and sample print them, gets a verdict for each.

    Examples:
      knight-tours verify example:jaenisch
      knight-tours find 6x6 --piece king | knight-tours verify - --piece king

    Exit status: 0 a tour, of the --kind asked for; 1 not; 2 unreadable.
    """
    wanted = choose("kind", kind, KINDS)
    routes = api_single.routes_of(_lines(file), board, piece, wrap, free, origin=origin)
    valid = 0
    for number, route in enumerate(routes, 1):
        verdict = judge(route, wanted)
        valid += verdict.valid
        if json:
            output.print_json({f.name: getattr(verdict, f.name) for f in fields(verdict) if f.name != "tour"})
        else:
            print(verdict if len(routes) == 1 else f"{number}: {str(verdict).splitlines()[0]}")
    if len(routes) > 1:
        output.message(f"{valid:,} of {len(routes):,} tours are valid.")
    return output.DONE if valid == len(routes) else output.NO


def draw(
    file: File,
    out: Annotated[Path, Option("--out", metavar="PICTURE", help="A name that ends in .svg, .png or .gif.")],
    numbers: Numbers = False,
    tour: Annotated[
        int | None, Option("--tour", metavar="N", min=1, help="Which tour, if FILE has one on each line.")
    ] = None,
    board: OnBoard = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    origin: Origin = None,
) -> int:
    """Draw a tour as SVG, PNG, or a GIF of the knight walking.

    An unfinished or faulty path is drawn too, with a warning, and its wrong moves in red.

    Examples:
      knight-tours draw example:jaenisch --out jaenisch.svg --numbers
      knight-tours find 8x8 | knight-tours draw - --out walk.gif
    """
    from knight_tours.pictures.route import picture_format, save_route

    picture_format(out)
    routes = api_single.routes_of(_lines(file), board, piece, wrap, free, origin=origin)
    if (tour or len(routes)) > (len(routes) if tour else 1):
        raise BadInput(
            f"{file} holds {len(routes):,} tour{'s' * (len(routes) > 1)}: choose one with --tour N"
        )
    route = routes[(tour or 1) - 1]
    verdict = judge(route)
    if not verdict:
        output.message(str(verdict))
        if not _drawable(route):
            output.message("Nothing was drawn, as the steps do not make one path on the board.")
            return output.NO
    cells = route.cells[:-1] if verdict and returns_home(route) else route.cells
    save_route(route.board, cells, out, closed=verdict.closed, numbers=numbers, first=route.first)
    output.message(f"Wrote {out}.")
    return output.DONE


def info(
    board: options.Board,
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    time_limit: TimeLimit = 5.0,
    json: options.Json = False,
) -> None:
    """Describe a board, and say whether it has closed and open tours, and why.

    Examples:
      knight-tours info 4x9
      knight-tours info 8x8 --start a1 --end h8
    """
    question = make_question(board, kind="open", start=start, end=end, piece=piece, wrap=wrap, free=free)
    facts = board_facts(question, api_single.check_seconds(time_limit))
    if json:
        output.print_json(facts)
    else:
        print(*fact_lines(facts), sep="\n")


def _lines(file: str) -> list[str]:
    """The file's text, in a form that cannot be taken for the name of another file."""
    return [read_source(file)]


def _drawable(route: Route) -> bool:
    in_order = list(route.steps) == list(range(route.first, route.first + len(route.steps)))
    return bool(route.cells) and in_order and all(cell in route.board for cell in route.cells)
