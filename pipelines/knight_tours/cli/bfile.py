"""The `bfile` command: an OEIS sequence, computed term by term."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from knight_tours.cli import options, output
from knight_tours.cli.counting import Dask, Engine, Force, Recount
from knight_tours.cli.long_running import long_running
from knight_tours.question import MAX_SQUARES
from knight_tours.readers.bfiles import format_term
from knight_tours.readers.sizes import MAX_BOARDS
from knight_tours.running.counting import count_questions
from knight_tours.running.settings import Settings, make_settings
from knight_tours.sequences import SEQUENCES, Sequence, find_sequence
from tour_engine.errors import TooLarge, Unfinished


def bfile(
    name: Annotated[str, Argument(metavar="SEQUENCE", help="An OEIS number from the list above.")],
    terms: Annotated[
        int, Option("--terms", metavar="N", min=1, max=MAX_BOARDS, help="How many, from the entry's offset.")
    ],
    out: Annotated[Path | None, Option("--out", metavar="FILE", help="Write the b-file here.")] = None,
    results: options.Results = options.RESULTS,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    engine: Engine = None,
    recount: Recount = False,
    force: Force = False,
    dask: Dask = None,
) -> None:
    """Compute an OEIS sequence and print it as a b-file.

    Terms are stored and compared with the published values like any count, and stored terms are reused.

    Examples:
      knight-tours bfile A175881 --terms 20
      knight-tours bfile A169764 --terms 1000 --out b169764.txt
    """
    sequence = find_sequence(name)
    settings = make_settings(
        engine="auto" if engine is None else engine,
        dask=dask,
        jobs=jobs,
        memory=memory,
        results=results,
        recount=recount,
        force=force,
        progress=True,
    )
    lines = _lines(sequence, range(sequence.offset, sequence.offset + terms), settings)
    with long_running():
        if out is None:
            for line in lines:
                print(line, end="", flush=True)
        else:
            output.require_writable(out)
            output.write_file(out, "".join(lines).encode("ascii"))
            output.message(f"Wrote {out}.")


bfile.__doc__ = f"{bfile.__doc__}\n    \b\n    Sequences:\n" + "".join(
    f"      {name}  {sequence.title}\n" for name, sequence in SEQUENCES.items()
)


def _lines(sequence: Sequence, indexes: range, settings: Settings) -> Iterator[str]:
    """A b-file has no gaps, so the first term that is unfinished or in doubt ends it, with its error."""
    questions = [sequence.question(n) for n in indexes]
    if (largest := max(questions, key=lambda question: question.squares)).squares > MAX_SQUARES:
        raise TooLarge(
            f"{len(indexes):,} terms of {sequence.name} reach the {largest.name} board, "
            f"and the engines' limit is {MAX_SQUARES:,} squares"
        )
    reused = matched = 0
    for done, (n, outcome) in enumerate(zip(indexes, count_questions(questions, settings), strict=True)):
        try:
            tours = outcome.tours()
        except Unfinished as error:
            advice = f"\nThe terms before it are stored: --terms {done} gives them." if done else ""
            raise Unfinished(f"{sequence.name}({n}): {error}{advice}") from None
        reused += outcome.reused
        matched += outcome.row is not None and outcome.row["status"] == "match"
        if (convention := sequence.convention(n)) is not None:
            output.message(
                f"{sequence.name}({n}) = {convention} is the entry's convention for 1x1, not a count."
            )
        yield format_term(n, tours if convention is None else convention)
    output.message(
        f"{sequence.name}, {sequence.title}: {len(indexes):,} terms, {reused:,} reused from "
        f"{settings.results}, {matched:,} compared with published values and equal."
    )
