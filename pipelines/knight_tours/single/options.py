"""The options for single tours, which are the functions' keywords and the commands' flags."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from knight_tours.options import (
    BoardOptions,
    FilePath,
    LengthOptions,
    Option,
    PatternOptions,
    TourOptions,
    WhereOptions,
    Words,
    switch,
)

Written = FilePath | Iterable[object]
"""A tour or a part of one: text, a file, a Tour, a grid as nested lists, or a list of squares or of pairs."""

_METHODS = "depth-first, backtracking, warnsdorff, euler, vandermonde, frame, quarters, blocks or patching"
_OUT = "Draw the tour (.svg, .png, .pdf, .gif), --explain (.html, .gif) or --trials (.svg, .png, .pdf)."


class ReadingOptions(BoardOptions, total=False):
    origin: Annotated[int | None, Option("0|1", "What pairs such as (1,2) count from, if in doubt.", int)]
    holes: Annotated[str | None, Option("CHARS", "The marks for holes in a numbered grid, such as . or -1.")]


class LookOptions(TypedDict, total=False):
    numbers: Annotated[bool, switch("Write each square's step in the picture.")]
    arrows: Annotated[bool, switch("Show each move's direction.")]
    speed: Annotated[float | None, Option("X", "Play a GIF X times as fast: 0.5 is slower.", float)]


class DrawOptions(LookOptions, ReadingOptions, total=False):
    puzzle: Annotated[
        int | None, Option("N", "Make a worksheet, with N numbers left in if that will do.", int)
    ]
    seed: Annotated[int | None, Option("S", "Another seed leaves other numbers in.", int)]


class VerifyOptions(PatternOptions, LengthOptions, ReadingOptions, total=False):
    kind: Annotated[str | None, Option("KIND", "Demand this kind: closed, open or unclosable.")]


class SearchOptions(TourOptions, total=False):
    seed: Annotated[int, Option("N", "Another seed usually gives another tour.", int)]
    time_limit: Annotated[float, Option("SECONDS", "When a search gives up: 60, or 1 for each trial.", float)]


class MethodOptions(SearchOptions, total=False):
    method: Annotated[Words, Option("METHOD", f"auto (default), {_METHODS}.")]
    tie_break: Annotated[
        Words, Option("RULE", "Warnsdorff's: roth (default), pohl, random, order, squirrel.")
    ]
    passes: Annotated[int | None, Option("N", "For warnsdorff: give up after N passes.", int)]
    out: Annotated[FilePath | None, Option("FILE", _OUT)]


class FindOptions(MethodOptions, WhereOptions, LookOptions, ReadingOptions, total=False):
    fewest: Annotated[str | None, Option("FEATURE", "Seek the tour with the least of it, such as crossings.")]
    most: Annotated[str | None, Option("FEATURE", "Seek the tour with the most of it.")]
    seconds: Annotated[
        float | None, Option("S", "How long to seek the fewest or most. By default, 10.", float)
    ]
    explain: Annotated[bool, switch("Tell the method's stages, on standard error or in --out.")]
    semimagic: Annotated[bool, switch("On 8x8: every row and column sums to 260.")]
    complete: Annotated[Written | None, Option("FILE", "A partly numbered grid, or the first squares.")]


class CompletionOptions(SearchOptions, ReadingOptions, total=False):
    limit: Annotated[int | None, Option("N", "With --all: at most N, or 100.", int)]
