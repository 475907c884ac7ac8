"""The commands `list`, `sample` and `squares`."""

import os
import secrets
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from knight_tours.cli import options, output
from knight_tours.question import Question, make_question
from knight_tours.running.settings import make_settings
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    from knight_tours.listing.formats import Block
    from knight_tours.tables import Table

ToursOut = Annotated[
    Path | None,
    Option("--out", metavar="FILE.parquet", help="Write a row a tour, with columns step_1, step_2, ..."),
]
Force = Annotated[bool, Option("--force", help="Go ahead even if the estimate is over a day.")]


def list_tours(
    board: options.Board,
    kind: options.Kind = "open",
    directed: options.Directed = None,
    distinct: options.Distinct = False,
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    limit: Annotated[int | None, Option("--limit", metavar="N", min=0, help="Stop after N tours.")] = None,
    out: ToursOut = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """List every tour once, as a line of squares each, in an order that does not depend on --jobs.

    Examples:
      knight-tours list 5x5 --start c3
      knight-tours list 8x8 --kind closed --limit 10
      knight-tours list 6x6 --out tours.parquet
    """
    question = make_question(
        board,
        kind=kind,
        directed=directed,
        distinct=distinct,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
    )
    _check_out(out, as_json)
    from knight_tours.listing.every import Listing

    listing = Listing(question, limit=limit, jobs=make_settings(jobs=jobs).jobs)
    if not _deliver(question, listing.blocks(), listing.estimate, out, as_json) and limit != 0:
        output.message(f"There are no tours: the count of {question} is 0.")


def sample(
    board: options.Board,
    n: Annotated[int, Option("-n", metavar="N", min=0, max=10**18, help="How many tours.")] = 1,
    seed: Annotated[
        int | None, Option("--seed", metavar="S", min=0, help="By default a new one, which is shown.")
    ] = None,
    kind: options.Kind = "open",
    directed: options.Directed = None,
    distinct: options.Distinct = False,
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    out: ToursOut = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Draw independent, exactly uniform random tours. The same seed and -n give the same tours.

    Examples:
      knight-tours sample 8x8 --kind closed -n 10 --seed 1
      knight-tours sample 7x7 -n 100000 --out sample.parquet
    """
    question = make_question(
        board,
        kind=kind,
        directed=directed,
        distinct=distinct,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
    )
    _check_out(out, as_json)
    settings = make_settings(jobs=jobs, memory=memory, force=force, progress=True)
    from knight_tours.listing.sampling import random_tours

    if seed is None:
        seed = secrets.randbits(32)
        output.message(f"To repeat this sample, add --seed {seed}.")
    _deliver(question, random_tours(question, n, seed, settings), lambda: n, out, as_json, progress=False)


def squares(
    board: options.Board,
    moves: Annotated[bool, Option("--moves", help="Count the tours through each move instead.")] = False,
    kind: options.Kind = "open",
    directed: options.Directed = None,
    distinct: Annotated[bool, Option("--distinct", hidden=True)] = False,
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="Also draw a heat map: .png, .svg or .pdf.")
    ] = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    results: options.Results = options.RESULTS,
    recount: Annotated[bool, Option("--recount", help="Ignore a stored table.")] = False,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Count the tours that start on each square, or that use each move, and store both tables.

    Examples:
      knight-tours squares 5x5
      knight-tours squares 7x7 --out starts.png
      knight-tours squares 8x8 --kind closed --moves --json
    """
    from knight_tours.listing.tabulating import table_of
    from knight_tours.pictures.heatmap import format_of, save_heatmap
    from knight_tours.store.files import decimal_text

    question = make_question(
        board,
        kind=kind,
        directed=directed,
        distinct=distinct,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
    )
    if out is not None:
        format_of(out)
    settings = make_settings(
        jobs=jobs, memory=memory, results=results, recount=recount, force=force, progress=True
    )
    table, reused = table_of(question, settings)
    verdict = f"matches {', '.join(table.references)}" if table.references else "no published value"
    origin = "reused from" if reused else "stored in"
    output.message(f"{question}: {decimal_text(table.tours)} tours; {verdict}; {origin} {results}.")
    if out is not None:
        save_heatmap(table.heatmap(moves=moves), out)
    entries = [entry | {"tours": decimal_text(entry["tours"])} for entry in table.entries(moves=moves)]
    if as_json:
        for entry in entries:
            output.print_json(entry)
    elif moves:
        _print_columns([[entry["from"], entry["to"], entry["tours"]] for entry in entries])
    else:
        _print_grid(table, [entry["tours"] for entry in entries])


def _print_grid(table: "Table", counts: list[str]) -> None:
    board = table.question.board
    assert board is not None
    texts = dict(zip(board.cells, counts, strict=True))
    width = max(map(len, counts))
    for row in range(board.rows):
        print(" ".join(texts.get((row, col), "#").rjust(width) for col in range(board.cols)))


def _print_columns(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(" ".join(map(str.rjust, row, widths)))


def _check_out(out: Path | None, as_json: bool) -> None:
    if out is None:
        return
    if as_json:
        raise BadInput("--json cannot go with --out, which writes Parquet")
    if out.suffix.lower() != ".parquet":
        raise BadInput(f"--out needs a name that ends in .parquet, not {out}; for text, redirect the output")
    if os.path.isdir(out):
        raise BadInput(f"cannot write {out}: it is a folder")


def _deliver(
    question: Question,
    blocks: Iterator["Block"],
    estimate: Callable[[], float],
    out: Path | None,
    as_json: bool,
    *,
    progress: bool = True,
) -> int:
    """Write the tours unless the disk is too small for them, and return their number."""
    from knight_tours.listing import formats

    if out is not None:
        written = formats.save_tours(question, blocks, estimate(), out, progress=progress)
        output.message(f"Wrote {written} tour{'s' * (written != 1)} to {out}.")
        return written
    lines, written = formats.Lines(question, as_json=as_json), 0
    if (free := _room_for_output()) is not None:
        formats.require_room(estimate(), lines.length, free)
    for block in blocks:
        sys.stdout.write(lines.of(block).decode("ascii"))
        sys.stdout.flush()
        written += len(block)
    return written


def _room_for_output() -> int | None:
    """The free bytes on its disk, if standard output is redirected to a file."""
    with suppress(OSError, ValueError, AttributeError):
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            disk = os.fstatvfs(sys.stdout.fileno())
            return disk.f_bavail * disk.f_frsize
    return None
