"""The commands that give many tours."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from knight_tours.cli.output import Form, message, print_facts, print_rows
from knight_tours.cli.parsing import BOARD, Given, command
from knight_tours.options import Option, QuestionOptions, RunOptions, switch
from knight_tours.text import plural
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    from knight_tours.listing.stream import Stream

_OUT = Option("FILE.parquet", "Write a row a tour, with columns step_1, step_2, ...")
_FEATURES = switch("Add each tour's crossings, turns, angles, slopes and symmetries.")


@command(
    BOARD,
    QuestionOptions,
    "jobs",
    limit=Option("N", "Stop after N tours.", int),
    out=_OUT,
    features=_FEATURES,
)
def list_(board: str, form: Form, **options: Given) -> None:
    """List every tour once, as a line of squares each.

    The order does not depend on --jobs.

    Examples:
      knight-tours list 5x5 --start c3
      knight-tours list 8x8 --kind closed --limit 10
      knight-tours list 6x6 --kind closed --symmetry quarter-turn --features
      knight-tours list 6x6 --out tours.parquet
    """
    from knight_tours.listing.stream import listed

    stream = listed(board, progress="out" in options, **options)
    if not _deliver(stream, form) and options.get("limit") != 0:
        message(f"There are no tours: the count of {stream.question} is 0.")


@command(
    BOARD,
    QuestionOptions,
    RunOptions,
    n=Option("N", "How many tours. By default, 1.", int),
    seed=Option("S", "By default a new one, which is shown.", int),
    out=_OUT,
    features=_FEATURES,
    results=Option("DIR", "Keep the work here, so that the same --seed resumes."),
)
def sample(board: str, form: Form, **options: Given) -> None:
    """Draw independent, exactly uniform random tours.

    The same seed and -n give the same tours.

    Examples:
      knight-tours sample 8x8 --kind closed -n 10 --seed 1
      knight-tours sample 7x7 -n 100000 --features --out sample.parquet
    """
    from knight_tours.listing.stream import sampled

    stream = sampled(board, **options)
    if "seed" not in options:
        message(f"To repeat this sample, add --seed {stream.seed}.")
    _deliver(stream, form)


def _deliver(stream: "Stream", form: Form) -> int:
    """Print or save the tours, and return their number."""
    if stream.out and form != "text":
        raise BadInput(f"--{form} cannot go with --out, which writes Parquet")
    if stream.out:
        message(f"Wrote {plural(stream.save(), 'tour')} to {stream.out}.")
    elif form == "csv":
        print_rows(_rows(stream), form)
    elif form == "text" and stream.features and sys.stdout.isatty():  # A table would be too wide to read.
        from knight_tours.single.verdict import feature_lines

        for number, row in enumerate(_rows(stream), 1):
            print_facts({f"{number}.": row["tour"]})
            print(*feature_lines(row), f"Symmetries: {row.get('symmetries', 'none')}.\n", sep="\n")
    else:
        heading = "\t".join(stream.columns()) + "\n" if stream.features and form == "text" else ""
        for text in stream.text(sys.stdout, as_json=form == "json"):
            print(heading + text, end="", flush=True)
            heading = ""
    return stream.given


def _rows(stream: "Stream") -> Iterator[dict[str, str]]:
    names, lines = stream.columns(), (line for text in stream.text(sys.stdout) for line in text.splitlines())
    return (dict(zip(names, line.split("\t"), strict=True)) for line in lines)
