"""The options that mean the same in every command. Use as `kind: Kind = "open"`, `jobs: Jobs = None`.

Words arrive as text and are checked by `make_questions`, so Python callers get the same messages.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_BOARD = "8, 6x8 (rows x columns) or a mask file ('.' a square, '#' a hole)"
_KINDS = "closed|open|unclosable"

Board = Annotated[str, Argument(metavar="BOARD", help=f"{_BOARD}.", show_default=False)]
Boards = Annotated[
    list[str],
    Argument(metavar="BOARD...", help=f"{_BOARD}, or a range: 5..7, 3x4..30.", show_default=False),
]

Kind = Annotated[str, Option("--kind", metavar=_KINDS, help="Which tours.")]
Kinds = Annotated[
    str | None, Option("--kind", metavar=_KINDS, help="Which tours. Without it, both closed and open.")
]
Directed = Annotated[
    bool | None,
    Option(
        "--directed/--undirected",
        help="Whether a tour and its reverse are two. By default they are, except for closed tours.",
        show_default=False,
    ),
]
Distinct = Annotated[bool, Option("--distinct", help="Undirected tours up to rotation and reflection.")]
Start = Annotated[
    str | None,
    Option(
        "--start", metavar="SQUARE", help="First square: a1 (bottom left) or row,column (1,1 is top left)."
    ),
]
End = Annotated[str | None, Option("--end", metavar="SQUARE", help="Last square.")]
Piece = Annotated[
    str,
    Option(
        "--piece",
        metavar="PIECE",
        help="knight, camel, zebra, giraffe, wazir, king, a leaper (1,4) or a compound (1,2+0,1).",
    ),
]
Wrap = Annotated[
    str | None,
    Option("--wrap", metavar="columns|rows|both", help="Join the last column or row to the first."),
]
Free = Annotated[
    str | None,
    Option("--free", metavar="CHARS", help="The characters that mark a square in a mask; others are holes."),
]

Jobs = Annotated[
    int | None, Option("--jobs", metavar="N", min=1, help="Workers. By default, the usable cores.")
]
Memory = Annotated[
    str | None,
    Option(
        "--memory",
        metavar="SIZE",
        help="The most memory for the whole run, such as 8GiB. By default, from what is available.",
    ),
]
Results = Annotated[Path, Option("--results", metavar="DIR", help="The results folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]

RESULTS = Path("results")
"""The default of `--results`."""
